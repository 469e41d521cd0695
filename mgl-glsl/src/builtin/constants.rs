//! The built-in constants (GLSL 4.60 §7.3).

use mgl_ir::{Constant, Scalar, ScalarKind, Type};

use crate::dialect::*;
use crate::{Limits, StageLimits};

const VECTORS: Gate = gate!(410, 100);
const IMAGES_ON_DESKTOP: Gate = Gate { es: NEVER, ..IMAGES };

/// Whether a constant belongs to the compatibility profile.
pub fn is_fixed_function(name: &str) -> bool {
    matches!(name, "gl_MaxLights" | "gl_MaxClipPlanes" | "gl_MaxTextureUnits" | "gl_MaxTextureCoords")
}

/// A constant's value, and the versions that have it.
pub fn named(name: &str, limits: &Limits) -> Option<(Constant, Gate)> {
    let triple = |values: [u32; 3]| {
        let values = values.map(|value| Scalar::Int(clamped(value)));
        Some((Constant::new(Type::Vector(ScalarKind::Int, 3), values), COMPUTE))
    };
    let (value, gate) = match name {
        "gl_MaxComputeWorkGroupCount" => return triple(limits.max_compute_work_group_count),
        "gl_MaxComputeWorkGroupSize" => return triple(limits.max_compute_work_group_size),
        "gl_MinProgramTexelOffset" => (limits.min_program_texel_offset, GLSL_130),
        "gl_MaxProgramTexelOffset" => (limits.max_program_texel_offset, GLSL_130),
        _ => {
            let name = name.strip_prefix("gl_Max")?;
            let (value, gate) = shared(name, limits).or_else(|| of_stage(name, limits))?;
            (clamped(value), gate)
        }
    };
    Some((Scalar::Int(value).into(), gate))
}

fn clamped(value: u32) -> i32 {
    value.try_into().unwrap_or(i32::MAX)
}

fn shared(name: &str, limits: &Limits) -> Option<(u32, Gate)> {
    Some(match name {
        "Lights" => (limits.max_lights, DESKTOP),
        "ClipPlanes" => (limits.max_clip_planes, DESKTOP),
        "TextureUnits" => (limits.max_texture_units, DESKTOP),
        "TextureCoords" => (limits.max_texture_coords, DESKTOP),
        "VertexAttribs" => (limits.max_vertex_attribs, ALWAYS),
        "VertexTextureImageUnits" => (limits.vertex.texture_image_units, ALWAYS),
        "TextureImageUnits" => (limits.fragment.texture_image_units, ALWAYS),
        "CombinedTextureImageUnits" => (limits.max_combined_texture_image_units, ALWAYS),
        "DrawBuffers" => (limits.max_draw_buffers, ALWAYS),
        "VertexUniformComponents" => (limits.vertex.uniform_components, DESKTOP),
        "FragmentUniformComponents" => (limits.fragment.uniform_components, DESKTOP),
        "VaryingFloats" => (limits.max_varying_components, DESKTOP),
        "VaryingComponents" => (limits.max_varying_components, gate!(130, NEVER)),
        "VertexUniformVectors" => (limits.vertex.uniform_components / 4, VECTORS),
        "FragmentUniformVectors" => (limits.fragment.uniform_components / 4, VECTORS),
        "VaryingVectors" => (limits.max_varying_components / 4, VECTORS),
        "VertexOutputVectors" => (limits.vertex.output_components / 4, gate!(NEVER, 300)),
        "FragmentInputVectors" => (limits.fragment.input_components / 4, gate!(NEVER, 300)),
        "ClipDistances" => (limits.max_clip_distances, gate!(130, NEVER)),
        "CullDistances" => (limits.max_cull_distances, CULL_DISTANCE),
        "CombinedClipAndCullDistances" => (limits.max_combined_clip_and_cull_distances, CULL_DISTANCE),
        "GeometryOutputVertices" => (limits.max_geometry_output_vertices, GLSL_150),
        "GeometryTotalOutputComponents" => (limits.max_geometry_total_output_components, GLSL_150),
        "GeometryVaryingComponents" => (limits.geometry.output_components, GLSL_150),
        "TessControlTotalOutputComponents" => (limits.max_tess_control_total_output_components, TESSELLATION),
        "TessPatchComponents" => (limits.max_tess_patch_components, TESSELLATION),
        "PatchVertices" => (limits.max_patch_vertices, TESSELLATION),
        "TessGenLevel" => (limits.max_tess_gen_level, TESSELLATION),
        "Viewports" => (limits.max_viewports, gate!(410, NEVER, ARB_viewport_array)),
        "ImageUnits" => (limits.max_image_units, IMAGES),
        "ImageSamples" => (limits.max_image_samples, IMAGES_ON_DESKTOP),
        "CombinedImageUniforms" => (limits.max_combined_image_uniforms, IMAGES),
        "CombinedImageUnitsAndFragmentOutputs" => (limits.max_combined_shader_output_resources, IMAGES_ON_DESKTOP),
        "CombinedShaderOutputResources" => {
            (limits.max_combined_shader_output_resources, gate!(430, 310, ARB_ES3_1_compatibility))
        }
        "CombinedAtomicCounters" => (limits.max_combined_atomic_counters, ATOMIC_COUNTERS),
        "CombinedAtomicCounterBuffers" => (limits.max_combined_atomic_counter_buffers, ATOMIC_COUNTERS),
        "AtomicCounterBindings" => (limits.max_atomic_counter_buffer_bindings, ATOMIC_COUNTERS),
        "AtomicCounterBufferSize" => (limits.max_atomic_counter_buffer_size, ATOMIC_COUNTERS),
        "TransformFeedbackBuffers" => (limits.max_transform_feedback_buffers, ENHANCED_LAYOUTS),
        "TransformFeedbackInterleavedComponents" => {
            (limits.max_transform_feedback_interleaved_components, ENHANCED_LAYOUTS)
        }
        "Samples" => (limits.max_samples, gate!(450, NEVER, ARB_ES3_1_compatibility)),
        _ => return None,
    })
}

/// The constants that are named for a stage and then for one of its limits.
fn of_stage(name: &str, limits: &Limits) -> Option<(u32, Gate)> {
    let stages: [(&str, &StageLimits, Gate); 6] = [
        ("Vertex", &limits.vertex, GLSL_150),
        ("TessControl", &limits.tess_control, TESSELLATION),
        ("TessEvaluation", &limits.tess_evaluation, TESSELLATION),
        ("Geometry", &limits.geometry, GLSL_150),
        ("Fragment", &limits.fragment, GLSL_150),
        ("Compute", &limits.compute, COMPUTE),
    ];
    let (stage, own, gate) = stages.into_iter().find(|(stage, ..)| name.starts_with(stage))?;
    let resource = |feature| match stage {
        "Compute" => COMPUTE,
        "Vertex" | "Fragment" => feature,
        _ => Gate { es: NEVER, ..feature },
    };
    Some(match &name[stage.len()..] {
        "InputComponents" if !matches!(stage, "Vertex" | "Compute") => (own.input_components, gate),
        "OutputComponents" if !matches!(stage, "Fragment" | "Compute") => (own.output_components, gate),
        "TextureImageUnits" if stage != "Fragment" => (own.texture_image_units, gate),
        "UniformComponents" => (own.uniform_components, gate),
        "ImageUniforms" => (own.image_uniforms, resource(IMAGES)),
        "AtomicCounters" => (own.atomic_counters, resource(ATOMIC_COUNTERS)),
        "AtomicCounterBuffers" => (own.atomic_counter_buffers, resource(ATOMIC_COUNTERS)),
        _ => return None,
    })
}
