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
        primitive(gl, Primitive::LineStrip, &[[0.0, 8.5], [5.0, 8.5], [16.0, 8.5]])?;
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
        gl.set_map_enabled(MapTarget::Map2Vertex3, true)?;
        gl.set_map_enabled(MapTarget::Map2Color4, true)?;
        let grid = GridAxis { domain: [0.0, 1.0], segments: 3 };
        gl.map_grid(grid, Some(grid))?;
        gl.eval_mesh(PolygonMode::Fill, 0..=3, Some(0..=3))?;
        assert_eq!(gl.get(gl::CURRENT_COLOR)?.to_f32s(), WHITE);
        expect_columns(gl, &[CLEAR, BLUE, BLUE, CLEAR])
    });
}

/// The corners of a column, in the order of a strip or of a ring.
fn corners(column: u8, mode: Primitive) -> [[f32; 2]; 4] {
    let (left, right) = (f32::from(column) * 4.0, f32::from(column) * 4.0 + 4.0);
    match mode {
        Primitive::TriangleStrip | Primitive::QuadStrip => [[left, 16.0], [left, 0.0], [right, 16.0], [right, 0.0]],
        _ => [[left, 0.0], [right, 0.0], [right, 16.0], [left, 16.0]],
    }
}

#[test]
fn joined_primitives_keep_their_faces_and_provoking_vertices() {
    let draw = |gl: &mut CompatContext| {
        let modes = [Primitive::Polygon, Primitive::QuadStrip, Primitive::Quads, Primitive::TriangleFan];
        (0..).zip(modes).try_for_each(|(at, mode)| {
            gl.begin(mode)?;
            for (corner, paint) in corners(at, mode).into_iter().zip([RED, WHITE, BLUE, GREEN]) {
                color(gl, paint)?;
                vertex(gl, corner)?;
            }
            gl.end()
        })
    };
    let case = |gl: &mut CompatContext| {
        gl.shade_model(ShadeModel::Flat)?;
        gl.core()?.enable(Capability::CullFace)?;
        gl.core()?.enable(Capability::PrimitiveRestart)?;
        list(gl, 1, draw)?;
        for (convention, expected) in
            [(ProvokingVertex::Last, [RED, GREEN, GREEN, GREEN]), (ProvokingVertex::First, [RED, RED, RED, BLUE])]
        {
            gl.core()?.provoking_vertex(convention);
            for from_list in [false, true] {
                gl.clear_buffers(BufferMask::all(), false)?;
                if from_list { gl.call_list(1) } else { draw(gl) }?;
                expect(gl, &(0..).zip(expected).map(|(at, color)| ([at * 4, 14], color)).collect::<Vec<_>>())?;
            }
        }
        Ok(())
    };
    check(case);
    check_on(Some("adreno6"), case);
}

#[test]
fn a_shader_counts_primitives_from_each_begin() {
    check(|gl| {
        let source = "#version 150 compatibility\nvoid main() { gl_FragColor = vec4(0, gl_PrimitiveID < 2, 0, 1); }";
        use_stages(gl, &[(ShaderStage::Fragment, source)])?;
        (0..2).try_for_each(|at| primitive(gl, Primitive::TriangleStrip, &corners(at, Primitive::TriangleStrip)))?;
        expect_columns(gl, &[GREEN; 2])
    });
}

#[test]
fn polygon_stipple_masks_fragments_and_reads_back() {
    check(|gl| {
        let pattern = [0xf0; 128];
        gl.polygon_stipple(pattern[..].into())?;
        gl.core()?.enable(Capability::PolygonStipple)?;
        gl.rect([0.0; 2], [16.0; 2])?;
        let mut read = [0; 128];
        gl.get_polygon_stipple((&mut read[..]).into())?;
        assert_eq!(read, pattern);
        expect_columns(gl, &[WHITE, CLEAR, WHITE, CLEAR])
    });
}

#[test]
fn points_shrink_with_distance_down_to_their_least_size() {
    check(|gl| {
        gl.core()?.point_size(16.0)?;
        gl.point_size_parameter(PointSizeParameter::DistanceAttenuation([0.0, 0.0, 1.0]))?;
        gl.translate([0.0, 0.0, -8.0])?;
        for (least, reach) in [(0.0, 8), (6.0, 10)] {
            gl.point_size_parameter(PointSizeParameter::Min(least))?;
            primitive(gl, Primitive::Points, &[[8.0, 8.0]])?;
            expect(gl, &[([reach, 8], WHITE), ([reach + 1, 8], CLEAR)])?;
        }
        Ok(())
    });
}

#[test]
fn a_curve_is_evaluated_between_its_control_points() {
    check(|gl| {
        let points = [0.0, 0.0, 0.0, 8.0, 16.0, 0.0, 16.0, 0.0, 0.0];
        gl.map(MapTarget::Map1Vertex3, &[MapAxis { domain: [2.0, 4.0], stride: 3, order: 3 }], &points)?;
        gl.set_map_enabled(MapTarget::Map1Vertex3, true)?;
        assert_eq!(gl.get_map(MapTarget::Map1Vertex3, MapQuery::Coefficients)?.to_f32s(), points);
        assert_eq!(gl.get(gl::MAP1_VERTEX_3)?.integer(), 1);
        gl.map_grid(GridAxis { domain: [2.0, 4.0], segments: 4 }, None)?;
        let fed = feedback(gl, FeedbackType::Xy, |gl| {
            gl.begin(Primitive::Points)?;
            gl.eval_coord(3.0, None)?;
            gl.eval_point(1, None)?;
            gl.end()
        })?;
        assert_eq!(fed, [POINT, 8.0, 8.0, POINT, 4.0, 6.0]);
        Ok(())
    });
}
