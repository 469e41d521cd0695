//! The folder that users get: `bin/mgl`, `lib/` and glvnd's vendor file.
//!
//! Nothing in it names its own place, so it can be moved. Every task that runs a program on mgl goes through such
//! a folder, so what is tested is what is shipped.

use crate::host::{self, Run};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

const PACKAGES: [&str; 4] = ["mgl-capi", "mgl-cli", "mgl-backend-vk", "mgl-backend-gles"];
const LIBRARIES: [&str; 3] = ["libmgl.so", "libmgl_backend_vk.so", "libmgl_backend_gles.so"];
const EGL_VENDOR: &str = r#"{ "file_format_version": "1.0.0", "ICD": { "library_path": "libEGL_mgl.so.0" } }"#;

/// Builds mgl into a folder that can be moved.
#[derive(clap::Args)]
pub struct Args {
    /// The folder to fill
    #[arg(long)]
    out: PathBuf,
    /// The Rust target to build for
    #[arg(long)]
    target: Option<String>,
    /// Use unoptimised builds, which are quicker to make
    #[arg(long)]
    debug: bool,
}

pub fn main(args: &Args) -> Result<()> {
    Dist::build(&args.out, args.target.as_deref(), args.debug).map(drop)
}

/// Which build of mgl a task runs.
#[derive(clap::Args, Default)]
pub struct Choice {
    /// Use an unoptimised build, which is quicker to make
    #[arg(long)]
    pub debug: bool,
    /// Use this folder, made by `dist`, and build nothing
    #[arg(long, value_name = "DIR", conflicts_with = "debug")]
    pub dist: Option<PathBuf>,
}

impl Choice {
    pub fn resolve(&self) -> Result<Dist> {
        match &self.dist {
            Some(folder) => Ok(Dist { folder: std::path::absolute(folder)? }),
            None => {
                let name = if self.debug { "dist-debug" } else { "dist" };
                Dist::build(&host::target_dir().join(name), None, self.debug)
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Backend {
    Vk,
    Gles,
}

impl Backend {
    pub const ALL: [Self; 2] = [Self::Vk, Self::Gles];

    pub fn name(self) -> &'static str {
        match self {
            Self::Vk => "vk",
            Self::Gles => "gles",
        }
    }
}

/// A filled folder.
pub struct Dist {
    pub folder: PathBuf,
}

impl Dist {
    pub fn build(out: &Path, target: Option<&str>, debug: bool) -> Result<Self> {
        let mut cargo = host::cargo();
        cargo.arg("build").args(PACKAGES.iter().flat_map(|package| ["--package", package]));
        cargo.args((!debug).then_some("--release"));
        let mut built = host::target_dir();
        if let Some(target) = target {
            cargo.args(["--target", target]);
            built.push(target);
        }
        cargo.run()?;
        built.push(if debug { "debug" } else { "release" });

        let folder = std::path::absolute(out)?;
        // Unoptimised builds are large and short-lived, so they are linked, not copied.
        let place = |name: &str, under: &str| {
            let from = built.join(name);
            replace(&folder.join(under).join(name), |to| match debug {
                true => std::fs::hard_link(&from, to),
                false => std::fs::copy(&from, to).map(drop),
            })
        };
        place("mgl", "bin")?;
        for library in LIBRARIES {
            place(library, "lib")?;
        }
        for vendor in ["lib/libEGL_mgl.so.0", "lib/libGLX_mgl.so.0"] {
            replace(&folder.join(vendor), |to| std::os::unix::fs::symlink("libmgl.so", to))?;
        }
        replace(&folder.join("share/glvnd/egl_vendor.d/00_mgl.json"), |to| std::fs::write(to, EGL_VENDOR))?;
        replace(&folder.join("LICENSE"), |to| std::fs::copy(host::root().join("LICENSE"), to).map(drop))?;
        Ok(Self { folder })
    }

    /// The `mgl` command.
    pub fn mgl(&self) -> Command {
        Command::new(self.folder.join("bin/mgl"))
    }

    /// `mgl run`, ready for a program's name and arguments.
    pub fn run_on(&self, backend: Backend, profile: Option<&str>) -> Command {
        let mut command = self.mgl();
        command.args(["run", "--backend", backend.name()]);
        command.args(profile.into_iter().flat_map(|profile| ["--profile", profile])).arg("--");
        command
    }
}

/// Makes a new file in place of the old one: writing into a library would crash the programs that have it loaded.
fn replace(path: &Path, make: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
    std::fs::create_dir_all(path.parent().context("a file has a folder")?)?;
    if path.symlink_metadata().is_ok() {
        std::fs::remove_file(path)?;
    }
    make(path).with_context(|| format!("cannot make {}", path.display()))
}
