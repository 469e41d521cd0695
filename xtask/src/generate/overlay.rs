//! Reads the overlay: the rules that say what each GL command calls. `mgl-capi/overlay/README.md` has the syntax.

use super::registry::{Command, Parameter, identifier, snake_case};
use anyhow::{Context, Result, bail};
use regex_lite::{Captures, Regex};
use std::collections::BTreeMap;
use std::sync::LazyLock;

#[derive(Default)]
pub struct Options {
    /// Display lists record the command.
    pub listed: bool,
    /// The body deals with display lists and with `glBegin` itself.
    pub direct: bool,
    /// The result after an error, if it is not zero.
    pub failure: Option<String>,
    /// How many elements each pointer leads to, where `gl.xml` does not say.
    pub lengths: BTreeMap<String, String>,
    /// The statement that keeps a command's pixels in a display list.
    pub keep: Option<String>,
    /// The expression that does the commonest case.
    pub shortcut: Option<String>,
}

pub struct Rule {
    /// The overlay file's stem.
    pub chapter: String,
    pub pattern: Regex,
    pub options: Options,
    body: Option<String>,
}

pub fn parse(chapter: &str, text: &str) -> Result<Vec<Rule>> {
    let mut entries: Vec<String> = Vec::new();
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        match entries.last_mut() {
            Some(entry) if line.starts_with(' ') => *entry += &format!(" {}", line.trim()),
            _ => entries.push(line.to_owned()),
        }
    }
    entries
        .iter()
        .map(|entry| parse_rule(chapter, entry).with_context(|| format!("{chapter}.rules: {entry}")))
        .collect()
}

fn parse_rule(chapter: &str, entry: &str) -> Result<Rule> {
    let (head, body) = entry.split_once(" => ").map_or((entry, None), |(head, body)| (head, Some(body.to_owned())));
    let mut parts = head.split(" @");
    let names: Vec<_> = parts.next().unwrap_or_default().split_whitespace().collect();
    let mut options = Options::default();
    for option in parts {
        match option.trim().split_once(' ').unwrap_or((option.trim(), "")) {
            ("listed", "") => options.listed = true,
            ("direct", "") => options.direct = true,
            ("else", value) => options.failure = Some(value.to_owned()),
            ("keep", statement) => options.keep = Some(statement.to_owned()),
            ("try", expression) => options.shortcut = Some(expression.to_owned()),
            ("len", definition) => {
                let (name, length) = definition.split_once(' ').context("@len takes a parameter and a length")?;
                options.lengths.insert(name.to_owned(), length.to_owned());
            }
            _ => bail!("@{option} is not an option"),
        }
    }
    Ok(Rule { chapter: chapter.to_owned(), pattern: Regex::new(&format!("^(?:{})$", names.join("|")))?, options, body })
}

/// A rule, applied to a command that it matches.
pub struct Expansion<'a> {
    pub rule: &'a Rule,
    pub command: &'a Command,
}

impl Expansion<'_> {
    /// The body as Rust. `core` is what `$core` stands for.
    pub fn body(&self, core: &str) -> Result<String> {
        let default = format!("gl.{}($0..)", snake_case(&self.command.name));
        Ok(self.expand(self.rule.body.as_ref().unwrap_or(&default))?.replace("$core", core))
    }

    /// The shortcut as Rust, if there is one.
    pub fn shortcut(&self) -> Result<Option<String>> {
        self.rule.options.shortcut.as_ref().map(|expression| self.expand(expression)).transpose()
    }

    /// The statements that make the command's pointers lead to copies, for a display list.
    pub fn keeping(&self) -> Result<String> {
        if let Some(statement) = &self.rule.options.keep {
            return Ok(format!("{};", self.expand(statement)?));
        }
        let pointers = self.command.parameters.iter().filter(|parameter| parameter.rust_type.starts_with('*'));
        let statements =
            pointers.map(|pointer| Ok(format!("{0} = list.copy({0}, {1})?;", pointer.name, self.length(pointer)?)));
        Ok(statements.collect::<Result<Vec<_>>>()?.join(" "))
    }

    fn expand(&self, template: &str) -> Result<String> {
        static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
            let forms = r"\\(?<group>\d)|(?<sigil>[$#])(?:(?<from>\d+)(?<range>\.\.(?<to>\d*))?|(?<name>\w+)|\{(?<optional>\w+)\|(?<default>[^}]*)\})";
            Regex::new(forms).expect("the pattern is valid")
        });
        let (mut text, mut done) = (String::new(), 0);
        for found in PLACEHOLDER.captures_iter(template) {
            let whole = found.get(0).context("a match has a span")?;
            text += &template[done..whole.start()];
            text +=
                &self.replacement(&found).with_context(|| format!("{} in gl{}", whole.as_str(), self.command.name))?;
            done = whole.end();
        }
        Ok(text + &template[done..])
    }

    fn replacement(&self, found: &Captures) -> Result<String> {
        let part = |name: &str| found.name(name).map(|part| part.as_str());
        let parameters = &self.command.parameters;
        if let Some(group) = part("group") {
            // Only groups that took part count, so that every name in a rule can have its own.
            let groups = self.rule.pattern.captures(&self.command.name).context("the rule does not match")?;
            return Ok(groups.iter().flatten().nth(group.parse()?).context("no such group")?.as_str().to_owned());
        }
        let render = |parameter: &Parameter| {
            if &found["sigil"] == "$" { self.convert(parameter) } else { Ok(parameter.name.clone()) }
        };
        if let Some(from) = part("from") {
            let from: usize = from.parse()?;
            let to =
                part("to").map_or(Ok(from + 1), |to| if to.is_empty() { Ok(parameters.len()) } else { to.parse() })?;
            let chosen = parameters.get(from..to).context("no such parameters")?;
            return Ok(chosen.iter().map(render).collect::<Result<Vec<_>>>()?.join(", "));
        }
        match part("name").or(part("optional")).unwrap_or_default() {
            "core" => Ok("$core".to_owned()),
            "layer" => Ok("Layer::new(gl, state)".to_owned()),
            name => match parameters.iter().find(|parameter| parameter.name == identifier(name)) {
                Some(parameter) => render(parameter),
                None => part("default").map(str::to_owned).context("no such parameter"),
            },
        }
    }

    /// The expression that checks a C argument and gives the type that the method takes.
    fn convert(&self, parameter: &Parameter) -> Result<String> {
        let Parameter { name, gl_type, rust_type, class, .. } = parameter;
        let length = || self.length(parameter);
        Ok(match (rust_type.as_str(), gl_type.as_str()) {
            ("*const u8", "GLchar") => format!("&text({name})?"),
            ("*const u32", _) if class.is_some() => format!("objects({name}, {})?", length()?),
            ("*const c_void", _) => format!("slice({name}.cast::<u8>(), {})?", length()?),
            ("*mut c_void", _) => format!("slice_mut({name}.cast::<u8>(), {})?", length()?),
            (pointer, _) if pointer.starts_with("*const") => format!("slice({name}, {})?", length()?),
            (pointer, _) if pointer.starts_with("*mut") => format!("slice_mut({name}, {})?", length()?),
            (_, "GLsync") => format!("fence({name})?"),
            (_, "GLuint") if class.as_ref().is_some_and(|class| class != "display list") => format!("object({name})?"),
            (_, "GLenum") => format!("enumerant({name})?"),
            (_, "GLbitfield") => format!("bits({name})?"),
            (_, "GLboolean") => format!("{name} != 0"),
            ("f32" | "f64", _) => format!("{name}.into()"),
            _ => format!("number({name}, \"{name}\")?"),
        })
    }

    /// How many elements a pointer leads to, as an `i64`.
    fn length(&self, pointer: &Parameter) -> Result<String> {
        let is_last = self.command.parameters.last().is_some_and(|last| last.name == pointer.name);
        let lengths = &self.rule.options.lengths;
        let length = match lengths.get(&pointer.name).or(lengths.get("last").filter(|_| is_last)) {
            Some(length) => self.expand(length)?,
            None => {
                let length = pointer.len.as_ref().filter(|length| !length.contains("COMPSIZE"));
                let length = length.with_context(|| format!("gl{}: {} needs @len", self.command.name, pointer.name))?;
                length.split('*').map(identifier).collect::<Vec<_>>().join(" * ")
            }
        };
        Ok(length.split(" * ").map(|factor| format!("{factor} as i64")).collect::<Vec<_>>().join(" * "))
    }
}
