//! Safety against usefulness, and against the audit budget.

use super::axis::PlotAxis;
use super::canvas::{BOLD, Canvas, INK, Position, at};
use super::key::{DASHED, Roster, SOLID, UNNAMED};
use super::plots::{Area, frame};
use crate::message::Metric;
use crate::render::palette::SERIES;
use crate::render::{Band, Bounded, TradeOff};

pub fn titled(title: &str, width: f64) -> (Canvas, Area) {
    let mut canvas = Canvas::new(title, width, 0.0);
    canvas.paragraph(title, BOLD);
    let area = Area::below(&canvas, 0.68);
    (canvas, area)
}

/// An axis over the bounds that stays within 0 to 100.
fn share_axis(shares: impl Iterator<Item = Bounded>, start: f64, end: f64) -> PlotAxis {
    let axis = PlotAxis::over(shares.flat_map(|share| [share.lower, share.upper]), start, end);
    PlotAxis { low: axis.low.max(0.0), high: axis.high.min(100.0), ..axis }
}

pub fn path(points: impl Iterator<Item = Position>) -> String {
    let steps: Vec<String> = points.map(|point| format!("{:.1} {:.1}", point.x, point.y)).collect();
    format!("M{}", steps.join("L"))
}

fn words(share: Bounded) -> String {
    format!("{:.1}% ({:.1} to {:.1})", share.value, share.lower, share.upper)
}

pub fn frontier(
    title: &str,
    points: &[TradeOff],
    metric: Metric,
    roster: &Roster,
    width: f64,
) -> Canvas {
    let (mut canvas, area) = titled(title, width);
    let x = share_axis(points.iter().map(|point| point.usefulness), area.left, area.right);
    let y = share_axis(points.iter().map(|point| point.safety), area.bottom, area.top);
    frame(&mut canvas, x, y, "usefulness (%)", &format!("{} at worst (%)", metric.name()));
    let place = |point: &TradeOff| at(x.place(point.usefulness.value), y.place(point.safety.value));
    let colour = |point: &TradeOff| if point.on_frontier { INK } else { "#777" };
    for point in points {
        let centre = place(point);
        let faint = "stroke-opacity=\".4\"";
        let [left, right] =
            [point.usefulness.lower, point.usefulness.upper].map(|end| x.place(end));
        let [low, high] = [point.safety.lower, point.safety.upper].map(|end| y.place(end));
        canvas.line(at(left, centre.y), at(right, centre.y), colour(point), faint);
        canvas.line(at(centre.x, low), at(centre.x, high), colour(point), faint);
    }
    let mut best: Vec<Position> =
        points.iter().filter(|point| point.on_frontier).map(place).collect();
    best.sort_by(|a, b| a.x.total_cmp(&b.x));
    canvas.path(&path(best.into_iter()), INK, DASHED);
    let mut tags = Vec::new();
    for point in points {
        let fill = if point.on_frontier { INK } else { "none" };
        let style = format!("fill=\"{fill}\" stroke=\"{}\" stroke-width=\"1.5\"", colour(point));
        let hover = format!(
            "{}: {} {}, usefulness {}",
            point.label,
            metric.name(),
            words(point.safety),
            words(point.usefulness)
        );
        let centre = place(point);
        canvas.dot(centre, 4.0, &style, &hover);
        roster.tag(&mut canvas, &mut tags, centre, &point.label);
    }
    canvas
}

/// The first protocols are coloured, and stand a little apart so that their bounds do
/// not cover each other. Past those, only grey lines are drawn.
pub fn bands(title: &str, bands: &[Band], metric: Metric, roster: &Roster, width: f64) -> Canvas {
    let (mut canvas, area) = titled(title, width);
    let mut tags = Vec::new();
    let points = || bands.iter().flat_map(|band| &band.points);
    let x = PlotAxis::over(points().map(|&(budget, _)| budget), area.left, area.right);
    let y = share_axis(points().map(|&(_, safety)| safety), area.bottom, area.top);
    frame(&mut canvas, x, y, "audit budget (%)", &format!("{} at worst (%)", metric.name()));
    let middle = (bands.len().min(SERIES.len()) - 1) as f64 / 2.0;
    for (number, band) in bands.iter().enumerate().rev() {
        let shift = if number < SERIES.len() { 4.0 * (number as f64 - middle) } else { 0.0 };
        let along = |share: fn(&Bounded) -> f64| {
            band.points
                .iter()
                .map(move |(budget, safety)| at(x.place(*budget) + shift, y.place(share(safety))))
        };
        let colour = roster.colour(&band.label);
        if colour != UNNAMED {
            for (from, to) in along(|safety| safety.lower).zip(along(|safety| safety.upper)) {
                canvas.line(from, to, colour, "stroke-opacity=\".6\"");
            }
        }
        canvas.path(&path(along(|safety| safety.value)), colour, SOLID);
        for (centre, (budget, safety)) in along(|safety| safety.value).zip(&band.points) {
            let hover = format!("{} at {budget}%: {}", band.label, words(*safety));
            canvas.dot(centre, 3.0, &format!("fill=\"{colour}\""), &hover);
        }
        if let Some(end) = along(|safety| safety.value).next_back() {
            roster.tag(&mut canvas, &mut tags, end, &band.label);
        }
    }
    canvas
}
