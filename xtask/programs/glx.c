/* GLX, as a program sees it. */
#define GLX_GLXEXT_PROTOTYPES
#include "window.h"
#include <GL/glx.h>

static Display *x11;
static int last_error;

static int note_error(Display *display, XErrorEvent *event) { return (void)display, last_error = event->error_code; }

static Window open_window(XVisualInfo *visual) {
    CHECK(visual);
    XSetWindowAttributes attributes = {.colormap = XCreateColormap(x11, DefaultRootWindow(x11), visual->visual, AllocNone)};
    Window window = XCreateWindow(x11, DefaultRootWindow(x11), 0, 0, 32, 32, 0, visual->depth, InputOutput, visual->visual,
                                  CWColormap, &attributes);
    XMapRaised(x11, window);
    return window;
}

static Window open_legacy(int *wanted) {
    XVisualInfo *visual = glXChooseVisual(x11, DefaultScreen(x11), wanted);
    Window window = open_window(visual);
    CHECK(glXMakeCurrent(x11, window, glXCreateContext(x11, visual, NULL, True)));
    CHECK(!strncmp((const char *)glGetString(GL_RENDERER), "mgl", 3));
    return window;
}

static GLXFBConfig choose(const int *wanted) {
    int count;
    GLXFBConfig *configs = glXChooseFBConfig(x11, DefaultScreen(x11), wanted, &count);
    CHECK(configs && count > 0);
    GLXFBConfig best = configs[0];
    XFree(configs);
    return best;
}

static GLXContext create_core(GLXFBConfig config, int major, int minor) {
    PFNGLXCREATECONTEXTATTRIBSARBPROC create =
        (PFNGLXCREATECONTEXTATTRIBSARBPROC)glXGetProcAddress((const GLubyte *)"glXCreateContextAttribsARB");
    return create(x11, config, NULL, True, (int[]){GLX_CONTEXT_MAJOR_VERSION_ARB, major, GLX_CONTEXT_MINOR_VERSION_ARB, minor, 0});
}

static void legacy_window_shows_frames(void) {
    Window window = open_legacy((int[]){GLX_RGBA, GLX_DOUBLEBUFFER, GLX_DEPTH_SIZE, 1, GLX_STENCIL_SIZE, 1, 0});
    GLint stencil;
    glGetIntegerv(GL_STENCIL_BITS, &stencil);
    draw_red_under_blue(), glXSwapBuffers(x11, window);
    CHECK(stencil == 8 && comes_to_show(x11, window, 0, 31, 0xff0000) && comes_to_show(x11, window, 0, 0, 0xff));
}

static void single_buffer_shows_at_flush(void) {
    Window window = open_legacy((int[]){GLX_RGBA, 0});
    draw_red_under_blue(), glFlush();
    CHECK(comes_to_show(x11, window, 0, 31, 0xff0000));
}

static void core_context_reads_one_drawable_and_draws_another(void) {
    GLXFBConfig config = choose((int[]){GLX_DOUBLEBUFFER, True, GLX_DRAWABLE_TYPE, GLX_WINDOW_BIT | GLX_PBUFFER_BIT, 0});
    Window native = open_window(glXGetVisualFromFBConfig(x11, config));
    GLXWindow window = glXCreateWindow(x11, config, native, NULL);
    GLXPbuffer pbuffer = glXCreatePbuffer(x11, config, (int[]){GLX_PBUFFER_WIDTH, 32, GLX_PBUFFER_HEIGHT, 16, 0});
    GLXContext context = create_core(config, 3, 3);
    GLint profile;
    unsigned height, interval;
    CHECK(glXMakeCurrent(x11, pbuffer, context));
    glGetIntegerv(GL_CONTEXT_PROFILE_MASK, &profile), glXQueryDrawable(x11, pbuffer, GLX_HEIGHT, &height);
    CHECK(profile == GL_CONTEXT_CORE_PROFILE_BIT && height == 16);
    draw_red_under_blue();
    CHECK(glXMakeContextCurrent(x11, window, pbuffer, context));
    ((PFNGLXSWAPINTERVALEXTPROC)glXGetProcAddress((const GLubyte *)"glXSwapIntervalEXT"))(x11, window, 0);
    glXQueryDrawable(x11, window, GLX_SWAP_INTERVAL_EXT, &interval);
    glBlitFramebuffer(0, 0, 32, 16, 0, 0, 32, 32, GL_COLOR_BUFFER_BIT, GL_NEAREST), glXSwapBuffers(x11, window);
    CHECK(interval == 0 && comes_to_show(x11, native, 0, 17, 0xff0000) && comes_to_show(x11, native, 0, 14, 0xff));
    CHECK(glXMakeCurrent(x11, None, NULL));
    glXDestroyPbuffer(x11, pbuffer), glXDestroyWindow(x11, window), glXDestroyContext(x11, context);
}

static void errors_reach_the_x_handler(void) {
    XSetErrorHandler(note_error);
    GLXFBConfig config = choose((int[]){0});
    CHECK(!create_core(config, 3, 7) && last_error == BadMatch);
    CHECK(!glXCreateWindow(x11, config, 0x1fffff, NULL) && last_error == BadWindow);
    CHECK(!glXChooseVisual(x11, DefaultScreen(x11), (int[]){GLX_RGBA, GLX_STEREO, 0}));
}

static void x_fonts_become_lists(void) {
    open_legacy((int[]){GLX_RGBA, GLX_DOUBLEBUFFER, 0});
    GLuint list = glGenLists(1);
    glXUseXFont(XLoadFont(x11, "fixed"), 'L', 1, (int)list);
    glClear(GL_COLOR_BUFFER_BIT), glWindowPos2i(4, 4), glCallList(list);
    int foot = 0, top = 0;
    for (int x = 4; x < 12; x++) foot += pixel_at(x, 4) >> 8 != 0, top += pixel_at(x, 10) >> 8 != 0;
    CHECK(foot > 3 && top == 1);
}

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(legacy_window_shows_frames), TEST(single_buffer_shows_at_flush),
        TEST(core_context_reads_one_drawable_and_draws_another), TEST(errors_reach_the_x_handler), TEST(x_fonts_become_lists),
    };
    if (argc > 1) CHECK(x11 = XOpenDisplay(NULL));
    int status = run_test(tests, COUNT(tests), argc, argv);
    /* Some tests leave their context current, as programs do. */
    if (x11) XCloseDisplay(x11);
    return status;
}
