//! Plots on two axes: calibration, and ratings over time.

use super::axis::{PlotAxis, Tick};
use super::canvas::{Canvas, FAINT, GREY_TEXT, HALF, INK, MARGIN, TextAnchor, at};
use super::key::{self, KeyEntry, UNNAMED};
use crate::message::words::amount;
use crate::render::palette::SERIES;

/// How many lines get a colour and a name: each colour once solid and once dashed.
const NAMED_LINES: usize = 2 * SERIES.len();

/// The pixels that the two axes of a plot will span.
pub struct Area {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

impl Area {
    /// Below all that is drawn, with its height a share of its width.
    pub fn below(canvas: &Canvas, share: f64) -> Self {
        let left = 54.0;
        let right = canvas.width - MARGIN - 14.0;
        let top = canvas.height + 14.0;
        Self { left, right, top, bottom: top + (share * (right - left)).min(380.0) }
    }
}

/// Draws the axes, and makes room for them.
pub fn frame(canvas: &mut Canvas, x: PlotAxis, y: PlotAxis, x_title: &str, y_title: &str) {
    let ticks = x.ticks(if x.high - x.low < 3.0 { 0.0 } else { 1.0 });
    frame_with_ticks(canvas, ticks, x, y, x_title, y_title);
}

/// The same, with these ticks along the bottom.
pub fn frame_with_ticks(
    canvas: &mut Canvas,
    ticks: Vec<Tick>,
    x: PlotAxis,
    y: PlotAxis,
    x_title: &str,
    y_title: &str,
) {
    for tick in ticks {
        canvas.line(at(tick.pixel, y.start), at(tick.pixel, y.end), INK, FAINT);
        canvas.text(at(tick.pixel, y.start + 12.0), TextAnchor::Middle, &tick.text, GREY_TEXT);
    }
    for tick in y.ticks(0.0) {
        canvas.line(at(x.start, tick.pixel), at(x.end, tick.pixel), INK, FAINT);
        canvas.text(at(x.start - 6.0, tick.pixel), TextAnchor::End, &tick.text, GREY_TEXT);
    }
    canvas.text(at(x.middle(), y.start + 28.0), TextAnchor::Middle, x_title, "");
    let upright = format!("transform=\"rotate(-90 9 {:.1})\"", y.middle());
    canvas.text(at(9.0, y.middle()), TextAnchor::Middle, y_title, &upright);
    canvas.height = y.start + 42.0;
}

pub fn calibration(points: &[[f64; 3]], measure: &str, width: f64) -> Canvas {
    let mut canvas = Canvas::new("calibration", width, 0.0);
    let area = Area::below(&canvas, 0.9);
    let x = PlotAxis { low: 0.0, high: 100.0, start: area.left, end: area.right };
    let y = PlotAxis { low: 0.0, high: 100.0, start: area.bottom, end: area.top };
    frame(&mut canvas, x, y, &format!("predicted {measure} (%)"), &format!("actual {measure} (%)"));
    canvas.line(
        at(x.start, y.start),
        at(x.end, y.end),
        INK,
        &format!("{HALF} stroke-dasharray=\"4 3\""),
    );
    let most_games = points.iter().map(|&[_, _, games]| games).fold(0.0, f64::max);
    let style = format!("fill=\"{}\" fill-opacity=\".8\"", SERIES[0]);
    for &[predicted, actual, games] in points {
        let predicted = 100.0 * predicted;
        let actual = 100.0 * actual;
        let hover =
            format!("predicted {predicted:.1}%, actual {actual:.1}%, {}", amount(games, "game"));
        let radius = 2.5 + 7.0 * (games / most_games).sqrt();
        canvas.dot(at(x.place(predicted), y.place(actual)), radius, &style, &hover);
    }
    canvas
}

/// An SVG path that keeps each rating until the next.
fn steps(points: &[(f64, f64)], x: PlotAxis, y: PlotAxis) -> String {
    let place = |&(time, elo): &(f64, f64)| at(x.place(time), y.place(elo));
    let first = points.first().map_or(at(0.0, 0.0), place);
    let mut path = format!("M{:.1} {:.1}", first.x, first.y);
    for point in points.iter().map(place) {
        path += &format!("H{:.1}V{:.1}", point.x, point.y);
    }
    path
}

/// The first lines are coloured and named, and the others grey.
pub fn lines(lines: &[(String, Vec<(f64, f64)>)], unit: &str, width: f64) -> Canvas {
    let mut canvas = Canvas::new("ratings over time", width, 0.0);
    let area = Area::below(&canvas, 0.7);
    let points = || lines.iter().flat_map(|(_, points)| points);
    let x = PlotAxis::over(points().map(|&(time, _)| time), area.left, area.right);
    let y = PlotAxis::over(points().map(|&(_, elo)| elo), area.bottom, area.top);
    frame(&mut canvas, x, y, unit, "Elo");
    let mut entries = Vec::new();
    for (k, (name, points)) in lines.iter().enumerate().rev() {
        let named = k < NAMED_LINES;
        let colour = if named { SERIES[k % SERIES.len()] } else { UNNAMED };
        let dashes = if named && k >= SERIES.len() { "6 3" } else { "none" };
        let style = format!("stroke-width=\"1.6\" stroke-dasharray=\"{dashes}\"");
        canvas.path(&steps(points, x, y), colour, &style);
        // The first grey line stands for them all in the key.
        if k <= NAMED_LINES {
            let name = if named { name.clone() } else { format!("{} more", lines.len() - k) };
            entries.insert(0, KeyEntry { line: Some((colour, style)), name });
        }
    }
    key::draw(&mut canvas, &entries);
    canvas
}
