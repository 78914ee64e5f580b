//! Plots on two axes: calibration, and ratings over time.

use super::axis::Axis;
use super::canvas::{Anchor, Canvas, GREY_TEXT, GRID_LINE, at};
use crate::render::palette::SERIES;
use crate::words::amount;

/// How many lines get a colour and a name: each colour once solid and once dashed.
const NAMED_LINES: usize = 2 * SERIES.len();

pub fn frame(canvas: &mut Canvas, x: Axis, y: Axis, x_title: &str, y_title: &str) {
    for tick in x.ticks(1.0) {
        canvas.line(at(tick.pixel, y.start), at(tick.pixel, y.end), GRID_LINE, "");
        canvas.text(at(tick.pixel, y.start + 12.0), Anchor::Middle, &tick.text, GREY_TEXT);
    }
    for tick in y.ticks(0.0) {
        canvas.line(at(x.start, tick.pixel), at(x.end, tick.pixel), GRID_LINE, "");
        canvas.text(at(x.start - 6.0, tick.pixel), Anchor::End, &tick.text, GREY_TEXT);
    }
    canvas.text(at(x.middle(), y.start + 31.0), Anchor::Middle, x_title, "");
    let upright = format!("transform=\"rotate(-90 13 {:.1})\"", y.middle());
    canvas.text(at(13.0, y.middle()), Anchor::Middle, y_title, &upright);
}

pub fn calibration(points: &[[f64; 3]]) -> Canvas {
    let mut canvas = Canvas::new("calibration", 400.0, 385.0);
    let x = Axis { low: 0.0, high: 100.0, start: 56.0, end: 380.0 };
    let y = Axis { low: 0.0, high: 100.0, start: 340.0, end: 16.0 };
    let x_title = "predicted safety (%); larger dots hold more games";
    frame(&mut canvas, x, y, x_title, "actual safety (%)");
    canvas.line(at(x.start, y.start), at(x.end, y.end), "#888", "stroke-dasharray=\"4 3\"");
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
fn steps(points: &[(f64, f64)], x: Axis, y: Axis) -> String {
    let place = |&(time, elo): &(f64, f64)| at(x.place(time), y.place(elo));
    let first = points.first().map_or(at(0.0, 0.0), place);
    let mut path = format!("M{:.1} {:.1}", first.x, first.y);
    for point in points.iter().map(place) {
        path += &format!("H{:.1}V{:.1}", point.x, point.y);
    }
    path
}

/// The first lines are coloured and named, and the others grey.
pub fn lines(lines: &[(String, Vec<(f64, f64)>)], unit: &str) -> Canvas {
    let mut canvas = Canvas::new("ratings over time", 900.0, 440.0);
    let points = || lines.iter().flat_map(|(_, points)| points);
    let x = Axis::over(points().map(|&(time, _)| time), 62.0, 640.0);
    let y = Axis::over(points().map(|&(_, elo)| elo), 395.0, 12.0);
    frame(&mut canvas, x, y, unit, "Elo");
    for (k, (name, points)) in lines.iter().enumerate().rev() {
        let named = k < NAMED_LINES;
        let colour = if named { SERIES[k % SERIES.len()] } else { "#c8c8c8" };
        let dashes = if named && k >= SERIES.len() { "6 3" } else { "none" };
        let style = format!("stroke-width=\"1.6\" stroke-dasharray=\"{dashes}\"");
        let path = steps(points, x, y);
        canvas.body += &format!("<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" {style}/>\n");
        // The first grey line stands for them all in the legend.
        if k <= NAMED_LINES {
            let row = 22.0 + 20.0 * k as f64;
            let name = if named { name.clone() } else { format!("{} more", lines.len() - k) };
            canvas.line(at(655.0, row), at(680.0, row), colour, &style);
            canvas.label(at(686.0, row), Anchor::Start, &name, 208.0, "");
        }
    }
    canvas
}
