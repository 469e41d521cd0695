//! Contexts to test with, and shorthand for drawing and looking.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, Once};

use mgl_core::prelude::*;
use mgl_core::surface::Display;
use mgl_core::{Config, ContextBuilder, Profile, Result};

pub const BACKENDS: [&str; 2] = ["vk", "gles"];
/// The width and height of the default framebuffer.
pub const SIZE: u32 = 8;

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const NOTHING: [u8; 4] = [0; 4];

/// Covers the viewport with three vertices and no attributes.
pub const COVER: &str = "#version 330
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0); }";
/// Writes the uniform `color`.
pub const UNIFORM_COLOR: &str = "#version 330
uniform vec4 color; out vec4 result;
void main() { result = color; }";

/// What the validation layers and the host's GLES have complained of.
static COMPLAINTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

thread_local!(static FIGURES: std::cell::Cell<String> = Default::default());

/// What the log said of the programs' costs when this thread last destroyed a context.
pub fn last_figures() -> String {
    FIGURES.take()
}

struct Listener;

impl log::Log for Listener {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() <= log::Level::Warn
    }

    fn log(&self, record: &log::Record) {
        if record.target() == "mgl_core::program::device" {
            FIGURES.set(record.args().to_string());
        }
        if !self.enabled(record.metadata()) {
            return;
        }
        println!("{}: {}", record.target(), record.args());
        if record.level() == log::Level::Error && record.target().starts_with("mgl_backend") {
            COMPLAINTS.lock().unwrap().push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

/// Settings that choose a backend, with the drivers' validation turned on.
pub fn config(backend: &str) -> Config {
    static VALIDATE: Once = Once::new();
    VALIDATE.call_once(|| {
        // SAFETY: no test has loaded a driver yet, so only Rust, which takes a lock, reads the environment.
        unsafe {
            std::env::set_var("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
            std::env::set_var("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT");
        }
        log::set_logger(&Listener).unwrap();
        log::set_max_level(log::LevelFilter::Info);
    });
    let mut config = Config::default();
    config.backend = Some(backend.into());
    config
}

/// Describes a context on the one display that all tests with these settings share.
pub fn builder(config: &Config) -> ContextBuilder {
    static DISPLAYS: LazyLock<Mutex<HashMap<String, Display>>> = LazyLock::new(Mutex::default);
    let mut displays = DISPLAYS.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let display = displays.entry(format!("{config:?}")).or_insert_with(|| Display::headless(config).unwrap());
    Context::builder().display(display)
}

/// Runs a test in a new context with a vertex array bound, and fails if a driver complained.
pub fn run(builder: ContextBuilder, test: impl FnOnce(&mut Context) -> Result<()>) {
    let mut gl = builder.headless(SIZE, SIZE).unwrap();
    let renderer = gl.get_string(gl::RENDERER).unwrap().to_string_lossy().into_owned();
    println!("on {renderer}");
    assert!(renderer.starts_with("mgl "));
    let array = gl.create_vertex_array();
    gl.bind_vertex_array(Some(array)).unwrap();
    gl.clear(BufferMask::all()).unwrap();
    test(&mut gl).unwrap();
    gl.finish().unwrap();
    drop(gl);
    let complaints = std::mem::take(&mut *COMPLAINTS.lock().unwrap());
    assert!(complaints.is_empty(), "the driver complained:\n{}", complaints.join("\n"));
}

/// Runs a test in a core context on each backend.
pub fn on_both(test: impl Fn(&mut Context) -> Result<()>) {
    BACKENDS.iter().for_each(|backend| run(builder(&config(backend)), &test));
}

/// Runs a test in a compatibility context on each backend.
pub fn on_both_legacy(test: impl Fn(&mut Context) -> Result<()>) {
    BACKENDS.iter().for_each(|backend| run(builder(&config(backend)).profile(Profile::Compatibility), &test));
}

/// Runs a test on each backend, as it is and without these features of `mgl_hal::Features`.
pub fn with_and_without(features: &[&str], test: impl Fn(&mut Context) -> Result<()>) {
    on_both(&test);
    for backend in BACKENDS {
        let mut config = config(backend);
        config.disabled_features = features.iter().map(|&name| name.into()).collect();
        println!("without {features:?}");
        run(builder(&config), &test);
    }
}

/// Links these stages, and uses the program.
pub fn use_stages(gl: &mut Context, stages: &[(ShaderStage, &str)]) -> Result<Program> {
    let program = gl.build_program(stages)?;
    gl.use_program(Some(program)).map(|()| program)
}

/// Links a vertex and a fragment shader, and uses the program.
pub fn use_shaders(gl: &mut Context, vertex: &str, fragment: &str) -> Result<Program> {
    use_stages(gl, &[(ShaderStage::Vertex, vertex), (ShaderStage::Fragment, fragment)])
}

/// Sets a uniform of a program by its name.
pub fn set<'a>(gl: &mut Context, program: Program, name: &str, value: impl Into<UniformValue<'a>>) -> Result<()> {
    let location = gl.get_uniform_location(program, name)?.expect("the uniform is active");
    gl.program_uniform(program, location, value.into())
}

/// A mutable buffer that holds these values.
pub fn buffer_of<T: bytemuck::Pod>(gl: &mut Context, values: &[T]) -> Result<Buffer> {
    let buffer = gl.create_buffer();
    gl.buffer_data(buffer, bytemuck::cast_slice(values), BufferUsage::StaticDraw).map(|()| buffer)
}

/// All that a buffer holds.
pub fn contents<T: bytemuck::Pod>(gl: &mut Context, buffer: Buffer) -> Result<Vec<T>> {
    let size = gl.get_buffer_parameter(buffer, gl::BUFFER_SIZE)?.integer() as usize;
    let mut values = vec![T::zeroed(); size / size_of::<T>()];
    gl.get_buffer_sub_data(buffer, 0, bytemuck::cast_slice_mut(&mut values)).map(|()| values)
}

/// Feeds an attribute from a new buffer.
pub fn attribute<T: bytemuck::Pod>(gl: &mut Context, index: u32, format: AttribFormat, values: &[T]) -> Result<Buffer> {
    let buffer = buffer_of(gl, values)?;
    gl.bind_buffer(BufferTarget::Array, Some(buffer))?;
    gl.vertex_attrib_pointer(index, format, 0, 0)?;
    gl.set_vertex_array_attrib_enabled(gl.bound_vertex_array(), index, true).map(|()| buffer)
}

/// The format of this many floats.
pub fn floats(components: u32) -> AttribFormat {
    AttribFormat::new(components, AttribType::F32, AttribKind::Float).unwrap()
}

/// One pixel of the read buffer.
pub fn pixel(gl: &mut Context, x: i32, y: i32) -> Result<[u8; 4]> {
    let mut pixel = [0; 4];
    gl.read_pixels(x, y, 1, 1, PixelsMut::rgba8(&mut pixel)).map(|()| pixel)
}

/// The code of the error that a command must give.
#[track_caller]
pub fn error_of<T: std::fmt::Debug>(result: Result<T>) -> ErrorCode {
    result.unwrap_err().code()
}

/// As [`builder`], for a backend that may be masked down to a device profile.
pub fn builder_as(backend: &str, profile: Option<&str>) -> ContextBuilder {
    let mut config = config(backend);
    config.device_profile = profile.map(String::from);
    builder(&config)
}
