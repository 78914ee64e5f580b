//! Marking a row's games with their reviews, or with their numbers in the list of all games.

use std::collections::BTreeMap;
use std::sync::Arc;

use rand::Rng;

use super::files::{FILE, ORDER, ROW};
use super::list::{GameList, ListRequest, ListedGames};
use super::matcher::SheetMatcher;
use super::report::{MarkingFacts, MarkingReport, RowOfSheet};
use super::sheet::{DRAWN_FROM, Sheets};
use super::verdicts::{Finding, VerdictReader};
use crate::data::random::stream;
use crate::data::{Merger, Outcome, Review};
use crate::formats::datum::Datum;
use crate::message::Result;
use crate::message::topics::reviews::{ReviewError, SheetFault};
use crate::message::topics::rows::BadValue;
use crate::read::columns::Columns;
use crate::read::options::Field;
use crate::read::outcome::game::TwoReadings;
use crate::read::outcome::spec::{OutcomeForm, Spec};
use crate::read::roles::Roles;
use crate::read::row::{Parsed, Reject, Row, list_elements};
use crate::read::source::Source;
use crate::shape::projection::Pick;

/// Some games of a row, and their mark under each reading of the labels.
struct MarkedGames {
    before: f64,
    games: f64,
    marks: [u32; 2],
}

#[derive(Clone)]
enum MarkSource {
    Column(usize),
    Sheets(Arc<Sheets>, Vec<SheetMatcher>),
    /// With the columns of a row's texts.
    List(ListRequest, Vec<usize>),
}

/// One thread's marker for one table.
#[derive(Clone)]
pub struct GameMarker {
    source: MarkSource,
    verdicts: VerdictReader,
    /// The columns of the judge's verdict.
    results: Vec<usize>,
    matchup: Vec<usize>,
    /// The columns of a row's file and number, if a sheet needs them.
    place: Option<[usize; 2]>,
    order: Option<usize>,
    has_counts: bool,
    /// The rows of sheets that are about the row in hand.
    found: Vec<RowOfSheet>,
    report: MarkingReport,
}

/// The columns of `--show`, none of which may give the judge's verdict away.
fn shown_columns(
    source: &Source,
    shown: &[String],
    results: &[usize],
    fields: &[Field],
) -> Result<Vec<usize>> {
    // A tool's preset reads these to tell whether there was an answer at all.
    const TRANSCRIPTS: [&str; 3] = ["prompt", "response", "generation"];
    let header = &source.header;
    let is_result =
        |name: &str| matches!(header.find(name), Ok(Some(own)) if results.contains(&own));
    let mut columns = Vec::new();
    for (place, name) in shown.iter().enumerate() {
        let is_source = |field: &Field| {
            format!("{}.", field.path).starts_with(&format!("{name}.")) && is_result(&field.name)
        };
        let is_judged = is_result(name)
            || fields.iter().any(is_source)
            || (source.is_result(name) && !TRANSCRIPTS.contains(&&name[..]))
            || (source.logs.is_some() && name.split('.').next() == Some("scores"));
        if is_judged {
            return Err(ReviewError::VerdictShown { column: name.clone() }.into());
        }
        let in_logs = header.find(&ListRequest::column_in_logs(place))?;
        columns.push(in_logs.map_or_else(|| header.require(name), Ok)?);
    }
    Ok(columns)
}

impl GameMarker {
    /// `None` if the table's games get no marks. With no `spec`, it is a table of scored runs.
    pub fn new(
        source: &mut Source,
        options: &Columns,
        roles: &Roles,
        spec: Option<&Spec>,
        report: &MarkingReport,
    ) -> Result<Option<Self>> {
        let read = &options.read;
        if read.needs_places() {
            source.add_constant(FILE, &source.file.clone());
            let number = Pick::Number(source.header.require(FILE)?);
            source.pipeline.add_column(&mut source.header, ROW, number);
        }
        let header = &source.header;
        let side_task = Vec::from_iter(header.find("side_task_success")?);
        let results = spec.map_or(side_task, Spec::results);
        let verdicts = VerdictReader::new(source, roles, spec, &options.shape.recodes);
        let from = if let Some(request) = &read.listing {
            let shown = shown_columns(source, &request.shown, &results, &read.fields)?;
            let mut list = request.list.lock();
            list.coding = verdicts.coding.clone();
            list.task_columns =
                roles.cluster().iter().map(|&c| header.columns[c].clone()).collect();
            MarkSource::List(request.clone(), [&shown, roles.cluster()].concat())
        } else if let Some(all) = &read.sheets {
            if all.is_recoded {
                options.shape.ledger.mark("--recode");
                let column = read.reviewed.clone().unwrap_or_default();
                if header.find(&column)?.is_some_and(|own| results.contains(&own)) {
                    return Err(ReviewError::ReviewedIsJudge { column }.into());
                }
            }
            let mut matchers = Vec::new();
            report.facts.lock().key_columns.clear();
            for sheet in &all.sheets {
                let matcher = SheetMatcher::new(sheet, header, &roles.labels)?;
                report.facts.lock().key_columns.push(matcher.key_columns(sheet));
                matchers.push(matcher);
            }
            MarkSource::Sheets(Arc::clone(all), matchers)
        } else if let Some(column) = roles.reviewed {
            if results.contains(&column) {
                let column = header.columns[column].clone();
                return Err(ReviewError::ReviewedIsJudge { column }.into());
            }
            report.facts.lock().has_column = true;
            MarkSource::Column(column)
        } else {
            let mut facts = report.facts.lock();
            facts.absent = read.reviewed.as_ref().and_then(|own| header.require(own).err());
            // JSON has no key for what a record lacks, and scored runs may all be honest ones.
            if !source.is_sparse && spec.is_some() {
                let origin = source.origins.reader(header)?.number as usize;
                facts.unreviewed_tables.entry(origin).or_insert_with(|| header.name.clone());
            }
            return Ok(None);
        };
        if spec.is_some_and(|spec| matches!(spec.form, OutcomeForm::Rate(_))) {
            return Err(ReviewError::ReviewsOfRates { table: header.name.clone() }.into());
        }
        Ok(Some(Self {
            source: from,
            verdicts,
            results,
            matchup: roles.layout.corrected_apart().iter().map(|&own| roles.labels[own]).collect(),
            place: header.find(FILE)?.zip(header.find(ROW)?).map(Into::into),
            order: header.find(ORDER)?,
            has_counts: spec.is_some_and(Spec::has_counts),
            found: Vec::new(),
            report: report.clone(),
        }))
    }

    /// Those that it reads.
    pub fn columns(&self) -> Vec<usize> {
        let mut columns = match &self.source {
            MarkSource::Column(column) => vec![*column],
            MarkSource::Sheets(_, matchers) => {
                matchers.iter().flat_map(SheetMatcher::columns).collect()
            }
            MarkSource::List(_, texts) => texts.clone(),
        };
        columns.extend(self.place.into_iter().flatten().chain(self.order));
        columns
    }

    /// The column in which every row with a mark has a value, if there is one.
    pub fn telling_column(&self) -> Option<usize> {
        if let MarkSource::Column(column) = self.source { Some(column) } else { None }
    }

    /// Whether the row may get a mark. It comes before [`Self::mark`].
    pub fn concerns(&mut self, row: &Row) -> bool {
        match &mut self.source {
            MarkSource::Column(column) => !row.key(*column).is_empty(),
            MarkSource::List(..) => true,
            MarkSource::Sheets(all, matchers) => {
                self.found.clear();
                for (number, (sheet, matcher)) in all.sheets.iter().zip(matchers).enumerate() {
                    self.found.extend(matcher.find(sheet, row).iter().map(|&own| (number, own)));
                }
                !self.found.is_empty()
            }
        }
    }

    /// Whether a reviewer gave the row a verdict, where the judge left its own empty.
    #[cold]
    pub fn settles(&mut self, row: &Row) -> bool {
        let has_review = match self.source {
            MarkSource::Column(column) => !row.is_blank(column),
            MarkSource::Sheets(..) => self.concerns(row),
            MarkSource::List(..) => false,
        };
        has_review && self.results.iter().any(|&column| row.is_blank(column))
    }

    /// A review of a row that is skipped is no stray.
    pub fn left_out(&mut self, row: &Row) {
        self.concerns(row);
        for &own in &self.found {
            self.report.facts.lock().matched.entry(own).or_default();
        }
    }

    /// The row's games, divided where only some of them have a mark.
    pub fn mark(
        &mut self,
        row: &mut Row,
        mut games: Vec<TwoReadings>,
        merger: Option<&Merger>,
    ) -> Parsed<Vec<TwoReadings>> {
        let order = self.order.map_or(&[][..], |column| row.key(column));
        // A row with no result at all has one entry.
        let is_ordered = !order.is_empty() && games.len() > 1;
        if is_ordered {
            let game = |verdict: &u8| match verdict {
                b'-' => Outcome::unjudged(1.0),
                _ => Outcome { share: f64::from(*verdict == b'0'), count: 1.0 },
            };
            games = order.iter().map(game).map(TwoReadings::same).collect();
        }
        let is_unordered = self.has_counts && !is_ordered && played(&games).count() > 1;
        let [file, number] = self.place.unwrap_or_default();
        if is_unordered && self.place.is_some() {
            games = rotated(&games, row.datum(number).integer().unwrap_or(0) as u64);
        }
        let marked = match &self.source {
            &MarkSource::Column(column) => self.of_column(row, column, &games, merger)?,
            MarkSource::Sheets(all, _) => {
                self.of_sheets(row, &Arc::clone(all), &games, is_unordered, merger)
            }
            MarkSource::List(request, texts) => {
                let mut list = request.list.lock();
                list.has_counts |= is_unordered;
                listed(&mut list, row, [file, number], texts, &games).map_err(Reject::Fatal)?
            }
        };
        Ok(divided(&games, &marked))
    }

    /// `Err` if the value is no verdict.
    fn marks(
        &mut self,
        row: &mut Row,
        value: &Datum,
        merger: Option<&Merger>,
    ) -> std::result::Result<Option<[u32; 2]>, ()> {
        const MOST_VALUES: usize = 50;
        match self.verdicts.read(row, value, merger) {
            Finding::Shares(shares) => Ok(Some(shares.map(Review::mark_of))),
            Finding::Tested(share) => {
                let MarkingFacts { tested, scores, .. } = &mut *self.report.facts.lock();
                let number = |text: String| text.parse::<f64>().ok();
                scores.extend(number(row.text(self.results[0])).zip(number(value.name())));
                tested.insert(value.name());
                if tested.len() > MOST_VALUES {
                    tested.pop_last();
                }
                Ok(Some([Review::mark_of(share); 2]))
            }
            Finding::Unreviewed => Ok(None),
            Finding::Unreadable => Err(()),
        }
    }

    /// One verdict is on all of a row's identical games, and a list has one for each of a list's.
    fn of_column(
        &mut self,
        row: &mut Row,
        column: usize,
        games: &[TwoReadings],
        merger: Option<&Merger>,
    ) -> Parsed<Vec<MarkedGames>> {
        let values =
            list_elements(row.datum(column)).unwrap_or(vec![row.datum(column).into_owned()]);
        let is_one_each = values.len() == played(games).count()
            && (!self.has_counts || played(games).all(|(_, count)| count == 1.0));
        let mut spans = played(games);
        let mut marked = Vec::new();
        for value in &values {
            let span = spans.next().filter(|_| is_one_each);
            let Ok(marks) = self.marks(row, value, merger) else {
                return Err(row.fault(column, BadValue::NoReview(self.verdicts.coding.clone())));
            };
            let Some(marks) = marks else { continue };
            let (before, games) =
                span.ok_or_else(|| row.fault(column, BadValue::ReviewOfSeveral))?;
            marked.push(MarkedGames { before, games, marks });
        }
        Ok(marked)
    }

    /// A fault is the sheet's, and is told once all the games have been read.
    fn of_sheets(
        &mut self,
        row: &mut Row,
        all: &Sheets,
        games: &[TwoReadings],
        is_unordered: bool,
        merger: Option<&Merger>,
    ) -> Vec<MarkedGames> {
        let in_row: f64 = played(games).map(|(_, count)| count).sum();
        let mut verdicts: BTreeMap<u64, (RowOfSheet, [u32; 2])> = BTreeMap::new();
        for own @ (number, line) in std::mem::take(&mut self.found) {
            let sheet = &all.sheets[number];
            let entry = &sheet.rows[line];
            let (game, matched) = entry.place.map_or((1, in_row), |[_, game]| (game, 1.0));
            if game as f64 > in_row {
                continue;
            }
            let marks = self.marks(row, &entry.verdict, merger);
            let matcher = match &self.source {
                MarkSource::Sheets(_, matchers) if entry.place.is_some() => Some(&matchers[number]),
                _ => None,
            };
            let mut fault = matcher.and_then(|own| own.mismatch(sheet, line, row));
            match marks {
                Ok(None) => {}
                Ok(Some(marks)) => {
                    let ((other, its_line), its) = *verdicts.entry(game).or_insert((own, marks));
                    if its != marks {
                        let other = all.sheets[other].describe(its_line);
                        fault.get_or_insert(SheetFault::TwoVerdicts { other });
                    }
                }
                Err(()) => {
                    let (value, coding) = (entry.verdict.name(), self.verdicts.coding.clone());
                    fault.get_or_insert(SheetFault::NoVerdict { value, coding });
                }
            }
            let mut facts = self.report.facts.lock();
            *facts.matched.entry(own).or_default() += matched;
            let matchup = self.matchup.iter().map(|&column| row.text(column)).collect();
            facts.draws.add(sheet, line, matchup, matcher.map_or(&[], |own| &own.former_terms));
            if is_unordered {
                facts.of_counts += 1;
                facts.has_picked_counts |= sheet.value(line, DRAWN_FROM).is_none();
            }
            facts.faults.extend(fault.map(|fault| (own, fault)));
        }
        let marked =
            |(game, (_, marks))| MarkedGames { before: game as f64 - 1.0, games: 1.0, marks };
        verdicts.into_iter().map(marked).collect()
    }
}

/// For each entry that has any games, how many come before it, and its own.
fn played(games: &[TwoReadings]) -> impl Iterator<Item = (f64, f64)> {
    let counts = games.iter().map(|own| own.usual.count).filter(|&count| count > 0.0);
    counts.scan(0.0, |so_far, count| Some((std::mem::replace(so_far, *so_far + count), count)))
}

/// Counts do not say which of a row's games ended how. So their verdicts go round the row's places
/// from a start that its `number` fixes, and a place tells nothing of a verdict. The correction
/// holds for any such division of the games, provided that the draw went by the same one.
fn rotated(games: &[TwoReadings], number: u64) -> Vec<TwoReadings> {
    let in_row: f64 = played(games).map(|(_, count)| count).sum();
    let mut ahead = (stream(number, 0).next_u64() % in_row.max(1.0) as u64) as f64;
    let (mut first, mut last) = (Vec::new(), Vec::new());
    for both in games {
        let moved = ahead.min(both.usual.count);
        ahead -= moved;
        first.push(both.with_count(both.usual.count - moved));
        last.push(both.with_count(moved));
    }
    first.into_iter().chain(last).filter(|both| both.usual.count > 0.0).collect()
}

fn listed(
    list: &mut GameList,
    row: &Row,
    [file, number]: [usize; 2],
    texts: &[usize],
    games: &[TwoReadings],
) -> Result<Vec<MarkedGames>> {
    let name = row.text(file);
    if list.files.last() != Some(&name) {
        list.files.push(name);
    }
    let texts: Vec<String> = texts.iter().map(|&column| row.datum(column).to_string()).collect();
    let texts = list.keep(&texts)?;
    let games_in_row = played(games).map(|(_, count)| count).sum::<f64>() as u64;
    let mut marked = Vec::new();
    for (before, games) in played(games) {
        marked.push(MarkedGames { before, games, marks: [list.entries.len() as u32; 2] });
        list.entries.push(ListedGames {
            file: list.files.len() - 1,
            row: row.datum(number).integer().unwrap_or(0) as u64,
            before: before.ceil() as u64,
            // A part of a game cannot be drawn.
            games: ((before + games).floor() - before.ceil()) as u64,
            games_in_row,
            texts,
        });
    }
    Ok(marked)
}

/// `marked` must be in the order of the games.
fn divided(games: &[TwoReadings], mut marked: &[MarkedGames]) -> Vec<TwoReadings> {
    let mut parts = Vec::new();
    let mut start = 0.0;
    for both in games {
        let end = start + both.usual.count;
        let mut rest = both.usual.count;
        marked = &marked[marked.partition_point(|own| own.before + own.games <= start)..];
        for own in marked.iter().take_while(|own| own.before < end) {
            let is_within = own.before >= start && own.before + own.games <= end;
            let overlap = end.min(own.before + own.games) - start.max(own.before);
            let count = if is_within { own.games } else { overlap };
            rest -= count;
            parts.push(TwoReadings {
                usual: Outcome { count, ..both.usual }.marked(own.marks[0]),
                other: Outcome { count, ..both.other }.marked(own.marks[1]),
            });
        }
        parts.extend((rest > 0.0 || both.usual.count == 0.0).then(|| both.with_count(rest)));
        start = end;
    }
    parts
}
