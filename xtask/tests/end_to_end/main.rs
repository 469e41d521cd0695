//! mgl as its users meet it: a `dist` folder, moved to a path with a space in it, and programs that know only GL.

mod c_programs;
mod command_line;

use std::sync::LazyLock;
use xtask::dist::Dist;
use xtask::host;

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
