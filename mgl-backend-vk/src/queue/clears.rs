//! Clears: load operations where possible, and commands inside the pass otherwise.
//!
//! Programs often clear several framebuffers before they draw to any. A pass that has only cleared is therefore not
//! recorded when another begins. Its clears wait, each to become the load operation of the next pass on its image,
//! and are carried out by themselves only if the image is used in another way first.

use ash::vk;
use mgl_hal::{Aspects, Changed, Clear, Result, Targets, Texture, TextureRegion};

use super::Queue;
use super::commands::{Command, Span};
use super::pass::{aspect, region};
use crate::convert;
use crate::render_pass::{self, DEPTH, PARTS, STENCIL};

const COLOR_BITS: u16 = (1 << DEPTH) - 1;
/// Every transfer searches the list.
const MOST_WAITING_CLEARS: usize = 64;

/// A clear of one aspect of whole layers, in the texture's own format.
#[derive(Clone, Copy)]
pub struct WaitingClear {
    region: TextureRegion,
    image: vk::Image,
    value: vk::ClearValue,
}

fn value(clear: &Clear, part: usize) -> vk::ClearValue {
    match part {
        DEPTH | STENCIL => {
            vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: clear.depth, stencil: clear.stencil } }
        }
        _ => vk::ClearValue { color: vk::ClearColorValue { uint32: clear.colors[part] } },
    }
}

/// The one value that a pass object takes for both depth and stencil.
pub fn depth_stencil_value(values: &[vk::ClearValue; PARTS]) -> vk::ClearValue {
    // SAFETY: every bit pattern is a depth and a stencil value.
    let (depth, stencil) = unsafe { (values[DEPTH].depth_stencil.depth, values[STENCIL].depth_stencil.stencil) };
    vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil } }
}

impl Queue {
    pub(super) fn clear_targets(&mut self, clear: &Clear) -> Result<()> {
        let targets = &clear.targets;
        let is_whole = clear.rect == super::pass::area(targets);
        let parts = render_pass::part_bits(targets)
            & (clear.color_mask as u16 & COLOR_BITS | render_pass::aspect_bits(clear.aspects));
        let cleared = || render_pass::parts_among(targets, parts);
        self.submit_if_full()?;
        if is_whole {
            for region in cleared().filter_map(|(_, target)| region(targets, target, clear.aspects | Aspects::COLOR)) {
                self.resources.texture(region.texture, Some(&region))?;
            }
        }
        // Its draws may sample what is about to be cleared.
        if self.pass.has_loop {
            self.end_pass()?;
        }
        self.enter_pass(targets)?;
        self.dirty |= Changed::TARGETS;
        self.pass.operations.not_stored &= !parts;
        self.pass.operations.write(parts);
        if is_whole && !self.pass.has_drawn {
            self.pass.operations.cleared |= parts;
            cleared().for_each(|(part, _)| self.pass.clear_values[part] = value(clear, part));
        } else if parts != 0 {
            self.suspend_scopes();
            let aspects = cleared().map(|(part, _)| aspect(part)).collect::<Aspects>() - Aspects::COLOR;
            let colors = cleared().filter(|&(part, _)| part < DEPTH).map(|(part, _)| (part, Aspects::COLOR));
            let clears = colors.chain((!aspects.is_empty()).then_some((DEPTH, aspects))).map(|(part, aspects)| {
                vk::ClearAttachment {
                    aspect_mask: convert::aspects(aspects),
                    color_attachment: (part % DEPTH) as u32,
                    clear_value: value(clear, part),
                }
            });
            let span = Span::append(&mut self.pass.list.arguments.clears, clears);
            self.pass.list.push(Command::Clear(span, convert::rect(clear.rect)));
            self.pass.has_drawn = true;
        }
        Ok(())
    }

    /// Drops the open pass if it has done nothing that cannot wait.
    pub(super) fn postpone_clears(&mut self) {
        let (pass, already) = (&self.pass, self.waiting_clears.len());
        if !self.resources.hazards.in_pass() || pass.list.work() != 0 || already + PARTS > MOST_WAITING_CLEARS {
            return;
        }
        for (part, target) in render_pass::parts_among(&pass.targets, pass.operations.cleared) {
            let waiting = region(&pass.targets, target, aspect(part)).and_then(|region| {
                let texture = self.resources.image(region.texture).ok()?;
                let is_whole = texture.level_size(region.level)[..2] == region.size[..2] && !texture.is_volume();
                let clear = WaitingClear { region, image: texture.image, value: pass.clear_values[part] };
                (is_whole && texture.desc.format == target.format).then_some(clear)
            });
            match waiting {
                Some(clear) => self.waiting_clears.push(clear),
                None => return self.waiting_clears.truncate(already),
            }
        }
        self.resources.hazards.drop_pass();
        self.dirty = super::draw::EVERYTHING;
    }

    /// Turns the clears that wait for a new pass's targets into its load operations.
    pub(super) fn take_waiting_clears(&mut self, targets: &Targets) -> Result<()> {
        if self.waiting_clears.is_empty() {
            return Ok(());
        }
        for (part, target) in render_pass::parts(targets) {
            let wanted = region(targets, target, aspect(part));
            let Some(index) = self.waiting_clears.iter().position(|clear| Some(clear.region) == wanted) else {
                continue;
            };
            if self.resources.image(self.waiting_clears[index].region.texture)?.desc.format == target.format {
                self.pass.clear_values[part] = self.waiting_clears.remove(index).value;
                self.pass.operations.cleared |= 1 << part;
                self.pass.operations.write(1 << part);
            }
        }
        // Any other clear of these textures may overlap what the pass writes.
        self.carry_out_clears(|_, texture| {
            render_pass::parts(targets).any(|(_, target)| target.texture == Some(texture))
        })
    }

    pub(super) fn forget_clears_of_destroyed(&mut self) {
        self.waiting_clears.retain(|clear| self.resources.textures.cached(clear.region.texture).is_some());
    }

    /// Records the waiting clears of the textures that are `due`, in front of the open pass.
    pub(super) fn carry_out_clears(
        &mut self,
        due: impl Fn(&mut super::resources::Resources, Texture) -> bool,
    ) -> Result<()> {
        if !self.waiting_clears.iter().any(|clear| due(&mut self.resources, clear.region.texture)) {
            return Ok(());
        }
        let commands = self.commands()?;
        let (gpu, layout, all) = (&self.gpu, vk::ImageLayout::GENERAL, vk::PipelineStageFlags::ALL_COMMANDS);
        let mut last = None;
        // SAFETY: the open pass is not in the command buffer yet, and the queue keeps the images.
        unsafe {
            for clear in self.waiting_clears.extract_if(.., |clear| due(&mut self.resources, clear.region.texture)) {
                let TextureRegion { level, aspects, origin, size, .. } = clear.region;
                let range = [vk::ImageSubresourceRange {
                    aspect_mask: convert::aspects(aspects),
                    base_mip_level: level,
                    level_count: 1,
                    base_array_layer: origin[2],
                    layer_count: size[2],
                }];
                // Depth and stencil may share their bytes.
                if last.replace(clear.image).is_none_or(|last| last == clear.image) {
                    gpu.barrier(commands, all);
                }
                match aspects {
                    Aspects::COLOR => {
                        gpu.raw.cmd_clear_color_image(commands, clear.image, layout, &clear.value.color, &range)
                    }
                    _ => gpu.raw.cmd_clear_depth_stencil_image(
                        commands,
                        clear.image,
                        layout,
                        &clear.value.depth_stencil,
                        &range,
                    ),
                }
            }
            gpu.barrier(commands, all);
        }
        self.resources.hazards.barrier();
        Ok(())
    }
}
