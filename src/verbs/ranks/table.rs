//! Rank intervals that hold together, and each level's chance of being first.

use crate::infer::ranks::{Rank, RankedGroup, Ranks};
use crate::message::words::{count, percent, share_text};
use crate::render::{
    Block, Chart, KeyedCell, Mark, Measure, Panel, Paragraph, Shown, Table, bars, columns,
};
use crate::verbs::describe::heading_words;

columns! {
    const COLUMNS;
    fn values(ranked: &RankedGroup, rank: &Rank) {
        text "term" = ranked.heading.term,
        text "level" = rank.level,
        number "elo" = rank.elo,
        integer "rank" = rank.place,
        integer "rank_lower" = rank.best,
        integer "rank_upper" = rank.worst,
        share "p_first" = rank.first,
        text "group" = ranked.group,
    }
}

fn range(rank: &Rank) -> Option<(f64, f64)> {
    Some((rank.best as f64, rank.worst as f64))
}

fn shown(rank: &Rank, decimals: usize, bar: Shown) -> Vec<KeyedCell<'static>> {
    vec![
        ("level", "", Shown::text(&rank.level)),
        ("elo", "Elo", Shown::number(rank.elo, decimals)),
        ("rank", "rank", Shown::count(rank.place as f64)),
        ("interval", "could be", Shown::range(range(rank), 0)),
        ("bar", "", bar),
        ("p_first", "first in", Shown::percent(rank.first)),
    ]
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
    let mut table = Table::of_subject("Ranks", basis, COLUMNS);
    let decimals = if basis.fit.scale.ten_to_one < 100.0 { 2 } else { 0 };
    let mut panels = Vec::new();
    for ranked in &ranks.groups {
        let marks: Vec<Mark> = ranked.ranks.iter().map(mark).collect();
        table.rows.extend(ranked.ranks.iter().map(|rank| values(ranked, rank)));
        let with_bars = ranked.ranks.iter().zip(bars(&marks));
        let cells = with_bars.map(|(rank, bar)| shown(rank, decimals, bar));
        table.blocks.push(Block::of_keyed_cells(group_words(ranked), cells));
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
    table.chart = Some(Chart::intervals(panels, Measure::Rank));
    table
}
