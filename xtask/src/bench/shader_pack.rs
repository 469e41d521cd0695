//! Makes programs shaped like those of a Minecraft shader pack, for measuring how fast shaders are translated.
//!
//! Real packs may not be redistributed, so these are made up, the same on every run. As in a pack, each shader starts
//! with the same settings and uniforms, pastes in whole libraries, switches parts of them off with `#if`, and calls
//! only some of what is left. They are strictly valid GLSL 3.30, so that any compiler can be the peer.

use std::path::{Path, PathBuf};

const SETTINGS: usize = 120;
const LIBRARIES: usize = 48;
const FUNCTIONS_IN_A_LIBRARY: usize = 6;
/// The types of values, by their number of components less one.
const TYPES: [&str; 4] = ["float", "vec2", "vec3", "vec4"];
const TOPICS: [&str; 8] = ["SHADOW", "CLOUD", "WATER", "BLOOM", "FOG", "SKY", "LIGHT", "WAVING"];

const COMMON: &str = "\
#define PI 3.14159265
#define saturate(x) clamp(x, 0.0, 1.0)
#define pow2(x) ((x) * (x))
#define lerp(a, b, t) mix(a, b, saturate(t))
#define diagonal3(m) vec3((m)[0].x, (m)[1].y, (m)[2].z)
#define project(m, v) (diagonal3(m) * (v) + (m)[3].xyz)
uniform mat4 gbufferModelView, gbufferProjection, gbufferProjectionInverse, shadowProjection;
uniform sampler2D colortex0, colortex1, colortex2, colortex3;
uniform int frameCounter;
const vec2 disk[8] = vec2[8](vec2(-0.71, 0.71), vec2(0.0, -0.88), vec2(0.53, 0.53), vec2(-0.63, 0.0),
    vec2(0.35, -0.35), vec2(0.0, 0.38), vec2(-0.18, -0.18), vec2(0.13, 0.0));
struct Material { vec3 albedo; float roughness; float emission; };
";

/// The files of one program.
#[derive(Clone)]
pub struct Program {
    pub vertex: PathBuf,
    pub fragment: PathBuf,
}

/// Writes programs into a folder, as `000.vert`, `000.frag` and so on. At a `scale` of 1 each fragment shader has
/// 1,000 to 3,000 lines; a greater one multiplies the libraries that a shader has and uses.
pub fn write(folder: &Path, count: usize, scale: usize) -> std::io::Result<Vec<Program>> {
    std::fs::create_dir_all(folder)?;
    let header = header();
    let libraries: Vec<_> = (0..LIBRARIES * scale).map(library).collect();
    let write_program = |index: usize| {
        let path = |extension| folder.join(format!("{index:03}.{extension}"));
        let program = Program { vertex: path("vert"), fragment: path("frag") };
        let mut source = Source::new("program", index);
        let count = (8 + source.below(12)) * scale;
        std::fs::write(&program.vertex, source.shader(&header, &libraries, count / 4, true))?;
        std::fs::write(&program.fragment, source.shader(&header, &libraries, count, false))?;
        Ok(program)
    };
    (0..count).map(write_program).collect()
}

/// Writes a program that does nothing.
pub fn write_empty(folder: &Path) -> std::io::Result<Program> {
    std::fs::create_dir_all(folder)?;
    let program = Program { vertex: folder.join("empty.vert"), fragment: folder.join("empty.frag") };
    std::fs::write(&program.vertex, "#version 330\nvoid main() { gl_Position = vec4(0.0); }\n")?;
    std::fs::write(&program.fragment, "#version 330\nvoid main() {}\n")?;
    Ok(program)
}

fn setting(index: usize) -> String {
    format!("{}_{}_{index}", TOPICS[index % TOPICS.len()], ["ENABLED", "QUALITY", "STRENGTH"][index % 3])
}

fn header() -> String {
    let mut source = Source::new("header", 0);
    for index in 0..SETTINGS {
        let (name, value) = (setting(index), source.below(4));
        source.line(match index % 3 {
            0 if value == 0 => format!("//#define {name}"),
            0 => format!("#define {name}"),
            1 => format!("#define {name} {value} // [0 1 2 3]"),
            _ => format!("#define {name} {value}.25 // [0.25 0.50 0.75 1.00 1.25 1.50 1.75 2.00 2.25 2.50 3.25]"),
        });
    }
    for index in 0..40 {
        source.line(format!("uniform {} worldState{index};", TYPES[index % 4]));
    }
    source.text + COMMON
}

/// A function takes a value of the type that it returns, a position, and perhaps a sampler.
struct Function {
    name: String,
    ty: usize,
    takes_sampler: bool,
}

struct Library {
    text: String,
    functions: Vec<Function>,
}

fn library(index: usize) -> Library {
    let (mut source, topic) = (Source::new("library", index), TOPICS[index % TOPICS.len()].to_lowercase());
    source.line(format!("#ifndef INCLUDE_{index}\n#define INCLUDE_{index}"));
    for number in 0..FUNCTIONS_IN_A_LIBRARY {
        let name = format!("{topic}Term{index}_{number}");
        source.function(Function {
            name,
            ty: (index + number) % 4,
            takes_sampler: number == 1 && index.is_multiple_of(2),
        });
    }
    source.line("#endif");
    Library { text: source.text, functions: source.functions }
}

/// Text that is being made up, and what is in scope at its end.
#[derive(Default)]
struct Source {
    text: String,
    state: u64,
    depth: usize,
    variables: Vec<(String, usize)>,
    functions: Vec<Function>,
    /// Drivers inline every call, so a function makes only a few.
    calls_left: usize,
    has_sampler: bool,
}

impl Source {
    fn new(kind: &str, index: usize) -> Self {
        Self { state: xxhash_rust::xxh3::xxh3_64_with_seed(kind.as_bytes(), index as u64), ..Self::default() }
    }

    fn below(&mut self, count: usize) -> usize {
        self.state = xxhash_rust::xxh3::xxh3_64(&self.state.to_le_bytes());
        (self.state % count as u64) as usize
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "    ".repeat(self.depth), line.as_ref());
    }

    fn shader(&mut self, header: &str, libraries: &[Library], count: usize, is_vertex: bool) -> String {
        let first = self.below(libraries.len());
        let included = || libraries.iter().cycle().skip(first).take(count);
        self.text = format!("#version 330 core\n{header}");
        self.text.extend(included().map(|library| &*library.text));
        let direction = if is_vertex { "out" } else { "in" };
        self.line(format!("{direction} vec2 texcoord;\n{direction} vec3 position;\n{direction} vec4 tint;"));
        if is_vertex {
            self.line("in vec3 vaPosition;\nin vec4 vaColor;\nin vec2 vaUV0;\nvoid main() {");
            self.line("    texcoord = vaUV0;\n    position = vaPosition;\n    vec4 color = vaColor;");
        } else {
            self.line("layout(location = 0) out vec4 albedo;\nlayout(location = 1) out vec4 normal;\nvoid main() {");
            self.line("    vec4 color = texture(colortex0, texcoord) * tint;\n    if (color.a < 0.1) discard;");
        }
        (self.depth, self.variables) = (1, vec![("color".into(), 3), ("position".into(), 2), ("texcoord".into(), 1)]);
        for library in included() {
            let function = &library.functions[self.below(FUNCTIONS_IN_A_LIBRARY)];
            let argument = self.value(function.ty, 1);
            let call = self.call(function, &argument);
            self.line(format!("color.{} += {call};", &"rgba"[..=function.ty]));
        }
        self.line(match is_vertex {
            true => "tint = color;\n    gl_Position = gbufferProjection * gbufferModelView * vec4(position, 1.0);\n}",
            false => "albedo = color;\n    normal = vec4(normalize(position), 1.0);\n}",
        });
        std::mem::take(&mut self.text)
    }

    fn function(&mut self, function: Function) {
        let (ty, sampler) = (TYPES[function.ty], if function.takes_sampler { ", sampler2D source" } else { "" });
        self.line(format!("\n/* Works out {}, in view space. Lower settings are faster. */", function.name));
        self.line(format!("{ty} {}({ty} result, vec3 position{sampler}) {{", function.name));
        self.variables = vec![("result".into(), function.ty), ("position".into(), 2)];
        (self.calls_left, self.has_sampler) = (2, function.takes_sampler);
        let count = 4 + self.below(5);
        self.block(count);
        self.line("    return result;\n}");
        self.functions.push(function);
    }

    /// Statements that all go into `result`, as those of a real function do.
    fn block(&mut self, count: usize) {
        let outer = self.variables.len();
        self.depth += 1;
        (0..count).for_each(|_| self.statement());
        let ty = self.variables[0].1;
        let declared = self.variables.split_off(outer);
        let terms: Vec<_> = declared.iter().map(|(name, from)| convert(name, *from, ty)).collect();
        if !terms.is_empty() {
            self.line(format!("result += {};", terms.join(" * ")));
        }
        self.depth -= 1;
    }

    fn statement(&mut self) {
        let (ty, name) = (self.below(4), format!("sample{}", self.text.len()));
        let (left, right, option) = (self.value(0, 1), self.value(0, 0), 3 * self.below(SETTINGS / 3));
        let (head, middle, tail) = match self.below(if self.depth < 3 { 24 } else { 12 }) {
            19 => (format!("if ({left} > {right}) {{"), None, "}"),
            20 => (format!("if ({left} < {right} && frameCounter > 0) {{"), Some("} else {"), "}"),
            21 => (format!("#ifdef {}", setting(option)), Some("#else"), "#endif"),
            22 => (format!("#if {} >= 2 && !defined {}", setting(option + 1), setting(option)), None, "#endif"),
            23 => return self.sampling_loop(),
            18 => {
                let albedo = self.value(2, 1);
                self.line(format!("Material {name} = Material({albedo}, {left}, {right});"));
                return self.variables.push((format!("{name}.albedo"), 2));
            }
            0..3 => {
                let (operator, value) = (self.pick(&["+=", "*=", "-="]), self.value(self.variables[0].1, 2));
                return self.line(format!("result {operator} {value};"));
            }
            _ => {
                let value = self.value(ty, 2);
                self.line(format!("{} {name} = {value};", TYPES[ty]));
                return self.variables.push((name, ty));
            }
        };
        for line in [Some(&*head), middle].into_iter().flatten() {
            self.line(line);
            self.block(2);
        }
        self.line(tail);
    }

    fn sampling_loop(&mut self) {
        let sampler = self.sampler();
        self.line("for (int i = 0; i < 8; i++) {");
        let tap = format!("textureLod({sampler}, position.xy + disk[i] * 0.01, 0.0)");
        self.line(format!("    result += {} / 8.0;", convert(&tap, 3, self.variables[0].1)));
        self.block(1);
        self.line("}");
    }

    fn sampler(&mut self) -> String {
        if self.has_sampler { "source".into() } else { format!("colortex{}", self.below(4)) }
    }

    fn call(&mut self, function: &Function, argument: &str) -> String {
        let sampler = if function.takes_sampler { format!(", {}", self.sampler()) } else { String::new() };
        format!("{}({argument}, position{sampler})", function.name)
    }

    /// An expression with at most `depth` levels of operations.
    fn value(&mut self, ty: usize, depth: usize) -> String {
        if depth == 0 {
            return self.leaf(ty);
        }
        let first = self.value(ty, depth - 1);
        match self.below(16) {
            0..4 => format!("{first} {} {}", self.pick(&["+", "-", "*"]), self.value(ty, depth - 1)),
            4..6 => format!("({first}) * {}.{}", self.below(3), 1 + self.below(99)),
            6 => format!("{first} * {}", setting(3 * self.below(SETTINGS / 3) + 2)),
            7..9 => format!("{}({first})", self.pick(&["abs", "fract", "sin", "exp2", "sqrt", "saturate", "pow2"])),
            9 => format!("{}({first}, {})", self.pick(&["min", "max", "pow", "step"]), self.leaf(ty)),
            10 => format!("lerp({first}, {}, {})", self.leaf(ty), self.leaf(0)),
            11 => format!("{first} * dot({}, {})", self.leaf(2), self.leaf(2)),
            12 => convert(&format!("project(shadowProjection, {})", convert(&format!("({first})"), ty, 2)), 2, ty),
            13 => format!("{first} * textureLod({}, {}, 0.0).r", self.sampler(), self.leaf(1)),
            _ if self.calls_left == 0 || self.functions.is_empty() => format!("smoothstep(0.0, PI, {first})"),
            _ => {
                self.calls_left -= 1;
                let functions = std::mem::take(&mut self.functions);
                let callee = &functions[self.below(functions.len())];
                let call = self.call(callee, &convert(&format!("({first})"), ty, callee.ty));
                let value = convert(&call, callee.ty, ty);
                self.functions = functions;
                value
            }
        }
    }

    fn leaf(&mut self, ty: usize) -> String {
        let index = self.below(self.variables.len() + 1);
        match self.variables.get(index) {
            Some((name, from)) => convert(name, *from, ty),
            None => format!("worldState{}", 4 * self.below(10) + ty),
        }
    }
}

/// A value of one type, made from an operand of another.
fn convert(operand: &str, from: usize, to: usize) -> String {
    match from {
        _ if from == to => operand.into(),
        0 => format!("{}({operand})", TYPES[to]),
        _ => {
            format!("{operand}.{}", (0..=to).map(|index| ["x", "y", "z", "w"][index % (from + 1)]).collect::<String>())
        }
    }
}
