//! What is measured beside what, and under which conditions.

use super::Args;
use super::sample::{Duel, Sample};
use crate::backend::Backend;
use crate::c_programs;
use crate::dist::Dist;
use crate::host::{self, Run};
use crate::stack::{Mesa, Stack};
use crate::xvfb::Xvfb;
use anyhow::{Result, ensure};
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

/// The conditions of a run. Unless it says otherwise: a core context, two cores, and glibc's own settings.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Setting {
    Core,
    Compat,
    OneCore,
    /// glibc keeps freed memory on both sides, as the Vulkan backend makes it do for lavapipe
    SameMalloc,
    OneCoreSameMalloc,
}

impl Setting {
    pub const CONTEXTS: &[Self] = &[Self::Core, Self::Compat];

    pub fn title(self) -> &'static str {
        match self {
            Self::Core => "core",
            Self::Compat => "compatibility",
            Self::OneCore => "one CPU",
            Self::SameMalloc => "same malloc",
            Self::OneCoreSameMalloc => "one CPU, same malloc",
        }
    }
}

pub struct Rig<'a> {
    args: &'a Args,
    pub dist: Dist,
    /// There is none if only the GLES backend is measured.
    mesa: Option<Mesa>,
    pub xvfb: Xvfb,
    /// The library that profiles missed rows. There is none if they are not to be explained.
    pub sampler: Option<PathBuf>,
    scratch: TempDir,
}

impl<'a> Rig<'a> {
    pub fn new(args: &'a Args) -> Result<Self> {
        let mesa = (args.backend != Some(Backend::Gles)).then(|| Mesa::find(args.mesa.as_deref())).transpose()?;
        let sampler = (args.explain || args.publish).then(|| c_programs::compile_library("sampler")).transpose()?;
        Ok(Self {
            args,
            dist: args.build.resolve()?,
            mesa,
            xvfb: Xvfb::start()?,
            sampler,
            scratch: tempfile::tempdir()?,
        })
    }

    /// The processor, and the renderers that mgl runs on.
    pub fn description(&self) -> Result<String> {
        let processors = host::read("/proc/cpuinfo".as_ref())?;
        let model = processors.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1));
        let mut parts = vec![model.unwrap_or(std::env::consts::ARCH).trim().to_owned()];
        for backend in self.backends() {
            let mut info = self.launcher(self.mgl(backend), Setting::Core);
            let info = info.arg(self.dist.mgl().get_program()).args(["info", "--json"]).capture()?;
            let info: serde_json::Value = serde_json::from_str(&info)?;
            let adapter = &info["adapters"][info["chosen"].as_u64().unwrap_or_default() as usize];
            let [name, driver] = ["name", "driver"].map(|key| adapter[key].as_str().unwrap_or_default());
            parts.push(format!("{} on {name}, {driver}", backend.title()));
        }
        Ok(parts.join("; "))
    }

    pub fn backends(&self) -> impl Iterator<Item = Backend> {
        Backend::chosen(self.args.backend)
    }

    /// Those of `all` that the command line leaves.
    pub fn settings(&self, all: &'static [Setting]) -> impl Iterator<Item = Setting> {
        all.iter().copied().filter(|setting| self.args.settings.is_empty() || self.args.settings.contains(setting))
    }

    /// The rows that the command line names; none means all.
    pub fn named_rows(&self) -> &[String] {
        &self.args.rows
    }

    pub fn wants(&self, row: &str) -> bool {
        self.args.rows.is_empty() || self.args.rows.iter().any(|named| named == row)
    }

    pub fn rounds(&self) -> u32 {
        self.args.rounds.get()
    }

    /// A path in a folder that lasts as long as the run.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn mgl(&self, backend: Backend) -> Stack<'_> {
        Stack::Mgl { dist: &self.dist, backend, profile: None }
    }

    /// mgl on Vulkan and Zink, unless that backend is left out.
    pub fn vulkan_pair(&self) -> Option<[Stack<'_>; 2]> {
        self.mesa.as_ref().map(|mesa| [self.mgl(Backend::Vk), Stack::Zink(mesa)])
    }

    /// mgl on a backend, and its peer.
    pub fn pair(&self, backend: Backend) -> [Stack<'_>; 2] {
        self.vulkan_pair().filter(|_| backend == Backend::Vk).unwrap_or([self.mgl(backend), Stack::Native])
    }

    /// A command that is ready for a program's name and arguments.
    pub fn launcher(&self, stack: Stack, setting: Setting) -> Command {
        let mut command = stack.launcher();
        let is_vulkan = matches!(stack, Stack::Zink(_) | Stack::Mgl { backend: Backend::Vk, .. });
        if let Some(mesa) = self.mesa.as_ref().filter(|_| is_vulkan && !self.args.gpu) {
            mesa.select_lavapipe(&mut command);
        }
        // A GPU's own GLES needs the desktop's X server.
        if !self.args.gpu || std::env::var_os("DISPLAY").is_none() {
            command.env("DISPLAY", self.xvfb.display());
        }
        if matches!(setting, Setting::SameMalloc | Setting::OneCoreSameMalloc) {
            command.envs([("MALLOC_TRIM_THRESHOLD_", "268435456"), ("MALLOC_MMAP_THRESHOLD_", "33554432")]);
        }
        let cores = if matches!(setting, Setting::OneCore | Setting::OneCoreSameMalloc) { "0" } else { "0-1" };
        command.env("MGL_CACHE_DIR", self.scratch("cache")).current_dir(host::root());
        command.args(["taskset", "--cpu-list", cores]);
        command
    }

    /// Measures the rows of two sides in each round, in an order that alternates, since a machine's speed drifts.
    pub fn race<Side: Copy>(
        &self,
        sides: [Side; 2],
        measure: impl Fn(Side) -> Result<Vec<Sample>>,
    ) -> Result<Vec<Duel>> {
        let mut duels = Vec::<Duel>::new();
        for round in 0..self.rounds() as usize {
            let (first, second) = (measure(sides[round % 2])?, measure(sides[1 - round % 2])?);
            let (ours, theirs) = if round % 2 == 0 { (first, second) } else { (second, first) };
            ensure!(ours.len() == theirs.len(), "one side has {} rows, and the other {}", ours.len(), theirs.len());
            duels.resize_with(ours.len(), Duel::default);
            for (duel, (ours, theirs)) in duels.iter_mut().zip(ours.into_iter().zip(theirs)) {
                duel.add(ours, theirs)?;
            }
        }
        Ok(duels)
    }
}
