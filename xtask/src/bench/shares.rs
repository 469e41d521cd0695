//! Where a timed row's CPU time goes, by library, from the samples that `sampler.c` takes of every thread.

use super::callgrind::is_layer;
use super::rig::Rig;
use super::sample::Sample;
use crate::c_programs::preload;
use crate::host;
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Command;

/// The layer is mgl or Zink. The driver has all but that and libc, its shaders included.
pub const PARTS: [&str; 3] = ["layer", "libc", "driver"];

/// Runs a program after the words that `run` is given, once a round, and gives each row's percentage of every part.
pub fn profile(
    rig: &Rig,
    sampler: &Path,
    launcher: impl Fn() -> Command,
    run: impl Fn(Command) -> Result<Vec<Sample>>,
) -> Result<Vec<Sample>> {
    let file = rig.scratch("samples");
    let mut rows = Vec::<(String, Vec<&str>)>::new();
    for _ in 0..rig.rounds() {
        host::write(&file, "")?;
        let mut command = launcher();
        preload(&mut command, &[sampler]).env("SAMPLER_FILE", &file);
        let samples = run(command)?;
        let ticks =
            host::read(&file)?.lines().map(tick).collect::<Option<Vec<_>>>().context("a sample is cut short")?;
        rows.extend(samples.iter().skip(rows.len()).map(|sample| (sample.row.clone(), Vec::new())));
        rows.iter_mut().zip(&samples).for_each(|((_, parts), sample)| parts.extend(during(sample, &ticks)));
    }
    rows.iter().map(|(row, parts)| shares(row, parts)).collect()
}

/// When a sample was taken, in seconds, and in which part.
fn tick(line: &str) -> Option<(f64, &'static str)> {
    let (nanoseconds, library) = line.split_once(' ')?;
    // The loader knows mgl by the names of links to it.
    let file = std::fs::canonicalize(library).unwrap_or_default();
    let part = match host::file_name(&file.to_string_lossy()) {
        library if is_layer(library) => "layer",
        library if library.starts_with("libc.") => "libc",
        _ => "driver",
    };
    Some((nanoseconds.parse::<f64>().ok()? / 1e9, part))
}

/// A row that does not tell its `end` is the last thing that its process does.
fn during(sample: &Sample, ticks: &[(f64, &'static str)]) -> Vec<&'static str> {
    let told = Some(sample.get("end")).filter(|end| !end.is_nan());
    let end = told.or(ticks.last().map(|tick| tick.0)).unwrap_or_default();
    ticks.iter().filter(|tick| (end - sample.get("wall")..=end).contains(&tick.0)).map(|tick| tick.1).collect()
}

fn shares(row: &str, sampled: &[&str]) -> Result<Sample> {
    ensure!(!sampled.is_empty(), "no sample was taken of {row}");
    let share = |part| 100.0 * sampled.iter().filter(|&&other| other == part).count() as f64 / sampled.len() as f64;
    Ok(Sample::new(row, PARTS.map(|part| (part, share(part).round()))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_belongs_to_the_file_behind_its_librarys_name() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        ["libmgl.so", "libc.so.6", "libvulkan_lvp.so"]
            .into_iter()
            .for_each(|name| host::write(&path(name), "").unwrap());
        std::os::unix::fs::symlink("libmgl.so", path("libGLX_mgl.so.0")).unwrap();
        for (name, part) in [("libGLX_mgl.so.0", "layer"), ("libc.so.6", "libc"), ("libvulkan_lvp.so", "driver")] {
            assert_eq!(tick(&format!("02500000000 {}", path(name).display())), Some((2.5, part)));
        }
        assert_eq!(tick("02500000000 "), Some((2.5, "driver")));
    }

    #[test]
    fn a_row_has_only_the_samples_of_its_own_time() {
        let ticks = [(1.0, "layer"), (2.1, "layer"), (2.2, "libc"), (2.3, "driver"), (2.4, "driver"), (9.0, "libc")];
        let parts = |sample| PARTS.map(|part| shares("row", &during(&sample, &ticks)).unwrap().get(part));
        assert_eq!(parts(Sample::new("row", [("wall", 1.0), ("end", 3.0)])), [25.0, 25.0, 50.0]);
        assert_eq!(parts(Sample::new("last", [("wall", 1.0)])), [0.0, 100.0, 0.0]);
    }
}
