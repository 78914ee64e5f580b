//! Saving a fit, and loading it.
