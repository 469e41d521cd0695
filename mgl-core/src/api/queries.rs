//! Queries, fences and barriers (GL 4.6 §4, §7.13, §10.9).

use std::time::Duration;

use mgl_state::gl_enum;

use super::{Buffer, Fence, Query, Sealed, Value};
use crate::Result;

gl_enum! {
    /// What a query measures.
    pub enum QueryTarget {
        SamplesPassed = SAMPLES_PASSED,
        AnySamplesPassed = ANY_SAMPLES_PASSED,
        AnySamplesPassedConservative = ANY_SAMPLES_PASSED_CONSERVATIVE,
        TimeElapsed = TIME_ELAPSED,
        Timestamp = TIMESTAMP,
        PrimitivesGenerated = PRIMITIVES_GENERATED,
        PrimitivesWritten = TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN,
        FeedbackOverflow = TRANSFORM_FEEDBACK_OVERFLOW,
        FeedbackStreamOverflow = TRANSFORM_FEEDBACK_STREAM_OVERFLOW,
        VerticesSubmitted = VERTICES_SUBMITTED,
        PrimitivesSubmitted = PRIMITIVES_SUBMITTED,
        VertexShaderInvocations = VERTEX_SHADER_INVOCATIONS,
        TessControlShaderPatches = TESS_CONTROL_SHADER_PATCHES,
        TessEvaluationShaderInvocations = TESS_EVALUATION_SHADER_INVOCATIONS,
        GeometryShaderInvocations = GEOMETRY_SHADER_INVOCATIONS,
        GeometryShaderPrimitivesEmitted = GEOMETRY_SHADER_PRIMITIVES_EMITTED,
        ClippingInputPrimitives = CLIPPING_INPUT_PRIMITIVES,
        ClippingOutputPrimitives = CLIPPING_OUTPUT_PRIMITIVES,
        FragmentShaderInvocations = FRAGMENT_SHADER_INVOCATIONS,
        ComputeShaderInvocations = COMPUTE_SHADER_INVOCATIONS,
    }
}

gl_enum! {
    /// What can be asked of a query object.
    pub enum QueryParameter {
        Result = QUERY_RESULT,
        ResultNoWait = QUERY_RESULT_NO_WAIT,
        ResultAvailable = QUERY_RESULT_AVAILABLE,
        Target = QUERY_TARGET,
    }
}

/// The integer type that a query's answer is clamped to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum QueryResultType {
    /// `i32`.
    I32,
    /// `u32`.
    U32,
    /// `i64`.
    I64,
    /// `u64`.
    U64,
}

gl_enum! {
    /// How conditional rendering reads its query.
    pub enum ConditionMode {
        Wait = QUERY_WAIT,
        NoWait = QUERY_NO_WAIT,
        ByRegionWait = QUERY_BY_REGION_WAIT,
        ByRegionNoWait = QUERY_BY_REGION_NO_WAIT,
        WaitInverted = QUERY_WAIT_INVERTED,
        NoWaitInverted = QUERY_NO_WAIT_INVERTED,
        ByRegionWaitInverted = QUERY_BY_REGION_WAIT_INVERTED,
        ByRegionNoWaitInverted = QUERY_BY_REGION_NO_WAIT_INVERTED,
    }
}

/// Asynchronous queries and conditional rendering (GL 4.6 §4.2, §10.9). An index is a vertex stream, or 0.
pub trait Queries: Sealed {
    /// Makes a query.
    fn create_query(&mut self, target: QueryTarget) -> Query;
    /// Reserves a name, which becomes a query when it is first begun.
    fn gen_query(&mut self) -> Query;
    /// Deletes a query, and ends it if it runs. An unknown name is ignored.
    fn delete_query(&mut self, query: Query);
    /// Whether this names a query.
    fn is_query(&mut self, query: Query) -> bool;
    /// Starts a query.
    fn begin_query(&mut self, target: QueryTarget, index: u32, query: Query) -> Result<()>;
    /// Ends the query that runs.
    fn end_query(&mut self, target: QueryTarget, index: u32) -> Result<()>;
    /// Records the time at which earlier commands have finished.
    fn query_counter(&mut self, query: Query) -> Result<()>;
    /// `glGetQueryIndexediv`.
    fn get_query(&mut self, target: QueryTarget, index: u32, name: u32) -> Result<Value>;
    /// Asks about a query. `None` is a result that is not there yet and was not to be waited for.
    fn get_query_object(&mut self, query: Query, parameter: QueryParameter) -> Result<Option<u64>>;
    /// Writes an answer about a query to a buffer.
    fn get_query_buffer_object(
        &mut self,
        query: Query,
        buffer: Buffer,
        parameter: QueryParameter,
        offset: usize,
        ty: QueryResultType,
    ) -> Result<()>;
    /// Skips draws, clears, blits and dispatches if a query's result is zero, or is not if the mode is inverted.
    fn begin_conditional_render(&mut self, query: Query, mode: ConditionMode) -> Result<()>;
    /// Ends conditional rendering.
    fn end_conditional_render(&mut self) -> Result<()>;
}

gl_enum! {
    /// How a wait for a fence ended.
    pub enum WaitStatus {
        AlreadySignaled = ALREADY_SIGNALED,
        ConditionSatisfied = CONDITION_SATISFIED,
        TimeoutExpired = TIMEOUT_EXPIRED,
    }
}

bitflags::bitflags! {
    /// The later uses that must see earlier shader stores. All bits set means every use.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Barriers: u32 {
        /// Vertex fetches.
        const VERTEX_ATTRIB_ARRAY = 1;
        /// Index fetches.
        const ELEMENT_ARRAY = 2;
        /// Uniform blocks.
        const UNIFORM = 4;
        /// Sampling.
        const TEXTURE_FETCH = 8;
        /// Image loads, stores and atomics.
        const SHADER_IMAGE_ACCESS = 0x20;
        /// Indirect draws and dispatches.
        const COMMAND = 0x40;
        /// Pixel buffers.
        const PIXEL_BUFFER = 0x80;
        /// Texture uploads, copies and reads.
        const TEXTURE_UPDATE = 0x100;
        /// Buffer uploads, copies, reads and maps.
        const BUFFER_UPDATE = 0x200;
        /// Framebuffer attachments.
        const FRAMEBUFFER = 0x400;
        /// Transform feedback.
        const TRANSFORM_FEEDBACK = 0x800;
        /// Atomic counters.
        const ATOMIC_COUNTER = 0x1000;
        /// Storage blocks.
        const SHADER_STORAGE = 0x2000;
        /// Persistent maps.
        const CLIENT_MAPPED_BUFFER = 0x4000;
        /// Query results that are written to buffers.
        const QUERY_BUFFER = 0x8000;
    }
}

/// Fences, flushes and barriers (GL 4.6 §2.3.3, §4.1, §7.13).
pub trait Synchronization: Sealed {
    /// Submits the commands so far.
    fn flush(&mut self) -> Result<()>;
    /// Waits for the commands so far.
    fn finish(&mut self) -> Result<()>;
    /// Makes a fence that signals when the commands so far have finished. It submits them too.
    fn fence_sync(&mut self) -> Result<Fence>;
    /// Deletes a fence.
    fn delete_sync(&mut self, fence: Fence) -> Result<()>;
    /// Whether this names a fence.
    fn is_sync(&mut self, fence: Fence) -> bool;
    /// Waits for a fence for at most `timeout`.
    fn client_wait_sync(&mut self, fence: Fence, timeout: Duration) -> Result<WaitStatus>;
    /// Makes later commands wait for a fence.
    fn wait_sync(&mut self, fence: Fence) -> Result<()>;
    /// `glGetSynciv`.
    fn get_sync(&mut self, fence: Fence, name: u32) -> Result<Value>;
    /// Orders shader stores before later uses.
    fn memory_barrier(&mut self, barriers: Barriers) -> Result<()>;
    /// Orders fragment shaders' stores before later uses by fragment shaders in the same region.
    fn memory_barrier_by_region(&mut self, barriers: Barriers) -> Result<()>;
    /// Lets later draws sample what earlier ones wrote to the current attachments.
    fn texture_barrier(&mut self) -> Result<()>;
}
