//! The accumulation buffer (compatibility profile §17.4.5). It lives in the host's memory, and is made at first use.

use super::fragments::Effect;
use super::rectangle::Rectangle;
use crate::Layer;
use crate::layer::Sealed;
use crate::math::{Vec4, add, saturate, scale};
use crate::software::RenderMode;
use mgl_core::prelude::*;
use mgl_state::{Result, gl_enum, gl_error, require};

gl_enum! {
    /// What `glAccum` does.
    pub enum AccumOperation { Accumulate = ACCUM, Load = LOAD, Return = RETURN, Multiply = MULT, Add = ADD }
}

/// The accumulation buffer, which only the default framebuffer has (compatibility profile §17.4.5).
pub trait Accumulation: Sealed {
    /// Works on the accumulation buffer, within the scissor box.
    fn accum(&mut self, operation: AccumOperation, value: f32) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            let reads_window = layer.gl.get(gl::READ_FRAMEBUFFER_BINDING)?.integer() == 0;
            require!(
                layer.has_accum()? && reads_window,
                InvalidOperation,
                "a framebuffer object has no accumulation buffer"
            );
            let mut buffer = std::mem::take(&mut layer.state.accum);
            let result = layer.operate(&mut buffer, operation, value);
            layer.state.accum = buffer;
            result
        })
    }

    /// Sets what the accumulation buffer is cleared to.
    fn clear_accum(&mut self, color: [f32; 4]) -> Result<()> {
        self.layer().set(move |settings| settings.accum_clear = color.map(|value| value.clamp(-1.0, 1.0)))
    }

    /// `glClear`, with or without the accumulation buffer. It does nothing during selection and feedback.
    fn clear_buffers(&mut self, buffers: BufferMask, accum: bool) -> Result<()> {
        self.layer().command(move |layer: &mut Layer<'_>| {
            if layer.state.reporter.mode != RenderMode::Render {
                return Ok(());
            }
            layer.gl.clear(buffers)?;
            if accum && layer.has_accum()? {
                let (area, color) = (layer.accum_area()?, layer.state.settings.accum_clear);
                layer.state.accum.cells(area)?.for_each(|cell| *cell = color);
            }
            Ok(())
        })
    }
}

#[derive(Clone, Copy)]
struct Area {
    framebuffer: [u32; 2],
    corner: [u32; 2],
    size: [u32; 2],
}

#[derive(Default)]
pub(crate) struct AccumBuffer {
    size: [u32; 2],
    cells: Vec<Vec4>,
}

impl AccumBuffer {
    /// The bits that each component reports. It holds floats.
    pub const BITS: u32 = 16;

    fn cells(&mut self, Area { framebuffer, corner: [x, y], size }: Area) -> Result<impl Iterator<Item = &mut Vec4>> {
        if self.size != framebuffer {
            *self = Self { size: framebuffer, cells: black(framebuffer)? };
        }
        let rows = self.cells.chunks_mut(framebuffer[0].max(1) as usize).skip(y as usize).take(size[1] as usize);
        Ok(rows.flat_map(move |row| &mut row[x as usize..][..size[0] as usize]))
    }
}

fn black([width, height]: [u32; 2]) -> Result<Vec<Vec4>> {
    let cells = bytemuck::try_zeroed_vec((width as usize).saturating_mul(height as usize));
    cells.map_err(|()| gl_error!(OutOfMemory, "there is no memory to accumulate {width}x{height} pixels"))
}

impl Layer<'_> {
    pub(super) fn has_accum(&mut self) -> Result<bool> {
        Ok(self.gl.get(gl::DRAW_FRAMEBUFFER_BINDING)?.integer() == 0)
    }

    fn accum_area(&mut self) -> Result<Area> {
        let framebuffer = self.gl.draw_size()?;
        let rect = self.gl.pipeline_state().scissored(0, framebuffer[0], framebuffer[1]);
        Ok(Area { framebuffer, corner: [rect.x, rect.y], size: [rect.width, rect.height] })
    }

    fn operate(&mut self, buffer: &mut AccumBuffer, operation: AccumOperation, value: f32) -> Result<()> {
        let area = self.accum_area()?;
        let cells = buffer.cells(area)?;
        match operation {
            _ if self.state.reporter.mode != RenderMode::Render
                || self.gl.is_enabled(Capability::RasterizerDiscard)? => {}
            AccumOperation::Add => cells.for_each(|cell| *cell = add(*cell, [value; 4])),
            AccumOperation::Multiply => cells.for_each(|cell| *cell = scale(*cell, value)),
            AccumOperation::Return => {
                let mut colors = black(area.size)?;
                colors.iter_mut().zip(cells).for_each(|(color, cell)| *color = saturate(scale(*cell, value)));
                let (bytes, corner) = (bytemuck::cast_slice(&colors), area.corner.map(|at| at as f32));
                let rectangle =
                    Rectangle { format: InternalFormat::Rgba32F, size: area.size, bytes, corner, zoom: [1.0; 2] };
                self.draw_rectangle(Effect::Color, &rectangle)?;
            }
            AccumOperation::Accumulate | AccumOperation::Load => {
                let transfer = std::mem::take(self.gl.pixel_transfer());
                let image =
                    self.read_image(area.corner.map(|at| at as i32), area.size, PixelFormat::Rgba, PixelType::Float);
                *self.gl.pixel_transfer() = transfer;
                for (cell, pixel) in cells.zip(image?.bytes.as_chunks::<16>().0) {
                    let before = if operation == AccumOperation::Load { [0.0; 4] } else { *cell };
                    *cell = add(before, scale(bytemuck::cast(*pixel), value));
                }
            }
        }
        Ok(())
    }
}
