//! Internal formats: what GL says of each, and how a device can store it.

mod classes;
mod internal;
mod query;
mod storage;
mod table;

pub use classes::*;
pub use internal::*;
pub use query::*;
pub use table::InternalFormat;
