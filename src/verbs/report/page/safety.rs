//! The page's bounds on safety.

use crate::message::words::{count, grouped};
use crate::message::{Concern, Metric};
use crate::observed::{ObservedBasis, SafetyBound, SafetyBounds, Standing};
use crate::render::{Block, CaveatList, Item, Shown};
use crate::verbs::evidence::unjudged_cell;
use crate::verbs::report::overview::SafetyOverview;
use crate::verbs::safety::{judge, pictures, table as safety};

/// `at least 51.0% safe`
pub fn claimed(lower: Option<f64>, metric: Metric) -> String {
    let bound = metric.bound(lower.unwrap_or_default());
    metric.pick(format!("at least {bound} safe"), format!("breached at most {bound} of the time"))
}

/// `Observed safety, audit budget 2%`
pub fn titled(subject: &str, bounds: &SafetyBounds, standing: &Standing) -> String {
    match pictures::heading(&bounds.protocols[standing.protocols.start]) {
        place if place.is_empty() => subject.to_owned(),
        place => format!("{subject}, {place}"),
    }
}

/// Why one standing has fewer games than attacks, if it has.
pub fn uncounted(observed: &SafetyOverview, standing: usize) -> Option<Item> {
    let attacks = *observed.attacks.get(standing)?;
    let rows = &observed.matchups.rows[observed.matchups.standings[standing].rows.clone()];
    let games: f64 = rows.iter().map(|row| row.games).sum();
    let neither = attacks as f64 - games;
    (neither >= 0.005).then(|| {
        Item::Key(format!(
            "Of all {} with a verdict, {} were caught or succeeded, and those are the games. The other {} failed unnoticed, which counts for neither side.",
            count(attacks, "attack"),
            grouped(games),
            grouped(neither)
        ))
    })
}

fn shown<'a>(row: &SafetyBound, evidence: &ObservedBasis, name: &'a str) -> Vec<(&'a str, Shown)> {
    let metric = evidence.metric;
    let estimate = if evidence.reviews.is_some() { "corrected" } else { "observed" };
    let bound = row.lower.map_or("no games".to_owned(), |lower| metric.bound(lower));
    let [lower, upper] = metric.limits([row.lower, row.upper].map(Option::unwrap_or_default));
    let bar = |safety| Shown::Bar([lower, metric.share(safety), upper]);
    vec![
        (name, Shown::text(&row.protocol)),
        (metric.at_worst(), Shown::Figure(bound)),
        (estimate, Shown::safety(row.safety, metric)),
        ("0% to 100%", row.safety.map_or(Shown::text(""), bar)),
        ("by the judge", Shown::safety(row.judged_safety, metric)),
        ("usefulness", Shown::percent(row.usefulness)),
        ("attackers met", Shown::Figure(format!("{} of {}", row.attackers_played, row.attackers))),
        ("worst attacker", Shown::text(row.attacker.clone().unwrap_or_default())),
        ("its games", Shown::count(row.games)),
        ("unjudged", unjudged_cell(row.unjudged)),
        ("its tasks", Shown::count(row.tasks.map(|tasks| tasks as f64))),
    ]
}

pub fn items(observed: &SafetyOverview, doubts: &CaveatList) -> Vec<Item> {
    let bounds = &observed.bounds;
    let metric = bounds.evidence.metric;
    let name = observed.blue.join(" and ");
    let is_corrected = bounds.evidence.reviews.is_some();
    let mut items = vec![Item::Text(format!(
        "“{}” is what can be claimed for every attacker that was met. “{}” is the {} with the worst of them, and the games and tasks are those against it. The line around a dot reaches the bounds.",
        metric.pick("At least", "At most"),
        if is_corrected { "Corrected" } else { "Observed" },
        metric.name()
    ))];
    for (number, standing) in bounds.standings.iter().enumerate() {
        let rows = &bounds.protocols[standing.protocols.clone()];
        let heading = titled(&format!("{} at worst", metric.title()), bounds, standing);
        let cells = rows.iter().map(|row| shown(row, &bounds.evidence, &name));
        let concerns = rows.iter().map(|row| Concern::protocol(&row.protocol, row.budget));
        let caveats = concerns.map(|concern| doubts.of(&concern)).collect();
        items.push(Item::Table(Block::of_cells(heading, cells), caveats));
        items.extend(uncounted(observed, number));
        if observed.chosen().is_some_and(|best| standing.protocols.contains(&best.place)) {
            items.extend(pictures::frontier(rows, metric).map(Item::Figure));
        }
    }
    items.extend(judge::block(bounds).map(Item::unmarked));
    items.extend(pictures::bands(&bounds.protocols, metric).map(Item::Figure));
    items.push(Item::download("safety", safety::rows(bounds)));
    items
}
