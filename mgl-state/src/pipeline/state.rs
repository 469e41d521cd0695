//! The values of the fixed-function state, as the application set them.

use super::*;
use crate::texture::CompareFunc;

/// The most viewports.
pub const MAX_VIEWPORTS: usize = 16;
/// The most draw buffers.
pub const MAX_DRAW_BUFFERS: usize = 8;

/// How one draw buffer is blended. Each pair is for colour, then for alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct BufferBlend {
    pub source: [BlendFactor; 2],
    pub destination: [BlendFactor; 2],
    pub equation: [BlendEquation; 2],
}

/// The stencil test of one face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct StencilFace {
    pub compare: CompareFunc,
    pub reference: i32,
    pub read_mask: u32,
    pub write_mask: u32,
    /// When the stencil test fails, when the depth test fails, and when both pass.
    pub ops: [StencilOp; 3],
}

/// What the compatibility profile keeps of rasterisation and the fragment tests, which core's shaders carry out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LegacyRaster {
    /// The alpha test's comparison.
    pub alpha_compare: CompareFunc,
    /// The alpha test's reference, unclamped.
    pub alpha_reference: f32,
    /// Whether the shade model is `GL_FLAT`.
    pub flat_shading: bool,
    /// Whether back faces take the back colours because of fixed-function lighting.
    pub two_sided_lighting: bool,
    /// Whether the point size is the vertex stage's because of fixed-function attenuation.
    pub attenuated_points: bool,
    /// A bit for each texture coordinate set that a point sprite replaces.
    pub coord_replace: u8,
    /// The user clip planes in eye space.
    pub eye_clip_planes: [[f32; 4]; 8],
    /// The same planes in clip space.
    pub clip_space_clip_planes: [[f32; 4]; 8],
    /// The polygon stipple from the bottom row up, with the leftmost pixel in bit 31.
    pub polygon_stipple: [u32; 32],
}

impl Default for LegacyRaster {
    fn default() -> Self {
        Self {
            alpha_compare: CompareFunc::Always,
            alpha_reference: 0.0,
            flat_shading: false,
            two_sided_lighting: false,
            attenuated_points: false,
            coord_replace: 0,
            eye_clip_planes: [[0.0; 4]; 8],
            clip_space_clip_planes: [[0.0; 4]; 8],
            polygon_stipple: [u32::MAX; 32],
        }
    }
}

/// All of the fixed-function state. Pairs that belong to faces are front, then back.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct PipelineState {
    pub enabled: Enabled,
    pub restart_index: u32,
    pub patch_vertices: u32,
    pub patch_outer_level: [f32; 4],
    pub patch_inner_level: [f32; 2],
    pub provoking_vertex: ProvokingVertex,
    pub clip_origin: Origin,
    pub clip_depth: ClipDepth,
    /// x, y, width and height.
    pub viewports: [[f32; 4]; MAX_VIEWPORTS],
    pub depth_ranges: [[f64; 2]; MAX_VIEWPORTS],
    /// x, y, width and height.
    pub scissors: [[i32; 4]; MAX_VIEWPORTS],
    pub point_size: f32,
    pub point_fade_threshold: f32,
    pub point_origin: Origin,
    pub line_width: f32,
    pub cull_face: Face,
    pub front_face: Winding,
    pub polygon_modes: [PolygonMode; 2],
    /// Factor, units and clamp.
    pub polygon_offset: [f32; 3],
    pub sample_coverage: f32,
    pub sample_coverage_inverted: bool,
    pub sample_mask: u32,
    pub min_sample_shading: f32,
    pub stencil: [StencilFace; 2],
    pub depth_compare: CompareFunc,
    pub depth_write: bool,
    pub blend: [BufferBlend; MAX_DRAW_BUFFERS],
    pub blend_color: [f32; 4],
    pub logic_op: LogicOp,
    /// Red is bit 0.
    pub color_masks: [u8; MAX_DRAW_BUFFERS],
    /// By [`HintTarget::index`].
    pub hints: [HintMode; HintTarget::ALL.len()],
    /// By [`ClampTarget::index`].
    pub clamp: [ClampMode; ClampTarget::ALL.len()],
    pub legacy: LegacyRaster,
}

impl Default for PipelineState {
    fn default() -> Self {
        let stencil = StencilFace {
            compare: CompareFunc::Always,
            reference: 0,
            read_mask: u32::MAX,
            write_mask: u32::MAX,
            ops: [StencilOp::Keep; 3],
        };
        let blend = BufferBlend {
            source: [BlendFactor::One; 2],
            destination: [BlendFactor::Zero; 2],
            equation: [BlendEquation::Add; 2],
        };
        Self {
            enabled: Enabled::default(),
            restart_index: 0,
            patch_vertices: 3,
            patch_outer_level: [1.0; 4],
            patch_inner_level: [1.0; 2],
            provoking_vertex: ProvokingVertex::Last,
            clip_origin: Origin::LowerLeft,
            clip_depth: ClipDepth::NegativeOneToOne,
            viewports: [[0.0; 4]; MAX_VIEWPORTS],
            depth_ranges: [[0.0, 1.0]; MAX_VIEWPORTS],
            scissors: [[0; 4]; MAX_VIEWPORTS],
            point_size: 1.0,
            point_fade_threshold: 1.0,
            point_origin: Origin::UpperLeft,
            line_width: 1.0,
            cull_face: Face::Back,
            front_face: Winding::CounterClockwise,
            polygon_modes: [PolygonMode::Fill; 2],
            polygon_offset: [0.0; 3],
            sample_coverage: 1.0,
            sample_coverage_inverted: false,
            sample_mask: u32::MAX,
            min_sample_shading: 0.0,
            stencil: [stencil; 2],
            depth_compare: CompareFunc::Less,
            depth_write: true,
            blend: [blend; MAX_DRAW_BUFFERS],
            blend_color: [0.0; 4],
            logic_op: LogicOp::Copy,
            color_masks: [0xf; MAX_DRAW_BUFFERS],
            hints: [HintMode::DontCare; HintTarget::ALL.len()],
            clamp: [ClampMode::FixedOnly, ClampMode::Always, ClampMode::FixedOnly],
            legacy: LegacyRaster::default(),
        }
    }
}

impl PipelineState {
    /// The part of a framebuffer of this size that one viewport's scissor test lets through.
    pub fn scissored(&self, viewport: usize, width: u32, height: u32) -> mgl_hal::Rect {
        if self.enabled.scissor >> viewport & 1 == 0 {
            return mgl_hal::Rect { x: 0, y: 0, width, height };
        }
        let [x, y, w, h] = self.scissors[viewport].map(i64::from);
        let clip = |value: i64, limit: u32| value.clamp(0, limit.into()) as u32;
        let (left, bottom) = (clip(x, width), clip(y, height));
        mgl_hal::Rect { x: left, y: bottom, width: clip(x + w, width) - left, height: clip(y + h, height) - bottom }
    }
}
