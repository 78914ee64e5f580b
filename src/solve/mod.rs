//! The numerical core. It knows cells and parameters, and nothing of names or Elo.

mod approach;
mod binomial;
mod counts;
mod dense;
mod design;
mod downdate;
mod entries;
mod factor;
mod information;
pub mod lanes;
mod lbfgs;
mod likelihood;
mod newton;
mod objective;
mod outer_sum;
mod parallel;
mod patch;
mod rank;
mod sandwich;
#[cfg(test)]
mod tests;
mod vectors;

pub use counts::Counts;
pub use design::Design;
pub use downdate::Downdater;
pub use factor::Factor;
pub use information::{Curvature, Information};
pub use lbfgs::{CurvaturePair, Lbfgs};
pub use likelihood::{
    chances, curvature, firth_adjustment, firth_by_cell, log_chances, log_likelihood,
};
pub use newton::Climb;
pub use objective::{Objective, Point};
pub use outer_sum::OuterSum;
pub use parallel::map_cells;
pub use parallel::sum_in_parts;
pub use patch::Patch;
pub use rank::Rank;
pub use vectors::{
    Sparse, add_scaled, densify, difference, dot, largest, merged, sparse_dot, sparsify,
};
