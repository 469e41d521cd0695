#![no_main]

mgl_fuzz::fuzz!(mgl_fuzz::shaders::GLSL);
