#version 450
layout(location = 0) flat in ivec2 mgl_cell;
layout(location = 1) sample in vec4 v;
layout(location = 0) out vec4 r;
layout(binding = 0) uniform sampler2D plain[2];
layout(binding = 2) uniform sampler2DShadow shadow;
layout(binding = 3) uniform samplerCubeArrayShadow cubes;
layout(binding = 4) uniform isampler2DMSArray samples;
layout(binding = 5) uniform usamplerBuffer texels;
layout(binding = 6) uniform sampler3D volume;

void main() {
    const ivec2 corners[4] = ivec2[4](ivec2(0), ivec2(1, 0), ivec2(0, 1), ivec2(-1));
    r = texture(plain[mgl_cell.x], v.xy, 1.0) + textureOffset(plain[0], v.xy, ivec2(1, -1), 2.0);
    r += textureGradOffset(volume, v.xyz, v.yzw, v.zwx, ivec3(1)) + texelFetchOffset(volume, mgl_cell.xyx, 1, ivec3(2));
    r += textureGather(plain[1], v.xy, 2) + textureGatherOffset(shadow, v.xy, v.z, mgl_cell);
    r += textureGatherOffsets(plain[1], v.xy, corners) + textureLod(shadow, v.xyz, 1.0) + texture(cubes, v, 0.5);
    r += vec4(texelFetch(samples, mgl_cell.xyx, gl_SampleID)) + vec4(texelFetch(texels, textureSize(texels) - 1));
    r.xyz += vec3(textureSize(cubes, 1) + textureSize(samples)) + (v.x > 0.0 ? texture(volume, v.xyz).xyz : vec3(0));
    r.xy += interpolateAtOffset(v.zx, gl_SamplePosition) + interpolateAtSample(v.y, 1) + gl_PointCoord;
    r += dFdxFine(v) + fwidth(gl_FragCoord);
    if (!gl_FrontFacing || gl_HelperInvocation) discard;
    gl_SampleMask[0] = gl_SampleMaskIn[0] & 5;
    gl_FragDepth = v.w;
}
