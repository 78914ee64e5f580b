//! The ways in which a table says who won.
