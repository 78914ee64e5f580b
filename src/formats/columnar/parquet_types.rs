//! Polars refuses a whole file for one logical type that is newer than it, such as `VARIANT` or
//! `GEOMETRY`. Given the number of no field, such a type is passed over, as Parquet intends.

use std::cell::RefCell;
use std::io::{Cursor, Read};

use polars_parquet_format::thrift;
use polars_parquet_format::thrift::protocol::{TCompactInputProtocol, TInputProtocol, TType};

pub fn hide_new_types(footer: &mut [u8], most_memory: usize) -> thrift::Result<()> {
    const SCHEMA: i16 = 2;
    const LOGICAL_TYPE: i16 = 10;
    /// A field's header has its type below, and above how far its number is past the last one's.
    const FARTHEST: u8 = 0xf0;
    /// The short headers of the members of `LogicalType` that polars knows, which are 1 to 15.
    const KNOWN: std::ops::RangeFrom<u8> = 0x10..;
    let original = footer.to_vec();
    let cursor = Shared::new(&original);
    let mut input = TCompactInputProtocol::new(&cursor, most_memory);
    input.read_struct_begin()?;
    loop {
        match input.read_field_begin()? {
            field if field.id == Some(SCHEMA) => break,
            field => input.skip(field.field_type)?,
        }
    }
    for _ in 0..input.read_list_begin()?.size {
        input.read_struct_begin()?;
        loop {
            let header = cursor.position();
            let field = input.read_field_begin()?;
            if field.field_type == TType::Stop {
                break;
            }
            let is_new = original.get(cursor.position()).is_some_and(|own| !KNOWN.contains(own));
            if field.id == Some(LOGICAL_TYPE) && is_new {
                footer[header] |= FARTHEST;
            }
            input.skip(field.field_type)?;
        }
        input.read_struct_end()?;
    }
    Ok(())
}

/// Bytes whose position can be seen while a parser holds them.
struct Shared<'a>(RefCell<Cursor<&'a [u8]>>);

impl<'a> Shared<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self(RefCell::new(Cursor::new(bytes)))
    }

    fn position(&self) -> usize {
        let Self(cursor) = self;
        cursor.borrow().position() as usize
    }
}

impl Read for &Shared<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let Shared(cursor) = self;
        cursor.borrow_mut().read(buffer)
    }
}
