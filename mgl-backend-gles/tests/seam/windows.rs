use mgl_hal::*;

use crate::rig::*;

#[test]
fn a_frame_is_shown_as_its_bytes_with_row_zero_at_the_bottom_and_follows_the_window() {
    let desktop = Desktop::start();
    let test = |rig: &mut Rig| {
        rig.shade_constants(GREEN);
        for format in [Format::Rgba8Unorm, Format::Rgba8Srgb] {
            // SAFETY: the window outlives the surface.
            let surface = unsafe { rig.device.create_surface(&SurfaceDesc { window: desktop.window }) }.unwrap();
            let (texture, mut texels) = (rig.device.create_texture(&square(format)).unwrap(), [[0x80, 0, 0, 0]; 16]);
            texels[..8].fill([0, 0, 0x40, 0]);
            rig.queue.write_texture(&whole(texture), &tight(4), texels.as_flattened()).unwrap();
            for side in [SIZE, 4 * SIZE] {
                desktop.resize(side);
                assert_eq!(rig.device.surface_size(surface).unwrap(), [side; 2]);
                rig.draw();
                rig.queue.present(surface, &Present { texture, interval: 0 }).unwrap();
                assert_eq!([desktop.pixel(side - 1, 0), desktop.pixel(0, side - 1)], [0x80_0000, 0x40], "{format:?}");
                rig.clear(RED);
                rig.draw();
                assert_eq!(rig.color(), GREEN);
            }
            rig.device.destroy_surface(surface);
        }
    };
    // SAFETY: the connection is closed only afterwards.
    unsafe { each_host_on(&desktop.native_display(), test) };
}
