//! A fit, and the verbs that can be asked of it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict, PyTuple};
use serde_json::{Map, Value, json};

use super::call::{Call, Prepared, PyNote, options_of, settings_of};
use super::gil::without_gil;
use super::table::{PyTable, STYLE};
use crate::message::topics::options::OptionError;
use crate::message::words::{Named, shareable};
use crate::message::{Caller, Error, Invocation, Result, keyword};
use crate::options::output::{OutputOptions, RunOptions, StyleOptions};
use crate::options::syntax::OutputPath;
use crate::options::{FilesRead, Settings, check_take_text, key_of, takes};
use crate::render::Table;
use crate::store::{self, write_file};
use crate::verbs::analysis::Analysis;
use crate::verbs::fit::numbers::{self, ByRating};
use crate::verbs::report::ReportOptions;
use crate::verbs::request::Request;
use crate::verbs::{self, VERBS, predict};

/// Each category's name and saved fit.
type StoredFits = Vec<(Option<String>, String)>;

/// A matrix, as `_frames.numbers_frame` takes it.
#[pyclass(frozen, get_all, name = "Numbers", module = "arenafit._native")]
pub struct PyNumbers {
    names: Vec<String>,
    /// Floats, row by row. A list of millions would take four times the memory.
    buffer: Py<PyByteArray>,
    notes: Vec<PyNote>,
}

impl PyNumbers {
    fn new(py: Python, numbers: ByRating) -> PyResult<Self> {
        let size = numbers.rows.len() * numbers.names.len() * size_of::<f64>();
        let buffer = PyByteArray::new_with(py, size, |bytes| {
            let (slots, _) = bytes.as_chunks_mut();
            for (slot, number) in slots.iter_mut().zip(numbers.rows.iter().flatten()) {
                *slot = number.to_ne_bytes();
            }
            Ok(())
        })?;
        let notes = PyNote::all(&numbers.notes);
        Ok(Self { names: numbers.names, buffer: buffer.unbind(), notes })
    }
}

#[pyclass(frozen, name = "Fit", module = "arenafit._native")]
pub struct PyFit {
    analysis: Analysis,
    threads: usize,
    /// Nothing that the fit writes may replace these.
    files_read: FilesRead,
}

/// A new fit, as `_fit.Fit` takes it.
#[derive(IntoPyObject)]
pub struct NewFit<'py> {
    fit: PyFit,
    ratings: PyTable,
    /// The call that made it, as its source would read.
    call: String,
    /// What a file of settings says to each method.
    settings: Bound<'py, PyAny>,
}

fn request_of(settings: Settings) -> Request {
    Request::new(settings, Caller::Python, BTreeMap::new())
}

/// A verb's own options and style, and whichever others the file gives it and not the fit.
fn method_settings(
    verb: &str,
    keywords: &Map<String, Value>,
    of_fit: &Settings,
) -> Result<Map<String, Value>> {
    let mut found = Map::new();
    let Some((listing, command)) = verbs::named(verb) else { return Ok(found) };
    let mut settings = settings_of(&[verb]);
    verbs::add_options(&mut settings, verb, keywords.clone())?;
    let own = <StyleOptions as clap::Args>::augment_args(listing.own_options());
    for arg in command.get_arguments() {
        let key = key_of(arg);
        let value = settings.value(arg);
        let is_for_the_command = takes::<OutputPath>(arg) || arg.is_global_set() || key == "format";
        let is_own = own.get_arguments().any(|own| key_of(own) == key);
        let is_set = !value.is_null() || settings.is_turned_off(key);
        if is_set && !is_for_the_command && (is_own || value != of_fit.value(arg)) {
            found.insert(keyword(key), value);
        }
    }
    Ok(found)
}

impl<'py> NewFit<'py> {
    fn new(py: Python<'py>, fit: PyFit, prepared: &Prepared, call: String) -> PyResult<Self> {
        let no_options = request_of(settings_of(&["fit"]));
        let mut ratings = fit.ask(py, "fit", &no_options)?;
        ratings.add_notes(fit.analysis.unused_options());
        let ratings = PyTable::new(ratings, prepared)?;
        Ok(Self { fit, ratings, call, settings: PyDict::new(py).into_any() })
    }
}

#[pyfunction]
pub fn fit<'py>(py: Python<'py>, call: Call) -> PyResult<NewFit<'py>> {
    let keywords = call.options.clone();
    // A report may be asked for later, so the fit also takes its options for reading.
    let prepared = call.prepared(&["fit", "report"])?;
    let Prepared { request, threads, .. } = &prepared;
    let mut settings = BTreeMap::new();
    let methods = VERBS.iter().filter(|verb| verb.ask.is_some() || verb.name == "report");
    for verb in methods {
        let method = if verb.name == "fit" { "ratings" } else { verb.name };
        settings.insert(method, method_settings(verb.name, &keywords, &request.settings)?);
    }
    let is_of_the_fit = |arg: &clap::Arg| key_of(arg) != "term" && !STYLE.contains(&key_of(arg));
    let text = Caller::Python.call(&request.as_typed(is_of_the_fit, shareable));
    let analysis = without_gil(py, *threads, || Analysis::fit(request))?;
    let files_read = request.files_read(FilesRead::default());
    let fit = PyFit { analysis, threads: *threads, files_read };
    let settings = pythonize::pythonize(py, &settings)?;
    Ok(NewFit { settings, ..NewFit::new(py, fit, &prepared, text)? })
}

#[pyfunction]
pub fn load<'py>(py: Python<'py>, path: PathBuf, call: Call) -> PyResult<NewFit<'py>> {
    let prepared = call.prepared(&["fit"])?;
    let Prepared { request, threads, .. } = &prepared;
    let flags = request.as_typed(|_| true, shareable).flags;
    let typed = Invocation { verb: "load".to_owned(), paths: vec![shareable(&path)], flags };
    let analysis = without_gil(py, *threads, || Analysis::load(&path, request))?;
    let mut files_read = FilesRead::default();
    files_read.add([path]);
    let fit = PyFit { analysis, threads: *threads, files_read };
    NewFit::new(py, fit, &prepared, Caller::Python.call(&typed))
}

impl PyFit {
    fn ask(&self, py: Python, verb: &str, request: &Request) -> PyResult<Table> {
        let Some(ask) = verbs::named(verb).and_then(|(verb, _)| verb.ask) else {
            return Err(Error::from(OptionError::NoSuchResult { name: verb.to_owned() }).into());
        };
        request.check_outputs(self.files_read.clone())?;
        without_gil(py, self.threads, || ask(&self.analysis, request))
    }

    fn numbers(
        &self,
        py: Python,
        call: Call,
        find: fn(&Analysis, &Request) -> Result<ByRating>,
    ) -> PyResult<PyNumbers> {
        let request = call.prepared(&["fit"])?.request;
        PyNumbers::new(py, without_gil(py, self.threads, || find(&self.analysis, &request))?)
    }
}

#[pymethods]
impl PyFit {
    /// Unpickles.
    #[new]
    fn new(py: Python, stored: StoredFits, keywords: &Bound<PyAny>) -> PyResult<Self> {
        let mut settings = settings_of(&["fit"]);
        settings.add(options_of(keywords)?, None)?;
        let threads = settings.read::<RunOptions>()?.threads();
        let analysis = without_gil(py, threads, || {
            let mut fits = Vec::new();
            for (name, text) in stored {
                fits.push((name, store::fit::from_text(&text, "the stored fit")?));
            }
            Analysis::restored(fits, &request_of(settings))
        })?;
        Ok(Self { analysis, threads, files_read: FilesRead::default() })
    }

    /// The class, and the arguments that make this fit again.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Analysis { scale, defaults, .. } = &self.analysis;
        let keywords = json!({
            "base": scale.base,
            "scale": scale.ten_to_one,
            "interval": defaults.interval.map(|kind| kind.0.name()),
            "confidence": defaults.confidence.map(|confidence| confidence.0),
            "replicates": defaults.replicates,
            "seed": defaults.seed,
            "anytime": defaults.anytime,
            "resample": defaults.resample.map(|unit| unit.0.name()),
            "threads": self.threads,
        });
        let stored = py.detach(|| self.analysis.stored())?;
        (py.get_type::<Self>(), (stored, pythonize::pythonize(py, &keywords)?)).into_pyobject(py)
    }

    fn table(&self, py: Python, verb: &str, call: Call) -> PyResult<PyTable> {
        let prepared = call.prepared(verbs::named(verb).map(|(verb, _)| verb.name).as_slice())?;
        PyTable::new(self.ask(py, verb, &prepared.request)?, &prepared)
    }

    fn covariance(&self, py: Python, call: Call) -> PyResult<PyNumbers> {
        self.numbers(py, call, numbers::covariance)
    }

    fn draws(&self, py: Python, call: Call) -> PyResult<PyNumbers> {
        self.numbers(py, call, numbers::draws)
    }

    fn predict(&self, py: Python, call: Call) -> PyResult<PyTable> {
        let prepared = call.prepared(&["predict"])?;
        let table =
            without_gil(py, self.threads, || predict::ask(&self.analysis, &prepared.request))?;
        PyTable::new(table, &prepared)
    }

    /// `fit_call` is the call that made the fit.
    fn report(&self, py: Python, fit_call: &str, call: Call) -> PyResult<(String, Vec<PyNote>)> {
        let request = call.prepared(&["report"])?.request;
        let output: OutputOptions = request.options()?;
        check_take_text(output.file())?;
        request.check_outputs(self.files_read.clone())?;
        let flags = request.as_typed(|arg| key_of(arg) != "output", shareable).flags;
        let command = format!("{fit_call}.report({})", Caller::Python.spell_all(&flags));
        let (html, notes) = without_gil(py, self.threads, || {
            request.options::<ReportOptions>()?.page(&self.analysis, &request, &command)
        })?;
        if let Some(path) = output.file() {
            write_file(path, html.as_bytes())?;
        }
        Ok((html, PyNote::all(&notes)))
    }
}
