//! Seeded sequences of commands, beside a model in which each command finishes before the next begins.

use mgl_hal::*;

use super::rig::*;

const OBJECTS: usize = 3;
/// The buffers' slots are far enough apart for any alignment.
const SLOT_BYTES: u64 = 256;

/// Four colours: a texture's bottom row, or the first words of a buffer's slots.
type Row = [[u8; 4]; 4];

struct Model {
    textures: [(Texture, SampledView, Row); OBJECTS],
    buffers: [(Buffer, Row); OBJECTS],
    sampling: Option<Program>,
    reading: Option<Program>,
}

impl Model {
    fn new(rig: &mut Rig) -> Self {
        let textures = [(); OBJECTS].map(|()| {
            let texture = rig.texture(NOTHING);
            (texture, rig.sampled(texture), Row::default())
        });
        // One that is renamed with its contents, one that is too large for that, and one that is pinned.
        let kinds =
            [(BufferUses::empty(), 1 << 10), (BufferUses::FREQUENT_WRITES, 1 << 17), (BufferUses::PERSISTENT, 1 << 10)];
        let buffers = kinds.map(|(uses, size)| (rig.buffer(uses, size, &[0; 1 << 10]), Row::default()));
        rig.use_sampling(textures[0].0);
        let sampling = rig.state.program;
        rig.use_program(COVER, BLOCK_COLOR, &[binding(BindingKind::UniformBlock, Stage::Fragment, Dimension::D2)]);
        Self { textures, buffers, sampling, reading: rig.state.program }
    }

    fn step(&mut self, rig: &mut Rig, random: &mut fastrand::Rng) -> Result<()> {
        let (one, x, color) = (random.usize(..OBJECTS), random.usize(..4), random.u32(..).to_le_bytes());
        let (other, slot) = ((one + random.usize(1..OBJECTS)) % OBJECTS, random.usize(..4));
        let (texture, buffer) = (self.textures[one].0, self.buffers[other].0);
        let (texel, word) = (region(texture, [x as u32, 0, 0], [1; 3]), at(buffer, slot as u64 * SLOT_BYTES));
        let operation = random.u32(..20);
        if operation < 3 || random.u32(..4) == 0 {
            rig.state.targets.colors[0] = target(texture);
        }
        let drawn = self
            .textures
            .iter()
            .position(|texture| Some(texture.0) == rig.state.targets.colors[0].texture)
            .unwrap_or(one);
        rig.state.targets.colors[0] = target(self.textures[drawn].0);
        match operation {
            0 | 1 => {
                rig.clear(color);
                self.textures[drawn].2 = [color; 4];
            }
            2 => {
                rig.queue
                    .clear(&Clear { rect: Rect { x: x as u32, y: 0, width: 1, height: 1 }, ..rig.clear_desc(color) })?;
                self.textures[drawn].2[x] = color;
            }
            3..=6 => {
                (rig.state.program, rig.state.uniform_blocks[0]) = (self.reading, range(buffer, word.offset, 16));
                rig.draw_pixel(x as u32);
                self.textures[drawn].2[x] = self.buffers[other].1[slot];
            }
            7..=9 if other != drawn => {
                (rig.state.program, rig.state.textures[0]) = (self.sampling, self.textures[other].1);
                rig.draw_pixel(x as u32);
                self.textures[drawn].2[x] = self.textures[other].2[x];
            }
            10 => {
                rig.queue.write_texture(&texel, &packed(4, 1), &color)?;
                self.textures[one].2[x] = color;
            }
            11 => {
                rig.queue.copy_texture(&region(self.textures[other].0, [slot as u32, 0, 0], [1; 3]), &texel)?;
                self.textures[one].2[x] = self.textures[other].2[slot];
            }
            12 | 13 => {
                rig.queue.write_buffer(buffer, word.offset, &color, WriteMode::Ordered)?;
                self.buffers[other].1[slot] = color;
            }
            14 => {
                rig.queue.write_buffer(buffer, 0, &color.repeat(SLOT_BYTES as usize), WriteMode::Discard)?;
                self.buffers[other].1 = [color; 4];
            }
            15 => {
                rig.queue.copy_buffer(&range(self.buffers[one].0, x as u64 * SLOT_BYTES, 4), &word)?;
                self.buffers[other].1[slot] = self.buffers[one].1[x];
            }
            16 => {
                rig.queue.copy_texture_to_buffer(&texel, &packed(4, 1), &word)?;
                self.buffers[other].1[slot] = self.textures[one].2[x];
            }
            17 => {
                rig.queue.copy_buffer_to_texture(&word, &packed(4, 1), &texel)?;
                self.textures[one].2[x] = self.buffers[other].1[slot];
            }
            18 if x == 0 => rig.queue.flush()?,
            19 if x == 0 => assert_eq!(rig.texels(&region(texture, [0; 3], [4, 1, 1])), self.textures[one].2),
            19 if x == 1 => {
                let words = rig.words(buffer, SLOT_BYTES as usize).into_iter().step_by(SLOT_BYTES as usize / 4);
                assert_eq!(words.map(u32::to_le_bytes).collect::<Vec<_>>(), self.buffers[other].1);
            }
            _ => {}
        }
        Ok(())
    }
}

#[test]
fn reordering_never_shows() {
    check(ANY, |rig| {
        let (mut model, mut random) = (Model::new(rig), fastrand::Rng::with_seed(1));
        for _ in 0..3000 {
            model.step(rig, &mut random).unwrap();
        }
        for (texture, _, row) in model.textures {
            assert_eq!(rig.texels(&region(texture, [0; 3], [4, 1, 1])), row);
        }
    });
}
