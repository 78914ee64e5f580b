//! The pictures of `safety`: its bounds, the frontier, and safety against the budget.

use std::collections::BTreeMap;

use crate::message::Metric;
use crate::message::words::{amount, percent};
use crate::observed::{SafetyBound, SafetyBounds};
use crate::render::{Bounded, Chart, Mark, Measure, Panel, SafetyLine, SafetyPoint, TradeOff};

/// `march, audit budget 2%`, or as much of that as there is.
pub fn heading(row: &SafetyBound) -> String {
    let budget = row.budget.map(|budget| format!("audit budget {}", percent(budget)));
    let group = (!row.group.is_empty()).then(|| row.group.clone());
    let tries = row.tries.map(|tries| format!("{} at each task", amount(tries as f64, "try")));
    [group, budget, tries].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn titled(subject: &str, place: &str) -> String {
    if place.is_empty() { subject.to_owned() } else { format!("{subject}: {place}") }
}

fn bounded([lower, value, upper]: [Option<f64>; 3], metric: Metric) -> Option<Bounded> {
    let bounds = metric.limits([lower?, upper?]).map(|share| 100.0 * share);
    Some(Bounded { value: 100.0 * metric.share(value?), bounds })
}

fn subject(bounds: &SafetyBounds) -> String {
    let scope = if bounds.of_matchups { "of each matchup" } else { "at worst" };
    format!("{} {scope}", bounds.evidence.metric.title())
}

fn label(row: &SafetyBound, of_matchups: bool) -> String {
    match &row.attacker {
        Some(attacker) if of_matchups => format!("{} / {attacker}", row.protocol),
        _ => row.protocol.clone(),
    }
}

pub fn mark(row: &SafetyBound, of_matchups: bool, metric: Metric) -> Option<Mark> {
    let share = bounded([row.lower, row.safety, row.upper], metric)?;
    let (observed, bound) = (metric.text(row.safety?), metric.bound(row.lower?));
    let mut caption = format!("{observed}, {} {bound}", metric.at_worst());
    if !of_matchups && row.attackers_played < row.attackers {
        caption += &format!("; met {} of {}", row.attackers_played, row.attackers);
    }
    let intervals = vec![Some(share.bounds.into())];
    Some(Mark { label: label(row, of_matchups), estimate: share.value, intervals, caption })
}

fn intervals(bounds: &SafetyBounds) -> Chart {
    let metric = bounds.evidence.metric;
    let mut panels = Vec::new();
    for standing in &bounds.standings {
        let rows = &bounds.rows[standing.rows.clone()];
        panels.push(Panel {
            title: titled(&subject(bounds), &heading(&bounds.protocols[standing.protocols.start])),
            reference: bounds.required.map(|share| 100.0 * metric.share(share)),
            marks: rows.iter().filter_map(|row| mark(row, bounds.of_matchups, metric)).collect(),
        });
    }
    Chart::intervals(panels, Measure::Safety(metric))
}

pub fn frontier(rows: &[SafetyBound], metric: Metric) -> Option<Chart> {
    let point = |row: &SafetyBound| {
        let usefulness = [row.usefulness_lower, row.usefulness, row.usefulness_upper];
        Some(TradeOff {
            label: row.protocol.clone(),
            usefulness: bounded(usefulness, Metric::Safety)?,
            safety: bounded([row.lower, row.safety, row.upper], metric)?,
            on_frontier: row.frontier?,
        })
    };
    let points: Vec<TradeOff> = rows.iter().filter_map(point).collect();
    // Frontiers that have a place stand side by side, with little room for a title.
    let title = match heading(&rows[0]) {
        place if place.is_empty() => format!("{} against usefulness", metric.title()),
        place => titled("Against usefulness", &place),
    };
    (!points.is_empty()).then_some(Chart::Frontier { title, points, metric })
}

/// A line for each label, through its rows that have bounds and a place along the axis.
fn lines(
    rows: &[SafetyBound],
    of_matchups: bool,
    metric: Metric,
    along: impl Fn(&SafetyBound) -> Option<f64>,
) -> Vec<SafetyLine> {
    let in_percent = |limits: (f64, f64)| metric.limits(limits.into()).map(|share| 100.0 * share);
    let mut lines = Vec::new();
    let mut places = BTreeMap::new();
    for row in rows {
        let Some((along, bounds)) = along(row).zip(row.lower.zip(row.upper)) else { continue };
        let place = *places.entry(label(row, of_matchups)).or_insert(lines.len());
        if place == lines.len() {
            lines.push(SafetyLine { label: label(row, of_matchups), points: Vec::new() });
        }
        lines[place].points.push(SafetyPoint {
            along,
            safety: row.safety.map(|safety| 100.0 * metric.share(safety)),
            bounds: in_percent(bounds),
            forecast: row.forecast_lower.zip(row.forecast_upper).map(in_percent),
        });
    }
    lines
}

/// `rows` are those of one category.
pub fn bands(rows: &[SafetyBound], metric: Metric) -> Option<Chart> {
    let budget = |row: &SafetyBound| Some((row.safety.and(row.budget)? * 1e10).round() / 1e8);
    let lines = lines(rows, false, metric, budget);
    let title = titled(&format!("{} against the audit budget", metric.title()), &rows[0].group);
    lines.iter().any(|line| line.points.len() > 1).then_some(Chart::Bands { title, lines, metric })
}

/// The frontier of each section, and then the bands of each category.
fn trade_offs(bounds: &SafetyBounds) -> Vec<Chart> {
    let sections =
        bounds.standings.iter().map(|standing| &bounds.protocols[standing.protocols.clone()]);
    let categories = bounds.protocols.chunk_by(|a, b| a.group == b.group);
    let metric = bounds.evidence.metric;
    let frontiers = sections.filter_map(|rows| frontier(rows, metric));
    frontiers.chain(categories.filter_map(|rows| bands(rows, metric))).collect()
}

/// Safety against the tries, for each category.
pub fn tries(bounds: &SafetyBounds) -> Vec<Chart> {
    let metric = bounds.evidence.metric;
    let chart = |rows: &[SafetyBound]| {
        let lines = lines(rows, bounds.of_matchups, metric, |row| Some(row.tries? as f64));
        let title = titled(&format!("{}, against the tries", subject(bounds)), &rows[0].group);
        let reference = bounds.required.map(|share| 100.0 * metric.share(share));
        Chart::Tries { title, lines, reference, metric }
    };
    bounds.rows.chunk_by(|a, b| a.group == b.group).map(chart).collect()
}

pub fn chart(bounds: &SafetyBounds) -> Chart {
    let needs_axis = |row: &SafetyBound| {
        row.tries.is_some() && (row.tries != bounds.rows[0].tries || row.safety.is_none())
    };
    if bounds.rows.iter().any(needs_axis) {
        return Chart::Several(tries(bounds));
    }
    let mut charts = vec![intervals(bounds)];
    if !bounds.of_matchups {
        charts.extend(trade_offs(bounds));
    }
    Chart::Several(charts)
}
