//! The search as one self-contained HTML page.

use gaussip_inspect::page::{self, tiles};
use maud::{Markup, html};

use super::Report;
use super::chart::{Axis, Line, chart};
use super::excerpt::Excerpt;
use super::spectrum::Spectrum;
use super::trial::Trial;

const LEVEL_STEP_DB: f64 = 20.0;
const LEVEL_STEPS: u8 = 5;

pub(super) fn render(file: &str, excerpt: &Excerpt, report: &Report) -> String {
    let best = report.best();
    let published = report.trials[1..].iter().find(|trial| trial.is_published());
    let mut compared = vec![(best, "accent")];
    compared.extend(published.map(|trial| (trial, "fair")));
    let subtitle = format!(
        "{} shapes of the classic network, each trained on {:.2} s of the recording",
        report.trials.len(),
        report.seconds
    );
    let body = html! {
        (tiles(&[
            ("Best spacing", format!("SN {}", best.spacing)),
            ("Best width", format!("SN/{}", best.divisor)),
            ("Spectrum error", format!("{:.2} %", best.spectrum_error_percent)),
            ("Signal to noise", format!("{:.1} dB", best.snr_db)),
        ]))
        section {
            h2 { "The best shape" @if published.is_some() { ", beside the published one" } }
            p { code { (best.arguments()) } }
            (charts(excerpt, &compared))
        }
        section {
            h2 { "Spectrum error and signal to noise" }
            p.muted {
                "Spectrum error is the power that the network drops or adds, band by band, "
                "as a share of the recording's power. Lower is better, and shaded more strongly."
            }
            (grid(report))
        }
        section {
            h2 { "Every shape, best first" }
            @for trial in &report.trials {
                details {
                    summary { (label(trial)) ": " (format!("{:.2} %", trial.spectrum_error_percent)) }
                    (charts(excerpt, &[(trial, "accent")]))
                }
            }
        }
    };
    page::render("tune", file, &subtitle, body)
}

fn label(trial: &Trial) -> String {
    trial.name() + if trial.is_published() { " (published)" } else { "" }
}

/// Spacings down, widths across.
fn grid(report: &Report) -> Markup {
    let sorted = |key: fn(&Trial) -> f64| {
        let mut values: Vec<f64> = report.trials.iter().map(key).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        values
    };
    let (spacings, divisors) =
        (sorted(|trial| trial.spacing.into()), sorted(|trial| trial.divisor));
    let at = |spacing: f64, divisor: f64| {
        report.trials.iter().find(|t| (f64::from(t.spacing), t.divisor) == (spacing, divisor))
    };
    html! {
        div.scroll { table {
            thead { tr { th { "SN" } @for divisor in &divisors { th.number { "s = SN/" (divisor) } } } }
            tbody { @for &spacing in &spacings { tr {
                th { (spacing) }
                @for trial in divisors.iter().filter_map(|&divisor| at(spacing, divisor)) {
                    (cell(trial, report.best()))
                }
            } } }
        } }
    }
}

fn cell(trial: &Trial, best: &Trial) -> Markup {
    let closeness = (best.spectrum_error_percent / trial.spectrum_error_percent).min(1.0).sqrt();
    let tint = format!("color-mix(in srgb, var(--good) {:.0}%, transparent)", 40.0 * closeness);
    html! {
        td.number style={ "background: " (tint) } {
            b { (format!("{:.2} %", trial.spectrum_error_percent)) }
            br;
            (format!("{:.1} dB", trial.snr_db))
        }
    }
}

fn charts(excerpt: &Excerpt, trials: &[(&Trial, &'static str)]) -> Markup {
    html! { div.columns { div { (spectra(excerpt, trials)) } div { (learning_curves(trials)) } } }
}

fn spectra(excerpt: &Excerpt, trials: &[(&Trial, &'static str)]) -> Markup {
    let line = |name: String, colour, spectrum: &Spectrum| {
        let points = spectrum.levels().map(|(hz, dbfs)| (hz / 1_000.0, dbfs)).collect();
        Line { name, colour, points }
    };
    let mut lines: Vec<Line> =
        trials.iter().map(|(trial, colour)| line(label(trial), *colour, &trial.spectrum)).collect();
    lines.insert(0, line("The recording".into(), "muted", &excerpt.spectrum));

    let loudest = excerpt.spectrum.levels().fold(-100.0, |loudest, (_, dbfs)| dbfs.max(loudest));
    let high = (loudest / LEVEL_STEP_DB).ceil() * LEVEL_STEP_DB + 0.0;
    let ticks: Vec<f64> = (0..=LEVEL_STEPS).map(|n| high - f64::from(n) * LEVEL_STEP_DB).collect();
    let level =
        Axis { title: "dBFS", low: ticks[ticks.len() - 1], high, is_logarithmic: false, ticks };
    let ticks = vec![0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0];
    let frequency = Axis { title: "kHz", low: 0.046, high: 24.0, is_logarithmic: true, ticks };
    chart("Power spectrum", &frequency, &level, &lines)
}

fn learning_curves(trials: &[(&Trial, &'static str)]) -> Markup {
    let line = |&(trial, colour): &(&Trial, &'static str)| {
        let points = (1..).map(f64::from).zip(trial.cycle_errors_percent.iter().copied()).collect();
        Line { name: label(trial), colour, points }
    };
    let lines: Vec<Line> = trials.iter().map(line).collect();

    let cycles = lines[0].points.len();
    let ticks = (0..=cycles).step_by(cycles / 10).skip(1).map(|cycle| cycle as f64).collect();
    let cycle = Axis {
        title: "Training cycle",
        low: 1.0,
        high: cycles as f64,
        is_logarithmic: false,
        ticks,
    };
    let ticks = (0..=5).map(|step| f64::from(step) * 20.0).collect();
    let error =
        Axis { title: "% of the signal", low: 0.0, high: 100.0, is_logarithmic: false, ticks };
    chart("Mean error on a fresh buffer", &cycle, &error, &lines)
}
