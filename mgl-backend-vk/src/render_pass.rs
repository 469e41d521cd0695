//! The shape of a pass's targets, and the pass objects that Vulkan 1.1 needs for it.

use std::sync::Arc;

use ash::vk;
use bytemuck::{Pod, Zeroable};
use mgl_hal::{Aspects, MAX_COLOR_TARGETS, Result, Target, Targets};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::convert;
use crate::gpu::{Gpu, Owned};

/// The parts of a pass that are loaded and stored apart: the colours, then depth, then stencil.
pub const PARTS: usize = MAX_COLOR_TARGETS + 2;
pub const DEPTH: usize = MAX_COLOR_TARGETS;
pub const STENCIL: usize = DEPTH + 1;

/// All that a pipeline knows of its targets.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Shape {
    /// For each part, its Vulkan format, or 0 where it is absent.
    formats: [i32; PARTS],
    pub samples: u32,
}

/// A bit for each part that has a target.
#[inline]
pub fn part_bits(targets: &Targets) -> u16 {
    let mut bits = 0;
    for (part, target) in targets.colors.iter().enumerate() {
        bits |= u16::from(target.texture.is_some()) << part;
    }
    if targets.depth_stencil.texture.is_some() {
        bits |= aspect_bits(targets.depth_stencil.format.aspects());
    }
    bits
}

/// The bits of the depth and stencil parts among `aspects`.
#[inline]
pub fn aspect_bits(aspects: Aspects) -> u16 {
    u16::from(aspects.contains(Aspects::DEPTH)) << DEPTH | u16::from(aspects.contains(Aspects::STENCIL)) << STENCIL
}

/// The target of each part, where it has one.
#[inline]
pub fn parts(targets: &Targets) -> impl Iterator<Item = (usize, &Target)> {
    parts_among(targets, part_bits(targets))
}

/// The target of each part that has a bit.
#[inline]
pub fn parts_among(targets: &Targets, mut bits: u16) -> impl Iterator<Item = (usize, &Target)> {
    std::iter::from_fn(move || {
        let part = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some((part, targets.colors.get(part).unwrap_or(&targets.depth_stencil)))
    })
}

impl Shape {
    pub fn of(targets: &Targets) -> Self {
        let mut shape = Self { formats: [0; PARTS], samples: targets.samples.max(1) };
        for (part, target) in parts(targets) {
            shape.formats[part] = convert::format(target.format).as_raw();
        }
        shape
    }

    pub fn format(&self, part: usize) -> vk::Format {
        vk::Format::from_raw(self.formats[part])
    }

    pub fn has(&self, part: usize) -> bool {
        self.formats[part] != 0
    }

    /// One more than the last colour target's location.
    pub fn color_count(&self) -> usize {
        (0..MAX_COLOR_TARGETS).rfind(|&part| self.has(part)).map_or(0, |last| last + 1)
    }

    /// The part that stands for each image, in the order of a pass object's attachments.
    pub fn attachments(&self) -> impl Iterator<Item = usize> {
        (0..PARTS).filter(|&part| self.has(part) && !(part == STENCIL && self.has(DEPTH)))
    }
}

/// What happens to each part at the ends of a pass, as a bit for each part.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Operations {
    pub cleared: u16,
    pub not_loaded: u16,
    pub not_stored: u16,
    /// Those that nothing has written to. Only Vulkan 1.3 can keep one without storing it.
    pub unchanged: u16,
    /// Those of them that nothing has tested against either, if the device can keep one without loading it.
    pub unread: u16,
}

impl Operations {
    /// Notes that the pass writes to these parts.
    #[inline]
    pub fn write(&mut self, parts: u16) {
        self.unchanged &= !parts;
        self.unread &= !parts;
    }

    pub fn load(self, part: usize) -> vk::AttachmentLoadOp {
        match (self.cleared >> part & 1, self.not_loaded >> part & 1, self.unread >> part & 1) {
            (0, 0, 0) => vk::AttachmentLoadOp::LOAD,
            (0, _, 0) => vk::AttachmentLoadOp::DONT_CARE,
            (0, _, _) => vk::AttachmentLoadOp::NONE_EXT,
            _ => vk::AttachmentLoadOp::CLEAR,
        }
    }

    pub fn store(self, part: usize) -> vk::AttachmentStoreOp {
        match (self.not_stored >> part & 1, self.unchanged >> part & 1) {
            (0, 0) => vk::AttachmentStoreOp::STORE,
            (0, _) => vk::AttachmentStoreOp::NONE,
            _ => vk::AttachmentStoreOp::DONT_CARE,
        }
    }
}

#[derive(Default)]
pub struct RenderPasses(FxHashMap<(Shape, Operations), Owned<vk::RenderPass>>);

impl RenderPasses {
    /// It lives as long as `self`. Passes of one shape are compatible whatever their operations.
    pub fn get(&mut self, gpu: &Arc<Gpu>, shape: &Shape, operations: Operations) -> Result<vk::RenderPass> {
        if let Some(pass) = self.0.get(&(*shape, operations)) {
            return Ok(pass.raw);
        }
        let layout = vk::ImageLayout::GENERAL;
        let mut references = [vk::AttachmentReference { attachment: vk::ATTACHMENT_UNUSED, layout }; DEPTH + 1];
        let mut attachments = SmallVec::<[_; PARTS]>::new();
        for part in shape.attachments() {
            references[part.min(DEPTH)].attachment = attachments.len() as u32;
            attachments.push(vk::AttachmentDescription {
                flags: Default::default(),
                format: shape.format(part),
                samples: vk::SampleCountFlags::from_raw(shape.samples),
                load_op: operations.load(part),
                store_op: operations.store(part),
                stencil_load_op: operations.load(STENCIL),
                stencil_store_op: operations.store(STENCIL),
                initial_layout: layout,
                final_layout: layout,
            });
        }
        let mut subpass = vk::SubpassDescription::default().color_attachments(&references[..shape.color_count()]);
        if shape.has(DEPTH) || shape.has(STENCIL) {
            subpass = subpass.depth_stencil_attachment(&references[DEPTH]);
        }
        let subpasses = [subpass];
        let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        // SAFETY: the description borrows what it points to.
        let pass = gpu.own("making a render pass", |device| unsafe { device.create_render_pass(&info, None) })?;
        Ok(self.0.entry((*shape, operations)).or_insert(pass).raw)
    }
}
