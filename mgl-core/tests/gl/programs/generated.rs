//! Random shaders compute the same on both backends, with the lowerings on and off.
//!
//! Each piece of a shader is made together with a closure that computes what it means, so the devices are held to the
//! right answer and not only to each other's.

use std::rc::Rc;

use fastrand::Rng;

use super::*;

/// A shader's memory: twelve words for each array of [`RESOURCES`], and then `local[4]`.
type Memory = [i32; 52];
const LOCAL: usize = 48;

/// GLSL, and what running it does.
struct Piece<T> {
    text: String,
    run: Rc<dyn Fn(&mut Memory) -> T>,
}

fn piece<T>(text: String, run: impl Fn(&mut Memory) -> T + 'static) -> Piece<T> {
    Piece { text, run: Rc::new(run) }
}

/// How a statement ends.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Next,
    Break,
    Continue,
}

const FUNCTIONS: &str = "int local[4] = int[](3, -7, 1000003, 0);
int exchange(inout int place, int value) { int old = place; if (value == 0) return old; place = value; return -old; }";

type Operator = (&'static str, fn(i32, i32) -> i32);
const OPERATORS: [Operator; 9] = [
    ("(A + B)", i32::wrapping_add),
    ("(A - B)", i32::wrapping_sub),
    ("(A * B)", i32::wrapping_mul),
    ("(A ^ B)", |a, b| a ^ b),
    ("(A >> (B & 31))", |a, b| a >> (b & 31)),
    ("max(A, B)", i32::max),
    ("int(A < B)", |a, b| (a < b).into()),
    ("(ivec2(A, B).yx * ivec2(2, 1)).x", |_, b| b.wrapping_mul(2)),
    ("int(double(A) * double(B & 255) * 0.00390625lf)", |a, b| (f64::from(a) * f64::from(b & 255) / 256.0) as i32),
];

/// An index below `count`.
fn index(random: &mut Rng, depth: u32, count: u32) -> Piece<usize> {
    let Piece { text, run } = expression(random, depth);
    piece(format!("int(uint({text}) % {count}u)"), move |memory| (run(memory) as u32 % count) as usize)
}

/// A word of a resource. In `pattern`, `E` stands for the element and `W` for the word.
fn word(random: &mut Rng, depth: u32, kind: usize, pattern: &str) -> Piece<usize> {
    let (element, word) = (index(random, depth, 3), index(random, depth, 4));
    let text = pattern.replace('E', &element.text).replace('W', &word.text);
    piece(text, move |memory| 12 * kind + 4 * (element.run)(memory) + (word.run)(memory))
}

/// A variable, as its place in memory.
fn place(random: &mut Rng, depth: u32) -> Piece<usize> {
    if random.bool() {
        return word(random, depth, 0, "stored[E].v[W]");
    }
    let Piece { text, run } = index(random, depth, 4);
    piece(format!("local[{text}]"), move |memory| LOCAL + run(memory))
}

fn load(Piece { text, run }: Piece<usize>) -> Piece<i32> {
    piece(text, move |memory| memory[run(memory)])
}

/// An operation on a place `P` and a value `V`. `effect` gives the place's new value and the result.
fn update(pattern: &str, place: Piece<usize>, value: Piece<i32>, effect: fn(i32, i32) -> (i32, i32)) -> Piece<i32> {
    piece(pattern.replace('P', &place.text).replace('V', &value.text), move |memory| {
        let (at, value, result) = ((place.run)(memory), (value.run)(memory), &mut 0);
        (memory[at], *result) = effect(memory[at], value);
        *result
    })
}

fn expression(random: &mut Rng, depth: u32) -> Piece<i32> {
    let Some(depth) = depth.checked_sub(1) else {
        let (number, slot) = (random.i32(0..50), random.usize(..4));
        return match random.u8(..4) {
            0 => piece(number.to_string(), move |_| number),
            1 => piece("two".into(), |_| 2),
            _ => load(piece(format!("local[{slot}]"), move |_| LOCAL + slot)),
        };
    };
    let (first, near) = (expression(random, depth), depth / 2);
    let add = |old: i32, value| (old.wrapping_add(value), old);
    match random.u8(..16) {
        0 => load(place(random, near)),
        1 => load(word(random, near, 1, "imageLoad(images[E], ivec2(W, 0)).x")),
        2 => load(word(random, near, 2, "blocks[E].v[W]")),
        3 => {
            // The index comes straight from a uniform, since llvmpipe's GLES misreads some that are computed.
            let (step, word) = (random.usize(..3), index(random, near, 4));
            let text = format!("texelFetch(textures[two - {step}], ivec2({}, 0), 0).x", word.text);
            load(piece(text, move |memory| 36 + 4 * (2 - step) + (word.run)(memory)))
        }
        4 => update("atomicAdd(P, V)", word(random, near, 0, "stored[E].v[W]"), first, add),
        5 => update("imageAtomicAdd(P, V)", word(random, near, 1, "images[E], ivec2(W, 0)"), first, add),
        6 => update("(P = V)", place(random, near), first, |_, value| (value, value)),
        7 => update("P++", place(random, near), piece(String::new(), |_| 1), add),
        8 => update("exchange(P, V)", place(random, near), expression(random, 0), |old, value| match value {
            0 => (old, old),
            _ => (value, old.wrapping_neg()),
        }),
        9 | 10 => {
            let (test, second) = (condition(random, depth), expression(random, depth));
            let text = format!("({} ? {} : {})", test.text, first.text, second.text);
            piece(text, move |memory| if (test.run)(memory) { (first.run)(memory) } else { (second.run)(memory) })
        }
        _ => {
            let ((pattern, operate), second) = (OPERATORS[random.usize(..OPERATORS.len())], expression(random, depth));
            let (before, after) = pattern.split_once('B').unwrap();
            let text = format!("{}{}{after}", before.replace('A', &first.text), second.text);
            piece(text, move |memory| operate((first.run)(memory), (second.run)(memory)))
        }
    }
}

fn condition(random: &mut Rng, depth: u32) -> Piece<bool> {
    let (left, right, needs_both) = (expression(random, depth), expression(random, depth / 2), random.bool());
    let text = format!("(({} & 1) == 0 {} {} > 20)", left.text, if needs_both { "&&" } else { "||" }, right.text);
    piece(
        text,
        move |memory| if ((left.run)(memory) & 1 == 0) == needs_both { (right.run)(memory) > 20 } else { !needs_both },
    )
}

fn block(random: &mut Rng, depth: u32, in_loop: bool) -> Piece<Exit> {
    let statements: Vec<_> =
        (0..random.usize(1..=depth as usize + 1)).map(|_| statement(random, depth, in_loop)).collect();
    let text = statements.iter().map(|statement| statement.text.as_str()).collect::<Vec<_>>().join("\n");
    piece(format!("{{ {text} }}"), move |memory| {
        statements
            .iter()
            .map(|statement| (statement.run)(memory))
            .find(|&exit| exit != Exit::Next)
            .unwrap_or(Exit::Next)
    })
}

fn statement(random: &mut Rng, depth: u32, in_loop: bool) -> Piece<Exit> {
    match (random.u8(..6), depth.checked_sub(1)) {
        (0, _) if in_loop => {
            let (test, (word, exit)) =
                (condition(random, 1), [("break", Exit::Break), ("continue", Exit::Continue)][random.usize(..2)]);
            piece(format!("if {} {word};", test.text), move |memory| if (test.run)(memory) { exit } else { Exit::Next })
        }
        (1, Some(inner)) => {
            let (test, accept, reject) =
                (condition(random, 2), block(random, inner, in_loop), block(random, inner, in_loop));
            let text = format!("if {} {} else {}", test.text, accept.text, reject.text);
            piece(text, move |memory| if (test.run)(memory) { (accept.run)(memory) } else { (reject.run)(memory) })
        }
        (2, Some(inner)) => {
            let (limit, step, body) = (index(random, 1, 4), expression(random, 1), block(random, inner, true));
            piece(format!("for (int i = 0; i <= {}; i++, {}) {}", limit.text, step.text, body.text), move |memory| {
                for turn in 0.. {
                    if turn > (limit.run)(memory) || (body.run)(memory) == Exit::Break {
                        break;
                    }
                    (step.run)(memory);
                }
                Exit::Next
            })
        }
        (3, Some(inner)) => {
            let (selector, cases) = (index(random, 1, 3), [(); 2].map(|()| block(random, inner, in_loop)));
            let text = format!(
                "switch ({}) {{ case 0: {} default: {} case 2: break; }}",
                selector.text, cases[0].text, cases[1].text
            );
            piece(text, move |memory| {
                let mut exits = cases[(selector.run)(memory)..].iter().map(|case| (case.run)(memory));
                exits.find(|&exit| exit != Exit::Next).filter(|&exit| exit == Exit::Continue).unwrap_or(Exit::Next)
            })
        }
        _ => {
            let Piece { text, run } =
                update("P ^= V;", place(random, 1), expression(random, 3), |old, value| (old ^ value, 0));
            piece(text, move |memory| {
                run(memory);
                Exit::Next
            })
        }
    }
}

#[test]
fn random_shaders_compute_what_they_mean() {
    const REPORT: &str = "for (int e = 0; e < 3; e++) for (int w = 0; w < 4; w++) {
        r[4 * e + w] = stored[e].v[w]; r[12 + 4 * e + w] = imageLoad(images[e], ivec2(w, 0)).x; r[24 + w] = local[w];
    }";
    with_and_without(&[INDEXING, &["FLOAT64"]].concat(), |gl| {
        let shaders = (0..).map(|seed| (seed, block(&mut Rng::with_seed(seed), 2, false)));
        // A software driver takes minutes to compile a long shader that is full of emulated doubles.
        let is_modest = |text: &str| (500..2500).contains(&text.len()) && text.matches("double(").count() <= 2;
        for (seed, Piece { text, run }) in shaders.filter(|(_, shader)| is_modest(&shader.text)).take(10) {
            let mut memory: Memory =
                std::array::from_fn(|at| initial(at as i32 / 12, at as i32 % 12 / 4, at as i32 % 4));
            memory[LOCAL..].copy_from_slice(&[3, -7, 1_000_003, 0]);
            run(&mut memory);
            println!("seed {seed}: {text}");
            bind_resources(gl)?;
            use_compute(gl, &format!("{RESOURCES}\n{FUNCTIONS}"), &format!("{text}\n{REPORT}"))?;
            assert_dispatch(gl, &[&memory[..24], &memory[LOCAL..]].concat())?;
        }
        Ok(())
    });
}
