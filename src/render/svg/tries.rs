//! Safety against the attacker's tries, on a logarithmic axis.

use super::axis::{PlotAxis, Tick};
use super::canvas::{Canvas, HALF, INK, Position, at, text_width};
use super::key::{DASHED, Roster, SOLID, UNNAMED};
use super::plots::frame_with_ticks;
use super::safety::{path, titled};
use crate::message::Metric;
use crate::message::words::{amount, grouped};
use crate::render::{TriesLine, TriesPoint};

/// The numbers of tries that there are, as far as their texts have room.
fn ticks(lines: &[TriesLine], x: PlotAxis) -> Vec<Tick> {
    let mut counts: Vec<u64> =
        lines.iter().flat_map(|line| &line.points).map(|point| point.tries).collect();
    counts.sort_unstable();
    let tick = |tries: u64| {
        let value = (tries as f64).ln();
        Tick { value, pixel: x.place(value), text: grouped(tries as f64) }
    };
    let mut ticks: Vec<Tick> = counts.into_iter().map(tick).collect();
    ticks.dedup_by(|next, kept| next.pixel - kept.pixel < text_width(&next.text) + 6.0);
    ticks
}

fn draw(canvas: &mut Canvas, line: &TriesLine, [x, y]: [PlotAxis; 2], colour: &str) {
    let place = |point: &TriesPoint, share| at(x.place((point.tries as f64).ln()), y.place(share));
    let along = |share: &dyn Fn(&TriesPoint) -> Option<f64>| -> Vec<Position> {
        line.points.iter().filter_map(|point| Some(place(point, share(point)?))).collect()
    };
    let stroke = |canvas: &mut Canvas, points: Vec<Position>, style: &str| {
        if !points.is_empty() {
            canvas.path(&path(points.into_iter()), colour, style);
        }
    };
    let [lower, upper] = [0, 1].map(|end| along(&|point| Some(point.bounds[end])));
    if colour != UNNAMED {
        for (&from, &to) in lower.iter().zip(&upper) {
            canvas.line(from, to, colour, "stroke-opacity=\".4\"");
        }
        let outline = path(lower.into_iter().chain(upper.into_iter().rev()));
        canvas.body +=
            &format!("<path d=\"{outline}Z\" fill=\"{colour}\" fill-opacity=\".11\"/>\n");
    }
    let observed = along(&|point| point.safety);
    for end in 0..2 {
        let forecast = along(&|point| Some(point.forecast?[end]));
        for &point in &forecast {
            canvas.line(at(point.x - 4.0, point.y), at(point.x + 4.0, point.y), colour, SOLID);
        }
        stroke(canvas, observed.last().copied().into_iter().chain(forecast).collect(), DASHED);
    }
    stroke(canvas, observed, SOLID);
    for point in &line.points {
        let Some(safety) = point.safety else { continue };
        let (tries, [lower, upper]) = (amount(point.tries as f64, "try"), point.bounds);
        let hover =
            format!("{} within {tries}: {safety:.1}% ({lower:.1} to {upper:.1})", line.label);
        canvas.dot(place(point, safety), 3.0, &format!("fill=\"{colour}\""), &hover);
    }
}

/// The first lines are coloured, and the others are grey and numbered.
pub fn lines(
    title: &str,
    lines: &[TriesLine],
    reference: Option<f64>,
    metric: Metric,
    roster: &Roster,
    width: f64,
) -> Canvas {
    let (mut canvas, area) = titled(title, width);
    let points = || lines.iter().flat_map(|line| &line.points);
    let x = PlotAxis::over(points().map(|point| (point.tries as f64).ln()), area.left, area.right);
    let y = PlotAxis { low: 0.0, high: 100.0, start: area.bottom, end: area.top };
    let y_title = format!("{} (%)", metric.name());
    frame_with_ticks(
        &mut canvas,
        ticks(lines, x),
        x,
        y,
        "tries at each task (log scale)",
        &y_title,
    );
    if let Some(height) = reference.map(|share| y.place(share)) {
        canvas.line(at(area.left, height), at(area.right, height), INK, HALF);
    }
    let mut tags = Vec::new();
    for line in lines.iter().rev() {
        draw(&mut canvas, line, [x, y], roster.colour(&line.label));
        let observed = |point: &TriesPoint| {
            Some(at(x.place((point.tries as f64).ln()), y.place(point.safety?)))
        };
        if roster.colour(&line.label) == UNNAMED
            && let Some(end) = line.points.iter().rev().find_map(observed)
        {
            roster.tag(&mut canvas, &mut tags, end, &line.label);
        }
    }
    canvas
}
