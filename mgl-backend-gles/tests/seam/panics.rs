use mgl_hal::*;

/// Panics when a queue is flushed.
struct Faulty;

mgl_hal::export_plugin!(|| BackendLayer::wrap(Faulty, mgl_backend_gles::backend()));

impl BackendLayer for Faulty {
    unsafe fn open(&self, inner: &dyn Backend, display: &NativeDisplay, adapter: &Adapter) -> Result<Box<dyn Device>> {
        // SAFETY: the caller's promises are passed on.
        Ok(DeviceLayer::wrap(Faulty, unsafe { inner.open(display, adapter) }?))
    }
}

impl DeviceLayer for Faulty {
    fn create_queue(&self, inner: &dyn Device) -> Result<Box<dyn Queue>> {
        Ok(QueueLayer::wrap(Faulty, inner.create_queue()?))
    }
}

impl QueueLayer for Faulty {
    fn flush(&mut self, _: &mut dyn Queue) -> Result<()> {
        panic!("out of cheese")
    }
}

#[test]
fn a_panic_loses_its_device_and_all_its_queues_but_a_new_device_works() {
    // SAFETY: the entry is this file's own.
    let (backend, display) = (unsafe { plugin::load(plugin_entry) }.unwrap(), NativeDisplay::default());
    // SAFETY: the display has no connection.
    let open = || unsafe { backend.open(&display, &backend.probe(&display).unwrap()[0]) }.unwrap();
    let device = open();
    let [mut first, mut second] = [(); 2].map(|()| device.create_queue().unwrap());
    let error = first.flush().unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::DeviceLost, "the plugin panicked: out of cheese"));
    assert_eq!(second.fence().unwrap_err().kind(), ErrorKind::DeviceLost);
    assert_eq!(device.create_sampler(&SamplerDesc::default()).unwrap_err().kind(), ErrorKind::DeviceLost);
    open().create_queue().unwrap().fence().unwrap();
}
