//! The library's methods that open a file or give a `Table`, as wrappers over the layers.

mod diagnostics;
mod games;
mod observed;
mod planning;
mod results;
mod saved;
