//! The open pass: its start, and its end, when it is recorded.

use ash::vk;
use mgl_hal::{Aspects, Barriers, Changed, Features, Rect, Result, Target, Targets, TextureRegion};
use smallvec::SmallVec;

use super::Queue;
use super::bindings::Bound;
use super::clears::depth_stencil_value;
use super::commands::CommandList;
use super::draw::EVERYTHING;
use super::framebuffers::Attachments;
use super::hazards::{PassUse, Wait};
use super::recorder::Recorder;
use super::replay::Replay;
use crate::convert;
use crate::render_pass::{self, DEPTH, Operations, PARTS, STENCIL};

const FRAGMENT_STAGES: vk::PipelineStageFlags = vk::PipelineStageFlags::from_raw(
    vk::PipelineStageFlags::EARLY_FRAGMENT_TESTS.as_raw()
        | vk::PipelineStageFlags::FRAGMENT_SHADER.as_raw()
        | vk::PipelineStageFlags::LATE_FRAGMENT_TESTS.as_raw()
        | vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT.as_raw(),
);

#[derive(Default)]
pub struct Pass {
    pub list: CommandList,
    pub targets: Targets,
    pub attachments: Attachments,
    pub operations: Operations,
    pub clear_values: [vk::ClearValue; PARTS],
    /// Whether a command in the list has written to the targets.
    pub has_drawn: bool,
    /// Whether its shaders store.
    pub stores: bool,
    /// Whether it reads what it writes, which no new pass could have avoided.
    pub has_loop: bool,
    pub has_timestamp: bool,
}

impl Pass {
    /// Whether a new pass would have anything to wait for.
    pub fn has_work(&self) -> bool {
        self.has_drawn || self.operations.cleared != 0
    }
}

pub fn area(targets: &Targets) -> Rect {
    Rect { x: 0, y: 0, width: targets.width, height: targets.height }
}

pub fn aspect(part: usize) -> Aspects {
    match part {
        DEPTH => Aspects::DEPTH,
        STENCIL => Aspects::STENCIL,
        _ => Aspects::COLOR,
    }
}

/// What a pass covers of one target.
pub fn region(targets: &Targets, target: &Target, aspects: Aspects) -> Option<TextureRegion> {
    let (origin, size) = ([0, 0, target.first_layer], [targets.width, targets.height, targets.layers]);
    Some(TextureRegion { texture: target.texture?, level: target.level, aspects, origin, size })
}

/// Both are taken to be whole layers.
fn covers(outer: &TextureRegion, inner: &TextureRegion) -> bool {
    (outer.texture, outer.level) == (inner.texture, inner.level)
        && outer.aspects.contains(inner.aspects)
        && outer.origin[2] <= inner.origin[2]
        && outer.origin[2] + outer.size[2] >= inner.origin[2] + inner.size[2]
}

/// A bit for each part that lies in `outer`.
fn parts_within(targets: &Targets, outer: &TextureRegion) -> u16 {
    let within = |&(part, target): &(usize, &Target)| {
        region(targets, target, aspect(part)).is_some_and(|inner| covers(outer, &inner))
    };
    render_pass::parts(targets).filter(within).fold(0, |parts, (part, _)| parts | 1 << part)
}

impl Queue {
    /// Whether the open pass can take commands for these targets, by masking any others that it has. Shader packs
    /// draw to parts of one G-buffer in turn.
    fn pass_serves(&self, targets: &Targets) -> bool {
        let open = &self.pass.targets;
        let size = |targets: &Targets| (targets.width, targets.height, targets.layers, targets.samples);
        let has = |open: &Target, wanted: &Target| wanted.texture.is_none() || wanted == open;
        open == targets
            || self.pass.has_work()
                && !self.pass.has_loop
                && size(open) == size(targets)
                && render_pass::part_bits(targets) != 0
                && has(&open.depth_stencil, &targets.depth_stencil)
                && open.colors.iter().zip(&targets.colors).all(|(open, wanted)| has(open, wanted))
                && (open.colors == targets.colors || self.gpu.has(Features::INDEPENDENT_BLEND))
    }

    /// Keeps the open pass if it serves these targets, and starts another otherwise.
    pub(super) fn enter_pass(&mut self, targets: &Targets) -> Result<()> {
        if self.resources.hazards.in_pass() && self.pass_serves(targets) {
            return Ok(());
        }
        if self.most_work != self.gpu.tuning.pass_work && self.pass.targets != *targets {
            self.most_work = self.gpu.tuning.pass_work;
        }
        self.postpone_clears();
        self.end_pass()?;
        self.submit_if_full()?;
        self.batch()?;
        let attachments = self.framebuffers.get(&self.resources.shared, targets, &mut self.garbage)?;
        let mut operations = Operations::default();
        if self.gpu.has(Features::DYNAMIC_RENDERING) {
            operations.unchanged = 1 << DEPTH | 1 << STENCIL;
            operations.unread = if self.gpu.skips_loads { operations.unchanged } else { 0 };
        }
        let images = render_pass::part_bits(targets) & !(1 << STENCIL) | 1 << DEPTH;
        let textures = || render_pass::parts_among(targets, images).filter_map(|(_, target)| target.texture);
        for texture in textures() {
            let (entry, _) = self.resources.texture(texture, None)?;
            let discarded = entry.local.discarded.filter(|_| !entry.shared.is_shared() || entry.shared.is_borrowed());
            operations.not_loaded |= discarded.map_or(0, |discarded| parts_within(targets, &discarded));
        }
        let pass = &mut self.pass;
        (pass.targets, pass.attachments, pass.operations) = (*targets, attachments, operations);
        (pass.has_drawn, pass.stores, pass.has_loop, pass.has_timestamp) = Default::default();
        self.take_waiting_clears(targets)?;
        self.bound = Bound::default();
        self.resources.hazards.open_pass();
        textures().try_for_each(|texture| self.resources.bind_texture(texture, PassUse::Output, Wait::Fragments))?;
        // Several layers of one texture are no conflict.
        self.resources.hazards.conflict = false;
        Ok(())
    }

    pub(super) fn end_pass(&mut self) -> Result<()> {
        if !self.resources.hazards.in_pass() {
            return Ok(());
        }
        self.suspend_scopes();
        self.dirty = EVERYTHING;
        self.recorded += self.pass.list.work();
        let cleared = self.carry_out_clears(|resources, texture| {
            resources.texture(texture, None).map_or(true, |(entry, hazards)| entry.local.access.last() == hazards.pass)
        });
        let wait = self.resources.hazards.close_pass();
        let outcome = self.record_pass(wait).and(cleared);
        let outcome = self.filled(outcome);
        self.pass.list.clear();
        if self.pass.operations.not_stored != 0 {
            let targets = self.pass.targets;
            for (part, target) in render_pass::parts_among(&targets, self.pass.operations.not_stored) {
                // A target that was destroyed meanwhile has nothing to remember.
                let _ = region(&targets, target, aspect(part)).map(|region| self.discard(&region));
            }
        }
        outcome
    }

    fn record_pass(&mut self, wait: Wait) -> Result<()> {
        let commands = self.commands()?;
        let (gpu, pass) = (&self.gpu, &mut self.pass);
        let Attachments { shape, colors, views, framebuffer, .. } = pass.attachments;
        let (operations, area, layers) = (pass.operations, convert::rect(area(&pass.targets)), pass.targets.layers);
        self.counters.passes += 1;
        for part in shape.attachments() {
            let parts = if part == DEPTH && shape.has(STENCIL) { 0b11 << DEPTH } else { 1 << part };
            self.counters.loads +=
                u64::from((operations.cleared | operations.not_loaded | operations.unread) & parts != parts);
            self.counters.stores += u64::from((operations.not_stored | operations.unchanged) & parts != parts);
        }
        // SAFETY: the list was built for these targets, and the queue keeps all that it names.
        unsafe {
            match wait {
                Wait::Nothing => {}
                Wait::Fragments => gpu.barrier(commands, FRAGMENT_STAGES),
                Wait::Everything => gpu.barrier(commands, vk::PipelineStageFlags::ALL_COMMANDS),
            }
            if framebuffer == vk::Framebuffer::null() {
                let mut parts = [vk::RenderingAttachmentInfo::default(); PARTS];
                for (part, _) in render_pass::parts(&pass.targets) {
                    parts[part] = vk::RenderingAttachmentInfo::default()
                        .image_view(views[part])
                        .image_layout(vk::ImageLayout::GENERAL)
                        .load_op(operations.load(part))
                        .store_op(operations.store(part))
                        .clear_value(pass.clear_values[part]);
                }
                let mut info = vk::RenderingInfo::default()
                    .render_area(area)
                    .layer_count(layers)
                    .color_attachments(&parts[..colors]);
                if shape.has(DEPTH) {
                    info = info.depth_attachment(&parts[DEPTH]);
                }
                if shape.has(STENCIL) {
                    info = info.stencil_attachment(&parts[STENCIL]);
                }
                gpu.raw.cmd_begin_rendering(commands, &info);
            } else {
                let values: SmallVec<[_; PARTS]> =
                    shape
                        .attachments()
                        .map(|part| {
                            if part < DEPTH { pass.clear_values[part] } else { depth_stencil_value(&pass.clear_values) }
                        })
                        .collect();
                let info = vk::RenderPassBeginInfo::default()
                    .render_pass(self.resources.shared.render_passes.lock().get(gpu, &shape, operations)?)
                    .framebuffer(framebuffer)
                    .render_area(area)
                    .clear_values(&values);
                gpu.raw.cmd_begin_render_pass(commands, &info, vk::SubpassContents::INLINE);
            }
            pass.list.finish();
            let mut room = |size| self.uploads.take(&mut self.resources, size).ok();
            let recorder = Recorder::new(gpu, commands);
            Replay::new(recorder, &pass.list, layers, &mut room).record();
            match framebuffer == vk::Framebuffer::null() {
                true => gpu.raw.cmd_end_rendering(commands),
                false => gpu.raw.cmd_end_render_pass(commands),
            }
        }
        Ok(())
    }

    /// Spares the open pass the store of a region, or a later pass its load.
    pub(super) fn discard(&mut self, region: &TextureRegion) -> Result<()> {
        let (entry, hazards) = self.resources.texture(region.texture, None)?;
        if entry.local.access.written == hazards.pass {
            self.pass.operations.not_stored |= parts_within(&self.pass.targets, region);
            self.dirty |= Changed::TARGETS;
        } else {
            let same_place = |earlier: &TextureRegion| TextureRegion { aspects: region.aspects, ..*earlier } == *region;
            let earlier = entry.local.discarded.filter(same_place).map(|earlier| earlier.aspects);
            entry.local.discarded =
                Some(TextureRegion { aspects: region.aspects | earlier.unwrap_or_default(), ..*region });
        }
        Ok(())
    }

    /// Everything but a pass's own stores and loops is ordered without being asked for.
    pub(super) fn order(&mut self, barriers: Barriers) -> Result<()> {
        let after_stores = self.pass.stores && !(barriers - Barriers::FEEDBACK_LOOP).is_empty();
        let after_loop = self.pass.has_loop && barriers.contains(Barriers::FEEDBACK_LOOP);
        if after_stores || after_loop { self.end_pass() } else { Ok(()) }
    }
}
