//! Finding backends, and choosing an adapter among theirs.

mod choice;
mod discovery;

pub(crate) use choice::open_best;
pub(crate) use discovery::own_file;
