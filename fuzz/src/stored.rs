//! The targets that change what mgl has stored: a program binary, or a file in the cache.
//!
//! Stored bytes belong to one build, so an input is not the file but edits to it. Its first three bytes choose the
//! device, the program and the file; each four after them are one edit. A binary's checksum is then repaired, as anyone
//! could, so that the edits reach the decoder. A cache file's seal needs the folder's key, and is left broken.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;

use fastrand::Rng;
use mgl_core::Result;
use mgl_core::prelude::*;
use mgl_core::surface::Display;
use tempfile::TempDir;

use crate::Target;
use crate::device::Model;
use crate::shaders::objects;

pub const BINARY: Target = Target { name: "binary", run: binary, seeds, mutate, takes_any_bytes: true };
pub const CACHE: Target = Target { name: "cache", run: cache, seeds, mutate, takes_any_bytes: true };

const CHECKSUM: std::ops::Range<usize> = 8..24;
const KEY_FILE: &str = "mgl.key";
const MODELS: [&str; 3] = ["vk", "vk-adreno6", "gles-modern"];
const PROGRAMS: [&str; 4] = [
    include_str!("../seeds/plain.txt"),
    include_str!("../seeds/blocks.txt"),
    include_str!("../seeds/captures.txt"),
    include_str!("../seeds/compute.txt"),
];

fn seeds() -> Vec<Vec<u8>> {
    (0..MODELS.len() as u8).flat_map(|model| (0..PROGRAMS.len() as u8).map(move |it| vec![model, it, it])).collect()
}

fn mutate(random: &mut Rng, input: &[u8]) -> Vec<u8> {
    [input, &random.u32(..).to_le_bytes()].concat()
}

fn edited(bytes: &[u8], edits: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for &[low, high, kind, value] in edits.as_chunks().0 {
        let Some(at) = usize::from(u16::from_le_bytes([low, high])).checked_rem(bytes.len()) else { break };
        match kind % 16 {
            0 => bytes.truncate(at),
            1 => drop(bytes.remove(at)),
            2 => bytes.insert(at, value),
            // The encoding's integers have seven bits a byte, so this makes one huge.
            3..=5 => drop(bytes.splice(at..at, vec![0xFF; usize::from(value % 10)])),
            6..=9 => bytes[at] = bytes[at].wrapping_add(value % 5).wrapping_sub(2),
            _ => bytes[at] = value,
        }
    }
    bytes
}

fn with_checksum(mut binary: Vec<u8>) -> Vec<u8> {
    if let Some((head, body)) = binary.split_at_mut_checked(CHECKSUM.end) {
        head[CHECKSUM].copy_from_slice(&xxhash_rust::xxh3::xxh3_128(body).to_le_bytes());
    }
    binary
}

/// A new program with the shader objects in a text, compiled.
pub fn attached(gl: &mut Context, text: &[u8]) -> Result<Program> {
    let program = gl.create_program();
    for (stage, source) in objects(text) {
        let shader = gl.create_shader(stage)?;
        gl.shader_source(shader, source)?;
        gl.compile_shader(shader)?;
        gl.attach_shader(program, shader)?;
    }
    Ok(program)
}

/// Links with something in each part of what is stored.
fn link(gl: &mut Context, text: &str) -> Result<Program> {
    let program = attached(gl, text.as_bytes())?;
    gl.bind_attrib_location(program, 2, "at")?;
    gl.bind_frag_data_location_indexed(program, 1, 0, "color")?;
    if text == PROGRAMS[0] {
        gl.transform_feedback_varyings(program, &["shade"], FeedbackMode::Interleaved)?;
    }
    gl.link_program(program).map(|()| program)
}

/// Asks all about a program, runs it, and gives its binary.
fn exercise(gl: &mut Context, program: Program) -> Result<Vec<u8>> {
    let array = gl.create_vertex_array();
    gl.bind_vertex_array(Some(array))?;
    gl.use_program(Some(program))?;
    for &interface in ProgramInterface::ALL {
        for index in 0..4 {
            _ = gl.get_program_resource_name(program, interface, index);
            ResourceProperty::ALL.iter().for_each(|&it| _ = gl.get_program_resource(program, interface, index, &[it]));
        }
    }
    if let Some(location) = gl.get_uniform_location(program, "scale")? {
        _ = gl.uniform(location, (&[0.5f32; 4]).into());
    }
    gl.draw_arrays(Primitive::Triangles, 0..3).or(gl.dispatch_compute(1, 1, 1))?;
    gl.get_program_binary(program)
}

/// Links and runs a program in a new context, and gives its binary.
fn link_and_run(display: &Display, text: &str) -> Vec<u8> {
    let mut gl = context(display);
    let program = link(&mut gl, text).expect("a seed links");
    exercise(&mut gl, program).expect("a seed runs")
}

fn context(display: &Display) -> Context {
    let mut gl = Context::builder().display(display).headless(1, 1).expect("a context is made");
    gl.max_shader_compiler_threads(0);
    gl
}

/// One program on one device, and what was stored of it.
struct Original {
    model: Model,
    text: &'static str,
    /// It has no cache.
    display: Display,
    binary: Vec<u8>,
    folder: TempDir,
    /// The names and contents of the cache's files, the key and then the shortest first.
    files: Vec<(OsString, Vec<u8>)>,
}

impl Original {
    fn new(model: &str, text: &'static str) -> Self {
        let (model, folder) = (Model::named(model).expect("it is listed"), tempfile::tempdir().expect("it is made"));
        let binary = link_and_run(&model.open(Some(folder.path())), text);
        let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut files: Vec<_> =
            entries.filter_map(|it| Some((it.file_name(), std::fs::read(it.path()).ok()?))).collect();
        files.sort_by_key(|(name, bytes)| (name != KEY_FILE, bytes.len()));
        Self { model, text, display: model.open(None), binary, folder, files }
    }

    /// Gives `work` the original that an input chooses, its choice of a file, and its edits.
    fn with(input: &[u8], work: impl FnOnce(&Self, usize, &[u8]) -> bool) -> bool {
        thread_local! {
            static MADE: RefCell<HashMap<(usize, usize), Original>> = RefCell::default();
        }
        let Some((head, edits)) = input.split_first_chunk::<3>() else { return false };
        let [model, program, file] = head.map(usize::from);
        let (model, program) = (model % MODELS.len(), program % PROGRAMS.len());
        MADE.with_borrow_mut(|made| {
            let new = || Self::new(MODELS[model], PROGRAMS[program]);
            work(made.entry((model, program)).or_insert_with(new), file, edits)
        })
    }
}

fn binary(input: &[u8]) -> bool {
    Original::with(input, |original, _, edits| {
        let (mut gl, binary) = (context(&original.display), with_checksum(edited(&original.binary, edits)));
        let program = gl.create_program();
        gl.program_binary(program, &binary).and_then(|()| exercise(&mut gl, program)).is_ok()
    })
}

/// Whatever the cache holds, the program links and runs.
fn cache(input: &[u8]) -> bool {
    Original::with(input, |original, chosen, edits| {
        let chosen = chosen % original.files.len();
        // Writing the key makes every entry foreign for good, so that is done to a copy of the folder.
        let copy = (original.files[chosen].0 == KEY_FILE).then(|| tempfile::tempdir().expect("a folder is made"));
        let folder = copy.as_ref().unwrap_or(&original.folder).path();
        for (index, (name, bytes)) in original.files.iter().enumerate() {
            if name != KEY_FILE || copy.is_some() {
                let bytes = edited(bytes, if index == chosen { edits } else { &[] });
                std::fs::write(folder.join(name), bytes).expect("a file is written");
            }
        }
        assert_eq!(link_and_run(&original.model.open(Some(folder)), original.text), original.binary);
        true
    })
}
