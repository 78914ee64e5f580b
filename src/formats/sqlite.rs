//! The online systems' SQLite files, opened read-only.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};

use super::stream::OnDisk;
use crate::error::{Error, Result};
use crate::read::source::{Body, Feed, Source};

#[derive(Clone)]
pub struct Database(OnDisk);

fn text_of(value: ValueRef) -> String {
    match value {
        ValueRef::Null => String::new(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => number.to_string(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            String::from_utf8_lossy(bytes).into_owned()
        }
    }
}

impl Database {
    fn connect(&self) -> rusqlite::Result<Connection> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let path = std::path::absolute(&self.0.path).unwrap_or_else(|_| self.0.path.clone());
        let escaped =
            path.display().to_string().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
        // With no journal beside it the file is whole, and `immutable` keeps SQLite from making one.
        let live = ["-wal", "-journal"]
            .iter()
            .any(|end| std::path::Path::new(&format!("{}{end}", path.display())).exists());
        Connection::open_with_flags(format!("file:{escaped}?immutable={}", u8::from(!live)), flags)
    }

    /// A table's rows in the order they were written, if the file has that table.
    pub fn table(&self, table: &'static str) -> Result<Option<Source>> {
        let name = format!("{} table {table}", self.0.name);
        let unreadable = |cause| Error::unreadable(&self.0.name, cause);
        let connection = self.connect().map_err(unreadable)?;
        let listing = "SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name = ?1";
        let columns: rusqlite::Result<Vec<String>> = connection
            .prepare(listing)
            .and_then(|mut query| query.query_map([table], |row| row.get(0))?.collect());
        let columns = columns.map_err(unreadable)?;
        if columns.is_empty() {
            return Ok(None);
        }
        let (database, width) = (self.clone(), columns.len());
        let feed: Feed = Box::new(move |wanted, emit| {
            let unreadable = |cause| Error::unreadable(&database.0.name, cause);
            let mut query = connection
                .prepare(&format!("SELECT rowid, * FROM {table} ORDER BY rowid"))
                .map_err(unreadable)?;
            let (mut rows, mut texts) =
                (query.query([]).map_err(unreadable)?, vec![String::new(); width]);
            while let Some(row) = rows.next().map_err(unreadable)? {
                for &column in wanted {
                    texts[column] = text_of(row.get_ref(column + 1).map_err(unreadable)?);
                }
                emit(row.get::<_, i64>(0).map_err(unreadable)?.unsigned_abs(), &texts)?;
            }
            Ok(())
        });
        Ok(Some(Source {
            database: Some(self.clone()),
            ..Source::new(&name, "row", columns, Body::Feed(feed))
        }))
    }
}

pub fn open(file: OnDisk) -> Result<Source> {
    let database = Database(file);
    let found =
        ["rounds", "elo_journal"].into_iter().find_map(|table| database.table(table).transpose());
    found.unwrap_or_else(|| {
        Err(Error::input(format!(
            "{} has neither an arena's rounds table nor a tournament's elo_journal",
            database.0.name
        ))
        .remedy("export the games as CSV"))
    })
}
