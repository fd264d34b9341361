//! The shell that all of gaussip's HTML pages share.
//!
//! A page is one file, and its content security policy forbids the network. Bodies are written
//! with [`maud::html!`], which escapes every value. The style sheet has a dark and a light scheme,
//! and knows these names:
//!
//! | Markup | Look |
//! |---|---|
//! | `section` with an `h2` | A card |
//! | [`tiles`] | A row of headline figures |
//! | `div.columns` | Children side by side, stacked on a narrow screen |
//! | `div.scroll > table`, `.number` | A table that scrolls sideways; a right-aligned cell |
//! | `ul.legend > li` with `style="--swatch: var(--good)"` | A chart's legend |
//! | `.muted` | Secondary text |
//! | `var(--ink)`, `--muted`, `--line`, `--accent`, `--good`, `--fair`, `--bad`, `--violet` | Colours |

use maud::{DOCTYPE, Markup, PreEscaped, html};

const STYLE: &str = include_str!("../assets/page.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; \
                      img-src data: blob:; media-src data: blob:";

/// A whole HTML document. `command` is the subcommand that made it.
pub fn render(command: &str, title: &str, subtitle: &str, body: Markup) -> String {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) " · gaussip " (command) }
                link rel="icon" href="data:,";
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    p.brand {
                        svg viewBox="0 0 32 18" aria-hidden="true" {
                            path d="M1 16C10 16 11 2 16 2S22 16 31 16" {}
                        }
                        b { "gaussip" } (command)
                    }
                    h1 { (title) }
                    p.muted { (subtitle) }
                }
                main { (body) }
            }
        }
    }
    .into_string()
}

/// A row of headline figures, each a label and a value.
pub fn tiles(figures: &[(&str, String)]) -> Markup {
    html! {
        dl.tiles { @for (label, value) in figures { div { dt { (label) } dd { (value) } } } }
    }
}
