//! Contexts on several threads that use one texture without taking turns. What they see is undefined, but is never
//! another texture's texels, and nothing breaks for good.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::*;

const ROUNDS: u32 = 60;

/// Gives a texture one size and format after another, in green, between red textures that come and go.
fn churn(gl: &mut Context, texture: Texture) -> Result<()> {
    gl.bind_texture(TextureTarget::D2, Some(texture))?;
    for round in 0..ROUNDS {
        let extent = Extent::d2(1 + round % 4, 2);
        let format = if round % 3 == 0 { InternalFormat::Rgb8 } else { InternalFormat::Rgba8 };
        gl.tex_image(TextureTarget::D2.into(), 0, format, extent, 0, Pixels::rgba8([GREEN; 8].as_flattened()))?;
        gl.generate_mipmap(texture.into())?;
        let other = filled(gl, InternalFormat::Rgba8, 2, &[RED; 4])?;
        gl.flush()?;
        gl.delete_texture(other);
    }
    gl.finish()
}

#[test]
fn a_texture_is_sampled_while_another_thread_redefines_it_and_outlives_its_deletion() {
    harness::on_both(|gl| {
        let (texture, group, done) = (gl.create_texture(TextureTarget::D2), gl.share_group(), AtomicBool::new(false));
        nearest(gl, texture)?;
        assert_eq!(shade(gl, "uniform sampler2D image;", "texture(image, vec2(0.5))")?, BLACK);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let other = &mut Context::builder().share(&group).build().unwrap();
                let churned = churn(other, texture);
                other.delete_texture(texture);
                done.store(true, Relaxed);
                churned.unwrap();
            });
            while !done.load(Relaxed) {
                // The storage can go between a draw's preparation and its submission, which the backend then refuses.
                if let Err(error) = gl.draw_arrays(Primitive::Triangles, 0..3) {
                    assert_eq!(error.code(), ErrorCode::InvalidOperation, "{error}");
                }
                assert_eq!(pixel(gl, 0, 0)?[0], 0);
            }
            Result::<()>::Ok(())
        })?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        assert_eq!((pixel(gl, 0, 0)?, gl.is_texture(texture)), (GREEN, false));
        Ok(())
    });
}
