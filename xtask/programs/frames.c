/* Whole frames of the kinds that games draw; a step is a frame. It runs at the root of the checkout.
 *
 * FRAMES_SCALE sets how many chunks `minecraft` draws, and how many objects of each kind `objects` makes; FRAMES_SIDE
 * makes the picture smaller. Above each frame stand the passes that it cannot do without. GL keeps whatever a pass
 * cleared or drew, so that is always stored. */
#include "files.h"
#include "timing.h"
#include <math.h>

enum { LARGEST = 256, MESHES = 64, SKINS = 8, TILE = 16 };

static unsigned scale = 600;
static int side = LARGEST;
static unsigned char texels[LARGEST * LARGEST * 4];
static const float QUAD[] = {0, 0, 1, 0, 0, 1, 1, 1};
static GLuint sprite, gbuffer_sprite, meshes[MESHES], mesh_buffers[MESHES], stream, stream_buffer, atlas, lightmap, map, skins[SKINS];

typedef struct {
    GLuint framebuffer, colors[3], depth;
} Target;

static GLuint make_texture(GLenum format, GLsizei size) {
    GLuint texture;
    glCreateTextures(GL_TEXTURE_2D, 1, &texture), glTextureStorage2D(texture, 1, format, size, size);
    if (format == GL_RGBA8 && size <= LARGEST) glTextureSubImage2D(texture, 0, 0, 0, size, size, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    return texture;
}

/* A framebuffer that draws to the first `colors` of a target's textures, and to its depth. */
static GLuint framebuffer_of(const Target *target, int colors) {
    static const GLenum ATTACHMENTS[] = {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1, GL_COLOR_ATTACHMENT2};
    GLuint framebuffer;
    glCreateFramebuffers(1, &framebuffer);
    for (int index = 0; index < colors; index++) glNamedFramebufferTexture(framebuffer, ATTACHMENTS[index], target->colors[index], 0);
    glNamedFramebufferTexture(framebuffer, GL_DEPTH_ATTACHMENT, target->depth, 0);
    glNamedFramebufferDrawBuffers(framebuffer, colors, ATTACHMENTS);
    return framebuffer;
}

static Target make_target(int colors, int has_depth, GLsizei size) {
    Target target = {.depth = has_depth ? make_texture(GL_DEPTH_COMPONENT24, size) : 0};
    for (int index = 0; index < colors; index++) target.colors[index] = make_texture(GL_RGBA8, size);
    target.framebuffer = framebuffer_of(&target, colors);
    return target;
}

static GLuint make_mesh(GLuint *buffer) {
    GLuint array;
    glGenVertexArrays(1, &array), glBindVertexArray(array), glGenBuffers(1, buffer), glBindBuffer(GL_ARRAY_BUFFER, *buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof QUAD, QUAD, GL_DYNAMIC_DRAW);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL), glEnableVertexAttribArray(0);
    return array;
}

static void begin(GLuint framebuffer, GLbitfield cleared) {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    if (cleared) glClear(cleared);
}
#define ALL (GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT)

/* A square of two pixels, at a place that depends on the index. */
static void draw_small(unsigned index) {
    glUniform4f(0, (float)(index * 7 % 61) / 32 - 1, (float)(index * 5 % 59) / 32 - 1, 4 / (float)side, 4 / (float)side);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

static void draw_chunks(unsigned first, unsigned count) {
    glEnable(GL_DEPTH_TEST), glBindTextureUnit(0, atlas), glBindTextureUnit(1, lightmap);
    for (unsigned index = first; index < first + count; index++) glBindVertexArray(meshes[index % MESHES]), draw_small(index);
}

static void cover_with(GLuint texture) {
    glDisable(GL_DEPTH_TEST), glUseProgram(sprite), glBindTextureUnit(0, texture), glBindVertexArray(meshes[0]);
    glUniform4f(0, -1, -1, 2, 2), glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

static void upload_tile(GLuint texture, int x) { glTextureSubImage2D(texture, 0, x, 0, TILE, TILE, GL_RGBA, GL_UNSIGNED_BYTE, texels); }

static void draw_streamed(unsigned index, GLuint texture) {
    glBindTextureUnit(0, texture), glBindVertexArray(stream), glBindBuffer(GL_ARRAY_BUFFER, stream_buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof QUAD, QUAD, GL_DYNAMIC_DRAW), draw_small(index);
}

/* The game's own target, and then the window: 2 passes, no load, 4 stores. Uploads come between the draws. */
static void minecraft(unsigned step) {
    static Target game;
    if (!game.framebuffer) game = make_target(1, 1, side);
    begin(0, ALL), begin(game.framebuffer, ALL), glUseProgram(sprite);
    for (int tile = 0; tile < 8; tile++) upload_tile(atlas, tile * TILE);
    upload_tile(lightmap, 0);
    draw_chunks(0, scale / 2);
    /* One chunk is rebuilt in place, and one is made anew. */
    unsigned rebuilt = step % MESHES, replaced = (step + 7) % MESHES;
    glNamedBufferSubData(mesh_buffers[rebuilt], 0, sizeof QUAD, QUAD);
    glDeleteVertexArrays(1, &meshes[replaced]), glDeleteBuffers(1, &mesh_buffers[replaced]);
    meshes[replaced] = make_mesh(&mesh_buffers[replaced]);
    draw_chunks(scale / 2, scale / 2);
    for (unsigned entity = 0; entity <= scale / 6; entity++) draw_streamed(3 * entity, skins[entity % SKINS]);
    /* The hand holds a map, and is drawn over everything; then comes the interface. */
    glClear(GL_DEPTH_BUFFER_BIT), upload_tile(map, 0), draw_streamed(1, map);
    glEnable(GL_BLEND), draw_streamed(2, skins[0]), glDisable(GL_BLEND);
    begin(0, 0), cover_with(game.colors[0]);
}

/* Shadows; the G-buffer; after a copy of its depth, water; four composites; the window: 8 passes, 6 loads, 13 stores.
 * Water loads its two targets, and each composite its one, since only the shader knows that it covers them. */
static void shader_pack(unsigned step) {
    static Target shadow, gbuffer, solid, ping[2];
    static GLuint water;
    if (!water) {
        shadow = make_target(0, 1, side), gbuffer = make_target(3, 1, side), solid = make_target(0, 1, side);
        ping[0] = make_target(1, 0, side), ping[1] = make_target(1, 0, side), water = framebuffer_of(&gbuffer, 1);
    }
    (void)step, begin(0, ALL), begin(gbuffer.framebuffer, ALL);
    begin(shadow.framebuffer, GL_DEPTH_BUFFER_BIT), glUseProgram(sprite), draw_chunks(0, 100);
    begin(gbuffer.framebuffer, 0), glUseProgram(gbuffer_sprite), glBindTextureUnit(2, shadow.depth), draw_chunks(0, 200);
    glCopyTextureSubImage2D(solid.depth, 0, 0, 0, 0, 0, side, side);
    begin(water, 0), glBindTextureUnit(2, solid.depth), glEnable(GL_BLEND), draw_chunks(200, 50), glDisable(GL_BLEND);
    for (int pass = 0; pass < 4; pass++) begin(ping[pass & 1].framebuffer, 0), cover_with(pass ? ping[~pass & 1].colors[0] : gbuffer.colors[0]);
    begin(0, 0), cover_with(ping[1].colors[0]);
}

/* A pack's programs each draw to some of one G-buffer, through a framebuffer of their own. None reads it, so that is one
 * pass; then the window: 2 passes, no load, 6 stores. */
static void gbuffer_parts(unsigned step) {
    static Target gbuffer;
    static GLuint parts[3];
    if (!gbuffer.framebuffer) {
        gbuffer = make_target(3, 1, side);
        parts[0] = framebuffer_of(&gbuffer, 1), parts[1] = gbuffer.framebuffer, parts[2] = framebuffer_of(&gbuffer, 2);
    }
    (void)step, begin(0, ALL), begin(gbuffer.framebuffer, ALL), glUseProgram(gbuffer_sprite), glBindTextureUnit(2, skins[0]);
    for (unsigned part = 0; part < 6; part++) begin(parts[part % 3], 0), draw_chunks(40 * part, 40);
    begin(0, 0), cover_with(gbuffer.colors[0]);
}

/* Makes buffers, vertex arrays and textures, draws with each, and deletes them. */
static void objects(unsigned step) {
    struct { GLuint array, buffer, texture; } *made = malloc(scale * sizeof *made);
    (void)step, begin(0, ALL), glUseProgram(sprite), glBindTextureUnit(1, lightmap);
    for (unsigned i = 0; i < scale; i++) made[i].array = make_mesh(&made[i].buffer), made[i].texture = make_texture(GL_RGBA8, 4);
    for (unsigned i = 0; i < scale; i++) glBindVertexArray(made[i].array), glBindTextureUnit(0, made[i].texture), draw_small(i);
    for (unsigned i = 0; i < scale; i++) glDeleteVertexArrays(1, &made[i].array), glDeleteBuffers(1, &made[i].buffer), glDeleteTextures(1, &made[i].texture);
    free(made);
}

#include "voxels.h"

static void set_up(void) {
    glDisable(GL_CULL_FACE), glViewport(0, 0, side, side), glDepthFunc(GL_LEQUAL);
    if (sprite) return;
    static const char VERTEX[] = "layout(location = 0) in vec2 at; layout(location = 0) uniform vec4 place; out vec2 uv;"
                                 "void main() { gl_Position = vec4(place.xy + at * place.zw, 0, 1); uv = at; }";
#define SAMPLERS "in vec2 uv; layout(binding = 0) uniform sampler2D image; layout(binding = 1) uniform sampler2D light;"
    sprite = link_program("#version 450\n", VERTEX, SAMPLERS "out vec4 color; void main() { color = texture(image, uv) * texture(light, uv).a; }");
    gbuffer_sprite = link_program("#version 450\n", VERTEX,
        SAMPLERS "layout(binding = 2) uniform sampler2D depth; layout(location = 0) out vec4 colors[3];"
                 "void main() { colors[0] = texture(image, uv); colors[1] = texture(light, uv); colors[2] = texture(depth, uv); }");
    for (size_t index = 0; index < sizeof texels; index++) texels[index] = index % 4 == 3 ? 255 : (unsigned char)(128 + index * 37 % 127);
    atlas = make_texture(GL_RGBA8, LARGEST), lightmap = make_texture(GL_RGBA8, TILE), map = make_texture(GL_RGBA8, TILE);
    for (int skin = 0; skin < SKINS; skin++) skins[skin] = make_texture(GL_RGBA8, 64);
    for (int mesh = 0; mesh < MESHES; mesh++) meshes[mesh] = make_mesh(&mesh_buffers[mesh]);
    stream = make_mesh(&stream_buffer);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
}

/* A sum of the pixels, weighted by place and channel, which must be the same on every GL. */
static void print_picture(void) {
    static unsigned char pixels[LARGEST * LARGEST * 4];
    glBindFramebuffer(GL_FRAMEBUFFER, 0), glReadPixels(0, 0, side, side, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    double sum = 0;
    for (int index = 0; index < side * side * 4; index++) sum += (double)pixels[index] * (double)((3 - index % 4) * (index / 4 % side + index / 2 / side));
    CHECK(sum > 0);
    printf(" picture %.0f", sum);
}

static const Row ROWS[] = {
    {"minecraft", minecraft, 1}, {"shader-pack", shader_pack, 1}, {"gbuffer-parts", gbuffer_parts, 1}, {"voxels", voxels, 1}, {"objects", objects, 1},
};

int main(int argc, char **argv) {
    if (getenv("FRAMES_SCALE")) scale = (unsigned)atoi(getenv("FRAMES_SCALE"));
    if (getenv("FRAMES_SIDE")) CHECK((side = atoi(getenv("FRAMES_SIDE"))) <= LARGEST);
    return run_benchmark((Benchmark){ROWS, COUNT(ROWS), side, set_up, print_picture}, argc, argv);
}
