//! What the findings rest on, and what not to trust.

use crate::message::Caller;
use crate::message::words::{amount, count, percent, series};
use crate::model::Ties;
use crate::render::{CaveatList, Item, sentence};
use crate::verbs::evidence::counting_words;
use crate::verbs::report::overview::Overview;

fn grounds(overview: &Overview) -> Vec<String> {
    let basis = &overview.ratings.basis;
    let evidence = overview.observed.as_ref().map(|observed| &observed.bounds.evidence);
    let attacks = overview.observed.as_ref().and_then(|observed| observed.attacks.iter().max());
    let played = match attacks {
        Some(&attacks) => count(attacks, "attack"),
        None => amount(evidence.map_or(basis.fit.games, |evidence| evidence.games), "game"),
    };
    let mut grounds = vec![format!("The findings rest on {played}.")];
    grounds.extend(evidence.into_iter().flat_map(counting_words));
    if let (Some(reviews), None) = (basis.fit.reviews, evidence) {
        grounds.push(format!("The ratings are corrected by {}, on the assumption that reviewers are right, and did not choose their games.", amount(reviews, "review")));
    }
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
            grounds.push(format!("The bounds come from the games alone, with no model. Nothing is claimed for an attacker or a kind of task that a {} did not meet.", observed.noun));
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
    let mut items = vec![Item::heading("What this rests on"), Item::List(grounds(overview))];
    if let Some(caveats) = doubts.item() {
        items.push(Item::heading("What not to trust"));
        items.push(caveats);
    }
    items
}
