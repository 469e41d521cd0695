//! The seam of mgl: what a backend must do, and the table that carries it across a library boundary.
//!
//! A backend knows its device and nothing of GL. It implements [`Backend`], which finds adapters; [`Device`], whose
//! resources every thread shares; and [`Queue`], which runs one context's commands in order.
//!
//! # What a backend may assume
//! Core has validated every call: handles are live, ranges lie inside their objects, and nothing needs a feature or
//! format that [`Capabilities`] does not offer.
//!
//! # What a backend must provide
//! - Commands on one queue behave as if each finished before the next began. Only shader stores, and sampling a
//!   current target, need [`Queue::barrier`]. Between queues, a [`Fence`] orders them.
//! - A destroyed object stays alive until the commands that use it have finished.
//! - Row 0 of every image is the bottom row, at clip y = -1. Rendering never flips; presentation does. Winding is
//!   measured with y pointing up.
//!
//! Every structure is `repr(C)` plain data and grows only at its end, where zero must mean "as before". So build one
//! from another, or with `..Default::default()`, and end a pattern with `..`. [`plugin`] carries the traits across a
//! library boundary.

mod capabilities;
mod checking;
mod command;
mod error;
mod format;
mod handle;
mod heap;
mod limits;
mod masking;
pub mod plugin;
mod profile;
mod program;
mod resource;
mod slice;
mod state;
mod table;
mod thread;
mod traits;

pub use capabilities::*;
pub use checking::checked;
pub use command::*;
pub use error::*;
pub use format::*;
pub use handle::*;
#[doc(hidden)]
pub use heap::keep_freed_heap;
pub use limits::*;
pub use profile::DeviceProfile;
pub use program::*;
pub use resource::*;
pub use slice::*;
pub use state::*;
pub use table::*;
#[doc(hidden)]
pub use thread::thread_pointer;
pub use traits::*;
