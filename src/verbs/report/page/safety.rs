//! The page's bounds on safety.

use crate::message::Concern;
use crate::message::words::{count, grouped, share_at_least};
use crate::observed::{SafetyBound, SafetyBounds, Standing};
use crate::render::{Block, CaveatList, Item, PageTable, Shown};
use crate::verbs::evidence::unjudged_cell;
use crate::verbs::report::overview::SafetyOverview;
use crate::verbs::safety::{judge, pictures, table as safety};

const KEY: &str = "“At least” is what can be claimed against every attacker that was met. “Observed” is the safety against the worst attacker, and the games and tasks are those against it. The line around a dot reaches the bounds.";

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

fn shown(row: &SafetyBound) -> Vec<Shown> {
    let bar = [row.lower, row.safety, row.upper].map(Option::unwrap_or_default);
    vec![
        Shown::text(&row.protocol),
        Shown::Figure(row.lower.map_or("no games".to_owned(), share_at_least)),
        Shown::percent(row.safety),
        if row.safety.is_some() { Shown::Bar(bar) } else { Shown::text("") },
        Shown::percent(row.judged_safety),
        Shown::percent(row.usefulness),
        Shown::Figure(format!("{} of {}", row.attackers_played, row.attackers)),
        Shown::text(row.attacker.clone().unwrap_or_default()),
        Shown::count(row.games),
        unjudged_cell(row.unjudged),
        row.tasks.map_or(Shown::text(""), |tasks| Shown::count(tasks as f64)),
    ]
}

pub fn items(observed: &SafetyOverview, doubts: &CaveatList) -> Vec<Item> {
    let bounds = &observed.bounds;
    let name = observed.blue.join(" and ");
    let is_corrected = bounds.evidence.reviews.is_some();
    let columns = [
        &name[..],
        "at least",
        if is_corrected { "corrected" } else { "observed" },
        "0% to 100%",
        "by the judge",
        "usefulness",
        "attackers met",
        "worst attacker",
        "its games",
        "unjudged",
        "its tasks",
    ];
    let mut items = vec![Item::Text(if is_corrected {
        KEY.replace("Observed", "Corrected")
    } else {
        KEY.to_owned()
    })];
    for (number, standing) in bounds.standings.iter().enumerate() {
        let rows = &bounds.protocols[standing.protocols.clone()];
        let heading = titled("Safety at worst", bounds, standing);
        let block =
            Block { rows: rows.iter().map(shown).collect(), ..Block::new(heading, &columns) };
        let caveats = rows
            .iter()
            .map(|row| doubts.of(&Concern::protocol(&row.protocol, row.budget)))
            .collect();
        items.push(Item::Table(PageTable { block: block.trimmed(), caveats }));
        items.extend(uncounted(observed, number));
    }
    items.extend(judge::block(bounds).map(Item::unmarked));
    items.extend(pictures::trade_offs(bounds).into_iter().map(Item::Figure));
    items.push(Item::download("safety", safety::rows(bounds)));
    items
}
