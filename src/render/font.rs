//! The face of every picture: DejaVu Sans Condensed, whose licence allows embedding it.

use std::sync::LazyLock;

use ttf_parser::Face;
use unicode_width::UnicodeWidthChar;

/// The size of all text, in the units of a canvas.
pub const SIZE: f64 = 12.0;
/// The faces that a viewer of SVG tries. PDF and PNG have only the embedded one.
pub const FAMILIES: &str = "DejaVu Sans Condensed, Helvetica, Arial, sans-serif";
/// Such a viewer may fall back on a wider face.
const SPARE: f64 = 1.1;

static REGULAR: LazyLock<Option<Face>> = LazyLock::new(|| Face::parse(files()[0], 0).ok());
static ASCII_WIDTHS: LazyLock<[f64; 128]> =
    LazyLock::new(|| std::array::from_fn(|code| measured(char::from(code as u8))));

/// The regular face and the bold one.
pub fn files() -> [&'static [u8]; 2] {
    [dejavu::sans_condensed::regular(), dejavu::sans_condensed::bold()]
}

fn ems(c: char) -> Option<f64> {
    let face = REGULAR.as_ref()?;
    let advance = face.glyph_hor_advance(face.glyph_index(c)?)?;
    Some(f64::from(advance) / f64::from(face.units_per_em()))
}

pub fn has(c: char) -> bool {
    ems(c).is_some()
}

fn measured(c: char) -> f64 {
    SIZE * SPARE * ems(c).unwrap_or_else(|| 0.6 * c.width().unwrap_or(0) as f64)
}

pub fn width(c: char) -> f64 {
    ASCII_WIDTHS.get(c as usize).copied().unwrap_or_else(|| measured(c))
}

pub fn bold_width(c: char) -> f64 {
    1.14 * width(c)
}
