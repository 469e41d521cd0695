//! A desktop GPU's capabilities, for a profile to lower.

use mgl_hal::{FormatUses as U, *};

pub fn of(language: ShaderLanguage) -> Capabilities {
    let is_vulkan = language == ShaderLanguage::SpirV;
    let only_gles = if is_vulkan { Features::FRAMEBUFFER_FETCH | Features::LINE_LOOPS } else { Features::empty() };
    let mut capabilities = Capabilities {
        features: Features::all() - only_gles,
        api_version: if is_vulkan { [1, 3] } else { [3, 2] },
        language,
        limits: limits(),
        ..Capabilities::default()
    };
    for &format in Format::ALL {
        let uses = if is_vulkan { uses(format) } else { uses(format) - U::WRITE_ASPECT };
        let sample_counts = if uses.contains(U::RENDER) { 1 | 4 } else { 0 };
        capabilities.formats[format as usize] = FormatSupport { uses, sample_counts };
    }
    for format in VertexFormat::all().filter(|format| format.ty != VertexType::Fixed) {
        capabilities.vertex_formats[format.index()] = is_vulkan || !format.bgra;
    }
    capabilities
}

fn uses(format: Format) -> U {
    match format.encoding() {
        _ if format.is_compressed() => U::SAMPLE | U::FILTER,
        _ if format.block_bytes() == 12 => U::BUFFER_SAMPLE,
        _ if format == Format::Rgb9E5Float => U::SAMPLE | U::FILTER | U::VOLUME,
        Encoding::Depth | Encoding::Stencil | Encoding::DepthStencil => {
            U::SAMPLE | U::FILTER | U::RENDER | U::READ | U::BLIT | U::WRITE_ASPECT
        }
        Encoding::Uint | Encoding::Sint => U::all() - U::FILTER - U::BLEND,
        Encoding::Srgb => U::all() - U::STORAGE - U::BUFFER_SAMPLE - U::BUFFER_STORAGE,
        _ => U::all(),
    }
}

fn limits() -> Limits {
    let stage = StageLimits {
        uniform_blocks: 14,
        storage_blocks: 16,
        textures: 32,
        images: 16,
        input_components: 128,
        output_components: 128,
    };
    Limits {
        buffer_size: 1 << 31,
        texture_size: 16384,
        texture_3d_size: 2048,
        cube_size: 16384,
        texture_layers: 2048,
        buffer_view_texels: 1 << 27,
        buffer_view_alignment: 16,
        color_targets: 8,
        target_size: 16384,
        target_layers: 2048,
        no_attachment_samples: 4,
        viewport_size: 16384,
        viewport_subpixel_bits: 8,
        subpixel_bits: 8,
        vertex_attributes: 32,
        vertex_buffers: 32,
        vertex_stride: 2048,
        vertex_attribute_offset: 2047,
        uniform_block_size: 1 << 16,
        uniform_block_alignment: 16,
        storage_block_size: 1 << 27,
        storage_block_alignment: 16,
        constants_size: 1 << 16,
        uniform_blocks: 84,
        storage_blocks: 96,
        textures: 192,
        images: 96,
        geometry_output_vertices: 256,
        geometry_total_output_components: 1024,
        geometry_invocations: 32,
        tessellation_level: 64,
        patch_vertices: 32,
        patch_components: 120,
        tessellation_total_output_components: 4096,
        compute_invocations: 1024,
        compute_shared_bytes: 1 << 15,
        feedback_buffers: 4,
        feedback_components: 128,
        interpolation_offset_bits: 4,
        compute_group_count: [65535; 3],
        compute_group_size: [1024, 1024, 64],
        texel_offset: [-8, 7],
        gather_offset: [-32, 31],
        interpolation_offset: [-0.5, 0.4375],
        viewport_bounds: [-32768.0, 32767.0],
        point_size: [1.0, 255.0],
        line_width: [1.0, 8.0],
        lod_bias: 16.0,
        anisotropy: 16.0,
        stages: [stage; Stage::COUNT],
        movable_uniform_blocks: 8,
        ..Limits::default()
    }
}
