//! Inputs and outputs become what both Vulkan and ESSL accept: built-ins that they have, and 32-bit vectors at
//! locations that match exactly from stage to stage.
//!
//! A stage's outputs first become private variables and a list of [`Outputs`], formulas that later passes may change
//! or add to. Only when the next stage's code is final is it known what that stage reads; then [`wiring`] packs just
//! that, and [`emit`] stores it wherever a vertex is complete.

pub mod attributes;
mod capture;
pub mod colors;
pub mod emit;
pub mod fragment_inputs;
pub mod fragment_tests;
pub mod made_up;
mod merge;
mod one_sample;
pub mod outputs;
pub mod rasterizer;
pub mod reassembly;
pub mod sample_counter;
pub mod system_values;
pub mod varyings;
pub mod wiring;

use mgl_ir::{Builder, BuiltIn, ExprId, Member, Qualifiers, Storage, Type, Variable};

pub use self::outputs::Outputs;

/// An input that an earlier stage computes for a lowering. Its name is no GLSL identifier, so it meets no user's.
fn extra_input(b: &Builder, name: &str, ty: Type) -> ExprId {
    let found = b.module().globals_in(Storage::Input).find(|(_, input)| &*input.name == name).map(|(id, _)| id);
    b.var(found.unwrap_or_else(|| b.add_variable(Variable::new(name, ty, Storage::Input))))
}

/// The device's `gl_in` or `gl_out`, which holds only the position.
fn per_vertex_block(storage: Storage, vertices: u32) -> Variable {
    let qualifiers = Qualifiers { builtin: Some(BuiltIn::Position), ..Qualifiers::default() };
    let block = Type::block("gl_PerVertex", vec![Member { qualifiers, ..Member::new("gl_Position", Type::VEC4) }]);
    Variable::new(if storage == Storage::Input { "gl_in" } else { "gl_out" }, Type::array(block, vertices), storage)
}

/// Whether a built-in is carried from stage to stage like any varying.
fn is_carried(builtin: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(builtin, Position | PointSize | ClipDistance | CullDistance | ClipVertex | Layer | ViewportIndex)
        || matches!(
            builtin,
            FrontColor | BackColor | FrontSecondaryColor | BackSecondaryColor | TexCoord | FogFragCoord
        )
}
