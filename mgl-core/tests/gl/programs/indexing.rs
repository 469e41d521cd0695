//! Arrays of resources, indexed by values that are known only at run time.

use super::*;

#[test]
fn a_loop_visits_each_resource() {
    let body = "for (int i = 0; i < 3; i++) {
        r[i] = stored[i].v[1] + imageLoad(images[i], ivec2(0)).x + blocks[i].v.x + texelFetch(textures[i], ivec2(0), 0).x;
    }";
    computes(INDEXING, "", body, &[601, 641, 681]);
}

#[test]
fn an_index_and_the_operands_are_evaluated_once() {
    let body = "int i = one, x = 0;
        r[0] = stored[i++].v[x++];
        imageStore(images[--i], ivec2(x++, 0), ivec4(7));
        r[1] = imageLoad(images[one], ivec2(1, 0)).x;
        r[2] = texelFetch(textures[++i], ivec2(x++, 0), 0).x;
        r[3] = blocks[--i].v[x++];
        r[4] = 10 * i + x;";
    computes(INDEXING, "", body, &[10, 7, 322, 213, 14]);
}

#[test]
fn atomics_and_sizes_reach_the_indexed_element() {
    let body = "r[0] = atomicAdd(stored[two].v[1], 5); r[1] = stored[2].v[1];
        r[2] = imageAtomicCompSwap(images[one], ivec2(3, 0), 113, 9); r[3] = imageAtomicMax(images[1], ivec2(3, 0), 0);
        r[4] = imageSize(images[two]).x + textureSize(textures[one], 0).y;
        r[5] = open[one].rest.length();";
    let declarations = "layout(std430, binding = 1) readonly buffer Open { int first; int rest[]; } open[2];";
    computes(INDEXING, declarations, body, &[21, 26, 113, 9, 5, 3]);
}

#[test]
fn elements_pass_through_functions_members_and_loop_headers() {
    let declarations = "struct Pair { int v[2]; };
        layout(std430, binding = 0) readonly buffer Nested { Pair pairs[2]; } nested[2];
        void bump(inout int value) { value += 1000; }
        int first(isampler2D sampler) { return texelFetch(sampler, ivec2(0), 0).x; }
        int second(coherent layout(r32i) iimage2D image) { return imageLoad(image, ivec2(1, 0)).x; }";
    let body = "bump(stored[two].v[0]); r[0] = stored[2].v[0];
        r[1] = first(textures[two]) + second(images[one]);
        r[2] = nested[one].pairs[one].v[one];
        int i = 0, sum = 0;
        for (; blocks[i].v.x < 220; sum += stored[i++].v[3]) continue;
        r[3] = 100 * i + sum;";
    computes(INDEXING, declarations, body, &[1020, 431, 13, 216]);
}

#[test]
fn arrays_of_arrays_and_samplers_in_structures_are_indexed_too() {
    with_and_without(INDEXING, |gl| {
        bind_resources(gl)?;
        let declarations = "layout(binding = 0) uniform isampler2D grid[2][2];
            layout(std430, binding = 1) readonly buffer Cell { int v; } cells[2][1];
            struct Material { int scale; isampler2D map; }; uniform Material materials[2];
            int shade(Material material) { return material.scale * texelFetch(material.map, ivec2(0), 0).x; }";
        let body = "r[0] = texelFetch(grid[one][one - 1], ivec2(0), 0).x; r[1] = cells[one][two - 2].v;
            r[2] = shade(materials[one]);";
        let program = use_compute(gl, declarations, body)?;
        set(gl, program, "materials[1].scale", &2)?;
        set(gl, program, "materials[1].map", &1)?;
        assert_dispatch(gl, &[320, 20, 620])
    });
}

#[test]
fn constant_indices_need_no_lowering() {
    computes(INDEXING, "", "r[0] = stored[2].v[one] + blocks[1].v[two] + imageLoad(images[0], ivec2(0)).x;", &[333]);
}

#[test]
fn a_fragment_output_is_chosen_by_a_uniform() {
    with_and_without(INDEXING, |gl| {
        let fragment = "#version 330
            uniform int chosen; out vec4 colors[2];
            void main() { colors[1 - chosen] = vec4(1, 0, 0, 1); colors[chosen] = vec4(0, 1, 0, 1); }";
        let program = use_shaders(gl, COVER, fragment)?;
        for (chosen, color) in [(0, GREEN), (1, RED)] {
            set(gl, program, "chosen", &chosen)?;
            assert_eq!(drawn(gl)?, color);
        }
        Ok(())
    });
}
