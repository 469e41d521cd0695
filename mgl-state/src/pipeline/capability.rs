//! What `glEnable` switches.

use crate::gl_enum;

gl_enum! {
    /// A switch of `glEnable` and `glDisable`.
    pub enum Capability {
        ClipDistance0 = CLIP_DISTANCE0,
        ClipDistance1 = CLIP_DISTANCE1,
        ClipDistance2 = CLIP_DISTANCE2,
        ClipDistance3 = CLIP_DISTANCE3,
        ClipDistance4 = CLIP_DISTANCE4,
        ClipDistance5 = CLIP_DISTANCE5,
        ClipDistance6 = CLIP_DISTANCE6,
        ClipDistance7 = CLIP_DISTANCE7,
        Blend = BLEND,
        ColorLogicOp = COLOR_LOGIC_OP,
        CullFace = CULL_FACE,
        DebugOutput = DEBUG_OUTPUT,
        DebugOutputSynchronous = DEBUG_OUTPUT_SYNCHRONOUS,
        DepthClamp = DEPTH_CLAMP,
        DepthTest = DEPTH_TEST,
        Dither = DITHER,
        FramebufferSrgb = FRAMEBUFFER_SRGB,
        LineSmooth = LINE_SMOOTH,
        Multisample = MULTISAMPLE,
        PolygonOffsetFill = POLYGON_OFFSET_FILL,
        PolygonOffsetLine = POLYGON_OFFSET_LINE,
        PolygonOffsetPoint = POLYGON_OFFSET_POINT,
        PolygonSmooth = POLYGON_SMOOTH,
        PrimitiveRestart = PRIMITIVE_RESTART,
        PrimitiveRestartFixedIndex = PRIMITIVE_RESTART_FIXED_INDEX,
        ProgramPointSize = PROGRAM_POINT_SIZE,
        RasterizerDiscard = RASTERIZER_DISCARD,
        SampleAlphaToCoverage = SAMPLE_ALPHA_TO_COVERAGE,
        SampleAlphaToOne = SAMPLE_ALPHA_TO_ONE,
        SampleCoverage = SAMPLE_COVERAGE,
        SampleMask = SAMPLE_MASK,
        SampleShading = SAMPLE_SHADING,
        ScissorTest = SCISSOR_TEST,
        StencilTest = STENCIL_TEST,
        TextureCubeMapSeamless = TEXTURE_CUBE_MAP_SEAMLESS,
        AlphaTest = ALPHA_TEST,
        PointSmooth = POINT_SMOOTH,
        PointSprite = POINT_SPRITE,
        PolygonStipple = POLYGON_STIPPLE,
        VertexProgramTwoSide = VERTEX_PROGRAM_TWO_SIDE,
    }
}

#[doc(hidden)]
impl Capability {
    /// Whether only the compatibility profile has it.
    pub const fn is_legacy(self) -> bool {
        self.index() >= Self::AlphaTest.index()
    }
}

/// The capabilities that are enabled. Blending and scissoring have a bit for each draw buffer and viewport.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Enabled {
    switches: u64,
    /// A bit for each draw buffer that blends.
    pub blend: u32,
    /// A bit for each viewport that is scissored.
    pub scissor: u32,
}

impl Default for Enabled {
    fn default() -> Self {
        Self { switches: 1 << Capability::Dither.index() | 1 << Capability::Multisample.index(), blend: 0, scissor: 0 }
    }
}

impl Enabled {
    /// Whether a capability is enabled; for one with an index, at index 0.
    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        match capability {
            Capability::Blend => self.blend & 1 != 0,
            Capability::ScissorTest => self.scissor & 1 != 0,
            _ => self.switches >> capability.index() & 1 != 0,
        }
    }

    /// Switches a capability at every index, and tells whether that changed anything.
    #[inline]
    pub fn set(&mut self, capability: Capability, enabled: bool) -> bool {
        let (before, all) = (*self, if enabled { u32::MAX } else { 0 });
        match capability {
            Capability::Blend => self.blend = all,
            Capability::ScissorTest => self.scissor = all,
            _ => self.switches = self.switches & !(1 << capability.index()) | u64::from(enabled) << capability.index(),
        }
        before != *self
    }

    /// A bit for each clip distance that is enabled.
    pub fn clip_distances(&self) -> u8 {
        self.switches as u8
    }
}
