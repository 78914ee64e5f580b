//! Adding logs to a journal, so that each game is in it once and every row is accounted for.

use std::path::Path;

use crate::data::events::{Entrant, Game};
use crate::message::topics::online::{OnlineError, OnlineNote};
use crate::message::topics::rows::SkipReason;
use crate::message::{Note, Result};
use crate::online::journal::{Edited, Journal};
use crate::online::system::System;
use crate::read::rounds::OnlineLog;
use crate::read::{Account, Columns, Input, attempts, matches, rounds};

/// Counts rows as skipped that were counted as used when they were read.
fn leave_out(account: &mut Account, reason: &SkipReason, rows: usize) {
    account.skip(reason, rows);
    account.rows.used -= rows;
}

pub fn add_attempts(
    logs: Input,
    columns: &Columns,
    journal: &mut Journal,
    account: &mut Account,
) -> Result<()> {
    let mut found = Vec::new();
    let notes = logs.read(columns, &attempts::COLUMNS, |source| {
        account.add(attempts::read(source, columns, &mut journal.names, &mut found)?);
        Ok(())
    })?;
    account.notes.extend(notes);
    let repeated = journal.add_attempts(found).map_err(|attempt| {
        let name = |number| journal.names.name(number).to_owned();
        OnlineError::AttemptEdited { agent: name(attempt.agent), template: name(attempt.template) }
    })?;
    leave_out(account, &SkipReason::AlreadyApplied, repeated);
    Ok(())
}

pub fn add_corrections(
    tables: Input,
    columns: &Columns,
    journal: &mut Journal,
    notes: &mut Vec<Note>,
) -> Result<()> {
    let mut found = Vec::new();
    let of_files = tables.read(&columns.without_filters(), &attempts::COLUMNS, |source| {
        let Journal { names, attempts, .. } = journal;
        notes.extend(attempts::corrections(source, columns, names, attempts, &mut found)?.notes);
        Ok(())
    })?;
    notes.extend(of_files);
    // The last correction of a score wins, so one that is given again moves to the end.
    journal.corrections.retain(|known| !found.contains(known));
    journal.corrections.extend(found);
    Ok(())
}

/// Adds an arena's rounds or a tournament's matches, and gives the entrants that were listed.
pub fn add_games(
    system: System,
    logs: Input,
    columns: &Columns,
    journal: &mut Journal,
    account: &mut Account,
) -> Result<Vec<Entrant>> {
    if logs.is_empty() {
        return Ok(Vec::new());
    }
    let mut log = OnlineLog::default();
    let mut files = Vec::new();
    let expected = [&rounds::COLUMNS[..], &matches::COLUMNS].concat();
    let notes = logs.read(columns, &expected, |source| {
        let path = source.header.name.clone();
        account.add(match system {
            System::Arena => {
                rounds::read(source, columns, &mut journal.names, &mut log, (&[], &mut Vec::new()))?
            }
            _ => log.add_tournament(source, columns, &mut journal.names)?,
        });
        files.push((path, std::mem::take(&mut log.games)));
        Ok(())
    })?;
    account.notes.extend(notes);
    if let Some(given) = log.runs.chosen(columns)? {
        let saved = journal.run.get_or_insert_with(|| given.clone());
        if *saved != given {
            return Err(OnlineError::StateOfOtherRun { saved: saved.clone(), given }.into());
        }
    }
    let (saved_games, saved_batches) = (journal.games.len(), journal.batches.len());
    for (path, games) in files {
        if saved_batches > 0 && games.iter().any(|game| game.id.is_none()) {
            account.note(OnlineNote::MatchedByOrder);
        }
        let name = Path::new(&path).file_name().unwrap_or_default().to_string_lossy();
        let repeated = journal.add_games(system, saved_batches, games, &name);
        let edited =
            |Edited { place }| OnlineError::LogEdited { file: path.clone(), game: place + 1 };
        leave_out(account, &SkipReason::AlreadyApplied, repeated.map_err(edited)?);
    }
    if system == System::Tournament {
        leave_out_uncounted(&journal.games, saved_games, account);
    }
    Ok(log.entrants)
}

/// Counts the invalid and duplicate matches that come after the first `saved`.
fn leave_out_uncounted(games: &[Game], saved: usize, account: &mut Account) {
    let uncounted = |games: &[Game]| {
        let mut account = Account::default();
        matches::counted(games, &mut account);
        account.rows.dropped
    };
    let before = uncounted(&games[..saved]);
    for (reason, rows) in uncounted(games) {
        leave_out(account, &reason, rows - before.get(&reason).unwrap_or(&0));
    }
}
