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

#[test]
fn an_image_meets_the_fragment_stage_whether_that_is_fixed_or_a_shader() {
    check(|gl| {
        let draw = |gl: &mut CompatContext, x| {
            gl.window_pos([x, 0.0, 0.0])?;
            gl.draw_pixels(
                [2, 1],
                PixelFormat::Bgra,
                PixelType::UnsignedByte,
                [0, 0, 255, 255, 255, 255, 255, 0][..].into(),
            )
        };
        gl.pixel_zoom([4.0, 16.0])?;
        gl.core()?.enable(Capability::AlphaTest)?;
        gl.alpha_func(CompareFunc::Greater, 0.5)?;
        // None of this is for pixels.
        gl.core()?.polygon_mode(Face::FrontAndBack, PolygonMode::Line)?;
        gl.core()?.viewport(0, 0, 1, 1)?;
        draw(gl, 0.0)?;
        use_stages(gl, &[(ShaderStage::Fragment, "void main() { gl_FragColor = gl_Color.grba; }")])?;
        draw(gl, 8.0)?;
        expect_columns(gl, &[RED, CLEAR, GREEN, CLEAR])
    });
}

#[test]
fn an_image_wider_than_a_texture_is_drawn_and_leaves_the_units_alone() {
    check(|gl| {
        let texture = gl.core()?.create_texture(TextureTarget::D2);
        gl.core()?.bind_texture_unit(8, Some(texture))?;
        let image: Vec<_> = (0..2056).flat_map(|x| [RED, GREEN, BLUE][x / 4 % 3]).collect();
        gl.window_pos([-2044.0, 8.0, 0.0])?;
        gl.draw_pixels([2056, 1], PixelFormat::Rgba, PixelType::Float, bytemuck::cast_slice(&image).into())?;
        gl.core()?.active_texture(8)?;
        assert_eq!(gl.get(gl::TEXTURE_BINDING_2D)?.to_u32s(), [texture.name()]);
        expect_columns(gl, &[GREEN, BLUE, RED, CLEAR])
    });
}

#[test]
fn depth_pixels_are_tested_and_have_the_raster_colour() {
    check(|gl| {
        gl.core()?.enable(Capability::DepthTest)?;
        gl.rect([0.0; 2], [16.0; 2])?;
        color(gl, GREEN)?;
        gl.window_pos([0.0; 3])?;
        gl.pixel_zoom([4.0, 16.0])?;
        gl.draw_pixels([2, 1], PixelFormat::Depth, PixelType::Float, bytemuck::cast_slice(&[0.25f32, 0.75]).into())?;
        expect_columns(gl, &[GREEN, WHITE])
    });
}

#[test]
fn colour_indices_go_through_the_pixel_maps() {
    check(|gl| {
        gl.pixel_map(PixelMap::IndexToRed, &[1.0, 0.0])?;
        gl.pixel_map(PixelMap::IndexToBlue, &[0.0, 1.0])?;
        gl.pixel_map(PixelMap::IndexToAlpha, &[7.0])?;
        assert_eq!(gl.get_pixel_map(PixelMap::IndexToAlpha)?, [1.0]);
        gl.pixel_zoom([4.0, 16.0])?;
        gl.draw_pixels([2, 1], PixelFormat::ColorIndex, PixelType::UnsignedByte, [3, 0][..].into())?;
        expect_columns(gl, &[BLUE, RED])
    });
}

#[test]
fn nothing_is_drawn_at_a_clipped_raster_position() {
    check(|gl| {
        gl.raster_pos([-1.0, 8.0, 0.0, 1.0])?;
        assert_eq!(gl.get(gl::CURRENT_RASTER_POSITION_VALID)?.integer(), 0);
        gl.draw_pixels([16; 2], PixelFormat::Luminance, PixelType::UnsignedByte, [255; 256][..].into())?;
        expect_columns(gl, &[CLEAR])
    });
}

#[test]
fn a_huge_copy_takes_only_what_the_framebuffer_has() {
    check(|gl| {
        color(gl, RED)?;
        column(gl, 0)?;
        gl.window_pos([-992.0, -1000.0, 0.0])?;
        gl.copy_pixels([-1000, -1000], [i32::MAX as u32; 2], CopyType::Color)?;
        expect_columns(gl, &[RED, CLEAR, RED, CLEAR])
    });
}
