//! The speed of draws, uploads and fixed function.

use super::contest::Contest;
use super::counts::EMPTY;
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

pub fn drawoverhead(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let Some(pair) = rig.vulkan_pair() else { return Ok(()) };
    let program = Drawoverhead::compile()?;
    for setting in rig.settings(Setting::value_variants()) {
        let (contest, mut duels) = (Contest::new(rig, "drawoverhead", pair, setting), Vec::new());
        for row in Drawoverhead::selections(rig) {
            duels.extend(
                contest
                    .add(figures, NEVER_SLOWER, |launcher, stack| program.run(launcher, stack, setting, row, &[]))?,
            );
        }
        let mean = Figure::mean(&duels.iter().map(Duel::speed).collect::<Vec<_>>());
        if !duels.is_empty() {
            figures.add("drawoverhead-mean", setting.title(), MEAN, mean.against(AtLeast(1.5)))?;
        }
    }
    Ok(())
}

pub fn draws(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let program = Program::compile(rig, "draws")?;
    for backend in rig.backends() {
        let (table, program, target) = match backend {
            Backend::Vk => ("streaming", program.only(|row| STREAMING.contains(&row)), AHEAD),
            Backend::Gles => ("gles", program.only(|row| ![EMPTY, "tile-upload-bgra"].contains(&row)), NEAR_NATIVE),
        };
        for setting in rig.settings(&[Setting::Core, Setting::Compat, Setting::OneCore, Setting::SameMalloc]) {
            Contest::new(rig, table, rig.pair(backend), setting).add_rows(figures, &program, |_| target)?;
        }
    }
    Ok(())
}

pub fn legacy(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let Some(pair) = rig.vulkan_pair() else { return Ok(()) };
    let program = Program { is_legacy: true, ..Program::compile(rig, "legacy")? };
    for setting in rig.settings(&[Setting::Compat, Setting::OneCore, Setting::SameMalloc]) {
        Contest::new(rig, "legacy", pair, setting).add_rows(figures, &program, |_| AHEAD)?;
    }
    Ok(())
}

pub fn profiles(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let program = Program::compile(rig, "frames")?.only(|row| row == "voxels");
    for backend in rig.backends() {
        for profile in Backend::PROFILES {
            let masked = Stack::Mgl { dist: &rig.dist, backend, profile: Some(profile) };
            let run = |stack| program.run(&mut rig.launcher(stack, Setting::Core), stack, Setting::Core, None);
            for duel in rig.race([masked, rig.mgl(backend)], run)? {
                figures.add("profiles", profile, backend.title(), duel.speed())?;
            }
        }
    }
    Ok(())
}
