//! Shaders and programs, from source to the device.
//!
//! A [`Compilation`] is one compile of one shader. A link takes a snapshot of compilations and has two phases, each a
//! [`Task`] for the workers: the first gives an [`Executable`] with its reflection, which is all that queries wait
//! for; the second writes and compiles the default [`Variant`], which draws wait for too. Each step looks in the disk
//! cache first, so a warm start parses no GLSL.

mod cache;
mod compilation;
mod device;
mod dump;
mod executable;
mod objects;
mod preload;
mod recipe;
mod state;
mod translator;
mod variant;
mod variants;
mod workers;

pub(crate) use compilation::Compilation;
pub(crate) use device::{DevicePrograms, InternalProgram};
pub(crate) use executable::{Executable, Link};
pub(crate) use objects::{Held, ProgramData, ProgramObject, ShaderContents, ShaderData, ShaderObject, ShaderOrProgram};
pub(crate) use recipe::{Recipe, ShaderCode, ShaderInput};
pub(crate) use state::{ActiveStages, PipelineObject, ProgramState, check_pipeline, check_samplers};
pub(crate) use variant::Variant;
pub(crate) use variants::{StageSummary, Variants};
