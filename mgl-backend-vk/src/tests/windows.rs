//! Presentation to a real window.

use mgl_hal::{Device as _, *};

use super::desktop::Desktop;
use super::rig::*;

#[test]
fn a_window_shows_frames_through_resizes_and_changes_of_pace_until_it_is_gone() {
    for setup in [Setup::Newest, Setup::Baseline] {
        let desktop = Desktop::start();
        let display = NativeDisplay { platform: Platform::Xlib, screen: 0, connection: desktop.display.cast() };
        let validated = Validated::open(setup, display);
        let mut rig = Rig::new(&validated.device, setup).unwrap();
        // SAFETY: the surface is destroyed first, or finds the window gone.
        let surface = unsafe { rig.device.create_surface(&SurfaceDesc { window: desktop.window }) }.unwrap();
        rig.use_program(COVER, CONSTANT_COLOR, &[]);
        rig.set_color([0x40, 0x80, 0, 0]);
        rig.clear(BLUE);
        let samples = rig.queue.create_query(QueryKind::Samples, 0).unwrap();
        rig.queue.begin_query(samples).unwrap();
        let frames = [(SIZE, 0), (SIZE, 0), (32, 0), (32, 1), (32, 2), (8, 1), (8, 1)];
        for (side, interval) in frames {
            desktop.resize(side);
            assert_eq!(rig.device.surface_size(surface).unwrap(), [side; 2]);
            rig.draw_pixel(0);
            rig.queue.present(surface, &Present { texture: rig.target, interval }).unwrap();
            assert_eq!([desktop.pixel(0, side - 1), desktop.pixel(0, 0)], [0x40_8000, 0xff]);
        }
        rig.queue.end_query(samples).unwrap();
        assert_eq!(rig.queue.query_result(samples, true).unwrap(), Some(frames.len() as u64));

        // SAFETY: the window is live until now.
        unsafe {
            (desktop.x.XDestroyWindow)(desktop.display, desktop.window);
            (desktop.x.XSync)(desktop.display, 0);
        }
        let lost = rig.queue.present(surface, &Present { texture: rig.target, interval: 0 });
        assert_eq!(lost.unwrap_err().kind(), ErrorKind::SurfaceLost);
        assert_eq!(rig.bottom_row()[1], BLUE);
        rig.device.destroy_surface(surface);
        drop(rig);
        validated.close();
    }
}
