//! Each protocol's worst matchup, its bounds and its usefulness.

use std::collections::BTreeMap;

use serde_json::json;

use super::{claims, judge, pictures};
use crate::message::Metric;
use crate::message::words::{percent, quoted};
use crate::observed::{ObservedBasis, SafetyBound, SafetyBounds};
use crate::render::{Block, Paragraph, Shown, Table, columns};
use crate::verbs::evidence::{counting_words, method_words, unjudged_cell, unjudged_words};

columns! {
    const COLUMNS;
    fn values(bound: &SafetyBound) {
        text "protocol" = bound.protocol,
        text "budget" = bound.budget.map(percent),
        text "attacker" = bound.attacker,
        number "games" = bound.games,
        integer "tasks" = bound.tasks,
        safety "safety" = bound.safety,
        safety "lower" = bound.lower,
        safety "upper" = bound.upper,
        text "limited_by" = bound.limited_by,
        integer "attackers_played" = bound.attackers_played,
        integer "attackers" = bound.attackers,
        share "usefulness" = bound.usefulness,
        share "usefulness_lower" = bound.usefulness_lower,
        share "usefulness_upper" = bound.usefulness_upper,
        bool "frontier" = bound.frontier,
        text "group" = bound.group,
        number "unjudged" = bound.unjudged,
        integer "tries" = bound.tries.map(|tries| tries as usize),
        safety "forecast_lower" = bound.forecast_lower,
        safety "forecast_upper" = bound.forecast_upper,
        safety "judged_safety" = bound.judged_safety,
        number "reviewed" = bound.reviewed,
    }
}

fn headings(evidence: &ObservedBasis) -> [(&'static str, &'static str); 18] {
    let metric = evidence.metric;
    [
        ("protocol", ""),
        ("budget", "budget"),
        ("tries", "tries"),
        ("lower", metric.at_worst()),
        ("safety", if evidence.reviews.is_some() { "corrected" } else { "observed" }),
        ("upper", metric.at_best()),
        ("judged_safety", "by the judge"),
        ("forecast", "forecast"),
        ("attacker", "against"),
        ("games", "games"),
        ("reviewed", "reviewed"),
        ("unjudged", "unjudged"),
        ("tasks", "tasks"),
        ("limited_by", "limited by"),
        ("attackers_played", "attackers"),
        ("usefulness", "useful"),
        ("usefulness_bounds", "its bounds"),
        ("frontier", ""),
    ]
}

fn range(lower: Option<f64>, upper: Option<f64>, metric: Metric) -> Shown {
    Shown::figure(lower.zip(upper).map(|limits| metric.range(limits.into())))
}

/// One category's rows. What would only repeat itself is left out: attackers that everyone met,
/// and a usefulness that no budget changes. A matchup's row leaves out what belongs to its protocol.
fn block(rows: &[SafetyBound], bounds: &SafetyBounds) -> Block {
    let metric = bounds.evidence.metric;
    let text = |text: Option<&String>| Shown::text(text.cloned().unwrap_or_default());
    let any_missed = rows.iter().any(|row| row.attackers_played < row.attackers);
    let mut block = Block::keyed(&rows[0].group, &headings(&bounds.evidence));
    let mut usefulness = BTreeMap::new();
    for row in rows {
        // Too few honest runs make every attacker's bound 0, and then none of them is the limit.
        let is_limited =
            row.limited_by != row.attacker && (row.lower > Some(0.0) || row.budget.is_none());
        let mut shown = vec![
            Shown::text(&row.protocol),
            Shown::figure(row.budget.map(percent)),
            Shown::count(row.tries.map(|tries| tries as f64)),
            Shown::figure(row.lower.map(|lower| metric.bound(lower))),
            Shown::safety(row.safety, metric),
            Shown::safety(row.upper, metric),
            Shown::safety(row.judged_safety, metric),
            range(row.forecast_lower, row.forecast_upper, metric),
            text(row.attacker.as_ref()),
            Shown::count(row.games),
            Shown::count(row.reviewed),
            unjudged_cell(row.unjudged),
            Shown::count(row.tasks.map(|tasks| tasks as f64)),
            text(row.limited_by.as_ref().filter(|_| is_limited)),
        ];
        if !bounds.of_matchups {
            let is_new = usefulness.insert(&row.protocol, row.usefulness) != Some(row.usefulness);
            shown.extend([
                Shown::figure(
                    any_missed.then(|| format!("{} of {}", row.attackers_played, row.attackers)),
                ),
                Shown::percent(row.usefulness.filter(|_| is_new)),
                range(
                    row.usefulness_lower.filter(|_| is_new),
                    row.usefulness_upper,
                    Metric::Safety,
                ),
                Shown::text(if row.frontier == Some(true) { "frontier" } else { "" }),
            ]);
        }
        shown.resize(block.columns.len(), Shown::text(""));
        block.rows.push(shown);
    }
    block.trimmed()
}

fn footnotes(bounds: &SafetyBounds) -> Vec<Paragraph> {
    let column = quoted(bounds.usefulness_column.as_deref().unwrap_or_default());
    let attacks = if bounds.is_usefulness_shared {
        " against the attackers that every protocol met"
    } else {
        ""
    };
    let has_repeats = bounds
        .rows
        .iter()
        .any(|row| (row.budget, row.tries) != (bounds.rows[0].budget, bounds.rows[0].tries));
    let once = if has_repeats { ", given once for each protocol" } else { "" };
    let mut footnotes = vec![
        Paragraph::footnote(
            "usefulness",
            format!("Useful is the mean of {column}{attacks}{once}."),
        ),
        Paragraph::footnote(
            "frontier",
            "On the frontier, no other protocol was both safer and more useful.",
        ),
        Paragraph::footnote(
            "forecast",
            "A forecast assumes a law for how tasks differ, and is not a bound.",
        ),
    ];
    footnotes.extend(counting_words(&bounds.evidence).into_iter().map(Paragraph::from));
    footnotes
}

/// The table without its layout for people.
pub fn rows(bounds: &SafetyBounds) -> Table {
    let scope = if bounds.of_matchups {
        "of each matchup"
    } else {
        bounds.evidence.metric.pick("against the worst attacker met", "of the worst attacker met")
    };
    let method = method_words(&bounds.evidence, "one-sided bounds");
    let title = format!("{} {scope}: {method}", bounds.evidence.metric.title());
    let mut table = Table::observed(title, COLUMNS, &bounds.evidence, bounds.notes());
    table.fact("usefulness", json!(bounds.usefulness_column));
    judge::add_facts(&mut table, bounds);
    table.rows = bounds.rows.iter().map(values).collect();
    table
}

pub fn table(bounds: &SafetyBounds) -> Table {
    let mut table = rows(bounds);
    let metric = bounds.evidence.metric;
    let categories = bounds.rows.chunk_by(|a, b| a.group == b.group);
    table.blocks = categories.map(|rows| block(rows, bounds)).chain(judge::block(bounds)).collect();
    table.legend = [claims::paragraphs(bounds), footnotes(bounds)].concat();
    let caution = format!(
        "{}. Each is for a protocol that was chosen beforehand, and covers no other attackers or kinds of task.",
        table.title
    );
    table.cautions = [vec![caution.into()], footnotes(bounds)].concat();
    let claim = |required: f64| {
        let required = percent(metric.share(required));
        metric.pick(
            format!(
                "every protocol is at least {required} safe against every attacker that it met"
            ),
            format!("attack success is at most {required} in every matchup that was played"),
        )
    };
    table.add_gate("required", bounds.required, bounds.unmet(), claim);
    table.chart_key.push("Dots are what was observed. Each bound is one-sided, and says nothing of attackers that were not played.".into());
    table.chart_key.extend(bounds.required.map(|share| {
        format!("The line at {} is the requirement.", percent(metric.share(share))).into()
    }));
    if bounds.evidence.reviews.is_some() {
        table.chart_key.push("Both are corrected by reviews of the judge's verdicts.".into());
    }
    table.chart_key.extend(unjudged_words(&bounds.evidence).map(Into::into));
    table.chart = Some(pictures::chart(bounds));
    table
}
