//! What an mgl backend must do, and the plugin ABI that carries it.
