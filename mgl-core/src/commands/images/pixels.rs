//! Pixel storage, and reading pixels (GL 4.6 §8.4.1, §18.2). Clears and blits have files of their own.

use mgl_state::format::ComponentKind;
use mgl_state::gl_error;
use mgl_state::pipeline::ClampTarget;
use mgl_state::pixels::PackOptions;

use super::addressing::Crop;
use crate::image::aspects_of;
use crate::{
    Attachment, BufferMask, ClearValue, Context, Filter, FramebufferRef, PixelOperations, PixelStoreParameter,
    PixelsMut, Region, Result,
};

impl PixelOperations for Context {
    #[inline]
    fn pixel_store(&mut self, parameter: PixelStoreParameter, value: i32) -> Result<()> {
        if parameter.is_pack() { &mut self.images.pack } else { &mut self.images.unpack }.set(parameter, value)
    }

    fn pixel_storef(&mut self, parameter: PixelStoreParameter, value: f32) -> Result<()> {
        self.pixel_store(parameter, if parameter.is_boolean() { (value != 0.0).into() } else { value.round() as i32 })
    }

    fn clear_color(&mut self, color: [f32; 4]) {
        self.images.clear_color = color;
    }

    fn clear_depth(&mut self, depth: f64) {
        self.images.clear_depth = depth.clamp(0.0, 1.0);
    }

    fn clear_stencil(&mut self, stencil: i32) {
        self.images.clear_stencil = stencil;
    }

    fn clear(&mut self, buffers: BufferMask) -> Result<()> {
        self.clear_bound(buffers)
    }

    fn clear_framebuffer(&mut self, framebuffer: FramebufferRef, value: ClearValue) -> Result<()> {
        self.clear_one(framebuffer, value)
    }

    fn invalidate_framebuffer(
        &mut self,
        framebuffer: FramebufferRef,
        attachments: &[Attachment],
        region: Option<Region>,
    ) -> Result<()> {
        self.discard_attachments(framebuffer, attachments, region)
    }

    fn read_pixels(&mut self, x: i32, y: i32, width: u32, height: u32, pixels: PixelsMut<'_>) -> Result<()> {
        pixels.format.check_type(pixels.ty, self.is_compatibility())?;
        let surfaces = self.copy_source()?;
        let aspects = aspects_of(pixels.format);
        let missing = || gl_error!(InvalidOperation, "the read framebuffer has no buffer for {}", pixels.format);
        let source = self.image_to_read(&surfaces, aspects)?.ok_or_else(missing)?;
        pixels.format.check_read_from(source.format.gl)?;
        let crop = Crop::new(Region::d2(x, y, width, height), [surfaces.size[0], surfaces.size[1], 1]);
        let (client, length) = crop.client_image(pixels.format, pixels.ty, &self.images.pack)?;
        let memory = self.pack_memory(pixels.data, length, pixels.ty.element_bytes())?;
        let Some(memory) = memory.filter(|_| !crop.is_empty()) else { return Ok(()) };

        let is_fixed = matches!(source.format.gl.kind(), ComponentKind::Unorm | ComponentKind::Snorm);
        let transfer =
            self.images.transfer.affects(&source.format.layout(aspects)).then(|| self.images.transfer.clone());
        let clamp = self.pipeline.clamp[ClampTarget::Read.index()].applies(is_fixed);
        let options = PackOptions { sum_luminance: true, clamp, transfer: transfer.as_ref() };
        self.pack_image(&source.part(crop.origin, crop.kept), aspects, &client, options, memory)
    }

    fn blit_framebuffer(
        &mut self,
        read: FramebufferRef,
        draw: FramebufferRef,
        source: [i32; 4],
        destination: [i32; 4],
        buffers: BufferMask,
        filter: Filter,
    ) -> Result<()> {
        self.blit_between([read, draw], [source, destination], buffers, filter)
    }
}
