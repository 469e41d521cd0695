//! Tests of evaluation, layout and the passes.

#[path = "../corpus/mod.rs"]
mod corpus;
mod evaluation;
mod layout;
mod passes;
