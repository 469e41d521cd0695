//! Short commands that would take minutes or gigabytes.

use super::*;

const REFUSED: Option<ErrorCode> = Some(ErrorCode::OutOfMemory);

#[test]
fn overlapping_rows_cannot_make_a_huge_rectangle() {
    check(|gl| {
        gl.core()?.pixel_store(PixelStoreParameter::UnpackRowLength, 1)?;
        let bytes = vec![255; 1 << 20];
        assert_eq!(code(gl.draw_pixels([1 << 16; 2], PixelFormat::Rgba, PixelType::Byte, (&bytes).into())), REFUSED);
        assert_eq!(code(gl.bitmap([1 << 16; 2], [0.0; 2], [0.0; 2], (&bytes).into())), REFUSED);
        expect_columns(gl, &[CLEAR])
    });
}

#[test]
fn a_map_of_high_order_has_fewer_points() {
    check(|gl| {
        let axes = [96, 3].map(|stride| MapAxis { domain: [0.0, 1.0], stride, order: 32 });
        gl.map(MapTarget::Map2Vertex3, &axes, &[2.5; 32 * 32 * 3])?;
        gl.set_map_enabled(MapTarget::Map2Vertex3, true)?;
        assert_eq!(code(gl.eval_mesh(PolygonMode::Fill, 0..=2000, Some(0..=2000))), REFUSED);
        gl.eval_mesh(PolygonMode::Point, 0..=1, Some(0..=1))?;
        expect(gl, &[([2, 2], WHITE)])
    });
}

#[test]
fn selection_refuses_millions_of_instances() {
    check(|gl| {
        array(gl, ClientArray::Vertex, 2, AttribType::I16, &[1i16, 1])?;
        gl.select_buffer(8)?;
        gl.render_mode(RenderMode::Select)?;
        assert_eq!(code(gl.draw_instanced(Primitive::Points, ArrayDraw::Arrays(0..1), 1 << 24, 0)), REFUSED);
        gl.draw_instanced(Primitive::Points, ArrayDraw::Arrays(0..1), 3, 0)?;
        assert_eq!(gl.render_mode(RenderMode::Render)?.count, Some(1));
        Ok(())
    });
}
