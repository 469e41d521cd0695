//! Uses mgl as other projects do, from outside the checkout: an engine by git URL and from `cargo package` output, and a
//! plugin that the engine finds on disk.

use crate::backend::Backend;
use crate::dist;
use crate::host::{self, Run};
use crate::setup;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const UNPUBLISHED: [&str; 5] = ["mgl-examples", "mgl-fuzz", "mgl-hal-rig", "mgl-library", "xtask"];

/// Builds and runs an engine and a plugin outside the checkout.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    build: dist::Choice,
}

pub fn main(args: &Args) -> Result<()> {
    setup::for_running()?;
    let wrapped = args.build.resolve()?.folder.join("lib/libmgl_backend_gles.so");
    let outside = tempfile::tempdir()?;
    let plugins = build(&host::root().join("examples/plugin-stats"))?;
    for (way, dependency) in [("git", by_git()?), ("packages", by_packages(outside.path())?)] {
        let project = outside.path().join("engine");
        host::fresh_folder(&project.join("src"))?;
        std::fs::copy(host::root().join("xtask/programs/engine.rs"), project.join("src/main.rs"))?;
        // The versions that the checkout is tested with.
        std::fs::copy(host::root().join("Cargo.lock"), project.join("Cargo.lock"))?;
        let manifest = format!("[package]\nname = \"engine\"\nedition = \"2024\"\n\n[dependencies]\n{dependency}");
        host::write(&project.join("Cargo.toml"), manifest)?;

        // Moved away from the build folder, so that no plugin lies beside it.
        let engine = project.join("engine");
        std::fs::copy(build(&project)?.join("engine"), &engine)?;
        for backend in Backend::ALL.map(Backend::name).into_iter().chain(["stats"]) {
            let mut command = Command::new(&engine);
            command.envs([("MGL_BACKEND", backend), ("MGL_CACHE_DIR", "")]);
            if backend == "stats" {
                command.env("MGL_PLUGIN_PATH", &plugins).env("MGL_STATS_PLUGIN", &wrapped);
            }
            let output = command.capture()?;
            ensure!(output.starts_with(&format!("[255, 51, 0, 255] on mgl {backend}")), "the engine printed {output}");
            println!("from {way}, on {backend}: ok");
        }
    }
    Ok(())
}

/// Builds a project, and gives the folder of its products. The projects share it, and so their other dependencies.
fn build(project: &Path) -> Result<PathBuf> {
    let target = host::target_dir().join("dependents");
    let mut cargo = host::cargo_build();
    cargo.current_dir(project).env("CARGO_TARGET_DIR", &target);
    cargo.envs([("CARGO_INCREMENTAL", "0"), ("CARGO_PROFILE_DEV_DEBUG", "false")]).run()?;
    Ok(target.join("debug"))
}

/// The dependency on the checkout's last commit.
fn by_git() -> Result<String> {
    let commit = Command::new("git").current_dir(host::root()).args(["rev-parse", "HEAD"]).capture()?;
    let url = format!("file://{}", host::root().display());
    Ok(format!("mgl-core = {{ git = {url:?}, rev = {:?} }}\n", commit.trim()))
}

/// The dependency on packages of the checkout, which are unpacked into `folder`.
fn by_packages(folder: &Path) -> Result<String> {
    let packages = host::target_dir().join("package");
    host::fresh_folder(&packages)?;
    let mut package = host::cargo();
    package.args(["package", "--workspace", "--no-verify", "--allow-dirty", "--exclude-lockfile", "--quiet"]);
    package.args(UNPUBLISHED.iter().flat_map(|name| ["--exclude", name])).run()?;

    let mut dependency = format!("mgl-core = \"{VERSION}\"\n\n[patch.crates-io]\n");
    for file in std::fs::read_dir(packages)? {
        let file = file?;
        let file_name = file.file_name().into_string().ok().context("a package's name is not text")?;
        if let Some(name) = file_name.strip_suffix(&format!("-{VERSION}.crate")) {
            Command::new("tar").arg("--extract").arg("--file").arg(file.path()).arg("--directory").arg(folder).run()?;
            dependency += &format!("{name} = {{ path = \"../{name}-{VERSION}\" }}\n");
        }
    }
    Ok(dependency)
}
