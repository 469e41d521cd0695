//! The compatibility profile's pixel transfer: scale, bias and look-up tables (its §8.4.3 and §8.4.5).

use super::layout::{Channel, TexelLayout};
use crate::{Result, gl, gl_enum, gl_error, require};
use smallvec::{SmallVec, smallvec};

gl_enum! {
    /// One of the tables of `glPixelMap`.
    pub enum PixelMap {
        IndexToIndex = PIXEL_MAP_I_TO_I,
        StencilToStencil = PIXEL_MAP_S_TO_S,
        IndexToRed = PIXEL_MAP_I_TO_R,
        IndexToGreen = PIXEL_MAP_I_TO_G,
        IndexToBlue = PIXEL_MAP_I_TO_B,
        IndexToAlpha = PIXEL_MAP_I_TO_A,
        RedToRed = PIXEL_MAP_R_TO_R,
        GreenToGreen = PIXEL_MAP_G_TO_G,
        BlueToBlue = PIXEL_MAP_B_TO_B,
        AlphaToAlpha = PIXEL_MAP_A_TO_A,
    }
}

impl PixelMap {
    /// `GL_MAX_PIXEL_MAP_TABLE`.
    pub const MAX_SIZE: usize = 256;

    /// Whether its entries are indices, and not colour components.
    pub const fn holds_indices(self) -> bool {
        matches!(self, Self::IndexToIndex | Self::StencilToStencil)
    }
}

/// The state of `glPixelTransfer`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TransferModes {
    /// For red, green, blue, alpha and depth.
    scale: [f32; 5],
    bias: [f32; 5],
    index_shift: i32,
    index_offset: i32,
    map_color: bool,
    map_stencil: bool,
    /// Whether any of them was ever set.
    touched: bool,
}

const SCALES: [u32; 5] = [gl::RED_SCALE, gl::GREEN_SCALE, gl::BLUE_SCALE, gl::ALPHA_SCALE, gl::DEPTH_SCALE];
const BIASES: [u32; 5] = [gl::RED_BIAS, gl::GREEN_BIAS, gl::BLUE_BIAS, gl::ALPHA_BIAS, gl::DEPTH_BIAS];

/// What is done to pixels on their way in or out.
#[derive(Clone, Debug, PartialEq)]
pub struct PixelTransfer {
    /// The state of `glPixelTransfer`.
    pub modes: TransferModes,
    maps: [SmallVec<[f32; 2]>; 10],
}

impl Default for PixelTransfer {
    fn default() -> Self {
        let modes = TransferModes {
            scale: [1.0; 5],
            bias: [0.0; 5],
            index_shift: 0,
            index_offset: 0,
            map_color: false,
            map_stencil: false,
            touched: false,
        };
        Self { modes, maps: std::array::from_fn(|_| smallvec![0.0]) }
    }
}

impl PixelTransfer {
    /// `glPixelTransfer`.
    pub fn set(&mut self, name: u32, value: f32) -> Result<()> {
        let modes = &mut self.modes;
        modes.touched = true;
        match name {
            gl::MAP_COLOR => modes.map_color = value != 0.0,
            gl::MAP_STENCIL => modes.map_stencil = value != 0.0,
            gl::INDEX_SHIFT => modes.index_shift = value.round() as i32,
            gl::INDEX_OFFSET => modes.index_offset = value.round() as i32,
            _ => {
                let mut factors = SCALES.iter().zip(&mut modes.scale).chain(BIASES.iter().zip(&mut modes.bias));
                let unknown = || gl_error!(InvalidEnum, "{name:#06x} is not a pixel transfer parameter");
                *factors.find(|&(&own, _)| own == name).ok_or_else(unknown)?.1 = value;
            }
        }
        Ok(())
    }

    /// The value that `glGet` reports for a parameter, or for the size of a table.
    pub fn get(&self, name: u32) -> Option<f32> {
        let modes = &self.modes;
        Some(match name {
            gl::MAP_COLOR => modes.map_color.into(),
            gl::MAP_STENCIL => modes.map_stencil.into(),
            gl::INDEX_SHIFT => modes.index_shift as f32,
            gl::INDEX_OFFSET => modes.index_offset as f32,
            gl::PIXEL_MAP_I_TO_I_SIZE..=gl::PIXEL_MAP_A_TO_A_SIZE => {
                self.maps[(name - gl::PIXEL_MAP_I_TO_I_SIZE) as usize].len() as f32
            }
            _ => SCALES.iter().zip(modes.scale).chain(BIASES.iter().zip(modes.bias)).find(|&(&own, _)| own == name)?.1,
        })
    }

    /// `glPixelMap`.
    pub fn set_map(&mut self, map: PixelMap, values: &[f32]) -> Result<()> {
        let size = values.len();
        let fits = (1..=PixelMap::MAX_SIZE).contains(&size) && (map >= PixelMap::RedToRed || size.is_power_of_two());
        require!(fits, InvalidValue, "{map} cannot have {size} entries");
        let entry = |&value: &f32| if map.holds_indices() { value } else { value.clamp(0.0, 1.0) };
        self.maps[map.index()] = values.iter().map(entry).collect();
        Ok(())
    }

    /// `glGetPixelMap`.
    pub fn map(&self, map: PixelMap) -> &[f32] {
        &self.maps[map.index()]
    }

    /// Whether it changes pixels of this layout.
    #[inline]
    pub fn affects(&self, layout: &TexelLayout) -> bool {
        let modes = &self.modes;
        if !modes.touched {
            return layout.fields()[0].channel == Channel::Index;
        }
        let scales = |at: usize| (modes.scale[at], modes.bias[at]) != (1.0, 0.0);
        layout.fields().iter().any(|field| match field.channel {
            Channel::Index => true,
            Channel::Depth => scales(4),
            Channel::Stencil => modes.map_stencil || (modes.index_shift, modes.index_offset) != (0, 0),
            _ => modes.map_color || (0..4).any(scales),
        })
    }

    pub(super) fn apply(&self, layout: &TexelLayout, texel: &mut [f64; 4]) {
        let modes = &self.modes;
        let scaled = |value: f64, at: usize| value * f64::from(modes.scale[at]) + f64::from(modes.bias[at]);
        let shifted = |index: f64| index * 2f64.powi(modes.index_shift) + f64::from(modes.index_offset);
        let look_up = |map: usize, index: f64| f64::from(self.maps[map][index as i64 as usize % self.maps[map].len()]);
        if layout.has(Channel::Index) {
            let index = shifted(texel[0]);
            *texel = std::array::from_fn(|at| look_up(PixelMap::IndexToRed.index() + at, index));
        } else if layout.has(Channel::Depth) || layout.has(Channel::Stencil) {
            let stencil = shifted(texel[1]);
            texel[0] = scaled(texel[0], 4);
            texel[1] = if modes.map_stencil { look_up(PixelMap::StencilToStencil.index(), stencil) } else { stencil };
        } else {
            for (at, value) in texel.iter_mut().enumerate() {
                *value = scaled(*value, at);
                if modes.map_color {
                    let map = PixelMap::RedToRed.index() + at;
                    *value = look_up(map, (value.clamp(0.0, 1.0) * (self.maps[map].len() - 1) as f64).round());
                }
            }
        }
    }
}
