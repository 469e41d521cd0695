//! Compiling and linking host programs, and their binaries.

use std::ffi::CString;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};

use mgl_hal::{BindingKind, Capabilities, Error, Features, ProgramDesc, Quirks, Result, ShaderLanguage, Stage};
use parking_lot::Mutex;

use crate::enums;
use crate::ffi::c_name;
use crate::gl::{Gl, Kind};
use crate::queue::ring_alignment;

pub(crate) struct Program {
    name: u32,
    interface: Interface,
    /// For ESSL 3.00, which has no binding qualifier: each block's or sampler's name, and its binding.
    named_bindings: Vec<(BindingKind, CString, u32)>,
    /// Only where queues cannot share one host program.
    instances: Option<Mutex<Instances>>,
    pub(crate) exported: AtomicBool,
}

/// What a queue needs to draw with a program.
#[derive(Clone, Copy, Default)]
pub(crate) struct Interface {
    /// 0 until a queue has it.
    pub(crate) name: u32,
    pub(crate) constant_words: u32,
    /// The bytes that they take in the ring, to where the next may start.
    pub(crate) constants_stride: u32,
    /// Where the constants are, if they are a uniform array.
    pub(crate) constants_location: i32,
    /// What its geometry or tessellation stage emits, if it has one.
    pub(crate) primitive: Option<u32>,
    /// Whether a shader stores to a buffer or an image.
    pub(crate) stores: bool,
    /// Whether its draws may be held, and become one multi-draw.
    pub(crate) merges_draws: bool,
    /// By [`BindingKind`]: how many slots it uses.
    pub(crate) slots: [u8; 4],
}

/// The values of a uniform array live in the host program, which contexts share. So each queue needs its own,
/// as it does under [`Quirks::UNSHAREABLE_PROGRAMS`].
struct Instances {
    source: Source,
    /// Each host program, and the queue that has it.
    claims: Vec<(u32, Weak<()>)>,
}

struct Source {
    code: [Vec<u8>; Stage::COUNT],
    captured: Vec<CString>,
}

impl Program {
    pub(crate) fn new(gl: &Gl, capabilities: &Capabilities, desc: &ProgramDesc<'_>) -> Result<Self> {
        let layout = &desc.layout;
        let captured = layout.feedback_outputs.iter().map(|name| c_name(name.text())).collect();
        let source = Source { code: desc.code.map(|code| code.to_vec()), captured };
        let cached = from_binary(gl, &desc.cached);
        let name = cached.map_or_else(|| source.link(gl), Ok)?;
        let mut interface = Interface { constant_words: layout.constants_size / 4, ..Interface::default() };
        interface.constants_stride = layout.constants_size.next_multiple_of(ring_alignment(capabilities));
        interface.primitive = layout.captures.then(|| source.primitive(gl, name)).flatten();
        interface.stores = layout.bindings.iter().any(|binding| binding.written);
        // Mesa numbers the primitives of a multi-draw right through. Without views, another queue may change a texture's
        // parameters while draws are held.
        let counts_primitives = || desc.code.iter().any(|code| code.text().contains("gl_PrimitiveID"));
        interface.merges_draws = capabilities.has(Features::MULTI_DRAW | Features::TEXTURE_VIEWS)
            && !layout.captures
            && !counts_primitives();
        let mut named_bindings = Vec::new();
        let binds_by_name = capabilities.language == ShaderLanguage::Essl300;
        for binding in layout.bindings.iter() {
            let slots = &mut interface.slots[binding.kind as usize];
            *slots = (*slots).max((binding.slot + binding.count) as u8);
            let first = binding.slot + u32::from(binding.kind == BindingKind::UniformBlock);
            for element in (0..binding.count).filter(|_| binds_by_name) {
                let name = binding.name.text();
                let name = if binding.is_array { c_name(&format!("{name}[{element}]")) } else { c_name(name) };
                named_bindings.push((binding.kind, name, first + element));
            }
        }
        let has_array = layout.constants_size > 0 && !capabilities.has(Features::CONSTANTS_BLOCK);
        let is_unshared = has_array || capabilities.quirks.contains(Quirks::UNSHAREABLE_PROGRAMS);
        let instances = is_unshared.then(|| Mutex::new(Instances { source, claims: vec![(name, Weak::new())] }));
        Ok(Self { name, interface, named_bindings, instances, exported: AtomicBool::new(cached.is_some()) })
    }

    /// Readies the program for a queue, which `owner` stands for, and leaves it in use.
    pub(crate) fn claim(&self, gl: &Gl, owner: &Arc<()>) -> Result<Interface> {
        let name = self.instances.as_ref().map_or(Ok(self.name), |instances| instances.lock().claim(gl, owner))?;
        gl.UseProgram(name);
        // SAFETY: the names end with a NUL.
        unsafe {
            // The constants block is at binding 0 already.
            for (kind, uniform, binding) in &self.named_bindings {
                if *kind == BindingKind::Texture {
                    gl.Uniform1i(gl.GetUniformLocation(name, uniform.as_ptr()), *binding);
                    continue;
                }
                let block = gl.GetUniformBlockIndex(name, uniform.as_ptr());
                if block != glow::INVALID_INDEX {
                    gl.UniformBlockBinding(name, block, *binding);
                }
            }
            let constants_location = gl.GetUniformLocation(name, c"mgl_constants".as_ptr());
            Ok(Interface { name, constants_location, ..self.interface })
        }
    }

    /// Hands over, for any context to delete, the host programs that are no queue's own.
    pub(crate) fn take_unclaimed(&self) -> Vec<u32> {
        let Some(instances) = &self.instances else { return vec![self.name] };
        instances.lock().claims.extract_if(.., |claim| claim.1.strong_count() == 0).map(|claim| claim.0).collect()
    }

    /// Deletes a queue's own host program, if it has one.
    pub(crate) fn delete_claimed(&self, gl: &Gl, owner: &Arc<()>) {
        let Some(instances) = &self.instances else { return };
        for (name, _) in instances.lock().claims.extract_if(.., |claim| claim.1.as_ptr() == Arc::as_ptr(owner)) {
            gl.delete(Kind::Program, name);
        }
    }

    pub(crate) fn binary(&self, gl: &Gl) -> Vec<u8> {
        binary_of(gl, self.name)
    }
}

impl Instances {
    fn claim(&mut self, gl: &Gl, owner: &Arc<()>) -> Result<u32> {
        let free = self.claims.iter().position(|claim| claim.1.strong_count() == 0);
        let free = free.map(|free| self.claims.swap_remove(free).0);
        // This is the draw thread, so another queue's binary is better than a compile.
        let copy = || from_binary(gl, &binary_of(gl, self.claims.first()?.0));
        let name = free.or_else(copy).map_or_else(|| self.source.link(gl), Ok)?;
        self.claims.push((name, Arc::downgrade(owner)));
        Ok(name)
    }
}

impl Source {
    fn link(&self, gl: &Gl) -> Result<u32> {
        let program = gl.create(Kind::Program);
        let stages = Stage::ALL.into_iter().zip(&self.code).filter(|(_, code)| !code.is_empty());
        let shaders: Vec<_> = stages.map(|(stage, code)| (stage, compile(gl, stage, code))).collect();
        shaders.iter().for_each(|&(_, shader)| gl.AttachShader(program, shader));
        if !self.captured.is_empty() {
            let names: Vec<_> = self.captured.iter().map(|name| name.as_ptr()).collect();
            // SAFETY: there are that many C strings.
            unsafe {
                gl.TransformFeedbackVaryings(program, names.len() as u32, names.as_ptr(), glow::INTERLEAVED_ATTRIBS)
            };
        }
        gl.ProgramParameteri(program, glow::PROGRAM_BINARY_RETRIEVABLE_HINT, 1);
        gl.LinkProgram(program);
        let linked = parameter(gl, program, glow::LINK_STATUS) != 0;
        // A host that has run out of memory, or is lost, leaves no log.
        let result = if linked { Ok(program) } else { gl.settle().and_then(|()| Err(failure(gl, program, &shaders))) };
        for (_, shader) in shaders {
            gl.DetachShader(program, shader);
            gl.DeleteShader(shader);
        }
        result.inspect_err(|_| gl.delete(Kind::Program, program))
    }

    /// The primitive that transform feedback sees, where a stage decides it.
    fn primitive(&self, gl: &Gl, program: u32) -> Option<u32> {
        let has = |stage: Stage| !self.code[stage as usize].is_empty();
        let emitted = if has(Stage::Geometry) {
            parameter(gl, program, glow::GEOMETRY_OUTPUT_TYPE)
        } else if !has(Stage::TessEvaluation) {
            return None;
        } else if parameter(gl, program, glow::TESS_GEN_POINT_MODE) != 0 {
            glow::POINTS
        } else {
            parameter(gl, program, glow::TESS_GEN_MODE)
        };
        Some(match emitted {
            glow::POINTS => glow::POINTS,
            glow::LINE_STRIP | glow::ISOLINES => glow::LINES,
            _ => glow::TRIANGLES,
        })
    }
}

fn compile(gl: &Gl, stage: Stage, code: &[u8]) -> u32 {
    let shader = gl.CreateShader(enums::shader(stage));
    // SAFETY: there is one string, of that length.
    unsafe { gl.ShaderSource(shader, 1, &code.as_ptr(), &(code.len() as u32)) };
    gl.CompileShader(shader);
    shader
}

/// The binary's format in four bytes, then the binary; nothing if the host has none.
fn binary_of(gl: &Gl, program: u32) -> Vec<u8> {
    if gl.integer(glow::NUM_PROGRAM_BINARY_FORMATS) == 0 {
        return Vec::new();
    }
    let room = parameter(gl, program, glow::PROGRAM_BINARY_LENGTH);
    let (mut bytes, mut length, mut format) = (vec![0; 4 + room as usize], 0, 0);
    // SAFETY: the room is as stated.
    unsafe { gl.GetProgramBinary(program, room, &mut length, &mut format, bytes[4..].as_mut_ptr()) };
    bytes[..4].copy_from_slice(&format.to_le_bytes());
    bytes.truncate(if length == 0 { 0 } else { 4 + length as usize });
    bytes
}

/// The program of what [`binary_of`] gave, unless the host no longer takes it.
fn from_binary(gl: &Gl, cached: &[u8]) -> Option<u32> {
    let (format, binary) = cached.split_first_chunk()?;
    let format = u32::from_le_bytes(*format);
    let mut formats = vec![0; gl.integer(glow::NUM_PROGRAM_BINARY_FORMATS).max(1) as usize];
    // SAFETY: there is room for as many as the host has.
    unsafe { gl.GetInteger64v(glow::PROGRAM_BINARY_FORMATS, formats.as_mut_ptr()) };
    formats.iter().find(|&&known| known as u32 == format)?;
    let program = gl.create(Kind::Program);
    // SAFETY: the length is as stated.
    unsafe { gl.ProgramBinary(program, format, binary.as_ptr(), binary.len() as u32) };
    if parameter(gl, program, glow::LINK_STATUS) == 0 {
        gl.delete(Kind::Program, program);
        return None;
    }
    Some(program)
}

fn parameter(gl: &Gl, program: u32, name: u32) -> u32 {
    let mut value = 0;
    // SAFETY: each parameter that is asked for here has one value.
    unsafe { gl.GetProgramiv(program, name, &mut value) };
    value
}

/// The log of the first stage that did not compile, or else the link's.
#[cold]
fn failure(gl: &Gl, program: u32, shaders: &[(Stage, u32)]) -> Error {
    const ROOM: u32 = 8192;
    let failed = shaders.iter().find(|&&(_, shader)| {
        let mut compiled = 0;
        gl.GetShaderiv(shader, glow::COMPILE_STATUS, &mut compiled);
        compiled == 0
    });
    let (mut log, mut length) = (vec![0; ROOM as usize], 0);
    // SAFETY: the room is as stated.
    unsafe {
        match failed {
            Some(&(_, shader)) => gl.GetShaderInfoLog(shader, ROOM, &mut length, log.as_mut_ptr()),
            None => gl.GetProgramInfoLog(program, ROOM, &mut length, log.as_mut_ptr()),
        }
    }
    log.truncate(length as usize);
    let what = failed.map_or("link the program".into(), |(stage, _)| format!("compile the {stage:?} shader"));
    Error::refused(format!("the OpenGL ES driver could not {what}: {}", String::from_utf8_lossy(&log).trim_end()))
}
