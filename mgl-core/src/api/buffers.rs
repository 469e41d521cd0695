//! Buffer objects (GL 4.6 §6).

use mgl_state::gl_enum;

use super::{Buffer, InternalFormat, PixelFormat, PixelType, Sealed, Value};
use crate::Result;
pub use crate::raw::mapping::Mapping;

gl_enum! {
    /// A binding point for buffers.
    pub enum BufferTarget {
        Array = ARRAY_BUFFER,
        AtomicCounter = ATOMIC_COUNTER_BUFFER,
        CopyRead = COPY_READ_BUFFER,
        CopyWrite = COPY_WRITE_BUFFER,
        DispatchIndirect = DISPATCH_INDIRECT_BUFFER,
        DrawIndirect = DRAW_INDIRECT_BUFFER,
        ElementArray = ELEMENT_ARRAY_BUFFER,
        Parameter = PARAMETER_BUFFER,
        PixelPack = PIXEL_PACK_BUFFER,
        PixelUnpack = PIXEL_UNPACK_BUFFER,
        Query = QUERY_BUFFER,
        ShaderStorage = SHADER_STORAGE_BUFFER,
        Texture = TEXTURE_BUFFER,
        TransformFeedback = TRANSFORM_FEEDBACK_BUFFER,
        Uniform = UNIFORM_BUFFER,
    }
}

gl_enum! {
    /// An array of binding points for buffers.
    pub enum IndexedTarget {
        Uniform = UNIFORM_BUFFER,
        ShaderStorage = SHADER_STORAGE_BUFFER,
        AtomicCounter = ATOMIC_COUNTER_BUFFER,
        TransformFeedback = TRANSFORM_FEEDBACK_BUFFER,
    }
}

gl_enum! {
    /// A hint at how a mutable buffer will be used.
    pub enum BufferUsage {
        StreamDraw = STREAM_DRAW,
        StreamRead = STREAM_READ,
        StreamCopy = STREAM_COPY,
        StaticDraw = STATIC_DRAW,
        StaticRead = STATIC_READ,
        StaticCopy = STATIC_COPY,
        DynamicDraw = DYNAMIC_DRAW,
        DynamicRead = DYNAMIC_READ,
        DynamicCopy = DYNAMIC_COPY,
    }
}

gl_enum! {
    /// Whether something is read, written or both.
    pub enum Access { ReadOnly = READ_ONLY, WriteOnly = WRITE_ONLY, ReadWrite = READ_WRITE }
}

bitflags::bitflags! {
    /// What may be done with an immutable buffer.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct StorageFlags: u32 {
        /// It may be mapped for reading.
        const MAP_READ = 1;
        /// It may be mapped for writing.
        const MAP_WRITE = 2;
        /// It may be used while it is mapped.
        const MAP_PERSISTENT = 0x40;
        /// Its maps need no flush or barrier.
        const MAP_COHERENT = 0x80;
        /// [`Buffers::buffer_sub_data`] may write to it.
        const DYNAMIC_STORAGE = 0x100;
        /// A hint: keep it in the host's memory.
        const CLIENT_STORAGE = 0x200;
    }

    /// How a range of a buffer is mapped.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct MapFlags: u32 {
        /// The map is read.
        const READ = 1;
        /// The map is written.
        const WRITE = 2;
        /// The old contents of the range are not needed.
        const INVALIDATE_RANGE = 4;
        /// The old contents of the whole buffer are not needed.
        const INVALIDATE_BUFFER = 8;
        /// Only flushed ranges are written.
        const FLUSH_EXPLICIT = 0x10;
        /// Earlier commands are not waited for.
        const UNSYNCHRONIZED = 0x20;
        /// The buffer may be used while it is mapped. In mgl such a map is always coherent.
        const PERSISTENT = 0x40;
        /// The map needs no flush or barrier.
        const COHERENT = 0x80;
    }
}

/// Buffer objects (GL 4.6 §6). Offsets and sizes count bytes.
pub trait Buffers: Sealed {
    /// Makes a buffer with no storage.
    fn create_buffer(&mut self) -> Buffer;
    /// Reserves a name, which becomes a buffer when it is first bound.
    fn gen_buffer(&mut self) -> Buffer;
    /// Deletes a buffer and unbinds it from this context. An unknown name is ignored.
    fn delete_buffer(&mut self, buffer: Buffer);
    /// Whether this names a buffer.
    fn is_buffer(&mut self, buffer: Buffer) -> bool;

    /// Binds a buffer, or nothing.
    fn bind_buffer(&mut self, target: BufferTarget, buffer: Option<Buffer>) -> Result<()>;
    /// The buffer that is bound; it is an error if there is none. The handle is good until the target is rebound,
    /// even if another context has deleted the buffer's name.
    fn bound_buffer(&mut self, target: BufferTarget) -> Result<Buffer>;
    /// Binds a whole buffer at an index, and to the general binding point.
    fn bind_buffer_base(&mut self, target: IndexedTarget, index: u32, buffer: Option<Buffer>) -> Result<()>;
    /// Binds part of a buffer at an index, and to the general binding point.
    fn bind_buffer_range(
        &mut self,
        target: IndexedTarget,
        index: u32,
        buffer: Option<Buffer>,
        offset: usize,
        size: usize,
    ) -> Result<()>;
    /// Binds buffers at consecutive indices: whole, or the `offsets` and `sizes` in `ranges`. An entry that fails
    /// does not stop the others, which is why these numbers may be negative.
    fn bind_buffers(
        &mut self,
        target: IndexedTarget,
        first: u32,
        buffers: &[Option<Buffer>],
        ranges: Option<(&[isize], &[isize])>,
    ) -> Result<()>;

    /// Gives a buffer immutable storage that holds `data`.
    fn buffer_storage(&mut self, buffer: Buffer, data: &[u8], flags: StorageFlags) -> Result<()>;
    /// Gives a buffer immutable storage of this size.
    fn buffer_storage_size(&mut self, buffer: Buffer, size: usize, flags: StorageFlags) -> Result<()>;
    /// Replaces a buffer's storage with `data`.
    fn buffer_data(&mut self, buffer: Buffer, data: &[u8], usage: BufferUsage) -> Result<()>;
    /// Replaces a buffer's storage with undefined contents of this size.
    fn buffer_data_size(&mut self, buffer: Buffer, size: usize, usage: BufferUsage) -> Result<()>;
    /// Replaces part of a buffer's data.
    fn buffer_sub_data(&mut self, buffer: Buffer, offset: usize, data: &[u8]) -> Result<()>;
    /// Reads part of a buffer's data.
    fn get_buffer_sub_data(&mut self, buffer: Buffer, offset: usize, data: &mut [u8]) -> Result<()>;
    /// Copies between buffers, or between parts of one that do not overlap.
    fn copy_buffer_sub_data(
        &mut self,
        source: Buffer,
        destination: Buffer,
        source_offset: usize,
        destination_offset: usize,
        size: usize,
    ) -> Result<()>;
    /// Fills a buffer, or the offset and size in `range`, with one pixel; with zeros if there is none.
    fn clear_buffer_data(
        &mut self,
        buffer: Buffer,
        internal_format: InternalFormat,
        range: Option<(usize, usize)>,
        format: PixelFormat,
        ty: PixelType,
        pixel: Option<&[u8]>,
    ) -> Result<()>;
    /// Says that a buffer's data, or that at the offset and size in `range`, is no longer needed.
    fn invalidate_buffer_data(&mut self, buffer: Buffer, range: Option<(usize, usize)>) -> Result<()>;

    /// Maps a whole buffer.
    fn map_buffer(&mut self, buffer: Buffer, access: Access) -> Result<Mapping>;
    /// Maps part of a buffer.
    fn map_buffer_range(&mut self, buffer: Buffer, offset: usize, size: usize, flags: MapFlags) -> Result<Mapping>;
    /// Hands written bytes to the device. The offset counts from the start of the map.
    fn flush_mapped_buffer_range(&mut self, buffer: Buffer, offset: usize, size: usize) -> Result<()>;
    /// Ends a buffer's map.
    fn unmap_buffer(&mut self, buffer: Buffer) -> Result<()>;
    /// A buffer's map, if it has one.
    fn get_buffer_mapping(&mut self, buffer: Buffer) -> Result<Option<Mapping>>;
    /// `glGetNamedBufferParameter*`.
    fn get_buffer_parameter(&mut self, buffer: Buffer, name: u32) -> Result<Value>;
}
