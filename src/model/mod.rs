//! From named terms to a design, through aliasing and separation, to an immutable [`Fit`].

mod aliasing;
mod correction;
mod explain;
mod fit;
pub mod lookup;
mod options;
mod penalty;
mod readout;
mod reference_grid;
mod sections;
mod separation;
mod stages;
mod structure;
mod tallying;
mod terms;

pub use correction::JudgeCorrection;
pub use fit::{Fit, Fitted, Refit};
pub use options::{Anchor, BootstrapRules, Method, Model, Prior, Ties};
pub use reference_grid::ReferenceGrid;
pub use sections::{Level, Section, Status};
pub use tallying::unevenness;
pub use terms::{Term, TermRole};
