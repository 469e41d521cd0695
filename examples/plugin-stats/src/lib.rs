//! An mgl plugin that wraps the plugin file named by `MGL_STATS_PLUGIN`, and logs each frame's draws, passes and
//! uploads at the level `info`. Work that is never presented is logged when its context ends.

use std::path::PathBuf;

use mgl_hal::*;

mgl_hal::export_plugin!(|| Box::new(Stats(load_wrapped())));

fn load_wrapped() -> Result<Box<dyn Backend>> {
    let path = std::env::var_os("MGL_STATS_PLUGIN").map(PathBuf::from);
    let path = path.ok_or_else(|| Error::refused("set MGL_STATS_PLUGIN to the plugin file to wrap"))?;
    let refuse = |error: libloading::Error| Error::refused(format!("cannot load {}: {error}", path.display()));
    let symbol = plugin::entry_symbol(&path);
    if symbol == plugin::entry_symbol(env!("CARGO_CRATE_NAME").as_ref()) {
        return Err(Error::refused("MGL_STATS_PLUGIN names this plugin itself"));
    }
    // SAFETY: the user vouches for the file, and it is leaked, so it is never unloaded.
    unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(&path).map_err(refuse)?));
        plugin::load(*library.get(symbol.as_bytes()).map_err(refuse)?)
    }
}

struct Stats(Result<Box<dyn Backend>>);

impl Backend for Stats {
    fn name(&self) -> Name {
        Name::new("stats")
    }

    unsafe fn probe(&self, display: &NativeDisplay) -> Result<Vec<Adapter>> {
        // SAFETY: the caller's promises are passed on.
        unsafe { self.0.as_ref().map_err(Error::clone)?.probe(display) }
    }

    unsafe fn open(&self, display: &NativeDisplay, adapter: &Adapter) -> Result<Box<dyn Device>> {
        // SAFETY: the caller's promises are passed on.
        Ok(CountedDevice.wrap(unsafe { self.0.as_ref().map_err(Error::clone)?.open(display, adapter) }?))
    }
}

struct CountedDevice;

impl DeviceLayer for CountedDevice {
    fn create_queue(&self, inner: &dyn Device) -> Result<Box<dyn Queue>> {
        Ok(Frame::default().wrap(inner.create_queue()?))
    }
}

#[derive(Default)]
struct Frame {
    number: u64,
    draws: u64,
    uploads: u64,
    uploaded_bytes: u64,
    /// The queue's count of passes when the frame began, and when it was last asked.
    passes: [u64; 2],
}

impl Frame {
    fn count(&mut self, queue: &dyn Queue, draws: u64) {
        self.draws += draws;
        self.passes[1] = queue.counters().passes.max(self.passes[0]);
    }

    fn upload(&mut self, bytes: u64) {
        self.uploads += 1;
        self.uploaded_bytes += bytes;
    }

    fn report(&mut self) {
        let Self { number, draws, uploads, uploaded_bytes, passes: [first, last] } = *self;
        log::info!(
            "frame {number}: {draws} draws, {} passes, {uploads} uploads of {uploaded_bytes} bytes",
            last - first
        );
        (self.number, self.draws, self.uploads, self.uploaded_bytes, self.passes) = (number + 1, 0, 0, 0, [last; 2]);
    }
}

impl QueueLayer for Frame {
    fn draw(&mut self, inner: &mut dyn Queue, update: &Update<'_>, draw: &Draw<'_>) -> Result<()> {
        inner.draw(update, draw).map(|()| self.count(inner, draw.ranges.len() as u64))
    }

    fn draw_indirect(&mut self, inner: &mut dyn Queue, update: &Update<'_>, draw: &IndirectDraw) -> Result<()> {
        inner.draw_indirect(update, draw).map(|()| self.count(inner, draw.draws.into()))
    }

    fn write_buffer(
        &mut self,
        inner: &mut dyn Queue,
        buffer: Buffer,
        offset: u64,
        data: &[u8],
        mode: WriteMode,
    ) -> Result<()> {
        self.upload(data.len() as u64);
        inner.write_buffer(buffer, offset, data, mode)
    }

    fn write_texture(
        &mut self,
        inner: &mut dyn Queue,
        region: &TextureRegion,
        layout: &MemoryLayout,
        data: &[u8],
    ) -> Result<()> {
        self.upload(data.len() as u64);
        inner.write_texture(region, layout, data)
    }

    fn present(&mut self, inner: &mut dyn Queue, surface: Surface, present: &Present) -> Result<()> {
        let shown = inner.present(surface, present);
        self.count(inner, 0);
        self.report();
        shown
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        if self.draws + self.uploads > 0 {
            self.report();
        }
    }
}
