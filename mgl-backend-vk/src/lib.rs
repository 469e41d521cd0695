//! The Vulkan backend of mgl.
