//! Everything that is reported, term by term, each level with its status and group.

use rayon::prelude::*;

use super::conventions;
use super::groups::{self, Groups};
use super::options::Anchor;
use super::readout::Readout;
use super::structure::Structure;
use super::terms::{Role, Term};
use crate::data::{Cells, Side};
use crate::error::{Error, Result, require};
use crate::solve::{Counts, Sparse};
use crate::words::{quoted, suggestion};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    Anchor,
    Separated,
    Included,
    Unrated,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Anchor => "anchor",
            Self::Separated => "separated",
            Self::Included => "included",
            Self::Unrated => "unrated",
        }
    }

    pub fn has_interval(self) -> bool {
        !matches!(self, Self::Anchor | Self::Unrated)
    }
}

#[derive(Clone, Debug)]
pub struct Level {
    pub label: String,
    /// The level's row of the readout.
    pub row: usize,
    pub games: f64,
    pub wins: f64,
    pub status: Status,
    pub group: String,
}

/// A term, or the advantage, the covariates or the tie parameter.
#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub side: Side,
    pub player: bool,
    pub term: Option<usize>,
    pub levels: Vec<Level>,
    pub groups: Groups,
}

pub struct Inputs<'a> {
    pub cells: &'a Cells,
    pub terms: &'a [Term],
    pub structure: &'a Structure,
    /// Without sampling weights.
    pub counts: &'a Counts,
    pub held: &'a [bool],
    pub null: &'a [Sparse],
    /// By parameter, or empty.
    pub separated: &'a [bool],
    pub private_opponents: bool,
}

impl Inputs<'_> {
    /// Also adds the rows of included terms to the readout, and anchors it.
    pub fn sections(&self, readout: &mut Readout, anchor: Option<&Anchor>) -> Result<Vec<Section>> {
        let params = self.structure.design.params;
        let mut definitions = conventions::definitions(self.terms, params)?;
        let rows_of = |t: usize| match self.terms[t].role {
            Role::Included(players) => {
                self.add_means(&mut definitions, t, players);
                self.add_means(readout, t, players)
            }
            _ => self.terms[t].params.clone(),
        };
        let rows: Vec<Vec<usize>> = (0..self.terms.len()).map(rows_of).collect();
        let probes =
            [1, 2].map(|number| definitions.apply(&groups::probe(self.null, params, number)));
        if let Some(anchor) = anchor {
            let players = self.terms.iter().filter(|term| term.player && term.is_fitted());
            let targets: Vec<usize> = players.flat_map(Term::rated_params).collect();
            readout.add_to(&targets, &[(self.anchored_param(anchor)?, -1.0)]);
        }
        // A row that ignores two arbitrary vectors ignores every θ: it is fixed by definition.
        let axes: Vec<Sparse> = (0..params).map(|param| vec![(param, 1.0)]).collect();
        let responses = [3, 4].map(|number| readout.apply(&groups::probe(&axes, params, number)));
        let status = |row: usize| match row {
            _ if responses.iter().all(|response| response[row].abs() < 1e-9) => Status::Anchor,
            _ if row >= params => Status::Included,
            _ => self.status(row),
        };

        let mut sections = Vec::new();
        let records: Vec<_> = self.terms.par_iter().map(|term| term.records(self.counts)).collect();
        for (t, term) in self
            .terms
            .iter()
            .enumerate()
            .filter(|(_, term)| matches!(term.role, Role::Fitted | Role::Included(_)))
        {
            let level = |(l, (games, wins)): (usize, (f64, f64))| {
                let (label, row) = (term.labels[l].clone(), rows[t][l]);
                let status = if term.rated[l] { status(row) } else { Status::Unrated };
                Level { label, row, games, wins, status, group: String::new() }
            };
            let mut levels: Vec<Level> =
                records[t].iter().copied().enumerate().map(level).collect();
            let groups = match self.private_opponents && term.player {
                true => Groups::singletons(term),
                false => Groups::of(self.terms, t, &rows[t], &probes),
            };
            for (name, members) in groups.sets.iter().filter(|_| groups.sets.len() > 1) {
                members.iter().for_each(|&l| levels[l].group = name.clone());
            }
            let (name, side) = (term.name().to_owned(), term.side());
            sections.push(Section {
                name,
                side,
                player: term.player,
                term: Some(t),
                levels,
                groups,
            });
        }
        sections.extend(self.numbers());
        Ok(sections)
    }

    fn status(&self, param: usize) -> Status {
        if self.separated.get(param) == Some(&true) { Status::Separated } else { Status::Ok }
    }

    fn numbers(&self) -> Vec<Section> {
        let (structure, counts) = (self.structure, self.counts);
        if !structure.advantage && structure.design.params == structure.design.first_number {
            return Vec::new();
        }
        let games = counts.total();
        let blue_wins: f64 = (0..structure.design.cells).map(|cell| counts.points(cell)).sum();
        let section = |name: &str, wins: f64, members: Vec<(&str, usize)>| {
            let level = |(label, row): (&str, usize)| Level {
                label: label.to_owned(),
                row,
                games,
                wins,
                status: self.status(row),
                group: String::new(),
            };
            let levels: Vec<Level> =
                members.into_iter().filter(|m| !self.held[m.1]).map(level).collect();
            let (name, groups) = (name.to_owned(), Groups::default());
            (!levels.is_empty()).then_some(Section {
                name,
                side: Side::Context,
                player: false,
                term: None,
                levels,
                groups,
            })
        };
        let unnamed = |param: Option<usize>| param.map(|param| ("", param)).into_iter().collect();
        let covariates = self.cells.layout.covariates.iter().zip(&structure.covariates);
        [
            section(
                "advantage",
                blue_wins,
                unnamed(structure.intercept.filter(|_| structure.advantage)),
            ),
            section(
                "covariate",
                blue_wins,
                covariates.map(|(name, c)| (&name[..], c.param)).collect(),
            ),
            section("tie", blue_wins, unnamed(structure.design.tie)),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// Adds a row for each level of an included term: the mean of its players, centred.
    fn add_means(&self, readout: &mut Readout, t: usize, players: usize) -> Vec<usize> {
        let (term, players) = (&self.terms[t], &self.terms[players]);
        let mut members = vec![Vec::new(); term.labels.len()];
        for parent in players.parents.iter().filter(|parent| parent.term == t) {
            for (&param, level) in players.params.iter().zip(&parent.levels) {
                level.iter().for_each(|&level| members[level as usize].push(param));
            }
        }
        let mean = |rows: &[usize], sign: f64| -> Sparse {
            rows.iter().map(|&row| (row, sign / rows.len() as f64)).collect()
        };
        let rows: Vec<usize> =
            members.iter().map(|members| readout.push(&mean(members, 1.0))).collect();
        let rated: Vec<usize> = term.rated_levels().map(|level| rows[level]).collect();
        readout.add_to(&rated, &mean(&rated, -1.0));
        rows
    }

    fn anchored_param(&self, anchor: &Anchor) -> Result<usize> {
        require(
            anchor.elo.abs() <= 1e9,
            "--anchor's rating",
            anchor.elo,
            "a number between -1e9 and 1e9",
        )?;
        let players: Vec<&Term> =
            self.terms.iter().filter(|term| term.player && term.is_fitted()).collect();
        let wanted = crate::words::folded(&anchor.term);
        let Some(term) = players.iter().find(|term| crate::words::folded(term.name()) == wanted)
        else {
            let known: Vec<&str> = players.iter().map(|term| term.name()).collect();
            return Err(Error::input(format!(
                "--anchor needs a term of players, and {} is none",
                quoted(&anchor.term)
            ))
            .remedy(suggestion(&anchor.term, &known)));
        };
        let level = term.rated_levels().find(|&level| term.labels[level] == anchor.level);
        level.map(|level| term.params[level]).ok_or_else(|| {
            let known: Vec<&str> =
                term.rated_levels().map(|level| &term.labels[level][..]).collect();
            Error::input(format!(
                "--anchor: no {} called {} has any games",
                term.name(),
                quoted(&anchor.level)
            ))
            .remedy(suggestion(&anchor.level, &known))
        })
    }
}
