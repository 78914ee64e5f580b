//! Messages on saved fits, states and writing files: `store/`.

use crate::message::caller::Caller;
use crate::message::define::{messages, say};
use crate::message::words::{printable, quoted};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StoredKind {
    Fit,
    State,
}

impl StoredKind {
    /// The name that such a file gives its format.
    pub fn format(self) -> &'static str {
        match self {
            Self::Fit => "arenafit-fit",
            Self::State => "arenafit-state",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum StoredDamage {
    Checksum,
    Inconsistent,
    /// With the parser's own words.
    Json(String),
    Version,
}

messages! {
    pub enum StoreError(to) {
        Input CannotWrite { file: String, cause: String } =>
            say!("cannot write {}: {cause}", printable(file))
                .advice("check that its folder exists, has room and can be written to"),

        Input StoredAsTable { file: String, kind: StoredKind } => match kind {
            StoredKind::Fit => say!("{file} is a saved fit, and not a table").advice(match to {
                Caller::Python => format!("open it with {}, or pass the games that it was fitted to", to.verb("load")),
                _ => format!("name the games that it was fitted to; {} takes a saved fit as its first argument", to.verb("predict")),
            }),
            StoredKind::State => say!("{file} is an online system's saved state, and not a table")
                .advice(format!("name the system's log; {} takes a state with {}", to.verb("replay"), to.flag("state"))),
        },

        Input CannotLock { file: String, cause: String } =>
            say!("cannot lock {file}: {cause}")
                .advice("the state's folder must exist and be writable"),

        Input OtherFormat { file: String, kind: StoredKind } =>
            say!("{file} is not an {} file", quoted(kind.format())).advice(match (kind, to) {
                (StoredKind::Fit, Caller::Command | Caller::Reader) =>
                    "make one with `arenafit fit --save`, and name it first".to_owned(),
                (StoredKind::Fit, Caller::Python) => "make one with `fit.save()`".to_owned(),
                (StoredKind::State, _) => format!(
                    "it is left as it is; name a new file, and give an arena's own JSON to {}",
                    to.flag("import")
                ),
            }),

        Input StoredTooNew { file: String, version: u64, newest: u64 } =>
            say!("{file} has format version {version}, and this arenafit reads up to {newest}")
                .advice("upgrade arenafit"),

        Input StoredDamaged { file: String, damage: StoredDamage } =>
            say!("{file} is damaged: {}", match damage {
                StoredDamage::Checksum => "its content does not match its checksum",
                StoredDamage::Inconsistent => "its parts do not fit together",
                StoredDamage::Json(cause) => cause,
                StoredDamage::Version => "it has no valid version",
            })
            .advice("it is left as it is; restore a copy, or make it again from the original \
                     games"),

        Input OtherSystem { file: String, found: String, wanted: &'static str } =>
            say!("{file} is the state of the {} system, not of {wanted}", quoted(found))
                .advice("keep one state for each system"),

        Input NotArenaJson { file: String, cause: String } =>
            say!("{file} is not an arena's JSON state: {cause}")
                .advice("expected k_factor, initial_rating, attackers and defenders"),

        Usage ExportOverState { file: String } =>
            say!("{file} is a state, whose games would be lost").advice("export to another file"),
    }
}

messages! {
    pub enum StoreNote(_to) {
        /// A fit from an older release keeps bootstrap limits that can be too narrow.
        Note SavedLimits { file: String } =>
            say!("{file} keeps the bootstrap limits that it was saved with")
                .advice("on few or unequal tasks they can be too narrow; \
                         a new fit of the games allows for that"),

        /// This release rates a saved fit's games differently from the one that saved it.
        Warning RatingsChanged { file: String } =>
            say!("this release rates the games in {file} differently from the one that saved them")
                .advice("using this release's ratings"),
    }
}
