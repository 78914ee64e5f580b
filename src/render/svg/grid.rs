//! Heatmaps side by side, or one below another when their numbers would not fit.

use std::ops::Range;

use super::canvas::{
    BOLD, Canvas, Extent, GREY_TEXT, INK, LINE, MARGIN, Position, TextAnchor, at, name_lines,
    text_width,
};
use crate::message::words::grouped;
use crate::render::palette::Rgb;
use crate::render::{Grid, GridUnit, Layer, palette};

/// A picture with no width of its own grows past this only to make room for its numbers, or to
/// take the shape of a page.
const USUAL_WIDTH: f64 = 990.0;
const GAP: f64 = 18.0;
/// The least width of a layer, which its title and its scale need.
const NARROWEST_LAYER: f64 = 145.0;
/// A square with room for three digits, and the widest that is of use.
const ROOMY: f64 = 27.0;
const WIDEST_SQUARE: f64 = 56.0;
/// More rows or columns than this could not be labelled, so they go on further pages.
const MOST_LEVELS: usize = 60;
/// More pages than this would be slow to open, so only the highest-rated levels are drawn.
const MOST_PAGES: usize = 9;
/// Only a name longer than three lines of this is shortened.
const LONGEST_NAME: f64 = 420.0;

/// The rows, or the columns, of one page.
#[derive(Clone)]
struct GridSpan<'a> {
    term: &'a str,
    all: &'a [String],
    shown: Range<usize>,
}

impl<'a> GridSpan<'a> {
    /// Pages of about equal length.
    fn pages((term, all): &'a (String, Vec<String>), most: usize) -> impl Iterator<Item = Self> {
        let length = all.len().div_ceil(all.len().div_ceil(most).max(1)).max(1);
        let page =
            move |first: usize| Self { term, all, shown: first..all.len().min(first + length) };
        (0..all.len()).step_by(length).map(page)
    }

    fn names(&self) -> &[String] {
        &self.all[self.shown.clone()]
    }

    fn count(&self) -> f64 {
        self.shown.len() as f64
    }

    fn title(&self) -> String {
        let Self { term, all, shown } = self;
        if shown.len() == all.len() {
            return (*term).to_owned();
        }
        format!("{term} ({} to {} of {})", shown.start + 1, shown.end, all.len())
    }
}

fn widest(names: &[String]) -> f64 {
    names.iter().map(|name| text_width(name)).fold(20.0, f64::max)
}

fn most_lines(names: &[Vec<String>]) -> f64 {
    names.iter().map(Vec::len).max().unwrap_or(1) as f64
}

struct GridPage<'a> {
    grid: &'a Grid,
    rows: GridSpan<'a>,
    columns: GridSpan<'a>,
    /// Where the squares start.
    left: f64,
    usual_width: f64,
}

/// The sizes on one page.
struct GridPlan {
    width: f64,
    abreast: usize,
    square: Extent,
    row_names: Vec<Vec<String>>,
    column_names: Vec<Vec<String>>,
    header: f64,
}

impl GridPage<'_> {
    fn plan(&self, width: Option<f64>) -> GridPlan {
        let layers = self.grid.layers.len();
        let across = self.columns.count();
        let room = width.unwrap_or(self.usual_width) - self.left - MARGIN;
        let share = (room + GAP) / layers as f64 - GAP;
        let is_abreast = share >= NARROWEST_LAYER.max(ROOMY * across);
        let fitting = if is_abreast { share } else { room } / across;
        let square_width = fitting.clamp(if width.is_some() { 0.0 } else { ROOMY }, WIDEST_SQUARE);
        let row_lines = |name: &String| name_lines(name, self.left - MARGIN - 5.9, 3);
        let row_names: Vec<Vec<String>> = self.rows.names().iter().map(row_lines).collect();
        let lines = ((square_width / LINE) as usize).clamp(1, 3);
        // Names wrap where a wide square has room for that, which keeps the header low.
        let column_lines = |name: &String| {
            let mut rooms =
                (4..).map(|step| 20.0 * f64::from(step)).take_while(|&room| room < LONGEST_NAME);
            let is_neat = |&room: &f64| {
                let mut words = name.split_inclusive([' ', '_', ':', '/', '-']);
                words.all(|word| text_width(word) <= room)
                    && name_lines(name, room, 99).len() <= lines.min(2)
            };
            name_lines(name, rooms.find(is_neat).unwrap_or(LONGEST_NAME), lines)
        };
        let column_names: Vec<Vec<String>> =
            self.columns.names().iter().map(column_lines).collect();
        let abreast = if is_abreast { layers } else { 1 };
        let natural =
            self.left + ((square_width * across).max(NARROWEST_LAYER) + GAP) * abreast as f64;
        GridPlan {
            width: width.unwrap_or(natural.max(480.0)),
            abreast,
            square: Extent {
                width: square_width,
                height: (LINE * most_lines(&row_names) + 2.0).max(square_width.min(22.0)),
            },
            header: widest(&column_names.concat()) + 6.0,
            row_names,
            column_names,
        }
    }

    fn draw(&self, width: Option<f64>) -> Canvas {
        let plan = self.plan(width);
        let title = format!("{} down, {} across", self.rows.title(), self.columns.title());
        let mut canvas = Canvas::new(&title, plan.width, 0.0);
        canvas.paragraph(&title, GREY_TEXT);
        let step = (plan.square.width * self.columns.count()).max(NARROWEST_LAYER) + GAP;
        let scale_left = (plan.width - MARGIN - NARROWEST_LAYER).max(MARGIN);
        for layers in self.grid.layers.chunks(plan.abreast) {
            let top = canvas.height + 4.0;
            let first_row = top + LINE + plan.header;
            let bottom = first_row + plan.square.height * self.rows.count();
            self.draw_row_names(&mut canvas, &plan, first_row);
            for (place, layer) in layers.iter().enumerate() {
                let corner = at(self.left + step * place as f64, first_row);
                let colours = Colours::new(layer);
                let x = corner.x.min(scale_left);
                canvas.text(at(x, top + LINE / 2.0), TextAnchor::Start, &layer.title, BOLD);
                self.draw_column_names(&mut canvas, &plan, corner);
                self.draw_squares(&mut canvas, layer, &colours, corner, plan.square);
                colours.draw_legend(&mut canvas, at(x, bottom + 6.0));
            }
            canvas.height = bottom + 32.0;
        }
        canvas
    }

    fn draw_column_names(&self, canvas: &mut Canvas, plan: &GridPlan, corner: Position) {
        for (column, (name, lines)) in
            self.columns.names().iter().zip(&plan.column_names).enumerate()
        {
            let foot = at(corner.x + plan.square.width * (column as f64 + 0.5), corner.y - 4.0);
            let upright = format!("transform=\"rotate(-90 {:.1} {:.1})\"", foot.x, foot.y);
            canvas.name(foot, TextAnchor::Start, name, lines, &upright);
        }
    }

    fn draw_row_names(&self, canvas: &mut Canvas, plan: &GridPlan, top: f64) {
        for (row, (name, lines)) in self.rows.names().iter().zip(&plan.row_names).enumerate() {
            let y = top + plan.square.height * (row as f64 + 0.5);
            canvas.name(at(self.left - 6.0, y), TextAnchor::End, name, lines, "");
        }
    }

    fn draw_squares(
        &self,
        canvas: &mut Canvas,
        layer: &Layer,
        colours: &Colours,
        corner: Position,
        size: Extent,
    ) {
        let grid = self.grid;
        let inner = Extent { width: size.width - 1.0, height: size.height - 1.0 };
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
                    write_if_it_fits(canvas, place, inner, ink, &colours.text(value));
                }
                if grid.misfit[index] && layer.marks_misfits {
                    misfits.push(place);
                }
            }
        }
        // Outlines come last, so that no neighbour covers them.
        for place in misfits {
            outline(canvas, place, inner);
        }
    }
}

fn outline(canvas: &mut Canvas, corner: Position, size: Extent) {
    let style =
        format!("fill=\"none\" stroke=\"{INK}\" stroke-width=\"1.5\" pointer-events=\"none\"");
    canvas.rect(corner, size, &style, "");
}

fn hatch_corner(canvas: &mut Canvas, Position { x, y }: Position, size: Extent, ink: &str) {
    let outer = size.width.min(size.height) * 0.45;
    let style = "stroke-opacity=\".55\" pointer-events=\"none\"";
    for reach in [outer, outer / 2.0] {
        canvas.line(at(x, y + reach), at(x + reach, y), ink, style);
    }
}

fn write_if_it_fits(canvas: &mut Canvas, corner: Position, size: Extent, ink: &str, text: &str) {
    if size.width >= 20.0 && text_width(text) * 0.9 <= size.width {
        let middle = at(corner.x + size.width / 2.0, corner.y + size.height / 2.0);
        let style = format!("fill=\"{ink}\" pointer-events=\"none\"");
        canvas.text(middle, TextAnchor::Middle, text, &style);
    }
}

/// A line for each mark that the heatmap has.
fn key(grid: &Grid, width: f64) -> Canvas {
    let mut canvas = Canvas::new("key", width, 0.0);
    let size = Extent { width: 18.0, height: LINE - 1.0 };
    let add = |canvas: &mut Canvas, text: &str| {
        let corner = at(MARGIN, canvas.height + 1.0);
        let lines = name_lines(text, width - 2.0 * MARGIN - 24.0, 5);
        let height = LINE * lines.len() as f64;
        let left = at(MARGIN + 24.0, corner.y + height / 2.0);
        canvas.name(left, TextAnchor::Start, text, &lines, GREY_TEXT);
        canvas.height += height + 3.0;
        corner
    };
    let mut squares = grid.games.iter().zip(&grid.details);
    if squares.any(|(&games, details)| games == 0.0 && !details.is_empty()) {
        let corner = add(&mut canvas, "A hatched corner: never played.");
        canvas.rect(corner, size, "fill-opacity=\".1\"", "");
        hatch_corner(&mut canvas, corner, Extent { width: 22.0, height: 22.0 }, INK);
    }
    if grid.misfit.contains(&true) && grid.layers.iter().any(|layer| layer.marks_misfits) {
        let text = "An outline: a misfit, further from its prediction than chance allows.";
        let corner = add(&mut canvas, text);
        outline(&mut canvas, corner, size);
    }
    canvas
}

pub fn draw(grid: &Grid, width: Option<f64>, page: f64) -> Vec<Canvas> {
    // Several pieces fill a wider page by standing side by side.
    let is_one_piece = grid.rows.1.len().max(grid.columns.1.len()) <= MOST_LEVELS;
    let usual_width = if is_one_piece { page.max(USUAL_WIDTH) } else { USUAL_WIDTH };
    let name_room = width.map_or(LONGEST_NAME, |width| 0.45 * width);
    let left = widest(&grid.rows.1).min(name_room) + MARGIN + 6.0;
    let across =
        width.map_or(MOST_LEVELS, |width| ((width - left - MARGIN) / (LINE - 1.0)) as usize);
    let mut pages = Vec::new();
    for rows in GridSpan::pages(&grid.rows, MOST_LEVELS) {
        for columns in GridSpan::pages(&grid.columns, across.clamp(1, MOST_LEVELS)) {
            pages.push(GridPage { grid, rows: rows.clone(), columns, left, usual_width });
        }
    }
    pages.sort_by_key(|page| page.rows.shown.start.max(page.columns.shown.start));
    let mut canvases: Vec<Canvas> =
        pages.iter().take(MOST_PAGES).map(|page| page.draw(width)).collect();
    let key = key(grid, canvases.first().map_or(usual_width, |first| first.width));
    canvases.extend((key.height > 0.0).then_some(key));
    canvases
}

/// How the values of one layer are shown.
pub struct Colours {
    unit: GridUnit,
    /// The value at the dark end, which is 1 for safeties.
    reach: f64,
}

impl Colours {
    pub fn new(layer: &Layer) -> Self {
        let largest = layer.values.iter().flatten().map(|value| value.abs()).fold(0.0, f64::max);
        if layer.unit == GridUnit::Points {
            return Self { unit: GridUnit::Points, reach: (largest * 20.0).ceil().max(2.0) / 20.0 };
        }
        Self { unit: layer.unit, reach: largest.max(1.0) }
    }

    pub fn of(&self, value: f64) -> Rgb {
        match self.unit {
            GridUnit::Points => palette::diverging(0.5 + value / self.reach / 2.0),
            GridUnit::Games | GridUnit::Percent => palette::sequential(value / self.reach),
        }
    }

    pub fn text(&self, value: f64) -> String {
        // Adding zero turns −0 into 0.
        let hundredths = (100.0 * value).round() + 0.0;
        match self.unit {
            GridUnit::Games => grouped(value.round()),
            GridUnit::Points if hundredths > 0.0 => format!("+{hundredths}"),
            GridUnit::Points | GridUnit::Percent => hundredths.to_string(),
        }
    }

    pub fn draw_legend(&self, canvas: &mut Canvas, Position { x, y }: Position) {
        const LENGTH: f64 = 140.0;
        let low = if self.unit == GridUnit::Points { -self.reach } else { 0.0 };
        for step in (0..20).map(f64::from) {
            let fill = self.of(low + (self.reach - low) * (step + 0.5) / 20.0);
            let size = Extent { width: LENGTH / 20.0 + 0.5, height: 8.0 };
            canvas.rect(at(x + LENGTH * step / 20.0, y), size, &filled(fill), "");
        }
        let suffix = match self.unit {
            GridUnit::Games => "",
            GridUnit::Percent => "%",
            GridUnit::Points => " points",
        };

        canvas.text(at(x, y + 16.0), TextAnchor::Start, &self.text(low), GREY_TEXT);
        let high = self.text(self.reach) + suffix;
        canvas.text(at(x + LENGTH, y + 16.0), TextAnchor::End, &high, GREY_TEXT);
    }
}

pub fn filled(fill: Rgb) -> String {
    format!("fill=\"{}\"", palette::hex(fill))
}
