//! SPIR-V into and out of mgl's shader representation.
