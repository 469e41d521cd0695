//! Descriptor set layouts and pipeline layouts, shared by all programs that bind alike.
//!
//! Sharing is what lets a change of program keep the sets that are bound, and lets programs share cached sets.

use std::sync::Arc;

use ash::vk;
use mgl_hal::{BindingKind, Dimension, Features, MAX_BLOCKS, MAX_TEXTURES, ProgramLayout, Quirks, Result, Stage};
use rustc_hash::FxHashMap;

use crate::convert;
use crate::gpu::{Gpu, Owned};
use crate::spirv::PLAIN_SLOTS;

pub const SETS: usize = 4;
pub const CONSTANTS_SET: usize = 0;
pub const UNIFORM_SET: usize = 1;
pub const TEXTURE_SET: usize = 2;
pub const STORAGE_SET: usize = 3;
const FIRST_IMAGE_BINDING: u32 = 128;

/// One descriptor, and the slot of the state that fills it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    pub kind: BindingKind,
    pub index: usize,
    pub binding: u32,
    pub element: u32,
    pub ty: vk::DescriptorType,
    pub stages: vk::ShaderStageFlags,
    pub written: bool,
}

pub struct SetLayout {
    pub raw: Owned<vk::DescriptorSetLayout>,
    /// Small and dense.
    pub id: u32,
    /// In the order of their bindings, which is that of dynamic offsets.
    pub slots: Vec<Slot>,
}

pub struct PipelineLayout {
    pub raw: Owned<vk::PipelineLayout>,
    pub sets: [Arc<SetLayout>; SETS],
    /// Whether its shaders need a push constant of zero, for [`hides_indices`].
    pub pushes_zero: bool,
    pub pushed: Pushed,
}

/// The range of push constants, from offset 0.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Pushed {
    pub stages: vk::ShaderStageFlags,
    pub size: u32,
}

/// Whether the program's shaders must hide from the driver which uniform blocks they read.
pub fn hides_indices(gpu: &Gpu, program: &ProgramLayout<'_>) -> bool {
    let mut blocks = program.bindings.iter().filter(|binding| binding.kind == BindingKind::UniformBlock);
    gpu.capabilities.quirks.contains(Quirks::INLINING_OVERRUNS)
        && gpu.has(Features::INDEXED_UNIFORM_BLOCKS)
        && blocks.any(|binding| binding.slot + binding.count > PLAIN_SLOTS)
}

#[derive(Default)]
pub struct Layouts {
    sets: FxHashMap<Vec<Slot>, Arc<SetLayout>>,
    pipelines: FxHashMap<([u32; SETS], Pushed), Arc<PipelineLayout>>,
}

impl Layouts {
    /// `constant_stages` has a bit for each stage that reads the constants, which are in a set unless they `are_pushed`.
    pub fn get(
        &mut self,
        gpu: &Arc<Gpu>,
        program: &ProgramLayout<'_>,
        constant_stages: u32,
        are_pushed: bool,
    ) -> Result<Arc<PipelineLayout>> {
        let pushes_zero = hides_indices(gpu, program);
        let pushed = match (are_pushed, pushes_zero) {
            // Of one size, so that programs share layouts.
            (true, _) => Pushed { stages: convert::stages(constant_stages), size: gpu.tuning.pushed_bytes },
            (_, true) => Pushed { stages: vk::ShaderStageFlags::ALL, size: 4 },
            _ => Pushed::default(),
        };
        let [constants, uniforms, textures, storage] =
            slots(gpu, program, if are_pushed { 0 } else { constant_stages })?;
        let sets =
            [self.set(gpu, constants)?, self.set(gpu, uniforms)?, self.set(gpu, textures)?, self.set(gpu, storage)?];
        let key = (sets.each_ref().map(|set| set.id), pushed);
        if let Some(layout) = self.pipelines.get(&key) {
            return Ok(layout.clone());
        }
        let raws = sets.each_ref().map(|set| set.raw.raw);
        let used = sets.iter().rposition(|set| !set.slots.is_empty()).map_or(0, |last| last + 1);
        let range = [vk::PushConstantRange { stage_flags: pushed.stages, offset: 0, size: pushed.size }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&raws[..used])
            .push_constant_ranges(&range[..usize::from(pushed.size != 0)]);
        // SAFETY: the set layouts are live.
        let raw =
            gpu.own("making a pipeline layout", |device| unsafe { device.create_pipeline_layout(&info, None) })?;
        Ok(self.pipelines.entry(key).or_insert(Arc::new(PipelineLayout { raw, sets, pushes_zero, pushed })).clone())
    }

    fn set(&mut self, gpu: &Arc<Gpu>, slots: Vec<Slot>) -> Result<Arc<SetLayout>> {
        if let Some(layout) = self.sets.get(&slots) {
            return Ok(layout.clone());
        }
        let binding = |array: &[Slot]| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(array[0].binding)
                .descriptor_type(array[0].ty)
                .descriptor_count(array.len() as u32)
                .stage_flags(array[0].stages)
        };
        let bindings: Vec<_> = slots.chunk_by(|a, b| a.binding == b.binding).map(binding).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the description borrows what it points to.
        let raw =
            gpu.own("making a set layout", |device| unsafe { device.create_descriptor_set_layout(&info, None) })?;
        let layout = Arc::new(SetLayout { raw, id: self.sets.len() as u32, slots: slots.clone() });
        Ok(self.sets.entry(slots).or_insert(layout).clone())
    }
}

fn slots(gpu: &Gpu, program: &ProgramLayout<'_>, constant_stages: u32) -> Result<[Vec<Slot>; SETS]> {
    use vk::DescriptorType as Type;
    // The constants come first, then as many slots as can still move.
    let movable = if gpu.tuning.dynamic_offsets { gpu.capabilities.limits.movable_uniform_blocks } else { 0 };
    let uniform_type = |slots: u32| if slots < movable { Type::UNIFORM_BUFFER_DYNAMIC } else { Type::UNIFORM_BUFFER };
    let mut sets: [Vec<Slot>; SETS] = Default::default();
    if constant_stages != 0 && program.constants_size != 0 {
        let (kind, ty, stages) = (BindingKind::UniformBlock, uniform_type(0), convert::stages(constant_stages));
        sets[CONSTANTS_SET].push(Slot { kind, index: 0, binding: 0, element: 0, ty, stages, written: false });
    }
    for binding in program.bindings.iter() {
        let on_buffer = binding.dimension == Dimension::Buffer;
        let (set, first_binding, ty, most) = match binding.kind {
            BindingKind::UniformBlock => (UNIFORM_SET, 0, uniform_type(binding.slot + binding.count), MAX_BLOCKS),
            BindingKind::Texture if on_buffer => (TEXTURE_SET, 0, Type::UNIFORM_TEXEL_BUFFER, MAX_TEXTURES),
            BindingKind::Texture => (TEXTURE_SET, 0, Type::COMBINED_IMAGE_SAMPLER, MAX_TEXTURES),
            BindingKind::StorageBlock => (STORAGE_SET, 0, Type::STORAGE_BUFFER, MAX_BLOCKS),
            BindingKind::Image if on_buffer => {
                (STORAGE_SET, FIRST_IMAGE_BINDING, Type::STORAGE_TEXEL_BUFFER, MAX_BLOCKS)
            }
            BindingKind::Image => (STORAGE_SET, FIRST_IMAGE_BINDING, Type::STORAGE_IMAGE, MAX_BLOCKS),
        };
        if binding.slot as usize + binding.count as usize > most {
            return Err(mgl_hal::Error::refused(format!("a program has more than {most} {:?} slots", binding.kind)));
        }
        sets[set].extend((0..binding.count).map(|element| Slot {
            kind: binding.kind,
            index: (binding.slot + element) as usize,
            binding: first_binding + binding.slot,
            element,
            ty,
            stages: convert::stages(binding.stages & ((1 << Stage::COUNT) - 1)),
            written: binding.written,
        }));
    }
    for set in &mut sets {
        set.sort_by_key(|slot| (slot.binding, slot.element));
    }
    Ok(sets)
}
