//! `mgl run`: starts a program with glvnd pointed at mgl.
//!
//! Only environment variables are set, so the program's children get mgl too. This process then becomes the
//! program, which keeps its exit status, its signals and its process id.

use anyhow::{Context, Result, ensure};
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

/// Where glvnd looks for EGL vendors unless it is told otherwise.
const SYSTEM_EGL_VENDORS: &str = "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d";

/// Runs an unmodified program, and its children, on mgl.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    device: crate::DeviceArgs,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    program: Vec<OsString>,
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let executable = std::env::current_exe()?;
    let dist = executable.ancestors().nth(2).context("mgl is not in a `bin` folder")?;
    let vendors = dist.join("share/glvnd/egl_vendor.d");
    let vendor = vendors.join("00_mgl.json");
    for needed in [&dist.join("lib/libEGL_mgl.so.0"), &dist.join("lib/libGLX_mgl.so.0"), &vendor] {
        ensure!(needed.exists(), "{} is missing; run mgl from a folder made by `cargo xtask dist`", needed.display());
    }
    let separators = dist.as_os_str().as_encoded_bytes().iter().any(|byte| b":;".contains(byte));
    ensure!(!separators, "the loader cannot search {}, because of the colon or semicolon in it", dist.display());

    let mut command = Command::new(&args.program[0]);
    command.args(&args.program[1..]).env("__GLX_VENDOR_LIBRARY_NAME", "mgl");
    command.envs(args.device.backend.iter().map(|backend| ("MGL_BACKEND", backend)));
    if let Some(profile) = args.device.profile {
        // A mask that only mgl enforces proves nothing, so Mesa's GLES loses the features too.
        command.env("MGL_DEVICE_PROFILE", profile.name()).envs(profile.mesa_environment());
    }
    put_first(&mut command, "LD_LIBRARY_PATH", &dist.join("lib"), "");
    // The other vendors stay: the GLES backend needs one, and NVIDIA's Vulkan driver needs its own.
    match std::env::var_os("__EGL_VENDOR_LIBRARY_FILENAMES") {
        Some(_) => put_first(&mut command, "__EGL_VENDOR_LIBRARY_FILENAMES", &vendor, ""),
        None => put_first(&mut command, "__EGL_VENDOR_LIBRARY_DIRS", &vendors, SYSTEM_EGL_VENDORS),
    }

    let error = command.exec();
    eprintln!("error: cannot run {}: {error}", args.program[0].display());
    // The statuses that a shell gives.
    Ok(ExitCode::from(if error.kind() == std::io::ErrorKind::NotFound { 127 } else { 126 }))
}

/// Puts `path` at the head of the colon-separated list in `variable`.
fn put_first(command: &mut Command, variable: &str, path: &Path, default: &str) {
    let rest = std::env::var_os(variable).unwrap_or_else(|| default.into());
    let parts: Vec<&OsStr> = [path.as_os_str(), &rest].into_iter().filter(|part| !part.is_empty()).collect();
    command.env(variable, parts.join(OsStr::new(":")));
}
