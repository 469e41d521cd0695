//! A private Wayland compositor that draws in memory.

use crate::host::{self, Run};
use anyhow::{Context, Result, ensure};
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

const SOCKET: &str = "mgl";
const SETTINGS: &str =
    "[core]\nidle-time=0\n[shell]\nstartup-animation=none\npanel-position=none\n[input-method]\npath=\n";

/// A running Weston, stopped when dropped.
pub struct Weston {
    server: Child,
    runtime: TempDir,
}

impl Weston {
    /// Starts a compositor with a screen of this size, and waits until it listens.
    pub fn start([width, height]: [u32; 2]) -> Result<Self> {
        let runtime = tempfile::tempdir()?;
        let settings = runtime.path().join("weston.ini");
        host::write(&settings, SETTINGS)?;
        let mut command = Command::new("weston");
        // Screenshots need `--debug`.
        command
            .args(["--backend=headless-backend.so", "--use-pixman", "--debug"])
            .arg(format!("--config={}", settings.display()));
        command.args([format!("--socket={SOCKET}"), format!("--width={width}"), format!("--height={height}")]);
        command.env("XDG_RUNTIME_DIR", runtime.path()).stderr(Stdio::null());
        let mut weston = Self { server: command.spawn().with_context(|| host::cannot_start(&command))?, runtime };
        while !weston.runtime.path().join(SOCKET).exists() {
            ensure!(weston.server.try_wait()?.is_none(), "Weston stopped before it opened its socket");
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        Ok(weston)
    }

    /// Makes `command` a client of this compositor.
    pub fn connect<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("XDG_RUNTIME_DIR", self.runtime.path()).env("WAYLAND_DISPLAY", SOCKET).env_remove("DISPLAY")
    }

    /// The screen, as a PNG.
    pub fn screenshot(&self) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        self.connect(&mut Command::new("weston-screenshooter")).env("XDG_PICTURES_DIR", folder.path()).capture()?;
        let file = std::fs::read_dir(folder.path())?.next().context("Weston saved no screenshot")??;
        Ok(std::fs::read(file.path())?)
    }
}

impl Drop for Weston {
    fn drop(&mut self) {
        host::terminate(&mut self.server);
    }
}
