mod squares;

pub use squares::*;
