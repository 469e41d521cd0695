//! The disk cache, and the folder for failing programs.

use std::fs;
use std::path::{Path, PathBuf};

use super::binaries::{describe, sample, spoiled};
use super::*;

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
    entries.retain(|entry| entry.0.extension().is_some_and(|extension| extension == "mglp"));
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

#[test]
fn a_warm_run_translates_nothing_and_its_draws_compile_nothing() {
    for backend in BACKENDS {
        let folder = tempfile::tempdir().unwrap();
        let [cold, warm] = [(); 2].map(|()| {
            with_cache(backend, folder.path(), |gl| {
                gl.max_shader_compiler_threads(0);
                let program = sample(gl)?;
                describe(gl, program)?;
                gl.clip_control(Origin::UpperLeft, ClipDepth::ZeroToOne);
                describe(gl, program).map(drop)
            });
            last_figures()
        });
        assert!(cold.contains("translated=2 from_cache=0") && !cold.ends_with("draw_compiles=0"), "{cold}");
        assert!(warm.ends_with("translated=0 from_cache=2 draw_compiles=0"), "{warm}");
    }
}

#[test]
fn workers_make_the_combination_of_stages_that_the_last_run_drew_with() {
    for backend in BACKENDS {
        let folder = tempfile::tempdir().unwrap();
        let [cold, warm] = [(); 2].map(|()| {
            with_cache(backend, folder.path(), |gl| {
                // One worker at a time takes jobs in order, so when these links are complete, the earlier jobs are too.
                gl.max_shader_compiler_threads(1);
                let pipeline = gl.create_program_pipeline();
                let green = coloring("", "vec4(0, 1, 0, 1)");
                for (stage, source) in [(ShaderStage::Vertex, COVER), (ShaderStage::Fragment, &green)] {
                    let program = gl.create_shader_program(stage, source.as_bytes())?;
                    wait_for_link(gl, program)?;
                    gl.use_program_stages(pipeline, stage.bit(), Some(program))?;
                }
                gl.bind_program_pipeline(Some(pipeline))?;
                assert_eq!(drawn(gl)?, GREEN);
                (0..30).try_for_each(|_| gl.swap_buffers())
            });
            last_figures()
        });
        assert!(!cold.ends_with("draw_compiles=0") && warm.ends_with("draw_compiles=0"), "{cold}, then {warm}");
    }
}

#[test]
fn a_failing_program_is_saved_with_its_sources_log_and_binary() {
    let folder = tempfile::tempdir().unwrap();
    let mut config = config(BACKENDS[0]);
    config.dump_dir = Some(folder.path().into());
    let fragment = coloring("vec4 missing();", "missing()");
    run(Context::builder().config(config), |gl| {
        use_shaders(gl, COVER, UNIFORM_COLOR)?;
        assert!(use_shaders(gl, COVER, &fragment).is_err());
        Ok(())
    });
    let [saved] = &fs::read_dir(folder.path()).unwrap().flatten().collect::<Vec<_>>()[..] else { panic!("not one") };
    let file = |name| String::from_utf8_lossy(&fs::read(saved.path().join(name)).unwrap()).into_owned();
    assert_eq!([file("source0.vert"), file("source1.frag")], [COVER, &fragment]);
    assert!(
        file("log.txt").contains("`missing` is called but never defined") && file("program0.mglp").starts_with("mglp")
    );
}
