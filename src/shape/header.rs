//! Finding a table's columns by name.

use super::origin::is_folder_column;
use crate::message::Result;
use crate::message::topics::shaping::{AbsentColumn, ShapeError};
use crate::message::words::folded;

/// A table's name and columns.
#[derive(Clone, Debug)]
pub struct Header {
    pub name: String,
    /// What a row's number counts: a line, a row or a sample.
    pub unit: &'static str,
    pub columns: Vec<String>,
}

impl Header {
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
            let columns = found.iter().map(|&column| self.columns[column].clone()).collect();
            let (table, name) = (self.name.clone(), name.to_owned());
            return Err(ShapeError::ColumnsShareName { table, name, columns }.into());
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

    /// The column of row names that pandas or R wrote, if it has no name of its own.
    pub fn unnamed_index(&self) -> Option<usize> {
        match self.columns.first()?.as_str() {
            "" | "Unnamed: 0" => Some(0),
            _ => self.columns.iter().position(|name| name == "__index_level_0__"),
        }
    }

    /// What a message says of a column that is not there.
    pub fn absent(&self, name: &str) -> AbsentColumn {
        AbsentColumn {
            table: self.name.clone(),
            name: name.to_owned(),
            is_folder: is_folder_column(name),
            columns: self.columns.clone(),
        }
    }

    pub fn require(&self, name: &str) -> Result<usize> {
        self.find(name)?.ok_or_else(|| ShapeError::NoColumn { column: self.absent(name) }.into())
    }

    /// The first of these columns that exists. The error names the first.
    pub fn require_any(&self, names: &[&str]) -> Result<usize> {
        self.find_any(names)?.map_or_else(|| self.require(names[0]), Ok)
    }

    pub fn require_all(&self, names: &[impl AsRef<str>]) -> Result<Vec<usize>> {
        names.iter().map(|name| self.require(name.as_ref())).collect()
    }
}
