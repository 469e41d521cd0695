//! Installs the Debian packages that building, testing and measuring need.

use crate::host::Run;
use anyhow::Result;
use std::process::Command;

/// Drivers for machines with no GPU, an X server, and a first program to run.
const RUNNING: &[&str] = &[
    "gcc",
    "glmark2-x11",
    "libegl-mesa0",
    "libegl1",
    "libgl1",
    "libgl1-mesa-dri",
    "libgles2",
    "libvulkan1",
    "mesa-vulkan-drivers",
    "procps",
    "xvfb",
];
const MEASURING: &[&str] = &[
    "libegl-dev",
    "libgl-dev",
    "libwayland-dev",
    "libx11-dev",
    "piglit",
    "valgrind",
    "vulkan-validationlayers",
    "waffle-utils",
];
const TESTING: &[&str] = &[
    "default-jdk",
    "glslang-tools",
    "khronos-api",
    "liblwjgl-java",
    "libpng-dev",
    "spirv-tools",
    "weston",
    "x11-xserver-utils",
];

/// Installs the Debian packages that mgl's tasks need.
#[derive(clap::Args)]
pub struct Args {}

pub fn main(_: &Args) -> Result<()> {
    for_testing()
}

pub fn for_running() -> Result<()> {
    install(RUNNING)
}

pub fn for_measuring() -> Result<()> {
    install(&[RUNNING, MEASURING].concat())
}

pub fn for_testing() -> Result<()> {
    install(&[RUNNING, MEASURING, TESTING].concat())
}

/// Installs those of `packages` that are missing. Other systems than Debian's family are only told what is needed.
pub fn install(packages: &[&str]) -> Result<()> {
    let format = "--showformat=${db:Status-Status} ${Package}\n";
    let Ok(query) = Command::new("dpkg-query").args(["--show", format]).args(packages).output() else {
        eprintln!("This system has no dpkg, so nothing is installed. On Debian, mgl needs: {}", packages.join(" "));
        return Ok(());
    };
    let listing = String::from_utf8_lossy(&query.stdout);
    let installed: Vec<_> = listing.lines().filter_map(|line| line.strip_prefix("installed ")).collect();
    let missing: Vec<_> = packages.iter().copied().filter(|package| !installed.contains(package)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("Installing {}", missing.join(" "));
    apt()?.arg("update").run()?;
    apt()?.args(["install", "--yes", "--no-install-recommends"]).args(missing).run()
}

fn apt() -> Result<Command> {
    let is_root = Command::new("id").arg("-u").capture()?.trim() == "0";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet"]);
    Ok(command)
}

/// Makes `prefix` an environment that holds these packages.
pub fn from_conda_forge(prefix: &std::path::Path, packages: &[&str]) -> Result<()> {
    Command::new("micromamba").args(["create", "-y", "-c", "conda-forge", "-p"]).arg(prefix).args(packages).run()
}
