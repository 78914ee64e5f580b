//! What reading does about several tries at one task.

use super::options::ReadOptions;
use super::source::Source;
use super::tasks::is_task_name;
use crate::data::Cells;
use crate::message::questions::{self, UseOfGames};
use crate::message::topics::tries::TriesError;
use crate::message::{Note, Result};
use crate::shape::projection::Pick;

/// Refuses options that contradict each other, before anything is read.
pub fn check(options: &ReadOptions) -> Result<()> {
    if options.tries.len() > 1 {
        return Err(TriesError::SeveralTries.into());
    }
    if options.tries().is_some() && options.reduce.is_some() {
        return Err(TriesError::TriesAndReduce.into());
    }
    if options.has_budget() {
        options.check_no_tries_are_merged()?;
    }
    if options.first_breach.is_none() || options.stopped == Some(1) {
        options.ledger.mark("--stopped");
    }
    Ok(())
}

/// Where each row is a task and no column names it, adds one with the table's number and the line.
pub fn name_rows(source: &mut Source, options: &ReadOptions, table: usize) {
    let has_tasks =
        options.cluster.is_some() || source.header.columns.iter().any(|name| is_task_name(name));
    if options.first_breach.is_some() && !has_tasks {
        source.pipeline.add_column(&mut source.header, "task", Pick::Line(format!("{table}.")));
    }
}

/// The question on whether runs stopped, unless the options leave no doubt or make it harmless.
pub fn question(cells: &Cells, options: &ReadOptions) -> Option<Note> {
    if options.first_breach.is_some() || options.reduce.is_some() {
        return None;
    }
    cells.doubt_on_stopping(options.tries().and_then(|tries| tries.batch))
}

/// Makes one game of each task's tries, if that was asked for.
pub fn merge(cells: &mut Cells, options: &ReadOptions) -> Result<()> {
    if let Some(rule) = options.reduce {
        return cells.reduce(rule);
    }
    let Some(tries) = options.tries() else { return Ok(()) };
    // Runs that stopped have short tasks too, and their question says more than that error.
    questions::ask(&cells.notes, UseOfGames::Counts)?;
    cells.retry(tries)?;
    let (rows, tasks) = (cells.rows.used, cells.all_games());
    if options.first_breach.is_some() && rows as f64 > tasks {
        return Err(TriesError::TaskInSeveralRows { rows, tasks }.into());
    }
    Ok(())
}
