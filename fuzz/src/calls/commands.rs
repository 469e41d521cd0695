//! Every command that mgl exports, with what Khronos's registry says of its parameters.

#[allow(dead_code, reason = "the generator of the entry points uses the rest")]
#[path = "../../../xtask/src/generate/registry.rs"]
mod registry;

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use registry::Registry;
pub use registry::{Command, Parameter};

const REGISTRY: &str = "/usr/share/khronos-api/gl.xml";
const EXTENSIONS: &str = include_str!("../../../mgl-capi/overlay/extensions.txt");

pub struct Api {
    pub commands: BTreeMap<String, Command>,
    /// The commands' names, with those that differ only in their types together, so that `Uniform…` counts once.
    pub families: Vec<Vec<String>>,
    pub values: HashMap<String, u32>,
    /// The enumerants of each group. The group without a name has them all.
    pub groups: HashMap<String, Vec<String>>,
}

pub static API: LazyLock<Api> = LazyLock::new(|| {
    let xml =
        std::fs::read_to_string(REGISTRY).unwrap_or_else(|error| panic!("install khronos-api: {REGISTRY}: {error}"));
    let extensions = EXTENSIONS.lines().filter(|line| !line.starts_with('#')).collect();
    let Registry { enumerants, commands } = Registry::parse(&xml, &extensions).expect("the registry is well formed");
    let (mut values, mut groups) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for enumerant in enumerants {
        let Some(value) = integer(&enumerant.value) else { continue };
        values.insert(enumerant.name.clone(), value as u32);
        for group in enumerant.groups.into_iter().chain([String::new()]) {
            groups.entry(group).or_default().push(enumerant.name.clone());
        }
    }
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for command in commands.values().filter(|command| command.alias.is_none()) {
        let stem = command.name.split(|letter: char| letter.is_ascii_digit()).next();
        families.entry(stem).or_default().push(command.name.clone());
    }
    let families = families.into_values().collect();
    Api { commands, families, values, groups }
});

fn integer(word: &str) -> Option<i64> {
    word.strip_prefix("0x").map_or_else(|| word.parse().ok(), |digits| i64::from_str_radix(digits, 16).ok())
}

impl Api {
    /// The value of numbers and enumerants with `|` between them.
    pub fn value(&self, word: &str) -> Option<i64> {
        let part = |part: &str| integer(part).or_else(|| self.values.get(part).copied().map(i64::from));
        word.split('|').try_fold(0, |bits, word| Some(bits | part(word)?))
    }
}

/// What a parameter takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind<'a> {
    /// A value of this Rust type.
    Number(&'a str),
    /// The address of values of this type.
    Input(&'a str),
    /// The address of room for results.
    Output,
    Text,
    Texts,
    /// The addresses of indices.
    Addresses,
    /// Something that is always null: a callback, or the lengths of texts.
    Absent,
}

impl<'a> Kind<'a> {
    pub fn of(parameter: &'a Parameter) -> Self {
        match (parameter.rust_type.as_str(), parameter.name.as_str()) {
            ("Option<DebugProc>", _) | ("*const i32", "length") => Self::Absent,
            // The first is a fence's name, and the second is only handed back.
            ("*const c_void", "ptr" | "user_param") => Self::Number("usize"),
            ("*const *const u8", _) => Self::Texts,
            ("*const *const c_void", _) => Self::Addresses,
            ("*const u8", _) if parameter.gl_type.starts_with("GLchar") => Self::Text,
            (ty, _) if ty.starts_with("*mut") => Self::Output,
            (ty, _) => ty.strip_prefix("*const ").map_or(Self::Number(ty), Self::Input),
        }
    }
}
