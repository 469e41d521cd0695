//! Framebuffer objects, one for each set of targets.
//!
//! Changing a framebuffer's attachments makes a driver validate it again, so each is made once and kept until one of
//! its textures dies.

use mgl_hal::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{GlesQueue, differs};
use crate::gl::{Gl, Kind};
use crate::{enums, objects};

/// Past this many, all that are not bound are dropped.
const MOST_FRAMEBUFFERS: usize = 512;

struct Framebuffer {
    status: Status,
    /// The host texture views that were made for it.
    views: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Status {
    name: u32,
    /// A bit for each colour attachment, and for each of them that is a draw buffer.
    colors: u32,
    draw_buffers: u32,
    /// The width and height that all its attachments have.
    size: [u32; 2],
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
    in_pass: bool,
    /// Regions that were invalidated while not bound, with nothing written to any texture since.
    pub(super) discarded: Vec<TextureRegion>,
}

impl Framebuffers {
    pub(super) fn colors(&self) -> u32 {
        self.draw.colors
    }

    pub(super) fn bound(&self) -> Option<&Targets> {
        (self.draw.name != 0).then_some(&self.targets)
    }

    /// Whether all of what is bound for drawing lies in a rectangle.
    pub(super) fn lies_in(&self, rect: &Rect) -> bool {
        (rect.x, rect.y) == (0, 0) && rect.width >= self.draw.size[0] && rect.height >= self.draw.size[1]
    }

    pub(super) fn forget_bindings(&mut self) {
        (self.draw, self.read) = Default::default();
    }

    /// Deletes the framebuffers that `is_doomed` picks, by their targets and whether they are bound.
    pub(super) fn delete_where(&mut self, gl: &Gl, is_doomed: impl Fn(&Targets, bool) -> bool) {
        let bound = [self.draw.name, self.read];
        for (_, framebuffer) in self.all.extract_if(|targets, it| is_doomed(targets, bound.contains(&it.status.name))) {
            framebuffer.delete(gl);
            for name in [&mut self.draw.name, &mut self.read].into_iter().filter(|it| **it == framebuffer.status.name) {
                *name = 0;
            }
        }
    }

    pub(super) fn delete_those_of(&mut self, gl: &Gl, texture: Texture) {
        self.delete_where(gl, |targets, _| attachments(targets).any(|(_, target)| target.texture == Some(texture)));
    }
}

/// The targets that are there, each with its number among those of its kind.
pub(super) fn attachments(targets: &Targets) -> impl Iterator<Item = (u32, &Target)> {
    (0..).zip(&targets.colors).chain([(0, &targets.depth_stencil)]).filter(|(_, target)| target.texture.is_some())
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
    #[inline(never)]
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
        while let Some(region) = self.framebuffers.discarded.pop() {
            self.invalidate_bound(&region);
        }
    }

    pub(super) fn end_pass(&mut self) {
        self.framebuffers.in_pass = false;
        self.framebuffers.discarded.clear();
        self.stale |= Changed::TARGETS;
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
        // Before any binding, since making a texture may clear it.
        let mut textures = SmallVec::<[_; 2]>::new();
        for handle in attachments(targets).filter_map(|(_, target)| target.texture) {
            textures.push((handle, self.texture(handle)?));
            self.textures.get(&self.shared.textures, handle)?.local.is_attached = true;
        }
        if self.framebuffers.all.len() > MOST_FRAMEBUFFERS {
            self.framebuffers.delete_where(&self.gl, |_, is_bound| !is_bound);
        }
        let size = if textures.is_empty() { [targets.width, targets.height] } else { [u32::MAX; 2] };
        let status = Status { name: self.gl.create(Kind::Framebuffer), draw_buffers: 1, size, ..Status::default() };
        let mut framebuffer = Framebuffer { status, views: Vec::new() };
        // The read binding is borrowed, so that a pass which is under way goes on.
        self.gl.BindFramebuffer(glow::READ_FRAMEBUFFER, status.name);
        self.framebuffers.read = status.name;
        let attached = attachments(targets).zip(&textures).try_for_each(|((index, target), (handle, texture))| {
            // With no geometry stage, nothing can choose a layer but the first.
            let target = Target { layered: target.layered && self.features.contains(Features::GEOMETRY), ..*target };
            let view = view_of(*handle, texture, &target, targets.layers);
            self.attach(&mut framebuffer, index, texture, &view, target.layered)
        });
        if textures.is_empty() {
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
        let [width, height, _] = texture.level_size(view.first_level);
        to.status.size = [width.min(to.status.size[0]), height.min(to.status.size[1])];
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
                // A host that is lost, or out of memory, gives no status.
                self.gl.settle()?;
                let formats: Vec<_> = attachments(targets).map(|(_, target)| target.format).collect();
                Err(Error::refused(format!("the host cannot draw to {formats:?}: framebuffer status {status:#x}")))
            }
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
