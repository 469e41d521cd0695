//! The two commands that a fresh checkout starts with: run a program, and run the tests.

use crate::host::{self, Run};
use crate::xvfb::Xvfb;
use crate::{dist, setup};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::process::{Command, ExitCode};

/// Builds mgl, then runs `mgl run ARGS`; under Xvfb if there is no display.
#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    build: dist::Choice,
    /// Arguments of `mgl run`
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

pub fn run(args: &RunArgs) -> Result<ExitCode> {
    setup::for_running()?;
    let mut command = args.build.resolve()?.mgl();
    let _display = ensure_display(&mut command)?;
    let status = command.arg("run").args(&args.args).status().context("cannot start mgl")?;
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    Ok(ExitCode::from(status.code().or(signal.map(|signal| 128 + signal)).unwrap_or(1) as u8))
}

/// Installs what the tests need, then runs them.
#[derive(clap::Args)]
pub struct TestArgs {
    /// Further arguments of `cargo test --workspace`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

pub fn test(args: &TestArgs) -> Result<()> {
    setup::for_testing()?;
    let xvfb = Xvfb::start()?;
    host::cargo().args(["test", "--workspace"]).args(&args.args).env("DISPLAY", xvfb.display()).run()
}

fn ensure_display(command: &mut Command) -> Result<Option<Xvfb>> {
    if ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some()) {
        return Ok(None);
    }
    let xvfb = Xvfb::start()?;
    eprintln!("There is no display, so windows open in Xvfb ({}).", xvfb.display());
    command.env("DISPLAY", xvfb.display());
    Ok(Some(xvfb))
}
