//! The views, and with Vulkan 1.1 the framebuffer object, for each set of targets that a queue has drawn to.

use std::sync::Arc;

use ash::vk;
use mgl_hal::{self as hal, Features, FormatUses, Result, Table, Targets};
use rustc_hash::FxHashMap;

use crate::device::Shared;
use crate::error::required;
use crate::gpu::Owned;
use crate::render_pass::{self, DEPTH, PARTS, STENCIL, Shape};
use crate::texture::Texture;

/// A program that renders to every layer of many textures would otherwise keep a view of each.
const MOST_FRAMEBUFFERS: usize = 1024;

/// What a pass needs of a framebuffer.
#[derive(Clone, Copy, Default)]
pub struct Attachments {
    pub shape: Shape,
    /// One more than the last colour target's location.
    pub colors: usize,
    /// A bit for each part whose format can be blended.
    pub blendable: u16,
    /// By part.
    pub views: [vk::ImageView; PARTS],
    /// Null with dynamic rendering.
    pub framebuffer: vk::Framebuffer,
}

pub struct Framebuffer {
    attachments: Attachments,
    _raw: Option<Owned<vk::Framebuffer>>,
    _views: Vec<(Owned<vk::ImageView>, Arc<Texture>)>,
}

impl Framebuffer {
    fn new(shared: &Shared, targets: &Targets) -> Result<Self> {
        let gpu = &shared.gpu;
        let shape = Shape::of(targets);
        let mut attachments = Attachments { shape, colors: shape.color_count(), ..Default::default() };
        let mut views = Vec::new();
        for (part, target) in render_pass::parts(targets) {
            let uses = gpu.capabilities.format(target.format).uses;
            attachments.blendable |= u16::from(uses.contains(FormatUses::BLEND)) << part;
            if part == STENCIL && attachments.shape.has(DEPTH) {
                attachments.views[STENCIL] = attachments.views[DEPTH];
                continue;
            }
            let texture = required(target.texture.and_then(|texture| shared.textures.get(texture)), "target")?;
            let view = texture.target_view(gpu, target, targets.layers)?;
            attachments.views[part] = view.raw;
            views.push((view, texture));
        }
        let mut raw = None;
        if !gpu.has(Features::DYNAMIC_RENDERING) {
            let raw_views: Vec<_> = views.iter().map(|view| view.0.raw).collect();
            let info = vk::FramebufferCreateInfo::default()
                .render_pass(shared.render_passes.lock().get(gpu, &attachments.shape, Default::default())?)
                .attachments(&raw_views)
                .width(targets.width)
                .height(targets.height)
                .layers(targets.layers);
            // SAFETY: the views match the pass object.
            let made = gpu.own("making a framebuffer", |device| unsafe { device.create_framebuffer(&info, None) })?;
            attachments.framebuffer = raw.insert(made).raw;
        }
        Ok(Self { attachments, _raw: raw, _views: views })
    }
}

#[derive(Default)]
pub struct Framebuffers(FxHashMap<Targets, Framebuffer>);

impl Framebuffers {
    /// What is evicted goes to `garbage`.
    pub fn get(&mut self, shared: &Shared, targets: &Targets, garbage: &mut Vec<Box<dyn Send>>) -> Result<Attachments> {
        if let Some(framebuffer) = self.0.get(targets) {
            return Ok(framebuffer.attachments);
        }
        if self.0.len() >= MOST_FRAMEBUFFERS {
            garbage.push(Box::new(std::mem::take(&mut self.0)));
        }
        Ok(self.0.entry(*targets).or_insert(Framebuffer::new(shared, targets)?).attachments)
    }

    /// Takes out those that have a destroyed texture.
    pub fn without_destroyed(&mut self, textures: &Table<hal::Texture, Texture>) -> Vec<Framebuffer> {
        let is_destroyed = |target: &hal::Target| target.texture.is_some_and(|texture| textures.get(texture).is_none());
        let removed =
            self.0.extract_if(|targets, _| render_pass::parts(targets).any(|(_, target)| is_destroyed(target)));
        removed.map(|(_, framebuffer)| framebuffer).collect()
    }
}
