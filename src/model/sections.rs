//! Everything that is reported, term by term, each level with its status and group.

use rayon::prelude::*;

use super::aliasing::Groups;
use super::lookup::{find_level, find_term};
use super::options::Anchor;
use super::readout::Readout;
use super::structure::Structure;
use super::terms::{LevelRecord, Term, TermRole};
use super::{aliasing, readout};
use crate::data::{Cells, Side};
use crate::message::Result;
use crate::message::topics::fitting::FitError;
use crate::solve::{Counts, Sparse};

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

impl Section {
    /// The levels that have games, each as its name and its place.
    pub fn rated_levels(&self) -> impl Iterator<Item = (&str, usize)> {
        let rated =
            self.levels.iter().zip(0..).filter(|(level, _)| level.status != Status::Unrated);
        rated.map(|(level, place)| (&level.label[..], place))
    }
}

pub struct SectionInputs<'a> {
    pub cells: &'a Cells,
    pub terms: &'a [Term],
    pub structure: &'a Structure,
    pub counts: &'a Counts,
    /// The same without weights, if there are any.
    pub unweighted: Option<&'a Counts>,
    pub held: &'a [bool],
    pub null: &'a [Sparse],
    /// By parameter, or empty.
    pub separated: &'a [bool],
    pub private_opponents: bool,
}

/// Tells how each row of the readout is to be read.
struct Statuses<'a> {
    /// What the rows report for two arbitrary vectors of parameters.
    responses: [Vec<f64>; 2],
    params: usize,
    separated: &'a [bool],
}

impl<'a> Statuses<'a> {
    fn new(readout: &Readout, params: usize, separated: &'a [bool]) -> Self {
        let axes: Vec<Sparse> = (0..params).map(|param| vec![(param, 1.0)]).collect();
        let responses = [3, 4].map(|number| readout.apply(&aliasing::probe(&axes, params, number)));
        Self { responses, params, separated }
    }

    fn of_level(&self, row: usize) -> Status {
        // A row that ignores two arbitrary vectors ignores every θ: it is fixed by definition.
        if self.responses.iter().all(|response| response[row].abs() < 1e-9) {
            Status::Anchor
        } else if row >= self.params {
            Status::Included
        } else {
            self.of_param(row)
        }
    }

    fn of_param(&self, param: usize) -> Status {
        if self.separated.get(param) == Some(&true) { Status::Separated } else { Status::Ok }
    }
}

impl SectionInputs<'_> {
    /// Also adds the rows of included terms to the readout, and anchors it.
    pub fn sections(&self, readout: &mut Readout, anchor: Option<&Anchor>) -> Result<Vec<Section>> {
        let params = self.structure.design.params;
        let mut definitions = readout::definitions(self.terms, params)?;
        let mut rows = Vec::new();
        for (t, term) in self.terms.iter().enumerate() {
            if let TermRole::Included(players) = term.role {
                self.add_means(&mut definitions, t, players);
                rows.push(self.add_means(readout, t, players));
            } else {
                rows.push(term.params.clone());
            }
        }
        let probes =
            [1, 2].map(|number| definitions.apply(&aliasing::probe(self.null, params, number)));
        if let Some(anchor) = anchor {
            let targets: Vec<usize> = self.players().flat_map(Term::rated_params).collect();
            readout.add_to(&targets, &[(self.anchored_param(anchor)?, -1.0)]);
        }
        let statuses = Statuses::new(readout, params, self.separated);
        let mut sections: Vec<Section> = (0..self.terms.len())
            .into_par_iter()
            .filter(|&t| matches!(self.terms[t].role, TermRole::Fitted | TermRole::Included(_)))
            .map(|t| self.term_section(t, &rows[t], &probes, &statuses))
            .collect();
        sections.extend(self.number_sections(&statuses));
        Ok(sections)
    }

    fn players(&self) -> impl Iterator<Item = &Term> + Clone {
        self.terms.iter().filter(|term| term.player && term.is_fitted())
    }

    fn records(&self, term: &Term) -> Vec<LevelRecord> {
        self.unweighted.map_or_else(|| term.records.clone(), |counts| term.records_in(counts))
    }

    fn term_section(
        &self,
        t: usize,
        rows: &[usize],
        probes: &[Vec<f64>],
        statuses: &Statuses,
    ) -> Section {
        let term = &self.terms[t];
        let mut levels = Vec::new();
        for (l, record) in self.records(term).into_iter().enumerate() {
            levels.push(Level {
                label: term.labels[l].clone(),
                row: rows[l],
                games: record.games,
                wins: record.wins,
                status: if term.rated[l] { statuses.of_level(rows[l]) } else { Status::Unrated },
                group: String::new(),
            });
        }
        let groups = if self.private_opponents && term.player {
            Groups::singletons(term)
        } else {
            Groups::of(self.terms, t, rows, probes)
        };
        if groups.sets.len() > 1 {
            for (name, members) in &groups.sets {
                for &l in members {
                    levels[l].group = name.clone();
                }
            }
        }
        Section {
            name: term.name().to_owned(),
            side: term.side(),
            player: term.player,
            term: Some(t),
            levels,
            groups,
        }
    }

    /// The advantage, the covariates and the tie parameter, where the model has them.
    fn number_sections(&self, statuses: &Statuses) -> Vec<Section> {
        let structure = self.structure;
        if !structure.advantage && structure.design.params == structure.design.first_number {
            return Vec::new();
        }
        let advantage = structure.intercept.filter(|_| structure.advantage);
        let covariates = self.cells.layout.covariates.iter().zip(&structure.covariates);
        let kinds: [(&str, Vec<(&str, usize)>); 3] = [
            ("advantage", advantage.into_iter().map(|param| ("", param)).collect()),
            ("covariate", covariates.map(|(name, c)| (&name[..], c.param)).collect()),
            ("tie", structure.design.tie.into_iter().map(|param| ("", param)).collect()),
        ];
        let counts = self.unweighted.unwrap_or(self.counts);
        let games = counts.total();
        let wins: f64 = (0..counts.wins.len()).map(|cell| counts.points(cell)).sum();
        let level = |(label, row): (&str, usize)| Level {
            label: label.to_owned(),
            row,
            games,
            wins,
            status: statuses.of_param(row),
            group: String::new(),
        };
        let section = |(name, members): (&str, Vec<(&str, usize)>)| Section {
            name: name.to_owned(),
            side: Side::Context,
            player: false,
            term: None,
            levels: members
                .into_iter()
                .filter(|&(_, param)| !self.held[param])
                .map(level)
                .collect(),
            groups: Groups::default(),
        };
        kinds.into_iter().map(section).filter(|section| !section.levels.is_empty()).collect()
    }

    /// Adds a row for each level of an included term: the mean of its players, centred.
    fn add_means(&self, readout: &mut Readout, t: usize, players: usize) -> Vec<usize> {
        let term = &self.terms[t];
        let players = &self.terms[players];
        let mut members = vec![Vec::new(); term.labels.len()];
        for parent in players.parents.iter().filter(|parent| parent.term == t) {
            for (&param, level) in players.params.iter().zip(&parent.levels) {
                if let Some(level) = *level {
                    members[level as usize].push(param);
                }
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
        if !(-1e9..=1e9).contains(&anchor.elo) {
            return Err(FitError::AnchorOutOfRange { elo: anchor.elo }.into());
        }
        let Some(term) = find_term(&anchor.term, self.players().map(|term| (term.name(), term)))
        else {
            let known = self.players().map(|term| term.name().to_owned()).collect();
            return Err(FitError::AnchorIsNoPlayer { term: anchor.term.clone(), known }.into());
        };
        let params = term.rated_levels().map(|level| (&term.labels[level][..], term.params[level]));
        find_level(&anchor.level, params).ok_or_else(|| {
            let known = term.rated_labels().collect();
            FitError::UnknownLevel { flag: "anchor", name: anchor.level.clone(), known }.into()
        })
    }
}
