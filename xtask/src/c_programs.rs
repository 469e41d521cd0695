//! Compiles the C programs and libraries of the checkout, and preloads those libraries.

use crate::host::{self, Run};
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Compiles one of the C programs in `xtask/programs`, which use EGL and GL through glvnd.
pub fn compile_program(name: &str) -> Result<PathBuf> {
    compile(&format!("xtask/programs/{name}.c"), &["-lwayland-client", "-lwayland-egl", "-ldl", "-lm", "-pthread"])
}

/// Adds words that preload libraries into the program that comes next, and not into the launchers before it.
/// Those that earlier words preload are kept.
pub fn preload<'c>(launcher: &'c mut Command, libraries: &[&Path]) -> &'c mut Command {
    let earlier = launcher.get_args().filter_map(|word| word.to_str()?.strip_prefix("LD_PRELOAD=")).last();
    let all = earlier.map(Path::new).into_iter().chain(libraries.iter().copied());
    let mut setting = std::ffi::OsString::from("LD_PRELOAD=");
    setting.push(all.map(Path::as_os_str).collect::<Vec<_>>().join(":".as_ref()));
    launcher.arg("env").arg(setting)
}

/// Compiles one of them as a library to preload.
pub fn compile_library(name: &str) -> Result<PathBuf> {
    compile(&format!("xtask/programs/{name}.c"), &["-shared", "-fPIC"])
}

/// Compiles a C file of the checkout, with EGL, GL, Xlib and these further options.
pub fn compile(source: &str, options: &[&str]) -> Result<PathBuf> {
    let source = host::root().join(source);
    let folder = host::target_dir().join("programs");
    std::fs::create_dir_all(&folder)?;
    let program = folder.join(source.file_stem().unwrap_or_default());
    // Another task may be running the program, so it is replaced and not written into.
    let made = tempfile::NamedTempFile::new_in(&folder)?.into_temp_path();
    let mut cc = Command::new("cc");
    cc.args(["-O2", "-Wall", "-Wextra", "-Werror", "-o"]).arg(&made);
    cc.arg(source).args(["-lEGL", "-lGL", "-lX11"]).args(options).run()?;
    made.persist(&program)?;
    Ok(program)
}
