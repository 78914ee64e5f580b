//! Colours that stay apart under the common kinds of colour blindness.

pub type Rgb = [u8; 3];

/// Okabe and Ito's set, without its yellow, which is faint on white. Its black is the text's colour.
pub const SERIES: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "currentColor"];

fn along(stops: &[Rgb], share: f64) -> Rgb {
    let place = share.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let low = stops[place.floor() as usize].map(f64::from);
    let high = stops[place.ceil() as usize].map(f64::from);
    std::array::from_fn(|k| (low[k] + (high[k] - low[k]) * place.fract()).round() as u8)
}

/// Orange at 0, through near white, to blue at 1.
pub fn diverging(share: f64) -> Rgb {
    along(&[[179, 72, 6], [241, 163, 64], [247, 247, 247], [103, 169, 207], [33, 102, 172]], share)
}

/// Pale yellow at 0 to dark blue at 1. It darkens steadily, so it also reads in grey.
pub fn sequential(share: f64) -> Rgb {
    along(&[[255, 255, 204], [161, 218, 180], [65, 182, 196], [44, 127, 184], [37, 52, 148]], share)
}

pub fn is_dark([r, g, b]: Rgb) -> bool {
    0.299 * f64::from(r) + 0.587 * f64::from(g) + 0.114 * f64::from(b) < 130.0
}

pub fn hex([r, g, b]: Rgb) -> String {
    format!("#{r:02x}{g:02x}{b:02x}")
}
