//! The seam's plain values as Vulkan's.
//!
//! Comparisons, stencil operations, blend factors and the like are numbered alike on both sides, which a test checks.

use ash::vk;
use mgl_hal::*;

use crate::gpu::Gpu;

/// Undefined for a format that is newer than this backend.
pub fn format(format: Format) -> vk::Format {
    match format {
        Format::R8Unorm => vk::Format::R8_UNORM,
        Format::R8Snorm => vk::Format::R8_SNORM,
        Format::R8Uint => vk::Format::R8_UINT,
        Format::R8Sint => vk::Format::R8_SINT,
        Format::R16Unorm => vk::Format::R16_UNORM,
        Format::R16Snorm => vk::Format::R16_SNORM,
        Format::R16Uint => vk::Format::R16_UINT,
        Format::R16Sint => vk::Format::R16_SINT,
        Format::R16Float => vk::Format::R16_SFLOAT,
        Format::R32Uint => vk::Format::R32_UINT,
        Format::R32Sint => vk::Format::R32_SINT,
        Format::R32Float => vk::Format::R32_SFLOAT,
        Format::Rg8Unorm => vk::Format::R8G8_UNORM,
        Format::Rg8Snorm => vk::Format::R8G8_SNORM,
        Format::Rg8Uint => vk::Format::R8G8_UINT,
        Format::Rg8Sint => vk::Format::R8G8_SINT,
        Format::Rg16Unorm => vk::Format::R16G16_UNORM,
        Format::Rg16Snorm => vk::Format::R16G16_SNORM,
        Format::Rg16Uint => vk::Format::R16G16_UINT,
        Format::Rg16Sint => vk::Format::R16G16_SINT,
        Format::Rg16Float => vk::Format::R16G16_SFLOAT,
        Format::Rg32Uint => vk::Format::R32G32_UINT,
        Format::Rg32Sint => vk::Format::R32G32_SINT,
        Format::Rg32Float => vk::Format::R32G32_SFLOAT,
        Format::Rgba8Unorm => vk::Format::R8G8B8A8_UNORM,
        Format::Rgba8Snorm => vk::Format::R8G8B8A8_SNORM,
        Format::Rgba8Uint => vk::Format::R8G8B8A8_UINT,
        Format::Rgba8Sint => vk::Format::R8G8B8A8_SINT,
        Format::Rgba16Unorm => vk::Format::R16G16B16A16_UNORM,
        Format::Rgba16Snorm => vk::Format::R16G16B16A16_SNORM,
        Format::Rgba16Uint => vk::Format::R16G16B16A16_UINT,
        Format::Rgba16Sint => vk::Format::R16G16B16A16_SINT,
        Format::Rgba16Float => vk::Format::R16G16B16A16_SFLOAT,
        Format::Rgba32Uint => vk::Format::R32G32B32A32_UINT,
        Format::Rgba32Sint => vk::Format::R32G32B32A32_SINT,
        Format::Rgba32Float => vk::Format::R32G32B32A32_SFLOAT,
        Format::Rgba8Srgb => vk::Format::R8G8B8A8_SRGB,
        Format::Bgra8Unorm => vk::Format::B8G8R8A8_UNORM,
        Format::Bgra8Srgb => vk::Format::B8G8R8A8_SRGB,
        Format::Rgb32Uint => vk::Format::R32G32B32_UINT,
        Format::Rgb32Sint => vk::Format::R32G32B32_SINT,
        Format::Rgb32Float => vk::Format::R32G32B32_SFLOAT,
        Format::R5G6B5Unorm => vk::Format::R5G6B5_UNORM_PACK16,
        Format::Rgba4Unorm => vk::Format::R4G4B4A4_UNORM_PACK16,
        Format::Rgb5A1Unorm => vk::Format::R5G5B5A1_UNORM_PACK16,
        Format::Rgb10A2Unorm => vk::Format::A2B10G10R10_UNORM_PACK32,
        Format::Rgb10A2Uint => vk::Format::A2B10G10R10_UINT_PACK32,
        Format::Rg11B10Float => vk::Format::B10G11R11_UFLOAT_PACK32,
        Format::Rgb9E5Float => vk::Format::E5B9G9R9_UFLOAT_PACK32,
        Format::Depth16 => vk::Format::D16_UNORM,
        Format::Depth24 => vk::Format::X8_D24_UNORM_PACK32,
        Format::Depth32Float => vk::Format::D32_SFLOAT,
        Format::Depth24Stencil8 => vk::Format::D24_UNORM_S8_UINT,
        Format::Depth32FloatStencil8 => vk::Format::D32_SFLOAT_S8_UINT,
        Format::Stencil8 => vk::Format::S8_UINT,
        Format::Bc6hUfloat => vk::Format::BC6H_UFLOAT_BLOCK,
        Format::Bc6hSfloat => vk::Format::BC6H_SFLOAT_BLOCK,
        Format::Bc1RgbUnorm => vk::Format::BC1_RGB_UNORM_BLOCK,
        Format::Bc1RgbSrgb => vk::Format::BC1_RGB_SRGB_BLOCK,
        Format::Bc1RgbaUnorm => vk::Format::BC1_RGBA_UNORM_BLOCK,
        Format::Bc1RgbaSrgb => vk::Format::BC1_RGBA_SRGB_BLOCK,
        Format::Bc2Unorm => vk::Format::BC2_UNORM_BLOCK,
        Format::Bc2Srgb => vk::Format::BC2_SRGB_BLOCK,
        Format::Bc3Unorm => vk::Format::BC3_UNORM_BLOCK,
        Format::Bc3Srgb => vk::Format::BC3_SRGB_BLOCK,
        Format::Bc7Unorm => vk::Format::BC7_UNORM_BLOCK,
        Format::Bc7Srgb => vk::Format::BC7_SRGB_BLOCK,
        Format::Etc2RgbUnorm => vk::Format::ETC2_R8G8B8_UNORM_BLOCK,
        Format::Etc2RgbSrgb => vk::Format::ETC2_R8G8B8_SRGB_BLOCK,
        Format::Etc2RgbA1Unorm => vk::Format::ETC2_R8G8B8A1_UNORM_BLOCK,
        Format::Etc2RgbA1Srgb => vk::Format::ETC2_R8G8B8A1_SRGB_BLOCK,
        Format::Etc2RgbaUnorm => vk::Format::ETC2_R8G8B8A8_UNORM_BLOCK,
        Format::Etc2RgbaSrgb => vk::Format::ETC2_R8G8B8A8_SRGB_BLOCK,
        Format::Bc4Unorm => vk::Format::BC4_UNORM_BLOCK,
        Format::Bc4Snorm => vk::Format::BC4_SNORM_BLOCK,
        Format::Bc5Unorm => vk::Format::BC5_UNORM_BLOCK,
        Format::Bc5Snorm => vk::Format::BC5_SNORM_BLOCK,
        Format::EacRUnorm => vk::Format::EAC_R11_UNORM_BLOCK,
        Format::EacRSnorm => vk::Format::EAC_R11_SNORM_BLOCK,
        Format::EacRgUnorm => vk::Format::EAC_R11G11_UNORM_BLOCK,
        Format::EacRgSnorm => vk::Format::EAC_R11G11_SNORM_BLOCK,
        _ => vk::Format::UNDEFINED,
    }
}

/// The linear and the sRGB format, if `format` is one of such a pair.
pub fn srgb_pair(format: Format) -> Option<[Format; 2]> {
    use Format::*;
    let pairs = [
        [Rgba8Unorm, Rgba8Srgb],
        [Bgra8Unorm, Bgra8Srgb],
        [Bc1RgbUnorm, Bc1RgbSrgb],
        [Bc1RgbaUnorm, Bc1RgbaSrgb],
        [Bc2Unorm, Bc2Srgb],
        [Bc3Unorm, Bc3Srgb],
        [Bc7Unorm, Bc7Srgb],
        [Etc2RgbUnorm, Etc2RgbSrgb],
        [Etc2RgbA1Unorm, Etc2RgbA1Srgb],
        [Etc2RgbaUnorm, Etc2RgbaSrgb],
    ];
    pairs.into_iter().find(|pair| pair.contains(&format))
}

/// Undefined where Vulkan has no such format.
pub fn vertex_format(format: VertexFormat) -> vk::Format {
    use vk::Format as F;
    // Vulkan numbers each integer layout's formats in the order unorm, snorm, uscaled, sscaled, uint, sint.
    let unorm = |layouts: [F; 4], signed: bool| {
        let conversion = match format.conversion {
            VertexConversion::Normalized => 0,
            VertexConversion::Scaled => 2,
            VertexConversion::Integer => 4,
        };
        F::from_raw(by_components(format, layouts).as_raw() + conversion + i32::from(signed))
    };
    let bytes =
        [F::R8_UNORM, F::R8G8_UNORM, F::R8G8B8_UNORM, if format.bgra { F::B8G8R8A8_UNORM } else { F::R8G8B8A8_UNORM }];
    let shorts = [F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16_UNORM, F::R16G16B16A16_UNORM];
    let packed = [if format.bgra { F::A2R10G10B10_UNORM_PACK32 } else { F::A2B10G10R10_UNORM_PACK32 }; 4];
    let integer = format.conversion == VertexConversion::Integer;
    match format.ty {
        VertexType::F32 => {
            by_components(format, [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32_SFLOAT, F::R32G32B32A32_SFLOAT])
        }
        VertexType::F16 => {
            by_components(format, [F::R16_SFLOAT, F::R16G16_SFLOAT, F::R16G16B16_SFLOAT, F::R16G16B16A16_SFLOAT])
        }
        VertexType::U8 | VertexType::I8 => unorm(bytes, format.ty == VertexType::I8),
        VertexType::U16 | VertexType::I16 => unorm(shorts, format.ty == VertexType::I16),
        VertexType::U10x3A2 | VertexType::I10x3A2 => unorm(packed, format.ty == VertexType::I10x3A2),
        VertexType::U32 if integer => {
            by_components(format, [F::R32_UINT, F::R32G32_UINT, F::R32G32B32_UINT, F::R32G32B32A32_UINT])
        }
        VertexType::I32 if integer => {
            by_components(format, [F::R32_SINT, F::R32G32_SINT, F::R32G32B32_SINT, F::R32G32B32A32_SINT])
        }
        VertexType::F11F11F10 => F::B10G11R11_UFLOAT_PACK32,
        VertexType::U32 | VertexType::I32 | VertexType::Fixed => F::UNDEFINED,
    }
}

fn by_components(format: VertexFormat, formats: [vk::Format; 4]) -> vk::Format {
    formats[(usize::from(format.components) + 3) % 4]
}

pub fn aspects(aspects: Aspects) -> vk::ImageAspectFlags {
    vk::ImageAspectFlags::from_raw(aspects.bits())
}

/// What an image needs to be drawn to in this format.
pub fn target_usage(format: Format) -> vk::ImageUsageFlags {
    match format.aspects() {
        Aspects::COLOR => vk::ImageUsageFlags::COLOR_ATTACHMENT,
        _ => vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
    }
}

/// `stages` has a bit for each [`Stage`].
pub fn stages(stages: u32) -> vk::ShaderStageFlags {
    vk::ShaderStageFlags::from_raw(stages)
}

pub fn compare(compare: Compare) -> vk::CompareOp {
    vk::CompareOp::from_raw(compare as i32)
}

pub fn filter(filter: Filter) -> vk::Filter {
    vk::Filter::from_raw(filter as i32)
}

pub fn cull(cull: Cull) -> vk::CullModeFlags {
    vk::CullModeFlags::from_raw(cull as u32)
}

pub fn polygon_mode(mode: PolygonMode) -> vk::PolygonMode {
    vk::PolygonMode::from_raw(mode as i32)
}

/// Vulkan measures winding with y pointing down.
pub fn front_face(clockwise: bool) -> vk::FrontFace {
    if clockwise { vk::FrontFace::COUNTER_CLOCKWISE } else { vk::FrontFace::CLOCKWISE }
}

pub fn stencil_face(face: StencilFace) -> vk::StencilOpState {
    let op = |op: StencilOp| vk::StencilOp::from_raw(op as i32);
    vk::StencilOpState::default()
        .fail_op(op(face.fail))
        .pass_op(op(face.pass))
        .depth_fail_op(op(face.depth_fail))
        .compare_op(compare(face.compare))
}

pub fn blend(blend: TargetBlend) -> vk::PipelineColorBlendAttachmentState {
    let factor = |factor: BlendFactor| vk::BlendFactor::from_raw(factor as i32);
    vk::PipelineColorBlendAttachmentState {
        blend_enable: blend.enabled.into(),
        src_color_blend_factor: factor(blend.color.source),
        dst_color_blend_factor: factor(blend.color.destination),
        color_blend_op: vk::BlendOp::from_raw(blend.color.op as i32),
        src_alpha_blend_factor: factor(blend.alpha.source),
        dst_alpha_blend_factor: factor(blend.alpha.destination),
        alpha_blend_op: vk::BlendOp::from_raw(blend.alpha.op as i32),
        color_write_mask: vk::ColorComponentFlags::from_raw(blend.write_mask.into()),
    }
}

pub fn blend_equation(target: TargetBlend) -> vk::ColorBlendEquationEXT {
    let raw = blend(target);
    vk::ColorBlendEquationEXT {
        src_color_blend_factor: raw.src_color_blend_factor,
        dst_color_blend_factor: raw.dst_color_blend_factor,
        color_blend_op: raw.color_blend_op,
        src_alpha_blend_factor: raw.src_alpha_blend_factor,
        dst_alpha_blend_factor: raw.dst_alpha_blend_factor,
        alpha_blend_op: raw.alpha_blend_op,
    }
}

pub fn topology(topology: Topology) -> vk::PrimitiveTopology {
    use vk::PrimitiveTopology as T;
    match topology {
        Topology::Points => T::POINT_LIST,
        Topology::Lines => T::LINE_LIST,
        // Loops are not offered, so core closes them itself.
        Topology::LineStrip | Topology::LineLoop => T::LINE_STRIP,
        Topology::Triangles => T::TRIANGLE_LIST,
        Topology::TriangleStrip => T::TRIANGLE_STRIP,
        Topology::TriangleFan => T::TRIANGLE_FAN,
        Topology::LinesAdjacency => T::LINE_LIST_WITH_ADJACENCY,
        Topology::LineStripAdjacency => T::LINE_STRIP_WITH_ADJACENCY,
        Topology::TrianglesAdjacency => T::TRIANGLE_LIST_WITH_ADJACENCY,
        Topology::TriangleStripAdjacency => T::TRIANGLE_STRIP_WITH_ADJACENCY,
        Topology::Patches => T::PATCH_LIST,
    }
}

pub fn index_type(ty: IndexType) -> vk::IndexType {
    match ty {
        IndexType::U8 => vk::IndexType::UINT8_EXT,
        IndexType::U16 => vk::IndexType::UINT16,
        IndexType::U32 | IndexType::None => vk::IndexType::UINT32,
    }
}

pub fn rect(rect: Rect) -> vk::Rect2D {
    vk::Rect2D {
        offset: vk::Offset2D { x: rect.x as i32, y: rect.y as i32 },
        extent: vk::Extent2D { width: rect.width, height: rect.height },
    }
}

pub fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}

pub fn offset(origin: [u32; 3]) -> vk::Offset3D {
    let [x, y, z] = origin.map(|coordinate| coordinate as i32);
    vk::Offset3D { x, y, z }
}

/// The locations that a layout uses, with their attributes.
pub fn vertex_attributes(layout: &VertexLayout) -> impl Iterator<Item = vk::VertexInputAttributeDescription> {
    let locations = (0..u32::BITS - layout.locations.leading_zeros()).filter(|at| layout.locations >> at & 1 != 0);
    locations.map(|location| {
        let attribute = layout.attributes[location as usize];
        vk::VertexInputAttributeDescription {
            location,
            binding: attribute.buffer.into(),
            format: vertex_format(attribute.format),
            offset: attribute.offset.into(),
        }
    })
}

/// The buffers that a layout uses, each with its divisor, which is 1 for those that step with each vertex.
pub fn vertex_bindings<'a>(
    gpu: &Gpu,
    layout: &'a VertexLayout,
) -> impl Iterator<Item = (vk::VertexInputBindingDescription, u32)> + use<'a> {
    let largest = gpu.physical.divisor.max_vertex_attrib_divisor;
    (0..layout.buffer_count).zip(layout.strides.iter().zip(&layout.divisors)).map(
        move |(binding, (&stride, &divisor))| {
            let input_rate = if divisor == 0 { vk::VertexInputRate::VERTEX } else { vk::VertexInputRate::INSTANCE };
            (
                vk::VertexInputBindingDescription { binding, stride: stride.into(), input_rate },
                divisor.min(largest).max(1),
            )
        },
    )
}
