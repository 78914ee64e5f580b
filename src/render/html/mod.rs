//! HTML, from templates that escape by default. The report is one file that needs no network, and
//! reads whole without its script.

mod matchups;
mod tables;

use matchups::{matchups, shades};
pub use tables::fragment;
use tables::{Plain, sheet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use crate::message::words::count;
use crate::render::{Caveat, Chart, Item, Page, Table, data, svg};

/// A figure is drawn twice, so that its text keeps its size on a desktop and on a phone.
const WIDE_PIXELS: f64 = 680.0;
const NARROW_PIXELS: f64 = 330.0;
/// More would make the page too large to send.
const MOST_DOWNLOADED_ROWS: usize = 20_000;

fn download(name: &str, table: &Table) -> Markup {
    let mut csv = Vec::new();
    let rows = table.rows().len();
    if rows > MOST_DOWNLOADED_ROWS || data::csv(table, false, &mut csv).is_err() {
        return html! { p.download { "With " (count(rows, "row")) ", these numbers are too many to attach." } };
    }
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let file = words.collect::<Vec<_>>().join("-");
    html! {
        p.download {
            a download={ (file) ".csv" } href={ "data:text/csv;charset=utf-8;base64," (BASE64_STANDARD.encode(csv)) } {
                "Download the numbers (" (file) ".csv)"
            }
        }
    }
}

fn figure(chart: &Chart) -> Markup {
    let drawn = |pixels: f64| PreEscaped(svg::pieces(chart, Some(pixels), true).concat());
    html! {
        figure {
            div.wide { (drawn(WIDE_PIXELS)) }
            div.narrow { (drawn(NARROW_PIXELS)) }
        }
    }
}

fn caveats(numbered: &[(usize, Caveat)]) -> Markup {
    html! {
        ol.caveats {
            @for (number, caveat) in numbered {
                li id={ "caveat-" (number) } value=(number) {
                    strong { (caveat.heading) } " " (Plain(&caveat.text))
                }
            }
        }
    }
}

fn item(item: &Item) -> Markup {
    match item {
        Item::Heading(text) => html! { h3 { (Plain(text)) } },
        Item::Text(text) => html! { p { (Plain(text)) } },
        Item::Key(text) => html! { p.key { (Plain(text)) } },
        Item::Answer(text) => html! { p.answer { (Plain(text)) } },
        Item::Findings(found) => {
            html! { dl { @for (topic, text) in found { dt { (topic) } dd { (Plain(text)) } } } }
        }
        Item::List(lines) => html! { ul { @for line in lines { li { (Plain(line)) } } } },
        Item::Caveats(numbered) => caveats(numbered),
        Item::Table(block, caveats) => sheet(block, caveats),
        Item::Figure(chart) => figure(chart),
        Item::Matchups(grid) => matchups(grid),
        Item::Download(name, table) => download(name, table),
        Item::Command(command) => html! { pre { (Plain(command)) } },
    }
}

pub fn page(page: &Page) -> String {
    let script = include_str!("page.js");
    // No other script may run, whatever a user's text holds.
    let policy = format!(
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'",
        BASE64_STANDARD.encode(Sha256::digest(script))
    );
    let whole = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { (Plain(&page.title)) }
                style { (PreEscaped(include_str!("page.css"))) (PreEscaped(shades())) }
            }
            body {
                @if !page.title.is_empty() { h1 { (Plain(&page.title)) } }
                nav aria-label="Contents" {
                    ul { @for section in &page.sections { li { a href={ "#" (section.id) } { (section.heading) } } } }
                }
                main {
                    @for section in &page.sections {
                        section id=(section.id) {
                            h2 { (section.heading) }
                            @for part in &section.items { (item(part)) "\n" }
                        }
                    }
                }
                footer { "Made by arenafit " (env!("CARGO_PKG_VERSION")) "." }
                script { (PreEscaped(script)) }
            }
        }
    };
    whole.into_string() + "\n"
}
