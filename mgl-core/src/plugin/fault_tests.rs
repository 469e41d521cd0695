//! A device that fails at each call in turn, seen through GL.

use std::sync::Arc;

use mgl_hal::{self as hal, DeviceLayer, ErrorKind, QueueLayer};
use parking_lot::Mutex;

use crate::surface::Display;
use crate::*;

const VERTEX: &str = "#version 330\nlayout(location = 0) in vec2 at; void main() { gl_Position = vec4(at, 0, 1); }";
const FRAGMENT: &str = "#version 330
uniform sampler2D image; out vec4 color; void main() { color = textureLod(image, vec2(0.5), 1.0); }";
const COLOR: [u8; 4] = [0, 255, 0, 255];

#[derive(Default)]
struct Plan {
    /// How many calls go by until one fails, and how it does.
    pending: Option<(u32, ErrorKind)>,
    is_lost: bool,
    objects: i64,
}

#[derive(Clone, Default)]
struct Faults(Arc<Mutex<Plan>>);

impl Faults {
    fn call(&self) -> hal::Result<()> {
        let plan = &mut *self.0.lock();
        plan.pending.iter_mut().for_each(|pending| pending.0 -= 1);
        let kind = plan.pending.take_if(|pending| pending.0 == 0).map(|pending| pending.1);
        plan.is_lost |= kind == Some(ErrorKind::DeviceLost);
        let kind = if plan.is_lost { Some(ErrorKind::DeviceLost) } else { kind };
        kind.map_or(Ok(()), |kind| Err(hal::Error::new(kind, "the fault was injected")))
    }

    fn display(&self, backend: &dyn hal::Backend, profile: Option<hal::DeviceProfile>) -> Display {
        super::tests::layered_display(self.clone(), backend, profile)
    }
}

macro_rules! objects {
    ($($create:ident($desc:ty) $handle:ident $destroy:ident;)+) => {$(
        fn $create(&self, inner: &dyn hal::Device, desc: &$desc) -> hal::Result<hal::$handle> {
            self.call().and_then(|()| inner.$create(desc)).inspect(|_| self.0.lock().objects += 1)
        }

        fn $destroy(&self, inner: &dyn hal::Device, handle: hal::$handle) {
            self.0.lock().objects -= 1;
            inner.$destroy(handle);
        }
    )+};
}

impl DeviceLayer for Faults {
    fn create_queue(&self, inner: &dyn hal::Device) -> hal::Result<Box<dyn hal::Queue>> {
        self.call().and_then(|()| Ok(QueueLayer::wrap(self.clone(), inner.create_queue()?)))
    }

    objects! {
        create_buffer(hal::BufferDesc) Buffer destroy_buffer;
        create_texture(hal::TextureDesc) Texture destroy_texture;
        create_view(hal::ViewDesc) View destroy_view;
        create_sampler(hal::SamplerDesc) Sampler destroy_sampler;
        create_program(hal::ProgramDesc<'_>) Program destroy_program;
    }
}

macro_rules! commands {
    ($($name:ident($($argument:ident: $ty:ty),*) $result:ty;)+) => {$(
        fn $name(&mut self, inner: &mut dyn hal::Queue, $($argument: $ty),*) -> hal::Result<$result> {
            self.call().and_then(|()| inner.$name($($argument),*))
        }
    )+};
}

impl QueueLayer for Faults {
    commands! {
        draw(update: &hal::Update<'_>, draw: &hal::Draw<'_>) ();
        dispatch(update: &hal::Update<'_>, dispatch: &hal::Dispatch) ();
        clear(clear: &hal::Clear) ();
        blit(blit: &hal::Blit) ();
        write_buffer(buffer: hal::Buffer, offset: u64, data: &[u8], mode: hal::WriteMode) ();
        write_texture(region: &hal::TextureRegion, layout: &hal::MemoryLayout, data: &[u8]) ();
        read_texture(region: &hal::TextureRegion, layout: &hal::MemoryLayout, data: &mut [u8]) ();
        copy_texture(source: &hal::TextureRegion, destination: &hal::TextureRegion) ();
        create_query(kind: hal::QueryKind, stream: u32) hal::Query;
        query_result(query: hal::Query, wait: bool) Option<u64>;
        fence() hal::Fence;
    }
}

/// Uses a little of everything, and gives the pixel that it drew. `run` makes each command that reaches the device.
fn frame(
    gl: &mut Context,
    run: impl Fn(&mut Context, &mut dyn FnMut(&mut Context) -> Result<()>) -> Result<()>,
) -> Result<[u8; 4]> {
    let program = gl.build_program(&[(ShaderStage::Vertex, VERTEX), (ShaderStage::Fragment, FRAGMENT)])?;
    let (array, buffer, texture) = (gl.create_vertex_array(), gl.create_buffer(), gl.create_texture(TextureTarget::D2));
    let (query, extent, mut pixel) = (gl.create_query(QueryTarget::SamplesPassed), Extent::d2(2, 2), [0; 4]);
    let corners = [-1.0f32, -1.0, 3.0, -1.0, -1.0, 3.0];
    gl.use_program(Some(program))?;
    gl.bind_vertex_array(Some(array))?;
    gl.bind_buffer(BufferTarget::Array, Some(buffer))?;
    gl.bind_texture_unit(0, Some(texture))?;
    gl.vertex_attrib_pointer(0, AttribFormat::new(2, AttribType::F32, AttribKind::Float)?, 0, 0)?;
    gl.set_vertex_array_attrib_enabled(gl.bound_vertex_array(), 0, true)?;
    run(gl, &mut |gl| gl.buffer_data(buffer, bytemuck::cast_slice(&corners), BufferUsage::StaticDraw))?;
    run(gl, &mut |gl| gl.texture_storage(texture.into(), 2, InternalFormat::Rgba8, extent))?;
    run(gl, &mut |gl| {
        gl.texture_sub_image(texture.into(), 0, extent.into(), Pixels::rgba8([COLOR; 4].as_flattened()))
    })?;
    run(gl, &mut |gl| gl.generate_mipmap(texture.into()))?;
    run(gl, &mut |gl| gl.clear(BufferMask::all()))?;
    run(gl, &mut |gl| gl.begin_query(QueryTarget::SamplesPassed, 0, query))?;
    run(gl, &mut |gl| gl.draw_arrays(Primitive::Triangles, 0..3))?;
    run(gl, &mut |gl| gl.end_query(QueryTarget::SamplesPassed, 0))?;
    run(gl, &mut |gl| gl.get_query_object(query, QueryParameter::ResultAvailable).map(drop))?;
    run(gl, &mut |gl| gl.fence_sync().map(drop))?;
    run(gl, &mut |gl| gl.read_pixels(0, 0, 1, 1, PixelsMut::rgba8(&mut pixel)))?;
    Ok(pixel)
}

/// Fails each call of a new context in turn, until `test` makes no more of them. No object may be left.
fn fail_each_call(kind: ErrorKind, test: impl Fn(&mut Context)) {
    for (backend, profile) in
        [(mgl_backend_vk::backend(), None), (mgl_backend_gles::backend(), Some(hal::DeviceProfile::Floor))]
    {
        for number in 1.. {
            println!("on {:?}, call {number} fails", backend.name());
            let faults = Faults::default();
            let display = faults.display(&*backend, profile);
            faults.0.lock().pending = Some((number, kind));
            match Context::builder().display(&display).lose_context_on_reset(true).headless(1, 1) {
                Ok(mut gl) => test(&mut gl),
                Err(error) => assert!(error.to_string().contains("injected"), "{error}"),
            }
            drop(display);
            // A worker thread may be the last to let go of the device.
            for _ in (0..5000).take_while(|_| Arc::strong_count(&faults.0) > 1) {
                std::thread::sleep(std::time::Duration::from_millis(2));
            }
            let plan = faults.0.lock();
            assert_eq!(plan.objects, 0);
            if plan.pending.is_some() {
                assert!(number > 10);
                break;
            }
        }
    }
}

#[test]
fn a_command_that_runs_out_of_memory_says_so_and_works_when_it_is_repeated() {
    fail_each_call(ErrorKind::OutOfMemory, |gl| {
        let drawn = frame(gl, |gl, command| {
            command(gl).or_else(|error| {
                assert_eq!(error.code(), ErrorCode::OutOfMemory, "{error}");
                command(gl)
            })
        });
        assert_eq!(drawn.unwrap(), COLOR);
    });
}

#[test]
fn polling_a_lost_device_ends() {
    let faults = Faults::default();
    let mut gl = Context::builder().display(&faults.display(&*mgl_backend_vk::backend(), None)).build().unwrap();
    let query = gl.create_query(QueryTarget::SamplesPassed);
    gl.begin_query(QueryTarget::SamplesPassed, 0, query).and(gl.end_query(QueryTarget::SamplesPassed, 0)).unwrap();
    faults.0.lock().is_lost = true;
    assert_eq!(gl.get_query_object(query, QueryParameter::ResultAvailable), Ok(Some(1)));
}

#[test]
fn a_lost_device_is_reported_as_a_reset() {
    fail_each_call(ErrorKind::DeviceLost, |gl| match frame(gl, |gl, command| command(gl)) {
        Ok(pixel) => assert_eq!((pixel, gl.get_graphics_reset_status()), (COLOR, ResetStatus::NoError)),
        Err(error) => {
            let found = (error.code(), gl.get_graphics_reset_status());
            assert_eq!(found, (ErrorCode::ContextLost, ResetStatus::Unknown), "{error}");
        }
    });
}
