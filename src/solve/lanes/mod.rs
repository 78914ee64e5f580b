//! Several refits at once, one in each lane of a vector.

mod batch;
mod firth;
mod kernel;
mod leverages;
mod sweep;
mod vector;

pub use batch::{Batch, CellGames};
pub use kernel::Solver;
pub use leverages::leverages;
pub use vector::{Lanes, WIDTH, vectorised};
