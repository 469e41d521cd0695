//! Turns a line of a script into a call, and keeps GL's one contract: an address leads to as much as the call says.
//!
//! A pointer is written as a list, such as `[1,0.5]`, whose values repeat; as `out`; as a word, for a text; or as a
//! number, which is null or an offset into a bound buffer. A text that names one of the seeds' shaders is its source.

use mgl_core::gl;

use super::commands::{API, Command, Kind, Parameter};
use super::memory::Memory;
use super::seeds;

/// The parameters that say how much memory there is, and their greatest values in a call that is given some.
fn most_beside_memory(name: &str) -> i64 {
    match name {
        "width" | "height" | "depth" => 64,
        "n" | "size" | "image_size" | "length" | "mapsize" | "drawcount" | "maxdrawcount" | "uniform_count" => 4096,
        "count" | "prop_count" | "num_attachments" | "num_specialization_constants" => 4096,
        "stride" | "ustride" | "vstride" => 4096,
        _ => i64::MAX,
    }
}

/// The greatest value of `glPixelStore` with which pixels may still be in memory.
const MOST_STORED: f64 = 256.0;
/// Commands after which an offset into a buffer could be taken for an address.
const UNBINDING: [&str; 4] = ["DeleteBuffers", "VertexBuffer", "AttribBinding", "ClientAttrib"];
/// Commands that rightly take as long as their numbers say.
const LOOPING: [&str; 1] = ["EvalMesh"];

/// The binding that makes a pointer an offset.
fn binding(command: &Command, parameter: &Parameter) -> Option<u32> {
    let is_named = |parts: &[&str]| parts.iter().any(|part| command.name.contains(part));
    let moves_pixels = is_named(&["Image", "Pixels", "Bitmap", "PolygonStipple", "PixelMap"]);
    let has_pixels = moves_pixels && !is_named(&["Clear", "Bind"]);
    match (Kind::of(parameter), parameter.name.as_str()) {
        (Kind::Input(_), "pointer") => Some(gl::ARRAY_BUFFER_BINDING),
        (Kind::Input(_) | Kind::Addresses, "indices") if is_named(&["Draw"]) => Some(gl::ELEMENT_ARRAY_BUFFER_BINDING),
        (Kind::Input(_), "indirect") => Some(gl::DRAW_INDIRECT_BUFFER_BINDING),
        (Kind::Input(_), _) if has_pixels => Some(gl::PIXEL_UNPACK_BUFFER_BINDING),
        (Kind::Output, _) if has_pixels => Some(gl::PIXEL_PACK_BUFFER_BINDING),
        (Kind::Output, _) if is_named(&["GetQueryObject"]) => Some(gl::QUERY_BUFFER_BINDING),
        _ => None,
    }
}

pub fn may_be_offset(command: &Command, parameter: &Parameter) -> bool {
    binding(command, parameter).is_some()
}

fn is_bound(binding: u32) -> bool {
    let mut name = 0u32;
    // SAFETY: a binding is one integer.
    unsafe { invoke("GetIntegerv", &[binding.into(), (&raw mut name).expose_provenance() as u64], &[]) };
    name != 0
}

/// Calls a command with the bits of its integers and of its floats.
///
/// The calling conventions of 64-bit Linux give the two kinds their own registers, and each further integer eight
/// bytes that the caller clears away. So one signature with enough of each serves all commands.
///
/// # Safety
/// The arguments are the command's, and keep its contract.
unsafe fn invoke(name: &str, integers: &[u64], floats: &[u64]) -> u64 {
    macro_rules! call {
        ($($integer:literal)*; $($float:literal)*) => {{
            let function = mgl_capi::get_proc_address(&format!("gl{name}"));
            assert!(!function.is_null(), "gl{name} is not exported");
            let bits = |values: &[u64], index: usize| values.get(index).copied().unwrap_or_default();
            // SAFETY: the caller's promise, and the convention.
            unsafe {
                let function: unsafe extern "C" fn($(each!($integer, u64),)* $(each!($float, f64),)*) -> u64 =
                    std::mem::transmute(function);
                function($(bits(integers, $integer),)* $(f64::from_bits(bits(floats, $float)),)*)
            }
        }};
    }
    macro_rules! each {
        ($index:literal, $ty:ty) => {
            $ty
        };
    }
    call!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14; 0 1 2 3 4 5 6 7)
}

fn real(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| Some(API.value(word)? as f64))
}

/// A value's bits, extended as its type demands, and its size. Untyped memory holds 32-bit integers and floats.
fn number(ty: &str, word: &str) -> Option<(u64, usize)> {
    let integer = API.value(word);
    Some(match ty {
        "f64" => (real(word)?.to_bits(), 8),
        "f32" => ((real(word)? as f32).to_bits().into(), 4),
        "c_void" => return number(if integer.is_some() { "u32" } else { "f32" }, word),
        "i8" => (integer? as i8 as u64, 1),
        "u8" => ((integer? as u8).into(), 1),
        "i16" => (integer? as i16 as u64, 2),
        "u16" => ((integer? as u16).into(), 2),
        "i32" => (integer? as i32 as u64, 4),
        "u32" => ((integer? as u32).into(), 4),
        _ => (integer? as u64, 8),
    })
}

pub fn items(word: &str) -> Option<impl Iterator<Item = &str>> {
    Some(word.strip_prefix('[')?.strip_suffix(']')?.split(','))
}

pub struct Caller {
    memory: Memory,
    trusts_addresses: bool,
    /// Whether the pixel storage modes may lead outside the memory.
    is_store_wild: bool,
}

impl Caller {
    pub fn new(trusts_addresses: bool) -> Self {
        Self { memory: Memory::default(), trusts_addresses, is_store_wild: false }
    }

    /// Gives the command's result, or nothing if the line is skipped.
    pub fn call(&mut self, line: &[&str]) -> Option<u64> {
        let (name, words) = line.split_first()?;
        let command = API.commands.get(*name).filter(|command| command.parameters.len() == words.len())?;
        self.admit(command, words)?;
        let (mut integers, mut floats) = (Vec::new(), Vec::new());
        for (parameter, word) in command.parameters.iter().zip(words) {
            let is_float = matches!(Kind::of(parameter), Kind::Number("f32" | "f64"));
            if is_float { &mut floats } else { &mut integers }.push(self.argument(command, parameter, word)?);
        }
        // SAFETY: `admit` and `argument` have seen to the contract.
        Some(unsafe { invoke(name, &integers, &floats) })
    }

    /// Refuses a call whose numbers could lead outside its memory.
    fn admit(&mut self, command: &Command, words: &[&str]) -> Option<()> {
        let is_named = |parts: &[&str]| parts.iter().any(|part| command.name.contains(part));
        let arguments = || command.parameters.iter().zip(words);
        if is_named(&["PixelStore"]) {
            self.is_store_wild |= real(words[1])?.abs() > MOST_STORED || API.value(words[1]).is_none();
        }
        let is_memory = |(parameter, word): (&Parameter, &&str)| match Kind::of(parameter) {
            Kind::Number(_) | Kind::Absent => false,
            Kind::Input(_) | Kind::Output => API.value(word).is_none(),
            Kind::Text | Kind::Texts | Kind::Addresses => true,
        };
        let has_memory = arguments().any(is_memory) || self.trusts_addresses && command.name.contains("Draw");
        let is_too_much = |(parameter, word): (&Parameter, &&str)| {
            let value =
                |word| number(parameter.rust_type.trim_start_matches("*const "), word).map_or(0, |it| it.0 as i64);
            let most = most_beside_memory(&parameter.name);
            let is_too_long = items(word).is_some_and(|mut items| items.any(|item| value(item) > most));
            let is_too_slow = is_named(&LOOPING) && parameter.gl_type == "GLint" && !(-64..64).contains(&value(word));
            has_memory && (value(word) > most || is_too_long) || is_too_slow
        };
        let has_pixels = arguments().any(|(parameter, _)| {
            matches!(binding(command, parameter), Some(gl::PIXEL_PACK_BUFFER_BINDING | gl::PIXEL_UNPACK_BUFFER_BINDING))
        });
        let is_refused = arguments().any(is_too_much)
            || has_memory && has_pixels && self.is_store_wild
            || self.trusts_addresses && is_named(&UNBINDING)
            || is_named(&["MaxShaderCompilerThreads"]);
        (!is_refused).then_some(())
    }

    fn argument(&mut self, command: &Command, parameter: &Parameter, word: &str) -> Option<u64> {
        let is_offset = || binding(command, parameter).is_some_and(is_bound);
        let values = match (Kind::of(parameter), API.value(word)) {
            (Kind::Number(ty), _) => return Some(number(ty, word)?.0),
            (Kind::Absent, _) | (_, Some(0)) => return Some(0),
            (Kind::Input(_) | Kind::Output, Some(offset)) => return is_offset().then_some(offset as u64),
            (Kind::Output, None) => return Some(Memory::results()),
            (Kind::Text, _) => return self.text(word),
            (Kind::Texts, _) => items(word)?.map(|item| Some((self.text(item)?, 8))).collect::<Option<Vec<_>>>(),
            (Kind::Input(ty), None) => items(word)?.map(|item| number(ty, item)).collect(),
            (Kind::Addresses, _) if is_offset() => items(word)?.map(|item| number("usize", item)).collect(),
            (Kind::Addresses, _) => Some(vec![(self.words(word)?, 8)]),
        };
        self.list(&values?)
    }

    /// The address of a list of 32-bit values.
    fn words(&mut self, word: &str) -> Option<u64> {
        self.list(&items(word)?.map(|item| number("c_void", item)).collect::<Option<Vec<_>>>()?)
    }

    fn list(&mut self, values: &[(u64, usize)]) -> Option<u64> {
        let bytes: Vec<_> = values.iter().flat_map(|&(bits, size)| bits.to_le_bytes().into_iter().take(size)).collect();
        self.memory.repeating(&bytes)
    }

    fn text(&mut self, word: &str) -> Option<u64> {
        self.memory.holding(seeds::shader(word).unwrap_or(word.as_bytes()))
    }
}
