//! Pictures. A chart is drawn as pieces, which a page lets flow and a file stacks.

mod axis;
mod canvas;
mod grid;
mod intervals;
mod key;
mod plots;
mod safety;
mod tries;

use super::font;
use super::text::{escaped, without_backticks};
use crate::render::{Chart, Paragraph};
use canvas::{Canvas, GREY_TEXT};

/// The width in pixels of a picture that was given none.
const USUAL_WIDTH: f64 = 900.0;
/// That of a plot on two axes, which gains nothing from more.
const PLOT_WIDTH: f64 = 620.0;

/// Without a width, each kind of chart takes what suits it.
fn canvases(chart: &Chart, width: Option<f64>) -> Vec<Canvas> {
    let wide = width.unwrap_or(USUAL_WIDTH);
    let narrow = width.unwrap_or(PLOT_WIDTH);
    match chart {
        Chart::Intervals { panels, measure, series } => {
            intervals::draw(panels, *measure, series, wide)
        }
        Chart::Grid(grid) => grid::draw(grid, width),
        Chart::Calibration { points, measure } => {
            vec![plots::calibration(points, measure, width.unwrap_or(440.0))]
        }
        Chart::Lines { lines, axis } => vec![plots::lines(lines, axis, wide)],
        Chart::Frontier { title, points, metric } => {
            vec![safety::frontier(title, points, *metric, narrow)]
        }
        Chart::Bands { title, bands, metric } => vec![safety::bands(title, bands, *metric, narrow)],
        Chart::Tries { title, lines, metric } => vec![tries::lines(title, lines, *metric, narrow)],
        Chart::Several(charts) => charts.iter().flat_map(|chart| canvases(chart, width)).collect(),
    }
}

fn element(canvas: &Canvas, attributes: &str) -> String {
    let Canvas { width, height, title, body } = canvas;
    format!(
        "<svg {attributes} viewBox=\"0 0 {width:.2} {height:.2}\" role=\"img\" aria-label=\"{}\" \
         font-family=\"{}\" font-size=\"{}\" fill=\"currentColor\">\n{body}</svg>\n",
        escaped(title),
        font::FAMILIES,
        font::SIZE
    )
}

fn in_pixels(canvas: &Canvas) -> String {
    format!("width=\"{:.0}\" height=\"{:.0}\"", canvas.width, canvas.height)
}

/// For a page, whose colours they take. The width is in pixels.
pub fn pieces(chart: &Chart, width: Option<f64>) -> Vec<String> {
    canvases(chart, width).iter().map(|canvas| element(canvas, &in_pixels(canvas))).collect()
}

/// A file's text is this many points high: a little over the least that journals allow, and more
/// where there is room.
fn text_points(width: f64) -> f64 {
    if width < 360.0 { 7.5 } else { 8.5 }
}

pub struct Document {
    pub svg: String,
    /// In points, if it was given a width.
    pub height: Option<f64>,
}

/// One picture, with its title above and its key below. The width is in points.
pub fn document(chart: &Chart, title: &str, key: &[Paragraph], width: Option<f64>) -> Document {
    let points_per_unit = width.map(|width| text_points(width) / font::SIZE);
    let units = width.zip(points_per_unit).map(|(width, scale)| width / scale);
    let pieces = canvases(chart, units);
    let widest = pieces.iter().map(|piece| piece.width).fold(400.0, f64::max);
    let mut whole = Canvas::new(title, units.unwrap_or(widest), 3.0);
    whole.paragraph(title, "");
    for piece in &pieces {
        whole.height += 5.0;
        whole.append(piece);
    }
    for line in key {
        whole.paragraph(&without_backticks(line), GREY_TEXT);
    }
    whole.height = (whole.height + 4.0).ceil();
    whole.body.insert_str(
        0,
        &format!(
            "<rect width=\"{:.2}\" height=\"{:.2}\" fill=\"#fff\"/>\n",
            whole.width, whole.height
        ),
    );
    let size = match points_per_unit {
        Some(scale) => format!(
            "width=\"{:.2}pt\" height=\"{:.2}pt\"",
            whole.width * scale,
            whole.height * scale
        ),
        None => in_pixels(&whole),
    };
    let attributes = format!("xmlns=\"http://www.w3.org/2000/svg\" {size} color=\"#1a1a1a\"");
    Document {
        svg: element(&whole, &attributes),
        height: points_per_unit.map(|scale| whole.height * scale),
    }
}
