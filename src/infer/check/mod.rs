//! Whether the model fits: deviance and dispersion, tests of terms, the worst cells and reversals.

mod checks;
mod direct;
mod goodness;
mod interaction;
mod reversals;
mod screen;
mod strata;
mod terms;
mod validation;
mod worst;

pub use checks::Checks;
pub use goodness::{Dispersion, Goodness};
pub use reversals::{Reversal, Reversals};
pub use terms::TermTest;
pub use validation::{CalibrationBin, FOLDS, Validation};
pub use worst::WorstCell;
