//! Loads the built plugin around the built GLES one, so that calls and log records cross two libraries.

use std::sync::Mutex;

use mgl_hal::*;

struct Lines(Mutex<Vec<String>>);

impl log::Log for Lines {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[test]
fn the_work_of_a_frame_reaches_the_hosts_log() {
    static LINES: Lines = Lines(Mutex::new(Vec::new()));
    log::set_logger(&LINES).unwrap();
    log::set_max_level(log::LevelFilter::Info);
    let beside = |file: &str| std::env::current_exe().unwrap().with_file_name(file);
    let (path, display) = (beside("libmgl_backend_stats.so"), NativeDisplay::default());
    // SAFETY: no other test runs in this process, both files are our own, and the display has no connection.
    let device = unsafe {
        std::env::set_var("MGL_STATS_PLUGIN", beside("libmgl_backend_gles.so"));
        let library = Box::leak(Box::new(libloading::Library::new(&path).unwrap()));
        let backend = plugin::load(*library.get(plugin::entry_symbol(&path).as_bytes()).unwrap()).unwrap();
        backend.open(&display, &backend.probe(&display).unwrap()[0]).unwrap()
    };
    let mut queue = device.create_queue().unwrap();
    let buffer = device.create_buffer(&BufferDesc { size: 3, uses: BufferUses::empty() }).unwrap();
    queue.write_buffer(buffer, 0, &[1, 2, 3], WriteMode::Ordered).unwrap();
    let mut bytes = [0; 3];
    queue.read_buffer(buffer, 0, &mut bytes).unwrap();
    assert_eq!(bytes, [1, 2, 3]);
    drop(queue);
    assert_eq!(*LINES.0.lock().unwrap(), ["frame 0: 0 draws, 0 passes, 1 uploads of 3 bytes"]);
}
