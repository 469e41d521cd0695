//! Link options of `libmgl.so`.

fn main() {
    let links_without_cc = std::env::var("RUSTC_LINKER").is_ok_and(|linker| linker.ends_with("lld"));
    let prefix = if links_without_cc { "" } else { "-Wl," };
    // Otherwise the addresses that mgl hands out would resolve to glvnd's functions of the same names.
    println!("cargo::rustc-cdylib-link-arg={prefix}-Bsymbolic");
    // Worker threads and thread-local destructors may outlive a `dlclose`.
    println!("cargo::rustc-cdylib-link-arg={prefix}-znodelete");
    println!("cargo::rustc-cdylib-link-arg={prefix}--soname=libmgl.so");
    println!("cargo::rerun-if-changed=build.rs");
}
