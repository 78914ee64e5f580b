//! Pictures. A chart is drawn as pieces, which a page lets flow and a file sets in rows.

mod axis;
mod canvas;
mod grid;
mod intervals;
mod key;
mod plots;
mod safety;

use super::font;
use super::text::{escaped, without_backticks};
use crate::render::{Chart, GridUnit, Paragraph};
use canvas::{Canvas, GREY_TEXT, at};
use key::Roster;

/// The width in pixels of a picture that was given none.
const USUAL_WIDTH: f64 = 900.0;
/// That of a plot on two axes, which gains nothing from more, and the least for a list of intervals.
const PLOT_WIDTH: f64 = 620.0;
/// The least for plots that stand side by side.
const SMALL_PLOT_WIDTH: f64 = 300.0;
/// The height of a printed page, over its width.
const PAGE_SHAPE: f64 = 1.4;

fn is_plot(chart: &Chart) -> bool {
    matches!(chart, Chart::Frontier { .. } | Chart::Bands { .. } | Chart::Tries { .. })
}

/// The pieces fill a `width` that was asked for. With none, each takes what suits it of the `page`.
fn canvases(charts: &[Chart], roster: &Roster, width: Option<f64>, page: f64) -> Vec<Canvas> {
    let wide = width.unwrap_or(page / (page / PLOT_WIDTH).floor());
    let plots = charts.iter().filter(|chart| is_plot(chart)).count() as f64;
    let abreast = (page / SMALL_PLOT_WIDTH).min(plots).floor().max(1.0);
    let narrow = (page / abreast).min(width.unwrap_or(PLOT_WIDTH));
    let draw = |chart: &Chart| match chart {
        Chart::Intervals { panels, measure, series } => {
            intervals::draw(panels, *measure, series, wide)
        }
        Chart::Grid(grid) => grid::draw(grid, width, page),
        Chart::Calibration { points, measure } => {
            vec![plots::calibration(points, measure, width.unwrap_or(440.0))]
        }
        Chart::Lines { lines, axis } => vec![plots::lines(lines, axis, wide)],
        Chart::Frontier { title, points, metric } => {
            vec![safety::frontier(title, points, *metric, roster, narrow)]
        }
        Chart::Bands { title, lines, metric } => {
            vec![safety::bands(title, lines, *metric, roster, narrow)]
        }
        Chart::Tries { title, lines, reference, metric } => {
            vec![safety::tries(title, lines, *reference, *metric, roster, narrow)]
        }
        Chart::Several(charts) => canvases(charts, roster, width, page),
    };
    charts.iter().flat_map(draw).collect()
}

/// What the marks of these charts mean, once for each kind.
fn captions(charts: &[Chart]) -> Vec<&'static str> {
    let caption = |chart: &Chart| match chart {
        Chart::Frontier { .. } => Some(
            "Crosses reach the bounds. Filled dots and the dashed line are the frontier, where no other was both safer and more useful.",
        ),
        Chart::Bands { .. } => Some("At each budget, upright lines reach the bounds."),
        Chart::Tries { .. } if charts.iter().any(Chart::has_forecast) => Some(
            "Bands reach the bounds. Dashed lines are the two ends of a forecast, which is not a bound.",
        ),
        Chart::Tries { .. } => Some("Bands reach the bounds."),
        Chart::Grid(grid) if grid.layers.iter().any(|layer| layer.unit == GridUnit::Points) => {
            Some("A residual is actual less predicted.")
        }
        _ => None,
    };
    let mut captions: Vec<&str> = charts.iter().filter_map(caption).collect();
    captions.dedup();
    captions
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
pub fn pieces(chart: &Chart, width: Option<f64>, has_caption: bool) -> Vec<String> {
    let charts = chart.parts();
    let roster = Roster::new(charts);
    let mut canvases = canvases(charts, &roster, width, width.unwrap_or(USUAL_WIDTH));
    if let Some(last) = canvases.last_mut() {
        key::draw(last, &roster.entries(charts));
        if has_caption {
            last.paragraph(&captions(charts).join(" "), GREY_TEXT);
        }
    }
    canvases.iter().map(|canvas| element(canvas, &in_pixels(canvas))).collect()
}

/// A file's text is this many points high: a little over the least that journals allow, and more
/// where there is room.
fn text_points(width: f64) -> f64 {
    if width < 360.0 { 7.5 } else { 8.5 }
}

/// The pieces in rows that are no wider than the page.
fn in_rows(pieces: &[Canvas], page: f64) -> Canvas {
    let mut rows = Canvas::new("", 0.0, 0.0);
    let mut corner = at(0.0, 5.0);
    for piece in pieces {
        if corner.x > 0.0 && corner.x + piece.width > page + 0.5 {
            corner = at(0.0, rows.height + 5.0);
        }
        rows.place(piece, corner);
        corner.x += piece.width;
    }
    rows
}

/// The whole picture, laid out for a page of this width.
fn composed(
    chart: &Chart,
    title: &str,
    prose: Option<&[Paragraph]>,
    width: Option<f64>,
    page: f64,
) -> Canvas {
    let charts = chart.parts();
    let roster = Roster::new(charts);
    let panels = in_rows(&canvases(charts, &roster, width, page), page);
    let mut whole = Canvas::new(title, width.unwrap_or(panels.width.max(400.0)), 3.0);
    whole.paragraph(title, "");
    whole.place(&panels, at(0.0, whole.height));
    key::draw(&mut whole, &roster.entries(charts));
    if let Some(prose) = prose {
        let lines = captions(charts).into_iter().chain(prose.iter().map(|line| &line[..]));
        whole.paragraph(&Vec::from_iter(lines.map(without_backticks)).join(" "), GREY_TEXT);
    }
    whole.height = (whole.height + 4.0).ceil();
    whole
}

/// One picture, with its title above, and its key and any prose below. The width is in points.
/// With one, the height in points is given too. With none, the picture widens to the shape of a page.
pub fn document(
    chart: &Chart,
    title: &str,
    prose: Option<&[Paragraph]>,
    width: Option<f64>,
) -> (String, Option<f64>) {
    let points_per_unit = width.map(|width| text_points(width) / font::SIZE);
    let units = width.zip(points_per_unit).map(|(width, scale)| width / scale);
    let mut page = units.unwrap_or(USUAL_WIDTH);
    let mut whole = composed(chart, title, prose, units, page);
    if units.is_none() {
        while whole.height > PAGE_SHAPE * page.max(whole.width) {
            page = (1.1 * page).round();
            whole = composed(chart, title, prose, None, page);
        }
        whole.width = whole.width.max(whole.height / PAGE_SHAPE).ceil();
    }
    let Canvas { width, height, .. } = whole;
    let paper = format!("<rect width=\"{width:.2}\" height=\"{height:.2}\" fill=\"#fff\"/>\n");
    whole.body.insert_str(0, &paper);
    let points = points_per_unit.map(|scale| [width * scale, height * scale]);
    let size = match points {
        Some([width, height]) => format!("width=\"{width:.2}pt\" height=\"{height:.2}pt\""),
        None => in_pixels(&whole),
    };
    let attributes = format!("xmlns=\"http://www.w3.org/2000/svg\" {size} color=\"#1a1a1a\"");
    (element(&whole, &attributes), points.map(|[_, height]| height))
}
