//! Program binaries and the disk cache.

use std::fs;
use std::path::{Path, PathBuf};

use mgl_core::prelude::ProgramInterface::*;
use mgl_core::prelude::ResourceProperty::*;

use super::*;

const VERTEX: &str = "#version 460
in float depth; out float passed; uniform Placing { layout(row_major) mat2 turn; };
void main() {
    passed = turn[0][0];
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, depth, 1.0);
}";

/// A program that draws green, with link inputs and resources of several kinds. It is in use.
fn sample(gl: &mut Context) -> Result<Program> {
    let declarations =
        "uniform vec2 parts[2] = { vec2(0, 1), vec2(0, 1) }; layout(binding = 3) uniform sampler2D black;";
    let fragment = coloring(declarations, "vec4(parts[0], parts[1]) + texture(black, vec2(0)).x");
    let program = unlinked(gl, &[(ShaderStage::Vertex, VERTEX), (ShaderStage::Fragment, &fragment)])?;
    gl.bind_attrib_location(program, 5, "depth")?;
    gl.transform_feedback_varyings(program, &["gl_SkipComponents2", "passed"], FeedbackMode::Interleaved)?;
    link_and_use(gl, program).map(|()| program)
}

/// Checks that a program draws as [`sample`] does, and gives its answers to all the queries that apply.
fn describe(gl: &mut Context, program: Program) -> Result<String> {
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
fn spoiled(bytes: &[u8]) -> [Vec<u8>; 5] {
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

/// Runs a test as a new process would: on a display of its own, which has ended when this returns.
fn with_cache(backend: &str, folder: &Path, test: impl FnOnce(&mut Context) -> Result<()>) {
    let mut config = config(backend);
    config.cache_dir = Some(folder.into());
    run(Context::builder().config(config), test);
}

fn describe_with_cache(backend: &str, folder: &Path) -> String {
    let mut answers = String::new();
    with_cache(backend, folder, |gl| {
        let program = sample(gl)?;
        describe(gl, program).map(|described| answers = described)
    });
    answers
}

/// Each entry's path, and when it was written.
fn entries(folder: &Path) -> Vec<(PathBuf, std::time::SystemTime)> {
    let describe = |entry: fs::DirEntry| (entry.path(), entry.metadata().unwrap().modified().unwrap());
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().flatten().map(describe).collect();
    entries.sort();
    entries
}

#[test]
fn a_warm_cache_gives_the_same_program_and_is_not_written_again() {
    for backend in BACKENDS {
        let folder = tempfile::tempdir().unwrap();
        let cold = describe_with_cache(backend, folder.path());
        let written = entries(folder.path());
        assert!(!written.is_empty());
        assert_eq!(describe_with_cache(backend, folder.path()), cold);
        assert_eq!(entries(folder.path()), written);
    }
}

#[test]
fn a_damaged_or_foreign_entry_is_a_miss_and_is_replaced() {
    for backend in BACKENDS {
        let [folder, elsewhere] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        with_cache(backend, elsewhere.path(), |gl| {
            use_shaders(gl, COVER, &coloring("", "vec4(1)")).and_then(|_| drawn(gl)).map(drop)
        });
        let other_program = fs::read(&entries(elsewhere.path())[0].0).unwrap();
        let cold = describe_with_cache(backend, folder.path());
        let (path, _) = &entries(folder.path())[0];
        for bytes in spoiled(&fs::read(path).unwrap()).into_iter().chain([other_program]) {
            fs::write(path, &bytes).unwrap();
            assert_eq!(describe_with_cache(backend, folder.path()), cold);
            assert_ne!(fs::read(path).unwrap(), bytes);
        }
    }
}

#[test]
fn a_cache_folder_that_cannot_be_written_changes_nothing() {
    // Permissions would not stop the superuser, but nobody can make a folder within a file.
    let file = tempfile::NamedTempFile::new().unwrap();
    for backend in BACKENDS {
        assert!(describe_with_cache(backend, &file.path().join("cache")).contains("parts[0]"));
    }
}
