//! The layers of the source import one way.
