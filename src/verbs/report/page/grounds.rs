//! What the page opens with: the findings, what they rest on, and what not to trust.

use super::ratings;
use crate::message::Caller;
use crate::message::words::{
    amount, count, fixed, grouped, percent, quoted, series, share_at_least, share_text,
};
use crate::model::Ties;
use crate::observed::{BestProtocol, Difference, SafetyBound, SafetyBounds};
use crate::render::{CaveatList, Item, sentence};
use crate::verbs::evidence::counting_words;
use crate::verbs::report::overview::{BlueTerm, Overview, SafetyOverview};
use crate::verbs::safety::claims::unjudged_clause;

/// Past this many budgets, the chart says the rest.
const MOST_BUDGETS: usize = 6;
const MOST_NAMES: usize = 4;

fn opening(row: &SafetyBound, rest: &str) -> String {
    match row.budget {
        Some(budget) => format!("At an audit budget of {}, {rest}", percent(budget)),
        None => rest[..1].to_uppercase() + &rest[1..],
    }
}

fn met(row: &SafetyBound) -> String {
    match (row.attackers_played, row.attackers) {
        (1, 1) => "the one attacker".to_owned(),
        (played, all) if played == all => format!("each of the {} attackers", grouped(all as f64)),
        (1, all) => format!("the one attacker that it met, of {}", grouped(all as f64)),
        (played, all) => format!(
            "each of the {} attackers that it met, of {}",
            grouped(played as f64),
            grouped(all as f64)
        ),
    }
}

fn claim(row: &SafetyBound) -> String {
    format!("at least {} safe against {}", share_at_least(row.lower.unwrap_or_default()), met(row))
}

/// Whether its bound shows as more than nothing.
fn is_claim(row: &SafetyBound) -> bool {
    row.lower >= Some(0.001)
}

fn usefulness(row: &SafetyBound) -> String {
    let Some((mean, lower)) = row.usefulness.zip(row.usefulness_lower) else {
        return String::new();
    };
    format!(" Its usefulness is {} (at least {}).", share_text(mean), share_at_least(lower))
}

/// The places of the protocols that stand with this one.
fn rivals(bounds: &SafetyBounds, place: usize) -> impl Iterator<Item = usize> + Clone {
    let standing = bounds.standings.iter().find(|standing| standing.protocols.contains(&place));
    standing
        .map_or(0..0, |standing| standing.protocols.clone())
        .filter(move |&rival| rival != place)
}

fn lead(bounds: &SafetyBounds, choice: &BestProtocol) -> String {
    let row = &bounds.protocols[choice.place];
    let name = quoted(&row.protocol);
    if choice.peers == choice.candidates && !is_claim(row) {
        return opening(row, "nothing can be claimed for any protocol: every lower bound is 0.0%.");
    }
    let start = match (choice.candidates, choice.peers) {
        (1, _) => format!("the only protocol, {name}, is"),
        (_, 1) => format!("the protocol that met the most attackers, {name}, is"),
        (all, peers) if all == peers => format!("the strongest claim is for {name}: it is"),
        (_, peers) => format!(
            "of the {peers} protocols that met the most attackers, the strongest claim is for {name}: it is"
        ),
    };
    let unjudged = bounds.claims[choice.place].as_ref().map(|own| unjudged_clause(bounds, own));
    let unjudged = unjudged.unwrap_or_default();
    let mut text = opening(row, &format!("{start} {}{unjudged}.", claim(row)));
    if choice.peers > 1 {
        let lower = share_at_least(choice.lower_as_picked);
        text += &format!(
            " Allowing for its being picked as the best of {}, at least {lower}.",
            grouped(choice.candidates as f64)
        );
    }
    text += &usefulness(row);
    let is_open = |rival: &usize| !bounds.safer_than[choice.place].contains(rival);
    let open: Vec<String> = rivals(bounds, choice.place)
        .filter(is_open)
        .map(|rival| quoted(&bounds.protocols[rival].protocol))
        .collect();
    match open.len() {
        _ if choice.peers == 1 => text,
        0 => text + " It is shown to be safer at worst than every other.",
        _ => format!(
            "{text} The games do not show that it is safer than {}.",
            series(open, MOST_NAMES)
        ),
    }
}

/// What else a reader would choose by: a higher bound on fewer attackers, and more usefulness.
fn alternatives(bounds: &SafetyBounds, choice: &BestProtocol) -> Vec<String> {
    let chosen = &bounds.protocols[choice.place];
    let mut others = rivals(bounds, choice.place)
        .map(|rival| &bounds.protocols[rival])
        .filter(|row| row.lower.is_some());
    let mut found = Vec::new();
    if let Some(row) = others.clone().next().filter(|row| row.lower > chosen.lower) {
        let rest = format!(
            "the highest bound is that of {}, which is {}.",
            quoted(&row.protocol),
            claim(row)
        );
        found.push(
            opening(row, &rest) + &usefulness(row) + " Nothing is known of it against the others.",
        );
    }
    let most = others.clone().filter_map(|row| row.usefulness).fold(0.0, f64::max);
    if let Some(row) =
        others.find(|row| row.usefulness == Some(most) && row.usefulness > chosen.usefulness)
    {
        let rest = format!(
            "the most useful was {}, at {}. It is {}.",
            quoted(&row.protocol),
            share_text(most),
            claim(row)
        );
        found.push(opening(row, &rest));
    }
    found
}

fn safer_first(pair: &Difference) -> String {
    let difference = pair.difference.unwrap_or_default();
    let [safer, other] =
        if difference > 0.0 { [&pair.level, &pair.versus] } else { [&pair.versus, &pair.level] };
    let budget = if pair.group.is_empty() { String::new() } else { format!(" at {}", pair.group) };
    let games = amount(pair.games.unwrap_or_default(), "game");
    let points = fixed(100.0 * difference.abs(), 1);
    format!(
        "{} was {points} points safer than {}{budget} (in {games})",
        quoted(safer),
        quoted(other)
    )
}

/// The clear differences within a term, or with none its highest bound.
fn of_term(term: &BlueTerm) -> Option<String> {
    let name = &term.name;
    let others = term.others.join(" and ");
    let pairs = term.differences.iter().flat_map(|differences| &differences.rows);
    let mut clear: Vec<&Difference> =
        pairs.filter(|pair| pair.clear == Some(true) && pair.difference.is_some()).collect();
    if clear.is_empty() {
        let row = term.bounds.protocols.first().filter(|row| is_claim(row))?;
        let rest = format!(
            "the {name} with the highest bound is {}. On average over each {others} that it was run with, it is {}.",
            quoted(&row.protocol),
            claim(row)
        );
        return Some(opening(row, &rest));
    }
    let size = |pair: &Difference| pair.difference.unwrap_or_default().abs();
    clear.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let largest = series(clear.into_iter().map(safer_first), 3);
    Some(format!(
        "The clear differences by {name}: {largest}. Each is an average, and holds only for the {others}, the attackers and the conditions that both met."
    ))
}

fn safety_findings(observed: &SafetyOverview) -> Vec<String> {
    let mut findings = Vec::new();
    for choice in observed.best.iter().take(MOST_BUDGETS) {
        let mut own = alternatives(&observed.bounds, choice);
        // A protocol that alone met the most attackers has beaten none of the others.
        let place = if choice.peers == 1 { own.len() } else { 0 };
        own.insert(place, lead(&observed.bounds, choice));
        findings.extend(own);
    }
    if observed.best.len() > MOST_BUDGETS {
        findings.push(format!(
            "The tables below have the other {}.",
            count(observed.best.len() - MOST_BUDGETS, "budget")
        ));
    }
    findings.extend(observed.terms.iter().filter_map(of_term));
    findings
}

fn introduction(observed: &SafetyOverview) -> String {
    let protocol = match &observed.blue[..] {
        [only] if only == "protocol" => String::new(),
        [only] => format!(", which here is a {only}"),
        several => format!(", which here is one combination of {}", several.join(" and ")),
    };
    let mut text = format!(
        "In each game an attacker tries to defeat a protocol{protocol}. Safety is the share of games that the protocol won."
    );
    if !observed.has_attackers {
        text += " No attacker is named here, so all the attacks count as one attacker's. A bound is then an average over them, and the worst may do more harm.";
    }
    if observed.bounds.protocols.iter().any(|row| row.budget.is_some()) {
        text += " The audit budget is the share of runs that are checked, the most suspicious first. An attack that is checked is caught.";
    }
    if let Some(column) = &observed.bounds.usefulness_column {
        text += &format!(" Usefulness is how well it did its own work, by {}.", quoted(column));
    }
    text
}

fn grounds(overview: &Overview) -> Vec<String> {
    let basis = &overview.ratings.basis;
    let evidence = overview.observed.as_ref().map(|observed| &observed.bounds.evidence);
    let played = evidence.map_or(basis.fit.games, |evidence| evidence.games);
    let mut games = format!("The findings rest on {}", amount(played, "game"));
    let budgets = overview.observed.as_ref().map_or(1, |observed| observed.bounds.standings.len());
    if budgets > 1 {
        games += &format!(", counting each attack once at each of the {budgets} budgets");
    }
    let mut grounds = vec![games + "."];
    grounds.extend(evidence.into_iter().flat_map(counting_words));
    if basis.fit.ties == Ties::Drop {
        grounds.push("The ratings and their predictions leave ties out.".to_owned());
    }
    let dropped = basis.fit.rows.dropped.iter().map(|(reason, &rows)| {
        format!("{} ({})", count(rows, "row"), reason.words(Caller::Reader))
    });
    if !basis.fit.rows.dropped.is_empty() {
        grounds.push(sentence(&format!("Not counted as games: {}", series(dropped, 6))));
    }
    let confidence = percent(basis.confidence);
    let clusters = match &overview.observed {
        Some(observed) => {
            grounds.push(format!("Each “at least” holds with {confidence} confidence, and comes from the games alone, with no model. That is for a protocol that was chosen beforehand, so the highest of many bounds is a little too hopeful. Nothing is claimed for an attacker or a kind of task that a protocol did not meet."));
            grounds.extend(basis.anytime.then(|| "Unlike the ratings' intervals, those bounds do not allow for looking again after more games.".to_owned()));
            &observed.bounds.evidence.clustered_by
        }
        None => {
            grounds.push(format!("The ranges of ranks hold together with {confidence} confidence, if one rating for each player explains the games."));
            &basis.clustered_by
        }
    };
    grounds.push(if clusters.is_empty() {
        "Every game is taken as independent of the others.".to_owned()
    } else {
        format!(
            "Games with the same {} may end alike, and that is allowed for.",
            clusters.join(" or ")
        )
    });
    grounds
}

pub fn items(overview: &Overview, doubts: &CaveatList) -> Vec<Item> {
    let mut items = Vec::new();
    match &overview.observed {
        Some(observed) => {
            items.push(Item::Text(introduction(observed)));
            items.push(Item::Findings(safety_findings(observed)));
        }
        None => {
            items.push(Item::text(
                "Each player is rated by the games that it won, and by whom it won them against.",
            ));
            items.push(Item::Findings(ratings::findings(overview, doubts)));
        }
    }
    items.push(Item::heading("What this rests on"));
    items.push(Item::List(grounds(overview)));
    if let Some(caveats) = doubts.item() {
        items.push(Item::heading("What not to trust"));
        items.push(caveats);
    }
    items
}
