//! The GL implementations that a program can be run on: mgl, and the peers that it is compared with.

use crate::backend::Backend;
use crate::dist::Dist;
use crate::{host, setup};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

const MESA_PACKAGE: &str = "mesalib=26.2.3";

/// A Mesa from conda-forge, whose Zink and lavapipe are far newer than Debian's.
pub struct Mesa(PathBuf);

impl Mesa {
    /// Uses `prefix`, or else installs one in the build folder.
    pub fn find(prefix: Option<&Path>) -> Result<Self> {
        let folder = prefix.map_or_else(|| Ok(host::target_dir().join("mesa")), std::path::absolute)?;
        let is_installed = || folder.join("lib/libvulkan_lvp.so").exists();
        if prefix.is_none() && !is_installed() {
            setup::from_conda_forge(&folder, &[MESA_PACKAGE])?;
        }
        ensure!(is_installed(), "{} holds no Mesa with lavapipe", folder.display());
        Ok(Self(folder))
    }

    /// Makes `command` use this Mesa's lavapipe.
    pub fn select_lavapipe(&self, command: &mut Command) {
        select_lavapipe(command, &self.0);
        self.select_libraries(command);
    }

    fn select_libraries(&self, command: &mut Command) {
        // It gets bus errors when it shares a cache with another Mesa.
        command.env("MESA_SHADER_CACHE_DIR", host::target_dir().join("mesa-cache"));
        command.env("LD_LIBRARY_PATH", self.0.join("lib"));
    }
}

/// Makes `command` use the software drivers that are installed under `prefix`.
pub fn select_lavapipe(command: &mut Command, prefix: &Path) {
    let driver = format!("share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH);
    command.env("VK_ICD_FILENAMES", prefix.join(driver)).env("LIBGL_ALWAYS_SOFTWARE", "1");
}

#[derive(Clone, Copy)]
pub enum Stack<'a> {
    Mgl {
        dist: &'a Dist,
        backend: Backend,
        profile: Option<&'a str>,
    },
    Zink(&'a Mesa),
    /// Whatever GL or GLES the system gives.
    Native,
    Llvmpipe,
}

impl Stack<'_> {
    pub fn name(&self) -> String {
        match self {
            Self::Mgl { backend, profile: None, .. } => format!("mgl-{}", backend.name()),
            Self::Mgl { backend, profile: Some(profile), .. } => format!("mgl-{}-{profile}", backend.name()),
            Self::Zink(_) => "zink".into(),
            Self::Native => "native".into(),
            Self::Llvmpipe => "llvmpipe".into(),
        }
    }

    /// A command that is ready for a program's name and arguments.
    pub fn launcher(&self) -> Command {
        let mut command = Command::new("env");
        match self {
            Self::Mgl { dist, backend, profile } => command = dist.run_on(*backend, *profile),
            Self::Zink(mesa) => {
                mesa.select_libraries(&mut command);
                command.env("__EGL_VENDOR_LIBRARY_FILENAMES", mesa.0.join("share/glvnd/egl_vendor.d/50_mesa.json"));
                command.envs([("MESA_LOADER_DRIVER_OVERRIDE", "zink"), ("GALLIUM_DRIVER", "zink")]);
                command.env("__GLX_VENDOR_LIBRARY_NAME", "mesa");
            }
            Self::Native => {}
            Self::Llvmpipe => drop(command.envs([("LIBGL_ALWAYS_SOFTWARE", "1"), ("GALLIUM_DRIVER", "llvmpipe")])),
        }
        command
    }

    /// Fails unless `report` has this stack's `GL_RENDERER` after `label`: glvnd falls back to Mesa without a word.
    pub fn require_renderer<'r>(&self, report: &'r str, label: &str) -> Result<&'r str> {
        let found = report.lines().find_map(|line| Some(line.split_once(label)?.1.trim())).unwrap_or_default();
        let is_right = match self {
            Self::Mgl { .. } => found.starts_with("mgl"),
            Self::Zink(_) => found.starts_with("zink"),
            Self::Native => !found.is_empty() && !found.starts_with("mgl"),
            Self::Llvmpipe => found.starts_with("llvmpipe"),
        };
        ensure!(is_right, "GL_RENDERER is {found:?}, which is not {}", self.name());
        Ok(found)
    }
}
