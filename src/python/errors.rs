//! Errors as Python's exceptions, and notes as what its warnings are made of.

use pyo3::prelude::*;

use super::advice::with_keywords;
use crate::{Error, ErrorKind, Note};

pyo3::import_exception!(arenafit._errors, InputError);
pyo3::import_exception!(arenafit._errors, UsageError);
pyo3::import_exception!(arenafit._errors, NotEstimableError);

pub fn raised(error: Error) -> PyErr {
    let message = with_keywords(&error.to_string());
    match error.kind() {
        ErrorKind::Input => InputError::new_err(message),
        ErrorKind::Usage => UsageError::new_err(message),
        ErrorKind::NotEstimable => NotEstimableError::new_err(message),
    }
}

/// A note in Python's terms.
#[derive(Clone)]
#[pyclass(frozen, get_all, name = "Note", module = "arenafit._native")]
pub struct PyNote {
    pub code: String,
    pub is_warning: bool,
    pub text: String,
}

impl PyNote {
    pub fn all(notes: &[Note]) -> Vec<Self> {
        let reworded = |note: &Note| Self {
            code: note.code().to_owned(),
            is_warning: note.is_warning(),
            text: with_keywords(&note.to_string()),
        };
        notes.iter().map(reworded).collect()
    }
}
