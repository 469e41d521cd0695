//! The commands of the open pass, which wait here until it ends.
//!
//! Draws with nothing between them form a *run*, which costs each of them one range. All that comes between two runs is
//! one [`Step`]. The bindings that change from draw to draw are its fields, so that they are stored together and
//! replayed without a dispatch; anything rarer is a [`Command`].

use ash::vk;
use bytemuck::NoUninit;
use mgl_hal::{Assembly, DepthStencil, Draw, DrawRange, IndexType, MAX_FEEDBACK_BUFFERS, Raster, TargetBlend, Values};

use super::dynamic_state::BlendNews;
use super::queries::QuerySlot;
use crate::layout::{CONSTANTS_SET, SETS, TEXTURE_SET};
use crate::memory::{Host, Place};

/// Roughly how many draws of a run it costs a driver to transfer, or to change how fragments are shaded.
pub const COSTLY_WORK: usize = 64;
/// The same for any other command or step.
pub const LIGHT_WORK: usize = 4;

/// Some elements of one of the [`Arguments`].
#[derive(Clone, Copy, Default)]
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
    pub fn copy<T: Copy>(list: &mut Vec<T>, items: &[T]) -> Self {
        list.extend_from_slice(items);
        Self { start: (list.len() - items.len()) as u32, len: items.len() as u32 }
    }

    #[inline]
    pub fn of<T>(self, list: &[T]) -> &[T] {
        &list[self.start as usize..][..self.len as usize]
    }
}

/// What the draws of a run have in common.
#[derive(Clone, Copy, Default, NoUninit)]
#[repr(C)]
pub struct Run {
    pub assembly: Assembly,
    pub instances: u32,
    pub base_instance: u32,
    pub merging: Merging,
}

/// What a program lets several draws become.
#[derive(Clone, Copy, Default, NoUninit)]
#[repr(C)]
pub struct Merging {
    pub as_multi_draw: bool,
    pub as_indices: bool,
    /// Never 0, so that no program's run is like that of an empty list.
    mark: u16,
}

impl Merging {
    pub fn new(as_multi_draw: bool, as_indices: bool) -> Self {
        Self { as_multi_draw, as_indices, mark: 1 }
    }
}

/// Compares in one instruction.
#[inline(always)]
pub fn is_same(one: Assembly, other: Assembly) -> bool {
    bytemuck::cast::<_, u32>(one) == bytemuck::cast::<_, u32>(other)
}

/// What comes after the ranges before `ranges_end`: the commands before `commands_end`, then the bindings in `news`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Step {
    pub constants_set: vk::DescriptorSet,
    pub texture_set: vk::DescriptorSet,
    /// That of binding 0, and its offset.
    pub vertex_buffer: (vk::Buffer, u64),
    /// In bytes from the start of the set's block, or in words from that of [`Arguments::constants`].
    pub constants_offset: u32,
    /// The bits below.
    pub news: u32,
    pub commands_end: u32,
    pub ranges_end: u32,
}

impl Step {
    pub const NEW_COMMANDS: u32 = 1;
    pub const NEW_VERTEX_BUFFER: u32 = 1 << 1;
    /// This and the later ones are costly.
    pub const NEW_PUSH: u32 = 1 << 2;
    pub const NEW_CONSTANTS_SET: u32 = 1 << 3;
    pub const NEW_TEXTURE_SET: u32 = 1 << 4;
}

#[derive(Clone, Copy)]
pub struct IndexBuffer {
    pub buffer: vk::Buffer,
    pub offset: u32,
    pub ty: IndexType,
    /// Its indices, if the host can read them quickly and they stay as they are until the pass ends.
    pub readable: Option<Host>,
    pub size: u32,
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
    Run(Run),
    Indirect(Span),
    Pipeline(vk::Pipeline),
    /// What later sets are bound with, and which stages get how many bytes when constants are pushed.
    Layout {
        pushed: vk::ShaderStageFlags,
        size: u32,
        layout: vk::PipelineLayout,
    },
    /// One that a step has no field for.
    Set {
        index: u32,
        offsets: Span,
        set: vk::DescriptorSet,
    },
    PushZero(vk::PipelineLayout),
    VertexBuffers(Span),
    IndexBuffer(Span),
    VertexInput {
        bindings: Span,
        attributes: Span,
    },
    Raster(Raster),
    DepthStencil(DepthStencil),
    Blend {
        news: BlendNews,
        index: u32,
        target: TargetBlend,
    },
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
    constants: u32,
    indirects: Indirect,
    block_offsets: u32,
    index_buffers: IndexBuffer,
    vertex_buffers: vk::Buffer,
    vertex_offsets: u64,
    bindings: vk::VertexInputBindingDescription2EXT<'static>,
    attributes: vk::VertexInputAttributeDescription2EXT<'static>,
    values: Values,
    viewports: vk::Viewport,
    scissors: vk::Rect2D,
    clears: vk::ClearAttachment,
    captures: Capture,
}

#[derive(Default)]
pub struct CommandList {
    /// The step that is being put together. Its bindings are those in force.
    pub next: Step,
    /// Those in force of the sets that commands bind.
    pub sets: [vk::DescriptorSet; SETS],
    run: Run,
    /// That of the steps and the commands.
    work: usize,
    pub steps: Vec<Step>,
    pub ranges: Vec<DrawRange>,
    pub commands: Vec<Command>,
    pub arguments: Arguments,
}

impl CommandList {
    /// How much work it holds, in draws that change nothing.
    #[inline]
    pub fn work(&self) -> usize {
        self.work + self.ranges.len()
    }

    #[inline(always)]
    pub fn push(&mut self, command: Command) {
        use Command::*;
        let shades = matches!(
            command,
            Pipeline(_) | DepthStencil(_) | Blend { .. } | Values(_) | Set { .. } | Clear(..) | Indirect(_)
        );
        self.work += if shades { COSTLY_WORK } else { LIGHT_WORK };
        self.commands.push(command);
        self.next.commands_end = self.commands.len() as u32;
        self.next.news |= Step::NEW_COMMANDS;
    }

    /// Counts a command that is light as a rule, and costly this time.
    pub fn weigh_more(&mut self) {
        self.work += COSTLY_WORK;
    }

    /// Notes that a set is no longer in force.
    #[inline]
    pub fn lose_set(&mut self, index: usize) {
        let (set, news) = match index {
            CONSTANTS_SET => (&mut self.next.constants_set, Step::NEW_CONSTANTS_SET),
            TEXTURE_SET => (&mut self.next.texture_set, Step::NEW_TEXTURE_SET),
            _ => (&mut self.sets[index], 0),
        };
        *set = vk::DescriptorSet::null();
        self.next.news &= !news;
    }

    /// Sets what the next draws have in common.
    #[inline(always)]
    pub fn start_run(&mut self, run: Run) {
        if bytemuck::cast::<_, u128>(run) != bytemuck::cast::<_, u128>(self.run) {
            self.run = run;
            self.push(Command::Run(run));
        }
    }

    /// Whether a draw has in common with the last one all that a run needs.
    #[inline(always)]
    pub fn is_like_last(&self, draw: &Draw<'_>) -> bool {
        // Neighbours in both, so they are compared as one word.
        let pair = |assembly, instances| u64::from(bytemuck::cast::<_, u32>(assembly)) | u64::from(instances) << 32;
        pair(draw.assembly, draw.instances) == pair(self.run.assembly, self.run.instances)
            && draw.base_instance == self.run.base_instance
    }

    /// Adds a range to the run, if there is room for it below `most` ranges.
    #[inline(always)]
    pub fn try_extend_run(&mut self, range: &DrawRange, most: usize) -> bool {
        let has_room = self.ranges.len() < most && self.ranges.len() != self.ranges.capacity();
        if has_room {
            self.ranges.push(*range);
        }
        has_room
    }

    /// Ends the step, unless nothing has happened since the last draw.
    #[inline(always)]
    pub fn end_step(&mut self) {
        if self.next.news != 0 {
            self.work += if self.next.news >= Step::NEW_PUSH { COSTLY_WORK } else { LIGHT_WORK };
            self.next.ranges_end = self.ranges.len() as u32;
            self.steps.extend_from_slice(std::slice::from_ref(&self.next));
            self.next.news = 0;
        }
    }

    #[inline(always)]
    pub fn draw(&mut self, ranges: &[DrawRange]) {
        self.end_step();
        match ranges {
            // Apart, so that its length is known and it takes no call.
            [range] => self.ranges.extend_from_slice(std::slice::from_ref(range)),
            _ => self.ranges.extend_from_slice(ranges),
        }
    }

    /// Puts the last run and the commands after it into a step.
    pub fn finish(&mut self) {
        self.next.news = Step::NEW_COMMANDS;
        self.end_step();
    }

    pub fn clear(&mut self) {
        (self.next, self.sets, self.run, self.work) = Default::default();
        self.steps.clear();
        self.ranges.clear();
        self.commands.clear();
        self.arguments.clear();
    }
}
