use super::*;

#[test]
fn a_list_takes_the_colour_that_it_does_not_set_and_leaves_its_own() {
    check(|gl| {
        gl.new_list(1, ListMode::Compile)?;
        (0..100).try_for_each(|_| column(gl, 0))?;
        color(gl, GREEN)?;
        column(gl, 1)?;
        gl.end_list()?;
        expect_columns(gl, &[CLEAR; 2])?;
        color(gl, RED)?;
        gl.call_list(1)?;
        column(gl, 2)?;
        expect_columns(gl, &[RED, GREEN, GREEN])
    });
}

#[test]
fn a_list_copies_the_arrays_that_it_draws() {
    check(|gl| {
        array(gl, ClientArray::Vertex, 2, AttribType::I16, &[0i16, 0, 4, 0, 4, 16, 0, 16])?;
        color(gl, BLUE)?;
        gl.draw(Primitive::Quads, ArrayDraw::Arrays(0..4))?;
        gl.new_list(1, ListMode::CompileAndExecute)?;
        gl.translate([4.0, 0.0, 0.0])?;
        gl.draw(Primitive::Quads, ArrayDraw::Arrays(0..4))?;
        gl.end_list()?;
        gl.set_client_state(ClientArray::Vertex, false)?;
        gl.call_list(1)?;
        expect_columns(gl, &[BLUE, BLUE, BLUE, CLEAR])
    });
}

#[test]
fn errors_wait_for_the_call_and_recursion_ends() {
    check(|gl| {
        let name = gl.gen_lists(2)?;
        gl.new_list(name, ListMode::Compile)?;
        gl.pop_matrix()?;
        gl.translate([1.0, 0.0, 0.0])?;
        gl.call_list(name)?;
        gl.end_list()?;
        assert_eq!(code(gl.call_list(name)), Some(ErrorCode::StackUnderflow));
        assert_eq!(gl.get(gl::MODELVIEW_MATRIX)?.to_f32s()[12], 64.0);
        gl.delete_lists(name, 1)?;
        assert_eq!((gl.is_list(name)?, gl.is_list(name + 1)?), (false, true));
        Ok(())
    });
}

#[test]
fn a_list_that_calls_itself_twice_is_stopped() {
    check(|gl| {
        list(gl, 1, |gl| gl.call_lists(&[1, 1]))?;
        assert_eq!(code(gl.call_list(1)), Some(ErrorCode::OutOfMemory));
        list(gl, 12, |gl| column(gl, 0))?;
        gl.list_base(10)?;
        gl.call_lists(&[2])?;
        expect_columns(gl, &[WHITE])
    });
}

#[test]
fn a_list_may_hold_part_of_a_primitive() {
    check(|gl| {
        list(gl, 1, |gl| [[4.0, 0.0], [4.0, 16.0]].into_iter().try_for_each(|at| vertex(gl, at)))?;
        list(gl, 2, |gl| vertex(gl, [0.0, 16.0]).and_then(|()| gl.end()))?;
        gl.begin(Primitive::Quads)?;
        vertex(gl, [0.0, 0.0])?;
        gl.call_lists(&[1, 2])?;
        expect_columns(gl, &[WHITE, CLEAR])
    });
}

#[test]
fn stored_vertices_keep_their_exact_values() {
    check(|gl| {
        for (paint, coord) in
            [([0.2, 0.4, 0.6, 1.0], [1.5, 2.0, 0.0, 1.0]), ([0.123, 0.0, 0.0, 0.5], [0.0, 0.0, 3.0, 2.0])]
        {
            list(gl, 1, |gl| {
                color(gl, paint)?;
                gl.attribute(Attribute::TEX_COORD, coord)?;
                primitive(gl, Primitive::Points, &[[1.0, 2.0]])
            })?;
            let fed = feedback(gl, FeedbackType::XyzColorTexture, |gl| gl.call_list(1))?;
            assert_eq!(fed, [[POINT, 1.0, 2.0, 0.5], paint, coord].concat());
        }
        Ok(())
    });
}

#[test]
fn contexts_that_share_objects_share_lists_and_their_labels() {
    check(|gl| {
        list(gl, 7, |gl| color(gl, GREEN).and_then(|()| gl.rect([-1.0; 2], [0.0, 1.0])))?;
        gl.list_label(7, "left")?;
        assert_eq!(code(gl.list_label(8, "none")), Some(ErrorCode::InvalidValue));
        gl.core()?.finish()?;
        let builder = Context::builder().profile(Profile::Compatibility).share(&gl.core()?.share_group());
        let other = &mut CompatContext::new(builder.headless(SIZE, SIZE).unwrap())?;
        assert_eq!(other.get_list_label(7)?, "left");
        other.clear_buffers(BufferMask::all(), false)?;
        other.call_list(7)?;
        expect_columns(other, &[GREEN, GREEN, CLEAR])
    });
}

#[test]
fn names_are_reserved_and_freed_in_ranges_of_any_size() {
    check(|gl| {
        const HALF: u32 = 1 << 31;
        assert_eq!((gl.gen_lists(HALF)?, gl.gen_lists(HALF)?, gl.gen_lists(HALF - 1)?), (1, 0, HALF + 1));
        list(gl, 15, |gl| column(gl, 0))?;
        gl.delete_lists(10, 10)?;
        gl.call_list(15)?;
        list(gl, 12, |gl| column(gl, 1))?;
        let used: Vec<_> = (0..22).chain([u32::MAX]).filter(|&name| gl.is_list(name) == Ok(true)).collect();
        assert_eq!(used, [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 20, 21, u32::MAX]);
        assert_eq!([8, 7, 2, 1].map(|count| gl.gen_lists(count).unwrap()), [0, 13, 10, 0]);
        gl.call_lists(&[12, 15])?;
        expect_columns(gl, &[CLEAR, WHITE])
    });
}

#[test]
fn a_recorded_draw_without_positions_is_still_an_error_inside_a_primitive() {
    check(|gl| {
        list(gl, 1, |gl| {
            gl.begin(Primitive::Points)?;
            gl.draw(Primitive::Points, ArrayDraw::Arrays(0..1))?;
            gl.end()
        })?;
        assert_eq!(code(gl.call_list(1)), Some(ErrorCode::InvalidOperation));
        Ok(())
    });
}

/// Makes lists 1 to 4 each fill its column.
fn column_lists(gl: &mut CompatContext) -> Result<()> {
    (0..4).try_for_each(|at| list(gl, u32::from(at) + 1, |gl| column(gl, at)))
}

#[test]
fn a_list_sees_what_has_changed_since_the_list_before() {
    type Change = fn(&mut CompatContext) -> Result<()>;
    let cases: [(Change, [[f32; 4]; 3]); 9] = [
        (|_| Ok(()), [WHITE, WHITE, CLEAR]),
        (|gl| color(gl, RED), [WHITE, RED, CLEAR]),
        (|gl| gl.translate([4.0, 0.0, 0.0]), [WHITE, CLEAR, WHITE]),
        (|gl| gl.set_switch(Switch::Lighting, true), [WHITE, [0.04, 0.04, 0.04, 1.0], CLEAR]),
        (|gl| gl.core()?.polygon_mode(Face::FrontAndBack, PolygonMode::Line), [WHITE, CLEAR, CLEAR]),
        (|gl| gl.core()?.enable(Capability::PrimitiveRestart), [WHITE, WHITE, CLEAR]),
        (|gl| column(gl, 2), [WHITE; 3]),
        (|gl| gl.draw(Primitive::TriangleFan, ArrayDraw::Arrays(0..4)), [WHITE; 3]),
        (|gl| list(gl, 2, |gl| column(gl, 2)), [WHITE, CLEAR, WHITE]),
    ];
    for (change, expected) in cases {
        check(|gl| {
            array(gl, ClientArray::Vertex, 2, AttribType::F32, &[8f32, 0.0, 12.0, 0.0, 12.0, 16.0, 8.0, 16.0])?;
            column_lists(gl)?;
            gl.call_list(2)?;
            gl.clear_buffers(BufferMask::all(), false)?;
            [1, 1].into_iter().try_for_each(|name| gl.call_list(name))?;
            change(gl)?;
            gl.call_list(2)?;
            expect_columns(gl, &expected)
        });
    }
}

#[test]
fn lists_in_a_row_leave_their_colours_and_are_reported() {
    check(|gl| {
        list(gl, 1, |gl| color(gl, RED).and_then(|()| column(gl, 0)))?;
        list(gl, 2, |gl| color(gl, GREEN).and_then(|()| column(gl, 1)))?;
        list(gl, 3, |gl| column(gl, 2))?;
        [1, 2, 1, 2, 1, 3].into_iter().try_for_each(|name| gl.call_list(name))?;
        expect_columns(gl, &[RED, GREEN, RED])?;
        let fed = feedback(gl, FeedbackType::Xyz, |gl| gl.call_list(3))?;
        assert_eq!(fed[2..4], [8.0, 0.0]);
        gl.call_list(3)?;
        gl.begin(Primitive::Points)?;
        assert_eq!(code(gl.call_list(3)), Some(ErrorCode::InvalidOperation));
        gl.end()
    });
}

#[test]
fn many_small_lists_of_many_layouts_each_draw_their_own_vertices() {
    for profile in [None, Some("floor")] {
        check_on(profile, |gl| {
            gl.shade_model(ShadeModel::Flat)?;
            let paint = |name: u32| [RED, GREEN, BLUE][name as usize % 3];
            for name in 1..3000 {
                list(gl, name, |gl| {
                    let extras = if name < 40 { name % 10 } else { 0 };
                    (1..=extras).try_for_each(|index| gl.attribute(Attribute::generic(index)?, WHITE))?;
                    color(gl, paint(name))?;
                    column(gl, name as u8 % 4)
                })?;
                gl.call_list(name)?;
            }
            for first in [4, 36, 1028, 2052, 2996] {
                (first..first + 4).try_for_each(|name| gl.call_list(name))?;
                expect_columns(gl, &[0, 1, 2, 3].map(|at| paint(first + at)))?;
            }
            Ok(())
        });
    }
}

#[test]
fn a_list_that_another_context_replaces_or_deletes_is_not_remembered() {
    check(|gl| {
        column_lists(gl)?;
        [1, 2].into_iter().try_for_each(|name| gl.call_list(name))?;
        gl.clear_buffers(BufferMask::all(), false)?;
        let builder = Context::builder().profile(Profile::Compatibility).share(&gl.core()?.share_group());
        let other = &mut CompatContext::new(builder.headless(SIZE, SIZE).unwrap())?;
        list(other, 1, |gl| column(gl, 2))?;
        other.delete_lists(2, 1)?;
        other.core()?.finish()?;
        [1, 2].into_iter().try_for_each(|name| gl.call_list(name))?;
        expect_columns(gl, &[CLEAR, CLEAR, WHITE])
    });
}

#[test]
fn a_restart_splits_a_primitive_wherever_it_is_recorded() {
    let strip = |gl: &mut CompatContext, left: f32| {
        [[left, 0.0], [left + 4.0, 0.0], [left, 16.0], [left + 4.0, 16.0]].into_iter().try_for_each(|at| vertex(gl, at))
    };
    let two_strips = |gl: &mut CompatContext, restart: fn(&mut CompatContext) -> Result<()>| {
        gl.begin(Primitive::TriangleStrip)?;
        strip(gl, 0.0)?;
        restart(gl)?;
        strip(gl, 8.0)?;
        gl.end()
    };
    check(|gl| {
        list(gl, 1, |gl| gl.restart_primitive())?;
        list(gl, 2, |gl| two_strips(gl, |gl| gl.restart_primitive()))?;
        assert_eq!([code(gl.restart_primitive()), code(gl.call_list(1))], [Some(ErrorCode::InvalidOperation); 2]);
        for way in 0..3 {
            gl.clear_buffers(BufferMask::all(), false)?;
            match way {
                0 => two_strips(gl, |gl| gl.restart_primitive()),
                1 => two_strips(gl, |gl| gl.call_list(1)),
                _ => gl.call_list(2),
            }?;
            expect_columns(gl, &[WHITE, CLEAR, WHITE])?;
        }
        Ok(())
    });
}
