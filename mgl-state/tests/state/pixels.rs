use crate::code;
use bytemuck::bytes_of;
use mgl_state::ErrorCode::{InvalidEnum, InvalidOperation};
use mgl_state::format::InternalFormat as F;
use mgl_state::gl;
use mgl_state::pixels::{PixelFormat as P, PixelType as T, *};

fn upload(
    store: PixelStore,
    (order, kind): (P, T),
    format: F,
    transfer: Option<&PixelTransfer>,
    width: u32,
    data: &[u8],
) -> Vec<u8> {
    let storage = format.storage_candidates()[0];
    let image = ClientImage::new(order, kind, &store, [width, 1, 1], 2).unwrap();
    let layout = TexelLayout::device(storage, storage.aspects()).unwrap();
    image.read_to_vec(data, &Conversion::unpack(image.layout, layout, format, transfer)).unwrap()
}

#[test]
fn uploads_put_each_component_in_its_place() {
    let check = |pixels, format, data: &[u8], expected: &[u8]| {
        assert_eq!(upload(PixelStore::TIGHT, pixels, format, None, 1, data), expected, "{pixels:?} to {format}");
    };
    check((P::Bgra, T::UnsignedInt8888Rev), F::Rgba8, &[1, 2, 3, 4], &[3, 2, 1, 4]);
    check((P::Rgba, T::UnsignedInt8888), F::Rgba8, &[1, 2, 3, 4], &[4, 3, 2, 1]);
    check((P::Rgba, T::UnsignedByte), F::Rgb8, &[1, 2, 3, 4], &[1, 2, 3, 255]);
    check((P::LuminanceAlpha, T::UnsignedByte), F::Rgba8, &[9, 4], &[9, 9, 9, 4]);
    check((P::Rgb, T::UnsignedShort565), F::Rgba8, &[0xe0, 0x07], &[0, 255, 0, 255]);
    check((P::Rg, T::Float), F::Rg8Snorm, bytes_of(&[-2.0f32, 0.5]), &[0x81, 64]);
    check((P::RgInteger, T::Int), F::Rg8Ui, bytes_of(&[-1, 300]), &[0, 255]);
    check((P::Rgb, T::Float), F::Rgb9E5, bytes_of(&[1.0f32, 0.5, 0.0]), bytes_of(&(16 << 27 | 128 << 9 | 256u32)));
    check((P::Rgb, T::Float), F::R11FG11FB10F, bytes_of(&[1.0f32, -1.0, 1e9]), bytes_of(&(0x3df << 22 | 0x3c0u32)));
    check((P::Depth, T::Float), F::Depth32F, bytes_of(&2.0f32), bytes_of(&1.0f32));
    check(
        (P::DepthStencil, T::Float32UnsignedInt248Rev),
        F::Depth24Stencil8,
        bytes_of(&[0x3f80_0000, 7]),
        &[7, 255, 255, 255],
    );
}

#[test]
fn the_store_swaps_bytes_and_skips_bits() {
    let swapped = PixelStore { swap_bytes: true, ..PixelStore::TIGHT };
    assert_eq!(upload(swapped, (P::Red, T::UnsignedShort), F::R16, None, 1, &[1, 2]), [2, 1]);
    let skipping = PixelStore { skip: [6, 0, 0], ..PixelStore::TIGHT };
    assert_eq!(upload(skipping, (P::Stencil, T::Bitmap), F::Stencil8, None, 3, &[0b10, 0x80]), [1, 0, 1]);
}

#[test]
fn pixel_transfer_scales_and_biases() {
    let mut transfer = PixelTransfer::default();
    transfer.set(gl::RED_SCALE, 2.0).unwrap();
    transfer.set(gl::GREEN_BIAS, 1.0).unwrap();
    assert_eq!(upload(PixelStore::TIGHT, (P::Red, T::UnsignedByte), F::Rg8, Some(&transfer), 1, &[20]), [40, 255]);
}

#[test]
fn luminance_is_a_sum_only_when_asked() {
    let read = |sum_luminance| {
        let (from, to) =
            (TexelLayout::client(P::Rgba, T::UnsignedByte), TexelLayout::client(P::LuminanceAlpha, T::UnsignedByte));
        let mut pixel = [0; 2];
        Conversion::pack(from, to, F::Rgb8, PackOptions { sum_luminance, ..Default::default() })
            .convert_row(&[1, 2, 3, 4], &mut pixel);
        pixel
    };
    assert_eq!((read(false), read(true)), ([1, 255], [6, 255]));
}

#[test]
fn spans_follow_the_store_and_never_overflow() {
    let store = PixelStore { row_length: 5, image_height: 4, skip: [1, 1, 1], ..PixelStore::default() };
    let span = |extent, dimensions| {
        ClientImage::new(P::Rgb, T::UnsignedByte, &store, extent, dimensions)
            .map(|image| (image.span.start, image.span.end))
    };
    assert_eq!(span([2, 2, 1], 2), Ok((19, 41)));
    assert_eq!(span([2, 2, 2], 3), Ok((83, 169)));
    assert_eq!(span([0, 2, 2], 3), Ok((0, 0)));
    let huge = ClientImage::new(P::Rgba, T::Float, &PixelStore::TIGHT, [u32::MAX; 3], 3);
    assert_eq!(code(huge), Some(InvalidOperation));
}

#[test]
fn formats_and_types_must_agree() {
    assert_eq!(code(P::Rgba.check_type(T::UnsignedShort565, false)), Some(InvalidOperation));
    assert_eq!(code(P::DepthStencil.check_type(T::Float, false)), Some(InvalidEnum));
    assert_eq!(code(P::Luminance.check_type(T::Float, false)), Some(InvalidEnum));
    assert_eq!(code(P::RgbaInteger.check_upload_to(F::Rgba8)), Some(InvalidOperation));
}

#[test]
fn every_shortcut_gives_what_converting_each_number_gives() {
    let orders = [P::Red, P::Alpha, P::Luminance, P::LuminanceAlpha, P::Rgb, P::Bgr, P::Rgba, P::Bgra, P::Abgr];
    let kinds = [T::UnsignedByte, T::UnsignedInt8888, T::UnsignedInt8888Rev, T::HalfFloat, T::Float];
    let pairs = orders.into_iter().flat_map(|order| kinds.map(|kind| (order, kind)));
    let layouts: Vec<_> = pairs
        .filter(|(order, kind)| order.check_type(*kind, true).is_ok())
        .map(|(order, kind)| TexelLayout::client(order, kind))
        .collect();
    // More texels than any vector holds, and some over.
    const TEXELS: usize = 67;
    for from in &layouts {
        // The first byte is left out, so that nothing is aligned.
        let mut bytes = vec![0; 1 + TEXELS * from.bytes()];
        for (at, texel) in bytes[1..].chunks_mut(from.bytes()).enumerate() {
            from.encode(std::array::from_fn(|slot| ((at * 4 + slot) * 37 % 301) as f64 / 256.0 - 0.125), texel);
        }
        let aligned = bytes[1..].to_vec();
        for to in &layouts {
            for format in [F::Rgba8, F::Rgb8, F::Alpha8, F::Luminance8Alpha8, F::Rgb16F, F::Rgba32F] {
                let conversion = Conversion::unpack(*from, *to, format, None);
                let mut expected = vec![0; TEXELS * to.bytes()];
                for (source, result) in aligned.chunks(from.bytes()).zip(expected.chunks_mut(to.bytes())) {
                    to.encode(conversion.convert_texel(source), result);
                }
                for source in [&aligned[..], &bytes[1..]] {
                    let mut found = vec![0; expected.len()];
                    conversion.convert_row(source, &mut found);
                    assert_eq!(found, expected, "{from:?} to {to:?} as {format}");
                }
            }
        }
    }
}
