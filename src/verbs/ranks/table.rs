//! Rank intervals that hold together, and each level's chance of being first.

use crate::infer::ranks::{Rank, RankedGroup, Ranks};
use crate::message::words::{count, percent, share_text};
use crate::render::{
    Block, Chart, Column, Mark, Measure, Panel, Paragraph, Shown, Table, bars, row,
};
use crate::verbs::describe::heading_words;

const COLUMNS: [Column; 8] = [
    Column::text("term"),
    Column::text("level"),
    Column::number("elo"),
    Column::integer("rank"),
    Column::integer("rank_lower"),
    Column::integer("rank_upper"),
    Column::share("p_first"),
    Column::text("group"),
];

const HEADINGS: [(&str, &str); 6] = [
    ("level", ""),
    ("elo", "Elo"),
    ("rank", "rank"),
    ("interval", "could be"),
    ("bar", ""),
    ("p_first", "first in"),
];

fn range(rank: &Rank) -> Option<(f64, f64)> {
    Some((rank.best as f64, rank.worst as f64))
}

fn mark(rank: &Rank) -> Mark {
    let first = rank.first.map(|share| format!(", first in {}", share_text(share)));
    Mark {
        label: rank.level.clone(),
        estimate: rank.place as f64,
        intervals: vec![range(rank)],
        caption: format!("{} to {}{}", rank.best, rank.worst, first.unwrap_or_default()),
    }
}

fn group_words(ranked: &RankedGroup) -> String {
    match &ranked.group[..] {
        "" => heading_words(&ranked.heading),
        group => format!("{}, group {group}", heading_words(&ranked.heading)),
    }
}

pub fn table(ranks: &Ranks) -> Table {
    let basis = &ranks.basis;
    let mut table = Table::of_subject("Ranks", basis, &COLUMNS);
    let decimals = if basis.fit.scale.ten_to_one < 100.0 { 2 } else { 0 };
    let mut panels = Vec::new();
    for ranked in &ranks.groups {
        let marks: Vec<Mark> = ranked.ranks.iter().map(mark).collect();
        let mut block = Block::keyed(group_words(ranked), &HEADINGS);
        for (rank, bar) in ranked.ranks.iter().zip(bars(&marks)) {
            table.rows.push(row![
                ranked.heading.term,
                rank.level,
                rank.elo,
                rank.place,
                rank.best,
                rank.worst,
                rank.first,
                ranked.group
            ]);
            block.rows.push(vec![
                Shown::text(&rank.level),
                Shown::number(rank.elo, decimals),
                Shown::count(rank.place as f64),
                Shown::range(range(rank), 0),
                bar,
                Shown::percent(rank.first),
            ]);
        }
        table.blocks.push(block.trimmed());
        panels.push(Panel { title: group_words(ranked), reference: None, marks });
    }
    let ranges = format!(
        "With {} confidence, every true rank in a section lies in its range at once.",
        percent(basis.confidence)
    );
    table.legend.push(Paragraph::footnote("interval", ranges));
    if ranks.groups.iter().flat_map(|ranked| &ranked.ranks).any(|rank| rank.first.is_some()) {
        let refits = count(ranks.replicates, "bootstrap refit");
        let first = format!("First in is the share of {refits} that a level leads.");
        table.legend.push(Paragraph::footnote("p_first", first));
    }
    table.chart_key = table.legend.clone();
    table.chart =
        Some(Chart::Intervals { panels, measure: Measure::Rank, series: vec!["rank".to_owned()] });
    table
}
