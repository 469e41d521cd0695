//! What the fuzz targets do with an input. `docs/fuzzing.md` says how to run them.
//!
//! The modules know nothing of libFuzzer, so that the ordinary tests can include them and run a few hundred inputs.

pub mod shaders;

/// Makes a program of a [`Target`](shaders::Target). Half of the mutations are its own, and half are libFuzzer's.
#[macro_export]
macro_rules! fuzz {
    ($target:expr) => {
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            ($target.run)(input);
        });
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
            if seed % 2 == 0 {
                return libfuzzer_sys::fuzzer_mutate(data, size, most);
            }
            let mut mutant = ($target.mutate)(&mut fastrand::Rng::with_seed(seed.into()), &data[..size]);
            mutant.truncate(most);
            data[..mutant.len()].copy_from_slice(&mutant);
            mutant.len()
        });
    };
}
