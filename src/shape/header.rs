//! Finding a table's columns by name.

use crate::error::{Error, Result};
use crate::words::{count, folded, names, quoted, suggestion};

/// A table's name and columns.
#[derive(Clone, Debug)]
pub struct Header {
    pub name: String,
    /// What a row's number counts: a line, a row or a sample.
    pub unit: &'static str,
    pub columns: Vec<String>,
}

impl Header {
    /// Whether the column was added, which it is not if there is one of that name.
    pub(super) fn add_column(&mut self, name: &str) -> bool {
        let is_new = self.columns.iter().all(|known| folded(known) != folded(name));
        if is_new {
            self.columns.push(name.to_owned());
        }
        is_new
    }

    fn matching(&self, same: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|&column| same(&self.columns[column])).collect()
    }

    /// The column of this name, whatever its case, spaces, hyphens or underscores.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let mut found = self.matching(|column| column == name);
        if found.is_empty() {
            let wanted = folded(name);
            found = self.matching(|column| folded(column) == wanted);
        }
        if found.len() > 1 {
            let several = count(found.len(), "column");
            let namesakes = names(found.iter().map(|&column| &self.columns[column]));
            let what = format!("{}: {} could be any of {several}", self.name, quoted(name));
            return Err(Error::input(what).remedy(format!("rename all but one of {namesakes}")));
        }
        Ok(found.pop())
    }

    /// The first of these columns that exists.
    pub fn find_any(&self, names: &[&str]) -> Result<Option<usize>> {
        names.iter().find_map(|name| self.find(name).transpose()).transpose()
    }

    pub fn has_all(&self, names: &[&str]) -> Result<bool> {
        for name in names {
            if self.find(name)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn require(&self, name: &str) -> Result<usize> {
        self.find(name)?.ok_or_else(|| {
            Error::input(format!("{} has no column {}", self.name, quoted(name)))
                .remedy(suggestion(name, &self.columns))
        })
    }

    /// The first of these columns that exists. The error names the first.
    pub fn require_any(&self, names: &[&str]) -> Result<usize> {
        self.find_any(names)?.map_or_else(|| self.require(names[0]), Ok)
    }

    pub fn require_all(&self, names: &[impl AsRef<str>]) -> Result<Vec<usize>> {
        names.iter().map(|name| self.require(name.as_ref())).collect()
    }
}
