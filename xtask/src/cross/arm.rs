//! Runs the aarch64 Linux build under qemu-user, on Debian's arm64 lavapipe and llvmpipe.

use super::ARM_LINUX;
use crate::backend::Backend;
use crate::dist;
use crate::host::{self, Run};
use crate::setup;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

const SYSROOT_PACKAGES: [&str; 6] =
    ["libc6-dev", "libegl-dev", "libgl-dev", "libgl1-mesa-dri", "libvulkan1", "mesa-vulkan-drivers"];
/// The tests of `xtask/programs/egl.c` that need neither glvnd nor a window.
const TESTS: [&str; 6] = [
    "every_pixel_of_a_picture_is_right",
    "draws_from_buffers",
    "legacy_context_draws_from_client_memory",
    "lists_keep_copies_of_arguments",
    "debug_callback_may_call_gl",
    "contexts_share_across_threads",
];

/// Builds for aarch64 Linux, and draws with the result under qemu.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    build: dist::Choice,
}

pub fn main(args: &Args) -> Result<()> {
    setup::install(&["qemu-user"])?;
    let work = host::target_dir().join("arm");
    let dist = args.build.resolve_for(Some(ARM_LINUX))?;
    let (sysroot, program, libraries) = (sysroot(&work)?, work.join("egl"), dist.folder.join("lib"));

    let mut cc = Command::new("aarch64-linux-gnu-gcc");
    cc.arg(host::root().join("xtask/programs/egl.c")).arg("-o").arg(&program).arg("--sysroot").arg(&sysroot);
    cc.arg("-L").arg(&libraries).args(["-lmgl", "-lX11", "-pthread", "-Wl,--allow-shlib-undefined"]).run()?;
    for backend in Backend::ALL.map(Backend::name) {
        let emulated = |program: &Path| {
            let mut qemu = Command::new("qemu-aarch64");
            // Newer processors' features, pointer authentication above all, are slow to emulate.
            qemu.args(["-cpu", "cortex-a72", "-L"]).args([&sysroot, program]);
            qemu.env("LD_LIBRARY_PATH", &libraries).envs([("MGL_BACKEND", backend), ("MGL_CACHE_DIR", "")]);
            qemu.env("VK_ICD_FILENAMES", sysroot.join("usr/share/vulkan/icd.d/lvp_icd.aarch64.json"));
            qemu
        };
        let info = emulated(&dist.folder.join("bin/mgl")).arg("info").capture()?;
        ensure!(info.contains("OpenGL 4.6, chosen"), "{backend} does not offer OpenGL 4.6:\n{info}");
        for test in TESTS {
            emulated(&program).arg(test).run()?;
            println!("{test} on {backend}: ok");
        }
    }
    Ok(())
}

/// Debian's arm64 packages, unpacked. apt gets a state folder of its own, so the system's stays as it is.
fn sysroot(work: &Path) -> Result<PathBuf> {
    let (sysroot, state) = (work.join("sysroot"), work.join("apt"));
    if sysroot.exists() {
        return Ok(sysroot);
    }
    host::fresh_folder(&state)?;
    for folder in ["lists/partial", "archives/partial"] {
        std::fs::create_dir_all(state.join(folder))?;
    }
    host::write(&state.join("status"), "")?;
    let apt = || {
        let mut apt = Command::new("apt-get");
        apt.args(["-qq", "-oAPT::Architecture=arm64", "-oAPT::Architectures=arm64", "-oDebug::NoLocking=1"]);
        apt.args(["Dir::State", "Dir::Cache"].map(|name| format!("-o{name}={}", state.display())));
        apt.arg(format!("-oDir::State::status={}", state.join("status").display()));
        apt
    };
    apt().arg("update").run()?;
    apt().args(["install", "--download-only", "--no-install-recommends"]).args(SYSROOT_PACKAGES).run()?;

    let unpacked = state.join("unpacked");
    for package in std::fs::read_dir(state.join("archives"))? {
        let package = package?.path();
        if package.extension().is_some_and(|kind| kind == "deb") {
            Command::new("dpkg-deb").arg("--extract").args([&package, &unpacked]).run()?;
        }
    }
    std::fs::rename(unpacked, &sysroot)?;
    std::fs::remove_dir_all(state)?;
    Ok(sysroot)
}
