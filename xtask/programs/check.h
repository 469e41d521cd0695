/* What the C programs here share: checks that stop the program, and a headless EGL context. */
#pragma once
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))

static inline void fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    exit(1);
}

typedef struct {
    EGLDisplay display;
    EGLConfig config;
    EGLSurface surface;
    EGLContext context;
} Headless;

static const EGLint CORE[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
static const EGLint LEGACY[] = {EGL_NONE};

/* Makes a context current on a square RGBA8 pbuffer with depth. */
static inline Headless open_headless(EGLenum api, const EGLint *attributes, EGLint size) {
    Headless it = {.display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL)};
    CHECK(eglInitialize(it.display, NULL, NULL) && eglBindAPI(api));
    EGLint found, wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                              EGL_ALPHA_SIZE,   8,               EGL_DEPTH_SIZE,      24,
                              EGL_NONE};
    CHECK(eglChooseConfig(it.display, wanted, &it.config, 1, &found) && found == 1);
    it.surface = eglCreatePbufferSurface(it.display, it.config, (EGLint[]){EGL_WIDTH, size, EGL_HEIGHT, size, EGL_NONE});
    it.context = eglCreateContext(it.display, it.config, EGL_NO_CONTEXT, attributes);
    CHECK(it.surface && it.context && eglMakeCurrent(it.display, it.surface, it.surface, it.context));
    return it;
}

static inline Headless open_mgl(const EGLint *attributes) {
    Headless it = open_headless(EGL_OPENGL_API, attributes, 8);
    CHECK(!strncmp((const char *)glGetString(GL_RENDERER), "mgl", 3));
    return it;
}

/* Starts to link two stages; `version` is their first line. */
static inline GLuint start_link(const char *version, const char *vertex, const char *fragment) {
    GLuint program = glCreateProgram();
    for (int stage = 0; stage < 2; stage++) {
        GLuint shader = glCreateShader(stage ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 2, (const char *[]){version, stage ? fragment : vertex}, NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    return program;
}

static inline GLuint link_program(const char *version, const char *vertex, const char *fragment) {
    GLuint program = start_link(version, vertex, fragment);
    GLint linked;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    CHECK(linked);
    return program;
}

/* The pixel at (x, y) of the read framebuffer, as 0xRRGGBBAA. */
static inline unsigned pixel_at(int x, int y) {
    unsigned char pixel[4] = {0};
    glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    return (unsigned)pixel[0] << 24 | pixel[1] << 16 | pixel[2] << 8 | pixel[3];
}

typedef struct {
    const char *name;
    void (*run)(void);
} Test;
#define TEST(function) {#function, function}

/* Runs the test that the argument names; with no argument, lists them. */
static inline int run_test(const Test *tests, size_t count, int argc, char **argv) {
    for (size_t index = 0; index < count; index++) {
        if (argc == 1) puts(tests[index].name);
        else if (!strcmp(argv[1], tests[index].name)) return tests[index].run(), 0;
    }
    return argc != 1;
}
