//! The content of the report, for a reader who has never used the tool: the decision first.

mod answer;
mod diagnostics;
mod differences;
mod grounds;
mod matchups;
mod ratings;
mod safety;
mod tries;

use crate::message::topics::inference::InferenceNote;
use crate::message::topics::output::OutputNote;
use crate::message::words::{amount, each_once, quoted};
use crate::message::{Error, Message, Note};
use crate::render::{CaveatNumbers, Item, Page, PageSection};
use crate::store::without_folders;
use crate::verbs::report::overview::Overview;

/// The notes on the results that the page decides by.
fn main_notes(overview: &Overview) -> Vec<&Note> {
    let of_bounds = overview.observed.iter().flat_map(|observed| observed.bounds.notes());
    let of_ranks =
        overview.ranks.iter().flat_map(|(_, ranks)| ranks).flat_map(|ranks| &ranks.basis.notes);
    let basis = &overview.ratings.basis;
    let of_ratings: Vec<&Note> = basis.fit.notes.iter().chain(&basis.notes).collect();
    // What the bounds have no use for, the ratings use.
    let is_new = |note: &&Note| {
        !note.is_unused_option() && of_ratings.iter().all(|known| known.code() != note.code())
    };
    let mut notes: Vec<&Note> = of_bounds.filter(is_new).collect();
    notes.extend(of_ranks.filter(|note| {
        matches!(note.message(), Message::InferenceNote(InferenceNote::WithinGroups { .. }))
    }));
    notes.extend(of_ratings);
    notes
}

fn left_out(overview: &Overview) -> Vec<Note> {
    let mut parts = vec![
        ("the other kinds of interval".to_owned(), overview.comparison.as_ref().err()),
        ("the predicted matchups".to_owned(), overview.heatmaps.as_ref().err()),
        ("the checks of the fit".to_owned(), overview.checks.as_ref().err()),
    ];
    for (term, ranks) in &overview.ranks {
        parts.push((format!("the ranks of {}", quoted(term)), ranks.as_ref().err()));
    }
    let note = |(part, error): (String, Option<&Error>)| {
        Some(OutputNote::PartLeftOut { part, cause: error?.clone() }.into())
    };
    parts.into_iter().filter_map(note).collect()
}

fn all_notes(overview: &Overview) -> Vec<Note> {
    let mut found: Vec<&Note> = main_notes(overview);
    found.extend(diagnostics::notes(overview));
    found.extend(overview.heatmaps.iter().flatten().flat_map(|grid| &grid.basis.notes));
    each_once(found).into_iter().cloned().chain(left_out(overview)).collect()
}

fn title(overview: &Overview, source: Option<&str>) -> String {
    let metric = overview.ratings.basis.fit.metric;
    let subject = match overview.observed {
        Some(_) => format!("{} and ratings", metric.title()),
        None => "Ratings".to_owned(),
    };
    let games = amount(overview.ratings.basis.fit.games, "game");
    match (source, overview.terms.first()) {
        (Some(source), _) => format!("{subject} in {source}"),
        (None, Some((term, _))) => format!("{subject} by {term}, from {games}"),
        (None, None) => format!("{subject} from {games}"),
    }
}

/// Notes, and the reasons for skipping rows, name files as they were given. A page is passed on,
/// so it must not tell of its maker's folders.
fn without_paths(mut item: Item) -> Item {
    let texts = match &mut item {
        Item::List(lines) => lines.iter_mut().collect(),
        Item::Caveats(numbered) => {
            numbered.iter_mut().map(|(_, caveat)| &mut caveat.text).collect()
        }
        _ => Vec::new(),
    };
    for text in texts {
        *text = without_folders(text);
    }
    item
}

impl Page {
    /// `source` names the data, and `command` makes the page again.
    pub fn new(overview: &Overview, source: Option<&str>, command: &str) -> Self {
        let metric = overview.ratings.basis.fit.metric;
        let notes: Vec<Note> =
            all_notes(overview).into_iter().map(|note| note.shown_as(metric)).collect();
        let mut numbering = CaveatNumbers::default();
        let doubts = numbering.doubts(main_notes(overview));
        let (opening, of_safety) = match &overview.observed {
            Some(observed) => (
                answer::items(observed, &overview.differences, &doubts),
                safety::items(observed, &doubts),
            ),
            None => (ratings::opening(overview, &doubts), Vec::new()),
        };
        let findings = opening.into_iter().chain(grounds::items(overview, &doubts)).collect();
        let compared = differences::items(&overview.differences, &doubts, &mut numbering);
        let parts: [(&str, &str, Vec<Item>); 8] = [
            ("findings", "Findings", findings),
            ("safety", metric.pick("Safety at worst", "Attack success at worst"), of_safety),
            ("tries", "More tries", overview.observed.iter().flat_map(tries::items).collect()),
            ("differences", "Like for like", compared),
            ("ratings", "Ratings and ranks", ratings::items(overview, &doubts)),
            ("matchups", "Matchups", matchups::items(overview)),
            ("diagnostics", "Diagnostics", diagnostics::items(overview, &doubts, &mut numbering)),
            ("method", "Method", diagnostics::method(overview, &notes, command)),
        ];
        let filled = parts.into_iter().filter(|(_, _, items)| !items.is_empty());
        let sections = filled
            .map(|(id, heading, items)| PageSection {
                id,
                heading,
                items: items.into_iter().map(without_paths).collect(),
            })
            .collect();
        Self { title: title(overview, source), sections, notes }
    }
}
