//! The locations, values and bindings of uniforms.

use super::*;

#[test]
fn array_elements_are_named_by_their_indices() {
    on_both(|gl| {
        let program = use_compute(gl, "uniform int scalar, a[3], b[3][2];", "r[0] = scalar + a[two] + b[two][one];")?;
        let mut location = |name| gl.get_uniform_location(program, name).unwrap().map(|location| location.0);
        let first = location("a").unwrap();
        assert_eq!([location("a[0]"), location("a[2]")], [Some(first), Some(first + 2)]);
        assert_eq!(location("b[2][1]"), location("b[2]").map(|inner| inner + 1));
        assert_eq!(["scalar[0]", "a[]", "a[3]", "a[-1]", "a[ 1]", "b[3][0]"].map(&mut location), [None; 6]);
        set(gl, program, "a[1]", UniformValue::vectors(1, [5, 20].as_slice()))?;
        set(gl, program, "b[2][1]", &300)?;
        assert_dispatch(gl, &[320])
    });
}

#[test]
fn the_last_uniform_location_can_be_declared() {
    on_both(|gl| {
        let count = gl.get(gl::MAX_UNIFORM_LOCATIONS)?.integer() as i32;
        assert!(count >= 4096);
        let declaration = |location| format!("layout(location = {location}) uniform int last;");
        use_compute(gl, &declaration(count - 1), "r[0] = last;")?;
        gl.uniform((count - 1).into(), (&7).into())?;
        assert_dispatch(gl, &[7])?;
        assert!(use_compute(gl, &declaration(count), "r[0] = last;").is_err());
        Ok(())
    });
}

#[test]
fn a_new_binding_or_unit_holds_from_the_next_dispatch() {
    with_and_without(INDEXING, |gl| {
        bind_resources(gl)?;
        let declarations = "buffer Stored { int stored; }; layout(r32i, binding = 1) uniform iimage2D image;
            layout(binding = 2) uniform Fixed { int block; }; uniform isampler2D sampler;";
        let body = "r[0] = stored; r[1] = imageLoad(image, ivec2(0)).x; r[2] = block;
            r[3] = texelFetch(sampler, ivec2(0), 0).x;";
        let program = use_compute(gl, declarations, body)?;
        assert_eq!(
            properties(gl, program, ProgramInterface::UniformBlock, "Fixed", &[ResourceProperty::BufferBinding])?,
            [2]
        );
        assert_dispatch(gl, &[0, 110, 220, 300])?;

        let stored = gl.get_program_resource_index(program, ProgramInterface::ShaderStorageBlock, "Stored")?.unwrap();
        gl.shader_storage_block_binding(program, stored, 2)?;
        gl.uniform_block_binding(program, 0, 1)?;
        set(gl, program, "image", &2)?;
        set(gl, program, "sampler", &1)?;
        assert_dispatch(gl, &[20, 120, 210, 310])
    });
}

#[test]
fn each_draw_sees_the_last_of_thousands_of_writes_changed_or_not() {
    with_and_without(&["CONSTANTS_BLOCK"], |gl| {
        let program = use_shaders(gl, COVER, UNIFORM_COLOR)?;
        let location = gl.get_uniform_location(program, "color")?.unwrap();
        let shades = [1u8, 1, 2, 1, 3, 3, 3, 4];
        for (x, shade) in (0..).zip(shades) {
            for _ in 0..500 {
                gl.uniform(location, (&[f32::from(shade) / 255.0; 4]).into())?;
            }
            gl.viewport(x, 0, 1, 1)?;
            gl.draw_arrays(Primitive::Triangles, 0..3)?;
        }
        (0..).zip(shades).try_for_each(|(x, shade)| pixel(gl, x, 0).map(|color| assert_eq!(color, [shade; 4])))
    });
}

#[test]
fn doubles_keep_all_their_bits_in_uniforms_blocks_and_attributes() {
    with_and_without(&["FLOAT64"], |gl| {
        let (third, block) = (1.0f64 / 3.0, [0.0, 0.0, 0.0, 0.0, 0.1, 0.2, 0.3, 0.0f64]);
        let vertex = COVER.replace("330", "460").replace(
            "void main() {",
            "layout(location = 0) in dvec3 given; flat out double passed; void main() { passed = given.z;",
        );
        let declarations =
            "flat in double passed; uniform dmat2 matrix; layout(std140) uniform Block { float gap; dvec3 member; };";
        let color = "vec4(matrix[1][0] == 1.0lf / 3.0lf, member.z == 0.3lf, passed == 0.7lf, passed != double(0.7))";
        let program = use_shaders(gl, &vertex, &coloring(declarations, color))?;
        set(gl, program, "matrix", &[[0.0, 0.0], [third, 0.0]])?;
        let location = gl.get_uniform_location(program, "matrix")?.unwrap();
        assert_eq!(gl.get_uniform(program, location)?.to_f64s(), [0.0, 0.0, third, 0.0]);
        let buffer = buffer_of(gl, &block)?;
        gl.bind_buffer_base(IndexedTarget::Uniform, 0, Some(buffer))?;
        attribute(gl, 0, AttribFormat::new(3, AttribType::F64, AttribKind::Double)?, &[[0.0, 0.0, 0.7f64]; 3])?;
        assert_eq!(drawn(gl)?, [255; 4]);
        Ok(())
    });
}

#[test]
fn the_number_of_samples_follows_the_draw_framebuffer() {
    on_both(|gl| {
        use_shaders(gl, COVER, &coloring("", "vec4(gl_NumSamples) / 255.0"))?;
        assert_eq!(drawn(gl)?, [1; 4]);
        let (framebuffer, renderbuffer) = (gl.create_framebuffer(), gl.create_renderbuffer());
        gl.renderbuffer_storage(renderbuffer.into(), 4, InternalFormat::Rgba8, SIZE, SIZE)?;
        gl.framebuffer_renderbuffer(framebuffer.into(), Attachment::Color(0), Some(renderbuffer))?;
        gl.bind_framebuffer(FramebufferTarget::Draw, Some(framebuffer))?;
        let samples = gl.get(gl::SAMPLES)?.integer() as u8;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        let whole = [0, 0, SIZE as i32, SIZE as i32];
        gl.blit_framebuffer(
            framebuffer.into(),
            FramebufferRef::DEFAULT,
            whole,
            whole,
            BufferMask::COLOR,
            Filter::Nearest,
        )?;
        assert_eq!(pixel(gl, 0, 0)?, [samples; 4]);
        Ok(())
    });
}
