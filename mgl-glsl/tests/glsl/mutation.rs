//! Whatever is done to a shader, compiling it ends in a module or in an error that says where.

use mgl_glsl::{Options, Severity, compile};
use mgl_ir::Stage;

const SAMPLE: &str = include_str!("sample.frag");

/// The sample in pieces: words, and the single characters between them.
fn pieces() -> Vec<&'static [u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    SAMPLE.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).collect()
}

fn mutate(random: &mut fastrand::Rng, pieces: &[&[u8]]) -> Vec<u8> {
    let (mut mutant, stray) = (pieces.to_vec(), [random.u8(..)]);
    for _ in 0..random.usize(1..4) {
        let (at, other) = (random.usize(..mutant.len()), pieces[random.usize(..pieces.len())]);
        match random.u8(..8) {
            0 => drop(mutant.drain(at..mutant.len().min(at + random.usize(1..8)))),
            1 => mutant.insert(at, other),
            2 => mutant[at] = &stray,
            // A word for a word keeps the syntax, and so reaches the checker.
            _ => {
                let word = |piece: &[u8]| piece[0].is_ascii_alphanumeric();
                let place = (at..mutant.len()).find(|&index| word(mutant[index])).unwrap_or(at);
                mutant[place] =
                    pieces[random.usize(..pieces.len())..].iter().find(|piece| word(piece)).unwrap_or(&other);
            }
        }
    }
    mutant.concat()
}

#[test]
fn the_sample_compiles_cleanly() {
    assert_eq!(compile(Stage::Fragment, SAMPLE.as_bytes(), &crate::strict()).log.to_string(), "");
}

#[test]
fn mutants_compile_or_fail_with_an_error() {
    let (mut random, pieces, mut compiled) = (fastrand::Rng::with_seed(1), pieces(), 0);
    for _ in 0..2000 {
        let source = mutate(&mut random, &pieces);
        let stage = if random.bool() { Stage::Fragment } else { Stage::ALL[random.usize(..6)] };
        let result = compile(stage, &source, &Options { strict: random.bool(), ..Options::default() });
        let has_error = result.log.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        assert_ne!(result.module.is_some(), has_error, "{}", source.escape_ascii());
        compiled += usize::from(!has_error);
    }
    assert!(compiled > 10, "only {compiled} mutants reached the end of the checker");
}
