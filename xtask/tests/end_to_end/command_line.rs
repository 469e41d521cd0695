//! `mgl run`, `mgl info` and `mgl shader`.

use crate::DIST;
use std::process::Command;
use xtask::backend::Backend;
use xtask::conformance::piglit::WFLINFO;
use xtask::host::Run;

const VERTEX: &str = "#version 330\nin vec4 at; out vec2 uv; uniform mat4 matrix; void main() { gl_Position = matrix * at; uv = at.xy; }";
const FRAGMENT: &str =
    "#version 330\nin vec2 uv; out vec4 color; uniform sampler1D ramp; void main() { color = texture(ramp, uv.x); }";

/// Runs `mgl` in a folder of shaders, and checks its exit status and that its output has `expected`.
fn check(arguments: &[&str], status: i32, expected: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let saved_on_windows =
        [b"\xef\xbb\xbf", VERTEX.replace('\n', " // \u{1}\r\n").as_bytes(), b" // \xb2\xe2\xca\xd4"].concat();
    for (name, source) in [
        ("a.vert", VERTEX.as_bytes()),
        ("a b.frag", FRAGMENT.as_bytes()),
        ("windows.vsh", &saved_on_windows),
        ("bad.frag", b"#version 330\nvoid main() {\n  nothing = 1;\n}"),
        ("a.glsl", VERTEX.as_bytes()),
    ] {
        std::fs::write(folder.path().join(name), source).unwrap();
    }
    let output = DIST.mgl().args(arguments).current_dir(folder.path()).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.code() == Some(status) && text.contains(expected),
        "mgl {arguments:?}: {}\n{text}",
        output.status
    );
    folder
}

#[test]
fn run_passes_arguments_and_the_exit_status() {
    check(&["run", "--", "sh", "-c", "echo \"[$1]\"; exit 7", "sh", "--backend $x *"], 7, "[--backend $x *]");
    check(&["run", "--", "no-such-program"], 127, "cannot run no-such-program");
}

#[test]
fn run_reaches_a_programs_children() {
    for backend in Backend::ALL {
        let script = format!("cd / && {} | cat", WFLINFO.join(" "));
        check(&["run", "--backend", backend.name(), "--", "sh", "-c", &script], 0, "renderer string: mgl");
    }
}

#[test]
fn an_unknown_backend_fails_and_does_not_fall_back_to_mesa() {
    check(&[&["run", "--backend", "metal", "--"], &WFLINFO[..]].concat(), 1, "no usable device");
    check(&["info", "--backend", "metal"], 1, "no usable device");
    check(&["info", "--backend", "metal", "--report"], 0, "no usable device");
}

#[test]
fn info_tells_the_choice_and_what_is_emulated() {
    check(&["info"], 0, ", chosen");
    check(&["info", "--backend", "vk", "--profile", "floor"], 0, "emulated");
    check(&["info", "--backend", "gles", "--json"], 0, "\"backend\": \"gles\"");
}

#[test]
fn info_names_what_a_poor_device_lacks() {
    check(&["info", "--backend", "vk", "--profile", "floor"], 0, "GL_MAX_DRAW_BUFFERS is 4, and OpenGL 4.6 demands 8");
    check(&["info", "--backend", "gles", "--profile", "gles30"], 0, "absent    compute shaders");
}

#[test]
fn a_report_has_the_drivers_variables_and_the_limits() {
    let report =
        DIST.mgl().args(["info", "--report"]).envs([("MESA_DEBUG", "1"), ("OTHER", "private")]).capture().unwrap();
    assert!(
        ["MESA_DEBUG=1", "GL_MAX_VIEWPORTS=16", "GL_KHR_debug"].iter().all(|part| report.contains(part)),
        "{report}"
    );
    assert!(!report.contains("private"));
}

#[test]
fn shader_writes_what_outside_validators_accept() {
    for (to, validator, suffix) in
        [("spirv", "spirv-val", ".spv"), ("essl300", "glslangValidator", ""), ("essl320", "glslangValidator", "")]
    {
        let folder = check(&["shader", "a.vert", "a b.frag", "--to", to, "--out", "made"], 0, "");
        for stage in ["vert", "frag"] {
            Command::new(validator).arg(folder.path().join(format!("made.{stage}{suffix}"))).capture().unwrap();
        }
    }
}

#[test]
fn shader_prints_code_reflection_and_passes() {
    check(&["shader", "a b.frag", "--to", "essl310"], 0, "#version 310 es");
    check(&["shader", "windows.vsh", "--to", "essl300"], 0, "gl_Position");
    check(&["shader", "a.vert", "--to", "spirv", "--reflect"], 0, "\"matrix\"");
    check(&["shader", "a.vert", "--to", "essl320", "--trace"], 0, "// Vertex after");
}

#[test]
fn shader_names_what_is_wrong() {
    check(&["shader", "bad.frag", "--to", "essl300"], 1, "nothing");
    check(&["shader", "a.glsl", "--to", "essl300"], 1, "does not tell the stage");
    check(&["shader", "missing.vert", "--to", "essl300"], 1, "missing.vert");
    check(&["shader", "a.vert", "a b.frag", "--to", "spirv"], 1, "--out");
}
