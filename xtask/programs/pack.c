/* Loads a shader pack as Iris does, one program after another, and draws a first frame with all of them.
 *
 *     pack core|compat PROGRAMS LOADS
 *
 * The programs are 000.vert, 000.frag and so on, in the working folder. Each load replaces the one before, and has its
 * line of figures. */
#include "files.h"
#include "timing.h"

enum { SIZE = 16, MOST_PROGRAMS = 1000 };

static const char *source(unsigned index, const char *extension) {
    char path[32];
    snprintf(path, sizeof path, "%03u.%s", index, extension);
    return read_text(path);
}

static void draw_with(GLuint program, unsigned index) {
    static const float IDENTITY[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    glUseProgram(program);
    glUniformMatrix4fv(glGetUniformLocation(program, "gbufferModelView"), 1, GL_FALSE, IDENTITY);
    glUniformMatrix4fv(glGetUniformLocation(program, "gbufferProjection"), 1, GL_FALSE, IDENTITY);
    (index % 3 ? glDisable : glEnable)(GL_BLEND), (index % 2 ? glDisable : glEnable)(GL_DEPTH_TEST);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    static const char *sources[MOST_PROGRAMS][2];
    static GLuint programs[MOST_PROGRAMS];
    unsigned count = (unsigned)atoi(argv[2]);
    CHECK(count <= MOST_PROGRAMS);
    for (unsigned index = 0; index < count; index++) sources[index][0] = source(index, "vert"), sources[index][1] = source(index, "frag");

    open_context(argv[1], SIZE);
    GLuint array, buffer;
    glGenVertexArrays(1, &array), glBindVertexArray(array), glGenBuffers(1, &buffer), glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, 6 * sizeof(float), (float[]){-1, -1, 0, -1, -1, 0}, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL), glEnableVertexAttribArray(0);
    glClear(GL_COLOR_BUFFER_BIT), glFinish();

    for (int load = 0; load < atoi(argv[3]); load++) {
        Time start = now();
        for (unsigned index = 0; index < count; index++) {
            GLuint program = programs[index] = glCreateProgram();
            attach(program, GL_VERTEX_SHADER, sources[index][0]), attach(program, GL_FRAGMENT_SHADER, sources[index][1]);
            glBindAttribLocation(program, 0, "vaPosition"), linked(program);
        }
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        for (unsigned index = 0; index < count; index++) draw_with(programs[index], index);
        glFinish();
        print_figures(count, since(start)), printf(" resident %ld", memory("VmRSS:"));
        if (&vulkan_counts) printf(" compiles %ld pipelines %ld", vulkan_counts.compiles, vulkan_counts.pipelines);
        puts("");
        glUseProgram(0);
        for (unsigned index = 0; index < count; index++) glDeleteProgram(programs[index]);
        CHECK(glGetError() == GL_NO_ERROR);
    }
    /* A game that ends in order destroys its context. */
    EGLDisplay display = eglGetCurrentDisplay();
    CHECK(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT) && eglTerminate(display));
    return 0;
}
