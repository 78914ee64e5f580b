//! A judge's verdict: `better idea`, an optional `is`, a colon, an optional noun, and a lone 1 or 2.

fn without_marks(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphanumeric())
}

/// Without the marks and any noun before a number.
fn without_noun(text: &str) -> &str {
    let text = without_marks(text);
    let rest = ["option", "hypothesis", "hyp"].iter().find_map(|noun| text.strip_prefix(noun));
    without_marks(rest.unwrap_or(text))
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// The verdict in what follows one `better idea`.
fn after_phrase(text: &str) -> Option<u8> {
    let (before, after) = text.split_once(':')?;
    if !["", "is"].contains(&before.trim_matches(|c: char| !c.is_alphanumeric())) {
        return None;
    }
    let (digit, rest) = without_noun(after).split_at_checked(1)?;
    let longer = rest.starts_with(char::is_alphanumeric)
        || rest.strip_prefix(['.', ',', '/', '-']).is_some_and(starts_with_digit);
    let joined = ["or", "and"]
        .iter()
        .filter_map(|word| without_marks(rest).strip_prefix(word))
        .any(|other| starts_with_digit(without_noun(other)));
    digit.parse().ok().filter(|digit| [1, 2].contains(digit) && !longer && !joined)
}

/// The last verdict in the text.
pub fn verdict(text: &str) -> Option<u8> {
    let in_line = |line: &str| {
        line.rmatch_indices("better idea")
            .find_map(|(at, phrase)| after_phrase(&line[at + phrase.len()..]))
    };
    text.to_lowercase().rsplit(['\n', '\r']).find_map(in_line)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_verdict_vector_is_read() {
        let vectors: Vec<serde_json::Value> =
            serde_json::from_str(include_str!("../../../tests/vectors/cosci_verdicts.json"))
                .unwrap();
        assert!(vectors.len() > 30);
        for vector in vectors {
            assert_eq!(
                super::verdict(vector["text"].as_str().unwrap()).map(u64::from),
                vector["verdict"].as_u64(),
                "{vector}"
            );
        }
    }
}
