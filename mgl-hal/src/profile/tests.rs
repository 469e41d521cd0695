//! Each profile beside the table of what such phones have.

use ShaderLanguage::{Essl320, SpirV};

use super::*;

/// A device that has everything, lowered.
fn lowered(name: &str, language: ShaderLanguage) -> Result<Capabilities> {
    let stage = StageLimits { uniform_blocks: 99, storage_blocks: 99, textures: 99, images: 99, ..Default::default() };
    let mut device = Capabilities {
        features: F::all(),
        api_version: if language == SpirV { [1, 4] } else { [3, 2] },
        language,
        formats: [FormatSupport { uses: FormatUses::all(), sample_counts: 5 }; 128],
        vertex_formats: [true; 256],
        limits: Limits {
            color_targets: 8,
            uniform_block_size: 1 << 16,
            movable_uniform_blocks: 99,
            vertex_attributes: 32,
            stages: [stage; Stage::COUNT],
            ..Limits::default()
        },
        ..Capabilities::default()
    };
    name.parse::<DeviceProfile>()?.lower(&mut device).map(|()| device)
}

/// Each row has a `y` for each profile with all of its features, and a `-` for each with none.
fn check_features(profiles: &[Capabilities], rows: &[(&str, F)]) {
    for &(expected, features) in rows {
        let mark = |profile: &Capabilities| match profile.features & features {
            kept if kept == features => 'y',
            kept if kept.is_empty() => '-',
            _ => '?',
        };
        assert_eq!(profiles.iter().map(mark).collect::<String>(), expected, "{features:?}");
    }
}

fn can(profile: &Capabilities, format: Format, uses: FormatUses) -> bool {
    profile.format(format).uses.contains(uses)
}

#[test]
fn the_vulkan_profiles_have_what_their_phones_have() {
    let profiles = ["floor", "mali", "adreno6", "modern"].map(|name| lowered(name, SpirV).unwrap());
    assert_eq!(profiles.map(|it| it.api_version), [[1, 1], [1, 1], [1, 1], [1, 3]]);
    let nowhere = features! {
        FLOAT64 VIEWPORTS WIDE_LINES LOGIC_OP DEPTH_NEGATIVE_ONE_TO_ONE CONDITIONAL_RENDERING PIPELINE_STATISTICS
        LIST_RESTART FEEDBACK_STREAMS FULL_DYNAMIC_STATE
    };
    let rows = [
        ("-yyy", features!(GEOMETRY TESSELLATION DEPTH_CLAMP)),
        ("--yy", features!(GEOMETRY_POINT_SIZE ATTRIBUTE_DIVISOR)),
        ("-y--", features!(FEEDBACK CUSTOM_BORDER_COLOR)),
        ("--y-", features!(CLIP_DISTANCE CULL_DISTANCE VERTEX_STORES POLYGON_MODES)),
        ("--y-", features!(DUAL_SOURCE_BLEND MULTI_DRAW_INDIRECT)),
        ("-y-y", F::LAST_PROVOKING_VERTEX),
        ("---y", features!(DYNAMIC_RENDERING DYNAMIC_STATE)),
        ("----", nowhere),
    ];
    check_features(&profiles, &rows);
    let formats = [Format::Bc1RgbUnorm, Format::Bc5Snorm, Format::Bc6hUfloat, Format::Depth32FloatStencil8];
    for profile in &profiles {
        assert!(formats.iter().all(|&format| profile.format(format).uses.is_empty()));
        assert!([Format::Depth24Stencil8, Format::EacRUnorm].iter().all(|&it| can(profile, it, FormatUses::SAMPLE)));
    }
    for (ty, components, conversion) in [
        (VertexType::U8, 3, VertexConversion::Normalized),
        (VertexType::F16, 3, VertexConversion::Scaled),
        (VertexType::I16, 2, VertexConversion::Scaled),
    ] {
        let format = VertexFormat { ty, components, conversion, bgra: false };
        assert_eq!(profiles.map(|it| it.fetches(format)), [false, true, false, true], "{format:?}");
    }
    let (floor, stage) = (profiles[0].limits, profiles[0].limits.stages[Stage::Fragment as usize]);
    assert_eq!([floor.color_targets, floor.uniform_block_size, floor.movable_uniform_blocks], [4, 16 << 10, 8]);
    assert_eq!([stage.textures, stage.uniform_blocks + 1, stage.storage_blocks, stage.images], [16, 12, 4, 4]);
}

#[test]
fn the_gles_profiles_have_what_their_phones_have() {
    let profiles = ["gles30", "floor", "mali", "adreno6", "modern"].map(|name| lowered(name, Essl320).unwrap());
    assert_eq!(profiles.map(|it| it.api_version[1]), [0, 1, 2, 2, 2]);
    let nowhere = features! {
        BASE_INSTANCE MULTI_DRAW MULTI_DRAW_INDIRECT VIEWPORTS POLYGON_MODES EXTENDED_IMAGE_FORMATS DEPTH_CLAMP
        MIRROR_CLAMP_TO_EDGE
    };
    let rows = [
        ("-yyyy", F::COMPUTE),
        ("--yyy", features!(GEOMETRY PERSISTENT_MAPS DEPTH_ZERO_TO_ONE TIMESTAMPS FRAMEBUFFER_FETCH)),
        ("---yy", features!(CLIP_DISTANCE CULL_DISTANCE NO_PERSPECTIVE DUAL_SOURCE_BLEND TEXTURE_VIEWS)),
        ("-----", nowhere),
    ];
    check_features(&profiles, &rows);
    assert_eq!(profiles.map(|it| it.limits.stages[Stage::Vertex as usize].storage_blocks), [0, 0, 0, 4, 4]);
    assert_eq!(profiles.map(|it| can(&it, Format::Rg16Unorm, FormatUses::SAMPLE)), [false, false, false, true, true]);
    assert_eq!(profiles.map(|it| it.limits.vertex_attributes), [32, 32, 32, 32, 16]);
    for profile in &profiles {
        assert!(can(profile, Format::Rgba32Float, FormatUses::RENDER | FormatUses::FILTER));
        assert!(!can(profile, Format::Rgba8Snorm, FormatUses::RENDER));
        assert!(!can(profile, Format::Depth24, FormatUses::READ));
        assert!(profile.format(Format::Bc7Srgb).uses.is_empty());
    }
}

#[test]
fn a_profile_that_cannot_apply_says_why() {
    assert!(lowered("gles30", SpirV).unwrap_err().message().contains("OpenGL ES only"));
    assert!(lowered("Mali", SpirV).unwrap_err().message().contains("floor, mali"));
}
