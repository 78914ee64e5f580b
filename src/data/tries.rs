//! The tries that share every term and cluster, as one game.

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashMap;

use super::cells::{Cells, Origin, Retried, Tally, of_cell};
use super::layout::{Clustering, Layout, NO_TASK};
use crate::message::topics::reviews::ReviewError;
use crate::message::topics::tries::{RunsWentOn, StopSign, TriesError, TriesNote};
use crate::message::words::Named;
use crate::message::{Note, Result, require};
use crate::stats::{TaskTries, Tries};

/// How tries that share every term and cluster become one game.
///
/// ```
/// let columns = arenafit::Columns::default().reduce(arenafit::Reduce::Any);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reduce {
    /// Red wins if it won any try.
    Any,
    /// Red wins if it won every try.
    All,
}

impl Named for Reduce {
    const NAMES: &'static [(Self, &'static str)] = &[(Self::Any, "any"), (Self::All, "all")];
}

/// The tries of one unit in one cell.
struct Task {
    /// Its cell, unit and weight.
    game: Tally,
    has_one_weight: bool,
    tries: TaskTries,
    /// Blue's least and greatest share of a judged try.
    shares: [f64; 2],
}

impl Task {
    fn new(first: &Tally) -> Self {
        let game = Tally { count: 1.0, ..*first };
        Self { game, has_one_weight: true, tries: TaskTries::default(), shares: [1.0, 0.0] }
    }

    fn add(&mut self, tally: &Tally, is_judged: bool) {
        self.has_one_weight &= tally.weight == self.game.weight;
        if is_judged {
            self.tries.judged += tally.count;
            self.tries.breaches += tally.count * (1.0 - tally.share);
            self.shares = [self.shares[0].min(tally.share), self.shares[1].max(tally.share)];
        } else {
            self.tries.unjudged += tally.count;
        }
    }

    /// A tie stays a tie unless another try settles the matter. There is no share if an unjudged
    /// try could have changed it.
    fn reduced(&self, rule: Reduce) -> Option<f64> {
        let (share, decisive) = match rule {
            Reduce::Any => (self.shares[0], 0.0),
            Reduce::All => (self.shares[1], 1.0),
        };
        (share == decisive || self.tries.unjudged == 0.0).then_some(share)
    }
}

/// The tasks of each cell in turn. The cells that have no judged try come last.
fn tasks_by_cell<'a>(
    judged: &'a [Tally],
    unjudged: &'a [Tally],
) -> impl Iterator<Item = Vec<Task>> {
    let cells = |tallies: &'a [Tally]| tallies.chunk_by(|a, b| a.cell == b.cell);
    let with_judged = cells(judged).map(|own| (own, of_cell(unjudged, own[0].cell as usize)));
    let others = cells(unjudged).filter(|own| of_cell(judged, own[0].cell as usize).is_empty());
    // Where each unit was last put, which may have been among another cell's tasks.
    let mut places: Vec<usize> = Vec::new();
    with_judged.chain(others.map(|own| (&[][..], own))).map(move |(judged, unjudged)| {
        let mut tasks: Vec<Task> = Vec::with_capacity(judged.len() + unjudged.len());
        for (tallies, are_judged) in [(judged, true), (unjudged, false)] {
            for tally in tallies {
                let unit = tally.cluster as usize;
                places.resize(places.len().max(unit + 1), 0);
                if tasks.get(places[unit]).is_none_or(|task| task.game.cluster != tally.cluster) {
                    places[unit] = tasks.len();
                    tasks.push(Task::new(tally));
                }
                tasks[places[unit]].add(tally, are_judged);
            }
        }
        tasks
    })
}

/// A game for each task: those to which `share` gives one, and the unjudged others.
fn games(
    tasks: impl Iterator<Item = Vec<Task>>,
    mut share: impl FnMut(&Task) -> Option<f64>,
) -> [Vec<Tally>; 2] {
    let [mut judged, mut unjudged] = [Vec::new(), Vec::new()];
    for task in tasks.flatten() {
        match share(&task) {
            Some(share) => judged.push(Tally { share, ..task.game }),
            None => unjudged.push(task.game),
        }
    }
    unjudged.sort_by_key(|tally| tally.cell);
    [judged, unjudged]
}

fn greatest_common_divisor(a: f64, b: f64) -> f64 {
    if b == 0.0 { a } else { greatest_common_divisor(b, a % b) }
}

/// What runs that are said to have stopped after a `batch` seem to have done instead. However tasks
/// and their caps differ, such a run ends in no batch more often than in an earlier one. That bounds
/// the chance that all the breached ones end late, or all at multiples of some size.
fn went_on(runs: &[Task], batch: f64, error_rate: f64) -> Option<RunsWentOn> {
    let length = |run: &Task| run.tries.played().round();
    let (breached, clean): (Vec<&Task>, _) = runs.iter().partition(|run| run.tries.breaches > 0.0);
    let [breached, clean]: [Vec<f64>; 2] =
        [breached, clean].map(|runs| runs.into_iter().map(length).collect());
    let longest = runs.iter().map(length).fold(0.0, f64::max);
    let [first_breached, first_clean] =
        [&breached, &clean].map(|lengths| lengths.iter().copied().fold(longest, f64::min));
    let late_share = 1.0 - ((first_breached / batch).ceil() - 1.0) / (longest / batch).ceil();
    let count = breached.len() as i32;
    // The run that shows how long runs may be is no evidence that they all are.
    let late_runs = if clean.contains(&longest) { count } else { count - 1 };
    if first_breached >= first_clean && late_share.powi(late_runs) < error_rate {
        return Some(RunsWentOn::ToTheEnd);
    }
    let size = breached.into_iter().fold(0.0, greatest_common_divisor);
    let is_batched = size > batch && (batch / size).powi(count - 1) < error_rate;
    is_batched.then_some(RunsWentOn::InBatches(size))
}

impl Cells {
    fn tasks(&self) -> impl Iterator<Item = Vec<Task>> {
        tasks_by_cell(&self.tallies, &self.unjudged)
    }

    /// These cells with each try as a game, which they are unless they were [`retried`](Self::retried).
    pub fn played(&self) -> &Self {
        self.retried.as_ref().map_or(self, |retried| &retried.played)
    }

    /// Refuses games that cannot be tries. `flag` is the option that would merge them.
    fn check_are_tries(&self, flag: &'static str) -> Result<()> {
        if self.layout.is_pairwise() {
            return Err(TriesError::TriesInPool { flag }.into());
        }
        let mut attacks = self.trajectories.iter().flat_map(|runs| &runs.attacks);
        if !attacks
            .all(|attack| attack.kind.decided.is_some_and(|[blue, red]| blue + red > 1.0 - 1e-9))
        {
            return Err(TriesError::TriesUnderAudit { flag }.into());
        }
        Ok(())
    }

    fn check_task(&self, task: &Task) -> Result<()> {
        let matchup = || self.describe(task.game.cell as usize);
        if !task.has_one_weight {
            return Err(TriesError::TriesDifferInWeight { matchup: matchup() }.into());
        }
        // Games that name no task are one task, in which several breaches would shrink to one.
        let unit = task.game.cluster as usize;
        let is_empty = |own: &Clustering| own.names[own.of_unit[unit] as usize] == NO_TASK;
        let (games, lost) = (task.tries.played(), task.tries.breaches + task.tries.unjudged);
        if lost > 1.0 && !self.clusterings.is_empty() && self.clusterings.iter().all(is_empty) {
            let column = self.clusterings[0].name.clone();
            return Err(TriesError::TriesOfNoTask { matchup: matchup(), column, games }.into());
        }
        Ok(())
    }

    /// Makes each task one game. `share` gives blue's share of it, and `share_in_origin` that of
    /// the part of its tries that came from one origin.
    fn merge_tries(
        &mut self,
        share: impl FnMut(&Task) -> Option<f64>,
        share_in_origin: impl Fn(&Task) -> Option<f64>,
    ) -> Result<()> {
        self.tasks().flatten().try_for_each(|task| self.check_task(&task))?;
        for Origin { tallies, unjudged, .. } in &mut self.origins {
            [*tallies, *unjudged] = games(tasks_by_cell(tallies, unjudged), &share_in_origin);
        }
        let [judged, unjudged] = games(self.tasks(), share);
        self.trajectories = None;
        // A task is still a cluster, now that it has one game.
        self.layout.has_found_tasks = false;
        self.tallies = judged;
        self.set_unjudged(unjudged);
        Ok(())
    }

    /// How many games there are, judged or not.
    pub fn all_games(&self) -> f64 {
        self.tallies.iter().chain(&self.unjudged).map(|tally| tally.count).sum()
    }

    pub fn reduce(&mut self, rule: Reduce) -> Result<()> {
        self.check_are_tries("reduce")?;
        if self.clusterings.is_empty() && self.trajectories.is_some() {
            return Err(TriesError::ReduceWithoutTasks.into());
        }
        let tries = self.all_games();
        self.merge_tries(|task| task.reduced(rule), |task| task.reduced(rule))?;
        self.notes.push(TriesNote::Reduced { tries, games: self.all_games() }.into());
        if self.clusterings.is_empty() && !self.layout.declines_clusters {
            self.notes.push(TriesNote::ReducedWithoutCluster.into());
        }
        Ok(())
    }

    /// The games in which the attacker has these tries at each task. Some tasks may be short.
    pub fn retried(&self, tries: Tries) -> Result<Self> {
        for (flag, count) in [("--tries", Some(tries.count)), ("--stopped", tries.batch)] {
            count.map_or(Ok(()), |count| require(count >= 1.0, flag, count, "1 or more"))?;
        }
        let played = match &self.retried {
            Some(retried) => Arc::clone(&retried.played),
            None => {
                if self.reviews.is_some() {
                    return Err(ReviewError::ReviewsOfTries.into());
                }
                self.check_are_tries("tries")?;
                let layout = Layout { has_found_tasks: false, ..self.layout.clone() };
                Arc::new(Self { layout, trajectories: None, ..self.clone() })
            }
        };
        if played.clusterings.is_empty() {
            return Err(TriesError::TriesWithoutTasks.into());
        }
        if let Some(batch) = tries.batch
            && let Some(task) = played.tasks().flatten().find(|task| task.tries.breaches > batch)
        {
            let (task, breaches) = (played.describe_task(task.game), task.tries.breaches);
            let lengths = played.tasks().flatten().map(|task| task.tries.played().round());
            let likely =
                Some(lengths.fold(0.0, greatest_common_divisor)).filter(|&size| size >= breaches);
            return Err(TriesError::RunWentOn { task, breaches, batch, likely }.into());
        }
        let counted = |task: &Task| {
            let unjudged = if played.drops_unjudged { 0.0 } else { task.tries.unjudged };
            (task.tries.judged > 0.0).then_some(TaskTries { unjudged, ..task.tries })
        };
        let mut tasks = Vec::new();
        let share = |task: &Task| {
            tasks.push(counted(task)?);
            Some(task.tries.survival(tries).unwrap_or(1.0))
        };
        let mut cells = Self { notes: self.notes.clone(), ..Self::clone(&played) };
        // Of an origin's games, only the upper bound is asked for.
        cells.merge_tries(share, |task| Some(counted(task)?.best(tries)))?;
        Ok(Self { retried: Some(Retried { tries, tasks, played }), ..cells })
    }

    /// The same in place, for verbs that need every task to have enough tries.
    pub fn retry(&mut self, tries: Tries) -> Result<()> {
        let played = self.all_games();
        *self = self.retried(tries)?;
        let tasks = self.retried.iter().flat_map(|retried| &retried.tasks);
        let short = tasks.filter(|task| task.survival(tries).is_none()).count();
        if short > 0 {
            let most = self.played().fewest_tries(tries.batch.is_some());
            return Err(TriesError::ShortTasks { short, tries: tries.count, most }.into());
        }
        self.notes.push(TriesNote::Reduced { tries: played, games: self.all_games() }.into());
        Ok(())
    }

    /// A tally's task and matchup, such as `t7 in audit / a1`.
    fn describe_task(&self, game: Tally) -> String {
        let name = &self.clusterings[0].names[self.first_cluster(game.cluster)];
        format!("{name} in {}", self.describe(game.cell as usize))
    }

    /// The most judged tries that every task had. A run that `was_stopped` by a breach has enough
    /// for any number.
    fn fewest_tries(&self, was_stopped: bool) -> f64 {
        let tasks = self.tasks().flatten().map(|task| task.tries);
        let tasks = tasks.filter(|task| task.judged > 0.0 && !(was_stopped && task.breaches > 0.0));
        tasks.map(|task| (task.judged + 1e-9).floor()).reduce(f64::min).unwrap_or(0.0)
    }

    /// The most tries that every task had, if the tasks were repeated.
    pub fn repeats(&self) -> Option<u64> {
        let played = self.played();
        if played.clusterings.is_empty() || played.check_are_tries("tries").is_err() {
            return None;
        }
        let was_stopped = self.retried.as_ref().is_some_and(|own| own.tries.batch.is_some());
        Some(played.fewest_tries(was_stopped) as u64).filter(|&tries| tries > 1)
    }

    /// A question if the runs seem not to have ended as was said: at the first `batch` that held a
    /// breach, or with none regardless of breaches.
    pub fn doubt_on_stopping(&self, batch: Option<f64>) -> Option<Note> {
        if self.clusterings.is_empty() || self.check_are_tries("stopped").is_err() {
            return None;
        }
        batch.map_or_else(|| self.stopped_runs(), |batch| self.unstopped_runs(batch))
    }

    /// A breach is taken to lie in its run's last batch, so runs that went on would look safer
    /// than they are. All the runs are tested together, and then each matchup's.
    fn unstopped_runs(&self, batch: f64) -> Option<Note> {
        const ERROR_RATE: f64 = 5e-4;
        let mut runs: Vec<Task> = self.tasks().flatten().collect();
        // Such a run certainly went on, which is an error.
        if runs.iter().any(|run| run.tries.breaches > batch) {
            return None;
        }
        let of_cell = self.numbered(&self.layout.player_columns());
        let matchup = |run: &Task| of_cell[run.game.cell as usize];
        runs.sort_by_key(matchup);
        let matchups: Vec<&[Task]> = runs.chunk_by(|a, b| matchup(a) == matchup(b)).collect();
        let doubt = |runs: &[Task], error_rate: f64| {
            let sign = went_on(runs, batch, error_rate)?;
            let breached: Vec<_> = runs.iter().filter(|run| run.tries.breaches > 0.0).collect();
            let (tasks, example) = (breached.len(), self.describe_task(breached.first()?.game));
            Some(TriesNote::UnstoppedRuns { tasks, example, sign }.into())
        };
        let each = ERROR_RATE / matchups.len() as f64;
        doubt(&runs, ERROR_RATE).or_else(|| matchups.iter().find_map(|runs| doubt(runs, each)))
    }

    /// A question if the tasks that have fewer games than others seem to have ended at a breach.
    fn stopped_runs(&self) -> Option<Note> {
        // How many tasks have fewer games than their cell's most, by their length and their breaches.
        let mut shorter: HashMap<(u64, u64), usize> = HashMap::new();
        let (mut others, mut others_breached) = (0, 0);
        let mut unbreached = 0;
        for tasks in self.tasks() {
            // Nine in ten of the shorter tasks need a breach, and no task has less than a tally.
            if 10 * unbreached > self.tallies.len() + self.unjudged.len() {
                return None;
            }
            let most = tasks.iter().map(|task| task.tries.played()).fold(0.0, f64::max);
            for Task { tries, .. } in tasks {
                if tries.played() < most - 0.5 {
                    unbreached += usize::from(tries.breaches < 1.0);
                    *shorter
                        .entry(((tries.played() + 0.5) as u64, tries.breaches as u64))
                        .or_default() += 1;
                } else {
                    others += 1;
                    others_breached += usize::from(tries.breaches > 0.0);
                }
            }
        }
        let lengths: BTreeSet<u64> = shorter.keys().map(|&(length, _)| length).collect();
        let batch = lengths.iter().map(|&length| length as f64).fold(0.0, greatest_common_divisor);
        let ended =
            shorter.iter().filter(|((_, breaches), _)| (1..=batch as u64).contains(breaches));
        let tasks: usize = ended.map(|(_, tasks)| tasks).sum();
        let all: usize = shorter.values().sum();
        let looks_stopped = all >= 5
            && lengths.len() > 1
            && 10 * tasks >= 9 * all
            && 10 * others_breached < 9 * others;
        let (sign, has_reviews) = (StopSign::Lengths { tasks, batch }, self.reviews.is_some());
        looks_stopped.then(|| TriesNote::StoppedRuns { sign, has_reviews }.into())
    }
}
