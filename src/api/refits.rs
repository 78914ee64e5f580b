//! Running a fit's bootstrap once for all the questions that need it.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};

use crate::error::Result;
use crate::infer::{Bootstrap, Refits};
use crate::model::Fit;

/// Refits are large, and a loop over seeds must not keep them all.
const MOST_KEPT: usize = 3;

struct Kept {
    settings: Bootstrap,
    refits: Refits,
}

impl Kept {
    fn answers(&self, wanted: &Bootstrap) -> bool {
        let same_units = match wanted.resample {
            Some(resample) => resample == self.refits.resample,
            None => self.settings.resample.is_none(),
        };
        same_units
            && wanted.replicates == self.settings.replicates
            && wanted.seed == self.settings.seed
    }
}

/// The latest bootstraps of one fit.
#[derive(Default)]
pub struct KeptRefits {
    newest_first: Mutex<VecDeque<Kept>>,
}

impl KeptRefits {
    fn lock(&self) -> MutexGuard<'_, VecDeque<Kept>> {
        self.newest_first.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The lock is not held during `run`, so that a question which waits can be interrupted.
    pub fn get_or_run(
        &self,
        settings: &Bootstrap,
        run: impl FnOnce() -> Result<Refits>,
    ) -> Result<Refits> {
        if let Some(kept) = self.lock().iter().find(|kept| kept.answers(settings)) {
            return Ok(kept.refits.clone());
        }
        let refits = run()?;
        let mut kept = self.lock();
        kept.push_front(Kept { settings: settings.clone(), refits: refits.clone() });
        kept.truncate(MOST_KEPT);
        Ok(refits)
    }
}

/// The bar shows only on a terminal.
pub fn run_with_progress(fit: &Fit, settings: &Bootstrap) -> Result<Refits> {
    let style = ProgressStyle::with_template("refitting {bar:30} {pos}/{len}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(settings.replicates as u64).with_style(style);
    let ticking = bar.clone();
    let refits = fit.bootstrap(&settings.clone().on_refit(move || ticking.inc(1)));
    bar.finish_and_clear();
    refits
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Games;
    use crate::infer::Resample;
    use crate::model::Model;
    use crate::read::Columns;

    #[test]
    fn a_bootstrap_is_run_again_only_for_other_settings_or_once_forgotten() {
        let games = Games::read(["tests/hard/two_players.csv"], &Columns::default()).unwrap();
        let fit = Model::arena().fit(&games).unwrap();
        let kept = KeptRefits::default();
        let is_run = |settings: Bootstrap| {
            let mut ran = false;
            let run = || {
                ran = true;
                fit.bootstrap(&settings)
            };
            kept.get_or_run(&settings, run).unwrap();
            ran
        };
        assert!(is_run(Bootstrap::new(8)));
        assert!(is_run(Bootstrap::new(9)));
        assert!(is_run(Bootstrap::new(8).seed(1)));
        assert!(!is_run(Bootstrap::new(8)));
        assert!(!is_run(Bootstrap::new(8).resample(Resample::Games)));
        assert!(is_run(Bootstrap::new(8).resample(Resample::Parametric)));
        assert!(is_run(Bootstrap::new(8)));
    }
}
