//! Text as LaTeX must be given it, and its width in Computer Modern, which is wider than the other
//! usual faces.

use std::collections::BTreeSet;

use crate::message::Note;
use crate::message::topics::output::OutputNote;
use crate::message::words::printable;
use crate::render::Shown;

const GREEK: [(char, &str); 33] = [
    ('α', "alpha"),
    ('β', "beta"),
    ('γ', "gamma"),
    ('δ', "delta"),
    ('ε', "varepsilon"),
    ('ζ', "zeta"),
    ('η', "eta"),
    ('θ', "theta"),
    ('ι', "iota"),
    ('κ', "kappa"),
    ('λ', "lambda"),
    ('μ', "mu"),
    ('ν', "nu"),
    ('ξ', "xi"),
    ('π', "pi"),
    ('ρ', "rho"),
    ('σ', "sigma"),
    ('τ', "tau"),
    ('υ', "upsilon"),
    ('φ', "varphi"),
    ('χ', "chi"),
    ('ψ', "psi"),
    ('ω', "omega"),
    ('Γ', "Gamma"),
    ('Δ', "Delta"),
    ('Θ', "Theta"),
    ('Λ', "Lambda"),
    ('Ξ', "Xi"),
    ('Π', "Pi"),
    ('Σ', "Sigma"),
    ('Φ', "Phi"),
    ('Ψ', "Psi"),
    ('Ω', "Omega"),
];

/// A warning on what pdfLaTeX cannot set without further packages.
pub fn foreign_letters(latex: &str) -> Option<Note> {
    let foreign: BTreeSet<char> =
        latex.chars().filter(|&c| c > '\u{17f}' && !"–—‘’“”".contains(c)).collect();
    let letters = String::from_iter(foreign);
    (!letters.is_empty()).then(|| OutputNote::MissingGlyphs { letters, in_latex: true }.into())
}

pub fn escaped(text: &str) -> String {
    let mut out = String::new();
    // The NUL keeps two hyphens from joining into a dash. Printable text has none of its own.
    for c in printable(text).replace("--", "-\0-").chars() {
        match c {
            '\0' => out += "{}",
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => out.extend(['\\', c]),
            '\\' => out += "\\textbackslash{}",
            '~' => out += "\\textasciitilde{}",
            '^' => out += "\\textasciicircum{}",
            '<' => out += "\\textless{}",
            '>' => out += "\\textgreater{}",
            '|' => out += "\\textbar{}",
            '×' => out += "$\\times$",
            '−' => out += "$-$",
            '…' => out += "\\ldots{}",
            '·' => out += "--",
            // After the \\ that ends a row, these would be read as its argument.
            '[' | ']' | '*' | '`' => out.extend(['{', c, '}']),
            _ => match GREEK.iter().find(|&&(letter, _)| letter == c) {
                Some((_, name)) => out += &format!("$\\{name}$"),
                None => out.push(c),
            },
        }
    }
    out
}

fn with_minus_sign(word: &str) -> String {
    match word.strip_prefix('-') {
        Some(rest) if rest != "-" => format!("$-${rest}"),
        _ => word.to_owned(),
    }
}

pub fn cell(shown: &Shown) -> String {
    if let Shown::Text(name) = shown {
        return escaped(name);
    }
    let figure = escaped(shown.as_str().trim_end());
    figure.split(' ').map(with_minus_sign).collect::<Vec<_>>().join(" ")
}

/// Sentences, with quotation marks that face the right way and long names free to break.
pub fn prose(text: &str) -> String {
    const LONGEST_UNBROKEN: usize = 20;
    let word = |word: &str| {
        let chars: Vec<char> = word.chars().collect();
        let is_long = chars.len() > LONGEST_UNBROKEN + 8;
        let pieces = chars.chunks(if is_long { LONGEST_UNBROKEN / 2 } else { chars.len().max(1) });
        let pieces: Vec<String> = pieces.map(|piece| escaped(&String::from_iter(piece))).collect();
        let joined = pieces.join("\\allowbreak{}");
        match joined.strip_prefix('"') {
            Some(rest) => format!("``{}", rest.replace('"', "''")),
            None => joined.replace('"', "''"),
        }
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// A size of type in points, and how much wider its letters are cut than those of 10 points.
#[derive(Clone, Copy)]
pub struct TypeSize {
    pub points: f64,
    stretch: f64,
}

/// The largest first. The stretches are the widths of a digit in cmr9, cmr8 and cmr7 over that in cmr10.
pub const SIZES: [TypeSize; 3] = [
    TypeSize { points: 9.0, stretch: 1.03 },
    TypeSize { points: 8.0, stretch: 1.07 },
    TypeSize { points: 7.0, stretch: 1.14 },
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

impl TypeSize {
    /// In PostScript points, with a little to spare.
    pub fn width(self, c: char) -> f64 {
        ems(c) * self.points * self.stretch * 1.02
    }
}
