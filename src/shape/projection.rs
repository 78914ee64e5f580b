//! A new row, made of another's values and of fixed text, for `--field`, `--wide` and `--recode`.

use super::comparison::TypedValue;
use super::header::Header;
use super::options::{Recode, Wide};
use super::outlet::Outlet;
use crate::data::Span;
use crate::formats::datum::Datum;
use crate::formats::findings::Findings;
use crate::formats::record::Record;
use crate::message::Result;
use crate::message::topics::shaping::ShapeError;
use crate::message::words::folded;

/// Room for one row at a time. A column that was never set is empty.
#[derive(Clone)]
pub struct RowBuffer {
    data: Vec<u8>,
    spans: Vec<Span>,
}

impl RowBuffer {
    /// For a table of this many columns.
    pub fn new(width: usize) -> Self {
        Self { data: Vec::new(), spans: vec![Span::default(); width] }
    }

    /// Starts a row, which must set the same columns as the last.
    pub fn clear(&mut self) {
        self.data.clear();
    }

    #[inline]
    pub fn set(&mut self, column: usize, bytes: &[u8]) {
        let start = self.data.len();
        self.data.extend_from_slice(bytes);
        self.spans[column] = Span { start, end: self.data.len() };
    }

    pub fn record(&self, line: u64) -> Record<'_> {
        Record::new(line, &self.data, &self.spans)
    }
}

/// Where a new column's value comes from.
#[derive(Clone)]
pub enum Pick {
    Column(usize),
    /// A column with some values replaced. Each is replaced once, so two can swap.
    Recoded(usize, Vec<(TypedValue, String)>),
    Text(String),
    /// The row's line, after this text.
    Line(String),
    /// The row's number from 1, which starts again where this column changes.
    Number(usize),
}

/// The step that makes a row for each of its layouts, which are equally wide.
#[derive(Clone)]
pub struct Projection {
    layouts: Vec<Vec<Pick>>,
    wanted: Vec<usize>,
    row: RowBuffer,
    /// For [`Pick::Number`], the last value of its column, and the rows that have had it.
    counted: (Vec<u8>, i64),
}

impl Projection {
    pub fn new(layouts: Vec<Vec<Pick>>) -> Self {
        let row = RowBuffer::new(layouts.first().map_or(0, Vec::len));
        Self { layouts, wanted: Vec::new(), row, counted: Default::default() }
    }

    pub fn numbers_rows(&self) -> bool {
        self.layouts.iter().flatten().any(|pick| matches!(pick, Pick::Number(_)))
    }

    pub fn plan(&mut self, wanted: Vec<usize>) -> Vec<usize> {
        let mut needed = Vec::new();
        for layout in &self.layouts {
            for &column in &wanted {
                if let Pick::Column(source) | Pick::Recoded(source, _) | Pick::Number(source) =
                    layout[column]
                {
                    needed.push(source);
                }
            }
        }
        self.wanted = wanted;
        needed
    }

    /// The row of one layout.
    pub fn project(&mut self, layout: usize, record: Record) -> Record<'_> {
        self.row.clear();
        let picks = &self.layouts[layout][..];
        for &column in &self.wanted {
            match &picks[column] {
                Pick::Column(source) => self.row.set(column, record.bytes(*source)),
                Pick::Recoded(source, changes) => {
                    let bytes = record.bytes(*source);
                    let change = changes.iter().find(|(old, _)| old.matches(bytes));
                    self.row.set(column, change.map_or(bytes, |(_, new)| new.as_bytes()));
                }
                Pick::Text(text) => self.row.set(column, text.as_bytes()),
                Pick::Line(start) => {
                    self.row.set(column, format!("{start}{}", record.line).as_bytes())
                }
                Pick::Number(source) => {
                    let (last, rows) = &mut self.counted;
                    if last != record.bytes(*source) {
                        (*last, *rows) = (record.bytes(*source).to_vec(), 0);
                    }
                    *rows += 1;
                    let start = self.row.data.len();
                    Datum::Integer(*rows).encode(&mut self.row.data);
                    self.row.spans[column] = Span { start, end: self.row.data.len() };
                }
            }
        }
        self.row.record(record.line)
    }

    /// The same row, to keep.
    pub fn copy(&mut self, layout: usize, record: Record) -> RowBuffer {
        self.project(layout, record);
        self.row.clone()
    }

    pub fn apply(
        &mut self,
        record: Record,
        next: &mut dyn Outlet,
        findings: &mut Findings,
    ) -> Result<()> {
        for layout in 0..self.layouts.len() {
            next.record(self.project(layout, record), findings)?;
        }
        Ok(())
    }
}

pub fn recoded(header: &Header, recodes: &[Recode]) -> Result<Projection> {
    let mut changes: Vec<Vec<(TypedValue, String)>> = vec![Vec::new(); header.columns.len()];
    for Recode { column, old, new } in recodes {
        let changes = &mut changes[header.require(column)?];
        let mut of_value = changes.iter().filter(|(known, _)| known.matches(old.as_bytes()));
        if let Some((_, first)) = of_value.find(|(_, first)| first != new) {
            let (old, first, second) = (old.clone(), first.clone(), new.clone());
            return Err(ShapeError::RecodedTwice { old, first, second }.into());
        }
        changes.push((TypedValue::new(old, false), new.clone()));
    }
    let pick = |(column, own): (usize, Vec<_>)| {
        if own.is_empty() { Pick::Column(column) } else { Pick::Recoded(column, own) }
    };
    Ok(Projection::new(vec![changes.into_iter().enumerate().map(pick).collect()]))
}

/// A new column, and the one whose values it takes.
pub struct FieldAlias<'a> {
    pub name: &'a str,
    pub source: usize,
}

/// All aliases act at once, so two columns can swap names, and each takes the place of any column
/// of its name. A source keeps its old name too only if that `is_named` by another option: an
/// `outcome` that has become `safe` must not also be recognised as the outcome.
pub fn aliased(
    header: &mut Header,
    aliases: &[FieldAlias],
    is_named: impl Fn(&str) -> bool,
) -> Projection {
    let mut columns = Vec::new();
    let mut picks = Vec::new();
    for (column, name) in header.columns.iter().enumerate() {
        let is_source = aliases.iter().any(|alias| alias.source == column);
        let is_replaced = aliases.iter().any(|alias| folded(alias.name) == folded(name));
        if !is_replaced && (!is_source || is_named(name)) {
            columns.push(name.clone());
            picks.push(Pick::Column(column));
        }
    }
    for (place, alias) in aliases.iter().enumerate() {
        // As in a log, the last field of a name wins.
        if aliases[place + 1..].iter().all(|later| folded(later.name) != folded(alias.name)) {
            columns.push(alias.name.to_owned());
            picks.push(Pick::Column(alias.source));
        }
    }
    header.columns = columns;
    Projection::new(vec![picks])
}

const VALUE: &str = "value";

/// `--wide` makes a row for each of several columns.
impl Wide {
    /// Whether the step makes a column of this name.
    pub fn makes(&self, column: &str) -> bool {
        [&self.name[..], VALUE].into_iter().any(|name| folded(name) == folded(column))
    }

    fn check(&self, header: &Header, listed: &[usize]) -> Result<()> {
        if listed.is_empty() {
            return Err(ShapeError::WideListsNothing.into());
        }
        for (place, column) in listed.iter().enumerate() {
            if listed[..place].contains(column) {
                let column = header.columns[*column].clone();
                return Err(ShapeError::WideListsTwice { column }.into());
            }
        }
        let is_taken = header.find(&self.name)?.is_some_and(|column| !listed.contains(&column));
        if is_taken || folded(&self.name) == VALUE {
            let (table, name) = (header.name.clone(), self.name.clone());
            return Err(ShapeError::WideNameTaken { table, name }.into());
        }
        Ok(())
    }

    /// The listed columns leave the header, as does any other that is called `value`.
    pub fn step(&self, header: &mut Header) -> Result<Projection> {
        let listed = header.require_all(&self.columns)?;
        self.check(header, &listed)?;
        let stays =
            |column: &usize| !listed.contains(column) && !self.makes(&header.columns[*column]);
        let kept: Vec<usize> = (0..header.columns.len()).filter(stays).collect();
        let layout = |&column: &usize| {
            let made = [Pick::Text(header.columns[column].clone()), Pick::Column(column)];
            kept.iter().copied().map(Pick::Column).chain(made).collect()
        };
        let step = Projection::new(listed.iter().map(layout).collect());
        let names = kept.iter().map(|&column| header.columns[column].clone());
        header.columns = names.chain([self.name.clone(), VALUE.to_owned()]).collect();
        Ok(step)
    }
}
