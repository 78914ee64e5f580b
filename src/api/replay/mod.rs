//! The requests of `replay` and `pair`.

mod library;
mod requests;
mod view;

pub use library::{Replay, Standings};
pub use requests::{PairRequest, ReplayRequest, SideOutputs};
pub use view::View;
#[cfg(feature = "python")]
pub use view::snapshots;
