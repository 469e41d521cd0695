//! The programs that are timed, and how to read their figures.

use super::report::Measurement;
use super::{Args, Pair};
use crate::conformance::piglit;
use crate::host::{self, Run};
use crate::stack::{self, Stack};
use anyhow::{Context, Result};
use regex_lite::Regex;
use std::process::Command;

const GLMARK2_SCENES: [&str; 16] = [
    "build",
    "texture",
    "shading",
    "bump",
    "effect2d",
    "pulsar",
    "desktop",
    "buffer",
    "ideas",
    "jellyfish",
    "terrain",
    "shadow",
    "refract",
    "conditionals",
    "function",
    "loop",
];

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Workload {
    /// piglit's draws a second under each kind of state change
    Drawoverhead,
    /// glmark2's scenes, in a window
    Glmark2,
    /// xtask/programs/draws.c: draws and streaming, in GL and in GLES
    Draws,
    /// xtask/programs/legacy.c: old Minecraft's immediate mode and display lists
    Legacy,
    /// The voxel example; only with --profile, since it cannot run on a peer
    Voxels,
    /// Translating programs like a shader pack's, with no device
    Translation,
}

/// What a program is told, to make it run one row.
pub type Row = String;

impl Workload {
    /// The rows that both of the pair can run.
    pub fn rows(self, pair: &Pair, args: &Args) -> Result<Vec<Row>> {
        let peer_is_gles = matches!(pair.peer, Stack::Native);
        let all = match self {
            Self::Drawoverhead | Self::Legacy if peer_is_gles => return Ok(Vec::new()),
            Self::Translation => return Ok(Vec::new()),
            Self::Voxels if !matches!(pair.peer, Stack::Mgl { .. }) => return Ok(Vec::new()),
            Self::Voxels => {
                host::cargo_build().args(["--release", "--package", "mgl-examples", "--bin", "voxels"]).run()?;
                vec!["frame".into()]
            }
            Self::Drawoverhead => {
                for stack in [pair.ours, pair.peer] {
                    let report = pair.launcher(stack).args(piglit::WFLINFO).capture()?;
                    println!("{}", stack.require_renderer(&report, piglit::WFLINFO_RENDERER)?);
                }
                if args.rows.is_empty() { drawoverhead_rows(pair, args.compat)? } else { args.rows.clone() }
            }
            Self::Glmark2 => GLMARK2_SCENES.map(Row::from).to_vec(),
            Self::Draws | Self::Legacy => {
                let mut list = Command::new(stack::compile_program(self.program())?);
                list.arg(self.api(pair.peer, args.compat)).capture()?.lines().map(Row::from).collect()
            }
        };
        Ok(all.into_iter().filter(|row| args.rows.is_empty() || args.rows.contains(row)).collect())
    }

    /// Runs one row, after the words that `command` already has.
    pub fn measure(self, mut command: Command, stack: Stack, row: &Row, compat: bool) -> Result<Measurement> {
        match self {
            Self::Drawoverhead => drawoverhead(command, row, compat)?.with_context(|| format!("no row {row}")),
            Self::Glmark2 => {
                command.arg(if matches!(stack, Stack::Native) { "glmark2-es2" } else { "glmark2" });
                command.args(["--frame-end", "finish", "--results", "fps:cpu", "-b", &format!("{row}:duration=2")]);
                let output = command.capture()?;
                stack.require_renderer(&output, "GL_RENDERER:")?;
                let [wall, user, system] = numbers(&output, r"FrameTime: (\S+) ms \(User: (\S+) ms, System: (\S+) ms")?;
                Ok(Measurement { label: row.clone(), rate: 1e3 / wall, cpu_rate: Some(1e3 / (user + system)) })
            }
            Self::Voxels => {
                let output = command
                    .arg(host::target_dir().join("release/voxels"))
                    .args(["--headless", "--time", "2"])
                    .capture()?;
                stack.require_renderer(&output, "GL_RENDERER:")?;
                let [count, wall] = numbers(&output, r"count (\S+) wall (\S+)")?;
                Ok(Measurement { label: row.clone(), rate: count / wall, cpu_rate: None })
            }
            Self::Translation => anyhow::bail!("translation has no rows"),
            Self::Draws | Self::Legacy => {
                let output = self.run_row(&mut command, stack, row, compat).capture()?;
                stack.require_renderer(&output, "GL_RENDERER:")?;
                let [count, wall, cpu] = numbers(&output, r"count (\S+) wall (\S+) cpu (\S+)")?;
                Ok(Measurement { label: row.clone(), rate: count / wall, cpu_rate: Some(count / cpu) })
            }
        }
    }

    /// Whether it is a C program of `xtask/programs`, which can run a row for a given number of steps.
    pub fn has_steps(self) -> bool {
        matches!(self, Self::Draws | Self::Legacy)
    }

    fn program(self) -> &'static str {
        if matches!(self, Self::Legacy) { "legacy" } else { "draws" }
    }

    fn api(self, stack: Stack, compat: bool) -> &'static str {
        match stack {
            Stack::Native => "gles",
            _ if compat || matches!(self, Self::Legacy) => "compat",
            _ => "core",
        }
    }

    pub fn run_row<'c>(self, command: &'c mut Command, stack: Stack, row: &Row, compat: bool) -> &'c mut Command {
        command.arg(host::target_dir().join("programs").join(self.program())).args([self.api(stack, compat), row])
    }
}

fn drawoverhead(mut command: Command, row: &str, compat: bool) -> Result<Option<Measurement>> {
    command.env("PIGLIT_PLATFORM", "surfaceless_egl").arg(piglit::folder().join("bin/drawoverhead"));
    command.args(["-nocolor", "-duration", "1", "-test", row, "-auto", "-fbo"]).args(compat.then_some("-compat"));
    let output = command.capture()?;
    let Some(found) = Regex::new(r"(?m)^ *(\d+), (.*), +(\d+), ")?.captures(&output) else { return Ok(None) };
    let label = format!("{} {}", &found[1], found[2].split_whitespace().collect::<Vec<_>>().join(" "));
    Ok(Some(Measurement { label, rate: found[3].parse::<f64>()? * 1e3, cpu_rate: None }))
}

/// The program cannot list its rows, so the last is found by halving.
fn drawoverhead_rows(pair: &Pair, compat: bool) -> Result<Vec<Row>> {
    let (mut present, mut absent) = (0, 256);
    while absent - present > 1 {
        let middle: u32 = (present + absent) / 2;
        match drawoverhead(pair.launcher(pair.peer), &middle.to_string(), compat)? {
            Some(_) => present = middle,
            None => absent = middle,
        }
    }
    Ok((1..=present).map(|row| row.to_string()).collect())
}

fn numbers<const N: usize>(output: &str, pattern: &str) -> Result<[f64; N]> {
    let found = Regex::new(pattern)?.captures(output).with_context(|| format!("no figures in:\n{output}"))?;
    let mut numbers = [0.0; N];
    for (index, number) in numbers.iter_mut().enumerate() {
        *number = found[index + 1].parse()?;
    }
    Ok(numbers)
}
