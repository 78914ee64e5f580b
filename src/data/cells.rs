//! Games merged into cells. A cell is one combination of levels and covariates.
//!
//! As a sample of shares, their units are the clusters, or with none the single games.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::layout::{Clustering, Layout};
use super::names::case_twins;
use super::rows::Rows;
use super::trajectories::Trajectories;
use crate::limits;
use crate::message::topics::reading::{ReadError, ReadNote};
use crate::message::topics::reviews::ReviewError;
use crate::message::{Note, Result};
use crate::stats::{Sample, TaskTries, Tries, Unit};

/// The share of a game that each side gets from a tie.
pub const TIE: f64 = 0.5;

/// Games of one cell and cluster that ended alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tally {
    pub cell: u32,
    /// The unit, which is its cluster unless two clusterings cross.
    pub cluster: u32,
    /// Blue's share of each game: 1 for a win, [`TIE`], 0 for a loss, or anything between.
    pub share: f64,
    /// The sampling weight of each game.
    pub weight: f64,
    pub count: f64,
}

/// Games that a reviewer saw. They are among the tallies too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Review {
    /// Its share is the judge's, or where the judge gave no verdict the reviewer's.
    pub game: Tally,
    pub is_judged: bool,
    /// Blue's share by the reviewer, in fixed point. While a sheet is drawn, every game is a
    /// review, and this is its number in their list.
    pub mark: u32,
}

impl Review {
    const WHOLE: f64 = (1u32 << 31) as f64;

    pub fn mark_of(found: f64) -> u32 {
        (found * Self::WHOLE).round() as u32
    }

    /// `game` has the judge's share, if it `is_judged`.
    pub fn new(game: Tally, is_judged: bool, mark: u32) -> Self {
        let mut review = Self { game, is_judged, mark };
        if !is_judged {
            review.game.share = review.found();
        }
        review
    }

    /// Blue's share by the reviewer.
    pub fn found(&self) -> f64 {
        f64::from(self.mark) / Self::WHOLE
    }
}

/// Cells and tallies in one canonical order, which does not depend on the order of rows.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    pub layout: Layout,
    /// Sorted names for each of the layout's columns. The two sides of a pair share theirs.
    pub levels: Vec<Vec<String>>,
    /// A level for each cell and column.
    pub keys: Vec<u32>,
    /// A value for each cell and covariate.
    pub numbers: Vec<f64>,
    /// Sorted by cell. A cell with no games has none.
    pub tallies: Vec<Tally>,
    /// The games that have no verdict, sorted by cell. Their `share` means nothing. They are in
    /// no estimate, and count against the claim in a bound. A unit or a cluster that has only
    /// these is numbered after all the others.
    pub unjudged: Vec<Tally>,
    /// Whether bounds leave the unjudged games out too.
    pub drops_unjudged: bool,
    /// Sorted by cell. With any, even an empty list, results are corrected for the judge's errors.
    pub reviews: Option<Vec<Review>>,
    /// The games again, by where they came from. It is empty unless there were several origins
    /// and a gate may need them.
    pub origins: Vec<Origin>,
    pub trajectories: Option<Trajectories>,
    /// Given if each game is several tries at a task.
    pub retried: Option<Retried>,
    /// None, one, or two that cross.
    pub clusterings: Vec<Clustering>,
    pub rows: Rows,
    pub notes: Vec<Note>,
    pub usefulness: Option<Arc<Usefulness>>,
}

/// What lies behind games of which each is some tries at a task.
#[derive(Clone, Debug)]
pub struct Retried {
    pub tries: Tries,
    /// One for each tally. The share in a short task's tally is 1, and only `safety` may see it.
    pub tasks: Vec<TaskTries>,
    /// The same cells, with each try as a game.
    pub played: Arc<Cells>,
}

/// One of the paths that were given, or a file or a folder that lies directly in one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct OriginName {
    pub input: String,
    /// The path of the file or the folder in it, if the input holds any.
    pub entry: Option<String>,
}

/// The games of one origin, which are also among the cells' own.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub name: OriginName,
    /// Both are sorted by cell.
    pub tallies: Vec<Tally>,
    pub unjudged: Vec<Tally>,
}

impl Origin {
    /// Its games in some cells, which are numbered afresh in this order.
    pub(super) fn subset(&self, cells: &[u32]) -> Self {
        let kept = |tallies: &[Tally]| {
            let mut kept = Vec::new();
            for (&old, cell) in cells.iter().zip(0..) {
                let own = of_cell(tallies, old as usize);
                kept.extend(own.iter().map(|tally| Tally { cell, ..*tally }));
            }
            kept
        };
        Self {
            name: self.name.clone(),
            tallies: kept(&self.tallies),
            unjudged: kept(&self.unjudged),
        }
    }
}

/// How well each row did the main task, honest runs included.
#[derive(Debug)]
pub struct Usefulness {
    /// The column that says so, if any table has one.
    pub column: Option<String>,
    /// Their columns are blue's, the category's, red's, any others of the games if the user named
    /// the column, and last the kind of run. A share is a row's usefulness.
    pub runs: Cells,
    /// How many of the columns are blue's, the category's and red's.
    pub matchup_columns: usize,
    pub is_named: bool,
    /// The honest runs that have no value, and the other rows.
    pub unrecorded: [usize; 2],
}

impl Usefulness {
    /// The level of an honest run that leaves a column empty, and so belongs to all its levels.
    pub const ANY: &str = "\0";
    pub const HONEST: &str = "honest";
}

impl Cells {
    pub fn len(&self) -> usize {
        self.keys.len() / self.levels.len().max(1)
    }

    #[inline]
    pub fn key(&self, cell: usize) -> &[u32] {
        &self.keys[cell * self.levels.len()..][..self.levels.len()]
    }

    #[inline]
    pub fn covariates(&self, cell: usize) -> &[f64] {
        let width = self.layout.covariates.len();
        &self.numbers[cell * width..][..width]
    }

    pub fn name(&self, cell: usize, column: usize) -> &str {
        &self.levels[column][self.key(cell)[column] as usize]
    }

    /// The cell's levels, such as `audit / a1 / e1`.
    pub fn describe(&self, cell: usize) -> String {
        let names: Vec<&str> = (0..self.levels.len()).map(|c| self.name(cell, c)).collect();
        names.join(" / ")
    }

    /// A number for each cell, which is the same where these columns are, in the order first met.
    pub fn numbered(&self, columns: &[usize]) -> Vec<u32> {
        let mut numbers = vec![0; self.len()];
        for &column in columns {
            let mut known: HashMap<(u32, u32), u32> = HashMap::new();
            for (cell, number) in numbers.iter_mut().enumerate() {
                let fresh = known.len() as u32;
                *number = *known.entry((*number, self.key(cell)[column])).or_insert(fresh);
            }
        }
        numbers
    }

    /// One more than the highest number of a unit that has a judged game or an honest run.
    pub fn clusters(&self) -> usize {
        let honest = self.trajectories.iter().flat_map(Trajectories::clusters);
        let played = self.tallies.iter().map(|tally| tally.cluster);
        played.chain(honest).max().map_or(0, |last| last as usize + 1)
    }

    /// The same for the clusters of the first clustering, or with none for the units.
    pub fn first_clusters(&self) -> usize {
        let clusters = (0..self.clusters() as u32).map(|unit| self.first_cluster(unit));
        clusters.max().map_or(0, |last| last + 1)
    }

    /// A unit's cluster in the first clustering. With none, it is the unit itself.
    pub fn first_cluster(&self, unit: u32) -> usize {
        self.clusterings.first().map_or(unit, |first| first.of_unit[unit as usize]) as usize
    }

    /// Refuses a column with too many levels, and asks about names that may be one.
    pub fn check_levels(&self) -> Result<Option<Note>> {
        if let Some(column) = self.levels.iter().position(|names| names.len() > limits::LEVELS) {
            let column = self.layout.columns[column].clone();
            return Err(ReadError::TooManyLevels { column, limit: limits::LEVELS }.into());
        }
        let pools = self.layout.pools();
        let own_names = (0..pools.len()).filter(|&column| pools[column] == column);
        Ok(case_twins(own_names.map(|own| {
            let sharing = self.layout.columns.iter().zip(&pools).filter(|&(_, &pool)| pool == own);
            (sharing.map(|(column, _)| column.clone()).collect(), &self.levels[own][..])
        })))
    }

    /// The note on the games with no verdict, some of which the columns in `marked_by` marked.
    pub fn unjudged_note(&self, marked_by: Vec<String>) -> Option<Note> {
        // An attack is tallied at each audit budget, and is one game.
        let games = match self.audited() {
            Some(runs) => runs.unjudged_attacks as f64,
            None => self.unjudged.iter().map(|tally| tally.count).sum(),
        };
        let are_dropped = self.drops_unjudged;
        (games > 0.0).then(|| ReadNote::UnjudgedGames { games, marked_by, are_dropped }.into())
    }

    /// The trajectories behind the games, if an estimated audit threshold decided them.
    pub fn audited(&self) -> Option<&Trajectories> {
        self.trajectories.as_ref().filter(|runs| !runs.budgets.is_empty())
    }

    /// Whether tallies with one cluster number must be treated as one unit.
    pub fn has_units(&self) -> bool {
        self.layout.cluster.is_some() || self.trajectories.is_some()
    }
}

/// Games of one unit, each of which has the same weight.
#[derive(Clone, Copy, Debug)]
pub struct Portion {
    pub unit: u32,
    pub weight: f64,
    pub wins: f64,
    pub games: f64,
}

impl From<&Tally> for Portion {
    fn from(tally: &Tally) -> Self {
        let Tally { cluster, share, weight, count, .. } = *tally;
        Self { unit: cluster, weight, wins: share * count, games: count }
    }
}

/// Each cluster that has games, in the order in which they are met.
fn clusters(clustering: &Clustering, portions: &[Portion]) -> Vec<Unit> {
    let mut places = HashMap::with_capacity(portions.len().min(clustering.names.len()));
    let mut sums: Vec<[f64; 2]> = Vec::new();
    for portion in portions {
        let place = *places.entry(clustering.of_unit[portion.unit as usize]).or_insert(sums.len());
        if place == sums.len() {
            sums.push([0.0; 2]);
        }
        sums[place][0] += portion.weight * portion.wins;
        sums[place][1] += portion.weight * portion.games;
    }
    let played = sums.into_iter().filter(|&[_, games]| games > 0.0);
    played.map(|[wins, games]| Unit::new((wins / games).clamp(0.0, 1.0), games)).collect()
}

fn single_games(portions: &[Portion]) -> Vec<Unit> {
    let mut units = Vec::new();
    for &Portion { weight, wins, games, .. } in portions {
        units.push(Unit { share: 1.0, weight, copies: wins });
        units.push(Unit { share: 0.0, weight, copies: games - wins });
    }
    units.retain(|unit| unit.copies > 0.0 && unit.weight > 0.0);
    units
}

#[inline]
fn places_of_cell(tallies: &[Tally], cell: usize) -> Range<usize> {
    let start = tallies.partition_point(|tally| (tally.cell as usize) < cell);
    let length = tallies[start..].partition_point(|tally| tally.cell as usize == cell);
    start..start + length
}

#[inline]
pub(super) fn of_cell(tallies: &[Tally], cell: usize) -> &[Tally] {
    &tallies[places_of_cell(tallies, cell)]
}

impl Cells {
    /// `None` if the portions hold no games.
    pub fn sample(&self, portions: &[Portion]) -> Option<Sample> {
        let mut ways: Vec<Vec<Unit>> =
            self.clusterings.iter().map(|clustering| clusters(clustering, portions)).collect();
        // Two clusterings that are the same on these games do not cross.
        if let [first, second] = &self.clusterings[..]
            && ways[0].len() == ways[1].len()
        {
            let pair =
                |portion: &Portion| [first, second].map(|own| own.of_unit[portion.unit as usize]);
            let played = portions.iter().filter(|portion| portion.weight * portion.games > 0.0);
            if played.map(pair).collect::<HashSet<_>>().len() == ways[0].len() {
                ways.pop();
            }
        }
        if ways.is_empty() {
            ways.push(single_games(portions));
        }
        (!ways[0].is_empty()).then(|| Sample::new(ways))
    }

    pub fn tallies_of(&self, cell: usize) -> &[Tally] {
        of_cell(&self.tallies, cell)
    }

    /// The tries behind each of a cell's tallies, if the games are [`retried`](Self::retried).
    pub fn tasks_of(&self, cell: usize) -> &[TaskTries] {
        self.retried.as_ref().map_or(&[], |own| &own.tasks[places_of_cell(&self.tallies, cell)])
    }

    /// Each game of these cells that has any weight, with the tries behind it.
    pub fn tasks_in(&self, cells: &[usize]) -> impl Iterator<Item = (&Tally, TaskTries)> {
        let tasks =
            cells.iter().flat_map(|&cell| self.tallies_of(cell).iter().zip(self.tasks_of(cell)));
        tasks.filter(|(tally, _)| tally.weight > 0.0).map(|(tally, &task)| (tally, task))
    }

    #[inline]
    pub fn unjudged_of(&self, cell: usize) -> &[Tally] {
        of_cell(&self.unjudged, cell)
    }

    pub fn reviews_of(&self, cell: usize) -> &[Review] {
        let all = self.reviews.as_deref().unwrap_or_default();
        let start = all.partition_point(|review| (review.game.cell as usize) < cell);
        let length = all[start..].partition_point(|review| review.game.cell as usize == cell);
        &all[start..][..length]
    }

    /// For a result that cannot be corrected.
    pub fn refuse_reviews(&self, verb: &str) -> Result<()> {
        match self.reviews {
            Some(_) => Err(ReviewError::ReviewsNotTaken { verb: verb.to_owned() }.into()),
            None => Ok(()),
        }
    }

    /// Whether there is no game, judged or not.
    pub fn has_no_games(&self) -> bool {
        self.tallies.is_empty() && self.unjudged.is_empty()
    }

    /// The games of these cells.
    pub fn portions(&self, cells: &[usize]) -> Vec<Portion> {
        let tallies = cells.iter().flat_map(|&cell| self.tallies_of(cell));
        tallies.filter(|tally| tally.weight > 0.0).map(Portion::from).collect()
    }
}
