//! What people see of a table: its blocks, or the columns and parts of a picture that `--show` asks for.

use std::borrow::Cow;

use super::digits::{push_fixed, push_two_digits};
use crate::message::topics::output::OutputError;
use crate::message::words::{each_once, folded};
use crate::message::{Error, Metric, Result};
use crate::render::{Block, Chart, Kind, Measure, Paragraph, Shown, Table, Value};

/// The table's own blocks, or else its rows as one block and then any appendix.
pub fn for_reading(table: &Table) -> Cow<'_, [Block]> {
    if !table.blocks.is_empty() {
        return table.blocks[..].into();
    }
    [as_block(table)].into_iter().chain(table.appendix.clone()).collect()
}

/// The same without bars, which only a terminal and the report draw.
pub fn for_documents(table: &Table) -> Vec<Block> {
    for_reading(table).iter().map(Block::without_bars).collect()
}

/// What some numbers of a column are like.
#[derive(Clone, Copy, Default)]
struct Magnitude {
    largest: f64,
    has_fraction: bool,
}

/// For each column, enough decimals for the largest of its numbers, or none if all are whole.
pub fn decimals(table: &Table) -> Vec<usize> {
    let magnitudes = |rows: &[Vec<Value>]| {
        let mut magnitudes = vec![Magnitude::default(); table.columns.len()];
        for row in rows {
            for (magnitude, value) in magnitudes.iter_mut().zip(row) {
                let number = value.as_f64().unwrap_or(0.0);
                magnitude.largest = magnitude.largest.max(number.abs());
                magnitude.has_fraction = magnitude.has_fraction || number.fract() != 0.0;
            }
        }
        magnitudes
    };
    let mut all = magnitudes(&[]);
    // Only what takes the magnitudes can fail, and this does not.
    drop(table.map_batches(magnitudes, |magnitudes| {
        for (all, own) in all.iter_mut().zip(magnitudes) {
            all.largest = all.largest.max(own.largest);
            all.has_fraction |= own.has_fraction;
        }
        Ok(())
    }));
    let of_column = |Magnitude { largest, has_fraction }| match largest {
        _ if !has_fraction => 0,
        100.0.. => 1,
        10.0.. => 2,
        _ => 4,
    };
    all.into_iter().map(of_column).collect()
}

/// Appends a value as people read it.
pub fn push_rounded(out: &mut String, value: &Value, decimals: usize) {
    match value.as_f64() {
        Some(number) if number != 0.0 && number.abs() < 5e-5 && decimals == 4 => {
            push_two_digits(out, number);
        }
        Some(number) if number.is_finite() => push_fixed(out, number, decimals),
        _ => out.push_str(match value {
            Value::Bool(true) => "yes",
            Value::Bool(false) => "no",
            other => other.as_str().unwrap_or_default(),
        }),
    }
}

fn rounded(value: &Value, decimals: usize) -> Shown {
    let mut text = String::new();
    push_rounded(&mut text, value, decimals);
    if value.as_f64().is_some() { Shown::Figure(text) } else { Shown::Text(text) }
}

/// The rows as they are, rounded for reading.
pub fn as_block(table: &Table) -> Block {
    let decimals = decimals(table);
    let shown = |(value, &decimals)| rounded(value, decimals);
    let rows = table.rows().map(|row| row.iter().zip(&decimals).map(shown).collect()).collect();
    Block { heading: String::new(), columns: table.columns.clone(), rows, keys: Vec::new() }
}

/// What a column of safety is called when it holds attack success. A lower limit becomes an upper one.
fn asr_name(name: &str) -> String {
    let name = match (name.strip_suffix("lower"), name.strip_suffix("upper")) {
        (Some(start), _) => format!("{start}upper"),
        (_, Some(start)) => format!("{start}lower"),
        _ => name.to_owned(),
    };
    if name.contains("safety") { name.replace("safety", "asr") } else { format!("asr_{name}") }
}

/// The table with attack success in each column of safety, for where people see its rows.
pub fn as_attack_success(table: &Table) -> Table {
    let mut turned = table.clone();
    for (name, kind) in turned.columns.iter_mut().zip(&table.kinds) {
        if matches!(kind, Kind::Safety | Kind::SafetyGap) {
            *name = asr_name(name);
        }
    }
    let turn = |(value, kind): (&Value, &Kind)| match (value.as_f64(), kind) {
        (Some(safety), Kind::Safety) => Value::Number(Metric::AttackSuccess.share(safety)),
        (Some(gap), Kind::SafetyGap) => Value::Number(Metric::AttackSuccess.gap(gap)),
        _ => value.clone(),
    };
    let kinds = table.kinds.clone();
    turned.fill_from(table, move |row| row.iter().zip(&kinds).map(turn).collect());
    turned
}

/// The paragraphs that go with the table's columns. Footnotes that follow each other run together.
pub fn captions(table: &Table, paragraphs: &[Paragraph]) -> Vec<String> {
    let is_kept = |own: &&Paragraph| own.column.is_none_or(|key| in_blocks(table, key));
    let kept: Vec<&Paragraph> = paragraphs.iter().filter(is_kept).collect();
    let runs = kept.chunk_by(|a, b| a.column.is_some() && b.column.is_some());
    runs.map(|run| Vec::from_iter(run.iter().map(|own| &own[..])).join(" ")).collect()
}

/// The keys of the columns without which a row cannot be read.
const ALWAYS_FIRST: [&str; 3] = ["versus", "budget", "tries"];
const ALWAYS_LAST: [&str; 2] = ["status", "group"];

fn is_called(name: &str, known: &str) -> bool {
    !known.is_empty() && folded(name) == folded(known)
}

/// The block's columns that have this key, or else this heading.
fn places(block: &Block, name: &str) -> Vec<usize> {
    let columns = 0..block.columns.len();
    let has_key = |&column: &usize| block.keys.get(column).is_some_and(|key| is_called(name, key));
    if columns.clone().any(|column| has_key(&column)) {
        return columns.filter(has_key).collect();
    }
    columns.filter(|&column| is_called(name, &block.columns[column])).collect()
}

fn in_blocks(table: &Table, name: &str) -> bool {
    table.blocks.iter().any(|block| !places(block, name).is_empty())
}

fn csv_column(table: &Table, name: &str) -> Option<usize> {
    let find = |name: &str| table.columns.iter().position(|known| is_called(name, known));
    find(name).or_else(|| table.metric.pick(None, find(&asr_name(name))))
}

fn unknown(table: &Table, name: &str) -> Error {
    let keys = table.blocks.iter().flat_map(|block| block.keys.iter().copied());
    let known = each_once(keys.map(str::to_owned).chain(table.columns.clone()));
    OutputError::NoColumnToShow { name: name.to_owned(), known }.into()
}

/// A value of the CSV as people see it.
fn cell(table: &Table, column: usize, value: &Value, decimals: &[usize]) -> Shown {
    let (name, kind) = (&table.columns[column], table.kinds[column]);
    let is_share = matches!(kind, Kind::Share | Kind::Safety | Kind::SafetyGap);
    let Some(share) = value.as_f64().filter(|_| is_share) else {
        return rounded(value, decimals[column]);
    };
    let metric = if kind == Kind::Share { Metric::Safety } else { table.metric };
    if name.ends_with(metric.pick("lower", "upper")) {
        // The bound that can be claimed, which this turns back into one on safety.
        return Shown::Figure(metric.bound(metric.share(share)));
    }
    Shown::percent(share)
}

/// The block with these columns, and those without which its rows cannot be read. `None` if it has
/// none of them.
fn chosen(block: &Block, names: &[String]) -> Option<Block> {
    let asked: Vec<usize> = names.iter().flat_map(|name| places(block, name)).collect();
    let keyed = |key: &&str| block.keys.iter().position(|known| known == key);
    let first = [0].into_iter().chain(ALWAYS_FIRST.iter().filter_map(keyed));
    let first = first.filter(|column| !asked.contains(column));
    let kept = each_once(first.chain(asked.clone()).chain(ALWAYS_LAST.iter().filter_map(keyed)));
    let of_row = |row: &Vec<Shown>| kept.iter().map(|&column| row[column].clone()).collect();
    (!asked.is_empty()).then(|| Block {
        heading: block.heading.clone(),
        columns: kept.iter().map(|&column| block.columns[column].clone()).collect(),
        keys: kept.iter().map(|&column| *block.keys.get(column).unwrap_or(&"")).collect(),
        rows: block.rows.iter().map(of_row).collect(),
    })
}

/// A column of the CSV can join the blocks only if their rows are the same, one for one.
fn chosen_blocks(table: &Table, mut names: Vec<String>) -> Vec<Block> {
    let decimals = decimals(table);
    let mut blocks = table.blocks.clone();
    for name in names.iter_mut().filter(|name| !in_blocks(table, name)) {
        let Some(column) = csv_column(table, name) else { continue };
        name.clone_from(&table.columns[column]);
        let mut cells = table.rows().map(|row| cell(table, column, &row[column], &decimals));
        for block in blocks.iter_mut().filter(|block| !block.columns.contains(name)) {
            block.columns.push(name.clone());
            block.rows.iter_mut().for_each(|row| row.extend(cells.next()));
        }
    }
    blocks.iter().filter_map(|block| chosen(block, &names)).collect()
}

/// The columns that `interval` stands for where none has that key: the limits, or else every kind.
fn with_intervals_named(table: &Table, names: &[String]) -> Vec<String> {
    let is_known = |name: &&str| in_blocks(table, name) || csv_column(table, name).is_some();
    let choices: [&[&str]; 3] =
        [&["interval"], &["lower", "upper"], &["wald", "robust", "bootstrap", "clustered"]];
    let known =
        choices.iter().map(|choice| Vec::from_iter(choice.iter().copied().filter(is_known)));
    let limits = known.into_iter().find(|known| !known.is_empty()).unwrap_or(vec!["interval"]);
    let spelt = names.iter().flat_map(|name| {
        if is_called(name, "interval") { limits.clone() } else { vec![&name[..]] }
    });
    spelt.map(str::to_owned).collect()
}

/// The table with only these columns for people.
pub fn only_columns(table: &Table, names: &[String]) -> Result<Table> {
    let names = &with_intervals_named(table, names);
    let is_shown = |name: &String| in_blocks(table, name);
    let is_unknown = |name: &&String| !is_shown(name) && csv_column(table, name).is_none();
    if let Some(name) = names.iter().find(is_unknown) {
        return Err(unknown(table, name));
    }
    let shown_rows: usize = table.blocks.iter().map(|block| block.rows.len()).sum();
    let is_row_for_row = !table.blocks.is_empty()
        && shown_rows == table.rows.len()
        && table.blocks.iter().all(|block| {
            block.keys.first().is_some_and(|key| csv_column(table, key).is_some())
                && block.keys.first() != block.keys.last()
        });
    if is_row_for_row || names.iter().all(is_shown) {
        return Ok(Table { blocks: chosen_blocks(table, names.clone()), ..table.clone() });
    }
    let place = |name: &String| {
        csv_column(table, name).ok_or_else(|| {
            OutputError::ColumnBesideCsv { name: name.clone(), known: table.columns.clone() }.into()
        })
    };
    let mut places: Vec<usize> = names.iter().map(place).collect::<Result<_>>()?;
    let is_name = |&column: &usize| table.kinds[column] == Kind::Text;
    if !places.iter().any(is_name) {
        places.splice(..0, (0..table.kinds.len()).take_while(is_name));
    }
    let mut narrow = table.with_columns(&places);
    if narrow.long.is_none() {
        let decimals = decimals(table);
        let shown = |row: &[Value]| {
            places.iter().map(|&column| cell(table, column, &row[column], &decimals)).collect()
        };
        let mut blocks = for_reading(&narrow).into_owned();
        blocks[0].rows = table.rows().map(shown).collect();
        narrow.blocks = blocks;
    }
    Ok(narrow)
}

/// The parts of a picture that have one of these names, unless none has.
pub fn only_parts(chart: &Chart, names: &[String]) -> Option<Chart> {
    let is_asked = |key: &str| names.iter().any(|name| is_called(name, key));
    match chart {
        Chart::Grid(grid) => {
            let mut grid = grid.clone();
            grid.layers.retain(|layer| is_asked(layer.key));
            (!grid.layers.is_empty()).then_some(Chart::Grid(grid))
        }
        Chart::Several(charts) => {
            let is_kept = |chart: &&Chart| match chart {
                Chart::Frontier { .. } => is_asked("usefulness") || is_asked("frontier"),
                Chart::Intervals { measure: Measure::UsefulnessGap, .. } => is_asked("usefulness"),
                Chart::Bands { .. } => is_asked("budget"),
                _ => ["safety", "asr", "lower", "difference", "interval"].into_iter().any(is_asked),
            };
            let kept: Vec<Chart> = charts.iter().filter(is_kept).cloned().collect();
            (!kept.is_empty()).then_some(Chart::Several(kept))
        }
        Chart::Intervals { .. } => is_asked("interval").then(|| chart.clone()),
        _ => None,
    }
}
