//! The commands of the open pass, which wait here until it ends.
//!
//! Draws with nothing between them form a *run*, which costs each of them one range and becomes one multi-draw.

use ash::vk;
use mgl_hal::{Blend, DepthStencil, Draw, DrawRange, MAX_FEEDBACK_BUFFERS, Raster, Topology, Values};

use super::queries::QuerySlot;
use crate::memory::Place;

/// Roughly how many draws of a run a command costs a driver.
pub const COMMAND_WORK: usize = 8;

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

#[derive(Clone, Copy)]
pub enum Command {
    Draws(Run, Span),
    Indirect(Span),
    Pipeline(vk::Pipeline),
    Sets { layout: vk::PipelineLayout, first: u32, sets: Span, offsets: Span },
    PushZero(vk::PipelineLayout),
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
    sets: vk::DescriptorSet,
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
}

impl CommandList {
    /// How much work it holds, in draws that change nothing.
    #[inline]
    pub fn work(&self) -> usize {
        self.commands.len() * COMMAND_WORK + self.arguments.ranges.len()
    }

    #[inline]
    pub fn push(&mut self, command: Command) {
        self.close_run();
        self.commands.push(command);
    }

    #[inline]
    fn close_run(&mut self) {
        let end = self.arguments.ranges.len();
        let start = std::mem::replace(&mut self.run_start, end);
        if start != end {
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

    /// Adds a set to the last command if that binds the sets just before it, since each command costs.
    #[inline]
    pub fn bind_set(
        &mut self,
        layout: vk::PipelineLayout,
        index: u32,
        set: vk::DescriptorSet,
        dynamic_offsets: &[u32],
    ) {
        self.close_run();
        let sets = Span::append(&mut self.arguments.sets, [set]);
        let offsets = Span::append(&mut self.arguments.dynamic_offsets, dynamic_offsets.iter().copied());
        match self.commands.last_mut() {
            Some(Command::Sets { layout: same, first, sets: earlier, offsets: earlier_offsets })
                if *same == layout && *first + earlier.len == index =>
            {
                earlier.len += 1;
                earlier_offsets.len += offsets.len;
            }
            _ => self.commands.push(Command::Sets { layout, first: index, sets, offsets }),
        }
    }

    pub fn finish(&mut self) -> (&[Command], &Arguments) {
        self.close_run();
        (&self.commands, &self.arguments)
    }

    pub fn clear(&mut self) {
        self.commands.clear();
        self.arguments.clear();
        self.run_start = 0;
    }
}
