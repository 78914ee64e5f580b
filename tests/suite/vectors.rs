//! Games built from vectors.
