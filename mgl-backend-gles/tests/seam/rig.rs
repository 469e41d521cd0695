//! Devices as each kind of host, and programs from ESSL.

use std::cell::RefCell;

use mgl_hal::*;
pub use mgl_hal_rig::*;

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

struct NamedOnFailure(Option<DeviceProfile>);

impl Drop for NamedOnFailure {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("it failed under the profile {:?}", self.0);
        }
    }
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
    use DeviceProfile::*;
    if log::set_logger(&ErrorLog).is_ok() {
        log::set_max_level(log::LevelFilter::Error);
    }
    for profile in [None, Some(Modern), Some(Mali), Some(Floor), Some(Gles30)] {
        // SAFETY: the entry is this crate's own.
        let backend = unsafe { plugin::load(mgl_backend_gles::plugin_entry) }.unwrap();
        // SAFETY: as the caller promises.
        let mut adapter = unsafe { backend.probe(display) }.unwrap()[0];
        profile.inspect(|profile| profile.lower(&mut adapter.capabilities).unwrap());
        // SAFETY: as the caller promises.
        let device = checked(unsafe { backend.open(display, &adapter) }.unwrap(), &adapter.capabilities);
        let mut rig = Rig::new(device.into(), adapter.capabilities, ()).unwrap();
        let _named = NamedOnFailure(profile);
        test(&mut rig);
        rig.queue.flush().unwrap();
        drop(rig);
        assert_eq!(take_errors(), [""; 0]);
    }
}

pub type Rig = mgl_hal_rig::Rig<()>;

pub fn tight(texel_bytes: u32) -> MemoryLayout {
    packed(SIZE * texel_bytes, SIZE)
}

/// A texture of any format, for any use.
pub fn square(format: Format) -> TextureDesc {
    TextureDesc { uses: TextureUses::empty(), ..texture_desc(format) }
}

pub trait GlesRig {
    /// Another queue of the same device, with a target of its own.
    fn sibling(&self) -> Self;
    /// Whole shaders from their bodies, in which `AT(n)` gives a binding and `mgl_constants[0]` is declared.
    fn source(&self, body: &str) -> String;
    fn compile(&self, stages: &[(Stage, &str)], layout: ProgramLayout<'_>, cached: &[u8]) -> Result<Program>;
    /// Uses a program that covers the target with an expression's colour.
    fn shade(&mut self, declarations: &str, color: &str, bindings: &[Binding<'_>]);
    /// Uses a program whose colour is its constants, as bytes.
    fn shade_constants(&mut self, color: [u8; 4]);
    fn read(&mut self, region: &TextureRegion, texel_bytes: u32) -> Vec<u8>;
}

impl GlesRig for Rig {
    fn sibling(&self) -> Self {
        Self::new(self.device.clone(), self.capabilities, ()).unwrap()
    }

    fn source(&self, body: &str) -> String {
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

    fn compile(&self, stages: &[(Stage, &str)], mut layout: ProgramLayout<'_>, cached: &[u8]) -> Result<Program> {
        layout.constants_size = if stages.iter().any(|stage| stage.1.contains("mgl_constants")) { 16 } else { 0 };
        let body = |stage| stages.iter().find(|it| it.0 == stage).map(|it| self.source(it.1)).unwrap_or_default();
        let sources = Stage::ALL.map(body);
        let code = std::array::from_fn(|stage| sources[stage].as_str().into());
        self.device.create_program(&ProgramDesc { code, layout, cached: cached.into(), ..ProgramDesc::default() })
    }

    fn shade(&mut self, declarations: &str, color: &str, bindings: &[Binding<'_>]) {
        let fragment = format!("{declarations} out vec4 color; void main() {{ color = {color}; }}");
        let layout = ProgramLayout { bindings: bindings.into(), color_outputs: 1, ..ProgramLayout::default() };
        self.state.program =
            Some(self.compile(&[(Stage::Vertex, COVER), (Stage::Fragment, &fragment)], layout, &[]).unwrap());
    }

    fn shade_constants(&mut self, color: [u8; 4]) {
        self.shade("", "vec4(mgl_constants[0]) / 255.", &[]);
        self.constants = color.map(u32::from);
    }

    fn read(&mut self, region: &TextureRegion, texel_bytes: u32) -> Vec<u8> {
        let mut data = vec![0xEE; (SIZE * SIZE * region.size[2] * texel_bytes) as usize];
        self.queue.read_texture(region, &tight(texel_bytes), &mut data).unwrap();
        data
    }
}
