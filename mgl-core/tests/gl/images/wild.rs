//! Commands with sizes, offsets and levels at the edges of their types. Each may fail, but none may panic, upset the
//! driver or change another texture.

use fastrand::Rng;

use super::*;

const FORMATS: [InternalFormat; 5] = {
    use InternalFormat::*;
    [Rgba8, Rgb16, R32Ui, RgbaDxt5, Depth24Stencil8]
};

/// Usually small enough to be valid.
fn number(random: &mut Rng) -> u32 {
    let edges = [0, 5, 1 << 17, 1 << 30, i32::MAX as u32, 1 << 31, u32::MAX - 3, u32::MAX];
    if random.u8(..6) == 0 { edges[random.usize(..edges.len())] } else { [0, 0, 1, 1, 4][random.usize(..5)] }
}

fn pick<T: Copy>(random: &mut Rng, values: &[T]) -> T {
    values[random.usize(..values.len())]
}

fn command(gl: &mut Context, random: &mut Rng, textures: &[(Texture, TextureTarget, InternalFormat)]) -> Result<()> {
    let ((texture, target, format), other) = (pick(random, textures), pick(random, textures));
    let [level, x, y, z, width, height, depth, value] = std::array::from_fn(|_| number(random));
    let (level, bytes) = (level / 2, &mut [0x40; 4096]);
    let region = match target {
        TextureTarget::D2 => Region::d2(x as i32, y as i32, width, height),
        _ => Region::d3(x as i32, y as i32, z as i32, width, height, depth),
    };
    let (layout, ty) = format.exact_client_pixels().unwrap_or((PixelFormat::Bgra, PixelType::UnsignedShort));
    let (source, destination) = match random.bool() {
        true => (PixelSource::buffer(value as usize * 4), PixelDestination::buffer(value as usize * 4)),
        false => (PixelSource::from(&[0x40; 4096]), bytes.into()),
    };
    match random.u8(..13) {
        0 => gl.pixel_store(pick(random, PixelStoreParameter::ALL), value as i32),
        1 => gl.texture_sub_image(texture.into(), level, region, Pixels::new(layout, ty, source)),
        2 => gl.get_texture_image(texture.into(), level, Some(region), PixelsMut::new(layout, ty, destination)),
        3 => gl.compressed_texture_sub_image(texture.into(), level, region, Blocks::new(format, 16, source)),
        4 => gl.get_compressed_texture_image(texture.into(), level, Some(region), destination),
        5 => gl.copy_texture_sub_image(texture.into(), level, region, [value as i32, z as i32]),
        6 => gl.clear_texture(texture, level, Some(region), Pixels::new(layout, ty, source)),
        7 => gl.read_pixels(
            x as i32,
            y as i32,
            width,
            height,
            PixelsMut::new(PixelFormat::Rgb, PixelType::Byte, destination),
        ),
        8 => {
            let corner =
                |texture, target, offset| ImageCorner { object: ImageObject::Texture(texture, target), level, offset };
            gl.copy_image_sub_data(
                corner(texture, target, [x, y, z]),
                corner(other.0, other.1, [value, z, y]),
                [width, height, depth],
            )
        }
        9 => {
            let (from, to) =
                ([x, y, width, height].map(u32::cast_signed), [z, value, depth, height].map(u32::cast_signed));
            gl.blit_framebuffer(
                FramebufferRef::READ,
                FramebufferRef::DRAW,
                from,
                to,
                BufferMask::all(),
                Filter::Nearest,
            )
        }
        10 => {
            let view = gl.gen_texture();
            gl.texture_view(view, other.1, texture, other.2, level..width, z..depth)
        }
        11 => gl.invalidate_texture(texture, level, Some(region)),
        _ => {
            let pixels = Pixels::new(layout, ty, source);
            gl.texture_parameter(target.into(), TextureParameter::BaseLevel(x))?;
            gl.tex_image(target.into(), level, format, region.extent(), y, pixels)?;
            gl.generate_mipmap(target.into())
        }
    }
}

#[test]
fn wild_arguments_give_errors_and_harm_nothing() {
    everywhere(|gl| {
        let bystander = filled(gl, InternalFormat::Rgba8, 1, &[GREEN])?;
        let buffer = harness::buffer_of(gl, &[0u8; 512])?;
        gl.bind_buffer(BufferTarget::PixelPack, Some(buffer))?;
        gl.bind_buffer(BufferTarget::PixelUnpack, Some(buffer))?;
        let mut textures = Vec::new();
        for format in FORMATS {
            for (target, extent) in
                [(TextureTarget::D2, Extent::d2(6, 6)), (TextureTarget::D2Array, Extent::d3(6, 6, 5))]
            {
                textures.push((storage(gl, target, 3, format, extent)?, target, format));
            }
        }
        let mut random = Rng::with_seed(1);
        let mut succeeded = 0;
        for round in 0..3000 {
            succeeded += u32::from(command(gl, &mut random, &textures).is_ok());
            for &parameter in PixelStoreParameter::ALL.iter().filter(|_| round % 100 == 99) {
                gl.pixel_store(parameter, parameter.gl_name().ends_with("ALIGNMENT").into())?;
            }
        }
        assert!((300..2700).contains(&succeeded), "{succeeded} commands were valid");
        assert_eq!(colors(gl, bystander, 0)?, [GREEN]);
        Ok(())
    });
}
