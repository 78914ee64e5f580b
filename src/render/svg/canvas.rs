//! Shapes and text.

use crate::message::words::printable;
use crate::render::font;
use crate::render::text::{broken, escaped, width_of};

/// Whatever is not data is drawn in the colour of the text around it, which a dark page changes.
pub const INK: &str = "currentColor";
pub const GREY_TEXT: &str = "fill-opacity=\".75\"";
pub const BOLD: &str = "font-weight=\"bold\"";
pub const FAINT: &str = "stroke-opacity=\".13\"";
pub const HALF: &str = "stroke-opacity=\".5\"";
/// From one line of text to the next.
pub const LINE: f64 = 14.0;
/// What is left empty at either side.
pub const MARGIN: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct Position {
    pub x: f64,
    pub y: f64,
}

pub fn at(x: f64, y: f64) -> Position {
    Position { x, y }
}

#[derive(Clone, Copy)]
pub struct Extent {
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy)]
pub enum TextAnchor {
    Start,
    Middle,
    End,
}

pub struct Canvas {
    pub title: String,
    pub width: f64,
    pub height: f64,
    pub body: String,
}

pub fn text_width(text: &str) -> f64 {
    width_of(&printable(text), &font::width)
}

/// A name on at most `most` lines. Only one that needs more is shortened.
pub fn name_lines(name: &str, room: f64, most: usize) -> Vec<String> {
    let mut lines = broken(name, room, &font::width);
    if lines.len() > most {
        let rest = lines.split_off(most - 1).concat();
        lines.push(shortened(&rest, room));
    }
    lines
}

/// The text with its middle left out, if that is needed to fit. Long names tend to differ at the end.
fn shortened(text: &str, room: f64) -> String {
    if text_width(text) <= room {
        return text.to_owned();
    }
    let chars: Vec<char> = text.chars().collect();
    let cut = |keep: usize| {
        let (head, tail) = (&chars[..keep - keep / 2], &chars[chars.len() - keep / 2..]);
        format!("{}…{}", String::from_iter(head), String::from_iter(tail))
    };
    let mut longest_first = (0..chars.len().min(120)).rev().map(cut);
    longest_first.find(|short| text_width(short) <= room).unwrap_or_default()
}

impl Canvas {
    pub fn new(title: &str, width: f64, height: f64) -> Self {
        Self { title: title.to_owned(), width, height, body: String::new() }
    }

    pub fn line(&mut self, from: Position, to: Position, colour: &str, style: &str) {
        self.body += &format!(
            "<path d=\"M{:.1} {:.1}L{:.1} {:.1}\" stroke=\"{colour}\" {style}/>\n",
            from.x, from.y, to.x, to.y
        );
    }

    /// A line along the steps of an SVG path.
    pub fn path(&mut self, steps: &str, colour: &str, style: &str) {
        self.body += &format!("<path d=\"{steps}\" fill=\"none\" stroke=\"{colour}\" {style}/>\n");
    }

    pub fn dot(&mut self, at: Position, radius: f64, style: &str, hover: &str) {
        self.body += &format!(
            "<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"{radius:.1}\" {style}><title>{}</title></circle>\n",
            at.x,
            at.y,
            escaped(hover)
        );
    }

    pub fn rect(&mut self, at: Position, size: Extent, style: &str, hover: &str) {
        let end = if hover.is_empty() {
            "/>".to_owned()
        } else {
            format!("><title>{}</title></rect>", escaped(hover))
        };
        self.body += &format!(
            "<rect x=\"{:.1}\" y=\"{:.1}\" width=\"{:.1}\" height=\"{:.1}\" {style}{end}\n",
            at.x, at.y, size.width, size.height
        );
    }

    /// Text whose middle is at the height of `at`.
    pub fn text(&mut self, at: Position, anchor: TextAnchor, text: &str, style: &str) {
        let anchor = match anchor {
            TextAnchor::Start => "start",
            TextAnchor::Middle => "middle",
            TextAnchor::End => "end",
        };
        let (x, y, text) = (at.x, at.y + 0.35 * font::SIZE, escaped(text));
        self.body += &format!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" {style}>{text}</text>\n"
        );
    }

    /// The lines of a name, with their middle at the height of `at`, and the whole name on hover.
    pub fn name(
        &mut self,
        at: Position,
        anchor: TextAnchor,
        name: &str,
        lines: &[String],
        style: &str,
    ) {
        let is_cut = lines != [name];
        if is_cut {
            self.body += &format!("<g><title>{}</title>", escaped(name));
        }
        let top = at.y - LINE * (lines.len() - 1) as f64 / 2.0;
        for (place, line) in lines.iter().enumerate() {
            self.text(Position { y: top + LINE * place as f64, ..at }, anchor, line, style);
        }
        if is_cut {
            self.body += "</g>\n";
        }
    }

    /// Adds lines of text below all that is drawn.
    pub fn paragraph(&mut self, text: &str, style: &str) {
        let measure = if style == BOLD { font::bold_width } else { font::width };
        for line in
            broken(text, self.width - 2.0 * MARGIN, &measure).iter().filter(|line| !line.is_empty())
        {
            self.text(at(MARGIN, self.height + LINE / 2.0 + 1.0), TextAnchor::Start, line, style);
            self.height += LINE + 1.0;
        }
    }

    /// Draws another canvas with its top left corner here, and grows to hold it.
    pub fn place(&mut self, piece: &Self, Position { x, y }: Position) {
        self.body += &format!("<g transform=\"translate({x:.1} {y:.1})\">\n{}</g>\n", piece.body);
        self.width = self.width.max(x + piece.width);
        self.height = self.height.max(y + piece.height);
    }
}
