//! The paths of `--records` and `--field`, each with the document that it reaches into.

#![no_main]

use arenafit::Columns;
use arenafit_fuzz::{option_and_file, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((path, document)) = option_and_file(bytes) else { return };
    read(".json", document, &Columns::default().records(path));
    read(".json", document, &Columns::default().field("attacker", path).no_audit(true));
});
