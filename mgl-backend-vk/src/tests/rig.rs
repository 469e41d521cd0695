//! Devices under validation, and programs from GLSL.

use std::collections::HashMap;
use std::process::Command;
use std::sync::{Arc, LazyLock, Once};

use ash::vk;
use mgl_hal::*;
pub use mgl_hal_rig::*;
use parking_lot::Mutex;

use crate::gpu::Gpu;
use crate::instance::Instance;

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
    /// The poorest phone.
    Floor,
    /// As `Baseline`, with every quirk, buffers that the host cannot reach, no dynamic offsets, and batches that split often.
    Awkward,
}

/// A device, and what the layers have said of it.
pub struct Validated {
    pub device: crate::device::Device,
    setup: Setup,
    messages: Arc<Mutex<Vec<String>>>,
}

impl Validated {
    pub fn open(setup: Setup, display: NativeDisplay) -> Self {
        Self::open_changed(setup, display, |_| {})
    }

    /// `change` makes the device pretend to be another.
    pub fn open_changed(setup: Setup, display: NativeDisplay, change: impl FnOnce(&mut Gpu)) -> Self {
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
        if setup == Setup::Awkward {
            adapter.capabilities.quirks = Quirks::all();
        }
        if setup == Setup::Floor {
            DeviceProfile::Floor.lower(&mut adapter.capabilities).unwrap();
        }
        let mut gpu = Gpu::open(instance, &adapter).unwrap();
        if setup == Setup::Awkward {
            gpu.tuning = crate::tuning::Tuning {
                dynamic_offsets: false,
                pushed_bytes: 0,
                maps_all_buffers: false,
                batch_work: 1024,
                pass_work: 2048,
                split_pass_work: 1024,
                batches_in_flight: 1,
                ..gpu.tuning
            };
        }
        if setup == Setup::Baseline {
            gpu.tuning.pushed_bytes = 0;
        }
        change(&mut gpu);
        Self { device: crate::device::Device::new(gpu, display), setup, messages }
    }

    pub fn rig(&self) -> Rig {
        let host = Host { setup: self.setup, device: self.device.clone() };
        Rig::new(Arc::new(self.device.clone()), self.device.0.gpu.capabilities, host).unwrap()
    }

    pub fn assert_silent(&self) {
        let messages = std::mem::take(&mut *self.messages.lock());
        assert!(messages.is_empty(), "the validation layers said:\n{}", messages.join("\n"));
    }

    /// Closes the device, which makes the layers report whatever has leaked.
    pub fn close(self) {
        let Self { device, messages, .. } = self;
        let instance = device.0.gpu.instance.clone();
        drop(device);
        assert_eq!(Arc::strong_count(&instance), 1, "the device is still held");
        assert_eq!(*messages.lock(), Vec::<String>::new());
    }
}

/// For [`check`]: a test that needs no feature.
pub const ANY: Features = Features::empty();

/// Runs a test on each setup that has `features`.
pub fn check(features: Features, test: impl Fn(&mut Rig)) {
    static DEVICES: LazyLock<Mutex<HashMap<Setup, Validated>>> = LazyLock::new(Default::default);
    let mut has_run = false;
    for setup in [Setup::Newest, Setup::Baseline, Setup::Floor, Setup::Awkward] {
        let mut devices = DEVICES.lock();
        let validated = devices.entry(setup).or_insert_with(|| Validated::open(setup, NativeDisplay::default()));
        validated.messages.lock().clear();
        if validated.device.0.gpu.has(features) {
            println!("on {setup:?}");
            test(&mut validated.rig());
            validated.assert_silent();
            has_run = true;
        }
    }
    assert!(has_run, "no setup has {features:?}");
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

pub type Rig = mgl_hal_rig::Rig<Host>;

pub struct Host {
    pub setup: Setup,
    pub device: crate::device::Device,
}

pub trait VulkanRig {
    fn try_program(&self, stages: &[(Stage, &str)], bindings: &[Binding<'_>], cached: &[u8]) -> Result<Program>;
    fn use_program(&mut self, vertex: &str, fragment: &str, bindings: &[Binding<'_>]);
    /// A program that fills the target with the texture in slot 0.
    fn use_sampling(&mut self, texture: Texture);
    /// Asserts the passes so far, unless the setup splits them on purpose.
    fn assert_passes(&self, passes: u64);
}

impl VulkanRig for Rig {
    fn try_program(&self, stages: &[(Stage, &str)], bindings: &[Binding<'_>], cached: &[u8]) -> Result<Program> {
        let code: Vec<_> = stages.iter().map(|&(stage, body)| (stage, compile(stage, body))).collect();
        let layout = ProgramLayout { bindings: bindings.into(), constants_size: 16, ..Default::default() };
        let mut desc = ProgramDesc { layout, cached: cached.into(), ..Default::default() };
        for (stage, bytes) in &code {
            desc.code[*stage as usize] = bytes.as_slice().into();
        }
        self.device.create_program(&desc)
    }

    fn use_program(&mut self, vertex: &str, fragment: &str, bindings: &[Binding<'_>]) {
        self.state.program =
            Some(self.try_program(&[(Stage::Vertex, vertex), (Stage::Fragment, fragment)], bindings, &[]).unwrap());
    }

    fn use_sampling(&mut self, texture: Texture) {
        let fragment = "layout(set = 2, binding = 0) uniform sampler2D source; layout(location = 0) out vec4 color;
            void main() { color = texelFetch(source, ivec2(gl_FragCoord.xy), 0); }";
        self.use_program(COVER, fragment, &[binding(BindingKind::Texture, Stage::Fragment, Dimension::D2)]);
        self.state.textures[0] = self.sampled(texture);
    }

    #[track_caller]
    fn assert_passes(&self, passes: u64) {
        if self.host.setup != Setup::Awkward {
            assert_eq!(self.queue.counters().passes, passes);
        }
    }
}
