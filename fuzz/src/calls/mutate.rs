//! Changes to scripts. New arguments are mostly ones that get past a command's first checks: an enumerant of the
//! parameter's group, a small number, or what another line gives a parameter of that name.

use fastrand::Rng;

use super::arguments::{items, may_be_offset};
use super::commands::{API, Command, Kind, Parameter};
use super::{OPTIONS, STEPS, seeds};
use crate::device::Model;

const SMALL: &str = "0 0 0 0 1 1 1 1 2 2 2 3 3 4 4 4 5 6 7 8 12 16 20 32 64 256 -1";
const WILD: &str = "-2 -64 15 17 31 33 255 2047 2048 4096 16384 16385 65535 65536 1048576 268435456 1073741824 2147483644 \
    2147483647 -2147483647 -2147483648 4294967292 4294967295 4294967296 9223372036854775792 9223372036854775807 \
    -9223372036854775808";
const REALS: &str = "0.0 0.0 1.0 1.0 0.5 -1.0 2.0 0.25 7.5 64.0 -0.0 NaN inf -inf 3e38 -3e38 1e-40 4e9 -4e9 1e300";
const NAMES: &str = "color at shade image scale model model[1] model[4294967296] materials[1].scale Block Data plain \
    gl_Position gl_NextBuffer gl_SkipComponents2 gl_ main [ a[-1] é";
/// The groups that a `param` may be from.
const VALUE_GROUPS: &str = "TextureWrapMode TextureMinFilter TextureSwizzle TextureCompareMode DepthFunction \
    TextureEnvMode TextureGenMode FogMode PixelFormat TextureEnvParameter BlendingFactor";
/// State matters only once something is drawn with it.
const DRAWS: &str = "DrawArrays DrawElements DrawArraysInstancedBaseInstance MultiDrawElementsIndirect Clear Rectf";

fn one_of(random: &mut Rng, words: &'static str) -> String {
    random.choice(words.split_whitespace().collect::<Vec<_>>()).unwrap_or_default().into()
}

fn member(random: &mut Rng, group: &str) -> Option<String> {
    random.choice(API.groups.get(group)?).cloned()
}

struct Script<'a> {
    random: &'a mut Rng,
    lines: Vec<Vec<String>>,
}

fn lines(text: &str) -> impl Iterator<Item = Vec<String>> {
    text.lines().map(|line| line.split(' ').map(String::from).collect())
}

impl Script<'_> {
    /// What some line gives a parameter like this one.
    fn precedent(&mut self, like: &Parameter) -> Option<String> {
        let commands =
            self.lines.iter().filter_map(|line| Some(API.commands.get(&line[0])?.parameters.iter().zip(&line[1..])));
        let alike =
            commands.flatten().filter(|(other, _)| other.name == like.name && other.rust_type == like.rust_type);
        self.random.choice(alike.map(|(_, word)| word.clone()).collect::<Vec<_>>())
    }

    fn number(&mut self, parameter: &Parameter, ty: &str) -> String {
        let random = &mut *self.random;
        let (name, gl_type, is_wild) = (parameter.name.as_str(), parameter.gl_type.as_str(), random.u8(..8) == 0);
        let group = match parameter.group.clone().filter(|group| API.groups.contains_key(group)) {
            _ if name == "internalformat" => Some("InternalFormat".into()),
            _ if gl_type == "GLenum" && is_wild => Some(String::new()),
            None if name.starts_with("param") && random.bool() => Some(one_of(random, VALUE_GROUPS)),
            None if gl_type == "GLenum" => Some(String::new()),
            group => group,
        };
        let count = if gl_type == "GLbitfield" { random.u8(1..4) } else { 1 };
        let members: Vec<_> = (0..count).filter_map(|_| member(random, group.as_deref()?)).collect();
        match ty {
            _ if !members.is_empty() && random.u8(..16) > 0 => members.join("|"),
            "f32" | "f64" => one_of(random, REALS),
            "c_void" if random.u8(..4) == 0 => one_of(random, REALS),
            _ if is_wild => one_of(random, WILD),
            _ if parameter.class.is_some() => random.u8(..5).to_string(),
            _ => one_of(random, SMALL),
        }
    }

    fn text(&mut self) -> String {
        if self.random.bool() { one_of(self.random, NAMES) } else { seeds::shader_name(self.random) }
    }

    fn argument(&mut self, command: &Command, parameter: &Parameter) -> String {
        let list = |script: &mut Self, item: &dyn Fn(&mut Self) -> String| {
            format!("[{}]", (0..script.random.u8(1..6)).map(|_| item(script)).collect::<Vec<_>>().join(","))
        };
        match Kind::of(parameter) {
            Kind::Number(ty) => self.number(parameter, ty),
            kind if kind == Kind::Absent || self.random.u8(..12) == 0 => "0".into(),
            Kind::Input(_) | Kind::Output if may_be_offset(command, parameter) && self.random.bool() => {
                let numbers = if self.random.u8(..4) == 0 { WILD } else { SMALL };
                one_of(self.random, numbers)
            }
            Kind::Input(ty) => list(self, &|script| script.number(parameter, ty)),
            Kind::Addresses => list(self, &|script| script.number(parameter, "usize")),
            Kind::Text => self.text(),
            Kind::Texts => list(self, &Self::text),
            Kind::Output | Kind::Absent => "out".into(),
        }
    }

    fn call(&mut self, name: &str) -> Vec<String> {
        let command = &API.commands[name];
        let arguments = command.parameters.iter().map(|parameter| {
            let precedent = self.precedent(parameter).filter(|_| self.random.u8(..3) > 0);
            precedent.unwrap_or_else(|| self.argument(command, parameter))
        });
        [name.into()].into_iter().chain(arguments).collect()
    }

    fn new_line(&mut self) -> Option<Vec<String>> {
        let name = match self.random.u8(..16) {
            0 => {
                let step = self.random.choice(STEPS)?;
                let argument = match step {
                    "Program" | "Separable" => Some(self.random.choice(seeds::PROGRAMS)?.0.into()),
                    "Resize" => Some(one_of(self.random, SMALL)),
                    _ => None,
                };
                return Some([step.into()].into_iter().chain(argument).collect());
            }
            1 | 2 => one_of(self.random, DRAWS),
            3 | 4 => return Some(vec!["Enable".into(), member(self.random, "EnableCap")?]),
            _ => {
                let family = self.random.choice(&API.families)?;
                self.random.choice(family)?.clone()
            }
        };
        Some(self.call(&name))
    }

    fn change_argument(&mut self, at: usize) -> Option<()> {
        let command = API.commands.get(&self.lines[at][0])?;
        let index = self.random.choice(0..command.parameters.len())?;
        let (parameter, old) = (&command.parameters[index], self.lines[at].get(index + 1)?.clone());
        let new = match (Kind::of(parameter), items(&old)) {
            (Kind::Input(ty), Some(items)) if self.random.bool() => {
                let mut items: Vec<_> = items.map(String::from).collect();
                let changed = self.random.usize(..items.len());
                items[changed] = self.number(parameter, ty);
                format!("[{}]", items.join(","))
            }
            (Kind::Number(_), _) if !old.contains(char::is_uppercase) && self.random.u8(..3) == 0 => {
                one_of(self.random, WILD)
            }
            _ => self.argument(command, parameter),
        };
        self.lines[at][index + 1] = new;
        Some(())
    }

    fn change_header(&mut self) -> Option<()> {
        let (header, option) = (&mut self.lines[0], self.random.choice(OPTIONS)?);
        if self.random.u8(..3) > 0 {
            header[0] = self.random.choice(Model::NAMES)?.into();
        } else if let Some(position) = header.iter().skip(1).position(|word| word == option) {
            header.remove(position + 1);
        } else {
            header.push(option.into());
        }
        Some(())
    }

    fn change(&mut self) -> Option<()> {
        let (at, place) = (self.random.usize(..self.lines.len()), self.random.usize(1..=self.lines.len()));
        let added = match self.random.u8(..16) {
            0 => return self.change_header(),
            1 | 2 => {
                let end = self.lines.len().min(place + self.random.usize(1..8));
                self.lines.drain(place..end);
                return Some(());
            }
            3 => vec![self.lines[at].clone()],
            4 => {
                let seed = self.random.choice(seeds::texts().collect::<Vec<_>>())?;
                let start = self.random.usize(1..seed.lines().count());
                lines(seed).skip(start).take(self.random.usize(1..12)).collect()
            }
            5..=9 => return self.change_argument(at),
            _ => vec![self.new_line()?],
        };
        self.lines.splice(place..place, added);
        Some(())
    }
}

pub fn script(random: &mut Rng, input: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(input);
    let mut script = Script { lines: lines(if text.is_empty() { Model::NAMES[0] } else { &text }).collect(), random };
    for _ in 0..1 << script.random.u8(..4) {
        script.change();
    }
    script.lines.iter().flat_map(|line| (line.join(" ") + "\n").into_bytes()).collect()
}
