//! The programs of `xtask/programs`, on both backends, with the driver underneath checking every call.

use crate::DIST;
use std::io::BufReader;
use std::path::Path;
use std::process::Command;
use xtask::backend::Backend;
use xtask::c_programs::{compile, compile_program};
use xtask::conformance::outside;
use xtask::host::Run;
use xtask::weston::Weston;
use xtask::xvfb::Xvfb;

/// Runs each test of a C program. `launcher` gives a command that is ready for the program's name.
fn check(program: &str, launcher: impl Fn(Backend) -> Command) {
    let program = compile_program(program).unwrap();
    let tests = Command::new(&program).capture().unwrap();
    assert!(!tests.is_empty());
    let xvfb = Xvfb::start().unwrap();
    let mut failures = String::new();
    for (test, backend) in tests.lines().flat_map(|test| Backend::ALL.map(|backend| (test, backend))) {
        let mut command = launcher(backend);
        command
            .env("DISPLAY", xvfb.display())
            .env("MGL_CACHE_DIR", "")
            .envs(outside::validation(backend).iter().copied());
        let output = command.args(["timeout", "120"]).arg(&program).arg(test).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if !output.status.success() || text.lines().any(outside::is_complaint) || text.contains("panicked") {
            failures += &format!("{test} on {backend:?}, {}:\n{text}\n", output.status);
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn egl_and_the_c_abi_work_through_glvnd() {
    check("egl", |backend| DIST.run_on(backend, None));
}

#[test]
fn every_form_of_the_compatibility_commands_works() {
    check("compat", |backend| DIST.run_on(backend, None));
}

#[test]
fn glx_works_through_glvnd() {
    check("glx", |backend| DIST.run_on(backend, None));
}

#[test]
fn android_launchers_get_what_they_expect() {
    check("launcher", |backend| {
        let mut command = Command::new("env");
        command.env("MGL_BACKEND", backend.name()).env("POJAVEXEC_EGL", DIST.folder.join("lib/libmgl.so"));
        command
    });
}

#[test]
fn egl_works_on_wayland() {
    let weston = Weston::start([64, 64]).unwrap();
    check("wayland", |backend| {
        let mut command = DIST.run_on(backend, None);
        weston.connect(&mut command);
        command
    });
}

#[test]
fn threads_and_processes_may_end_at_any_time() {
    check("lifetime", |backend| DIST.run_on(backend, None));
}

#[test]
fn no_sequence_of_commands_crashes_or_panics() {
    let headers = tempfile::tempdir().unwrap();
    std::fs::write(headers.path().join("wild_calls.h"), xtask::generate::wild_calls().unwrap()).unwrap();
    let program = compile("xtask/programs/wild.c", &["-O0", "-I", headers.path().to_str().unwrap()]).unwrap();
    for backend in Backend::ALL {
        for context in ["none", "core", "compatibility"] {
            let mut command = DIST.run_on(backend, None);
            command.envs([("MGL_CACHE_DIR", ""), ("MGL_LOG", "off")]).args(["timeout", "120"]);
            let output = command.arg(&program).args([context, "1", "20000"]).output().unwrap();
            let text = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success() && !text.contains("panicked"), "{command:?}: {}\n{text}", output.status);
        }
    }
}

#[test]
fn the_c_example_draws_the_same_triangle_everywhere() {
    let (example, xvfb) = (compile("examples/triangle.c", &["-lpng"]).unwrap(), Xvfb::start().unwrap());
    let picture = |backend, options: &[&str]| {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut command = DIST.run_on(backend, None);
        command.env("DISPLAY", xvfb.display()).arg(&example).args(options).arg("--png").arg(file.path());
        assert!(command.capture().unwrap().starts_with("GL_RENDERER: mgl"));
        let mut pixels = vec![[0u8; 4]; 640 * 400];
        let mut reader = png::Decoder::new(BufReader::new(file.reopen().unwrap())).read_info().unwrap();
        reader.next_frame(pixels.as_flattened_mut()).unwrap();
        pixels
    };
    let pictures = Backend::ALL.map(|backend| [picture(backend, &["--headless"]), picture(backend, &[])]);
    let first = &pictures[0][0];
    let strongest = |(x, y): (usize, usize)| (0..3).max_by_key(|&channel| first[640 * y + x][channel]).unwrap();
    assert_eq!([(90, 310), (550, 310), (320, 60)].map(strongest), [0, 1, 2]);
    for other in pictures.as_flattened() {
        let channels = first.as_flattened().iter().zip(other.as_flattened());
        assert!(channels.filter(|(a, b)| a.abs_diff(**b) > 1).count() < 1000);
    }
}

#[test]
fn minecrafts_binding_draws() {
    let xvfb = Xvfb::start().unwrap();
    let natives = format!("-Djava.library.path=/usr/lib/{}-linux-gnu/jni:/usr/lib/jni", std::env::consts::ARCH);
    for backend in Backend::ALL {
        let mut java = DIST.run_on(backend, None);
        java.env("DISPLAY", xvfb.display()).args(["java", "-cp", "/usr/share/java/lwjgl.jar", &natives]);
        let output = java.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("programs/Lwjgl.java")).capture().unwrap();
        for expected in ["GL_RENDERER: mgl", "OpenGL 4.5: true", "pixel 4000ff error 0"] {
            assert!(output.contains(expected), "{backend:?}: {output}");
        }
    }
}
