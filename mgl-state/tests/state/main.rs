//! Tests of `mgl-state` through its public interface.

mod codecs;
mod formats;
mod parameters;
mod pixels;
mod programs;

use mgl_state::{ErrorCode, Result};

fn code<T>(result: Result<T>) -> Option<ErrorCode> {
    result.err().map(|error| error.code())
}
