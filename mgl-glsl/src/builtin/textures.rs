//! The texture functions (GLSL 4.60 §8.9).
//!
//! There are well over a thousand overloads, but they follow from a few rules: the name says which operands a call has,
//! and the sampler's type how large each is.

use mgl_ir::ScalarKind::{Float, Int};
use mgl_ir::{Dimension, ImageType, Stage, TextureOp, Type};
use smallvec::SmallVec;

use super::types;
use crate::Extensions;
use crate::dialect::*;

pub const SAMPLES: Gate = gate!(450, NEVER, ARB_shader_texture_image_samples);
const GATHER: Gate = gate!(400, 310, ARB_texture_gather, ARB_gpu_shader5);
const GATHER_COMPONENT: Gate = gate!(400, 310, ARB_gpu_shader5);
const TEXTURE_LOD: Gate = gate!(NEVER, NEVER, ARB_shader_texture_lod);

/// How a function's name says that the level is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Implicit,
    Lod,
    Gradient,
}

/// What a texture function's name says.
#[derive(Clone, Copy, Debug)]
pub struct TextureFunction {
    pub op: TextureOp,
    pub projects: bool,
    level: Level,
    /// How many offsets it takes: none, one or four.
    offsets: u8,
    /// The only shape of sampler that it takes, if its name says, as `texture2D` does.
    pub legacy: Option<ImageType>,
    gate: Gate,
}

/// What an argument after the sampler is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The position, with whatever else is packed into it.
    Coordinate,
    Compare,
    Bias,
    Level,
    GradientX,
    GradientY,
    Offset,
    Sample,
    Component,
}

/// The parameters of one overload, after the sampler.
pub struct Signature {
    pub parameters: SmallVec<[(Role, Type); 4]>,
    pub gate: Gate,
}

fn take(name: &mut &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).map(|rest| *name = rest).is_some()
}

impl TextureFunction {
    fn plain(op: TextureOp, gate: Gate) -> Self {
        Self { op, projects: false, level: Level::Implicit, offsets: 0, legacy: None, gate }
    }

    pub fn named(name: &str) -> Option<Self> {
        let plain = Self::plain;
        Some(match name {
            "textureQueryLod" => plain(TextureOp::QueryLod, gate!(400, NEVER, ARB_texture_query_lod)),
            "textureQueryLOD" => plain(TextureOp::QueryLod, gate!(NEVER, NEVER, ARB_texture_query_lod)),
            "textureQueryLevels" => plain(TextureOp::Levels, gate!(430, NEVER, ARB_texture_query_levels)),
            "textureSamples" => plain(TextureOp::Samples, SAMPLES),
            "textureGather" => plain(TextureOp::Gather(0), GATHER),
            "textureGatherOffset" => Self { offsets: 1, ..plain(TextureOp::Gather(0), GATHER) },
            "textureGatherOffsets" => Self { offsets: 4, ..plain(TextureOp::Gather(0), GPU_SHADER_5) },
            _ => return Self::composed(name),
        })
    }

    /// A stem, perhaps a shape, and then any of `Proj`, `Lod`, `Grad`, `Offset` and `ARB`.
    fn composed(mut name: &str) -> Option<Self> {
        use TextureOp::{Fetch, Sample, Size};
        let stems = [("textureSize", Size), ("texelFetch", Fetch), ("texture", Sample), ("shadow", Sample)];
        let (stem, op) = stems.into_iter().find(|(stem, _)| take(&mut name, stem))?;
        let shadow = stem == "shadow";
        let shapes = ["1DArray", "2DArray", "2DRect", "1D", "2D", "3D", "Cube", "Buffer"];
        let shape = shapes.into_iter().find(|shape| take(&mut name, shape));
        let legacy = shape.and_then(|shape| types::shape(Float, shape)).map(|image| ImageType { shadow, ..image });
        let projects = op == Sample && take(&mut name, "Proj");
        let levels = [("Lod", Level::Lod), ("Grad", Level::Gradient)];
        let level = levels.into_iter().find(|(word, _)| op == Sample && take(&mut name, word));
        let level = level.map_or(Level::Implicit, |(_, level)| level);
        let offsets = u8::from(op != Size && take(&mut name, "Offset"));
        let is_original =
            |image: ImageType| op == Sample && offsets == 0 && !(shadow && image.dimension == Dimension::Cube);
        let gate = match (legacy, name) {
            (None, "") if !shadow => GLSL_130,
            (Some(image), "ARB") if is_original(image) && level == Level::Gradient && !image.arrayed => TEXTURE_LOD,
            (Some(image), "") if !is_original(image) || level == Level::Gradient => GPU_SHADER_4,
            (Some(image), "") if image.arrayed => gate!(NEVER, NEVER, EXT_texture_array, EXT_gpu_shader4),
            (Some(_), "") => ALWAYS,
            _ => return None,
        };
        Some(Self { op, projects, level, offsets, legacy, gate })
    }

    /// The versions in which a stage has a function of this name.
    pub fn gate(&self, stage: Stage) -> Gate {
        match self.op {
            TextureOp::QueryLod if stage != Stage::Fragment => gate!(NEVER, NEVER),
            _ if self.gate == ALWAYS && self.level == Level::Lod && stage != Stage::Vertex => {
                gate!(130, NEVER, ARB_shader_texture_lod, EXT_gpu_shader4)
            }
            // The extensions that add samplers add their functions too.
            _ if self.gate == GLSL_130 && !self.projects && self.offsets == 0 => {
                Gate { extensions: Extensions::ARB_texture_cube_map_array, ..GLSL_130 }
            }
            _ => self.gate,
        }
    }

    /// The overload for a sampler, if there is one. `given` is the number of arguments after the sampler, and `width`
    /// the number of components in the first of them.
    pub fn signature(&self, image: ImageType, given: usize, width: u8) -> Option<Signature> {
        if self.legacy.is_some_and(|only| ImageType { kind: image.kind, ..only } != image) {
            return None;
        }
        let is_filtered = !image.multisampled && image.dimension != Dimension::Buffer;
        let has_levels = is_filtered && image.dimension != Dimension::Rect;
        let gate = if self.legacy.is_some() && image.kind != Float { GPU_SHADER_4 } else { ALWAYS };
        let mut signature = Signature { parameters: SmallVec::new(), gate };
        let parameters = &mut signature.parameters;
        match self.op {
            TextureOp::Size if has_levels => parameters.push((Role::Level, Type::INT)),
            TextureOp::Size => {}
            TextureOp::Levels if has_levels => {}
            TextureOp::Samples if image.multisampled => {}
            TextureOp::QueryLod if has_levels => {
                parameters.push((Role::Coordinate, Type::vector(Float, image.position_components())));
            }
            TextureOp::Fetch if !image.shadow && image.dimension != Dimension::Cube => {
                parameters.push((Role::Coordinate, Type::vector(Int, image.coordinate_components())));
                parameters.extend(has_levels.then_some((Role::Level, Type::INT)));
                parameters.extend(image.multisampled.then_some((Role::Sample, Type::INT)));
            }
            TextureOp::Gather(_) if is_filtered && !matches!(image.dimension, Dimension::D1 | Dimension::D3) => {
                parameters.push((Role::Coordinate, Type::vector(Float, image.coordinate_components())));
                parameters.extend(image.shadow.then_some((Role::Compare, Type::FLOAT)));
            }
            TextureOp::Sample if is_filtered => *parameters = self.sampling_parameters(image, width)?,
            _ => return None,
        }
        if self.offsets > 0 {
            if !is_filtered || image.dimension == Dimension::Cube {
                return None;
            }
            let offset = Type::vector(Int, image.position_components());
            parameters.push((Role::Offset, if self.offsets == 1 { offset } else { Type::array(offset, 4) }));
        }
        let is_wide_shadow = image.shadow && image.coordinate_components() + u8::from(image.arrayed) > 3;
        match self.op {
            TextureOp::Gather(_) => {
                let has_component = given > parameters.len() && !image.shadow;
                parameters.extend(has_component.then_some((Role::Component, Type::INT)));
                if has_component || image.shadow || image.dimension == Dimension::Rect {
                    signature.gate = GATHER_COMPONENT;
                }
            }
            TextureOp::Sample if self.level == Level::Implicit && has_levels && !is_wide_shadow => {
                parameters.extend((given > parameters.len()).then_some((Role::Bias, Type::FLOAT)));
            }
            _ => {}
        }
        (signature.parameters.len() == given).then_some(signature)
    }

    /// The coordinate and the level of a function that filters.
    fn sampling_parameters(&self, image: ImageType, width: u8) -> Option<SmallVec<[(Role, Type); 4]>> {
        let packed = if image.shadow { reference_component(image) + 1 } else { image.coordinate_components() };
        let components = match self.projects {
            true if image.arrayed || image.dimension == Dimension::Cube => return None,
            true if width == 4 => 4,
            true => packed + 1,
            false => packed.min(4),
        };
        let mut parameters = SmallVec::new();
        parameters.push((Role::Coordinate, Type::vector(Float, components)));
        parameters.extend((packed > 4).then_some((Role::Compare, Type::FLOAT)));
        match self.level {
            Level::Implicit => {}
            Level::Lod if packed < 4 + u8::from(!image.shadow) && image.dimension != Dimension::Rect => {
                parameters.push((Role::Level, Type::FLOAT));
            }
            Level::Gradient if packed <= 4 => {
                let gradient = Type::vector(Float, image.position_components());
                parameters.extend([(Role::GradientX, gradient.clone()), (Role::GradientY, gradient)]);
            }
            _ => return None,
        }
        Some(parameters)
    }
}

/// Which component of a filtering function's coordinate holds a shadow sampler's reference; 4 if it stands apart.
pub fn reference_component(image: ImageType) -> u8 {
    image.coordinate_components().max(2)
}
