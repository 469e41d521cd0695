//! A voxel world with shadows and a compute pass, drawn as Minecraft's Sodium and Iris draw.
//!
//! Chunk meshes go through a persistently mapped staging buffer into one arena, and each pass over them is one
//! multi-draw with base vertices. A shadow pass is followed by a pass into two colour targets, a compute pass that
//! lights those through images, and a blit to the window.
#![forbid(unsafe_code)]

mod arena;
mod world;

use anyhow::Result;
use arena::Arena;
use glam::{Mat4, Vec3, vec3};
use mgl_core::prelude::*;

const SHADOW_SIZE: u32 = 1024;
const SUN: Vec3 = vec3(-0.6, 0.64, 0.48);

/// A framebuffer and its textures.
struct Targets {
    framebuffer: Framebuffer,
    textures: Vec<Texture>,
    size: [u32; 2],
}

impl Targets {
    fn new(gl: &mut dyn Gl, size: [u32; 2], images: &[(Attachment, InternalFormat)]) -> Result<Self> {
        let framebuffer = gl.create_framebuffer();
        let mut textures = Vec::new();
        for &(attachment, format) in images {
            let texture = gl.create_texture(TextureTarget::D2);
            gl.texture_storage(texture.into(), 1, format, Extent::d2(size[0], size[1]))?;
            gl.framebuffer_texture(framebuffer.into(), attachment, Some(texture), 0, TexturePart::Whole)?;
            textures.push(texture);
        }
        Ok(Self { framebuffer, textures, size })
    }

    /// Albedo, light, the finished picture, and depth.
    fn for_window(gl: &mut dyn Gl, size: [u32; 2]) -> Result<Self> {
        let color = |index| (Attachment::Color(index), InternalFormat::Rgba8);
        let targets =
            Self::new(gl, size, &[color(0), color(1), color(2), (Attachment::Depth, InternalFormat::Depth24)])?;
        gl.draw_buffers(targets.framebuffer.into(), &[0, 1].map(ColorBuffer::Attachment))?;
        gl.read_buffer(targets.framebuffer.into(), ColorBuffer::Attachment(2))?;
        Ok(targets)
    }

    fn delete(&self, gl: &mut dyn Gl) {
        gl.delete_framebuffer(self.framebuffer);
        self.textures.iter().for_each(|&texture| gl.delete_texture(texture));
    }

    fn begin(&self, gl: &mut dyn Gl, program: Program) -> Result<()> {
        gl.bind_framebuffer(FramebufferTarget::Draw, Some(self.framebuffer))?;
        gl.viewport(0, 0, self.size[0], self.size[1])?;
        gl.clear(BufferMask::COLOR | BufferMask::DEPTH)?;
        Ok(gl.use_program(Some(program))?)
    }
}

struct Voxels {
    arena: Arena,
    blocks: Texture,
    shadow: Targets,
    screen: Targets,
    shadow_program: Program,
    terrain_program: Program,
    composite_program: Program,
}

fn block_textures(gl: &mut dyn Gl) -> Result<Texture> {
    let (texture, extent) =
        (gl.create_texture(TextureTarget::D2Array), Extent::d3(16, 16, world::MATERIALS.len() as u32));
    gl.texture_storage(texture.into(), 5, InternalFormat::Rgba8, extent)?;
    gl.texture_sub_image(texture.into(), 0, extent.into(), Pixels::rgba8(world::texels().as_flattened()))?;
    gl.generate_mipmap(texture.into())?;
    gl.texture_parameter(texture.into(), SamplerParameter::MagFilter(Filter::Nearest).into())?;
    Ok(texture)
}

impl mgl_examples::Scene for Voxels {
    fn new(gl: &mut dyn Gl) -> Result<Self> {
        let terrain = (ShaderStage::Vertex, include_str!("terrain.vert"));
        let shadow = Targets::new(gl, [SHADOW_SIZE; 2], &[(Attachment::Depth, InternalFormat::Depth24)])?;
        for parameter in
            [SamplerParameter::CompareMode(CompareMode::RefToTexture), SamplerParameter::MinFilter(MinFilter::Linear)]
        {
            gl.texture_parameter(shadow.textures[0].into(), parameter.into())?;
        }
        gl.enable(Capability::DepthTest)?;
        gl.enable(Capability::CullFace)?;
        Ok(Self {
            arena: Arena::new(gl, world::chunk_meshes())?,
            blocks: block_textures(gl)?,
            shadow,
            screen: Targets::for_window(gl, mgl_examples::SIZE)?,
            shadow_program: gl.build_program(&[terrain, (ShaderStage::Fragment, "#version 460\nvoid main() {}")])?,
            terrain_program: gl.build_program(&[terrain, (ShaderStage::Fragment, include_str!("terrain.frag"))])?,
            composite_program: gl.build_program(&[(ShaderStage::Compute, include_str!("composite.comp"))])?,
        })
    }

    fn draw(&mut self, gl: &mut dyn Gl, size: [u32; 2], seconds: f32) -> Result<()> {
        if self.screen.size != size {
            std::mem::replace(&mut self.screen, Targets::for_window(gl, size)?).delete(gl);
        }
        let (half, angle) = (world::WIDTH as f32 / 2.0, 0.1 * seconds + 0.6);
        let centre = vec3(half, 8.0, half);
        let eye = centre + vec3(angle.cos(), 0.55, angle.sin()) * 1.45 * half;
        let camera = Mat4::perspective_rh_gl(0.9, size[0] as f32 / size[1] as f32, 1.0, 6.0 * half)
            * Mat4::look_at_rh(eye, centre, Vec3::Y);
        let reach = 1.5 * half;
        let sun = Mat4::orthographic_rh_gl(-reach, reach, -reach, reach, -reach, reach)
            * Mat4::look_to_rh(centre, -SUN, Vec3::Y);

        self.shadow.begin(gl, self.shadow_program)?;
        gl.uniform(UniformLocation(0), (&sun.to_cols_array_2d()).into())?;
        self.arena.draw(gl)?;

        self.screen.begin(gl, self.terrain_program)?;
        gl.uniform(UniformLocation(0), (&camera.to_cols_array_2d()).into())?;
        gl.uniform(UniformLocation(1), (&sun.to_cols_array_2d()).into())?;
        gl.uniform(UniformLocation(2), (&SUN.to_array()).into())?;
        gl.bind_textures(0, &[Some(self.blocks), Some(self.shadow.textures[0])])?;
        self.arena.draw(gl)?;

        gl.use_program(Some(self.composite_program))?;
        gl.bind_image_textures(0, &[0, 1, 2].map(|index| Some(self.screen.textures[index])))?;
        gl.dispatch_compute(size[0].div_ceil(8), size[1].div_ceil(8), 1)?;
        gl.memory_barrier(Barriers::FRAMEBUFFER)?;
        let all = [0, 0, size[0] as i32, size[1] as i32];
        Ok(gl.blit_framebuffer(
            self.screen.framebuffer.into(),
            FramebufferRef::DEFAULT,
            all,
            all,
            BufferMask::COLOR,
            Filter::Nearest,
        )?)
    }
}

fn main() -> Result<()> {
    mgl_examples::run::<Voxels>()
}
