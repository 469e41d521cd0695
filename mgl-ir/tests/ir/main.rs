//! Tests of evaluation, layout, validation and the passes.

#[path = "../corpus/mod.rs"]
mod corpus;
mod evaluation;
mod layout;
mod passes;
