//! Sizes past which a request is refused instead of exhausting the machine.
//! `docs/inputs.md` lists the main ones for users.

/// Bytes in one line of text, one JSON record or one field.
pub const RECORD_BYTES: usize = 64 << 20;
/// Bytes in a row of text whose fields run over lines.
pub const ROW_BYTES: usize = 2 * RECORD_BYTES;
/// Bytes in a member of an archive, or in a file that must be unpacked before it is read.
pub const UNPACKED_BYTES: u64 = 4 << 30;
/// Bytes that a compressed text stream may unpack to.
pub const STREAM_BYTES: u64 = 256 << 30;
/// Arrays and objects inside one another. It is also the limit of the JSON parser.
pub const JSON_DEPTH: usize = 200;
/// Distinct values in one column.
pub const LEVELS: usize = 1_000_000;
/// Parameters outside the largest term, which are factorised as a dense matrix.
pub const DENSE_PARAMETERS: usize = 8_000;
/// Parameters times the directions that the games leave undetermined.
pub const FREE_ENTRIES: usize = 50_000_000;
/// Bootstrap refits, and reshuffles of an online replay.
pub const REPLICATES: usize = 1_000_000;
/// Refits times parameters, all of which are kept.
pub const REFIT_ENTRIES: usize = 250_000_000;
/// Games in one row.
pub const COUNT: f64 = 1e15;
/// Rows times columns of a heatmap.
pub const HEATMAP_CELLS: usize = 250_000;
/// Levels of a term whose pairs are all compared.
pub const COMPARED_LEVELS: usize = 2_000;
/// Rows of `compare`: its pairs times its categories.
pub const COMPARED_PAIRS: usize = 200_000;
/// Candidate matchups of a plan, and rows of its list.
pub const CANDIDATES: usize = 2_000_000;
/// Candidates times the quantities that a plan's goal is made of.
pub const PLAN_WORK: usize = 10_000_000_000;
/// Games that a budget can buy.
pub const PLANNED_GAMES: f64 = 1e12;
/// Ratings in one covariance matrix.
pub const COVARIANCE_LEVELS: usize = 15_000;
