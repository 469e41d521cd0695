//! Devices under validation, and shorthand for the objects that tests need.

use std::collections::HashMap;
use std::process::Command;
use std::sync::{Arc, LazyLock, Once};

use ash::vk;
use mgl_hal::{Device as _, *};
use parking_lot::Mutex;

use crate::gpu::Gpu;
use crate::instance::Instance;

pub const SIZE: u32 = 4;
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const NOTHING: [u8; 4] = [0; 4];

/// Covers the viewport with three vertices, counter-clockwise.
pub const COVER: &str =
    "void main() { gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0, 0.5, 1); }";
pub const BLOCK_COLOR: &str =
    "layout(set = 1, binding = 0) uniform B { uint value; }; layout(location = 0) out vec4 color;
    void main() { color = unpackUnorm4x8(value); }";
pub const CONSTANT_COLOR: &str =
    "layout(set = 0, binding = 0) uniform C { uint value; }; layout(location = 0) out vec4 color;
    void main() { color = unpackUnorm4x8(value); }";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setup {
    /// All that the driver has.
    Newest,
    /// Vulkan 1.1 and no faster path.
    Baseline,
    /// As `Baseline`, with buffers that the host cannot reach, no dynamic offsets, and batches that split often.
    Awkward,
}

/// A device, and what the layers have said of it.
pub struct Validated {
    pub device: crate::device::Device,
    messages: Arc<Mutex<Vec<String>>>,
}

impl Validated {
    pub fn open(setup: Setup, display: NativeDisplay) -> Self {
        static ENVIRONMENT: Once = Once::new();
        // SAFETY: no test reads the environment outside the standard library before it has passed this point.
        ENVIRONMENT.call_once(|| unsafe {
            std::env::set_var("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT");
        });
        let messages = Arc::new(Mutex::new(Vec::new()));
        let heard = messages.clone();
        let listener = Arc::new(move |message: &str| heard.lock().push(message.to_owned()));
        let version = if setup == Setup::Newest { crate::instance::NEWEST_VERSION } else { vk::API_VERSION_1_1 };
        let instance = Instance::new(version, display.platform, &[c"VK_LAYER_KHRONOS_validation"], Some(listener));
        let instance = Arc::new(instance.expect("the tests need a Vulkan driver and the validation layers"));
        let mut adapter = crate::adapter::probe(&instance).unwrap()[0];
        if setup != Setup::Newest {
            adapter.capabilities.features -= Features::MULTI_DRAW;
        }
        let mut gpu = Gpu::open(instance, &adapter).unwrap();
        if setup == Setup::Awkward {
            gpu.tuning = crate::tuning::Tuning {
                dynamic_offsets: false,
                maps_all_buffers: false,
                batch_work: 256,
                batches_in_flight: 1,
            };
        }
        Self { device: crate::device::Device::new(gpu, display), messages }
    }

    pub fn assert_silent(&self) {
        let messages = std::mem::take(&mut *self.messages.lock());
        assert!(messages.is_empty(), "the validation layers said:\n{}", messages.join("\n"));
    }

    /// Closes the device, which makes the layers report whatever has leaked.
    pub fn close(self) {
        let Self { device, messages } = self;
        let instance = device.0.gpu.instance.clone();
        drop(device);
        assert_eq!(Arc::strong_count(&instance), 1, "the device is still held");
        assert_eq!(*messages.lock(), Vec::<String>::new());
    }
}

/// Runs a test on each setup that has `features`.
pub fn check(features: Features, test: impl Fn(&mut Rig)) {
    static DEVICES: LazyLock<Mutex<HashMap<Setup, Validated>>> = LazyLock::new(Default::default);
    for setup in [Setup::Newest, Setup::Baseline, Setup::Awkward] {
        let mut devices = DEVICES.lock();
        let validated = devices.entry(setup).or_insert_with(|| Validated::open(setup, NativeDisplay::default()));
        validated.messages.lock().clear();
        if validated.device.0.gpu.has(features) {
            println!("on {setup:?}");
            test(&mut Rig::new(&validated.device, setup).unwrap());
            validated.assert_silent();
        }
    }
}

fn compile(stage: Stage, body: &str) -> Vec<u8> {
    static COMPILED: LazyLock<Mutex<HashMap<String, Vec<u8>>>> = LazyLock::new(Default::default);
    let compile = || {
        let folder = tempfile::tempdir().unwrap();
        let name = format!("shader.{}", ["vert", "tesc", "tese", "geom", "frag", "comp"][stage as usize]);
        std::fs::write(folder.path().join(&name), format!("#version 460\n{body}\n")).unwrap();
        let output =
            Command::new("glslangValidator").args(["-V", "-o", "out.spv", &name]).current_dir(&folder).output();
        let output = output.expect("the tests need glslangValidator");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
        std::fs::read(folder.path().join("out.spv")).unwrap()
    };
    COMPILED.lock().entry(body.to_owned()).or_insert_with(compile).clone()
}

/// Slot 0 of a kind, for one stage.
pub fn binding(kind: BindingKind, stage: Stage, dimension: Dimension) -> Binding<'static> {
    let written = matches!(kind, BindingKind::StorageBlock | BindingKind::Image);
    Binding {
        kind,
        slot: 0,
        count: 1,
        stages: 1 << stage as u32,
        dimension,
        written,
        is_array: false,
        name: Slice::default(),
    }
}

pub fn range(buffer: Buffer, offset: u64, size: u64) -> BufferRange {
    BufferRange { buffer: Some(buffer), offset, size }
}

pub fn at(buffer: Buffer, offset: u64) -> BufferOffset {
    BufferOffset { buffer: Some(buffer), offset }
}

pub fn region(texture: Texture, origin: [u32; 3], size: [u32; 3]) -> TextureRegion {
    TextureRegion { texture, level: 0, aspects: Aspects::COLOR, origin, size }
}

pub fn whole(texture: Texture) -> TextureRegion {
    region(texture, [0; 3], [SIZE, SIZE, 1])
}

pub fn packed(row_bytes: u32, rows: u32) -> MemoryLayout {
    MemoryLayout { row_bytes: row_bytes.into(), layer_bytes: (row_bytes * rows).into() }
}

pub fn texture_desc(format: Format) -> TextureDesc {
    TextureDesc {
        dimension: Dimension::D2,
        format,
        size: [SIZE, SIZE, 1],
        levels: 1,
        samples: 1,
        uses: TextureUses::SAMPLE | TextureUses::RENDER,
    }
}

pub fn view_desc(texture: Texture, format: Format) -> ViewDesc {
    let (dimension, aspect, swizzle) = (Dimension::D2, Aspects::COLOR, Swizzle::IDENTITY);
    ViewDesc {
        texture,
        dimension,
        format,
        aspect,
        first_level: 0,
        levels: 1,
        first_layer: 0,
        layers: 1,
        swizzle,
        storage: false,
    }
}

pub fn target(texture: Texture) -> Target {
    Target { texture: Some(texture), format: Format::Rgba8Unorm, ..Default::default() }
}

/// A queue that draws to a small target. Each draw says what has changed by comparing states, as core would.
pub struct Rig {
    pub setup: Setup,
    pub queue: Box<dyn Queue>,
    pub device: crate::device::Device,
    pub target: Texture,
    pub state: State,
    pub constants: [u32; 4],
    pub assembly: Assembly,
    last: (State, [u32; 4]),
}

impl Rig {
    pub fn new(device: &crate::device::Device, setup: Setup) -> Result<Self> {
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
        state.raster.depth_zero_to_one = true;
        let assembly = Assembly { topology: Topology::Triangles, ..Default::default() };
        Ok(Self {
            setup,
            queue,
            device: device.clone(),
            target: texture,
            state,
            constants: [0; 4],
            assembly,
            last: Default::default(),
        })
    }

    pub fn try_program(&self, stages: &[(Stage, &str)], bindings: &[Binding<'_>], cached: &[u8]) -> Result<Program> {
        let code: Vec<_> = stages.iter().map(|&(stage, body)| (stage, compile(stage, body))).collect();
        let layout = ProgramLayout { bindings: bindings.into(), constants_size: 16, ..Default::default() };
        let mut desc = ProgramDesc { layout, cached: cached.into(), ..Default::default() };
        for (stage, bytes) in &code {
            desc.code[*stage as usize] = bytes.as_slice().into();
        }
        self.device.create_program(&desc)
    }

    pub fn use_program(&mut self, vertex: &str, fragment: &str, bindings: &[Binding<'_>]) {
        self.state.program =
            Some(self.try_program(&[(Stage::Vertex, vertex), (Stage::Fragment, fragment)], bindings, &[]).unwrap());
    }

    /// A program that fills the target with the texture in slot 0.
    pub fn use_sampling(&mut self, texture: Texture) {
        let fragment = "layout(set = 2, binding = 0) uniform sampler2D source; layout(location = 0) out vec4 color;
            void main() { color = texelFetch(source, ivec2(gl_FragCoord.xy), 0); }";
        self.use_program(COVER, fragment, &[binding(BindingKind::Texture, Stage::Fragment, Dimension::D2)]);
        self.state.textures[0] = self.sampled(texture);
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

    pub fn try_draw(&mut self, first: u32, count: u32) -> Result<()> {
        let ranges = [DrawRange { first, count, base_vertex: 0 }];
        let draw = Draw { assembly: self.assembly, instances: 1, base_instance: 0, ranges: ranges.as_slice().into() };
        self.submit(|queue, update| queue.draw(update, &draw))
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

    pub fn words(&mut self, buffer: Buffer, count: usize) -> Vec<u32> {
        let mut words = vec![0; count];
        self.queue.read_buffer(buffer, 0, bytemuck::cast_slice_mut(&mut words)).unwrap();
        words
    }

    /// Asserts the passes so far, unless the setup splits them on purpose.
    #[track_caller]
    pub fn assert_passes(&self, passes: u64) {
        if self.setup != Setup::Awkward {
            assert_eq!(self.queue.counters().passes, passes);
        }
    }
}
