//! Line charts as inline SVG.

use maud::{Markup, html};

const SIZE: [f64; 2] = [540.0, 280.0];
const LEFT: f64 = 58.0;
const RIGHT: f64 = SIZE[0] - 14.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = SIZE[1] - 42.0;

pub(super) struct Axis {
    pub(super) title: &'static str,
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) is_logarithmic: bool,
    pub(super) ticks: Vec<f64>,
}

pub(super) struct Line {
    pub(super) name: String,
    /// A colour of the style sheet, such as `accent`.
    pub(super) colour: &'static str,
    pub(super) points: Vec<(f64, f64)>,
}

impl Axis {
    /// Where `value` lies between the pixels `from` and `to`.
    fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        let scale = |value: f64| if self.is_logarithmic { value.ln() } else { value };
        let offset = scale(value.clamp(self.low, self.high)) - scale(self.low);
        let share = offset / (scale(self.high) - scale(self.low));
        (10.0 * (from + share * (to - from))).round() / 10.0
    }
}

pub(super) fn chart(title: &str, x: &Axis, y: &Axis, lines: &[Line]) -> Markup {
    let across = |value| x.place(value, LEFT, RIGHT);
    let up = |value| y.place(value, BOTTOM, TOP);
    let points = |line: &Line| {
        let pairs = line.points.iter().map(|&(x, y)| format!("{},{}", across(x), up(y)));
        pairs.collect::<Vec<_>>().join(" ")
    };
    html! {
        h3 { (title) }
        svg viewBox={ "0 0 " (SIZE[0]) " " (SIZE[1]) } role="img" aria-label=(title) {
            @for &tick in &x.ticks {
                path d={ "M" (across(tick)) " " (TOP) "V" (BOTTOM) } stroke="var(--line)" {}
                text x=(across(tick)) y=(BOTTOM + 17.0) text-anchor="middle" { (tick) }
            }
            @for &tick in &y.ticks {
                path d={ "M" (LEFT) " " (up(tick)) "H" (RIGHT) } stroke="var(--line)" {}
                text x=(LEFT - 7.0) y=(up(tick) + 4.0) text-anchor="end" { (tick) }
            }
            text x=((LEFT + RIGHT) / 2.0) y=(SIZE[1] - 5.0) text-anchor="middle" { (x.title) }
            text transform="rotate(-90)" x=(-(TOP + BOTTOM) / 2.0) y="13" text-anchor="middle" {
                (y.title)
            }
            @for line in lines {
                polyline points=(points(line)) fill="none" stroke={ "var(--" (line.colour) ")" }
                    stroke-width="1.6" stroke-linejoin="round" {}
            }
        }
        ul.legend {
            @for line in lines {
                li style={ "--swatch: var(--" (line.colour) ")" } { (line.name) }
            }
        }
    }
}
