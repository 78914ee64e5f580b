//! Rounded numbers, appended to a text.
//!
//! The digits are those of the standard library, whose exact arithmetic would take most of the time
//! of a long table. Here one multiplication finds them, unless a number is too near a tie for that.
//! Two million rows of seven numbers take 0.5 s of one core, and 3.6 s with `format!`.

use std::iter::repeat_n;

use crate::message::words::fixed;

/// The whole number nearest to |number| × 10^places, if the product's rounding cannot have changed it.
fn scaled(number: f64, places: i32) -> Option<u64> {
    let product = number.abs() * 10f64.powi(places);
    let nearest = (product + 0.5) as i64;
    let from_tie = 0.5 - (product - nearest as f64).abs();
    (from_tie > 1e-13 * product).then_some(nearest as u64)
}

/// The number rounded to so many significant digits, as a whole number and its decimal places.
/// The whole number may end in a further zero.
fn significant(number: f64, digits: i32) -> Option<(u64, i32)> {
    let binary_exponent = (number.abs().to_bits() >> 52) as i32 - 1023;
    // The fraction is log₁₀ 2, so this is the decimal exponent or one less.
    let exponent = (binary_exponent * 78_913) >> 18;
    let places = digits - 1 - exponent;
    let whole = scaled(number, places)?;
    if whole > 10u64.pow(digits as u32) {
        Some((scaled(number, places - 1)?, places - 1))
    } else {
        Some((whole, places))
    }
}

/// Appends `whole` / 10^places, with that many decimals.
fn push_decimal(out: &mut String, is_negative: bool, whole: u64, places: usize) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(whole);
    let (before, after) = digits.split_at(digits.len().saturating_sub(places));
    if is_negative {
        out.push('-');
    }
    out.push_str(if before.is_empty() { "0" } else { before });
    if places > 0 {
        out.push('.');
        out.extend(repeat_n('0', places - after.len()));
        out.push_str(after);
    }
}

/// Appends `whole` / 10^places, with one digit before the point and all the others after it.
fn push_scientific(out: &mut String, is_negative: bool, whole: u64, places: i32) {
    let decimals = whole.ilog10();
    push_decimal(out, is_negative, whole, decimals as usize);
    out.push('e');
    out.push_str(itoa::Buffer::new().format(decimals as i32 - places));
}

/// Appends what [`fixed`] gives.
pub fn push_fixed(out: &mut String, number: f64, decimals: usize) {
    match scaled(number, decimals as i32) {
        Some(whole) => push_decimal(out, number < 0.0 && whole > 0, whole, decimals),
        None => out.push_str(&fixed(number, decimals)),
    }
}

/// Appends a small number as in `2.5e-7`.
pub fn push_two_digits(out: &mut String, number: f64) {
    match significant(number, 2) {
        Some((whole @ 10..100, places)) => push_scientific(out, number < 0.0, whole, places),
        _ => out.push_str(&format!("{number:.1e}")),
    }
}

/// Ten significant digits. A whole number is a count, and is kept whole.
pub fn ten_digits(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { format!("{number:.9e}").parse().unwrap_or(number) }
}

/// Appends the shortest spelling of [`ten_digits`], with an exponent if it is very small or large.
pub fn push_ten_digits(out: &mut String, number: f64) {
    let is_plain = number == 0.0 || (1e-5..1e21).contains(&number.abs());
    let found = if number.abs() < 1e9 { significant(number, 10) } else { None };
    let Some((mut whole, mut places)) = found else {
        let rounded = ten_digits(number);
        return out.push_str(&if is_plain { rounded.to_string() } else { format!("{rounded:e}") });
    };
    while places > 0 && whole % 10 == 0 {
        whole /= 10;
        places -= 1;
    }
    if is_plain {
        push_decimal(out, number < 0.0, whole, places as usize);
    } else {
        push_scientific(out, number < 0.0, whole, places);
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    /// Numbers of every size, ties at many places, and the neighbours of all those.
    fn numbers() -> Vec<f64> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut numbers = vec![0.0, 0.5, 0.125, 5e-324, f64::MAX / 2.0];
        for exponent in (-320..25).chain((-8..12).cycle().take(2000)) {
            let digits = random.random_range(1..13);
            let start = random.random_range(0..10u64.pow(digits));
            let tie = format!("0.{start}5");
            let any = random.random::<f64>().to_string();
            for mantissa in ["1", "9.9999999995", "9.95", "9.97", &tie, &any] {
                numbers.push(format!("{mantissa}e{exponent}").parse().unwrap());
            }
        }
        numbers.into_iter().flat_map(|own| [own, -own, own.next_up(), own.next_down()]).collect()
    }

    fn pushed(push: impl FnOnce(&mut String)) -> String {
        let mut text = String::new();
        push(&mut text);
        text
    }

    #[test]
    fn every_spelling_is_that_of_the_standard_library() {
        for number in numbers() {
            let rounded = ten_digits(number);
            let is_plain = number == 0.0 || (1e-5..1e21).contains(&number.abs());
            let shortest = if is_plain { format!("{rounded}") } else { format!("{rounded:e}") };
            assert_eq!(pushed(|out| push_ten_digits(out, number)), shortest);
            assert_eq!(pushed(|out| push_two_digits(out, number)), format!("{number:.1e}"));
            for decimals in [0, 1, 2, 4] {
                assert_eq!(
                    pushed(|out| push_fixed(out, number, decimals)),
                    fixed(number, decimals)
                );
            }
        }
    }
}
