//! What a verb is: its own options, the shared ones that it takes, and how it answers.

use clap::{Arg, Args, Command};
use serde::de::DeserializeOwned;

use super::analysis::{Analysis, FitInUse};
use super::request::{Reply, Request};
use crate::message::{Caller, Result};
use crate::options::fitting::{IntervalOptions, ModelOptions};
use crate::options::output::{OutputOptions, RunOptions};
use crate::options::reading::{CategoryOptions, InputOptions, ReadingOptions, ReviewedOptions};
use crate::render::Table;

/// Adds a struct of options to a verb's.
pub type SharedOptions = fn(Command) -> Command;

pub const INPUTS: SharedOptions = InputOptions::augment_args;
pub const BY: SharedOptions = CategoryOptions::augment_args;
pub const OUTPUT: SharedOptions = OutputOptions::augment_args;
pub const READING: SharedOptions = ReadingOptions::augment_args;
pub const MODEL: SharedOptions = ModelOptions::augment_args;
pub const INTERVALS: SharedOptions = IntervalOptions::augment_args;

/// A verb's own options, whose comment is the verb's help.
pub trait Verb: Args + DeserializeOwned {
    /// The options that it takes besides, in the order of the help.
    const SHARED: &[SharedOptions];
    const HAS_PICTURE: bool;
    /// Whether its results can be corrected for the judge's errors.
    const TAKES_REVIEWS: bool = false;

    fn run(self, request: &Request) -> Result<Reply>;

    /// Changes the help of a shared option.
    fn adjust(command: Command) -> Command {
        command
    }
}

/// The same for a verb that asks something of a fit. In Python it is a method of the fit.
pub trait FitVerb: Args + DeserializeOwned {
    const TAKES_BY: bool;
    const HAS_PICTURE: bool;
    const TAKES_REVIEWS: bool = false;

    /// Refuses bad options before any fit.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Finds the verb's result for one fit, and lays it out.
    fn answer(&self, used: &FitInUse) -> Result<Table>;
}

/// A verb in the list of them all.
pub struct Listing {
    pub name: &'static str,
    /// Its heading in the help.
    pub group: &'static str,
    pub has_picture: bool,
    own: fn(Command) -> Command,
    add_shared: fn(Command) -> Command,
    pub run: fn(&Request) -> Result<Reply>,
    /// Answers from a fit that is already there, if this verb is a [`FitVerb`].
    #[cfg_attr(not(any(feature = "python", test)), expect(dead_code))]
    pub ask: Option<fn(&Analysis, &Request) -> Result<Table>>,
}

fn ask<V: FitVerb>(analysis: &Analysis, request: &Request) -> Result<Table> {
    let verb: V = request.options()?;
    verb.check()?;
    if !V::TAKES_BY {
        analysis.check_is_one_fit()?;
    }
    let (results, unused) = analysis.each(request, |fit| verb.answer(fit))?;
    let mut table = results.joined();
    table.add_notes(unused);
    Ok(table)
}

const OF_A_FIT: &[SharedOptions] = &[BY, INPUTS, OUTPUT, READING, MODEL, INTERVALS];

impl<V: FitVerb> Verb for V {
    const SHARED: &[SharedOptions] = if V::TAKES_BY { OF_A_FIT } else { OF_A_FIT.split_at(1).1 };
    const HAS_PICTURE: bool = <V as FitVerb>::HAS_PICTURE;
    const TAKES_REVIEWS: bool = <V as FitVerb>::TAKES_REVIEWS;

    fn run(self, request: &Request) -> Result<Reply> {
        self.check()?;
        let analysis = Analysis::fit(request)?;
        let mut table = ask::<V>(&analysis, request)?;
        table.add_notes(analysis.unused_options());
        if request.caller == Caller::Command {
            // The process is about to end, which frees a large fit far faster than dropping it.
            std::mem::forget(analysis);
        }
        Ok(table.into())
    }
}

fn add_shared<V: Verb>(mut command: Command) -> Command {
    for add in V::SHARED {
        command = add(command.next_help_heading(None));
    }
    // A verb that cannot use reviews has their options hidden, so that it can say why it
    // refuses them, also where a file of settings gives them.
    if command.get_arguments().any(|arg| arg.get_long() == Some("where")) {
        command = ReviewedOptions::augment_args(command);
        if !V::TAKES_REVIEWS {
            let hidden = |arg: Arg| arg.hide(true);
            command = command.mut_arg("reviewed", hidden).mut_arg("reviews", hidden);
        }
    }
    V::adjust(RunOptions::augment_args(command.next_help_heading(None)))
}

impl Listing {
    pub const fn of<V: Verb>(name: &'static str, group: &'static str) -> Self {
        Self {
            name,
            group,
            has_picture: V::HAS_PICTURE,
            own: V::augment_args,
            add_shared: add_shared::<V>,
            run: |request| {
                request.options::<V>()?.run(request).map_err(|error| request.with_invocation(error))
            },
            ask: None,
        }
    }

    pub const fn of_fit<V: FitVerb>(name: &'static str, group: &'static str) -> Self {
        Self { ask: Some(ask::<V>), ..Self::of::<V>(name, group) }
    }

    /// The verb's own options, with its help.
    pub fn own_options(&self) -> Command {
        (self.own)(Command::new(self.name))
    }

    pub(super) fn command(&self) -> Command {
        (self.add_shared)(self.own_options())
    }
}
