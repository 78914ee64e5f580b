//! The blocks that people see of a table.

use std::borrow::Cow;

use crate::report::{Block, Shown, Table, Value};

/// The table's own blocks, or else its rows as one block and then any appendix.
pub fn for_reading(table: &Table) -> Cow<'_, [Block]> {
    if !table.blocks.is_empty() {
        return table.blocks[..].into();
    }
    [as_block(table)].into_iter().chain(table.appendix.clone()).collect()
}

/// Enough decimals for the largest of a column's numbers, or none if all are whole.
fn column_decimals(numbers: impl Iterator<Item = f64> + Clone) -> usize {
    if numbers.clone().all(|number| number.fract() == 0.0) {
        return 0;
    }
    match numbers.map(f64::abs).fold(0.0, f64::max) {
        100.0.. => 1,
        10.0.. => 2,
        _ => 4,
    }
}

fn rounded(value: &Value, decimals: usize) -> Shown {
    match value.as_f64() {
        Some(number) if number != 0.0 && number.abs() < 5e-5 && decimals == 4 => {
            Shown::Figure(format!("{number:.1e}"))
        }
        Some(number) => Shown::number(number, decimals),
        None => Shown::text(value.as_str().unwrap_or_default()),
    }
}

/// The rows as they are, rounded for reading.
pub fn as_block(table: &Table) -> Block {
    let numbers = |column: usize| table.rows.iter().filter_map(move |row| row[column].as_f64());
    let decimals: Vec<usize> =
        (0..table.columns.len()).map(|column| column_decimals(numbers(column))).collect();
    let shown = |row: &Vec<Value>| {
        row.iter().zip(&decimals).map(|(value, &decimals)| rounded(value, decimals)).collect()
    };
    let rows = table.rows.iter().map(shown).collect();
    Block { heading: String::new(), columns: table.columns.clone(), rows }
}
