//! The end of the page, for a reader who checks the statistics.

use crate::data::Side;
use crate::message::Note;
use crate::message::words::{Named, count, names};
use crate::render::{CaveatList, CaveatNumbers, Item, is_caveat, sentence};
use crate::verbs::check;
use crate::verbs::describe::{fit_words, interval_words, share_word};
use crate::verbs::intervals::{self as comparison, verdict};
use crate::verbs::report::overview::Overview;

pub fn notes(overview: &Overview) -> impl Iterator<Item = &Note> {
    let of_intervals = overview.comparison.iter().flat_map(|found| &found.basis.notes);
    of_intervals.chain(overview.checks.iter().flat_map(|checks| &checks.notes))
}

pub fn items(overview: &Overview, told: &CaveatList, numbering: &mut CaveatNumbers) -> Vec<Item> {
    let basis = &overview.ratings.basis;
    let mut items = Vec::new();
    if let Ok(checks) = &overview.checks {
        items.push(Item::heading("Calibration"));
        items.push(Item::text(check::CALIBRATION_KEY));
        items.push(Item::Figure(check::chart(checks)));
        items.push(Item::heading("Tests of the fit"));
        items.extend(check::blocks(checks).into_iter().map(Item::unmarked));
        items.push(Item::download("checks", check::rows(checks)));
    }
    if let Ok(found) = &overview.comparison {
        let used = format!(
            "The ratings above have {}. Here they stand beside other kinds. Where two kinds differ, one rests on an assumption that the games break.",
            interval_words(basis)
        );
        items.push(Item::heading("Wald against bootstrap"));
        items.push(Item::Text(used));
        items.extend(found.verdict.iter().map(|verdict| {
            Item::Text(verdict::summary(verdict, "Wald and bootstrap intervals", "the bootstrap's"))
        }));
        items.extend(comparison::blocks(found).into_iter().map(Item::unmarked));
        items.push(Item::download("intervals", comparison::rows(found)));
    }
    if let Some(caveats) =
        numbering.doubts(notes(overview).filter(|note| !told.covers(note))).item()
    {
        items.push(Item::Text(format!("These caveats concern only the tests and the intervals of this section, and no rating or {} above.", share_word(&basis.fit))));
        items.push(caveats);
    }
    items
}

fn terms(overview: &Overview) -> String {
    let mut terms = Vec::new();
    for side in Side::ALL {
        let own = overview.terms.iter().filter(|(_, own)| *own == side);
        let own: Vec<&String> = own.map(|(name, _)| name).collect();
        let whose = match side {
            Side::Blue => "the defending side, called blue",
            Side::Red => "the attacking side, called red",
            Side::Context => "the conditions",
            Side::Both => "the players",
        };
        terms.extend((!own.is_empty()).then(|| format!("{} for {whose}", names(own))));
    }
    terms.join("; ")
}

pub fn method(overview: &Overview, notes: &[Note], command: &str) -> Vec<Item> {
    let basis = &overview.ratings.basis;
    let curve = format!("1 / (1 + 10^(−d / {}))", basis.fit.scale.ten_to_one);
    let chance = if basis.fit.pairwise {
        format!("The chance to win is {curve}, where d is one player's rating less the other's.")
    } else {
        format!(
            "Blue's chance to win is {curve}, where d adds the ratings of blue and of the conditions and subtracts red's."
        )
    };
    let mut lines = vec![
        format!(
            "A Bradley-Terry model was fitted to {}. Its terms are {}.",
            fit_words(&basis.fit),
            terms(overview)
        ),
        chance,
        format!("Ratings have {}.", interval_words(basis)),
    ];
    if let Some(refits) = &overview.refits {
        lines[2] += &format!(
            " The bootstrap made {} from seed {} (resampling: {}).",
            count(refits.replicates(), "refit"),
            refits.seed,
            refits.resample.name()
        );
    }
    let remarks = notes.iter().filter(|note| !is_caveat(note) && !note.is_unused_option());
    lines.extend(remarks.map(|note| sentence(&note.fact())));
    let mut items = vec![Item::List(lines)];
    if !command.is_empty() {
        items.push(Item::text("Run where the data are, this makes the page again:"));
        items.push(Item::Command(command.to_owned()));
    }
    items
}
