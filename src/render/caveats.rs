//! Notes as caveats, for a reader who has no command line.

use std::collections::BTreeSet;

use crate::message::topics::meanings::{
    Particulars, PlainMeaning, meaning, tells_of_pooled_budgets, tells_of_pooled_terms,
};
use crate::message::words::{quoted, series};
use crate::message::{Concern, Note};

/// All the notes that mean the same.
#[derive(Clone, Debug)]
pub struct Caveat {
    notes: Vec<Note>,
    pub heading: &'static str,
    /// Whole sentences.
    pub text: String,
    pub concerns: BTreeSet<Concern>,
}

/// Text with a capital and a full stop.
pub fn sentence(text: &str) -> String {
    // A file's name, which can start a note, keeps its case.
    let starts_with_word =
        text.split([' ', ',']).next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    let mut chars = text.chars();
    let first =
        chars.next().map(|first| if starts_with_word { first.to_ascii_uppercase() } else { first });
    let stop = if text.ends_with(['.', '?']) { "" } else { "." };
    format!("{}{}{stop}", String::from_iter(first), chars.as_str())
}

fn rows_words(concerns: &BTreeSet<Concern>) -> Option<String> {
    let names: BTreeSet<&str> = concerns.iter().map(|row| &row.name[..]).collect();
    (!names.is_empty())
        .then(|| format!("This concerns {}.", series(names.into_iter().map(quoted), 6)))
}

impl Caveat {
    /// Whether it tells of a note of this kind.
    pub fn covers(&self, note: &Note) -> bool {
        self.notes.iter().any(|own| own.code() == note.code())
    }

    /// For a picture's key, if the caveat changes how some of its marks read.
    pub fn brief(&self) -> Option<String> {
        if self.notes.iter().any(tells_of_pooled_budgets) {
            return Some(self.heading.to_owned());
        }
        if self.notes.iter().any(tells_of_pooled_terms) {
            return Some(self.text.clone());
        }
        rows_words(&self.concerns).map(|rows| format!("{} {rows}", self.heading))
    }
}

fn caveat(notes: &[&Note]) -> Caveat {
    const MOST_FACTS: usize = 4;
    let unknown = PlainMeaning {
        heading: "Take care with the data.",
        consequence: "",
        particulars: Particulars::Fact,
    };
    let PlainMeaning { heading, consequence, particulars } = meaning(notes[0]).unwrap_or(unknown);
    let concerns: BTreeSet<Concern> =
        notes.iter().flat_map(|note| note.concerns()).cloned().collect();
    let mut sentences = Vec::new();
    if particulars == Particulars::Fact {
        // However many there are, each kind is told once.
        let mut codes = BTreeSet::new();
        for (place, note) in notes.iter().enumerate() {
            if codes.insert(note.code()) || place < MOST_FACTS {
                sentences.push(sentence(&note.fact()));
            }
        }
        if notes.len() > sentences.len() {
            sentences.push(format!("There are {} more such cases.", notes.len() - sentences.len()));
        }
    }
    sentences.extend((!consequence.is_empty()).then(|| consequence.to_owned()));
    if particulars == Particulars::Rows {
        sentences.extend(rows_words(&concerns));
    }
    Caveat {
        notes: notes.iter().copied().cloned().collect(),
        heading,
        text: sentences.join(" "),
        concerns,
    }
}

/// Whether a note changes how the result reads. One on the command itself does not.
pub fn is_caveat(note: &Note) -> bool {
    let is_doubt = note.is_warning() || meaning(note).is_some();
    is_doubt && !note.is_unused_option()
}

/// The questions that the user accepted, for a format that leaves other notes to standard error.
pub fn accepted(notes: &[Note]) -> Option<String> {
    let caveat = caveats(notes.iter().filter(|note| note.is_accepted())).pop()?;
    Some(format!("{} {}", caveat.heading, caveat.text))
}

/// One caveat for each meaning, in order of first appearance.
pub fn caveats<'a>(notes: impl IntoIterator<Item = &'a Note>) -> Vec<Caveat> {
    let mut by_meaning: Vec<Vec<&Note>> = Vec::new();
    for note in notes.into_iter().filter(|note| is_caveat(note)) {
        match by_meaning.iter_mut().find(|alike| meaning(alike[0]) == meaning(note)) {
            Some(alike) if alike.contains(&note) => {}
            Some(alike) => alike.push(note),
            None => by_meaning.push(vec![note]),
        }
    }
    by_meaning.iter().map(|alike| caveat(alike)).collect()
}
