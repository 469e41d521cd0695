/* Shaders that stand in files. */
#pragma once
#include "check.h"

/* A file's text, which is never freed. */
static inline const char *read_text(const char *path) {
    FILE *file = fopen(path, "rb");
    CHECK(file && !fseek(file, 0, SEEK_END));
    size_t size = (size_t)ftell(file);
    char *text = calloc(size + 1, 1);
    rewind(file);
    CHECK(text && fread(text, 1, size, file) == size && !fclose(file));
    return text;
}

/* Compiles a shader for a program, which then is its only owner, and asks for the outcome at once, as games do. */
static inline void attach(GLuint program, GLenum stage, const char *source) {
    GLuint shader = glCreateShader(stage);
    GLint compiled;
    glShaderSource(shader, 1, &source, NULL), glCompileShader(shader), glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    CHECK(compiled);
    glAttachShader(program, shader), glDeleteShader(shader);
}

static inline GLuint linked(GLuint program) {
    GLint status;
    glLinkProgram(program), glGetProgramiv(program, GL_LINK_STATUS, &status);
    CHECK(status);
    return program;
}
