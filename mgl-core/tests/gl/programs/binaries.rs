//! Program binaries.

use mgl_core::prelude::ProgramInterface::*;
use mgl_core::prelude::ResourceProperty::*;

use super::*;

/// The binary of [`sample`], which every later release must load.
const VERSION_1: &[u8] = include_bytes!("version1.mglp");

const VERTEX: &str = "#version 460
in float depth; out float passed; uniform Placing { layout(row_major) mat2 turn; };
void main() {
    passed = turn[0][0];
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, depth, 1.0);
}";

/// A program that draws green, with link inputs and resources of several kinds. It is in use.
pub(super) fn sample(gl: &mut Context) -> Result<Program> {
    let declarations =
        "uniform vec2 parts[2] = { vec2(0, 1), vec2(0, 1) }; layout(binding = 3) uniform sampler2D black;";
    let fragment = coloring(declarations, "vec4(parts[0], parts[1]) + texture(black, vec2(0)).x");
    let program = unlinked(gl, &[(ShaderStage::Vertex, VERTEX), (ShaderStage::Fragment, &fragment)])?;
    gl.bind_attrib_location(program, 5, "depth")?;
    gl.transform_feedback_varyings(program, &["gl_SkipComponents2", "passed"], FeedbackMode::Interleaved)?;
    link_and_use(gl, program).map(|()| program)
}

/// Checks that a program draws as [`sample`] does, and gives its answers to all the queries that apply.
pub(super) fn describe(gl: &mut Context, program: Program) -> Result<String> {
    let placing = buffer_of(gl, &[0.0f32; 8])?;
    gl.bind_buffer_base(IndexedTarget::Uniform, 0, Some(placing))?;
    gl.use_program(Some(program))?;
    assert_eq!(drawn(gl)?, GREEN);
    let asked = [
        Type,
        ArraySize,
        Offset,
        BlockIndex,
        MatrixStride,
        IsRowMajor,
        Location,
        BufferDataSize,
        ReferencedByVertexShader,
    ];
    let mut answers = String::new();
    for interface in [Uniform, UniformBlock, ProgramInput, ProgramOutput, TransformFeedbackVarying] {
        for index in 0..names(gl, program, interface)?.len() as u32 {
            let values = asked.map(|property| gl.get_program_resource(program, interface, index, &[property]).ok());
            answers += &format!("{} {values:?}\n", gl.get_program_resource_name(program, interface, index)?);
        }
    }
    for name in ["parts[1]", "black"] {
        let location = gl.get_uniform_location(program, name)?.unwrap();
        answers += &format!("{:?}\n", gl.get_uniform(program, location)?);
    }
    Ok(answers)
}

fn loaded(gl: &mut Context, binary: &[u8]) -> Result<Program> {
    let program = gl.create_program();
    gl.program_binary(program, binary).map(|()| program)
}

/// Ways in which stored bytes go wrong: cut short, one bit flipped, a later format, and something else entirely.
pub(super) fn spoiled(bytes: &[u8]) -> [Vec<u8>; 5] {
    let flipped = |at: usize| [&bytes[..at], &[bytes[at] ^ 2], &bytes[at + 1..]].concat();
    [Vec::new(), bytes[..bytes.len() / 2].to_vec(), flipped(bytes.len() - 9), flipped(4), b"not a program".repeat(9)]
}

#[test]
fn a_binary_loads_on_either_backend_with_its_initial_values() {
    for maker in BACKENDS {
        let (mut binary, mut fresh) = Default::default();
        run(builder(&config(maker)), |gl| {
            let program = sample(gl)?;
            fresh = describe(gl, program)?;
            set(gl, program, "parts[1]", &[1.0f32, 1.0])?;
            binary = gl.get_program_binary(program)?;
            assert_eq!(gl.get_program(program, gl::PROGRAM_BINARY_LENGTH)?, binary.len().into());
            Ok(())
        });
        on_both(|gl| {
            let program = loaded(gl, &binary)?;
            assert_eq!(describe(gl, program)?, fresh);
            Ok(())
        });
    }
}

#[test]
fn a_damaged_binary_fails_to_link_and_says_why() {
    on_both(|gl| {
        let program = sample(gl)?;
        let binary = gl.get_program_binary(program)?;
        for bytes in spoiled(&binary) {
            let program = loaded(gl, &bytes)?;
            assert!(!is_linked(gl, program)? && gl.get_program_info_log(program)?.contains("binary"));
        }
        Ok(())
    });
}

#[test]
fn a_binary_of_the_first_format_still_loads() {
    on_both(|gl| {
        let (fresh, old) = (sample(gl)?, loaded(gl, VERSION_1)?);
        assert_eq!(describe(gl, old)?, describe(gl, fresh)?);
        Ok(())
    });
}

/// The binary with another body, and the checksum of that.
fn forged(body: &[u8]) -> Vec<u8> {
    [&VERSION_1[..8], &xxhash_rust::xxh3::xxh3_128(body).to_le_bytes(), body].concat()
}

#[test]
fn what_a_later_release_appends_to_a_binary_is_ignored() {
    on_both(|gl| {
        let program = loaded(gl, &forged(&[&VERSION_1[24..], b"device code"].concat()))?;
        describe(gl, program).map(drop)
    });
}

#[test]
fn a_forged_binary_fails_to_link_and_says_why() {
    const VERTEX_STAGE: &[u8] = &[0xb1, 0x96, 2];
    const FRAGMENT_STAGE: &[u8] = &[0xb0, 0x96, 2];
    const HUGE: &[u8] = &[0xff, 0xff, 0xff, 0xff, 0x0f];
    let glsl = |stage: &[u8], text: &str| [stage, &[0, text.len() as u8], text.as_bytes()].concat();
    let vertex = glsl(VERTEX_STAGE, "#version 330\nin vec4 a; void main() { gl_Position = a; }");
    let fragment = glsl(FRAGMENT_STAGE, "#version 330\nout vec4 c; void main() { c = vec4(1); }");
    let cases: [(&str, &[&[u8]]); 9] = [
        ("damaged", &[&[2, 0], &[0; 7]]),
        ("damaged", &[&[1], HUGE]),
        ("damaged", &[&[1, 1], VERTEX_STAGE, &[0], HUGE]),
        ("damaged", &[&[1, 0, 0, 0, 0x80, 0x10], &[0; 2048 + 4]]),
        ("no shader stage", &[&[1, 1], &glsl(&[7], ""), &[0; 7]]),
        ("whole number of words", &[&[1, 1], VERTEX_STAGE, &[1, 1, 7, 0, 0], &[0; 7]]),
        ("past the limit", &[&[1, 1], &vertex, &[1, 1, b'a'], HUGE, &[0; 6]]),
        ("has the index 9", &[&[1, 1], &fragment, &[0, 1, 1, b'c', 0, 9], &[0; 5]]),
        ("damaged", &[&[1, 0x80, 0x10], &glsl(VERTEX_STAGE, "int i;").repeat(2048), &[0; 7]]),
    ];
    run(builder(&config(BACKENDS[0])), |gl| {
        for (cause, body) in cases {
            let program = loaded(gl, &forged(&body.concat()))?;
            let log = gl.get_program_info_log(program)?;
            assert!(!is_linked(gl, program)? && log.contains(cause), "wanted {cause:?}, got {log:?}");
        }
        Ok(())
    });
}
