//! `MGL_DUMP_DIR`: a folder for each program that fails, with what a bug report needs.

use std::hash::BuildHasher;
use std::path::Path;
use std::{fs, io};

use mgl_transpile::{Code, DeviceProgram, ShaderStage};

use super::recipe::{Recipe, ShaderCode};

/// Saves the sources, the log and any translation, under names that `mgl shader` takes.
pub(super) fn save(folder: &Path, recipes: &[&Recipe], log: &str, translation: Option<&DeviceProgram>) {
    let folder = folder.join(format!("{:016x}", rustc_hash::FxBuildHasher.hash_one(recipes)));
    match write(&folder, recipes, log, translation) {
        Ok(()) => log::warn!("saved a failing program in {}", folder.display()),
        Err(error) => log::warn!("could not save a failing program in {}: {error}", folder.display()),
    }
}

fn write(folder: &Path, recipes: &[&Recipe], log: &str, translation: Option<&DeviceProgram>) -> io::Result<()> {
    let extension = |stage: ShaderStage| ["vert", "tesc", "tese", "geom", "frag", "comp"][stage.index()];
    fs::create_dir_all(folder)?;
    let shaders = recipes.iter().flat_map(|recipe| recipe.shaders.iter().take(mgl_transpile::MAX_SHADER_OBJECTS));
    for (index, shader) in shaders.enumerate() {
        let (suffix, bytes) = match &shader.code {
            ShaderCode::Glsl(source) => ("", &**source),
            ShaderCode::SpirV { module, .. } => (".spv", &**module),
            ShaderCode::Wgsl { source, .. } => (".wgsl", source.as_bytes()),
        };
        let stage = ShaderStage::from_gl(shader.stage).map_or("", extension);
        fs::write(folder.join(format!("source{index}.{stage}{suffix}")), bytes)?;
    }
    // The sources do not tell the bound locations or the captured varyings.
    for (index, recipe) in recipes.iter().enumerate() {
        fs::write(folder.join(format!("program{index}.mglp")), recipe.to_binary())?;
    }
    for (stage, code) in translation.iter().flat_map(|translation| &translation.stages) {
        let suffix = if matches!(code, Code::SpirV(_)) { ".spv" } else { "" };
        fs::write(folder.join(format!("device.{}{suffix}", extension(*stage))), code.as_bytes())?;
    }
    fs::write(folder.join("log.txt"), log)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_translation_that_the_driver_refused_is_saved_by_stage() {
        let folder = tempfile::tempdir().unwrap();
        let stages =
            vec![(ShaderStage::Vertex, Code::SpirV(vec![7])), (ShaderStage::Fragment, Code::Essl("text".into()))];
        write(folder.path(), &[], "refused", Some(&DeviceProgram { stages, ..DeviceProgram::default() })).unwrap();
        let files =
            ["device.vert.spv", "device.frag", "log.txt"].map(|name| fs::read(folder.path().join(name)).unwrap());
        assert_eq!(files, [&7u32.to_ne_bytes()[..], b"text", b"refused"]);
    }
}
