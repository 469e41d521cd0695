//! The frame times of whole programs: glmark2, recorded games, and the frames of `frames.c`.

use super::contest::Contest;
use super::figures::Figures;
use super::programs::{Program, output_on};
use super::rig::{Rig, Setting};
use super::sample::Sample;
use super::speed::{AHEAD, NEAR_NATIVE, NEVER_SLOWER};
use crate::backend::Backend;
use crate::c_programs;
use crate::compare;
use crate::stack::Stack;
use anyhow::{Result, ensure};
use regex_lite::Regex;
use std::process::Command;

const GLMARK2_SCENES: &str = "build texture shading bump effect2d pulsar desktop buffer ideas jellyfish terrain shadow refract conditionals function loop";

pub fn glmark2_scenes(rig: &Rig) -> Vec<&'static str> {
    GLMARK2_SCENES.split(' ').filter(|scene| rig.wants(scene)).collect()
}

/// Runs glmark2's scenes for so many seconds each, after the words that `launcher` already has.
pub fn run_glmark2(launcher: &mut Command, stack: Stack, scenes: &[&str], seconds: f64) -> Result<Vec<Sample>> {
    if scenes.is_empty() {
        return Ok(Vec::new());
    }
    launcher.arg(if matches!(stack, Stack::Native) { "glmark2-es2" } else { "glmark2" });
    launcher.args(["--off-screen", "--size", "400x300", "--frame-end", "finish", "--results", "fps:cpu"]);
    launcher.args(scenes.iter().flat_map(|scene| ["--benchmark".into(), format!("{scene}:duration={seconds}")]));
    let output = output_on(stack, launcher)?;
    let line = Regex::new(r"(?m)^\[(\w+)\].*FrameTime: (\S+) ms \(User: (\S+) ms, System: (\S+) ms")?;
    let sample = |found: regex_lite::Captures| {
        let each = |index: usize| found[index].parse::<f64>().map(|milliseconds| milliseconds / 1e3);
        let frames = seconds / each(2)?;
        Ok(Sample::timed(&found[1], frames, [seconds, frames * (each(3)? + each(4)?)]))
    };
    let samples = line.captures_iter(&output).map(sample).collect::<Result<Vec<_>>>()?;
    ensure!(samples.len() == scenes.len(), "a scene failed on {}:\n{output}", stack.name());
    Ok(samples)
}

pub fn glmark2(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let scenes = glmark2_scenes(rig);
    for backend in rig.backends() {
        // A scene's time includes its first frame, so the caches of compiled shaders are filled beforehand.
        for stack in rig.pair(backend) {
            run_glmark2(&mut rig.launcher(stack, Setting::Compat), stack, &scenes, 0.01)?;
        }
        let (column, target) = match backend {
            Backend::Vk => ("Vulkan beside Zink", NEVER_SLOWER),
            Backend::Gles => ("GLES beside native", NEAR_NATIVE),
        };
        let contest = Contest::new(rig, "glmark2", rig.pair(backend), Setting::Compat).titled(column);
        for scene in &scenes {
            contest.add(figures, target, |mut launcher, stack| run_glmark2(&mut launcher, stack, &[scene], 0.6))?;
        }
    }
    Ok(())
}

pub fn games(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let Some(pair) = rig.vulkan_pair() else { return Ok(()) };
    let program = Program::compile(rig, "frames")?;
    for setting in rig.settings(&[Setting::Core, Setting::Compat, Setting::SameMalloc]) {
        let target = |row: &str| if matches!(row, "minecraft" | "objects") { AHEAD } else { NEVER_SLOWER };
        Contest::new(rig, "frames", pair, setting).add_rows(figures, &program, target)?;
    }
    let clock = c_programs::compile_library("replay_clock")?;
    let replays = Contest::new(rig, "replays", pair, Setting::Compat).titled("beside Zink");
    for name in compare::recorded_programs().filter(|name| rig.wants(name)) {
        let recording =
            compare::checked_recording(name, &rig.xvfb, pair, &|stack| rig.launcher(stack, Setting::Compat))?;
        let frames = compare::swaps(&recording)?.len();
        replays.add(figures, NEVER_SLOWER, |mut command, stack| {
            compare::replay(&mut command, &recording, Some(&clock)).args(["--benchmark", "--loop=-1"]);
            Sample::parse(&output_on(stack, command.env("REPLAY_FRAMES", frames.to_string()))?, &[name])
        })?;
    }
    Ok(())
}
