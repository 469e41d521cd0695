//! What enforces a profile: the checking device, and Mesa itself.

use std::process::Command;

use mgl_hal::*;

use crate::rig::*;

#[test]
fn what_a_profile_lacks_is_refused_by_name() {
    each_host(|rig| {
        let error = rig.device.create_sampler(&SamplerDesc { lod_bias: 1.0, ..SamplerDesc::default() }).unwrap_err();
        assert!(error.message().contains("SAMPLER_LOD_BIAS"), "{error}");
        assert_eq!(take_errors(), [error.message()]);
    });
}

#[test]
fn what_would_meet_a_quirk_is_refused_where_that_is_on() {
    type Attempt = fn(&mut Rig) -> Result<()>;
    let attempts: [(Quirks, Attempt); 3] = [
        (Quirks::BLIT_IGNORES_LAYER, |rig| {
            let desc =
                TextureDesc { dimension: Dimension::D2Array, size: [SIZE, SIZE, 2], ..square(Format::Rgba8Unorm) };
            rig.queue.blit(&Blit {
                source: target(rig.target),
                destination: Target { first_layer: 1, ..target(rig.device.create_texture(&desc)?) },
                source_corners: [0, 0, 1, 1],
                destination_corners: [0, 0, 1, 1],
                aspects: Aspects::COLOR,
                filter: Filter::Nearest,
            })
        }),
        (Quirks::COPY_MIRRORS_PACKED, |rig| {
            let packed = || rig.device.create_texture(&square(Format::R5G6B5Unorm)).map(whole);
            rig.queue.copy_texture(&packed()?, &packed()?)
        }),
        (Quirks::SHADOW_NEEDS_PRECISION, |rig| {
            let fragment = "precision highp sampler2DShadow;\nuniform sampler2DShadow bound; void main() {}";
            rig.compile(&[(Stage::Vertex, COVER), (Stage::Fragment, fragment)], ProgramLayout::default(), &[]).map(drop)
        }),
    ];
    each_host(|rig| {
        for (quirk, attempt) in attempts {
            let is_named = attempt(rig).map_err(|error| error.message().contains(&format!("{quirk:?}")));
            assert_eq!(is_named, if rig.capabilities.quirks.contains(quirk) { Err(true) } else { Ok(()) }, "{quirk:?}");
            take_errors();
        }
    });
}

/// Mesa reads its environment once, so each profile takes a process.
#[test]
fn mesa_itself_loses_what_a_profile_lacks() {
    const NAME: &str = "profiles::mesa_itself_loses_what_a_profile_lacks";
    const PROFILE: &str = "MGL_TEST_PROFILE";
    let Ok(name) = std::env::var(PROFILE) else {
        for profile in DeviceProfile::ALL {
            let mut command = Command::new(std::env::current_exe().unwrap());
            let output = command.args([NAME, "--exact"]).env(PROFILE, profile.name()).envs(profile.mesa_environment());
            let report = String::from_utf8(output.output().unwrap().stdout).unwrap();
            assert!(report.contains("1 passed"), "{profile:?}: {report}");
        }
        return;
    };
    // SAFETY: the display has no connection.
    let host = unsafe { mgl_backend_gles::backend().probe(&NativeDisplay::default()) }.unwrap()[0].capabilities;
    let mut lowered = host;
    name.parse::<DeviceProfile>().unwrap().lower(&mut lowered).unwrap();
    // These rest on limits, or on extensions that Mesa cannot turn off by themselves.
    let only_checked = Features::CLAMP_TO_BORDER
        | Features::CUSTOM_BORDER_COLOR
        | Features::EXTENDED_IMAGE_FORMATS
        | Features::GEOMETRY_POINT_SIZE
        | Features::IMAGE_ATOMICS
        | Features::MULTI_DRAW
        | Features::MULTISAMPLE_ARRAYS
        | Features::PATCH_RESTART
        | Features::ROBUST_ACCESS
        | Features::VERTEX_STORES
        | Features::WIDE_LINES;
    assert_eq!(
        (host.api_version, host.features - lowered.features - only_checked),
        (lowered.api_version, Features::empty())
    );
}
