//! Running a log of games against an online system's state.

mod run;

pub use run::Replay;
