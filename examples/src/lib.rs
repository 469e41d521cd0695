//! What the examples share: their options, a window to run in, and saving a picture.
#![forbid(unsafe_code)]

mod window;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;
use mgl_core::prelude::*;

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
    /// Fill the screen
    #[arg(long)]
    pub fullscreen: bool,
    /// Stand still at this time
    #[arg(long)]
    pub seconds: Option<f32>,
}

/// Something to draw.
pub trait Scene: Sized {
    /// Makes the scene's objects.
    fn new(gl: &mut dyn Gl) -> Result<Self>;
    /// Draws the scene as it is after some seconds, to a default framebuffer of this size.
    fn draw(&mut self, gl: &mut dyn Gl, size: [u32; 2], seconds: f32) -> Result<()>;
}

/// What owns a context and draws with it.
pub trait Engine: Sized {
    /// Takes the context, and makes the objects.
    fn new(gl: Context) -> Result<Self>;
    /// As [`Scene::draw`].
    fn draw(&mut self, size: [u32; 2], seconds: f32) -> Result<()>;
    /// Lends out the context.
    fn with<T>(&mut self, action: impl FnOnce(&mut Context) -> T) -> T;
}

impl<S: Scene> Engine for (S, Context) {
    fn new(mut gl: Context) -> Result<Self> {
        Ok((S::new(&mut gl)?, gl))
    }

    fn draw(&mut self, size: [u32; 2], seconds: f32) -> Result<()> {
        self.0.draw(&mut self.1, size, seconds)
    }

    fn with<T>(&mut self, action: impl FnOnce(&mut Context) -> T) -> T {
        action(&mut self.1)
    }
}

/// Prints mgl's log as `MGL_LOG` asks, which a library leaves to the program.
pub fn show_log() {
    env_logger::init_from_env(env_logger::Env::new().filter_or("MGL_LOG", "warn"));
}

/// Shows a scene as the command line asks.
pub fn run<S: Scene>() -> Result<()> {
    run_engine::<(S, Context)>()
}

/// Runs an engine as the command line asks.
pub fn run_engine<E: Engine>() -> Result<()> {
    show_log();
    let options = Options::parse();
    let Some(path) = options.png.as_ref().filter(|_| options.headless) else { return window::run::<E>(options) };
    let mut engine = E::new(Context::builder().headless(SIZE[0], SIZE[1])?)?;
    engine.draw(SIZE, options.seconds.unwrap_or(0.0))?;
    engine.with(|gl| save_framebuffer(gl, SIZE, path))
}

/// Saves the read buffer as a PNG.
fn save_framebuffer(gl: &mut dyn Gl, [width, height]: [u32; 2], path: &Path) -> Result<()> {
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
