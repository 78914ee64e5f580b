//! Finding a table's columns by name.

use crate::error::{Error, Result};
use crate::words::{count, folded, names, quoted, suggestion};

/// A table's name and columns. The last columns may be constants, such as a folder's name.
#[derive(Clone, Debug, Default)]
pub struct Header {
    pub name: String,
    /// What a row's number counts: a line, a row or a sample.
    pub unit: &'static str,
    pub columns: Vec<String>,
    pub constants: Vec<String>,
    pub drop_missing: bool,
}

impl Header {
    pub fn add_constant(&mut self, column: &str, value: &str) {
        if !self.columns.iter().any(|known| folded(known) == folded(column)) {
            self.columns.push(column.to_owned());
            self.constants.push(value.to_owned());
        }
    }

    /// The number of columns that are not constants.
    pub fn width(&self) -> usize {
        self.columns.len() - self.constants.len()
    }

    /// The column of this name, whatever its case, spaces, hyphens or underscores.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let matching = |same: &dyn Fn(&str) -> bool| {
            (0..self.columns.len()).filter(|&c| same(&self.columns[c])).collect::<Vec<_>>()
        };
        let (mut found, wanted) = (matching(&|column| column == name), folded(name));
        if found.is_empty() {
            found = matching(&|column| folded(column) == wanted);
        }
        if found.len() > 1 {
            let what = format!(
                "{}: {} could be any of {}",
                self.name,
                quoted(name),
                count(found.len(), "column")
            );
            return Err(Error::input(what).remedy(format!(
                "rename all but one of {}",
                names(found.iter().map(|&c| &self.columns[c]))
            )));
        }
        Ok(found.pop())
    }

    /// The first of these columns that exists.
    pub fn find_any(&self, names: &[&str]) -> Result<Option<usize>> {
        names.iter().find_map(|name| self.find(name).transpose()).transpose()
    }

    pub fn require(&self, name: &str) -> Result<usize> {
        self.find(name)?.ok_or_else(|| {
            Error::input(format!("{} has no column {}", self.name, quoted(name)))
                .remedy(suggestion(name, &self.columns))
        })
    }
}
