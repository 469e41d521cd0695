//! Generated from `gl.xml` and the overlay by `cargo xtask generate`; do not edit.
#![cfg_attr(rustfmt, rustfmt::skip)]

use super::*;

command!(glGetnColorTable(target: u32, format: u32, type_: u32, buf_size: i32, table: *mut c_void) -> (), Default::default, [gated], |gl, compat| Err(not_in_this_profile()));
command!(glGetnConvolutionFilter(target: u32, format: u32, type_: u32, buf_size: i32, image: *mut c_void) -> (), Default::default, [gated], |gl, compat| Err(not_in_this_profile()));
command!(glGetnHistogram(target: u32, reset: u8, format: u32, type_: u32, buf_size: i32, values: *mut c_void) -> (), Default::default, [gated], |gl, compat| Err(not_in_this_profile()));
command!(glGetnMinmax(target: u32, reset: u8, format: u32, type_: u32, buf_size: i32, values: *mut c_void) -> (), Default::default, [gated], |gl, compat| Err(not_in_this_profile()));
command!(glGetnSeparableFilter(target: u32, format: u32, type_: u32, row_buf_size: i32, row: *mut c_void, column_buf_size: i32, column: *mut c_void, span: *mut c_void) -> (), Default::default, [gated], |gl, compat| Err(not_in_this_profile()));
