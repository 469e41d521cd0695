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
            assert_eq!(staged.is_empty(), removed.is_empty());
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
        let compile = |(stage, source): &(ShaderStage, &str)| {
            let compiled =
                mgl_transpile::compile(*stage, format!("#version 450\n{source}").as_bytes(), &Default::default());
            compiled.shader.unwrap_or_else(|| panic!("{}", compiled.log))
        };
        let options = LinkOptions { feedback_varyings: vec!["r".into()], ..LinkOptions::default() };
        let linked = mgl_transpile::link(&sources.iter().map(compile).collect::<Vec<_>>(), &options).unwrap();
        let key = VariantKey {
            flags: KeyFlags::CAPTURE,
            patch_vertices: self.state.raster.patch_vertices,
            ..VariantKey::default()
        };
        let code = mgl_transpile::generate(&Stages::of(&linked), &key, &self.target).unwrap();
        let stages: Vec<_> = code.stages.into_iter().map(|(stage, code)| (stage, code.into_bytes())).collect();
        let vertex_inputs = code.vertex_inputs.iter().map(|input| 1 << input.location).sum();
        let layout = ProgramLayout {
            constants_size: 4 * code.constants.words,
            vertex_inputs,
            captures: true,
            ..Default::default()
        };
        let mut desc = ProgramDesc { layout, ..ProgramDesc::default() };
        stages.iter().for_each(|(stage, code)| desc.code[stage.index()] = code.as_slice().into());
        mgl_staged::attach(&mut desc, &code.staging);
        self.state.program = Some(self.device.create_program(&desc).unwrap());
    }

    /// Draws, and gives each captured primitive of so many corners.
    pub fn capture(&mut self, assembly: Assembly, count: u32, instances: u32, corners: usize) -> Vec<Vec<[f32; 4]>> {
        let buffer = self.device.create_buffer(&BufferDesc { size: CAPTURE_BYTES, uses: BufferUses::READS }).unwrap();
        let (queue, mut feedback) = (&mut self.queue, Feedback::default());
        feedback.buffers[0] = BufferRange { buffer: Some(buffer), offset: 0, size: CAPTURE_BYTES };
        let written = queue.create_query(QueryKind::PrimitivesWritten, 0).unwrap();
        queue.set_feedback(&feedback).unwrap();
        queue.begin_query(written).unwrap();
        let update = Update { state: &self.state, constants: [0; 64].as_slice().into(), changed: Changed::all() };
        let ranges = [DrawRange { first: 0, count, base_vertex: 0 }];
        let draw = Draw {
            assembly: Assembly { captured: true, ..assembly },
            instances,
            base_instance: 0,
            ranges: ranges.as_slice().into(),
        };
        queue.draw(&update, &draw).unwrap();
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
