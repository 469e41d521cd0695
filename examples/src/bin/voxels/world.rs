//! Hills and trees made of blocks, and their meshes.

use glam::{IVec3, ivec3};

pub const WIDTH: i32 = 64;
const HEIGHT: i32 = 32;
const CHUNK: i32 = 16;

/// The colours of grass, earth, sand, wood and leaves.
pub const MATERIALS: [[u8; 3]; 5] = [[106, 170, 64], [134, 96, 67], [219, 207, 150], [102, 78, 46], [52, 122, 44]];

/// x, y and z; then the material times 8, plus the face.
pub type Vertex = [u8; 4];

fn scramble(seed: i32) -> u32 {
    (seed as u32 ^ 0x9e37).wrapping_mul(0x2c1b_3c6d).rotate_left(15).wrapping_mul(0x297a_2d39) >> 16
}

fn ground(x: i32, z: i32) -> i32 {
    let (x, z) = (x as f32, z as f32);
    (8.0 + 4.0 * (0.13 * x).sin() * (0.11 * z).cos() + 2.5 * (0.21 * z + 0.07 * x).sin()) as i32
}

/// The material of a block, unless it is air.
fn block(place: IVec3) -> Option<u8> {
    if place.min_element() < 0 || place.x.max(place.z) >= WIDTH {
        return None;
    }
    let level = ground(place.x, place.z);
    if place.y <= level {
        return Some(if level < 6 { 2 } else { u8::from(place.y < level) });
    }
    // Each square of 12 blocks has one tree, somewhere near its middle.
    let square = place / 12;
    let chance = scramble(square.x * 31 + square.z) as i32;
    let (x, z) = (square.x * 12 + 3 + chance % 6, square.z * 12 + 3 + chance / 6 % 6);
    let from_crown = place - ivec3(x, ground(x, z) + 6, z);
    match (from_crown.x, from_crown.z) {
        (0, 0) if from_crown.y < 0 => Some(3),
        _ => (from_crown.length_squared() <= 6 && x.max(z) < WIDTH).then_some(4),
    }
}

/// A quad for each side of a block that faces air. Faces 0 to 2 look along the axes, and 3 to 5 against them.
fn faces(place: IVec3) -> impl Iterator<Item = [Vertex; 4]> {
    block(place).into_iter().flat_map(move |material| {
        (0..6).filter_map(move |face| {
            let [normal, across, up] = [0, 1, 2].map(|turn| IVec3::AXES[(face + turn) % 3]);
            let (outward, origin, across, up) =
                if face < 3 { (normal, place + normal, across, up) } else { (-normal, place, up, across) };
            let vertex = |corner: IVec3| [corner.x as u8, corner.y as u8, corner.z as u8, material * 8 + face as u8];
            block(place + outward)
                .is_none()
                .then(|| [origin, origin + across, origin + across + up, origin + up].map(vertex))
        })
    })
}

pub fn chunk_meshes() -> Vec<Vec<Vertex>> {
    let mesh = |chunk: i32| {
        let corner = ivec3(chunk % (WIDTH / CHUNK), 0, chunk / (WIDTH / CHUNK)) * CHUNK;
        let blocks = (0..CHUNK * CHUNK * HEIGHT)
            .map(move |index| corner + ivec3(index % CHUNK, index / (CHUNK * CHUNK), index / CHUNK % CHUNK));
        blocks.flat_map(faces).flatten().collect()
    };
    (0..(WIDTH / CHUNK).pow(2)).map(mesh).collect()
}

/// 16 by 16 speckled texels for each material.
pub fn texels() -> Vec<[u8; 4]> {
    let texel = |index: usize| {
        let [red, green, blue] = MATERIALS[index / 256]
            .map(|channel| (u32::from(channel) * (200 + scramble(index as i32) % 56) / 255) as u8);
        [red, green, blue, 255]
    };
    (0..256 * MATERIALS.len()).map(texel).collect()
}
