//! The folder that users get: `bin/mgl`, `lib/` and glvnd's vendor file.
//!
//! Nothing in it names its own place, so it can be moved. Every task that runs a program on mgl goes through such
//! a folder, so what is tested is what is shipped.

use crate::backend::Backend;
use crate::cross::{Toolchain, android};
use crate::host::{self, Run};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The cargo profile of unoptimised dist folders.
pub const QUICK_PROFILE: &str = "quick";

/// On Android, the library that has both backends inside.
pub const ALL_IN_ONE: &str = "all-in-one/libmgl.so";
/// The first is left out on Android, which has no glvnd for it to set up.
const PACKAGES: [&str; 4] = ["mgl-cli", "mgl-library", "mgl-backend-vk", "mgl-backend-gles"];
pub const LIBRARIES: [&str; 3] = ["libmgl.so", "libmgl_backend_vk.so", "libmgl_backend_gles.so"];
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

/// The options of a task that writes committed files from what a build of mgl says.
#[derive(clap::Args)]
pub struct Generating {
    #[command(flatten)]
    pub build: Choice,
    /// Change nothing, and fail if a committed file is out of date
    #[arg(long)]
    pub check: bool,
}

impl Choice {
    pub fn resolve(&self) -> Result<Dist> {
        self.resolve_for(None)
    }

    /// As [`resolve`](Self::resolve), for another Rust target if one is given.
    pub fn resolve_for(&self, target: Option<&str>) -> Result<Dist> {
        match &self.dist {
            Some(folder) => Ok(Dist { folder: std::path::absolute(folder)? }),
            None => {
                let name = if self.debug { "dist-debug" } else { "dist" };
                let parent = target.map_or_else(host::target_dir, |target| Toolchain::build_dir().join(target));
                Dist::build(&parent.join(name), target, self.debug)
            }
        }
    }
}

/// A filled folder.
pub struct Dist {
    pub folder: PathBuf,
}

impl Dist {
    pub fn build(out: &Path, target: Option<&str>, debug: bool) -> Result<Self> {
        let toolchain = target.map(Toolchain::for_target).transpose()?;
        let compile = |packages: &[&str], features: &str| {
            let mut cargo =
                toolchain.as_ref().map_or_else(|| Ok(host::cargo_build()), Toolchain::cargo_build_and_link)?;
            cargo.args(packages.iter().flat_map(|package| ["--package", package]));
            // A quick build leaves out the command's WGSL input, which takes longest to compile.
            let options: &[_] =
                if debug { &["--no-default-features", "--profile", QUICK_PROFILE] } else { &["--release"] };
            cargo.args(["--features", features]).args(options).run()
        };
        let built = target.map_or_else(host::target_dir, |target| Toolchain::build_dir().join(target));
        let built = built.join(if debug { QUICK_PROFILE } else { "release" });
        let folder = std::path::absolute(out)?;
        let place = |name: &str, path: &str| {
            let from = built.join(name);
            // Unoptimised builds are large and short-lived, so they are linked if they can be.
            replace(&folder.join(path), |to| match debug && std::fs::hard_link(&from, to).is_ok() {
                true => Ok(()),
                false => std::fs::copy(&from, to).map(drop),
            })
        };

        let is_android = target == Some(android::TARGET);
        compile(&PACKAGES[usize::from(is_android)..], "")?;
        for library in LIBRARIES {
            place(library, &format!("lib/{library}"))?;
        }
        replace(&folder.join("LICENSE"), |to| std::fs::copy(host::root().join("LICENSE"), to).map(drop))?;
        if is_android {
            compile(&["mgl-library"], "all-in-one")?;
            place("libmgl.so", ALL_IN_ONE)?;
            android::check(&folder.join(ALL_IN_ONE))?;
            LIBRARIES.iter().try_for_each(|library| android::check(&folder.join("lib").join(library)))?;
            return Ok(Self { folder });
        }

        place("mgl", "bin/mgl")?;
        for vendor in ["lib/libEGL_mgl.so.0", "lib/libGLX_mgl.so.0"] {
            replace(&folder.join(vendor), |to| std::os::unix::fs::symlink("libmgl.so", to))?;
        }
        replace(&folder.join("share/glvnd/egl_vendor.d/00_mgl.json"), |to| std::fs::write(to, EGL_VENDOR))?;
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
