//! Fits that are hard for the solver.
