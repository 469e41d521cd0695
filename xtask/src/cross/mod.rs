//! Building for other targets than this machine's.

pub mod android;
pub mod apk;
pub mod arm;

use crate::host::{self, Run};
use crate::setup;
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::process::Command;

pub const ARM_LINUX: &str = "aarch64-unknown-linux-gnu";
/// The newest Rust on conda-forge that has both ARM targets.
const CONDA_RUST: [&str; 3] = ["rust=1.93.1", "rust-std-aarch64-linux-android", "rust-std-aarch64-unknown-linux-gnu"];

/// A Rust that has the standard library of a target.
pub struct Toolchain<'a> {
    pub target: &'a str,
    sysroot: PathBuf,
}

impl<'a> Toolchain<'a> {
    /// The usual Rust if it has the target or rustup can add it, and otherwise conda-forge's, in the build folder.
    pub fn for_target(target: &'a str) -> Result<Self> {
        let usual = PathBuf::from(Command::new("rustc").args(["--print", "sysroot"]).capture()?.trim());
        let conda = host::target_dir().join("cross");
        let has_target = |sysroot: &&PathBuf| sysroot.join("lib/rustlib").join(target).exists();
        let find =
            || [&usual, &conda].into_iter().find(has_target).map(|sysroot| Self { target, sysroot: sysroot.clone() });
        if find().is_none() && Command::new("rustup").args(["target", "add", target]).capture().is_err() {
            let made = crate::setup::from_conda_forge(&conda, &CONDA_RUST);
            made.with_context(|| format!("neither rustup nor micromamba could install Rust for {target}"))?;
        }
        find().with_context(|| format!("there is no Rust for {target}"))
    }

    pub fn rustc(&self) -> PathBuf {
        self.sysroot.join("bin/rustc")
    }

    /// `cargo build` for the target. It has a build folder of its own, as two Rusts would rebuild each other's tools.
    pub fn cargo_build(&self) -> Command {
        let mut cargo = host::cargo_build();
        cargo.args(["--target", self.target]).env("RUSTC", self.rustc()).env("CARGO_TARGET_DIR", Self::build_dir());
        cargo
    }

    pub fn build_dir() -> PathBuf {
        host::target_dir().join("cross-build")
    }

    /// [`cargo_build`](Self::cargo_build), with a linker for the target.
    pub fn cargo_build_and_link(&self) -> Result<Command> {
        let mut cargo = self.cargo_build();
        let variable = format!("CARGO_TARGET_{}_LINKER", self.target.to_uppercase().replace('-', "_"));
        if self.target == android::TARGET {
            let (linker, flags) = android::linker(self)?;
            cargo.env(variable, linker).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        } else if self.target == ARM_LINUX && !cfg!(target_arch = "aarch64") && std::env::var_os(&variable).is_none() {
            setup::install(&["gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"])?;
            cargo.env(variable, "aarch64-linux-gnu-gcc");
        }
        Ok(cargo)
    }
}
