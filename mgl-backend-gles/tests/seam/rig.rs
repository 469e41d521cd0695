//! A device with a small target, and shorthand for the seam's calls.

use std::cell::RefCell;
use std::sync::Arc;

use mgl_hal::*;

pub const SIDE: u32 = 4;
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLACK: [u8; 4] = [0; 4];

/// A triangle that covers the target, with no inputs.
pub const COVER: &str =
    "void main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> 1, 0, 0) * 4. + vec4(-1, -1, 0, 1); }";

thread_local!(static ERRORS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

struct ErrorLog;

impl log::Log for ErrorLog {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        ERRORS.with_borrow_mut(|errors| errors.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

pub fn take_errors() -> Vec<String> {
    ERRORS.take()
}

/// Runs a test on the host as it is, and under each profile that takes other paths. No host error may be logged.
pub fn each_host(test: impl Fn(&mut Rig)) {
    // SAFETY: the display has no connection.
    unsafe { each_host_on(&NativeDisplay::default(), test) }
}

/// # Safety
/// The display's connection outlives the call.
pub unsafe fn each_host_on(display: &NativeDisplay, test: impl Fn(&mut Rig)) {
    if log::set_logger(&ErrorLog).is_ok() {
        log::set_max_level(log::LevelFilter::Error);
    }
    for profile in [None, Some(DeviceProfile::Mali), Some(DeviceProfile::Floor), Some(DeviceProfile::Gles30)] {
        println!("as {profile:?}");
        // SAFETY: the entry is this crate's own.
        let backend = unsafe { plugin::load(mgl_backend_gles::plugin_entry) }.unwrap();
        // SAFETY: as the caller promises.
        let mut adapter = unsafe { backend.probe(display) }.unwrap()[0];
        profile.inspect(|profile| profile.lower(&mut adapter.capabilities).unwrap());
        // SAFETY: as the caller promises.
        let device = checked(unsafe { backend.open(display, &adapter) }.unwrap(), &adapter.capabilities);
        let mut rig = Rig::new(device.into(), adapter.capabilities);
        test(&mut rig);
        rig.queue.flush().unwrap();
        drop(rig);
        assert_eq!(take_errors(), [""; 0]);
    }
}

pub struct Rig {
    pub queue: Box<dyn Queue>,
    pub device: Arc<dyn Device>,
    pub capabilities: Capabilities,
    pub state: State,
    pub constants: [u32; 4],
    pub target: Texture,
}

pub fn whole(texture: Texture, aspects: Aspects) -> TextureRegion {
    TextureRegion { texture, level: 0, aspects, origin: [0; 3], size: [SIDE, SIDE, 1] }
}

pub fn tight(texel_bytes: u32) -> MemoryLayout {
    MemoryLayout { row_bytes: (SIDE * texel_bytes).into(), layer_bytes: (SIDE * SIDE * texel_bytes).into() }
}

pub fn target(texture: Texture, format: Format) -> Target {
    Target { texture: Some(texture), format, ..Target::default() }
}

pub fn range(buffer: Buffer, offset: u64, size: u64) -> BufferRange {
    BufferRange { buffer: Some(buffer), offset, size }
}

pub fn square(format: Format) -> TextureDesc {
    TextureDesc {
        dimension: Dimension::D2,
        format,
        size: [SIDE, SIDE, 1],
        levels: 1,
        samples: 1,
        uses: TextureUses::empty(),
    }
}

pub fn view(texture: Texture, format: Format) -> ViewDesc {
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

pub fn binding(kind: BindingKind, stage: Stage, name: &str) -> Binding<'_> {
    let (stages, dimension) = (1 << stage as u32, Dimension::D2);
    Binding { kind, slot: 0, count: 1, stages, dimension, written: false, is_array: false, name: name.into() }
}

impl Rig {
    pub fn new(device: Arc<dyn Device>, capabilities: Capabilities) -> Self {
        let (queue, texture) =
            (device.create_queue().unwrap(), device.create_texture(&square(Format::Rgba8Unorm)).unwrap());
        let targets = Targets { width: SIDE, height: SIDE, layers: 1, samples: 1, ..Targets::default() };
        let mut state = State { targets, ..State::default() };
        state.targets.colors[0] = target(texture, Format::Rgba8Unorm);
        state.blend.targets[0].write_mask = 0xF;
        state.viewports[0] = Viewport { width: SIDE as f32, height: SIDE as f32, far: 1.0, ..Viewport::default() };
        state.scissors[0] = Rect { x: 0, y: 0, width: SIDE, height: SIDE };
        Self { queue, device, capabilities, state, constants: [0; 4], target: texture }
    }

    /// Another queue of the same device, with a target of its own.
    pub fn sibling(&self) -> Self {
        Self::new(self.device.clone(), self.capabilities)
    }

    pub fn buffer(&mut self, data: &[u8]) -> Buffer {
        let buffer =
            self.device.create_buffer(&BufferDesc { size: data.len() as u64, uses: BufferUses::empty() }).unwrap();
        self.queue.write_buffer(buffer, 0, data, WriteMode::Ordered).unwrap();
        buffer
    }

    pub fn bytes(&mut self, buffer: Buffer, size: usize) -> Vec<u8> {
        let mut data = vec![0xEE; size];
        self.queue.read_buffer(buffer, 0, &mut data).unwrap();
        data
    }

    /// Whole shaders from their bodies, in which `AT(n)` gives a binding and `mgl_constants[0]` is declared.
    pub fn source(&self, body: &str) -> String {
        let (version, at) = match self.capabilities.language {
            ShaderLanguage::Essl300 => (300, ""),
            ShaderLanguage::Essl310 => (310, "layout(binding = n)"),
            _ => (320, "layout(binding = n)"),
        };
        let constants = match (body.contains("mgl_constants"), self.capabilities.has(Features::CONSTANTS_BLOCK)) {
            (false, _) => "",
            (true, true) => "AT(0) layout(std140) uniform mgl_Constants { highp uvec4 mgl_constants[1]; };",
            (true, false) => "uniform highp uvec4 mgl_constants[1];",
        };
        format!(
            "#version {version} es\n#extension GL_EXT_texture_buffer : enable\n#define AT(n) {at}\nprecision highp float; precision highp int;\n{constants}\n{body}"
        )
    }

    pub fn compile(&self, stages: &[(Stage, &str)], mut layout: ProgramLayout<'_>, cached: &[u8]) -> Result<Program> {
        layout.constants_size = if stages.iter().any(|stage| stage.1.contains("mgl_constants")) { 16 } else { 0 };
        let body = |stage| stages.iter().find(|it| it.0 == stage).map(|it| self.source(it.1)).unwrap_or_default();
        let sources = Stage::ALL.map(body);
        let code = std::array::from_fn(|stage| sources[stage].as_str().into());
        self.device.create_program(&ProgramDesc { code, layout, cached: cached.into(), ..ProgramDesc::default() })
    }

    /// Uses a program that covers the target with an expression's colour.
    pub fn shade(&mut self, declarations: &str, color: &str, bindings: &[Binding<'_>]) {
        let fragment = format!("{declarations} out vec4 color; void main() {{ color = {color}; }}");
        let layout = ProgramLayout { bindings: bindings.into(), color_outputs: 1, ..ProgramLayout::default() };
        self.state.program =
            Some(self.compile(&[(Stage::Vertex, COVER), (Stage::Fragment, &fragment)], layout, &[]).unwrap());
    }

    /// Uses a program whose colour is its constants, as bytes.
    pub fn shade_constants(&mut self, color: [u8; 4]) {
        self.shade("", "vec4(mgl_constants[0]) / 255.", &[]);
        self.constants = color.map(u32::from);
    }

    pub fn draw_as(&mut self, changed: Changed, assembly: Assembly, ranges: &[DrawRange]) {
        let update = Update { state: &self.state, constants: self.constants[..].into(), changed };
        self.queue.draw(&update, &Draw { assembly, instances: 1, base_instance: 0, ranges: ranges.into() }).unwrap();
    }

    pub fn draw(&mut self, changed: Changed) {
        let assembly = Assembly { topology: Topology::Triangles, ..Assembly::default() };
        self.draw_as(changed, assembly, &[DrawRange { first: 0, count: 3, base_vertex: 0 }]);
    }

    pub fn clear(&mut self, color: [u8; 4]) {
        let colors = [color.map(|channel| (f32::from(channel) / 255.0).to_bits()); MAX_COLOR_TARGETS];
        let (targets, rect) = (self.state.targets, Rect { x: 0, y: 0, width: SIDE, height: SIDE });
        let aspects = targets.depth_stencil.format.aspects() - Aspects::COLOR;
        self.queue.clear(&Clear { targets, rect, color_mask: 1, aspects, colors, depth: 0.25, stencil: 7 }).unwrap();
    }

    pub fn read(&mut self, region: &TextureRegion, texel_bytes: u32) -> Vec<u8> {
        let mut data = vec![0xEE; (SIDE * SIDE * region.size[2] * texel_bytes) as usize];
        self.queue.read_texture(region, &tight(texel_bytes), &mut data).unwrap();
        data
    }

    /// The target's texels, from the bottom left.
    pub fn pixels(&mut self) -> Vec<[u8; 4]> {
        self.read(&whole(self.target, Aspects::COLOR), 4).as_chunks().0.to_vec()
    }

    /// The colour that the whole target has.
    pub fn color(&mut self) -> [u8; 4] {
        let pixels = self.pixels();
        assert!(pixels.iter().all(|pixel| *pixel == pixels[0]), "{pixels:?}");
        pixels[0]
    }

    /// The colour that a draw with all of the state gives.
    pub fn drawn(&mut self) -> [u8; 4] {
        self.draw(Changed::all());
        self.color()
    }
}
