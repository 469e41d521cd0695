//! Measured figures with their targets, and the file that keeps them.
//!
//! The file's first line names the machine. Each other line is a figure, with tabs between its table, row, column and
//! target, the value of each round, and the same by CPU time.

use anyhow::{Context, Result, bail, ensure};
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

impl Target {
    pub fn bound(self) -> f64 {
        let (Self::AtLeast(bound) | Self::AtMost(bound)) = self;
        bound
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", if matches!(self, Self::AtLeast(_)) { '≥' } else { '≤' }, self.bound())
    }
}

impl FromStr for Target {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once(' ') {
            Some(("≥", bound)) => Ok(Self::AtLeast(bound.parse()?)),
            Some(("≤", bound)) => Ok(Self::AtMost(bound.parse()?)),
            _ => bail!("{text} is not a target"),
        }
    }
}

/// One quantity, with a value for each round. Its median is what meets the target or not.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    values: Vec<f64>,
    /// The same by the CPU time of all threads, for a ratio of times.
    cpu: Vec<f64>,
    pub target: Option<Target>,
}

impl Figure {
    pub fn of(values: impl Into<Vec<f64>>) -> Self {
        Self { values: values.into(), cpu: Vec::new(), target: None }
    }

    pub fn by_cpu(self, cpu: Vec<f64>) -> Self {
        Self { cpu, ..self }
    }

    pub fn against(self, target: impl Into<Option<Target>>) -> Self {
        Self { target: target.into(), ..self }
    }

    /// The geometric mean of each round.
    pub fn mean(figures: &[Self]) -> Self {
        let mean = |rounds: fn(&Self) -> &[f64]| {
            let logarithms = |round: usize| figures.iter().map(|figure| rounds(figure)[round].ln()).sum::<f64>();
            let count = figures.first().map_or(0, |figure| rounds(figure).len());
            (0..count).map(|round| (logarithms(round) / figures.len() as f64).exp()).collect::<Vec<_>>()
        };
        Self::of(mean(|figure| &figure.values)).by_cpu(mean(|figure| &figure.cpu))
    }

    /// The lowest value, the median and the highest.
    pub fn spread(&self) -> [f64; 3] {
        spread(&self.values)
    }

    pub fn misses(&self) -> bool {
        let [_, median, _] = self.spread();
        match self.target {
            Some(Target::AtLeast(bound)) => median < bound,
            Some(Target::AtMost(bound)) => median > bound,
            None => false,
        }
    }
}

fn spread(values: &[f64]) -> [f64; 3] {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let last = sorted.len() - 1;
    [sorted[0], sorted[last / 2].midpoint(sorted[last.div_ceil(2)]), sorted[last]]
}

/// A number with about three digits that matter.
fn short(value: f64) -> String {
    match value.abs() {
        1e6.. => format!("{:.2}M", value / 1e6),
        1e4.. => format!("{:.0}k", value / 1e3),
        100.0.. => format!("{value:.0}"),
        10.0.. => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [low, median, high] = self.spread();
        let is_count = low == high && low.fract() == 0.0 && low < 100.0 && self.cpu.is_empty();
        f.write_str(&if is_count { median.to_string() } else { short(median) })?;
        if low != high {
            write!(f, " ({}–{})", short(low), short(high))?;
        }
        if self.cpu.is_empty() { Ok(()) } else { write!(f, ", CPU {}", short(spread(&self.cpu)[1])) }
    }
}

#[derive(Debug, PartialEq)]
pub struct Cell {
    table: String,
    pub row: String,
    pub column: String,
    pub figure: Figure,
}

/// The figures of one workload.
#[derive(Debug, PartialEq)]
pub struct Figures {
    pub machine: String,
    cells: Vec<Cell>,
}

impl Figures {
    pub fn new(machine: String) -> Self {
        Self { machine, cells: Vec::new() }
    }

    pub fn add(&mut self, table: &str, row: &str, column: &str, figure: Figure) -> Result<()> {
        let is_measured = !figure.values.is_empty() && figure.values.iter().chain(&figure.cpu).all(|it| it.is_finite());
        ensure!(is_measured, "{row} of {table} has no value for {column}");
        self.cells.push(Cell { table: table.into(), row: row.into(), column: column.into(), figure });
        Ok(())
    }

    pub fn tables(&self) -> Vec<Table<'_>> {
        Self::tables_of(std::slice::from_ref(self))
    }

    /// Several workloads may add to one table.
    pub fn tables_of(workloads: &[Self]) -> Vec<Table<'_>> {
        let cells = || workloads.iter().flat_map(|figures| &figures.cells);
        let table = |name| Table { name, cells: cells().filter(|cell| cell.table == name).collect() };
        distinct(cells().map(|cell| &*cell.table)).into_iter().map(table).collect()
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list = |values: &[f64]| values.iter().map(|it| ((it * 1e4).round() / 1e4).to_string()).collect::<Vec<_>>();
        writeln!(f, "{}", self.machine)?;
        self.cells.iter().try_for_each(|Cell { table, row, column, figure }| {
            let target = figure.target.map(|target| target.to_string()).unwrap_or_default();
            let (values, cpu) = (list(&figure.values).join(" "), list(&figure.cpu).join(" "));
            writeln!(f, "{}", [table, row, column, &target, &values, &cpu].map(String::as_str).join("\t").trim_end())
        })
    }
}

impl FromStr for Figures {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let list = |text: &str| text.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>();
        let mut lines = text.lines();
        let mut figures = Self::new(lines.next().context("the file is empty")?.into());
        for line in lines {
            let mut fields = line.split('\t');
            let [table, row, column, target, values, cpu] = std::array::from_fn(|_| fields.next().unwrap_or_default());
            let target = (!target.is_empty()).then(|| target.parse::<Target>()).transpose()?;
            figures.add(table, row, column, Figure::of(list(values)?).by_cpu(list(cpu)?).against(target))?;
        }
        Ok(figures)
    }
}

pub struct Table<'a> {
    pub name: &'a str,
    pub cells: Vec<&'a Cell>,
}

impl Table<'_> {
    pub fn rows(&self) -> Vec<&str> {
        distinct(self.cells.iter().map(|cell| &*cell.row))
    }

    pub fn columns(&self) -> Vec<&str> {
        distinct(self.cells.iter().map(|cell| &*cell.column))
    }

    pub fn get(&self, row: &str, column: &str) -> Option<&Figure> {
        self.cells.iter().find(|cell| cell.row == row && cell.column == column).map(|cell| &cell.figure)
    }

    /// The part that has targets.
    pub fn judged(&self) -> Self {
        Self {
            name: self.name,
            cells: self.cells.iter().copied().filter(|cell| cell.figure.target.is_some()).collect(),
        }
    }
}

/// Each item once, in the order that they first come.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    for item in items {
        if !found.contains(&item) {
            found.push(item);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_figures_read_back_the_same() {
        let mut figures = Figures::new("a machine".into());
        let timed = Figure::of([1.5, 2.25]).by_cpu(vec![3.0, 4.0]).against(Target::AtLeast(1.2));
        figures.add("speed", "a row", "core", timed).unwrap();
        figures.add("count", "a row", "core", Figure::of([0.0])).unwrap();
        assert_eq!(figures.to_string().parse::<Figures>().unwrap(), figures);
    }

    #[test]
    fn the_median_meets_the_target() {
        let misses = |values: &[f64], target| Figure::of(values).against(target).misses();
        assert!(!misses(&[9.0, 0.1, 1.0], Target::AtLeast(1.0)));
        assert!(misses(&[9.0, 0.1, 0.9], Target::AtLeast(1.0)));
        assert!(misses(&[1.0, 4.0], Target::AtMost(2.4)));
    }

    #[test]
    fn the_mean_is_geometric_within_each_round() {
        assert_eq!(Figure::mean(&[Figure::of([1.0, 2.0]), Figure::of([4.0, 8.0])]).to_string(), "3.00 (2.00–4.00)");
    }
}
