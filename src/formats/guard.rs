//! Other crates' parsers can panic on a damaged file, which must be an error like any other.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::message::Result;
use crate::message::topics::files::FileDamage;

/// How many calls of [`caught`] are under way.
static GUARDS: AtomicUsize = AtomicUsize::new(0);

/// Keeps a panic that [`caught`] will catch from being printed. It affects the whole process,
/// so it is for programs to call, and not for the library.
pub fn silence_parser_panics() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if GUARDS.load(Ordering::SeqCst) == 0 {
            usual(panic)
        }
    }));
}

/// Runs another crate's parser, and gives `None` if it panics.
pub fn caught<T>(parse: impl FnOnce() -> T) -> Option<T> {
    GUARDS.fetch_add(1, Ordering::SeqCst);
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(parse));
    GUARDS.fetch_sub(1, Ordering::SeqCst);
    outcome.ok()
}

/// Runs another crate's parser, and makes an error of a panic on a damaged file.
pub fn guarded<T>(name: &str, parse: impl FnOnce() -> Result<T>) -> Result<T> {
    caught(parse).unwrap_or_else(|| Err(FileDamage::Unparsable.of(name).into()))
}
