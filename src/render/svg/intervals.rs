//! Estimates with their intervals, one row for each level.
//!
//! A row has its name at the left and its figures at the right. Where that would leave the
//! intervals too little room, both stand on a line above them.

use super::axis::{PlotAxis, Tick};
use super::canvas::{
    BOLD, Canvas, Extent, FAINT, GREY_TEXT, HALF, INK, LINE, MARGIN, TextAnchor, at, name_lines,
    text_width,
};
use super::key::stroke;
use crate::message::words::grouped;
use crate::render::palette::SERIES;
use crate::render::{Mark, Measure, Panel};

/// A longer panel is cut into pieces that each fit a printed page.
const PIECE_ROWS: usize = 50;
const MOST_ROWS: usize = 500;
const MOST_NAME_LINES: usize = 4;
/// From one series' interval to the next.
const SERIES_STEP: f64 = 7.0;

/// Where the parts of a row go, in all the panels.
#[derive(Clone, Copy)]
struct PlotColumns {
    width: f64,
    start: f64,
    end: f64,
    is_stacked: bool,
}

impl PlotColumns {
    fn new(panels: &[Panel], width: f64) -> Self {
        let widest = |text: fn(&Mark) -> &str| {
            let marks = panels.iter().flat_map(|panel| panel.marks.iter().take(MOST_ROWS));
            marks.map(|mark| text_width(text(mark))).fold(20.0, f64::max)
        };
        let start = widest(|mark| &mark.label).min(0.42 * width) + MARGIN + 12.0;
        let end = width - widest(|mark| &mark.caption) - MARGIN - 14.0;
        if end - start >= f64::max(150.0, 0.25 * width) {
            return Self { width, start, end, is_stacked: false };
        }
        Self { width, start: MARGIN + 14.0, end: width - MARGIN - 14.0, is_stacked: true }
    }
}

/// What the pieces of one panel share.
struct Plot<'a> {
    columns: PlotColumns,
    axis: PlotAxis,
    measure: Measure,
    series: &'a [String],
    reference: Option<f64>,
}

impl Plot<'_> {
    fn piece(&self, title: &str, marks: &[Mark]) -> Canvas {
        let mut canvas = Canvas::new(title, self.columns.width, 0.0);
        canvas.paragraph(title, BOLD);
        canvas.height += 3.0;
        for (row, mark) in marks.iter().enumerate() {
            let top = canvas.height;
            self.add_row(&mut canvas, mark);
            if row % 2 == 0 {
                let stripe = Extent { width: canvas.width, height: canvas.height - top };
                let style = "fill-opacity=\".04\" pointer-events=\"none\"";
                canvas.rect(at(0.0, top), stripe, style, "");
            }
        }
        self.add_axis(&mut canvas);
        canvas
    }

    fn ticks(&self) -> Vec<Tick> {
        let mut ticks =
            self.axis.ticks(if matches!(self.measure, Measure::Rank) { 1.0 } else { 0.0 });
        ticks.retain(|tick| match self.measure {
            Measure::Rank => tick.value >= 1.0,
            Measure::Safety(_) => (0.0..=100.0).contains(&tick.value),
            _ => true,
        });
        ticks
    }

    fn add_axis(&self, canvas: &mut Canvas) {
        let y = canvas.height + 9.0;
        for tick in self.ticks() {
            let half = text_width(&tick.text) / 2.0;
            let x = tick.pixel.min(canvas.width - half).max(half);
            canvas.text(at(x, y), TextAnchor::Middle, &tick.text, GREY_TEXT);
        }
        let below = at(self.axis.middle(), y + LINE);
        canvas.text(below, TextAnchor::Middle, self.measure.name(), GREY_TEXT);
        canvas.height = y + LINE + 9.0;
    }

    /// The name and the figures above an interval. The figures get a line of their own if they must.
    fn add_texts_above(canvas: &mut Canvas, mark: &Mark) {
        let room = canvas.width - 2.0 * MARGIN;
        let lines = name_lines(&mark.label, room, MOST_NAME_LINES);
        let height = LINE * lines.len() as f64;
        let left = at(MARGIN, canvas.height + 2.0 + height / 2.0);
        canvas.name(left, TextAnchor::Start, &mark.label, &lines, "");
        canvas.height += 2.0 + height;
        let caption = mark.caption.trim_end();
        let spare = room - text_width(&lines[lines.len() - 1]) - 6.0;
        for (place, line) in name_lines(caption, room, 2).iter().enumerate() {
            if place > 0 || text_width(caption) > spare {
                canvas.height += LINE;
            }
            let right = at(MARGIN + room, canvas.height - LINE / 2.0);
            canvas.text(right, TextAnchor::End, line, GREY_TEXT);
        }
    }

    fn add_row(&self, canvas: &mut Canvas, mark: &Mark) {
        let PlotColumns { start, end, is_stacked, .. } = self.columns;
        let mut height = 4.0 + SERIES_STEP * self.series.len() as f64;
        if is_stacked {
            Self::add_texts_above(canvas, mark);
        } else {
            let lines = name_lines(&mark.label, start - MARGIN - 11.9, MOST_NAME_LINES);
            height = height.max(4.0 + LINE * lines.len() as f64);
            let middle = canvas.height + height / 2.0;
            canvas.name(at(start - 12.0, middle), TextAnchor::End, &mark.label, &lines, "");
            let caption = mark.caption.trim_end();
            canvas.text(at(end + 14.0, middle), TextAnchor::Start, caption, GREY_TEXT);
        }
        let top = canvas.height;
        canvas.height += height;
        self.draw_uprights(canvas, top);
        self.draw_intervals(canvas, mark, top + height / 2.0);
    }

    fn draw_uprights(&self, canvas: &mut Canvas, top: f64) {
        let axis = self.axis;
        let bottom = canvas.height;
        let ticks =
            self.ticks().into_iter().map(|tick| format!("M{:.1} {top:.1}V{bottom:.1}", tick.pixel));
        canvas.body +=
            &format!("<path d=\"{}\" stroke=\"{INK}\" {FAINT}/>\n", ticks.collect::<String>());
        if let Some(value) = self.reference.filter(|value| (axis.low..axis.high).contains(value)) {
            canvas.line(at(axis.place(value), top), at(axis.place(value), bottom), INK, HALF);
        }
    }

    fn draw_intervals(&self, canvas: &mut Canvas, mark: &Mark, middle: f64) {
        let radius = if self.series.len() > 1 { 2.8 } else { 3.6 };
        let hover = format!("{}: {}", mark.label, mark.caption);
        for (k, limits) in mark.intervals.iter().take(self.series.len()).enumerate() {
            let y = middle + SERIES_STEP * (k as f64 - (self.series.len() - 1) as f64 / 2.0);
            let point = |value: f64| at(self.axis.place(value), y);
            if let Some((lower, upper)) = *limits {
                canvas.line(point(lower), point(upper), SERIES[k], stroke(k));
            }
            canvas.dot(point(mark.estimate), radius, &format!("fill=\"{}\"", SERIES[k]), &hover);
        }
    }
}

fn values_of(mark: &Mark) -> impl Iterator<Item = f64> {
    let limits = mark.intervals.iter().flatten().flat_map(|&(lower, upper)| [lower, upper]);
    limits.chain([mark.estimate])
}

pub fn draw(panels: &[Panel], measure: Measure, series: &[String], width: f64) -> Vec<Canvas> {
    let columns = PlotColumns::new(panels, width);
    let axis_of = |panels: &[Panel]| {
        let marks = panels.iter().flat_map(|panel| panel.marks.iter().take(MOST_ROWS));
        // A share or a difference is read against its reference, however far off that is.
        let references = panels.iter().filter_map(|panel| panel.reference);
        let references = references.filter(|_| !matches!(measure, Measure::Elo | Measure::Rank));
        PlotAxis::over(marks.flat_map(values_of).chain(references))
            .placed(columns.start, columns.end)
    };
    let shared = axis_of(panels);
    let mut canvases = Vec::new();
    for panel in panels {
        let marks = &panel.marks[..panel.marks.len().min(MOST_ROWS)];
        // Shares and points have one scale in all the panels. Ratings and ranks do not.
        let has_own_scale = matches!(measure, Measure::Elo | Measure::EloGap | Measure::Rank);
        let axis = if has_own_scale { axis_of(std::slice::from_ref(panel)) } else { shared };
        let plot = Plot { columns, axis, measure, series, reference: panel.reference };
        for (piece, rows) in marks.chunks(PIECE_ROWS).enumerate() {
            let mut title = panel.title.clone();
            if marks.len() > PIECE_ROWS {
                let before = piece * PIECE_ROWS;
                let total = grouped(panel.marks.len() as f64);
                let joint = if title.is_empty() { "" } else { ", " };
                title += &format!("{joint}{} to {} of {total}", before + 1, before + rows.len());
            }
            canvases.push(plot.piece(&title, rows));
        }
    }
    canvases
}
