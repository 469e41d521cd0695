#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) readonly uniform image2D albedos;
layout(binding = 1, rgba8) readonly uniform image2D lights;
layout(binding = 2, rgba8) writeonly uniform image2D picture;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(picture);
    if (any(greaterThanEqual(pixel, size))) return;
    vec4 albedo = imageLoad(albedos, pixel), light = imageLoad(lights, pixel);
    vec3 sky = mix(vec3(0.78, 0.86, 0.95), vec3(0.42, 0.62, 0.92), float(pixel.y) / float(size.y));
    vec3 ground = albedo.rgb * (light.r * vec3(1.05, 0.95, 0.75) + light.g * vec3(0.42, 0.48, 0.6));
    imageStore(picture, pixel, vec4(mix(sky, ground, albedo.a * (1.0 - 0.6 * light.b * light.b)), 1.0));
}
