//! One typed request for each verb, and running it.
//!
//! A [`Request`] says where a fit comes from and holds one [`Question`] from [`verbs`]. Running
//! it also gives the [`Analysis`], which takes further questions. A new verb is a file in
//! [`verbs`]. A new option is a field of its layer's options, which `cli/` and `python/` fill.

mod analysis;
pub mod config;
pub mod files;
mod inquiry;
pub mod library;
mod modelling;
mod refits;
pub mod replay;
mod request;
pub mod syntax;
mod uncertainty;
pub mod verbs;
pub mod watch;

#[cfg(feature = "python")]
pub use analysis::{Analysis, StoredCategory};
pub use analysis::{FitRequest, Origin};
pub use modelling::{Modelling, PriorSd, Scaling};
pub use request::{Question, Request};
pub use uncertainty::Uncertainty;
