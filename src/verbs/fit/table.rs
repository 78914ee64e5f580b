//! The ratings, best first within each term.

use rayon::prelude::*;

use crate::data::Side;
use crate::infer::elo::{Meaning, label};
use crate::infer::{Limits, Rating, Ratings};
use crate::message::words::{Named, fixed, grouped, percent};
use crate::model::Status;
use crate::render::{
    Block, Chart, Column, Mark, Measure, Panel, Shown, Table, Value, bars, decimals_for, row,
};
use crate::verbs::describe::{ends, heading_words};

const COLUMNS: [Column; 16] = [
    Column::text("term"),
    Column::text("level"),
    Column::text("side"),
    Column::number("elo"),
    Column::number("se"),
    Column::number("lower"),
    Column::number("upper"),
    Column::number("games"),
    Column::number("wins"),
    Column::number("safety"),
    Column::number("worst_safety"),
    Column::text("status"),
    Column::text("group"),
    Column::number("df"),
    Column::number("worst_observed"),
    Column::text("worst_attacker"),
];

fn values(rating: &Rating) -> Vec<Value> {
    row![
        rating.term,
        rating.level,
        rating.side,
        rating.elo,
        rating.se,
        rating.lower,
        rating.upper,
        rating.games,
        rating.wins,
        rating.safety,
        rating.worst_safety,
        rating.status(),
        rating.group,
        rating.df,
        rating.worst_observed,
        rating.worst_attacker
    ]
}

fn remark(rating: &Rating) -> &'static str {
    if matches!(rating.status, Status::Ok | Status::Included) { "" } else { rating.status() }
}

fn shown(rating: &Rating, decimals: usize, bar: Option<Shown>) -> Vec<Shown> {
    vec![
        Shown::text(label(&rating.term, &rating.level)),
        Shown::number(rating.elo, decimals),
        Shown::range(ends(rating.limits()), decimals),
        bar.unwrap_or_else(|| Shown::text("")),
        Shown::count(rating.games),
        Shown::percent(rating.safety),
        Shown::percent(rating.worst_observed),
        Shown::text(remark(rating)),
        Shown::text(&rating.group),
        Shown::text(rating.worst_attacker.clone().unwrap_or_default()),
    ]
}

pub fn mark(rating: &Rating, decimals: usize) -> Option<Mark> {
    let estimate = rating.elo?;
    let range = rating.limits().map_or(String::new(), |limits| {
        format!(" ({} to {})", fixed(limits.lower, decimals), fixed(limits.upper, decimals))
    });
    let mut name = label(&rating.term, &rating.level).to_owned();
    if !rating.group.is_empty() {
        name += &format!(" [{}]", rating.group);
    }
    Some(Mark {
        label: name,
        estimate,
        intervals: vec![ends(rating.limits())],
        caption: format!("{}{range} {}", fixed(estimate, decimals), remark(rating)),
    })
}

fn legend(ratings: &Ratings) -> String {
    let mut legend = format!(
        "Higher is stronger: {} points is odds of ten to one, and each rating has its {} interval.",
        grouped(ratings.basis.fit.scale.ten_to_one),
        percent(ratings.basis.confidence)
    );
    if ratings.terms.iter().any(|(heading, _)| heading.meaning == Meaning::Players(Side::Blue)) {
        legend += " Safety is blue's predicted chance to win, on average. Worst is the least that it really won against one attacker.";
        if !ratings.pooled.is_empty() {
            legend += &format!(" That takes every {} together.", ratings.pooled.join(" and "));
        }
        if ratings.counts_unjudged {
            legend += " Games with no verdict count as lost there.";
        }
    }
    legend
}

pub fn table(ratings: &Ratings) -> Table {
    let basis = &ratings.basis;
    let mut table = Table::of_subject("Ratings", basis, &COLUMNS);
    table.rows = ratings.rows.par_iter().with_min_len(256).map(values).collect();
    let interval = format!("{} interval", percent(basis.confidence));
    let columns = [
        ("level", ""),
        ("elo", "Elo"),
        ("interval", &interval[..]),
        ("bar", ""),
        ("games", "games"),
        ("safety", "safety"),
        ("worst_observed", "worst"),
        ("status", "status"),
        ("group", "group"),
        ("worst_attacker", "against"),
    ];
    let mut panels = Vec::new();
    for (heading, rows) in &ratings.terms {
        let rows = &ratings.rows[rows.clone()];
        let decimals = decimals_for(rows.iter().filter_map(Rating::limits).map(Limits::width));
        let marks: Vec<Mark> =
            rows.par_iter().with_min_len(256).filter_map(|row| mark(row, decimals)).collect();
        // Levels with no rating have no mark, and come last.
        let bars = bars(&marks);
        let line = |(i, row): (usize, &Rating)| shown(row, decimals, bars.get(i).cloned());
        let mut block = Block::keyed(heading_words(heading), &columns);
        block.rows = rows.par_iter().enumerate().with_min_len(256).map(line).collect();
        table.blocks.push(block.trimmed());
        panels.push(Panel {
            title: heading_words(heading),
            reference: Some(heading.origin),
            marks,
        });
    }
    table.legend.push(legend(ratings).into());
    table.shares = &["safety", "worst_safety", "worst_observed"];
    table.chart_key.push(format!("Dots are ratings, and lines their {interval}s.").into());
    if ratings.rows.iter().any(|rating| rating.status == Status::Separated) {
        table.chart_key.push(
            "Separated: the games set no limit on one side, so the rating is a cautious stand-in."
                .into(),
        );
    }
    if ratings.rows.iter().any(|rating| !rating.group.is_empty()) {
        table.chart_key.push("Levels can be compared only within the group in brackets.".into());
    }
    table.chart = Some(Chart::Intervals {
        panels,
        measure: Measure::Elo,
        series: vec![basis.kind.name().to_owned()],
    });
    table
}
