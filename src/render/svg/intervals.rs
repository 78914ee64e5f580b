//! Estimates with their intervals, one row for each level.

use super::axis::Axis;
use super::canvas::{Anchor, Canvas, GREY_TEXT, GRID_LINE, Size, at, text_width};
use crate::render::palette::SERIES;
use crate::report::{Mark, Measure, Panel};
use crate::words::grouped;

const WIDTH: f64 = 900.0;
/// Where the first row starts.
const TOP: f64 = 30.0;
/// A longer panel is cut into pieces that each fit a printed page.
const PIECE_ROWS: usize = 50;
const MOST_ROWS: usize = 500;

fn stroke(series: usize) -> &'static str {
    match series {
        0 => "stroke-width=\"2\"",
        1 => "stroke-width=\"2\" stroke-dasharray=\"5 2\"",
        _ => "stroke-width=\"3\" stroke-dasharray=\"2 1\"",
    }
}

/// What the pieces of one panel share.
struct Plot<'a> {
    axis: Axis,
    measure: Measure,
    series: &'a [String],
    reference: Option<f64>,
}

impl Plot<'_> {
    fn has_several_series(&self) -> bool {
        self.series.len() > 1
    }

    fn piece(&self, title: &str, marks: &[Mark]) -> Canvas {
        let row_height = (6.0 + 8.0 * self.series.len() as f64).max(18.0);
        let bottom = TOP + row_height * marks.len() as f64;
        let mut canvas = Canvas::new(title, WIDTH, bottom + 30.0);
        let bold = "font-weight=\"bold\" font-size=\"13\"";
        canvas.label(at(8.0, 15.0), Anchor::Start, title, 560.0, bold);
        if self.has_several_series() {
            self.draw_legend(&mut canvas);
        }
        self.draw_axis(&mut canvas, bottom);
        for (row, mark) in marks.iter().enumerate() {
            let y = TOP + row_height * (row as f64 + 0.5);
            if row % 2 == 0 {
                let stripe = Size { width: WIDTH - 8.0, height: row_height };
                let faint = "fill=\"#000\" fill-opacity=\".035\"";
                canvas.rect(at(4.0, y - row_height / 2.0), stripe, faint, "");
            }
            self.draw_mark(&mut canvas, mark, y);
        }
        canvas
    }

    fn draw_legend(&self, canvas: &mut Canvas) {
        for (k, name) in self.series.iter().enumerate() {
            let x = WIDTH - 110.0 * (self.series.len() - k) as f64;
            canvas.line(at(x, 15.0), at(x + 26.0, 15.0), SERIES[k], stroke(k));
            canvas.text(at(x + 31.0, 15.0), Anchor::Start, name, "");
        }
    }

    fn draw_axis(&self, canvas: &mut Canvas, bottom: f64) {
        let axis = self.axis;
        let ticks = match self.measure {
            Measure::Rank => axis.ticks(1.0).into_iter().filter(|tick| tick.value >= 1.0).collect(),
            Measure::Safety => {
                axis.ticks(0.0).into_iter().filter(|tick| tick.value <= 100.0).collect()
            }
            Measure::Elo | Measure::Points => axis.ticks(0.0),
        };
        for tick in ticks {
            canvas.line(at(tick.pixel, TOP), at(tick.pixel, bottom), GRID_LINE, "");
            canvas.text(at(tick.pixel, bottom + 11.0), Anchor::Middle, &tick.text, GREY_TEXT);
        }
        canvas.text(
            at(axis.end + 22.0, bottom + 11.0),
            Anchor::Start,
            self.measure.name(),
            GREY_TEXT,
        );
        if let Some(value) = self.reference.filter(|value| (axis.low..axis.high).contains(value)) {
            let x = axis.place(value);
            canvas.line(at(x, TOP), at(x, bottom), "#888", "");
        }
    }

    fn draw_mark(&self, canvas: &mut Canvas, mark: &Mark, middle: f64) {
        let axis = self.axis;
        let radius = if self.has_several_series() { 2.8 } else { 3.6 };
        let hover = format!("{}: {}", mark.label, mark.caption);
        canvas.label(
            at(axis.start - 10.0, middle),
            Anchor::End,
            &mark.label,
            axis.start - 18.0,
            "",
        );
        for (k, limits) in mark.intervals.iter().take(self.series.len()).enumerate() {
            let y = middle + 8.0 * (k as f64 - (self.series.len() - 1) as f64 / 2.0);
            let point = |value: f64| at(axis.place(value), y);
            if let Some((lower, upper)) = *limits {
                canvas.line(point(lower), point(upper), SERIES[k], stroke(k));
            }
            canvas.dot(point(mark.estimate), radius, &format!("fill=\"{}\"", SERIES[k]), &hover);
        }
        let room = WIDTH - axis.end - 26.0;
        canvas.label(
            at(axis.end + 22.0, middle),
            Anchor::Start,
            &mark.caption,
            room,
            "fill=\"#444\"",
        );
    }
}

fn values_of(mark: &Mark) -> impl Iterator<Item = f64> {
    let limits = mark.intervals.iter().flatten().flat_map(|&(lower, upper)| [lower, upper]);
    limits.chain([mark.estimate])
}

pub fn draw(panels: &[Panel], measure: Measure, series: &[String]) -> Vec<Canvas> {
    let widest = |text: fn(&Mark) -> &str| {
        let marks = panels.iter().flat_map(|panel| &panel.marks);
        marks.map(|mark| text_width(text(mark))).fold(40.0, f64::max)
    };
    let start = widest(|mark| &mark.label).min(320.0) + 20.0;
    let end = WIDTH - widest(|mark| &mark.caption).min(240.0) - 28.0;
    let mut canvases = Vec::new();
    for panel in panels {
        let marks = &panel.marks[..panel.marks.len().min(MOST_ROWS)];
        // A share is read against its reference, however far off that is.
        let reference =
            panel.reference.filter(|_| matches!(measure, Measure::Safety | Measure::Points));
        let axis = Axis::over(marks.iter().flat_map(values_of).chain(reference), start, end);
        let plot = Plot { axis, measure, series, reference: panel.reference };
        for (piece, rows) in marks.chunks(PIECE_ROWS).enumerate() {
            let mut title = panel.title.clone();
            if marks.len() > PIECE_ROWS {
                let before = piece * PIECE_ROWS;
                let total = grouped(panel.marks.len() as f64);
                title += &format!(", {} to {} of {total}", before + 1, before + rows.len());
            }
            canvases.push(plot.piece(&title, rows));
        }
    }
    canvases
}
