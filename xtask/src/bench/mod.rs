//! Measures mgl beside its peers: Zink on the same Vulkan driver, and the GLES that the GLES backend runs on.
//!
//! A workload runs programs through a [`Rig`] and gives [`Figures`], each with its target. The figures are saved as
//! data, and `docs/performance.md` is written from that data alone, so no measured number is ever typed.

mod applications;
mod callgrind;
mod chart;
mod contest;
mod counts;
mod figures;
mod memory;
mod page;
mod programs;
mod rig;
mod sample;
mod shader_pack;
mod shaders;
mod shares;
mod speed;

use crate::backend::Backend;
use crate::dist;
use crate::{host, setup};
use anyhow::{Result, ensure};
use clap::ValueEnum;
use figures::Figures;
use rig::{Rig, Setting};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Instant;

/// Measures mgl beside Zink and native GLES.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    build: dist::Choice,
    /// What to measure [default: all]
    workloads: Vec<Workload>,
    /// Measure only this backend
    #[arg(long)]
    backend: Option<Backend>,
    /// Measure only these rows: numbers for drawoverhead, names for the others
    #[arg(long, value_delimiter = ',')]
    rows: Vec<String>,
    /// Measure only with these settings
    #[arg(long, value_delimiter = ',')]
    settings: Vec<Setting>,
    /// How many times each timed row is measured
    #[arg(long, default_value = "5")]
    rounds: NonZeroU32,
    /// A conda-forge prefix that holds mesalib [default: one is installed in target/mesa with micromamba]
    #[arg(long, value_name = "DIR")]
    mesa: Option<PathBuf>,
    /// Use the system's Vulkan driver, not that Mesa's lavapipe
    #[arg(long)]
    gpu: bool,
    /// Profile each timed row that misses its target; --publish does so too
    #[arg(long)]
    explain: bool,
    /// Save the figures in docs/performance, not in target/bench, and rewrite docs/performance.md
    #[arg(long, conflicts_with_all = ["backend", "rows", "settings", "debug"])]
    publish: bool,
    /// Measure nothing; rewrite docs/performance.md and its charts from the figures that were published
    #[arg(long, exclusive = true)]
    redraw: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Workload {
    /// Timed: piglit's draws a second under each kind of state change
    Drawoverhead,
    /// Timed: draws and streaming, the same in GL and in GLES
    Draws,
    /// Timed: old Minecraft's immediate mode and display lists
    Legacy,
    /// Timed: glmark2's scenes
    Glmark2,
    /// Timed: recorded games, the voxel scene, and frames like Minecraft's
    Games,
    /// Timed: the voxel scene under each device profile
    Profiles,
    /// Timed: translating a shader pack, beside glslang and SPIRV-Cross
    Translation,
    /// Timed: loading a shader pack with a cold and a warm cache
    Startup,
    /// Timed: ten times the draws, objects or shader length
    Scaling,
    /// Instructions and allocations inside mgl
    Instructions,
    /// Instructions outside the driver for drawoverhead's rows, beside Zink's
    DrawoverheadInstructions,
    /// Render passes, loads, stores and waits, at the Vulkan calls
    Passes,
    /// Peak memory in glmark2, beside Zink's
    Memory,
    /// Memory over 100,000 frames and 200 loads of a shader pack
    Endurance,
}

impl Workload {
    fn measure(self, rig: &Rig, figures: &mut Figures) -> Result<()> {
        match self {
            Self::Drawoverhead => speed::drawoverhead(rig, figures),
            Self::Draws => speed::draws(rig, figures),
            Self::Legacy => speed::legacy(rig, figures),
            Self::Glmark2 => applications::glmark2(rig, figures),
            Self::Games => applications::games(rig, figures),
            Self::Profiles => speed::profiles(rig, figures),
            Self::Translation => shaders::translation(rig, figures),
            Self::Startup => shaders::startup(rig, figures),
            Self::Scaling => memory::scaling(rig, figures),
            Self::Instructions => counts::instructions(rig, figures),
            Self::DrawoverheadInstructions => counts::drawoverhead_instructions(rig, figures),
            Self::Passes => counts::passes(rig, figures),
            Self::Memory => memory::peak(rig, figures),
            Self::Endurance => memory::endurance(rig, figures),
        }
    }
}

/// The word for a value on the command line.
fn word(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

pub fn main(args: &Args) -> Result<()> {
    if args.redraw {
        return page::rewrite(false);
    }
    setup::for_measuring()?;
    setup::install(&["glmark2-es2-x11", "glslang-tools", "libvulkan-dev", "spirv-cross", "time"])?;
    let rig = Rig::new(args)?;
    let folder = if args.publish { host::root().join(page::FOLDER) } else { host::target_dir().join("bench") };
    std::fs::create_dir_all(&folder)?;

    let mut failed = Vec::new();
    for workload in if args.workloads.is_empty() { Workload::value_variants() } else { &args.workloads } {
        let (name, start, mut figures) = (word(workload), Instant::now(), Figures::new(rig.description()?));
        let outcome = workload.measure(&rig, &mut figures);
        for table in figures.tables() {
            println!("\n### {}\n\n{}\n{}", table.name, page::markdown(&table), page::verdict(&table));
        }
        match outcome {
            Ok(()) => host::write(&folder.join(format!("{name}.tsv")), figures.to_string())?,
            // One failure must not cost the rest of a long run.
            Err(error) => failed.push(format!("{name}: {error:#}")),
        }
        eprintln!("{name} took {:.0} s", start.elapsed().as_secs_f64());
    }
    if args.publish {
        page::rewrite(false)?;
    }
    ensure!(failed.is_empty(), "{}", failed.join("\n"));
    Ok(())
}
