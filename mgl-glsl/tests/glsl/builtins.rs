use mgl_ir::Stage;

use crate::{accepts, rejects};

#[test]
fn texture_functions_take_what_their_sampler_needs() {
    let calls = [
        ("vec4", "sampler1D", "textureProjLodOffset(s, vec4(1), 0.0, 1)"),
        ("ivec4", "isampler2DArray", "textureGradOffset(s, vec3(0), vec2(0), vec2(0), ivec2(1))"),
        ("float", "sampler1DShadow", "texture(s, vec3(0), 1.0)"),
        ("float", "samplerCubeShadow", "texture(s, vec4(0), 1.0)"),
        ("float", "samplerCubeArrayShadow", "texture(s, vec4(0), 0.5)"),
        ("uvec4", "usampler2DMS", "texelFetch(s, ivec2(0), 1)"),
        ("vec4", "samplerBuffer", "texelFetch(s, 0)"),
        ("ivec2", "sampler2DRect", "textureSize(s)"),
        ("ivec3", "samplerCubeArray", "textureSize(s, 0)"),
        ("vec4", "sampler2DShadow", "textureGatherOffset(s, vec2(0), 0.5, ivec2(gl_FragCoord))"),
        ("vec2", "sampler2DArray", "textureQueryLod(s, vec2(0))"),
        ("vec4", "sampler2DShadow", "shadow2DProj(s, vec4(1))"),
    ];
    for (result, sampler, call) in calls {
        accepts(Stage::Fragment, &[&format!("460 compatibility: uniform {sampler} s; {result} r = {call};")]);
    }
    rejects(
        Stage::Fragment,
        &[
            ("460: uniform samplerCube s; vec4 r = textureOffset(s, vec3(0), ivec3(0));", "no function"),
            ("460: uniform sampler2DRect s; vec4 r = textureLod(s, vec2(0), 0.0);", "no function"),
            ("460: uniform sampler2D s; vec4 r = textureOffset(s, vec2(0), ivec2(8));", "from -8 to 7"),
            ("460: uniform sampler2D s; vec4 r = textureGather(s, vec2(0), 4);", "0 to 3"),
            ("460: uniform sampler2D s; vec4 r = texture2D(s, vec2(0));", "compatibility profile"),
            ("120: uniform sampler2D s; vec4 r = texture2DLod(s, vec2(0), 0.0);", "no function"),
        ],
    );
}

#[test]
fn a_version_or_an_extension_brings_each_built_in() {
    accepts(
        Stage::Vertex,
        &[
            "110: vec4 v = ftransform() + gl_LightSource[1].diffuse + gl_TextureMatrixInverseTranspose[0][0];",
            "120: #extension GL_ARB_draw_instanced : enable\nint i = gl_InstanceIDARB;",
            "150: #extension GL_ARB_gpu_shader5 : enable\nint i = findMSB(3u);",
            "110: #extension GL_EXT_gpu_shader4 : enable\nuniform usampler2D s; flat varying unsigned int u;
            void f() { u = texelFetch2DOffset(s, textureSize2D(s, 0), 0, ivec2(1)).x >> unsigned int(truncate(1.5)); }",
            "460: int i = gl_DrawID; bool b = anyInvocation(true);",
        ],
    );
    rejects(
        Stage::Vertex,
        &[
            ("150: int i = findMSB(3u);", "no function `findMSB(uint)`"),
            ("330: float f = dFdx(1.0);", "in a vertex shader"),
            ("330: vec4 v = gl_FragCoord;", "has no `gl_FragCoord`"),
            ("330: vec4 v = gl_Vertex;", "compatibility profile"),
            ("450: int i = gl_DrawID;", "needs GLSL 4.60"),
        ],
    );
}

#[test]
fn memory_functions_need_the_right_variable() {
    rejects(
        Stage::Fragment,
        &[
            ("430: int i; int j = atomicAdd(i, 1);", "`buffer` or `shared`"),
            ("430: writeonly uniform image2D i; vec4 v = imageLoad(i, ivec2(0));", "`writeonly`"),
            ("430: layout(rgba8i) uniform iimage2D i; int v = imageAtomicAdd(i, ivec2(0), 1);", "of format `r32i`"),
            ("430: float f; float g = interpolateAtCentroid(f);", "takes an input"),
        ],
    );
}
