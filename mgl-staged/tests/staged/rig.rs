//! Captures what a program's last stage makes, on the device as it is or with its early stages taken away.

use std::sync::Arc;

use mgl_hal::*;
use mgl_transpile::{KeyFlags, Language, LinkOptions, ShaderStage, Stages, VariantKey};

const CAPTURE_BYTES: u64 = 1 << 21;

pub struct Rig {
    queue: Box<dyn Queue>,
    device: Arc<dyn Device>,
    target: mgl_transpile::Target,
    pub capabilities: Capabilities,
    pub state: State,
}

impl Rig {
    /// The device as it is, and then one with neither geometry, tessellation nor feedback.
    pub fn both() -> [Self; 2] {
        [
            Features::empty(),
            Features::GEOMETRY | Features::TESSELLATION | Features::FEEDBACK | Features::FEEDBACK_STREAMS,
        ]
        .map(|removed| {
            let (backend, display) = (mgl_backend_vk::backend(), NativeDisplay::default());
            // SAFETY: a headless display has no connection.
            let (device, mut adapter) = unsafe {
                let adapter = backend.probe(&display).unwrap()[0];
                (backend.open(&display, &adapter).unwrap(), adapter)
            };
            adapter.capabilities.features -= removed;
            let (device, staged) = mgl_staged::wrap(device, &mut adapter.capabilities);
            assert_eq!(staged.contains(mgl_staged::Staged::GEOMETRY), !removed.is_empty());
            let mut state = State::default();
            state.raster.discard = true;
            state.targets = Targets { width: 1, height: 1, layers: 1, samples: 1, ..Targets::default() };
            let target = mgl_transpile::Target { staged, ..mgl_transpile::Target::new(Language::SpirV) };
            Self { queue: device.create_queue().unwrap(), device, target, capabilities: adapter.capabilities, state }
        })
    }

    pub fn buffer(&mut self, bytes: &[u8]) -> Option<Buffer> {
        let buffer =
            self.device.create_buffer(&BufferDesc { size: bytes.len() as u64, uses: BufferUses::empty() }).unwrap();
        self.queue.write_buffer(buffer, 0, bytes, WriteMode::Ordered).unwrap();
        Some(buffer)
    }

    /// Uses a program whose `vec4 r` is captured.
    pub fn program(&mut self, sources: &[(ShaderStage, &str)]) {
        let patch_vertices = self.state.raster.patch_vertices;
        self.variant(sources, VariantKey { flags: KeyFlags::CAPTURE, patch_vertices, ..VariantKey::default() });
    }

    pub fn variant(&mut self, sources: &[(ShaderStage, &str)], key: VariantKey) {
        let captures = key.flags.contains(KeyFlags::CAPTURE);
        let compile = |(stage, source): &(ShaderStage, &str)| {
            let compiled =
                mgl_transpile::compile(*stage, format!("#version 450\n{source}").as_bytes(), &Default::default());
            compiled.shader.unwrap_or_else(|| panic!("{}", compiled.log))
        };
        let options = LinkOptions {
            feedback_varyings: captures.then(|| "r".into()).into_iter().collect(),
            ..LinkOptions::default()
        };
        let linked = mgl_transpile::link(&sources.iter().map(compile).collect::<Vec<_>>(), &options).unwrap();
        let code = mgl_transpile::generate(&Stages::of(&linked), &key, &self.target).unwrap();
        let stages: Vec<_> = code.stages.into_iter().map(|(stage, code)| (stage, code.as_bytes().to_vec())).collect();
        let vertex_inputs = code.vertex_inputs.iter().map(|input| 1 << input.location).sum();
        let layout = ProgramLayout {
            constants_size: 4 * code.constants.words,
            vertex_inputs,
            captures,
            color_outputs: code.fragment_outputs.len() as u32,
            ..Default::default()
        };
        let mut desc = ProgramDesc { layout, ..ProgramDesc::default() };
        stages.iter().for_each(|(stage, code)| desc.code[stage.index()] = code.as_slice().into());
        mgl_staged::attach(&mut desc, &code.staging);
        self.state.program = Some(self.device.create_program(&desc).unwrap());
    }

    /// Draws into two cleared layers of 8 × 4 integers, and gives their rows side by side, top first, a digit a pixel.
    pub fn picture(&mut self, topology: Topology, count: u32) -> Vec<String> {
        let (format, size) = (Format::R8Uint, [8, 4, 2]);
        let desc = TextureDesc {
            dimension: Dimension::D2Array,
            format,
            size,
            levels: 1,
            samples: 1,
            uses: TextureUses::RENDER,
        };
        let texture = self.device.create_texture(&desc).unwrap();
        let state = &mut self.state;
        state.targets = Targets { width: 8, height: 4, layers: 2, samples: 1, ..Targets::default() };
        state.targets.colors[0] = Target { texture: Some(texture), format, level: 0, first_layer: 0, layered: true };
        state.viewports[0] = Viewport { width: 8.0, height: 4.0, far: 1.0, ..Viewport::default() };
        state.scissors[0] = Rect { x: 0, y: 0, width: 8, height: 4 };
        (state.raster.discard, state.blend.targets[0].write_mask) = (false, 15);
        self.queue
            .clear(&Clear { targets: state.targets, rect: state.scissors[0], color_mask: 1, ..Clear::default() })
            .unwrap();
        self.draw(Assembly { topology, ..Assembly::default() }, count, 1);
        let (mut pixels, region) =
            ([0; 64], TextureRegion { texture, level: 0, aspects: Aspects::COLOR, origin: [0; 3], size });
        self.queue.read_texture(&region, &MemoryLayout { row_bytes: 8, layer_bytes: 32 }, &mut pixels).unwrap();
        self.device.destroy_texture(texture);
        let row = |start: usize| {
            pixels[start..start + 8].iter().map(|&pixel| char::from(b'0' + pixel)).collect::<String>().replace('0', ".")
        };
        (0..4).rev().map(|y| format!("{} {}", row(8 * y), row(32 + 8 * y))).collect()
    }

    fn draw(&mut self, assembly: Assembly, count: u32, instances: u32) {
        let update = Update { state: &self.state, constants: [0; 64].as_slice().into(), changed: Changed::all() };
        let ranges = [DrawRange { first: 0, count, base_vertex: 0 }];
        self.queue
            .draw(&update, &Draw { assembly, instances, base_instance: 0, ranges: ranges.as_slice().into() })
            .unwrap();
    }

    /// Draws, and gives each captured primitive of so many corners.
    pub fn capture(&mut self, assembly: Assembly, count: u32, instances: u32, corners: usize) -> Vec<Vec<[f32; 4]>> {
        let buffer = self.device.create_buffer(&BufferDesc { size: CAPTURE_BYTES, uses: BufferUses::READS }).unwrap();
        let (queue, mut feedback) = (&mut self.queue, Feedback::default());
        feedback.buffers[0] = BufferRange { buffer: Some(buffer), offset: 0, size: CAPTURE_BYTES };
        let written = queue.create_query(QueryKind::PrimitivesWritten, 0).unwrap();
        queue.set_feedback(&feedback).unwrap();
        queue.begin_query(written).unwrap();
        self.draw(Assembly { captured: true, ..assembly }, count, instances);
        let queue = &mut self.queue;
        queue.end_query(written).unwrap();
        queue.set_feedback(&Feedback::default()).unwrap();
        let mut vertices = vec![[0.0; 4]; queue.query_result(written, true).unwrap().unwrap() as usize * corners];
        if !vertices.is_empty() {
            queue.read_buffer(buffer, 0, bytemuck::cast_slice_mut(&mut vertices)).unwrap();
        }
        queue.destroy_query(written);
        self.device.destroy_buffer(buffer);
        vertices.chunks(corners).map(Vec::from).collect()
    }
}
