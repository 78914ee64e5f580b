//! The rows of `--records`. A first reading finds their columns. If a wanted field lies around
//! them, where it may come after them, a second sets those fields aside. The last gives the rows.

use std::collections::BTreeMap;
use std::io;
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};
use std::ops::RangeInclusive;

use serde_json::{Map, Value, json};
use tempfile::SpooledTempFile;

use super::cursor::JsonCursor;
use super::outline::{Outline, arrays_of_objects};
use super::path::{PathStep, spelt};
use super::values::{child, datum, next_value, parser};
use crate::formats::account::{Account, RowQuestion};
use crate::formats::batch::{Batch, Emit};
use crate::formats::stream::OnDisk;
use crate::formats::table::{Body, RawTable, VACANCY};
use crate::message::topics::files::{FileDamage, FileError, FileNote};
use crate::message::topics::rows::SkipReason;
use crate::message::{Error, Result};

/// What is met along the path of `--records`. A level is a number of steps taken. A value that is
/// not read is passed over.
enum WalkEvent<'a> {
    /// An object around rows begins.
    Enter { level: usize },
    /// The next value is one of that object's own fields.
    Field { level: usize, key: &'a str },
    /// The object ends.
    Leave { level: usize },
    /// A `{name}` step goes into the member with this key.
    Key { level: usize, key: &'a str },
    /// The next value is an object at the end of the path.
    Object,
    /// The next value is at the end of the path, and is neither an object nor an array.
    Scalar,
    /// An array on the way, or at the end, was empty.
    EmptyArray { level: usize },
    /// A value on the way did not have the step.
    DeadEnd { level: usize },
}

type Handler<'a> = dyn FnMut(WalkEvent, &mut JsonCursor) -> Result<()> + 'a;

fn walk(cursor: &mut JsonCursor, steps: &[PathStep], handle: &mut Handler) -> Result<()> {
    cursor.documents(|cursor| descend(cursor, steps, 0, handle))
}

fn descend(
    cursor: &mut JsonCursor,
    steps: &[PathStep],
    level: usize,
    handle: &mut Handler,
) -> Result<()> {
    match (cursor.peek()?, steps.get(level)) {
        (b'[', _) => {
            let mut is_empty = level > 0;
            cursor.elements(&mut |cursor| {
                is_empty = false;
                descend(cursor, steps, level, handle)
            })?;
            if is_empty { handle(WalkEvent::EmptyArray { level }, cursor) } else { Ok(()) }
        }
        (b'{', None) => cursor.bounded(|row| row.offer(|row| handle(WalkEvent::Object, row))),
        (_, None) => handle(WalkEvent::Scalar, cursor),
        (b'{', Some(PathStep::Each(_))) => cursor.members(&mut |cursor, key| {
            handle(WalkEvent::Key { level, key }, cursor)?;
            descend(cursor, steps, level + 1, handle)
        }),
        (b'{', Some(PathStep::Key(wanted))) => {
            let mut found = false;
            handle(WalkEvent::Enter { level }, cursor)?;
            cursor.members(&mut |cursor, key| {
                if key != wanted {
                    return handle(WalkEvent::Field { level, key }, cursor);
                }
                found = true;
                descend(cursor, steps, level + 1, handle)
            })?;
            handle(WalkEvent::Leave { level }, cursor)?;
            if found { Ok(()) } else { handle(WalkEvent::DeadEnd { level }, cursor) }
        }
        (_, Some(_)) => handle(WalkEvent::DeadEnd { level }, cursor),
    }
}

/// The column of a row that is a single number, truth value or text.
const VALUE: &str = "value";

/// A path into the object at one level of the walk. The last level is the row.
#[derive(Clone)]
struct ScopedPath {
    pub level: usize,
    pub path: Vec<String>,
}

struct NestedColumn {
    pub name: String,
    /// The nearest first.
    pub origins: Vec<ScopedPath>,
}

impl NestedColumn {
    /// The nearest value and its level, given the object at each level. A null is a value.
    pub fn find<'a>(&self, scopes: &'a [Value]) -> Option<(usize, &'a Value)> {
        self.origins.iter().find_map(|ScopedPath { level, path }| {
            let value = path.iter().try_fold(&scopes[*level], |at, key| child(at, key))?;
            Some((*level, value))
        })
    }
}

#[derive(Default)]
struct NestedColumns {
    in_order: Vec<NestedColumn>,
    places: BTreeMap<String, usize>,
}

impl NestedColumns {
    fn add(&mut self, name: String, origin: ScopedPath) {
        let place = *self.places.entry(name.clone()).or_insert(self.in_order.len());
        if place == self.in_order.len() {
            self.in_order.push(NestedColumn { name, origins: Vec::new() });
        }
        self.in_order[place].origins.push(origin);
    }
}

fn origins(outline: &Outline, level: usize) -> impl Iterator<Item = ScopedPath> {
    // Of two paths that spell one name, the key that has that very name wins.
    let mut paths = outline.paths();
    paths.sort_by_key(Vec::len);
    paths.into_iter().map(move |path| ScopedPath { level, path })
}

/// `outlines` has one for each level. At the level of a `{name}` step, the scope is the key.
fn columns(steps: &[PathStep], outlines: &[Outline]) -> Vec<NestedColumn> {
    let mut columns = NestedColumns::default();
    for (level, step) in steps.iter().enumerate() {
        if let PathStep::Each(name) = step {
            columns.add(name.clone(), ScopedPath { level, path: Vec::new() });
        }
    }
    for (level, outline) in outlines.iter().enumerate().rev() {
        for origin in origins(outline, level) {
            columns.add(origin.path.join("."), origin);
        }
    }
    for (level, outline) in outlines[..steps.len()].iter().enumerate() {
        let prefix = if level == 0 { "$".to_owned() } else { spelt(&steps[..level]) };
        for origin in origins(outline, level) {
            columns.add(format!("{prefix}.{}", origin.path.join(".")), origin);
        }
    }
    // Advice to go deeper is worded from the names of columns, and needs the whole path.
    let row = &outlines[steps.len()];
    for origin in origins(row, steps.len()).filter(|origin| row.reaches_objects(&origin.path)) {
        columns.add(format!("$.{}.{}", spelt(steps), origin.path.join(".")), origin);
    }
    columns.in_order
}

/// Fields that are set aside go to disk beyond this size.
const BYTES_IN_MEMORY: usize = 1 << 20;

#[derive(Default)]
struct NestedSurvey {
    /// One for each level.
    outlines: Vec<Outline>,
    objects: usize,
    scalars: usize,
    empty_arrays: usize,
    /// By level.
    dead_ends: Vec<usize>,
    /// The last line on which a row starts.
    last_line: u64,
}

impl NestedSurvey {
    fn of(cursor: &mut JsonCursor, steps: &[PathStep]) -> Result<Self> {
        let mut survey = Self { dead_ends: vec![0; steps.len()], ..Self::default() };
        survey.outlines.resize_with(steps.len() + 1, Outline::default);
        let mut sizes = vec![0; steps.len() + 1];
        walk(cursor, steps, &mut |event, cursor| {
            let mut add = |level: usize, cursor: &mut JsonCursor, key: &str| {
                survey.outlines[level].add_member(cursor, key, &mut sizes[level])
            };
            match event {
                WalkEvent::Field { level, key } => add(level, cursor, key)?,
                WalkEvent::Object => {
                    survey.objects += 1;
                    survey.last_line = cursor.line();
                    cursor.members(&mut |cursor, key| add(steps.len(), cursor, key))?;
                }
                WalkEvent::Scalar => {
                    survey.scalars += 1;
                    survey.last_line = cursor.line();
                }
                WalkEvent::EmptyArray { .. } => survey.empty_arrays += 1,
                WalkEvent::DeadEnd { level } => survey.dead_ends[level] += 1,
                WalkEvent::Enter { .. } | WalkEvent::Leave { .. } | WalkEvent::Key { .. } => {}
            }
            Ok(())
        })?;
        Ok(survey)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum RowKind {
    Objects,
    /// The path holds no objects, and its keys say what each value is about.
    Scalars,
}

struct NestedRows {
    file: OnDisk,
    steps: Vec<PathStep>,
    columns: Vec<NestedColumn>,
    kind: RowKind,
    /// Where all rows are on one line, a row's number says more than its line.
    by_number: bool,
}

/// A line of JSON for each object at one level, in the order of the file.
type SetAside = BufReader<SpooledTempFile>;

impl NestedRows {
    fn cannot_set_aside(&self, cause: io::Error) -> Error {
        FileError::CannotSetAside { file: self.file.name.clone(), cause: cause.to_string() }.into()
    }

    /// What is wanted of the objects around the rows, for each level.
    fn set_aside(&self, wanted: &[Outline]) -> Result<Vec<SetAside>> {
        let spool = |_| BufWriter::new(SpooledTempFile::new(BYTES_IN_MEMORY));
        let mut spools: Vec<_> = wanted.iter().map(spool).collect();
        let mut objects = vec![Map::new(); wanted.len()];
        if !wanted.iter().all(Outline::is_empty) {
            walk(
                &mut JsonCursor::open(&self.file)?,
                &self.steps,
                &mut |event, cursor| match event {
                    WalkEvent::Field { level, key } => {
                        wanted[level].pick(cursor, key, &mut objects[level])
                    }
                    WalkEvent::Leave { level } if !wanted[level].is_empty() => {
                        let object = Value::Object(std::mem::take(&mut objects[level]));
                        writeln!(spools[level], "{object}").map_err(|e| self.cannot_set_aside(e))
                    }
                    _ => Ok(()),
                },
            )?;
        }
        let rewound = |spool: BufWriter<SpooledTempFile>| {
            let mut spool = spool.into_inner()?;
            spool.rewind()?;
            Ok(BufReader::new(spool))
        };
        spools
            .into_iter()
            .map(|spool| rewound(spool).map_err(|e| self.cannot_set_aside(e)))
            .collect()
    }

    fn take_back(&self, set_aside: &mut SetAside) -> Result<Value> {
        let mut line = String::new();
        set_aside.read_line(&mut line).map_err(|e| self.cannot_set_aside(e))?;
        next_value(&mut parser(line.as_bytes()))
            .map_err(|_| FileDamage::Changed.of(&self.file.name).into())
    }

    fn feed(
        &self,
        wanted: &[usize],
        batch: &mut Batch,
        emit: &mut Emit,
    ) -> Result<Vec<RowQuestion>> {
        let last = self.steps.len();
        let vacancy = wanted.iter().copied().find(|&column| self.columns[column].name == VACANCY);
        let mut outlines: Vec<Outline> = (0..=last).map(|_| Outline::default()).collect();
        for origin in wanted.iter().flat_map(|&column| &self.columns[column].origins) {
            outlines[origin.level].add_path(&origin.path);
        }
        let mut set_aside = self.set_aside(&outlines[..last])?;
        let mut scopes = vec![Value::Null; last + 1];
        let mut number = 0;
        // Whether the object at each level has yet to give a row.
        let mut is_vacant = vec![false; last];
        let mut borrowers = vec![Borrowers::default(); self.columns.len()];
        walk(&mut JsonCursor::open(&self.file)?, &self.steps, &mut |event, cursor| {
            let line = cursor.line();
            // The scopes from `known` on are those of an earlier row.
            let known = match event {
                WalkEvent::Enter { level } => {
                    is_vacant[level] = true;
                    if !outlines[level].is_empty() {
                        scopes[level] = self.take_back(&mut set_aside[level])?;
                    }
                    return Ok(());
                }
                WalkEvent::Key { level, key } => {
                    scopes[level] = key.into();
                    return Ok(());
                }
                WalkEvent::Object => {
                    scopes[last] = outlines[last].picked(cursor)?;
                    last + 1
                }
                WalkEvent::Scalar if self.kind == RowKind::Scalars => {
                    scopes[last] = json!({ VALUE: cursor.value()? });
                    last + 1
                }
                WalkEvent::EmptyArray { level } if vacancy.is_some() => level,
                WalkEvent::Leave { level } if vacancy.is_some() && is_vacant[level] => level + 1,
                _ => return Ok(()),
            };
            scopes[known..].fill(Value::Null);
            is_vacant.fill(false);
            let is_record = known > last;
            number += u64::from(is_record);
            let line = if self.by_number { number } else { line };
            for &column in wanted {
                let (level, value) =
                    self.columns[column].find(&scopes).unwrap_or((last, &Value::Null));
                if is_record && level < last {
                    borrowers[column].add(number, line);
                }
                let marks_vacancy = Some(column) == vacancy && !is_record;
                batch.push(column, &datum(if marks_vacancy { &Value::Bool(true) } else { value }));
            }
            batch.end_row(line, emit)
        })?;
        let borrowed = self.columns.iter().zip(borrowers);
        Ok(borrowed.filter_map(|(column, rows)| self.borrowed(column, rows)).collect())
    }

    /// A try that crashed and has no `success` must not pass unseen for its run's `success`. A name
    /// such as `$.success` says which object it means.
    fn borrowed(&self, column: &NestedColumn, rows: Borrowers) -> Option<RowQuestion> {
        let is_bare = column.origins.first()?.path.join(".") == column.name;
        if !is_bare || rows.lines.is_empty() {
            return None;
        }
        let outer = column.origins.iter().find(|origin| origin.level < self.steps.len())?;
        let note = FileNote::OuterField {
            file: self.file.name.clone(),
            column: column.name.clone(),
            path: spelt(&self.steps[outer.level..]),
        };
        Some(RowQuestion { note: note.into(), lines: rows.lines })
    }
}

/// The rows that take one column from an object around them.
#[derive(Clone, Default)]
struct Borrowers {
    lines: Vec<RangeInclusive<u64>>,
    last_row: u64,
}

impl Borrowers {
    fn add(&mut self, row: u64, line: u64) {
        let unbroken = self.lines.pop_if(|_| row == self.last_row + 1);
        self.lines.push(unbroken.map_or(line, |lines| *lines.start())..=line);
        self.last_row = row;
    }
}

pub fn table(file: &OnDisk, steps: Vec<PathStep>) -> Result<RawTable> {
    let mut cursor = JsonCursor::open(file)?;
    let mut survey = NestedSurvey::of(&mut cursor, &steps)?;
    let has_keys = steps.iter().any(|step| matches!(step, PathStep::Each(_)));
    let mut account = Account::default();
    let kind = if survey.objects > 0 {
        account.skip(&SkipReason::NotAnObject { path: spelt(&steps) }, survey.scalars);
        RowKind::Objects
    } else if has_keys && survey.scalars > 0 {
        survey.outlines[steps.len()].add_path(&[VALUE.to_owned()]);
        RowKind::Scalars
    } else {
        let arrays = arrays_of_objects(file);
        return Err(
            FileError::NoObjects { file: file.name.clone(), path: spelt(&steps), arrays }.into()
        );
    };
    for (level, &values) in survey.dead_ends.iter().enumerate() {
        account.skip(&SkipReason::NoSuchKey { path: spelt(&steps[..=level]) }, values);
    }
    account.skip(&SkipReason::EmptyList { column: spelt(&steps) }, survey.empty_arrays);
    account.notes.extend(cursor.encoding_note());

    let mut columns = columns(&steps, &survey.outlines);
    if !account.rows.dropped.is_empty() {
        columns.push(NestedColumn { name: VACANCY.to_owned(), origins: Vec::new() });
    }
    let header = columns.iter().map(|column| column.name.clone()).collect();
    let width = columns.len();
    let by_number = survey.last_line == 1;
    let unit = if by_number { "record" } else { "line" };
    let rows = NestedRows { file: file.clone(), steps, columns, kind, by_number };
    let feed =
        move |wanted: &[usize], batch: &mut Batch, emit: &mut Emit| rows.feed(wanted, batch, emit);
    let body = Body::Batches { feed: Box::new(feed), width };
    Ok(RawTable { account, ..RawTable::new(&file.name, unit, header, body) })
}
