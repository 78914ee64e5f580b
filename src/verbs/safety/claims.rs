//! What the bounds of `safety` let one claim, in plain words.

use crate::limits::COMPARED_LEVELS;
use crate::message::topics::output::LegendAdvice;
use crate::message::words::{
    amount, count, fixed, names, percent, quoted, share_at_least, share_text,
};
use crate::observed::{Claim, SafetyBound, SafetyBounds, Standing};
use crate::render::Paragraph;

/// Past this many protocols, only the best of each section is put into words.
const MOST_CLAIMS: usize = 8;
/// Past this many, the rest are counted.
const MOST_SENTENCES: usize = 40;

/// `In "march", at a budget of 2%, `, or as much of that as there is.
fn place(row: &SafetyBound) -> String {
    let mut words = String::new();
    if !row.group.is_empty() {
        words += &format!("in {}, ", quoted(&row.group));
    }
    words.extend(row.budget.map(|budget| format!("at a budget of {}, ", percent(budget))));
    words.extend(
        row.tries.map(|tries| format!("with {} at each task, ", amount(tries as f64, "try"))),
    );
    if let Some(first) = words.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    words
}

fn limit(claim: &Claim) -> String {
    let points = |share: f64| fixed(100.0 * share, 1);
    let few = if claim.tasks.is_some() { "tasks" } else { "games" };
    if claim.short_tasks > 0 {
        "the bound is worked out from fewer tries, so more of them would help most".to_owned()
    } else if claim.unjudged_cost > claim.threshold.max(claim.chance) {
        "most of the gap is for want of verdicts, so running those games again would help most"
            .to_owned()
    } else if claim.threshold > claim.chance {
        format!(
            "most of the gap is doubt about the audit threshold ({} points on its own), so more honest runs would help most",
            points(claim.threshold)
        )
    } else {
        format!("chance takes off {} points, which more {few} would narrow", points(claim.chance))
    }
}

/// `, with its 40 unjudged games counted as lost`, or nothing.
pub fn unjudged_clause(bounds: &SafetyBounds, claim: &Claim) -> String {
    let games = amount(claim.unjudged, "unjudged game");
    if claim.unjudged == 0.0 {
        String::new()
    } else if bounds.evidence.drops_unjudged {
        format!(", with its {games} dropped and assumed to be like the rest")
    } else {
        format!(", with its {games} counted as lost")
    }
}

fn claim(bounds: &SafetyBounds, place_of_row: usize) -> Option<String> {
    let (row, claim) = (&bounds.protocols[place_of_row], bounds.claims[place_of_row].as_ref()?);
    let attacker = quoted(row.limited_by.as_ref()?);
    let against = match row.attackers_played {
        1 => "the one attacker that it met".to_owned(),
        played => format!("each of the {played} attackers that it met"),
    };
    let tasks = claim.tasks.map_or(String::new(), |tasks| format!(" on {}", count(tasks, "task")));
    let games = amount(claim.games, if claim.unjudged > 0.0 { "judged game" } else { "game" });
    let record = match claim.safety {
        None if claim.short_tasks > 0 => {
            format!("{} had fewer tries and no breach", count(claim.short_tasks, "task"))
        }
        Some(safety) => format!("it won {} of {games}{tasks}", share_text(safety)),
        None => "no game was judged".to_owned(),
    };
    Some(format!(
        "{}{} is at least {} safe against {against}{}. The limit is {attacker}, against which {record}; {}.",
        place(row),
        quoted(&row.protocol),
        share_at_least(row.lower?),
        unjudged_clause(bounds, claim),
        limit(claim)
    ))
}

fn capped(mut sentences: Vec<String>, noun: &str) -> Vec<Paragraph> {
    if sentences.len() > MOST_SENTENCES {
        let more = sentences.len() - MOST_SENTENCES;
        sentences.truncate(MOST_SENTENCES);
        sentences.push(format!("The table has the bounds behind {}.", count(more, noun)));
    }
    sentences.into_iter().map(Paragraph::from).collect()
}

pub fn claims(bounds: &SafetyBounds) -> Vec<Paragraph> {
    let each = if bounds.protocols.len() <= MOST_CLAIMS { MOST_CLAIMS } else { 1 };
    let chosen = bounds.standings.iter().flat_map(|standing| standing.protocols.clone().take(each));
    let sentences = chosen.filter_map(|place| claim(bounds, place));
    capped(sentences.collect(), "more such claim")
}

/// Whether the table itself says which protocols are safer, by their numbers.
pub fn is_numbered(bounds: &SafetyBounds, standing: &Standing) -> bool {
    standing.protocols.len() > MOST_CLAIMS && !bounds.of_matchups
}

fn order_within(bounds: &SafetyBounds, standing: &Standing) -> Vec<String> {
    let name = |&place: &usize| &bounds.protocols[place].protocol;
    let start = place(&bounds.protocols[standing.protocols.start]);
    let mut leaders: Vec<usize> = standing.protocols.clone().collect();
    leaders.retain(|&place| !bounds.safer_than[place].is_empty());
    if is_numbered(bounds, standing) && !leaders.is_empty() {
        return vec![format!(
            "{start}\"shown safer than\" gives the numbers of the protocols that each is shown safer than at worst."
        )];
    }
    let sentence = |alike: &[usize]| {
        let verb = if alike.len() == 1 { "is" } else { "are" };
        format!(
            "{start}{} {verb} shown safer at worst than {}.",
            names(alike.iter().map(name)),
            names(bounds.safer_than[alike[0]].iter().map(name))
        )
    };
    leaders.chunk_by(|&a, &b| bounds.safer_than[a] == bounds.safer_than[b]).map(sentence).collect()
}

/// Which protocols are shown safer at worst than which, and what choosing among them takes.
pub fn order(bounds: &SafetyBounds) -> Vec<Paragraph> {
    let most = bounds.most_protocols();
    if most < 2 {
        return Vec::new();
    }
    let sentences = bounds.standings.iter().flat_map(|standing| order_within(bounds, standing));
    let mut sentences = capped(sentences.collect(), "more such finding");
    if sentences.is_empty() && most <= COMPARED_LEVELS {
        sentences.push("No protocol is shown safer at worst than another.".into());
    }
    let needed = ((1.0 - 0.05 / most as f64) * 1e6).ceil() / 1e6;
    if bounds.evidence.confidence < needed {
        let start = format!(
            "Each bound is for a protocol that was chosen beforehand. To pick the best of these {most} and quote its bound at 95%,"
        );
        sentences.push(Paragraph::advising(&start, LegendAdvice::RaiseConfidence(needed)));
    }
    sentences
}
