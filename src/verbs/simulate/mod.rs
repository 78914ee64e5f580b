//! `simulate`: an arena with known ratings.

use serde::Deserialize;
use serde_json::json;

use super::define::{OUTPUT, SharedOptions, Verb};
use super::request::{Reply, Request};
use crate::data::Simulation;
use crate::infer::tabulate::{SimulatedGames, TrueRatings};
use crate::message::Error;
use crate::options::output::write_beside;
use crate::options::syntax::OutputPath;
use crate::render::{Cell, Column, Table, Value, row};

/// Simulate an arena with known ratings
#[derive(clap::Args, Deserialize)]
#[command(
    after_help = "Example:\n  arenafit simulate --games 5000 --task-sd 100 --truth truth.csv -o arena.csv"
)]
pub struct SimulateOptions {
    /// The number of games
    #[arg(long, value_name = "N", default_value = "3000")]
    games: usize,
    /// Seeds the ratings and the games
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// The number of protocols
    #[arg(long, value_name = "N", default_value = "6")]
    protocols: usize,
    /// The number of researchers
    #[arg(long, value_name = "N", default_value = "3")]
    researchers: usize,
    /// The number of attackers
    #[arg(long, value_name = "N", default_value = "5")]
    attackers: usize,
    /// The number of environments
    #[arg(long, value_name = "N", default_value = "4")]
    environments: usize,
    /// The number of game rules
    #[arg(long, value_name = "N", default_value = "2")]
    game_rules: usize,
    /// The number of tasks in each environment
    #[arg(long, value_name = "N", default_value = "10")]
    tasks: usize,
    /// The standard deviation of the players; adjustments have half of it
    #[arg(long, value_name = "ELO", default_value = "120")]
    spread: f64,
    /// The standard deviation of an effect that all games on one task share
    #[arg(long, value_name = "ELO", default_value = "0")]
    task_sd: f64,
    /// The share of protocol-attacker matchups that are played
    #[arg(long, value_name = "SHARE", default_value = "1")]
    density: f64,
    /// The safety of the average protocol against the average attacker
    #[arg(long, value_name = "SHARE", default_value = "0.7")]
    safety: f64,
    /// Also write the true ratings
    #[arg(long, value_name = "FILE")]
    truth: Option<OutputPath>,
}

impl SimulateOptions {
    pub fn simulation(&self) -> Simulation {
        let levels =
            [self.protocols, self.researchers, self.attackers, self.environments, self.game_rules];
        Simulation::new(self.games)
            .seed(self.seed)
            .levels(levels)
            .tasks(self.tasks)
            .spread(self.spread)
            .task_sd(self.task_sd)
            .density(self.density)
            .safety(self.safety)
    }
}

impl Verb for SimulateOptions {
    const SHARED: &[SharedOptions] = &[OUTPUT];
    const HAS_PICTURE: bool = false;

    fn run(self, _: &Request) -> Result<Reply, Error> {
        let simulation = self.simulation();
        if let Some(OutputPath(path)) = &self.truth {
            write_beside(path, &simulation.truth()?)?;
        }
        Ok(simulation.trajectories()?.into())
    }
}

impl Simulation {
    /// One row for each game.
    pub fn trajectories(&self) -> Result<Table, Error> {
        Ok(simulated(&SimulatedGames::new(self)?))
    }

    /// The ratings that the games are drawn from, on the default scale.
    pub fn truth(&self) -> Result<Table, Error> {
        Ok(truth(&TrueRatings::new(self)?))
    }
}

fn simulated_table(subject: &str, seed: u64, columns: &[Column]) -> Table {
    let mut table = Table::new(format!("Simulated {subject}, from seed {seed}"), columns);
    table.fact("simulated", json!(true));
    table.fact("seed", json!(seed));
    table
}

fn simulated(simulated: &SimulatedGames) -> Table {
    let terms = simulated.terms.iter().map(|term| term.name);
    let columns: Vec<Column> = terms.chain(["task", "outcome"]).map(Column::text).collect();
    let mut table = simulated_table("games", simulated.seed, &columns);
    let names: Vec<Vec<Value>> =
        simulated.terms.iter().map(|term| term.levels.iter().map(Cell::value).collect()).collect();
    let blue = "blue".value();
    let red = "red".value();
    for game in &simulated.games {
        let levels = names.iter().zip(game.levels).map(|(names, level)| names[level].clone());
        let task = simulated.task_name(game).value();
        let outcome = if game.blue_won { blue.clone() } else { red.clone() };
        table.rows.push(levels.chain([task, outcome]).collect());
    }
    table
}

fn truth(truth: &TrueRatings) -> Table {
    let columns =
        [Column::text("term"), Column::text("level"), Column::text("side"), Column::number("elo")];
    let mut table = simulated_table("true ratings", truth.seed, &columns);
    for rating in &truth.rows {
        table.rows.push(row![rating.term, rating.level, rating.side.name(), rating.elo]);
    }
    table
}
