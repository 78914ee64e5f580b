//! A file of settings, as keywords.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;

use super::errors::{PyNote, raised};
use crate::api::config::{Setting, Settings};

#[derive(IntoPyObject)]
pub enum Keyword {
    Switch(bool),
    One(String),
    Several(Vec<String>),
}

fn keyword((key, setting): (String, Setting)) -> (String, Keyword) {
    let name = if key == "import" { "import_".to_owned() } else { key.replace('-', "_") };
    let value = match setting {
        Setting::Switch(is_on) => Keyword::Switch(is_on),
        Setting::Values(mut values) if values.len() == 1 => Keyword::One(values.remove(0)),
        Setting::Values(values) => Keyword::Several(values),
    };
    (name, value)
}

/// What the file says to a verb, and warnings on the keys that the verb does not have.
#[pyfunction]
pub fn settings(file: PathBuf, verb: &str) -> PyResult<(BTreeMap<String, Keyword>, Vec<PyNote>)> {
    let settings = Settings::read(&file, verb, &crate::cli::catalog()).map_err(raised)?;
    Ok((settings.given.into_iter().map(keyword).collect(), PyNote::all(&settings.notes)))
}
