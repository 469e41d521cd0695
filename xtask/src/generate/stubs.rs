//! Writes the C entry points: one line for each command, in one file for each file of the overlay.

use super::overlay::{Expansion, Rule};
use super::registry::{Command, Registry};
use anyhow::{Result, bail, ensure};
use std::collections::BTreeMap;

/// The overlay file whose rules apply only in a compatibility context.
const COMPAT: &str = "compat";
const HEADER: &str = "//! Generated from `gl.xml` and the overlay by `cargo xtask generate`; do not edit.\n#![cfg_attr(rustfmt, rustfmt::skip)]\n";

/// The files of `mgl-capi/src/generated`, by their stems.
pub fn write(registry: &Registry, rules: &[Rule]) -> Result<BTreeMap<String, String>> {
    for rule in rules {
        let is_used = registry.commands.keys().any(|name| rule.pattern.is_match(name));
        ensure!(is_used, "{}.rules: no command matches {}", rule.chapter, rule.pattern);
    }
    let mut files = BTreeMap::<String, String>::new();
    for command in registry.commands.values() {
        let find = |in_compat: bool| {
            let applies =
                |rule: &&Rule| rule.chapter.starts_with(COMPAT) == in_compat && rule.pattern.is_match(&command.name);
            rules.iter().find(applies).map(|rule| Expansion { rule, command })
        };
        let (core, compat) = (find(false), find(true));
        let (chapter, line) = match (core.as_ref().or(compat.as_ref()), original(registry, command)) {
            (Some(first), _) => (first.rule.chapter.as_str(), stub(command, core.as_ref(), compat.as_ref())?),
            (None, Some(original)) => ("aliases", format!("alias!({} = gl{});", signature(command), original.name)),
            (None, None) => bail!("no rule of the overlay matches gl{}", command.name),
        };
        *files.entry(chapter.to_owned()).or_insert_with(|| format!("{HEADER}\nuse super::*;\n\n")) += &(line + "\n");
    }

    let modules: String = files.keys().map(|name| format!("mod {name};\npub use {name}::*;\n")).collect();
    let names: String = registry.commands.keys().map(|name| format!("    gl{name}\n")).collect();
    let table = format!("pub static ENTRIES: &[Entry] = entries![\n{names}];\n");
    files.insert("mod".to_owned(), format!("{HEADER}\nuse crate::marshal::*;\n\n{modules}\n{table}"));
    Ok(files)
}

/// The command that this one is another name for. The registry leaves some such pairs unmarked.
fn original<'r>(registry: &'r Registry, command: &Command) -> Option<&'r Command> {
    let unsuffixed = ["ARB", "EXT"].iter().find_map(|suffix| command.name.strip_suffix(suffix));
    let original = registry.commands.get(command.alias.as_deref().or(unsuffixed)?)?;
    let types = |command: &Command| command.parameters.iter().map(|it| it.rust_type.clone()).collect::<Vec<_>>();
    (command.alias.is_some() || types(original) == types(command)).then_some(original)
}

fn signature(command: &Command) -> String {
    let parameters: Vec<_> = command.parameters.iter().map(|it| format!("{}: {}", it.name, it.rust_type)).collect();
    format!("gl{}({}) -> {}", command.name, parameters.join(", "), command.returns.as_deref().unwrap_or("()"))
}

fn stub(command: &Command, core: Option<&Expansion>, compat: Option<&Expansion>) -> Result<String> {
    let core_body = match core {
        Some(core) => format!("answer({})", core.body("")?),
        None => "Err(not_in_this_profile())".to_owned(),
    };
    let body = match compat {
        Some(compat) => {
            let compat_body = compat.body(&format!("{{ let compat = Some(&mut *state); {core_body} }}"))?;
            format!("match compat {{ Some(state) => answer({compat_body}), None => {core_body} }}")
        }
        None => core_body,
    };
    // How a command meets display lists is the compatibility layer's to say, if it says anything.
    let says = |it: &&Expansion| it.rule.options.listed || it.rule.options.direct;
    let gate = match compat.filter(says).or(core.filter(says)) {
        None => "gated".to_owned(),
        Some(it) if it.rule.options.direct => "direct".to_owned(),
        Some(_) if command.returns.is_some() => bail!("gl{} has a result, so it cannot be listed", command.name),
        Some(it) => match it.keeping()? {
            statements if statements.is_empty() => "listed".to_owned(),
            statements => format!("listed |list| {{ {statements} }}"),
        },
    };
    let failure = core.or(compat).and_then(|it| it.rule.options.failure.as_deref());
    let failure = failure.map_or("Default::default".to_owned(), |value| format!("|| {value}"));
    let shortcut = core.map(Expansion::shortcut).transpose()?.flatten();
    ensure!(shortcut.is_none() || compat.is_none(), "gl{}'s @try would skip its compatibility rule", command.name);
    let shortcut = shortcut.map_or(String::new(), |expression| format!(", {expression}"));
    Ok(format!("command!({}, {failure}, [{gate}], |gl, compat| {body}{shortcut});", signature(command)))
}
