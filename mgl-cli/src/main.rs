//! The mgl command.

fn main() {}
