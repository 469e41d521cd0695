//! Patches through the control stage, the tessellator and the evaluation stage.
//!
//! The tessellator first counts each patch's vertices and primitives. The host reads those counts, and sends whole
//! patches on in batches, so that each vertex is shaded once.

use std::ops::Range;

use mgl_hal::{QueryKind, Result};

use super::jobs::Job;
use super::pipeline::{BATCH_VERTICES, List, Run};
use crate::plan::{Header, Tessellator};

/// The most vertices or primitives of one patch.
const MOST_EACH: u32 = 2 * 65 * 65;

/// The running sum of something that patches make, in the arena and on the host.
struct Sums {
    /// The job's arguments that are the same for all its work on these.
    arguments: [u32; 10],
    /// Before each patch, and after the last.
    before: Vec<u32>,
}

impl Sums {
    fn address(&self) -> u32 {
        self.arguments[9]
    }

    /// The number of the first that some patches make, and how many they make.
    fn of(&self, patches: &Range<usize>) -> (u32, u32) {
        let count = self.before[patches.end].wrapping_sub(self.before[patches.start]);
        (self.before[patches.start], count.min(MOST_EACH.saturating_mul(patches.len() as u32)))
    }
}

impl Run<'_> {
    /// `control` is the index of that stage's kernel.
    pub(super) fn tessellate(&mut self, control: usize, tessellator: Tessellator, mut list: List) -> Result<()> {
        let Tessellator { sides, spacing, clockwise, points } = tessellator;
        self.tally_list(&[QueryKind::ControlPatches], &mut list, 1)?;
        let (patches, patch_words) = self.kernel(control, list.bound, list.bound, &list.header())?;
        let corners = if points { 1 } else { sides.min(3) };
        let shape = [patches, patch_words, list.address, list.corners, list.total, sides, spacing, clockwise.into()];
        let [mut vertices, mut primitives] = [self.sums(shape, 1, list.bound)?, self.sums(shape, corners, list.bound)?];
        for sums in [&mut vertices, &mut primitives] {
            self.arena.read(sums.address(), &mut sums.before[1..])?;
        }
        let mut batch = 0..0;
        for end in 1..=list.bound as usize {
            batch.end = end;
            if vertices.of(&batch).1 >= BATCH_VERTICES || end == list.bound as usize {
                self.scoped(|run| run.evaluate(control + 1, &batch, &vertices, &primitives))?;
                batch.start = end;
            }
        }
        Ok(())
    }

    /// Counts each patch's primitives of so many corners. Its points are its vertices.
    fn sums(&mut self, shape: [u32; 8], corners: u32, patches: u32) -> Result<Sums> {
        let mut arguments = [corners; 10];
        arguments[..8].copy_from_slice(&shape);
        arguments[9] = self.arena.allocate(patches, 1)?;
        self.arena.job(Job::Tessellate, patches, None, &[&arguments[..], &[0, 0]].concat())?;
        arguments[9] = self.arena.scan(arguments[9], patches, false)?;
        Ok(Sums { arguments, before: vec![0; patches as usize + 1] })
    }

    fn evaluate(&mut self, kernel: usize, patches: &Range<usize>, vertices: &Sums, primitives: &Sums) -> Result<()> {
        let ((first_vertex, count), (first, bound)) = (vertices.of(patches), primitives.of(patches));
        let [patch_records, .., corners, _] = primitives.arguments;
        let (total, seeds) = (self.arena.table(&[bound])?, self.arena.allocate(count, 5)?);
        let address = self.arena.allocate(bound, corners + 1)?;
        self.arena.job(Job::Tessellate, count, None, &[&vertices.arguments[..], &[0, seeds, first_vertex]].concat())?;
        let listing = [address, 0, first, vertices.address(), first_vertex];
        self.arena.job(Job::Tessellate, bound, None, &[&primitives.arguments[..], &listing].concat())?;
        self.tally(&[QueryKind::EvaluationInvocations], count.into());
        let header = [(Header::Seeds, seeds), (Header::Input, patch_records)];
        let (records, record_words) = self.kernel(kernel, count, count, &header)?;
        self.after(kernel, List { address, corners, total, bound, is_exact: true, records, record_words })
    }
}
