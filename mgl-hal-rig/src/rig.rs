//! A queue that draws to a small target.

use std::sync::Arc;

use mgl_hal::*;

use crate::shorthand::*;

/// Each draw says what has changed by comparing states, as core would.
pub struct Rig<Host> {
    pub queue: Box<dyn Queue>,
    pub device: Arc<dyn Device>,
    pub capabilities: Capabilities,
    /// What one backend's tests know beside the seam.
    pub host: Host,
    pub target: Texture,
    pub state: State,
    pub constants: [u32; 4],
    pub assembly: Assembly,
    last: (State, [u32; 4]),
}

impl<Host> Rig<Host> {
    pub fn new(device: Arc<dyn Device>, capabilities: Capabilities, host: Host) -> Result<Self> {
        let queue = device.create_queue()?;
        let texture = device.create_texture(&texture_desc(Format::Rgba8Unorm))?;
        let mut state = State {
            targets: Targets { width: SIZE, height: SIZE, layers: 1, samples: 1, ..Default::default() },
            ..Default::default()
        };
        state.targets.colors[0] = target(texture);
        state.viewports[0] = Viewport { width: SIZE as f32, height: SIZE as f32, far: 1.0, ..Default::default() };
        state.scissors[0] = Rect { x: 0, y: 0, width: SIZE, height: SIZE };
        state.blend.targets[0].write_mask = 15;
        state.raster.depth_zero_to_one = capabilities.language == ShaderLanguage::SpirV;
        let assembly = Assembly { topology: Topology::Triangles, ..Default::default() };
        let (constants, last) = Default::default();
        Ok(Self { queue, device, capabilities, host, target: texture, state, constants, assembly, last })
    }

    /// The formats that have all of `uses`.
    pub fn formats(&self, uses: FormatUses) -> Vec<Format> {
        Format::ALL.iter().copied().filter(|&format| self.capabilities.format(format).uses.contains(uses)).collect()
    }

    pub fn sampled(&self, texture: Texture) -> SampledView {
        let view = self.device.create_view(&view_desc(texture, Format::Rgba8Unorm)).unwrap();
        SampledView { view: Some(view), sampler: Some(self.device.create_sampler(&SamplerDesc::default()).unwrap()) }
    }

    pub fn buffer(&mut self, uses: BufferUses, size: u64, data: &[u8]) -> Buffer {
        let buffer = self.device.create_buffer(&BufferDesc { size, uses }).unwrap();
        self.queue.write_buffer(buffer, 0, data, WriteMode::Ordered).unwrap();
        buffer
    }

    /// A buffer of just this data.
    pub fn holding(&mut self, data: &[u8]) -> Buffer {
        self.buffer(BufferUses::empty(), data.len() as u64, data)
    }

    pub fn texture(&mut self, color: [u8; 4]) -> Texture {
        let texture = self.device.create_texture(&texture_desc(Format::Rgba8Unorm)).unwrap();
        self.fill(texture, color);
        texture
    }

    pub fn fill(&mut self, texture: Texture, color: [u8; 4]) {
        self.queue
            .write_texture(&whole(texture), &packed(4 * SIZE, SIZE), &color.repeat((SIZE * SIZE) as usize))
            .unwrap();
    }

    pub fn set_color(&mut self, color: [u8; 4]) {
        self.constants[0] = u32::from_le_bytes(color);
    }

    pub fn submit<T>(&mut self, command: impl FnOnce(&mut dyn Queue, &Update<'_>) -> T) -> T {
        let (state, (old, constants)) = (&self.state, &self.last);
        let groups = [
            (Changed::PROGRAM | Changed::CONSTANTS, state.program != old.program),
            (Changed::CONSTANTS, self.constants != *constants),
            (Changed::TARGETS, state.targets != old.targets),
            (Changed::VERTEX_LAYOUT, state.vertex_layout != old.vertex_layout),
            (Changed::VERTEX_BUFFERS, state.vertex_buffers != old.vertex_buffers),
            (Changed::INDEX_BUFFER, state.index_buffer != old.index_buffer),
            (Changed::RASTER, state.raster != old.raster),
            (Changed::DEPTH_STENCIL, state.depth_stencil != old.depth_stencil),
            (Changed::BLEND, state.blend != old.blend),
            (Changed::VIEWPORTS, state.viewports != old.viewports),
            (Changed::SCISSORS, state.scissors != old.scissors),
            (Changed::VALUES, state.values != old.values),
            (Changed::UNIFORM_BLOCKS, state.uniform_blocks != old.uniform_blocks),
            (Changed::STORAGE_BLOCKS, state.storage_blocks != old.storage_blocks),
            (Changed::TEXTURES, state.textures != old.textures),
            (Changed::IMAGES, state.images != old.images),
        ];
        let changed = groups.into_iter().filter(|group| group.1).map(|group| group.0).collect();
        self.last = (state.clone(), self.constants);
        command(&mut *self.queue, &Update { state, constants: self.constants.as_slice().into(), changed })
    }

    pub fn draw_ranges(&mut self, ranges: &[DrawRange]) -> Result<()> {
        let draw = Draw { assembly: self.assembly, instances: 1, base_instance: 0, ranges: ranges.into() };
        self.submit(|queue, update| queue.draw(update, &draw))
    }

    pub fn try_draw(&mut self, first: u32, count: u32) -> Result<()> {
        self.draw_ranges(&[DrawRange { first, count, base_vertex: 0 }])
    }

    pub fn dispatch(&mut self, groups: [u32; 3]) {
        self.submit(|queue, update| queue.dispatch(update, &Dispatch { groups, ..Default::default() })).unwrap();
    }

    pub fn draw(&mut self) {
        self.try_draw(0, 3).unwrap();
    }

    /// Draws one pixel of the bottom row.
    pub fn draw_pixel(&mut self, x: u32) {
        self.state.scissors[0] = Rect { x, y: 0, width: 1, height: 1 };
        self.draw();
    }

    pub fn clear_desc(&self, color: [u8; 4]) -> Clear {
        let colors = [color.map(|channel| (f32::from(channel) / 255.0).to_bits()); MAX_COLOR_TARGETS];
        Clear {
            targets: self.state.targets,
            rect: Rect { x: 0, y: 0, width: SIZE, height: SIZE },
            color_mask: 1,
            colors,
            ..Default::default()
        }
    }

    pub fn clear(&mut self, color: [u8; 4]) {
        self.queue.clear(&self.clear_desc(color)).unwrap();
    }

    pub fn try_texels(&mut self, region: &TextureRegion) -> Result<Vec<[u8; 4]>> {
        let mut texels = vec![[0; 4]; region.size.iter().product::<u32>() as usize];
        self.queue.read_texture(region, &packed(4 * region.size[0], region.size[1]), texels.as_flattened_mut())?;
        Ok(texels)
    }

    pub fn texels(&mut self, region: &TextureRegion) -> Vec<[u8; 4]> {
        self.try_texels(region).unwrap()
    }

    pub fn bottom_row(&mut self) -> Vec<[u8; 4]> {
        self.texels(&region(self.target, [0; 3], [SIZE, 1, 1]))
    }

    /// The colour that the whole target has.
    pub fn color(&mut self) -> [u8; 4] {
        let texels = self.texels(&whole(self.target));
        assert!(texels.iter().all(|texel| *texel == texels[0]), "{texels:?}");
        texels[0]
    }

    /// The colour that a draw gives the whole target.
    pub fn drawn(&mut self) -> [u8; 4] {
        self.draw();
        self.color()
    }

    pub fn bytes(&mut self, buffer: Buffer, size: usize) -> Vec<u8> {
        let mut bytes = vec![0xEE; size];
        self.queue.read_buffer(buffer, 0, &mut bytes).unwrap();
        bytes
    }

    pub fn words(&mut self, buffer: Buffer, count: usize) -> Vec<u32> {
        bytemuck::pod_collect_to_vec(&self.bytes(buffer, 4 * count))
    }
}
