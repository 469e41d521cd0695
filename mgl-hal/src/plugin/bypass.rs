//! A layer that has no part in most draws.
//!
//! Passing a draw on is a second trip through the seam, with its stack frame and its guard against panics. So such a
//! layer's entry for draws is only a test, and then a jump to the entry behind it.

use super::DirectQueue;
use super::wire::{Argument, Failure, Wire};
use crate::traits::queue_table::{self, Layered};
use crate::{Draw, Queue, QueueLayer, Update};

/// A [`QueueLayer`] that is not called for the draws that it would pass on as they are. It is for mgl's own crates.
#[doc(hidden)]
pub trait Bypassed: QueueLayer {
    /// Whether [`QueueLayer::draw`] would do nothing but pass this draw on. It must not panic.
    fn lets_pass(&self, update: &Update<'_>, draw: &Draw<'_>) -> bool;

    /// As [`QueueLayer::wrap`].
    fn wrap_bypassed(self, inner: Box<dyn Queue>) -> Box<dyn Queue> {
        let inner = DirectQueue::from(inner);
        let (lost, can_draw) = (inner.0.lost.clone(), inner.0.table.draw.is_some());
        let mut outer = Box::new(Layered(self, inner)).into_remote();
        // Only the outer end sees the failure of a draw that has passed.
        outer.lost = lost;
        if can_draw {
            outer.table.draw = Some(pass_or_draw::<Self>);
        }
        Box::new(outer)
    }
}

unsafe extern "C" fn pass_or_draw<L: Bypassed>(this: *mut (), update: Wire, draw: Wire, out: *mut ()) -> Failure {
    // SAFETY: this stands in the table of that type for the entry that it ends with, so it has that entry's arguments.
    // It is put there only if the inner queue has an entry too, which takes the same.
    unsafe {
        let Layered(layer, inner) = &**this.cast::<Box<Layered<L, DirectQueue>>>();
        if layer.lets_pass(Argument::unpack(update), Argument::unpack(draw)) {
            return inner.0.table.draw.unwrap_unchecked()(inner.0.object.this, update, draw, out);
        }
        draw_in_layer::<L>(this, update, draw, out)
    }
}

/// Apart, so that a draw which passes needs no stack frame.
#[inline(never)]
unsafe extern "C" fn draw_in_layer<L: Bypassed>(this: *mut (), update: Wire, draw: Wire, out: *mut ()) -> Failure {
    // SAFETY: the arguments are those of this entry.
    unsafe { queue_table::draw::<Layered<L, DirectQueue>>(this, update, draw, out) }
}
