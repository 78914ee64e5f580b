//! The pictures of `safety`: its bounds, the frontier, and safety against the budget.

use std::collections::BTreeMap;

use crate::message::words::{amount, percent, share_at_least, share_text};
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

fn safety(row: &SafetyBound) -> Option<Bounded> {
    in_percent([row.lower, row.safety, row.upper])
}

fn subject(bounds: &SafetyBounds) -> &'static str {
    if bounds.of_matchups { "Safety of each matchup" } else { "Safety at worst" }
}

fn label(row: &SafetyBound, of_matchups: bool) -> String {
    match &row.attacker {
        Some(attacker) if of_matchups => format!("{} / {attacker}", row.protocol),
        _ => row.protocol.clone(),
    }
}

pub fn mark(row: &SafetyBound, of_matchups: bool) -> Option<Mark> {
    let share = safety(row)?;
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
            "{}, at least {}{met}",
            share_text(row.safety?),
            share_at_least(row.lower?)
        ),
    })
}

fn intervals(bounds: &SafetyBounds) -> Chart {
    let mut panels = Vec::new();
    for standing in &bounds.standings {
        let rows = &bounds.rows[standing.rows.clone()];
        panels.push(Panel {
            title: titled(subject(bounds), &heading(&bounds.protocols[standing.protocols.start])),
            reference: bounds.required.map(|share| 100.0 * share),
            marks: rows.iter().filter_map(|row| mark(row, bounds.of_matchups)).collect(),
        });
    }
    Chart::Intervals { panels, measure: Measure::Safety, series: vec!["bounds".to_owned()] }
}

fn frontier(rows: &[SafetyBound]) -> Option<Chart> {
    let point = |row: &SafetyBound| {
        Some(TradeOff {
            label: row.protocol.clone(),
            usefulness: in_percent([row.usefulness_lower, row.usefulness, row.usefulness_upper])?,
            safety: safety(row)?,
            on_frontier: row.frontier?,
        })
    };
    let points: Vec<TradeOff> = rows.iter().filter_map(point).collect();
    let title = titled("Safety against usefulness", &heading(&rows[0]));
    (!points.is_empty()).then_some(Chart::Frontier { title, points })
}

/// `rows` are those of one category.
fn bands(rows: &[SafetyBound]) -> Option<Chart> {
    let mut bands: Vec<Band> = Vec::new();
    let mut places = BTreeMap::new();
    for row in rows {
        let Some((budget, safety)) = row.budget.zip(safety(row)) else { continue };
        let place = *places.entry(&row.protocol).or_insert(bands.len());
        if place == bands.len() {
            bands.push(Band { label: row.protocol.clone(), points: Vec::new() });
        }
        bands[place].points.push(((budget * 1e10).round() / 1e8, safety));
    }
    let title = titled("Safety against the audit budget", &rows[0].group);
    bands.iter().any(|band| band.points.len() > 1).then_some(Chart::Bands { title, bands })
}

/// The frontier of each section, and then the bands of each category.
pub fn trade_offs(bounds: &SafetyBounds) -> Vec<Chart> {
    let sections =
        bounds.standings.iter().map(|standing| &bounds.protocols[standing.protocols.clone()]);
    let categories = bounds.protocols.chunk_by(|a, b| a.group == b.group);
    sections.filter_map(frontier).chain(categories.filter_map(bands)).collect()
}

/// Safety against the tries, for each category.
pub fn tries(bounds: &SafetyBounds) -> Vec<Chart> {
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
                safety: row.safety.map(|safety| 100.0 * safety),
                bounds: [100.0 * lower, 100.0 * upper],
                forecast: forecast.map(|(lower, upper)| [100.0 * lower, 100.0 * upper]),
            });
        }
        let title = titled(&format!("{}, against the tries", subject(bounds)), &rows[0].group);
        Chart::Tries { title, lines }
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
