//! Generated from `gl.xml` and the overlay by `cargo xtask generate`; do not edit.
#![cfg_attr(rustfmt, rustfmt::skip)]

use super::*;

command!(glBeginConditionalRender(id: u32, mode: u32) -> (), Default::default, [listed], |gl, compat| answer(gl.begin_conditional_render(nonzero(id)?, enumerant(mode)?)));
command!(glBeginQuery(target: u32, id: u32) -> (), Default::default, [listed], |gl, compat| answer(gl.begin_query(enumerant(target)?, 0, object(id)?)));
command!(glBeginQueryIndexed(target: u32, index: u32, id: u32) -> (), Default::default, [listed], |gl, compat| answer(gl.begin_query(enumerant(target)?, index, object(id)?)));
command!(glClientWaitSync(sync: usize, flags: u32, timeout: u64) -> u32, || gl::WAIT_FAILED, [gated], |gl, compat| answer({ at_most(flags, gl::SYNC_FLUSH_COMMANDS_BIT, "flags")?; gl.client_wait_sync(fence(sync)?, std::time::Duration::from_nanos(timeout))?.to_gl() }));
command!(glCreateQueries(target: u32, n: i32, ids: *mut u32) -> (), Default::default, [gated], |gl, compat| answer({ let target = enumerant(target)?; make(n, ids, || gl.create_query(target)) }));
command!(glDeleteQueries(n: i32, ids: *const u32) -> (), Default::default, [gated], |gl, compat| answer(each(objects(ids, n as i64)?, |it| gl.delete_query(it))));
command!(glDeleteSync(sync: usize) -> (), Default::default, [gated], |gl, compat| answer(if sync == 0 { Ok(()) } else { gl.delete_sync(fence(sync)?) }));
command!(glEndConditionalRender() -> (), Default::default, [listed], |gl, compat| answer(gl.end_conditional_render()));
command!(glEndQuery(target: u32) -> (), Default::default, [listed], |gl, compat| answer(gl.end_query(enumerant(target)?, 0)));
command!(glEndQueryIndexed(target: u32, index: u32) -> (), Default::default, [listed], |gl, compat| answer(gl.end_query(enumerant(target)?, index)));
command!(glFenceSync(condition: u32, flags: u32) -> usize, Default::default, [gated], |gl, compat| answer({ expect(condition, &[gl::SYNC_GPU_COMMANDS_COMPLETE])?; at_most(flags, 0, "flags")?; gl.fence_sync() }));
command!(glFinish() -> (), Default::default, [gated], |gl, compat| answer(gl.finish()));
command!(glFlush() -> (), Default::default, [gated], |gl, compat| answer(gl.flush()));
command!(glGenQueries(n: i32, ids: *mut u32) -> (), Default::default, [gated], |gl, compat| answer(make(n, ids, || gl.gen_query())));
command!(glGetQueryBufferObjecti64v(id: u32, buffer: u32, pname: u32, offset: isize) -> (), Default::default, [gated], |gl, compat| answer(gl.get_query_buffer_object(object(id)?, object(buffer)?, enumerant(pname)?, number(offset, "offset")?, QueryResultType::I64)));
command!(glGetQueryBufferObjectiv(id: u32, buffer: u32, pname: u32, offset: isize) -> (), Default::default, [gated], |gl, compat| answer(gl.get_query_buffer_object(object(id)?, object(buffer)?, enumerant(pname)?, number(offset, "offset")?, QueryResultType::I32)));
command!(glGetQueryBufferObjectui64v(id: u32, buffer: u32, pname: u32, offset: isize) -> (), Default::default, [gated], |gl, compat| answer(gl.get_query_buffer_object(object(id)?, object(buffer)?, enumerant(pname)?, number(offset, "offset")?, QueryResultType::U64)));
command!(glGetQueryBufferObjectuiv(id: u32, buffer: u32, pname: u32, offset: isize) -> (), Default::default, [gated], |gl, compat| answer(gl.get_query_buffer_object(object(id)?, object(buffer)?, enumerant(pname)?, number(offset, "offset")?, QueryResultType::U32)));
command!(glGetQueryIndexediv(target: u32, index: u32, pname: u32, params: *mut i32) -> (), Default::default, [gated], |gl, compat| answer(put(params, gl.get_query(enumerant(target)?, index, pname)?)));
command!(glGetQueryObjecti64v(id: u32, pname: u32, params: *mut i64) -> (), Default::default, [gated], |gl, compat| answer(get_query_object(gl, object(id)?, enumerant(pname)?, params)));
command!(glGetQueryObjectiv(id: u32, pname: u32, params: *mut i32) -> (), Default::default, [gated], |gl, compat| answer(get_query_object(gl, object(id)?, enumerant(pname)?, params)));
command!(glGetQueryObjectui64v(id: u32, pname: u32, params: *mut u64) -> (), Default::default, [gated], |gl, compat| answer(get_query_object(gl, object(id)?, enumerant(pname)?, params)));
command!(glGetQueryObjectuiv(id: u32, pname: u32, params: *mut u32) -> (), Default::default, [gated], |gl, compat| answer(get_query_object(gl, object(id)?, enumerant(pname)?, params)));
command!(glGetQueryiv(target: u32, pname: u32, params: *mut i32) -> (), Default::default, [gated], |gl, compat| answer(put(params, gl.get_query(enumerant(target)?, 0, pname)?)));
command!(glGetSynciv(sync: usize, pname: u32, count: i32, length: *mut i32, values: *mut i32) -> (), Default::default, [gated], |gl, compat| answer(put_some(values, count, length, &gl.get_sync(fence(sync)?, pname)?.to_i32s())));
command!(glIsQuery(id: u32) -> u8, Default::default, [gated], |gl, compat| answer(is(id, |it| gl.is_query(it))));
command!(glIsSync(sync: usize) -> u8, Default::default, [gated], |gl, compat| answer(fence(sync).is_ok_and(|it| gl.is_sync(it))));
command!(glMemoryBarrier(barriers: u32) -> (), Default::default, [listed], |gl, compat| answer(gl.memory_barrier(Barriers::from_bits_retain(barriers))));
command!(glMemoryBarrierByRegion(barriers: u32) -> (), Default::default, [listed], |gl, compat| answer(gl.memory_barrier_by_region(Barriers::from_bits_retain(barriers))));
command!(glQueryCounter(id: u32, target: u32) -> (), Default::default, [listed], |gl, compat| answer({ expect(target, &[gl::TIMESTAMP])?; gl.query_counter(object(id)?) }));
command!(glTextureBarrier() -> (), Default::default, [listed], |gl, compat| answer(gl.texture_barrier()));
command!(glWaitSync(sync: usize, flags: u32, timeout: u64) -> (), Default::default, [gated], |gl, compat| answer(wait_sync(gl, fence(sync)?, flags, timeout)));
