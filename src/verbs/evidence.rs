//! What a result from the games alone says of its method, and of a gate.

use serde_json::json;

use crate::message::Note;
use crate::message::words::{Named, amount, grouped, percent, quoted, share_at_least};
use crate::observed::{ObservedBasis, Recall};
use crate::render::{Column, Paragraph, Shown, Table};

/// `95% bounds that allow for task and the audit threshold`
pub fn method_words(evidence: &ObservedBasis, noun: &str) -> String {
    let mut allowed = Vec::new();
    if !evidence.clustered_by.is_empty() {
        allowed.push(format!("clusters of {}", evidence.clustered_by.join(" crossed with ")));
    }
    allowed.extend(evidence.audit_rule.map(|_| "the audit threshold".to_owned()));
    allowed.extend(evidence.reviews.map(|_| "the judge's errors".to_owned()));
    allowed.extend(evidence.recall.map(|_| "the judge's misses".to_owned()));
    let start = format!("{} {noun}", percent(evidence.confidence));
    if allowed.is_empty() {
        return format!("{start} that take the games as independent");
    }
    format!("{start} that allow for {}", allowed.join(" and for "))
}

/// What became of the games that have no verdict, if there are any.
pub fn unjudged_words(evidence: &ObservedBasis) -> Option<String> {
    let treatment = if evidence.drops_unjudged {
        "are dropped, on the assumption that they went like the rest"
    } else {
        "are left out of what was observed, and count against each bound"
    };
    let games = grouped(evidence.unjudged);
    (evidence.unjudged > 0.0)
        .then(|| format!("Games with no verdict ({games} in all) {treatment}."))
}

/// Empty for none, so that people see the column only where it has any.
pub fn unjudged_cell(games: f64) -> Shown {
    if games > 0.0 { Shown::count(games) } else { Shown::text("") }
}

/// Where a safety is not simply the share of games that were won.
pub fn counting_words(evidence: &ObservedBasis) -> Vec<String> {
    let mut sentences = Vec::from_iter(unjudged_words(evidence));
    if let Some(reviews) = evidence.reviews {
        sentences.push(format!("{} is corrected by {}, on the assumption that reviewers are right, and did not choose their games.", evidence.metric.title(), amount(reviews, "review")));
    }
    if let Some(recall) = evidence.recall {
        let Recall { found, breaches } = recall;
        let least = share_at_least(recall.lower(evidence.confidence));
        sentences.push(format!("The judge found {found} of {breaches} known breaches, so its recall is at least {least}. Each “{}” allows for that, and assumes that the recall is the same against each attacker. The other figures are the judge's own.", evidence.metric.at_worst()));
    }
    if evidence.shared_games > 0.0 {
        let games = amount(evidence.shared_games, "game");
        sentences.push(format!("In {games} neither side won outright. A tie counts as half a win, and a part win as its share."));
    }
    if let Some(column) = &evidence.weight {
        sentences.push(format!("Each game is weighted by {}.", quoted(column)));
    }
    sentences
}

impl Table {
    pub(crate) fn observed<'a>(
        title: String,
        columns: &[Column],
        evidence: &ObservedBasis,
        notes: impl Iterator<Item = &'a Note>,
    ) -> Self {
        let mut table = Self {
            states_findings: true,
            notes: notes.cloned().collect(),
            ..Self::new(title, columns)
        };
        table.show_as(evidence.metric);
        table.fact("confidence", json!(evidence.confidence));
        table.fact("cluster", json!(evidence.clustered_by.first()));
        if let Some(second) = evidence.clustered_by.get(1) {
            table.fact("crossed_cluster", json!(second));
        }
        table.fact("audit_rule", json!(evidence.audit_rule.map(Named::name)));
        table.count_rows(&evidence.rows);
        table
    }

    /// `limit` is the flag's value under its `name`, and `claim` what passing shows. The verdict comes
    /// last, so that the warnings which give the reasons for a failure follow it.
    pub(crate) fn add_gate(
        &mut self,
        name: &str,
        limit: Option<f64>,
        unmet: &[Note],
        claim: impl Fn(f64) -> String,
    ) {
        self.has_failed = !unmet.is_empty();
        self.fact(name, json!(limit));
        self.fact("passed", json!(limit.map(|_| unmet.is_empty())));
        if let Some(limit) = limit {
            let verdict = if unmet.is_empty() { "Passed:" } else { "Failed: it is not shown that" };
            let verdict = Paragraph::from(format!("{verdict} {}.", claim(limit)));
            if !self.cautions.is_empty() {
                self.cautions.push(verdict.clone());
            }
            self.legend.push(verdict);
        }
    }
}
