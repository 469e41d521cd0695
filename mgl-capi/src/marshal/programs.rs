//! The arguments and results of the commands on shaders and programs.

use super::*;
use std::borrow::Cow;

/// The strings of `glShaderSource`, joined.
pub unsafe fn source_text(count: i32, strings: *const *const u8, lengths: *const i32) -> Result<Vec<u8>> {
    let mut source = Vec::new();
    // SAFETY: the module's contract.
    unsafe {
        let lengths = if lengths.is_null() { &[] } else { slice(lengths, count.into())? };
        for (index, string) in slice(strings, count.into())?.iter().enumerate() {
            source.extend(counted_bytes(*string, lengths.get(index).copied().unwrap_or(-1))?);
        }
    }
    Ok(source)
}

/// The results of `glGetActiveUniform` and its like.
pub unsafe fn put_variable(
    room: i32,
    written: *mut i32,
    size: *mut i32,
    ty: *mut u32,
    name: *mut u8,
    variable: ActiveVariable,
) -> Result<()> {
    // SAFETY: the module's contract.
    unsafe {
        put_text(room, written, name, variable.name)?;
        store(size, variable.size as i32);
        store(ty, variable.data_type.to_gl());
    }
    Ok(())
}

pub unsafe fn get_program_binary(
    gl: &mut Context,
    program: Program,
    room: i32,
    written: *mut i32,
    format: *mut u32,
    pointer: *mut c_void,
) -> Result<()> {
    // SAFETY: the module's contract.
    unsafe {
        store(written, 0);
        let room: usize = number(room, "bufSize")?;
        let binary = gl.get_program_binary(program)?;
        if binary.len() > room {
            return Err(error!(
                InvalidOperation,
                "the binary has {} bytes, but there is room for {room}",
                binary.len()
            ));
        }
        store(format, PROGRAM_BINARY_FORMAT);
        put_some(pointer.cast(), room as i32, written, &binary)
    }
}

pub fn get_uniform_indices(gl: &mut Context, program: Program, names: &[Cow<str>], indices: &mut [u32]) -> Result<()> {
    for (name, index) in names.iter().zip(indices) {
        *index = answer(gl.get_program_resource_index(program, ProgramInterface::Uniform, name))?;
    }
    Ok(())
}

/// What a handle of `ARB_shader_objects` names.
enum Object {
    Program(Program),
    Shader(Shader),
}

impl Object {
    fn find(gl: &mut Context, name: u32) -> Result<Self> {
        let program = object(name)?;
        Ok(if gl.is_program(program) { Self::Program(program) } else { Self::Shader(object(name)?) })
    }
}

pub fn delete_object(gl: &mut Context, name: u32) -> Result<()> {
    match Object::find(gl, name) {
        Ok(Object::Program(program)) => gl.delete_program(program),
        Ok(Object::Shader(shader)) => gl.delete_shader(shader),
        // Zero is ignored.
        Err(_) => Ok(()),
    }
}

pub fn get_object_parameter(gl: &mut Context, name: u32, parameter: u32) -> Result<Value> {
    match (Object::find(gl, name)?, parameter) {
        (Object::Program(_), gl::OBJECT_TYPE_ARB) => Ok(gl::PROGRAM_OBJECT_ARB.into()),
        (Object::Shader(shader), gl::OBJECT_TYPE_ARB) if gl.is_shader(shader) => Ok(gl::SHADER_OBJECT_ARB.into()),
        (Object::Program(program), _) => gl.get_program(program, parameter),
        (Object::Shader(shader), _) => gl.get_shader(shader, parameter),
    }
}

pub fn get_object_info_log(gl: &mut Context, name: u32) -> Result<String> {
    match Object::find(gl, name)? {
        Object::Program(program) => gl.get_program_info_log(program),
        Object::Shader(shader) => gl.get_shader_info_log(shader),
    }
}

/// `glProgramBinary`. A binary of another format fails the link too.
pub fn program_binary(gl: &mut Context, program: Program, format: u32, binary: &[u8]) -> Result<()> {
    gl.program_binary(program, if format == PROGRAM_BINARY_FORMAT { binary } else { &[] })?;
    expect(format, &[PROGRAM_BINARY_FORMAT])
}
