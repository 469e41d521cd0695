//! A short, seeded run of each fuzz target.

use mgl_fuzz::Target;

/// Every seed is valid, no mutant makes mgl panic, and some mutants are valid too.
fn check(name: &str, mutants: usize) {
    let target = Target::named(name).unwrap();
    let run = |input: &[u8]| {
        target.run(input).unwrap_or_else(|panic| {
            panic!("{panic:?}, on\n{}", String::from_utf8_lossy(&target.shrink(input, &panic)));
        })
    };
    let (mut random, seeds) = (fastrand::Rng::with_seed(1), (target.seeds)());
    for seed in &seeds {
        assert!(run(seed), "this seed is refused:\n{}", String::from_utf8_lossy(seed));
    }
    let valid = seeds.iter().cycle().take(mutants).filter(|seed| run(&(target.mutate)(&mut random, seed))).count();
    assert!(valid * 30 >= mutants, "only {valid} of {mutants} mutants were valid");
}

#[test]
fn changed_directives_are_followed_or_refused() {
    check("preprocessor", 200);
}

#[test]
fn changed_glsl_is_translated_or_refused() {
    check("glsl", 200);
}

#[test]
fn changed_spirv_is_translated_or_refused() {
    check("spirv", 200);
}

#[test]
fn changed_program_binaries_are_loaded_or_refused() {
    check("binary", 60);
}

#[test]
fn changed_cache_files_are_used_or_missed() {
    check("cache", 60);
}

#[test]
fn changed_calls_run_or_give_errors() {
    check("calls", 200);
}
