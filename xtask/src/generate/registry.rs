//! The part of Khronos's `gl.xml` that mgl implements: OpenGL 4.6 and a list of extensions.

use anyhow::{Context, Result, bail};
use roxmltree::{Document, Node};
use std::collections::{BTreeMap, BTreeSet};

pub struct Registry {
    /// In the registry's order.
    pub enumerants: Vec<Enumerant>,
    /// By name, without `gl`.
    pub commands: BTreeMap<String, Command>,
}

pub struct Enumerant {
    /// Without `GL_`.
    pub name: String,
    pub value: String,
    pub is_64_bit: bool,
    pub groups: Vec<String>,
}

pub struct Command {
    /// Without `gl`.
    pub name: String,
    /// The Rust type of the result, if there is one.
    pub returns: Option<String>,
    pub parameters: Vec<Parameter>,
    /// The command that this one is another name for.
    pub alias: Option<String>,
}

pub struct Parameter {
    /// A Rust identifier.
    pub name: String,
    /// The GL type, behind any pointers.
    pub gl_type: String,
    pub rust_type: String,
    /// The kind of object that it names.
    pub class: Option<String>,
    /// The group of enumerants that it takes.
    pub group: Option<String>,
    /// How many elements it points to, as an expression.
    pub len: Option<String>,
}

impl Registry {
    pub fn parse(xml: &str, extensions: &BTreeSet<&str>) -> Result<Self> {
        let document = Document::parse(xml)?;
        let root = document.root_element();
        let wanted = wanted_names(root, extensions)?;
        let is_wanted = |name: &str| wanted.contains(name);

        let all_enumerants = children(root, "enums").flat_map(|group| children(group, "enum")).filter(is_for_gl);
        let enumerants = all_enumerants.filter_map(|node| {
            let name = node.attribute("name").filter(|name| is_wanted(name))?.strip_prefix("GL_")?.to_owned();
            let is_64_bit = node.attribute("type") == Some("ull");
            let groups = node.attribute("group").iter().flat_map(|list| list.split(',')).map(str::to_owned).collect();
            Some(Enumerant { name, value: node.attribute("value")?.to_owned(), is_64_bit, groups })
        });

        let mut commands = BTreeMap::new();
        for node in children(root, "commands").flat_map(|group| children(group, "command")) {
            let prototype = children(node, "proto").next().context("a command has no prototype")?;
            if is_wanted(child_text(prototype, "name")) {
                let command = parse_command(node, prototype)?;
                commands.insert(command.name.clone(), command);
            }
        }
        Ok(Self { enumerants: enumerants.collect(), commands })
    }
}

fn children<'a, 'x>(node: Node<'a, 'x>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| child.has_tag_name(tag))
}

fn child_text<'a>(node: Node<'a, '_>, tag: &'static str) -> &'a str {
    children(node, tag).next().and_then(|child| child.text()).unwrap_or("void")
}

fn is_for_gl(node: &Node) -> bool {
    node.attribute("api").is_none_or(|api| api == "gl")
}

fn wanted_names<'a>(root: Node<'a, '_>, extensions: &BTreeSet<&str>) -> Result<BTreeSet<&'a str>> {
    let mut sources: Vec<_> = children(root, "feature").filter(is_for_gl).collect();
    let known: Vec<_> = children(root, "extensions").flat_map(|group| children(group, "extension")).collect();
    for extension in extensions {
        let node = known.iter().find(|node| node.attribute("name") == Some(extension));
        sources.push(*node.with_context(|| format!("gl.xml has no extension {extension}"))?);
    }
    let requirements = sources.into_iter().flat_map(|source| children(source, "require")).filter(is_for_gl);
    Ok(requirements.flat_map(|list| list.children()).filter_map(|item| item.attribute("name")).collect())
}

fn parse_command(node: Node, prototype: Node) -> Result<Command> {
    let without_prefix = |name: &str| name.trim_start_matches("gl").to_owned();
    let parameters = children(node, "param").map(|parameter| {
        Ok(Parameter {
            name: identifier(child_text(parameter, "name")),
            gl_type: child_text(parameter, "ptype").trim_end_matches("ARB").to_owned(),
            rust_type: rust_type(parameter)?,
            class: parameter.attribute("class").map(str::to_owned),
            group: parameter.attribute("group").map(str::to_owned),
            len: parameter.attribute("len").map(str::to_owned),
        })
    });
    Ok(Command {
        name: without_prefix(child_text(prototype, "name")),
        returns: Some(rust_type(prototype)?).filter(|name| name != "c_void"),
        parameters: parameters.collect::<Result<_>>()?,
        alias: children(node, "alias").next().and_then(|alias| alias.attribute("name")).map(without_prefix),
    })
}

/// Only integers, floats and pointers: any bit pattern that C passes must be a valid value.
fn rust_type(declaration: Node) -> Result<String> {
    let base = match child_text(declaration, "ptype").trim_end_matches("ARB") {
        "void" => "c_void",
        "GLbyte" => "i8",
        "GLubyte" | "GLboolean" | "GLchar" => "u8",
        "GLshort" => "i16",
        "GLushort" => "u16",
        "GLint" | "GLsizei" => "i32",
        "GLuint" | "GLenum" | "GLbitfield" | "GLhandle" => "u32",
        "GLint64" | "GLint64EXT" => "i64",
        "GLuint64" | "GLuint64EXT" => "u64",
        "GLintptr" | "GLsizeiptr" => "isize",
        "GLsync" => "usize",
        "GLfloat" | "GLclampf" => "f32",
        "GLdouble" | "GLclampd" => "f64",
        "GLDEBUGPROC" => "Option<DebugProc>",
        other => bail!("no Rust type is known for {other}"),
    };
    let punctuation: String = declaration.children().filter(Node::is_text).filter_map(|text| text.text()).collect();
    let pointer = if punctuation.starts_with("const") { "*const " } else { "*mut " };
    Ok(pointer.repeat(punctuation.matches('*').count()) + base)
}

/// A parameter's name as Rust writes it.
pub fn identifier(name: &str) -> String {
    let name = snake_case(name);
    if ["type", "ref", "in", "box"].contains(&name.as_str()) { name + "_" } else { name }
}

/// `TexImage2D` becomes `tex_image_2d`.
pub fn snake_case(name: &str) -> String {
    let mut words = String::new();
    let letters: Vec<char> = name.chars().collect();
    for (index, letter) in letters.iter().enumerate() {
        let after_lowercase = index > 0 && letters[index - 1].is_ascii_lowercase();
        let after_dimension = index > 1 && letters[index - 2].is_ascii_digit() && letters[index - 1] == 'D';
        let is_dimension = letter.is_ascii_digit() && letters.get(index + 1) == Some(&'D');
        if (after_lowercase || after_dimension) && (letter.is_ascii_uppercase() || is_dimension) {
            words.push('_');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}
