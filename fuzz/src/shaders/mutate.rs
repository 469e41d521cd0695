//! Mutations that respect an input's form. A changed byte is nearly always a syntax error, and goes no further.

use fastrand::Rng;

use super::{SETTINGS_BYTES, as_words, instruction_starts};

/// Words that can often stand for each other, a family a line.
const FAMILIES: &str = "\
float int uint bool double vec2 vec3 vec4 ivec2 ivec3 uvec4 bvec2 dvec2 dvec4 mat2 mat3 mat4x2 dmat3 void atomic_uint
sampler1D sampler2D sampler3D samplerCube sampler2DRect sampler2DArray sampler2DShadow samplerCubeArray isampler2D
image1D image2D image3D imageCube imageBuffer iimage2D uimage2DArray image2DMS
in out inout uniform buffer shared const varying attribute flat centroid sample patch invariant precise readonly
0 1 2 3 4 7 31 32 64 255 65536 1048576 2147483647 4294967295 0u 1u 1e38 2lf true false
110 120 130 150 330 400 460
x y z w xy zyx wzyx xx rgb length
abs min mix clamp step pow mod floor sign dot cross normalize inverse transpose isnan ldexp findMSB dFdx all equal
texture textureLod textureProj textureGather textureGrad textureSize texelFetch textureQueryLod textureQueryLevels
if while switch for break continue return discard
define undef if ifdef ifndef elif else endif line error pragma extension version defined
+ - * / % & | ^ < > = , ? ! ~";

/// Changes the settings now and then, and gives the body to `change`.
fn with_settings(random: &mut Rng, input: &[u8], change: impl FnOnce(&mut Rng, &[u8]) -> Vec<u8>) -> Vec<u8> {
    let Some((head, body)) = input.split_first_chunk::<SETTINGS_BYTES>() else { return input.into() };
    let flips = (0..random.u8(..6)).fold(0, |flips, _| flips | 1 << random.u8(..128));
    let head = (u128::from_le_bytes(*head) ^ flips).to_le_bytes();
    [&head[..], &if random.u8(..8) == 0 { body.into() } else { change(random, body) }].concat()
}

/// Drops, repeats or moves a run of items.
fn shuffle<T: Clone>(random: &mut Rng, items: &mut Vec<T>) {
    let start = random.usize(..items.len());
    let run = start..items.len().min(start + random.usize(1..4));
    let moved: Vec<_> = if random.bool() { items.drain(run).collect() } else { items[run].into() };
    if random.bool() {
        let near = random.usize(start.saturating_sub(8)..start + 8).min(items.len());
        items.splice(near..near, moved);
    }
}

pub fn text(random: &mut Rng, input: &[u8]) -> Vec<u8> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    with_settings(random, input, |random, text| {
        let mut lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
        let mut pieces: Vec<_> = text.chunk_by(|a, b| is_word(a) && is_word(b)).collect();
        let places: Vec<_> = (0..pieces.len()).filter(|&at| !b" \n(){}[];.".contains(&pieces[at][0])).collect();
        let (Some(&at), Some(&other)) = (random.choice(&places), random.choice(&places)) else { return text.into() };
        let old = pieces[at];
        let family = FAMILIES.lines().find(|family| family.split(' ').any(|word| word.as_bytes() == old));
        let kin = family.and_then(|family| random.choice(family.split(' ').collect::<Vec<_>>()));
        let new = kin.map_or(pieces[other], str::as_bytes);
        match random.u8(..8) {
            0 | 1 => {
                shuffle(random, &mut lines);
                return lines.concat();
            }
            2 => shuffle(random, &mut pieces),
            3 => pieces.iter_mut().filter(|piece| **piece == old).for_each(|piece| *piece = new),
            _ => pieces[at] = new,
        }
        pieces.concat()
    })
}

pub fn words(random: &mut Rng, input: &[u8]) -> Vec<u8> {
    with_settings(random, input, |random, module| {
        let words = as_words(module);
        let mut starts = instruction_starts(&words);
        let Some(&first) = starts.first() else { return module.into() };
        starts.push(words.len());
        let mut instructions: Vec<Vec<u32>> = starts.windows(2).map(|pair| words[pair[0]..pair[1]].into()).collect();
        let [at, other] = [(); 2].map(|()| random.usize(..instructions.len()));
        let (index, model) = (random.usize(..instructions[at].len()), instructions[other].clone());
        let word = &mut instructions[at][index];
        match random.u8(..8) {
            0 => shuffle(random, &mut instructions),
            1 => *word = model[index.min(model.len() - 1)],
            2 => *word ^= 1 << random.u8(..32),
            // A nearby id is often of the same kind, and a nearby opcode takes the same operands.
            _ => *word = word.wrapping_add_signed(random.i32(-6..=6)),
        }
        words[..first].iter().copied().chain(instructions.concat()).flat_map(u32::to_le_bytes).collect()
    })
}
