//! Compiling and linking: what a link sees, when it ends, and what is used meanwhile.

use super::*;

const SOLID_GREEN: &str = "#version 330\nout vec4 result; void main() { result = vec4(0, 1, 0, 1); }";
const SOLID_RED: &str = "#version 330\nout vec4 result; void main() { result = vec4(1, 0, 0, 1); }";

/// A fragment shader that takes a while to translate, and writes the uniform `color`.
fn lengthy() -> String {
    let steps = "sum = sum * scale + vec4(0.0);\n".repeat(300);
    format!(
        "#version 330\nuniform vec4 color = vec4(1, 0, 0, 1); uniform float scale = 1.0; out vec4 result;
        void main() {{ vec4 sum = color; {steps} result = sum; }}"
    )
}

fn attached(gl: &mut Context, program: Program, stage: u32) -> Result<Shader> {
    let shaders = gl.get_attached_shaders(program)?;
    Ok(shaders.into_iter().find(|&shader| gl.get_shader(shader, gl::SHADER_TYPE) == Ok(stage.into())).unwrap())
}

#[test]
fn queries_and_draws_wait_for_links_that_are_still_running() {
    on_both(|gl| {
        let programs =
            (0..6).map(|index| covering(gl, &format!("{}// {index}", lengthy()))).collect::<Result<Vec<_>>>()?;
        programs.iter().try_for_each(|&program| gl.link_program(program))?;
        assert_eq!(gl.get_program(programs[5], gl::ACTIVE_UNIFORMS)?.integer(), 2);
        gl.use_program(Some(programs[4]))?;
        assert_eq!(drawn(gl)?, RED);
        Ok(())
    });
}

#[test]
fn polling_sees_a_link_complete_and_a_new_state_still_draws() {
    on_both(|gl| {
        let program = covering(gl, &lengthy())?;
        gl.link_program(program)?;
        wait_for_link(gl, program)?;
        gl.use_program(Some(program))?;
        gl.clip_control(Origin::UpperLeft, ClipDepth::ZeroToOne);
        assert_eq!(drawn(gl)?, RED);
        Ok(())
    });
}

#[test]
fn without_compiler_threads_a_link_is_complete_at_once() {
    on_both(|gl| {
        gl.max_shader_compiler_threads(0);
        assert_eq!(gl.get(gl::MAX_SHADER_COMPILER_THREADS_KHR)?.integer(), 0);
        let shader = shader_of(gl, ShaderStage::Fragment, lengthy())?;
        assert_eq!(gl.get_shader(shader, gl::COMPLETION_STATUS_KHR)?.integer(), 1);
        let program = covering(gl, &lengthy())?;
        gl.link_program(program)?;
        assert_eq!(gl.get_program(program, gl::COMPLETION_STATUS_KHR)?.integer(), 1);
        Ok(())
    });
}

#[test]
fn changes_after_a_link_starts_do_not_reach_it() {
    on_both(|gl| {
        let vertex =
            COVER.replace("void main() {", "in float unused; out float passed; void main() { passed = unused;");
        let program = unlinked(gl, &[(ShaderStage::Vertex, &vertex), (ShaderStage::Fragment, &lengthy())])?;
        gl.bind_attrib_location(program, 3, "unused")?;
        gl.transform_feedback_varyings(program, &["passed"], FeedbackMode::Interleaved)?;
        gl.link_program(program)?;

        let fragment = attached(gl, program, gl::FRAGMENT_SHADER)?;
        gl.shader_source(fragment, SOLID_GREEN.as_bytes())?;
        gl.compile_shader(fragment)?;
        gl.detach_shader(program, fragment)?;
        let broken = shader_of(gl, ShaderStage::Geometry, "nonsense")?;
        gl.attach_shader(program, broken)?;
        gl.bind_attrib_location(program, 5, "unused")?;
        gl.bind_frag_data_location_indexed(program, 2, 0, "result")?;
        gl.transform_feedback_varyings(program, &["missing"], FeedbackMode::Separate)?;
        gl.program_parameter(program, ProgramParameter::Separable, true)?;

        assert_eq!(gl.get_attrib_location(program, "unused")?, Some(3));
        assert_eq!(gl.get_frag_data_location(program, "result")?, Some(0));
        assert_eq!(gl.get_transform_feedback_varying(program, 0)?.name, "passed");
        gl.use_program(Some(program))?;
        assert_eq!(drawn(gl)?, RED);
        Ok(())
    });
}

#[test]
fn a_running_link_gives_way_to_a_relink_a_binary_or_a_deletion() {
    on_both(|gl| {
        let green = use_shaders(gl, COVER, SOLID_GREEN)?;
        let binary = gl.get_program_binary(green)?;
        let [relinked, loaded, deleted] = [(); 3].map(|()| covering(gl, &lengthy()).unwrap());
        [relinked, loaded, deleted].into_iter().try_for_each(|program| gl.link_program(program))?;
        gl.delete_program(deleted)?;
        gl.program_binary(loaded, &binary)?;
        let fragment = attached(gl, relinked, gl::FRAGMENT_SHADER)?;
        gl.shader_source(fragment, SOLID_GREEN.as_bytes())?;
        gl.compile_shader(fragment)?;
        gl.link_program(relinked)?;
        for program in [relinked, loaded] {
            gl.use_program(Some(program))?;
            assert_eq!(drawn(gl)?, GREEN);
        }
        assert!(!gl.is_program(deleted));
        Ok(())
    });
}

#[test]
fn a_uniform_set_straight_after_a_link_wins_over_its_initializer() {
    on_both(|gl| {
        let program = covering(
            gl,
            &lengthy().replace("330", "430").replace("uniform vec4", "layout(location = 9) uniform vec4"),
        )?;
        gl.link_program(program)?;
        for blue in (0..1000).rev() {
            gl.program_uniform(program, 9.into(), (&[0.0, 1.0, blue as f32, 1.0]).into())?;
        }
        gl.use_program(Some(program))?;
        assert_eq!(drawn(gl)?, GREEN);
        Ok(())
    });
}

#[test]
fn a_failed_relink_leaves_the_old_executable_in_use_and_a_good_one_replaces_it() {
    on_both(|gl| {
        let program = covering(gl, SOLID_GREEN)?;
        link_and_use(gl, program)?;
        let fragment = attached(gl, program, gl::FRAGMENT_SHADER)?;
        for (source, links, color) in
            [("void missing(); void main() { missing(); }", false, GREEN), (SOLID_RED, true, RED)]
        {
            gl.shader_source(fragment, source.as_bytes())?;
            gl.compile_shader(fragment)?;
            assert_eq!(drawn(gl)?, GREEN);
            gl.link_program(program)?;
            assert_eq!((drawn(gl)?, is_linked(gl, program)?), (color, links));
        }
        Ok(())
    });
}

#[test]
fn a_program_that_never_linked_answers_every_query() {
    on_both(|gl| {
        let program = covering(gl, SOLID_GREEN)?;
        let zeros = [
            gl::LINK_STATUS,
            gl::VALIDATE_STATUS,
            gl::INFO_LOG_LENGTH,
            gl::ACTIVE_UNIFORMS,
            gl::ACTIVE_UNIFORM_MAX_LENGTH,
            gl::ACTIVE_ATTRIBUTES,
            gl::ACTIVE_UNIFORM_BLOCKS,
            gl::ACTIVE_ATOMIC_COUNTER_BUFFERS,
            gl::TRANSFORM_FEEDBACK_VARYINGS,
            gl::PROGRAM_BINARY_LENGTH,
        ];
        for name in zeros {
            assert_eq!(gl.get_program(program, name)?.integer(), 0, "{name:#x}");
        }
        assert_eq!(gl.get_program(program, gl::TRANSFORM_FEEDBACK_BUFFER_MODE)?, gl::INTERLEAVED_ATTRIBS.into());
        assert!(names(gl, program, ProgramInterface::ProgramOutput)?.is_empty());
        assert_eq!(gl.get_program_resource_index(program, ProgramInterface::ProgramOutput, "result")?, None);
        assert_eq!(error_of(gl.get_active_uniform(program, 0)), ErrorCode::InvalidValue);
        let needing_a_link = [
            error_of(gl.get_uniform_location(program, "color")),
            error_of(gl.get_attrib_location(program, "corner")),
            error_of(gl.get_frag_data_location(program, "result")),
            error_of(gl.get_uniform(program, 0.into())),
            error_of(gl.get_program(program, gl::GEOMETRY_VERTICES_OUT)),
            error_of(gl.get_program(program, gl::COMPUTE_WORK_GROUP_SIZE)),
            error_of(gl.get_program_binary(program)),
            error_of(gl.use_program(Some(program))),
        ];
        assert_eq!(needing_a_link, [ErrorCode::InvalidOperation; 8]);
        Ok(())
    });
}

#[test]
fn a_name_that_is_used_again_never_draws_with_its_former_program() {
    on_both(|gl| {
        for round in 0..6u8 {
            let program = use_shaders(gl, COVER, &coloring("", &format!("vec4({round}.0 / 255.0)")))?;
            assert_eq!(drawn(gl)?, [round; 4]);
            gl.use_program(None)?;
            gl.delete_program(program)?;
        }
        Ok(())
    });
}

#[test]
fn a_shader_program_has_its_compile_log() {
    on_both(|gl| {
        let failed =
            gl.create_shader_program(ShaderStage::Fragment, b"#version 330\nvoid main() {\n  nothing = 1;\n}")?;
        assert!(!is_linked(gl, failed)?);
        assert!(gl.get_program_info_log(failed)?.contains("0:3(3): error: `nothing` is not declared"));
        let warned = gl.create_shader_program(ShaderStage::Fragment, b"#version 330\nfloat filter; void main() {}")?;
        assert!(is_linked(gl, warned)?);
        assert!(gl.get_program_info_log(warned)?.contains("warning: `filter` is a reserved word"));
        Ok(())
    });
}

#[test]
fn shaders_draw_as_people_save_them() {
    let (version, rest) = SOLID_GREEN.split_once('\n').unwrap();
    let separators: [(&[u8], &[u8]); 4] = [
        (b"\xEF\xBB\xBF", b"\n"),
        (b"", b"\r\n// caf\xE9\r\n"),
        (b"/* \xD6\xD0\xCE\xC4 */\r", b"\r// comment\r"),
        (b"", b"\n// \xD6\xD0\x95\x5C\n"),
    ];
    on_both(|gl| {
        for (start, line_end) in separators {
            let source = [start, version.as_bytes(), line_end, rest.as_bytes()].concat();
            let (program, shader) =
                (unlinked(gl, &[(ShaderStage::Vertex, COVER)])?, shader_of(gl, ShaderStage::Fragment, &source)?);
            gl.attach_shader(program, shader)?;
            link_and_use(gl, program)?;
            assert_eq!((drawn(gl)?, gl.get_shader_source(shader)?), (GREEN, source));
        }
        Ok(())
    });
}

#[test]
fn shared_contexts_link_use_and_delete_the_same_programs_at_once() {
    for backend in BACKENDS {
        run(builder(&config(backend)), |gl| {
            let programs = (0..8).map(|_| covering(gl, SOLID_GREEN)).collect::<Result<Vec<_>>>()?;
            let work = |share, deletes: bool| {
                run(builder(&config(backend)).share(share), |gl| {
                    // The other thread may have deleted it, which is only an error.
                    for &program in &programs {
                        if gl.link_program(program).and_then(|()| gl.use_program(Some(program))).is_ok() {
                            assert_eq!(drawn(gl)?, GREEN);
                        }
                        let _ = deletes.then(|| gl.delete_program(program));
                    }
                    Ok(())
                })
            };
            let share = &gl.share_group().clone();
            std::thread::scope(|scope| {
                [true, false, true].map(|deletes| drop(scope.spawn(move || work(share, deletes))))
            });
            assert!(programs.iter().all(|&program| !gl.is_program(program)));
            Ok(())
        });
    }
}

#[test]
fn links_go_on_after_the_thread_that_started_them_has_ended() {
    on_both(|gl| {
        let programs = (0..4).map(|index| covering(gl, &format!("{}// {index}", lengthy())));
        let programs = programs.collect::<Result<Vec<_>>>()?;
        gl.release_thread()?;
        let link = || programs.iter().try_for_each(|&program| gl.link_program(program)).and(gl.release_thread());
        std::thread::scope(|scope| scope.spawn(link).join().unwrap())?;
        programs.iter().try_for_each(|&program| wait_for_link(gl, program))?;
        gl.use_program(Some(programs[3]))?;
        assert_eq!(drawn(gl)?, RED);
        Ok(())
    });
}
