//! Starts the programs that have rows, and reads their figures: those of `xtask/programs`, and piglit's drawoverhead.

use super::rig::{Rig, Setting};
use super::sample::Sample;
use crate::c_programs::{self, preload};
use crate::conformance::piglit;
use crate::host::{self, Run};
use crate::stack::Stack;
use anyhow::Result;
use regex_lite::Regex;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

const LAYER: &str = "VK_LAYER_MGL_probe";

/// Runs a command, which must say that it ran on `stack`.
pub fn output_on(stack: Stack, command: &mut Command) -> Result<String> {
    let output = command.capture()?;
    stack.require_renderer(&output, "GL_RENDERER:")?;
    Ok(output)
}

/// The kind of context, as `timing.h` names it.
pub fn api(stack: Stack, setting: Setting) -> &'static str {
    match (stack, setting) {
        (Stack::Native, _) => "gles",
        (_, Setting::Compat) => "compat",
        _ => "core",
    }
}

/// A program whose main function is that of `timing.h`, and some of its rows.
pub struct Program {
    pub path: PathBuf,
    pub rows: Vec<String>,
    /// Whether it gets a compatibility context under every setting.
    pub is_legacy: bool,
}

impl Program {
    /// With all its rows that the command line leaves.
    pub fn compile(rig: &Rig, name: &str) -> Result<Self> {
        let path = c_programs::compile_program(name)?;
        let rows = Command::new(&path).arg("core").capture()?;
        Ok(Self { rows: rows.lines().filter(|row| rig.wants(row)).map(String::from).collect(), path, is_legacy: false })
    }

    pub fn only(&self, keep: impl Fn(&str) -> bool) -> Self {
        Self { path: self.path.clone(), rows: self.rows.iter().filter(|row| keep(row)).cloned().collect(), ..*self }
    }

    /// Runs the rows, for so many steps if that is given, after the words that `launcher` already has.
    pub fn run(
        &self,
        launcher: &mut Command,
        stack: Stack,
        setting: Setting,
        steps: Option<u32>,
    ) -> Result<Vec<Sample>> {
        if self.rows.is_empty() {
            return Ok(Vec::new());
        }
        let api = api(stack, if self.is_legacy { Setting::Compat } else { setting });
        launcher.arg(&self.path).args([api, &self.rows.join(",")]).args(steps.map(|steps| steps.to_string()));
        Sample::parse(&output_on(stack, launcher)?, &self.rows)
    }
}

pub struct Drawoverhead {
    clock: PathBuf,
}

impl Drawoverhead {
    pub fn compile() -> Result<Self> {
        Ok(Self { clock: c_programs::compile_library("drawoverhead_clock")? })
    }

    /// What to give `run`, in turn: each row that the command line names, or else none, which means all of them.
    pub fn selections<'a>(rig: &'a Rig) -> Vec<Option<&'a str>> {
        let numbers = rig.named_rows().iter().filter(|row| row.parse::<u32>().is_ok());
        numbers.map(|row| Some(&**row)).chain(rig.named_rows().is_empty().then_some(None)).collect()
    }

    /// Runs under the words of `tool`, if there are any.
    pub fn run(
        &self,
        mut command: Command,
        stack: Stack,
        setting: Setting,
        row: Option<&str>,
        tool: &[OsString],
    ) -> Result<Vec<Sample>> {
        preload(&mut command, &[&self.clock]).args(tool).env("PIGLIT_PLATFORM", "surfaceless_egl");
        command.arg(piglit::folder().join("bin/drawoverhead")).args(["-nocolor", "-duration", "1", "-auto", "-fbo"]);
        command.args(row.iter().flat_map(|row| ["-test", row])).args((setting == Setting::Compat).then_some("-compat"));
        let output = output_on(stack, &mut command)?;
        Sample::parse(&output, &row_names(&output)?)
    }
}

/// The rows' numbers differ between contexts, so they are left out, as are the resources that a row does not use.
fn row_names(output: &str) -> Result<Vec<String>> {
    let line = Regex::new(r"(?m)^ *\d+, (\w+) *\((.*)\) w/ ([^,]*?)(?: change)?,")?;
    let name = |found: regex_lite::Captures| {
        let resources = found[2].split('|').map(str::trim).filter(|resource| !resource.starts_with('0'));
        let parts = (&found[1] != "DrawElements").then_some(&found[1]).into_iter().chain(resources);
        format!("{} ({})", &found[3], Vec::from_iter(parts).join(", "))
    };
    Ok(line.captures_iter(output).map(name).collect())
}

/// The layer of `vulkan_probe.c`.
pub struct VulkanProbe {
    library: PathBuf,
    manifests: PathBuf,
}

impl VulkanProbe {
    pub fn compile(rig: &Rig) -> Result<Self> {
        let (library, manifests) = (c_programs::compile_library("vulkan_probe")?, rig.scratch("layers"));
        let layer = serde_json::json!({
            "name": LAYER,
            "description": "Counts calls",
            "type": "GLOBAL",
            "library_path": library,
            "api_version": "1.4.0",
            "implementation_version": "1",
        });
        host::fresh_folder(&manifests)?;
        let manifest = serde_json::json!({ "file_format_version": "1.1.0", "layer": layer });
        host::write(&manifests.join("probe.json"), manifest.to_string())?;
        Ok(Self { library, manifests })
    }

    pub fn launcher(&self, rig: &Rig, stack: Stack, setting: Setting) -> Command {
        let mut command = rig.launcher(stack, setting);
        preload(&mut command, &[&self.library]).env("VK_LAYER_PATH", &self.manifests).env("VK_INSTANCE_LAYERS", LAYER);
        command
    }

    /// A launcher under which the layer answers for the driver's compiler, and nothing is drawn.
    pub fn launcher_without_compiler(&self, rig: &Rig, stack: Stack, setting: Setting) -> Command {
        let mut command = self.launcher(rig, stack, setting);
        command.env("VULKAN_PROBE_NO_COMPILER", "1");
        command
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn drawoverheads_rows_are_named_for_what_changes() {
        let output = "   #, Test name  ,    Thousands draws/s, Difference vs the 1st
   1, DrawArrays   ( 1 VBO| 0 UBO|  0    ) w/ no state change,   28, 100.0%
   9, DrawElements ( 8 VBO| 8 UBO|  1 Tex) w/ 1/1 texture change,   28, 100.0%";
        assert_eq!(
            super::row_names(output).unwrap(),
            ["no state (DrawArrays, 1 VBO)", "1/1 texture (8 VBO, 8 UBO, 1 Tex)"]
        );
    }
}
