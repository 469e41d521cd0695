use super::*;

#[test]
fn a_colour_that_joins_a_batch_leaves_earlier_primitives_alone() {
    check(|gl| {
        color(gl, RED)?;
        column(gl, 0)?;
        color(gl, GREEN)?;
        column(gl, 1)?;
        color(gl, BLUE)?;
        assert_eq!(gl.get(gl::CURRENT_COLOR)?.to_f32s(), BLUE);
        column(gl, 2)?;
        expect_columns(gl, &[RED, GREEN, BLUE, CLEAR])
    });
}

#[test]
fn a_state_change_comes_after_the_waiting_primitives() {
    check(|gl| {
        color(gl, RED)?;
        column(gl, 0)?;
        gl.translate([8.0, 0.0, 0.0])?;
        column(gl, 0)?;
        expect_columns(gl, &[RED, CLEAR, RED, CLEAR])
    });
}

#[test]
fn most_commands_fail_inside_a_primitive() {
    check(|gl| {
        assert_eq!(code(gl.end()), Some(ErrorCode::InvalidOperation));
        gl.begin(Primitive::Points)?;
        assert_eq!(
            [code(gl.push_matrix()), code(gl.core()), code(gl.begin(Primitive::Lines))],
            [Some(ErrorCode::InvalidOperation); 3]
        );
        gl.end()
    });
}

#[test]
fn stipple_breaks_a_line_into_dashes() {
    check(|gl| {
        color(gl, GREEN)?;
        gl.line_stipple(2, 0b1001)?;
        gl.set_switch(Switch::LineStipple, true)?;
        gl.begin(Primitive::LineStrip)?;
        [[0.0, 8.5], [5.0, 8.5], [16.0, 8.5]].into_iter().try_for_each(|at| vertex(gl, at))?;
        gl.end()?;
        expect(gl, &[([1, 8], GREEN), ([2, 8], CLEAR), ([5, 8], CLEAR), ([6, 8], GREEN), ([8, 8], CLEAR)])
    });
}

#[test]
fn an_edge_flag_hides_its_edge() {
    check(|gl| {
        color(gl, GREEN)?;
        gl.core()?.polygon_mode(Face::FrontAndBack, PolygonMode::Line)?;
        gl.begin(Primitive::Quads)?;
        for (flag, at) in [(1.0, [2.5, 2.5]), (0.0, [12.5, 2.5]), (1.0, [12.5, 12.5]), (1.0, [2.5, 12.5])] {
            gl.attribute(Attribute::EDGE_FLAG, [flag; 4])?;
            vertex(gl, at)?;
        }
        gl.end()?;
        expect(gl, &[([7, 2], GREEN), ([12, 7], CLEAR), ([2, 7], GREEN), ([7, 7], CLEAR)])
    });
}

#[test]
fn a_mesh_fills_its_surface() {
    check(|gl| {
        let axis = |stride| MapAxis { domain: [0.0, 1.0], stride, order: 2 };
        gl.map(
            MapTarget::Map2Vertex3,
            &[axis(6), axis(3)],
            &[4.0, 0.0, 0.0, 4.0, 16.0, 0.0, 12.0, 0.0, 0.0, 12.0, 16.0, 0.0],
        )?;
        gl.map(MapTarget::Map2Color4, &[axis(4), axis(4)].map(|axis| MapAxis { order: 1, ..axis }), &BLUE)?;
        gl.set_switch(Switch::Map2Vertex3, true)?;
        gl.set_switch(Switch::Map2Color4, true)?;
        let grid = GridAxis { domain: [0.0, 1.0], segments: 3 };
        gl.map_grid(grid, Some(grid))?;
        gl.eval_mesh(PolygonMode::Fill, 0..=3, Some(0..=3))?;
        assert_eq!(gl.get(gl::CURRENT_COLOR)?.to_f32s(), [1.0; 4]);
        expect_columns(gl, &[CLEAR, BLUE, BLUE, CLEAR])
    });
}
