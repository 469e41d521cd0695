//! Runs real programs on mgl and on llvmpipe, and compares their pictures.
//!
//! The pictures stay in `target/compare/NAME`, with `all.png` showing them side by side: a number cannot say that
//! the reference itself is right.

mod scenes;

use crate::backend::Backend;
use crate::c_programs::preload;
use crate::dist;
use crate::host::{self, Run};
use crate::setup;
use crate::stack::Stack;
use crate::xvfb::Xvfb;
use anyhow::{Context, Result, bail, ensure};
use scenes::{Picture, SCENES, Scene};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

/// Pixels further apart than this differ.
const TOLERANCE: &str = "3%";
/// The share of pixels that may differ, for the edges of triangles and shadows.
const ALLOWED_PERCENT: f64 = 0.5;
/// Seconds for a program to draw its picture.
const TIME_LIMIT: u32 = 400;
/// Seconds for a window to stop changing, and for each tool that reads a picture or a recording.
const SHORT_TIME_LIMIT: u32 = 60;

/// Every replay of a recording takes as long as drawing its frames.
const MOST_FRAMES: usize = 120;

/// Compares real programs' pictures with llvmpipe's.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    build: dist::Choice,
    /// The programs [default: all]
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(SCENES.iter().map(|scene| scene.name)))]
    programs: Vec<String>,
    /// Run only this backend
    #[arg(long)]
    backend: Option<Backend>,
    /// Mask the device down to this profile
    #[arg(long)]
    profile: Option<String>,
    /// Draw llvmpipe's pictures and recordings again, instead of keeping the earlier ones
    #[arg(long)]
    fresh: bool,
}

pub fn main(args: &Args) -> Result<()> {
    setup::for_running()?;
    let dist = args.build.resolve()?;
    let xvfb = Xvfb::start()?;
    let mut failures = 0;
    for scene in
        SCENES.iter().filter(|scene| args.programs.is_empty() || args.programs.iter().any(|it| it == scene.name))
    {
        let session = Session::new(scene, &xvfb)?;
        let reference = session.reference(args.fresh).with_context(|| format!("{} on llvmpipe", scene.name))?;
        let mut pictures = vec![reference.clone()];
        for backend in Backend::chosen(args.backend) {
            let stack = Stack::Mgl { dist: &dist, backend, profile: args.profile.as_deref() };
            let verdict = session.draw(stack, stack.launcher()).and_then(|drawn| {
                pictures.push(drawn.clone());
                session.judge(&reference, &drawn)
            });
            failures += u32::from(verdict.is_err());
            println!(
                "{} on {}: {}",
                scene.name,
                stack.name(),
                verdict.unwrap_or_else(|error| format!("FAILED: {error:#}"))
            );
        }
        if !matches!(scene.picture, Picture::SelfChecked(_)) {
            let mut row = tool("convert");
            row.args(pictures)
                .args(["-alpha", "off", "-resize", "640x640>", "+append"])
                .arg(session.folder.join("all.png"))
                .run()?;
        }
    }
    ensure!(failures == 0, "{failures} comparisons failed; see {}", host::target_dir().join("compare").display());
    Ok(())
}

/// The names of the programs that are recorded.
pub fn recorded_programs() -> impl Iterator<Item = &'static str> {
    SCENES.iter().filter(|scene| matches!(scene.picture, Picture::Replayed(_))).map(|scene| scene.name)
}

/// A program's recording, which ends with a whole frame. It is made if need be, and must replay to the same picture on
/// both `stacks`, as `launcher` starts them.
pub fn checked_recording(
    name: &str,
    xvfb: &Xvfb,
    stacks: [Stack; 2],
    launcher: &dyn Fn(Stack) -> Command,
) -> Result<PathBuf> {
    let session = Session::new(SCENES.iter().find(|scene| scene.name == name).context("no such program")?, xvfb)?;
    session.reference(!session.recording().exists())?;
    let [first, second] = stacks.map(|stack| session.draw(stack, launcher(stack)));
    session.judge(&first?, &second?).with_context(|| format!("see {}", session.folder.display()))?;
    Ok(session.recording())
}

/// Makes a launcher replay a recording, with no window. Options may follow.
pub fn replay<'c>(launcher: &'c mut Command, recording: &Path, preloaded: Option<&Path>) -> &'c mut Command {
    // It opens glvnd under two names, which beside conda-forge's Mesa would be two copies.
    let libraries: Vec<_> = std::iter::once(Path::new("libEGL.so")).chain(preloaded).collect();
    preload(launcher, &libraries)
        .env("WAFFLE_PLATFORM", "surfaceless_egl")
        .args(["eglretrace", "--headless"])
        .arg(recording)
}

/// The numbers of the calls that end a recording's frames.
pub fn swaps(recording: &Path) -> Result<Vec<u64>> {
    let calls = tool("apitrace").args(["dump", "--grep=SwapBuffers"]).arg(recording).capture()?;
    Ok(calls.lines().filter_map(|line| line.split(' ').next()?.parse().ok()).collect())
}

fn time_limit(seconds: u32) -> [String; 3] {
    ["timeout".into(), "--kill-after=5".into(), seconds.to_string()]
}

fn tool(program: &str) -> Command {
    let mut command = Command::new("env");
    command.args(time_limit(SHORT_TIME_LIMIT)).arg(program);
    command
}

struct Session<'a> {
    scene: &'a Scene,
    xvfb: &'a Xvfb,
    folder: PathBuf,
}

impl<'a> Session<'a> {
    fn new(scene: &'a Scene, xvfb: &'a Xvfb) -> Result<Self> {
        setup::install(&[scene.packages, &["apitrace", "apitrace-tracers", "imagemagick", "libegl-dev"]].concat())?;
        Ok(Self { scene, xvfb, folder: host::target_dir().join("compare").join(scene.name) })
    }

    fn reference(&self, fresh: bool) -> Result<PathBuf> {
        let kept = self.result(Stack::Llvmpipe);
        if kept.exists() && !fresh {
            return Ok(kept);
        }
        host::fresh_folder(&self.folder)?;
        if let Picture::Replayed(seconds) = self.scene.picture {
            self.record(seconds)?;
        }
        self.draw(Stack::Llvmpipe, Stack::Llvmpipe.launcher())
    }

    fn record(&self, seconds: u32) -> Result<()> {
        let (mut command, home) = self.prepare(Stack::Llvmpipe, Stack::Llvmpipe.launcher(), seconds)?;
        let whole = home.join("whole.trace");
        command.args(["apitrace", "trace", "--output"]).arg(&whole).args(self.words()).status()?;
        // The very last frames may be the program's farewell.
        let swap =
            swaps(&whole)?.into_iter().take(MOST_FRAMES).rev().nth(2).context("the recording has too few frames")?;
        tool("apitrace")
            .args(["trim", &format!("--calls=0-{swap}"), "--output"])
            .args([self.recording(), whole])
            .capture()
            .map(drop)
    }

    fn result(&self, stack: Stack) -> PathBuf {
        let kind = if matches!(self.scene.picture, Picture::SelfChecked(_)) { "txt" } else { "png" };
        self.folder.join(format!("{}.{kind}", stack.name()))
    }

    fn recording(&self) -> PathBuf {
        self.folder.join("frames.trace")
    }

    fn words(&self) -> Vec<String> {
        shlex::split(self.scene.command).unwrap_or_default()
    }

    /// Makes a launcher run in a fresh folder, which is also the program's home and holds its output as `log`.
    fn prepare(&self, stack: Stack, mut command: Command, seconds: u32) -> Result<(Command, PathBuf)> {
        let home = self.folder.join(stack.name());
        host::fresh_folder(&home)?;
        if let Some(files) = self.scene.files {
            for file in std::fs::read_dir(host::root().join("xtask/programs").join(files))? {
                let file = file?;
                std::fs::copy(file.path(), home.join(file.file_name()))?;
            }
        }
        let log = File::create(home.join("log"))?;
        command.current_dir(&home).env("HOME", &home).env("DISPLAY", self.xvfb.display()).env_remove("WAYLAND_DISPLAY");
        command.envs([("SDL_AUDIODRIVER", "dummy"), ("ALSOFT_DRIVERS", "null"), ("MGL_LOG", "info")]);
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        command.envs(self.scene.environment.iter().copied()).args(time_limit(seconds));
        Ok((command, home))
    }

    fn draw(&self, stack: Stack, launcher: Command) -> Result<PathBuf> {
        let seconds = if matches!(self.scene.picture, Picture::Grabbed) { SHORT_TIME_LIMIT } else { TIME_LIMIT };
        let (mut command, home) = self.prepare(stack, launcher, seconds)?;
        match self.scene.picture {
            Picture::Saved | Picture::SelfChecked(_) => command.args(self.words()).run()?,
            Picture::Grabbed => self.grab(command.args(self.words()), &home.join("shot.png"))?,
            Picture::Replayed(_) => {
                let last = swaps(&self.recording())?.pop().context("the recording has no frame")?;
                replay(&mut command, &self.recording(), None).args(["-s", "shot", "-S", &last.to_string()]).run()?;
            }
        }
        if matches!(stack, Stack::Mgl { .. }) {
            stack.require_renderer(&String::from_utf8_lossy(&std::fs::read(home.join("log"))?), "GL_RENDERER:")?;
        }
        let wanted = if matches!(self.scene.picture, Picture::SelfChecked(_)) { "log" } else { "shot" };
        let made =
            std::fs::read_dir(&home)?.flatten().find(|file| file.file_name().to_string_lossy().starts_with(wanted));
        std::fs::copy(made.context("the program saved no picture")?.path(), self.result(stack))?;
        Ok(self.result(stack))
    }

    fn grab(&self, command: &mut Command, shot: &Path) -> Result<()> {
        let mut program = command.spawn()?;
        let mut watch = || {
            let mut previous = String::new();
            while program.try_wait()?.is_none() {
                std::thread::sleep(Duration::from_secs(2));
                let mut import = tool("import");
                import
                    .env("DISPLAY", self.xvfb.display())
                    .args(["-silent", "-window", "root", "-trim"])
                    .arg(shot)
                    .capture()?;
                let colours_and_hash = tool("identify").args(["-format", "%k %#"]).arg(shot).capture()?;
                if colours_and_hash == previous && !previous.starts_with("1 ") {
                    return Ok(());
                }
                previous = colours_and_hash;
            }
            bail!("the program showed no steady picture before it ended or was stopped; see {}", shot.display())
        };
        let outcome = watch();
        if program.try_wait()?.is_none() {
            host::terminate(&mut program);
        }
        outcome
    }

    fn judge(&self, reference: &Path, drawn: &Path) -> Result<String> {
        if let Picture::SelfChecked(success) = self.scene.picture {
            let (expected, found) = (host::read(reference)?, host::read(drawn)?);
            let checks: Vec<_> = expected.lines().filter(|line| line.contains(success)).collect();
            let missing: Vec<_> = checks.iter().filter(|check| !found.contains(**check)).collect();
            ensure!(!checks.is_empty() && missing.is_empty(), "llvmpipe alone gives {missing:#?}");
            return Ok(format!("all {} checks succeed", checks.len()));
        }
        let size = |picture: &Path| tool("identify").args(["-format", "%wx%h"]).arg(picture).capture();
        ensure!(size(reference)? == size(drawn)?, "the pictures' sizes differ");
        let mut convert = tool("convert");
        convert.args([reference, drawn]).args(["-alpha", "off", "-compose", "difference", "-composite"]);
        convert.args([
            "-separate",
            "-evaluate-sequence",
            "max",
            "-threshold",
            TOLERANCE,
            "-format",
            "%[fx:100*mean]",
            "info:",
        ]);
        let percent: f64 = convert.capture()?.trim().parse()?;
        ensure!(percent <= ALLOWED_PERCENT, "{percent:.2}% of the pixels differ");
        Ok(format!("{percent:.2}% of the pixels differ"))
    }
}
