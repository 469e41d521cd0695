/* EGL and the C ABI, as a program sees them. */
#include "window.h"
#include <pthread.h>

#define GL_FAILS(call, code) ((call), CHECK(glGetError() == (code)))
#define EGL_FAILS(call, code) CHECK(!(call) && eglGetError() == (code))

static void clear_to(float red, float green, float blue) {
    glClearColor(red, green, blue, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

static GLuint tinted_program(void) {
    GLuint program = link_program("#version 330\n", "layout(location = 0) in vec4 at; void main() { gl_Position = at; }",
                                  "uniform vec4 tint[2]; out vec4 color; void main() { color = tint[0] + tint[1]; }");
    glUseProgram(program);
    return program;
}

static const float COVER[] = {-1, -1, 3, -1, -1, 3};

static void draws_from_buffers(void) {
    open_mgl(CORE);
    GLuint program = tinted_program(), array, buffer;
    glUniform4fv(glGetUniformLocation(program, "tint"), 2, (float[]){1, 0, 0, 0, 0, 0, 1, 1});
    glGenVertexArrays(1, &array), glBindVertexArray(array);
    glGenBuffers(1, &buffer), glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof COVER, NULL, GL_STATIC_DRAW);
    memcpy(glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY), COVER, sizeof COVER);
    CHECK(glUnmapBuffer(GL_ARRAY_BUFFER));
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL), glEnableVertexAttribArray(0);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    CHECK(pixel_at(4, 4) == 0xff00ffff && glGetError() == GL_NO_ERROR);
    GL_FAILS(glBegin(GL_TRIANGLES), GL_INVALID_OPERATION);
}

/* A texture whose texels all differ, then a white half at half strength, then a hidden layer behind both. */
static void every_pixel_of_a_picture_is_right(void) {
    open_mgl(CORE);
    GLuint array, texture, program = link_program("#version 330\n",
        "uniform vec2 place; void main() { gl_Position = vec4(vec2(gl_VertexID % 2, gl_VertexID / 2) * place.x - 1, place.y, 1); }",
        "uniform sampler2D image; uniform float white; out vec4 color;"
        "void main() { color = max(texture(image, gl_FragCoord.xy / 8), white); }");
    GLint place = glGetUniformLocation(program, "place");
    GLubyte texels[8][8][3], picture[8][8][4];
    for (int index = 0; index < 8 * 8 * 3; index++) ((GLubyte *)texels)[index] = index;
    glGenTextures(1, &texture), glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, 8, 8, 0, GL_BGR, GL_UNSIGNED_BYTE, texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glGenVertexArrays(1, &array), glBindVertexArray(array), glUseProgram(program);
    glClear(GL_DEPTH_BUFFER_BIT), glEnable(GL_DEPTH_TEST);
    glUniform2f(place, 4, 0), glDrawArrays(GL_TRIANGLES, 0, 3);
    glEnable(GL_BLEND), glBlendColor(0, 0, 0, 0.5), glBlendFunc(GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA);
    glUniform1f(glGetUniformLocation(program, "white"), 1);
    glUniform2f(place, 2.125, -0.5), glDrawArrays(GL_TRIANGLES, 0, 3);
    glUniform2f(place, 4, 0.5), glDrawArrays(GL_TRIANGLES, 0, 3);
    glReadPixels(0, 0, 8, 8, GL_RGBA, GL_UNSIGNED_BYTE, picture);
    for (int index = 0; index < 8 * 8 * 3; index++) {
        int y = index / 24, x = index / 3 % 8, channel = index % 3, texel = texels[y][x][2 - channel];
        CHECK(abs(picture[y][x][channel] - (x + y < 8 ? (texel + 255) / 2 : texel)) <= 1);
    }
}

static void legacy_context_draws_from_client_memory(void) {
    open_mgl(LEGACY);
    glUniform4fARB(glGetUniformLocationARB(tinted_program(), "tint[1]"), 0, 1, 0, 1);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, COVER), glEnableVertexAttribArray(0);
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, (GLubyte[]){0, 1, 2});
    CHECK(pixel_at(4, 4) == 0x00ff00ff && glGetError() == GL_NO_ERROR);
}

static void lists_keep_copies_of_arguments(void) {
    open_mgl(LEGACY);
    GLuint program = tinted_program(), list = glGenLists(1);
    GLint tint = glGetUniformLocation(program, "tint"), width = -1;
    float values[4] = {1, 2, 3, 4};
    GLubyte texels[8] = {0, 0, 0, 0, 9, 8, 7, 6};
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 1);
    glNewList(list, GL_COMPILE);
    glUniform4fv(tint, 1, values);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    GL_FAILS(glDepthFunc(GL_RGBA), GL_NO_ERROR);
    glEndList();
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &width);
    CHECK(width == 0);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 0), memset(values, 0, sizeof values), memset(texels, 0, sizeof texels);
    GL_FAILS(glCallList(list), GL_INVALID_ENUM);
    glGetUniformfv(program, tint, values), glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    CHECK(values[3] == 4 && texels[0] == 9 && texels[3] == 6);
}

static void wild_arguments_are_errors(void) {
    open_mgl(CORE);
    GLuint names[1];
    GLint tint = glGetUniformLocation(tinted_program(), "tint");
    GL_FAILS(glEnable(0xdead), GL_INVALID_ENUM);
    GL_FAILS(glClear(0x80000000), GL_INVALID_VALUE);
    GL_FAILS(glGenBuffers(-1, names), GL_INVALID_VALUE);
    GL_FAILS(glDeleteTextures(1, NULL), GL_INVALID_VALUE);
    GL_FAILS(glUniform4fv(tint, -1, COVER), GL_INVALID_VALUE);
    GL_FAILS(glUniformMatrix4fv(tint, 0x7fffffff, 0, NULL), GL_INVALID_VALUE);
    GL_FAILS(glBindTextures(0, 0x7fffffff, NULL), GL_INVALID_OPERATION);
    GL_FAILS(glDrawArrays(GL_TRIANGLES, 0, -1), GL_INVALID_VALUE);
    GL_FAILS(glShaderSource(glCreateShader(GL_VERTEX_SHADER), 1, (const char *[]){NULL}, NULL), GL_INVALID_VALUE);
    GL_FAILS(CHECK(glGetUniformLocation(0, "tint") == -1), GL_INVALID_VALUE);
    GL_FAILS(CHECK(glClientWaitSync((GLsync)names, 0, 0) == GL_WAIT_FAILED), GL_INVALID_VALUE);
    GL_FAILS(CHECK(!glIsSync((GLsync)names)), GL_NO_ERROR);
    GLboolean mask = 7;
    glDepthMask(2), glGetBooleanv(GL_DEPTH_WRITEMASK, &mask);
    CHECK(mask == GL_TRUE);
}

static void results_stay_inside_their_arrays(void) {
    open_mgl(CORE);
    GLuint program = tinted_program();
    char name[5] = "####";
    GLsizei length;
    GLint size;
    GLenum type;
    glGetActiveUniform(program, 0, 3, &length, &size, &type, name);
    CHECK(!memcmp(name, "ti\0#", 4) && length == 2 && size == 2 && type == GL_FLOAT_VEC4);
    float values[4] = {5, 5, 5, 5};
    GL_FAILS(glGetnUniformfv(program, glGetUniformLocation(program, "tint"), 12, values), GL_INVALID_OPERATION);
    CHECK(values[0] == 5);
}

static void on_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length, const char *text, const void *count) {
    (void)id, (void)severity;
    CHECK(source == GL_DEBUG_SOURCE_API && type == GL_DEBUG_TYPE_ERROR && length == (GLsizei)strlen(text));
    CHECK(strstr(text, ++*(int *)count == 1 ? "glEnable" : "glCullFace"));
    if (*(int *)count == 1) glCullFace(0), clear_to(0, 0, 1);
}

static void debug_callback_may_call_gl(void) {
    open_mgl((EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_DEBUG, 1, EGL_NONE});
    int count = 0;
    void *user;
    glDebugMessageCallback(on_message, &count);
    glGetPointerv(GL_DEBUG_CALLBACK_USER_PARAM, &user);
    GL_FAILS(glEnable(0xdead), GL_INVALID_ENUM);
    CHECK(user == &count && count == 2 && pixel_at(0, 0) == 0x0000ffff);
}

static void *bind_and_end(void *argument) {
    Headless *it = argument;
    if (!eglMakeCurrent(it->display, it->surface, it->surface, it->context)) return (void *)(size_t)eglGetError();
    clear_to(1, 1, 0);
    return NULL;
}

static size_t on_another_thread(void *(*function)(void *), Headless *it) {
    pthread_t thread;
    void *result;
    CHECK(!pthread_create(&thread, NULL, function, it) && !pthread_join(thread, &result));
    return (size_t)result;
}

static void context_moves_between_threads(void) {
    Headless it = open_mgl(CORE);
    CHECK(on_another_thread(bind_and_end, &it) == EGL_BAD_ACCESS);
    CHECK(eglMakeCurrent(it.display, NULL, NULL, NULL) && on_another_thread(bind_and_end, &it) == 0);
    CHECK(eglMakeCurrent(it.display, it.surface, it.surface, it.context) && pixel_at(0, 0) == 0xffff00ff);
}

static void *upload_in_shared_context(void *argument) {
    Headless *it = argument;
    GLuint buffer;
    CHECK(eglBindAPI(EGL_OPENGL_API));
    CHECK(eglMakeCurrent(it->display, NULL, NULL, eglCreateContext(it->display, EGL_NO_CONFIG_KHR, it->context, CORE)));
    CHECK(glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_UNDEFINED);
    glCreateBuffers(1, &buffer), glNamedBufferData(buffer, 4, "mgl", GL_STATIC_DRAW), glFinish();
    CHECK(eglReleaseThread());
    return (void *)(size_t)buffer;
}

static void contexts_share_across_threads(void) {
    Headless it = open_mgl(CORE);
    char text[4];
    glGetNamedBufferSubData((GLuint)on_another_thread(upload_in_shared_context, &it), 0, 4, text);
    CHECK(!strcmp(text, "mgl"));
}

static void current_objects_outlive_their_handles(void) {
    Headless it = open_mgl(CORE);
    CHECK(eglDestroySurface(it.display, it.surface) && eglDestroyContext(it.display, it.context) && eglTerminate(it.display));
    clear_to(0, 1, 1);
    CHECK(pixel_at(0, 0) == 0x00ffffff && eglGetCurrentContext() == it.context);
    CHECK(eglMakeCurrent(it.display, NULL, NULL, NULL));
    EGL_FAILS(eglQueryString(it.display, EGL_VENDOR), EGL_NOT_INITIALIZED);
    CHECK(eglInitialize(it.display, NULL, NULL));
    EGL_FAILS(eglMakeCurrent(it.display, NULL, NULL, it.context), EGL_BAD_CONTEXT);
}

static void bad_requests_get_their_errors(void) {
    Headless it = open_mgl(CORE);
    EGLint count, samples, stencil;
    EGLConfig config;
    EGL_FAILS(eglCreateContext(it.display, it.config, NULL, ((EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 5, EGL_NONE})), EGL_BAD_MATCH);
    EGL_FAILS(eglCreateContext(it.display, it.config, NULL, ((EGLint[]){EGL_WIDTH, 1, EGL_NONE})), EGL_BAD_ATTRIBUTE);
    EGL_FAILS(eglCreateContext(it.display, &count, NULL, CORE), EGL_BAD_CONFIG);
    EGL_FAILS(eglCreatePbufferSurface(it.display, it.config, ((EGLint[]){EGL_WIDTH, -1, EGL_NONE})), EGL_BAD_PARAMETER);
    EGL_FAILS(eglCreatePbufferSurface(it.display, it.config, ((EGLint[]){EGL_WIDTH, 1 << 30, EGL_NONE})), EGL_BAD_ALLOC);
    EGL_FAILS(eglMakeCurrent(it.display, it.surface, NULL, it.context), EGL_BAD_MATCH);
    EGL_FAILS(eglSwapBuffers(it.display, it.context), EGL_BAD_SURFACE);
    EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_SAMPLES, 2, EGL_NONE};
    CHECK(eglChooseConfig(it.display, wanted, &config, 1, &count) && count == 1);
    CHECK(eglGetConfigAttrib(it.display, config, EGL_SAMPLES, &samples) && samples == 4);
    CHECK(eglGetConfigAttrib(it.display, config, EGL_STENCIL_SIZE, &stencil) && stencil == 0);
}

static void first_device_is_mgl(void) {
    EGLDeviceEXT devices[8];
    EGLint count;
    CHECK(((PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT"))(8, devices, &count) && count > 0);
    PFNEGLQUERYDEVICESTRINGEXTPROC query = (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    for (int index = 0; index < count; index++) CHECK(query(devices[index], EGL_EXTENSIONS));
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[0], NULL);
    CHECK(eglInitialize(display, NULL, NULL) && !strcmp(eglQueryString(display, EGL_VENDOR), "mgl"));
}

static void window_shows_frames_resizes_and_goes(void) {
    Display *x11 = XOpenDisplay(NULL);
    Window window = XCreateSimpleWindow(x11, DefaultRootWindow(x11), 0, 0, 32, 32, 0, 0, 0);
    XMapRaised(x11, window);
    EGLDisplay display = eglGetDisplay(x11);
    EGLConfig config;
    EGLint count, width;
    CHECK(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) && eglChooseConfig(display, NULL, &config, 1, &count));
    EGL_FAILS(eglCreateWindowSurface(display, config, window + 1, NULL), EGL_BAD_NATIVE_WINDOW);
    EGLSurface surface = eglCreateWindowSurface(display, config, window, NULL);
    CHECK(eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, NULL, CORE)));
    XResizeWindow(x11, window, 48, 40), XSync(x11, False);
    CHECK(eglSwapBuffers(display, surface) && eglQuerySurface(display, surface, EGL_WIDTH, &width) && width == 48);
    draw_red_under_blue();
    CHECK(eglSwapBuffers(display, surface) && comes_to_show(x11, window, 47, 39, 0xff0000) && comes_to_show(x11, window, 47, 0, 0xff));
    XDestroyWindow(x11, window), XSync(x11, False);
    /* Mesa's software EGL does not tell the GLES backend that a window is gone. */
    if (strncmp((const char *)glGetString(GL_RENDERER), "mgl gles", 8)) EGL_FAILS(eglSwapBuffers(display, surface), EGL_BAD_NATIVE_WINDOW);
    CHECK(eglMakeCurrent(display, NULL, NULL, NULL) && eglTerminate(display));
    XCloseDisplay(x11);
}

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(draws_from_buffers), TEST(legacy_context_draws_from_client_memory), TEST(lists_keep_copies_of_arguments),
        TEST(wild_arguments_are_errors), TEST(results_stay_inside_their_arrays), TEST(debug_callback_may_call_gl),
        TEST(context_moves_between_threads), TEST(contexts_share_across_threads),
        TEST(current_objects_outlive_their_handles), TEST(bad_requests_get_their_errors), TEST(first_device_is_mgl),
        TEST(window_shows_frames_resizes_and_goes), TEST(every_pixel_of_a_picture_is_right),
    };
    return run_test(tests, COUNT(tests), argc, argv);
}
