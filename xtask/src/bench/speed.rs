//! The speed of draws, uploads and fixed function.

use super::figures::Target::AtLeast;
use super::figures::{Figure, Figures, Target};
use super::programs::{Drawoverhead, Program};
use super::rig::{Rig, Setting};
use super::sample::Duel;
use crate::backend::Backend;
use crate::stack::Stack;
use anyhow::Result;
use clap::ValueEnum;

pub const MEAN: &str = "Geometric mean";
pub const NEVER_SLOWER: Target = AtLeast(1.0);
/// For work that the CPU side limits.
pub const AHEAD: Target = AtLeast(1.2);
pub const NEAR_NATIVE: Target = AtLeast(0.95);
/// The rows of `draws.c` that write to buffers or textures.
pub const STREAMING: [&str; 5] = ["orphan", "sub-data", "persistent", "tile-upload", "tile-upload-bgra"];

/// Adds a column of speeds. The core context's comes after one with mgl's own rate, for scale.
pub fn add_speeds(
    figures: &mut Figures,
    table: &str,
    column: &str,
    duels: &[Duel],
    target: impl Fn(&str) -> Target,
) -> Result<()> {
    duels.iter().try_for_each(|duel| {
        if column == Setting::Core.title() {
            figures.add(table, &duel.row, "mgl, a second", duel.rate())?;
        }
        figures.add(table, &duel.row, column, duel.speed().against(target(&duel.row)))
    })
}

pub fn drawoverhead(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let Some(pair) = rig.vulkan_pair() else { return Ok(()) };
    let program = Drawoverhead::compile()?;
    for setting in rig.settings(Setting::value_variants()) {
        let mut duels = Vec::new();
        for row in Drawoverhead::selections(rig) {
            duels.extend(rig.race(pair, |stack| program.run(rig.launcher(stack, setting), stack, setting, row, &[]))?);
        }
        let mean = Figure::mean(&duels.iter().map(Duel::speed).collect::<Vec<_>>());
        if !duels.is_empty() {
            figures.add("drawoverhead-mean", setting.title(), MEAN, mean.against(AtLeast(1.5)))?;
        }
        add_speeds(figures, "drawoverhead", setting.title(), &duels, |_| NEVER_SLOWER)?;
    }
    Ok(())
}

pub fn draws(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let program = Program::compile(rig, "draws")?;
    for backend in rig.backends() {
        let (table, program, target) = match backend {
            Backend::Vk => ("streaming", program.only(|row| STREAMING.contains(&row)), AHEAD),
            Backend::Gles => ("gles", program.only(|row| row != "tile-upload-bgra"), NEAR_NATIVE),
        };
        for setting in rig.settings(&[Setting::Core, Setting::Compat, Setting::OneCore, Setting::SameMalloc]) {
            let duels = rig.race(rig.pair(backend), |stack| program.time(rig, stack, setting))?;
            add_speeds(figures, table, setting.title(), &duels, |_| target)?;
        }
    }
    Ok(())
}

pub fn legacy(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let Some(pair) = rig.vulkan_pair() else { return Ok(()) };
    let program = Program::compile(rig, "legacy")?;
    for setting in rig.settings(&[Setting::Compat, Setting::OneCore, Setting::SameMalloc]) {
        let duels = rig.race(pair, |stack| program.run(&mut rig.launcher(stack, setting), stack, "compat", None))?;
        add_speeds(figures, "legacy", setting.title(), &duels, |_| AHEAD)?;
    }
    Ok(())
}

pub fn profiles(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let program = Program::compile(rig, "frames")?.only(|row| row == "voxels");
    for backend in rig.backends() {
        for profile in Backend::PROFILES {
            let masked = Stack::Mgl { dist: &rig.dist, backend, profile: Some(profile) };
            for duel in rig.race([masked, rig.mgl(backend)], |stack| program.time(rig, stack, Setting::Core))? {
                figures.add("profiles", profile, backend.title(), duel.speed())?;
            }
        }
    }
    Ok(())
}
