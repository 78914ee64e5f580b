//! The levels of each of blue's terms, compared like for like.

use crate::message::Metric;
use crate::message::words::{count, fixed, percent, quoted, series};
use crate::observed::{Difference, Differences};
use crate::render::{Block, CaveatList, CaveatNumbers, Item, Shown};
use crate::verbs::compare;
use crate::verbs::evidence::unjudged_cell;

const KEY: &str = "Each pair is compared only where both met the same attackers in the same conditions, on average over those. Two rows may rest on different games, so their leads do not add up. This assumes less than the ratings do, and can leave open an order that the ranks settle.";
const LIKELY: &str = "likely, but may be luck";

/// Whether the pair's own interval leaves out zero, although the difference is not clear.
fn is_only_likely(pair: &Difference) -> bool {
    let limits = pair.lower.zip(pair.upper);
    pair.clear == Some(false) && limits.is_some_and(|(lower, upper)| lower > 0.0 || upper < 0.0)
}

/// A pair that was never compared has less than any other.
fn lead(pair: &Difference) -> f64 {
    pair.difference.unwrap_or(-1.0)
}

/// The same pair with the safer level first.
fn safer_first(pair: &Difference) -> Difference {
    let negated = |value: Option<f64>| value.map(|value| -value);
    match pair.difference {
        Some(difference) if difference < 0.0 => Difference {
            level: pair.versus.clone(),
            versus: pair.level.clone(),
            safety: pair.versus_safety,
            versus_safety: pair.safety,
            difference: Some(-difference),
            lower: negated(pair.upper),
            upper: negated(pair.lower),
            ..pair.clone()
        },
        _ => pair.clone(),
    }
}

/// The largest of the differences that are clear, in a sentence.
pub fn clear_leads(all: &[Differences]) -> Option<String> {
    let pairs = all.iter().flat_map(|differences| &differences.rows);
    let clear = pairs.filter(|pair| pair.clear == Some(true) && pair.difference.is_some());
    let mut clear: Vec<Difference> = clear.map(safer_first).collect();
    clear.sort_by(|a, b| lead(b).total_cmp(&lead(a)));
    let words = |pair: &Difference| {
        let at = if pair.group.is_empty() { "" } else { " at " };
        let lead = fixed(100.0 * lead(pair), 1);
        let (safer, other) = (quoted(&pair.level), quoted(&pair.versus));
        format!("{safer} was {lead} points safer than {other}{at}{}", pair.group)
    };
    let largest = series(clear.iter().take(2).map(words), 2);
    (!clear.is_empty()).then(|| format!("Where all else was equal, {largest}."))
}

/// A lead is the same number of points in either metric.
fn shown<'a>(
    pair: &Difference,
    metric: Metric,
    term: &'a str,
    interval: &'a str,
) -> Vec<(&'a str, Shown)> {
    let limits = pair.lower.zip(pair.upper);
    let limits = limits.map(|(lower, upper)| Metric::Safety.gap_range([lower, upper]));
    let is_safer = match pair.clear {
        Some(true) => "yes",
        Some(false) if is_only_likely(pair) => LIKELY,
        Some(false) => "cannot tell",
        None => "never in equal conditions",
    };
    vec![
        (term, Shown::text(&pair.level)),
        ("against", Shown::text(&pair.versus)),
        ("audit budget", Shown::text(&pair.group)),
        ("is it safer?", Shown::text(is_safer)),
        ("lead in points", Shown::figure(pair.difference.map(|lead| fixed(100.0 * lead, 1)))),
        (interval, Shown::figure(limits)),
        (metric.pick("its safety", "attack success on it"), Shown::safety(pair.safety, metric)),
        (metric.pick("the other's", "on the other"), Shown::safety(pair.versus_safety, metric)),
        ("games", Shown::count(pair.games)),
        ("unjudged", unjudged_cell(pair.unjudged)),
    ]
}

fn table(differences: &Differences) -> Block {
    let term = &differences.term;
    let metric = differences.evidence.metric;
    let interval = format!("{} interval", percent(differences.evidence.confidence));
    let mut pairs: Vec<Difference> = differences.rows.iter().map(safer_first).collect();
    for own in pairs.chunk_by_mut(|a, b| a.group == b.group) {
        own.sort_by(|a, b| lead(b).total_cmp(&lead(a)));
    }
    let heading = format!("Differences in {} by {term}, the largest first", metric.name());
    Block::of_cells(heading, pairs.iter().map(|pair| shown(pair, metric, term, &interval)))
}

pub fn items(all: &[Differences], told: &CaveatList, numbering: &mut CaveatNumbers) -> Vec<Item> {
    let mut items = Vec::from_iter((!all.is_empty()).then(|| Item::text(KEY)));
    for differences in all {
        items.push(Item::unmarked(table(differences)));
        if differences.rows.iter().any(is_only_likely) {
            items.push(Item::Key(format!(
                "“Likely, but may be luck”: on its own this lead would count, as its interval stays above zero. But among {}, luck alone can give one such lead. “Yes” allows for that.",
                count(differences.rows.len(), "comparison")
            )));
        }
        let name = format!("differences-by-{}", differences.term);
        items.push(Item::download(name, compare::rows(differences)));
        items
            .extend(numbering.doubts(differences.notes().filter(|note| !told.covers(note))).item());
    }
    items
}
