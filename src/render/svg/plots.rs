//! Plots on two axes: calibration, and ratings over time.

use super::axis::{PlotAxis, Tick};
use super::canvas::{Canvas, FAINT, GREY_TEXT, HALF, INK, MARGIN, Position, TextAnchor, at};
use super::key::{self, KeyEntry, UNNAMED};
use crate::message::words::amount;
use crate::render::palette::SERIES;

/// How many lines get a colour and a name: each colour once solid and once dashed.
const NAMED_LINES: usize = 2 * SERIES.len();

/// The two axes of a plot.
#[derive(Clone, Copy)]
pub struct Plane {
    pub x: PlotAxis,
    pub y: PlotAxis,
}

impl Plane {
    /// Below all that is drawn, with its height a share of its width.
    pub fn below(canvas: &Canvas, share: f64, x: PlotAxis, y: PlotAxis) -> Self {
        let (left, right) = (54.0, canvas.width - MARGIN - 14.0);
        let top = canvas.height + 14.0;
        let bottom = top + (share * (right - left)).min(380.0);
        Self { x: x.placed(left, right), y: y.placed(bottom, top) }
    }

    pub fn at(self, x: f64, y: f64) -> Position {
        at(self.x.place(x), self.y.place(y))
    }

    /// Draws the axes, and makes room for them. The bottom has round values, unless it has `ticks`.
    pub fn draw(self, canvas: &mut Canvas, ticks: Option<Vec<Tick>>, x_title: &str, y_title: &str) {
        let Self { x, y } = self;
        for tick in ticks.unwrap_or_else(|| x.ticks(if x.high - x.low < 3.0 { 0.0 } else { 1.0 })) {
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
}

pub fn calibration(points: &[[f64; 3]], measure: &str, width: f64) -> Canvas {
    let mut canvas = Canvas::new("calibration", width, 0.0);
    let plane = Plane::below(&canvas, 0.9, PlotAxis::new(0.0, 100.0), PlotAxis::new(0.0, 100.0));
    let [x_title, y_title] = ["predicted", "actual"].map(|kind| format!("{kind} {measure} (%)"));
    plane.draw(&mut canvas, None, &x_title, &y_title);
    let dashed = format!("{HALF} stroke-dasharray=\"4 3\"");
    canvas.line(plane.at(0.0, 0.0), plane.at(100.0, 100.0), INK, &dashed);
    let most_games = points.iter().map(|&[_, _, games]| games).fold(0.0, f64::max);
    let style = format!("fill=\"{}\" fill-opacity=\".8\"", SERIES[0]);
    for &[predicted, actual, games] in points {
        let predicted = 100.0 * predicted;
        let actual = 100.0 * actual;
        let hover =
            format!("predicted {predicted:.1}%, actual {actual:.1}%, {}", amount(games, "game"));
        let radius = 2.5 + 7.0 * (games / most_games).sqrt();
        canvas.dot(plane.at(predicted, actual), radius, &style, &hover);
    }
    canvas
}

/// An SVG path that keeps each rating until the next.
fn steps(points: &[(f64, f64)], plane: Plane) -> String {
    let place = |&(time, elo): &(f64, f64)| plane.at(time, elo);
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
    let points = || lines.iter().flat_map(|(_, points)| points);
    let x = PlotAxis::over(points().map(|&(time, _)| time));
    let plane = Plane::below(&canvas, 0.7, x, PlotAxis::over(points().map(|&(_, elo)| elo)));
    plane.draw(&mut canvas, None, unit, "Elo");
    let mut entries = Vec::new();
    for (k, (name, points)) in lines.iter().enumerate().rev() {
        let named = k < NAMED_LINES;
        let colour = if named { SERIES[k % SERIES.len()] } else { UNNAMED };
        let dashes = if named && k >= SERIES.len() { "6 3" } else { "none" };
        let style = format!("stroke-width=\"1.6\" stroke-dasharray=\"{dashes}\"");
        canvas.path(&steps(points, plane), colour, &style);
        // The first grey line stands for them all in the key.
        if k <= NAMED_LINES {
            let name = if named { name.clone() } else { format!("{} more", lines.len() - k) };
            entries.insert(0, KeyEntry { line: Some((colour, style)), name });
        }
    }
    key::draw(&mut canvas, &entries);
    canvas
}
