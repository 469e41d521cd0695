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
