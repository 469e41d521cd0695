//! Operands of the texture and image functions, each apart, however GLSL packs them into one vector.

use crate::ExprId;

/// Which texture function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureOp {
    /// Gives four components, or one float when it compares.
    Sample,
    Fetch,
    /// With the component to gather.
    Gather(u8),
    Size,
    QueryLod,
    Levels,
    Samples,
}

/// How the level is chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lod {
    /// Not given: from derivatives in a fragment shader's `Sample`, else the base level.
    Implicit,
    Bias(ExprId),
    /// A float for `Sample`; an int for `Fetch` and `Size`.
    Level(ExprId),
    Gradient(ExprId, ExprId),
}

/// A call of a texture function.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub op: TextureOp,
    pub sampler: ExprId,
    /// The position and then the layer (none for `QueryLod`), and nothing else. Absent for size and count queries.
    pub coordinate: Option<ExprId>,
    /// What `textureProj` divides the coordinate and the reference by.
    pub projector: Option<ExprId>,
    /// The reference of a shadow sampler.
    pub compare: Option<ExprId>,
    pub lod: Lod,
    /// Constant or not; an `ivec2[4]` for `textureGatherOffsets`.
    pub offset: Option<ExprId>,
    pub sample: Option<ExprId>,
}

impl Texture {
    /// A call with no optional operand.
    pub fn new(op: TextureOp, sampler: ExprId, coordinate: Option<ExprId>) -> Self {
        Self { op, sampler, coordinate, projector: None, compare: None, lod: Lod::Implicit, offset: None, sample: None }
    }
}

/// One texel of an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texel {
    pub image: ExprId,
    /// Signed integers, as `imageLoad` takes them.
    pub coordinate: ExprId,
    pub sample: Option<ExprId>,
}
