//! Unmodified Debian programs, and how each is made to draw the same picture every time.

/// How a program's picture is had.
pub enum Picture {
    /// The program writes `shot.png`, or a file whose name starts so.
    Saved,
    /// The program runs until stopped, and its window is grabbed once it has stopped changing.
    Grabbed,
    /// The program is recorded on llvmpipe for this many seconds, and a late frame of the recording is replayed.
    Replayed(u32),
    /// There is none: the program checks its own pixels, and prints a line for each check that has this text.
    SelfChecked(&'static str),
}

pub struct Scene {
    pub name: &'static str,
    pub packages: &'static [&'static str],
    /// Files to copy from `xtask/programs` into the folder where it runs.
    pub files: Option<&'static str>,
    pub environment: &'static [(&'static str, &'static str)],
    pub command: &'static str,
    pub picture: Picture,
}

const fn scene(
    name: &'static str,
    packages: &'static [&'static str],
    command: &'static str,
    picture: Picture,
) -> Scene {
    Scene { name, packages, files: None, environment: &[], command, picture }
}

pub const SCENES: &[Scene] = &[
    scene("glmark2", &["glmark2-x11"], "glmark2 --validate", Picture::SelfChecked("Validation: Success")),
    Scene { files: Some("love"), ..scene("love", &["love"], "love .", Picture::Saved) },
    Scene {
        files: Some("godot"),
        ..scene("godot", &["godot3"], "godot3 --audio-driver Dummy --fixed-fps 60 -s scene.gd", Picture::Saved)
    },
    Scene {
        // mpv leaves the padding of its scaler's weights as malloc gave it, and a NaN there blackens rows on any GL.
        // This makes glibc fill new memory with zeros.
        environment: &[("MALLOC_PERTURB_", "255")],
        ..scene(
            "mpv",
            &["mpv"],
            "mpv --no-config --vo=gpu --gpu-sw --gpu-context=x11egl --profile=gpu-hq --deband=no --dither=no \
         --osd-level=0 --no-osc --geometry=800x600+0+0 --pause av://lavfi:testsrc2",
            Picture::Grabbed,
        )
    },
    scene("blender", &["blender"], "blender -b --factory-startup -E BLENDER_WORKBENCH -o ./shot -f 1", Picture::Saved),
    scene(
        "eevee",
        &["blender"],
        "blender -b --factory-startup -E BLENDER_EEVEE -o ./shot --python-expr \
         'import bpy; s = bpy.context.scene; s.eevee.taa_render_samples = 2; s.render.resolution_percentage = 40' -f 1",
        Picture::Saved,
    ),
    Scene {
        files: Some("openscad"),
        ..scene("openscad", &["openscad"], "openscad -o shot.png model.scad", Picture::Saved)
    },
    scene("glxgears", &["mesa-utils"], "glxgears", Picture::Replayed(1)),
    scene("neverball", &["neverball"], "/usr/games/neverball", Picture::Replayed(6)),
    Scene {
        files: Some("minetest"),
        ..scene(
            "minetest",
            &["minetest"],
            "/usr/games/minetest --config minetest.conf --go --world .",
            Picture::Replayed(25),
        )
    },
];
