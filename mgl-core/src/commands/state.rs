//! State queries (GL 4.6 §22, §23).

use std::ffi::CStr;

use mgl_state::pipeline::MAX_VIEWPORTS;
use mgl_state::{gl, gl_error, require};

use super::{feedback, vertex_arrays};
use crate::context::ContextFlags;
use crate::objects::buffer::name_of;
use crate::*;

/// For each [`IndexedTarget`], the names of a binding point's buffer, start and size.
const INDEXED_BINDINGS: [[u32; 3]; 4] = [
    [gl::UNIFORM_BUFFER_BINDING, gl::UNIFORM_BUFFER_START, gl::UNIFORM_BUFFER_SIZE],
    [gl::SHADER_STORAGE_BUFFER_BINDING, gl::SHADER_STORAGE_BUFFER_START, gl::SHADER_STORAGE_BUFFER_SIZE],
    [gl::ATOMIC_COUNTER_BUFFER_BINDING, gl::ATOMIC_COUNTER_BUFFER_START, gl::ATOMIC_COUNTER_BUFFER_SIZE],
    feedback::BINDING_NAMES,
];

/// For each [`BufferTarget`], the name of its binding.
const BUFFER_BINDINGS: [u32; BufferTarget::ALL.len()] = [
    gl::ARRAY_BUFFER_BINDING,
    gl::ATOMIC_COUNTER_BUFFER_BINDING,
    gl::COPY_READ_BUFFER_BINDING,
    gl::COPY_WRITE_BUFFER_BINDING,
    gl::DISPATCH_INDIRECT_BUFFER_BINDING,
    gl::DRAW_INDIRECT_BUFFER_BINDING,
    gl::ELEMENT_ARRAY_BUFFER_BINDING,
    gl::PARAMETER_BUFFER_BINDING,
    gl::PIXEL_PACK_BUFFER_BINDING,
    gl::PIXEL_UNPACK_BUFFER_BINDING,
    gl::QUERY_BUFFER_BINDING,
    gl::SHADER_STORAGE_BUFFER_BINDING,
    gl::TEXTURE_BUFFER_BINDING,
    gl::TRANSFORM_FEEDBACK_BUFFER_BINDING,
    gl::UNIFORM_BUFFER_BINDING,
];

fn unknown(name: u32) -> Error {
    gl_error!(InvalidEnum, "{name:#06x} is not the name of such state")
}

impl Context {
    /// State that each viewport or draw buffer has.
    fn array_value(&self, name: u32, index: u32) -> Result<Option<Value>> {
        let state = &self.pipeline;
        let below = |count: u32| {
            require!(index < count, InvalidValue, "that state has no index {index}");
            Ok(index as usize)
        };
        let (viewport, buffer) = (|| below(MAX_VIEWPORTS as u32), || below(self.device.limits.max_draw_buffers));
        let blend = || buffer().map(|buffer| state.blend[buffer]);
        Ok(Some(match name {
            gl::VIEWPORT => Value::floats(state.viewports[viewport()?]),
            gl::DEPTH_RANGE => Value::normalized(state.depth_ranges[viewport()?]),
            gl::SCISSOR_BOX => Value::integers(state.scissors[viewport()?]),
            gl::SCISSOR_TEST => (state.enabled.scissor >> viewport()? & 1).into(),
            gl::BLEND => (state.enabled.blend >> buffer()? & 1).into(),
            gl::BLEND_SRC_RGB | gl::BLEND_SRC => blend()?.source[0].to_gl().into(),
            gl::BLEND_SRC_ALPHA => blend()?.source[1].to_gl().into(),
            gl::BLEND_DST_RGB | gl::BLEND_DST => blend()?.destination[0].to_gl().into(),
            gl::BLEND_DST_ALPHA => blend()?.destination[1].to_gl().into(),
            gl::BLEND_EQUATION_RGB => blend()?.equation[0].to_gl().into(),
            gl::BLEND_EQUATION_ALPHA => blend()?.equation[1].to_gl().into(),
            gl::COLOR_WRITEMASK => {
                let mask = state.color_masks[buffer()?];
                Value::integers((0..4).map(|channel| mask >> channel & 1))
            }
            _ => return Ok(None),
        }))
    }

    fn stencil_value(&self, name: u32) -> Option<Value> {
        use gl::*;
        const NAMES: [[u32; 7]; 2] = [
            [
                STENCIL_FAIL,
                STENCIL_PASS_DEPTH_FAIL,
                STENCIL_PASS_DEPTH_PASS,
                STENCIL_FUNC,
                STENCIL_REF,
                STENCIL_VALUE_MASK,
                STENCIL_WRITEMASK,
            ],
            [
                STENCIL_BACK_FAIL,
                STENCIL_BACK_PASS_DEPTH_FAIL,
                STENCIL_BACK_PASS_DEPTH_PASS,
                STENCIL_BACK_FUNC,
                STENCIL_BACK_REF,
                STENCIL_BACK_VALUE_MASK,
                STENCIL_BACK_WRITEMASK,
            ],
        ];
        NAMES.iter().zip(self.pipeline.stencil).find_map(|(names, face)| {
            Some(match names.iter().position(|&other| other == name)? {
                op @ 0..3 => face.ops[op].to_gl().into(),
                3 => face.compare.to_gl().into(),
                4 => face.reference.clamp(0, 255).into(),
                5 => Value::bits(face.read_mask),
                _ => Value::bits(face.write_mask),
            })
        })
    }

    fn fixed_function_value(&self, name: u32) -> Option<Value> {
        let (state, compatibility) = (&self.pipeline, self.is_compatibility());
        if let Some(capability) = Capability::from_gl(name) {
            return self.is_enabled(capability).ok().map(Value::from);
        }
        if let Some(target) = HintTarget::from_gl(name).filter(|target| compatibility || !target.is_legacy()) {
            return Some(state.hints[target.index()].to_gl().into());
        }
        if let Some(target) = ClampTarget::from_gl(name).filter(|&target| compatibility || target == ClampTarget::Read)
        {
            return Some(state.clamp[target.index()].to_gl().into());
        }
        Some(match name {
            gl::PRIMITIVE_RESTART_INDEX => Value::bits(state.restart_index),
            gl::PATCH_VERTICES => state.patch_vertices.into(),
            gl::PATCH_DEFAULT_OUTER_LEVEL => Value::floats(state.patch_outer_level),
            gl::PATCH_DEFAULT_INNER_LEVEL => Value::floats(state.patch_inner_level),
            gl::PROVOKING_VERTEX => state.provoking_vertex.to_gl().into(),
            gl::CLIP_ORIGIN => state.clip_origin.to_gl().into(),
            gl::CLIP_DEPTH_MODE => state.clip_depth.to_gl().into(),
            gl::POINT_SIZE => state.point_size.into(),
            gl::POINT_FADE_THRESHOLD_SIZE => state.point_fade_threshold.into(),
            gl::POINT_SPRITE_COORD_ORIGIN => state.point_origin.to_gl().into(),
            gl::LINE_WIDTH => state.line_width.into(),
            gl::CULL_FACE_MODE => state.cull_face.to_gl().into(),
            gl::FRONT_FACE => state.front_face.to_gl().into(),
            gl::POLYGON_MODE => Value::integers(state.polygon_modes.map(PolygonMode::to_gl)),
            gl::POLYGON_OFFSET_FACTOR => state.polygon_offset[0].into(),
            gl::POLYGON_OFFSET_UNITS => state.polygon_offset[1].into(),
            gl::POLYGON_OFFSET_CLAMP => state.polygon_offset[2].into(),
            gl::SAMPLE_COVERAGE_VALUE => state.sample_coverage.into(),
            gl::SAMPLE_COVERAGE_INVERT => state.sample_coverage_inverted.into(),
            gl::MIN_SAMPLE_SHADING_VALUE => state.min_sample_shading.into(),
            gl::DEPTH_FUNC => state.depth_compare.to_gl().into(),
            gl::DEPTH_WRITEMASK => state.depth_write.into(),
            gl::BLEND_COLOR => Value::normalized(state.blend_color),
            gl::LOGIC_OP_MODE => state.logic_op.to_gl().into(),
            _ => return self.stencil_value(name),
        })
    }

    fn context_value(&self, name: u32) -> Option<Value> {
        let either = |flag, yes: u32, no: u32| Value::from(if self.flags.contains(flag) { yes } else { no });
        if let Some(target) = BUFFER_BINDINGS.iter().position(|&other| other == name) {
            return Some(name_of(&self.buffer_at(BufferTarget::ALL[target]).cloned()).into());
        }
        Some(match name {
            gl::VERTEX_ARRAY_BINDING => self.vertices.bound_name.into(),
            gl::CURRENT_PROGRAM => self.programs.current.as_ref().map_or(0, |program| program.name.get()).into(),
            gl::PROGRAM_PIPELINE_BINDING => self.programs.bound_pipeline.into(),
            gl::TRANSFORM_FEEDBACK_BINDING => self.feedback.bound.into(),
            gl::MAX_SHADER_COMPILER_THREADS_KHR => Value::bits(self.programs.compiler_threads),
            gl::MAJOR_VERSION => u32::from(self.version.major).into(),
            gl::MINOR_VERSION => u32::from(self.version.minor).into(),
            gl::CONTEXT_FLAGS => (self.flags.bits() & 0xffff).into(),
            gl::CONTEXT_PROFILE_MASK if self.is_compatibility() => gl::CONTEXT_COMPATIBILITY_PROFILE_BIT.into(),
            gl::CONTEXT_PROFILE_MASK => gl::CONTEXT_CORE_PROFILE_BIT.into(),
            gl::CONTEXT_ROBUST_ACCESS => self.flags.contains(ContextFlags::ROBUST_ACCESS).into(),
            gl::CONTEXT_RELEASE_BEHAVIOR => {
                either(ContextFlags::NO_FLUSH_ON_RELEASE, gl::NONE, gl::CONTEXT_RELEASE_BEHAVIOR_FLUSH)
            }
            gl::RESET_NOTIFICATION_STRATEGY => {
                either(ContextFlags::LOSE_ON_RESET, gl::LOSE_CONTEXT_ON_RESET, gl::NO_RESET_NOTIFICATION)
            }
            gl::NUM_EXTENSIONS => self.strings.extensions.len().into(),
            gl::NUM_SHADING_LANGUAGE_VERSIONS => self.strings.glsl_versions.len().into(),
            gl::DEBUG_LOGGED_MESSAGES => self.debug.log.len().into(),
            gl::DEBUG_NEXT_LOGGED_MESSAGE_LENGTH => {
                self.debug.log.front().map_or(0, |message| message.text.len() + 1).into()
            }
            gl::DEBUG_GROUP_STACK_DEPTH => (self.debug.groups.len() + 1).into(),
            _ => return None,
        })
    }
}

impl State for Context {
    fn get(&mut self, name: u32) -> Result<Value> {
        let own =
            self.array_value(name, 0)?.or_else(|| self.context_value(name)).or_else(|| self.fixed_function_value(name));
        match (own.or_else(|| self.limit_value(name)), name) {
            (Some(value), _) => Ok(value),
            (_, gl::TIMESTAMP) => self.device_time().map(Value::from),
            (_, gl::TRANSFORM_FEEDBACK_ACTIVE | gl::TRANSFORM_FEEDBACK_PAUSED) => {
                self.get_transform_feedback(TransformFeedback::from_name(self.feedback.bound), name, None)
            }
            _ => self.image_value(name, None)?.ok_or_else(|| unknown(name)),
        }
    }

    fn get_indexed(&mut self, name: u32, index: u32) -> Result<Value> {
        if let Some((&target, names)) =
            IndexedTarget::ALL.iter().zip(INDEXED_BINDINGS).find(|(_, names)| names.contains(&name))
        {
            return feedback::binding_value(self.indexed_bindings(target), index, name, names);
        }
        let limits = &self.device.limits;
        let list: &[u32] = match name {
            gl::MAX_COMPUTE_WORK_GROUP_COUNT => &limits.max_compute_work_group_count,
            gl::MAX_COMPUTE_WORK_GROUP_SIZE => &limits.max_compute_work_group_size,
            gl::SAMPLE_MASK_VALUE => &[self.pipeline.sample_mask],
            _ => {
                let own =
                    self.array_value(name, index)?.or(vertex_arrays::binding_value(&self.vertices.bound, index, name)?);
                return own.map_or_else(|| self.image_value(name, Some(index))?.ok_or_else(|| unknown(name)), Ok);
            }
        };
        list.get(index as usize)
            .copied()
            .map(Value::bits)
            .ok_or_else(|| gl_error!(InvalidValue, "that state has no index {index}"))
    }

    fn get_string(&self, name: u32) -> Result<&CStr> {
        Ok(match name {
            gl::VENDOR => c"mgl",
            gl::RENDERER => &self.device.renderer,
            gl::VERSION => &self.strings.version,
            gl::SHADING_LANGUAGE_VERSION => &self.strings.glsl_version,
            gl::EXTENSIONS if self.is_compatibility() => &self.strings.joined_extensions,
            _ => return Err(unknown(name)),
        })
    }

    fn get_string_indexed(&self, name: u32, index: u32) -> Result<&CStr> {
        let list = match name {
            gl::EXTENSIONS => self.strings.extensions.as_slice(),
            gl::SHADING_LANGUAGE_VERSION => &self.strings.glsl_versions,
            gl::SPIR_V_EXTENSIONS => &[],
            _ => return Err(unknown(name)),
        };
        list.get(index as usize)
            .map(AsRef::as_ref)
            .ok_or_else(|| gl_error!(InvalidValue, "there are only {} such strings", list.len()))
    }

    fn get_graphics_reset_status(&mut self) -> ResetStatus {
        // It is reported once: that tells the program that the reset is over, and it may make a new context.
        let reports = self.flags.contains(ContextFlags::LOSE_ON_RESET) && self.device.is_lost();
        if reports && !std::mem::replace(&mut self.reported_loss, true) {
            ResetStatus::Unknown
        } else {
            ResetStatus::NoError
        }
    }
}
