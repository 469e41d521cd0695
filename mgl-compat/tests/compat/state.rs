use super::*;

#[test]
fn a_pop_restores_only_its_groups() {
    check(|gl| {
        gl.push_attrib(AttributeGroups::ENABLE | AttributeGroups::CURRENT)?;
        gl.set_switch(Switch::Fog, true)?;
        gl.core()?.enable(Capability::Blend)?;
        gl.fog(FogParameter::Start, &[3.0])?;
        color(gl, RED)?;
        gl.pop_attrib()?;
        for (name, expected) in [(gl::FOG, 0.0), (gl::BLEND, 0.0), (gl::FOG_START, 3.0)] {
            assert_eq!(gl.get(name)?.to_f32s(), [expected], "{name:#x}");
        }
        assert_eq!(code(gl.pop_attrib()), Some(ErrorCode::StackUnderflow));
        column(gl, 0)?;
        expect_columns(gl, &[[1.0; 4]])
    });
}

#[test]
fn queries_clamp_colours_while_fragments_are_clamped() {
    check(|gl| {
        gl.fog(FogParameter::Color, &[2.0, -1.0, 0.0, 1.0])?;
        assert_eq!(gl.get(gl::FOG_COLOR)?.to_f32s(), RED);
        gl.core()?.clamp_color(ClampTarget::Fragment, ClampMode::Never)?;
        assert_eq!(gl.get(gl::FOG_COLOR)?.to_f32s()[..2], [2.0, -1.0]);
        Ok(())
    });
}

#[test]
fn selection_reports_the_names_of_what_is_visible() {
    check(|gl| {
        gl.select_buffer(16, 0)?;
        gl.render_mode(RenderMode::Select)?;
        gl.push_name(0)?;
        for at in [1, 9, 2] {
            gl.load_name(at.into())?;
            column(gl, at)?;
        }
        let report = gl.render_mode(RenderMode::Render)?;
        let middle = 1 << 31;
        assert_eq!((report.count, report.words), (Some(2), vec![1, middle, middle, 1, 1, middle, middle, 2]));
        expect_columns(gl, &[CLEAR; 3])
    });
}

#[test]
fn feedback_reports_clipped_lines_and_overflow() {
    check(|gl| {
        for (size, count) in [(5, Some(5)), (4, None)] {
            gl.feedback_buffer(size, FeedbackType::Xy, 0)?;
            gl.render_mode(RenderMode::Feedback)?;
            gl.begin(Primitive::Lines)?;
            [[8.0, 0.0], [24.0, 8.0]].into_iter().try_for_each(|at| vertex(gl, at))?;
            gl.end()?;
            let report = gl.render_mode(RenderMode::Render)?;
            assert_eq!(report.count, count);
            assert_eq!(
                bytemuck::cast_slice::<_, f32>(&report.words),
                &[gl::LINE_RESET_TOKEN as f32, 8.0, 0.0, 16.0, 4.0][..size]
            );
        }
        Ok(())
    });
}
