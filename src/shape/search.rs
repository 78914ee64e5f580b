//! Looking for the values that filters, `--recode` and `--unjudged` name, since one may be misspelt.

use std::cmp::Reverse;

use hashbrown::HashSet;

use super::comparison::TypedValue;
use super::header::Header;
use crate::formats::record::Record;
use crate::message::topics::shaping::ShapeNote;
use crate::message::words::folded;
use crate::message::{Note, Result};
use crate::shared::Shared;

/// How many values that matched nothing are measured. Beyond these only another case is noticed.
const MOST_MEASURED: usize = 4096;
/// Nor is a longer value measured.
const MOST_BYTES: usize = 200;

/// How near a column came to holding a value. A nearer one is greater.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
enum Nearness {
    Nothing,
    Near { is_slip: bool, likeness: f64, value: Reverse<String> },
    Found,
}

impl Nearness {
    fn improve(&mut self, other: Self) {
        if other > *self {
            *self = other;
        }
    }
}

/// Whether one name may be a slip for the other. Names with other digits, as `gpt-4` and `gpt-5`
/// have, and short ones are seldom meant alike.
fn is_slip(sought: &str, found: &str) -> bool {
    if let (Ok(a), Ok(b)) = (sought.parse::<f64>(), found.parse::<f64>()) {
        return a == b;
    }
    let (a, b) = (folded(sought), folded(found));
    let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
    let typos = usize::from(a.len().max(b.len()) >= 5);
    digits(&a) == digits(&b) && strsim::damerau_levenshtein(&a, &b) <= typos
}

/// A value that an option names.
#[derive(Clone)]
pub struct Sought {
    flag: &'static str,
    column: String,
    value: String,
    typed: TypedValue,
    nearness: Nearness,
}

impl Sought {
    pub fn new(flag: &'static str, column: &str, value: &str, typed: TypedValue) -> Self {
        let (column, value) = (column.to_owned(), value.to_owned());
        Self { flag, column, value, typed, nearness: Nearness::Nothing }
    }
}

/// Values that are sought at one step, and what all the tables of an input have shown of them.
#[derive(Clone)]
pub struct SoughtValues {
    sought: Shared<Vec<Sought>>,
}

impl SoughtValues {
    pub fn new(sought: impl Iterator<Item = Sought>) -> Self {
        let named = sought.filter(|sought| !sought.value.trim().is_empty());
        Self { sought: Shared::new(named.collect()) }
    }

    /// The step that looks through one table, unless every value has been found.
    pub fn search(&self, header: &Header) -> Result<Option<ValueSearch>> {
        let mut targets = Vec::new();
        for (place, sought) in self.sought.lock().iter().enumerate() {
            if sought.nearness != Nearness::Found
                && let Some(column) = header.find(&sought.column)?
            {
                let sought = sought.clone();
                targets.push(Target { place, column, sought, measured: HashSet::new() });
            }
        }
        Ok((!targets.is_empty()).then(|| ValueSearch { targets, all_sought: self.clone() }))
    }

    /// A note for each value that no row had, or a question if one had nearly that.
    pub fn notes(&self) -> Vec<Note> {
        self.notes_on(|_| true)
    }

    /// Those of the notes that hold even if reading was cut short before any row.
    pub fn near_misses(&self) -> Vec<Note> {
        self.notes_on(|sought| sought.nearness != Nearness::Nothing)
    }

    fn notes_on(&self, chosen: fn(&&Sought) -> bool) -> Vec<Note> {
        let mut notes = Vec::new();
        let all = self.sought.lock();
        for Sought { flag, column, value, nearness, .. } in all.iter().filter(chosen) {
            // One who names both spellings knows of both.
            let is_named =
                |name: &str| all.iter().any(|own| own.column == *column && own.value == name);
            let (flag, column, value) = (*flag, column.clone(), value.clone());
            notes.push(Note::from(match nearness.clone() {
                Nearness::Found => continue,
                Nearness::Nothing => {
                    ShapeNote::UnmatchedValue { flag, column, value, nearest: None }
                }
                Nearness::Near { is_slip: true, value: Reverse(found), .. }
                    if !is_named(&found) =>
                {
                    ShapeNote::NearMiss { flag, column, value, found }
                }
                Nearness::Near { value: Reverse(found), .. } => {
                    ShapeNote::UnmatchedValue { flag, column, value, nearest: Some(found) }
                }
            }));
        }
        notes
    }
}

#[derive(Clone)]
struct Target {
    /// Among the sought values.
    place: usize,
    column: usize,
    sought: Sought,
    measured: HashSet<Vec<u8>>,
}

impl Target {
    fn look_at(&mut self, record: Record) {
        let Sought { value, typed, nearness, .. } = &mut self.sought;
        let bytes = record.bytes(self.column);
        if typed.matches(bytes) {
            *nearness = Nearness::Found;
            return;
        }
        let is_measured = self.measured.len() < MOST_MEASURED && bytes.len() <= MOST_BYTES;
        if (is_measured || bytes.eq_ignore_ascii_case(value.as_bytes()))
            && !bytes.is_empty()
            && !self.measured.contains(bytes)
        {
            self.measured.insert(bytes.to_vec());
            let name = record.datum(self.column).name();
            nearness.improve(Nearness::Near {
                is_slip: is_slip(value, &name),
                likeness: strsim::normalized_levenshtein(&folded(value), &folded(&name)),
                value: Reverse(name),
            });
        }
    }
}

/// The step that looks for values in one thread's rows, and changes none.
#[derive(Clone)]
pub struct ValueSearch {
    targets: Vec<Target>,
    all_sought: SoughtValues,
}

impl ValueSearch {
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.targets.iter().map(|target| target.column)
    }

    pub fn has_found_all(&self) -> bool {
        self.targets.iter().all(|target| matches!(target.sought.nearness, Nearness::Found))
    }

    pub fn look_at(&mut self, record: Record) {
        for target in &mut self.targets {
            if !matches!(target.sought.nearness, Nearness::Found) {
                target.look_at(record);
            }
        }
    }

    pub fn finish(&mut self) {
        let mut sought = self.all_sought.sought.lock();
        for target in self.targets.drain(..) {
            sought[target.place].nearness.improve(target.sought.nearness);
        }
    }
}
