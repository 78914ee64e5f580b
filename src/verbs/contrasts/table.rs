//! Differences between levels, with win probabilities and adjusted p-values.

use hashbrown::HashMap;

use crate::infer::Limits;
use crate::infer::contrasts::{Contrast, Contrasts};
use crate::message::topics::output::LegendAdvice;
use crate::message::words::{fixed, percent};
use crate::render::{
    Block, Cell, Chart, Column, LongRows, Mark, Measure, Panel, Paragraph, Shown, Table, Value,
    decimals_for,
};
use crate::verbs::describe::{ends, heading_words};

const COLUMNS: [Column; 12] = [
    Column::text("term"),
    Column::text("level"),
    Column::text("versus"),
    Column::number("difference"),
    Column::number("se"),
    Column::number("lower"),
    Column::number("upper"),
    Column::share("win_probability"),
    Column::number("p_value"),
    Column::number("p_holm"),
    Column::text("group"),
    Column::number("df"),
];

const STARS: &str = "Each interval is for its own pair; * marks the differences that stand when all those of their section are tested together, unless the two levels' own games reverse the order.";

const BY_CHANCE: &str =
    "Nothing here allows for the number of categories, so among many some stars will be chance.";

/// A row in less room than its values take. A number that is missing is not a number.
struct PackedContrast {
    /// The term, level, rival and group.
    names: [Value; 4],
    numbers: [f64; 8],
}

impl PackedContrast {
    fn values(&self) -> Vec<Value> {
        let [term, level, versus, group] = self.names.clone();
        let [numbers @ .., df] = self.numbers.map(|number| number.value());
        [term, level, versus].into_iter().chain(numbers).chain([group, df]).collect()
    }
}

fn rows(contrasts: &Contrasts) -> LongRows {
    let mut texts: HashMap<&str, Value> = HashMap::new();
    let mut packed = Vec::new();
    for (heading, rows) in &contrasts.terms {
        packed.reserve_exact(rows.len());
        for contrast in rows {
            let difference = &contrast.difference;
            let names = [&heading.term[..], contrast.level, contrast.versus, contrast.group];
            let numbers = [
                difference.value,
                difference.se,
                difference.lower(),
                difference.upper(),
                contrast.win_probability,
                difference.p_value,
                contrast.p_holm,
                difference.df,
            ];
            packed.push(PackedContrast {
                names: names.map(|text| texts.entry(text).or_insert_with(|| text.value()).clone()),
                numbers: numbers.map(|number| number.unwrap_or(f64::NAN)),
            });
        }
    }
    LongRows::new(move |sink| packed.iter().try_for_each(|row| sink(row.values())))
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

fn mark(contrast: &Contrast, decimals: usize) -> Option<Mark> {
    let estimate = contrast.difference.value?;
    let limits = ends(contrast.difference.limits);
    let range = limits.map(|(lower, upper)| {
        format!(" ({} to {})", fixed(lower, decimals), fixed(upper, decimals))
    });
    let star = if contrast.clear { " *" } else { "" };
    Some(Mark {
        label: format!("{} less {}", contrast.level, contrast.versus),
        estimate,
        intervals: vec![limits],
        caption: format!("{}{}{star}", fixed(estimate, decimals), range.unwrap_or_default()),
    })
}

pub fn table(contrasts: &Contrasts) -> Table {
    let basis = &contrasts.basis;
    let mut table = Table::of_subject("Differences", basis, &COLUMNS);
    table.set_rows(contrasts.terms.iter().map(|(_, rows)| rows.len()).sum(), rows(contrasts));
    table.across_categories = Some(Paragraph::advising(BY_CHANCE, LegendAdvice::CompareCategories));
    if table.long.is_some() {
        return table;
    }
    let interval = format!("{} interval", percent(basis.confidence));
    let columns = [
        ("level", ""),
        ("versus", "versus"),
        ("difference", "difference"),
        ("interval", &interval[..]),
        ("win_probability", "wins"),
        ("p_holm", "Holm p"),
        ("clear", ""),
        ("group", "group"),
    ];
    let mut panels = Vec::new();
    for (heading, rows) in &contrasts.terms {
        let limits = rows.iter().filter_map(|contrast| contrast.difference.limits);
        let decimals = decimals_for(limits.map(Limits::width));
        let mut block = Block::keyed(heading_words(heading), &columns);
        block.rows.extend(rows.iter().map(|contrast| shown(contrast, decimals)));
        table.blocks.push(block.trimmed());
        let marks = rows.iter().filter_map(|contrast| mark(contrast, decimals)).collect();
        panels.push(Panel { title: heading_words(heading), reference: Some(0.0), marks });
    }
    let wins =
        "Wins is the difference as a chance: that of winning one game with this lead in Elo.";
    table.legend =
        vec![Paragraph::footnote("win_probability", wins), Paragraph::footnote("clear", STARS)];
    table.chart_key.push(STARS.into());
    let series = vec!["interval".to_owned()];
    table.chart = Some(Chart::Intervals { panels, measure: Measure::EloGap, series });
    table
}
