//! What one run of one row measured, and pairs of such runs.

use super::figures::Figure;
use crate::host;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::time::Instant;

/// Two pictures' sums may differ by this share, for the rounding at triangles' edges.
const PICTURE_TOLERANCE: f64 = 0.002;
/// The unit of times in `/proc`, on every Linux.
const TICK_SECONDS: f64 = 0.01;

/// Named numbers. A timed row has `count` steps, which took `wall` seconds and `cpu` seconds of all threads.
#[derive(Clone)]
pub struct Sample {
    pub row: String,
    numbers: BTreeMap<String, f64>,
}

impl Sample {
    pub fn new<'a>(row: &str, numbers: impl IntoIterator<Item = (&'a str, f64)>) -> Self {
        Self { row: row.into(), numbers: numbers.into_iter().map(|(name, value)| (name.into(), value)).collect() }
    }

    pub fn timed(row: &str, count: f64, [wall, cpu]: [f64; 2]) -> Self {
        Self::new(row, [("count", count), ("wall", wall), ("cpu", cpu)])
    }

    /// One sample for each row, from the lines that `xtask/programs/figures.h` describes.
    pub fn parse(output: &str, rows: &[impl AsRef<str>]) -> Result<Vec<Self>> {
        let lines: Vec<_> = output.lines().filter_map(|line| line.strip_prefix("figures:")).collect();
        ensure!(lines.len() == rows.len(), "there should be figures for {} rows in:\n{output}", rows.len());
        let parse = |(line, row): (&str, &str)| {
            let words: Vec<_> = line.split_whitespace().collect();
            let numbers = words.as_chunks().0.iter().map(|[name, value]| Ok((*name, value.parse()?)));
            Ok(Self::new(row, numbers.collect::<Result<Vec<_>>>()?))
        };
        lines.into_iter().zip(rows.iter().map(AsRef::as_ref)).map(parse).collect()
    }

    /// A number that is missing is NaN, which no figure may be.
    pub fn get(&self, name: &str) -> f64 {
        self.numbers.get(name).copied().unwrap_or(f64::NAN)
    }

    /// A number, for each step.
    pub fn each(&self, name: &str) -> f64 {
        self.get(name) / self.get("count")
    }
}

/// The seconds that `work` takes on the wall, and that the programs it runs take on a processor.
pub fn time_of_children(work: impl FnOnce() -> Result<()>) -> Result<[f64; 2]> {
    let cpu = || -> Result<f64> {
        let status = host::read("/proc/self/stat".as_ref())?;
        let fields = status.rsplit_once(')').context("/proc/self/stat has no name")?.1.split_whitespace();
        // cutime and cstime
        fields.skip(13).take(2).map(|ticks| Ok(ticks.parse::<f64>()? * TICK_SECONDS)).sum()
    };
    let (before, start) = (cpu()?, Instant::now());
    work()?;
    Ok([start.elapsed().as_secs_f64(), cpu()? - before])
}

/// One row's samples in each round: ours, and the other side's.
#[derive(Default)]
pub struct Duel {
    pub row: String,
    rounds: Vec<[Sample; 2]>,
}

impl Duel {
    pub fn add(&mut self, ours: Sample, theirs: Sample) -> Result<()> {
        ensure!(ours.row == theirs.row, "{} is set beside {}", ours.row, theirs.row);
        let difference = (ours.get("picture") / theirs.get("picture") - 1.0).abs();
        ensure!(difference.is_nan() || difference < PICTURE_TOLERANCE, "the pictures of {} differ", ours.row);
        self.row = ours.row.clone();
        self.rounds.push([ours, theirs]);
        Ok(())
    }

    /// A value for each round, from our sample and theirs.
    pub fn values(&self, value: impl Fn(&Sample, &Sample) -> f64) -> Vec<f64> {
        self.rounds.iter().map(|[ours, theirs]| value(ours, theirs)).collect()
    }

    /// How many times as fast our side is.
    pub fn speed(&self) -> Figure {
        let [wall, cpu] = ["wall", "cpu"].map(|time| self.values(|ours, theirs| theirs.each(time) / ours.each(time)));
        Figure::of(wall).by_cpu(cpu)
    }

    /// Our steps a second.
    pub fn rate(&self) -> Figure {
        Figure::of(self.values(|ours, _| 1.0 / ours.each("wall")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn duel(output: &str) -> Result<Duel> {
        let [ours, theirs] = Sample::parse(output, &["row"; 2])?.try_into().ok().context("not a pair")?;
        let mut duel = Duel::default();
        duel.add(ours, theirs).map(|()| duel)
    }

    #[test]
    fn speed_compares_the_time_of_a_step() {
        let speed = duel("noise\nfigures: count 30 wall 1 cpu 2\nfigures: count 20 wall 2 cpu 2\n").unwrap().speed();
        assert_eq!(speed.to_string(), "3.00, CPU 1.50");
    }

    #[test]
    fn different_pictures_are_not_compared() {
        assert!(duel("figures: picture 1000\nfigures: picture 1001").is_ok());
        assert!(duel("figures: picture 1000\nfigures: picture 1010").is_err());
    }
}
