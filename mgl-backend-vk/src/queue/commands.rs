//! The commands of the open pass, which wait here until it ends.
//!
//! Draws with nothing between them form a *run*, which costs each of them one range and becomes one multi-draw.

use ash::vk;
use mgl_hal::{Blend, DepthStencil, Draw, DrawRange, MAX_FEEDBACK_BUFFERS, Raster, Topology, Values};

use super::queries::QuerySlot;
use crate::memory::Place;

/// Roughly how many draws of a run a command costs a driver, if it transfers or changes how fragments are shaded.
/// Any other costs about as much as one.
pub const COMMAND_WORK: usize = 16;

/// Some elements of one of the [`Arguments`].
#[derive(Clone, Copy)]
pub struct Span {
    start: u32,
    len: u32,
}

impl Span {
    #[inline]
    pub fn append<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = list.len();
        list.extend(items);
        Self { start: start as u32, len: (list.len() - start) as u32 }
    }

    #[inline]
    pub fn of<T>(self, list: &[T]) -> &[T] {
        &list[self.start as usize..][..self.len as usize]
    }
}

/// What the draws of a run have in common.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Run {
    pub instances: u32,
    pub base_instance: u32,
    pub indexed: bool,
    pub merges: bool,
}

#[derive(Clone, Copy)]
pub struct Indirect {
    pub arguments: Place,
    pub count: Option<Place>,
    pub draws: u32,
    pub stride: u32,
    pub indexed: bool,
}

/// Transform feedback's buffers, each with its size, and the counters that it resumes from.
#[derive(Clone, Copy)]
pub struct Capture {
    pub buffers: [Option<(Place, u64)>; MAX_FEEDBACK_BUFFERS],
    pub counters: Option<vk::Buffer>,
}

// A plain tag, since one that hides in a field takes longer to read.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Command {
    Draws(Run, Span),
    Indirect(Span),
    Pipeline(vk::Pipeline),
    Set { index: u8, offset: Option<u32>, layout: vk::PipelineLayout, set: vk::DescriptorSet },
    SetWithOffsets { index: u8, offsets: Span, layout: vk::PipelineLayout, set: vk::DescriptorSet },
    PushZero(vk::PipelineLayout),
    VertexBuffer(u32, vk::Buffer, u64),
    VertexBuffers { first: u32, span: Span },
    IndexBuffer(vk::Buffer, u64, vk::IndexType),
    VertexInput { bindings: Span, attributes: Span },
    Assembly(Topology, bool),
    Raster(Raster),
    DepthStencil(DepthStencil),
    Blend(Span),
    Values(Span),
    Viewports(Span),
    Scissors(Span),
    Clear(Span, vk::Rect2D),
    BeginQuery(QuerySlot),
    EndQuery(QuerySlot),
    Timestamp(QuerySlot),
    BeginCondition(vk::Buffer, u64, bool),
    EndCondition,
    BeginCapture(Span),
    EndCapture(Span),
}

/// Declares the lists that hold what does not fit in a command.
macro_rules! arguments {
    ($($name:ident: $ty:ty,)+) => {
        #[derive(Default)]
        pub struct Arguments {
            $(pub $name: Vec<$ty>,)+
        }

        impl Arguments {
            fn clear(&mut self) {
                $(self.$name.clear();)+
            }
        }
    };
}

arguments! {
    ranges: DrawRange,
    indirects: Indirect,
    dynamic_offsets: u32,
    vertex_buffers: vk::Buffer,
    vertex_offsets: u64,
    bindings: vk::VertexInputBindingDescription2EXT<'static>,
    attributes: vk::VertexInputAttributeDescription2EXT<'static>,
    blends: Blend,
    values: Values,
    viewports: vk::Viewport,
    scissors: vk::Rect2D,
    clears: vk::ClearAttachment,
    captures: Capture,
}

#[derive(Default)]
pub struct CommandList {
    commands: Vec<Command>,
    pub arguments: Arguments,
    run: Run,
    /// The first range that is in no command yet.
    run_start: usize,
    costly_commands: usize,
}

impl CommandList {
    /// How much work it holds, in draws that change nothing.
    #[inline]
    pub fn work(&self) -> usize {
        self.costly_commands * COMMAND_WORK + self.commands.len() + self.arguments.ranges.len()
    }

    #[inline(always)]
    pub fn push(&mut self, command: Command) {
        use Command::*;
        self.close_run();
        let shades = matches!(command, Pipeline(_) | Set { .. } | SetWithOffsets { .. } | DepthStencil(_) | Blend(_));
        self.costly_commands += usize::from(shades || matches!(command, Values(_) | Clear(..) | Indirect(_)));
        self.commands.push(command);
    }

    #[inline]
    fn close_run(&mut self) {
        let end = self.arguments.ranges.len();
        if self.run_start != end {
            let start = std::mem::replace(&mut self.run_start, end);
            self.commands.push(Command::Draws(self.run, Span { start: start as u32, len: (end - start) as u32 }));
        }
    }

    /// Sets what the next draws have in common.
    #[inline]
    pub fn start_run(&mut self, run: Run) {
        if run != self.run {
            self.close_run();
            self.run = run;
        }
    }

    /// Adds a draw of one range to the run, if it belongs there and there is room for it below `most` ranges.
    #[inline(always)]
    pub fn try_extend_run(&mut self, draw: &Draw<'_>, most: usize) -> bool {
        let ranges = &mut self.arguments.ranges;
        let belongs = draw.instances == self.run.instances && draw.base_instance == self.run.base_instance;
        match *draw.ranges {
            [range] if belongs && ranges.len() < most && ranges.len() != ranges.capacity() => ranges.push(range),
            _ => return false,
        }
        true
    }

    #[inline(always)]
    pub fn bind_set(&mut self, layout: vk::PipelineLayout, index: usize, set: vk::DescriptorSet, offsets: &[u32]) {
        let index = index as u8;
        let command = match *offsets {
            [] => Command::Set { layout, index, set, offset: None },
            [offset] => Command::Set { layout, index, set, offset: Some(offset) },
            _ => {
                let offsets = Span::append(&mut self.arguments.dynamic_offsets, offsets.iter().copied());
                Command::SetWithOffsets { layout, index, set, offsets }
            }
        };
        self.push(command);
    }

    pub fn finish(&mut self) -> (&[Command], &Arguments) {
        self.close_run();
        (&self.commands, &self.arguments)
    }

    pub fn clear(&mut self) {
        self.commands.clear();
        self.arguments.clear();
        (self.run_start, self.costly_commands) = (0, 0);
    }
}
