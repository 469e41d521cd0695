//! Valid inputs to start from: the programs in `seeds/`, and the shaders that the tests of the IR use.

use mgl_transpile::{Code, Stages, generate, link};

use super::settings::Settings;
use super::{SETTINGS_BYTES, compile_checked, objects};

macro_rules! test_shaders {
    ($($stage:literal $file:literal)*) => {
        [$(concat!("@", $stage, "\n", include_str!(concat!("../../../mgl-ir/tests/corpus/", $file))),)*]
    };
}

const DIRECTIVES: &str = include_str!("../../seeds/directives.txt");
const PROGRAMS: [&str; 4] = [
    include_str!("../../seeds/everything.txt"),
    include_str!("../../seeds/objects.txt"),
    include_str!("../../seeds/pack.txt"),
    include_str!("../../seeds/stages.txt"),
];
const SHADERS: [&str; 7] = test_shaders! {
    "vertex" "stage.vert" "fragment" "stage.frag" "compute" "stage.comp"
    "fragment" "aggregates.frag" "fragment" "control.frag" "fragment" "integers.frag" "fragment" "reals.frag"
};

fn input(language: u8, body: &[u8]) -> Vec<u8> {
    [&[language][..], &[0; SETTINGS_BYTES - 1], body].concat()
}

pub fn directives() -> Vec<Vec<u8>> {
    vec![input(0, DIRECTIVES.as_bytes())]
}

/// Each for SPIR-V and for ESSL.
pub fn programs() -> Vec<Vec<u8>> {
    PROGRAMS.iter().chain(&SHADERS).flat_map(|text| [0, 1].map(|language| input(language, text.as_bytes()))).collect()
}

/// What the programs are translated to.
pub fn modules() -> Vec<Vec<u8>> {
    let mut modules = Vec::new();
    for text in PROGRAMS.iter().chain(&SHADERS) {
        let (settings, _) = Settings::split(&[0; SETTINGS_BYTES]).expect("the settings are whole");
        let shaders =
            objects(text.as_bytes()).flat_map(|(stage, source)| compile_checked(stage, source, &settings).shader);
        let linked = link(&shaders.collect::<Vec<_>>(), &settings.link).expect("a seed links");
        let program = generate(&Stages::of(&linked), &settings.key, &settings.target).expect("a seed is translated");
        for (_, code) in program.stages {
            if let Code::SpirV(words) = code {
                let bytes: Vec<_> = super::in_first_set(words).into_iter().flat_map(u32::to_le_bytes).collect();
                modules.push(input(modules.len() as u8 % 2, &bytes));
            }
        }
    }
    modules
}
