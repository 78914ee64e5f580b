//! The extension module behind the Python package. It fills the requests of `api/` from keywords.

mod advice;
mod config;
mod errors;
mod fit;
mod games;
mod gil;
mod input;
mod keywords;
mod numbers;
mod online;
mod options;
mod table;

use std::ffi::OsString;

use pyo3::prelude::*;

#[pyfunction]
fn run_command(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| crate::run_command(words))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // The hook is this extension's own, because it has its own copy of the standard library.
    crate::read::silence_parser_panics();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<errors::PyNote>()?;
    module.add_class::<table::PyTable>()?;
    module.add_class::<numbers::PyNumbers>()?;
    module.add_class::<fit::PyFit>()?;
    module.add_class::<online::PyStandings>()?;
    module.add_function(wrap_pyfunction!(fit::fit, module)?)?;
    module.add_function(wrap_pyfunction!(fit::load, module)?)?;
    module.add_function(wrap_pyfunction!(games::table, module)?)?;
    module.add_function(wrap_pyfunction!(games::simulate, module)?)?;
    module.add_function(wrap_pyfunction!(games::safety, module)?)?;
    module.add_function(wrap_pyfunction!(games::compare, module)?)?;
    module.add_function(wrap_pyfunction!(games::plan, module)?)?;
    module.add_function(wrap_pyfunction!(online::replay, module)?)?;
    module.add_function(wrap_pyfunction!(config::settings, module)?)?;
    module.add_function(wrap_pyfunction!(table::save_picture, module)?)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)
}
