//! What the tests of every backend need to drive the seam: a queue with a small target, shorthand for descriptions,
//! and a window. Shaders and the opening of devices differ, so each backend's tests add those.

mod desktop;
mod rig;
mod shorthand;

pub use desktop::Desktop;
pub use rig::Rig;
pub use shorthand::*;
