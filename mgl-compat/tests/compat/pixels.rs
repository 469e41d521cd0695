use super::*;

#[test]
fn a_bitmap_has_the_raster_colour_and_moves_the_position() {
    check(|gl| {
        color(gl, GREEN)?;
        gl.raster_pos([3.0, 5.0, 0.0, 1.0])?;
        color(gl, RED)?;
        gl.bitmap([3, 1], [1.0, 0.0], [4.0, 1.0], [0b1010_0000][..].into())?;
        assert_eq!(gl.get(gl::CURRENT_RASTER_POSITION)?.to_i32s()[..2], [7, 6]);
        expect(gl, &[([2, 5], GREEN), ([3, 5], CLEAR), ([4, 5], GREEN), ([2, 6], CLEAR)])
    });
}

#[test]
fn pixels_are_zoomed_transferred_and_copied() {
    check(|gl| {
        gl.window_pos([8.0, 0.0, 0.0])?;
        gl.pixel_zoom([-4.0, 16.0])?;
        gl.pixel_transfer(gl::RED_SCALE, 0.0)?;
        gl.draw_pixels([2, 1], PixelFormat::Rgb, PixelType::UnsignedByte, [255, 255, 0, 0, 0, 255][..].into())?;
        gl.pixel_zoom([1.0; 2])?;
        gl.copy_pixels([0, 0], [4, 16], CopyType::Color)?;
        expect_columns(gl, &[BLUE, GREEN, BLUE, CLEAR])
    });
}

#[test]
fn stencil_pixels_write_only_stencil() {
    check(|gl| {
        gl.window_pos([1.0, 1.0, 0.0])?;
        gl.draw_pixels([3, 1], PixelFormat::Stencil, PixelType::UnsignedByte, [7, 200, 7][..].into())?;
        let mut row = [0; 4];
        gl.core()?.read_pixels(
            0,
            1,
            4,
            1,
            PixelsMut::new(PixelFormat::Stencil, PixelType::UnsignedByte, &mut row[..]),
        )?;
        assert_eq!(row, [0, 7, 200, 7]);
        expect(gl, &[([1, 1], CLEAR)])
    });
}

#[test]
fn accumulation_averages_frames() {
    check(|gl| {
        for (frame, operation) in [(RED, AccumOperation::Load), (BLUE, AccumOperation::Accumulate)] {
            color(gl, frame)?;
            column(gl, 0)?;
            gl.accum(operation, 0.5)?;
        }
        gl.accum(AccumOperation::Return, 1.0)?;
        expect_columns(gl, &[[0.5, 0.0, 0.5, 1.0], CLEAR])
    });
}
