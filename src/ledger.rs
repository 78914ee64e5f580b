//! Which options were given and which were used, so that none is ignored in silence.
//!
//! A layer's options hold a ledger. Setting an option writes it down, and the code that acts on
//! it marks it. Whatever is still unmarked when the work ends had no effect.

use std::collections::BTreeSet;

use crate::message::{Flag, Note};
use crate::shared::Shared;

/// Clones share their marks, so a copy that goes to another thread or step still counts.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    given: Vec<&'static str>,
    used: Shared<BTreeSet<&'static str>>,
}

impl Ledger {
    /// Writes down that the user gave a flag, such as `--sheet`.
    pub fn give(&mut self, flag: &'static str) {
        if !self.given.contains(&flag) {
            self.given.push(flag);
        }
    }

    pub fn give_if(&mut self, is_given: bool, flag: &'static str) {
        if is_given {
            self.give(flag);
        }
    }

    /// Marks a flag as having had its effect. It takes a lock, so it does not belong in a loop
    /// over rows.
    pub fn mark(&self, flag: &'static str) {
        self.used.lock().insert(flag);
    }

    /// The same given flags with none marked, for one run of options that may be run again.
    pub fn fresh(&self) -> Self {
        Self { given: self.given.clone(), used: Shared::default() }
    }

    /// A warning for each flag that was given and never marked.
    pub fn unused(&self) -> Vec<Note> {
        let used = self.used.lock();
        let unused = self.given.iter().filter(|flag| !used.contains(*flag));
        let warning =
            |flag: &&'static str| Note::unused_option(Flag::Named(flag.trim_start_matches("--")));
        unused.map(warning).collect()
    }
}
