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
        let core = gl.core()?;
        let buffer = core.create_buffer();
        core.buffer_storage(buffer, bytemuck::cast_slice(&[0i16, 0, 4, 0, 4, 16, 0, 16]), StorageFlags::empty())?;
        core.bind_buffer(BufferTarget::Array, Some(buffer))?;
        gl.array_pointer(ClientArray::Vertex, 2, AttribType::I16, 0, 0)?;
        gl.set_client_state(ClientArray::Vertex, true)?;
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
