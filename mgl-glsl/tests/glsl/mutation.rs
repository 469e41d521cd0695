//! A short, seeded run of each fuzz target.

#[path = "../../../fuzz/src/shaders/mod.rs"]
mod shaders;

#[test]
fn mutants_are_translated_or_refused() {
    for target in shaders::TARGETS {
        let (mut random, seeds, mut valid) = (fastrand::Rng::with_seed(1), (target.seeds)(), 0);
        for (index, seed) in seeds.iter().enumerate() {
            assert!((target.run)(seed), "seed {index} of {} is refused", target.name);
        }
        for seed in seeds.iter().cycle().take(200) {
            valid += usize::from((target.run)(&(target.mutate)(&mut random, seed)));
        }
        assert!(valid > 20, "only {valid} mutants of {} were valid", target.name);
    }
}
