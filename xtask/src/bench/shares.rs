//! Where a timed row's CPU time goes, by library, from perf's samples of every thread.

use super::callgrind::is_layer;
use super::rig::Rig;
use super::sample::Sample;
use crate::host::{self, Run};
use anyhow::{Context, Result, ensure};
use std::process::Command;

/// The layer is mgl or Zink, and the system is libc and the kernel. The driver has all else, its shaders included.
pub const PARTS: [&str; 3] = ["layer", "system", "driver"];

/// Runs a program after the words that `run` is given, and gives each row's percentage of every part.
pub fn profile(
    rig: &Rig,
    mut launcher: Command,
    run: impl FnOnce(Command) -> Result<Vec<Sample>>,
) -> Result<Vec<Sample>> {
    let file = rig.scratch("perf.data");
    launcher.args([
        "perf",
        "record",
        "--quiet",
        "--no-buildid",
        "--event=cpu-clock",
        "--clockid=monotonic",
        "--freq=8000",
    ]);
    launcher.arg("--output").arg(&file).arg("--");
    let samples = run(launcher)?;
    let listing = Command::new("perf").args(["script", "--fields=time,ip,dso", "--input"]).arg(&file).capture()?;
    let ticks = listing.lines().map(tick).collect::<Option<Vec<_>>>().context("perf lists a sample in another form")?;
    samples.iter().map(|sample| shares(sample, &ticks)).collect()
}

/// When a sample was taken, and in which part.
fn tick(line: &str) -> Option<(f64, &'static str)> {
    let (time, rest) = line.split_once(':')?;
    let part = match host::file_name(rest.split_once('(')?.1.trim_end().trim_end_matches(')')) {
        library if is_layer(library) => "layer",
        library if library.starts_with("libc.") || library.starts_with("[kernel") => "system",
        _ => "driver",
    };
    Some((time.trim().parse().ok()?, part))
}

/// A row that does not tell its `end` is the last thing that its process does.
fn shares(sample: &Sample, ticks: &[(f64, &str)]) -> Result<Sample> {
    let told = Some(sample.get("end")).filter(|end| !end.is_nan());
    let end = told.or(ticks.last().map(|tick| tick.0)).unwrap_or_default();
    let own: Vec<_> = ticks.iter().filter(|tick| (end - sample.get("wall")..=end).contains(&tick.0)).collect();
    ensure!(!own.is_empty(), "perf took no sample of {}", sample.row);
    let share = |part| 100.0 * own.iter().filter(|tick| tick.1 == part).count() as f64 / own.len() as f64;
    Ok(Sample::new(&sample.row, PARTS.map(|part| (part, share(part)))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_has_only_the_samples_of_its_own_time() {
        let listing = " 1.0: 7f (/a/libmgl.so)\n 2.1: 7f (/a/libmgl_backend_vk.so)\n 2.2: ff ([kernel.kallsyms])\n\
            2.3: 7f (/b/libvulkan_lvp.so)\n 2.4: 7f (/tmp/perf-1.map)\n 9.0: 7f (/b/libc.so.6)";
        let ticks: Vec<_> = listing.lines().map(|line| tick(line).unwrap()).collect();
        let parts = |sample| PARTS.map(|part| shares(&sample, &ticks).unwrap().get(part));
        assert_eq!(parts(Sample::new("row", [("wall", 1.0), ("end", 3.0)])), [25.0, 25.0, 50.0]);
        assert_eq!(parts(Sample::new("last", [("wall", 1.0)])), [0.0, 100.0, 0.0]);
    }
}
