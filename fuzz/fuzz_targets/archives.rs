//! Zips of logs and of tables. A changed byte would only break a checksum, so the input is also
//! packed afresh: each line is a member, with its name before the first space.

#![no_main]

use std::io::{Cursor, Write};

use arenafit::Columns;
use arenafit_fuzz::read;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

fn packed(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for line in str::from_utf8(bytes).ok()?.lines() {
        let (name, content) = line.split_once(' ')?;
        archive.start_file(name, options).ok()?;
        archive.write_all(content.as_bytes()).ok()?;
    }
    Some(archive.finish().ok()?.into_inner())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let archive = packed(bytes).unwrap_or_else(|| bytes.to_vec());
    read(".zip", &archive, &Columns::default().audit_budgets([0.1]));
});
