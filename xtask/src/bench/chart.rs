//! Draws a table as SVG: a dot for each figure, a line through its range, and a black tick at its target.
//!
//! Only figures with targets are drawn, if there are any, since the other columns have other units.

use super::figures::{Table, distinct};
use std::fmt::Write;

/// Okabe and Ito's, which the colour-blind can tell apart.
const COLOURS: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];
const PLOT_WIDTH: f64 = 480.0;
const LETTER_WIDTH: f64 = 6.6;
const LINE_HEIGHT: f64 = 16.0;
/// How far apart the dots of one row are, downwards.
const SERIES_STEP: f64 = 3.0;
const MARGIN: f64 = 16.0;

/// The horizontal scale: logarithmic, so that half looks as far from 1 as double, unless it must hold zero.
struct Axis {
    ticks: Vec<f64>,
    is_logarithmic: bool,
}

impl Axis {
    fn around(values: &[f64]) -> Self {
        let low = values.iter().copied().fold(f64::INFINITY, f64::min);
        let high = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        if low > 0.0 && high > 2.0 * low {
            let powers = low.log2().floor() as i32..=high.log2().ceil() as i32;
            return Self { ticks: powers.map(|power| 2f64.powi(power)).collect(), is_logarithmic: true };
        }
        let span = if high > low { high - low } else { 5.0 };
        let decade = 10f64.powf((span / 8.0).log10().floor());
        let step = [1.0, 2.0, 5.0].map(|it| it * decade).into_iter().find(|step| span / step <= 8.0);
        let step = step.unwrap_or(10.0 * decade);
        let steps = (low / step).floor() as i64..=((low + span) / step).ceil() as i64;
        Self { ticks: steps.map(|index| (index as f64 * step * 1e6).round() / 1e6).collect(), is_logarithmic: false }
    }

    /// The distance of a value from the left end.
    fn place(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.is_logarithmic { value.log2() } else { value };
        let (left, right) = (scaled(self.ticks[0]), scaled(self.ticks[self.ticks.len() - 1]));
        PLOT_WIDTH * (scaled(value) - left) / (right - left)
    }
}

fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    format!("<text x=\"{x:.0}\" y=\"{y:.0}\"{attributes}>{}</text>\n", words.replace('&', "&amp;").replace('<', "&lt;"))
}

fn path(colour: &str, width: u32, outline: &str) -> String {
    format!("<path stroke=\"{colour}\" stroke-width=\"{width}\" d=\"{outline}\"/>\n")
}

pub fn draw(whole: &Table) -> String {
    let judged = whole.judged();
    let table = if judged.cells.is_empty() { whole } else { &judged };
    let (rows, columns) = (table.rows(), table.columns());
    let extent =
        |cell: &&super::figures::Cell| cell.figure.spread().into_iter().chain(cell.figure.target.map(|it| it.bound()));
    let axis = Axis::around(&table.cells.iter().flat_map(extent).collect::<Vec<_>>());

    let left = 2.0 * MARGIN + LETTER_WIDTH * rows.iter().map(|row| row.chars().count()).max().unwrap_or(0) as f64;
    let (x, width) = (|value| left + axis.place(value), left + PLOT_WIDTH + 2.0 * MARGIN);
    let (mut body, legend_end) = legend(&columns, !judged.cells.is_empty(), width);
    let (top, row_height) = (legend_end + 1.5 * LINE_HEIGHT, LINE_HEIGHT + SERIES_STEP * (columns.len() - 1) as f64);
    let (y, bottom) = (|row: usize| top + row_height * row as f64, top + row_height * rows.len() as f64);

    let stripes = (0..rows.len()).step_by(2).map(|row| format!("M0 {}h{width:.0}v{row_height}H0z", y(row)));
    let _ = writeln!(body, "<path fill=\"#f3f3f3\" d=\"{}\"/>", String::from_iter(stripes));
    body +=
        &path("#ccc", 1, &String::from_iter(axis.ticks.iter().map(|&tick| format!("M{:.0} {top}V{bottom}", x(tick)))));
    body.extend(axis.ticks.iter().map(|&tick| text(x(tick), top - 6.0, " text-anchor=\"middle\"", &tick.to_string())));
    let mut targets = String::new();
    for (index, row) in rows.iter().enumerate() {
        body += &text(MARGIN, y(index) + row_height / 2.0 + 4.0, "", row);
        for target in distinct(columns.iter().filter_map(|column| table.get(row, column)?.target)) {
            let _ = write!(targets, "M{:.0} {}v{}", x(target.bound()), y(index) + 1.0, row_height - 2.0);
        }
    }
    body += &path("#000", 2, &targets);
    for (series, (column, colour)) in columns.iter().zip(COLOURS.iter().cycle()).enumerate() {
        let (mut ranges, mut dots) = (String::new(), String::new());
        for (index, figure) in rows.iter().enumerate().filter_map(|(index, row)| Some((index, table.get(row, column)?)))
        {
            let ([low, median, high], y) =
                (figure.spread().map(x), y(index) + LINE_HEIGHT / 2.0 + SERIES_STEP * series as f64);
            let _ = write!(ranges, "M{low:.0} {y}H{high:.0}");
            let _ = write!(dots, "M{median:.0} {y}h.1");
        }
        body += &(path(colour, 1, &ranges) + &path(colour, 7, &dots));
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{:.0}\" font-family=\"sans-serif\" \
         font-size=\"12\" stroke-linecap=\"round\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n",
        bottom + MARGIN
    )
}

/// The names of the columns beside their dots, and the height at which they end.
fn legend(columns: &[&str], has_targets: bool, width: f64) -> (String, f64) {
    let dots = columns.iter().zip(COLOURS.iter().cycle()).map(|(name, colour)| (*name, *colour, 7, "h.1"));
    let (mut body, mut x, mut y) = (String::new(), MARGIN, MARGIN);
    for (name, colour, thickness, stroke) in dots.chain(has_targets.then_some(("target", "#000", 2, "m0-5v10"))) {
        let length = 28.0 + LETTER_WIDTH * name.chars().count() as f64;
        if x + length > width {
            (x, y) = (MARGIN, y + LINE_HEIGHT);
        }
        body +=
            &(path(colour, thickness, &format!("M{:.0} {y}{stroke}", x + 4.0)) + &text(x + 12.0, y + 4.0, "", name));
        x += length;
    }
    (body, y + LINE_HEIGHT / 2.0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_axis_holds_every_value_between_round_ticks() {
        let cases: [(&[f64], &[f64]); 4] = [
            (&[0.7, 1.0, 5.0], &[0.5, 1.0, 2.0, 4.0, 8.0]),
            (&[0.0, 13.0], &[0.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 14.0]),
            (&[0.95, 1.27], &[0.9, 0.95, 1.0, 1.05, 1.1, 1.15, 1.2, 1.25, 1.3]),
            (&[0.0, 0.0], &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]),
        ];
        for (values, ticks) in cases {
            assert_eq!(super::Axis::around(values).ticks, ticks);
        }
    }
}
