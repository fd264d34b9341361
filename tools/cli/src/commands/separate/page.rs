//! The bearings over time, as one self-contained HTML page.

use gaussip_array::MAX_TALKERS;
use gaussip_inspect::page::{self, tiles};
use maud::{Markup, html};

use super::track::{Step, Track};
use super::{Method, Report};

const COLOURS: [&str; MAX_TALKERS] = ["var(--accent)", "var(--fair)", "var(--good)"];
/// The radii at which time starts and ends, and the largest dot's, in pixels.
const INNER: f64 = 46.0;
const OUTER: f64 = 250.0;
const DOT: f64 = 9.0;
const MAX_RINGS: f64 = 5.0;

pub(super) fn render(file: &str, report: &Report, track: &Track) -> String {
    let method = match report.method {
        Method::Steered => "the steered Wiener filter",
        Method::Paper => "the published gradient-flow ICA",
    };
    let subtitle = format!("{:.1} s, separated by {method}", report.seconds);
    let names: Vec<_> = (1..=MAX_TALKERS).map(|number| format!("Talker {number}")).collect();
    let bearing =
        |degrees: &Option<f64>| degrees.map_or("not found".into(), |it| format!("{it:.1}°"));
    let bearings = names.iter().map(String::as_str).zip(report.bearings_deg.iter().map(bearing));
    let body = html! {
        (tiles(&bearings.collect::<Vec<_>>()))
        div.columns {
            section {
                h2 { "Bearings over time" }
                (polar_plot(track))
                ul.legend {
                    @for (name, colour) in names.iter().zip(COLOURS).take(report.files.len()) {
                        li style={ "--swatch: " (colour) } { (name) }
                    }
                }
            }
            section {
                h2 { "At the end of the recording" }
                (table(report))
                p.muted {
                    "The plot shows the array from above. Bearings run anticlockwise from +x, and "
                    "time runs outwards from the centre. A dot is larger when its talker is louder."
                }
            }
        }
    };
    page::render("separate", file, &subtitle, body)
}

fn table(report: &Report) -> Markup {
    html! {
        div.scroll { table {
            thead { tr { th { "File" } th.number { "Bearing" } th.number { "Elevation" } } }
            tbody {
                @for (file, angles) in report.talkers() {
                    tr {
                        td { code { (file) } }
                        @if let Some((bearing, elevation)) = angles {
                            td.number { (format!("{bearing:.1}°")) }
                            td.number { (format!("{elevation:.1}°")) }
                        } @else {
                            td.number.muted colspan="2" { "nobody found" }
                        }
                    }
                }
            }
        } }
    }
}

fn polar_plot(track: &Track) -> Markup {
    let radius = |seconds: f64| INNER + (OUTER - INNER) * seconds / track.seconds();
    let energies = track.steps.iter().flat_map(|step| step.energies);
    let loudest = energies.fold(f32::MIN_POSITIVE, f32::max);
    let dot = |step: &Step, talker: usize| {
        let direction = step.directions.get(talker)?;
        let [x, y] = point(radius(step.end_s), direction.bearing_deg.into());
        let size = DOT * f64::from(step.energies[talker] / loudest).powf(0.3);
        Some(html! { circle cx=(x) cy=(y) r=(format!("{:.1}", size.max(0.8))) {} })
    };
    html! {
        svg viewBox="-300 -280 600 560" role="img" aria-label="Each talker's bearing over time" {
            @for degrees in (-150..=180).step_by(30).map(f64::from) {
                @let ([x1, y1], [x2, y2]) = (point(INNER, degrees), point(OUTER, degrees));
                @let [x, y] = point(OUTER + 22.0, degrees);
                line x1=(x1) y1=(y1) x2=(x2) y2=(y2) stroke="var(--line)" {}
                text x=(x) y=(y) dy="4" text-anchor="middle" { (degrees) "°" }
            }
            circle r=(OUTER) fill="none" stroke="var(--muted)" {}
            @for seconds in rings(track.seconds()) {
                circle r=(radius(seconds).round()) fill="none" stroke="var(--line)" {}
                text x="5" y=(radius(seconds).round() - 5.0) { (seconds) " s" }
            }
            @for (name, degrees) in [("+x", 0.0), ("+y", 90.0), ("-x", 180.0), ("-y", -90.0)] {
                @let ([cx, cy], [x, y]) = (point(8.0, degrees), point(24.0, degrees));
                circle cx=(cx) cy=(cy) r="3" fill="var(--ink)" {}
                text x=(x) y=(y) dy="4" text-anchor="middle" { (name) }
            }
            @for (talker, colour) in COLOURS.iter().enumerate() {
                g fill=(colour) fill-opacity="0.45" {
                    @for dot in track.steps.iter().filter_map(|step| dot(step, talker)) { (dot) }
                }
            }
        }
    }
}

/// Round times from zero up to `seconds`.
fn rings(seconds: f64) -> impl Iterator<Item = f64> {
    let least = (seconds / MAX_RINGS).max(1.0);
    let decade = 10f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|it| it * decade).into_iter().find(|&step| step >= least);
    let step = step.unwrap_or(10.0 * decade);
    (0..).map(move |ring| f64::from(ring) * step).take_while(move |&time| time <= seconds)
}

fn point(radius: f64, degrees: f64) -> [f64; 2] {
    let (sin, cos) = degrees.to_radians().sin_cos();
    [cos, -sin].map(|part| (10.0 * radius * part).round() / 10.0)
}
