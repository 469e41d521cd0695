//! Counts a GL's own instructions and allocations, which a software driver's cost and a busy machine cannot blur.
//!
//! Its own are those that run in its libraries, on any thread, and in whatever they call that is not the driver: libc,
//! and code that they generated. What the driver calls is the driver's.

use super::sample::Sample;
use crate::host::{self, file_name};
use anyhow::Result;
use std::ffi::OsString;

/// How the names start of the libraries of mgl and of Zink.
const LAYERS: [&str; 2] = ["libmgl", "libgallium"];
/// Parts of the names of the drivers' libraries, and of the loaders in front of them.
const DRIVERS: [&str; 8] =
    ["libvulkan", "libVkLayer", "vulkan_probe", "_dri.so", "libglapi", "libEGL", "libGLdispatch", "nvidia"];
const ALLOCATORS: [&str; 6] = ["malloc", "calloc", "realloc", "posix_memalign", "aligned_alloc", "operator new"];
/// Callgrind counts each byte of a `rep movsb` as an instruction, so glibc is told to copy and fill with vectors.
const NO_REPEATS: &str =
    "GLIBC_TUNABLES=glibc.cpu.x86_rep_movsb_threshold=0x7fffffff:glibc.cpu.x86_rep_stosb_threshold=0x7fffffff";

/// Runs a program under the words that `run` is given, and gives each row's `instructions` and `allocations`, with its
/// `count` and `frames`. The profiles stay in `target/bench/callgrind`, numbered by row.
pub fn profile(name: &str, run: impl FnOnce(&[OsString]) -> Result<Vec<Sample>>) -> Result<Vec<Sample>> {
    let folder = host::target_dir().join("bench/callgrind").join(name);
    host::fresh_folder(&folder)?;
    let last = folder.join("row");
    let options =
        ["env", NO_REPEATS, "valgrind", "--quiet", "--tool=callgrind", "--instr-atstart=no", "--compress-strings=no"];
    let file = OsString::from_iter(["--callgrind-out-file=".as_ref(), last.as_os_str()]);
    let samples = run(&Vec::from_iter(options.map(OsString::from).into_iter().chain([file])))?;
    let path = |number: usize| last.with_extension(number.to_string());
    if !samples.is_empty() && !path(samples.len()).exists() {
        std::fs::rename(&last, path(samples.len()))?;
    }
    let count = |(sample, number): (&Sample, usize)| {
        let [instructions, allocations] = own_cost(&host::read(&path(number))?).map(|count| count as f64);
        let kept = ["count", "frames"].map(|name| (name, sample.get(name)));
        Ok(Sample::new(
            &sample.row,
            [("instructions", instructions), ("allocations", allocations)].into_iter().chain(kept),
        ))
    };
    samples.iter().zip(1..).map(count).collect()
}

pub fn is_layer(library: &str) -> bool {
    LAYERS.iter().any(|start| library.starts_with(start))
}

/// The instructions, and the allocations.
fn own_cost(profile: &str) -> [u64; 2] {
    let (mut instructions, mut allocations) = (0, 0);
    let (mut library, mut called_library, mut called_function, mut is_call) = ("", None, "", false);
    let word = |line: &str, index| line.split(' ').nth(index).and_then(|word| word.parse::<u64>().ok()).unwrap_or(0);
    for line in profile.lines() {
        match line.split_once('=') {
            Some(("ob", path)) => library = file_name(path),
            Some(("cob", path)) => called_library = Some(file_name(path)),
            Some(("cfn", name)) => called_function = name,
            Some(("calls", count)) => {
                is_call = true;
                let allocates = ALLOCATORS.iter().any(|name| called_function.starts_with(name));
                allocations += if allocates && is_layer(library) { word(count, 0) } else { 0 };
            }
            // A position and its cost, which after `calls` is all that the callee did.
            None if line.starts_with(|first: char| first.is_ascii_digit() || "+-*".contains(first)) => {
                let callee = std::mem::take(&mut is_call).then(|| called_library.take().unwrap_or(library));
                let is_helper = |callee: &str| !is_layer(callee) && !DRIVERS.iter().any(|part| callee.contains(part));
                instructions += if is_layer(library) && callee.is_none_or(is_helper) { word(line, 1) } else { 0 };
            }
            _ => {}
        }
    }
    [instructions, allocations]
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_layer_pays_for_what_it_calls_except_the_driver() {
        let profile = "\
            ob=/a/libmgl.so\nfn=f\n0 1\ncob=/b/libc.so.6\ncfn=malloc\ncalls=3 0\n0 20\n+2 300\n\
            cfn=g\ncalls=1 0\n0 99999\ncob=/b/libvulkan_lvp.so\ncfn=draw\ncalls=1 0\n0 99999\nfn=g\n0 4000\n\
            ob=/b/libvulkan_lvp.so\nfn=draw\n0 99999\ncob=/b/libc.so.6\ncfn=malloc\ncalls=50 0\n0 99999\n\
            ob=/b/libc.so.6\nfn=malloc\n0 99999\n";
        assert_eq!(super::own_cost(profile), [4321, 3]);
    }
}
