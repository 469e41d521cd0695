/* What a process may do around its contexts: threads that race or end, and leaving in a hurry. */
#include "check.h"
#include <malloc.h>
#include <pthread.h>

static const char VERTEX[] = "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }";

static Headless shared_with(const Headless *first) {
    Headless it = *first;
    CHECK(eglBindAPI(EGL_OPENGL_API));
    it.surface = eglCreatePbufferSurface(it.display, it.config, (EGLint[]){EGL_WIDTH, 4, EGL_HEIGHT, 4, EGL_NONE});
    it.context = eglCreateContext(it.display, it.config, first->context, CORE);
    CHECK(it.surface && it.context && eglMakeCurrent(it.display, it.surface, it.surface, it.context));
    return it;
}

/* Uploads, links, draws and deletes, and checks that no other thread's work shows. */
static void draw_from_new_objects(unsigned char red) {
    GLuint array, texture, program = link_program("#version 330\n", VERTEX,
        "uniform sampler2D image; out vec4 color; void main() { color = texelFetch(image, ivec2(0), 0); }");
    glGenVertexArrays(1, &array), glBindVertexArray(array);
    glGenTextures(1, &texture), glBindTexture(GL_TEXTURE_2D, texture), glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 1, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, (GLubyte[]){red, 0, 0, 255});
    glUseProgram(program), glDrawArrays(GL_TRIANGLES, 0, 3);
    glUseProgram(0), glDeleteProgram(program), glDeleteTextures(1, &texture), glDeleteVertexArrays(1, &array);
    CHECK(pixel_at(1, 1) == ((unsigned)red << 24 | 0xff) && glGetError() == GL_NO_ERROR);
}

/* The thread ends with its context still current. */
static void *draw_often(void *first) {
    static _Atomic unsigned char red;
    shared_with(first);
    for (int round = 0; round < 6; round++) draw_from_new_objects(++red);
    return NULL;
}

static void shared_contexts_work_at_once(void) {
    Headless first = open_mgl(CORE);
    pthread_t threads[3];
    for (size_t index = 0; index < COUNT(threads); index++) CHECK(!pthread_create(&threads[index], NULL, draw_often, &first));
    for (int round = 0; round < 6; round++) draw_from_new_objects(200 + round);
    for (size_t index = 0; index < COUNT(threads); index++) CHECK(!pthread_join(threads[index], NULL));
}

static GLuint start_links(void) {
    GLuint program = 0;
    for (int index = 0; index < 24; index++) {
        char fragment[200];
        snprintf(fragment, sizeof fragment, "out vec4 color; void main() { color = sin(gl_FragCoord * %d.0); }", index);
        program = start_link("#version 330\n", VERTEX, fragment);
    }
    return program;
}

static void process_exits_while_links_run(void) {
    open_mgl(CORE);
    start_links();
}

static void *link_and_end(void *first) {
    shared_with(first);
    return (void *)(size_t)start_links();
}

static void thread_ends_while_links_run(void) {
    Headless first = open_mgl(CORE);
    pthread_t thread;
    void *program;
    GLint linked = 0;
    CHECK(!pthread_create(&thread, NULL, link_and_end, &first) && !pthread_join(thread, &program));
    glGetProgramiv((GLuint)(size_t)program, GL_LINK_STATUS, &linked);
    CHECK(linked);
}

static void *link_and_exit(void *first) {
    link_and_end(first);
    exit(0);
}

static void another_thread_exits_the_process(void) {
    Headless first = open_mgl(CORE);
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, link_and_exit, &first));
    pthread_join(thread, NULL);
    CHECK(!"exit returned");
}

static void *only_exit(void *unused) {
    exit(0);
    return unused;
}

/* As in Java, where the thread that ends the process has never called GL. */
static void a_thread_without_gl_exits_the_process(void) {
    pthread_t thread;
    process_exits_while_links_run();
    CHECK(!pthread_create(&thread, NULL, only_exit, NULL));
    pthread_join(thread, NULL);
    CHECK(!"exit returned");
}

static void display_ends_while_links_run(void) {
    Headless it = open_mgl(CORE);
    start_links();
    CHECK(eglMakeCurrent(it.display, NULL, NULL, NULL) && eglTerminate(it.display));
    open_mgl(CORE);
    draw_from_new_objects(1);
}

static size_t heap_after_contexts(Headless it, int count) {
    for (int index = 0; index < count; index++) {
        EGLContext context = eglCreateContext(it.display, it.config, NULL, index % 2 ? CORE : LEGACY);
        GLuint buffer;
        CHECK(eglMakeCurrent(it.display, it.surface, it.surface, context) && eglDestroyContext(it.display, context));
        glCreateBuffers(1, &buffer), glNamedBufferData(buffer, 1 << 16, NULL, GL_STATIC_DRAW);
        glClear(GL_COLOR_BUFFER_BIT), glFinish();
    }
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* CONTEXTS in the environment asks for more of them. */
static void contexts_leave_nothing_behind(void) {
    Headless it = open_mgl(CORE);
    int count = getenv("CONTEXTS") ? atoi(getenv("CONTEXTS")) : 20;
    size_t before = heap_after_contexts(it, 10), after = heap_after_contexts(it, count);
    printf("the heap grew by %zd bytes\n", (ssize_t)(after - before));
    CHECK(after < before + (256 << 10));
}

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(shared_contexts_work_at_once), TEST(process_exits_while_links_run), TEST(thread_ends_while_links_run),
        TEST(another_thread_exits_the_process), TEST(display_ends_while_links_run), TEST(contexts_leave_nothing_behind),
        TEST(a_thread_without_gl_exits_the_process),
    };
    return run_test(tests, COUNT(tests), argc, argv);
}
