//! Differences between levels, with win probabilities and adjusted p-values.

use super::describe::{ends, heading_words, title};
use super::shown::{Block, Shown, decimals_for};
use super::table::{Column, Table, Value, row};
use crate::infer::Limits;
use crate::infer::contrasts::{Contrast, Contrasts};
use crate::words::percent;

const COLUMNS: [Column; 12] = [
    Column::text("term"),
    Column::text("level"),
    Column::text("versus"),
    Column::number("difference"),
    Column::number("se"),
    Column::number("lower"),
    Column::number("upper"),
    Column::number("win_probability"),
    Column::number("p_value"),
    Column::number("p_holm"),
    Column::text("group"),
    Column::number("df"),
];

fn values(term: &str, contrast: &Contrast) -> Vec<Value> {
    let difference = &contrast.difference;
    row![
        term,
        contrast.level,
        contrast.versus,
        difference.value,
        difference.se,
        difference.lower(),
        difference.upper(),
        contrast.win_probability,
        difference.p_value,
        contrast.p_holm,
        contrast.group,
        difference.df
    ]
}

fn shown(contrast: &Contrast, decimals: usize) -> Vec<Shown> {
    vec![
        Shown::text(contrast.level),
        Shown::text(contrast.versus),
        Shown::number(contrast.difference.value, decimals),
        Shown::range(ends(contrast.difference.limits), decimals),
        Shown::percent(contrast.win_probability),
        Shown::p_value(contrast.p_holm),
        Shown::text(if contrast.clear { "*" } else { "" }),
        Shown::text(contrast.group),
    ]
}

pub fn table(contrasts: &Contrasts) -> Table {
    let basis = &contrasts.basis;
    let mut table = Table::in_elo(title("Differences", basis), basis, &COLUMNS);
    let interval = format!("{} interval", percent(basis.confidence));
    let columns = ["", "versus", "difference", &interval, "wins", "Holm p", "", "group"];
    for (heading, rows) in &contrasts.terms {
        let limits = rows.iter().filter_map(|contrast| contrast.difference.limits);
        let decimals = decimals_for(limits.map(Limits::width));
        let mut block = Block::new(heading_words(heading), &columns);
        for contrast in rows {
            table.rows.push(values(&heading.term, contrast));
            block.rows.push(shown(contrast, decimals));
        }
        table.blocks.push(block.trimmed());
    }
    table.legend.push("Wins is the chance that the difference amounts to against an otherwise equal rival. Each interval is for its own pair; * marks the differences that stand when all those of their section are tested together.".to_owned());
    table
}
