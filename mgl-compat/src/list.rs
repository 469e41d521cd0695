//! Display lists: what they hold, how their vertices become buffers, and their playback.

use crate::Layer;
use crate::geometry::{Attribute, Mesh, VertexRows};
use crate::layer::Listable;
use mgl_core::Primitive;
use mgl_state::vertex::AttribValue;
use mgl_state::{Result, gl_enum, require};

/// `GL_MAX_LIST_NESTING`.
pub(crate) const MAX_NESTING: u32 = 64;
/// The most calls that one call leads to, and the most of them that may be ignored for their depth. A list that calls
/// itself twice would otherwise make 2⁶⁴.
const MAX_CALLS: u32 = 1 << 22;
const MAX_TOO_DEEP: u32 = 256;

gl_enum! {
    /// Whether commands also take effect while they are recorded.
    pub enum ListMode { Compile = COMPILE, CompileAndExecute = COMPILE_AND_EXECUTE }
}

pub(crate) enum Node {
    Command(Box<dyn Listable>),
    Attribute(Attribute, AttribValue),
    Begin(Primitive),
    End,
    /// The primitives of a draw from arrays.
    Rows(Box<VertexRows>),
    /// Whole primitives, once the list has ended.
    Mesh(Box<Mesh>),
}

pub(crate) struct Recording {
    pub name: u32,
    pub mode: ListMode,
    pub nodes: Vec<Node>,
}

/// What the outermost call of a list has led to so far.
#[derive(Default)]
pub(crate) struct Calls {
    depth: u32,
    made: u32,
    too_deep: u32,
}

impl Calls {
    fn are_too_many(&self) -> bool {
        self.made > MAX_CALLS || self.too_deep > MAX_TOO_DEEP
    }
}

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
                Node::Rows(rows) if !open => {
                    return rows
                        .float_slots()
                        .map(|own| Self { nodes: at + 1, early: early | own, late })
                        .ok_or(at + 1);
                }
                _ => return Err(at + 1),
            }
        }
        Err(nodes.len())
    }
}

impl Layer<'_> {
    /// Adds a node to the open list, and plays it if the list's mode says so.
    #[inline]
    pub(crate) fn record(&mut self, node: Node) -> Result<()> {
        match &mut self.state.recording {
            None => return self.play(&node),
            Some(recording) if recording.mode == ListMode::Compile => recording.nodes.push(node),
            Some(_) => return self.record_and_play(node),
        }
        Ok(())
    }

    fn record_and_play(&mut self, node: Node) -> Result<()> {
        let mut recording = self.state.recording.take();
        self.update_busy();
        let result = self.play(&node);
        if let Some(recording) = &mut recording {
            recording.nodes.push(node);
        }
        self.state.recording = recording;
        self.update_busy();
        result
    }

    /// The primitive that is open, in the list if one is being recorded.
    pub(crate) fn open_mode(&self) -> Option<Primitive> {
        let bracket = |node: &Node| match node {
            Node::Begin(mode) => Some(Some(*mode)),
            Node::End => Some(None),
            _ => None,
        };
        self.state.recording.as_ref().map_or(self.state.open, |it| it.nodes.iter().rev().find_map(bracket).flatten())
    }

    /// Replaces runs of whole primitives with meshes. An attribute that some of a primitive's vertices take from
    /// outside the list cannot be put in a buffer, so such a primitive is left to be batched at each call.
    pub(crate) fn bake(&mut self, nodes: Vec<Node>) -> Result<Box<[Node]>> {
        let (mut baked, mut rows, mut nodes) = (Vec::new(), VertexRows::default(), nodes.into_iter());
        while nodes.len() > 0 {
            let columns = rows.float_slots().unwrap_or(0);
            let found = WholePrimitive::find(nodes.as_slice());
            let joins = found.as_ref().is_ok_and(|primitive| (primitive.early | primitive.late) & !columns == 0);
            if !joins {
                self.store(std::mem::take(&mut rows), &mut baked)?;
            }
            match found {
                Ok(primitive) if joins || primitive.late == 0 => {
                    append(&mut rows, nodes.by_ref().take(primitive.nodes))
                }
                Ok(WholePrimitive { nodes: count, .. }) | Err(count) => baked.extend(nodes.by_ref().take(count)),
            }
        }
        self.store(rows, &mut baked)?;
        Ok(baked.into())
    }

    fn store(&mut self, rows: VertexRows, baked: &mut Vec<Node>) -> Result<()> {
        if rows.runs.is_empty() {
            baked.extend(rows.last_values().map(|(attribute, value)| Node::Attribute(attribute, value)));
        } else {
            baked.push(Node::Mesh(Box::new(Mesh::new(self.gl, &mut self.state.rows, rows)?)));
        }
        Ok(())
    }

    /// As [`play_list`](Self::play_list), for a call that is in no list. A list that is one mesh has no calls to count.
    #[inline(always)]
    pub(crate) fn play_outermost_list(&mut self, name: u32) -> Result<()> {
        let Some(contents) = self.state.recent_lists.take(name) else { return self.play_list(name) };
        let [Node::Mesh(mesh)] = &*contents.nodes else {
            self.state.recent_lists.put(name, contents);
            return self.play_list(name);
        };
        let result = self.draw_mesh(mesh);
        self.state.recent_lists.put(name, contents);
        result
    }

    /// Plays a list to its end, and gives its first error. A list that does not exist, or is too deep, is ignored.
    #[inline(never)]
    pub(crate) fn play_list(&mut self, name: u32) -> Result<()> {
        let calls = &mut self.state.calls;
        if calls.depth == 0 {
            *calls = Calls::default();
        }
        calls.made = calls.made.saturating_add(1);
        calls.too_deep = calls.too_deep.saturating_add((calls.depth == MAX_NESTING).into());
        require!(!calls.are_too_many(), OutOfMemory, "display list {name} is called without end, or nearly so");
        require!(!self.state.batch.is_too_large(), OutOfMemory, "lists have added too many vertices to one primitive");
        let contents = self.state.recent_lists.take(name).or_else(|| self.state.shared.lists.lock().contents(name));
        let Some(contents) = contents.filter(|_| calls.depth < MAX_NESTING) else { return Ok(()) };
        calls.depth += 1;
        let result = contents.nodes.iter().map(|node| self.play(node)).fold(Ok(()), Result::and);
        self.state.calls.depth -= 1;
        self.state.recent_lists.put(name, contents);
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
            Node::Rows(rows) => self.settled().map(drop).and_then(|()| self.draw_and_keep(rows)),
            Node::Mesh(mesh) => self.draw_mesh(mesh),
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
            Node::Rows(other) => rows.append(*other),
            _ => rows.end_run(open),
        }
    }
}
