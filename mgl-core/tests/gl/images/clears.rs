use super::*;

#[test]
fn a_clear_obeys_the_scissor_and_the_masks() {
    everywhere(|gl| {
        let color = filled(gl, InternalFormat::Rgba8, 2, &[BLUE; 2])?;
        let stencil = storage(gl, TextureTarget::D2, 1, InternalFormat::Stencil8, Extent::d2(2, 1))?;
        let framebuffer = attached(gl, Attachment::Color(0), color)?;
        gl.framebuffer_texture(framebuffer.into(), Attachment::Stencil, Some(stencil), 0, TexturePart::Whole)?;
        gl.bind_framebuffer(FramebufferTarget::Draw, Some(framebuffer))?;
        gl.clear_framebuffer(FramebufferRef::DRAW, ClearValue::Stencil(0x0f))?;
        gl.enable(Capability::ScissorTest)?;
        gl.scissor(1, 0, 5, 5)?;
        gl.color_mask(None, [true, false, false, false])?;
        gl.stencil_mask_separate(Face::Front, 0x3c);
        gl.clear_color([1.0, 1.0, 0.0, 0.0]);
        gl.clear_stencil(0xf0);
        gl.clear(BufferMask::COLOR | BufferMask::STENCIL)?;
        assert_eq!(colors(gl, color, 0)?, [BLUE, [255, 0, 255, 255]]);
        assert_eq!(stencils(gl, stencil)?, [0x0f, 0x33]);
        Ok(())
    });
}

#[test]
fn a_layered_clear_reaches_every_layer_of_every_image() {
    everywhere(|gl| {
        let few = storage(gl, TextureTarget::D2Array, 1, InternalFormat::Rgba8, Extent::d3(1, 1, 2))?;
        let many = storage(gl, TextureTarget::D2Array, 1, InternalFormat::Rgba8, Extent::d3(1, 1, 3))?;
        let framebuffer = attached(gl, Attachment::Color(0), many)?;
        gl.framebuffer_texture(framebuffer.into(), Attachment::Color(1), Some(few), 0, TexturePart::Whole)?;
        gl.clear_framebuffer(framebuffer.into(), ClearValue::Color(0, [0.0, 1.0, 0.0, 1.0]))?;
        assert_eq!(colors(gl, many, 0)?, [GREEN; 3]);
        Ok(())
    });
}
