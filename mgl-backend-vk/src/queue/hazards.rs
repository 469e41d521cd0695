//! Decides where barriers go, from two numbers for each resource.
//!
//! Commands carry *stamps* that grow in the order of execution. Those outside a pass share a stamp until the next
//! barrier. The open pass has a stamp far ahead, which leaves room for the commands that will be moved in front of it.
//! A barrier covers all memory, so it is enough to remember the last stamp that one has covered. The same stamps say
//! when the device has finished with a resource.

/// The stamp of the open pass while there is none. No resource ever has it.
const NO_PASS: u64 = u64::MAX;
/// More than the barriers that fit in one batch.
const ROOM_BEFORE_PASS: u64 = 1 << 24;
/// Bounds the search for overlaps.
const MOST_LISTED_WRITES: usize = 256;

/// The stamps of a resource's last read and write.
#[derive(Clone, Copy, Default)]
pub struct Access {
    pub read: u64,
    pub written: u64,
}

impl Access {
    #[inline]
    pub fn last(self) -> u64 {
        self.read.max(self.written)
    }

    /// The last access that must finish before a read or a write.
    #[inline]
    pub fn blocking(self, write: bool) -> u64 {
        if write { self.last() } else { self.written }
    }
}

/// How a pass uses a resource.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PassUse {
    Read,
    /// By a shader. Ordering stores among themselves is the application's job.
    Store,
    /// As a target or for transform feedback.
    Output,
}

/// Which of a pass's stages must wait for what came before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wait {
    #[default]
    Nothing,
    /// A tiler can shade this pass's vertices beside the last one's fragments.
    Fragments,
    Everything,
}

/// A box in one resource. A buffer's has one axis. The fourth axis tells resources and mip levels apart.
#[derive(Clone, Copy)]
pub struct Extent {
    start: [u32; 4],
    end: [u32; 4],
}

impl Extent {
    /// With no level it is in all.
    #[inline]
    pub fn new(resource: usize, level: Option<u32>, [x0, y0, z0]: [u32; 3], [x1, y1, z1]: [u32; 3]) -> Self {
        // Resources that come to share a number cost only a barrier.
        let first = (resource as u32 % (1 << 26)) * u32::BITS + level.unwrap_or(0);
        Self { start: [x0, y0, z0, first], end: [x1, y1, z1, first + level.map_or(u32::BITS, |_| 1)] }
    }

    #[inline]
    fn overlaps(&self, other: &Self) -> bool {
        (0..4).all(|axis| self.start[axis] < other.end[axis] && other.start[axis] < self.end[axis])
    }

    fn include(&mut self, other: &Self) {
        self.start = std::array::from_fn(|axis| self.start[axis].min(other.start[axis]));
        self.end = std::array::from_fn(|axis| self.end[axis].max(other.end[axis]));
    }
}

/// Boxes, in groups that a search can pass over whole.
#[derive(Default)]
struct Extents {
    all: Vec<Extent>,
    hulls: Vec<Extent>,
}

impl Extents {
    const GROUP: usize = 8;

    fn push(&mut self, extent: &Extent) {
        match self.hulls.get_mut(self.all.len() / Self::GROUP) {
            Some(hull) => hull.include(extent),
            None => self.hulls.push(*extent),
        }
        self.all.push(*extent);
    }

    fn overlap(&self, extent: &Extent) -> bool {
        for (index, hull) in self.hulls.iter().enumerate() {
            let mut group = self.all.iter().skip(index * Self::GROUP).take(Self::GROUP);
            if hull.overlaps(extent) && group.any(|earlier| earlier.overlaps(extent)) {
                return true;
            }
        }
        false
    }

    fn clear(&mut self) {
        self.all.clear();
        self.hulls.clear();
    }
}

pub struct Hazards {
    /// The stamp of the next command outside a pass.
    clock: u64,
    /// The stamp of the open pass.
    pub pass: u64,
    /// The last stamps that a barrier has ordered before all stages, and before the fragment stages.
    ordered: u64,
    ordered_for_fragments: u64,
    pass_wait: Wait,
    /// Whether something that was just bound depends on what the open pass has done so far.
    pub conflict: bool,
    /// Every write with the stamp `clock`, so that uploads to different parts of a resource need no barrier.
    writes: Extents,
    /// The last stamp given to the device, and the last that it has finished.
    pub submitted: u64,
    pub finished: u64,
    /// What was last used by this stamp has been idle for long.
    pub stale: u64,
}

impl Default for Hazards {
    fn default() -> Self {
        Self {
            clock: 1,
            pass: NO_PASS,
            ordered: 0,
            ordered_for_fragments: 0,
            pass_wait: Wait::Nothing,
            conflict: false,
            writes: Extents::default(),
            submitted: 0,
            finished: 0,
            stale: 0,
        }
    }
}

impl Hazards {
    #[inline]
    pub fn in_pass(&self) -> bool {
        self.pass != NO_PASS
    }

    /// A stamp in the batch that is being recorded.
    #[inline]
    pub fn now(&self) -> u64 {
        if self.in_pass() { self.pass } else { self.clock }
    }

    /// Whether every stage of later commands waits for this stamp.
    #[inline]
    pub fn is_ordered(&self, stamp: u64) -> bool {
        stamp <= self.ordered
    }

    /// Whether a command outside the pass needs a barrier before it.
    pub fn needs_barrier(&self, access: Access, extent: &Extent, write: bool) -> bool {
        if write && (access.read > self.ordered || self.writes.all.len() >= MOST_LISTED_WRITES) {
            return true;
        }
        match access.written == self.clock {
            true => self.writes.overlap(extent),
            false => access.written > self.ordered,
        }
    }

    /// Notes a command outside the pass.
    pub fn stamp(&mut self, access: &mut Access, extent: &Extent, write: bool) {
        if !write {
            access.read = access.read.max(self.clock);
            return;
        }
        if access.read == self.pass {
            // The pass will not look at a resource that it has seen.
            self.pass_wait = Wait::Everything;
        }
        access.written = self.clock;
        self.writes.push(extent);
    }

    /// Notes a full barrier outside the pass.
    pub fn barrier(&mut self) {
        (self.ordered, self.ordered_for_fragments) = (self.clock, self.clock);
        self.advance_to(self.clock + 1);
    }

    fn advance_to(&mut self, clock: u64) {
        self.clock = clock;
        self.writes.clear();
    }

    pub fn open_pass(&mut self) {
        self.pass = self.clock + ROOM_BEFORE_PASS;
        (self.pass_wait, self.conflict) = (Wait::Nothing, false);
    }

    /// Notes a use in the open pass, whose first stage is among those of `stages`.
    #[inline]
    pub fn use_in_pass(&mut self, access: &mut Access, usage: PassUse, stages: Wait) {
        let (read, written) = (access.read == self.pass, access.written == self.pass);
        self.conflict |= match usage {
            PassUse::Read => written && !read,
            PassUse::Store => written != read,
            PassUse::Output => written || read,
        };
        let blocking = access.blocking(usage != PassUse::Read);
        let ordered = if stages == Wait::Fragments { self.ordered_for_fragments } else { self.ordered };
        // A use in this very pass hides the stamp before it, so that counts as unordered too.
        if blocking > ordered {
            self.pass_wait = self.pass_wait.max(stages);
        }
        if usage != PassUse::Output {
            access.read = self.pass;
        }
        if usage != PassUse::Read {
            access.written = self.pass;
        }
    }

    /// Gives the barrier that must be recorded in front of the pass.
    pub fn close_pass(&mut self) -> Wait {
        if self.pass_wait >= Wait::Fragments {
            self.ordered_for_fragments = self.clock;
        }
        if self.pass_wait == Wait::Everything {
            self.ordered = self.clock;
        }
        let pass = std::mem::replace(&mut self.pass, NO_PASS);
        self.advance_to(pass + 1);
        self.pass_wait
    }

    /// Forgets a pass that will not be recorded.
    pub fn drop_pass(&mut self) {
        self.pass_wait = Wait::Nothing;
        self.close_pass();
    }

    /// Notes the full barrier that ends a batch, and gives the batch's last stamp.
    pub fn close_batch(&mut self) -> u64 {
        self.submitted = self.clock;
        self.barrier();
        self.submitted
    }
}
