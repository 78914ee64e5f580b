//! The extension module behind the Python package. It fills a verb's options from keywords.

mod call;
mod fit;
mod gil;
mod input;
mod online;
mod table;

use std::ffi::OsString;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde_json::Value;

use crate::message::Error;
use crate::message::topics::options::OptionError;
use crate::verbs;
use crate::verbs::request::Reply;
use crate::verbs::simulate::SimulateOptions;
use call::Call;
use gil::without_gil;
use table::PyTable;

/// Runs a verb that needs no fit.
#[pyfunction]
fn run(py: Python, name: &str, call: Call) -> PyResult<PyTable> {
    let no_table = || PyRuntimeError::new_err(format!("{name} is no verb that gives a table"));
    let (verb, _) = verbs::named(name).ok_or_else(no_table)?;
    let prepared = call.prepared(&[verb.name])?;
    match without_gil(py, prepared.threads, || (verb.run)(&prepared.request))? {
        Reply::Table(table) => PyTable::new(*table, &prepared),
        Reply::Page { .. } => Err(no_table()),
    }
}

/// The command writes the true ratings to a file, and Python gives them in place of the games.
#[pyfunction]
fn simulate(py: Python, mut call: Call) -> PyResult<PyTable> {
    call.takes.retain(|keyword| keyword != "truth");
    match call.options.remove("truth") {
        None | Some(Value::Null | Value::Bool(false)) => run(py, "simulate", call),
        Some(Value::Bool(true)) => {
            let prepared = call.prepared(&["simulate"])?;
            let simulation = prepared.request.options::<SimulateOptions>()?.simulation();
            PyTable::new(simulation.truth()?, &prepared)
        }
        Some(_) => Err(Error::from(OptionError::TakesNoValue { flag: "truth" }).into()),
    }
}

#[pyfunction]
fn example(name: &str) -> PyResult<&'static str> {
    Ok(crate::examples::example(name)?.csv)
}

#[pyfunction]
fn run_command(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| crate::run_command(words))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // The hook is this extension's own, because it has its own copy of the standard library.
    crate::read::silence_parser_panics();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<call::PyNote>()?;
    module.add_class::<PyTable>()?;
    module.add_class::<fit::PyNumbers>()?;
    module.add_class::<fit::PyFit>()?;
    module.add_class::<online::PyStandings>()?;
    module.add_function(wrap_pyfunction!(call::check_keywords, module)?)?;
    module.add_function(wrap_pyfunction!(fit::fit, module)?)?;
    module.add_function(wrap_pyfunction!(fit::load, module)?)?;
    module.add_function(wrap_pyfunction!(online::replay, module)?)?;
    module.add_function(wrap_pyfunction!(table::save_picture, module)?)?;
    module.add_function(wrap_pyfunction!(run, module)?)?;
    module.add_function(wrap_pyfunction!(example, module)?)?;
    module.add_function(wrap_pyfunction!(simulate, module)?)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)
}
