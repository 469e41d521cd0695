use super::*;

fn depths<const N: usize>(gl: &mut Context, texture: Texture, level: u32) -> Result<[u8; N]> {
    contents(gl, texture, level, PixelFormat::Depth, PixelType::UnsignedByte)
}

/// A texture of one row, whose texels have these depths and stencil values.
fn depth_stencil(gl: &mut Context, texels: &[(u8, u8)]) -> Result<Texture> {
    let extent = Extent::d2(texels.len() as u32, 1);
    let texture = storage(gl, TextureTarget::D2, 1, InternalFormat::Depth24Stencil8, extent)?;
    let bytes: Vec<u8> = texels.iter().flat_map(|&(depth, stencil)| [stencil, depth, depth, depth]).collect();
    let pixels = Pixels::new(PixelFormat::DepthStencil, PixelType::UnsignedInt248, &bytes);
    gl.texture_sub_image(texture.into(), 0, extent.into(), pixels).map(|()| texture)
}

#[test]
fn stencil_is_blitted_without_its_depth() {
    everywhere(|gl| {
        let mut make = |width, depth, stencil| {
            let texture = storage(gl, TextureTarget::D2, 1, InternalFormat::Depth24Stencil8, Extent::d2(width, 1))?;
            let framebuffer = attached(gl, Attachment::DepthStencil, texture)?;
            gl.clear_framebuffer(framebuffer.into(), ClearValue::DepthStencil(depth, stencil))
                .map(|()| (texture, framebuffer))
        };
        let ((_, read), (destination, draw)) = (make(2, 0.0, 0x5a)?, make(4, 1.0, 0x81)?);
        gl.blit_framebuffer(
            read.into(),
            draw.into(),
            [0, 0, 2, 1],
            [1, 0, 4, 1],
            BufferMask::STENCIL,
            Filter::Nearest,
        )?;
        gl.blit_framebuffer(read.into(), draw.into(), [0, 0, 2, 1], [3, 0, 6, 1], BufferMask::DEPTH, Filter::Nearest)?;
        assert_eq!(stencils(gl, destination)?, [0x81, 0x5a, 0x5a, 0x5a]);
        assert_eq!(depths(gl, destination, 0)?, [255, 255, 255, 0]);
        Ok(())
    });
}

#[test]
fn depth_and_stencil_are_written_and_read_apart() {
    everywhere(|gl| {
        for format in [InternalFormat::Depth24Stencil8, InternalFormat::Depth32FStencil8] {
            let texture = storage(gl, TextureTarget::D2, 1, format, Extent::d2(2, 1))?;
            let both = Pixels::new(
                PixelFormat::DepthStencil,
                PixelType::UnsignedInt248,
                bytemuck::cast_slice(&[0xa5u32, 0xffff_ff3c]),
            );
            gl.texture_sub_image(texture.into(), 0, Region::d2(0, 0, 2, 1), both)?;
            let depth = Pixels::new(PixelFormat::Depth, PixelType::Float, bytemuck::cast_slice(&[0.25f32]));
            gl.texture_sub_image(texture.into(), 0, Region::d2(0, 0, 1, 1), depth)?;
            assert_eq!(stencils(gl, texture)?, [0xa5, 0x3c]);
            assert_eq!(depths(gl, texture, 0)?, [64, 255]);
        }
        Ok(())
    });
}

#[test]
fn depth_and_stencil_are_stretched_mirrored_and_read_back() {
    everywhere(|gl| {
        let (source, destination) = (depth_stencil(gl, &[(10, 1), (20, 0xfe)])?, depth_stencil(gl, &[(0, 7); 5])?);
        let read = attached(gl, Attachment::DepthStencil, source)?;
        let draw = attached(gl, Attachment::DepthStencil, destination)?;
        let both = BufferMask::DEPTH | BufferMask::STENCIL;
        gl.blit_framebuffer(read.into(), draw.into(), [2, 0, 0, 1], [1, 0, 5, 1], both, Filter::Nearest)?;
        gl.bind_framebuffer(FramebufferTarget::Read, Some(draw))?;
        let mut texels = [[0u8; 4]; 5];
        let pixels = PixelsMut::new(PixelFormat::DepthStencil, PixelType::UnsignedInt248, texels.as_flattened_mut());
        gl.read_pixels(0, 0, 5, 1, pixels)?;
        assert_eq!(texels.map(|texel| (texel[3], texel[0])), [(0, 7), (20, 0xfe), (20, 0xfe), (10, 1), (10, 1)]);
        Ok(())
    });
}

#[test]
fn a_masked_stencil_clear_keeps_depth_and_the_other_bits() {
    everywhere(|gl| {
        let texture = depth_stencil(gl, &[(10, 0x0f), (20, 0xf0)])?;
        let framebuffer = attached(gl, Attachment::DepthStencil, texture)?;
        gl.depth_mask(false);
        gl.stencil_mask_separate(Face::Front, 0x3c);
        gl.clear_framebuffer(framebuffer.into(), ClearValue::DepthStencil(1.0, 0x55))?;
        assert_eq!((depths(gl, texture, 0)?, stencils(gl, texture)?), ([10, 20], [0x17, 0xd4]));
        Ok(())
    });
}

#[test]
fn depth_and_stencil_may_be_attached_apart() {
    everywhere(|gl| {
        let color = filled(gl, InternalFormat::Rgba8, 3, &[BLACK; 3])?;
        let depth = storage(gl, TextureTarget::D2, 1, InternalFormat::Depth16, Extent::d2(3, 1))?;
        let given = Pixels::new(PixelFormat::Depth, PixelType::UnsignedByte, &[0, 255, 255]);
        gl.texture_sub_image(depth.into(), 0, Region::d2(0, 0, 3, 1), given)?;
        let stencil = depth_stencil(gl, &[(9, 5), (9, 4), (9, 5), (9, 5)])?;
        let framebuffer = attached(gl, Attachment::Color(0), color)?;
        for (attachment, texture) in [(Attachment::Depth, depth), (Attachment::Stencil, stencil)] {
            gl.framebuffer_texture(framebuffer.into(), attachment, Some(texture), 0, TexturePart::Whole)?;
        }
        gl.bind_framebuffer(FramebufferTarget::Both, Some(framebuffer))?;
        gl.enable(Capability::DepthTest)?;
        gl.enable(Capability::StencilTest)?;
        gl.stencil_func_separate(Face::FrontAndBack, CompareFunc::Equal, 5, 0xff);
        gl.stencil_op_separate(Face::FrontAndBack, StencilOp::Keep, StencilOp::Zero, StencilOp::Invert);
        gl.depth_range(0.25, 0.25);
        shade(gl, "", "vec4(1)")?;
        assert_eq!(colors(gl, color, 0)?, [BLACK, BLACK, WHITE]);
        assert_eq!((depths(gl, depth, 0)?, stencils(gl, stencil)?), ([0, 255, 64], [0, 4, 0xfa, 5]));

        gl.clear_framebuffer(FramebufferRef::DRAW, ClearValue::DepthStencil(1.0, 3))?;
        let mut texel = [0; 4];
        gl.read_pixels(0, 0, 1, 1, PixelsMut::new(PixelFormat::DepthStencil, PixelType::UnsignedInt248, &mut texel))?;
        assert_eq!(texel, [3, 255, 255, 255]);
        assert_eq!(depths(gl, stencil, 0)?, [9; 4], "the stencil image's own depth is not attached");
        Ok(())
    });
}

#[test]
fn stencil_is_sampled() {
    everywhere(|gl| {
        let texture = depth_stencil(gl, &[(1, 0xa5)])?;
        gl.texture_parameter(texture.into(), TextureParameter::DepthStencilMode(DepthStencilMode::Stencil))?;
        nearest(gl, texture)?;
        let found = shade(gl, "uniform usampler2D source;", "vec4(texture(source, vec2(0.5)).r) / 255.0")?;
        assert_eq!(found, [0xa5; 4]);
        Ok(())
    });
}

#[test]
fn mipmaps_of_depth_are_averages() {
    everywhere(|gl| {
        let texture = storage(gl, TextureTarget::D2, 2, InternalFormat::Depth24, Extent::d2(2, 1))?;
        let given = Pixels::new(PixelFormat::Depth, PixelType::UnsignedByte, &[20, 100]);
        gl.texture_sub_image(texture.into(), 0, Region::d2(0, 0, 2, 1), given)?;
        gl.generate_mipmap(texture.into())?;
        assert_eq!(depths(gl, texture, 1)?, [60]);
        Ok(())
    });
}
