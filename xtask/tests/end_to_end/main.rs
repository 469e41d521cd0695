//! mgl as its users meet it: a `dist` folder, moved to a path with a space in it, and programs that know only GL.

mod c_programs;
mod command_line;

use std::sync::LazyLock;
use xtask::dist::Dist;
use xtask::host::{self, Run};

static DIST: LazyLock<Dist> = LazyLock::new(|| {
    let home = host::target_dir().join("end-to-end");
    host::fresh_folder(&home).unwrap();
    let built = Dist::build(&home.join("built"), None, true).unwrap();
    let folder = home.join("moved dist");
    std::fs::rename(built.folder, &folder).unwrap();
    Dist { folder }
});

#[test]
fn generated_code_is_current() {
    xtask::generate::check().unwrap();
}

/// `UPDATE_EXPECT=1` rewrites the list.
#[test]
fn the_library_exports_the_listed_symbols() {
    let mut nm = std::process::Command::new("nm");
    nm.args(["--dynamic", "--defined-only", "--just-symbols"])
        .env("LC_ALL", "C")
        .arg(DIST.folder.join("lib/libmgl.so"));
    expect_test::expect_file![host::root().join("docs/api/libmgl.txt")].assert_eq(&nm.capture().unwrap());
}
