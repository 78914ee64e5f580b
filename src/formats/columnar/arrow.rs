//! Arrow files and streams. Each message's lengths are held to the file's own, and polars is shown
//! each column as a batch of its own.

use std::io::BufReader;
use std::ops::Range;

use hashbrown::HashSet;
use polars_arrow::array::Array;
use polars_arrow::io::ipc::format::ipc::planus::{Builder, ReadAsRoot};
use polars_arrow::io::ipc::format::ipc::{self, MessageHeaderRef, MessageRef};
use polars_arrow::io::ipc::read::{Dictionaries, common};
use polars_error::{PolarsResult, polars_bail, polars_ensure};

use super::arrow_schema::{ArrowLeaf, BufferCount, Decoder, SchemaLayout};
use super::chunk::{Chunk, FieldPath, JOINED, Take, bytes_at, column_at, in_column, reading};
use super::table::FileColumns;
use super::values::with_entries;
use crate::formats::disk::FileReader;
use crate::formats::stream::OnDisk;
use crate::formats::table::RawTable;
use crate::limits;
use crate::message::Result;

const CONTINUATION: [u8; 4] = [0xff; 4];
/// A block of zstd, which packs tighter than LZ4, takes 4 bytes or more for 128 KiB.
const MOST_PACKING: u64 = 1 << 15;
/// Values that may come without any bytes, as those of a column of nulls do.
const FREE_VALUES: u64 = 1 << 24;

struct IpcMessages {
    reader: BufReader<FileReader>,
    length: u64,
}

struct IpcMessage {
    metadata: Vec<u8>,
    /// Where its buffers lie in the file.
    body: Range<u64>,
}

impl IpcMessage {
    fn parsed(&self) -> PolarsResult<MessageRef<'_>> {
        Ok(MessageRef::read_as_root(&self.metadata)?)
    }
}

/// `length` bytes from `start`, which must end by `end`.
fn span(start: u64, length: i64, end: u64) -> PolarsResult<Range<u64>> {
    match u64::try_from(length).ok().and_then(|length| start.checked_add(length)) {
        Some(own_end) if own_end <= end => Ok(start..own_end),
        _ => polars_bail!(ComputeError: "it is cut short, or a length in it is damaged"),
    }
}

impl IpcMessages {
    fn bytes(&self, start: u64, length: i64) -> PolarsResult<Vec<u8>> {
        bytes_at(self.reader.get_ref(), span(start, length, self.length)?)
    }

    fn array<const N: usize>(&self, start: u64) -> PolarsResult<[u8; N]> {
        Ok(self.bytes(start, N as i64)?.try_into().unwrap_or([0; N]))
    }

    /// The mark that ends a stream is a message with no metadata.
    fn at(&self, offset: u64) -> PolarsResult<IpcMessage> {
        let prefix = if self.array(offset)? == CONTINUATION { offset + 4 } else { offset };
        let length = i32::from_le_bytes(self.array(prefix)?);
        let metadata = self.bytes(prefix + 4, length.into())?;
        let body_length = match length {
            0 => 0,
            _ => MessageRef::read_as_root(&metadata)?.body_length()?,
        };
        let body = span(prefix + 4 + metadata.len() as u64, body_length, self.length)?;
        Ok(IpcMessage { metadata, body })
    }

    /// Fails unless the body can hold all that the batch says it does.
    fn check(&self, batch: &ipc::RecordBatch, body: &Range<u64>) -> PolarsResult<()> {
        let packing = if batch.compression.is_some() { MOST_PACKING } else { 1 };
        for buffer in batch.buffers.iter().flatten().filter(|buffer| buffer.length != 0) {
            let start = span(body.start, buffer.offset, body.end)?.end;
            span(start, buffer.length, body.end)?;
            if batch.compression.is_some() {
                let most = packing.saturating_mul(buffer.length as u64).min(limits::UNPACKED_BYTES);
                // −1 marks a buffer that was left as it is.
                let unpacked = i64::from_le_bytes(self.array(start)?);
                if unpacked != -1 {
                    span(0, unpacked, most)?;
                }
            }
        }
        let bits = (body.end - body.start).saturating_mul(8 * packing);
        let lengths = batch.nodes.iter().flatten().map(|node| node.length);
        for length in lengths.chain([batch.length]) {
            span(0, length, bits.max(FREE_VALUES))?;
        }
        Ok(())
    }
}

/// What a node has of a batch's buffers.
struct NodeBuffers {
    buffers: Range<usize>,
    /// How many of them hold the text of a view.
    variadic: Option<i64>,
}

fn shares(layout: &SchemaLayout, batch: &ipc::RecordBatch) -> PolarsResult<Vec<NodeBuffers>> {
    let mut counts = batch.variadic_buffer_counts.iter().flatten().copied();
    let mut shares = Vec::new();
    let mut start: usize = 0;
    for buffers in &layout.buffers {
        let (own, variadic) = match *buffers {
            BufferCount::Fixed(own) => (own, None),
            BufferCount::Variadic => (2, counts.next()),
        };
        let end = start.saturating_add(own).saturating_add(variadic.unwrap_or(0) as usize);
        shares.push(NodeBuffers { buffers: start..end, variadic });
        start = end;
    }
    let is_whole = batch.nodes.as_ref().map_or(0, Vec::len) == shares.len()
        && batch.buffers.as_ref().map_or(0, Vec::len) == start;
    polars_ensure!(is_whole, ComputeError: "a batch does not match the schema");
    Ok(shares)
}

/// The batch with nothing in it but one column.
fn narrowed(
    batch: &ipc::RecordBatch,
    shares: &[NodeBuffers],
    leaf: &ArrowLeaf,
) -> ipc::RecordBatch {
    let nodes = batch.nodes.as_deref().unwrap_or_default();
    let buffers = batch.buffers.as_deref().unwrap_or_default();
    let own = || leaf.nodes.iter().map(|&node| &shares[node]);
    ipc::RecordBatch {
        length: batch.length,
        nodes: Some(leaf.nodes.iter().map(|&node| nodes[node]).collect()),
        buffers: Some(own().flat_map(|share| &buffers[share.buffers.clone()]).copied().collect()),
        compression: batch.compression.clone(),
        variadic_buffer_counts: Some(own().filter_map(|share| share.variadic).collect()),
    }
}

struct ArrowColumn<'a> {
    leaf: &'a ArrowLeaf,
    decoder: Decoder,
    /// With the id of the column's dictionary.
    key_decoder: Option<(i64, Decoder)>,
    dictionaries: Dictionaries,
}

impl ArrowColumn<'_> {
    fn read_dictionary(
        &mut self,
        dictionary: ipc::DictionaryBatchRef,
        body: &Range<u64>,
        messages: &mut IpcMessages,
    ) -> PolarsResult<()> {
        if let Some(values) = dictionary.data()? {
            messages.check(&values.try_into()?, body)?;
        }
        common::read_dictionary(
            dictionary,
            &self.decoder.fields,
            &self.decoder.ipc,
            &mut self.dictionaries,
            &mut messages.reader,
            body.start,
            &mut Vec::new(),
            Default::default(),
        )
    }

    fn read(
        &self,
        batch: &ipc::RecordBatch,
        body: &Range<u64>,
        messages: &mut IpcMessages,
    ) -> PolarsResult<Box<dyn Array>> {
        // Polars refuses a key outside the dictionary even under a null, where pandas leaves −1.
        let has_nulls = batch.nodes.iter().flatten().any(|node| node.null_count > 0);
        if has_nulls
            && let Some((id, decoder)) = &self.key_decoder
            && let Some(entries) = self.dictionaries.get(id)
        {
            return with_entries(&*self.decode(decoder, batch, body, messages)?, entries.clone());
        }
        self.decode(&self.decoder, batch, body, messages)
    }

    fn decode(
        &self,
        decoder: &Decoder,
        batch: &ipc::RecordBatch,
        body: &Range<u64>,
        messages: &mut IpcMessages,
    ) -> PolarsResult<Box<dyn Array>> {
        messages.check(batch, body)?;
        let decoded = common::read_record_batch(
            ipc::RecordBatchRef::read_as_root(Builder::new().finish(batch, None))?,
            &decoder.fields,
            &decoder.ipc,
            None,
            None,
            &self.dictionaries,
            ipc::MetadataVersion::V5,
            &mut messages.reader,
            body.start,
            &mut Vec::new(),
            Default::default(),
        )?;
        column_at(&self.leaf.path, decoded.into_arrays())
    }
}

/// A file or stream whose messages have been found.
struct MessageIndex {
    messages: IpcMessages,
    layout: SchemaLayout,
    /// Of the dictionaries and batches, in the order to read them.
    offsets: Vec<u64>,
}

impl MessageIndex {
    fn of_stream(messages: IpcMessages) -> PolarsResult<Self> {
        let mut message = messages.at(0)?;
        let Some(MessageHeaderRef::Schema(schema)) = message.parsed()?.header()? else {
            polars_bail!(ComputeError: "it does not begin with a schema");
        };
        let layout = SchemaLayout::new(schema, message.metadata.len())?;
        let mut offsets = Vec::new();
        loop {
            let offset = message.body.end;
            let has_more = offset < messages.length;
            polars_ensure!(has_more, ComputeError: "it ends without the end-of-stream mark");
            message = messages.at(offset)?;
            if message.metadata.is_empty() {
                break;
            }
            offsets.push(offset);
        }
        let extra = messages.length - message.body.end;
        polars_ensure!(extra == 0, ComputeError: "{JOINED}");
        Ok(Self { messages, layout, offsets })
    }

    fn of_file(messages: IpcMessages) -> PolarsResult<Self> {
        /// The end-of-stream mark, and padding.
        const MOST_GAP: u64 = 72;
        let footer_end = messages.length.saturating_sub(10);
        let is_whole = messages.array(footer_end + 4)? == *b"ARROW1";
        polars_ensure!(is_whole, ComputeError: "it does not end as an Arrow file does");
        let length = u32::from_le_bytes(messages.array(footer_end)?);
        let footer_start = footer_end.saturating_sub(length.into());
        let bytes = messages.bytes(footer_start, length.into())?;
        let footer = ipc::FooterRef::read_as_root(&bytes)?;
        let Some(schema) = footer.schema()? else { polars_bail!(ComputeError: "it has no schema") };
        let layout = SchemaLayout::new(schema, bytes.len())?;
        let blocks = footer.dictionaries()?.into_iter().chain(footer.record_batches()?).flatten();
        let offsets: Vec<u64> = blocks.map(|block| block.offset() as u64).collect();
        let distinct: HashSet<u64> = offsets.iter().copied().collect();
        polars_ensure!(distinct.len() == offsets.len(), ComputeError: "it lists a batch twice");
        if let Some(&last) = offsets.iter().max() {
            let gap = footer_start.saturating_sub(messages.at(last)?.body.end);
            polars_ensure!(gap <= MOST_GAP, ComputeError: "{JOINED}");
        }
        Ok(Self { messages, layout, offsets })
    }

    fn read(self, wanted: &[usize], take: &mut Take) -> PolarsResult<()> {
        let Self { mut messages, layout, offsets } = self;
        let mut columns = Vec::new();
        for leaf in wanted.iter().map(|&place| &layout.leaves[place]) {
            let decoder = in_column(&leaf.path, || layout.decoder(leaf.field.clone()))?;
            let key_decoder = in_column(&leaf.path, || layout.key_decoder(leaf))?;
            columns.push(ArrowColumn {
                leaf,
                decoder,
                key_decoder,
                dictionaries: Default::default(),
            });
        }
        for offset in offsets {
            let message = messages.at(offset)?;
            match message.parsed()?.header()? {
                Some(MessageHeaderRef::DictionaryBatch(dictionary)) => {
                    let id = dictionary.id()?;
                    for column in
                        columns.iter_mut().filter(|column| column.leaf.uses_dictionary(id))
                    {
                        let path = &column.leaf.path;
                        in_column(path, || {
                            column.read_dictionary(dictionary, &message.body, &mut messages)
                        })?;
                    }
                }
                Some(MessageHeaderRef::RecordBatch(batch)) => {
                    let batch: ipc::RecordBatch = batch.try_into()?;
                    let shares = shares(&layout, &batch)?;
                    let size = ipc::RecordBatch { length: batch.length, ..Default::default() };
                    if columns.is_empty() {
                        messages.check(&size, &message.body)?;
                    }
                    let mut chunk = Chunk { rows: batch.length as usize, columns: Vec::new() };
                    for column in &columns {
                        let own = narrowed(&batch, &shares, column.leaf);
                        let read = || column.read(&own, &message.body, &mut messages);
                        chunk.columns.push(in_column(&column.leaf.path, read)?);
                    }
                    take(chunk)?;
                }
                _ => polars_bail!(ComputeError: "it holds a message that is no batch of rows"),
            }
        }
        Ok(())
    }
}

fn open(file: OnDisk, index: fn(IpcMessages) -> PolarsResult<MessageIndex>) -> Result<RawTable> {
    let opened = file.open()?;
    let messages = IpcMessages { length: opened.length, reader: BufReader::new(opened) };
    let mut index = reading(&file.name, || index(messages))?;
    let paths: Vec<FieldPath> = index.layout.leaves.iter().map(|leaf| leaf.path.clone()).collect();
    let features = std::mem::take(&mut index.layout.features);
    Ok(FileColumns::new(&file.name, &paths, &features)
        .in_order(move |wanted, take| index.read(wanted, take)))
}

pub fn arrow_file(file: OnDisk) -> Result<RawTable> {
    open(file, MessageIndex::of_file)
}

pub fn arrow_stream(file: OnDisk) -> Result<RawTable> {
    open(file, MessageIndex::of_stream)
}
