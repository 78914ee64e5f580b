//! A result, as `_frames.frame` takes it.

use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::call::{Prepared, PyNote, options_of, settings_of};
use crate::message::Error;
use crate::message::topics::options::OptionError;
use crate::options::output::{OutputOptions, StyleOptions, format_of};
use crate::options::{Settings, key_of};
use crate::render::{Format, Kind, Table, Value, converted};
use crate::store::write_file;

pub const STYLE: [&str; 4] = ["width", "title", "show", "no-caption"];

#[pyclass(frozen, name = "Table", module = "arenafit._native")]
pub struct PyTable {
    table: Table,
    /// With any verdict as the last.
    #[pyo3(get)]
    notes: Vec<PyNote>,
    /// The style that the request gave, which a picture's own keywords change.
    style: Settings,
}

impl PyTable {
    pub fn new(mut table: Table, prepared: &Prepared) -> PyResult<Self> {
        table.add_notes(prepared.notes.iter().cloned());
        table.add_notes(prepared.request.options::<OutputOptions>()?.unused_asr(table.metric));
        let table = table.for_python();
        let mut notes = PyNote::all(&table.notes);
        if !table.verdict.is_empty() {
            let text = Vec::from_iter(table.verdict.iter().map(|line| &line[..])).join(" ");
            notes.push(PyNote { code: "verdict".to_owned(), is_warning: false, text });
        }
        let given = &prepared.request.settings;
        let mut style = settings_of(&["fit"]);
        let options = given.given().into_iter().map(|arg| (key_of(arg).into(), given.value(arg)));
        style.add(
            options.filter(|(key, _): &(String, _)| STYLE.contains(&&key[..])).collect(),
            None,
        )?;
        Ok(Self { table, notes, style })
    }

    fn styled(&self, format: Format, keywords: &Bound<PyAny>) -> PyResult<(String, Vec<PyNote>)> {
        let mut settings = self.style.clone();
        settings.add(options_of(keywords)?, None)?;
        let (bytes, notes) =
            self.table.styled(format, &settings.read::<StyleOptions>()?.style())?;
        Ok((String::from_utf8(bytes)?, PyNote::all(&notes)))
    }
}

#[pymethods]
impl PyTable {
    #[getter]
    fn names(&self) -> &[String] {
        self.table.columns()
    }

    #[getter]
    fn kinds(&self) -> Vec<&'static str> {
        let name = |kind: &Kind| match kind {
            Kind::Text => "text",
            Kind::Number | Kind::Share | Kind::Safety | Kind::SafetyGap => "number",
            Kind::Integer => "integer",
            Kind::Bool => "bool",
        };
        self.table.kinds.iter().map(name).collect()
    }

    #[getter]
    fn has_failed(&self) -> bool {
        self.table.has_failed
    }

    /// The values of the column at this place.
    fn values(&self, py: Python, column: usize) -> PyResult<Vec<Py<PyAny>>> {
        let object = |value: &Value| match value {
            Value::Empty => Ok(py.None()),
            Value::Text(text) => text.into_py_any(py),
            Value::Number(number) => number.into_py_any(py),
            Value::Integer(number) => number.into_py_any(py),
            Value::Bool(yes) => yes.into_py_any(py),
        };
        self.table.rows().map(|row| object(&row[column])).collect()
    }

    fn text(&self) -> PyResult<String> {
        Ok(self.table.render(Format::Table)?)
    }

    fn html(&self) -> PyResult<String> {
        Ok(self.table.render(Format::Html)?)
    }

    fn svg(&self, keywords: &Bound<PyAny>) -> PyResult<(String, Vec<PyNote>)> {
        self.styled(Format::Svg, keywords)
    }

    fn latex(&self, keywords: &Bound<PyAny>) -> PyResult<(String, Vec<PyNote>)> {
        self.styled(Format::Latex, keywords)
    }
}

/// Writes a picture in the format that the file's extension asks for.
#[pyfunction]
pub fn save_picture(py: Python, svg: &str, path: PathBuf) -> PyResult<Vec<PyNote>> {
    let (bytes, note) = match format_of(&path) {
        Some(Format::Svg) => (svg.into(), None),
        Some(format) if format.is_binary() => {
            py.detach(|| converted(svg, format == Format::Pdf))?
        }
        _ => {
            let file = path.display().to_string();
            return Err(Error::from(OptionError::NotAPictureFile { file }).into());
        }
    };
    write_file(&path, &bytes)?;
    Ok(PyNote::all(note.as_slice()))
}
