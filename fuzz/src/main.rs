//! Runs the target that `FUZZ_TARGET` names under libFuzzer.
//!
//! A panic does not end the run. The first input to reach each place is shrunk and saved in `findings/`, so one run
//! finds many faults. A crash, a hang or a huge allocation does end it, and libFuzzer saves that input.
#![no_main]

use std::alloc::{GlobalAlloc, Layout, System};
use std::path::Path;
use std::sync::LazyLock;

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};
use mgl_fuzz::{Panic, TARGETS, Target};

/// No input justifies one allocation of more than this.
const LARGEST_ALLOCATION: usize = 256 << 20;

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let named = std::env::var("FUZZ_TARGET").ok().and_then(|name| Target::named(&name));
    named.unwrap_or_else(|| panic!("FUZZ_TARGET must be one of {:?}", TARGETS.each_ref().map(|target| target.name)))
});

fn write(path: &Path, bytes: &[u8]) {
    let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, bytes));
    written.unwrap_or_else(|error| panic!("could not write {}: {error}", path.display()));
}

fn report(input: &[u8], panic: &Panic) {
    let path = Path::new("findings").join(format!("{}-{}", TARGET.name, panic.place.replace('/', "-")));
    if !path.exists() {
        write(&path, &TARGET.shrink(input, panic));
        eprintln!("finding: {}: {}", path.display(), panic.message);
    }
}

fuzz_target!(
    init: {
        // libfuzzer-sys has set a hook that aborts.
        drop(std::panic::take_hook());
        for (index, seed) in (TARGET.seeds)().iter().enumerate() {
            write(Path::new(&format!("corpus/{}/seed-{index}", TARGET.name)), seed);
        }
    },
    |input: &[u8]| -> Corpus {
        TARGET.run(input).inspect_err(|panic| report(input, panic)).map_or(Corpus::Reject, |_| Corpus::Keep)
    }
);

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    if TARGET.takes_any_bytes && seed.is_multiple_of(3) {
        return fuzzer_mutate(data, size, most);
    }
    let mut mutant = (TARGET.mutate)(&mut fastrand::Rng::with_seed(seed.into()), &data[..size]);
    mutant.truncate(most);
    data[..mutant.len()].copy_from_slice(&mutant);
    mutant.len()
});

/// Refuses huge allocations, as a phone would. Code that is ready for that goes on, and other code aborts.
struct Frugal;

#[global_allocator]
static ALLOCATOR: Frugal = Frugal;

// SAFETY: it is the system's allocator, and any allocation may fail.
unsafe impl GlobalAlloc for Frugal {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        if layout.size() > LARGEST_ALLOCATION { std::ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(address, layout) }
    }
}
