//! Questions: an input that can be read two ways, with different numbers, stops the run.
//!
//! A question travels among the notes until the input is read, so that a run asks them all at once.

use heck::ToSnakeCase;

use super::define::Severity;
use super::error::{Error, Message, NOTE_ENTRIES, Note, Result};
use super::topics::general::GeneralError;
use super::topics::reading::ReadNote;
use super::words::suggestion;

/// What the games are wanted for. Most questions concern every use, and a few only the later ones.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum UseOfGames {
    Counts,
    Intervals,
    Comparison,
}

fn first_use_concerned(question: &Note) -> UseOfGames {
    match question.message() {
        Message::ReadNote(ReadNote::PossibleConfounder { .. }) => UseOfGames::Comparison,
        Message::ReadNote(ReadNote::MergedTasks) => UseOfGames::Intervals,
        _ => UseOfGames::Counts,
    }
}

/// Refuses a code that is no question's.
pub fn check_codes(accepted: &[String]) -> Result<()> {
    let entries = NOTE_ENTRIES.iter().copied().flatten();
    let questions = entries.filter(|entry| entry.severity == Severity::Question);
    let known: Vec<String> = questions.map(|entry| entry.variant.to_snake_case()).collect();
    match accepted.iter().find(|code| !known.contains(code)) {
        Some(code) => {
            let nearest = suggestion(code, &known);
            Err(GeneralError::UnknownQuestion { code: code.clone(), nearest }.into())
        }
        None => Ok(()),
    }
}

/// Accepts the questions that have these codes, and says whether there were any.
pub fn accept(notes: &mut [Note], codes: &[String]) -> bool {
    let mut has_accepted = false;
    for note in notes.iter_mut().filter(|note| note.is_open_question()) {
        if codes.iter().any(|code| code == note.code()) {
            note.accept();
            has_accepted = true;
        }
    }
    has_accepted
}

/// Fails with every open question that concerns this use.
pub fn ask(notes: &[Note], wanted_for: UseOfGames) -> Result<()> {
    let is_asked =
        |note: &&Note| note.is_open_question() && first_use_concerned(note) <= wanted_for;
    Error::of_questions(notes.iter().filter(is_asked).cloned()).map_or(Ok(()), Err)
}
