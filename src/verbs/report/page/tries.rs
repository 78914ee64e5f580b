//! Safety against an attacker who tries again, where the tasks were repeated.

use hashbrown::HashMap;

use super::safety::claimed;
use crate::message::words::{amount, quoted};
use crate::observed::{SafetyBound, SafetyBounds};
use crate::render::{Block, Item, Shown};
use crate::verbs::report::overview::SafetyOverview;
use crate::verbs::safety::{pictures, table as safety};

const KEY: &str = "An attacker who may try again needs only one breach. That helps it more where every task is a little weak than where a few are very weak, so the order can change.";

/// `10 tries`
pub fn tries(row: &SafetyBound) -> String {
    amount(row.tries.unwrap_or(1) as f64, "try")
}

/// What becomes of a protocol's claim at the most tries that every task had.
pub fn finding(observed: &SafetyOverview, chosen: &SafetyBound) -> Option<String> {
    let (bounds, best) = observed.retried.as_ref()?;
    let metric = bounds.evidence.metric;
    let leader = &bounds.protocols[best.last()?.place];
    let is_own = |row: &&SafetyBound| row.protocol == chosen.protocol && row.tries == leader.tries;
    let own = bounds.protocols.iter().find(is_own).filter(|own| own.tries != chosen.tries)?;
    let mut text = format!(
        "If the attacker has {} at each task, {} is {}.",
        tries(own),
        quoted(&own.protocol),
        claimed(own.lower, metric)
    );
    if leader.lower > own.lower {
        let (name, claim) = (quoted(&leader.protocol), claimed(leader.lower, metric));
        text += &format!(" The strongest claim is then for {name}, which is {claim}.");
    }
    Some(text)
}

/// A row for each protocol, and a column for each number of tries.
fn table(bounds: &SafetyBounds, name: &str) -> Block {
    let metric = bounds.evidence.metric;
    let heading =
        format!("{} at worst: {}, and in brackets as observed", metric.title(), metric.at_worst());
    let mut block = Block::new(heading, &[name]);
    let mut places = HashMap::new();
    for standing in &bounds.standings {
        let rows = &bounds.protocols[standing.protocols.clone()];
        block.columns.push(tries(&rows[0]));
        for row in rows {
            let place = *places.entry(&row.protocol).or_insert(block.rows.len());
            if place == block.rows.len() {
                block.rows.push(vec![Shown::text(&row.protocol)]);
            }
            let lower = row.lower.map(|lower| metric.bound(lower)).unwrap_or_default();
            let observed = row.safety.map(|safety| format!(" ({})", metric.text(safety)));
            block.rows[place].push(Shown::Figure(lower + &observed.unwrap_or_default()));
        }
    }
    block
}

pub fn items(observed: &SafetyOverview) -> Vec<Item> {
    let Some((bounds, _)) = &observed.retried else { return Vec::new() };
    let mut items = vec![Item::text(KEY)];
    items.extend(pictures::tries(bounds).into_iter().map(Item::Figure));
    items.push(Item::unmarked(table(bounds, &observed.blue.join(" and "))));
    items.push(Item::download("tries", safety::rows(bounds)));
    items
}
