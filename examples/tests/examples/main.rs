//! The examples, and what only shows in a window or through the C entry points, on both backends.

mod loader;
mod picture;
mod pictures;
mod windows;

const BACKENDS: [&str; 2] = ["vk", "gles"];

fn builder(backend: &str) -> mgl_core::ContextBuilder {
    let mut config = mgl_core::Config::default();
    config.backend = Some(backend.to_owned());
    mgl_core::Context::builder().config(config)
}

/// Presenting is asynchronous, so what a screen shows has to be waited for.
fn comes_true(mut condition: impl FnMut() -> bool) -> bool {
    (0..50).any(|attempt| {
        std::thread::sleep(std::time::Duration::from_millis(40 * attempt));
        condition()
    })
}
