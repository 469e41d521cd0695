//! The programs of `xtask/programs`, on both backends, with the driver underneath checking every call.

use crate::DIST;
use std::path::Path;
use std::process::{Command, Stdio};
use xtask::conformance::outside;
use xtask::dist::Backend;
use xtask::host::{self, Run};
use xtask::stack::compile_program;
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
    struct Compositor(std::process::Child);
    impl Drop for Compositor {
        fn drop(&mut self) {
            host::terminate(&mut self.0);
        }
    }

    let runtime = tempfile::tempdir().unwrap();
    let socket = runtime.path().join("mgl");
    let mut weston = Command::new("weston");
    weston.args(["--backend=headless-backend.so", "--socket=mgl", "--no-config", "--shell=kiosk-shell.so"]);
    let mut compositor =
        Compositor(weston.env("XDG_RUNTIME_DIR", runtime.path()).stderr(Stdio::null()).spawn().unwrap());
    while !socket.exists() {
        assert!(compositor.0.try_wait().unwrap().is_none(), "weston stopped");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    check("wayland", |backend| {
        let mut command = DIST.run_on(backend, None);
        command.env("XDG_RUNTIME_DIR", runtime.path()).env("WAYLAND_DISPLAY", "mgl");
        command
    });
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
