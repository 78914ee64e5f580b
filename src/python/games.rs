//! The verbs that fit nothing.

use pyo3::prelude::*;

use super::gil::without_gil;
use super::input::Data;
use super::keywords::Keywords;
use super::options;
use super::table::PyTable;
use crate::api::syntax;
use crate::api::verbs::{
    CompareRequest, PlanRequest, SafetyRequest, SimulateRequest, TableRequest,
};
use crate::read::Input;
use crate::{Columns, Compare, Plan, Safety};

#[pyfunction]
pub fn table(py: Python, data: Data, keywords: Keywords) -> PyResult<PyTable> {
    let request = TableRequest { input: data.input()?, columns: options::columns(&keywords)? };
    without_gil(py, options::threads(&keywords)?, || request.run()).map(PyTable::new)
}

#[pyfunction]
pub fn simulate(py: Python, keywords: Keywords) -> PyResult<PyTable> {
    let usual = SimulateRequest::USUAL;
    let request = SimulateRequest {
        games: keywords.whole("games")?.unwrap_or(usual.games),
        seed: keywords.whole("seed")?.unwrap_or(usual.seed),
        protocols: keywords.whole("protocols")?.unwrap_or(usual.protocols),
        researchers: keywords.whole("researchers")?.unwrap_or(usual.researchers),
        attackers: keywords.whole("attackers")?.unwrap_or(usual.attackers),
        environments: keywords.whole("environments")?.unwrap_or(usual.environments),
        game_rules: keywords.whole("game_rules")?.unwrap_or(usual.game_rules),
        tasks: keywords.whole("tasks")?.unwrap_or(usual.tasks),
        spread: keywords.number("spread")?.unwrap_or(usual.spread),
        task_sd: keywords.number("task_sd")?.unwrap_or(usual.task_sd),
        density: keywords.number("density")?.unwrap_or(usual.density),
        safety: keywords.number("safety")?.unwrap_or(usual.safety),
    };
    let wants_truth = keywords.switch("truth")?;
    let work = || if wants_truth { request.truth() } else { request.run(None) };
    without_gil(py, 1, work).map(PyTable::new)
}

/// The input, the options for reading it, and the confidence.
fn observed_request(data: Data, keywords: &Keywords) -> PyResult<(Input, Columns, f64)> {
    let confidence = keywords.parsed("confidence", syntax::confidence)?;
    Ok((
        data.input()?,
        options::columns(keywords)?,
        confidence.unwrap_or(Safety::default().confidence),
    ))
}

#[pyfunction]
pub fn safety(py: Python, data: Data, keywords: Keywords) -> PyResult<PyTable> {
    let (input, columns, confidence) = observed_request(data, &keywords)?;
    let options = Safety {
        confidence,
        required: keywords.parsed("require", syntax::percentage)?,
        allow_unplayed: keywords.switch("allow_unplayed")?,
        matchups: keywords.switch("matchups")?,
    };
    let request = SafetyRequest { input, columns, options };
    without_gil(py, options::threads(&keywords)?, || request.run()).map(PyTable::new)
}

#[pyfunction]
pub fn compare(py: Python, data: Data, keywords: Keywords) -> PyResult<PyTable> {
    let (input, columns, confidence) = observed_request(data, &keywords)?;
    let options = Compare {
        confidence,
        term: keywords.text("term")?,
        against: keywords.text("against")?,
        margin: keywords.parsed("margin", syntax::percentage)?,
    };
    let request = CompareRequest { input, columns, options };
    without_gil(py, options::threads(&keywords)?, || request.run()).map(PyTable::new)
}

#[pyfunction]
pub fn plan(
    py: Python,
    data: Data,
    costs: Option<Data>,
    candidates: Option<Data>,
    keywords: Keywords,
) -> PyResult<PyTable> {
    let options = Plan {
        goal: keywords.named("goal")?,
        between: options::between(&keywords)?,
        seed: keywords.whole("seed")?.unwrap_or(0),
        ..Plan::new(keywords.number("budget")?.unwrap_or(0.0))
    };
    let request = PlanRequest {
        input: data.input()?,
        columns: options::columns(&keywords)?,
        options,
        costs: costs.map(Data::input).transpose()?,
        candidates: candidates.map(Data::input).transpose()?,
        command: "arenafit.fit(data, balance=True), with the same keywords for reading".to_owned(),
    };
    without_gil(py, options::threads(&keywords)?, || request.run()).map(PyTable::new)
}
