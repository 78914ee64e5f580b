//! The numerical core. It knows cells and parameters, and nothing of names or Elo.

mod binomial;
mod dense;
mod design;
mod downdate;
mod factor;
mod information;
mod inverse;
pub mod lanes;
mod lbfgs;
mod likelihood;
mod newton;
mod objective;
mod parallel;
mod rank;
mod sandwich;
#[cfg(test)]
mod tests;
mod vectors;

pub use design::{Counts, Design};
pub use downdate::Downdater;
pub use factor::Factor;
pub use information::{Curvature, Information, OuterSum};
pub use inverse::Patch;
pub use lbfgs::{CurvaturePair, Lbfgs};
pub use likelihood::{
    chances, curvature, expected_share, firth_adjustment, firth_by_cell, log_chances,
    log_likelihood, with_chances,
};
pub use newton::Climb;
pub use objective::{Objective, Point};
pub use parallel::{filled, map_cells, sum_in_parts};
pub use rank::DesignRank;
pub use sandwich::SparseSandwich;
pub use vectors::{
    Sparse, add_scaled, densify, difference, dot, largest, merged, sparse_dot, sparsify,
};
