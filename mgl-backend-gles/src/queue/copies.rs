//! Blits, and copies between textures.

use mgl_hal::*;

use super::GlesQueue;
use super::framebuffers::alone;
use crate::enums;
use crate::gl::Kind;

fn bounds([x0, y0, x1, y1]: [u32; 4]) -> Rect {
    Rect { x: x0.min(x1), y: y0.min(y1), width: x0.abs_diff(x1), height: y0.abs_diff(y1) }
}

fn corners(rect: Rect) -> [u32; 4] {
    [rect.x, rect.y, rect.x + rect.width, rect.y + rect.height]
}

impl GlesQueue {
    pub(super) fn blit_images(&mut self, blit: &Blit) -> Result<()> {
        if blit.source != blit.destination {
            return self.blit_directly(blit);
        }
        // GLES refuses a blit within one image, overlapping or not.
        let from = bounds(blit.source_corners);
        self.with_scratch(blit.source.format, [from.width, from.height], |queue, scratch| {
            let whole = [0, 0, from.width, from.height];
            queue.blit_directly(&Blit {
                destination: scratch,
                destination_corners: whole,
                filter: Filter::Nearest,
                ..*blit
            })?;
            queue.blit_directly(&Blit { source: scratch, source_corners: whole, ..*blit })
        })
    }

    fn blit_directly(&mut self, blit: &Blit) -> Result<()> {
        // Making either texture disturbs the bindings, and making a framebuffer the read binding.
        blit.source.texture.map(|texture| self.texture(texture)).transpose()?;
        let colors = u32::from(blit.aspects.contains(Aspects::COLOR));
        self.open_targets(&alone(blit.destination), None, colors, blit.aspects)?;
        self.bind_source(blit.source)?;
        let is_integer = crate::formats::is_integer(blit.source.format);
        let filter = if colors == 0 || is_integer { Filter::Nearest } else { blit.filter };
        self.blit_bound(blit.source_corners, blit.destination_corners, blit.aspects, filter);
        Ok(())
    }

    pub(super) fn blit_bound(&self, from: [u32; 4], to: [u32; 4], aspects: Aspects, filter: Filter) {
        const BITS: [(Aspects, u32); 3] = [
            (Aspects::COLOR, glow::COLOR_BUFFER_BIT),
            (Aspects::DEPTH, glow::DEPTH_BUFFER_BIT),
            (Aspects::STENCIL, glow::STENCIL_BUFFER_BIT),
        ];
        let mask = BITS.iter().filter(|row| aspects.contains(row.0)).fold(0, |mask, row| mask | row.1);
        let ([from_x0, from_y0, from_x1, from_y1], [x0, y0, x1, y1]) = (from, to);
        self.gl.BlitFramebuffer(from_x0, from_y0, from_x1, from_y1, x0, y0, x1, y1, mask, enums::filter(filter));
    }

    pub(super) fn copy_texels(&mut self, source: &TextureRegion, destination: &TextureRegion) -> Result<()> {
        let from = self.texture(source.texture)?;
        let to = self.texture_to_fill(destination)?;
        let format = from.desc.format;
        if self.features.contains(Features::COPY_TEXTURE) {
            let [from_target, to_target] = [&from, &to].map(|it| {
                if it.kind == Kind::Renderbuffer { glow::RENDERBUFFER } else { enums::target(it.desc.dimension) }
            });
            let ([from_x, from_y, from_z], [x, y, z], [width, height, depth]) =
                (source.origin, destination.origin, source.size);
            self.gl.settle()?;
            self.gl.CopyImageSubData(
                from.name.get(),
                from_target,
                source.level,
                from_x,
                from_y,
                from_z,
                to.name.get(),
                to_target,
                destination.level,
                x,
                y,
                z,
                width,
                height,
                depth,
            );
            return self.gl.check(format_args!("a copy from {format:?} to {:?}", to.desc.format));
        }
        let can_blit = from.desc.samples == 1 && format == to.desc.format;
        if !can_blit || !self.shared.capabilities.format(format).uses.contains(FormatUses::BLIT) {
            return Err(Error::refused(format!("the host cannot copy from {format:?} to {:?}", to.desc.format)));
        }
        let rect = |it: &TextureRegion| {
            corners(Rect { x: it.origin[0], y: it.origin[1], width: it.size[0], height: it.size[1] })
        };
        (0..source.size[2]).try_for_each(|layer| {
            self.blit_images(&Blit {
                source: from.target(source.texture, source.level, source.origin[2] + layer),
                destination: to.target(destination.texture, destination.level, destination.origin[2] + layer),
                source_corners: rect(source),
                destination_corners: rect(destination),
                aspects: source.aspects,
                filter: Filter::Nearest,
            })
        })
    }
}
