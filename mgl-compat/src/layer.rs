//! The layer's state, and the path that every command takes.
//!
//! Three things make a context *busy*: a list is being recorded, a primitive is open, or vertices wait in the batch.
//! Any command, of this layer or of core, must then record itself, fail, or draw the batch first. That is one test of
//! one flag otherwise.

use crate::commands::{AccumBuffer, SavedAttributes, SavedClientAttributes};
use crate::fixed::Stages;
use crate::geometry::{Attribute, VertexRows};
use crate::list::{Calls, Node, Recording};
use crate::list_table::{ListTable, RecentLists};
use crate::software::{Probes, Reporter};
use crate::state::{Changes, Map, MapTarget, Matrices, Settings};
use mgl_core::raw::{ArrayElements, RowState};
use mgl_core::{Context, Primitive, Profile};
use mgl_state::{Result, require};
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// What the contexts of a share group have in common.
#[derive(Default)]
pub(crate) struct Shared {
    pub lists: Mutex<ListTable>,
    contexts_made: AtomicU32,
    /// The context whose values the built-in uniforms of the application's programs got last.
    pub builtins_writer: AtomicU32,
}

/// In place of a program stamp, which never gets so high.
pub(crate) const NOT_IDLE: u64 = u64::MAX;

/// All that the compatibility profile adds to one context.
pub struct LayerState {
    /// The program stamp at which the last draw needed nothing of the layer, if none of its state has changed since.
    pub(crate) idle_at: u64,
    /// Whether an edge flag was ever given, so that draws must look at the polygon mode.
    pub(crate) knows_edge_flags: bool,
    /// Whether the last draw was of a list's mesh, under state in which any mesh is its one whole draw.
    pub(crate) drew_plain_mesh: bool,
    pub(crate) changes: Changes,
    /// The primitive between `glBegin` and `glEnd`.
    pub(crate) open: Option<Primitive>,
    pub(crate) batch: VertexRows,
    /// Kept between draws, so that a steady frame allocates nothing.
    pub(crate) indices: Vec<u32>,
    pub(crate) element: ArrayElements,
    pub(crate) rows: RowState,
    pub(crate) recording: Option<Recording>,
    pub(crate) recent_lists: RecentLists,
    pub(crate) shared: Arc<Shared>,
    /// Tells it from the other contexts of its share group.
    pub(crate) number: u32,
    pub(crate) calls: Calls,
    pub(crate) settings: Settings,
    pub(crate) matrices: Matrices,
    pub(crate) stages: Stages,
    pub(crate) maps: Vec<Map>,
    pub(crate) reporter: Reporter,
    pub(crate) probes: Probes,
    pub(crate) accum: AccumBuffer,
    pub(crate) client_unit: u32,
    pub(crate) locked_vertices: Option<Range<u32>>,
    pub(crate) attribute_stack: Vec<SavedAttributes>,
    pub(crate) client_attribute_stack: Vec<SavedClientAttributes>,
}

impl LayerState {
    /// The state of a new context, which must have the compatibility profile.
    pub fn new(context: &mut Context) -> Result<Self> {
        require!(context.profile() == Profile::Compatibility, InvalidOperation, "the context has the core profile");
        let shared: Arc<Shared> = context.shared_layer_data();
        Ok(Self {
            idle_at: NOT_IDLE,
            knows_edge_flags: false,
            drew_plain_mesh: false,
            changes: Changes::all(),
            open: None,
            batch: VertexRows::default(),
            indices: Vec::new(),
            element: ArrayElements::default(),
            rows: RowState::default(),
            recording: None,
            recent_lists: RecentLists::default(),
            number: shared.contexts_made.fetch_add(1, Relaxed),
            shared,
            calls: Calls::default(),
            settings: Settings::default(),
            matrices: Matrices::default(),
            stages: Stages::default(),
            maps: MapTarget::ALL.iter().copied().map(Map::initial).collect(),
            reporter: Reporter::default(),
            probes: Probes::default(),
            accum: AccumBuffer::default(),
            client_unit: 0,
            locked_vertices: None,
            attribute_stack: Vec::new(),
            client_attribute_stack: Vec::new(),
        })
    }

    /// Whether commands are being recorded into a list.
    #[inline]
    pub fn is_recording(&self) -> bool {
        self.recording.is_some()
    }

    /// Has the next draw look at the layer's state, even if its programs need nothing else of the layer.
    pub(crate) fn wake(&mut self) {
        (self.idle_at, self.stages.idle, self.drew_plain_mesh) = (NOT_IDLE, false, false);
    }

    /// Whether no other context has written to the built-in uniforms of the programs in use since this one did.
    #[inline]
    pub(crate) fn has_own_builtins(&self) -> bool {
        !self.stages.has_user_builtins() || self.shared.builtins_writer.load(Relaxed) == self.number
    }

    /// Notes that an attribute is given a value or an array.
    #[inline]
    pub(crate) fn note_attribute(&mut self, slot: usize) {
        if slot == Attribute::EDGE_FLAG.slot() {
            (self.knows_edge_flags, self.idle_at) = (true, NOT_IDLE);
        }
    }
}

impl std::fmt::Debug for LayerState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let list = self.recording.as_ref().map(|recording| recording.name);
        f.debug_struct("LayerState").field("open", &self.open).field("recording", &list).finish_non_exhaustive()
    }
}

/// A context and its [`LayerState`], borrowed for one command.
#[derive(Debug)]
pub struct Layer<'a> {
    pub(crate) gl: &'a mut Context,
    pub(crate) state: &'a mut LayerState,
}

/// A command that a list can hold.
pub trait Listable: Fn(&mut Layer<'_>) -> Result<()> + Send + Sync + 'static {}

impl<F: Fn(&mut Layer<'_>) -> Result<()> + Send + Sync + 'static> Listable for F {}

impl<'a> Layer<'a> {
    /// Joins a context and its state, which must never be used with another context.
    #[inline]
    pub fn new(context: &'a mut Context, state: &'a mut LayerState) -> Self {
        Self { gl: context, state }
    }

    /// The two parts.
    #[inline]
    pub fn parts(&mut self) -> (&mut Context, &mut LayerState) {
        (self.gl, self.state)
    }

    /// Says whether a core command must go through [`command`](Self::command) or [`settled`](Self::settled).
    pub(crate) fn update_busy(&mut self) {
        let state = &mut *self.state;
        self.gl.set_layer_busy(state.recording.is_some() || state.open.is_some() || !state.batch.columns.is_empty());
        state.idle_at = NOT_IDLE;
    }

    /// The context, for core commands that take effect at once. Fails inside a primitive.
    #[inline]
    pub fn settled(&mut self) -> Result<&mut Context> {
        if self.gl.is_layer_busy() {
            self.settle()?;
        }
        Ok(self.gl)
    }

    /// Runs a command that is an error inside a primitive, or records it in the open list, or both.
    #[inline]
    pub fn command(&mut self, command: impl Listable) -> Result<()> {
        if self.gl.is_layer_busy() {
            return self.primitive_command(move |layer: &mut Layer<'_>| {
                layer.settle()?;
                command(layer)
            });
        }
        command(self)
    }

    /// As [`command`](Self::command), for one that is allowed inside a primitive.
    #[inline(never)]
    pub fn primitive_command(&mut self, command: impl Listable) -> Result<()> {
        if !self.state.is_recording() {
            return command(self);
        }
        self.record(Node::Command(Box::new(command)))
    }

    fn settle(&mut self) -> Result<()> {
        require!(self.state.open.is_none(), InvalidOperation, "this command cannot come between glBegin and glEnd");
        self.flush();
        Ok(())
    }

    pub(crate) fn active_unit(&self) -> usize {
        self.gl.active_unit() as usize
    }
}

/// Gives the traits' methods their layer, and keeps other crates from implementing the traits.
pub trait Sealed {
    #[doc(hidden)]
    fn layer(&mut self) -> Layer<'_>;
}

impl Sealed for Layer<'_> {
    #[inline(always)]
    fn layer(&mut self) -> Layer<'_> {
        Layer { gl: self.gl, state: self.state }
    }
}
