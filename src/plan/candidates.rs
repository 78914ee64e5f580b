//! The matchups that a plan reckons with: the candidates, and any others that were played.

use std::collections::{BTreeMap, BTreeSet};

use super::options::Candidates;
use crate::data::{Cells, Games, Layout, Side};
use crate::limits;
use crate::message::topics::fitting::NamedLevel;
use crate::message::topics::planning::{PlanError, PlanNote};
use crate::message::topics::rows::BadValue;
use crate::message::{Note, Result};
use crate::read::{Columns, Input, Source, scan_in_order};

#[derive(Clone)]
pub struct PlanMatchup {
    /// A level for each column.
    pub key: Vec<u32>,
    pub games: f64,
    /// Blue's wins, in the proportion that any sampling weights give.
    pub wins: f64,
    pub is_candidate: bool,
}

pub struct PlanMatchups {
    pub layout: Layout,
    /// The games' names and the candidates' own, sorted.
    pub levels: Vec<Vec<String>>,
    /// By category, and then in order of their levels.
    pub all: Vec<PlanMatchup>,
    pub notes: Vec<Note>,
}

fn check_size(candidates: usize) -> Result<()> {
    if candidates <= limits::CANDIDATES {
        return Ok(());
    }
    Err(PlanError::TooManyCandidates { limit: limits::CANDIDATES }.into())
}

/// The columns of a game's second side.
fn opponent_columns(layout: &Layout) -> Vec<usize> {
    let of_pool = layout.terms.iter().flat_map(|term| term.opposite.iter().copied());
    of_pool.chain(layout.columns_of(Side::Red)).collect()
}

fn pick(key: &[u32], columns: &[usize]) -> Vec<u32> {
    columns.iter().map(|&column| key[column]).collect()
}

/// The players of the two sides, and which of them have met.
struct Meetings {
    columns: [Vec<usize>; 2],
    /// Within a category.
    met: BTreeSet<[Vec<u32>; 2]>,
    is_pool: bool,
}

impl Meetings {
    fn new(layout: &Layout, matchups: &[PlanMatchup]) -> Option<Self> {
        let players = |side: Side| layout.terms.iter().find(|term| term.side == side);
        let columns = match players(Side::Both) {
            Some(pool) => [pool.columns.clone(), pool.opposite.clone()],
            None => [players(Side::Blue)?.columns.clone(), players(Side::Red)?.columns.clone()],
        };
        let mut meetings = Self { columns, met: BTreeSet::new(), is_pool: layout.is_pairwise() };
        let played = matchups.iter().filter(|matchup| matchup.games > 0.0);
        meetings.met = played.map(|matchup| meetings.pair(&matchup.key)).collect();
        Some(meetings)
    }

    fn pair(&self, key: &[u32]) -> [Vec<u32>; 2] {
        let mut pair = [0, 1].map(|side| pick(key, &self.columns[side]));
        if self.is_pool {
            pair.sort();
        }
        pair
    }

    fn never_met(&self, matchups: &[PlanMatchup]) -> usize {
        let players = |side: usize| -> BTreeSet<Vec<u32>> {
            matchups.iter().map(|matchup| pick(&matchup.key, &self.columns[side])).collect()
        };
        if !self.is_pool {
            return players(0).len() * players(1).len() - self.met.len();
        }
        let players = players(0).union(&players(1)).count();
        players * (players - 1) / 2 - self.met.iter().filter(|[a, b]| a != b).count()
    }

    fn is_new(&self, key: &[u32]) -> bool {
        let pair = self.pair(key);
        !(self.met.contains(&pair) || (self.is_pool && pair[0] == pair[1]))
    }
}

/// Each pair of players that never met, in the conditions that blue has seen.
fn unmet_matchups(
    layout: &Layout,
    matchups: &[PlanMatchup],
    found: &mut Vec<Vec<u32>>,
) -> Result<()> {
    let Some(meetings) = Meetings::new(layout, matchups) else { return Ok(()) };
    check_size(meetings.never_met(matchups))?;
    let columns = opponent_columns(layout);
    let mut opponents = BTreeSet::new();
    let mut settings = BTreeSet::new();
    for mut key in
        matchups.iter().flat_map(|matchup| [matchup.key.clone(), layout.swapped(&matchup.key)])
    {
        opponents.insert(pick(&key, &columns));
        for &column in &columns {
            key[column] = 0;
        }
        settings.insert(key);
    }
    for mut key in settings {
        for opponent in &opponents {
            for (&column, &level) in columns.iter().zip(opponent) {
                key[column] = level;
            }
            if meetings.is_new(&key) {
                found.push(key.clone());
            }
        }
        check_size(found.len())?;
    }
    Ok(())
}

impl PlanMatchups {
    pub fn new(cells: &Cells, candidates: &Candidates) -> Result<Self> {
        let listed = if let Candidates::Listed(listed) = candidates { &listed[..] } else { &[] };
        check_size(listed.len())?;
        let mut matchups = Self {
            layout: cells.layout.clone(),
            levels: cells.levels.clone(),
            all: Vec::new(),
            notes: Vec::new(),
        };
        matchups.add_names(listed)?;
        matchups.add_games(cells, !matches!(candidates, Candidates::Listed(_)));
        let mut added = Vec::new();
        match candidates {
            Candidates::Played => matchups.count_unmet(),
            Candidates::All => {
                for category in matchups.categories() {
                    unmet_matchups(&matchups.layout, category, &mut added)?;
                }
            }
            Candidates::Listed(_) => {
                added.extend(listed.iter().map(|names| matchups.key_of(names)))
            }
        }
        let mirrors = matchups.layout.mirrors();
        let is_self_match = |key: &&Vec<u32>| mirrors.iter().all(|&(a, b)| key[a] == key[b]);
        if let Some(key) = added.iter().find(is_self_match).filter(|_| !mirrors.is_empty()) {
            let levels = matchups.owned_names(key);
            return Err(PlanError::CandidateIsSelfMatch { levels }.into());
        }
        let candidate = |key: Vec<u32>| PlanMatchup {
            key: matchups.layout.matchup(&key),
            games: 0.0,
            wins: 0.0,
            is_candidate: true,
        };
        let added: Vec<PlanMatchup> = added.into_iter().map(candidate).collect();
        matchups.all.extend(added);
        matchups.merge();
        matchups.all.retain(|matchup| matchup.is_candidate || matchup.games > 0.0);
        if matchups.all.iter().all(|matchup| !matchup.is_candidate) {
            return Err(PlanError::NoCandidates.into());
        }
        Ok(matchups)
    }

    /// Adds the names that only the candidates have, with a note, since one may be misspelt.
    fn add_names(&mut self, listed: &[Vec<String>]) -> Result<()> {
        let width = self.levels.len();
        if listed.iter().any(|names| names.len() != width || names.contains(&String::new())) {
            let columns = self.layout.columns.clone();
            return Err(PlanError::CandidateLacksName { columns }.into());
        }
        let pools = self.layout.pools();
        let mut new: BTreeMap<usize, BTreeSet<&String>> = BTreeMap::new();
        for (column, name) in listed.iter().flat_map(|names| names.iter().enumerate()) {
            if self.levels[column].binary_search(name).is_err() {
                new.entry(pools[column]).or_default().insert(name);
            }
        }
        for (levels, pool) in self.levels.iter_mut().zip(&pools) {
            levels.extend(new.get(pool).into_iter().flatten().map(|&name| name.clone()));
            levels.sort();
        }
        let mut named = Vec::new();
        for (&column, names) in &new {
            let term = &self.layout.columns[column];
            named.extend(names.iter().map(|name| NamedLevel::new(term, name)));
        }
        if !named.is_empty() {
            self.notes.push(PlanNote::NewLevels { levels: named }.into());
        }
        Ok(())
    }

    fn add_games(&mut self, cells: &Cells, are_candidates: bool) {
        let renumbered = |(old, new): (&Vec<String>, &Vec<String>)| -> Vec<u32> {
            old.iter().map(|name| new.partition_point(|other| other < name) as u32).collect()
        };
        let numbers: Vec<Vec<u32>> =
            cells.levels.iter().zip(&self.levels).map(renumbered).collect();
        let mut sums = vec![[0.0; 3]; cells.len()];
        for tally in cells.tallies.iter().filter(|tally| tally.weight > 0.0) {
            let [games, weight, wins] = &mut sums[tally.cell as usize];
            *games += tally.count;
            *weight += tally.count * tally.weight;
            *wins += tally.count * tally.weight * tally.share;
        }
        for (cell, [games, weight, wins]) in sums.into_iter().enumerate() {
            let levels = cells.key(cell).iter().zip(&numbers);
            let own: Vec<u32> = levels.map(|(&level, numbers)| numbers[level as usize]).collect();
            let key = self.layout.matchup(&own);
            let wins = if games > 0.0 { games * wins / weight } else { 0.0 };
            let wins = if key == own { wins } else { games - wins };
            let is_candidate = are_candidates && games > 0.0;
            self.all.push(PlanMatchup { key, games, wins, is_candidate });
        }
        self.merge();
    }

    fn merge(&mut self) {
        let by = self.layout.by;
        self.all.sort_by(|a, b| {
            (by.map(|by| a.key[by]), &a.key).cmp(&(by.map(|by| b.key[by]), &b.key))
        });
        self.all.dedup_by(|next, kept| {
            let is_same = next.key == kept.key;
            if is_same {
                kept.games += next.games;
                kept.wins += next.wins;
                kept.is_candidate |= next.is_candidate;
            }
            is_same
        });
    }

    fn count_unmet(&mut self) {
        let of_category = |category: &[PlanMatchup]| {
            Some(Meetings::new(&self.layout, category)?.never_met(category))
        };
        let never_met: usize = self.categories().filter_map(of_category).sum();
        if never_met > 0 {
            self.notes.push(PlanNote::PairsNeverMet { pairs: never_met }.into());
        }
    }

    pub fn categories(&self) -> impl Iterator<Item = &[PlanMatchup]> {
        self.all.chunk_by(|a, b| self.layout.by.is_none_or(|by| a.key[by] == b.key[by]))
    }

    /// The name of the category that these matchups are, if there are categories.
    pub fn category_of(&self, matchups: &[PlanMatchup]) -> Option<&str> {
        self.layout.by.map(|by| self.names(&matchups[0].key)[by])
    }

    /// The names must be known.
    fn key_of(&self, names: &[String]) -> Vec<u32> {
        let place =
            |(name, levels): (_, &Vec<String>)| levels.partition_point(|other| other < name) as u32;
        names.iter().zip(&self.levels).map(place).collect()
    }

    pub fn owned_names(&self, key: &[u32]) -> Vec<String> {
        self.names(key).into_iter().map(str::to_owned).collect()
    }

    pub fn names(&self, key: &[u32]) -> Vec<&str> {
        key.iter().zip(&self.levels).map(|(&level, names)| &names[level as usize][..]).collect()
    }
}

/// Reads a table of candidates. A column in which the games have only one level may be left out.
pub fn read_candidates(
    input: Input,
    games: &Games,
    notes: &mut Vec<Note>,
) -> Result<Vec<Vec<String>>> {
    let cells = &*games.cells;
    let options = Columns::default();
    let mut matchups = Vec::new();
    let add = |source: Source| {
        let mut places = Vec::new();
        for (name, levels) in cells.layout.columns.iter().zip(&cells.levels) {
            places.push(if levels.len() == 1 {
                source.header.find(name)?
            } else {
                Some(source.header.require(name)?)
            });
        }
        let wanted: Vec<usize> = places.iter().flatten().copied().collect();
        let account = scan_in_order(source, &wanted, &options, |row| {
            if let Some(&blank) = wanted.iter().find(|&&place| row.text(place).is_empty()) {
                return Err(row.fault(blank, BadValue::NoCandidateLevel));
            }
            let name = |(place, levels): (&Option<usize>, &Vec<String>)| {
                place.map_or_else(|| levels[0].clone(), |place| row.text(place))
            };
            matchups.push(places.iter().zip(&cells.levels).map(name).collect());
            Ok(())
        })?;
        notes.extend(account.all_notes());
        Ok(())
    };
    let expected: Vec<&str> = cells.layout.columns.iter().map(String::as_str).collect();
    let more_notes = input.read(&options, &expected, add)?;
    notes.extend(more_notes);
    Ok(matchups)
}
