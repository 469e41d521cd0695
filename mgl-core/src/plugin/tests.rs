//! What only shows at the seam, seen through a layer around each backend.

use std::sync::Arc;

use mgl_hal::{self as hal, DeviceLayer, QueueLayer};
use parking_lot::Mutex;

use crate::context::Device;
use crate::surface::{Display, Report};
use crate::*;

const STAGES: [(ShaderStage, &str); 2] = [
    (ShaderStage::Vertex, "#version 330\nvoid main() { gl_Position = vec4(gl_VertexID); }"),
    (ShaderStage::Fragment, "#version 330\nuniform vec4 color; out vec4 result; void main() { result = color; }"),
];

pub(super) fn layered_display(
    layer: impl DeviceLayer,
    backend: &dyn hal::Backend,
    profile: Option<hal::DeviceProfile>,
) -> Display {
    let headless = hal::NativeDisplay::default();
    // SAFETY: there is no connection.
    let mut adapter = unsafe { backend.probe(&headless) }.unwrap()[0];
    profile.inspect(|profile| profile.lower(&mut adapter.capabilities).unwrap());
    // SAFETY: as above.
    let device = layer.wrap(unsafe { backend.open(&headless, &adapter) }.unwrap());
    let adapters = vec![crate::surface::AdapterReport::new(backend.name().as_str(), &adapter)];
    let report = Report { adapters, chosen: 0, reason: String::new(), skipped: Vec::new() };
    Display { device: Arc::new(Device::new(device, &adapter, report, &Config::default(), (headless, None))) }
}

/// Runs a test with a program in use, on each backend behind a layer.
fn behind(layer: impl DeviceLayer + Clone, test: impl Fn(&mut Context, Program) -> Result<()>) {
    for backend in [mgl_backend_vk::backend(), mgl_backend_gles::backend()] {
        let display = layered_display(layer.clone(), &*backend, None);
        let mut gl = Context::builder().display(&display).debug(true).headless(1, 1).unwrap();
        let (program, array) = (gl.build_program(&STAGES).unwrap(), gl.create_vertex_array());
        gl.use_program(Some(program)).and(gl.bind_vertex_array(Some(array))).unwrap();
        test(&mut gl, program).unwrap();
    }
}

#[derive(Clone)]
struct RefusesPrograms;

impl DeviceLayer for RefusesPrograms {
    fn create_program(&self, _: &dyn hal::Device, _: &hal::ProgramDesc<'_>) -> hal::Result<hal::Program> {
        Err(hal::Error::refused("the fragment stage has too many registers"))
    }
}

#[test]
fn a_program_that_the_driver_refuses_is_named_with_the_drivers_words() {
    behind(RefusesPrograms, |gl, program| {
        let error = gl.draw_arrays(Primitive::Triangles, 0..3).unwrap_err();
        gl.record_error(error);
        let message = gl.get_debug_message_log(1, None).remove(0).text;
        assert!(
            message.contains(&format!("program {program}: ")) && message.ends_with("too many registers"),
            "{message}"
        );
        assert!(gl.get_program_info_log(program)?.contains("the fragment stage has too many registers"));
        Ok(())
    });
}

/// Notes, for each draw, whether it brought constants.
#[derive(Clone, Default)]
struct WatchesConstants(Arc<Mutex<Vec<bool>>>);

impl DeviceLayer for WatchesConstants {
    fn create_queue(&self, inner: &dyn hal::Device) -> hal::Result<Box<dyn hal::Queue>> {
        Ok(QueueLayer::wrap(self.clone(), inner.create_queue()?))
    }
}

impl QueueLayer for WatchesConstants {
    fn draw(&mut self, inner: &mut dyn hal::Queue, update: &hal::Update<'_>, draw: &hal::Draw<'_>) -> hal::Result<()> {
        self.0.lock().push(update.changed.contains(hal::Changed::CONSTANTS));
        inner.draw(update, draw)
    }
}

#[test]
fn writing_a_uniforms_present_value_uploads_nothing() {
    let watcher = WatchesConstants::default();
    behind(watcher.clone(), |gl, program| {
        let location = gl.get_uniform_location(program, "color")?.unwrap();
        for red in [0.5f32, 0.5, 1.0] {
            gl.uniform(location, (&[red; 4]).into())?;
            gl.draw_arrays(Primitive::Triangles, 0..3)?;
        }
        assert_eq!(std::mem::take(&mut *watcher.0.lock()), [true, false, true]);
        Ok(())
    });
}
