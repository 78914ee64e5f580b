//! A list of outcomes in one value.

use serde_json::Value;

use crate::formats::datum::Datum;
use crate::formats::json::values;

/// An element as Python or NumPy prints it.
fn printed(text: &str) -> Datum<'static> {
    let text = text.trim();
    match text.parse() {
        Ok(number) => Datum::Number(number),
        Err(_) => Datum::text(text.trim_matches(['\'', '"']).to_owned()),
    }
}

/// The elements, if the value is a list or is text in square brackets.
pub fn elements(value: Datum) -> Option<Vec<Datum<'static>>> {
    let text = match value {
        Datum::Numbers(numbers) => return Some(numbers.into_iter().map(Datum::Number).collect()),
        Datum::Text(text) => text,
        _ => return None,
    };
    let inside = text.trim().strip_prefix('[')?.strip_suffix(']')?;
    if let Ok(array) = serde_json::from_str::<Vec<Value>>(&text) {
        return Some(array.iter().map(|element| values::datum(element).into_owned()).collect());
    }
    let is_one_quotation = inside.starts_with('\'') && inside.matches('\'').count() == 2;
    if inside.contains(',') || is_one_quotation {
        Some(inside.split(',').map(printed).collect())
    } else {
        Some(inside.split_whitespace().map(printed).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_as_json_python_and_numpy_write_it() {
        let names = |text| {
            let elements = elements(Datum::text(text))?;
            Some(elements.iter().map(Datum::name).collect::<Vec<_>>().join("|"))
        };
        assert_eq!(names(r#"["a, b", null, 1]"#).unwrap(), "a, b||1");
        assert_eq!(names("['red', 'no result']").unwrap(), "red|no result");
        assert_eq!(names("['no result']").unwrap(), "no result");
        assert_eq!(names("[ True False]").unwrap(), "True|False");
        assert_eq!(names("[1. 0.]").unwrap(), "1|0");
        assert_eq!(names("[bot] one"), None);
    }
}
