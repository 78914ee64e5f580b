//! JSON objects to rows of the wanted columns. Everything else in them is only passed over.

use hashbrown::HashMap;
use jiter::{Jiter, JiterResult, JsonValue, Peek};
use serde_json::Value;

use super::cursor::JsonCursor;
use super::outline::{Outline, is_hollow};
use super::values::{child, datum, next_value, owned};
use crate::data::Span;
use crate::formats::datum::Datum;
use crate::formats::findings::Findings;
use crate::formats::record::{Record, RecordSink};
use crate::message::Result;

/// A key of the records, with the wanted columns at it and below it.
struct WantedMember<'a> {
    key: &'a str,
    own: Option<usize>,
    below: Vec<usize>,
    /// All the paths below it, wanted or not.
    outline: Outline,
}

pub struct Picker<'a> {
    paths: &'a [Vec<String>],
    wanted: &'a [usize],
    members: Vec<WantedMember<'a>>,
    places: HashMap<&'a str, usize>,
}

/// One record at a time.
pub struct PickedRow<'a> {
    picker: &'a Picker<'a>,
    data: Vec<u8>,
    spans: Vec<Span>,
    /// The last record's members in its order, which is most likely that of the next.
    order: Vec<usize>,
    /// Whether a record had something under a key, at any depth, that is in no path.
    pub has_new_key: bool,
}

impl<'a> Picker<'a> {
    pub fn new(paths: &'a [Vec<String>], wanted: &'a [usize]) -> Self {
        let mut members = Vec::new();
        let mut places = HashMap::new();
        for path in paths {
            let place = *places.entry(&path[0][..]).or_insert_with(|| {
                members.push(WantedMember {
                    key: &path[0],
                    own: None,
                    below: Vec::new(),
                    outline: Outline::default(),
                });
                members.len() - 1
            });
            members[place].outline.add_path(&path[1..]);
        }
        for &column in wanted {
            let member = &mut members[places[&paths[column][0][..]]];
            match paths[column].len() {
                1 => member.own = Some(column),
                _ => member.below.push(column),
            }
        }
        Self { paths, wanted, members, places }
    }

    pub fn row(&self) -> PickedRow<'_> {
        let spans = vec![Span::default(); self.paths.len()];
        PickedRow { picker: self, data: Vec::new(), spans, order: Vec::new(), has_new_key: false }
    }

    /// Gives the sink every record, in order.
    pub fn scan(
        &self,
        cursor: &mut JsonCursor,
        sink: &mut impl RecordSink,
        findings: &mut Findings,
    ) -> Result<()> {
        let mut row = self.row();
        while cursor.next_record()? {
            let line = cursor.line();
            cursor.parse(|parser| row.read(parser))?;
            sink.record(row.record(line), findings)?;
        }
        Ok(())
    }
}

impl PickedRow<'_> {
    pub fn read(&mut self, parser: &mut Jiter) -> JiterResult<()> {
        let picker = self.picker;
        self.data.clear();
        for &column in picker.wanted {
            self.spans[column] = Span::default();
        }
        let mut next_key = parser.next_object()?;
        let mut place = 0;
        while let Some(key) = next_key {
            match self.find(key, place).map(|member| &picker.members[member]) {
                None => self.has_new_key |= !is_hollow(&next_value(parser)?),
                Some(member) => self.read_member(member, parser)?,
            }
            place += 1;
            next_key = parser.next_key()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn read_member(&mut self, member: &WantedMember, parser: &mut Jiter) -> JiterResult<()> {
        let peek = parser.peek()?;
        if !member.outline.surely_covers(peek) {
            if member.own.is_none() && member.below.is_empty() {
                self.has_new_key |= !member.outline.covers(parser, peek)?;
                return Ok(());
            }
            self.has_new_key |= !member.outline.covers(&mut parser.clone(), peek)?;
        }
        match member.own {
            _ if !member.below.is_empty() => self.set_all(member, &next_value(parser)?),
            Some(column) => self.read_cell(column, parser, peek)?,
            None => parser.known_skip(peek)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn read_cell(&mut self, column: usize, parser: &mut Jiter, peek: Peek) -> JiterResult<()> {
        match peek {
            Peek::String => self.set(column, &Datum::text(parser.known_str()?)),
            other => match parser.known_value(other)? {
                JsonValue::Bool(yes) => self.set(column, &Datum::Bool(yes)),
                JsonValue::Int(integer) => self.set(column, &Datum::Integer(integer)),
                value => self.set(column, &datum(&owned(&value))),
            },
        }
        Ok(())
    }

    #[inline(always)]
    pub fn record(&self, line: u64) -> Record<'_> {
        Record::new(line, &self.data, &self.spans)
    }

    #[inline(always)]
    fn set(&mut self, column: usize, datum: &Datum) {
        let start = self.data.len();
        datum.encode(&mut self.data);
        self.spans[column] = Span { start, end: self.data.len() };
    }

    fn set_all(&mut self, member: &WantedMember, value: &Value) {
        for &column in member.own.iter().chain(&member.below) {
            let path = &self.picker.paths[column][1..];
            let found = path.iter().try_fold(value, |at, key| child(at, key));
            self.set(column, &found.map(datum).unwrap_or_default());
        }
    }

    /// The member whose key stands at this place in the record.
    #[inline(always)]
    fn find(&mut self, key: &str, place: usize) -> Option<usize> {
        let guess = self.order.get(place).copied();
        if guess.is_some_and(|member| self.picker.members[member].key == key) {
            return guess;
        }
        let member = *self.picker.places.get(key)?;
        self.order.resize(self.order.len().max(place + 1), member);
        self.order[place] = member;
        Some(member)
    }
}
