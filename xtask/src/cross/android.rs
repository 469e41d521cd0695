//! Links for Android, with the NDK or without, and checks that Android will load the result.

use super::Toolchain;
use crate::dist;
use crate::host::{self, Run};
use anyhow::{Result, ensure};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const TARGET: &str = "aarch64-linux-android";
const IMPORTS: &str = include_str!("../../android/imports.txt");
const API_LEVEL: u32 = 26;
const PAGE_SIZE: u64 = 16 << 10;

/// The symbols that may be imported, by the system library that has them.
fn imports() -> BTreeMap<&'static str, Vec<&'static str>> {
    let mut libraries = BTreeMap::<_, Vec<_>>::new();
    for line in IMPORTS.lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split_whitespace();
        libraries.entry(words.next().unwrap_or_default()).or_default().extend(words);
    }
    libraries
}

fn ndk() -> Option<PathBuf> {
    ["ANDROID_NDK_HOME", "ANDROID_NDK_ROOT"].iter().find_map(std::env::var_os).map(PathBuf::from)
}

/// The linker, and the flags that rustc needs with it.
pub fn linker(toolchain: &Toolchain) -> Result<(PathBuf, Vec<String>)> {
    let mut flags = vec!["-Clink-arg=-z".to_owned(), format!("-Clink-arg=max-page-size={PAGE_SIZE}")];
    if let Some(ndk) = ndk() {
        let clang = format!("toolchains/llvm/prebuilt/linux-x86_64/bin/{TARGET}{API_LEVEL}-clang");
        flags.push("-Clink-arg=-Wl,--no-undefined".to_owned());
        return Ok((ndk.join(clang), flags));
    }
    let stubs = Toolchain::build_dir().join("android-stubs");
    std::fs::create_dir_all(&stubs)?;
    let made_from = stubs.join("imports.txt");
    if host::read(&made_from).ok().as_deref() != Some(IMPORTS) {
        for (library, symbols) in imports() {
            make_stub(toolchain, &stubs.join(library), library, &symbols)?;
        }
        // Cargo does not know that the stubs went into these, and links again only if they are gone.
        for (build, library) in
            [dist::QUICK_PROFILE, "release"].iter().flat_map(|build| dist::LIBRARIES.map(|name| (build, name)))
        {
            let _ = std::fs::remove_file(Toolchain::build_dir().join(TARGET).join(build).join("deps").join(library));
        }
        host::write(&made_from, IMPORTS)?;
    }
    let mut unwind = toolchain.cargo_build();
    unwind.args(["--release", "--manifest-path", "xtask/android/unwind/Cargo.toml"]);
    unwind.env("CARGO_ENCODED_RUSTFLAGS", "-Cforce-unwind-tables=yes").run()?;
    std::fs::copy(Toolchain::build_dir().join(TARGET).join("release/libunwind.a"), stubs.join("libunwind.a"))?;

    flags.extend(["-Clinker-flavor=ld.lld".to_owned(), format!("-Lnative={}", stubs.display())]);
    Ok(("rust-lld".into(), flags))
}

/// A library that has the symbols and nothing behind them.
fn make_stub(toolchain: &Toolchain, path: &Path, name: &str, symbols: &[&str]) -> Result<()> {
    let labels: String = symbols.iter().map(|symbol| format!(".globl {symbol}\n{symbol}: ret\n")).collect();
    let (source, object) = (path.with_extension("rs"), path.with_extension("o"));
    host::write(&source, format!("#![no_std]\ncore::arch::global_asm!({labels:?});\n"))?;
    let mut rustc = Command::new(toolchain.rustc());
    rustc.args(["--target", TARGET, "--crate-type=lib", "--emit=obj", "-o"]).args([&object, &source]).run()?;
    let host_libraries = Command::new(toolchain.rustc()).args(["--print", "target-libdir"]).capture()?;
    let mut lld = Command::new(Path::new(host_libraries.trim()).with_file_name("bin/rust-lld"));
    lld.args(["-flavor", "gnu", "-shared", "-soname", name, "-o"]).args([path, &object]).run()
}

/// Fails unless the library needs only what Android has, can be loaded there, and exports only mgl's API.
pub fn check(library: &Path) -> Result<()> {
    let read = |what: &str| Command::new("readelf").args(["--wide", what]).arg(library).capture();
    let (imports, symbols) = (imports(), read("--dyn-syms")?);
    // The NDK's own start-up code and libunwind import more, and its linker has checked each name.
    let is_allowed = |symbol| ndk().is_some() || imports.values().any(|symbols| symbols.contains(&symbol));
    let mut faults = Vec::new();

    for segment in read("--segments")?.lines().filter(|line| line.trim_start().starts_with("LOAD")) {
        let alignment = u64::from_str_radix(segment.rsplit("0x").next().unwrap_or_default().trim(), 16)?;
        faults.extend((alignment < PAGE_SIZE).then(|| format!("a segment is aligned to only {alignment} bytes")));
    }
    let dynamic = read("--dynamic")?;
    for needed in
        dynamic.lines().filter(|line| line.contains("(NEEDED)")).filter_map(|line| line.split(['[', ']']).nth(1))
    {
        faults.extend((!imports.contains_key(needed)).then(|| format!("it needs {needed}")));
    }
    if dynamic.contains("STATIC_TLS") || read("--relocs")?.contains("_TLS") {
        faults.push(format!("it uses ELF thread-locals, which API level {API_LEVEL} lacks"));
    }
    for line in symbols.lines() {
        let [_, _, _, _, binding @ ("GLOBAL" | "WEAK"), _, section, symbol, ..] =
            line.split_whitespace().collect::<Vec<_>>()[..]
        else {
            continue;
        };
        let symbol = symbol.split('@').next().unwrap_or_default();
        if section != "UND" && !["gl", "egl", "mgl_"].iter().any(|prefix| symbol.starts_with(prefix)) {
            faults.push(format!("it exports {symbol}"));
        } else if section == "UND" && binding == "GLOBAL" && !is_allowed(symbol) {
            faults.push(format!("it imports {symbol}, which is not in xtask/android/imports.txt"));
        }
    }
    ensure!(faults.is_empty(), "{} is not fit for Android:\n{}", library.display(), faults.join("\n"));
    Ok(())
}
