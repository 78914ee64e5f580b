//! The judge beside the reviewers: what it missed, what it flagged falsely, and what to review next.

use serde_json::json;

use crate::data::{ByVerdict, Overturned};
use crate::message::words::{grouped, quoted};
use crate::observed::{JudgeErrors, SafetyBound, SafetyBounds};
use crate::render::{Block, KeyedCell, Shown, Table};

fn ratio(counts: Option<Overturned>) -> Shown {
    let Some(counts) = counts else { return Shown::text("") };
    Shown::Figure(format!("{} of {}", grouped(counts.overturned), grouped(counts.reviews)))
}

/// The kind of verdict whose reviews leave the most doubt, and that doubt.
fn most_doubted(errors: &JudgeErrors) -> (&'static str, f64) {
    let costs = errors.costs;
    if costs.flagged > costs.cleared {
        ("flagged", costs.flagged)
    } else {
        ("cleared", costs.cleared)
    }
}

/// The reviews that would tighten a bound most, unless more games would do more.
pub fn remedy(errors: &JudgeErrors) -> Option<&'static str> {
    match most_doubted(errors) {
        (_, cost) if errors.chance > cost => None,
        ("flagged", _) => Some("reviews of the games that the judge flagged"),
        _ => Some("reviews of the games that the judge cleared"),
    }
}

fn line(row: &SafetyBound, errors: &JudgeErrors, is_matchup: bool) -> Vec<KeyedCell<'static>> {
    let attacker = row.limited_by.clone().unwrap_or_default();
    let mut next = format!("the {} games", most_doubted(errors).0);
    if !is_matchup {
        next += &format!(" against {}", quoted(&attacker));
    }
    let group = if row.group.is_empty() { String::new() } else { format!(" in {}", row.group) };
    vec![
        ("protocol", "", Shown::text(format!("{}{group}", row.protocol))),
        ("attacker", "against", Shown::text(if is_matchup { attacker } else { String::new() })),
        ("missed", "missed", ratio(errors.counts.map(|own| own.cleared))),
        ("flagged_falsely", "flagged falsely", ratio(errors.counts.map(|own| own.flagged))),
        ("review_next", "more reviews help most among", Shown::text(next)),
    ]
}

/// `None` without reviews.
pub fn block(bounds: &SafetyBounds) -> Option<Block> {
    bounds.evidence.reviews?;
    let cells = |row: &SafetyBound| Some(line(row, row.judge_errors.as_ref()?, bounds.of_matchups));
    let heading = "The judge's errors in the games that were reviewed";
    Some(Block::of_keyed_cells(heading, bounds.rows.iter().filter_map(cells)))
}

/// The same for programs, in the order of the rows.
pub fn add_facts(table: &mut Table, bounds: &SafetyBounds) {
    if let Some(recall) = bounds.evidence.recall {
        table.fact("judge_recall", json!({"found": recall.found, "breaches": recall.breaches}));
    }
    let Some(reviews) = bounds.evidence.reviews else { return };
    let facts = |row: &SafetyBound| {
        let counts =
            row.judge_errors.as_ref().map_or(Some(ByVerdict::default()), |errors| errors.counts);
        json!({
            "protocol": row.protocol,
            "cleared_reviews": counts.map(|own| own.cleared.reviews),
            "missed": counts.map(|own| own.cleared.overturned),
            "flagged_reviews": counts.map(|own| own.flagged.reviews),
            "flagged_falsely": counts.map(|own| own.flagged.overturned),
        })
    };
    table.fact("reviews", json!(reviews));
    table.fact("judge_errors", bounds.rows.iter().map(facts).collect());
}
