//! How many tasks and games a question needs, from a pilot.
//!
//! With T the pilot's variance and W its part within tasks, g times the tasks and r times the
//! repeats give se² = (T − W + W/r) / g. A gap in points of safety is for `compare`, and is
//! forecast from that verb's own limit.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::gap::{GapQuestion, Repetition};
use super::goal::find_pair;
use super::options::check_between;
use super::repeats::Repeats;
use crate::infer::contrasts::{compared_sections, pairs};
use crate::infer::elo::Elo;
use crate::infer::estimand::Estimand;
use crate::infer::matchups::MatchupNumbers;
use crate::infer::summary::Basis;
use crate::infer::{Intervals, anytime_boundary};
use crate::limits::COMPARED_PAIRS;
use crate::message::topics::inference::{EmptySafety, InferenceError, InferenceNote};
use crate::message::topics::planning::{PlanError, PlanNote};
use crate::message::words::percent;
use crate::message::{Flag, Note, Result, require};
use crate::model::{Fitted, ReferenceGrid, Section};
use crate::observed::PilotPair;
use crate::scale::Scale;
use crate::stats::Reference;

const REPEATS: [usize; 3] = [1, 2, 4];

/// The size of a half-width or a gap.
///
/// ```
/// let two_points = arenafit::Power::half_width(arenafit::Size::Safety(0.02));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Size {
    /// In Elo.
    Elo(f64),
    /// As a share. A half-width is at the level's fitted safety. A gap lies around the two levels'
    /// mean, and is for [`Games::compare`](crate::Games::compare) to find.
    Safety(f64),
}

/// What to ask of [`Intervals::power`].
///
/// ```
/// # use arenafit::{Columns, Games, Model, Power, Scale, Size};
/// let fit = Model::arena().fit(&Games::read(["data/arena.csv"], &Columns::default())?)?;
/// let question = Power::gap(Size::Elo(20.0), 0.8).between("resampling", "spot_checks");
/// let needs = fit.wald()?.power(&question, Scale::default())?;
/// assert!(needs.rows[0].games_needed > Some(3600.0));
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Power {
    pub(crate) size: Size,
    /// Given for a gap, and not for a half-width.
    pub(crate) power: Option<f64>,
    pub(crate) term: Option<String>,
    pub(crate) against: Option<String>,
    pub(crate) between: Vec<String>,
}

impl Power {
    /// For intervals of this half-width: by default, those of the players' ratings.
    pub fn half_width(size: Size) -> Self {
        Self { size, power: None, term: None, against: None, between: Vec::new() }
    }

    /// For finding a true gap of this size with this chance: by default, between any two players.
    pub fn gap(size: Size, power: f64) -> Self {
        Self { power: Some(power), ..Self::half_width(size) }
    }

    /// Asks about this term's levels.
    pub fn term(self, term: impl Into<String>) -> Self {
        Self { term: Some(term.into()), ..self }
    }

    /// Asks about each level's difference from this one.
    pub fn against(self, level: impl Into<String>) -> Self {
        Self { against: Some(level.into()), ..self }
    }

    /// Asks about this one difference.
    pub fn between(self, level: impl Into<String>, versus: impl Into<String>) -> Self {
        Self { between: vec![level.into(), versus.into()], ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let flag = if self.power.is_some() { "--gap" } else { "--half-width" };
        match self.size {
            Size::Elo(elo) => require(elo > 0.0 && elo.is_finite(), flag, elo, "above 0")?,
            Size::Safety(share) => {
                require(share > 0.0 && share < 1.0, flag, percent(share), "between 0% and 100%")?
            }
        }
        if let Some(power) = self.power {
            let wanted = "a share from 0.5 to below 1, such as 0.8";
            require((0.5..1.0).contains(&power), "--power", power, wanted)?;
        }
        if !self.between.is_empty() && (self.term.is_some() || self.against.is_some()) {
            return Err(PlanError::BetweenWithTerm.into());
        }
        check_between(&self.between)
    }
}

/// What one rating or difference needs at one number of repeats: a row of `arenafit power`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Need {
    /// The level's term.
    pub term: String,
    /// The level.
    pub level: String,
    /// For a difference, the other level.
    pub versus: Option<String>,
    /// The pilot's standard error, in Elo.
    pub se: Option<f64>,
    /// How many times as many games each task has as in the pilot: 1, 2 or 4.
    pub repeats: usize,
    /// In all, with the pilot's. There are none without clusters.
    pub tasks_needed: Option<f64>,
    /// In all, over every matchup of the pilot and in its proportions.
    pub games_needed: Option<f64>,
    /// The error that endless repeats of the pilot's tasks would leave.
    pub floor_se: Option<f64>,
}

/// The answer of [`Intervals::power`].
#[derive(Clone, Debug)]
pub struct Needs {
    /// Three for each rating or difference.
    pub rows: Vec<Need>,
    pub(crate) question: Power,
    /// The pilot's.
    pub(crate) tasks: Option<usize>,
    /// Whether the forecast is for `compare`, and not for the intervals of the fit.
    pub(crate) is_for_compare: bool,
    pub(crate) basis: Basis,
}

impl Needs {
    /// Everything that the reader of the rows should know.
    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.basis.all_notes()
    }
}

/// A level of a section, and for a difference a second.
type PowerTarget<'a> = (&'a Section, usize, Option<usize>);

fn subjects<'a>(elo: &Elo<'a>, question: &Power) -> Result<Vec<PowerTarget<'a>>> {
    let fit = elo.fit;
    if !question.between.is_empty() {
        let (section, [level, versus]) = find_pair(fit, &question.between)?;
        return Ok(vec![(section, level, Some(versus))]);
    }
    let (sections, against) =
        compared_sections(fit, question.term.as_deref(), question.against.as_deref())?;
    let mut subjects = Vec::new();
    for section in sections {
        if question.power.is_some() || against.is_some() {
            for (level, versus) in pairs(elo, section, against)? {
                subjects.push((section, level, Some(versus)));
            }
        } else {
            let has_interval = |&level: &usize| section.levels[level].status.has_interval();
            let levels = elo.rated(section).into_iter().filter(has_interval);
            subjects.extend(levels.map(|level| (section, level, None)));
        }
    }
    if subjects.is_empty() {
        return Err(InferenceError::NothingToCompare.into());
    }
    if subjects.len() > COMPARED_PAIRS {
        let questions = subjects.len();
        return Err(PlanError::TooManyQuestions { questions, limit: COMPARED_PAIRS }.into());
    }
    Ok(subjects)
}

/// The size in logits for each subject. `None` where the games do not determine the level's safety.
fn sizes(elo: &Elo, question: &Power, subjects: &[PowerTarget]) -> Vec<Option<f64>> {
    let share = match question.size {
        Size::Elo(points) => return vec![Some(elo.scale.logits(points)); subjects.len()],
        Size::Safety(share) => share,
    };
    let of_section = |subjects: &[PowerTarget]| {
        let section = subjects[0].0;
        let levels: Vec<Vec<usize>> = (0..section.levels.len()).map(|level| vec![level]).collect();
        let safeties =
            ReferenceGrid::new(elo.fit, &[(section.term.unwrap_or(0), 0)], false).safeties(&levels);
        let size =
            |&(_, level, versus): &PowerTarget| match versus.filter(|_| question.power.is_some()) {
                Some(versus) => {
                    let middle = (safeties[level]? + safeties[versus]?) / 2.0;
                    let [low, high] = [middle - share / 2.0, middle + share / 2.0];
                    let odds_ratio = high * (1.0 - low) / (low * (1.0 - high));
                    (low > 0.0 && high < 1.0).then(|| odds_ratio.ln())
                }
                None => safeties[level].map(|p| share / (p * (1.0 - p))),
            };
        subjects.iter().map(size).collect::<Vec<_>>()
    };
    subjects.chunk_by(|a, b| a.0.name == b.0.name).flat_map(of_section).collect()
}

/// The standard error at which the interval's half-width, with any room for power, is `size`.
fn wanted_error(intervals: &Intervals, power: Option<f64>, size: f64) -> f64 {
    let room = power.map_or(0.0, |power| Reference::Normal.critical(2.0 * power - 1.0));
    if !intervals.anytime {
        return size / (Reference::Normal.critical(intervals.confidence) + room);
    }
    let mut small_enough = 0.0;
    let mut too_large = size;
    for _ in 0..60 {
        let error = (small_enough + too_large) / 2.0;
        if error * (anytime_boundary(error).errors(1.0 - intervals.confidence) + room) <= size {
            small_enough = error;
        } else {
            too_large = error;
        }
    }
    small_enough
}

fn estimand(&(section, level, versus): &PowerTarget) -> Estimand<'static> {
    let row = |level: usize| section.levels[level].row;
    match versus {
        Some(versus) => Estimand::Difference(row(level), row(versus)),
        None => Estimand::Rating(row(level)),
    }
}

/// What the pilot holds, and what is known of its repeats.
struct Pilot<'a> {
    fit: &'a Fitted,
    scale: Scale,
    games: f64,
    tasks: Option<usize>,
    repeats: Option<Repeats<'a>>,
}

impl Pilot<'_> {
    /// `growth` gives how many times the pilot's tasks, or without any its games, are needed.
    fn rows(
        &self,
        subject: &PowerTarget,
        se: Option<f64>,
        growth: impl Fn(Repetition) -> Option<f64>,
    ) -> Vec<Need> {
        let &(section, level, versus) = subject;
        let total = se.map(|se| se * se);
        let within = match (self.tasks, &self.repeats) {
            (None, _) => total,
            (Some(_), Some(repeats)) => repeats.variance(&estimand(subject).gradient(self.fit)),
            (Some(_), None) => None,
        };
        let share_within = within.zip(total).map(|(within, total)| (within / total).min(1.0));
        let once = growth(Repetition::ONCE);
        let floor_se = se.zip(share_within).map(|(se, share)| se * (1.0 - share).sqrt());
        // Where two kinds of task cross, both must grow.
        let ways = if self.tasks.is_some() { self.fit.cells.clusterings.len().max(1) } else { 1 };
        let whole = |count: f64| (count * (1.0 - 1e-9)).ceil();
        let row = |repeats: usize| {
            let times = repeats as f64;
            let growth = if repeats == 1 || self.tasks.is_none() {
                once.map(|growth| growth / times)
            } else {
                let variance_left = share_within.map(|share| 1.0 - share + share / times);
                variance_left.and_then(|variance_left| growth(Repetition { times, variance_left }))
            };
            let tasks = growth.zip(self.tasks).map(|(growth, tasks)| growth * tasks as f64);
            let games = growth.map(|growth| growth.powi(ways as i32) * times * self.games);
            Need {
                term: section.name.clone(),
                level: section.levels[level].label.clone(),
                versus: versus.map(|versus| section.levels[versus].label.clone()),
                se: se.map(|se| self.scale.elo(se)),
                repeats,
                tasks_needed: tasks.map(whole),
                games_needed: games.map(whole),
                floor_se: floor_se.map(|se| self.scale.elo(se)),
            }
        };
        REPEATS.map(row).into()
    }

    /// For subjects of one term, and their errors. Several audit budgets must each show the gap.
    fn rows_for_compare(
        &self,
        question: GapQuestion,
        subjects: &[PowerTarget],
        errors: &[Option<f64>],
    ) -> Result<Vec<Need>> {
        let section = subjects[0].0;
        let columns = section.term.map_or(&[][..], |term| &self.fit.terms[term].columns.columns);
        let names = |&(_, level, versus): &PowerTarget| {
            [level, versus.unwrap_or(level)].map(|level| &section.levels[level].label[..])
        };
        let pairs: Vec<[&str; 2]> = subjects.iter().map(names).collect();
        let rows = |place: usize, pilots: &[PilotPair]| {
            self.rows(&subjects[place], errors[place], |repetition| {
                let each = pilots.iter().map(|pilot| question.growth(pilot, repetition));
                each.collect::<Option<Vec<f64>>>()?.into_iter().reduce(f64::max)
            })
        };
        Ok(PilotPair::answers(&self.fit.cells, columns, &pairs, question.confidence, rows)?
            .concat())
    }

    fn notes(&self) -> Vec<Note> {
        let cells = &self.fit.cells;
        let mut notes = vec![PlanNote::ForecastRough.into()];
        if self.tasks.is_some() && cells.clusterings.is_empty() {
            notes.push(PlanNote::MatchupsAsTasks.into());
        }
        if self.tasks.is_some() && self.repeats.is_none() {
            notes.push(PlanNote::FewRepeats.into());
        }
        if let Some(second) = cells.clusterings.get(1) {
            notes.push(PlanNote::CrossedGrowth { column: second.name.clone() }.into());
        }
        if cells.audited().is_some() {
            notes.push(PlanNote::HonestGrowth.into());
        }
        notes
    }
}

impl Intervals {
    /// How many tasks and games a question needs, if these are the intervals of a pilot.
    pub fn power(&self, question: &Power, scale: Scale) -> Result<Needs> {
        self.fit.inner.cells.refuse_reviews("power")?;
        question.check()?;
        let fit = &*self.fit.inner;
        let elo = Elo::new(fit, scale);
        let subjects = subjects(&elo, question)?;
        let estimands: Vec<Estimand> = subjects.iter().map(estimand).collect();
        let errors: Vec<Option<f64>> =
            self.estimates(&estimands)?.iter().map(|one| one.se).collect();
        let mut basis = Basis::new(self, scale);
        // A pool has no `compare`.
        let for_compare = match (question.size, question.power) {
            (Size::Safety(gap), Some(power)) if !fit.cells.layout.is_pairwise() => {
                Some(GapQuestion { gap, power, confidence: self.confidence })
            }
            _ => None,
        };
        let tasks = self.pilot_tasks(for_compare.is_some());
        let repeats = tasks.and_then(|_| Repeats::new(fit));
        let pilot = Pilot { fit, scale, games: basis.fit.games, tasks, repeats };
        basis.notes.extend(pilot.notes());
        let mut rows = Vec::new();
        if let Some(gap) = for_compare {
            let mut first = 0;
            for of_term in subjects.chunk_by(|a, b| a.0.name == b.0.name) {
                rows.extend(pilot.rows_for_compare(gap, of_term, &errors[first..])?);
                first += of_term.len();
            }
            if rows.iter().any(|row| row.repeats == 1 && row.games_needed.is_none()) {
                basis.notes.push(PlanNote::GapOutOfReach.into());
            }
            if self.anytime {
                basis.notes.push(Note::unused_option(Flag::Switch("anytime")));
            }
        } else {
            let sizes = sizes(&elo, question, &subjects);
            let of_subject = |place: usize| {
                let wanted = sizes[place].map(|size| wanted_error(self, question.power, size));
                pilot.rows(&subjects[place], errors[place], |repetition| {
                    Some(repetition.variance_left * (errors[place]? / wanted?).powi(2))
                })
            };
            rows.par_extend((0..subjects.len()).into_par_iter().flat_map_iter(of_subject));
            if sizes.contains(&None) {
                let note = InferenceNote::SafetyUndetermined { empty: EmptySafety::Power };
                basis.notes.push(note.into());
            }
        }
        let is_for_compare = for_compare.is_some();
        Ok(Needs { rows, question: question.clone(), tasks, is_for_compare, basis })
    }

    /// The clusters that a forecast allows for. `compare` takes the games' own, whatever the fit does.
    fn pilot_tasks(&self, is_for_compare: bool) -> Option<usize> {
        let fit = &*self.fit.inner;
        if self.is_by_matchup() && !is_for_compare {
            return Some(MatchupNumbers::new(fit).count);
        }
        if fit.cells.clusterings.is_empty() || (self.clusterings().is_empty() && !is_for_compare) {
            return None;
        }
        let played = fit.tallies().map(|tally| fit.cells.first_cluster(tally.cluster));
        Some(played.collect::<BTreeSet<usize>>().len())
    }
}
