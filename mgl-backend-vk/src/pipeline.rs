//! The state that is compiled into a graphics pipeline, and how it is compiled.
//!
//! What the device can set with a command is left at its default in a [`PipelineState`], so that it makes no new
//! pipeline. The `fixed_` functions do that, and must agree with [`dynamic_states`].

use std::mem::offset_of;
use std::sync::Arc;

use ash::vk;
use bytemuck::{CheckedBitPattern, NoUninit};
use mgl_hal::{
    Blend, DepthStencil, Encoding, Features, Format, MAX_COLOR_TARGETS, Raster, Result, Stage, StencilFace,
    TargetBlend, Topology, VertexLayout,
};

use crate::convert;
use crate::gpu::{Gpu, Owned};
use crate::program::Program;
use crate::render_pass::{DEPTH, STENCIL, Shape};
use crate::spirv::{Number, Wanted};

/// Plain bytes, so that it can be kept for a later run.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, NoUninit)]
#[repr(C)]
pub struct PipelineState {
    pub shape: Shape,
    pub vertex_layout: VertexLayout,
    pub raster: Raster,
    pub depth_stencil: DepthStencil,
    pub blend: Blend,
    pub topology: Topology,
    pub restart: bool,
    pub viewports: u32,
}

impl PipelineState {
    /// `None` unless every field holds a value of its type.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        fn fill<T: CheckedBitPattern>(fields: &mut [T], bytes: &[u8]) -> Option<()> {
            for (field, bytes) in fields.iter_mut().zip(bytes.chunks(size_of::<T>())) {
                *field = bytemuck::checked::try_pod_read_unaligned(bytes).ok()?;
            }
            Some(())
        }
        let mut state = Self::default();
        macro_rules! read {
            ($($($field:ident).+),+; $($($array:ident).+),+) => {
                $(fill(std::slice::from_mut(&mut state.$($field).+), bytes.get(offset_of!(Self, $($field).+)..)?)?;)+
                $(fill(&mut state.$($array).+, bytes.get(offset_of!(Self, $($array).+)..)?)?;)+
            };
        }
        read! {
            shape, raster, topology, restart, viewports, vertex_layout.locations, vertex_layout.buffer_count,
            depth_stencil.depth_test, depth_stencil.depth_write, depth_stencil.depth_compare, depth_stencil.stencil_test,
            blend.logic_op_enabled, blend.logic_op;
            vertex_layout.attributes, vertex_layout.strides, vertex_layout.divisors, depth_stencil.faces, blend.targets
        }
        // This also fails for a field that is missing above.
        (bytemuck::bytes_of(&state) == bytes).then_some(state)
    }
}

#[inline]
pub fn fixed_raster(features: Features, raster: &Raster) -> Raster {
    let mut fixed = *raster;
    if !features.contains(Features::DEPTH_NEGATIVE_ONE_TO_ONE) {
        fixed.depth_zero_to_one = true;
    }
    if !features.contains(Features::LAST_PROVOKING_VERTEX) {
        fixed.first_vertex_provokes = true;
    }
    if features.contains(Features::DYNAMIC_STATE) {
        fixed =
            Raster { cull: Default::default(), front_is_clockwise: false, discard: false, depth_bias: false, ..fixed };
    }
    if features.contains(Features::FULL_DYNAMIC_STATE) {
        fixed = Raster { polygon_mode: Default::default(), depth_clamp: false, ..fixed };
    }
    fixed
}

/// Only for a device without `DYNAMIC_STATE`; any other fixes none of it.
pub fn fixed_depth_stencil(state: &DepthStencil) -> DepthStencil {
    let face = |face| {
        if state.stencil_test { StencilFace { read_mask: 0, write_mask: 0, ..face } } else { StencilFace::default() }
    };
    let depth_compare = if state.depth_test { state.depth_compare } else { Default::default() };
    DepthStencil { faces: state.faces.map(face), depth_compare, ..*state }
}

/// What every device fixes of blending.
#[inline]
pub fn fixed_logic(blend: &Blend) -> Blend {
    let logic_op = if blend.logic_op_enabled { blend.logic_op } else { Default::default() };
    Blend { targets: Default::default(), logic_op_enabled: blend.logic_op_enabled, logic_op }
}

/// Only for a device without `FULL_DYNAMIC_STATE`.
#[inline]
pub fn fixed_target_blend(target: TargetBlend) -> TargetBlend {
    if target.enabled { target } else { TargetBlend { write_mask: target.write_mask, ..Default::default() } }
}

/// With a dynamic topology a pipeline still knows what class of primitive it gets.
#[inline]
pub fn fixed_assembly(features: Features, topology: Topology, restart: bool) -> (Topology, bool) {
    use Topology::*;
    match topology {
        _ if !features.contains(Features::DYNAMIC_STATE) => (topology, restart),
        Lines | LineLoop | LineStrip => (Lines, false),
        LinesAdjacency | LineStripAdjacency => (LinesAdjacency, false),
        Triangles | TriangleStrip | TriangleFan => (Triangles, false),
        TrianglesAdjacency | TriangleStripAdjacency => (TrianglesAdjacency, false),
        Points | Patches => (topology, false),
    }
}

fn dynamic_states(gpu: &Gpu) -> Vec<vk::DynamicState> {
    use vk::DynamicState as S;
    let mut states = vec![
        S::VIEWPORT,
        S::SCISSOR,
        S::LINE_WIDTH,
        S::DEPTH_BIAS,
        S::BLEND_CONSTANTS,
        S::STENCIL_COMPARE_MASK,
        S::STENCIL_WRITE_MASK,
        S::STENCIL_REFERENCE,
    ];
    if gpu.has(Features::DYNAMIC_STATE) {
        states.extend([
            S::CULL_MODE,
            S::FRONT_FACE,
            S::PRIMITIVE_TOPOLOGY,
            S::PRIMITIVE_RESTART_ENABLE,
            S::RASTERIZER_DISCARD_ENABLE,
            S::DEPTH_BIAS_ENABLE,
            S::DEPTH_TEST_ENABLE,
            S::DEPTH_WRITE_ENABLE,
            S::DEPTH_COMPARE_OP,
            S::STENCIL_TEST_ENABLE,
            S::STENCIL_OP,
        ]);
    }
    if gpu.has(Features::FULL_DYNAMIC_STATE) {
        states.extend([
            S::VERTEX_INPUT_EXT,
            S::POLYGON_MODE_EXT,
            S::DEPTH_CLAMP_ENABLE_EXT,
            S::DEPTH_CLIP_ENABLE_EXT,
            S::COLOR_BLEND_ENABLE_EXT,
            S::COLOR_BLEND_EQUATION_EXT,
            S::COLOR_WRITE_MASK_EXT,
        ]);
    }
    states
}

/// GL's lines are Bresenham's, and rectangles when multisampled. `None` leaves the choice to the device.
fn line_mode(gpu: &Gpu, state: &PipelineState) -> Option<vk::LineRasterizationModeEXT> {
    use vk::LineRasterizationModeEXT as Mode;
    let (raster, lines) = (&state.raster, &gpu.enabled.lines);
    // Vulkan allows these only with rectangles.
    let needs_samples = raster.alpha_to_coverage || raster.alpha_to_one || raster.shaded_samples > 0;
    let (mode, supported) = if needs_samples || state.shape.samples > 1 && !raster.single_sampled {
        (Mode::RECTANGULAR, lines.rectangular_lines)
    } else if raster.smooth_lines && lines.smooth_lines == vk::TRUE {
        (Mode::RECTANGULAR_SMOOTH, vk::TRUE)
    } else {
        (Mode::BRESENHAM, lines.bresenham_lines)
    };
    (supported == vk::TRUE).then_some(mode)
}

fn wanted_outputs(state: &PipelineState) -> Wanted {
    std::array::from_fn(|location| {
        let format = Format::ALL.iter().find(|&&format| convert::format(format) == state.shape.format(location));
        match format.map(|format| format.encoding()) {
            None => (location == 0 && state.raster.alpha_to_coverage).then_some(Number::Float),
            Some(Encoding::Sint) => Some(Number::Signed),
            Some(Encoding::Uint) => Some(Number::Unsigned),
            Some(_) => Some(Number::Float),
        }
    })
}

/// `render_pass` is null with dynamic rendering.
pub fn compile(
    gpu: &Arc<Gpu>,
    program: &Program,
    state: &PipelineState,
    render_pass: vk::RenderPass,
) -> Result<Owned<vk::Pipeline>> {
    let PipelineState { shape, raster, depth_stencil, blend, .. } = state;
    let mut stages: Vec<_> = program.stages().collect();
    let fitted = program.fitted_fragment(gpu, &wanted_outputs(state))?;
    if let (Some(fitted), Some(fragment)) = (&fitted, stages.last_mut()) {
        fragment.module = fitted.raw;
    }

    let attributes: Vec<_> = convert::vertex_attributes(&state.vertex_layout).collect();
    let bindings: Vec<_> = convert::vertex_bindings(gpu, &state.vertex_layout).map(|binding| binding.0).collect();
    let divisors: Vec<_> = convert::vertex_bindings(gpu, &state.vertex_layout)
        .filter(|&(_, divisor)| divisor > 1)
        .map(|(binding, divisor)| vk::VertexInputBindingDivisorDescriptionEXT { binding: binding.binding, divisor })
        .collect();
    let mut divisor_state =
        vk::PipelineVertexInputDivisorStateCreateInfoEXT::default().vertex_binding_divisors(&divisors);
    let mut vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_attribute_descriptions(&attributes)
        .vertex_binding_descriptions(&bindings);
    if !divisors.is_empty() {
        vertex_input = vertex_input.push_next(&mut divisor_state);
    }
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(convert::topology(state.topology))
        .primitive_restart_enable(state.restart);
    let mut origin = vk::PipelineTessellationDomainOriginStateCreateInfo::default()
        .domain_origin(vk::TessellationDomainOrigin::LOWER_LEFT);
    let tessellation = vk::PipelineTessellationStateCreateInfo::default()
        .patch_control_points(raster.patch_vertices.max(1).into())
        .push_next(&mut origin);

    let mut clip_control = vk::PipelineViewportDepthClipControlCreateInfoEXT::default().negative_one_to_one(true);
    let mut viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(state.viewports).scissor_count(state.viewports);
    if !raster.depth_zero_to_one {
        viewport = viewport.push_next(&mut clip_control);
    }
    let mut lines = line_mode(gpu, state)
        .map(|mode| vk::PipelineRasterizationLineStateCreateInfoEXT::default().line_rasterization_mode(mode));
    let mut provoking = vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT::default()
        .provoking_vertex_mode(vk::ProvokingVertexModeEXT::LAST_VERTEX);
    let mut rasterization = vk::PipelineRasterizationStateCreateInfo::default()
        .depth_clamp_enable(raster.depth_clamp)
        .rasterizer_discard_enable(raster.discard)
        .polygon_mode(convert::polygon_mode(raster.polygon_mode))
        .cull_mode(convert::cull(raster.cull))
        .front_face(convert::front_face(raster.front_is_clockwise))
        .depth_bias_enable(raster.depth_bias)
        .line_width(1.0);
    if let Some(lines) = &mut lines {
        rasterization = rasterization.push_next(lines);
    }
    if !raster.first_vertex_provokes {
        rasterization = rasterization.push_next(&mut provoking);
    }
    let sample_mask = [!raster.dropped_samples; 2];
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(shape.samples))
        .sample_shading_enable(raster.shaded_samples > 0)
        .min_sample_shading((f32::from(raster.shaded_samples) / shape.samples as f32).min(1.0))
        .sample_mask(&sample_mask)
        .alpha_to_coverage_enable(raster.alpha_to_coverage)
        .alpha_to_one_enable(raster.alpha_to_one);

    let tests = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(depth_stencil.depth_test)
        .depth_write_enable(depth_stencil.depth_write)
        .depth_compare_op(convert::compare(depth_stencil.depth_compare))
        .stencil_test_enable(depth_stencil.stencil_test)
        .front(convert::stencil_face(depth_stencil.faces[0]))
        .back(convert::stencil_face(depth_stencil.faces[1]));
    let blends = blend.targets.map(convert::blend);
    let blending = vk::PipelineColorBlendStateCreateInfo::default()
        .logic_op_enable(blend.logic_op_enabled)
        .logic_op(vk::LogicOp::from_raw(blend.logic_op as i32))
        .attachments(&blends[..shape.color_count()]);
    let colors: [_; MAX_COLOR_TARGETS] = std::array::from_fn(|part| shape.format(part));
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&colors[..shape.color_count()])
        .depth_attachment_format(shape.format(DEPTH))
        .stencil_attachment_format(shape.format(STENCIL));

    let dynamic_states = dynamic_states(gpu);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic_states);
    let mut info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&vertex_input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&tests)
        .color_blend_state(&blending)
        .dynamic_state(&dynamic)
        .layout(program.layout.raw.raw)
        .render_pass(render_pass);
    if program.has(Stage::TessEvaluation) {
        info = info.tessellation_state(&tessellation);
    }
    if render_pass == vk::RenderPass::null() {
        info = info.push_next(&mut rendering);
    }
    gpu.own("compiling a graphics pipeline", |device| {
        // SAFETY: the description borrows what it points to, and uses only enabled features.
        only_pipeline(unsafe { device.create_graphics_pipelines(program.cache.raw, &[info], None) })
    })
}

pub fn compile_compute(
    gpu: &Arc<Gpu>,
    program: &Program,
    stage: vk::PipelineShaderStageCreateInfo<'_>,
) -> Result<Owned<vk::Pipeline>> {
    let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(program.layout.raw.raw);
    gpu.own("compiling a compute shader", |device| {
        // SAFETY: the module and the layout are live.
        only_pipeline(unsafe { device.create_compute_pipelines(program.cache.raw, &[info], None) })
    })
}

fn only_pipeline(
    made: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
) -> ash::prelude::VkResult<vk::Pipeline> {
    made.map(|pipelines| pipelines[0]).map_err(|(_, code)| code)
}
