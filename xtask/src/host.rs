//! The checkout's folders, and the programs that tasks start.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The root of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the checkout")
}

/// Cargo's build folder, where tasks also keep what they make.
pub fn target_dir() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// Cargo, at the root of the checkout.
pub fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root());
    cargo
}

/// `cargo build`.
pub fn cargo_build() -> Command {
    let mut build = cargo();
    build.arg("build");
    build
}

/// Makes `folder` exist and be empty.
pub fn fresh_folder(folder: &Path) -> Result<()> {
    if folder.exists() {
        std::fs::remove_dir_all(folder).with_context(|| format!("cannot empty {}", folder.display()))?;
    }
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

pub fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Reads a text file, naming it on failure.
pub fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a file, naming it on failure.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    std::fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

/// Gives a generated file of the checkout this text. With `check`, it must have it already, and `task` is the remedy.
pub fn keep_current(file: impl AsRef<Path>, text: &str, task: &str, check: bool) -> Result<()> {
    let path = root().join(file);
    if read(&path).is_ok_and(|present| present == text) {
        return Ok(());
    }
    ensure!(!check, "{} is out of date; run `cargo xtask {task}`, and review the change", path.display());
    write(&path, text)
}

/// Runs commands, and turns failure into an error that names them.
pub trait Run {
    /// Runs with the terminal as its output.
    fn run(&mut self) -> Result<()>;
    /// Runs, and returns what it printed on standard output.
    fn capture(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "{self:?} failed ({status})");
        Ok(())
    }

    fn capture(&mut self) -> Result<String> {
        let output = self.stdin(Stdio::null()).output().with_context(|| cannot_start(self))?;
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        ensure!(output.status.success(), "{self:?} failed ({}):\n{stdout}{stderr}", output.status);
        Ok(stdout.into_owned())
    }
}

/// The message for a program that is not installed.
pub fn cannot_start(command: &Command) -> String {
    format!("cannot start {}; `cargo xtask setup` installs what the tasks need", command.get_program().display())
}

/// Stops a child with SIGTERM, which unlike `Child::kill` lets it clean up, and waits for it.
pub fn terminate(child: &mut std::process::Child) {
    let _ = Command::new("kill").arg(child.id().to_string()).status();
    let _ = child.wait();
}
