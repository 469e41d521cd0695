//! Desktop OpenGL 4.6 on Vulkan and OpenGL ES, as a typed Rust API.
