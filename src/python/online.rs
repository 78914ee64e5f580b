//! The online systems, and what can be asked of one after its log.

use std::path::PathBuf;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::call::Call;
use super::gil::without_gil;
use super::table::PyTable;
use crate::message::Result;
use crate::message::words::Named;
use crate::online::system::System;
use crate::options::FilesRead;
use crate::options::syntax::StatePath;
use crate::render::Table;
use crate::replay::Standings;
use crate::verbs::pair::PairOptions;
use crate::verbs::replay::ViewOptions;
use crate::verbs::replay::run::replayed;
use crate::verbs::request::Request;

#[pyclass(frozen, name = "Standings", module = "arenafit._native")]
pub struct PyStandings {
    standings: Standings,
    threads: usize,
    /// An export may not replace these.
    files_read: FilesRead,
}

/// The system after its log, and its leaderboard.
#[pyfunction]
pub fn replay(py: Python, system: &str, call: Call) -> PyResult<(PyStandings, PyTable)> {
    let system = System::from_name(system).ok_or_else(|| PyRuntimeError::new_err("no system"))?;
    let prepared = call.prepared(match system {
        System::Arena => &["replay.arena"],
        System::Tournament => &["replay.tournament", "pair"],
        System::Cohort => &["replay.cohort"],
    })?;
    let request = &prepared.request;
    request.check_outputs(FilesRead::default())?;
    let (standings, mut leaderboard) = without_gil(py, prepared.threads, || {
        let standings = replayed(system, request, Vec::new())?;
        let leaderboard = standings.leaderboard();
        Ok((standings, leaderboard))
    })?;
    leaderboard.add_notes(standings.ledger.unused());
    let mut files_read = request.files_read(FilesRead::default());
    files_read.add(request.settings.paths::<StatePath>());
    let standings = PyStandings { standings, threads: prepared.threads, files_read };
    Ok((standings, PyTable::new(leaderboard, &prepared)?))
}

impl PyStandings {
    /// The call has the options of `verbs`.
    fn ask(
        &self,
        py: Python,
        call: Call,
        verbs: &[&'static str],
        answer: impl FnOnce(&Standings, &Request) -> Result<Table> + Send,
    ) -> PyResult<PyTable> {
        let prepared = call.prepared(verbs)?;
        let table = without_gil(py, self.threads, || answer(&self.standings, &prepared.request))?;
        PyTable::new(table, &prepared)
    }
}

#[pymethods]
impl PyStandings {
    fn history(&self, py: Python, call: Call) -> PyResult<PyTable> {
        self.ask(py, call, &[], |standings, _| Ok(standings.history()))
    }

    fn compare(&self, py: Python, call: Call) -> PyResult<PyTable> {
        self.ask(py, call, &["replay.arena"], |standings, request| {
            request.options::<ViewOptions>()?.reshuffled(standings)
        })
    }

    fn category(&self, py: Python, name: &str, call: Call) -> PyResult<PyTable> {
        self.ask(py, call, &[], |standings, _| standings.category(name))
    }

    fn profile(&self, py: Python, agent: &str, call: Call) -> PyResult<PyTable> {
        self.ask(py, call, &[], |standings, _| standings.profile(agent))
    }

    fn snapshots(&self, py: Python, call: Call) -> PyResult<PyTable> {
        self.ask(py, call, &[], |standings, _| standings.snapshots())
    }

    fn next_match(&self, py: Python, call: Call) -> PyResult<PyTable> {
        self.ask(py, call, &["pair"], |standings, request| {
            request.options::<PairOptions>()?.next_match(standings, request)
        })
    }

    fn export(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.files_read.check_outputs(std::slice::from_ref(&path))?;
        without_gil(py, self.threads, || self.standings.export(&path))
    }
}
