//! The cells of a result, the columns that hold them, and rows that are too many to keep.

use std::panic::RefUnwindSafe;
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

/// One cell of a [`Table`](crate::Table).
///
/// ```
/// # use arenafit::Value;
/// assert_eq!(Value::Integer(3).as_f64(), Some(3.0));
/// assert_eq!(Value::Empty.as_str(), None);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Unknown, or not determined by the games.
    Empty,
    /// A name or a word.
    Text(Arc<str>),
    /// A finite number.
    Number(f64),
    /// A rank, or a count that is always whole.
    Integer(i64),
    /// Yes or no.
    Bool(bool),
}

impl Value {
    /// The number, if the cell holds one.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number),
            Self::Integer(number) => Some(number as f64),
            _ => None,
        }
    }

    /// The text, if the cell holds some.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// The type of a column's values, which holds even where they are all empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Number,
    /// A number from 0 to 1 that people see as a percentage.
    Share,
    /// Blue's share, which people may see as attack success.
    Safety,
    /// A difference of two such.
    SafetyGap,
    Integer,
    Bool,
}

/// A column's name and type.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub name: &'a str,
    pub kind: Kind,
}

impl<'a> Column<'a> {
    pub const fn text(name: &'a str) -> Self {
        Self { name, kind: Kind::Text }
    }

    pub const fn number(name: &'a str) -> Self {
        Self { name, kind: Kind::Number }
    }

    pub const fn share(name: &'a str) -> Self {
        Self { name, kind: Kind::Share }
    }

    pub const fn safety(name: &'a str) -> Self {
        Self { name, kind: Kind::Safety }
    }

    pub const fn safety_gap(name: &'a str) -> Self {
        Self { name, kind: Kind::SafetyGap }
    }

    pub const fn integer(name: &'a str) -> Self {
        Self { name, kind: Kind::Integer }
    }

    pub const fn bool(name: &'a str) -> Self {
        Self { name, kind: Kind::Bool }
    }
}

/// What can stand in a cell. It is private, so that `Value` has no conversions to keep for good.
pub trait Cell {
    fn value(&self) -> Value;
}

impl Cell for Value {
    fn value(&self) -> Value {
        self.clone()
    }
}

impl Cell for str {
    fn value(&self) -> Value {
        if self.is_empty() { Value::Empty } else { Value::Text(self.into()) }
    }
}

impl Cell for String {
    fn value(&self) -> Value {
        self[..].value()
    }
}

impl Cell for f64 {
    fn value(&self) -> Value {
        if self.is_finite() { Value::Number(self + 0.0) } else { Value::Empty }
    }
}

impl Cell for bool {
    fn value(&self) -> Value {
        Value::Bool(*self)
    }
}

impl Cell for usize {
    fn value(&self) -> Value {
        Value::Integer(*self as i64)
    }
}

impl<T: Cell> Cell for Option<T> {
    fn value(&self) -> Value {
        self.as_ref().map_or(Value::Empty, Cell::value)
    }
}

impl<T: Cell + ?Sized> Cell for &T {
    fn value(&self) -> Value {
        (**self).value()
    }
}

/// A row of cells of any types.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($crate::render::Cell::value(&$cell)),*] };
}
pub(crate) use row;

/// Defines a table's columns, and the function that makes one of its rows. Each line is a column's
/// kind, its name and its value, so a value cannot land under another's name.
macro_rules! columns {
    (
        const $columns:ident;
        fn $values:ident($($argument:ident: $type:ty),+) {
            $($kind:ident $name:literal = $value:expr,)+
        }
    ) => {
        const $columns: &[$crate::render::Column] = &[$($crate::render::Column::$kind($name)),+];

        fn $values($($argument: $type),+) -> Vec<$crate::render::Value> {
            $crate::render::row![$($value),+]
        }
    };
}
pub(crate) use columns;

/// Takes each row in turn. An error stops the rows.
pub type RowSink<'a> = dyn FnMut(Vec<Value>) -> io::Result<()> + 'a;

type Producer = dyn Fn(&mut RowSink) -> io::Result<()> + Send + Sync + RefUnwindSafe;

/// More rows than this are not kept, and get no layout of their own for people.
pub const MOST_KEPT_ROWS: usize = 100_000;

/// Rows that are made afresh each time that they are written.
#[derive(Clone)]
pub struct LongRows {
    produce: Arc<Producer>,
    /// For a program that asks for them all at once.
    all: OnceLock<Vec<Vec<Value>>>,
}

impl fmt::Debug for LongRows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LongRows").finish_non_exhaustive()
    }
}

impl LongRows {
    pub fn new(
        produce: impl Fn(&mut RowSink) -> io::Result<()> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self { produce: Arc::new(produce), all: OnceLock::new() }
    }

    pub fn collected(&self) -> Vec<Vec<Value>> {
        let mut rows = Vec::new();
        let mut keep = |row| {
            rows.push(row);
            Ok(())
        };
        // Only the sink can fail, and this one does not.
        drop((self.produce)(&mut keep));
        rows
    }

    pub fn all(&self) -> &[Vec<Value>] {
        self.all.get_or_init(|| self.collected())
    }

    pub fn each_batch(
        &self,
        size: usize,
        each: &mut dyn FnMut(&[Vec<Value>]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut batch = Vec::new();
        (self.produce)(&mut |row| {
            batch.push(row);
            if batch.len() < size { Ok(()) } else { each(&std::mem::take(&mut batch)) }
        })?;
        if batch.is_empty() { Ok(()) } else { each(&batch) }
    }
}
