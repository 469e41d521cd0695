//! Finding backends, and choosing an adapter among theirs.

mod choice;
mod discovery;
mod exit;
#[cfg(all(test, feature = "vulkan", feature = "gles"))]
mod fault_tests;
#[cfg(all(test, feature = "vulkan", feature = "gles"))]
mod tests;

pub(crate) use choice::open_best;
pub(crate) use discovery::{Candidate, candidates, own_file};
pub(crate) use exit::at_exit;
