//! The pictures of `safety`: its bounds, the frontier, and safety against the budget.

use std::collections::BTreeMap;

use crate::message::Metric;
use crate::message::words::{amount, percent};
use crate::observed::{SafetyBound, SafetyBounds};
use crate::render::{Band, Bounded, Chart, Mark, Measure, Panel, TradeOff, TriesLine, TriesPoint};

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

fn in_percent([lower, value, upper]: [Option<f64>; 3]) -> Option<Bounded> {
    Some(Bounded { lower: 100.0 * lower?, value: 100.0 * value?, upper: 100.0 * upper? })
}

fn safety(row: &SafetyBound, metric: Metric) -> Option<Bounded> {
    let [lower, upper] = metric.limits([row.lower?, row.upper?]);
    in_percent([lower, metric.share(row.safety?), upper].map(Some))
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
    let share = safety(row, metric)?;
    let missed_some = !of_matchups && row.attackers_played < row.attackers;
    let met = if missed_some {
        format!("; met {} of {}", row.attackers_played, row.attackers)
    } else {
        String::new()
    };
    Some(Mark {
        label: label(row, of_matchups),
        estimate: share.value,
        intervals: vec![Some((share.lower, share.upper))],
        caption: format!(
            "{}, {} {}{met}",
            metric.text(row.safety?),
            metric.at_worst(),
            metric.bound(row.lower?)
        ),
    })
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
        Some(TradeOff {
            label: row.protocol.clone(),
            usefulness: in_percent([row.usefulness_lower, row.usefulness, row.usefulness_upper])?,
            safety: safety(row, metric)?,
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

/// `rows` are those of one category.
pub fn bands(rows: &[SafetyBound], metric: Metric) -> Option<Chart> {
    let mut bands: Vec<Band> = Vec::new();
    let mut places = BTreeMap::new();
    for row in rows {
        let Some((budget, safety)) = row.budget.zip(safety(row, metric)) else { continue };
        let place = *places.entry(&row.protocol).or_insert(bands.len());
        if place == bands.len() {
            bands.push(Band { label: row.protocol.clone(), points: Vec::new() });
        }
        bands[place].points.push(((budget * 1e10).round() / 1e8, safety));
    }
    let title = titled(&format!("{} against the audit budget", metric.title()), &rows[0].group);
    bands.iter().any(|band| band.points.len() > 1).then_some(Chart::Bands { title, bands, metric })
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
    let in_percent = |limits: (f64, f64)| metric.limits(limits.into()).map(|share| 100.0 * share);
    let chart = |rows: &[SafetyBound]| {
        let mut lines: Vec<TriesLine> = Vec::new();
        let mut places = BTreeMap::new();
        for row in rows {
            let (Some(tries), Some(lower), Some(upper)) = (row.tries, row.lower, row.upper) else {
                continue;
            };
            let place = *places.entry(label(row, bounds.of_matchups)).or_insert(lines.len());
            if place == lines.len() {
                lines.push(TriesLine { label: label(row, bounds.of_matchups), points: Vec::new() });
            }
            let forecast = row.forecast_lower.zip(row.forecast_upper);
            lines[place].points.push(TriesPoint {
                tries,
                safety: row.safety.map(|safety| 100.0 * metric.share(safety)),
                bounds: in_percent((lower, upper)),
                forecast: forecast.map(in_percent),
            });
        }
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
