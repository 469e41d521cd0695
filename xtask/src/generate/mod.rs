//! Writes the enumerants of `mgl-state` and the C entry points of `mgl-capi` from `gl.xml`.
//!
//! The output is committed, so that building needs no registry, and `--check` keeps it current.

mod overlay;
mod registry;
mod stubs;
mod wild;

use crate::host;
use anyhow::{Result, ensure};
use registry::Registry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const DEBIAN_REGISTRY: &str = "/usr/share/khronos-api/gl.xml";
const OVERLAY: &str = "mgl-capi/overlay";

/// Regenerates the code that comes from gl.xml.
#[derive(clap::Args)]
pub struct Args {
    /// Change nothing, and fail if the committed code is out of date
    #[arg(long)]
    check: bool,
    /// Khronos's registry, from Debian's khronos-api
    #[arg(long, default_value = DEBIAN_REGISTRY)]
    registry: PathBuf,
}

/// Fails if the committed code is out of date.
pub fn check() -> Result<()> {
    main(&Args { check: true, registry: DEBIAN_REGISTRY.into() })
}

/// The header of `xtask/programs/wild.c`.
pub fn wild_calls() -> Result<String> {
    read_registry(DEBIAN_REGISTRY.as_ref()).map(|registry| wild::write(&registry))
}

fn read_registry(path: &Path) -> Result<Registry> {
    let extensions = host::read(&host::root().join(OVERLAY).join("extensions.txt"))?;
    Registry::parse(&host::read(path)?, &extensions.lines().filter(|line| !line.starts_with('#')).collect())
}

pub fn main(args: &Args) -> Result<()> {
    let (overlay, registry) = (host::root().join(OVERLAY), read_registry(&args.registry)?);
    let mut rules = Vec::new();
    for path in files_in(&overlay)?.iter().filter(|path| path.extension().is_some_and(|kind| kind == "rules")) {
        rules.extend(overlay::parse(&path.file_stem().unwrap_or_default().to_string_lossy(), &host::read(path)?)?);
    }

    let generated = host::root().join("mgl-capi/src/generated");
    let stubs = stubs::write(&registry, &rules)?.into_iter().map(|(stem, text)| (generated.join(stem + ".rs"), text));
    let mut files: BTreeMap<_, _> = stubs.collect();
    files.insert(host::root().join("mgl-state/src/gl.rs"), enumerants(&registry));
    for stale in files_in(&generated)?.iter().filter(|path| !files.contains_key(*path)) {
        ensure!(!args.check, "{} is no longer generated; run `cargo xtask generate`", stale.display());
        std::fs::remove_file(stale)?;
    }
    files.iter().try_for_each(|(path, text)| host::keep_current(path, text, "generate", args.check))
}

fn files_in(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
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
