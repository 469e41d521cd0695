/* Times one kind of draw, the same in desktop GL and in GLES, so that mgl can be set beside the host's own driver.
 *
 * Every draw covers a pixel, and each row must leave that pixel lit. */
#include "timing.h"

enum { SIZE = 16, FRAME = 1000, RING = 3 };
static const float TRIANGLE[] = {-1, -1, -0.8f, -1, -1, -0.8f};
static const float IDENTITY[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

static GLuint programs[2], textures[2], arrays[2], buffers[2];
static GLint tint, matrix;
static unsigned char white[32 * 32 * 4];
static char *mapping;
static GLsync fences[RING];

static int is_gles(void) { return eglQueryAPI() == EGL_OPENGL_ES_API; }

static void draw(void) { glDrawArrays(GL_TRIANGLES, 0, 3); }
static void unchanged(unsigned step) { (void)step, draw(); }
static void indexed(unsigned step) { (void)step, glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_SHORT, NULL); }
static void set_uniform(unsigned step) { glUniform4f(tint, 1, 1, (float)(step & 1), 1); }
static void uniform(unsigned step) { set_uniform(step), draw(); }
static void texture(unsigned step) { glBindTexture(GL_TEXTURE_2D, textures[step & 1]), draw(); }
static void program(unsigned step) { glUseProgram(programs[step & 1]), draw(); }
static void vertex_array(unsigned step) { glBindVertexArray(arrays[step & 1]), draw(); }
static void blend(unsigned step) { (step & 1 ? glEnable : glDisable)(GL_BLEND), draw(); }

static void empty(unsigned step) {
    if (step % FRAME == 0) draw();
}

static void uniform_alone(unsigned step) { set_uniform(step), empty(step); }

static void minecraft(unsigned step) {
    float moved[16];
    memcpy(moved, IDENTITY, sizeof moved);
    moved[14] = (float)(step & 7) / 16;
    glUniformMatrix4fv(matrix, 1, GL_FALSE, moved);
    glBindTexture(GL_TEXTURE_2D, textures[step & 1]);
    glBindVertexArray(arrays[step & 1]);
    indexed(step);
}

static void orphan(unsigned step) { (void)step, glBufferData(GL_ARRAY_BUFFER, sizeof TRIANGLE, TRIANGLE, GL_STREAM_DRAW), draw(); }
static void sub_data(unsigned step) { (void)step, glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof TRIANGLE, TRIANGLE), draw(); }

static void persistent(unsigned step) {
    if (!mapping) {
        GLbitfield flags = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
        PFNGLBUFFERSTORAGEPROC storage = (PFNGLBUFFERSTORAGEPROC)eglGetProcAddress(is_gles() ? "glBufferStorageEXT" : "glBufferStorage");
        storage(GL_ARRAY_BUFFER, RING * FRAME * sizeof TRIANGLE, NULL, flags);
        CHECK(mapping = glMapBufferRange(GL_ARRAY_BUFFER, 0, RING * FRAME * sizeof TRIANGLE, flags));
    }
    unsigned slot = step % (RING * FRAME);
    GLsync *fence = &fences[slot / FRAME];
    if (*fence) glClientWaitSync(*fence, GL_SYNC_FLUSH_COMMANDS_BIT, ~0ull), glDeleteSync(*fence), *fence = NULL;
    memcpy(mapping + slot * sizeof TRIANGLE, TRIANGLE, sizeof TRIANGLE);
    glDrawArrays(GL_TRIANGLES, (GLint)slot * 3, 3);
    if (slot % FRAME == FRAME - 1) *fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}

/* Animated tiles of an atlas: many uploads, then a draw. */
static void upload(unsigned step, GLenum format, GLenum type) {
    glTexSubImage2D(GL_TEXTURE_2D, 0, step % 16 * 16, step / 16 % 16 * 16, 16, 16, format, type, white);
    if (step % 100 == 99) draw();
}

static void tile_upload(unsigned step) { upload(step, GL_RGBA, GL_UNSIGNED_BYTE); }

/* As Minecraft sends them: part of a larger image, in a format that GLES lacks. */
static void tile_upload_bgra(unsigned step) {
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 32), glPixelStorei(GL_UNPACK_SKIP_PIXELS, step & 16), glPixelStorei(GL_UNPACK_SKIP_ROWS, step & 16);
    upload(step, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV);
}

static const Row ROWS[] = {
    {"unchanged", unchanged, FRAME}, {"indexed", indexed, FRAME}, {"uniform", uniform, FRAME}, {"uniform-alone", uniform_alone, FRAME},
    {"texture", texture, FRAME}, {"program", program, FRAME}, {"vertex-array", vertex_array, FRAME}, {"blend", blend, FRAME},
    {"minecraft", minecraft, FRAME}, {"orphan", orphan, FRAME}, {"sub-data", sub_data, FRAME}, {"persistent", persistent, FRAME},
    {"tile-upload", tile_upload, FRAME}, {"tile-upload-bgra", tile_upload_bgra, FRAME}, {"empty", empty, FRAME},
};

static void make_objects(void) {
    const char *version = is_gles() ? "#version 300 es\nprecision highp float;\n" : "#version 330\n";
    static unsigned char atlas[256 * 256 * 4];
    memset(atlas, 255, sizeof atlas), memset(white, 255, sizeof white);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0), glPixelStorei(GL_UNPACK_SKIP_PIXELS, 0), glPixelStorei(GL_UNPACK_SKIP_ROWS, 0);
    GLuint indices;
    glGenTextures(2, textures), glGenVertexArrays(2, arrays), glGenBuffers(2, buffers), glGenBuffers(1, &indices);
    for (int i = 0; i < 2; i++) {
        programs[i] = link_program(version,
            "layout(location = 0) in vec4 at; uniform mat4 matrix; out vec2 uv;"
            "void main() { gl_Position = matrix * at; uv = at.xy; }",
            i ? "in vec2 uv; uniform sampler2D atlas; uniform vec4 tint; out vec4 color; void main() { color = tint * texture(atlas, uv); }"
              : "in vec2 uv; uniform sampler2D atlas; uniform vec4 tint; out vec4 color; void main() { color = tint * texture(atlas, -uv); }");
        glUseProgram(programs[i]);
        glUniform4f(tint = glGetUniformLocation(programs[i], "tint"), 1, 1, 1, 1);
        glUniformMatrix4fv(matrix = glGetUniformLocation(programs[i], "matrix"), 1, GL_FALSE, IDENTITY);
        glBindTexture(GL_TEXTURE_2D, textures[i]);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 256, 256, 0, GL_RGBA, GL_UNSIGNED_BYTE, atlas);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glBindVertexArray(arrays[i]);
        glBindBuffer(GL_ARRAY_BUFFER, buffers[i]);
        glBufferData(GL_ARRAY_BUFFER, sizeof TRIANGLE, TRIANGLE, GL_DYNAMIC_DRAW);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices);
        glBufferData(GL_ELEMENT_ARRAY_BUFFER, 6, (GLushort[]){0, 1, 2}, GL_STATIC_DRAW);
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
        glEnableVertexAttribArray(0);
    }
    glDisable(GL_BLEND), glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
}

int main(int argc, char **argv) { return run_benchmark((Benchmark){ROWS, COUNT(ROWS), SIZE, make_objects, check_corner}, argc, argv); }
