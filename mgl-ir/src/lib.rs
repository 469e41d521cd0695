//! The shader representation of mgl, and its general passes.
