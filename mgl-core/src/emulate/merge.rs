//! Blending and logic operations in the fragment stage: dual-source factors, formats that the device cannot blend, and
//! draw buffers that differ where it has one state for all.
//!
//! The shader reads the framebuffer through framebuffer fetch, or else from a copy. A copy does not show what the same
//! command has drawn, so a draw is then cut into primitives, with a new copy before each.

use mgl_hal::{self as hal, Changed, Encoding, Features, Format, FormatUses, Topology};
use mgl_state::program::ProgramFlags;
use mgl_transpile::{BlendEquation, BlendFactor, BlendOp, Clamp, Combine, Destination, Merge};

use super::submit::Command;
use crate::{Context, Result};

/// The most pixels that the copies of one draw take. Past that, primitives share a copy.
const MOST_COPIED_PIXELS: u64 = 1 << 26;

/// The bits in each channel of a target; none where logic operations do not apply.
fn channel_bits(format: Format) -> Option<[u8; 4]> {
    Some(match (format, format.encoding()) {
        (Format::R5G6B5Unorm, _) => [5, 6, 5, 8],
        (Format::Rgb5A1Unorm, _) => [5, 5, 5, 1],
        (Format::Rgb10A2Unorm | Format::Rgb10A2Uint, _) => [10, 10, 10, 2],
        (_, Encoding::Unorm | Encoding::Uint | Encoding::Sint) => {
            [(8 * format.block_bytes() / format.channels()) as u8; 4]
        }
        _ => return None,
    })
}

fn is_dual_source(target: &hal::TargetBlend) -> bool {
    let mut factors = [target.color, target.alpha].into_iter().flat_map(|part| [part.source, part.destination]);
    factors.any(|factor| factor as u8 >= hal::BlendFactor::Src1Color as u8)
}

fn in_shader(target: &hal::TargetBlend, encoding: Encoding) -> Combine {
    let [color, alpha] = [target.color, target.alpha].map(|part| BlendEquation {
        source: BlendFactor::ALL[part.source as usize],
        destination: BlendFactor::ALL[part.destination as usize],
        op: BlendOp::ALL[part.op as usize],
    });
    let clamp = match encoding {
        Encoding::Unorm | Encoding::Srgb => Clamp::Unsigned,
        Encoding::Snorm => Clamp::Signed,
        _ => Clamp::None,
    };
    Combine::Blend { color, alpha, clamp }
}

impl Context {
    /// Takes out of a blend state what the device cannot do, and returns that for the fragment stage.
    pub(crate) fn split_blending(&self, blend: &mut hal::Blend) -> Option<Box<Merge>> {
        let (capabilities, targets) = (&self.device.capabilities, &self.draw.targets);
        let lacks = |feature| !capabilities.has(feature);
        let written = || blend.targets.iter().filter(|target| target.write_mask != 0);
        let shared = lacks(Features::INDEPENDENT_BLEND).then(|| {
            let equations = |target: &hal::TargetBlend| (target.enabled, target.color, target.alpha);
            let differ = written().zip(written().skip(1)).any(|(a, b)| equations(a) != equations(b));
            (differ, written().fold(0, |all, target| all | target.write_mask))
        });
        let logic_op = blend.logic_op_enabled && lacks(Features::LOGIC_OP);
        blend.logic_op_enabled &= !logic_op;
        let cannot_blend = |index: usize| {
            let target = &blend.targets[index];
            target.enabled
                && (!capabilities.format(targets.hal.colors[index].format).uses.contains(FormatUses::BLEND)
                    || lacks(Features::DUAL_SOURCE_BLEND) && is_dual_source(target))
        };
        let unblendable = (0..targets.draw_buffer_count as usize).filter(|&index| cannot_blend(index));
        let mut moved = unblendable.fold(0u32, |mask, index| mask | 1 << index);
        if shared.is_none() && moved == 0 && !logic_op {
            return None;
        } else if shared.is_some_and(|(differ, _)| differ || moved != 0) {
            moved = u32::MAX;
        }

        let mut merge = Merge::default();
        for (index, (target, color)) in blend.targets.iter_mut().zip(&targets.colors).enumerate() {
            let Some(color) = color.filter(|_| target.write_mask != 0) else {
                *target = hal::TargetBlend::default();
                continue;
            };
            if let Some((_, all)) = shared {
                merge.kept[index] = all & color.channels & !std::mem::replace(&mut target.write_mask, all);
            }
            if logic_op {
                let bits = channel_bits(targets.hal.colors[index].format).filter(|_| color.encoding != Encoding::Float);
                merge.targets[index] = bits.map(|bits| Combine::Logic { table: blend.logic_op as u8, bits });
            } else if target.enabled && moved >> index & 1 != 0 {
                merge.targets[index] = Some(in_shader(target, color.encoding));
                *target = hal::TargetBlend { write_mask: target.write_mask, ..Default::default() };
            }
        }
        if merge.kept != [0; 8] {
            // The device would blend a kept channel with itself.
            for (index, target) in blend.targets.iter_mut().enumerate().filter(|(_, target)| target.enabled) {
                merge.targets[index] = targets.colors[index].map(|color| in_shader(target, color.encoding));
                *target = hal::TargetBlend { write_mask: target.write_mask, ..Default::default() };
            }
        }
        let is_needed = merge != Merge::default();
        merge.destination = match lacks(Features::FRAMEBUFFER_FETCH) {
            true => Destination::Copies { multisampled: targets.hal.samples > 1, layered: targets.layered },
            false => Destination::Fetch,
        };
        is_needed.then(|| Box::new(merge))
    }

    /// A bit for each colour target of which the fragment stage reads a copy.
    #[inline]
    pub(crate) fn copied_targets(&self) -> u8 {
        self.draw.variant.as_ref().map_or(0, |variant| variant.code.destination_copies)
    }

    /// The vertices in each primitive of a command that can be cut between any two.
    fn cut_length(&self, draw: &hal::Draw) -> Option<u32> {
        let is_whole = draw.instances > 1
            || draw.assembly.restart
            || self.summary().flags.contains(ProgramFlags::READS_PRIMITIVE_ID);
        Some(match draw.assembly.topology {
            _ if is_whole => return None,
            Topology::Points => 1,
            Topology::Lines => 2,
            Topology::Triangles => 3,
            Topology::LinesAdjacency => 4,
            Topology::TrianglesAdjacency => 6,
            Topology::Patches => self.pipeline.patch_vertices.max(1),
            _ => return None,
        })
    }

    #[inline]
    pub(super) fn submit_merged(&mut self, command: Command) -> Result<()> {
        if self.copied_targets() == 0 { self.submit_conditional(command) } else { self.submit_in_pieces(command) }
    }

    fn submit_in_pieces(&mut self, command: Command) -> Result<()> {
        let state = &self.draw.hal;
        let whole = hal::Rect { x: 0, y: 0, width: state.targets.width, height: state.targets.height };
        let scissor = state.scissors[0];
        let rect = if state.viewport_count == 1 && scissor.width * scissor.height > 0 { scissor } else { whole };
        let cut = match command {
            Command::Direct(draw) => self.cut_length(&draw).map(|length| (draw, length)),
            Command::Indirect(_) => None,
        };
        let primitives =
            cut.map(|(draw, length)| draw.ranges.iter().map(|range| u64::from(range.count / length)).sum());
        let most = (MOST_COPIED_PIXELS / (u64::from(rect.width) * u64::from(rect.height))).max(2);
        if primitives.is_none_or(|primitives: u64| primitives > most) || !self.rasterises_input() {
            self.debug_warning(
                "this device blends such a draw in the shader, from a copy of the framebuffer, so primitives of one \
                 draw that overlap may not see each other"
                    .into(),
            );
        }
        let Some((draw, length)) = cut else { return self.submit_after_copies(command, rect) };
        let step = (primitives.unwrap_or(0).div_ceil(most).max(1) * u64::from(length)).min(u32::MAX.into()) as u32;
        for range in draw.ranges.iter() {
            for done in (0..range.count).step_by(step as usize) {
                let piece = hal::DrawRange { first: range.first + done, count: step.min(range.count - done), ..*range };
                let ranges = std::slice::from_ref(&piece).into();
                self.submit_after_copies(Command::Direct(hal::Draw { ranges, ..draw }), rect)?;
            }
        }
        Ok(())
    }

    fn submit_after_copies(&mut self, command: Command, rect: hal::Rect) -> Result<()> {
        self.end_capture()?;
        let (copied, slots) =
            (self.copied_targets(), self.draw.variant.as_ref().map_or(0, |it| it.code.textures.len()));
        let indices = (0..hal::MAX_COLOR_TARGETS).filter(|index| copied >> index & 1 != 0);
        for (index, slot) in indices.zip(slots - copied.count_ones() as usize..) {
            self.draw.hal.textures[slot] = self.copy_of_color_target(index, rect)?;
        }
        self.draw.changed |= Changed::TEXTURES;
        self.submit_conditional(command)
    }
}
