//! The public traits, one for each chapter of the specification, and their types.

mod buffers;
mod debug;
mod draws;
mod feedback;
mod fixed_function;
mod handles;
mod images;
mod programs;
mod queries;
mod state;
mod uniforms;
mod value;
mod vertex_arrays;

pub use buffers::*;
pub use debug::*;
pub use draws::*;
pub use feedback::*;
pub use fixed_function::*;
pub use handles::*;
pub use images::*;
pub use programs::*;
pub use queries::*;
pub use state::*;
pub use uniforms::*;
pub use value::*;
pub use vertex_arrays::*;

mod sealed {
    /// Keeps other crates from implementing the traits, so that methods can be added.
    pub trait Sealed {}

    impl Sealed for crate::Context {}
}

pub(crate) use sealed::Sealed;

/// All of OpenGL 4.6's core profile. [`Context`](crate::Context) implements it, and it works as `dyn Gl`.
///
/// Methods are named after their GL commands, and name the object that they work on. Where GL also has a command for
/// the object that is bound, get that from the `bound_*` method.
///
/// # Errors
/// A method fails with the code that its chapter of the specification gives, and a sentence that names the cause; it has
/// then changed nothing. Any may fail with [`OutOfMemory`](crate::ErrorCode::OutOfMemory) or
/// [`ContextLost`](crate::ErrorCode::ContextLost). None panics.
pub trait Gl:
    std::fmt::Debug
    + Buffers
    + VertexArrays
    + Shaders
    + Programs
    + ProgramPipelines
    + Uniforms
    + Images
    + FixedFunction
    + Draws
    + Feedback
    + Queries
    + Synchronization
    + State
    + DebugOutput
{
}
