//! How wide text is in Computer Modern, which is wider than the other usual faces.

/// A size of type in points, and how much wider its letters are cut than those of 10 points.
#[derive(Clone, Copy)]
pub struct Size {
    pub points: f64,
    stretch: f64,
}

/// The largest first. The stretches are the widths of a digit in cmr9, cmr8 and cmr7 over that in cmr10.
pub const SIZES: [Size; 3] = [
    Size { points: 9.0, stretch: 1.03 },
    Size { points: 8.0, stretch: 1.07 },
    Size { points: 7.0, stretch: 1.14 },
];

/// In ems, rounded up. An underscore is as wide as the T1 encoding has it, and a hyphen as a minus.
fn ems(c: char) -> f64 {
    match c {
        'i' | 'l' | '.' | ',' | ':' | ';' | '!' | '\'' | '[' | ']' | '|' => 0.29,
        'f' | 'j' | ' ' => 0.34,
        'r' | 's' | 't' | 'I' | '(' | ')' => 0.4,
        'c' | 'e' | 'z' => 0.45,
        '0'..='9' | 'a' | 'g' | 'o' | '*' | '/' | '"' | '·' => 0.5,
        'w' => 0.73,
        'm' | '%' | '#' => 0.84,
        'M' | 'W' => 1.03,
        'a'..='z' => 0.56,
        _ if c.is_ascii() => 0.79,
        _ => 1.0,
    }
}

impl Size {
    /// In PostScript points, with a little to spare.
    pub fn width(self, c: char) -> f64 {
        ems(c) * self.points * self.stretch * 1.02
    }
}
