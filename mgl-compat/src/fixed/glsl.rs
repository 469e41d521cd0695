//! A shader under construction.

use std::collections::BTreeSet;

/// Starts the names of the generated programs' own uniforms. The rest of a name is that of a built-in uniform with
/// underscores for its punctuation. A real built-in would bring its whole array of structs into the constants.
pub(super) const UNIFORM_PREFIX: &str = "fixed_";

#[derive(Default)]
pub(super) struct Glsl {
    declarations: BTreeSet<String>,
    body: String,
}

impl Glsl {
    /// Declares a uniform, and gives its name.
    pub fn uniform(&mut self, data_type: &str, name: &str) -> String {
        self.declarations.insert(format!("uniform {data_type} {UNIFORM_PREFIX}{name};\n"));
        format!("{UNIFORM_PREFIX}{name}")
    }

    /// Declares a generic attribute.
    pub fn input(&mut self, location: u32, name: &str) {
        self.declarations.insert(format!("layout(location = {location}) in vec4 {name};\n"));
    }

    /// Adds statements to `main`.
    pub fn line(&mut self, statements: impl AsRef<str>) {
        self.body.extend(["    ", statements.as_ref(), "\n"]);
    }

    pub fn finish(self) -> String {
        let declarations: String = self.declarations.into_iter().collect();
        format!("#version 330 compatibility\n{declarations}void main() {{\n{}}}\n", self.body)
    }
}
