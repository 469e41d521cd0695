//! Memory at its peak and over a long run, and how time and memory grow with the work.

use super::applications::{glmark2_scenes, run_glmark2};
use super::figures::Target::AtMost;
use super::figures::{Figure, Figures, Target};
use super::programs::{Program, VulkanProbe};
use super::rig::{Rig, Setting};
use super::sample::{Sample, time_of_children};
use super::shader_pack;
use super::shaders::{self, Pack};
use crate::backend::Backend;
use crate::host::{self, Run};
use anyhow::Result;
use std::process::Command;

const FRAMES: u32 = 100_000;
const LOADS: usize = 200;
/// The allocator's own drift is allowed for.
const FLAT: Target = AtMost(1.02);
const ABOUT_TENFOLD: Target = AtMost(12.0);
const KIB_IN_A_MIB: f64 = 1024.0;

/// The most KiB that were resident in the program that `run` adds to the launcher and runs.
fn peak_of(rig: &Rig, mut launcher: Command, run: impl FnOnce(&mut Command) -> Result<()>) -> Result<f64> {
    let file = rig.scratch("peak");
    run(launcher.args(["time", "--format=%M", "--output"]).arg(&file))?;
    Ok(host::read(&file)?.trim().parse()?)
}

pub fn peak(rig: &Rig, figures: &mut Figures) -> Result<()> {
    for backend in rig.backends() {
        let measure = |stack| {
            let run = |launcher: &mut Command| run_glmark2(launcher, stack, &glmark2_scenes(rig), 0.1).map(drop);
            Ok(vec![Sample::new("glmark2", [("peak", peak_of(rig, rig.launcher(stack, Setting::Compat), run)?)])])
        };
        let (row, target) = match backend {
            Backend::Vk => ("Vulkan beside Zink", Some(AtMost(1.0))),
            Backend::Gles => ("GLES beside native", None),
        };
        for duel in rig.race(rig.pair(backend), measure)? {
            figures.add(
                "peak-memory",
                row,
                "mgl, MiB",
                Figure::of(duel.values(|ours, _| ours.get("peak") / KIB_IN_A_MIB)),
            )?;
            let ratio = duel.values(|ours, theirs| ours.get("peak") / theirs.get("peak"));
            figures.add("peak-memory", row, "ratio", Figure::of(ratio).against(target))?;
        }
    }
    Ok(())
}

/// Runs a row of `frames.c` at a scale, with so few pixels that they cost next to nothing.
fn run_frames(rig: &Rig, program: &Program, backend: Backend, scale: u32, frames: u32) -> Result<Vec<Sample>> {
    let mut launcher = rig.launcher(rig.mgl(backend), Setting::Compat);
    launcher.env("FRAMES_SCALE", scale.to_string()).env("FRAMES_SIDE", "16");
    program.run(&mut launcher, rig.mgl(backend), Setting::Compat, Some(frames))
}

pub fn endurance(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let mut add = |row: String, unit: &str, early: f64, late: f64| {
        figures.add("endurance", &format!("{row}: {unit}"), "after a tenth", Figure::of([early]))?;
        figures.add(
            "endurance",
            &format!("{row}: {unit}"),
            "at the end, beside that",
            Figure::of([late / early]).against(FLAT),
        )
    };
    let program = Program::compile(rig, "frames")?.only(|row| row == "minecraft");
    for backend in rig.backends() {
        for sample in run_frames(rig, &program, backend, 4, FRAMES)? {
            let [early, late] = ["early", "late"].map(|name| sample.get(name) / KIB_IN_A_MIB);
            add(format!("{FRAMES} frames on {}", backend.title()), "MiB", early, late)?;
        }
    }
    if let Some([stack, _]) = rig.vulkan_pair().filter(|_| rig.wants("pack")) {
        let launcher = VulkanProbe::compile(rig)?.launcher_without_compiler(rig, stack, Setting::Compat);
        let loads = Pack::write(rig)?.load(launcher, stack, Setting::Compat, shaders::PROGRAMS, LOADS)?;
        // When a deleted program is freed varies from load to load, so each end has the highest of a tenth of them.
        let highest = |loads: &[Sample], name| loads.iter().map(|load| load.get(name)).fold(0.0, f64::max);
        for (name, unit, divisor) in [("resident", "MiB", KIB_IN_A_MIB), ("pipelines", "pipelines", 1.0)] {
            let [early, late] =
                [&loads[..LOADS / 10], &loads[LOADS - LOADS / 10..]].map(|part| highest(part, name) / divisor);
            add(format!("{LOADS} loads of {} programs", shaders::PROGRAMS), unit, early, late)?;
        }
    }
    Ok(())
}

/// Adds what ten times the work costs. `measure` is given 0, 1 or 10; what next to no work costs is taken off the others.
fn add_growth(rig: &Rig, figures: &mut Figures, row: &str, measure: impl Fn(u32) -> Result<Sample>) -> Result<()> {
    let rounds = (0..rig.rounds()).map(|_| Ok([measure(0)?, measure(1)?, measure(10)?])).collect::<Result<Vec<_>>>()?;
    let growth = |name: &str| -> Vec<f64> {
        let ratio =
            |[none, one, ten]: &[Sample; 3]| (ten.get(name) - none.get(name)) / (one.get(name) - none.get(name));
        rounds.iter().map(ratio).collect()
    };
    figures.add("scaling", row, "time", Figure::of(growth("wall")).by_cpu(growth("cpu")).against(ABOUT_TENFOLD))?;
    // Ten times the draws may need no more memory at all, so nothing is taken off here.
    let peaks = rounds.iter().map(|[_, one, ten]| ten.get("peak") / one.get("peak")).collect::<Vec<_>>();
    figures.add("scaling", row, "peak memory", Figure::of(peaks).against(ABOUT_TENFOLD))
}

pub fn scaling(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let frames = Program::compile(rig, "frames")?;
    for backend in rig.backends() {
        for (name, what, scale) in [("minecraft", "draws", 2000), ("objects", "objects", 1000)] {
            let program = frames.only(|row| row == name);
            if !program.rows.is_empty() {
                let measure = |times: u32| Ok(run_frames(rig, &program, backend, (times * scale).max(2), 4)?.remove(0));
                add_growth(rig, figures, &format!("From {scale} {what}, {}", backend.title()), measure)?;
            }
        }
    }
    if rig.wants("shaders") {
        /// Enough for the clock's ticks not to show.
        const PROGRAMS: usize = 10;
        let write = |scale: usize| shader_pack::write(&rig.scratch(&format!("pack-{scale}")), PROGRAMS, scale);
        let (empty, one, ten) =
            (vec![shader_pack::write_empty(&rig.scratch("empty"))?; PROGRAMS], write(1)?, write(10)?);
        add_growth(rig, figures, "From a shader pack's length", |times| {
            let mut peak = 0f64;
            let [wall, cpu] = time_of_children(|| {
                for program in [&empty, &one, &ten][times.min(2) as usize] {
                    let run = |launcher: &mut Command| {
                        shaders::translate_with_mgl(rig, launcher, program).capture().map(drop)
                    };
                    peak = peak.max(peak_of(rig, Command::new("env"), run)?);
                }
                Ok(())
            })?;
            Ok(Sample::new("shaders", [("wall", wall), ("cpu", cpu), ("peak", peak)]))
        })?;
    }
    Ok(())
}
