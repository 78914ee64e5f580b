//! A matrix, as `_frames.numbers_frame` takes it.

use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use super::errors::PyNote;
use crate::api::verbs::ByRating;

#[pyclass(frozen, get_all, name = "Numbers", module = "arenafit._native")]
pub struct PyNumbers {
    names: Vec<String>,
    /// Floats, row by row. A list of millions would take four times the memory.
    buffer: Py<PyByteArray>,
    notes: Vec<PyNote>,
}

impl PyNumbers {
    pub fn new(py: Python, numbers: ByRating) -> PyResult<Self> {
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
