//! Sends mgl's log to standard error, or to logcat on Android, filtered by `MGL_LOG`.

use std::sync::Once;

/// Installs the logger. It is this library's own: a Rust program that loads it keeps its logger.
pub fn start() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let mut builder = env_logger::Builder::new();
        builder.parse_filters(mgl_core::Config::from_env().log.as_deref().unwrap_or("warn"));
        #[cfg(target_os = "android")]
        builder.format(|_, record| {
            logcat(record);
            Ok(())
        });
        let _ = builder.try_init();
        // An app's standard error goes nowhere.
        #[cfg(target_os = "android")]
        std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));
    });
}

#[cfg(target_os = "android")]
fn logcat(record: &log::Record) {
    use std::ffi::{CString, c_char, c_int};

    #[link(name = "log")]
    unsafe extern "C" {
        fn __android_log_write(priority: c_int, tag: *const c_char, text: *const c_char) -> c_int;
    }

    // From `ANDROID_LOG_ERROR`, which is 6, down to `ANDROID_LOG_VERBOSE`.
    let priority = 7 - record.level() as c_int;
    let text = CString::new(record.args().to_string().replace('\0', " ")).unwrap_or_default();
    // SAFETY: both are C strings.
    unsafe { __android_log_write(priority, c"mgl".as_ptr(), text.as_ptr()) };
}
