//! Feeds any bytes to the preprocessor, the parser and the checker. The last byte picks the stage and the options.

#![no_main]

use mgl_glsl::{Options, Severity, compile};
use mgl_ir::{MAX_EXPRESSION_DEPTH, Stage};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, source)) = input.split_last() else { return };
    let options = Options { strict: choice & 0x40 != 0, compatibility: choice & 0x80 == 0, ..Options::default() };
    let result = compile(Stage::ALL[usize::from(choice & 0x3F) % Stage::ALL.len()], source, &options);
    let has_error = result.log.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    assert_ne!(result.module.is_some(), has_error);
    let mut expressions = result.module.iter().flat_map(|module| module.expressions.iter());
    assert!(expressions.all(|(_, expression)| expression.depth <= MAX_EXPRESSION_DEPTH));
});
