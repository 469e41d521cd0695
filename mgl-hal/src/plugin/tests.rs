use std::mem::offset_of;

use super::wire::Value;
use super::*;

struct Sample;

impl Backend for Sample {
    fn name(&self) -> Name {
        Name::new("sample")
    }

    unsafe fn probe(&self, display: &NativeDisplay) -> Result<Vec<Adapter>> {
        assert_eq!(display.screen, 0, "no such screen");
        let mut adapter = Adapter { name: Name::new("second"), ..Adapter::default() };
        adapter.capabilities.limits.texture_size = 64;
        Ok(vec![Adapter::default(), adapter])
    }

    unsafe fn open(&self, _: &NativeDisplay, _: &Adapter) -> Result<Box<dyn Device>> {
        Err(Error::new(ErrorKind::OutOfMemory, "no room"))
    }
}

const SAMPLE: Plugin = Plugin::new(|| Box::new(Sample));

macro_rules! load {
    ($plugin:expr) => {{
        extern "C" fn entry() -> *const Plugin {
            static PLUGIN: Plugin = $plugin;
            &PLUGIN
        }
        // SAFETY: the entry is the one above.
        unsafe { load(entry) }
    }};
}

fn probe(backend: &dyn Backend, screen: i32) -> Result<Vec<Adapter>> {
    // SAFETY: the display has no connection.
    unsafe { backend.probe(&NativeDisplay { screen, ..NativeDisplay::default() }) }
}

fn open_error(backend: &dyn Backend) -> Error {
    // SAFETY: the display has no connection.
    unsafe { backend.open(&NativeDisplay::default(), &Adapter::default()) }.err().unwrap()
}

#[test]
fn values_and_errors_cross() {
    let backend = load!(SAMPLE).unwrap();
    assert_eq!(backend.name().as_str(), "sample");
    assert_eq!(probe(&*backend, 0).unwrap()[1].capabilities.limits.texture_size, 64);
    let error = open_error(&*backend);
    assert_eq!((error.kind(), error.message()), (ErrorKind::OutOfMemory, "no room"));
}

#[test]
fn a_foreign_or_newer_plugin_is_refused_with_its_reason() {
    let check = |loaded: Result<Box<dyn Backend>>, reason: &str| {
        let error = loaded.err().unwrap();
        assert!(error.message().contains(reason), "{error}");
    };
    check(load!(Plugin { magic: *b"whatever", ..SAMPLE }), "not an mgl plugin");
    check(load!(Plugin { version: ABI_VERSION + 1, ..SAMPLE }), "too new");
    check(load!(Plugin { size_count: 1, sizes: &(SIZES[0] + 16), ..SAMPLE }), "its Adapter has");
    check(load!(Plugin::new(|| panic!("no start"))), "the plugin panicked: no start");
}

#[test]
fn an_older_table_works_as_far_as_it_goes() {
    unsafe extern "C" fn open_older(log: &HostLog, constructor: Constructor, out: *mut ()) -> Failure {
        // SAFETY: the arguments are `open`'s own, and it leaves an object in `out`.
        unsafe {
            let failure = open(log, constructor, out);
            (*out.cast::<object::Object>()).table_size = 2 * size_of::<fn()>();
            failure
        }
    }
    let backend = load!(Plugin { open: open_older, size_count: 1, sizes: &(SIZES[0] - 16), ..SAMPLE }).unwrap();
    assert_eq!(probe(&*backend, 0).unwrap().len(), 2);
    assert_eq!(open_error(&*backend).message(), "the plugin is too old to have `open`; update it");
}

#[test]
fn capabilities_that_an_older_plugin_does_not_know_are_absent() {
    const KNOWN: usize = offset_of!(Adapter, capabilities) + offset_of!(Capabilities, limits);
    let mut older = [0u8; KNOWN];
    older[offset_of!(Adapter, index)] = 7;
    // SAFETY: the elements begin valid adapters.
    let adapters = unsafe { Vec::<Adapter>::unpack(vec![older; 2].pack(), &Lost::default()) };
    assert!(adapters.iter().all(|it| it.index == 7u32.to_le() && it.capabilities == Capabilities::default()));
}

#[test]
fn a_panic_in_a_probe_is_an_error_and_the_backend_goes_on() {
    let backend = load!(SAMPLE).unwrap();
    let error = probe(&*backend, 1).unwrap_err();
    assert!(error.kind() == ErrorKind::DeviceLost && error.message().contains("no such screen"), "{error}");
    assert_eq!(probe(&*backend, 0).unwrap().len(), 2);
}

/// Plugins in the field were built to these. A later version may only add to the end of each list, or to a size that
/// may grow.
#[test]
#[cfg(target_pointer_width = "64")]
fn what_the_first_version_fixed_has_not_moved() {
    check_sizes(&[
        2240, 88, 16, 392, 48, 32, 32, 96, 48, 16, 16, 16, 168, 44, 10456, 8, 32, 40, 32, 48, 4, 40, 66, 16, 24, 16,
        12, 8, 48, 20, 16, 24, 232, 40, 456, 24,
    ])
    .unwrap();
    for (methods, first) in [
        (backend_table::METHODS, "name probe open"),
        (
            device_table::METHODS,
            "create_queue create_buffer destroy_buffer create_texture destroy_texture create_view create_buffer_view \
            destroy_view create_sampler destroy_sampler create_program export_program destroy_program wait_fence \
            destroy_fence create_surface surface_size destroy_surface",
        ),
        (
            queue_table::METHODS,
            "release_thread draw draw_indirect dispatch set_feedback set_condition barrier clear invalidate blit \
            write_buffer read_buffer copy_buffer map_buffer flush_mapped unmap_buffer write_texture read_texture \
            copy_buffer_to_texture copy_texture_to_buffer copy_texture create_query destroy_query begin_query \
            end_query pause_queries query_result copy_query flush fence wait_for present counters",
        ),
    ] {
        assert!(methods.join(" ").starts_with(first), "{methods:?}");
    }
    assert_eq!([Features::ROBUST_IMAGES.bits(), Quirks::INLINING_OVERRUNS.bits().into()], [1 << 85, 1 << 12]);
    let last_values = [Format::Bc6hSfloat as u32, QueryKind::ComputeInvocations as u32, Platform::Android as u32];
    assert_eq!(last_values, [80, 16, 4]);
    assert_eq!([offset_of!(Adapter, capabilities.limits.samplers), offset_of!(State, images)], [2236, 9688]);
}
