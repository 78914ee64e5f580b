//! Several refits at once, one in each lane of a vector.

mod batch;
mod firth;
mod kernel;
mod sweep;
mod vector;

pub use batch::{CellGames, LaneBatch};
pub use firth::leverages;
pub use kernel::Solver;
pub use vector::{Lanes, WIDTH};
