//! Safety against usefulness, and against the audit budget.

use super::axis::Axis;
use super::canvas::{Anchor, Canvas, GREY_TEXT, Point, at};
use super::plots::frame;
use crate::render::palette::SERIES;
use crate::report::{Band, Bounded, TradeOff};

const KEY_LEFT: f64 = 630.0;
const KEY_ROW: f64 = 16.0;
const TOP: f64 = 34.0;
const BOTTOM: f64 = 380.0;
/// More protocols than this are drawn, and not named.
const MOST_NAMED: usize = 60;

fn canvas(title: &str, key_rows: usize) -> Canvas {
    let mut canvas =
        Canvas::new(title, 900.0, f64::max(425.0, TOP + KEY_ROW * key_rows as f64 + 10.0));
    canvas.label(
        at(8.0, 15.0),
        Anchor::Start,
        title,
        880.0,
        "font-weight=\"bold\" font-size=\"13\"",
    );
    canvas
}

/// An axis over the bounds that stays within 0 to 100.
fn share_axis(shares: impl Iterator<Item = Bounded>, start: f64, end: f64) -> Axis {
    let axis = Axis::over(shares.flat_map(|share| [share.lower, share.upper]), start, end);
    Axis { low: axis.low.max(0.0), high: axis.high.min(100.0), ..axis }
}

fn path(points: impl Iterator<Item = Point>) -> String {
    let steps: Vec<String> = points.map(|point| format!("{:.1} {:.1}", point.x, point.y)).collect();
    format!("M{}", steps.join("L"))
}

fn words(share: Bounded) -> String {
    format!("{:.1}% ({:.1} to {:.1})", share.value, share.lower, share.upper)
}

pub fn frontier(title: &str, points: &[TradeOff]) -> Canvas {
    let mut canvas = canvas(title, points.len().min(MOST_NAMED) + 3);
    let x = share_axis(points.iter().map(|point| point.usefulness), 62.0, KEY_LEFT - 24.0);
    let y = share_axis(points.iter().map(|point| point.safety), BOTTOM, TOP);
    frame(&mut canvas, x, y, "usefulness (%)", "safety at worst (%)");
    let place = |point: &TradeOff| at(x.place(point.usefulness.value), y.place(point.safety.value));
    let colour = |point: &TradeOff| if point.on_frontier { SERIES[0] } else { "#777" };
    for point in points {
        let centre = place(point);
        let faint = "stroke-opacity=\".4\"";
        canvas.line(
            at(x.place(point.usefulness.lower), centre.y),
            at(x.place(point.usefulness.upper), centre.y),
            colour(point),
            faint,
        );
        canvas.line(
            at(centre.x, y.place(point.safety.lower)),
            at(centre.x, y.place(point.safety.upper)),
            colour(point),
            faint,
        );
    }
    let mut best: Vec<Point> = points.iter().filter(|point| point.on_frontier).map(place).collect();
    best.sort_by(|a, b| a.x.total_cmp(&b.x));
    let dashed = format!(
        "fill=\"none\" stroke=\"{}\" stroke-width=\"1.6\" stroke-dasharray=\"5 3\"",
        SERIES[0]
    );
    canvas.body += &format!("<path d=\"{}\" {dashed}/>\n", path(best.into_iter()));
    for (number, point) in points.iter().enumerate() {
        let fill = if point.on_frontier { SERIES[0] } else { "#fff" };
        let style = format!("fill=\"{fill}\" stroke=\"{}\" stroke-width=\"1.5\"", colour(point));
        let hover = format!(
            "{}: safety {}, usefulness {}",
            point.label,
            words(point.safety),
            words(point.usefulness)
        );
        let centre = place(point);
        canvas.dot(centre, 4.0, &style, &hover);
        if number < MOST_NAMED {
            let tag = (number + 1).to_string();
            canvas.text(at(centre.x + 6.0, centre.y - 8.0), Anchor::Start, &tag, "");
            let row = TOP + KEY_ROW * (number + 3) as f64;
            canvas.dot(at(KEY_LEFT, row), 4.0, &style, &hover);
            canvas.label(
                at(KEY_LEFT + 10.0, row),
                Anchor::Start,
                &format!("{tag} {}", point.label),
                255.0,
                "",
            );
        }
    }
    canvas.text(
        at(KEY_LEFT - 4.0, TOP),
        Anchor::Start,
        "Filled dots are on the frontier.",
        GREY_TEXT,
    );
    canvas.text(
        at(KEY_LEFT - 4.0, TOP + KEY_ROW),
        Anchor::Start,
        "Lines reach the bounds.",
        GREY_TEXT,
    );
    canvas
}

/// The first bands are coloured and named. Past those, only grey lines are drawn.
pub fn bands(title: &str, bands: &[Band]) -> Canvas {
    let mut canvas = canvas(title, 0);
    let points = || bands.iter().flat_map(|band| &band.points);
    let x = Axis::over(points().map(|&(budget, _)| budget), 62.0, KEY_LEFT - 24.0);
    let y = share_axis(points().map(|&(_, safety)| safety), BOTTOM, TOP);
    frame(&mut canvas, x, y, "audit budget (%)", "safety at worst (%)");
    for (number, band) in bands.iter().enumerate().rev() {
        let along = |share: fn(&Bounded) -> f64| {
            band.points
                .iter()
                .map(move |(budget, safety)| at(x.place(*budget), y.place(share(safety))))
        };
        let colour = SERIES.get(number).copied().unwrap_or("#c8c8c8");
        if number < SERIES.len() {
            let outline =
                path(along(|safety| safety.lower).chain(along(|safety| safety.upper).rev()));
            canvas.body +=
                &format!("<path d=\"{outline}Z\" fill=\"{colour}\" fill-opacity=\".13\"/>\n");
        }
        let line = path(along(|safety| safety.value));
        canvas.body +=
            &format!("<path d=\"{line}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"2\"/>\n");
        for (centre, (budget, safety)) in along(|safety| safety.value).zip(&band.points) {
            canvas.dot(
                centre,
                3.0,
                &format!("fill=\"{colour}\""),
                &format!("{} at {budget}%: {}", band.label, words(*safety)),
            );
        }
        if number <= SERIES.len() {
            let row = TOP + KEY_ROW * (number + 2) as f64;
            let name = if number < SERIES.len() {
                band.label.clone()
            } else {
                format!("{} more", bands.len() - number)
            };
            canvas.line(
                at(KEY_LEFT - 4.0, row),
                at(KEY_LEFT + 18.0, row),
                colour,
                "stroke-width=\"2\"",
            );
            canvas.label(at(KEY_LEFT + 24.0, row), Anchor::Start, &name, 240.0, "");
        }
    }
    canvas.text(at(KEY_LEFT - 4.0, TOP), Anchor::Start, "Bands reach the bounds.", GREY_TEXT);
    canvas
}
