//! Where each column of an Arrow schema lies among a batch's nodes and buffers. The layouts are
//! those of the Arrow columnar format, so a column can be passed over whatever its type.

use polars_arrow::datatypes::ArrowSchema;
use polars_arrow::io::ipc::format::ipc::{self, FieldRef, SchemaRef, TypeRef, planus};
use polars_arrow::io::ipc::{IpcSchema, read};
use polars_error::{PolarsResult, polars_bail, polars_ensure};

use super::chunk::{FieldPath, MOST_DEPTH};
use super::values::{Features, METADATA_KEY};

/// How many buffers a node has.
#[derive(Clone, Copy)]
pub enum BufferCount {
    Fixed(usize),
    /// Two, and as many more as each batch says.
    Variadic,
}

pub struct ArrowLeaf {
    pub path: FieldPath,
    /// Its nodes, after those of the structs around it.
    pub nodes: Vec<usize>,
    /// Its top-level field, with nothing but this column in it.
    pub field: ipc::Field,
}

pub struct SchemaLayout {
    /// Of each node, in the order of a batch.
    pub buffers: Vec<BufferCount>,
    pub leaves: Vec<ArrowLeaf>,
    pub features: Features,
    endianness: ipc::Endianness,
    /// Fields that the schema's bytes still have room for. One that is stored once and named
    /// many times would otherwise multiply without end.
    room: usize,
}

/// A schema of one column, as polars decodes it.
pub struct Decoder {
    pub fields: ArrowSchema,
    pub ipc: IpcSchema,
}

fn children(field: FieldRef) -> PolarsResult<Vec<FieldRef>> {
    Ok(field.children()?.into_iter().flatten().collect::<planus::Result<_>>()?)
}

fn own_buffers(field: FieldRef) -> PolarsResult<BufferCount> {
    let Some(kind) = field.type_()? else { polars_bail!(ComputeError: "a column has no type") };
    Ok(match kind {
        _ if field.dictionary()?.is_some() => BufferCount::Fixed(2),
        TypeRef::Utf8View(_) | TypeRef::BinaryView(_) => BufferCount::Variadic,
        TypeRef::Null(_) | TypeRef::RunEndEncoded(_) => BufferCount::Fixed(0),
        TypeRef::Union(union) if union.mode()? == ipc::UnionMode::Sparse => BufferCount::Fixed(1),
        TypeRef::Struct(_) | TypeRef::FixedSizeList(_) => BufferCount::Fixed(1),
        TypeRef::Utf8(_) | TypeRef::LargeUtf8(_) => BufferCount::Fixed(3),
        TypeRef::Binary(_) | TypeRef::LargeBinary(_) => BufferCount::Fixed(3),
        TypeRef::ListView(_) | TypeRef::LargeListView(_) => BufferCount::Fixed(3),
        _ => BufferCount::Fixed(2),
    })
}

/// The field without its metadata, so that an extension type is read as what it is stored as.
fn bare(field: FieldRef, children: Vec<ipc::Field>) -> PolarsResult<ipc::Field> {
    Ok(ipc::Field {
        name: Some(field.name()?.unwrap_or_default().to_owned()),
        nullable: field.nullable()?,
        type_: field.type_()?.map(TryInto::try_into).transpose()?,
        dictionary: field.dictionary()?.map(TryInto::try_into).transpose()?.map(Box::new),
        children: Some(children),
        custom_metadata: None,
    })
}

/// Gives a column the type of its keys, and returns the id of the dictionary that it had.
fn take_dictionary(field: &mut ipc::Field) -> Option<i64> {
    if let Some(dictionary) = field.dictionary.take() {
        let default = || Box::new(ipc::Int { bit_width: 32, is_signed: true });
        field.type_ = Some(ipc::Type::Int(dictionary.index_type.unwrap_or_else(default)));
        field.children = None;
        return Some(dictionary.id);
    }
    match (&field.type_, field.children.as_deref_mut()) {
        (Some(ipc::Type::Struct(_)), Some([only])) => take_dictionary(only),
        _ => None,
    }
}

impl SchemaLayout {
    /// `bytes` is the length of the message that holds the schema.
    pub fn new(schema: SchemaRef, bytes: usize) -> PolarsResult<Self> {
        let mut described = None;
        for pair in schema.custom_metadata()?.into_iter().flatten() {
            let pair = pair?;
            if pair.key()? == Some(METADATA_KEY) {
                described = pair.value()?;
            }
        }
        let mut layout = Self {
            buffers: Vec::new(),
            leaves: Vec::new(),
            features: Features::parse(described)?,
            endianness: schema.endianness()?,
            room: bytes / size_of::<u32>(),
        };
        for field in schema.fields()?.into_iter().flatten() {
            let leaves = layout.leaves_of(field?, 0)?;
            layout.leaves.extend(leaves);
        }
        Ok(layout)
    }

    fn add_node(&mut self, field: FieldRef, depth: usize) -> PolarsResult<()> {
        polars_ensure!(depth < MOST_DEPTH, ComputeError: "its columns nest over {MOST_DEPTH} deep");
        polars_ensure!(self.room > 0, ComputeError: "its schema is damaged");
        self.room -= 1;
        self.buffers.push(own_buffers(field)?);
        Ok(())
    }

    /// Adds the nodes of a field and of all that is inside it.
    fn whole(&mut self, field: FieldRef, depth: usize) -> PolarsResult<ipc::Field> {
        self.add_node(field, depth)?;
        let nodes = self.buffers.len();
        let inside = children(field)?.into_iter().map(|child| self.whole(child, depth + 1));
        let inside = inside.collect::<PolarsResult<_>>()?;
        // A dictionary's values come in a batch of their own.
        if field.dictionary()?.is_some() {
            self.buffers.truncate(nodes);
        }
        bare(field, inside)
    }

    fn leaves_of(&mut self, field: FieldRef, depth: usize) -> PolarsResult<Vec<ArrowLeaf>> {
        let node = self.buffers.len();
        let name = field.name()?.unwrap_or_default().to_owned();
        if !matches!(field.type_()?, Some(TypeRef::Struct(_))) || field.dictionary()?.is_some() {
            let field = self.whole(field, depth)?;
            let nodes = (node..self.buffers.len()).collect();
            return Ok(vec![ArrowLeaf { path: vec![name], nodes, field }]);
        }
        self.add_node(field, depth)?;
        let mut leaves = Vec::new();
        for child in children(field)? {
            for mut leaf in self.leaves_of(child, depth + 1)? {
                leaf.path.insert(0, name.clone());
                leaf.nodes.insert(0, node);
                leaf.field = bare(field, vec![leaf.field])?;
                leaves.push(leaf);
            }
        }
        Ok(leaves)
    }

    /// For a column that has a dictionary, its id and a decoder of the keys as plain integers.
    pub fn key_decoder(&self, leaf: &ArrowLeaf) -> PolarsResult<Option<(i64, Decoder)>> {
        let mut field = leaf.field.clone();
        let Some(id) = take_dictionary(&mut field) else { return Ok(None) };
        Ok(Some((id, self.decoder(field)?)))
    }

    pub fn decoder(&self, field: ipc::Field) -> PolarsResult<Decoder> {
        let schema = ipc::Schema {
            endianness: self.endianness,
            fields: Some(vec![field]),
            ..Default::default()
        };
        let header = Some(ipc::MessageHeader::Schema(Box::new(schema)));
        let message = ipc::Message { header, ..Default::default() };
        let (fields, ipc, _) =
            read::deserialize_schema(planus::Builder::new().finish(&message, None))?;
        Ok(Decoder { fields, ipc })
    }
}

impl ArrowLeaf {
    pub fn uses_dictionary(&self, id: i64) -> bool {
        fn uses(field: &ipc::Field, id: i64) -> bool {
            field.dictionary.as_ref().is_some_and(|dictionary| dictionary.id == id)
                || field.children.iter().flatten().any(|child| uses(child, id))
        }
        uses(&self.field, id)
    }
}
