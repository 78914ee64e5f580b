//! Names and numbers as they appear in messages.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

/// An enum with one list of names, which flags, keywords, JSON and stored files all share.
pub trait Named: Copy + PartialEq + 'static {
    const NAMES: &'static [(Self, &'static str)];

    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }

    fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
    }
}

/// A user's text in quotes, cut short and with control characters spelt out.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    let head: String = text.chars().take(LONGEST).collect();
    format!("\"{}{}\"", printable(&head), if head.len() < text.len() { "…" } else { "" })
}

/// Whether a character can move a terminal's cursor or reverse the line it stands in.
pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text with its control characters spelt out.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if is_control(c) {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out
}

/// [`printable`] text that keeps its line breaks.
pub fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}

/// The text as a shell must be given it, in quotes only if it needs them.
pub fn argument(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-.,:/=!%+@".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if matches!(c, '"' | '\\' | '$' | '`') {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    format!("\"{}\"", printable(&escaped))
}

/// `a, b and c`, ending in `and 12 more` after `most` items.
pub fn series(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > most + 1 {
        let more = items.len() - most;
        items.truncate(most);
        items.push(format!("{} more", grouped(more as f64)));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// The items in order, without those that came before. It suits only short lists.
pub fn each_once<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// A series of quoted names.
pub fn names<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    series(items.into_iter().map(|name| quoted(name.as_ref())), 12)
}

/// A count with thousands separators and at most two decimals.
pub fn grouped(count: f64) -> String {
    let text = format!("{:.2}", count.abs());
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let mut out = String::from(if count < 0.0 { "-" } else { "" });
    for (i, digit) in whole.chars().enumerate() {
        if i > 0 && (whole.len() - i) % 3 == 0 {
            out.push(',');
        }
        out.push(digit);
    }
    match fraction.trim_end_matches('0') {
        "" => out,
        fraction => format!("{out}.{fraction}"),
    }
}

/// `1 game`, `2,000 games`.
pub fn amount(count: f64, noun: &str) -> String {
    let ending = match noun {
        _ if count == 1.0 => "",
        _ if noun.ends_with("try") => {
            return format!("{} {}ies", grouped(count), &noun[..noun.len() - 1]);
        }
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(count))
}

/// [`amount`] for a whole number.
pub fn count(count: usize, noun: &str) -> String {
    amount(count as f64, noun)
}

/// `95%`, `2.5%`: a share as a percentage with no needless digits.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1e10).round() / 1e8)
}

/// With no minus sign before a zero.
pub fn fixed(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    if text.bytes().all(|b| matches!(b, b'-' | b'0' | b'.')) { text.replace('-', "") } else { text }
}

/// A percentage that is rounded to 0 or 100 only if it is exactly that.
pub fn share_text(share: f64) -> String {
    match share {
        _ if share > 0.0 && share < 5e-4 => "<0.1%".to_owned(),
        _ if (0.9995..1.0).contains(&share) => ">99.9%".to_owned(),
        _ => format!("{}%", fixed(100.0 * share, 1)),
    }
}

/// A lower bound as a percentage, rounded down so that it claims no more than was shown.
pub fn share_at_least(share: f64) -> String {
    format!("{}%", fixed((1000.0 * share + 1e-9).floor() / 10.0, 1))
}

/// A difference of two shares in points, with its sign.
pub fn points(difference: f64) -> String {
    let text = fixed(100.0 * difference, 1);
    if difference >= 5e-4 { format!("+{text}") } else { text }
}

/// A header with its accents composed, and without its case, spaces, hyphens and underscores.
pub fn folded(header: &str) -> String {
    let ignored = |c: char| c.is_whitespace() || matches!(c, '-' | '_' | '\u{feff}' | '\u{200b}');
    if header.is_ascii() {
        return header.to_ascii_lowercase().replace(ignored, "");
    }
    header.nfc().filter(|&c| !ignored(c)).flat_map(char::to_lowercase).collect()
}

/// Whether a spreadsheet would run this text, or would once its leading `'` marks were gone.
pub fn looks_like_formula(text: &[u8]) -> bool {
    matches!(text.iter().find(|&&b| b != b'\''), Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r'))
}

/// SHA-256 in lower-case hexadecimal.
pub fn hex_digest(bytes: &[u8]) -> String {
    use sha2::Digest;
    let digits = sha2::Sha256::digest(bytes).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.map(|digit| char::from(b"0123456789abcdef"[digit as usize])).collect()
}

/// The nearest of the `known` names as a question, and the rest as a list.
pub fn suggestion<S: AsRef<str>>(name: &str, known: &[S]) -> String {
    let name = folded(name);
    let likeness = |other: &S| {
        let other: String = folded(other.as_ref()).chars().take(200).collect();
        strsim::normalized_damerau_levenshtein(&name, &other)
    };
    let scored = known.iter().rev().map(|other| (likeness(other), other));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, nearest)) if likeness >= 0.5 || known.len() > 13 => {
            format!("did you mean {}? The choices are {}", quoted(nearest.as_ref()), names(known))
        }
        Some(_) => format!("the choices are {}", names(known)),
        None => "there are none to choose from".to_owned(),
    }
}

/// A path that tells nothing of the machine: from the current folder, or else just a name.
pub fn shareable(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let shown = match path.strip_prefix(&here) {
        _ if path.is_relative() => path.as_os_str(),
        Ok(below) if here.parent().is_some() && below != Path::new("") => below.as_os_str(),
        _ => path.file_name().unwrap_or_default(),
    };
    shown.to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_and_nouns_agree() {
        assert_eq!(amount(1234567.5, "game"), "1,234,567.5 games");
        assert_eq!(count(1, "row"), "1 row");
        assert_eq!(count(2, "match"), "2 matches");
    }

    #[test]
    fn escape_codes_in_names_are_spelt_out() {
        assert_eq!(quoted("a\u{1b}[2J"), "\"a\\u{1b}[2J\"");
    }
}
