/* Times fixed function as Minecraft up to 1.16 uses it.
 *
 * The first quad of every mesh covers a corner of the framebuffer, which each row must leave lit; the others face
 * away, so that the rasteriser's time does not hide the rest. */
#include "timing.h"
#include <stddef.h>

enum { SIZE = 16, CHUNK_QUADS = 256, BOX_QUADS = 6, CHUNKS = 16 };

/* The 32 bytes that the game's tessellator writes. */
typedef struct {
    GLfloat position[3], uv[2];
    GLubyte color[4];
    GLbyte normal[4];
    GLshort light[2];
} Vertex;

static Vertex mesh[CHUNK_QUADS * 4];
static GLuint atlases[2], buffers[CHUNKS], chunks, box;

static void make_mesh(void) {
    static const float CORNERS[2][4][2] = {{{0, 0}, {1, 0}, {1, 1}, {0, 1}}, {{0, 0}, {0, 1}, {1, 1}, {1, 0}}};
    for (size_t index = 0; index < COUNT(mesh); index++) {
        const float *at = CORNERS[index >= 4][index % 4];
        mesh[index] = (Vertex){{at[0] / 8 - 1, at[1] / 8 - 1, 0}, {at[0], at[1]}, {255, 255, (GLubyte)(index / 4), 255}, {0, 0, 127}, {240, 240}};
    }
}

/* A block's faces have colours and light; a model's have normals. */
static void switch_arrays(void (*set)(GLenum), int is_model) {
    set(GL_VERTEX_ARRAY), set(GL_TEXTURE_COORD_ARRAY), set(is_model ? GL_NORMAL_ARRAY : GL_COLOR_ARRAY);
    if (!is_model) glClientActiveTexture(GL_TEXTURE1), set(GL_TEXTURE_COORD_ARRAY), glClientActiveTexture(GL_TEXTURE0);
}

static void point_arrays(const void *start, int is_model) {
#define FIELD(name) sizeof(Vertex), (const void *)((size_t)start + offsetof(Vertex, name))
    glVertexPointer(3, GL_FLOAT, FIELD(position)), glTexCoordPointer(2, GL_FLOAT, FIELD(uv));
    if (is_model) return glNormalPointer(GL_BYTE, FIELD(normal));
    glColorPointer(4, GL_UNSIGNED_BYTE, FIELD(color));
    glClientActiveTexture(GL_TEXTURE1), glTexCoordPointer(2, GL_SHORT, FIELD(light)), glClientActiveTexture(GL_TEXTURE0);
}

static void tessellate(int first_quad, int quads, int is_model) {
    point_arrays(mesh + first_quad * 4, is_model), switch_arrays(glEnableClientState, is_model);
    glDrawArrays(GL_QUADS, 0, quads * 4);
    switch_arrays(glDisableClientState, is_model);
}

static void give_vertex(const Vertex *vertex) {
    glTexCoord2f(vertex->uv[0], vertex->uv[1]);
    glVertex3f(vertex->position[0], vertex->position[1], vertex->position[2]);
}

static void move(unsigned step) { glTranslatef(0, 0, (float)(step & 7) / 1024); }

static void immediate_chunk(unsigned step) {
    glPushMatrix(), move(step), glBegin(GL_QUADS);
    for (size_t index = 0; index < COUNT(mesh); index++) {
        if (index % 4 == 0) glColor4ubv(mesh[index].color);
        give_vertex(&mesh[index]);
    }
    glEnd(), glPopMatrix();
}

/* A strip for each glyph, and another page of the font now and then. */
static void immediate_text(unsigned step) {
    if (step % 20 == 0) glBindTexture(GL_TEXTURE_2D, atlases[step / 20 & 1]), glColor4f(1, 1, (float)(step / 20 & 1), 1);
    glBegin(GL_TRIANGLE_STRIP);
    give_vertex(mesh), give_vertex(mesh + 1), give_vertex(mesh + 3), give_vertex(mesh + 2);
    glEnd();
}

static void client_arrays(unsigned step) { glPushMatrix(), move(step), tessellate(0, BOX_QUADS, 0), glPopMatrix(); }

static void compile_chunk(unsigned step) {
    glNewList(chunks + step % CHUNKS, GL_COMPILE);
    glPushMatrix(), move(step), glScalef(0.999999f, 0.999999f, 0.999999f), tessellate(0, CHUNK_QUADS, 0), glPopMatrix();
    glEndList();
}

static void list_chunk(unsigned step) { glPushMatrix(), move(step), glCallList(chunks + step % CHUNKS), glPopMatrix(); }
static void list_rebuild(unsigned step) { compile_chunk(step), list_chunk(step); }

/* The parts of a lit model, six to an entity. */
static void list_model(unsigned step) {
    if (step % 6 == 0) glBindTexture(GL_TEXTURE_2D, atlases[step / 6 & 1]), glEnable(GL_LIGHTING), glEnable(GL_RESCALE_NORMAL);
    glPushMatrix(), move(step), glRotatef((float)(step & 7) / 16, 0, 0, 1), glCallList(box), glPopMatrix();
    if (step % 6 == 5) glDisable(GL_RESCALE_NORMAL), glDisable(GL_LIGHTING);
}

static void buffer_chunk(unsigned step) {
    if (step == 0) switch_arrays(glEnableClientState, 0);
    glPushMatrix(), move(step), glBindBuffer(GL_ARRAY_BUFFER, buffers[step % CHUNKS]), point_arrays(NULL, 0);
    glDrawArrays(GL_QUADS, 0, COUNT(mesh)), glPopMatrix();
}

static const Row ROWS[] = {
    {"immediate-chunk", immediate_chunk, 100}, {"immediate-text", immediate_text, 1000}, {"client-arrays", client_arrays, 1000},
    {"list-chunk", list_chunk, 500}, {"list-rebuild", list_rebuild, 20}, {"list-model", list_model, 600}, {"buffer-chunk", buffer_chunk, 500},
};

static GLuint white_texture(void) {
    static unsigned char texels[16 * 16 * 4];
    memset(texels, 255, sizeof texels);
    GLuint texture;
    glGenTextures(1, &texture), glBindTexture(GL_TEXTURE_2D, texture), glEnable(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 16, 16, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    return texture;
}

static void make_world(void) {
    switch_arrays(glDisableClientState, 0), glColor4f(1, 1, 1, 1);
    glActiveTexture(GL_TEXTURE1), white_texture();
    glMatrixMode(GL_TEXTURE), glLoadIdentity(), glScalef(1.f / 256, 1.f / 256, 1.f / 256), glTranslatef(8, 8, 8), glMatrixMode(GL_MODELVIEW);
    glActiveTexture(GL_TEXTURE0), atlases[0] = white_texture(), atlases[1] = white_texture();
    glEnable(GL_CULL_FACE), glEnable(GL_DEPTH_TEST), glDepthFunc(GL_LEQUAL), glEnable(GL_ALPHA_TEST), glAlphaFunc(GL_GREATER, 0.1f);
    glEnable(GL_FOG), glFogi(GL_FOG_MODE, GL_LINEAR), glFogf(GL_FOG_START, 96), glFogf(GL_FOG_END, 128);
    glEnable(GL_COLOR_MATERIAL), glEnable(GL_LIGHT0), glEnable(GL_LIGHT1);

    make_mesh(), chunks = glGenLists(CHUNKS), box = glGenLists(1);
    for (unsigned chunk = 0; chunk < CHUNKS; chunk++) compile_chunk(chunk);
    glNewList(box, GL_COMPILE);
    for (int face = 0; face < BOX_QUADS; face++) tessellate(face, 1, 1);
    glEndList();
    glGenBuffers(CHUNKS, buffers);
    for (int chunk = 0; chunk < CHUNKS; chunk++)
        glBindBuffer(GL_ARRAY_BUFFER, buffers[chunk]), glBufferData(GL_ARRAY_BUFFER, sizeof mesh, mesh, GL_STATIC_DRAW);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
}

int main(int argc, char **argv) { return run_benchmark((Benchmark){ROWS, COUNT(ROWS), SIZE, make_world, check_corner}, argc, argv); }
