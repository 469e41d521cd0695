//! Times `mgl shader` beside glslang and SPIRV-Cross, from GLSL to linked ESSL, on programs like a shader pack's.
//!
//! Each tool's time for an empty program is taken off, which leaves out the start of its processes.

use super::report::{Measurement, Table};
use super::shader_pack::{self, Program};
use crate::dist::Dist;
use crate::host::{self, Run};
use crate::setup;
use anyhow::Result;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const PROGRAMS: usize = 300;
/// The programs are timed in this many parts, which gives the spread.
const PARTS: usize = 5;

fn with_mgl(dist: &Dist, program: &Program) -> Result<()> {
    dist.mgl().arg("shader").args([&program.vertex, &program.fragment]).args(["--to", "essl320"]).capture().map(drop)
}

fn with_peer(folder: &Path, program: &Program) -> Result<()> {
    let mut glslang = Command::new("glslangValidator");
    glslang
        .args(["-G", "--aml", "--amb", "-l"])
        .args([&program.vertex, &program.fragment])
        .current_dir(folder)
        .capture()?;
    ["vert.spv", "frag.spv"].iter().try_for_each(|module| {
        Command::new("spirv-cross").args(["--es", "--version", "320", module]).current_dir(folder).capture().map(drop)
    })
}

pub fn time(dist: &Dist) -> Result<()> {
    setup::install(&["glslang-tools", "spirv-cross"])?;
    let folder = host::target_dir().join("shader-pack");
    let programs = shader_pack::write(&folder, PROGRAMS, 1)?;
    let empty = Program { vertex: folder.join("empty.vert"), fragment: folder.join("empty.frag") };
    host::write(&empty.vertex, "#version 330\nvoid main() { gl_Position = vec4(0.0); }\n")?;
    host::write(&empty.fragment, "#version 330\nvoid main() {}\n")?;

    let measure = |part: &[Program], translate: &dyn Fn(&Program) -> Result<()>| -> Result<Measurement> {
        let seconds = |program| {
            let start = Instant::now();
            translate(program).map(|()| start.elapsed().as_secs_f64())
        };
        let total = part.iter().map(|program| Ok(seconds(program)? - seconds(&empty)?)).sum::<Result<f64>>()?;
        Ok(Measurement { label: "programs".into(), rate: part.len() as f64 / total, cpu_rate: None })
    };
    let rounds = programs.chunks(PROGRAMS / PARTS).map(|part| {
        Ok((measure(part, &|program| with_mgl(dist, program))?, measure(part, &|program| with_peer(&folder, program))?))
    });
    let mut table = Table::start("Translation", "mgl", "glslang and SPIRV-Cross");
    table.add(&rounds.collect::<Result<Vec<_>>>()?);
    Ok(())
}
