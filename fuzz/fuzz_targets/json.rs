//! JSON Lines and JSON arrays.

#![no_main]

use arenafit::Columns;
use arenafit_fuzz::read;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| read(
    ".json",
    bytes,
    &Columns::default().drop_missing(true)
));
