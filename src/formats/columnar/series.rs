//! A polars series as data. A date or a time is ISO 8601 text.

use polars::prelude::*;

use crate::formats::datum::Datum;

/// The shortest decimal that rounds to this float, so that 0.2 and 0.8 still add up to 1.
fn widened(single: f32) -> f64 {
    /// The last power of ten that a double holds exactly.
    const MOST_PLACES: usize = 22;
    let exact = f64::from(single);
    let scales = std::iter::successors(Some(1.0), |scale| Some(scale * 10.0)).take(MOST_PLACES + 1);
    let mut decimals = scales.map(|scale: f64| (exact * scale).round() / scale);
    decimals.find(|&decimal| decimal as f32 == single).unwrap_or(exact)
}

fn timestamp(ticks: i64, unit: TimeUnit) -> Datum<'static> {
    let nanoseconds_per_tick = match unit {
        TimeUnit::Nanoseconds => 1,
        TimeUnit::Microseconds => 1_000,
        TimeUnit::Milliseconds => 1_000_000,
    };
    jiff::Timestamp::from_nanosecond(i128::from(ticks) * nanoseconds_per_tick)
        .map_or(Datum::Missing, |time| Datum::text(time.to_string()))
}

/// A list of numbers keeps its type, and any other list is text.
fn list(elements: &Series) -> PolarsResult<Datum<'static>> {
    let mut data = Vec::new();
    each_datum(elements, &mut |datum| data.push(datum.into_owned()))?;
    let number = |datum: &Datum| datum.exact_number().filter(|number| !number.is_nan());
    if let Some(numbers) = data.iter().map(number).collect() {
        return Ok(Datum::Numbers(numbers));
    }
    let spelling = |datum: &Datum| match datum {
        Datum::Text(text) => text.to_string(),
        missing if missing.is_missing() => "null".to_owned(),
        other => other.to_string(),
    };
    let spellings: Vec<String> = data.iter().map(spelling).collect();
    Ok(Datum::text(format!("[{}]", spellings.join(","))))
}

/// Bytes that are no text, such as a UUID's, are hexadecimal.
fn spelt(bytes: &[u8]) -> Datum<'_> {
    let hexadecimal = || bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    str::from_utf8(bytes).map_or_else(|_| Datum::text(hexadecimal()), Datum::text)
}

fn give<'a, T>(
    values: impl Iterator<Item = Option<T>>,
    datum: impl Fn(T) -> Datum<'a>,
    each: &mut dyn FnMut(Datum),
) {
    for value in values {
        each(value.map_or(Datum::Missing, &datum));
    }
}

pub fn each_datum(series: &Series, each: &mut dyn FnMut(Datum)) -> PolarsResult<()> {
    match series.dtype() {
        DataType::Boolean => give(series.bool()?.iter(), Datum::Bool, each),
        DataType::Float64 => give(series.f64()?.iter(), Datum::Number, each),
        DataType::Float32 => give(series.f32()?.iter(), |x| Datum::Number(widened(x)), each),
        DataType::UInt64 => give(series.u64()?.iter(), |n| Datum::of_integer(n.into()), each),
        DataType::Int128 => give(series.i128()?.iter(), Datum::of_integer, each),
        integer if integer.is_integer() => {
            give(series.strict_cast(&DataType::Int64)?.i64()?.iter(), Datum::Integer, each);
        }
        &DataType::Decimal(_, scale) => {
            let fixed = |digits| Datum::Fixed { digits, scale: scale as u8 };
            give(series.to_physical_repr().i128()?.iter(), fixed, each);
        }
        &DataType::Datetime(unit, _) => {
            give(series.to_physical_repr().i64()?.iter(), |ticks| timestamp(ticks, unit), each);
        }
        DataType::Binary => give(series.binary()?.iter(), spelt, each),
        DataType::List(_) => {
            let lists = series.list()?;
            for row in 0..lists.len() {
                each(lists.get_as_series(row).as_ref().map_or(Ok(Datum::Missing), list)?);
            }
        }
        _ => give(series.cast(&DataType::String)?.str()?.iter(), Datum::text, each),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_single_precision_float_is_the_decimal_that_it_prints_as() {
        for thousandths in -3000..3000 {
            let single = thousandths as f32 / 1000.0;
            assert_eq!(widened(single), single.to_string().parse::<f64>().unwrap());
        }
    }
}
