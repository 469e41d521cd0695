//! Several images as the one that a device needs: depth and stencil that are attached apart, and the layers of a
//! multisample array where the device has none.
//!
//! A joint is a storage that is an [alias](super::alias) of each of its members. Each mirrors its own aspects and
//! rows, so the usual bookkeeping copies a member in only after it has changed, and out only when it is used alone.

use std::sync::Arc;

use mgl_hal::Aspects;
use mgl_state::format::{ComponentKind, InternalFormat};
use mgl_state::require;

use super::alias::{Mirror, Share};
use super::reach::Use;
use super::storage::Shape;
use super::{Image, Storage, StoredFormat};
use crate::{Context, Result};

/// An image, the aspects of it that a joint holds, and the row where they start.
type Member = (Image, Aspects, u32);

impl Context {
    /// One image that has the depth of the first and the stencil of the second.
    pub(super) fn joined_depth_stencil(&mut self, depth: &Image, stencil: &Image, usage: Use) -> Result<Image> {
        let size = std::array::from_fn(|axis| depth.size[axis].max(stencil.size[axis]));
        let shape = Shape::layers(size, depth.samples(), size[2] > 1);
        let format = match depth.format.gl.kind() {
            ComponentKind::Float => InternalFormat::Depth32FStencil8,
            _ => InternalFormat::Depth24Stencil8,
        };
        let format = StoredFormat::choose(&self.device.capabilities, format, shape.dimension)?;
        let members = [(depth.sliced(), Aspects::DEPTH, 0), (stencil.sliced(), Aspects::STENCIL, 0)];
        self.reach_joint(&members, format, shape, usage)
    }

    /// The layers of a multisample image one above another, for a shader that finds them by their row.
    pub(super) fn stacked(&mut self, image: &Image, usage: Use) -> Result<Image> {
        let [width, height, layers] = image.size;
        let (rows, limit) = (height.saturating_mul(layers), self.device.capabilities.limits.texture_size);
        require!(
            rows <= limit,
            InvalidOperation,
            "the device has no multisample arrays, and cannot sample layers of more than {limit} rows in all"
        );
        let members: Vec<_> = (0..layers)
            .map(|layer| (image.layers(layer, 1).sliced(), image.format.aspects(), layer * height))
            .collect();
        self.reach_joint(&members, image.format, Shape::plane([width, rows], image.samples()), usage)
    }

    fn reach_joint(&mut self, members: &[Member], format: StoredFormat, shape: Shape, usage: Use) -> Result<Image> {
        let mirror = |(image, aspects, row): &Member, joint: &Storage| {
            Mirror::shared(image, format, Share { texture: joint.handle, row: *row, aspects: *aspects })
        };
        let holds_all = |joint: &Arc<Storage>| {
            joint.shape.size == shape.size
                && members.iter().all(|member| member.0.storage.aliases.has(&mirror(member, joint)))
        };
        let known = members.iter().take(1).flat_map(|member| member.0.storage.aliases.joints()).find(holds_all);
        let joint = match known {
            Some(joint) => joint,
            None => {
                members.iter().for_each(|member| member.0.storage.aliases.forget_abandoned_joints());
                Storage::new(&self.device, format, shape)?
            }
        };
        for member in members {
            self.use_alias(&member.0.storage, mirror(member, &joint), Some(&joint), usage)?;
        }
        Ok(joint.level(0))
    }
}
