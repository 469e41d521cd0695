//! Packs the all-in-one Android library as a renderer plugin, which Minecraft launchers find by its manifest.

use super::android;
use crate::dist::{self, ALL_IN_ONE};
use crate::host::{self, Run};
use crate::setup;
use anyhow::Result;
use std::path::PathBuf;
use std::process::Command;

const FRAMEWORK: &str = "/usr/share/android-framework-res/framework-res.apk";
const LIBRARY: &str = "lib/arm64-v8a/libmgl.so";
/// The password that Android's tools give every debug key.
const DEBUG_PASSWORD: &str = "android";

/// Builds the renderer plugin for Android's Minecraft launchers.
#[derive(clap::Args)]
pub struct Args {
    /// The file to write
    #[arg(long)]
    out: PathBuf,
    #[command(flatten)]
    build: dist::Choice,
    /// Sign with this key store, and ask for its password [default: a debug key, made in the build folder]
    #[arg(long, value_name = "FILE")]
    keystore: Option<PathBuf>,
}

pub fn main(args: &Args) -> Result<()> {
    setup::install(&["aapt", "android-framework-res", "apksigner", "zipalign"])?;
    let work = host::target_dir().join("apk");
    host::fresh_folder(&work)?;
    let dist = args.build.resolve_for(Some(android::TARGET))?;
    android::check(&dist.folder.join(ALL_IN_ONE))?;
    let contents = work.join("contents");
    std::fs::create_dir_all(contents.join(LIBRARY).with_file_name(""))?;
    std::fs::copy(dist.folder.join(ALL_IN_ONE), contents.join(LIBRARY))?;

    let version = env!("CARGO_PKG_VERSION");
    let code = version.split('.').try_fold(0, |code, part| part.parse::<u32>().map(|part| code * 1000 + part))?;
    let (packed, aligned) = (work.join("packed.apk"), work.join("aligned.apk"));
    let mut aapt = Command::new("aapt");
    aapt.args(["package", "-I", FRAMEWORK, "--version-name", version, "--version-code", &code.to_string(), "-M"]);
    aapt.arg(host::root().join("xtask/android/AndroidManifest.xml")).arg("-F").args([&packed, &contents]).run()?;
    Command::new("zipalign").args(["-p", "4"]).args([&packed, &aligned]).run()?;

    let mut sign = Command::new("apksigner");
    sign.args(["sign", "--v4-signing-enabled", "false", "--ks"]);
    match &args.keystore {
        Some(keystore) => sign.arg(keystore),
        None => sign.arg(debug_key()?).args(["--ks-pass", &format!("pass:{DEBUG_PASSWORD}")]),
    };
    sign.arg("--out").args([&args.out, &aligned]).run()?;
    Command::new("apksigner").arg("verify").arg(&args.out).run()
}

/// Kept between builds, since Android updates an app only from one with the same key.
fn debug_key() -> Result<PathBuf> {
    let keystore = host::target_dir().join("debug.keystore");
    if !keystore.exists() {
        let mut keytool = Command::new("keytool");
        keytool.args([
            "-genkeypair",
            "-keyalg",
            "RSA",
            "-validity",
            "10000",
            "-alias",
            "debug",
            "-dname",
            "CN=mgl debug",
        ]);
        keytool.args(["-storepass", DEBUG_PASSWORD, "-keystore"]).arg(&keystore).capture()?;
    }
    Ok(keystore)
}
