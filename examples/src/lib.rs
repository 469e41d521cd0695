//! What the examples share: their options, a window to run in, and saving a picture.
#![forbid(unsafe_code)]

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use mgl_core::prelude::*;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

/// The width and height that a window starts with.
pub const SIZE: [u32; 2] = [640, 400];

/// An example of mgl. `MGL_BACKEND=vk` or `gles` chooses the backend.
#[derive(Parser)]
pub struct Options {
    /// Save the first frame here, and stop
    #[arg(long)]
    pub png: Option<PathBuf>,
    /// Open no window
    #[arg(long, requires = "png")]
    pub headless: bool,
}

/// Something to draw.
pub trait Scene: Sized {
    /// Makes the scene's objects.
    fn new(gl: &mut dyn Gl) -> Result<Self>;
    /// Draws the scene as it is after some seconds, to a default framebuffer of this size.
    fn draw(&mut self, gl: &mut dyn Gl, size: [u32; 2], seconds: f32) -> Result<()>;
}

/// Shows a scene as the command line asks.
pub fn run<S: Scene>() -> Result<()> {
    let options = Options::parse();
    if let (true, Some(path)) = (options.headless, &options.png) {
        let mut gl = Context::builder().headless(SIZE[0], SIZE[1])?;
        S::new(&mut gl)?.draw(&mut gl, SIZE, 0.0)?;
        return save_framebuffer(&mut gl, SIZE, path);
    }
    let mut app = App::<S> { options, shown: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}

/// Saves the read buffer as a PNG.
pub fn save_framebuffer(gl: &mut dyn Gl, [width, height]: [u32; 2], path: &Path) -> Result<()> {
    let mut pixels = vec![0; 4 * width as usize * height as usize];
    gl.read_pixels(0, 0, width, height, PixelsMut::rgba8(&mut pixels))?;
    save_pixels(&pixels, [width, height], path)
}

/// Saves RGBA pixels, whose first row is the bottom one, as a PNG.
pub fn save_pixels(pixels: &[u8], [width, height]: [u32; 2], path: &Path) -> Result<()> {
    let top_down: Vec<u8> = pixels.chunks(4 * width as usize).rev().flatten().copied().collect();
    let mut encoder = png::Encoder::new(std::fs::File::create(path)?, width, height);
    encoder.set_color(png::ColorType::Rgba);
    Ok(encoder.write_header()?.write_image_data(&top_down)?)
}

struct Shown<S> {
    gl: Context,
    scene: S,
    window: Arc<Window>,
    start: Instant,
}

struct App<S> {
    options: Options,
    shown: Option<Shown<S>>,
    outcome: Result<()>,
}

impl<S: Scene> App<S> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let attributes =
            Window::default_attributes().with_title("mgl").with_inner_size(PhysicalSize::<u32>::from(SIZE));
        let window = Arc::new(event_loop.create_window(attributes)?);
        let size = window.inner_size();
        let mut gl = Context::builder().window(window.clone(), size.width, size.height)?;
        window.request_redraw();
        self.shown = Some(Shown { scene: S::new(&mut gl)?, gl, window, start: Instant::now() });
        Ok(())
    }

    fn handle(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        let Some(Shown { gl, scene, window, start }) = &mut self.shown else { return Ok(()) };
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => gl.resize(size.width, size.height)?,
            WindowEvent::RedrawRequested => {
                let size = gl.surface().map_or(SIZE, |surface| surface.size());
                scene.draw(gl, size, if self.options.png.is_some() { 0.0 } else { start.elapsed().as_secs_f32() })?;
                if let Some(path) = &self.options.png {
                    save_framebuffer(gl, size, path)?;
                    event_loop.exit();
                }
                gl.swap_buffers()?;
                window.request_redraw();
            }
            _ => {}
        }
        Ok(())
    }

    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            self.outcome = result;
            event_loop.exit();
        }
    }
}

impl<S: Scene> ApplicationHandler for App<S> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let result = self.open(event_loop);
        self.stop_on_error(event_loop, result);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let result = self.handle(event_loop, &event);
        self.stop_on_error(event_loop, result);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shown = None;
    }
}
