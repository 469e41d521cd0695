//! The faults of shader compilers, recognised in the text of a shader that has one declaration on a line.

use crate::Quirks;

/// The quirks that a shader would meet.
pub(super) fn quirks_met(code: &str) -> Quirks {
    code.lines().map(quirks_of_line).collect()
}

fn quirks_of_line(line: &str) -> Quirks {
    let words = || line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let is_shadow = |word: &str| word.starts_with("sampler") && word.ends_with("Shadow");
    let mut with_previous = words().zip(std::iter::once("").chain(words()));
    let mut met = Quirks::empty();
    met.set(Quirks::SHADOW_NEEDS_PRECISION, with_previous.any(|(word, before)| is_shadow(word) && before != "highp"));
    let is_varying = words().any(|word| word == "location") && words().any(|word| word == "in" || word == "out");
    met.set(Quirks::NO_LOCATED_BLOCKS, is_varying && !line.split('{').next().unwrap_or_default().contains(';'));
    met
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_declaration_meets_only_its_own_quirk() {
        for (code, expected) in [
            ("layout(location = 1) out Block {\n vec4 v;\n} b;", Quirks::NO_LOCATED_BLOCKS),
            ("layout(location = 1) in Block { vec4 v; } b[];", Quirks::NO_LOCATED_BLOCKS),
            ("layout(location = 1) out vec4 v; void main() {}", Quirks::empty()),
            ("uniform sampler2DShadow s;", Quirks::SHADOW_NEEDS_PRECISION),
            ("float f(highp sampler2D a, samplerCubeShadow s) {", Quirks::SHADOW_NEEDS_PRECISION),
            ("uniform highp sampler2DShadow s;", Quirks::empty()),
        ] {
            assert_eq!(quirks_met(code), expected, "{code}");
        }
    }
}
