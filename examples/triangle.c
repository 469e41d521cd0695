/* A triangle from plain C and EGL, in an X11 window or in a pbuffer. It knows nothing of mgl:
 *
 *     cc examples/triangle.c -o triangle -lEGL -lGL -lX11 -lpng
 *     mgl run -- ./triangle [--png FILE [--headless]]
 */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <X11/Xlib.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 640, HEIGHT = 400 };

static const char *VERTEX =
    "#version 330\n"
    "layout(location = 0) in vec2 position;\n"
    "layout(location = 1) in vec3 color;\n"
    "out vec3 shade;\n"
    "void main() { gl_Position = vec4(position, 0.0, 1.0); shade = color; }";

static const char *FRAGMENT =
    "#version 330\n"
    "in vec3 shade;\n"
    "out vec4 result;\n"
    "void main() { result = vec4(shade, 1.0); }";

/* A position and a colour for each corner. */
static const float CORNERS[3][5] = {{-0.8f, -0.6f, 1, 0, 0}, {0.8f, -0.6f, 0, 1, 0}, {0, 0.8f, 0, 0, 1}};

static void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "cannot %s (EGL error %#x)\n", what, eglGetError());
    exit(1);
}

static void attach(GLuint program, GLenum stage, const char *source) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static void make_scene(void) {
    GLuint program = glCreateProgram(), array, vertices;
    GLint linked;
    attach(program, GL_VERTEX_SHADER, VERTEX);
    attach(program, GL_FRAGMENT_SHADER, FRAGMENT);
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    require(linked, "link the program");
    glUseProgram(program);

    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(1, &vertices);
    glBindBuffer(GL_ARRAY_BUFFER, vertices);
    glBufferData(GL_ARRAY_BUFFER, sizeof CORNERS, CORNERS, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof CORNERS[0], NULL);
    glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, sizeof CORNERS[0], (void *)(2 * sizeof(float)));
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
}

static void draw(int width, int height) {
    glViewport(0, 0, width, height);
    glClearColor(0.1f, 0.1f, 0.1f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static void save(const char *path, int width, int height) {
    png_image image = {.version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGBA};
    void *pixels = malloc(PNG_IMAGE_SIZE(image));
    require(pixels != NULL, "allocate the picture");
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    /* A negative stride, since GL's first row is the bottom one. */
    require(png_image_write_to_file(&image, path, 0, pixels, -4 * width, NULL), "write the picture");
    free(pixels);
}

int main(int argc, char **argv) {
    const char *png = NULL;
    int headless = 0, understood = 1;
    for (int index = 1; index < argc; index++) {
        if (!strcmp(argv[index], "--png") && index + 1 < argc) png = argv[++index];
        else if (!strcmp(argv[index], "--headless")) headless = 1;
        else understood = 0;
    }
    if (!understood || (headless && !png)) {
        fprintf(stderr, "usage: %s [--png FILE [--headless]]\n", argv[0]);
        return 2;
    }

    Display *x11 = headless ? NULL : XOpenDisplay(NULL);
    require(headless || x11, "open the X display");
    EGLDisplay display = eglGetPlatformDisplay(x11 ? EGL_PLATFORM_X11_KHR : EGL_PLATFORM_SURFACELESS_MESA, x11, NULL);
    require(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API), "start EGL");

    EGLConfig config;
    EGLint count, wanted[] = {EGL_SURFACE_TYPE, x11 ? EGL_WINDOW_BIT : EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                              EGL_OPENGL_BIT, EGL_NONE};
    require(eglChooseConfig(display, wanted, &config, 1, &count) && count, "find a config");

    EGLSurface surface;
    if (x11) {
        Window window = XCreateSimpleWindow(x11, DefaultRootWindow(x11), 0, 0, WIDTH, HEIGHT, 0, 0, 0);
        Atom close = XInternAtom(x11, "WM_DELETE_WINDOW", False);
        XSetWMProtocols(x11, window, &close, 1);
        XMapWindow(x11, window);
        surface = eglCreatePlatformWindowSurface(display, config, &window, NULL);
    } else {
        surface = eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, WIDTH, EGL_HEIGHT, HEIGHT, EGL_NONE});
    }
    EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
    require(surface && context && eglMakeCurrent(display, surface, surface, context), "make a context");
    printf("GL_RENDERER: %s\n", glGetString(GL_RENDERER));

    make_scene();
    XEvent event;
    do {
        EGLint width, height;
        eglQuerySurface(display, surface, EGL_WIDTH, &width);
        eglQuerySurface(display, surface, EGL_HEIGHT, &height);
        draw(width, height);
        if (png) save(png, width, height);
        require(eglSwapBuffers(display, surface), "show the frame");
    } while (!png && !XCheckTypedEvent(x11, ClientMessage, &event));

    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display);
    if (x11) XCloseDisplay(x11);
    return 0;
}
