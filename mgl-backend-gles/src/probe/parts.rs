//! The optional parts of GLES, and the version or extensions that bring each.

/// Something that a host may have.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    /// The version that has it in core, as 31 for 3.1.
    since: u32,
    /// Any of these brings it too.
    extensions: &'static [&'static str],
}

macro_rules! parts {
    ($($name:ident: $since:expr, [$($extension:ident),*];)+) => {
        $(pub(crate) const $name: Part = Part { since: $since, extensions: &[$(stringify!($extension)),*] };)+
    };
}

const NEVER: u32 = u32::MAX;

parts! {
    ES30: 30, [];
    ES31: 31, [];
    ES32: 32, [];
    ANISOTROPY: NEVER, [EXT_texture_filter_anisotropic];
    BASE_INSTANCE: NEVER, [EXT_base_instance];
    BASE_VERTEX: 32, [EXT_draw_elements_base_vertex, OES_draw_elements_base_vertex];
    BORDER: 32, [EXT_texture_border_clamp, OES_texture_border_clamp];
    BPTC: NEVER, [EXT_texture_compression_bptc];
    BUFFER_STORAGE: NEVER, [EXT_buffer_storage];
    CLIP_CONTROL: NEVER, [EXT_clip_control];
    CLIP_CULL_DISTANCE: NEVER, [EXT_clip_cull_distance];
    COPY_IMAGE: 32, [EXT_copy_image, OES_copy_image];
    CUBE_ARRAY: 32, [EXT_texture_cube_map_array, OES_texture_cube_map_array];
    DEBUG: 32, [KHR_debug];
    DEPTH_CLAMP: NEVER, [EXT_depth_clamp];
    DUAL_SOURCE: NEVER, [EXT_blend_func_extended];
    FLOAT_BLEND: 32, [EXT_float_blend];
    FLOAT_FILTER: NEVER, [OES_texture_float_linear];
    FLOAT_TARGETS: 32, [EXT_color_buffer_float];
    FRAMEBUFFER_FETCH: NEVER, [EXT_shader_framebuffer_fetch];
    GEOMETRY: 32, [EXT_geometry_shader, OES_geometry_shader];
    GEOMETRY_POINT_SIZE: NEVER, [EXT_geometry_point_size, OES_geometry_point_size];
    HALF_TARGETS: 32, [EXT_color_buffer_float, EXT_color_buffer_half_float];
    IMAGE_ATOMICS: 32, [OES_shader_image_atomic];
    IMAGE_FORMATS: NEVER, [NV_image_formats];
    INDEXED_BLEND: 32, [EXT_draw_buffers_indexed, OES_draw_buffers_indexed];
    MIRROR_CLAMP: NEVER, [EXT_texture_mirror_clamp_to_edge];
    MULTI_DRAW: NEVER, [EXT_multi_draw_arrays];
    MULTI_DRAW_BASE_VERTEX: NEVER, [EXT_draw_elements_base_vertex];
    MULTI_DRAW_INDIRECT: NEVER, [EXT_multi_draw_indirect];
    MULTISAMPLE_ARRAY: 32, [OES_texture_storage_multisample_2d_array];
    MULTISAMPLE_CONTROL: NEVER, [EXT_multisample_compatibility];
    NO_PERSPECTIVE: NEVER, [NV_shader_noperspective_interpolation];
    NORM16: NEVER, [EXT_texture_norm16];
    OFFSET_CLAMP: NEVER, [EXT_polygon_offset_clamp];
    POLYGON_MODE: NEVER, [NV_polygon_mode];
    QUERY_LOD: NEVER, [EXT_texture_query_lod];
    READ_DEPTH: NEVER, [NV_read_depth];
    READ_STENCIL: NEVER, [NV_read_stencil];
    RESET_STATUS: 32, [KHR_robustness, EXT_robustness];
    RGTC: NEVER, [EXT_texture_compression_rgtc];
    ROBUST_BEHAVIOR: 32, [KHR_robust_buffer_access_behavior];
    S3TC: NEVER, [EXT_texture_compression_s3tc];
    S3TC_SRGB: NEVER, [EXT_texture_compression_s3tc_srgb];
    SAMPLE_INTERPOLATION: 32, [OES_shader_multisample_interpolation];
    SAMPLE_SHADING: 32, [OES_sample_shading];
    SHADOW_LOD: NEVER, [EXT_texture_shadow_lod];
    SNORM_TARGETS: NEVER, [EXT_render_snorm];
    SRGB_DECODE: NEVER, [EXT_texture_sRGB_decode];
    SRGB_WRITE_CONTROL: NEVER, [EXT_sRGB_write_control];
    STENCIL_TEXTURES: 32, [OES_texture_stencil8];
    TESSELLATION: 32, [EXT_tessellation_shader, OES_tessellation_shader];
    TESSELLATION_POINT_SIZE: NEVER, [EXT_tessellation_point_size, OES_tessellation_point_size];
    TEXTURE_BUFFER: 32, [EXT_texture_buffer, OES_texture_buffer];
    TEXTURE_VIEW: NEVER, [EXT_texture_view, OES_texture_view];
    TIMER_QUERY: NEVER, [EXT_disjoint_timer_query];
    VIEWPORT_ARRAY: NEVER, [OES_viewport_array];
}

/// A host's version and extensions.
pub(crate) struct Parts {
    pub(super) version: u32,
    extensions: rustc_hash::FxHashSet<String>,
}

impl Parts {
    /// Reads `GL_VERSION` and `GL_EXTENSIONS`.
    pub(super) fn parse(version: &str, extensions: &str) -> Option<Self> {
        let [major, b'.', minor, ..] = *version.strip_prefix("OpenGL ES ")?.as_bytes() else { return None };
        let version = char::from(major).to_digit(10)? * 10 + char::from(minor).to_digit(10)?;
        let extensions = extensions.split(' ').filter_map(|name| name.strip_prefix("GL_")).map(String::from).collect();
        Some(Self { version, extensions })
    }

    /// What the names of a part's functions end with, if the host has it.
    pub(super) fn suffix(&self, part: Part) -> Option<&'static str> {
        if self.version >= part.since {
            return Some("");
        }
        part.extensions.iter().find(|name| self.extensions.contains(**name))?.split('_').next()
    }

    pub(crate) fn has(&self, part: Part) -> bool {
        self.suffix(part).is_some()
    }

    pub(crate) fn has_all(&self, parts: &[Part]) -> bool {
        parts.iter().all(|&part| self.has(part))
    }
}
