//! Framebuffer objects, one for each set of targets, and clears.
//!
//! Changing a framebuffer's attachments makes a driver validate it again, so each is made once and kept until one of
//! its textures dies.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use mgl_hal::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{GlesQueue, bits, differs};
use crate::gl::{Gl, Kind};
use crate::{enums, objects};

/// Past this many, all that are not bound are dropped.
const MOST_FRAMEBUFFERS: usize = 512;

#[derive(Default)]
struct Framebuffer {
    status: Status,
    textures: SmallVec<[Arc<objects::Texture>; 2]>,
    /// The host texture views that were made for it.
    views: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Status {
    name: u32,
    /// A bit for each colour attachment, and for each of them that is a draw buffer.
    colors: u32,
    draw_buffers: u32,
    /// Whether its sRGB textures are written as linear ones.
    skips_encoding: bool,
}

#[derive(Default)]
pub(super) struct Framebuffers {
    all: FxHashMap<Targets, Framebuffer>,
    /// What is bound for drawing, where `draw.name` is not 0.
    targets: Targets,
    draw: Status,
    read: u32,
    skips_encoding: bool,
    /// Whether anything was drawn since the targets last changed or the commands were submitted.
    pub(super) in_pass: bool,
    texture_deaths: u64,
}

impl Framebuffers {
    pub(super) fn colors(&self) -> u32 {
        self.draw.colors
    }

    pub(super) fn forget_bindings(&mut self) {
        (self.draw, self.read) = Default::default();
    }
}

impl Framebuffer {
    fn delete(&self, gl: &Gl) {
        gl.delete(Kind::Framebuffer, self.status.name);
        self.views.iter().for_each(|&view| gl.delete(Kind::Texture, view));
    }
}

/// The targets that are this one and no other.
pub(super) fn alone(target: Target) -> Targets {
    let mut targets = Targets { layers: 1, ..Targets::default() };
    *if target.format.aspects() == Aspects::COLOR { &mut targets.colors[0] } else { &mut targets.depth_stencil } =
        target;
    targets
}

impl GlesQueue {
    /// Binds targets for drawing.
    #[inline]
    pub(super) fn bind_targets(&mut self, targets: &Targets) -> Result<()> {
        if self.framebuffers.draw.name == 0 || self.framebuffers.targets != *targets {
            let status = self.framebuffer(targets)?;
            self.gl.BindFramebuffer(glow::DRAW_FRAMEBUFFER, status.name);
            (self.framebuffers.targets, self.framebuffers.draw, self.framebuffers.in_pass) = (*targets, status, false);
            self.skip_encoding(status.skips_encoding);
            self.stale |= Changed::TARGETS;
        }
        Ok(())
    }

    fn skip_encoding(&mut self, skips: bool) {
        if differs(&mut self.framebuffers.skips_encoding, skips) {
            self.gl.switch(glow::FRAMEBUFFER_SRGB, !skips);
        }
    }

    /// Binds the window for drawing.
    pub(super) fn bind_window(&mut self) {
        self.gl.BindFramebuffer(glow::DRAW_FRAMEBUFFER, 0);
        self.framebuffers.draw = Status::default();
        self.stale |= Changed::TARGETS;
    }

    pub(super) fn bind_source(&mut self, target: Target) -> Result<()> {
        let name = self.framebuffer(&alone(target))?.name;
        if differs(&mut self.framebuffers.read, name) {
            self.gl.BindFramebuffer(glow::READ_FRAMEBUFFER, name);
        }
        Ok(())
    }

    pub(super) fn begin_pass(&mut self) {
        self.counters.passes += u64::from(differs(&mut self.framebuffers.in_pass, true));
    }

    pub(super) fn set_draw_buffers(&mut self, mask: u32) {
        let framebuffers = &mut self.framebuffers;
        if differs(&mut framebuffers.draw.draw_buffers, mask) {
            let buffer =
                |index| if mask >> index & 1 != 0 { glow::COLOR_ATTACHMENT0 + index as u32 } else { glow::NONE };
            self.gl.DrawBuffers((u32::BITS - mask.leading_zeros()).max(1), &std::array::from_fn(buffer));
            framebuffers.all.entry(framebuffers.targets).and_modify(|it| it.status.draw_buffers = mask);
        }
    }

    fn framebuffer(&mut self, targets: &Targets) -> Result<Status> {
        if let Some(framebuffer) = self.framebuffers.all.get(targets) {
            return Ok(framebuffer.status);
        }
        let attachments = (0..).zip(targets.colors).chain([(0, targets.depth_stencil)]);
        // With no geometry stage, nothing can choose a layer but the first.
        let has_layers = self.features.contains(Features::GEOMETRY);
        let attachments = attachments.filter_map(|(index, target)| {
            Some((index, Target { layered: target.layered && has_layers, ..target }, target.texture?))
        });
        // Before any binding, since making a texture may clear it.
        let textures = attachments.clone().map(|(_, _, texture)| self.texture(texture)).collect::<Result<_>>()?;
        self.drop_dead_framebuffers();
        let status = Status { name: self.gl.create(Kind::Framebuffer), draw_buffers: 1, ..Status::default() };
        let mut framebuffer = Framebuffer { status, textures, views: Vec::new() };
        // The read binding is borrowed, so that a pass which is under way goes on.
        self.gl.BindFramebuffer(glow::READ_FRAMEBUFFER, status.name);
        self.framebuffers.read = status.name;
        let attached =
            attachments.zip(framebuffer.textures.clone()).try_for_each(|((index, target, handle), texture)| {
                self.attach(
                    &mut framebuffer,
                    index,
                    &texture,
                    &view_of(handle, &texture, &target, targets.layers),
                    target.layered,
                )
            });
        if framebuffer.textures.is_empty() {
            self.set_default_size(targets);
        }
        if let Err(error) = attached.and_then(|()| self.check_complete(targets)) {
            framebuffer.delete(&self.gl);
            self.framebuffers.read = 0;
            return Err(error);
        }
        Ok(self.framebuffers.all.entry(*targets).insert_entry(framebuffer).get().status)
    }

    fn attach(
        &self,
        to: &mut Framebuffer,
        index: u32,
        texture: &objects::Texture,
        view: &ViewDesc,
        layered: bool,
    ) -> Result<()> {
        let (gl, bound, attachment) = (&self.gl, glow::READ_FRAMEBUFFER, enums::attachment(view.aspect) + index);
        to.status.colors |= u32::from(view.aspect == Aspects::COLOR) << index;
        let (mut name, mut level, mut layer) = (texture.name.get(), view.first_level, view.first_layer);
        let mut plane = texture.plane(layer);
        let is_part = layered && view.dimension != Dimension::D3 && view.layers != texture.layers();
        if (view.format != texture.desc.format || is_part) && self.features.contains(Features::TEXTURE_VIEWS) {
            let is_volume = view.dimension == Dimension::D3;
            name = self
                .make_view(texture, &if is_volume { ViewDesc { first_layer: 0, layers: 1, ..*view } } else { *view })?;
            to.views.push(name);
            (level, layer) = (0, if is_volume { layer } else { 0 });
            plane = plane.filter(|_| view.dimension == texture.desc.dimension);
        } else {
            to.status.skips_encoding |= view.format != texture.desc.format;
        }
        match plane {
            _ if texture.kind == Kind::Renderbuffer => {
                gl.FramebufferRenderbuffer(bound, attachment, glow::RENDERBUFFER, name)
            }
            _ if layered => gl.FramebufferTexture(bound, attachment, name, level),
            Some(plane) => gl.FramebufferTexture2D(bound, attachment, plane, name, level),
            None => gl.FramebufferTextureLayer(bound, attachment, name, level, layer),
        }
        Ok(())
    }

    fn set_default_size(&self, targets: &Targets) {
        let set = |name, value| self.gl.FramebufferParameteri(glow::READ_FRAMEBUFFER, name, value);
        set(glow::FRAMEBUFFER_DEFAULT_WIDTH, targets.width);
        set(glow::FRAMEBUFFER_DEFAULT_HEIGHT, targets.height);
        let layers = if self.features.contains(Features::GEOMETRY) { targets.layers } else { 1 };
        for (name, value) in
            [(glow::FRAMEBUFFER_DEFAULT_SAMPLES, targets.samples), (glow::FRAMEBUFFER_DEFAULT_LAYERS, layers)]
        {
            if value > 1 {
                set(name, value);
            }
        }
    }

    fn check_complete(&self, targets: &Targets) -> Result<()> {
        match self.gl.CheckFramebufferStatus(glow::READ_FRAMEBUFFER) {
            glow::FRAMEBUFFER_COMPLETE => Ok(()),
            status => {
                let attached = targets.colors.iter().chain([&targets.depth_stencil]).filter(|it| it.texture.is_some());
                let formats: Vec<_> = attached.map(|target| target.format).collect();
                Err(Error::refused(format!("the host cannot draw to {formats:?}: framebuffer status {status:#x}")))
            }
        }
    }

    pub(super) fn drop_dead_framebuffers(&mut self) {
        let framebuffers = &mut self.framebuffers;
        let is_full = framebuffers.all.len() > MOST_FRAMEBUFFERS;
        if !differs(&mut framebuffers.texture_deaths, self.shared.texture_deaths.load(Ordering::Acquire)) && !is_full {
            return;
        }
        framebuffers.all.retain(|_, framebuffer| {
            let name = framebuffer.status.name;
            let is_dead = framebuffer.textures.iter().any(|texture| texture.destroyed.load(Ordering::Relaxed));
            let keep = !is_dead && (!is_full || [framebuffers.draw.name, framebuffers.read].contains(&name));
            if !keep {
                framebuffer.delete(&self.gl);
                framebuffers.read = if framebuffers.read == name { 0 } else { framebuffers.read };
                framebuffers.draw.name = if framebuffers.draw.name == name { 0 } else { framebuffers.draw.name };
            }
            keep
        });
    }

    pub(super) fn drop_framebuffers(&mut self) {
        self.framebuffers.all.drain().for_each(|(_, framebuffer)| framebuffer.delete(&self.gl));
    }

    /// Binds targets for a clear or a blit of these colours and aspects within a rectangle.
    pub(super) fn open_targets(&mut self, targets: &Targets, rect: Rect, colors: u32, aspects: Aspects) -> Result<()> {
        self.bind_targets(targets)?;
        self.begin_pass();
        self.set_draw_buffers(self.framebuffers.colors());
        self.stale |= self.fixed.open_up(&self.gl, rect, colors, aspects);
        Ok(())
    }

    pub(super) fn clear_targets(&mut self, clear: &Clear) -> Result<()> {
        if clear.targets.layers <= 1 || self.features.contains(Features::GEOMETRY) {
            return self.clear_attachments(clear);
        }
        let mut one = Clear { targets: Targets { layers: 1, ..clear.targets }, ..*clear };
        (0..clear.targets.layers).try_for_each(|_| {
            self.clear_attachments(&one)?;
            let targets = one.targets.colors.iter_mut().chain([&mut one.targets.depth_stencil]);
            targets.filter(|target| target.layered).for_each(|target| target.first_layer += 1);
            Ok(())
        })
    }

    fn clear_attachments(&mut self, clear: &Clear) -> Result<()> {
        self.open_targets(&clear.targets, clear.rect, clear.color_mask, clear.aspects)?;
        let gl = &self.gl;
        for index in bits(clear.color_mask & self.framebuffers.colors()) {
            let call = match clear.targets.colors[index].format.encoding() {
                Encoding::Uint => Gl::ClearBufferuiv,
                Encoding::Sint => Gl::ClearBufferiv,
                _ => Gl::ClearBufferfv,
            };
            call(gl, glow::COLOR, index as u32, &clear.colors[index]);
        }
        match (clear.aspects.contains(Aspects::DEPTH), clear.aspects.contains(Aspects::STENCIL)) {
            (true, true) => gl.ClearBufferfi(glow::DEPTH_STENCIL, 0, clear.depth, clear.stencil),
            (true, false) => gl.ClearBufferfv(glow::DEPTH, 0, &[clear.depth.to_bits(); 4]),
            (false, true) => gl.ClearBufferiv(glow::STENCIL, 0, &[clear.stencil; 4]),
            (false, false) => {}
        }
        Ok(())
    }

    /// Spares a tiling GPU the store of current targets. For any other image it would gain nothing.
    pub(super) fn invalidate_targets(&mut self, region: &TextureRegion) {
        let (targets, layers) = (&self.framebuffers.targets, region.origin[2]..region.origin[2] + region.size[2]);
        let is_inside = |target: &Target| {
            let last = target.first_layer + if target.layered { targets.layers - 1 } else { 0 };
            (target.texture, target.level) == (Some(region.texture), region.level)
                && layers.contains(&target.first_layer)
                && layers.contains(&last)
        };
        let attached = (0..).zip(&targets.colors).chain([(0, &targets.depth_stencil)]);
        for (index, _) in attached.filter(|(_, target)| self.framebuffers.draw.name != 0 && is_inside(target)) {
            // SAFETY: there is one attachment.
            unsafe {
                self.gl.InvalidateFramebuffer(glow::DRAW_FRAMEBUFFER, 1, &(enums::attachment(region.aspects) + index))
            };
        }
    }
}

/// What a target sees of its texture.
fn view_of(handle: Texture, texture: &objects::Texture, target: &Target, layers: u32) -> ViewDesc {
    ViewDesc {
        texture: handle,
        dimension: match texture.desc.dimension {
            Dimension::Cube | Dimension::CubeArray => Dimension::D2Array,
            other => other,
        },
        format: target.format,
        aspect: target.format.aspects(),
        first_level: target.level,
        levels: 1,
        first_layer: target.first_layer,
        layers: if target.layered { layers } else { 1 },
        swizzle: Swizzle::IDENTITY,
        storage: false,
    }
}
