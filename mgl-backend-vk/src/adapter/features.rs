//! Between the seam's features and Vulkan's features and extensions, in both directions.
//!
//! Opening keeps only what the adapter's features still ask for, so the validation layers enforce a mask.

use std::ffi::CStr;

use ash::{ext, khr, vk};
use mgl_hal::{Capabilities, Features, Format};

use super::Physical;
use crate::instance::Instance;

/// What every Vulkan 1.1 device has.
const ALWAYS: Features = Features::COMPUTE
    .union(Features::DRAW_INDIRECT)
    .union(Features::BASE_VERTEX)
    .union(Features::BASE_INSTANCE)
    .union(Features::FIRST_PROVOKING_VERTEX)
    .union(Features::DEPTH_ZERO_TO_ONE)
    .union(Features::CLAMP_TO_BORDER)
    .union(Features::SAMPLER_LOD_BIAS)
    .union(Features::TEXTURE_VIEWS)
    .union(Features::SRGB_VIEWS)
    .union(Features::BUFFER_VIEWS)
    .union(Features::STENCIL_VIEWS)
    .union(Features::MULTISAMPLE_VIEWS)
    .union(Features::MULTISAMPLE_ARRAYS)
    .union(Features::SAMPLE_MASK)
    .union(Features::NO_ATTACHMENTS)
    .union(Features::COPY_TEXTURE)
    .union(Features::PERSISTENT_MAPS)
    .union(Features::QUERY_COPIES)
    .union(Features::CONSTANTS_BLOCK)
    .union(Features::NO_PERSPECTIVE)
    .union(Features::QUERY_LOD)
    .union(Features::SHADOW_LOD)
    .union(Features::IMAGE_ATOMICS)
    .union(Features::FEEDBACK_LOOPS);

/// Features that are an extension's name and nothing else.
const BY_NAME: [(Features, &CStr); 3] = [
    (Features::INDIRECT_COUNT, khr::draw_indirect_count::NAME),
    (Features::MIRROR_CLAMP_TO_EDGE, khr::sampler_mirror_clamp_to_edge::NAME),
    (Features::LAYER_FROM_VERTEX, ext::shader_viewport_index_layer::NAME),
];

/// Declares the feature structures: each one's field, type, extension, and the first version that may chain it.
macro_rules! structures {
    ($($field:ident: $ty:ident, $extension:expr, $version:ident;)+) => {
        #[derive(Default)]
        pub struct FeatureSet {
            pub core: vk::PhysicalDeviceFeatures,
            $(pub $field: vk::$ty<'static>,)+
        }

        impl FeatureSet {
            pub fn supported(instance: &Instance, physical: &Physical) -> Self {
                let mut set = Self::default();
                let mut all = vk::PhysicalDeviceFeatures2::default();
                $(if physical.version >= vk::$version && $extension.is_none_or(|name| physical.offers(name)) {
                    all = all.push_next(&mut set.$field);
                })+
                // SAFETY: the device knows each chained structure.
                unsafe { instance.raw.get_physical_device_features2(physical.raw, &mut all) };
                set.core = all.features;
                $(set.$field.p_next = std::ptr::null_mut();)+
                set
            }

            /// Chains each structure that has something on, and adds its extension to `names`.
            pub fn chain<'a>(&'a mut self, mut info: vk::DeviceCreateInfo<'a>, names: &mut Vec<&'static CStr>) -> vk::DeviceCreateInfo<'a> {
                let used = self.used_structures();
                $(if used.contains(&stringify!($field)) {
                    names.extend($extension);
                    info = info.push_next(&mut self.$field);
                })+
                info.enabled_features(&self.core)
            }
        }
    };
}

const CORE: Option<&CStr> = None;

structures! {
    draw_parameters: PhysicalDeviceShaderDrawParametersFeatures, CORE, API_VERSION_1_1;
    rendering: PhysicalDeviceDynamicRenderingFeatures, CORE, API_VERSION_1_3;
    feedback: PhysicalDeviceTransformFeedbackFeaturesEXT, Some(ext::transform_feedback::NAME), API_VERSION_1_1;
    generated: PhysicalDevicePrimitivesGeneratedQueryFeaturesEXT, Some(ext::primitives_generated_query::NAME), API_VERSION_1_1;
    divisor: PhysicalDeviceVertexAttributeDivisorFeaturesEXT, Some(ext::vertex_attribute_divisor::NAME), API_VERSION_1_1;
    provoking: PhysicalDeviceProvokingVertexFeaturesEXT, Some(ext::provoking_vertex::NAME), API_VERSION_1_1;
    byte_indices: PhysicalDeviceIndexTypeUint8FeaturesEXT, Some(ext::index_type_uint8::NAME), API_VERSION_1_1;
    restart: PhysicalDevicePrimitiveTopologyListRestartFeaturesEXT, Some(ext::primitive_topology_list_restart::NAME), API_VERSION_1_1;
    lines: PhysicalDeviceLineRasterizationFeaturesEXT, Some(ext::line_rasterization::NAME), API_VERSION_1_1;
    clip_control: PhysicalDeviceDepthClipControlFeaturesEXT, Some(ext::depth_clip_control::NAME), API_VERSION_1_1;
    depth_clip: PhysicalDeviceDepthClipEnableFeaturesEXT, Some(ext::depth_clip_enable::NAME), API_VERSION_1_3;
    border: PhysicalDeviceCustomBorderColorFeaturesEXT, Some(ext::custom_border_color::NAME), API_VERSION_1_1;
    border_swizzle: PhysicalDeviceBorderColorSwizzleFeaturesEXT, Some(ext::border_color_swizzle::NAME), API_VERSION_1_1;
    cubes: PhysicalDeviceNonSeamlessCubeMapFeaturesEXT, Some(ext::non_seamless_cube_map::NAME), API_VERSION_1_1;
    slices: PhysicalDeviceImage2DViewOf3DFeaturesEXT, Some(ext::image_2d_view_of_3d::NAME), API_VERSION_1_1;
    condition: PhysicalDeviceConditionalRenderingFeaturesEXT, Some(ext::conditional_rendering::NAME), API_VERSION_1_1;
    robust_images: PhysicalDeviceImageRobustnessFeatures, Some(ext::image_robustness::NAME), API_VERSION_1_1;
    multi_draw: PhysicalDeviceMultiDrawFeaturesEXT, Some(ext::multi_draw::NAME), API_VERSION_1_1;
    vertex_input: PhysicalDeviceVertexInputDynamicStateFeaturesEXT, Some(ext::vertex_input_dynamic_state::NAME), API_VERSION_1_3;
    dynamic: PhysicalDeviceExtendedDynamicState3FeaturesEXT, Some(ext::extended_dynamic_state3::NAME), API_VERSION_1_3;
}

/// Declares which of Vulkan's features make up each of the seam's, and then those that only the backend uses.
macro_rules! switches {
    ($($feature:ident: $($structure:ident.$field:ident),+;)+ @ $($own_structure:ident.$own_field:ident),+) => {
        impl FeatureSet {
            fn switched_on(&self) -> Features {
                let mut features = Features::empty();
                $(features.set(Features::$feature, $(self.$structure.$field == vk::TRUE)&&+);)+
                features
            }

            fn only(&self, features: Features) -> Self {
                let mut kept = Self::default();
                $(if features.contains(Features::$feature) {
                    $(kept.$structure.$field = self.$structure.$field;)+
                })+
                $(kept.$own_structure.$own_field = self.$own_structure.$own_field;)+
                kept
            }

            fn used_structures(&self) -> Vec<&'static str> {
                let switches = [
                    $($((stringify!($structure), self.$structure.$field),)+)+
                    $((stringify!($own_structure), self.$own_structure.$own_field),)+
                ];
                switches.into_iter().filter(|switch| switch.1 == vk::TRUE).map(|switch| switch.0).collect()
            }
        }
    };
}

switches! {
    GEOMETRY: core.geometry_shader;
    TESSELLATION: core.tessellation_shader;
    GEOMETRY_POINT_SIZE: core.shader_tessellation_and_geometry_point_size;
    VERTEX_STORES: core.vertex_pipeline_stores_and_atomics;
    FRAGMENT_STORES: core.fragment_stores_and_atomics;
    FEEDBACK: feedback.transform_feedback;
    FEEDBACK_LAYOUTS: feedback.transform_feedback;
    FEEDBACK_STREAMS: feedback.geometry_streams;
    PRIMITIVES_GENERATED_QUERY: generated.primitives_generated_query, generated.primitives_generated_query_with_rasterizer_discard;
    CLIP_DISTANCE: core.shader_clip_distance;
    CULL_DISTANCE: core.shader_cull_distance;
    ATTRIBUTE_DIVISOR: divisor.vertex_attribute_instance_rate_divisor;
    POLYGON_MODES: core.fill_mode_non_solid;
    DUAL_SOURCE_BLEND: core.dual_src_blend;
    INDEPENDENT_BLEND: core.independent_blend;
    LOGIC_OP: core.logic_op;
    ALPHA_TO_ONE: core.alpha_to_one;
    MULTI_DRAW_INDIRECT: core.multi_draw_indirect;
    INDIRECT_BASE_INSTANCE: core.draw_indirect_first_instance;
    DRAW_PARAMETERS: draw_parameters.shader_draw_parameters;
    LAST_PROVOKING_VERTEX: provoking.provoking_vertex_last;
    BYTE_INDICES: byte_indices.index_type_uint8;
    LIST_RESTART: restart.primitive_topology_list_restart;
    PATCH_RESTART: restart.primitive_topology_patch_list_restart;
    WIDE_LINES: core.wide_lines;
    SMOOTH_LINES: lines.smooth_lines;
    LINE_RULES: lines.bresenham_lines;
    ROBUST_IMAGES: robust_images.robust_image_access;
    DEPTH_CLAMP: core.depth_clamp;
    DEPTH_BIAS_CLAMP: core.depth_bias_clamp;
    DEPTH_NEGATIVE_ONE_TO_ONE: clip_control.depth_clip_control;
    VIEWPORTS: core.multi_viewport;
    CUSTOM_BORDER_COLOR: border.custom_border_colors, border.custom_border_color_without_format;
    NON_SEAMLESS_CUBE: cubes.non_seamless_cube_map;
    CUBE_ARRAYS: core.image_cube_array;
    MULTISAMPLE_IMAGES: core.shader_storage_image_multisample;
    SLICE_IMAGES: slices.image2_d_view_of3_d;
    SAMPLE_SHADING: core.sample_rate_shading;
    EXACT_SAMPLE_COUNTS: core.occlusion_query_precise;
    PIPELINE_STATISTICS: core.pipeline_statistics_query;
    CONDITIONAL_RENDERING: condition.conditional_rendering;
    ROBUST_ACCESS: core.robust_buffer_access;
    FLOAT64: core.shader_float64;
    GATHER_EXTENDED: core.shader_image_gather_extended;
    EXTENDED_IMAGE_FORMATS: core.shader_storage_image_extended_formats;
    FORMATLESS_IMAGE_STORES: core.shader_storage_image_write_without_format;
    INDEXED_UNIFORM_BLOCKS: core.shader_uniform_buffer_array_dynamic_indexing;
    INDEXED_TEXTURES: core.shader_sampled_image_array_dynamic_indexing;
    INDEXED_STORAGE_BLOCKS: core.shader_storage_buffer_array_dynamic_indexing;
    INDEXED_IMAGES: core.shader_storage_image_array_dynamic_indexing;
    DYNAMIC_RENDERING: rendering.dynamic_rendering;
    MULTI_DRAW: multi_draw.multi_draw;
    FULL_DYNAMIC_STATE: vertex_input.vertex_input_dynamic_state,
        dynamic.extended_dynamic_state3_color_blend_enable,
        dynamic.extended_dynamic_state3_color_blend_equation,
        dynamic.extended_dynamic_state3_color_write_mask,
        dynamic.extended_dynamic_state3_depth_clamp_enable,
        dynamic.extended_dynamic_state3_depth_clip_enable,
        depth_clip.depth_clip_enable,
        dynamic.extended_dynamic_state3_polygon_mode;
    @ core.full_draw_index_uint32, core.large_points, core.sampler_anisotropy, core.texture_compression_bc,
        core.texture_compression_etc2, lines.rectangular_lines,
        generated.primitives_generated_query_with_non_zero_streams, border_swizzle.border_color_swizzle,
        border_swizzle.border_color_swizzle_from_image, provoking.transform_feedback_preserves_provoking_vertex
}

impl FeatureSet {
    /// What the seam is told.
    pub fn features(&self, physical: &Physical) -> Features {
        let mut features = ALWAYS | self.switched_on();
        for (feature, name) in BY_NAME {
            features.set(feature, physical.offers(name));
        }
        let feedback = &physical.feedback;
        if feedback.transform_feedback_queries == vk::FALSE {
            features -= Features::FEEDBACK | Features::FEEDBACK_LAYOUTS | Features::PRIMITIVES_GENERATED_QUERY;
        }
        if !features.contains(Features::FEEDBACK) || feedback.max_transform_feedback_streams < 4 {
            features -= Features::FEEDBACK_STREAMS;
        }
        if features.contains(Features::FEEDBACK_STREAMS)
            && self.generated.primitives_generated_query_with_non_zero_streams == vk::FALSE
        {
            features -= Features::PRIMITIVES_GENERATED_QUERY;
        }
        features.set(Features::TIMESTAMPS, physical.timestamp_bits > 0);
        features.set(Features::DYNAMIC_STATE, physical.version >= vk::API_VERSION_1_3);
        features
    }

    /// What to enable for `capabilities`, and the extensions among it that have no structure.
    pub fn enabling(&self, capabilities: &Capabilities) -> (Self, Vec<&'static CStr>) {
        let features = capabilities.features;
        let mut kept = self.only(features);
        kept.core.sampler_anisotropy &= u32::from(capabilities.limits.anisotropy > 1.0);
        kept.core.texture_compression_bc &= u32::from(!capabilities.format(Format::Bc1RgbUnorm).uses.is_empty());
        if !features.contains(Features::LINE_RULES) {
            kept.lines.rectangular_lines = vk::FALSE;
        }
        if !features.contains(Features::FEEDBACK) {
            kept.feedback = Default::default();
            kept.provoking.transform_feedback_preserves_provoking_vertex = vk::FALSE;
        }
        // These extensions need another, or a feature of their own that is off.
        if !features.contains(Features::PRIMITIVES_GENERATED_QUERY | Features::FEEDBACK) {
            kept.generated = Default::default();
        }
        if !features.contains(Features::CUSTOM_BORDER_COLOR) {
            kept.border_swizzle = Default::default();
        }
        if !features.contains(Features::LAST_PROVOKING_VERTEX) {
            kept.provoking = Default::default();
        }
        (kept, BY_NAME.into_iter().filter(|row| features.contains(row.0)).map(|row| row.1).collect())
    }
}
