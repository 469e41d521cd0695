//! Pixels in the application's memory, and their conversion to and from a device's texels (GL 4.6 §8.4, §18.2).
//!
//! Client pixels and device texels are both described as a [`TexelLayout`], so one [`Conversion`] serves every pair.

mod client;
mod convert;
mod device;
mod image;
mod kernels;
mod layout;
mod number;
mod store;
mod transfer;

pub use client::*;
pub use convert::*;
pub use device::*;
pub use image::*;
pub use layout::TexelLayout;
pub use store::*;
pub use transfer::*;
