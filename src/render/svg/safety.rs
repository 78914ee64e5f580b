//! Safety against usefulness, against the audit budget, and against the attacker's tries.

use super::axis::{PlotAxis, Tick};
use super::canvas::{BOLD, Canvas, HALF, INK, Position, at, text_width};
use super::key::{DASHED, Roster, SOLID, UNNAMED};
use super::plots::Plane;
use crate::message::Metric;
use crate::message::words::{amount, grouped};
use crate::render::palette::SERIES;
use crate::render::{Bounded, SafetyLine, SafetyPoint, TradeOff};

fn titled(title: &str, width: f64, x: PlotAxis, y: PlotAxis) -> (Canvas, Plane) {
    let mut canvas = Canvas::new(title, width, 0.0);
    canvas.paragraph(title, BOLD);
    let plane = Plane::below(&canvas, 0.68, x, y);
    (canvas, plane)
}

/// An axis over the bounds that stays within 0 to 100.
fn share_axis(bounds: impl Iterator<Item = [f64; 2]>) -> PlotAxis {
    let axis = PlotAxis::over(bounds.flatten());
    PlotAxis::new(axis.low.max(0.0), axis.high.min(100.0))
}

fn path(points: &[Position]) -> String {
    let steps = points.iter().map(|point| format!("{:.1} {:.1}", point.x, point.y));
    format!("M{}", Vec::from_iter(steps).join("L"))
}

fn words(value: f64, [lower, upper]: [f64; 2]) -> String {
    format!("{value:.1}% ({lower:.1} to {upper:.1})")
}

pub fn frontier(
    title: &str,
    points: &[TradeOff],
    metric: Metric,
    roster: &Roster,
    width: f64,
) -> Canvas {
    let x = share_axis(points.iter().map(|point| point.usefulness.bounds));
    let y = share_axis(points.iter().map(|point| point.safety.bounds));
    let (mut canvas, plane) = titled(title, width, x, y);
    plane.draw(&mut canvas, None, "usefulness (%)", &format!("{} at worst (%)", metric.name()));
    let place = |point: &TradeOff| plane.at(point.usefulness.value, point.safety.value);
    let colour = |point: &TradeOff| if point.on_frontier { INK } else { "#777" };
    for point @ TradeOff { usefulness, safety, .. } in points {
        let level = usefulness.bounds.map(|end| plane.at(end, safety.value));
        let upright = safety.bounds.map(|end| plane.at(usefulness.value, end));
        for [from, to] in [level, upright] {
            canvas.line(from, to, colour(point), "stroke-opacity=\".4\"");
        }
    }
    let mut best: Vec<Position> =
        points.iter().filter(|point| point.on_frontier).map(place).collect();
    best.sort_by(|a, b| a.x.total_cmp(&b.x));
    canvas.path(&path(&best), INK, DASHED);
    let mut tags = Vec::new();
    for point in points {
        let fill = if point.on_frontier { INK } else { "none" };
        let style = format!("fill=\"{fill}\" stroke=\"{}\" stroke-width=\"1.5\"", colour(point));
        let [safety, usefulness] =
            [point.safety, point.usefulness].map(|Bounded { value, bounds }| words(value, bounds));
        let hover = format!("{}: {} {safety}, usefulness {usefulness}", point.label, metric.name());
        canvas.dot(place(point), 4.0, &style, &hover);
        roster.tag(&mut canvas, &mut tags, place(point), &point.label);
    }
    canvas
}

/// A line as it stands in one plot.
struct PlacedLine<'a> {
    line: &'a SafetyLine,
    colour: &'static str,
    /// Where a point's share is drawn.
    place: &'a dyn Fn(&SafetyPoint, f64) -> Position,
}

impl PlacedLine<'_> {
    fn along(&self, share: impl Fn(&SafetyPoint) -> Option<f64>) -> Vec<Position> {
        let place = |point| Some((self.place)(point, share(point)?));
        self.line.points.iter().filter_map(place).collect()
    }

    /// Grey lines are too many to have them.
    fn draw_bounds(&self, canvas: &mut Canvas, style: &str) {
        for point in self.line.points.iter().filter(|_| self.colour != UNNAMED) {
            let [from, to] = point.bounds.map(|end| (self.place)(point, end));
            canvas.line(from, to, self.colour, style);
        }
    }

    fn draw_path(&self, canvas: &mut Canvas, points: &[Position], style: &str) {
        if !points.is_empty() {
            canvas.path(&path(points), self.colour, style);
        }
    }

    /// `when` puts a place along the axis into words.
    fn draw_observed(&self, canvas: &mut Canvas, when: fn(f64) -> String) {
        self.draw_path(canvas, &self.along(|point| point.safety), SOLID);
        for point @ &SafetyPoint { along, bounds, .. } in &self.line.points {
            let Some(safety) = point.safety else { continue };
            let hover = format!("{} {}: {}", self.line.label, when(along), words(safety, bounds));
            let style = format!("fill=\"{}\"", self.colour);
            canvas.dot((self.place)(point, safety), 3.0, &style, &hover);
        }
    }

    fn draw_band(&self, canvas: &mut Canvas) {
        let [lower, mut upper] = [0, 1].map(|end| self.along(|point| Some(point.bounds[end])));
        upper.reverse();
        let (outline, colour) = (path(&[lower, upper].concat()), self.colour);
        canvas.body +=
            &format!("<path d=\"{outline}Z\" fill=\"{colour}\" fill-opacity=\".11\"/>\n");
    }

    fn draw_forecast(&self, canvas: &mut Canvas) {
        for end in 0..2 {
            let mut forecast = self.along(|point| Some(point.forecast?[end]));
            for &Position { x, y } in &forecast {
                canvas.line(at(x - 4.0, y), at(x + 4.0, y), self.colour, SOLID);
            }
            forecast.splice(..0, self.last_observed());
            self.draw_path(canvas, &forecast, DASHED);
        }
    }

    fn last_observed(&self) -> Option<Position> {
        self.along(|point| point.safety).pop()
    }
}

/// The first protocols are coloured, and stand a little apart so that their bounds do
/// not cover each other. Past those, only grey lines are drawn.
pub fn bands(
    title: &str,
    lines: &[SafetyLine],
    metric: Metric,
    roster: &Roster,
    width: f64,
) -> Canvas {
    let points = || lines.iter().flat_map(|line| &line.points);
    let x = PlotAxis::over(points().map(|point| point.along));
    let (mut canvas, plane) = titled(title, width, x, share_axis(points().map(|own| own.bounds)));
    plane.draw(&mut canvas, None, "audit budget (%)", &format!("{} at worst (%)", metric.name()));
    let middle = (lines.len().min(SERIES.len()) - 1) as f64 / 2.0;
    let mut tags = Vec::new();
    for (number, line) in lines.iter().enumerate().rev() {
        let shift = if number < SERIES.len() { 4.0 * (number as f64 - middle) } else { 0.0 };
        let place = |point: &SafetyPoint, share| {
            at(plane.x.place(point.along) + shift, plane.y.place(share))
        };
        let placed = PlacedLine { line, colour: roster.colour(&line.label), place: &place };
        placed.draw_bounds(&mut canvas, "stroke-opacity=\".6\"");
        placed.draw_observed(&mut canvas, |budget| format!("at {budget}%"));
        if let Some(end) = placed.last_observed() {
            roster.tag(&mut canvas, &mut tags, end, &line.label);
        }
    }
    canvas
}

/// The numbers of tries that there are, as far as their texts have room.
fn ticks(mut counts: Vec<f64>, x: PlotAxis) -> Vec<Tick> {
    counts.sort_by(f64::total_cmp);
    let tick =
        |tries: f64| Tick { value: tries.ln(), pixel: x.place(tries.ln()), text: grouped(tries) };
    let mut ticks: Vec<Tick> = counts.into_iter().map(tick).collect();
    ticks.dedup_by(|next, kept| next.pixel - kept.pixel < text_width(&next.text) + 6.0);
    ticks
}

/// On a logarithmic axis. The first lines are coloured, and the others are grey and numbered.
pub fn tries(
    title: &str,
    lines: &[SafetyLine],
    reference: Option<f64>,
    metric: Metric,
    roster: &Roster,
    width: f64,
) -> Canvas {
    let counts: Vec<f64> =
        lines.iter().flat_map(|line| &line.points).map(|own| own.along).collect();
    let x = PlotAxis::over(counts.iter().map(|tries| tries.ln()));
    let (mut canvas, plane) = titled(title, width, x, PlotAxis::new(0.0, 100.0));
    let (ticks, y_title) = (ticks(counts, plane.x), format!("{} (%)", metric.name()));
    plane.draw(&mut canvas, Some(ticks), "tries at each task (log scale)", &y_title);
    if let Some(share) = reference {
        canvas.line(plane.at(x.low, share), plane.at(x.high, share), INK, HALF);
    }
    let place = |point: &SafetyPoint, share| plane.at(point.along.ln(), share);
    let mut tags = Vec::new();
    for line in lines.iter().rev() {
        let placed = PlacedLine { line, colour: roster.colour(&line.label), place: &place };
        placed.draw_bounds(&mut canvas, "stroke-opacity=\".4\"");
        if placed.colour != UNNAMED {
            placed.draw_band(&mut canvas);
        }
        placed.draw_forecast(&mut canvas);
        placed.draw_observed(&mut canvas, |tries| format!("within {}", amount(tries, "try")));
        if let Some(end) = placed.last_observed().filter(|_| placed.colour == UNNAMED) {
            roster.tag(&mut canvas, &mut tags, end, &line.label);
        }
    }
    canvas
}
