//! Delimited text.

#![no_main]

use arenafit::Columns;
use arenafit_fuzz::read;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| read(
    ".csv",
    bytes,
    &Columns::default().drop_missing(true)
));
