//! The constants of a draw: the programs' default blocks, then the hidden values.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use mgl_hal::{Changed, Encoding};
use mgl_state::program::ScalarType;
use mgl_transpile::Hidden;
use wide::u32x4;

use crate::context::Dirty;
use crate::program::Executable;
use crate::{ClampTarget, Context};

/// The range that any other widens by taking the lower start and the higher end.
pub(super) const NO_WORDS: Range<u32> = Range { start: u32::MAX, end: 0 };

/// The executable whose default block the constants start with, if it is all that the last draw ran. `glUniform*` then
/// writes to both, and nothing is dirty.
#[derive(Default)]
pub(crate) struct Mirror {
    in_use: Option<Arc<Executable>>,
    /// Where it is while another program, or none, is in use.
    set_aside: Option<Arc<Executable>>,
}

fn is_of_texture(hidden: Hidden) -> bool {
    use Hidden::*;
    matches!(
        hidden,
        LodBias(_) | BorderColor(_) | TextureLevels(_) | TextureSamples(_) | LodRange(_) | BufferTextureSize(_)
    )
}

/// Compares from the end, since a matrix's last column is the one that moves.
#[inline(always)]
fn differ(old: &[u32], new: &[u32]) -> bool {
    let ((old_fours, old_rest), (new_fours, new_rest)) = (old.as_chunks::<4>(), new.as_chunks::<4>());
    old_fours.iter().zip(new_fours).rev().any(|(&old, &new)| u32x4::from(old) != u32x4::from(new))
        || old_rest.iter().zip(new_rest).fold(0, |bits, (old, new)| bits | (old ^ new)) != 0
}

/// Copies as many words as both have. The compiler neither vectorises nor unrolls a plain loop over atomics.
fn load(words: &mut [u32], cells: &[AtomicU32]) {
    const UNROLLED: usize = 32;
    let len = words.len().min(cells.len());
    let ((word_runs, last_words), (cell_runs, last_cells)) =
        (words[..len].as_chunks_mut::<UNROLLED>(), cells[..len].as_chunks::<UNROLLED>());
    let copy = |words: &mut [u32], cells: &[AtomicU32]| {
        words.iter_mut().zip(cells).for_each(|(word, cell)| *word = cell.load(Relaxed));
    };
    word_runs.iter_mut().zip(cell_runs).for_each(|(words, cells)| copy(words, cells));
    copy(last_words, last_cells);
}

impl Context {
    /// Has the next draw take up these words of a default block. Those of a program that is not in use do no harm.
    #[inline(always)]
    pub(crate) fn note_stale_words(&mut self, words: Range<u32>) {
        self.dirty |= Dirty::UNIFORMS;
        let stale = &mut self.draw.stale_words;
        *stale = stale.start.min(words.start)..stale.end.max(words.end);
    }

    /// Stores one element of a uniform that has this type and no gaps, and tells whether it has.
    #[inline(always)]
    pub(crate) fn store_uniform(&mut self, location: i32, ty: (ScalarType, u8, u8), words: &[u32]) -> bool {
        let Some(executable) = &self.draw.mirror.in_use else {
            let target = self.programs.uniform_target.as_ref();
            let first = target.and_then(|executable| executable.values.store_element(location, ty, words));
            return first.map(|first| self.note_stale_words(first..first.wrapping_add(words.len() as u32))).is_some();
        };
        let Some(first) = executable.values.store_element(location, ty, words) else { return false };
        let Some(place) = self.draw.constants.get_mut(first as usize..first as usize + words.len()) else {
            return false;
        };
        if differ(place, words) {
            place.copy_from_slice(words);
            self.draw.changed |= Changed::CONSTANTS;
        }
        true
    }

    /// Notes that `glUseProgram` has chosen a program. Games unbind theirs after each draw, and bind it again.
    #[inline]
    pub(crate) fn follow_used_program(&mut self) {
        let mirror = &mut self.draw.mirror;
        let mirrored = mirror.in_use.take().or_else(|| mirror.set_aside.take());
        let is_back =
            mirrored.as_ref().zip(self.programs.uniform_target.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
        // Binding a program is what shows another context's changes to its uniforms.
        let is_same = is_back && !self.share.is_shared();
        *(if is_same { &mut mirror.in_use } else { &mut mirror.set_aside }) = mirrored;
        self.dirty.set(Dirty::USED_PROGRAM, !is_same);
    }

    #[inline]
    pub(super) fn refresh_constants(&mut self, dirty: Dirty) {
        if dirty.contains(Dirty::PROGRAM) {
            self.load_default_blocks();
        } else if dirty.contains(Dirty::UNIFORMS) {
            self.follow_stale_words();
        }
        let has_hidden = self.draw.variant.as_ref().is_some_and(|variant| !variant.code.constants.hidden.is_empty());
        if has_hidden && dirty != Dirty::UNIFORMS {
            self.refresh_hidden_values();
        }
    }

    #[inline(never)]
    fn load_default_blocks(&mut self) {
        let draw = &mut self.draw;
        let (Some(stages), Some(variant)) = (&draw.stages, &draw.variant) else { return };
        let layout = &variant.code.constants;
        // They may be longer than the program's, and so are not cleared again at each change.
        draw.constants.resize(draw.constants.len().max(layout.words as usize), 0);
        let is_alone = self.programs.current.is_some() && matches!(self.programs.substitutes, [None, None]);
        let leads = |target: &&Arc<Executable>| {
            is_alone && (matches!(layout.programs[..], [(_, 0)]) || target.values.words().is_empty())
        };
        draw.mirror = Mirror { in_use: self.programs.uniform_target.as_ref().filter(leads).cloned(), set_aside: None };
        draw.textures.are_in_constants = layout.hidden.iter().any(|hidden| is_of_texture(hidden.0));
        for &(stage, start) in &layout.programs {
            load(draw.constants.get_mut(start as usize..).unwrap_or_default(), stages.of(stage).values.words());
        }
        draw.stale_words = NO_WORDS;
        draw.changed |= Changed::CONSTANTS;
    }

    #[inline(never)]
    fn follow_stale_words(&mut self) {
        let draw = &mut self.draw;
        let (Some(stages), Some(variant)) = (&draw.stages, &draw.variant) else { return };
        let stale = std::mem::replace(&mut draw.stale_words, NO_WORDS);
        for &(stage, start) in &variant.code.constants.programs {
            let values = &stages.of(stage).values;
            let end = (stale.end as usize).min(values.words().len());
            let (first, start) = (stale.start as usize, start as usize);
            let words = draw.constants.get_mut(start.saturating_add(first)..start + end);
            if words.is_some_and(|words| values.copy_words(first, words)) {
                draw.changed |= Changed::CONSTANTS;
            }
        }
    }

    #[inline(never)]
    fn refresh_hidden_values(&mut self) {
        let mut constants = std::mem::take(&mut self.draw.constants);
        let mut changed = false;
        for &(hidden, start) in self.draw.variant.iter().flat_map(|variant| &variant.code.constants.hidden) {
            self.hidden_value(hidden, &mut |words| {
                for (place, word) in constants.iter_mut().skip(start as usize).take(hidden.words() as usize).zip(words)
                {
                    changed |= std::mem::replace(place, *word) != *word;
                }
            });
        }
        self.draw.constants = constants;
        if changed {
            self.draw.changed |= Changed::CONSTANTS;
        }
    }

    /// Passes the words of a value to `store`, unless it is one that each draw sets.
    fn hidden_value(&self, hidden: Hidden, store: &mut dyn FnMut(&[u32])) {
        let (state, draw) = (&self.pipeline, &self.draw);
        let texture = |slot: u16| draw.textures.slots.get(usize::from(slot)).copied().unwrap_or_default().needs;
        let floats = |values: &[f32], store: &mut dyn FnMut(&[u32])| store(bytemuck::cast_slice(values));
        match hidden {
            Hidden::DepthRange => floats(&state.depth_ranges[draw.pass.viewport].map(|depth| depth as f32), store),
            Hidden::FirstDepthRange => floats(&state.depth_ranges[0].map(|depth| depth as f32), store),
            Hidden::NumSamples => store(&[draw.targets.samples.max(1)]),
            Hidden::Multisampling => store(&[self.multisampling().into()]),
            Hidden::FramebufferHeight => floats(&[draw.targets.size[1] as f32], store),
            Hidden::ViewportSize => floats(&state.viewports[draw.pass.viewport][2..], store),
            Hidden::LineWidth => floats(
                &[if self.multisampling() { state.line_width } else { state.line_width.round().max(1.0) }],
                store,
            ),
            Hidden::PolygonOffset => {
                let [factor, units, clamp] = state.polygon_offset;
                let bound = |applies, otherwise| if applies { clamp } else { otherwise };
                // Two steps of a 24-bit buffer, so that one unit survives the rounding of a float.
                let unit = 2f32.powi(-23);
                floats(&[factor, units * unit, bound(clamp < 0.0, f32::MIN), bound(clamp > 0.0, f32::MAX)], store)
            }
            Hidden::PointSize => floats(&[state.point_size], store),
            Hidden::EyeClipPlane(plane) => floats(&state.legacy.eye_clip_planes[usize::from(plane) % 8], store),
            Hidden::ClipSpaceClipPlane(plane) => {
                floats(&state.legacy.clip_space_clip_planes[usize::from(plane) % 8], store)
            }
            Hidden::AlphaReference => {
                let (reference, clamp) = (state.legacy.alpha_reference, state.clamp[ClampTarget::Fragment.index()]);
                let reference =
                    if clamp.applies(draw.targets.fixed_point) { reference.clamp(0.0, 1.0) } else { reference };
                let format = draw.targets.hal.colors[0].format;
                let greatest = match draw.targets.colors[0].map(|color| color.encoding) {
                    Some(Encoding::Unorm) if format.block_bytes() > format.channels() => u16::MAX,
                    Some(Encoding::Unorm | Encoding::Srgb) => u8::MAX.into(),
                    _ => 0,
                };
                floats(&[reference, greatest.into()], store);
            }
            Hidden::BlendColor => floats(&state.blend_color, store),
            Hidden::ShadedSample => store(&[draw.pass.sample.unwrap_or(0).into()]),
            Hidden::SamplePositions => {
                let samples = if self.multisampling() { draw.hal.targets.samples } else { 1 };
                let word = |index| u16::from_le_bytes(crate::emulate::sample_position(samples, index as u32)).into();
                store(&std::array::from_fn::<u32, 16, _>(word));
            }
            Hidden::PolygonStipple => store(&state.legacy.polygon_stipple),
            Hidden::TessLevelOuter => floats(&state.patch_outer_level, store),
            Hidden::TessLevelInner => floats(&state.patch_inner_level, store),
            Hidden::Subroutines(stage, _) => {
                draw.stages
                    .iter()
                    .for_each(|stages| store(&self.programs.subroutine_selection(stage, stages.of(stage))));
            }
            Hidden::LodBias(slot) => floats(&[texture(slot).lod_bias], store),
            Hidden::BorderColor(slot) => store(&texture(slot).border_color),
            Hidden::TextureLevels(slot) => store(&[texture(slot).levels]),
            Hidden::TextureSamples(slot) => store(&[texture(slot).samples]),
            Hidden::LodRange(slot) => floats(&texture(slot).lod_range, store),
            Hidden::BufferTextureSize(slot) => store(&[texture(slot).texels]),
            Hidden::BufferImageSize(slot) => {
                store(&[draw.images.get(usize::from(slot)).map_or(0, |image| image.texels)])
            }
            Hidden::CounterOffset(slot) => {
                store(&[draw.counter_offsets.get(usize::from(slot)).map_or(0, |&words| words.into())])
            }
            Hidden::BaseVertex
            | Hidden::BaseInstance
            | Hidden::DrawId
            | Hidden::Indexed
            | Hidden::VertexIdOffset
            | Hidden::Viewport => {}
        }
    }
}
