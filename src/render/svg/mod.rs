//! Pictures. A chart is drawn as pieces, which the report lets flow and a file stacks.

mod axis;
mod canvas;
mod grid;
mod intervals;
mod plots;
mod safety;

use super::text::{escaped, wrapped};
use crate::report::Chart;
use canvas::{Anchor, Canvas, GREY_TEXT, at};

fn canvases(chart: &Chart) -> Vec<Canvas> {
    match chart {
        Chart::Intervals { panels, measure, series } => intervals::draw(panels, *measure, series),
        Chart::Grid(grid) => grid::draw(grid),
        Chart::Calibration(points) => vec![plots::calibration(points)],
        Chart::Lines { lines, axis } => vec![plots::lines(lines, axis)],
        Chart::Frontier { title, points } => vec![safety::frontier(title, points)],
        Chart::Bands { title, bands } => vec![safety::bands(title, bands)],
        Chart::Several(charts) => charts.iter().flat_map(canvases).collect(),
    }
}

fn element(canvas: &Canvas, attributes: &str) -> String {
    let Canvas { width, height, title, body } = canvas;
    format!(
        "<svg{attributes} width=\"{width:.0}\" height=\"{height:.0}\" viewBox=\"0 0 {width:.0} {height:.0}\" role=\"img\" aria-label=\"{}\" \
         font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" fill=\"#1a1a1a\">\n\
         <rect width=\"{width:.0}\" height=\"{height:.0}\" fill=\"#fff\"/>\n{body}</svg>\n",
        escaped(title)
    )
}

pub fn pieces(chart: &Chart) -> Vec<String> {
    canvases(chart).iter().map(|canvas| element(canvas, "")).collect()
}

pub fn document(chart: &Chart, title: &str) -> String {
    let pieces = canvases(chart);
    let width = pieces.iter().map(|piece| piece.width).fold(400.0, f64::max);
    let mut whole = Canvas::new(title, width, 6.0);
    for line in wrapped(title, (whole.width / 6.6) as usize) {
        whole.height += 16.0;
        whole.text(at(8.0, whole.height - 8.0), Anchor::Start, &line, GREY_TEXT);
    }
    for piece in pieces {
        whole.body +=
            &format!("<g transform=\"translate(0 {:.0})\">\n{}</g>\n", whole.height, piece.body);
        whole.height += piece.height;
    }
    element(&whole, " xmlns=\"http://www.w3.org/2000/svg\"")
}
