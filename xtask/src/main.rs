//! Code generation, packaging, conformance and benchmarks for mgl.

fn main() {}
