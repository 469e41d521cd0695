//! Writes each target's first inputs into `corpus/TARGET`.

use std::path::Path;

fn main() -> std::io::Result<()> {
    for target in mgl_fuzz::shaders::TARGETS {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target.name);
        std::fs::create_dir_all(&folder)?;
        for (index, seed) in (target.seeds)().into_iter().enumerate() {
            std::fs::write(folder.join(format!("seed-{index}")), seed)?;
        }
    }
    Ok(())
}
