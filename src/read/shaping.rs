//! Giving each table of an input the steps that change its columns, in their fixed order. Those
//! that choose rows follow when it is scanned.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::columns::Columns;
use super::options::Field;
use super::reviews::list::ListRequest;
use super::source::{Source, scan_in_order};
use crate::message::topics::shaping::ShapeNote;
use crate::message::words::folded;
use crate::message::{Error, Note, Result};
use crate::shape::comparison::{Comparison, Sign, TypedValue};
use crate::shape::filters::ModeColumn;
use crate::shape::header::Header;
use crate::shape::latest::{LastTables, key};
use crate::shape::matrix::Matrix;
use crate::shape::origin::is_origin_column;
use crate::shape::pipeline::ShapeStep;
use crate::shape::projection::{FieldAlias, Pick, aliased, recoded};
use crate::shape::search::{Sought, SoughtValues};

pub struct Shaping<'a> {
    options: &'a Columns,
    /// The folded names of the columns that the request uses, other than to make a field.
    named: HashSet<String>,
    recoded: SoughtValues,
    listed: SoughtValues,
    /// A warning for each field that some table had no column for, after the field's name.
    idle_fields: Vec<(&'a str, Note)>,
    /// Each column that an option tests, and the error to give if no table turns out to have it.
    tested: BTreeMap<String, Option<Error>>,
}

/// The flags that have an effect on any table.
const FLAGS: [&str; 7] =
    ["--win-matrix", "--wide", "--field", "--recode", "--where", "--only", "--latest"];

/// The values that filters and `--unjudged` name.
fn tested_values(options: &Columns) -> Vec<Sought> {
    let names_value = |sign| matches!(sign, Sign::Equal | Sign::NotEqual);
    let mut sought = Vec::new();
    for filter in options.shape.filters.iter().filter(|filter| names_value(filter.sign)) {
        for value in &filter.values {
            let typed = TypedValue::new(value, filter.is_number);
            sought.push(Sought::new(filter.flag, &filter.column, value, typed));
        }
    }
    let picks = options.read.picks().filter_map(|given| Comparison::parse(given));
    for test in picks.filter(|test| names_value(test.sign)) {
        let typed = TypedValue::of_outcome(&test.value);
        sought.push(Sought::new("unjudged", &test.column, &test.value, typed));
    }
    sought
}

/// The columns that filters, `--recode` and `--unjudged` test.
fn tested_columns(options: &Columns) -> Vec<String> {
    let mut columns: Vec<String> = options.shape.filtered_columns().cloned().collect();
    columns.extend(options.shape.recodes.iter().map(|recode| recode.column.clone()));
    for given in options.read.picks() {
        columns.push(Comparison::parse(given).map_or_else(|| given.clone(), |test| test.column));
    }
    columns
}

impl<'a> Shaping<'a> {
    pub fn new(options: &'a Columns, also_named: &[&str]) -> Self {
        let named = options.mentioned().into_iter().chain(also_named.iter().copied());
        let recoded = options.shape.recodes.iter().map(|own| {
            Sought::new("recode", &own.column, &own.old, TypedValue::new(&own.old, false))
        });
        Self {
            options,
            named: named.map(folded).collect(),
            recoded: SoughtValues::new(recoded),
            listed: SoughtValues::new(tested_values(options).into_iter()),
            idle_fields: Vec::new(),
            tested: BTreeMap::new(),
        }
    }

    /// A column that is not the table's own is there only if it is asked for, so that it is never
    /// recognised, offered or counted by chance.
    pub fn asks_for(&self, column: &str) -> bool {
        let column = folded(column);
        let is_source = |field: &Field| folded(&field.path) == column;
        self.named.contains(&column) || self.options.read.fields.iter().any(is_source)
    }

    pub fn asks_for_origins(&self) -> bool {
        let sources = self.options.read.fields.iter().map(|field| &field.path);
        self.named.iter().chain(sources).any(|column| is_origin_column(column))
    }

    /// Whether the field is made from a column even in a log, and not from a path in it.
    fn is_of_column(&self, field: &Field) -> bool {
        let wide = self.options.shape.wide.as_ref();
        is_origin_column(&field.path) || wide.is_some_and(|wide| wide.makes(&field.path))
    }

    /// The options without the fields that are made after the logs have become a table.
    pub fn options_for_logs(&self) -> Columns {
        let mut options = self.options.clone();
        options.read.fields.retain(|field| !self.is_of_column(field));
        let shown = self.options.read.listing.iter().flat_map(|request| &request.shown);
        for (place, path) in shown.cloned().enumerate() {
            let field = Field { name: ListRequest::column_in_logs(place), path };
            options.read.fields.extend((!self.is_of_column(&field)).then_some(field));
        }
        options
    }

    /// A field's column, or `None` if the table can do without it. Logs and tables can be read
    /// with the same flags, so a path, or a field that the table already has, is no error.
    fn source_of(&mut self, field: &'a Field, header: &Header) -> Result<Option<usize>> {
        let Field { name, path } = field;
        let is_path = path.contains(['.', '[']) && !self.is_of_column(field);
        if header.find(path)?.is_some() || !(is_path || header.has_all(&[name])?) {
            return header.require(path).map(Some);
        }
        if self.idle_fields.iter().all(|(known, _)| known != name) {
            let warning = ShapeNote::IdleField { field: name.clone(), column: header.absent(path) };
            self.idle_fields.push((name, warning.into()));
        }
        Ok(None)
    }

    fn add_fields(&mut self, source: &mut Source) -> Result<()> {
        let mut aliases = Vec::new();
        for field in &self.options.read.fields {
            if (source.logs.is_none() || self.is_of_column(field))
                && let Some(column) = self.source_of(field, &source.header)?
            {
                aliases.push(FieldAlias { name: &field.name, source: column });
            }
        }
        if !aliases.is_empty() {
            let is_named = |name: &str| self.named.contains(&folded(name));
            source.pipeline.project(aliased(&mut source.header, &aliases, is_named));
        }
        Ok(())
    }

    /// JSON has no key for what a record lacks, so a file in which nothing failed may have no
    /// `error`. It is read as it would be if the files were one.
    fn add_tested(&mut self, source: &mut Source) -> Result<()> {
        let header = source.header.clone();
        for column in tested_columns(self.options) {
            if header.find(&column)?.is_some() {
                self.tested.insert(column, None);
            } else if source.is_sparse {
                let absent = header.require(&column).err();
                source.pipeline.add_column(&mut source.header, &column, Pick::Text(String::new()));
                self.tested.entry(column).or_insert(absent);
            }
        }
        Ok(())
    }

    /// Fails if no table had a column that is tested.
    pub fn check_tested(&mut self) -> Result<()> {
        self.tested.values_mut().find_map(Option::take).map_or(Ok(()), Err)
    }

    pub fn reshape(&mut self, source: &mut Source) -> Result<()> {
        let shape = &self.options.shape;
        for flag in FLAGS {
            shape.ledger.mark(flag);
        }
        let header = &mut source.header;
        if shape.win_matrix {
            let matrix = Matrix::new(header, source.pipeline.width())?;
            source.pipeline.steps.push(ShapeStep::Matrix(matrix));
        } else if self.asks_for("index")
            && !header.has_all(&["index"])?
            && let Some(column) = header.unnamed_index()
        {
            header.columns[column] = "index".to_owned();
        }
        if let Some(wide) = &shape.wide {
            source.pipeline.project(wide.step(header)?);
        }
        self.add_fields(source)?;
        self.add_tested(source)?;
        let Source { header, pipeline, .. } = source;
        pipeline.steps.extend(self.recoded.search(header)?.map(ShapeStep::Search));
        if !shape.recodes.is_empty() {
            pipeline.project(recoded(header, &shape.recodes)?);
        }
        pipeline.steps.extend(self.listed.search(header)?.map(ShapeStep::Search));
        Ok(())
    }

    /// Adds the `--latest` keys of those rows of a reshaped table that pass the filters.
    pub fn gather_keys(
        &self,
        mut source: Source,
        table: usize,
        last_tables: &mut LastTables,
    ) -> Result<()> {
        let mut options = self.options.clone();
        let columns = source.header.require_all(&std::mem::take(&mut options.shape.latest))?;
        if source.header.has_all(&["side_task_success"])? {
            source.mode = source.header.find("mode")?.map(ModeColumn);
        }
        scan_in_order(source, &columns, &options, |row| {
            last_tables.insert(key(columns.iter().map(|&column| row.datum(column))), table);
            Ok(())
        })?;
        Ok(())
    }

    /// Adds what may be the cause: a field or a recoding that found nothing to act on.
    pub fn explain(&self, error: Error) -> Error {
        let idle = self.idle_fields.iter().map(|(_, note)| note.clone());
        idle.chain(self.recoded.near_misses()).fold(error, Error::hint)
    }

    pub fn notes(self) -> Vec<Note> {
        let idle = self.idle_fields.into_iter().map(|(_, note)| note);
        idle.chain(self.recoded.notes()).chain(self.listed.notes()).collect()
    }
}
