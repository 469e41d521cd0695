//! For each command, a C function that calls it with made-up arguments, for `xtask/programs/wild.c`.
//!
//! Enumerants come mostly from the parameter's own group, so that calls get past their first check. The calls keep GL's
//! one contract: a command that is given memory gets only numbers too small to lead outside it.

use super::registry::{Command, Parameter, Registry};

/// Commands that are given no memory, but whose numbers decide how much is read later, or how long they run.
const TAME: [&str; 7] =
    ["ArrayElement", "BindVertexBuffer", "Dispatch", "Draw", "EvalMesh", "PixelStore", "VertexArrayVertexBuffer"];

pub fn write(registry: &Registry) -> String {
    let commands = || registry.commands.values().filter(|command| command.alias.is_none());
    let list = |values: Vec<String>| values.join(", ");
    let mut text = format!("static const GLenum ENUMERANTS[] = {{{}}};\n", list(values(registry, None)));
    for command in commands() {
        let types = list(command.parameters.iter().map(|parameter| c_type(parameter).to_owned()).collect());
        let arguments =
            list(command.parameters.iter().map(|parameter| argument(registry, command, parameter)).collect());
        text += &format!("static void call_{}(void *f) {{ ((void (*)({types}))f)({arguments}); }}\n", command.name);
    }
    let calls = commands().map(|command| format!("{{\"gl{0}\", call_{0}}}", command.name));
    text + &format!("static const Call CALLS[] = {{{}}};\n", list(calls.collect()))
}

/// The enumerants of a group, or all of them.
fn values(registry: &Registry, group: Option<&String>) -> Vec<String> {
    let members =
        registry.enumerants.iter().filter(|it| !it.is_64_bit && group.is_none_or(|name| it.groups.contains(name)));
    members.map(|enumerant| enumerant.value.clone()).collect()
}

fn c_type(parameter: &Parameter) -> &str {
    match parameter.rust_type.as_str() {
        pointer if pointer.starts_with(['*', 'O']) => "const void *",
        "usize" | "isize" | "i64" | "u64" => "long",
        "u32" => "GLuint",
        _ => &parameter.gl_type,
    }
}

fn argument(registry: &Registry, command: &Command, parameter: &Parameter) -> String {
    let has_memory = command.parameters.iter().any(|parameter| parameter.rust_type.starts_with('*'));
    let is_tame = has_memory || TAME.iter().any(|start| command.name.starts_with(start));
    let group = parameter.group.as_ref().map(|group| values(registry, Some(group))).filter(|group| !group.is_empty());
    let made = match (parameter.rust_type.as_str(), group) {
        ("Option<DebugProc>", _) => "NULL",
        ("*const *const u8", _) => "strings()",
        ("*const *const c_void", _) => "addresses()",
        ("*const f32", _) => "or_null(floats)",
        (pointer, _) if pointer.starts_with("*const") => "or_null(integers)",
        (pointer, _) if pointer.starts_with("*mut") => "or_null(results)",
        ("f32" | "f64", _) if command.name.starts_with("PixelStore") => "small()",
        ("f32" | "f64", _) => "real()",
        (_, Some(group)) => return format!("ONE_OF({})", group.join(", ")),
        _ if parameter.gl_type == "GLenum" => "ONE_OF(ENUMERANTS[below(COUNT(ENUMERANTS))])",
        _ if is_tame => "small()",
        _ => "wild()",
    };
    made.to_owned()
}
