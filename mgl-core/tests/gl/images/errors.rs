use ErrorCode::*;

use super::*;

type Case = (&'static str, ErrorCode, fn(&mut Context, Texture) -> Result<()>);

const NO_PIXELS: PixelSource<'static> = PixelSource::NONE;

fn tex_image(gl: &mut Context, target: ImageTarget, level: u32, format: InternalFormat, extent: Extent) -> Result<()> {
    gl.tex_image(target, level, format, extent, 0, Pixels::new(PixelFormat::Rgba, PixelType::UnsignedByte, NO_PIXELS))
}

/// Each is given a 2 by 2 texture of fixed storage.
#[rustfmt::skip]
const CASES: &[Case] = &[
    ("another target", InvalidOperation, |gl, texture| gl.bind_texture(TextureTarget::D3, Some(texture))),
    ("new storage", InvalidOperation, |gl, texture| gl.texture_storage(texture.into(), 1, InternalFormat::R8, Extent::d2(1, 1))),
    ("a region outside", InvalidValue, |gl, texture| gl.texture_sub_image(texture.into(), 0, Region::d2(i32::MAX, 0, u32::MAX, 1), Pixels::rgba8(&[]))),
    ("too few bytes", InvalidOperation, |gl, texture| gl.texture_sub_image(texture.into(), 0, Region::d2(0, 0, 2, 2), Pixels::rgba8(&[0; 15]))),
    ("too little room", InvalidOperation, |gl, texture| colors::<3>(gl, texture, 0).map(drop)),
    ("a missing level", InvalidOperation, |gl, texture| gl.texture_sub_image(texture.into(), 1, Region::d2(0, 0, 1, 1), Pixels::rgba8(&RED))),
    ("other dimensions", InvalidOperation, |gl, texture| gl.texture_sub_image(texture.into(), 0, Region::d1(0, 1), Pixels::rgba8(&RED))),
    ("no pixel buffer", InvalidOperation, |gl, _| gl.read_pixels(0, 0, 1, 1, PixelsMut::new(PixelFormat::Red, PixelType::Byte, PixelDestination::buffer(0)))),
    ("a whole cube", InvalidEnum, |gl, _| tex_image(gl, TextureTarget::Cube.into(), 0, InternalFormat::Rgba, Extent::d2(1, 1))),
    ("an oblong face", InvalidValue, |gl, _| tex_image(gl, CubeFace::NegativeY.into(), 0, InternalFormat::Rgba, Extent::d2(1, 2))),
    ("a huge level", InvalidValue, |gl, _| tex_image(gl, TextureTarget::D2.into(), u32::MAX, InternalFormat::Rgba, Extent::d2(1, 1))),
    ("a huge size", InvalidValue, |gl, _| tex_image(gl, TextureTarget::D2.into(), 0, InternalFormat::Rgba, Extent::d2(u32::MAX, 1))),
    ("floats for integers", InvalidOperation, |gl, _| tex_image(gl, TextureTarget::D2.into(), 0, InternalFormat::Rgba8Ui, Extent::d2(1, 1))),
    ("a view of another size", InvalidOperation, |gl, texture| { let view = gl.gen_texture(); gl.texture_view(view, TextureTarget::D2, texture, InternalFormat::R8, 0..1, 0..1) }),
    ("an attachment of a window", InvalidOperation, |gl, texture| gl.framebuffer_texture(FramebufferRef::DRAW, Attachment::Depth, Some(texture), 0, TexturePart::Whole)),
    ("colour as depth", InvalidFramebufferOperation, |gl, texture| { let wrong = attached(gl, Attachment::Depth, texture)?; gl.clear_framebuffer(wrong.into(), ClearValue::Depth(0.0)) }),
];

#[test]
fn bad_input_gets_its_error_and_changes_nothing() {
    everywhere(|gl| {
        let texture = filled(gl, InternalFormat::Rgba8, 2, &[GREEN; 4])?;
        for (name, code, command) in CASES {
            assert_eq!(command(gl, texture).map_err(|error| error.code()), Err(*code), "{name}");
        }
        assert_eq!(colors(gl, texture, 0)?, [GREEN; 4]);
        Ok(())
    });
}

#[test]
fn a_proxy_tells_whether_an_image_fits() {
    everywhere(|gl| {
        let proxy = ImageTarget::Proxy(TextureTarget::D2);
        for (width, reported) in [(64, 64), (1 << 30, 0)] {
            tex_image(gl, proxy, 0, InternalFormat::Rgba, Extent::d2(width, 1))?;
            assert_eq!(gl.get_texture_level_parameter(proxy.into(), 0, gl::TEXTURE_WIDTH)?.integer(), reported);
        }
        Ok(())
    });
}

#[test]
fn a_framebuffer_says_why_it_is_incomplete() {
    everywhere(|gl| {
        let (framebuffer, renderbuffer) = (gl.create_framebuffer(), gl.create_renderbuffer());
        let status = |gl: &mut Context| gl.check_framebuffer_status(framebuffer.into());
        assert_eq!(status(gl)?, FramebufferStatus::MissingAttachment);
        gl.framebuffer_renderbuffer(framebuffer.into(), Attachment::Depth, Some(renderbuffer))?;
        assert_eq!(status(gl)?, FramebufferStatus::IncompleteAttachment);
        gl.renderbuffer_storage(renderbuffer.into(), 4, InternalFormat::Depth24, 2, 2)?;
        assert_eq!(status(gl)?, FramebufferStatus::Complete);
        let texture = storage(gl, TextureTarget::Cube, 1, InternalFormat::Rgba8, Extent::d2(2, 2))?;
        gl.framebuffer_texture(framebuffer.into(), Attachment::Color(1), Some(texture), 0, TexturePart::Whole)?;
        assert_eq!(status(gl)?, FramebufferStatus::IncompleteMultisample);
        gl.renderbuffer_storage(renderbuffer.into(), 0, InternalFormat::Depth24, 2, 2)?;
        assert_eq!(status(gl)?, FramebufferStatus::IncompleteLayerTargets);
        gl.renderbuffer_storage(renderbuffer.into(), 0, InternalFormat::Rgb9E5, 2, 2)?;
        gl.framebuffer_renderbuffer(framebuffer.into(), Attachment::Depth, None)?;
        gl.framebuffer_renderbuffer(framebuffer.into(), Attachment::Color(1), Some(renderbuffer))?;
        assert_eq!(status(gl)?, FramebufferStatus::IncompleteAttachment);
        Ok(())
    });
}
