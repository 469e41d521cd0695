//! The Mandelbrot set from a compute shader, with no window and no framebuffer.
#![forbid(unsafe_code)]

use anyhow::Result;
use clap::Parser;
use mgl_core::Version;
use mgl_core::prelude::*;
use mgl_examples::{Options, SIZE, save_pixels};

const MANDELBROT: &str = "#version 430
layout(local_size_x = 8, local_size_y = 8) in;
layout(std430, binding = 0) buffer Picture { uint inside; uint pixels[]; };
void main() {
    uvec2 size = gl_NumWorkGroups.xy * gl_WorkGroupSize.xy, pixel = gl_GlobalInvocationID.xy;
    vec2 c = (vec2(pixel) - 0.5 * vec2(size)) / 160.0 - vec2(0.5, 0.0), z = c;
    int steps = 0;
    for (; steps < 32 && dot(z, z) < 4.0; steps++) z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
    if (steps == 32) atomicAdd(inside, 1u);
    float glow = float(steps % 32) / 32.0;
    pixels[pixel.y * size.x + pixel.x] = packUnorm4x8(vec4(glow * glow, glow, sqrt(glow), 1.0));
}";

fn main() -> Result<()> {
    mgl_examples::show_log();
    let options = Options::parse();
    let mut gl = Context::builder().version(Version::new(4, 3)).build()?;
    let program = gl.build_program(&[(ShaderStage::Compute, MANDELBROT)])?;
    gl.use_program(Some(program))?;

    let mut words = vec![0u32; 1 + (SIZE[0] * SIZE[1]) as usize];
    let picture = gl.create_buffer();
    gl.buffer_storage(picture, bytemuck::cast_slice(&words), StorageFlags::MAP_READ)?;
    gl.bind_buffer_base(IndexedTarget::ShaderStorage, 0, Some(picture))?;
    gl.dispatch_compute(SIZE[0] / 8, SIZE[1] / 8, 1)?;
    gl.memory_barrier(Barriers::BUFFER_UPDATE)?;
    gl.map_buffer(picture, Access::ReadOnly)?.read(0, bytemuck::cast_slice_mut(&mut words))?;

    println!("The set's area is about {:.2}.", f64::from(words[0]) / (160.0 * 160.0));
    options.png.map_or(Ok(()), |path| save_pixels(bytemuck::cast_slice(&words[1..]), SIZE, &path))
}
