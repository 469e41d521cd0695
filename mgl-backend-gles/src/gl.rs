//! The GLES functions that the backend calls. Their constants are glow's.
//!
//! glow's own functions lack half of the extensions here, and loading its thousand entries would slow every start.
//! A `usize` in place of an address is an offset into a bound buffer.

use std::ffi::{c_char, c_void};

use mgl_hal::{Error, ErrorKind, Result};

use crate::probe::parts::*;

pub(crate) type DebugCallback = unsafe extern "system" fn(u32, u32, u32, u32, i32, *const c_char, *const c_void);

crate::ffi::functions! {
    /// With no context current, these do nothing.
    struct Gl, Part;
    fn ActiveTexture(unit: u32);
    fn AttachShader(program: u32, shader: u32);
    fn BeginQuery(target: u32, query: u32);
    fn BeginTransformFeedback(mode: u32);
    fn BindBuffer(target: u32, buffer: u32);
    fn BindBufferRange(target: u32, index: u32, buffer: u32, offset: isize, size: isize);
    fn BindFramebuffer(target: u32, framebuffer: u32);
    fn BindImageTexture(unit: u32, texture: u32, level: u32, layered: bool, layer: u32, access: u32, format: u32);
    fn BindRenderbuffer(target: u32, renderbuffer: u32);
    fn BindSampler(unit: u32, sampler: u32);
    fn BindTexture(target: u32, texture: u32);
    fn BindVertexArray(array: u32);
    fn BindVertexBuffer(index: u32, buffer: u32, offset: isize, stride: u32);
    fn BlendColor(red: f32, green: f32, blue: f32, alpha: f32);
    fn BlendEquationSeparate(color: u32, alpha: u32);
    fn BlendEquationSeparatei(index: u32, color: u32, alpha: u32) = INDEXED_BLEND;
    fn BlendFuncSeparate(source: u32, destination: u32, source_alpha: u32, destination_alpha: u32);
    fn BlendFuncSeparatei(index: u32, source: u32, destination: u32, source_alpha: u32, destination_alpha: u32) = INDEXED_BLEND;
    fn BlitFramebuffer(sx0: u32, sy0: u32, sx1: u32, sy1: u32, x0: u32, y0: u32, x1: u32, y1: u32, mask: u32, filter: u32);
    unsafe fn BufferData(target: u32, size: isize, data: *const u8, usage: u32);
    unsafe fn BufferStorage(target: u32, size: isize, data: *const u8, flags: u32) = BUFFER_STORAGE;
    unsafe fn BufferSubData(target: u32, offset: isize, size: isize, data: *const u8);
    fn CheckFramebufferStatus(target: u32) -> u32;
    fn ClearBufferfi(buffer: u32, index: u32, depth: f32, stencil: u32);
    fn ClearBufferfv(buffer: u32, index: u32, value: &[u32; 4]);
    fn ClearBufferiv(buffer: u32, index: u32, value: &[u32; 4]);
    fn ClearBufferuiv(buffer: u32, index: u32, value: &[u32; 4]);
    fn ClipControl(origin: u32, depth: u32) = CLIP_CONTROL;
    fn ColorMask(red: bool, green: bool, blue: bool, alpha: bool);
    fn ColorMaski(index: u32, red: bool, green: bool, blue: bool, alpha: bool) = INDEXED_BLEND;
    fn CompileShader(shader: u32);
    unsafe fn CompressedTexSubImage2D(
        target: u32, level: u32, x: u32, y: u32, width: u32, height: u32, format: u32, size: u32, data: *const u8
    );
    unsafe fn CompressedTexSubImage3D(
        target: u32, level: u32, x: u32, y: u32, z: u32, width: u32, height: u32, depth: u32, format: u32, size: u32,
        data: *const u8
    );
    fn CopyBufferSubData(from: u32, to: u32, from_offset: isize, to_offset: isize, size: isize);
    fn CopyImageSubData(
        from: u32, from_target: u32, from_level: u32, from_x: u32, from_y: u32, from_z: u32,
        to: u32, to_target: u32, level: u32, x: u32, y: u32, z: u32, width: u32, height: u32, depth: u32
    ) = COPY_IMAGE;
    fn CreateProgram() -> u32;
    fn CreateShader(stage: u32) -> u32;
    fn CullFace(face: u32);
    unsafe fn DebugMessageCallback(callback: DebugCallback, user: *const c_void) = DEBUG;
    unsafe fn DeleteBuffers(count: i32, names: *const u32);
    unsafe fn DeleteFramebuffers(count: i32, names: *const u32);
    fn DeleteProgram(program: u32);
    unsafe fn DeleteQueries(count: i32, names: *const u32);
    unsafe fn DeleteRenderbuffers(count: i32, names: *const u32);
    unsafe fn DeleteSamplers(count: i32, names: *const u32);
    fn DeleteShader(shader: u32);
    unsafe fn DeleteTextures(count: i32, names: *const u32);
    unsafe fn DeleteVertexArrays(count: i32, names: *const u32);
    fn DepthFunc(compare: u32);
    fn DepthMask(write: bool);
    fn DepthRangeIndexedf(index: u32, near: f32, far: f32) = VIEWPORT_ARRAY;
    fn DepthRangef(near: f32, far: f32);
    fn DetachShader(program: u32, shader: u32);
    fn Disable(capability: u32);
    fn DisableVertexAttribArray(location: u32);
    fn Disablei(capability: u32, index: u32) = INDEXED_BLEND;
    fn DispatchCompute(x: u32, y: u32, z: u32);
    fn DispatchComputeIndirect(offset: usize);
    fn DrawArrays(mode: u32, first: u32, count: u32);
    fn DrawArraysIndirect(mode: u32, offset: usize);
    fn DrawArraysInstanced(mode: u32, first: u32, count: u32, instances: u32);
    fn DrawArraysInstancedBaseInstance(mode: u32, first: u32, count: u32, instances: u32, base: u32) = BASE_INSTANCE;
    fn DrawBuffers(count: u32, buffers: &[u32; mgl_hal::MAX_COLOR_TARGETS]);
    fn DrawElements(mode: u32, count: u32, ty: u32, offset: usize);
    fn DrawElementsBaseVertex(mode: u32, count: u32, ty: u32, offset: usize, vertex: i32) = BASE_VERTEX;
    fn DrawElementsIndirect(mode: u32, ty: u32, offset: usize);
    fn DrawElementsInstanced(mode: u32, count: u32, ty: u32, offset: usize, instances: u32);
    fn DrawElementsInstancedBaseVertex(mode: u32, count: u32, ty: u32, offset: usize, instances: u32, vertex: i32) = BASE_VERTEX;
    fn DrawElementsInstancedBaseVertexBaseInstance(
        mode: u32, count: u32, ty: u32, offset: usize, instances: u32, vertex: i32, base: u32
    ) = BASE_INSTANCE;
    fn Enable(capability: u32);
    fn EnableVertexAttribArray(location: u32);
    fn Enablei(capability: u32, index: u32) = INDEXED_BLEND;
    fn EndQuery(target: u32);
    fn EndTransformFeedback();
    fn Finish();
    fn Flush();
    fn FlushMappedBufferRange(target: u32, offset: isize, size: isize);
    fn FramebufferParameteri(target: u32, name: u32, value: u32);
    fn FramebufferRenderbuffer(target: u32, attachment: u32, kind: u32, renderbuffer: u32);
    fn FramebufferTexture(target: u32, attachment: u32, texture: u32, level: u32) = GEOMETRY;
    fn FramebufferTexture2D(target: u32, attachment: u32, kind: u32, texture: u32, level: u32);
    fn FramebufferTextureLayer(target: u32, attachment: u32, texture: u32, level: u32, layer: u32);
    fn FrontFace(winding: u32);
    unsafe fn GenBuffers(count: i32, names: *mut u32);
    unsafe fn GenFramebuffers(count: i32, names: *mut u32);
    unsafe fn GenQueries(count: i32, names: *mut u32);
    unsafe fn GenRenderbuffers(count: i32, names: *mut u32);
    unsafe fn GenSamplers(count: i32, names: *mut u32);
    unsafe fn GenTextures(count: i32, names: *mut u32);
    unsafe fn GenVertexArrays(count: i32, names: *mut u32);
    fn GetError() -> u32;
    unsafe fn GetFloatv(name: u32, values: *mut f32);
    fn GetGraphicsResetStatus() -> u32 = RESET_STATUS;
    unsafe fn GetInteger64v(name: u32, values: *mut i64);
    unsafe fn GetIntegeri_v(name: u32, index: u32, values: *mut i32);
    unsafe fn GetInternalformativ(target: u32, format: u32, name: u32, room: i32, values: *mut u32);
    unsafe fn GetProgramBinary(program: u32, room: u32, length: &mut u32, format: &mut u32, binary: *mut u8);
    unsafe fn GetProgramInfoLog(program: u32, room: u32, length: &mut u32, log: *mut u8);
    unsafe fn GetProgramiv(program: u32, name: u32, values: *mut u32);
    fn GetQueryObjectui64v(query: u32, name: u32, value: &mut u64) = TIMER_QUERY;
    fn GetQueryObjectuiv(query: u32, name: u32, value: &mut u32);
    fn GetQueryiv(target: u32, name: u32, value: &mut u32) = TIMER_QUERY;
    unsafe fn GetShaderInfoLog(shader: u32, room: u32, length: &mut u32, log: *mut u8);
    fn GetShaderiv(shader: u32, name: u32, value: &mut u32);
    fn GetString(name: u32) -> *const c_char;
    unsafe fn GetUniformBlockIndex(program: u32, name: *const c_char) -> u32;
    unsafe fn GetUniformLocation(program: u32, name: *const c_char) -> i32;
    unsafe fn InvalidateFramebuffer(target: u32, count: u32, attachments: *const u32);
    fn LineWidth(width: f32);
    fn LinkProgram(program: u32);
    fn MapBufferRange(target: u32, offset: isize, size: isize, access: u32) -> *mut u8;
    fn MemoryBarrier(barriers: u32);
    fn MinSampleShading(fraction: f32) = SAMPLE_SHADING;
    unsafe fn MultiDrawArrays(mode: u32, firsts: *const u32, counts: *const u32, draws: u32) = MULTI_DRAW;
    fn MultiDrawArraysIndirect(mode: u32, offset: usize, draws: u32, stride: u32) = MULTI_DRAW_INDIRECT;
    unsafe fn MultiDrawElementsBaseVertex(
        mode: u32, counts: *const u32, ty: u32, offsets: *const usize, draws: u32, vertices: *const i32
    ) = MULTI_DRAW;
    fn MultiDrawElementsIndirect(mode: u32, ty: u32, offset: usize, draws: u32, stride: u32) = MULTI_DRAW_INDIRECT;
    fn PatchParameteri(name: u32, value: u32) = TESSELLATION;
    fn PauseTransformFeedback();
    fn PixelStorei(name: u32, value: u32);
    fn PolygonMode(face: u32, mode: u32) = POLYGON_MODE;
    fn PolygonOffset(factor: f32, units: f32);
    fn PolygonOffsetClamp(factor: f32, units: f32, clamp: f32) = OFFSET_CLAMP;
    unsafe fn ProgramBinary(program: u32, format: u32, binary: *const u8, length: u32);
    fn ProgramParameteri(program: u32, name: u32, value: u32);
    fn QueryCounter(query: u32, target: u32) = TIMER_QUERY;
    unsafe fn ReadPixels(x: u32, y: u32, width: u32, height: u32, format: u32, ty: u32, data: *mut u8);
    fn RenderbufferStorageMultisample(target: u32, samples: u32, format: u32, width: u32, height: u32);
    fn ResumeTransformFeedback();
    fn SampleMaski(word: u32, mask: u32);
    fn SamplerParameterIuiv(sampler: u32, name: u32, value: &[u32; 4]) = BORDER;
    fn SamplerParameterf(sampler: u32, name: u32, value: f32);
    fn SamplerParameterfv(sampler: u32, name: u32, value: &[u32; 4]);
    fn SamplerParameteri(sampler: u32, name: u32, value: u32);
    fn Scissor(x: u32, y: u32, width: u32, height: u32);
    fn ScissorIndexed(index: u32, x: u32, y: u32, width: u32, height: u32) = VIEWPORT_ARRAY;
    unsafe fn ShaderSource(shader: u32, count: i32, strings: *const *const u8, lengths: *const u32);
    fn StencilFuncSeparate(face: u32, compare: u32, reference: u32, mask: u32);
    fn StencilMaskSeparate(face: u32, mask: u32);
    fn StencilOpSeparate(face: u32, fail: u32, depth_fail: u32, pass: u32);
    fn TexBufferRange(target: u32, format: u32, buffer: u32, offset: isize, size: isize) = TEXTURE_BUFFER;
    fn TexParameteri(target: u32, name: u32, value: u32);
    fn TexStorage2D(target: u32, levels: u32, format: u32, width: u32, height: u32);
    fn TexStorage2DMultisample(target: u32, samples: u32, format: u32, width: u32, height: u32, fixed: bool);
    fn TexStorage3D(target: u32, levels: u32, format: u32, width: u32, height: u32, depth: u32);
    fn TexStorage3DMultisample(
        target: u32, samples: u32, format: u32, width: u32, height: u32, depth: u32, fixed: bool
    ) = MULTISAMPLE_ARRAY;
    unsafe fn TexSubImage2D(
        target: u32, level: u32, x: u32, y: u32, width: u32, height: u32, format: u32, ty: u32, data: *const u8
    );
    unsafe fn TexSubImage3D(
        target: u32, level: u32, x: u32, y: u32, z: u32, width: u32, height: u32, depth: u32, format: u32, ty: u32,
        data: *const u8
    );
    fn TextureView(
        view: u32, target: u32, texture: u32, format: u32, first_level: u32, levels: u32, first_layer: u32, layers: u32
    ) = TEXTURE_VIEW;
    unsafe fn TransformFeedbackVaryings(program: u32, count: u32, names: *const *const c_char, mode: u32);
    fn Uniform1i(location: i32, value: u32);
    unsafe fn Uniform4uiv(location: i32, count: u32, values: *const u32);
    fn UniformBlockBinding(program: u32, block: u32, binding: u32);
    fn UnmapBuffer(target: u32) -> u8;
    fn UseProgram(program: u32);
    fn VertexAttribBinding(location: u32, index: u32);
    fn VertexAttribDivisor(location: u32, divisor: u32);
    fn VertexAttribFormat(location: u32, components: u32, ty: u32, normalized: bool, offset: u32);
    fn VertexAttribIFormat(location: u32, components: u32, ty: u32, offset: u32);
    fn VertexAttribIPointer(location: u32, components: u32, ty: u32, stride: u32, offset: usize);
    fn VertexAttribPointer(location: u32, components: u32, ty: u32, normalized: bool, stride: u32, offset: usize);
    fn VertexBindingDivisor(index: u32, divisor: u32);
    fn Viewport(x: i32, y: i32, width: i32, height: i32);
    fn ViewportIndexedf(index: u32, x: f32, y: f32, width: f32, height: f32) = VIEWPORT_ARRAY;
}

/// A kind of host object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Buffer,
    Framebuffer,
    Program,
    Query,
    Renderbuffer,
    Sampler,
    Texture,
    VertexArray,
}

impl Gl {
    pub(crate) fn create(&self, kind: Kind) -> u32 {
        let mut name = 0;
        // SAFETY: there is room for one name.
        unsafe {
            match kind {
                Kind::Buffer => self.GenBuffers(1, &mut name),
                Kind::Framebuffer => self.GenFramebuffers(1, &mut name),
                Kind::Program => name = self.CreateProgram(),
                Kind::Query => self.GenQueries(1, &mut name),
                Kind::Renderbuffer => self.GenRenderbuffers(1, &mut name),
                Kind::Sampler => self.GenSamplers(1, &mut name),
                Kind::Texture => self.GenTextures(1, &mut name),
                Kind::VertexArray => self.GenVertexArrays(1, &mut name),
            }
        }
        name
    }

    pub(crate) fn delete(&self, kind: Kind, name: u32) {
        // SAFETY: there is one name.
        unsafe {
            match kind {
                Kind::Buffer => self.DeleteBuffers(1, &name),
                Kind::Framebuffer => self.DeleteFramebuffers(1, &name),
                Kind::Program => self.DeleteProgram(name),
                Kind::Query => self.DeleteQueries(1, &name),
                Kind::Renderbuffer => self.DeleteRenderbuffers(1, &name),
                Kind::Sampler => self.DeleteSamplers(1, &name),
                Kind::Texture => self.DeleteTextures(1, &name),
                Kind::VertexArray => self.DeleteVertexArrays(1, &name),
            }
        }
    }

    /// Makes an object and has `fill` give it its storage. It is deleted again if the host raises an error.
    /// Its name is never 0.
    pub(crate) fn allocate(&self, kind: Kind, fill: impl FnOnce(u32) -> Result<()>) -> Result<u32> {
        self.settle()?;
        let name = self.create(kind);
        let filled = if name == 0 { Err(Error::refused(format!("the host made no {kind:?}"))) } else { fill(name) };
        let result = self.check(format_args!("a new {kind:?}")).and(filled);
        result.inspect_err(|_| self.delete(kind, name)).map(|()| name)
    }

    #[inline]
    pub(crate) fn switch(&self, capability: u32, on: bool) {
        if on { self.Enable(capability) } else { self.Disable(capability) }
    }

    /// A parameter of one value, or 0 if the host does not know it.
    pub(crate) fn integer(&self, name: u32) -> i64 {
        let mut values = [0; 4];
        // SAFETY: no parameter that is asked for here has more values.
        unsafe { self.GetInteger64v(name, values.as_mut_ptr()) };
        values[0]
    }

    /// The error that the host has raised since the last check, if any.
    pub(crate) fn check(&self, what: impl std::fmt::Display) -> Result<()> {
        match self.GetError() {
            glow::NO_ERROR => Ok(()),
            glow::OUT_OF_MEMORY => {
                Err(Error::new(ErrorKind::OutOfMemory, format!("the host has no memory for {what}")))
            }
            glow::CONTEXT_LOST => Err(Error::new(ErrorKind::DeviceLost, "the host's context was lost")),
            code => Err(Error::refused(format!("the host refused {what} with GL error {code:#x}"))),
        }
    }

    /// Deals with an error of some earlier command. A refusal is only logged: failing this command would not undo it.
    pub(crate) fn settle(&self) -> Result<()> {
        self.check("an earlier command").or_else(|error| {
            if error.kind() != ErrorKind::Refused {
                return Err(error);
            }
            log::error!("{error}");
            Ok(())
        })
    }

    /// Forgets the errors of calls that were allowed to fail.
    pub(crate) fn forgive(&self) {
        // A host may keep one flag for each kind of error, and a lost one may never run out.
        for _ in 0..8 {
            if self.GetError() == glow::NO_ERROR {
                break;
            }
        }
    }

    /// Sends the current context's errors to the log. The host has [`DEBUG`].
    pub(crate) fn log_errors(&self) {
        unsafe extern "system" fn report(
            _: u32,
            ty: u32,
            _: u32,
            _: u32,
            _: i32,
            text: *const c_char,
            _: *const c_void,
        ) {
            let level = if ty == glow::DEBUG_TYPE_ERROR { log::Level::Error } else { log::Level::Trace };
            // SAFETY: the host passes a C string.
            log::log!(level, "host GLES: {}", unsafe { crate::ffi::text(text) });
        }
        // SAFETY: the callback needs no data, and this library is never unloaded.
        unsafe { self.DebugMessageCallback(report, std::ptr::null()) };
        self.Enable(glow::DEBUG_OUTPUT);
    }
}
