//! What a generated program tells core: slots, constants, inputs and the feedback record.

use mgl_state::program::{Dimension, ScalarType};
use mgl_transpile::*;

use crate::validate::generate_valid;
use crate::{capturing, linked, try_link};

fn generated(program: &Linked, key: &VariantKey, language: Language) -> DeviceProgram {
    generate_valid(&Stages::of(program), key, &Target::new(language))
}

#[test]
fn separable_programs_keep_their_own_uniforms_and_match_by_location() {
    let options = LinkOptions { separable: true, ..LinkOptions::default() };
    let vertex = "[vertex 410] uniform vec4 u; layout(location = 3) out vec4 a; void main() { a = gl_Position = u; }";
    let fragment =
        "[fragment 410] uniform vec4 u; layout(location = 3) in vec4 b; out vec4 c; void main() { c = b * u; }";
    let [vertex, fragment] = [vertex, fragment].map(|source| try_link(source, &options).unwrap());
    let stages = Stages([Some(&vertex), None, None, None, Some(&fragment), None]);
    let program = generate_valid(&stages, &VariantKey::default(), &Target::new(Language::Essl300));
    assert_eq!(program.constants.programs, [(ShaderStage::Vertex, 0), (ShaderStage::Fragment, 4)]);
    assert!(
        program.stages.iter().all(|(_, code)| matches!(code, Code::Essl(text) if text.contains("vec4 mgl_varying0;")))
    );
}

#[test]
fn slots_are_shared_between_stages_and_the_same_in_every_variant() {
    let program = linked(
        "[vertex 400] uniform sampler1D line; void main() { gl_Position = texelFetch(line, 0, 0); }
        [fragment 400] uniform sampler2DRect rects[2]; uniform sampler1D line; uniform int i; out vec4 c;
        void main() { c = texture(line, 0.5) + texture(rects[i], vec2(1)); }",
    );
    let describe = |key| -> Vec<_> {
        let textures = generated(&program, &key, Language::SpirV).textures;
        textures.iter().map(|slot| (slot.resource.unit, slot.resource.dimension, slot.stages.bits())).collect()
    };
    let expected = [(0, Dimension::D2, 3), (1, Dimension::D2, 2), (2, Dimension::D2, 2)];
    assert_eq!(describe(VariantKey::default()), expected);
    let textures = vec![TextureKey { slot: 2, lod_bias: true, ..TextureKey::default() }];
    assert_eq!(describe(VariantKey { textures, alpha_test: Comparison::Never, ..VariantKey::default() }), expected);
}

#[test]
fn tessellation_is_refused_where_stages_are_replayed() {
    let program = linked(
        "[vertex 400] void main() {}
        [control 400] layout(vertices = 3) out; void main() { barrier(); }
        [evaluation 400] layout(triangles) in; void main() {}",
    );
    let mut target = Target::new(Language::SpirV);
    target.staged = mgl_staged::Staged::REPLAY | mgl_staged::Staged::TESSELLATION;
    let refused = generate(&Stages::of(&program), &VariantKey::default(), &target).err().unwrap();
    assert!(refused.to_string().contains("no tessellation shaders"), "{refused}");
}

#[test]
fn the_upper_half_of_a_double_attribute_takes_a_free_location() {
    let program = linked(
        "[vertex 410] layout(location = 0) in dvec4 d; layout(location = 1) in ivec2 i;
        void main() { gl_Position = vec4(d) + i.xyxy; }",
    );
    let inputs = generated(&program, &VariantKey::default(), Language::SpirV).vertex_inputs;
    let inputs: Vec<_> =
        inputs.iter().map(|input| (input.location, input.attribute, input.scalar, input.upper_half)).collect();
    assert_eq!(
        inputs,
        [(0, 0, ScalarType::Double, false), (1, 1, ScalarType::Int, false), (2, 0, ScalarType::Double, true)]
    );
}

#[test]
fn the_essl_feedback_record_maps_its_words_around_gaps() {
    let options = capturing(&["a", "gl_SkipComponents1", "b", "gl_NextBuffer", "c"]);
    let source = "[vertex 400] out vec2 a; out int b; out float c; void main() { a = vec2(1); b = 2; c = 3.0; }";
    let key = VariantKey { flags: KeyFlags::CAPTURE, ..VariantKey::default() };
    let record = generated(&try_link(source, &options).unwrap(), &key, Language::Essl300).feedback.unwrap();
    assert_eq!(
        record.words.iter().map(|word| (word.binding, word.offset)).collect::<Vec<_>>(),
        [(0, 0), (0, 4), (0, 12), (1, 0)]
    );
}

#[test]
fn vectors_are_split_only_to_fit_the_devices_locations() {
    let program = linked(
        "[vertex 330] out vec3 v[4]; void main() { for (int i = 0; i < 4; i++) v[i] = vec3(gl_VertexID); }
        [fragment 330] in vec3 v[4]; out vec3 c; void main() { c = v[0] + v[1] + v[2] + v[3]; }",
    );
    let target = |varying_locations| Target { varying_locations, ..Target::new(Language::Essl300) };
    let (stages, key) = (Stages::of(&program), VariantKey::default());
    let locations = |limit| match &generate_valid(&stages, &key, &target(limit)).stages[0].1 {
        Code::Essl(text) => text.lines().filter(|line| line.starts_with("out ")).count(),
        Code::SpirV(_) => 0,
    };
    assert_eq!([locations(32), locations(3)], [4, 3]);
    assert!(generate(&stages, &key, &target(2)).unwrap_err().0.contains("more than the device's 2 locations"));
}

#[test]
fn masking_clears_state_that_the_program_cannot_observe() {
    let program = linked(
        "[vertex 330] void main() { gl_ClipDistance[1] = 1.0; }\n[fragment 330] out vec4 c; void main() { c = vec4(1); }",
    );
    let flags = KeyFlags::FLAT_SHADING | KeyFlags::CAPTURE | KeyFlags::PROGRAM_POINT_SIZE | KeyFlags::FLIP_Y;
    let mut key =
        VariantKey { flags, clip_distances: 0xff, extra_draw_buffers: 3, patch_vertices: 4, ..VariantKey::default() };
    key.mask(&sensitivity(&Stages::of(&program), &Target::new(Language::SpirV)));
    assert_eq!(key, VariantKey { flags: KeyFlags::FLIP_Y, clip_distances: 0b11, ..VariantKey::default() });
}

#[test]
fn separable_varyings_of_different_names_pair_by_order() {
    let options = LinkOptions { separable: true, ..LinkOptions::default() };
    let vertex = "[vertex 410] out vec4 a, b; void main() { a = vec4(3); b = vec4(7); }";
    let fragment = "[fragment 410] in vec4 x, y; out vec4 c; void main() { c = y; }";
    let [vertex, fragment] = [vertex, fragment].map(|source| try_link(source, &options).unwrap());
    let stages = Stages([Some(&vertex), None, None, None, Some(&fragment), None]);
    let program = generate_valid(&stages, &VariantKey::default(), &Target::new(Language::Essl300));
    assert!(matches!(&program.stages[0].1, Code::Essl(text) if text.contains("7.0") && !text.contains("3.0")));
}

#[test]
fn doubles_that_round_up_to_a_normal_float_are_not_left_to_be_flushed() {
    let program =
        linked("[vertex 400] uniform dmat2 m; uniform double d; void main() { gl_Position = vec4(mat2(m)[1], d, 1); }");
    let Code::SpirV(words) = &generated(&program, &VariantKey::default(), Language::SpirV).stages[0].1 else {
        panic!()
    };
    assert!(words.windows(2).any(|pair| pair == [0xe000_0000, 0x380f_ffff]), "no comparison with the halfway point");
}

#[test]
fn an_operation_of_full_precision_on_relaxed_inputs_stays_so() {
    let source = "#version 310 es
        layout(location = 0) in mediump vec4 a; layout(location = 1) in mediump vec4 b;
        layout(location = 0) out highp vec4 c;
        void main() { highp vec4 wide = a; c = wide * b; }";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.frag"), source).unwrap();
    let run = |tool, arguments: &[&str]| {
        let done = std::process::Command::new(tool).args(arguments).current_dir(&folder).output().unwrap();
        assert!(done.status.success(), "{done:?}");
        String::from_utf8(done.stdout).unwrap()
    };
    run("glslangValidator", &["-V", "in.frag", "-o", "plain.spv"]);
    // This leaves the product of the two relaxed loads, with no variable of full precision between.
    run("spirv-opt", &["-O", "plain.spv", "-o", "in.spv"]);
    assert!(run("spirv-dis", &["in.spv"]).contains("RelaxedPrecision"));

    let shader = specialize(ShaderStage::Fragment, &std::fs::read(folder.path().join("in.spv")).unwrap(), "main", &[]);
    let vertex = "#version 460
        layout(location = 0) out vec4 a; layout(location = 1) out vec4 b; void main() { a = b = vec4(gl_VertexID); }";
    let vertex = compile(ShaderStage::Vertex, vertex.as_bytes(), &Default::default()).shader;
    let options = LinkOptions { separable: true, ..LinkOptions::default() };
    let [vertex, fragment] = [vertex.unwrap(), shader.unwrap()].map(|shader| link(&[shader], &options).unwrap());
    let stages = Stages([Some(&vertex), None, None, None, Some(&fragment), None]);
    let code = |language| generate_valid(&stages, &VariantKey::default(), &Target::new(language)).stages.remove(1).1;
    let Code::Essl(text) = code(Language::Essl300) else { panic!() };
    assert!(text.contains("precision highp float;") && text.contains(" * "), "{text}");
    assert!(!text.contains("mediump") && !text.contains("lowp"), "{text}");
    std::fs::write(folder.path().join("out.spv"), code(Language::SpirV).as_bytes()).unwrap();
    assert!(!run("spirv-dis", &["out.spv"]).contains("RelaxedPrecision"));
}

#[test]
fn essl_300_refuses_multisample_textures_by_name() {
    let program =
        linked("[vertex 330] uniform sampler2DMS s; void main() { gl_Position = vec4(textureSize(s), 0, 1); }");
    let refusal = generate(&Stages::of(&program), &VariantKey::default(), &Target::new(Language::Essl300));
    assert!(refusal.unwrap_err().0.contains("multisample textures"));
}

#[test]
fn the_zero_of_a_struct_is_written_once() {
    let program = linked(
        "[vertex 330] struct S { vec2 a; int b; }; struct T { S s; S t; };
        void main() { T x, y; x.s.b = y.t.b = gl_VertexID; gl_Position = vec4(x.t.a, y.s.a); }",
    );
    let (key, target) = (VariantKey::default(), Target::new(Language::Essl300));
    let code = generate_valid(&Stages::of(&program), &key, &target).stages.remove(0).1;
    let text = String::from_utf8_lossy(code.as_bytes());
    assert_eq!([text.matches("(vec2(0.0), 0)").count(), text.matches(" = mgl_zero_T").count()], [1, 2], "{text}");
}
