//! What the fuzz targets do with an input. `docs/fuzzing.md` says how to run them.
//!
//! The library knows nothing of libFuzzer, so the ordinary tests can run a few hundred inputs of each target.

mod calls;
mod device;
mod panics;
mod shaders;
mod stored;

pub use panics::Panic;

/// One kind of input, and what is done with it.
pub struct Target {
    pub name: &'static str,
    /// Panics if mgl mishandles the input, and says whether the input was valid to the end.
    run: fn(&[u8]) -> bool,
    /// Inputs that are valid.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Changes an input in a way that often leaves it valid.
    pub mutate: fn(&mut fastrand::Rng, &[u8]) -> Vec<u8>,
    /// Whether changing bytes at random is of use too.
    pub takes_any_bytes: bool,
}

pub static TARGETS: [Target; 6] =
    [shaders::PREPROCESSOR, shaders::GLSL, shaders::SPIRV, stored::BINARY, stored::CACHE, calls::CALLS];

impl Target {
    pub fn named(name: &str) -> Option<&'static Self> {
        TARGETS.iter().find(|target| target.name == name)
    }

    /// Says whether the input was valid to the end, or gives the first panic, even one that mgl caught.
    pub fn run(&self, input: &[u8]) -> Result<bool, Panic> {
        panics::watch(|| (self.run)(input))
    }

    /// Drops all the lines that are not needed for this panic.
    pub fn shrink(&self, input: &[u8], panic: &Panic) -> Vec<u8> {
        let mut lines: Vec<_> = input.split_inclusive(|&byte| byte == b'\n').collect();
        for index in (0..lines.len()).rev() {
            let line = lines.remove(index);
            if !self.run(&lines.concat()).is_err_and(|other| other.place == panic.place) {
                lines.insert(index, line);
            }
        }
        lines.concat()
    }
}
