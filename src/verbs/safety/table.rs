//! Each protocol's worst matchup, its bounds and its usefulness.

use std::collections::BTreeMap;

use serde_json::json;

use super::{claims, judge, pictures};
use crate::message::Metric;
use crate::message::words::{percent, quoted};
use crate::observed::{SafetyBound, SafetyBounds};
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

fn range(lower: Option<f64>, upper: Option<f64>, metric: Metric) -> Shown {
    Shown::figure(lower.zip(upper).map(|limits| metric.range(limits.into())))
}

/// One category's rows. What would only repeat itself is left out: attackers that everyone met,
/// and a usefulness that no budget changes. A matchup's row leaves out what belongs to its protocol.
fn block(rows: &[SafetyBound], bounds: &SafetyBounds) -> Block {
    let metric = bounds.evidence.metric;
    let text = |text: Option<&String>| Shown::text(text.cloned().unwrap_or_default());
    let any_missed = rows.iter().any(|row| row.attackers_played < row.attackers);
    let estimate = if bounds.evidence.reviews.is_some() { "corrected" } else { "observed" };
    let mut usefulness = BTreeMap::new();
    let shown = |row: &SafetyBound| {
        // Too few honest runs make every attacker's bound 0, and then none of them is the limit.
        let is_limited =
            row.limited_by != row.attacker && (row.lower > Some(0.0) || row.budget.is_none());
        let mut cells = vec![
            ("protocol", "", Shown::text(&row.protocol)),
            ("budget", "budget", Shown::figure(row.budget.map(percent))),
            ("tries", "tries", Shown::count(row.tries.map(|tries| tries as f64))),
            ("lower", metric.at_worst(), Shown::figure(row.lower.map(|lower| metric.bound(lower)))),
            ("safety", estimate, Shown::safety(row.safety, metric)),
            ("upper", metric.at_best(), Shown::safety(row.upper, metric)),
            ("judged_safety", "by the judge", Shown::safety(row.judged_safety, metric)),
            ("forecast", "forecast", range(row.forecast_lower, row.forecast_upper, metric)),
            ("attacker", "against", text(row.attacker.as_ref())),
            ("games", "games", Shown::count(row.games)),
            ("reviewed", "reviewed", Shown::count(row.reviewed)),
            ("unjudged", "unjudged", unjudged_cell(row.unjudged)),
            ("tasks", "tasks", Shown::count(row.tasks.map(|tasks| tasks as f64))),
            ("limited_by", "limited by", text(row.limited_by.as_ref().filter(|_| is_limited))),
        ];
        if !bounds.of_matchups {
            let is_new =
                usefulness.insert(row.protocol.clone(), row.usefulness) != Some(row.usefulness);
            let met = any_missed.then(|| format!("{} of {}", row.attackers_played, row.attackers));
            let [lower, upper] = [row.usefulness_lower.filter(|_| is_new), row.usefulness_upper];
            let frontier = if row.frontier == Some(true) { "frontier" } else { "" };
            cells.extend([
                ("attackers_played", "attackers", Shown::figure(met)),
                ("usefulness", "useful", Shown::percent(row.usefulness.filter(|_| is_new))),
                ("usefulness_bounds", "its bounds", range(lower, upper, Metric::Safety)),
                ("frontier", "", Shown::text(frontier)),
            ]);
        }
        cells
    };
    Block::of_keyed_cells(&rows[0].group, rows.iter().map(shown))
}

fn footnotes(bounds: &SafetyBounds) -> Vec<Paragraph> {
    let column = quoted(bounds.usefulness_column.as_deref().unwrap_or_default());
    let attacks = if bounds.is_usefulness_shared {
        " against the attackers that every protocol met"
    } else {
        ""
    };
    let standing = |row: &SafetyBound| (row.budget, row.tries);
    let has_repeats = bounds.rows.iter().any(|row| standing(row) != standing(&bounds.rows[0]));
    let once = if has_repeats { ", given once for each protocol" } else { "" };
    let of_columns = [
        ("usefulness", &format!("Useful is the mean of {column}{attacks}{once}.")[..]),
        ("frontier", "On the frontier, no other protocol was both safer and more useful."),
        ("forecast", "A forecast assumes a law for how tasks differ, and is not a bound."),
    ];
    let footnotes = of_columns.into_iter().map(|(column, text)| Paragraph::footnote(column, text));
    footnotes.chain(counting_words(&bounds.evidence).into_iter().map(Paragraph::from)).collect()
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

impl SafetyBounds {
    /// The rows, with what they let one claim and their pictures.
    pub fn table(&self) -> Table {
        let mut table = rows(self);
        let metric = self.evidence.metric;
        let categories = self.rows.chunk_by(|a, b| a.group == b.group);
        table.blocks = categories.map(|rows| block(rows, self)).chain(judge::block(self)).collect();
        table.legend = [claims::paragraphs(self), footnotes(self)].concat();
        let caution = format!(
            "{}. Each is for a protocol that was chosen beforehand, and covers no other attackers or kinds of task.",
            table.title
        );
        table.cautions = [vec![caution.into()], footnotes(self)].concat();
        let claim = |required: f64| {
            let required = percent(metric.share(required));
            metric.pick(
                format!(
                    "every protocol is at least {required} safe against every attacker that it met"
                ),
                format!("attack success is at most {required} in every matchup that was played"),
            )
        };
        table.add_gate("required", self.required, self.unmet(), claim);
        table.chart_key.push("Dots are what was observed. Each bound is one-sided, and says nothing of attackers that were not played.".into());
        table.chart_key.extend(self.required.map(|share| {
            format!("The line at {} is the requirement.", percent(metric.share(share))).into()
        }));
        if self.evidence.reviews.is_some() {
            table.chart_key.push("Both are corrected by reviews of the judge's verdicts.".into());
        }
        table.chart_key.extend(unjudged_words(&self.evidence).map(Into::into));
        table.chart = Some(pictures::chart(self));
        table
    }
}
