//! An engine in a winit window: resizing, presenting, and losing the window while the app is suspended.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use mgl_core::Context;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Fullscreen, Window, WindowId};

use crate::{Engine, Options, SIZE, save_framebuffer};

pub fn run<E: Engine>(options: Options) -> Result<()> {
    let mut app = App::<E> { options, shown: None, start: Instant::now(), outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}

struct App<E> {
    options: Options,
    shown: Option<(E, Arc<Window>)>,
    start: Instant,
    outcome: Result<()>,
}

impl<E: Engine> App<E> {
    fn resume(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let (mut engine, window) = match self.shown.take() {
            Some((engine, window)) => (Some(engine), window),
            None => {
                let attributes = Window::default_attributes().with_inner_size(PhysicalSize::<u32>::from(SIZE));
                let attributes =
                    attributes.with_fullscreen(self.options.fullscreen.then_some(Fullscreen::Borderless(None)));
                (None, Arc::new(event_loop.create_window(attributes.with_title("mgl"))?))
            }
        };
        let PhysicalSize { width, height } = window.inner_size();
        match &mut engine {
            Some(engine) => engine.with(|gl| gl.set_window(window.clone(), width, height))?,
            None => engine = Some(E::new(Context::builder().window(window.clone(), width, height)?)?),
        }
        window.request_redraw();
        self.shown = engine.zip(Some(window));
        Ok(())
    }

    fn handle(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        let Some((engine, window)) = &mut self.shown else { return Ok(()) };
        // There is no surface while the app is suspended.
        let Some(size) = engine.with(|gl| gl.surface().map(|surface| surface.size())) else { return Ok(()) };
        match *event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::Resized(PhysicalSize { width, height }) if width > 0 && height > 0 => {
                engine.with(|gl| gl.resize(width, height))?;
                window.request_redraw();
            }
            WindowEvent::RedrawRequested => {
                let still = self.options.seconds.or(self.options.png.as_ref().map(|_| 0.0));
                engine.draw(size, still.unwrap_or_else(|| self.start.elapsed().as_secs_f32()))?;
                if let Some(path) = &self.options.png {
                    engine.with(|gl| save_framebuffer(gl, size, path))?;
                    event_loop.exit();
                }
                engine.with(Context::swap_buffers)?;
                if still.is_none() {
                    window.request_redraw();
                }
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

impl<E: Engine> ApplicationHandler for App<E> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let result = self.resume(event_loop);
        self.stop_on_error(event_loop, result);
    }

    /// Android takes the window away. The context keeps all its objects.
    fn suspended(&mut self, event_loop: &ActiveEventLoop) {
        let result = self.shown.as_mut().map_or(Ok(()), |(engine, _)| engine.with(|gl| gl.set_surfaces(None, None)));
        self.stop_on_error(event_loop, result.map_err(Into::into));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let result = self.handle(event_loop, &event);
        self.stop_on_error(event_loop, result);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shown = None;
    }
}
