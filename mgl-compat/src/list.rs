//! Display lists: what they hold, how their vertices become buffers, and their playback.

use crate::Layer;
use crate::geometry::{Attribute, VertexRows};
use crate::layer::Listable;
use mgl_core::Primitive;
use mgl_core::raw::VertexStore;
use mgl_state::vertex::AttribValue;
use mgl_state::{Result, gl_enum};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;

/// `GL_MAX_LIST_NESTING`.
pub(crate) const MAX_NESTING: u32 = 64;
/// Less geometry than this is streamed at each call, since a buffer of its own would be mostly overhead.
const LEAST_STORED_BYTES: usize = 1024;

gl_enum! {
    /// Whether commands also take effect while they are recorded.
    pub enum ListMode { Compile = COMPILE, CompileAndExecute = COMPILE_AND_EXECUTE }
}

pub(crate) enum Node {
    Command(Box<dyn Listable>),
    Attribute(Attribute, AttribValue),
    Begin(Primitive),
    End,
    /// Whole primitives. If there is a store, it has the cells.
    Geometry(Box<(VertexRows, Option<VertexStore>)>),
}

pub(crate) struct Recording {
    pub name: u32,
    pub mode: ListMode,
    pub nodes: Vec<Node>,
}

/// The display lists of a share group.
pub(crate) type Lists = Mutex<BTreeMap<u32, Arc<[Node]>>>;

/// A whole primitive of float attributes, with the attributes just before it.
struct WholePrimitive {
    nodes: usize,
    /// A bit for each slot that is set before the first vertex, and for each that is set only later.
    early: u32,
    late: u32,
}

impl WholePrimitive {
    /// The one that starts these nodes, or else how many nodes start none.
    fn find(nodes: &[Node]) -> Result<Self, usize> {
        let (mut early, mut late, mut open) = (0, 0, false);
        for (at, node) in nodes.iter().enumerate() {
            match node {
                Node::Attribute(attribute, AttribValue::Float(_)) if open || !attribute.is_position() => {
                    let has_vertex = early & 1 != 0;
                    let slot = if attribute.is_position() { 0 } else { attribute.slot() };
                    *if has_vertex { &mut late } else { &mut early } |= 1 << slot;
                }
                Node::Begin(mode) if !open && *mode != Primitive::Patches => open = true,
                Node::End if early & 1 != 0 => return Ok(Self { nodes: at + 1, early, late: late & !early }),
                _ => return Err(at + 1),
            }
        }
        Err(nodes.len())
    }
}

impl Layer<'_> {
    /// Adds a node to the open list, and plays it if the list's mode says so.
    pub(crate) fn record(&mut self, node: Node) -> Result<()> {
        let Some(mut recording) = self.state.recording.take() else { return self.play(&node) };
        let mut result = Ok(());
        if recording.mode == ListMode::CompileAndExecute {
            self.state.update_busy();
            result = self.play(&node);
        }
        recording.nodes.push(node);
        self.state.recording = Some(recording);
        self.state.update_busy();
        result
    }

    /// Replaces runs of whole primitives with geometry. An attribute that some of a primitive's vertices take from
    /// outside the list cannot be put in a buffer, so such a primitive is left to be batched at each call.
    pub(crate) fn bake(&mut self, nodes: Vec<Node>) -> Result<Arc<[Node]>> {
        let (mut baked, mut rows, mut nodes) = (Vec::new(), VertexRows::default(), nodes.into_iter());
        while nodes.len() > 0 {
            let columns = rows.columns.iter().fold(0, |bits, column| bits | 1 << column.attribute.slot());
            let found = WholePrimitive::find(nodes.as_slice());
            let joins = found.as_ref().is_ok_and(|primitive| (primitive.early | primitive.late) & !columns == 0);
            if !joins {
                baked.extend(self.store(std::mem::take(&mut rows))?);
            }
            match found {
                Ok(primitive) if joins || primitive.late == 0 => {
                    append(&mut rows, nodes.by_ref().take(primitive.nodes))
                }
                Ok(WholePrimitive { nodes: count, .. }) | Err(count) => baked.extend(nodes.by_ref().take(count)),
            }
        }
        baked.extend(self.store(rows)?);
        Ok(baked.into())
    }

    fn store(&mut self, mut rows: VertexRows) -> Result<Option<Node>> {
        if rows.columns.is_empty() {
            return Ok(None);
        }
        let mut store = None;
        if size_of_val(&rows.cells[..]) >= LEAST_STORED_BYTES {
            store = Some(self.gl.store_vertices(bytemuck::cast_slice(&std::mem::take(&mut rows.cells)))?);
        }
        rows.cells.shrink_to_fit();
        Ok(Some(Node::Geometry(Box::new((rows, store)))))
    }

    /// Plays a list to its end, and gives its first error. A list that does not exist, or is too deep, is ignored.
    pub(crate) fn play_list(&mut self, name: u32) -> Result<()> {
        let list = self.state.lists.lock().get(&name).cloned();
        let Some(list) = list.filter(|_| self.state.call_depth < MAX_NESTING) else { return Ok(()) };
        self.state.call_depth += 1;
        let result = list.iter().map(|node| self.play(node)).fold(Ok(()), Result::and);
        self.state.call_depth -= 1;
        result
    }

    fn play(&mut self, node: &Node) -> Result<()> {
        match node {
            Node::Command(command) => command(self),
            Node::Attribute(attribute, value) => {
                self.set_attribute(*attribute, *value);
                Ok(())
            }
            Node::Begin(mode) => self.open_primitive(*mode),
            Node::End => self.close_primitive(),
            Node::Geometry(geometry) => {
                self.core()?;
                self.draw_rows(&geometry.0, geometry.1.as_ref())
            }
        }
    }
}

fn append(rows: &mut VertexRows, nodes: impl Iterator<Item = Node>) {
    let mut open = Primitive::Points;
    for node in nodes {
        match node {
            Node::Attribute(attribute, value) if attribute.is_position() => {
                rows.set_or_add(Attribute::ZERO, value);
                rows.emit();
            }
            Node::Attribute(attribute, value) => rows.set_or_add(attribute, value),
            Node::Begin(mode) => open = mode,
            _ => rows.end_run(open),
        }
    }
}
