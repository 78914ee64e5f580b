//! What each line and number stands for. All the panels of a picture share one key.

use std::collections::BTreeMap;

use super::canvas::{Canvas, INK, LINE, MARGIN, Position, TextAnchor, at, name_lines, text_width};
use crate::render::Chart;
use crate::render::palette::SERIES;

const SAMPLE: f64 = 26.0;
/// More protocols than this are drawn, and not named.
const MOST_NAMED: usize = 60;
/// The colour of the lines past the first few.
pub const UNNAMED: &str = "#a8a8a8";
pub const SOLID: &str = "stroke-width=\"2\"";
pub const DASHED: &str = "stroke-width=\"1.5\" stroke-dasharray=\"5 3\"";

pub struct KeyEntry {
    /// Its colour and its style.
    pub line: Option<(&'static str, String)>,
    pub name: String,
}

/// The line of one of several kinds of interval.
pub fn stroke(series: usize) -> &'static str {
    match series {
        0 => SOLID,
        1 => "stroke-width=\"2\" stroke-dasharray=\"5 2\"",
        _ => "stroke-width=\"3\" stroke-dasharray=\"2 1\"",
    }
}

/// A picture's protocols, each of which has one number and one colour in all its panels.
pub struct Roster<'a> {
    places: BTreeMap<&'a str, usize>,
}

impl<'a> Roster<'a> {
    pub fn new(charts: &'a [Chart]) -> Self {
        let mut places = BTreeMap::new();
        for chart in charts {
            let labels: Vec<&str> = match chart {
                Chart::Frontier { points, .. } => points.iter().map(|own| &own.label[..]).collect(),
                Chart::Bands { lines, .. } | Chart::Tries { lines, .. } => {
                    lines.iter().map(|own| &own.label[..]).collect()
                }
                _ => Vec::new(),
            };
            for label in labels {
                let next = places.len();
                places.entry(label).or_insert(next);
            }
        }
        Self { places }
    }

    pub fn colour(&self, label: &str) -> &'static str {
        SERIES.get(self.places[label]).copied().unwrap_or(UNNAMED)
    }

    /// Puts a protocol's number at the first corner of its dot that no earlier number covers.
    pub fn tag(
        &self,
        canvas: &mut Canvas,
        taken: &mut Vec<Position>,
        centre: Position,
        label: &str,
    ) {
        if self.places[label] >= MOST_NAMED {
            return;
        }
        let tag = (self.places[label] + 1).to_string();
        let reach = 6.0 + text_width(&tag) / 2.0;
        let corners = [(1.0, -1.0), (-1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(right, down)| at(centre.x + right * reach, centre.y + down * 8.0));
        let is_free = |place: &Position| {
            taken.iter().all(|other| {
                (other.x - place.x).abs() > 15.0 || (other.y - place.y).abs() > LINE - 3.0
            })
        };
        let place = corners.into_iter().find(is_free).unwrap_or(corners[0]);
        taken.push(place);
        canvas.text(place, TextAnchor::Middle, &tag, "");
    }

    /// The key of these charts.
    pub fn entries(&self, charts: &[Chart]) -> Vec<KeyEntry> {
        let line = |name: &str, colour, style: &str| KeyEntry {
            line: Some((colour, style.to_owned())),
            name: name.to_owned(),
        };
        if let [Chart::Intervals { series, .. }] = charts
            && series.len() > 1
        {
            let kinds = series.iter().enumerate();
            return kinds.map(|(k, name)| line(name, SERIES[k], stroke(k))).collect();
        }
        let has_lines =
            charts.iter().any(|chart| matches!(chart, Chart::Bands { .. } | Chart::Tries { .. }));
        let in_order: BTreeMap<usize, &str> =
            self.places.iter().map(|(&label, &place)| (place, label)).collect();
        let mut entries = Vec::new();
        for (place, label) in in_order.into_iter().take(MOST_NAMED) {
            let line = has_lines.then(|| (self.colour(label), SOLID.to_owned()));
            entries.push(KeyEntry { line, name: format!("{} {label}", place + 1) });
        }
        if self.places.len() > MOST_NAMED {
            let name = format!("and {} more", self.places.len() - MOST_NAMED);
            entries.push(KeyEntry { line: None, name });
        }
        if charts.iter().any(Chart::has_forecast) {
            entries.push(line("forecast", INK, DASHED));
        }
        entries
    }
}

/// Adds the entries below all that is drawn, in as many columns as fit.
pub fn draw(canvas: &mut Canvas, entries: &[KeyEntry]) {
    let room = canvas.width - 2.0 * MARGIN;
    let sample = if entries.iter().any(|entry| entry.line.is_some()) { SAMPLE } else { 0.0 };
    let widest = entries.iter().map(|entry| text_width(&entry.name)).fold(0.0, f64::max);
    let column = (sample + widest + 14.0).min(room);
    for row in entries.chunks(((room / column) as usize).max(1)) {
        let mut height = LINE;
        for (place, entry) in row.iter().enumerate() {
            let lines = name_lines(&entry.name, column - sample, 3);
            height = height.max(LINE * lines.len() as f64);
            let left =
                at(MARGIN + column * place as f64, canvas.height + LINE * lines.len() as f64 / 2.0);
            if let Some((colour, style)) = &entry.line {
                canvas.line(left, at(left.x + SAMPLE - 5.0, left.y), colour, style);
            }
            canvas.name(at(left.x + sample, left.y), TextAnchor::Start, &entry.name, &lines, "");
        }
        canvas.height += height + 2.0;
    }
}
