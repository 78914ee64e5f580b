//! Shapes and text.

use unicode_width::UnicodeWidthChar;

use crate::render::text::escaped;
use crate::words::printable;

pub const GREY_TEXT: &str = "fill=\"#555\"";
pub const GRID_LINE: &str = "#e4e4e4";

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub fn at(x: f64, y: f64) -> Point {
    Point { x, y }
}

#[derive(Clone, Copy)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

impl Anchor {
    fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Middle => "middle",
            Self::End => "end",
        }
    }
}

pub struct Canvas {
    pub title: String,
    pub width: f64,
    pub height: f64,
    pub body: String,
}

/// About how wide text is at 12 pixels, erring on the wide side.
pub fn text_width(text: &str) -> f64 {
    let width = |c: char| match c {
        'i' | 'j' | 'l' | 't' | 'f' | 'r' | '.' | ',' | ':' | ' ' | '-' | '(' | ')' | '/' => 4.4,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 11.6,
        'A'..='Z' | '<' | '>' | '=' | '&' | '#' | '+' => 9.2,
        _ if c.is_ascii() => 7.2,
        _ => 7.5 * c.width().unwrap_or(0) as f64,
    };
    printable(text).chars().map(width).sum()
}

/// The text with its middle left out, if that is needed to fit. Long names tend to differ at the end.
pub fn shortened(text: &str, room: f64) -> String {
    if text_width(text) <= room {
        return text.to_owned();
    }
    let chars: Vec<char> = text.chars().collect();
    let cut = |keep: usize| {
        chars[..keep - keep / 2]
            .iter()
            .chain(&['…'])
            .chain(&chars[chars.len() - keep / 2..])
            .collect::<String>()
    };
    (0..chars.len().min(120))
        .rev()
        .map(cut)
        .find(|short| text_width(short) <= room)
        .unwrap_or_default()
}

impl Canvas {
    pub fn new(title: &str, width: f64, height: f64) -> Self {
        Self { title: title.to_owned(), width, height, body: String::new() }
    }

    pub fn line(&mut self, from: Point, to: Point, colour: &str, style: &str) {
        self.body += &format!(
            "<path d=\"M{:.1} {:.1}L{:.1} {:.1}\" stroke=\"{colour}\" {style}/>\n",
            from.x, from.y, to.x, to.y
        );
    }

    pub fn dot(&mut self, at: Point, radius: f64, style: &str, hover: &str) {
        self.body += &format!(
            "<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"{radius:.1}\" {style}><title>{}</title></circle>\n",
            at.x,
            at.y,
            escaped(hover)
        );
    }

    pub fn rect(&mut self, at: Point, size: Size, style: &str, hover: &str) {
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
    pub fn text(&mut self, at: Point, anchor: Anchor, text: &str, style: &str) {
        self.label(at, anchor, text, f64::INFINITY, style);
    }

    /// Text that is shortened to fit, with the whole of it on hover.
    pub fn label(&mut self, at: Point, anchor: Anchor, text: &str, room: f64, style: &str) {
        let anchor = anchor.name();
        let short = shortened(text, room);
        let hover =
            if short == text { String::new() } else { format!("<title>{}</title>", escaped(text)) };
        self.body += &format!(
            "<text x=\"{:.1}\" y=\"{:.1}\" dy=\".35em\" text-anchor=\"{anchor}\" {style}>{}{hover}</text>\n",
            at.x,
            at.y,
            escaped(&short)
        );
    }
}
