//! `arenafit simulate`

use std::path::PathBuf;

use super::output::Output;
use crate::Simulation;
use crate::api::verbs::Simulate;
use crate::error::Result;

/// Simulate an arena with known ratings
#[derive(clap::Args)]
#[group(skip)]
#[command(
    after_help = "Example:\n  arenafit simulate --games 5000 --task-sd 100 --truth truth.csv -o arena.csv"
)]
pub struct Args {
    /// The number of games
    #[arg(long, value_name = "N", default_value_t = 3000)]
    games: usize,
    /// Seeds the ratings and the games
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The number of protocols
    #[arg(long, value_name = "N", default_value_t = 6)]
    protocols: usize,
    /// The number of researchers
    #[arg(long, value_name = "N", default_value_t = 3)]
    researchers: usize,
    /// The number of attackers
    #[arg(long, value_name = "N", default_value_t = 5)]
    attackers: usize,
    /// The number of environments
    #[arg(long, value_name = "N", default_value_t = 4)]
    environments: usize,
    /// The number of game rules
    #[arg(long, value_name = "N", default_value_t = 2)]
    game_rules: usize,
    /// The number of tasks in each environment
    #[arg(long, value_name = "N", default_value_t = 10)]
    tasks: usize,
    /// The standard deviation of the players; adjustments have half of it
    #[arg(long, value_name = "ELO", default_value_t = 120.0)]
    spread: f64,
    /// The standard deviation of an effect that all games on one task share
    #[arg(long, value_name = "ELO", default_value_t = 0.0)]
    task_sd: f64,
    /// The share of protocol-attacker matchups that are played
    #[arg(long, value_name = "SHARE", default_value_t = 1.0)]
    density: f64,
    /// The safety of the average protocol against the average attacker
    #[arg(long, value_name = "SHARE", default_value_t = 0.7)]
    safety: f64,
    /// Also write the true ratings
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.output.check(&[], &[&self.truth])?;
        let sizes =
            [self.protocols, self.researchers, self.attackers, self.environments, self.game_rules];
        let simulation = Simulation::new(self.games)
            .seed(self.seed)
            .levels(sizes)
            .tasks(self.tasks)
            .density(self.density)
            .spread(self.spread)
            .task_sd(self.task_sd)
            .safety(self.safety);
        let request = Simulate { simulation, truth: self.truth };
        self.output.write(&request.run()?)
    }
}
