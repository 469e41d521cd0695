//! The fixed-function state (GL 4.6 §13 to §17).

pub use mgl_state::pipeline::{
    BlendEquation, BlendFactor, Capability, ClampMode, ClampTarget, ClipDepth, Face, HintMode, HintTarget, LogicOp,
    Origin, PolygonMode, ProvokingVertex, StencilOp, Winding,
};
pub use mgl_state::texture::CompareFunc;

use super::Sealed;
use crate::Result;

/// The fixed-function state (GL 4.6 §13 to §17). Where a method takes an optional draw buffer, `None` means all.
pub trait FixedFunction: Sealed {
    /// Turns a capability on.
    fn enable(&mut self, capability: Capability) -> Result<()>;
    /// Turns a capability off.
    fn disable(&mut self, capability: Capability) -> Result<()>;
    /// Whether a capability is on.
    fn is_enabled(&self, capability: Capability) -> Result<bool>;
    /// Switches blending for one draw buffer, or the scissor test for one viewport.
    fn set_enabled_indexed(&mut self, capability: Capability, index: u32, enabled: bool) -> Result<()>;
    /// Whether one draw buffer blends, or one viewport is scissored.
    fn is_enabled_indexed(&self, capability: Capability, index: u32) -> Result<bool>;
    /// Records a preference.
    fn hint(&mut self, target: HintTarget, mode: HintMode) -> Result<()>;

    /// Sets the index that restarts a primitive.
    fn primitive_restart_index(&mut self, index: u32);
    /// Sets how many vertices each patch has.
    fn patch_vertices(&mut self, count: u32) -> Result<()>;
    /// Sets the outer tessellation levels that apply without a control shader.
    fn patch_default_outer_levels(&mut self, levels: [f32; 4]);
    /// Sets the inner tessellation levels that apply without a control shader.
    fn patch_default_inner_levels(&mut self, levels: [f32; 2]);
    /// Chooses the vertex that gives a primitive its flat values.
    fn provoking_vertex(&mut self, convention: ProvokingVertex);
    /// Sets how clip coordinates map to the window.
    fn clip_control(&mut self, origin: Origin, depth: ClipDepth);

    /// Sets every viewport.
    fn viewport(&mut self, x: i32, y: i32, width: u32, height: u32) -> Result<()>;
    /// Sets consecutive viewports to x, y, width and height.
    fn viewport_array(&mut self, first: u32, viewports: &[[f32; 4]]) -> Result<()>;
    /// Sets every viewport's depth range.
    fn depth_range(&mut self, near: f64, far: f64);
    /// Sets consecutive viewports' depth ranges.
    fn depth_range_array(&mut self, first: u32, ranges: &[[f64; 2]]) -> Result<()>;
    /// Sets every viewport's scissor box.
    fn scissor(&mut self, x: i32, y: i32, width: u32, height: u32) -> Result<()>;
    /// Sets consecutive scissor boxes to x, y, width and height.
    fn scissor_array(&mut self, first: u32, boxes: &[[i32; 4]]) -> Result<()>;

    /// Sets the size of points, unless the program sets it.
    fn point_size(&mut self, size: f32) -> Result<()>;
    /// `glPointParameter*`.
    fn point_parameter(&mut self, name: u32, value: f32) -> Result<()>;
    /// Sets the width of lines.
    fn line_width(&mut self, width: f32) -> Result<()>;
    /// Chooses the faces that are culled.
    fn cull_face(&mut self, face: Face);
    /// Chooses the winding that faces front.
    fn front_face(&mut self, winding: Winding);
    /// Chooses how polygons are rasterised. The core profile sets both faces at once.
    fn polygon_mode(&mut self, face: Face, mode: PolygonMode) -> Result<()>;
    /// Sets the depth offset of polygons.
    fn polygon_offset(&mut self, factor: f32, units: f32);
    /// Sets the depth offset of polygons, and its bound.
    fn polygon_offset_clamp(&mut self, factor: f32, units: f32, clamp: f32);
    /// Sets the share of samples that `GL_SAMPLE_COVERAGE` keeps.
    fn sample_coverage(&mut self, value: f32, invert: bool);
    /// Sets the samples that `GL_SAMPLE_MASK` keeps.
    fn sample_mask(&mut self, word: u32, mask: u32) -> Result<()>;
    /// Sets the share of samples that `GL_SAMPLE_SHADING` shades one by one.
    fn min_sample_shading(&mut self, value: f32);

    /// Sets the stencil comparison.
    fn stencil_func_separate(&mut self, face: Face, compare: CompareFunc, reference: i32, mask: u32);
    /// Sets what happens to stencil when its test fails, when the depth test fails, and when both pass.
    fn stencil_op_separate(&mut self, face: Face, fail: StencilOp, depth_fail: StencilOp, pass: StencilOp);
    /// Chooses the stencil bits that are written.
    fn stencil_mask_separate(&mut self, face: Face, mask: u32);
    /// Sets the depth comparison.
    fn depth_func(&mut self, compare: CompareFunc);
    /// Chooses whether depth is written.
    fn depth_mask(&mut self, write: bool);

    /// Sets the weights of all channels in all draw buffers.
    fn blend_func(&mut self, source: BlendFactor, destination: BlendFactor);
    /// Sets the weights of colour and of alpha.
    fn blend_func_separate(
        &mut self,
        buffer: Option<u32>,
        source_color: BlendFactor,
        destination_color: BlendFactor,
        source_alpha: BlendFactor,
        destination_alpha: BlendFactor,
    ) -> Result<()>;
    /// Sets how colour and alpha are combined.
    fn blend_equation_separate(
        &mut self,
        buffer: Option<u32>,
        color: BlendEquation,
        alpha: BlendEquation,
    ) -> Result<()>;
    /// Sets the constant colour.
    fn blend_color(&mut self, color: [f32; 4]);
    /// Sets the operation of `GL_COLOR_LOGIC_OP`.
    fn logic_op(&mut self, op: LogicOp);
    /// Chooses the channels that are written.
    fn color_mask(&mut self, buffer: Option<u32>, mask: [bool; 4]) -> Result<()>;
    /// Chooses when colours are clamped.
    fn clamp_color(&mut self, target: ClampTarget, mode: ClampMode) -> Result<()>;
}
