//! Which of a table's columns play which part, from the user's options and the usual names.

use std::collections::BTreeSet;

use super::options::{Pair, ReadOptions};
use crate::data::{Cells, Crossed, Layout, Side, TermColumns};
use crate::message::topics::reading::{ReadError, ReadNote};
use crate::message::unknown_roles::{NeededPart, UnknownRoles};
use crate::message::words::folded;
use crate::message::{Note, Result};
use crate::shape::header::Header;

const PAIRS: [(&str, &str); 6] = [
    ("model_a", "model_b"),
    ("left", "right"),
    ("home", "away"),
    ("player1", "player2"),
    ("player_a", "player_b"),
    ("winner", "loser"),
];
const PLAYERS: [&str; 4] = ["protocol", "defender", "researcher", "attacker"];
/// The terms of a table that has none of those. Each list gives its first name that is a column.
const OTHER_BLUE: [&[&str]; 2] = [&["model", "target"], &["defense", "defence", "guardrail"]];
const OTHER_RED: [&[&str]; 1] = [&["attack", "attack_method", "strategy", "probe", "method"]];
const FLAGS: [&str; 9] = [
    "--blue",
    "--red",
    "--context",
    "--pair",
    "--covariate",
    "--advantage",
    "--weight",
    "--cluster",
    "--by",
];

/// The names of terms and of scored runs that are recognised without a flag.
pub fn usual_names<'a>() -> impl Iterator<Item = &'a str> {
    let terms = PLAYERS.into_iter().chain(["environment", "game_rules"]);
    let terms = terms.chain(OTHER_BLUE.into_iter().chain(OTHER_RED).flatten().copied());
    let others =
        ["mode", "suspicion", "side_task_success", "hyp_a", "hyp_b", "attacker_id", "defender_id"];
    terms.chain(others).chain(PAIRS.into_iter().flat_map(<[&str; 2]>::from))
}

/// A layout, and where one table keeps each of its columns.
#[derive(Clone, Debug, Default)]
pub struct Roles {
    pub layout: Layout,
    /// The layout's columns, then those of the cluster.
    pub labels: Vec<usize>,
    /// The layout's columns that `--by` and `--term` name.
    pub compared: Vec<usize>,
    pub covariates: Vec<usize>,
    pub weight: Option<usize>,
    /// The reviewers' verdicts, if this table has them and no sheet does.
    pub reviewed: Option<usize>,
    /// Whether the cluster's columns are only those that may turn out to name the tasks.
    pub seeks_tasks: bool,
}

/// The columns of `a:b`, unless one column has that very name.
pub fn parts(header: &Header, term: &str) -> Result<Vec<(String, usize)>> {
    let whole = header.find(term)?.is_some();
    let parts = if whole { vec![term] } else { term.split(':').map(str::trim).collect() };
    parts.into_iter().map(|part| Ok((part.to_owned(), header.require(part)?))).collect()
}

/// A list as given, where a lone `none` or an empty text means no column.
pub fn given(header: &Header, list: &[String]) -> Result<Vec<String>> {
    let none = matches!(list, [only] if only == "none") && header.find("none")?.is_none();
    Ok(list.iter().filter(|name| !name.is_empty() && !none).cloned().collect())
}

/// `scaffold` for `scaffold_a` and `scaffold_b`.
fn shared_name(a: &str, b: &str) -> Option<String> {
    let same = |(a, b): (char, char)| (a == b).then_some(a);
    let start: String = a.chars().zip(b.chars()).map_while(same).collect();
    let end: Vec<char> = a.chars().rev().zip(b.chars().rev()).map_while(same).collect();
    let shared = [start, end.into_iter().rev().collect()]
        .map(|s| s.trim_matches(['_', '-', ' ', '.', ':']).to_owned());
    shared.into_iter().filter(|name| name.len() > 1).max_by_key(String::len)
}

/// The pairs that the user gave, or else the one that the usual names suggest.
fn pairs(header: &Header, options: &ReadOptions) -> Result<Vec<Pair>> {
    let has_sides = options.blue.is_some()
        || options.red.is_some()
        || (header.find_any(&["protocol", "defender"])?.is_some()
            && header.has_all(&["attacker"])?);
    if has_sides || !options.pairs.is_empty() {
        return Ok(options.pairs.clone());
    }
    let mut pairs = Vec::new();
    for (a, b) in PAIRS {
        // Beside another pair, `winner` is the outcome.
        if header.has_all(&[a, b])? && (pairs.is_empty() || a != "winner") {
            pairs.push(Pair::unnamed(a, b));
        }
    }
    if pairs.len() > 1 {
        let pairs = pairs.iter().map(|pair| format!("{},{}", pair.a, pair.b)).collect();
        return Err(ReadError::SeveralPairs { table: header.name.clone(), pairs }.into());
    }
    Ok(pairs)
}

/// The folded names of the columns to which the user has given a part.
fn spoken_for(options: &ReadOptions) -> Vec<String> {
    let terms = [&options.blue, &options.red, &options.context].into_iter().flatten().flatten();
    terms.chain(&options.covariates).map(|name| folded(name)).collect()
}

/// A side's terms by the names that other tools use, unless a flag gives the column another part.
fn other_terms(header: &Header, options: &ReadOptions, side: Side) -> Result<Vec<String>> {
    let lists: &[&[&str]] = match side {
        _ if header.find_any(&PLAYERS)?.is_some() => &[],
        Side::Blue => &OTHER_BLUE,
        Side::Red => &OTHER_RED,
        Side::Context | Side::Both => &[],
    };
    let is_category =
        |name: &&String| options.by.iter().chain(&options.compared).any(|own| own == *name);
    // `model:attack` beside the players is their interaction, and leaves each on its own side.
    let is_players = |name: &String| {
        [&options.blue, &options.red].into_iter().flatten().any(|terms| terms.first() == Some(name))
    };
    let is_interaction = |name: &String| name.contains(':') && !is_players(name);
    let named = options.named_columns().filter(|name| !is_category(name) && !is_interaction(name));
    let taken: Vec<String> =
        named.flat_map(|name| name.split([':', '=', '!', '<', '>'])).map(folded).collect();
    let mut terms = Vec::new();
    for names in lists {
        for &name in *names {
            if !taken.contains(&folded(name)) && header.has_all(&[name])? {
                terms.push(name.to_owned());
                break;
            }
        }
    }
    Ok(terms)
}

pub fn is_game_rules(name: &str) -> bool {
    folded(name) == "gamerules"
}

impl Roles {
    fn column(&mut self, name: String, place: usize) -> usize {
        self.labels.iter().position(|&known| known == place).unwrap_or_else(|| {
            self.labels.push(place);
            self.layout.columns.push(name);
            self.labels.len() - 1
        })
    }

    fn columns(&mut self, header: &Header, term: &str) -> Result<Vec<usize>> {
        Ok(parts(header, term)?.into_iter().map(|(name, place)| self.column(name, place)).collect())
    }

    fn add_term(&mut self, term: TermColumns) -> Result<()> {
        if self.layout.terms.iter().any(|known| known.name == term.name) {
            return Err(ReadError::TermTwice { term: term.name }.into());
        }
        self.layout.terms.push(term);
        Ok(())
    }

    fn add_plain_term(&mut self, header: &Header, name: String, side: Side) -> Result<()> {
        let columns = self.columns(header, &name)?;
        self.add_term(TermColumns { name, side, columns, opposite: Vec::new() })
    }

    fn add_pair(&mut self, header: &Header, pair: Pair) -> Result<()> {
        let Pair { name, a, b } = pair;
        let columns = self.columns(header, &a)?;
        let opposite = self.columns(header, &b)?;
        if columns.len() != opposite.len() || columns == opposite {
            return Err(ReadError::UnevenPair { a, b }.into());
        }
        let terms = &self.layout.terms;
        let name = match name {
            Some(name) => name,
            None if terms.is_empty() => "player".to_owned(),
            None => shared_name(&a, &b)
                .filter(|name| terms.iter().all(|term| term.name != *name))
                .unwrap_or_else(|| format!("player{}", terms.len() + 1)),
        };
        self.add_term(TermColumns { name, side: Side::Both, columns, opposite })
    }

    /// The terms of one side: those in its list, or with no list the usual ones.
    fn add_side(&mut self, header: &Header, options: &ReadOptions, side: Side) -> Result<()> {
        let (list, usual): (_, &[&str]) = match side {
            Side::Blue if header.has_all(&["protocol"])? => {
                (&options.blue, &["protocol", "researcher"])
            }
            Side::Blue => (&options.blue, &["defender", "researcher"]),
            Side::Red => (&options.red, &["attacker"]),
            Side::Context | Side::Both => (&options.context, &["environment", "game_rules"]),
        };
        let spoken_for = spoken_for(options);
        let mut terms = given(header, list.as_deref().unwrap_or_default())?;
        if list.is_none() && !self.layout.is_pairwise() {
            for &name in usual {
                if !spoken_for.contains(&folded(name)) && header.has_all(&[name])? {
                    terms.push(name.to_owned());
                }
            }
            terms.extend(other_terms(header, options, side)?);
        }
        let budgets_placed = terms.iter().chain(&spoken_for).any(|name| is_game_rules(name));
        if side == Side::Context && options.has_several_budgets() && !budgets_placed {
            terms.push("game_rules".to_owned());
        }
        terms.into_iter().try_for_each(|name| self.add_plain_term(header, name, side))
    }

    /// The `preset_tasks` are the clusters if the user names none.
    pub fn new(header: &Header, options: &ReadOptions, preset_tasks: &[String]) -> Result<Self> {
        for flag in FLAGS {
            options.ledger.mark(flag);
        }
        let mut roles = Self::default();
        for pair in pairs(header, options)? {
            roles.add_pair(header, pair)?;
        }
        for side in [Side::Blue, Side::Red, Side::Context] {
            roles.add_side(header, options, side)?;
        }
        for name in &options.random {
            if roles.layout.terms.iter().all(|term| folded(&term.name) != folded(name)) {
                roles.add_plain_term(header, name.clone(), Side::Context)?;
            }
        }
        if roles.layout.terms.iter().all(|term| term.side == Side::Context) {
            return Err(UnknownRoles::new(&header.name, NeededPart::Players).into());
        }
        if let Some(by) = &options.by {
            roles.layout.by_parts = roles.columns(header, by)?;
            if let [column] = roles.layout.by_parts[..] {
                roles.layout.by = Some(column);
            }
        }
        roles.compared.clone_from(&roles.layout.by_parts);
        for name in &options.compared {
            let columns = roles.columns(header, name)?;
            roles.compared.extend(columns);
        }
        let named = [options.cluster.as_slice(), &options.crossed].concat();
        let clusters = if named.is_empty() { preset_tasks } else { &named };
        check_clusters(header, clusters)?;
        roles.layout.cluster = given(header, &clusters[..clusters.len().min(1)])?.pop();
        roles.layout.declines_clusters =
            options.cluster.is_some() && roles.layout.cluster.is_none();
        if let Some(cluster) = &roles.layout.cluster {
            roles.labels.extend(parts(header, cluster)?.into_iter().map(|(_, place)| place));
        }
        if let Some(name) = clusters.get(1) {
            roles.layout.crossed =
                Some(Crossed { name: name.clone(), first_columns: roles.cluster().len() });
            roles.labels.extend(parts(header, name)?.into_iter().map(|(_, place)| place));
        }
        roles.layout.covariates = given(header, &options.covariates)?;
        roles.covariates = header.require_all(&roles.layout.covariates)?;
        roles.weight = options.weight.as_ref().map(|name| header.require(name)).transpose()?;
        roles.layout.weight = options.weight.clone();
        roles.layout.advantage = options.advantage;
        if let (Some(name), None) = (&options.reviewed, &options.sheets) {
            roles.reviewed = header.find(name)?;
        }
        Ok(roles)
    }

    /// Where the layout's columns are.
    pub fn levels(&self) -> &[usize] {
        &self.labels[..self.layout.columns.len()]
    }

    pub fn cluster(&self) -> &[usize] {
        &self.labels[self.layout.columns.len()..]
    }

    pub fn wanted(&self) -> Vec<usize> {
        let numbers = self.covariates.iter().chain(&self.weight);
        self.labels.iter().chain(numbers).chain(&self.reviewed).copied().collect()
    }
}

/// Refuses what was given to `--cluster`, unless it is one clustering or two that differ.
fn check_clusters(header: &Header, given: &[String]) -> Result<()> {
    for name in given {
        if let Some((a, b)) = name.split_once(',')
            && header.find(name)?.is_none()
        {
            let parts = [a, b].map(|part| part.trim().to_owned());
            return Err(ReadError::ClusterWithComma { given: name.clone(), parts }.into());
        }
    }
    let has_none = given.iter().any(|name| name.is_empty() || name == "none")
        && header.find("none")?.is_none();
    match given {
        [] | [_] => Ok(()),
        [a, b] if !has_none && folded(a) != folded(b) => Ok(()),
        [_, _] => Err(ReadError::ClusterTwice.into()),
        _ => Err(ReadError::TooManyClusterings.into()),
    }
}

/// A note where the games are clustered by `a:b`, neither part is a term, and the two cross.
pub fn crossing_note(cells: &Cells, given: &str) -> Option<Note> {
    let [clustering] = &cells.clusterings[..] else { return None };
    let (a, b) = given.split_once(':').filter(|(_, b)| !b.contains(':'))?;
    let is_used = |part: &str| cells.layout.columns.iter().any(|name| folded(name) == folded(part));
    if is_used(a) || is_used(b) {
        return None;
    }
    let pairs: Vec<(&str, &str)> =
        clustering.names.iter().filter_map(|name| name.split_once(':')).collect();
    let (firsts, seconds): (BTreeSet<&str>, BTreeSet<&str>) = pairs.iter().copied().unzip();
    // Where one lies within the other, there are no more pairs than values.
    if 2 * pairs.len() <= 3 * firsts.len().max(seconds.len()) {
        return None;
    }
    Some(ReadNote::ClustersCross { parts: [a, b].map(|part| part.trim().to_owned()) }.into())
}
