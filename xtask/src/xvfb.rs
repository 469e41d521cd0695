//! A private X server, so that tasks need no desktop and disturb none.

use crate::host;
use anyhow::{Context, Result, ensure};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// A running Xvfb, stopped when dropped.
pub struct Xvfb {
    server: Child,
    display: String,
}

impl Xvfb {
    /// Starts a server on a free display, and waits until it listens.
    pub fn start() -> Result<Self> {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "1280x1024x24", "-noreset", "-nolisten", "tcp"]);
        // The server has a GL of its own, which our variables must not redirect.
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let server = command.spawn().with_context(|| host::cannot_start(&command))?;
        let mut xvfb = Self { server, display: String::new() };
        let mut number = String::new();
        BufReader::new(xvfb.server.stdout.as_mut().context("Xvfb has no output")?).read_line(&mut number)?;
        ensure!(!number.trim().is_empty(), "Xvfb stopped before it opened a display");
        xvfb.display = format!(":{}", number.trim());
        Ok(xvfb)
    }

    /// The value for `DISPLAY`.
    pub fn display(&self) -> &str {
        &self.display
    }
}

impl Drop for Xvfb {
    fn drop(&mut self) {
        host::terminate(&mut self.server);
    }
}
