//! A snapshot of the IR before and after each pass. Every case is also validated as SPIR-V and as ESSL.

use expect_test::expect_file;
use mgl_transpile::*;

use crate::validate::generate_valid;
use crate::{capturing, try_link};

/// A program and the state that it is generated for. ESSL is the one that is recorded.
struct Case {
    key: VariantKey,
    lacks: Lacks,
    options: LinkOptions,
}

impl Case {
    fn new() -> Self {
        Self { key: VariantKey::default(), lacks: Lacks::empty(), options: LinkOptions::default() }
    }

    fn with(key: VariantKey) -> Self {
        Self { key, ..Self::new() }
    }

    fn flags(flags: KeyFlags) -> Self {
        Self::with(VariantKey { flags, ..VariantKey::default() })
    }

    fn texture(key: TextureKey) -> Self {
        Self::with(VariantKey { textures: vec![key], ..VariantKey::default() })
    }

    fn reassembling(how: Reassembly) -> Self {
        Self::with(VariantKey { reassembly: Some(how), ..VariantKey::default() })
    }

    fn merging(destination: Destination) -> Self {
        let color = BlendEquation {
            source: BlendFactor::ConstantColor,
            destination: BlendFactor::OneMinusSrc1Alpha,
            op: BlendOp::Add,
        };
        let blend =
            Combine::Blend { color, alpha: BlendEquation { op: BlendOp::Max, ..color }, clamp: Clamp::Unsigned };
        Self::with(VariantKey {
            merge: Some(Merge { targets: [Some(blend); 8], kept: [0b100; 8], destination }.into()),
            ..VariantKey::default()
        })
    }

    fn lacking(self, lacks: Lacks) -> Self {
        Self { lacks, ..self }
    }

    /// Records what `pass` does to `stage`, under the name of the test.
    fn check(self, pass: &str, stage: ShaderStage, program: &str) {
        let linked = try_link(program, &self.options).unwrap();
        let stages = Stages::of(&linked);
        let target = |language, lacks| Target { lacks: Target::new(language).lacks | lacks, ..Target::new(language) };
        // glslang does not know the extensions for these.
        let essl =
            target(Language::Essl320, self.lacks | Lacks::CLIP_DISTANCE | Lacks::CULL_DISTANCE | Lacks::QUERY_LOD);
        for target in [&target(Language::SpirV, Lacks::empty()), &target(Language::SpirV, self.lacks), &essl] {
            generate_valid(&stages, &self.key, target);
        }
        let (mut before, mut snapshot) = (String::new(), String::new());
        let mut trace = |name: &str, traced, ir: &dyn std::fmt::Display| match name {
            _ if traced != stage => {}
            _ if name == pass => snapshot = format!("--- before {pass}\n{before}--- after {pass}\n{ir}"),
            _ => before = ir.to_string(),
        };
        generate_traced(&stages, &self.key, &essl, &mut trace).unwrap();
        let test = std::thread::current().name().unwrap().replace("passes::", "");
        assert!(!snapshot.is_empty(), "{pass} did not run");
        expect_file![format!("snapshots/{test}.txt")].assert_eq(&snapshot);
    }
}

macro_rules! cases {
    ($($name:ident: $case:expr, $pass:literal, $stage:ident, $program:literal;)*) => {$(
        #[test]
        fn $name() {
            $case.check($pass, ShaderStage::$stage, $program);
        }
    )*};
}

cases! {
    subroutine_calls_become_switches: Case::new(), "subroutines", Vertex,
        "[vertex 400] subroutine vec4 T(); subroutine(T) vec4 one() { return vec4(1); }
        subroutine(T) vec4 two() { return vec4(2); } subroutine uniform T f[2];
        void main() { gl_Position = f[gl_VertexID](); }";
    a_choice_of_samplers_becomes_a_choice_of_lookups: Case::new(), "sampler-choices", Fragment,
        "[fragment 330] uniform sampler2D a, b; uniform bool p; out vec4 c; void main() { c = texture(p ? a : b, vec2(0)); }";
    samplers_are_lifted_out_of_structs: Case::new(), "opaque", Fragment,
        "[fragment 430] struct S { float f; sampler2D t[2]; }; uniform S s[3]; uniform int i; out vec4 c;
        vec4 look(S x) { return texture(x.t[1], vec2(x.f)); } void main() { c = look(s[i]); }";
    atomic_counters_become_storage_words: Case::new(), "counters", Fragment,
        "[fragment 420] layout(binding = 1, offset = 4) uniform atomic_uint n[2]; out uint c;
        void main() { c = atomicCounterDecrement(n[1]) + atomicCounter(n[0]); }";
    uniform_blocks_become_words: Case::new(), "blocks", Vertex,
        "[vertex 430] layout(std140, row_major) uniform U { bool b; mat2x3 m; } u[2][2];
        void main() { gl_Position = vec4(u[1][0].m[gl_VertexID], u[0][1].b); }";
    storage_blocks_with_offsets_become_words: Case::new(), "blocks", Compute,
        "[compute 440] layout(local_size_x = 1) in; layout(std430) buffer B { layout(offset = 8) int i; vec2 v[]; };
        void main() { v[atomicMin(i, -1)].y = float(v.length()); }";
    long_arrays_are_copied_by_a_loop: Case::new(), "blocks", Compute,
        "[compute 440] layout(local_size_x = 1) in; layout(std430, align = 16) buffer B { int a[5000], b[5000]; }; void main() { a = b; }";
    default_uniforms_are_read_from_the_constants: Case::new(), "default-block", Vertex,
        "[vertex 330] uniform mat2 m; uniform ivec2 a[4];
        void main() { gl_Position = vec4(m * vec2(a[gl_VertexID]), gl_DepthRange.diff, 1); }";
    one_dimensional_and_rectangle_textures_become_2d: Case::new(), "textures", Fragment,
        "[fragment 330] uniform sampler1DArray l; uniform sampler2DRect r; in vec3 p; out vec4 c;
        void main() { c = textureOffset(l, p.xy, 1) + textureProj(r, p) + textureSize(l, 0).xyxy; }";
    the_shader_biases_and_wraps_for_the_sampler:
        Case::texture(TextureKey { lod_bias: true, wrap: [ShaderWrap::Clamp, ShaderWrap::Border, ShaderWrap::Native], linear: true, ..TextureKey::default() }),
        "textures", Fragment, "[fragment 330] uniform sampler2D s; in vec2 p; out vec4 c; void main() { c = texture(s, p); }";
    legacy_shadow_lookups_follow_the_depth_mode:
        Case::texture(TextureKey { swizzle: Some([Channel::Zero, Channel::Zero, Channel::Zero, Channel::Red]), ..TextureKey::default() }),
        "textures", Fragment, "[fragment 120] uniform sampler2DShadow s; void main() { gl_FragColor = shadow2D(s, gl_FragCoord.xyz); }";
    rgb32_buffers_are_fetched_by_channel_from_2d:
        Case::texture(TextureKey { rgb32: true, ..TextureKey::default() }).lacking(Lacks::BUFFER_TEXTURES), "textures", Vertex,
        "[vertex 330] uniform samplerBuffer s; void main() { gl_Position = texelFetch(s, textureSize(s) - 1); }";
    missing_queries_use_hidden_values: Case::new().lacking(Lacks::QUERY_LOD), "textures", Fragment,
        "[fragment 450] uniform sampler2D s; uniform sampler2DMS m; in vec2 p; out vec4 c;
        void main() { c = vec4(textureQueryLod(s, p), textureQueryLevels(s), textureSamples(m)); }";
    missing_gather_and_shadow_forms_are_spelled_out: Case::new().lacking(Lacks::EXTENDED_GATHER | Lacks::SHADOW_LOD), "textures", Fragment,
        "[fragment 400] uniform sampler2D s; uniform sampler1DArrayShadow d; uniform ivec2 o; in vec3 p; out vec4 c;
        void main() { c = textureGatherOffset(s, p.xy, o) + textureLod(d, p, 2.0); }";
    the_layers_of_a_multisample_array_are_stacked: Case::new().lacking(Lacks::MULTISAMPLE_ARRAYS), "textures", Vertex,
        "[vertex 330] uniform sampler2DMSArray s; void main() { gl_Position = texelFetch(s, textureSize(s) - 1, 2); }";
    without_multisampling_there_is_one_sample: Case::with(VariantKey { flags: KeyFlags::SINGLE_SAMPLED, clamped_outputs: [0, 1], ..VariantKey::default() }), "finish", Fragment,
        "[vertex 400] sample out vec2 v; void main() { v = vec2(gl_VertexID); }
        [fragment 400] sample in vec2 v; out vec4 c; void main() { c = vec4(v, gl_SamplePosition); gl_SampleMask[0] = gl_SampleID; }";
    cube_arrays_become_arrays_of_faces: Case::new().lacking(Lacks::CUBE_ARRAYS), "textures", Fragment,
        "[fragment 400] uniform samplerCubeArray s; in vec4 p; out vec4 c; void main() { c = textureLod(s, p, 1.0); }";
    filtering_stops_at_the_edge_of_a_face: Case::texture(TextureKey { clamp_to_face: true, ..TextureKey::default() }), "textures", Fragment,
        "[fragment 330] uniform samplerCube s; in vec3 p; out vec4 c; void main() { c = texture(s, p); }";
    read_write_images_are_split_and_missing_formats_packed: Case::new().lacking(Lacks::EXTENDED_IMAGE_FORMATS), "images", Compute,
        "[compute 430] layout(local_size_x = 1) in; layout(rgba8) uniform image1D a; layout(rg16_snorm) uniform image2D b;
        writeonly uniform uimage2D plain;
        void main() { imageStore(a, 0, imageLoad(a, 1)); imageStore(b, ivec2(0), imageLoad(b, ivec2(1))); imageStore(plain, ivec2(0), uvec4(1)); }";
    image_atomics_take_a_lock: Case::new().lacking(Lacks::IMAGE_ATOMICS), "images", Fragment,
        "[fragment 450] layout(r32f) uniform image2D a; out float c; void main() { c = imageAtomicExchange(a, ivec2(1), 2.0); }";
    draw_parameters_become_hidden_values: Case::new().lacking(Lacks::DRAW_PARAMETERS | Lacks::BASE_VERTEX), "system-values", Vertex,
        "[vertex 460] void main() { gl_Position = vec4(gl_VertexID, gl_InstanceID + gl_BaseInstance, gl_BaseVertex, gl_DrawID); }";
    attributes_become_one_vector_a_location:
        Case::with(VariantKey { attributes: AttributeKey { bgra: 1 << 3, from_signed: 1, from_unsigned: 0, unit_w: 1 << 3 }, ..VariantKey::default() }),
        "attributes", Vertex,
        "[vertex 440 compatibility] layout(location = 0) in mat2 m; layout(location = 1, component = 2) in vec2 rest;
        void main() { gl_Position = vec4(m[gl_VertexID], rest) + gl_Color; }";
    the_last_stage_remaps_clips_and_sizes_points:
        Case::with(VariantKey { flags: KeyFlags::DEPTH_ZERO_TO_ONE | KeyFlags::FLIP_Y | KeyFlags::POINTS, clip_distances: 0b10, ..VariantKey::default() }),
        "emit", Vertex, "[vertex 120] void main() { gl_ClipVertex = gl_Position = gl_Vertex; }";
    only_varyings_that_are_read_are_packed: Case::new().lacking(Lacks::NOPERSPECTIVE), "emit", Vertex,
        "[vertex 330] in vec4 p; out B { vec2 a; flat int i; noperspective float n; float f; vec4 unread; };
        void main() { gl_Position = unread = p; a = p.xy; i = 1; n = f = p.z; }
        [fragment 330] in B { vec2 a; flat int i; noperspective float n; float f; vec4 unread; }; out vec4 c;
        void main() { c = vec4(a, f + n, i); }";
    inputs_are_chosen_and_interpolated_in_place: Case::new(), "inputs", Fragment,
        "[vertex 400] out vec2 v[3]; void main() { v = vec2[](vec2(0), vec2(1), vec2(2)); }
        [fragment 400] in vec2 v[3]; uniform int i; out vec2 c; void main() { c = interpolateAtCentroid(v[i]); }";
    control_outputs_are_shared_in_place: Case::new(), "control-outputs", TessControl,
        "[vertex 400] void main() {}
        [control 400] layout(vertices = 2) out; out float own[]; patch out vec2 p[2];
        void main() { own[gl_InvocationID] = 1.0; gl_out[gl_InvocationID].gl_Position.x = 2.0; barrier(); p[gl_InvocationID].y = own[0]; }
        [evaluation 400] layout(isolines) in; patch in vec2 p[2]; void main() { gl_Position = gl_in[1].gl_Position + p[1].y; }";
    a_missing_control_stage_is_made_up: Case::with(VariantKey { patch_vertices: 4, ..VariantKey::default() }), "finish", TessControl,
        "[vertex 400] out float v; void main() { v = 1.0; }
        [evaluation 400] layout(quads) in; in float v[]; void main() { gl_Position = vec4(v[3]); }";
    one_stream_is_captured_in_each_pass:
        Case { options: capturing(&["a", "gl_NextBuffer", "b"]), ..Case::with(VariantKey { flags: KeyFlags::CAPTURE, stream: 1, ..VariantKey::default() }) },
        "emit", Geometry,
        "[vertex 400] void main() {}
        [geometry 400] layout(points) in; layout(points, max_vertices = 2) out; out float a; layout(stream = 1) out ivec2 b;
        void main() { a = 1.0; EmitStreamVertex(0); b = ivec2(2); EmitStreamVertex(1); }";
    polygons_are_culled_offset_and_outlined_by_a_made_up_stage:
        Case::reassembling(Reassembly { mode: PolygonMode::Line, cull_back: true, offset: true, ..Reassembly::default() }), "finish", Geometry,
        "[vertex 330] in vec4 p; flat out int i; void main() { gl_Position = p; i = gl_VertexID; }
        [fragment 330] flat in int i; out ivec3 c; void main() { c = ivec3(i, gl_FrontFacing, gl_PrimitiveID); }";
    a_geometry_stage_widens_its_own_lines: Case::reassembling(Reassembly { wide: true, ..Reassembly::default() }), "reassembly", Geometry,
        "[vertex 330] void main() {}
        [geometry 330] layout(points) in; layout(line_strip, max_vertices = 2) out;
        void main() { for (int i = 0; i < 2; i++) { gl_Position = vec4(i); EmitVertex(); } }";
    samples_are_counted_after_early_tests: Case::flags(KeyFlags::COUNT_SAMPLES), "sample-counter", Fragment, "[fragment 330] void main() {}";
    fragment_inputs_follow_the_fixed_function_state:
        Case::with(VariantKey { flags: KeyFlags::TWO_SIDED_COLOR | KeyFlags::FLAT_SHADING | KeyFlags::POINTS | KeyFlags::POINT_ORIGIN_LOWER_LEFT, coord_replace: 0b10, ..VariantKey::default() }),
        "fragment-inputs", Fragment,
        "[fragment 150 compatibility] layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;
        void main() { gl_FragColor = gl_Color + gl_TexCoord[1] + gl_FragCoord; }";
    fragments_are_clipped_stippled_and_clamped:
        Case::with(VariantKey { flags: KeyFlags::POLYGON_STIPPLE | KeyFlags::EMULATE_DEPTH_CLAMP, clip_distances: 1, ..VariantKey::default() }).lacking(Lacks::CLIP_DISTANCE),
        "fragment-tests", Fragment, "[vertex 450] void main() { gl_ClipDistance[0] = gl_CullDistance[0] = 1.0; }";
    colors_are_broadcast_clamped_and_alpha_tested:
        Case::with(VariantKey { flags: KeyFlags::CLAMP_FRAGMENT_COLOR, extra_draw_buffers: 1, alpha_test: Comparison::Greater, ..VariantKey::default() }),
        "colors", Fragment, "[fragment 120] void main() { gl_FragColor = gl_FragCoord; if (gl_FrontFacing) return; gl_FragColor.a = 0.0; }";
    the_shader_blends_with_a_copy_of_the_target: Case::merging(Destination::Copies { multisampled: true, layered: false }), "colors", Fragment,
        "[fragment 330] layout(location = 0) out vec4 c; layout(location = 0, index = 1) out vec4 d; void main() { c = vec4(1); d = gl_FragCoord; }";
    an_indirect_draw_gives_its_values_as_an_input: Case::flags(KeyFlags::DRAW_VALUES_AS_INPUT).lacking(Lacks::DRAW_PARAMETERS), "system-values", Vertex,
        "[vertex 460] in vec2 p; void main() { gl_Position = vec4(p, gl_BaseInstance, gl_BaseVertex); }";
    smooth_points_put_their_coverage_in_alpha: Case::flags(KeyFlags::POINTS | KeyFlags::SMOOTH_POINTS), "colors", Fragment,
        "[fragment 330] out vec4 c[2]; uniform int i; void main() { c[i] = vec4(1); }";
}
