//! An online system's constants as flags.

use std::marker::PhantomData;

use clap::{Arg, ArgMatches, Command, FromArgMatches};

use crate::online::constants::{Constant, Effect, Settings, listed};
use crate::online::system::System;
use crate::replay::Setup;

/// Which of a system's constants a verb offers as flags.
pub trait Offered {
    const SYSTEM: System;
    /// The effect whose constants are of no use to the verb.
    const LEFT_OUT: Effect = Effect::Pairs;

    fn constants() -> impl Iterator<Item = &'static Constant> {
        Self::SYSTEM.flags().filter(|constant| constant.effect != Self::LEFT_OUT)
    }
}

/// The constants that were given.
pub struct Constants<V> {
    given: Settings,
    verb: PhantomData<V>,
}

impl<V: Offered> Constants<V> {
    pub fn setup(&self) -> Setup {
        Setup { constants: self.given.clone(), ..Setup::new(V::SYSTEM) }
    }
}

impl<V: Offered> FromArgMatches for Constants<V> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Settings::new();
        for name in V::constants().map(Constant::name) {
            if let Some(values) = matches.get_many(name) {
                given.insert(name.to_owned(), values.copied().collect());
            }
        }
        Ok(Self { given, verb: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

fn flag(system: System, constant: &Constant) -> Arg {
    let flag = Arg::new(constant.name())
        .long(constant.name())
        .help(format!("{} [default: {}]", constant.help, listed(constant.default)))
        .help_heading("Constants")
        .value_delimiter(',')
        .value_name(if constant.default.len() > 1 { "LIST" } else { "N" })
        .value_parser(clap::value_parser!(f64))
        .allow_negative_numbers(true);
    match (system, constant.name()) {
        (System::Arena, "k") => flag.env("ELO_K_FACTOR").hide_env_values(true),
        (System::Arena, "initial") => flag.env("ELO_INITIAL_RATING").hide_env_values(true),
        _ => flag,
    }
}

impl<V: Offered> clap::Args for Constants<V> {
    fn augment_args(command: Command) -> Command {
        command.args(V::constants().map(|constant| flag(V::SYSTEM, constant)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}
