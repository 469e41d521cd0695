use super::*;

#[test]
fn the_device_and_the_raster_position_light_alike() {
    check(|gl| {
        switch_on(gl, &[Switch::Lighting, Switch::Light0, Switch::Normalize])?;
        gl.light(0, LightParameter::Position([0.0, 3.0, 4.0, 0.0]))?;
        gl.material(Face::Front, MaterialParameter::AmbientAndDiffuse([0.5, 0.25, 0.0, 0.5]))?;
        gl.scale([1.0, 1.0, 3.0])?;
        column(gl, 0)?;
        gl.raster_pos([4.0, 0.0, 0.0, 1.0])?;
        gl.bitmap([4, 16], [0.0; 2], [0.0; 2], [0xff; 64][..].into())?;
        expect_columns(gl, &[[0.5, 0.25, 0.0, 0.5]; 2])
    });
}

#[test]
fn a_material_may_change_inside_a_primitive() {
    check(|gl| {
        gl.set_switch(Switch::Lighting, true)?;
        gl.light_model(LightModelParameter::Ambient(CLEAR))?;
        gl.begin(Primitive::Points)?;
        for (emission, x) in [(RED, 2.5), (GREEN, 6.5)] {
            gl.material(Face::Front, MaterialParameter::Emission(emission))?;
            vertex(gl, [x, 8.5])?;
        }
        gl.end()?;
        expect_columns(gl, &[RED, GREEN])
    });
}

#[test]
fn fog_the_alpha_test_and_clip_planes_apply() {
    check(|gl| {
        gl.clip_plane(0, [-1.0, 0.0, 0.0, 8.0])?;
        gl.core()?.enable(Capability::ClipDistance0)?;
        gl.core()?.enable(Capability::AlphaTest)?;
        gl.alpha_func(CompareFunc::Greater, 0.5)?;
        gl.set_switch(Switch::Fog, true)?;
        gl.fog(FogParameter::Mode(FogMode::Linear))?;
        gl.fog(FogParameter::End(4.0))?;
        gl.fog(FogParameter::Color(BLUE))?;
        gl.translate([0.0, 0.0, -1.0])?;
        for (at, alpha) in [(0, 1.0), (1, 0.25), (2, 1.0)] {
            color(gl, [1.0, 0.0, 0.0, alpha])?;
            column(gl, at)?;
        }
        expect_columns(gl, &[[0.75, 0.0, 0.25, 1.0], CLEAR, CLEAR])
    });
}

#[test]
fn either_stage_can_be_a_shader() {
    check(|gl| {
        gl.fog(FogParameter::Color([0.0, 0.0, 1.0, 0.0]))?;
        color(gl, RED)?;
        for (at, stage, source) in [
            (0, ShaderStage::Vertex, "void main() { gl_Position = ftransform(); gl_FrontColor = gl_Color.grba; }"),
            (1, ShaderStage::Fragment, "void main() { gl_FragColor = gl_Color + gl_Fog.color; }"),
        ] {
            use_stages(gl, &[(stage, source)])?;
            column(gl, at)?;
        }
        expect_columns(gl, &[GREEN, [1.0, 0.0, 1.0, 1.0]])
    });
}

#[test]
fn each_kind_of_light_gives_its_brightness_on_the_device_and_on_the_cpu() {
    use LightParameter::*;
    let above = Position([0.0, 0.0, 2.0, 1.0]);
    let cases: [(&[LightParameter], f32); 6] = [
        (&[Position([0.0, 4.0, 3.0, 0.0])], 0.6),
        (&[above, QuadraticAttenuation(1.0)], 0.2),
        (&[above, SpotCutoff(60.0), SpotDirection([0.0, 3.0, -4.0]), SpotExponent(2.0)], 0.64),
        (&[above, SpotCutoff(30.0), SpotDirection([0.0, 3.0, -4.0])], 0.0),
        (&[Diffuse(CLEAR), Specular([0.4; 4])], 0.4),
        (&[Position([0.0, 0.0, -1.0, 0.0]), Ambient([0.5; 4])], 0.1),
    ];
    check(|gl| {
        switch_on(gl, &[Switch::Lighting, Switch::Light3])?;
        gl.light_model(LightModelParameter::Ambient(CLEAR))?;
        gl.material(Face::Front, MaterialParameter::Diffuse(WHITE))?;
        gl.material(Face::Front, MaterialParameter::Specular(WHITE))?;
        gl.translate([2.5, 8.5, 0.0])?;
        for (parameters, brightness) in cases {
            gl.push_attrib(AttributeGroups::LIGHTING)?;
            [Diffuse(WHITE)].iter().chain(parameters).try_for_each(|&parameter| gl.light(3, parameter))?;
            let expected = [brightness, brightness, brightness, 1.0];
            let point = |gl: &mut CompatContext| primitive(gl, Primitive::Points, &[[0.0; 2]]);
            point(gl)?;
            expect_columns(gl, &[expected])?;
            assert_eq!(feedback(gl, FeedbackType::XyzColor, point)?[4..], expected, "{parameters:?}");
            gl.pop_attrib()?;
        }
        Ok(())
    });
}

#[test]
fn a_back_face_has_its_own_material_and_a_material_may_follow_the_colour() {
    check(|gl| {
        gl.light_model(LightModelParameter::Ambient(CLEAR))?;
        gl.light_model(LightModelParameter::TwoSide(true))?;
        gl.material(Face::Back, MaterialParameter::Emission(BLUE))?;
        gl.color_material(Face::Front, MaterialColor::Emission)?;
        switch_on(gl, &[Switch::Lighting, Switch::ColorMaterial])?;
        color(gl, GREEN)?;
        column(gl, 0)?;
        gl.rect([8.0, 0.0], [4.0, 16.0])?;
        assert_eq!(gl.get_material(Face::Front, gl::EMISSION)?.to_f32s(), GREEN);
        expect_columns(gl, &[GREEN, BLUE])
    });
}

#[test]
fn fog_thickens_as_its_mode_says_after_the_secondary_colour_is_added() {
    check(|gl| {
        switch_on(gl, &[Switch::Fog, Switch::ColorSum])?;
        color(gl, RED)?;
        gl.attribute(Attribute::SECONDARY_COLOR, GREEN)?;
        gl.attribute(Attribute::FOG_COORD, [2.0; 4])?;
        let settings =
            [FogParameter::CoordSource(FogSource::Coord), FogParameter::Density(0.25), FogParameter::End(8.0)];
        settings.into_iter().try_for_each(|parameter| gl.fog(parameter))?;
        for (mode, clear) in [(FogMode::Linear, 0.75), (FogMode::Exp, 0.607), (FogMode::Exp2, 0.779)] {
            gl.fog(FogParameter::Mode(mode))?;
            column(gl, 0)?;
            expect_columns(gl, &[[clear, clear, 0.0, 1.0]])?;
        }
        Ok(())
    });
}

#[test]
fn a_shader_is_clipped_by_its_clip_vertex_or_else_by_its_position() {
    check(|gl| {
        gl.core()?.enable(Capability::ClipDistance0)?;
        for (statement, plane) in [("gl_ClipVertex = gl_Vertex;", [-1.0, 0.0, 0.0, 8.0]), ("", [-1.0, 0.0, 0.0, 0.0])] {
            let source = format!("void main() {{ gl_Position = ftransform(); gl_FrontColor = gl_Color; {statement} }}");
            use_stages(gl, &[(ShaderStage::Vertex, &source)])?;
            gl.clip_plane(0, plane)?;
            gl.clear_buffers(BufferMask::all(), false)?;
            gl.rect([0.0; 2], [16.0; 2])?;
            expect_columns(gl, &[WHITE, WHITE, CLEAR])?;
        }
        Ok(())
    });
}
