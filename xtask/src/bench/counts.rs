//! What is counted and not timed, and so needs no quiet machine: instructions, allocations, render passes and waits.

use super::callgrind;
use super::figures::Target::AtMost;
use super::figures::{Figure, Figures};
use super::programs::{Drawoverhead, Program, VulkanProbe, api};
use super::rig::{Rig, Setting};
use super::sample::Sample;
use super::speed::{MEAN, STREAMING};
use crate::stack::Stack;
use anyhow::{Context, Result, ensure};

/// Two frames of `draws.c`.
const STEPS: u32 = 2000;
/// The row of `draws.c` that has only what every frame has: a clear, one draw, a flush and a `glFinish`.
pub const EMPTY: &str = "empty";
const FRAMES: u32 = 4;
const MOST_INSTRUCTIONS: [(&str, f64); 4] =
    [("unchanged", 150.0), ("indexed", 150.0), ("uniform-alone", 40.0), ("minecraft", 600.0)];
/// The rows of `frames.c` that make no object, and so need no allocation.
const STEADY_FRAMES: [&str; 3] = ["shader-pack", "gbuffer-parts", "voxels"];
/// The passes, loads and stores that `frames.c` derives for each frame.
const LEAST: [(&str, [f64; 3]); 4] = [
    ("minecraft", [2.0, 0.0, 4.0]),
    ("shader-pack", [8.0, 6.0, 13.0]),
    ("gbuffer-parts", [2.0, 0.0, 6.0]),
    ("voxels", [2.0, 0.0, 4.0]),
];

fn lookup<T: Copy>(table: &[(&str, T)], row: &str) -> Option<T> {
    table.iter().find(|(name, _)| *name == row).map(|(_, value)| *value)
}

fn per_frame(sample: &Sample, name: &str) -> Figure {
    Figure::of([sample.get(name) / sample.get("frames")])
}

pub fn instructions(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let mut draws = Program::compile(rig, "draws")?.only(|row| row != EMPTY);
    draws.rows.push(EMPTY.into());
    let frames = Program::compile(rig, "frames")?.only(|row| STEADY_FRAMES.contains(&row));
    for backend in rig.backends() {
        for setting in rig.settings(Setting::CONTEXTS) {
            let (stack, column) = (rig.mgl(backend), format!("{}, {}", backend.title(), setting.title()));
            let api = api(stack, setting);
            let profile = |name: &str, program: &Program, steps| {
                callgrind::profile(&format!("{name}-{}-{api}", stack.name()), |tool| {
                    program.run(rig.launcher(stack, setting).args(tool), stack, setting, Some(steps))
                })
            };
            let mut samples = profile("draws", &draws, STEPS)?;
            let empty = samples.pop().context("there is no empty frame")?;
            for sample in &samples {
                let target = lookup(&MOST_INSTRUCTIONS, &sample.row).map(AtMost);
                let count = sample.each("instructions") - empty.each("instructions");
                figures.add("instructions", &sample.row, &column, Figure::of([count.round()]).against(target))?;
            }
            figures.add("instructions", "A whole empty frame", &column, per_frame(&empty, "instructions"))?;
            // Their shaders take long to compile under callgrind, and the context makes no difference to them.
            if setting == Setting::Core {
                samples.extend(profile("frames", &frames, 2)?);
            }
            for sample in &samples {
                figures.add(
                    "allocations",
                    &sample.row,
                    &column,
                    per_frame(sample, "allocations").against(AtMost(0.0)),
                )?;
            }
        }
    }
    Ok(())
}

pub fn drawoverhead_instructions(rig: &Rig, figures: &mut Figures) -> Result<()> {
    const TABLE: &str = "drawoverhead-instructions";
    let Some(pair) = rig.vulkan_pair() else { return Ok(()) };
    let (program, probe) = (Drawoverhead::compile()?, VulkanProbe::compile(rig)?);
    for setting in rig.settings(Setting::CONTEXTS) {
        let profile = |stack: Stack, row| {
            let name = format!("drawoverhead-{}-{}", stack.name(), api(stack, setting));
            // The driver's work is not counted, and would take many minutes under callgrind.
            let launcher = probe.launcher_without_compiler(rig, stack, setting);
            callgrind::profile(&name, |tool| program.run(launcher, stack, setting, row, tool))
        };
        let mut shares = Vec::new();
        for row in Drawoverhead::selections(rig) {
            for (ours, zinks) in profile(pair[0], row)?.iter().zip(profile(pair[1], row)?) {
                ensure!(ours.row == zinks.row, "{} is set beside {}", ours.row, zinks.row);
                let counts = [ours, &zinks].map(|sample| sample.each("instructions"));
                for (side, count) in ["mgl", "Zink"].into_iter().zip(counts) {
                    figures.add(
                        TABLE,
                        &ours.row,
                        &format!("{side}, {}", setting.title()),
                        Figure::of([count.round()]),
                    )?;
                }
                shares.push(Figure::of([counts[0] / counts[1]]).against(AtMost(0.5)));
                figures.add(TABLE, &ours.row, setting.title(), shares[shares.len() - 1].clone())?;
            }
        }
        if !shares.is_empty() {
            figures.add(TABLE, MEAN, setting.title(), Figure::mean(&shares).against(AtMost(0.5)))?;
        }
    }
    Ok(())
}

pub fn passes(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let Some([mgl, zink]) = rig.vulkan_pair() else { return Ok(()) };
    let probe = VulkanProbe::compile(rig)?;
    let frames = Program::compile(rig, "frames")?.only(|row| lookup(&LEAST, row).is_some());
    let streaming = Program::compile(rig, "draws")?.only(|row| STREAMING.contains(&row));
    let ours = rig.settings(Setting::CONTEXTS).map(|setting| (mgl, setting, setting.title()));
    for (stack, setting, column) in ours.chain([(zink, Setting::Core, "Zink")]) {
        let run = |program: &Program, steps| {
            let samples = program.run(&mut probe.launcher(rig, stack, setting), stack, setting, Some(steps))?;
            let is_counted = samples.iter().all(|sample| sample.get("passes") > 0.0);
            ensure!(is_counted, "the layer saw no pass of {}; it needs dynamic rendering", stack.name());
            Ok(samples)
        };
        let at_most = |bound| matches!(stack, Stack::Mgl { .. }).then_some(AtMost(bound));
        for sample in run(&frames, FRAMES)? {
            for (name, least) in
                ["passes", "loads", "stores"].into_iter().zip(lookup(&LEAST, &sample.row).unwrap_or_default())
            {
                let row = format!("{}: {name}", sample.row);
                figures.add("passes", &row, column, per_frame(&sample, name).against(at_most(least)))?;
            }
        }
        // Zink's threads make its calls later, so which of its waits hold up the program cannot be told.
        if matches!(stack, Stack::Mgl { .. }) {
            for sample in run(&streaming, 10 * STEPS)? {
                figures.add("waits", &sample.row, column, per_frame(&sample, "waits").against(AtMost(0.0)))?;
            }
        }
    }
    Ok(())
}
