/* Part of frames.c: the voxel example's frame, with its shaders, for GLs that a Rust program on mgl-core cannot use. */
#define EXAMPLE "examples/src/bin/voxels/"

enum { WORLD = 64, CHUNK = 16, CHUNKS = WORLD / CHUNK * (WORLD / CHUNK), CHUNK_QUADS = CHUNK * CHUNK * 5, SHADOW_SIZE = 512, MATERIALS = 5 };

static int ground(int x, int z) { return (int)(8 + 5 * sin(0.15 * x) * cos(0.12 * z)); }

/* The top block of each column, without its underside. */
static void mesh_chunk(int chunk, GLubyte (*vertex)[4]) {
    for (int column = 0; column < CHUNK * CHUNK; column++) {
        int x = chunk % (WORLD / CHUNK) * CHUNK + column % CHUNK, z = chunk / (WORLD / CHUNK) * CHUNK + column / CHUNK;
        for (int face = 0; face < 6; face++) {
            for (int corner = 0; corner < 4 && face != 4; corner++, vertex++) {
                int at[3] = {x, ground(x, z), z}, is_positive = face < 3;
                at[face % 3] += is_positive;
                at[(face + 2 - is_positive) % 3] += corner == 1 || corner == 2;
                at[(face + 1 + is_positive) % 3] += corner > 1;
                memcpy(vertex, (GLubyte[]){(GLubyte)at[0], (GLubyte)at[1], (GLubyte)at[2], (GLubyte)(ground(x, z) % MATERIALS * 8 + face)}, 4);
            }
        }
    }
}

static GLuint make_arena(void) {
    static GLubyte vertices[CHUNKS][CHUNK_QUADS * 4][4];
    static GLuint indices[CHUNK_QUADS * 6];
    for (int chunk = 0; chunk < CHUNKS; chunk++) mesh_chunk(chunk, vertices[chunk]);
    for (GLuint index = 0; index < COUNT(indices); index++) indices[index] = index / 6 * 4 + (GLuint[]){0, 1, 2, 0, 2, 3}[index % 6];
    GLuint array, buffers[2];
    glGenVertexArrays(1, &array), glBindVertexArray(array), glGenBuffers(2, buffers);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]), glBufferStorage(GL_ARRAY_BUFFER, sizeof vertices, vertices, 0);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]), glBufferStorage(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, 0);
    glVertexAttribIPointer(0, 4, GL_UNSIGNED_BYTE, 0, NULL), glEnableVertexAttribArray(0);
    return array;
}

static void draw_arena(void) {
    GLsizei counts[CHUNKS];
    GLint bases[CHUNKS];
    for (int chunk = 0; chunk < CHUNKS; chunk++) counts[chunk] = CHUNK_QUADS * 6, bases[chunk] = chunk * CHUNK_QUADS * 4;
    glMultiDrawElementsBaseVertex(GL_TRIANGLES, counts, GL_UNSIGNED_INT, (const void *[CHUNKS]){0}, CHUNKS, bases);
}

/* Sets a uniform to a parallel view of the world's middle, turned about the vertical and looking down. */
static void set_view(GLint location, float turn, float down) {
    float right[3] = {cosf(turn), 0, -sinf(turn)}, back[3] = {sinf(turn) * cosf(down), sinf(down), cosf(turn) * cosf(down)};
    float up[3] = {-sinf(turn) * sinf(down), cosf(down), -cosf(turn) * sinf(down)}, middle[3] = {WORLD / 2, 8, WORLD / 2}, matrix[4][4] = {[3][3] = 1};
    for (int axis = 0; axis < 3; axis++) {
        float column[3] = {right[axis] / 40, up[axis] / 40, -back[axis] / 64};
        for (int row = 0; row < 3; row++) matrix[axis][row] = column[row], matrix[3][row] -= column[row] * middle[axis];
    }
    glUniformMatrix4fv(location, 1, GL_FALSE, matrix[0]);
}

/* Shadows, and two targets with depth; a compute shader and a blit follow: 2 passes, no load, 4 stores. */
static void voxels(unsigned step) {
    static GLuint arena, blocks, shadows, terrain, composite;
    static Target shadow, screen, picture;
    if (!arena) {
        arena = make_arena(), shadow = make_target(0, 1, SHADOW_SIZE), screen = make_target(2, 1, side), picture = make_target(1, 0, side);
        glTextureParameteri(shadow.depth, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
        glCreateTextures(GL_TEXTURE_2D_ARRAY, 1, &blocks), glTextureStorage3D(blocks, 5, GL_RGBA8, TILE, TILE, MATERIALS);
        glTextureSubImage3D(blocks, 0, 0, 0, 0, TILE, TILE, MATERIALS, GL_RGBA, GL_UNSIGNED_BYTE, texels), glGenerateTextureMipmap(blocks);
        shadows = link_program("", read_text(EXAMPLE "terrain.vert"), "#version 460\nvoid main() {}");
        terrain = link_program("", read_text(EXAMPLE "terrain.vert"), read_text(EXAMPLE "terrain.frag"));
        attach(composite = glCreateProgram(), GL_COMPUTE_SHADER, read_text(EXAMPLE "composite.comp")), linked(composite);
    }
    (void)step, glEnable(GL_DEPTH_TEST), glEnable(GL_CULL_FACE), glBindVertexArray(arena);
    begin(shadow.framebuffer, ALL), glViewport(0, 0, SHADOW_SIZE, SHADOW_SIZE), glUseProgram(shadows), set_view(0, -0.9f, 0.7f), draw_arena();

    begin(screen.framebuffer, ALL), glViewport(0, 0, side, side), glUseProgram(terrain);
    set_view(0, 0.6f, 0.5f), set_view(1, -0.9f, 0.7f), glUniform3f(2, -0.6f, 0.64f, 0.48f);
    glBindTextures(0, 2, (GLuint[]){blocks, shadow.depth}), draw_arena();

    glUseProgram(composite), glBindImageTextures(0, 3, (GLuint[]){screen.colors[0], screen.colors[1], picture.colors[0]});
    glDispatchCompute(side / 8, side / 8, 1), glMemoryBarrier(GL_FRAMEBUFFER_BARRIER_BIT);
    glBlitNamedFramebuffer(picture.framebuffer, 0, 0, 0, side, side, 0, 0, side, side, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}
