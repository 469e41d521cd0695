//! The seam's values as Vulkan's.

use ash::vk;
use mgl_hal::*;

use crate::convert;

#[test]
fn enums_are_numbered_as_vulkans() {
    assert_eq!(convert::compare(Compare::GreaterEqual), vk::CompareOp::GREATER_OR_EQUAL);
    assert_eq!(convert::cull(Cull::Back), vk::CullModeFlags::BACK);
    assert_eq!(convert::polygon_mode(PolygonMode::Point), vk::PolygonMode::POINT);
    assert_eq!(convert::aspects(Aspects::STENCIL), vk::ImageAspectFlags::STENCIL);
    assert_eq!(convert::stages(1 << Stage::Geometry as u32), vk::ShaderStageFlags::GEOMETRY);
    assert_eq!(StencilOp::DecrementWrap as i32, vk::StencilOp::DECREMENT_AND_WRAP.as_raw());
    assert_eq!(BlendFactor::OneMinusSrc1Alpha as i32, vk::BlendFactor::ONE_MINUS_SRC1_ALPHA.as_raw());
    assert_eq!(BlendOp::Max as i32, vk::BlendOp::MAX.as_raw());
    assert_eq!(LogicOp::Nand as i32, vk::LogicOp::NAND.as_raw());
    assert_eq!(Wrap::MirrorClampToEdge as i32, vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE.as_raw());
    let format =
        |ty, components, conversion, bgra| convert::vertex_format(VertexFormat { ty, components, conversion, bgra });
    assert_eq!(format(VertexType::I16, 3, VertexConversion::Scaled, false), vk::Format::R16G16B16_SSCALED);
    assert_eq!(format(VertexType::U8, 2, VertexConversion::Integer, false), vk::Format::R8G8_UINT);
    assert_eq!(
        format(VertexType::I10x3A2, 4, VertexConversion::Normalized, true),
        vk::Format::A2R10G10B10_SNORM_PACK32
    );
    assert!(Format::ALL.iter().all(|&format| convert::format(format) != vk::Format::UNDEFINED));
}
