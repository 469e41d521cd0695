//! Presentation.

use ash::vk;
use mgl_hal::*;

use super::rig::*;

#[test]
fn a_window_shows_frames_through_resizes_and_changes_of_pace_until_it_is_gone() {
    for setup in [Setup::Newest, Setup::Baseline] {
        let desktop = Desktop::start();
        let validated = Validated::open(setup, desktop.native_display());
        let mut rig = validated.rig();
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

        // Nothing asks for the window's size this time.
        desktop.resize(16);
        rig.queue.present(surface, &Present { texture: rig.target, interval: 1 }).unwrap();
        assert_eq!(desktop.pixel(0, 15), 0x40_8000);

        desktop.destroy_window();
        let lost = rig.queue.present(surface, &Present { texture: rig.target, interval: 0 });
        assert_eq!(lost.unwrap_err().kind(), ErrorKind::SurfaceLost);
        assert_eq!(rig.bottom_row()[1], BLUE);
        rig.device.destroy_surface(surface);
        drop(rig);
        validated.close();
    }
}

#[test]
fn a_window_shows_the_next_frame_after_each_fault() {
    let desktop = Desktop::start();
    let validated = Validated::open(Setup::Baseline, desktop.native_display());
    let (mut rig, faults) = (validated.rig(), &validated.device.0.gpu.faults);
    desktop.resize(SIZE);
    let mut shade = 0;
    // Gives the outcome of a new surface's first frame, and checks its second.
    let mut survive = |inject: &dyn Fn()| {
        shade += 1;
        rig.clear([0, 0, shade, 0]);
        rig.queue.flush().unwrap();
        // SAFETY: the surface is destroyed first.
        let surface = unsafe { rig.device.create_surface(&SurfaceDesc { window: desktop.window }) }.unwrap();
        let present = Present { texture: rig.target, interval: 0 };
        inject();
        let outcome = rig.queue.present(surface, &present).map_err(|error| error.kind());
        faults.heal();
        rig.queue.present(surface, &present).unwrap();
        assert_eq!(desktop.pixel(0, 0), shade.into());
        rig.device.destroy_surface(surface);
        outcome
    };
    // The first call acquires, and the second presents.
    for call in [1, 2] {
        assert_eq!(survive(&|| faults.fail_window(call, vk::Result::ERROR_OUT_OF_DATE_KHR)), Ok(()));
        let lost = survive(&|| faults.fail_window(call, vk::Result::ERROR_SURFACE_LOST_KHR));
        assert_eq!(lost, Err(ErrorKind::SurfaceLost));
    }
    let failures: Vec<_> = (1..).map_while(|number| survive(&|| faults.fail_allocation(number)).err()).collect();
    assert!(failures.len() > 10 && failures.iter().all(|&kind| kind == ErrorKind::OutOfMemory), "{failures:?}");
    drop(rig);
    validated.close();
}

#[test]
fn presentation_flips_and_turns_the_frame() {
    use vk::SurfaceTransformFlagsKHR as Turn;
    check(ANY, |rig| {
        let source = rig.texture(NOTHING);
        // Its alpha is not shown.
        rig.queue.write_texture(&region(source, [0; 3], [1; 3]), &packed(4, 1), &[255, 0, 0, 0]).unwrap();
        let mut painter = crate::surface::Painter::default();
        // Where the bottom left corner lands, with row 0 at the top.
        for (transform, corner) in [
            (Turn::IDENTITY, [0, 3]),
            (Turn::ROTATE_90, [0, 0]),
            (Turn::ROTATE_180, [3, 0]),
            (Turn::ROTATE_270, [3, 3]),
        ] {
            let canvas =
                crate::surface::Canvas { texture: rig.target, format: Format::Rgba8Unorm, size: [SIZE; 2], transform };
            let (state, constants) = painter.state(&rig.host.device, &canvas, source).unwrap();
            (rig.state, rig.constants) = (state.clone(), constants);
            rig.draw();
            assert_eq!(rig.texels(&region(rig.target, [corner[0], corner[1], 0], [1; 3])), [RED], "{transform:?}");
        }
    });
}
