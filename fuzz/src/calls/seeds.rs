//! Scripts to start from, which set up what random calls seldom would, and the programs that scripts link.

use crate::shaders::objects;

macro_rules! files {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../../seeds/", $name, ".txt"))),)*]
    };
}

pub const PROGRAMS: [(&str, &str); 8] =
    files!("plain" "blocks" "captures" "compute" "everything" "objects" "pack" "stages");
const SCRIPTS: &str = include_str!("../../seeds/calls.txt");

/// An empty line ends each.
pub fn texts() -> impl Iterator<Item = &'static str> {
    SCRIPTS.split("\n\n")
}

pub fn scripts() -> Vec<Vec<u8>> {
    texts().map(Vec::from).collect()
}

pub fn program(name: &str) -> &'static [u8] {
    PROGRAMS.iter().find(|program| program.0 == name).map_or(&[], |program| program.1.as_bytes())
}

/// The source of one shader object, by a name such as `plain.0`.
pub fn shader(name: &str) -> Option<&'static [u8]> {
    let (name, index) = name.split_once('.')?;
    Some(objects(program(name)).nth(index.parse().ok()?)?.1)
}

pub fn shader_name(random: &mut fastrand::Rng) -> String {
    format!("{}.{}", PROGRAMS[random.usize(..PROGRAMS.len())].0, random.u8(..2))
}
