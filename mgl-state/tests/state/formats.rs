use mgl_hal::Format as H;
use mgl_state::format::{InternalFormat as F, InternalFormatQuery};
use mgl_state::gl;
use mgl_state::pixels::TexelLayout;
use mgl_state::texture::TextureTarget;

#[test]
fn the_last_candidate_is_uncompressed_and_has_every_channel() {
    for &format in F::ALL {
        let last = *format.storage_candidates().last().unwrap_or_else(|| panic!("{format} has no storage"));
        let bits = TexelLayout::device(last, last.aspects()).unwrap().bits();
        assert!((0..4).all(|at| bits[at] > 0 || !format.base().channels()[at]), "{format} in {last:?}");
    }
}

#[test]
fn candidates_come_best_first() {
    let check = |format: F, expected: &[H]| assert_eq!(&format.storage_candidates()[..], expected, "{format}");
    check(F::Rgb, &[H::Rgba8Unorm]);
    check(F::Rgb565, &[H::R5G6B5Unorm, H::Rgba8Unorm]);
    check(F::Sluminance8, &[H::Rgba8Srgb]);
    check(F::Rg16, &[H::Rg16Unorm, H::Rg32Float, H::Rg16Float]);
    check(F::Rgb32F, &[H::Rgba32Float]);
    check(F::SignedRedRgtc1, &[H::Bc4Snorm, H::R8Snorm, H::R16Float]);
}

#[test]
fn the_tables_have_the_sizes_of_the_specification() {
    let count = |has: fn(&&F) -> bool| F::ALL.iter().filter(has).count();
    assert_eq!(count(|format| format.is_image_format()), 39);
    assert_eq!(count(|format| format.is_buffer_format() && !format.base().is_legacy()), 33);
    assert_eq!(count(|format| format.view_class().is_some() && format.compression().is_none()), 54);
}

#[test]
fn a_block_copies_to_a_texel_of_its_size() {
    assert!(F::RgbaDxt5.can_copy_to(F::Rgba32Ui) && F::Rg32F.can_copy_to(F::RedRgtc1));
    assert!(!F::RgbDxt1.can_copy_to(F::RedRgtc1) && !F::Depth32F.can_copy_to(F::R32F));
}

#[test]
fn queries_describe_a_supported_pair_and_answer_nothing_of_another() {
    let ask = |target, format, name| {
        let query = InternalFormatQuery {
            target,
            format: Some(format),
            bits: format.bits(),
            samples: &[4],
            max_extent: [64; 3],
        };
        query.answer(name).unwrap()
    };
    assert_eq!(ask(None, F::Rgb565, gl::INTERNALFORMAT_GREEN_SIZE), [6]);
    assert_eq!(ask(None, F::Rgba8, gl::SAMPLES), [4]);
    assert_eq!(ask(Some(TextureTarget::Cube), F::R8, gl::MAX_COMBINED_DIMENSIONS), [64 * 64 * 6]);
    assert_eq!(ask(Some(TextureTarget::D3), F::Depth24, gl::INTERNALFORMAT_SUPPORTED), [0]);
    assert_eq!(ask(Some(TextureTarget::D2), F::Rgba8, gl::SAMPLES), []);
}
