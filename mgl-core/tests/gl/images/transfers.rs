use super::*;

#[test]
fn every_colour_format_gives_back_what_it_was_given() {
    everywhere(|gl| {
        let is_plain = |format: &&InternalFormat| format.is_sized() && format.base().is_color() && !format.is_integer();
        // ETC2 has no exact pure colours.
        let is_exact =
            |format: &&InternalFormat| !format.gl_name().contains("ETC2") && !format.gl_name().contains("EAC");
        for &format in InternalFormat::ALL.iter().filter(is_plain).filter(is_exact) {
            let texture = filled(gl, format, 4, &[[255, 0, 255, 255]; 16])?;
            let [red, _, blue, _] = format.base().channels().map(|present| if present { 255 } else { 0 });
            let found = colors::<16>(gl, texture, 0)?[5];
            assert!(found.iter().zip([red, 0, blue, 255]).all(|(&a, b)| a.abs_diff(b) <= 3), "{format}: {found:?}");
            gl.delete_texture(texture);
        }
        Ok(())
    });
}

#[test]
fn compressed_blocks_come_back_unchanged() {
    everywhere(|gl| {
        for &format in InternalFormat::ALL.iter().filter(|format| format.compression().is_some()) {
            let blocks: Vec<u8> = (0..format.texel_bytes() * 2).map(|at| (at * 37 + 11) as u8).collect();
            let texture = storage(gl, TextureTarget::D2, 1, format, Extent::d2(7, 3))?;
            let given = Blocks::new(format, blocks.len(), blocks.as_slice());
            gl.compressed_texture_sub_image(texture.into(), 0, Region::d2(0, 0, 7, 3), given)?;
            let mut second = vec![0; format.texel_bytes()];
            gl.get_compressed_texture_image(
                texture.into(),
                0,
                Some(Region::d3(4, 0, 0, 3, 3, 1)),
                second.as_mut_slice().into(),
            )?;
            assert_eq!(second, blocks[format.texel_bytes()..], "{format}");
        }
        Ok(())
    });
}

#[test]
fn pixel_buffers_obey_the_store_parameters() {
    everywhere(|gl| {
        let buffer = gl.create_buffer();
        gl.buffer_storage(buffer, [BLACK, RED, GREEN, BLACK, BLUE, WHITE].as_flattened(), StorageFlags::empty())?;
        gl.bind_buffer(BufferTarget::PixelUnpack, Some(buffer))?;
        gl.pixel_store(PixelStoreParameter::UnpackRowLength, 3)?;
        gl.pixel_store(PixelStoreParameter::UnpackSkipPixels, 1)?;
        for (format, expected) in
            [(PixelFormat::Rgba, [RED, GREEN, BLUE, WHITE]), (PixelFormat::Bgra, [BLUE, GREEN, RED, WHITE])]
        {
            for target in [TextureTarget::D2, TextureTarget::D1Array] {
                let texture = storage(gl, target, 1, InternalFormat::Rgba8, Extent::d2(2, 2))?;
                let pixels = Pixels::new(format, PixelType::UnsignedByte, PixelSource::buffer(0));
                gl.texture_sub_image(texture.into(), 0, Region::d2(0, 0, 2, 2), pixels)?;
                assert_eq!(colors(gl, texture, 0)?, expected);
            }
        }
        Ok(())
    });
}

#[test]
fn pixels_outside_the_framebuffer_are_left_alone() {
    everywhere(|gl| {
        gl.clear_color([0.0, 1.0, 0.0, 1.0]);
        gl.clear(BufferMask::COLOR)?;
        let mut pixels = [RED; 4];
        gl.read_pixels(-1, harness::SIZE as i32 - 1, 2, 2, PixelsMut::rgba8(pixels.as_flattened_mut()))?;
        assert_eq!(pixels, [RED, GREEN, RED, RED]);
        Ok(())
    });
}

#[test]
fn the_border_of_an_image_is_dropped() {
    everywhere(|gl| {
        let texture = gl.create_texture(TextureTarget::D1);
        gl.bind_texture(TextureTarget::D1, Some(texture))?;
        let texels = [BLACK, RED, GREEN, BLACK];
        gl.tex_image(
            TextureTarget::D1.into(),
            0,
            InternalFormat::Rgba,
            Extent::d1(4),
            1,
            Pixels::rgba8(texels.as_flattened()),
        )?;
        assert_eq!(gl.get_texture_level_parameter(texture.into(), 0, gl::TEXTURE_WIDTH)?.integer(), 4);
        assert_eq!(colors::<4>(gl, texture, 0)?[1..3], [RED, GREEN]);
        Ok(())
    });
}

#[test]
fn bits_are_copied_between_formats_of_one_size() {
    use InternalFormat as F;
    everywhere(|gl| {
        for format in [F::R32Ui, F::Rg16, F::Rgba8Snorm, F::Rgb10A2, F::Srgb8Alpha8] {
            let source = filled(gl, F::Rgba8, 1, &[[1, 2, 3, 4]])?;
            let between = storage(gl, TextureTarget::D2, 1, format, Extent::d2(1, 1))?;
            let destination = filled(gl, F::Rgba8, 1, &[BLACK])?;
            let corner = |texture| ImageCorner {
                object: ImageObject::Texture(texture, TextureTarget::D2),
                level: 0,
                offset: [0; 3],
            };
            gl.copy_image_sub_data(corner(source), corner(between), [1; 3])?;
            gl.copy_image_sub_data(corner(between), corner(destination), [1; 3])?;
            assert_eq!(colors(gl, destination, 0)?, [[1, 2, 3, 4]], "{format}");
        }
        Ok(())
    });
}

#[test]
fn a_region_of_a_texture_is_cleared_to_the_bits_given() {
    everywhere(|gl| {
        for format in [InternalFormat::Rgba8, InternalFormat::Srgb8Alpha8, InternalFormat::Rgb9E5] {
            let texture = filled(gl, format, 2, &[RED, RED])?;
            gl.clear_texture(texture, 0, Some(Region::d3(1, 0, 0, 1, 1, 1)), Pixels::rgba8(&[128, 64, 0, 255]))?;
            assert_eq!(colors(gl, texture, 0)?, [RED, [128, 64, 0, 255]], "{format}");
        }
        Ok(())
    });
}

#[test]
fn mipmaps_average_the_base_level() {
    use {InternalFormat as F, TextureTarget as T};
    everywhere(|gl| {
        let cases = [
            (T::D2Array, F::Rgba8, 1, 128),
            (T::D3, F::Rgba8, 2, 128),
            (T::Cube, F::Rgb9E5, 6, 128),
            (T::D2Array, F::Srgb8, 1, 188),
            (T::D2Array, F::RedRgtc1, 1, 128),
            (T::D2Array, F::SignedRedRgtc1, 1, 128),
            (T::D2Array, F::RgbDxt1, 1, 130),
        ];
        for (target, format, depth, red) in cases {
            let texture = storage(
                gl,
                target,
                2,
                format,
                if target == T::Cube { Extent::d2(2, 2) } else { Extent::d3(2, 2, depth) },
            )?;
            let red_at = |at: u32| if target == T::D3 { at < 4 } else { at.is_multiple_of(2) };
            let texels: Vec<_> = (0..4 * depth).map(|at| if red_at(at) { RED } else { BLACK }).collect();
            gl.texture_sub_image(
                texture.into(),
                0,
                Extent::d3(2, 2, depth).into(),
                Pixels::rgba8(texels.as_flattened()),
            )?;
            gl.generate_mipmap(texture.into())?;
            assert_near(colors::<6>(gl, texture, 1)?[if target == T::Cube { 5 } else { 0 }], [red, 0, 0, 255]);
        }
        Ok(())
    });
}

#[test]
fn new_storage_never_shows_what_a_deleted_texture_held() {
    everywhere(|gl| {
        for format in [InternalFormat::Rgba8, InternalFormat::Rgba16, InternalFormat::RgbaDxt5] {
            let old = filled(gl, format, 16, &[WHITE; 256])?;
            gl.delete_texture(old);
            gl.finish()?;
            let new = storage(gl, TextureTarget::D2, 1, format, Extent::d2(16, 16))?;
            assert!(!colors::<256>(gl, new, 0)?.contains(&WHITE), "{format}");
        }
        Ok(())
    });
}

#[test]
fn only_signed_float_formats_keep_negative_numbers() {
    use InternalFormat as F;
    harness::on_both_legacy(|gl| {
        let cases = [
            (F::Alpha16F, [0.0, -2.0], [0, 0, 0, 1]),
            (F::Rg32F, [-2.0, 1.0], [1, 1, 0, 0]),
            (F::R11FG11FB10F, [0.0, 1.0], [0; 4]),
        ];
        for (format, expected, signed) in cases {
            let texture = storage(gl, TextureTarget::D2, 1, format, Extent::d2(1, 1))?;
            let given = Pixels::new(PixelFormat::Rgba, PixelType::Float, bytemuck::bytes_of(&[-2f32; 4]));
            gl.texture_sub_image(texture.into(), 0, Region::d2(0, 0, 1, 1), given)?;
            let [red, _, _, alpha]: [f32; 4] = contents(gl, texture, 0, PixelFormat::Rgba, PixelType::Float)?;
            assert_eq!([red, alpha], expected, "{format}");
            let framebuffer = attached(gl, Attachment::Color(0), texture)?;
            gl.bind_framebuffer(FramebufferTarget::Draw, Some(framebuffer))?;
            assert_eq!(gl.get(gl::RGBA_SIGNED_COMPONENTS_EXT)?, Value::integers(signed), "{format}");
            assert!(gl.get(gl::RGBA_FLOAT_MODE_ARB)?.boolean());
        }
        Ok(())
    });
}

#[test]
fn tiles_of_changing_formats_and_sizes_each_get_their_own_pixels() {
    everywhere(|gl| {
        let atlas = storage(gl, TextureTarget::D2, 2, InternalFormat::Rgba8, Extent::d2(4, 4))?;
        let sheet = [RED, GREEN, WHITE, BLUE, RED, BLACK];
        let mut upload = |region, [x, y]: [i32; 2], format, ty| {
            gl.pixel_store(PixelStoreParameter::UnpackRowLength, 3)?;
            gl.pixel_store(PixelStoreParameter::UnpackSkipPixels, x)?;
            gl.pixel_store(PixelStoreParameter::UnpackSkipRows, y)?;
            gl.texture_sub_image(atlas.into(), 1, region, Pixels::new(format, ty, sheet.as_flattened()))
        };
        upload(Region::d2(0, 0, 2, 2), [0, 0], PixelFormat::Bgra, PixelType::UnsignedInt8888Rev)?;
        upload(Region::d2(1, 0, 1, 1), [1, 1], PixelFormat::Rgba, PixelType::UnsignedByte)?;
        upload(Region::d2(1, 1, 1, 1), [2, 1], PixelFormat::Bgr, PixelType::UnsignedByte)?;
        assert_eq!(colors(gl, atlas, 1)?, [BLUE, RED, RED, GREEN]);
        Ok(())
    });
}

#[test]
fn a_tile_like_the_last_upload_obeys_the_store_parameters_and_the_texture() {
    use PixelStoreParameter::*;
    type Case<'a> = (PixelFormat, &'a [(PixelStoreParameter, i32)], &'a [[u8; 4]], [[u8; 4]; 2]);
    let part = [(UnpackRowLength, 2), (UnpackSkipPixels, 1), (UnpackSkipRows, 1)];
    let cases: [Case; 6] = [
        (PixelFormat::Rgba, &[], &[RED, GREEN], [RED, GREEN]),
        (PixelFormat::Bgra, &[], &[RED, GREEN], [BLUE, GREEN]),
        (PixelFormat::Rgba, &part, &[WHITE, WHITE, WHITE, RED, WHITE, GREEN], [RED, GREEN]),
        (PixelFormat::Bgra, &part, &[WHITE, WHITE, WHITE, RED, WHITE, GREEN], [BLUE, GREEN]),
        (PixelFormat::Rgba, &[(UnpackAlignment, 8)], &[RED, WHITE, GREEN], [RED, GREEN]),
        (PixelFormat::Rgba, &[(UnpackSwapBytes, 1)], &[GREEN, RED], [[255, 0, 255, 0], RED]),
    ];
    everywhere(|gl| {
        for (format, store, given, [below, above]) in cases {
            let texture = storage(gl, TextureTarget::D2, 2, InternalFormat::Rgba8, Extent::d2(4, 4))?;
            gl.bind_texture_unit(0, Some(texture))?;
            let write = |gl: &mut Context, region, texels: &[[u8; 4]]| {
                let pixels = Pixels::new(format, PixelType::UnsignedInt8888Rev, texels.as_flattened());
                gl.texture_sub_image(TextureRef::Bound(TextureTarget::D2.into()), 1, region, pixels)
            };
            write(gl, Region::d2(0, 0, 2, 2), &[BLACK; 4])?;
            store.iter().try_for_each(|&(parameter, value)| gl.pixel_store(parameter, value))?;
            write(gl, Region::d2(1, 0, 1, 2), given)?;
            assert!(write(gl, Region::d2(0, 0, 1, 2), &given[1..]).is_err(), "too few pixels");
            for (x, y) in [(2, 0), (0, 1), (-1, 0)] {
                assert!(write(gl, Region::d2(x, y, 1, 2), given).is_err(), "{x}, {y} is outside");
            }
            assert_eq!(colors(gl, texture, 1)?, [BLACK, below, BLACK, above], "{format} with {store:?}");
            for &(parameter, _) in store {
                gl.pixel_store(parameter, if parameter == UnpackAlignment { 4 } else { 0 })?;
            }
        }
        Ok(())
    });
}
