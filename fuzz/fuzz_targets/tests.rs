//! Tests such as `score>=8`, each with the table that it is put to.

#![no_main]

use arenafit::Columns;
use arenafit_fuzz::{option_and_file, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((test, table)) = option_and_file(bytes) else { return };
    read(".csv", table, &Columns::default().red_wins(test));
});
