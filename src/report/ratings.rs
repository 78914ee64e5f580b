//! The ratings, best first within each term.

use rayon::prelude::*;

use super::describe::{Elo, heading, label, limits};
use super::table::{decimals_for, fixed, row};
use super::{Block, Chart, Mark, Panel, Shown, Table, Value};
use crate::data::Side;
use crate::error::Note;
use crate::infer::{Bound, Intervals};
use crate::model::{Fit, Fitted, ReferenceGrid, Section, Status};
use crate::scale::Scale;
use crate::words::{Named, grouped, percent};

const COLUMNS: [&str; 13] = [
    "term",
    "level",
    "side",
    "elo",
    "se",
    "lower",
    "upper",
    "games",
    "wins",
    "safety",
    "worst_safety",
    "status",
    "group",
];

/// Each blue player's safety over the table's mix, and against the strongest attacker.
pub fn safeties(elo: &Elo, blue: &Section) -> Vec<[Option<f64>; 2]> {
    let (fit, levels) = (elo.fit, 0..blue.levels.len());
    let Some(t) = blue.term.filter(|_| blue.player && blue.side == Side::Blue) else {
        return vec![[None; 2]; levels.len()];
    };
    let average = || {
        ReferenceGrid::new(fit, &[(t, 0)], false)
            .safeties(&levels.clone().map(|level| vec![level]).collect::<Vec<_>>())
    };
    let worst = || {
        let red = fit.sections.iter().find(|section| {
            section.player && section.side == Side::Red && section.groups.sets.len() == 1
        })?;
        let r = red.term?;
        // With an interaction, each protocol may have its own worst attacker.
        let interacts =
            fit.terms.iter().any(|term| term.is_fitted() && term.extends(&fit.terms[r]));
        let rivals: Vec<usize> = if interacts {
            fit.terms[r].rated_levels().collect()
        } else {
            elo.order(red)[..1].to_vec()
        };
        let wanted: Vec<Vec<usize>> = levels
            .clone()
            .flat_map(|level| rivals.iter().map(move |&rival| vec![level, rival]))
            .collect();
        let found = ReferenceGrid::new(fit, &[(t, 0), (r, 0)], false).safeties(&wanted);
        let least = |each: &[Option<f64>]| {
            each.iter().try_fold(1.0f64, |least, safety| Some(least.min((*safety)?)))
        };
        Some(found.chunks(rivals.len()).map(least).collect::<Vec<_>>())
    };
    let (average, worst) = rayon::join(average, worst);
    levels.map(|level| [average[level], worst.as_ref().and_then(|worst| worst[level])]).collect()
}

/// Places each estimate and interval along one bar that spans them all.
pub fn bars(marks: &[Mark]) -> Vec<Shown> {
    let ends = |mark: &Mark| mark.intervals[0].unwrap_or((mark.estimate, mark.estimate));
    let low =
        marks.iter().map(|mark| ends(mark).0.min(mark.estimate)).fold(f64::INFINITY, f64::min);
    let high =
        marks.iter().map(|mark| ends(mark).1.max(mark.estimate)).fold(f64::NEG_INFINITY, f64::max);
    let place = |value: f64| if high > low { (value - low) / (high - low) } else { 0.5 };
    marks
        .iter()
        .map(|mark| Shown::Bar([ends(mark).0, mark.estimate, ends(mark).1].map(place)))
        .collect()
}

/// One level as a row of data, a row for reading, and a mark in the picture.
fn line(
    elo: &Elo,
    section: &Section,
    l: usize,
    (bound, [safety, worst]): (Option<Bound>, [Option<f64>; 2]),
    decimals: usize,
) -> (Vec<Value>, Vec<Shown>, Option<Mark>) {
    let level = &section.levels[l];
    let (rating, status) = (elo.rating(section, level), level.status.name());
    let (se, (lower, upper)) = (bound.map(|bound| bound.se), limits(bound).unzip());
    let (term, side) = (&section.name, section.side.name());
    let cells = row![
        term,
        level.label,
        side,
        rating,
        se,
        lower,
        upper,
        level.games,
        level.wins,
        safety,
        worst,
        status,
        level.group
    ];
    let remark = if matches!(level.status, Status::Ok | Status::Included) { "" } else { status };
    let shown = vec![
        Shown::text(label(section, level)),
        Shown::number(rating, decimals),
        Shown::range(limits(bound), decimals),
        Shown::text(""),
        Shown::count(level.games),
        Shown::percent(safety),
        Shown::percent(worst),
        Shown::text(remark),
        Shown::text(&level.group),
    ];
    let mark = rating.map(|estimate| {
        let range = bound.map_or(String::new(), |b| {
            format!(" ({} to {})", fixed(b.lower, decimals), fixed(b.upper, decimals))
        });
        let group =
            if level.group.is_empty() { String::new() } else { format!(" [{}]", level.group) };
        let caption = format!("{}{range} {remark}", fixed(estimate, decimals));
        Mark {
            label: label(section, level) + &group,
            estimate,
            intervals: vec![limits(bound)],
            caption,
        }
    });
    (cells, shown, mark)
}

fn legend(fit: &Fitted, intervals: &Intervals, scale: Scale) -> String {
    let odds = format!(
        "Higher is stronger: {} points is odds of ten to one, and each bar is a {} interval.",
        grouped(scale.ten_to_one),
        percent(intervals.confidence)
    );
    match fit.cells.layout.players(Side::Blue) {
        Some(_) => format!(
            "{odds} Safety is blue's chance to win, on average and against the strongest attacker."
        ),
        None => odds,
    }
}

impl Fit {
    /// The ratings with their intervals, which must be this fit's own: any others are left
    /// out, with a warning.
    pub fn ratings(&self, intervals: &Intervals, scale: Scale) -> Table {
        let (fit, elo) = (&*self.inner, Elo::new(&self.inner, scale));
        let foreign = intervals.check_fit(self).err();
        let blank = foreign.as_ref().map(|_| Intervals {
            fit: self.clone(),
            bounds: vec![None; fit.readout.rows()],
            notes: Vec::new(),
            ..intervals.clone()
        });
        let intervals = blank.as_ref().unwrap_or(intervals);
        let all_safeties =
            || fit.sections.iter().map(|section| safeties(&elo, section)).collect::<Vec<_>>();
        let (mut table, all_safeties) =
            rayon::join(|| Table::about(intervals, scale, "Ratings", &COLUMNS), all_safeties);
        table.add_notes(foreign.map(|error| Note::warning("foreign_intervals", error)));
        let mut panels = Vec::new();
        for (section, safeties) in fit.sections.iter().zip(all_safeties) {
            let order = elo.order(section);
            let bounds: Vec<Option<Bound>> = section
                .levels
                .iter()
                .map(|level| elo.interval(intervals, section, level))
                .collect();
            let decimals = decimals_for(bounds.iter().flatten().map(|bound| bound.width()));
            let interval = format!("{} interval", percent(intervals.confidence));
            let mut block = Block::new(
                heading(section),
                &["", "Elo", &interval, "", "games", "safety", "worst", "status", "group"],
            );
            let line = |l: usize| line(&elo, section, l, (bounds[l], safeties[l]), decimals);
            let mut marks = Vec::new();
            for (cells, shown, mark) in
                order.into_par_iter().with_min_len(256).map(line).collect::<Vec<_>>()
            {
                table.rows.push(cells);
                block.rows.push(shown);
                marks.extend(mark);
            }
            block.rows.iter_mut().zip(bars(&marks)).for_each(|(row, bar)| row[3] = bar);
            table.blocks.push(block.trimmed());
            panels.push(Panel {
                title: heading(section),
                reference: Some(elo.origin(section)),
                marks,
            });
        }
        table.legend.push(legend(fit, intervals, scale));
        table.chart = Some(Chart::Intervals {
            panels,
            axis: "Elo".to_owned(),
            series: vec![intervals.kind.name().to_owned()],
        });
        table
    }
}
