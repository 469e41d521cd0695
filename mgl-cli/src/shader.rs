//! `mgl shader`: compiles, links and translates shaders with no device.

use anyhow::{Context, Result, bail, ensure};
use mgl_transpile::{Code, CompileOptions, Language, LinkOptions, Shader, ShaderStage, Stages, Target, VariantKey};
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Each stage's extensions, in the stages' order: glslang's, then that of Minecraft's shader packs.
const STAGES: [(ShaderStage, [&str; 2]); 6] = [
    (ShaderStage::Vertex, ["vert", "vsh"]),
    (ShaderStage::TessControl, ["tesc", "tcs"]),
    (ShaderStage::TessEvaluation, ["tese", "tes"]),
    (ShaderStage::Geometry, ["geom", "gsh"]),
    (ShaderStage::Fragment, ["frag", "fsh"]),
    (ShaderStage::Compute, ["comp", "csh"]),
];

#[derive(Clone, Copy, clap::ValueEnum)]
enum To {
    Spirv,
    Essl300,
    Essl310,
    Essl320,
}

/// Translates one stage, or links several, offline.
#[derive(clap::Args)]
pub struct Args {
    /// GLSL named for its stage (a.vert, .tesc, .tese, .geom, .frag, .comp; or .vsh, .tcs, .tes, .gsh, .fsh, .csh).
    /// SPIR-V and WGSL have their own extension after that: a.frag.spv, a.comp.wgsl
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The language to write
    #[arg(long)]
    to: To,
    /// Write each stage to PREFIX.STAGE (and .spv) instead of standard output
    #[arg(long, short, value_name = "PREFIX")]
    out: Option<PathBuf>,
    /// The entry point of SPIR-V and WGSL files
    #[arg(long, default_value = "main")]
    entry: String,
    /// Reject all that the GLSL specification rejects
    #[arg(long)]
    strict: bool,
    /// Print the program's reflection as JSON, instead of its code
    #[arg(long)]
    reflect: bool,
    /// Print the IR after each pass, on standard error
    #[arg(long)]
    trace: bool,
}

pub fn main(args: &Args) -> Result<Vec<u8>> {
    let context =
        CompileOptions { strict: args.strict || mgl_core::Config::from_env().strict_glsl, ..Default::default() };
    let compile = |path: &PathBuf| compile(path, &args.entry, &context).with_context(|| path.display().to_string());
    let shaders = args.files.iter().map(compile).collect::<Result<Vec<_>>>()?;
    let given: Vec<_> = shaders.iter().map(|shader| shader.stage()).collect();
    let has = |stage| given.contains(&stage);
    let separable = !(has(ShaderStage::Vertex) && has(ShaderStage::Fragment));
    let linked = mgl_transpile::link(&shaders, &LinkOptions { separable, context, ..Default::default() });
    let linked = linked.context("the link failed")?;
    eprint!("{}", linked.log);
    // The passes can then reuse their memory.
    drop(shaders);

    let target = Target::new(match args.to {
        To::Spirv => Language::SpirV,
        To::Essl300 => Language::Essl300,
        To::Essl310 => Language::Essl310,
        To::Essl320 => Language::Essl320,
    });
    let mut trace = |pass: &str, stage: ShaderStage, module: &dyn std::fmt::Display| {
        if args.trace {
            eprintln!("// {stage:?} after {pass}\n{module}");
        }
    };
    let program = mgl_transpile::generate_traced(&Stages::of(&linked), &VariantKey::default(), &target, &mut trace)?;

    // The stages that were made up to complete the program are left out.
    let stages: Vec<_> = program.stages.iter().filter(|(stage, _)| has(*stage)).collect();
    let mut output = Vec::new();
    if args.reflect {
        writeln!(output, "{}", serde_json::to_string_pretty(&linked.reflection)?)?;
    }
    for (stage, code) in &stages {
        let (bytes, is_binary) = (code.as_bytes(), matches!(code, Code::SpirV(_)));
        if let Some(prefix) = &args.out {
            let mut path = prefix.clone().into_os_string();
            let suffix = if is_binary { ".spv" } else { "" };
            path.push(format!(".{}{suffix}", STAGES[stage.index()].1[0]));
            std::fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        } else if !args.reflect {
            ensure!(!is_binary || stages.len() == 1, "several stages of SPIR-V need --out");
            ensure!(!is_binary || !std::io::stdout().is_terminal(), "SPIR-V is binary; use --out or a redirection");
            if stages.len() > 1 {
                writeln!(output, "// {stage:?} stage")?;
            }
            output.extend(bytes);
        }
    }
    Ok(output)
}

fn compile(path: &Path, entry: &str, options: &CompileOptions) -> Result<Arc<Shader>> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let extensions: Vec<_> = name.split('.').skip(1).collect();
    let stage = extensions.iter().rev().find_map(|extension| STAGES.iter().find(|row| row.1.contains(extension)));
    let (stage, _) = stage.context("the name does not tell the stage; end it in .vert, .frag or the like")?;
    let source = std::fs::read(path)?;
    let compiled = match extensions.last() {
        Some(&"spv") => return Ok(mgl_transpile::specialize(*stage, &source, entry, &[])?),
        Some(&"wgsl") => mgl_transpile::compile_wgsl(*stage, std::str::from_utf8(&source)?, entry),
        _ => mgl_transpile::compile(*stage, &source, options),
    };
    let Some(shader) = compiled.shader else { bail!("it does not compile\n{}", compiled.log.trim_end()) };
    for line in compiled.log.lines() {
        eprintln!("{}: {line}", path.display());
    }
    Ok(shader)
}
