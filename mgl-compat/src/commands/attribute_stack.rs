//! The attribute stacks (compatibility profile §21.6). A push copies the plain state whole, which is cheaper than
//! choosing from it; a pop takes back the groups that were asked for.

use crate::Layer;
use crate::geometry::Attribute;
use crate::layer::Sealed;
use crate::state::{Changes, MAX_TEXTURE_UNITS, Settings, Switch as S};
use mgl_core::prelude::*;
use mgl_core::raw::{SavedArrays, SavedTextures};
use mgl_state::pipeline::{MAX_DRAW_BUFFERS, PipelineState};
use mgl_state::pixels::{PixelStore, TransferModes};
use mgl_state::{Result, gl_error, require};
use smallvec::SmallVec;

/// The depth of both stacks.
pub(super) const MAX_DEPTH: usize = 32;

macro_rules! groups {
    ($(#[$doc:meta])* $name:ident { $($flag:ident = $value:ident,)+ }) => {
        bitflags::bitflags! {
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct $name: u32 {
                $(#[doc = concat!("`GL_", stringify!($value), "`.")] const $flag = gl::$value;)+
            }
        }
    };
}

groups! {
    /// The groups of state that `glPushAttrib` saves.
    AttributeGroups {
        CURRENT = CURRENT_BIT, POINT = POINT_BIT, LINE = LINE_BIT, POLYGON = POLYGON_BIT,
        POLYGON_STIPPLE = POLYGON_STIPPLE_BIT, PIXEL_MODE = PIXEL_MODE_BIT, LIGHTING = LIGHTING_BIT, FOG = FOG_BIT,
        DEPTH_BUFFER = DEPTH_BUFFER_BIT, ACCUM_BUFFER = ACCUM_BUFFER_BIT, STENCIL_BUFFER = STENCIL_BUFFER_BIT,
        VIEWPORT = VIEWPORT_BIT, TRANSFORM = TRANSFORM_BIT, ENABLE = ENABLE_BIT, COLOR_BUFFER = COLOR_BUFFER_BIT,
        HINT = HINT_BIT, EVAL = EVAL_BIT, LIST = LIST_BIT, TEXTURE = TEXTURE_BIT, SCISSOR = SCISSOR_BIT,
        MULTISAMPLE = MULTISAMPLE_BIT,
    }
}

groups! {
    /// The groups of state that `glPushClientAttrib` saves.
    ClientAttributeGroups { PIXEL_STORE = CLIENT_PIXEL_STORE_BIT, VERTEX_ARRAY = CLIENT_VERTEX_ARRAY_BIT, }
}

use AttributeGroups as G;

/// The attribute stacks (compatibility profile §21.6).
pub trait AttributeStacks: Sealed {
    /// Saves groups of state.
    fn push_attrib(&mut self, groups: AttributeGroups) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            require!(layer.state.attribute_stack.len() < MAX_DEPTH, StackOverflow, "the attribute stack is full");
            let saved = SavedAttributes::new(layer, groups)?;
            layer.state.attribute_stack.push(saved);
            Ok(())
        })
    }

    /// Restores the groups that were saved last.
    fn pop_attrib(&mut self) -> Result<()> {
        self.layer().command(|layer: &mut Layer<'_>| {
            let saved = layer
                .state
                .attribute_stack
                .pop()
                .ok_or_else(|| gl_error!(StackUnderflow, "the attribute stack is empty"))?;
            saved.restore(layer)
        })
    }

    /// Saves groups of client state.
    fn push_client_attrib(&mut self, groups: ClientAttributeGroups) -> Result<()> {
        let Layer { gl, state } = self.layer();
        require!(state.client_attribute_stack.len() < MAX_DEPTH, StackOverflow, "the client attribute stack is full");
        state.client_attribute_stack.push(SavedClientAttributes {
            groups,
            stores: [*gl.pack_store(), *gl.unpack_store()],
            buffers: CLIENT_BUFFERS.map(|(_, target)| gl.bound_buffer(target).ok()),
            arrays: gl.save_arrays(),
            client_unit: state.client_unit,
            restart: RESTARTS.map(|capability| gl.pipeline_state().enabled.has(capability)),
            restart_index: gl.pipeline_state().restart_index,
        });
        Ok(())
    }

    /// Restores the groups of client state that were saved last.
    fn pop_client_attrib(&mut self) -> Result<()> {
        let Layer { gl, state } = self.layer();
        let saved = state
            .client_attribute_stack
            .pop()
            .ok_or_else(|| gl_error!(StackUnderflow, "the client attribute stack is empty"))?;
        if saved.groups.contains(ClientAttributeGroups::PIXEL_STORE) {
            [*gl.pack_store(), *gl.unpack_store()] = saved.stores;
        }
        if saved.groups.contains(ClientAttributeGroups::VERTEX_ARRAY) {
            gl.restore_arrays(saved.arrays);
            state.client_unit = saved.client_unit;
            gl.primitive_restart_index(saved.restart_index);
            for (capability, enabled) in RESTARTS.into_iter().zip(saved.restart) {
                if enabled { gl.enable(capability) } else { gl.disable(capability) }?;
            }
        }
        for ((_, target), buffer) in
            CLIENT_BUFFERS.into_iter().zip(saved.buffers).filter(|((group, _), _)| saved.groups.contains(*group))
        {
            let buffer = buffer.filter(|&buffer| gl.is_buffer(buffer));
            gl.bind_buffer(target, buffer)?;
        }
        Ok(())
    }
}

const RESTARTS: [Capability; 2] = [Capability::PrimitiveRestart, Capability::PrimitiveRestartFixedIndex];
const CLIENT_BUFFERS: [(ClientAttributeGroups, BufferTarget); 3] = [
    (ClientAttributeGroups::PIXEL_STORE, BufferTarget::PixelPack),
    (ClientAttributeGroups::PIXEL_STORE, BufferTarget::PixelUnpack),
    (ClientAttributeGroups::VERTEX_ARRAY, BufferTarget::Array),
];

pub(crate) struct SavedClientAttributes {
    groups: ClientAttributeGroups,
    stores: [PixelStore; 2],
    buffers: [Option<Buffer>; 3],
    arrays: SavedArrays,
    client_unit: u32,
    restart: [bool; 2],
    restart_index: u32,
}

type DrawBuffers = SmallVec<[ColorBuffer; MAX_DRAW_BUFFERS]>;

pub(crate) struct SavedAttributes {
    groups: G,
    settings: Settings,
    pipeline: PipelineState,
    currents: SmallVec<[AttribValue; Attribute::COUNT]>,
    transfer: TransferModes,
    textures: Option<SavedTextures>,
    /// The answers to the queries of [`QUERIED`] that belong to the groups.
    queried: SmallVec<[(u32, Value); QUERIED.len()]>,
    draw_buffers: DrawBuffers,
}

/// Core's state that is saved by asking for it.
const QUERIED: [(G, u32); 4] = [
    (G::COLOR_BUFFER, gl::COLOR_CLEAR_VALUE),
    (G::DEPTH_BUFFER, gl::DEPTH_CLEAR_VALUE),
    (G::STENCIL_BUFFER, gl::STENCIL_CLEAR_VALUE),
    (G::PIXEL_MODE, gl::READ_BUFFER),
];

/// The groups that one of core's switches belongs to.
fn groups_of(capability: Capability) -> G {
    use Capability as C;
    G::ENABLE
        | match capability {
            C::DebugOutput | C::DebugOutputSynchronous | C::PrimitiveRestart | C::PrimitiveRestartFixedIndex => {
                return G::empty();
            }
            C::Blend | C::ColorLogicOp | C::Dither | C::FramebufferSrgb | C::AlphaTest => G::COLOR_BUFFER,
            C::CullFace
            | C::PolygonOffsetFill
            | C::PolygonOffsetLine
            | C::PolygonOffsetPoint
            | C::PolygonSmooth
            | C::PolygonStipple => G::POLYGON,
            C::DepthTest => G::DEPTH_BUFFER,
            C::LineSmooth => G::LINE,
            C::Multisample | C::SampleAlphaToCoverage | C::SampleAlphaToOne | C::SampleCoverage | C::SampleShading => {
                G::MULTISAMPLE
            }
            C::ScissorTest => G::SCISSOR,
            C::StencilTest => G::STENCIL_BUFFER,
            C::PointSmooth | C::PointSprite => G::POINT,
            _ if capability == C::DepthClamp || capability <= C::ClipDistance7 => G::TRANSFORM,
            _ => G::empty(),
        }
}

fn draw_buffers(gl: &mut Context) -> Result<DrawBuffers> {
    let count = gl.get(gl::MAX_DRAW_BUFFERS)?.integer() as u32;
    (0..count).map(|at| (gl.get(gl::DRAW_BUFFER0 + at)?.integer() as u32).try_into()).collect()
}

impl SavedAttributes {
    fn new(layer: &mut Layer<'_>, groups: G) -> Result<Self> {
        let gl = &mut *layer.gl;
        let slots = 0..if groups.contains(G::CURRENT) { Attribute::COUNT } else { 0 };
        let queries = QUERIED.into_iter().filter(|&(group, _)| groups.contains(group));
        Ok(Self {
            groups,
            settings: layer.state.settings.clone(),
            pipeline: gl.pipeline_state().clone(),
            currents: slots.map(|slot| gl.current_attribute(slot)).collect(),
            transfer: gl.pixel_transfer().modes,
            textures: groups.contains(G::TEXTURE).then(|| gl.save_textures(MAX_TEXTURE_UNITS)),
            queried: queries.map(|(_, name)| Ok((name, gl.get(name)?))).collect::<Result<_>>()?,
            draw_buffers: if groups.contains(G::COLOR_BUFFER) { draw_buffers(gl)? } else { DrawBuffers::new() },
        })
    }

    fn restore(self, layer: &mut Layer<'_>) -> Result<()> {
        self.restore_settings(&mut layer.state.settings);
        layer.state.changes = Changes::all();
        layer.state.wake();
        let gl = &mut *layer.gl;
        self.restore_pipeline(gl.edit_pipeline());
        self.currents.iter().enumerate().for_each(|(slot, &value)| gl.set_current_attribute(slot, value));
        if self.groups.contains(G::PIXEL_MODE) {
            gl.pixel_transfer().modes = self.transfer;
        }
        if let Some(textures) = self.textures {
            gl.restore_textures(textures)?;
        }
        // Another framebuffer may be bound by now, which lacks the saved buffers. It then keeps its own.
        for (name, value) in self.queried {
            match name {
                gl::COLOR_CLEAR_VALUE => gl.clear_color(std::array::from_fn(|at| value.to_f32s()[at])),
                gl::DEPTH_CLEAR_VALUE => gl.clear_depth(value.to_f64s()[0]),
                gl::STENCIL_CLEAR_VALUE => gl.clear_stencil(value.integer() as i32),
                _ => _ = gl.read_buffer(FramebufferRef::READ, (value.integer() as u32).try_into()?),
            }
        }
        match &self.draw_buffers[..] {
            [] => {}
            saved if *saved == *draw_buffers(gl)? => {}
            [first, others @ ..] if others.iter().all(|&other| other == ColorBuffer::None) => {
                _ = gl.draw_buffer(FramebufferRef::DRAW, *first)
            }
            saved => _ = gl.draw_buffers(FramebufferRef::DRAW, saved),
        }
        layer.track_color();
        Ok(())
    }

    fn restore_settings(&self, settings: &mut Settings) {
        let (groups, saved) = (self.groups, &self.settings);
        for (group, first, last) in [
            (G::LIGHTING, S::Light0, S::ColorMaterial),
            (G::TRANSFORM, S::Normalize, S::RescaleNormal),
            (G::FOG, S::Fog, S::ColorSum),
            (G::LINE, S::LineStipple, S::LineStipple),
            (G::COLOR_BUFFER, S::IndexLogicOp, S::IndexLogicOp),
            (G::EVAL, S::AutoNormal, S::AutoNormal),
        ] {
            if groups.intersects(group | G::ENABLE) {
                settings.switches.restore(saved.switches, first, last);
            }
        }
        if groups.contains(G::ENABLE) {
            settings.units.iter_mut().zip(&saved.units).for_each(|(unit, saved)| unit.switches = saved.switches);
        }
        take_groups!(groups, settings, saved;
            CURRENT: raster; POINT: points; LINE: line_stipple; PIXEL_MODE: pixel_zoom; LIGHTING: lighting; FOG: fog;
            ACCUM_BUFFER: accum_clear; TRANSFORM: matrix_mode; COLOR_BUFFER: index; EVAL: grids, enabled_maps; LIST: list_base;
            TEXTURE: units; ENABLE: enabled_maps;
        );
    }

    fn restore_pipeline(&self, pipeline: &mut PipelineState) {
        let (groups, saved) = (self.groups, &self.pipeline);
        for &capability in Capability::ALL.iter().filter(|&&capability| groups.intersects(groups_of(capability))) {
            match capability {
                Capability::Blend => pipeline.enabled.blend = saved.enabled.blend,
                Capability::ScissorTest => pipeline.enabled.scissor = saved.enabled.scissor,
                _ => _ = pipeline.enabled.set(capability, saved.enabled.has(capability)),
            }
        }
        let clamps = [
            (ClampTarget::Read, G::COLOR_BUFFER),
            (ClampTarget::Fragment, G::COLOR_BUFFER),
            (ClampTarget::Vertex, G::LIGHTING),
        ];
        for (target, _) in clamps.into_iter().filter(|&(_, group)| groups.intersects(group | G::ENABLE)) {
            pipeline.clamp[target.index()] = saved.clamp[target.index()];
        }
        take_groups!(groups, pipeline, saved;
            POINT: point_size, point_fade_threshold, point_origin, legacy.coord_replace;
            LINE: line_width;
            POLYGON: cull_face, front_face, polygon_modes, polygon_offset;
            POLYGON_STIPPLE: legacy.polygon_stipple;
            LIGHTING: provoking_vertex, legacy.flat_shading;
            DEPTH_BUFFER: depth_compare, depth_write;
            STENCIL_BUFFER: stencil;
            VIEWPORT: viewports, depth_ranges;
            TRANSFORM: clip_origin, clip_depth, legacy.eye_clip_planes;
            COLOR_BUFFER: blend, blend_color, logic_op, color_masks, legacy.alpha_compare, legacy.alpha_reference;
            HINT: hints;
            SCISSOR: scissors;
            MULTISAMPLE: sample_coverage, sample_coverage_inverted, min_sample_shading;
        );
    }
}

/// Copies the listed fields of each group that is in the set.
macro_rules! take_groups {
    ($groups:ident, $to:ident, $from:ident; $($group:ident: $($($field:ident).+),+;)+) => {$(
        if $groups.contains(G::$group) {
            $($to.$($field).+.clone_from(&$from.$($field).+);)+
        }
    )+};
}
use take_groups;
