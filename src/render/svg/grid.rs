//! Heatmaps side by side, or one below another when they are too wide for that.

use std::ops::Range;

use super::canvas::{Anchor, Canvas, GREY_TEXT, Point, Size, at, text_width};
use crate::render::palette::{self, Rgb};
use crate::report::{Grid, Layer, Unit};
use crate::words::grouped;

const WIDTH: f64 = 990.0;
const GAP: f64 = 18.0;
/// More rows or columns than this could not be labelled, so they go on further pages.
const MOST_LEVELS: usize = 60;
/// More pages than this would be slow to open, so only the highest-rated levels are drawn.
const MOST_PAGES: usize = 9;

/// How the values of one layer are shown.
struct Colours {
    unit: Unit,
    /// The value at the dark end, which is 1 for safeties.
    reach: f64,
}

impl Colours {
    fn new(layer: &Layer) -> Self {
        let largest = layer.values.iter().flatten().map(|value| value.abs()).fold(0.0, f64::max);
        if layer.unit == Unit::Points {
            return Self { unit: Unit::Points, reach: (largest * 20.0).ceil().max(2.0) / 20.0 };
        }
        Self { unit: layer.unit, reach: largest.max(1.0) }
    }

    fn of(&self, value: f64) -> Rgb {
        match self.unit {
            Unit::Points => palette::diverging(0.5 + value / self.reach / 2.0),
            Unit::Games | Unit::Percent => palette::sequential(value / self.reach),
        }
    }

    fn text(&self, value: f64) -> String {
        // Adding zero turns −0 into 0.
        let hundredths = (100.0 * value).round() + 0.0;
        match self.unit {
            Unit::Games => grouped(value.round()),
            Unit::Points if hundredths > 0.0 => format!("+{hundredths}"),
            Unit::Points | Unit::Percent => hundredths.to_string(),
        }
    }

    fn draw_legend(&self, canvas: &mut Canvas, Point { x, y }: Point) {
        const LENGTH: f64 = 140.0;
        let low = if self.unit == Unit::Points { -self.reach } else { 0.0 };
        for step in (0..20).map(f64::from) {
            let fill = self.of(low + (self.reach - low) * (step + 0.5) / 20.0);
            let size = Size { width: LENGTH / 20.0 + 0.5, height: 8.0 };
            canvas.rect(at(x + LENGTH * step / 20.0, y), size, &filled(fill), "");
        }
        let suffix = match self.unit {
            Unit::Games => "",
            Unit::Percent => "%",
            Unit::Points => " points",
        };
        let style = format!("{GREY_TEXT} font-size=\"11\"");
        canvas.text(at(x, y + 17.0), Anchor::Start, &self.text(low), &style);
        canvas.text(
            at(x + LENGTH, y + 17.0),
            Anchor::End,
            &(self.text(self.reach) + suffix),
            &style,
        );
    }
}

fn filled(fill: Rgb) -> String {
    format!("fill=\"{}\"", palette::hex(fill))
}

/// The rows, or the columns, of one page.
#[derive(Clone)]
struct Span<'a> {
    term: &'a str,
    all: &'a [String],
    shown: Range<usize>,
}

impl<'a> Span<'a> {
    fn pages((term, all): &'a (String, Vec<String>)) -> impl Iterator<Item = Self> {
        let page =
            |first: usize| Self { term, all, shown: first..all.len().min(first + MOST_LEVELS) };
        (0..all.len()).step_by(MOST_LEVELS).map(page)
    }

    fn names(&self) -> &[String] {
        &self.all[self.shown.clone()]
    }

    fn count(&self) -> f64 {
        self.shown.len() as f64
    }

    fn widest_name(&self) -> f64 {
        self.names().iter().map(|name| text_width(name) * 11.0 / 12.0).fold(20.0, f64::max)
    }

    fn title(&self) -> String {
        let Self { term, all, shown } = self;
        if shown.len() == all.len() {
            return (*term).to_owned();
        }
        format!("{term} ({} to {} of {})", shown.start + 1, shown.end, all.len())
    }
}

struct Page<'a> {
    grid: &'a Grid,
    rows: Span<'a>,
    columns: Span<'a>,
}

impl Page<'_> {
    fn draw(&self) -> Canvas {
        let layers = &self.grid.layers;
        let left = self.rows.widest_name().min(230.0) + 16.0;
        let header = self.columns.widest_name().min(170.0) + 10.0;
        let room = |abreast: usize| ((WIDTH - left) / abreast as f64 - GAP) / self.columns.count();
        let abreast = if room(layers.len()) >= 12.0 { layers.len() } else { 1 };
        let square =
            Size { width: room(abreast).min(56.0), height: room(abreast).clamp(13.0, 24.0) };
        let squares_height = square.height * self.rows.count();
        let panel = Size {
            width: (square.width * self.columns.count()).max(150.0) + GAP,
            height: 20.0 + header + squares_height + 44.0,
        };

        let title = format!("{} down, {} across", self.rows.title(), self.columns.title());
        let width = (left + panel.width * abreast as f64).max(480.0);
        let height = 24.0 + panel.height * layers.len().div_ceil(abreast) as f64;
        let mut canvas = Canvas::new(&title, width, height);
        canvas.label(at(8.0, 12.0), Anchor::Start, &title, width - 16.0, GREY_TEXT);
        for (k, layer) in layers.iter().enumerate() {
            let x = left + panel.width * (k % abreast) as f64;
            let y = 24.0 + panel.height * (k / abreast) as f64;
            let corner = at(x, y + 20.0 + header);
            let colours = Colours::new(layer);
            let bold = "font-weight=\"bold\" font-size=\"13\"";
            canvas.text(at(x, y + 9.0), Anchor::Start, &layer.title, bold);
            self.draw_column_names(&mut canvas, corner, square);
            if k % abreast == 0 {
                self.draw_row_names(&mut canvas, corner, square);
            }
            self.draw_squares(&mut canvas, layer, &colours, corner, square);
            colours.draw_legend(&mut canvas, at(x, corner.y + squares_height + 8.0));
        }
        canvas
    }

    fn draw_column_names(&self, canvas: &mut Canvas, corner: Point, square: Size) {
        for (column, name) in self.columns.names().iter().enumerate() {
            let x = corner.x + square.width * (column as f64 + 0.5);
            let y = corner.y - 5.0;
            let upright = format!("font-size=\"11\" transform=\"rotate(-90 {x:.1} {y:.1})\"");
            canvas.label(at(x, y), Anchor::Start, name, 186.0, &upright);
        }
    }

    fn draw_row_names(&self, canvas: &mut Canvas, corner: Point, square: Size) {
        for (row, name) in self.rows.names().iter().enumerate() {
            let y = corner.y + square.height * (row as f64 + 0.5);
            canvas.label(at(corner.x - 7.0, y), Anchor::End, name, 251.0, "font-size=\"11\"");
        }
    }

    fn draw_squares(
        &self,
        canvas: &mut Canvas,
        layer: &Layer,
        colours: &Colours,
        corner: Point,
        size: Size,
    ) {
        let grid = self.grid;
        let inner = Size { width: size.width - 1.0, height: size.height - 1.0 };
        let mut misfits = Vec::new();
        for (r, row) in self.rows.names().iter().enumerate() {
            for (c, column) in self.columns.names().iter().enumerate() {
                let row_start = (self.rows.shown.start + r) * self.columns.all.len();
                let index = row_start + self.columns.shown.start + c;
                if grid.details[index].is_empty() {
                    continue;
                }
                let place = at(corner.x + size.width * c as f64, corner.y + size.height * r as f64);
                let fill = layer.values[index].map_or([255; 3], |value| colours.of(value));
                let ink = if palette::is_dark(fill) { "#fff" } else { "#1a1a1a" };
                let hover = format!("{row} against {column}: {}", grid.details[index]);
                canvas.rect(place, inner, &filled(fill), &hover);
                if grid.games[index] == 0.0 {
                    hatch_corner(canvas, place, size, ink);
                }
                if let Some(value) = layer.values[index] {
                    write_if_it_fits(canvas, place, size, ink, &colours.text(value));
                }
                if grid.misfit[index] && layer.marks_misfits {
                    misfits.push(place);
                }
            }
        }
        // Outlines come last, so that no neighbour covers them.
        let outline = "fill=\"none\" stroke=\"#000\" stroke-width=\"1.5\" pointer-events=\"none\"";
        for place in misfits {
            canvas.rect(place, inner, outline, "");
        }
    }
}

fn hatch_corner(canvas: &mut Canvas, Point { x, y }: Point, size: Size, ink: &str) {
    let outer = size.width.min(size.height) * 0.45;
    let style = "stroke-opacity=\".55\" pointer-events=\"none\"";
    for reach in [outer, outer / 2.0] {
        canvas.line(at(x, y + reach), at(x + reach, y), ink, style);
    }
}

fn write_if_it_fits(canvas: &mut Canvas, corner: Point, size: Size, ink: &str, text: &str) {
    if size.width >= 20.0 && text_width(text) * 0.78 < size.width {
        let middle = at(corner.x + size.width / 2.0, corner.y + size.height / 2.0);
        let style = format!("font-size=\"10\" fill=\"{ink}\" pointer-events=\"none\"");
        canvas.text(middle, Anchor::Middle, text, &style);
    }
}

pub fn draw(grid: &Grid) -> Vec<Canvas> {
    let mut pages = Vec::new();
    for rows in Span::pages(&grid.rows) {
        for columns in Span::pages(&grid.columns) {
            pages.push(Page { grid, rows: rows.clone(), columns });
        }
    }
    pages.sort_by_key(|page| page.rows.shown.start.max(page.columns.shown.start));
    pages.iter().take(MOST_PAGES).map(Page::draw).collect()
}
