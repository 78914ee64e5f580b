//! What the fuzz targets share. Each reads a file as a user would: an error is a fine answer, and
//! a panic, a hang or a count that is no number is a finding.

use std::io::Write;

use arenafit::{Columns, Format, Games};

pub fn read(extension: &str, bytes: &[u8], columns: &Columns) {
    let mut file = tempfile::Builder::new().suffix(extension).tempfile().unwrap();
    file.write_all(bytes).unwrap();
    let Ok(games) = Games::read([file.path()], columns) else { return };
    let table = games.table();
    for row in table.rows() {
        let games = row[row.len() - 2].as_f64();
        assert!(games.is_some_and(|games| games >= 0.0), "{row:?}");
    }
    let shown = table.render(Format::Table).unwrap();
    assert!(shown.chars().all(|c| c == '\n' || !c.is_control()), "{shown:?}");
}

/// The first line as an option's value, and the rest as a file.
pub fn option_and_file(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let end = bytes.iter().position(|&byte| byte == b'\n')?;
    Some((str::from_utf8(&bytes[..end]).ok()?, &bytes[end + 1..]))
}
