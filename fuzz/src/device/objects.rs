//! The device's objects, and the checks that a handle lives and a range lies inside it.

use std::fmt::Debug;
use std::sync::Arc;

use mgl_hal::*;
use parking_lot::Mutex;

use super::queue::IdleQueue;

/// Memory runs out early, which keeps inputs quick and tries what core does then.
const LARGEST_BUFFER: u64 = 4 << 20;
const MOST_TEXELS: u64 = 1 << 18;
const MAP_ALIGNMENT: usize = 64;

pub struct BufferObject {
    pub desc: BufferDesc,
    pub mapped: Option<BufferRange>,
    memory: Vec<u8>,
}

impl BufferObject {
    pub fn bytes(&mut self, offset: u64, size: u64) -> &mut [u8] {
        let start = self.memory.as_ptr().align_offset(MAP_ALIGNMENT) + offset as usize;
        &mut self.memory[start..][..size as usize]
    }
}

pub enum ViewObject {
    Texture(ViewDesc),
    Buffer(BufferRange),
}

pub struct ProgramObject {
    pub is_compute: bool,
    pub constants_size: u32,
    pub vertex_inputs: u32,
    pub slots: Vec<(BindingKind, usize, Dimension)>,
}

#[derive(Default)]
pub struct Objects {
    pub buffers: Table<Buffer, Mutex<BufferObject>>,
    pub textures: Table<Texture, TextureDesc>,
    pub views: Table<View, ViewObject>,
    pub samplers: Table<Sampler, ()>,
    pub programs: Table<Program, ProgramObject>,
    pub fences: Table<Fence, ()>,
}

#[track_caller]
pub fn live<H: Handle + Debug, T>(table: &Table<H, T>, handle: impl Into<Option<H>>) -> Arc<T> {
    let handle = handle.into();
    let Some(object) = handle.and_then(|handle| table.get(handle)) else { panic!("{handle:?} is not alive") };
    object
}

#[track_caller]
pub fn destroy<H: Handle + Debug, T>(table: &Table<H, T>, handle: H) {
    assert!(table.remove(handle).is_some(), "{handle:?} is destroyed twice");
}

#[track_caller]
pub fn assert_inside(what: impl Debug, start: impl Into<u128>, length: impl Into<u128>, whole: impl Into<u128>) {
    let (start, length, whole) = (start.into(), length.into(), whole.into());
    assert!(start + length <= whole, "{what:?}: {length} from {start} do not lie inside {whole}");
}

#[track_caller]
pub fn level_size(texture: &TextureDesc, level: u32) -> [u32; 3] {
    assert!(level < texture.levels, "{texture:?} has no level {level}");
    let [width, height, depth] = texture.size.map(|side| (side >> level).max(1));
    [width, height, if texture.dimension == Dimension::D3 { depth } else { texture.size[2] }]
}

impl Objects {
    /// The buffer that holds a range.
    #[track_caller]
    pub fn range(&self, buffer: impl Into<Option<Buffer>>, offset: u64, size: u64) -> Arc<Mutex<BufferObject>> {
        let object = live(&self.buffers, buffer);
        assert_inside("bytes of a buffer", offset, size, object.lock().desc.size);
        object
    }

    /// The texture that holds a region.
    #[track_caller]
    pub fn region(&self, region: &TextureRegion) -> TextureDesc {
        let texture = *live(&self.textures, region.texture);
        let (whole, edge) = (level_size(&texture, region.level), texture.format.block_edge());
        assert!(texture.format.aspects().contains(region.aspects), "{region:?} of {texture:?}");
        for (axis, edge) in [edge, edge, 1].into_iter().enumerate() {
            let (origin, size) = (region.origin[axis], region.size[axis]);
            assert_inside((region, texture), origin, size, whole[axis]);
            let has_whole_blocks = origin % edge == 0 && (size % edge == 0 || origin + size == whole[axis]);
            assert!(size > 0 && has_whole_blocks, "{region:?} of {texture:?}");
        }
        texture
    }
}

fn out_of_memory<T>() -> Result<T> {
    Err(Error::new(ErrorKind::OutOfMemory, "the device has little memory"))
}

pub struct IdleDevice(pub Arc<Objects>);

impl Device for IdleDevice {
    fn create_queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(IdleQueue::new(self.0.clone())))
    }

    fn create_buffer(&self, desc: &BufferDesc) -> Result<Buffer> {
        assert_ne!(desc.size, 0);
        if desc.size > LARGEST_BUFFER {
            return out_of_memory();
        }
        let memory = vec![0; desc.size as usize + MAP_ALIGNMENT];
        Ok(self.0.buffers.insert(Mutex::new(BufferObject { desc: *desc, mapped: None, memory })))
    }

    fn destroy_buffer(&self, buffer: Buffer) {
        destroy(&self.0.buffers, buffer);
    }

    fn create_texture(&self, desc: &TextureDesc) -> Result<Texture> {
        let [width, height, depth] = desc.size;
        let longest = width.max(height).max(if desc.dimension == Dimension::D3 { depth } else { 1 });
        let has_shape = match desc.dimension {
            Dimension::D2 | Dimension::D2Multisample => depth == 1,
            Dimension::Cube => width == height && depth == 6,
            Dimension::CubeArray => width == height && depth % 6 == 0,
            _ => true,
        };
        let has_levels = !desc.size.contains(&0) && (1..=longest.ilog2() + 1).contains(&desc.levels);
        assert!(has_shape && has_levels && longest <= 16384 && depth <= 2048, "{desc:?}");
        assert!(desc.samples == 1 || desc.samples == 4 && desc.levels == 1, "{desc:?}");
        if desc.size.map(u64::from).iter().product::<u64>() > MOST_TEXELS {
            return out_of_memory();
        }
        Ok(self.0.textures.insert(*desc))
    }

    fn destroy_texture(&self, texture: Texture) {
        destroy(&self.0.textures, texture);
    }

    fn create_view(&self, desc: &ViewDesc) -> Result<View> {
        let texture = live(&self.0.textures, desc.texture);
        assert_inside(desc, desc.first_level, desc.levels, texture.levels);
        assert_inside(desc, desc.first_layer, desc.layers, level_size(&texture, desc.first_level)[2]);
        assert!(desc.levels > 0 && desc.layers > 0, "{desc:?}");
        assert_eq!(desc.format.block_bytes(), texture.format.block_bytes(), "{desc:?} of {texture:?}");
        let needed = if desc.storage { TextureUses::STORAGE } else { TextureUses::SAMPLE };
        assert!(texture.uses.contains(needed), "{desc:?} of {texture:?}");
        Ok(self.0.views.insert(ViewObject::Texture(*desc)))
    }

    fn create_buffer_view(&self, range: &BufferRange, _: Format) -> Result<View> {
        self.0.range(range.buffer, range.offset, range.size);
        Ok(self.0.views.insert(ViewObject::Buffer(*range)))
    }

    fn destroy_view(&self, view: View) {
        destroy(&self.0.views, view);
    }

    fn create_sampler(&self, _: &SamplerDesc) -> Result<Sampler> {
        Ok(self.0.samplers.insert(()))
    }

    fn destroy_sampler(&self, sampler: Sampler) {
        destroy(&self.0.samplers, sampler);
    }

    fn create_program(&self, desc: &ProgramDesc<'_>) -> Result<Program> {
        let has = |stage: Stage| !desc.code[stage as usize].is_empty();
        assert_ne!(has(Stage::Compute), has(Stage::Vertex) && has(Stage::Fragment));
        let mut slots = Vec::new();
        for binding in desc.layout.bindings.iter() {
            let most = if binding.kind == BindingKind::Texture { MAX_TEXTURES } else { MAX_BLOCKS };
            assert_inside(binding, binding.slot, binding.count, most as u64);
            let own = binding.slot..binding.slot + binding.count;
            slots.extend(own.map(|slot| (binding.kind, slot as usize, binding.dimension)));
        }
        let ProgramLayout { constants_size, vertex_inputs, .. } = desc.layout;
        let program = ProgramObject { is_compute: has(Stage::Compute), constants_size, vertex_inputs, slots };
        Ok(self.0.programs.insert(program))
    }

    fn export_program(&self, program: Program) -> Result<Vec<u8>> {
        live(&self.0.programs, program);
        Ok(Vec::new())
    }

    fn destroy_program(&self, program: Program) {
        destroy(&self.0.programs, program);
    }

    fn wait_fence(&self, fence: Fence, _: u64) -> Result<bool> {
        live(&self.0.fences, fence);
        Ok(true)
    }

    fn destroy_fence(&self, fence: Fence) {
        destroy(&self.0.fences, fence);
    }

    unsafe fn create_surface(&self, _: &SurfaceDesc) -> Result<Surface> {
        Err(Error::refused("the device has no windows"))
    }

    fn surface_size(&self, _: Surface) -> Result<[u32; 2]> {
        unreachable!("there are no surfaces")
    }

    fn destroy_surface(&self, _: Surface) {
        unreachable!("there are no surfaces")
    }
}
