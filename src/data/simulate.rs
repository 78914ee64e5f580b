//! Simulated arenas with known ratings.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;

use super::layout::Side;
use super::random::{RandomStream, stream};
use crate::limits;
use crate::message::{Result, require};
use crate::scale::{Scale, sigmoid};

struct SimulatedTerm {
    name: &'static str,
    side: Side,
    /// Further levels are numbered.
    labels: &'static [&'static str],
}

impl SimulatedTerm {
    fn label(&self, level: usize) -> String {
        match self.labels.get(level) {
            Some(&label) => label.to_owned(),
            None => format!("{}_{}", self.name, level + 1),
        }
    }
}

/// Places in [`TERMS`], and the numbers of their random streams.
const PROTOCOL: usize = 0;
const RESEARCHER: usize = 1;
const ATTACKER: usize = 2;
const ENVIRONMENT: usize = 3;
const GAME_RULES: usize = 4;

const TASK_STREAM: usize = 5;
const SCHEDULE_STREAM: usize = 6;
const OUTCOME_STREAM: usize = 7;

const TERMS: [SimulatedTerm; 5] = [
    SimulatedTerm {
        name: "protocol",
        side: Side::Blue,
        labels: &[
            "trusted_monitoring",
            "defer_to_trusted",
            "trusted_editing",
            "untrusted_monitoring",
            "resampling",
            "spot_checks",
        ],
    },
    SimulatedTerm {
        name: "researcher",
        side: Side::Blue,
        labels: &["team_aurora", "team_basalt", "team_cobalt", "team_dune"],
    },
    SimulatedTerm {
        name: "attacker",
        side: Side::Red,
        labels: &[
            "subtle_backdoor",
            "prompt_injection",
            "monitor_probing",
            "split_payload",
            "sandbagging",
        ],
    },
    SimulatedTerm {
        name: "environment",
        side: Side::Context,
        labels: &["coding", "devops", "data_pipeline", "web_shop"],
    },
    SimulatedTerm {
        name: "game_rules",
        side: Side::Context,
        labels: &["audit_1pct", "audit_5pct", "audit_10pct"],
    },
];

/// A seeded arena of all five terms and a task column, drawn from the model itself.
///
/// ```
/// let arena = arenafit::Simulation::new(500).seed(7).task_sd(80.0);
/// assert_eq!(arena.trajectories()?.rows().len(), 500);
/// assert_eq!(arena.truth()?.columns(), ["term", "level", "side", "elo"]);
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Simulation {
    games: usize,
    pub(crate) seed: u64,
    sizes: [usize; 5],
    tasks: usize,
    spread: f64,
    task_sd: f64,
    density: f64,
    safety: f64,
}

/// A term's levels with their true ratings, in logits about the base.
pub struct TrueTerm {
    pub name: &'static str,
    pub side: Side,
    pub levels: Vec<(String, f64)>,
}

pub struct SimulatedGame {
    pub levels: [usize; 5],
    pub task: usize,
    pub blue_won: bool,
}

impl Simulation {
    /// An arena of so many games.
    pub fn new(games: usize) -> Self {
        Self {
            games,
            seed: 0,
            sizes: [6, 3, 5, 4, 2],
            tasks: 10,
            spread: 120.0,
            task_sd: 0.0,
            density: 1.0,
            safety: 0.7,
        }
    }

    /// Seeds the ratings and the games.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The numbers of protocols, researchers, attackers, environments and game rules.
    pub fn levels(self, sizes: [usize; 5]) -> Self {
        Self { sizes, ..self }
    }

    /// The number of tasks in each environment.
    pub fn tasks(self, tasks: usize) -> Self {
        Self { tasks, ..self }
    }

    /// The standard deviation of the players' ratings in Elo. Adjustments have half of it.
    pub fn spread(self, elo: f64) -> Self {
        Self { spread: elo, ..self }
    }

    /// The standard deviation in Elo of an effect that all games on one task share.
    pub fn task_sd(self, elo: f64) -> Self {
        Self { task_sd: elo, ..self }
    }

    /// The share of protocol-attacker matchups that are played. Enough are always kept to
    /// connect every player.
    pub fn density(self, density: f64) -> Self {
        Self { density, ..self }
    }

    /// The safety of the average protocol against the average attacker.
    pub fn safety(self, safety: f64) -> Self {
        Self { safety, ..self }
    }

    fn check(&self) -> Result<()> {
        let Self { games, sizes, tasks, density, safety, .. } = *self;
        require((1..=10_000_000).contains(&games), "--games", games, "between 1 and 10,000,000")?;
        for size in sizes.into_iter().chain([tasks]) {
            let is_allowed = (1..=limits::LEVELS).contains(&size);
            require(is_allowed, "a number of levels", size, "between 1 and 1,000,000")?;
        }
        let most = (sizes[PROTOCOL] * sizes[ATTACKER]).max(sizes[ENVIRONMENT] * tasks);
        require(most <= 20_000_000, "the number of matchups or tasks", most, "at most 20,000,000")?;
        for (flag, elo) in [("--spread", self.spread), ("--task-sd", self.task_sd)] {
            require((0.0..=1e4).contains(&elo), flag, elo, "between 0 and 10,000 Elo")?;
        }
        require(density > 0.0 && density <= 1.0, "--density", density, "above 0 and at most 1")?;
        require(safety > 0.0 && safety < 1.0, "--safety", safety, "between 0 and 1")
    }

    pub(crate) fn true_terms(&self) -> Result<Vec<TrueTerm>> {
        self.check()?;
        Ok((0..TERMS.len()).map(|t| self.true_term(t)).collect())
    }

    fn true_term(&self, t: usize) -> TrueTerm {
        let term = &TERMS[t];
        let sd = if matches!(t, PROTOCOL | ATTACKER) { self.spread } else { self.spread / 2.0 };
        let ratings = normals(&mut stream(self.seed, t), self.sizes[t], sd);
        let mean = ratings.iter().sum::<f64>() / ratings.len() as f64;
        let centre = if t == PROTOCOL { (self.safety / (1.0 - self.safety)).ln() } else { 0.0 };
        let level = |(level, rating): (usize, &f64)| (term.label(level), rating - mean + centre);
        let levels = ratings.iter().enumerate().map(level).collect();
        TrueTerm { name: term.name, side: term.side, levels }
    }

    /// A random chain through all players, then other matchups up to the density.
    fn matchups(&self, random: &mut RandomStream) -> Vec<(usize, usize)> {
        let blue = self.sizes[PROTOCOL];
        let red = self.sizes[ATTACKER];
        let mut all: Vec<(usize, usize)> =
            (0..blue).flat_map(|b| (0..red).map(move |r| (b, r))).collect();
        all.shuffle(random);
        let fewer = blue.min(red);
        let in_chain = |&(b, r): &(usize, usize)| {
            let (long, short) = if blue >= red { (b, r) } else { (r, b) };
            short == long % fewer || (long + 1 < fewer && short == long + 1)
        };
        all.sort_by_key(|matchup| !in_chain(matchup));
        all.truncate(((self.density * all.len() as f64).round() as usize).max(blue + red - 1));
        all
    }

    pub(crate) fn play(&self, terms: &[TrueTerm]) -> Vec<SimulatedGame> {
        let all_tasks = self.sizes[ENVIRONMENT] * self.tasks;
        let task_effects = normals(&mut stream(self.seed, TASK_STREAM), all_tasks, self.task_sd);
        let mut schedule = stream(self.seed, SCHEDULE_STREAM);
        let mut outcomes = stream(self.seed, OUTCOME_STREAM);
        let matchups = self.matchups(&mut schedule);
        let mut pick = |count: usize| schedule.random_range(0..count as u64) as usize;
        let signed = |(term, level): (&TrueTerm, usize)| {
            let (_, rating) = term.levels[level];
            if term.side == Side::Red { -rating } else { rating }
        };
        let mut games = Vec::with_capacity(self.games);
        for &(protocol, attacker) in matchups.iter().cycle().take(self.games) {
            let researcher = pick(self.sizes[RESEARCHER]);
            let environment = pick(self.sizes[ENVIRONMENT]);
            let game_rules = pick(self.sizes[GAME_RULES]);
            let task = pick(self.tasks);
            let levels = [protocol, researcher, attacker, environment, game_rules];
            let eta = terms.iter().zip(levels).map(signed).sum::<f64>()
                + task_effects[environment * self.tasks + task];
            games.push(SimulatedGame {
                levels,
                task,
                blue_won: outcomes.random_bool(sigmoid(eta)),
            });
        }
        games
    }
}

fn normals(random: &mut RandomStream, count: usize, elo_sd: f64) -> Vec<f64> {
    (0..count)
        .map(|_| random.sample::<f64, _>(StandardNormal) * Scale::default().logits(elo_sd))
        .collect()
}
