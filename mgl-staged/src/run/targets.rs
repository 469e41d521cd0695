//! Layered targets, on a device that draws to one layer at a time.

use mgl_hal::Targets;

pub fn is_layered(targets: &Targets) -> bool {
    targets.depth_stencil.layered || targets.colors.iter().any(|target| target.layered)
}

pub fn one_layer(mut targets: Targets, layer: u32) -> Targets {
    for target in targets.colors.iter_mut().chain([&mut targets.depth_stencil]).filter(|target| target.layered) {
        (target.first_layer, target.layered) = (target.first_layer + layer, false);
    }
    Targets { layers: 1, ..targets }
}
