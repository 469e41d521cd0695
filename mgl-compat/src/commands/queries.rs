//! What `glGet` answers in the compatibility profile.

use super::AccumBuffer;
use super::api::Evaluators;
use super::attribute_stack::MAX_DEPTH;
use crate::geometry::Attribute;
use crate::layer::Sealed;
use crate::list::MAX_NESTING;
use crate::software::MAX_NAMES;
use crate::state::*;
use crate::{Layer, Matrix};
use mgl_core::{ClampTarget, State, Value};
use mgl_state::{Result, gl, gl_error};

/// State queries (compatibility profile §22.1).
pub trait LegacyState: Sealed {
    /// `glGet*v`, for the names of either profile.
    fn get(&mut self, name: u32) -> Result<Value> {
        let mut layer = self.layer();
        layer.settled()?;
        if let gl::FOG_COLOR | gl::ALPHA_TEST_REF | gl::BLEND_COLOR | gl::COLOR_CLEAR_VALUE = name {
            let color = layer.setting(name).map_or_else(|| layer.gl.get(name), Ok)?;
            return Ok(layer.reported_color(&color));
        }
        if let Some(switch) = Switch::from_gl(name) {
            return Ok(layer.switches(switch)?.has(switch).into());
        }
        if let Some(target) = MapTarget::from_gl(name) {
            return layer.is_map_enabled(target).map(Value::from);
        }
        match name {
            gl::PRIMITIVE_RESTART_NV => return layer.gl.get(gl::PRIMITIVE_RESTART),
            gl::PRIMITIVE_RESTART_INDEX_NV => return layer.gl.get(gl::PRIMITIVE_RESTART_INDEX),
            _ => {}
        }
        if name == gl::POINT_SIZE_MAX && layer.state.settings.points.max == f32::MAX {
            return Ok(Value::floats(layer.gl.get(gl::POINT_SIZE_RANGE)?.to_f32s().pop()));
        }
        if let Some(value) = layer.setting(name).or_else(|| limit(name)).or_else(|| layer.array_parameter(name)) {
            return Ok(value);
        }
        match name {
            gl::ACCUM_RED_BITS..=gl::ACCUM_ALPHA_BITS => {
                Ok(if layer.has_accum()? { AccumBuffer::BITS } else { 0 }.into())
            }
            _ => layer.unit_setting(name).unwrap_or_else(|| layer.gl.get(name)),
        }
    }
}

fn limit(name: u32) -> Option<Value> {
    Some(Value::from(match name {
        gl::MAX_LIGHTS => MAX_LIGHTS,
        gl::MAX_TEXTURE_UNITS | gl::MAX_TEXTURE_COORDS => MAX_TEXTURE_UNITS,
        gl::MAX_MODELVIEW_STACK_DEPTH | gl::MAX_PROJECTION_STACK_DEPTH | gl::MAX_TEXTURE_STACK_DEPTH => {
            MatrixStack::MAX_DEPTH
        }
        gl::MAX_ATTRIB_STACK_DEPTH | gl::MAX_CLIENT_ATTRIB_STACK_DEPTH => MAX_DEPTH,
        gl::MAX_NAME_STACK_DEPTH => MAX_NAMES,
        gl::MAX_LIST_NESTING => MAX_NESTING as usize,
        gl::MAX_EVAL_ORDER => MapAxis::MAX_ORDER,
        gl::MAX_PIXEL_MAP_TABLE => crate::PixelMap::MAX_SIZE,
        gl::RGBA_MODE => 1,
        gl::INDEX_MODE | gl::INDEX_BITS | gl::AUX_BUFFERS => 0,
        _ => return None,
    }))
}

fn matrix(matrix: Matrix) -> Value {
    Value::floats(matrix.0.into_iter().flatten())
}

impl Layer<'_> {
    /// `glGetPointerv`; `None` for a name that is not this profile's.
    pub fn get_pointer(&self, name: u32) -> Option<usize> {
        match name {
            gl::SELECTION_BUFFER_POINTER => Some(self.state.reporter.selection.unwrap_or_default().address),
            gl::FEEDBACK_BUFFER_POINTER => Some(self.state.reporter.feedback.unwrap_or_default().address),
            _ => self.array_offset(name),
        }
    }

    /// A colour as queries report it: clamped while the colours of fragments are.
    pub fn reported_color(&mut self, color: &Value) -> Value {
        let clamps = self.clamps(ClampTarget::Fragment);
        Value::normalized(color.to_f32s().into_iter().map(|value| if clamps { value.clamp(0.0, 1.0) } else { value }))
    }

    /// Whether colours are clamped at this stage, for the present draw framebuffer.
    #[inline]
    pub(crate) fn clamps(&mut self, target: ClampTarget) -> bool {
        let fixed_point = self.gl.draws_to_fixed_point();
        self.gl.pipeline_state().clamp[target.index()].applies(fixed_point)
    }

    fn setting(&self, name: u32) -> Option<Value> {
        let (state, legacy) = (&*self.state, &self.gl.pipeline_state().legacy);
        let (settings, matrices, reporter) = (&state.settings, &state.matrices, &state.reporter);
        let (raster, grids) = (&settings.raster, &settings.grids);
        let current = |attribute| self.current(attribute).numbers();
        Some(match name {
            gl::CURRENT_COLOR => Value::normalized(current(Attribute::COLOR)),
            gl::CURRENT_SECONDARY_COLOR => Value::normalized(current(Attribute::SECONDARY_COLOR)),
            gl::CURRENT_NORMAL => Value::normalized(current(Attribute::NORMAL).into_iter().take(3)),
            gl::CURRENT_FOG_COORD => current(Attribute::FOG_COORD)[0].into(),
            gl::CURRENT_INDEX => current(Attribute::COLOR_INDEX)[0].into(),
            gl::EDGE_FLAG => (current(Attribute::EDGE_FLAG)[0] != 0.0).into(),
            gl::CURRENT_RASTER_POSITION => Value::floats(raster.window),
            gl::CURRENT_RASTER_POSITION_VALID => raster.valid.into(),
            gl::CURRENT_RASTER_DISTANCE => raster.distance.into(),
            gl::CURRENT_RASTER_COLOR => Value::normalized(raster.colors[0]),
            gl::CURRENT_RASTER_SECONDARY_COLOR => Value::normalized(raster.colors[1]),
            gl::CURRENT_RASTER_INDEX => 1.into(),
            gl::CLIENT_ACTIVE_TEXTURE => (gl::TEXTURE0 + state.client_unit).into(),

            gl::MATRIX_MODE => settings.matrix_mode.to_gl().into(),
            gl::MODELVIEW_MATRIX => matrix(matrices.modelview.top),
            gl::PROJECTION_MATRIX => matrix(matrices.projection.top),
            gl::TRANSPOSE_MODELVIEW_MATRIX => matrix(matrices.modelview.top.transpose()),
            gl::TRANSPOSE_PROJECTION_MATRIX => matrix(matrices.projection.top.transpose()),
            gl::MODELVIEW_STACK_DEPTH => matrices.modelview.depth().into(),
            gl::PROJECTION_STACK_DEPTH => matrices.projection.depth().into(),
            gl::ATTRIB_STACK_DEPTH => state.attribute_stack.len().into(),
            gl::CLIENT_ATTRIB_STACK_DEPTH => state.client_attribute_stack.len().into(),

            gl::SHADE_MODEL => if legacy.flat_shading { gl::FLAT } else { gl::SMOOTH }.into(),
            gl::COLOR_MATERIAL_FACE => settings.lighting.tracked.0.to_gl().into(),
            gl::COLOR_MATERIAL_PARAMETER => settings.lighting.tracked.1.to_gl().into(),
            gl::ALPHA_TEST_FUNC => legacy.alpha_compare.to_gl().into(),
            gl::ALPHA_TEST_REF => Value::normalized([legacy.alpha_reference]),
            gl::LINE_STIPPLE_PATTERN => Value::integers([settings.line_stipple.pattern]),
            gl::LINE_STIPPLE_REPEAT => Value::integers([settings.line_stipple.factor]),
            gl::ZOOM_X => settings.pixel_zoom.0[0].into(),
            gl::ZOOM_Y => settings.pixel_zoom.0[1].into(),
            gl::ACCUM_CLEAR_VALUE => Value::normalized(settings.accum_clear),
            gl::INDEX_CLEAR_VALUE => settings.index.clear.into(),
            gl::INDEX_WRITEMASK => Value::bits(settings.index.mask),

            gl::MAP1_GRID_DOMAIN => Value::floats(grids.curve.domain),
            gl::MAP1_GRID_SEGMENTS => grids.curve.segments.into(),
            gl::MAP2_GRID_DOMAIN => Value::floats(grids.surface.iter().flat_map(|axis| axis.domain)),
            gl::MAP2_GRID_SEGMENTS => Value::integers(grids.surface.map(|axis| axis.segments)),
            gl::LIST_BASE => settings.list_base.into(),
            gl::LIST_INDEX => state.recording.as_ref().map_or(0, |recording| recording.name).into(),
            gl::LIST_MODE => state.recording.as_ref().map_or(0, |recording| recording.mode.to_gl()).into(),
            gl::RENDER_MODE => reporter.mode.to_gl().into(),
            gl::NAME_STACK_DEPTH => reporter.names.len().into(),
            gl::SELECTION_BUFFER_SIZE => reporter.selection.unwrap_or_default().size.into(),
            gl::FEEDBACK_BUFFER_SIZE => reporter.feedback.unwrap_or_default().size.into(),
            gl::FEEDBACK_BUFFER_TYPE => reporter.feedback_type.to_gl().into(),
            _ => LightModelParameter::query(&settings.lighting, name)
                .or_else(|| FogParameter::query(&settings.fog, name))
                .or_else(|| PointSizeParameter::query(&settings.points, name))?,
        })
    }

    /// The names that are about the active unit's coordinates.
    fn unit_setting(&self, name: u32) -> Option<Result<Value>> {
        let active = self.active_unit();
        let unit = active.min(MAX_TEXTURE_UNITS - 1);
        let stack = &self.state.matrices.texture[unit];
        let value = match name {
            gl::CURRENT_TEXTURE_COORDS => {
                Value::floats(self.current(Attribute::of_slot(Attribute::TEX_COORD.slot() + unit)).numbers())
            }
            gl::CURRENT_RASTER_TEXTURE_COORDS => Value::floats(self.state.settings.raster.tex_coords[unit]),
            gl::TEXTURE_MATRIX => matrix(stack.top),
            gl::TRANSPOSE_TEXTURE_MATRIX => matrix(stack.top.transpose()),
            gl::TEXTURE_STACK_DEPTH => stack.depth().into(),
            _ => return None,
        };
        Some(if unit == active {
            Ok(value)
        } else {
            Err(gl_error!(InvalidOperation, "texture unit {active} has no coordinates"))
        })
    }
}
