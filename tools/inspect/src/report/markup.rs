//! The report's HTML. Everything from a capture passes through maud, which escapes it.

use maud::{Markup, PreEscaped, html};

use crate::text::{counted, excerpt, percent, share};
use crate::{Summary, page};

const STYLE: &str = include_str!("../../assets/report/report.css");
const SCRIPT: &str = concat!(
    include_str!("../../assets/report/data.js"),
    include_str!("../../assets/report/sound.js"),
    include_str!("../../assets/report/lanes.js"),
    include_str!("../../assets/report/timeline.js"),
    include_str!("../../assets/report/table.js"),
    include_str!("../../assets/report/main.js"),
);

/// The packet table's headings, and whether each column holds numbers.
const HEADINGS: [(&str, bool); 12] = [
    ("Number", true),
    ("Time s", true),
    ("From → to", false),
    ("Type", false),
    ("Epoch", true),
    ("Counter", true),
    ("Bytes", true),
    ("Channel", true),
    ("dBm", true),
    ("Delay ms", true),
    ("Control", false),
    ("Status", false),
];

/// `sound_is_exact` is `None` if there is no sound.
pub(super) fn page(
    name: &str,
    summary: &Summary,
    sound_is_exact: Option<bool>,
    data: Markup,
) -> String {
    let body = html! {
        style { (PreEscaped(STYLE)) }
        (page::tiles(&headline(summary)))
        (findings(summary))
        (timeline(summary, sound_is_exact))
        (facts(summary))
        (packet_table())
        (data)
        script type="module" { (PreEscaped(SCRIPT)) }
    };
    let subtitle = format!("{} in {:.1} s", counted(summary.frames, "frame"), summary.duration_s);
    let stream = summary.focus().map(|stream| format!(" · {}", stream.title())).unwrap_or_default();
    page::render("inspect", &excerpt(name), &(subtitle + &stream), body)
}

fn headline(summary: &Summary) -> Vec<(&'static str, String)> {
    let Some(stream) = summary.focus() else {
        let counts = [
            ("Frames", summary.frames),
            ("Bad FCS", summary.bad_fcs),
            ("Foreign", summary.foreign),
        ];
        return counts.map(|(label, count)| (label, count.to_string())).into();
    };
    let mut tiles = vec![
        ("Packets", stream.loss.packets.to_string()),
        ("Packets lost", share(stream.loss.loss_percent)),
    ];
    if let Some(played) = &summary.playback {
        let missing = played.recovered + played.concealed;
        if missing > 0 {
            tiles.push(("Gaps recovered", share(percent(played.recovered, missing))));
        }
        tiles.push(("Sound concealed", share(played.made_up_percent())));
    }
    tiles.extend(stream.delay.iter().map(|delay| ("Jitter", format!("{:.2} ms", delay.jitter_ms))));
    tiles.extend(
        stream.signal.iter().map(|signal| ("Signal", format!("{:.0} dBm", signal.mean_dbm))),
    );
    tiles
}

fn findings(summary: &Summary) -> Markup {
    html! {
        section {
            h2 { "Findings" }
            ul.findings {
                @for finding in &summary.findings {
                    li class=(finding.level.name()) {
                        b { (finding.level.name()) }
                        span { (finding.text) }
                        @if let Some(time_s) = finding.time_s {
                            button data-time=(time_s) data-stream=[finding.stream] { "Show" }
                        }
                    }
                }
            }
        }
    }
}

fn timeline(summary: &Summary, sound_is_exact: Option<bool>) -> Markup {
    html! {
        section hidden[summary.streams.is_empty()] {
            div.bar {
                h2 { "Timeline" }
                span #range.muted {}
                select #stream aria-label="Stream" {
                    @for stream in &summary.streams {
                        option value=(stream.number) selected[summary.focus == Some(stream.number)] {
                            (stream.title())
                        }
                    }
                }
                button #zoom-out aria-label="Zoom out" { "−" }
                button #zoom-in aria-label="Zoom in" { "+" }
                button #zoom-all { "All" }
            }
            div.chart {
                canvas #timeline tabindex="0" role="img" aria-label="Loss, delay and signal" {}
                div #cursor hidden {}
                div #readout hidden {}
            }
            @if sound_is_exact.is_some() {
                div.bar {
                    audio #player controls {}
                    ul.legend {
                        li style="--swatch: var(--good)" { "Received" }
                        li style="--swatch: var(--fair)" { "Recovered from a copy" }
                        li style="--swatch: var(--bad)" { "Concealed" }
                    }
                }
            }
            p.hint.muted {
                "Scroll to zoom, drag to move, click to go there."
                @if sound_is_exact == Some(false) {
                    " This long call is compressed to 16 kHz ADPCM; --audio writes it exactly."
                }
            }
        }
    }
}

fn facts(summary: &Summary) -> Markup {
    html! {
        div.columns.summary {
            @for facts in summary.facts() {
                section {
                    h2 { (facts.heading) }
                    table.facts {
                        @for (label, text) in facts.lines {
                            tr { th { (label) } td { @for line in text.lines() { div { (line) } } } }
                        }
                    }
                }
            }
        }
    }
}

fn packet_table() -> Markup {
    html! {
        section {
            div.bar {
                h2 { "Packets" }
                label { input #problems type="checkbox"; " Problems only" }
                select #route aria-label="Nodes" { option value="" { "All nodes" } }
                select #kind aria-label="Type" { option value="" { "All types" } }
            }
            div.scroll {
                table #packets {
                    thead {
                        tr { @for (text, is_number) in HEADINGS { th.number[is_number] { (text) } } }
                    }
                    tbody {}
                }
            }
            div.bar {
                span #page.muted {}
                button #earlier.end { "Earlier" }
                button #later { "Later" }
            }
        }
    }
}
