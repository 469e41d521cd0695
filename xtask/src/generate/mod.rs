//! Writes the enumerants of `mgl-state` and the C entry points of `mgl-capi` from `gl.xml`.
//!
//! The output is committed, so that building needs no registry, and `--check` keeps it current.

mod registry;

use crate::host;
use anyhow::{Result, ensure};
use registry::Registry;
use std::path::PathBuf;

/// Regenerates the code that comes from gl.xml.
#[derive(clap::Args)]
pub struct Args {
    /// Change nothing, and fail if the committed code is out of date
    #[arg(long)]
    check: bool,
    /// Khronos's registry, from Debian's khronos-api
    #[arg(long, default_value = "/usr/share/khronos-api/gl.xml")]
    registry: PathBuf,
}

pub fn main(args: &Args) -> Result<()> {
    let overlay = host::root().join("mgl-capi/overlay");
    let extensions = host::read(&overlay.join("extensions.txt"))?;
    let extensions = extensions.lines().filter(|line| !line.starts_with('#')).collect();
    let registry = Registry::parse(&host::read(&args.registry)?, &extensions)?;

    let files = vec![("mgl-state/src/gl.rs".to_owned(), enumerants(&registry))];
    for (name, text) in files {
        let path = host::root().join(&name);
        if std::fs::read_to_string(&path).ok().as_ref() != Some(&text) {
            ensure!(!args.check, "{name} is out of date; run `cargo xtask generate`");
            host::write(&path, text)?;
        }
    }
    Ok(())
}

fn enumerants(registry: &Registry) -> String {
    let mut text = "//! OpenGL's enumerants. Generated from `gl.xml` by `cargo xtask generate`; do not edit.\n\
                    #![allow(missing_docs, non_upper_case_globals)]\n\n"
        .to_owned();
    for enumerant in &registry.enumerants {
        let prefix = if enumerant.name.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
        let width = if enumerant.is_64_bit { 64 } else { 32 };
        text += &format!("pub const {prefix}{}: u{width} = {};\n", enumerant.name, enumerant.value);
    }
    text
}
