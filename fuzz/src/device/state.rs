//! The checks on the state that a draw, a dispatch or a clear runs with.

use mgl_hal::*;

use super::objects::{Objects, ViewObject, assert_inside, level_size, live};

impl Objects {
    /// Checks the program, and all that it reads.
    pub fn check_program(&self, update: &Update<'_>, is_compute: bool) {
        let (state, program) = (update.state, live(&self.programs, update.state.program));
        assert_eq!(program.is_compute, is_compute);
        assert!(is_compute || state.vertex_layout.locations == program.vertex_inputs);
        assert!(update.constants.len() * 4 >= program.constants_size as usize, "the constants are too short");
        for &(kind, slot, dimension) in &program.slots {
            let block = |range: BufferRange| {
                assert_ne!(range.size, 0, "{kind:?} {slot} is empty");
                self.range(range.buffer, range.offset, range.size);
            };
            match kind {
                BindingKind::UniformBlock => block(state.uniform_blocks[slot]),
                BindingKind::StorageBlock => block(state.storage_blocks[slot]),
                BindingKind::Image => self.check_view(state.images[slot], dimension, true),
                BindingKind::Texture => {
                    self.check_view(state.textures[slot].view, dimension, false);
                    if dimension != Dimension::Buffer {
                        live(&self.samplers, state.textures[slot].sampler);
                    }
                }
            }
        }
    }

    fn check_view(&self, view: Option<View>, dimension: Dimension, is_storage: bool) {
        match &*live(&self.views, view) {
            ViewObject::Texture(view) => {
                assert_eq!((view.dimension, view.storage), (dimension, is_storage));
                live(&self.textures, view.texture);
            }
            ViewObject::Buffer(range) => {
                assert_eq!(dimension, Dimension::Buffer);
                live(&self.buffers, range.buffer);
            }
        }
    }

    pub fn check_draw(&self, update: &Update<'_>, assembly: Assembly) {
        let (state, layout) = (update.state, &update.state.vertex_layout);
        self.check_program(update, false);
        self.check_targets(&state.targets);
        for location in (0..MAX_VERTEX_INPUTS).filter(|location| layout.locations >> location & 1 != 0) {
            assert!(u32::from(layout.attributes[location].buffer) < layout.buffer_count);
        }
        for vertices in &state.vertex_buffers[..layout.buffer_count as usize] {
            self.range(vertices.buffer, vertices.offset, 1);
        }
        if assembly.index_type == IndexType::None {
            assert!(!assembly.restart);
        } else {
            live(&self.buffers, state.index_buffer);
        }
        for scissor in &state.scissors[..state.viewport_count as usize] {
            check_rect(scissor, &state.targets);
        }
    }

    pub fn check_targets(&self, targets: &Targets) {
        assert!(targets.width > 0 && targets.height > 0 && targets.layers > 0, "{targets:?}");
        for target in targets.colors.iter().chain([&targets.depth_stencil]).filter(|it| it.texture.is_some()) {
            let layers = if target.layered { targets.layers } else { 1 };
            assert_eq!(self.target(target, [targets.width, targets.height, layers]).samples, targets.samples);
        }
    }

    /// The texture of a target, which has at least this size.
    #[track_caller]
    pub fn target(&self, target: &Target, size: [u32; 3]) -> TextureDesc {
        let texture = *live(&self.textures, target.texture);
        assert!(texture.uses.contains(TextureUses::RENDER), "{texture:?} is a target");
        for (axis, start) in [0, 0, target.first_layer].into_iter().enumerate() {
            assert_inside(target, start, size[axis], level_size(&texture, target.level)[axis]);
        }
        texture
    }
}

#[track_caller]
pub fn check_rect(rect: &Rect, targets: &Targets) {
    assert_inside(rect, rect.x, rect.width, targets.width);
    assert_inside(rect, rect.y, rect.height, targets.height);
}
