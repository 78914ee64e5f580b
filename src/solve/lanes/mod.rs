//! Several refits at once, one in each lane of a vector.

mod batch;
mod kernel;
mod vector;

pub use batch::Batch;
pub use vector::{Lanes, WIDTH};
