//! Translating and loading programs like a shader pack's.

use super::figures::Target::{AtLeast, AtMost};
use super::figures::{Figure, Figures};
use super::programs::{VulkanProbe, api, output_on};
use super::rig::{Rig, Setting};
use super::sample::{Duel, Sample, time_of_children};
use super::shader_pack::{self, Program};
use crate::backend::Backend;
use crate::c_programs;
use crate::host::{self, Run};
use crate::stack::Stack;
use anyhow::Result;
use std::path::PathBuf;
use std::process::Command;

pub const PROGRAMS: usize = 300;

/// Adds the words of `mgl shader` to a command.
pub fn translate_with_mgl<'c>(rig: &Rig, launcher: &'c mut Command, program: &Program) -> &'c mut Command {
    launcher
        .arg(rig.dist.mgl().get_program())
        .arg("shader")
        .args([&program.vertex, &program.fragment])
        .args(["--to", "essl320"])
}

fn translate_with_peer(rig: &Rig, program: &Program) -> Result<()> {
    let tool = |name| {
        let mut command = Command::new(name);
        command.current_dir(rig.scratch(""));
        command
    };
    tool("glslangValidator")
        .args(["-G", "--aml", "--amb", "-l"])
        .args([&program.vertex, &program.fragment])
        .capture()?;
    ["vert.spv", "frag.spv"]
        .iter()
        .try_for_each(|module| tool("spirv-cross").args(["--es", "--version", "320", module]).capture().map(drop))
}

/// Each round takes a third of the programs. A tool's time for an empty program, the start of its processes, is taken off.
pub fn translation(rig: &Rig, figures: &mut Figures) -> Result<()> {
    /// There is one empty program for so many real ones.
    const SPACING: usize = 3;
    let programs = shader_pack::write(&rig.scratch("pack"), PROGRAMS, 1)?;
    let empty = shader_pack::write_empty(&rig.scratch("empty"))?;
    let with_mgl = |program: &Program| translate_with_mgl(rig, &mut Command::new("env"), program).capture().map(drop);
    let with_peer = |program: &Program| translate_with_peer(rig, program);

    let mut duel = Duel::default();
    for part in programs.chunks(PROGRAMS / 3).cycle().take(rig.rounds() as usize) {
        let measure = |translate: &dyn Fn(&Program) -> Result<()>| -> Result<Sample> {
            let mut total = [0.0; 2];
            for group in part.chunks(SPACING) {
                let work = time_of_children(|| group.iter().try_for_each(translate))?;
                let start = time_of_children(|| translate(&empty))?;
                total = [0, 1].map(|clock| total[clock] + work[clock] - start[clock] * group.len() as f64);
            }
            Ok(Sample::timed("GLSL to linked ESSL", part.len() as f64, total))
        };
        duel.add(measure(&with_mgl)?, measure(&with_peer)?)?;
    }
    figures.add("translation", &duel.row, "mgl, programs a second", duel.rate())?;
    figures.add("translation", &duel.row, "beside glslang and SPIRV-Cross", duel.speed().against(AtLeast(5.0)))
}

/// `pack.c`, and the programs that it loads.
pub struct Pack {
    loader: PathBuf,
    folder: PathBuf,
}

impl Pack {
    pub fn write(rig: &Rig) -> Result<Self> {
        let folder = rig.scratch("pack");
        shader_pack::write(&folder, PROGRAMS, 1)?;
        Ok(Self { loader: c_programs::compile_program("pack")?, folder })
    }

    /// Loads some of the programs so many times in one process, and gives a sample for each time.
    pub fn load(
        &self,
        mut launcher: Command,
        stack: Stack,
        setting: Setting,
        programs: usize,
        loads: usize,
    ) -> Result<Vec<Sample>> {
        launcher.arg(&self.loader).args([api(stack, setting), &programs.to_string(), &loads.to_string()]);
        Sample::parse(&output_on(stack, launcher.current_dir(&self.folder))?, &vec!["load"; loads])
    }
}

pub fn startup(rig: &Rig, figures: &mut Figures) -> Result<()> {
    let (pack, probe) = (Pack::write(rig)?, VulkanProbe::compile(rig)?);
    let caches = rig.scratch("caches");
    // Each round starts with no cache of mgl's or of the driver's, and then starts again with what that left.
    let warm_beside_cold = |launcher: &dyn Fn() -> Command, stack, setting, programs| -> Result<Duel> {
        let mut duel = Duel::default();
        for _ in 0..rig.rounds() {
            host::fresh_folder(&caches)?;
            let start = || -> Result<Sample> {
                let mut launcher = launcher();
                launcher.env("MGL_CACHE_DIR", caches.join("mgl")).env("MESA_SHADER_CACHE_DIR", caches.join("mesa"));
                Ok(pack.load(launcher, stack, setting, programs, 1)?.remove(0))
            };
            let cold = start()?;
            duel.add(start()?, cold)?;
        }
        Ok(duel)
    };
    let mut add = |row: &str, duel: &Duel, target, is_probed: bool| -> Result<()> {
        figures.add("startup", row, "cold, seconds", Figure::of(duel.values(|_, cold| cold.get("wall"))))?;
        figures.add("startup", row, "warm beside cold", duel.speed().against(target))?;
        if is_probed {
            figures.add("compiles", row, "cold", Figure::of(duel.values(|_, cold| cold.get("compiles"))))?;
            figures.add(
                "compiles",
                row,
                "warm",
                Figure::of(duel.values(|warm, _| warm.get("compiles"))).against(AtMost(0.0)),
            )?;
        }
        Ok(())
    };

    for backend in rig.backends() {
        let (stack, is_vulkan) = (rig.mgl(backend), backend == Backend::Vk);
        for setting in rig.settings(Setting::CONTEXTS).filter(|_| is_vulkan && rig.wants("own")) {
            let duel =
                warm_beside_cold(&|| probe.launcher_without_compiler(rig, stack, setting), stack, setting, PROGRAMS)?;
            add(
                &format!("{PROGRAMS} programs, mgl's own time, {}", setting.title()),
                &duel,
                Some(AtLeast(10.0)),
                true,
            )?;
        }
        if rig.wants("driver") {
            let launcher = || probe.launcher(rig, stack, Setting::Compat);
            // A software driver takes seconds for each program, or minutes.
            let duel = warm_beside_cold(&launcher, stack, Setting::Compat, 1)?;
            add(&format!("One program, with the {} driver", backend.title()), &duel, None, is_vulkan)?;
        }
    }
    Ok(())
}
