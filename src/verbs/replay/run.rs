//! The options that say what a system starts from and plays, and playing it.

use clap::Args;
use serde::Deserialize;

use crate::ledger::Ledger;
use crate::message::topics::options::OptionError;
use crate::message::{Caller, Note, Result};

use crate::online::constants::Effect;
use crate::online::system::System;
use crate::options::syntax::{InputPath, StatePath, TablePath};
use crate::options::{check_take_text, constants};
use crate::read::Input;
use crate::replay::{Inputs, Replay, Standings};
use crate::verbs::request::Request;

#[derive(Args, Deserialize)]
pub struct LogOptions {
    /// Logs in order of play; - is standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<TablePath>,
    /// Resume from this file and save to it; each game is applied once
    #[arg(long, value_name = "FILE")]
    state: Option<StatePath>,
}

#[derive(Args, Deserialize)]
pub struct ArenaStart {
    /// Start from the arena's own JSON
    #[arg(long, value_name = "FILE")]
    import: Option<InputPath>,
}

#[derive(Args, Deserialize)]
pub struct CohortStart {
    /// The time at which decay and trends are taken [default: the log's last]
    #[arg(long, value_name = "TIME")]
    as_of: Option<String>,
    /// A table of scores to replace and templates to void
    #[arg(long, value_name = "FILE")]
    corrections: Vec<TablePath>,
    /// Turn off tier gates and calibration
    #[arg(long)]
    no_gates: bool,
}

/// The system after the request's logs. `notes` are those of its other tables.
pub fn replayed(system: System, request: &Request, notes: Vec<Note>) -> Result<Standings> {
    let LogOptions { inputs, state } = request.options()?;
    let ArenaStart { import } = request.options()?;
    let CohortStart { as_of, corrections, no_gates } = request.options()?;
    let mut setup = Replay {
        constants: constants::given(system, &request.settings)?,
        state: state.map(|path| path.0),
        import: import.map(|path| path.0),
        as_of,
        ..Replay::of(system)
    };
    if no_gates {
        setup = setup.no_gates();
    }
    check_take_text(setup.state.as_deref())?;
    let logs = request.tables("inputs", inputs);
    let corrections = request.tables("corrections", corrections);
    if logs.is_none() && corrections.is_none() && setup.state.is_none() && setup.import.is_none() {
        return Err(OptionError::NoLog.into());
    }

    let mut ledger = Ledger::default();
    for constant in setup.given() {
        // Python may yet ask for a result that reads the constants which only show or pair.
        let is_final = request.caller == Caller::Command || constant.effect == Effect::Rates;
        ledger.give_if(is_final, constant.flag);
    }
    let logs = logs.unwrap_or(Input::Paths(Vec::new()));
    let inputs = Inputs { logs, corrections, columns: request.columns()?, notes };
    setup.play(inputs, ledger)
}
