use mgl_state::codec::{compress, decompress};
use mgl_state::format::{ComponentKind, InternalFormat as F};
use mgl_state::pixels::{PixelFormat, PixelType, TexelLayout};

fn floats() -> TexelLayout {
    TexelLayout::client(PixelFormat::Rgba, PixelType::Float)
}

fn check_first_texels(format: F, block: &[u8], expected: &[[u8; 4]]) {
    let bytes = TexelLayout::client(PixelFormat::Rgba, PixelType::UnsignedByte);
    let texels = decompress(format, [4, 4, 1], block, bytes).unwrap();
    assert_eq!(&texels.as_chunks::<4>().0[..expected.len()], expected, "{format}");
}

#[test]
fn dxt1_has_four_colours_or_three_and_a_hole() {
    let falling = [0x00, 0xf8, 0x1f, 0x00, 0b1110_0100, 0, 0, 0];
    let rising = [0x1f, 0x00, 0x00, 0xf8, 0b1110_0100, 0, 0, 0];
    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    check_first_texels(F::RgbDxt1, &falling, &[red, blue, [170, 0, 85, 255], [85, 0, 170, 255]]);
    check_first_texels(F::RgbDxt1, &rising, &[blue, red, [127, 0, 127, 255], [0, 0, 0, 255]]);
    check_first_texels(F::RgbaDxt1, &rising, &[blue, red, [127, 0, 127, 255], [0; 4]]);
}

#[test]
fn etc2_individual_halves_have_their_own_colour_and_table() {
    let block = [0x48, 0x00, 0xf0, 0b0000_0100, 0, 0, 0, 0];
    check_first_texels(F::Rgb8Etc2, &block, &[[70, 2, 255, 255], [70, 2, 255, 255], [141, 5, 5, 255]]);
}

#[test]
fn every_format_keeps_flat_blocks_at_an_odd_size() {
    for &format in F::ALL.iter().filter(|format| format.compression().is_some()) {
        let low = if format.kind() == ComponentKind::Snorm || format == F::RgbBptcSignedFloat { -0.5 } else { 0.0 };
        let colors = [[1.0, low, 0.25, 1.0], [low, 0.75, 1.0, 1.0]];
        let image: Vec<[f32; 4]> = (0..7 * 5 * 2).map(|at| colors[(at % 7 / 4 + at / 35) % 2]).collect();
        let blocks = compress(format, [7, 5, 2], bytemuck::cast_slice(&image), floats()).unwrap();
        assert_eq!(blocks.len(), 8 * format.texel_bytes());
        let decoded: Vec<[f32; 4]> =
            bytemuck::pod_collect_to_vec(&decompress(format, [7, 5, 2], &blocks, floats()).unwrap());
        for (before, after) in image.iter().zip(decoded) {
            for channel in (0..4).filter(|&channel| format.base().channels()[channel]) {
                assert!((before[channel] - after[channel]).abs() < 0.03, "{format}: {before:?} became {after:?}");
            }
        }
    }
}

#[test]
fn any_bits_decode_and_short_data_is_refused() {
    let noise: Vec<u8> =
        (0..16 * 1024u32).map(|at| (at.wrapping_mul(0x9e37_79b9).rotate_left(at) >> 8) as u8).collect();
    for &format in F::ALL.iter().filter(|format| format.compression().is_some()) {
        assert_eq!(decompress(format, [128, 128, 1], &noise, floats()).unwrap().len(), 128 * 128 * 16);
        assert!(decompress(format, [8, 8, 1], &noise[..31], floats()).is_err());
    }
}
