/* What Android's Minecraft launchers do with a renderer, step by step. They load the library that POJAVEXEC_EGL names
 * themselves, with no glvnd. An X window stands in for Android's. */
#include "window.h"
#include <dlfcn.h>

static void *library;
static void *(*get_address)(const char *);

/* Calls mgl's function, whatever the program was linked with. */
#define MGL(name) ((__typeof__(name) *)address_of(#name))

static void *address_of(const char *name) {
    void *address = get_address(name);
    CHECK(address && address == dlsym(library, name));
    return address;
}

static void load(void) {
    CHECK(library = dlopen(getenv("POJAVEXEC_EGL"), RTLD_NOW | RTLD_LOCAL));
    CHECK(get_address = dlsym(library, "eglGetProcAddress"));
}

static void finds_functions_before_any_display(void) {
    static const char *const NAMES[] = {
        "eglBindAPI", "eglChooseConfig", "eglCreateContext", "eglCreatePbufferSurface", "eglCreateWindowSurface",
        "eglDestroyContext", "eglDestroySurface", "eglGetConfigAttrib", "eglGetCurrentContext", "eglGetCurrentSurface",
        "eglGetDisplay", "eglGetError", "eglInitialize", "eglMakeCurrent", "eglQuerySurface", "eglReleaseThread",
        "eglSwapBuffers", "eglSwapInterval", "eglTerminate", "glXGetProcAddress", "glBegin", "glDrawArraysInstancedARB",
        "glMultiDrawElementsIndirectCount",
    };
    load();
    for (size_t index = 0; index < COUNT(NAMES); index++) address_of(NAMES[index]);
    CHECK(!get_address("gl4es_init") && !get_address("glOtherRenderersSecret") && !get_address("") && !get_address(NULL));
    void *(*lwjgl_lookup)(const char *) = address_of("glXGetProcAddress");
    CHECK(lwjgl_lookup("glClear") == address_of("glClear"));
}

static void calls_with_no_context_are_harmless(void) {
    GLint untouched = 7;
    load();
    MGL(glClear)(GL_COLOR_BUFFER_BIT), MGL(glVertex2f)(0, 0), MGL(glGetIntegerv)(GL_MAJOR_VERSION, &untouched);
    CHECK(!MGL(glGetString)(GL_VERSION) && !MGL(glCreateProgram)() && MGL(glGetError)() == GL_NO_ERROR && untouched == 7);
    EGLint (*get_error)(void) = MGL(eglGetError);
    CHECK(!MGL(eglInitialize)(&untouched, NULL, NULL) && get_error() == EGL_BAD_DISPLAY);
}

static void library_closes_while_links_run(void) {
    const char *source = "#version 430\nlayout(local_size_x = 1) in; buffer B { float x; }; void main() { x = sin(x); }";
    for (int round = 0; round < 2; round++) {
        load();
        EGLDisplay display = MGL(eglGetDisplay)(EGL_DEFAULT_DISPLAY);
        CHECK(MGL(eglInitialize)(display, NULL, NULL));
        CHECK(MGL(eglMakeCurrent)(display, NULL, NULL, MGL(eglCreateContext)(display, EGL_NO_CONFIG_KHR, NULL, NULL)));
        for (int index = 0; index < 24; index++) {
            GLuint program = MGL(glCreateProgram)(), shader = MGL(glCreateShader)(GL_COMPUTE_SHADER);
            MGL(glShaderSource)(shader, 1, &source, NULL), MGL(glCompileShader)(shader);
            MGL(glAttachShader)(program, shader), MGL(glLinkProgram)(program);
        }
        CHECK(MGL(glGetError)() == GL_NO_ERROR && !dlclose(library));
    }
}

static Window open_window(Display *x11) {
    Window window = XCreateSimpleWindow(x11, DefaultRootWindow(x11), 0, 0, 32, 32, 0, 0, 0);
    XMapRaised(x11, window), XSync(x11, False);
    return window;
}

static void play(EGLint alpha, EGLint depth) {
    load();
    Display *x11 = XOpenDisplay(NULL);
    EGLDisplay display = MGL(eglGetDisplay)(EGL_DEFAULT_DISPLAY);
    EGLConfig config;
    EGLint count, visual, wanted[] = {EGL_BLUE_SIZE, 8, EGL_GREEN_SIZE, 8, EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, alpha,
        EGL_DEPTH_SIZE, depth, EGL_SURFACE_TYPE, EGL_WINDOW_BIT | EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_NONE};
    CHECK(MGL(eglInitialize)(display, NULL, NULL) && MGL(eglChooseConfig)(display, wanted, &config, 1, &count) && count == 1);
    CHECK(MGL(eglGetConfigAttrib)(display, config, EGL_NATIVE_VISUAL_ID, &visual) && visual);

    /* It asks for OpenGL ES, and expects desktop OpenGL. */
    CHECK(MGL(eglBindAPI)(EGL_OPENGL_ES_API));
    EGLContext context = MGL(eglCreateContext)(display, config, NULL, (EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE});
    Window window = open_window(x11);
    EGLSurface surface = MGL(eglCreateWindowSurface)(display, config, window, NULL);
    CHECK(MGL(eglMakeCurrent)(display, surface, surface, context) && MGL(eglSwapInterval)(display, 0));
    GLint profile;
    MGL(glGetIntegerv)(GL_CONTEXT_PROFILE_MASK, &profile);
    CHECK(profile == GL_CONTEXT_COMPATIBILITY_PROFILE_BIT && !strncmp((const char *)MGL(glGetString)(GL_VERSION), "4.6", 3));

    GLuint texture, framebuffer;
    MGL(glGenTextures)(1, &texture), MGL(glBindTexture)(GL_TEXTURE_2D, texture);
    MGL(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, "\x12\x34\x56\xff");
    MGL(glGenFramebuffers)(1, &framebuffer), MGL(glBindFramebuffer)(GL_READ_FRAMEBUFFER, framebuffer);
    MGL(glFramebufferTexture2D)(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);

    /* To the background on a pbuffer, and back on a new window, twice. */
    for (int step = 0; step < 4; step++) {
        CHECK(MGL(eglMakeCurrent)(display, NULL, NULL, NULL) && MGL(eglDestroySurface)(display, surface));
        if (step % 2 == 0) {
            XDestroyWindow(x11, window);
            surface = MGL(eglCreatePbufferSurface)(display, config, (EGLint[]){EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE});
        } else {
            surface = MGL(eglCreateWindowSurface)(display, config, window = open_window(x11), NULL);
        }
        CHECK(MGL(eglMakeCurrent)(display, surface, surface, context) && MGL(eglGetCurrentSurface)(EGL_DRAW) == surface);
        MGL(glBlitFramebuffer)(0, 0, 1, 1, 0, 0, 32, 32, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        CHECK(MGL(eglSwapBuffers)(display, surface) && MGL(glGetError)() == GL_NO_ERROR);
        CHECK(step % 2 == 0 || comes_to_show(x11, window, 16, 16, 0x123456));
    }
    CHECK(MGL(eglMakeCurrent)(display, NULL, NULL, NULL) && MGL(eglDestroySurface)(display, surface));
    CHECK(MGL(eglDestroyContext)(display, context) && MGL(eglTerminate)(display) && MGL(eglReleaseThread)() && !dlclose(library));
}

static void pojav_survives_the_background(void) { play(8, 24); }
static void amethyst_survives_the_background(void) { play(0, 16); }

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(finds_functions_before_any_display), TEST(calls_with_no_context_are_harmless),
        TEST(pojav_survives_the_background), TEST(amethyst_survives_the_background), TEST(library_closes_while_links_run),
    };
    return run_test(tests, COUNT(tests), argc, argv);
}
