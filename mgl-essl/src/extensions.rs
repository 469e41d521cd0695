//! The head of a shader: its version, and the extensions behind the features that it uses.

use mgl_ir::Stage;

use crate::{Version, Writer};

/// Something that not every version has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Feature {
    Geometry,
    Tessellation,
    GeometryPointSize,
    TessellationPointSize,
    GpuShader5,
    CubeArray,
    TextureBuffer,
    MultisampleArray,
    SampleVariables,
    SampleInterpolation,
    ImageAtomics,
    ImageFormats,
    FormatlessLoad,
    ClipDistance,
    NoPerspective,
    DualSource,
    ViewportArray,
    QueryLod,
    ShadowLod,
    FramebufferFetch,
}

impl Feature {
    /// Whether 3.20 has it, and the extensions of which any one gives it.
    fn sources(self) -> (bool, &'static [&'static str]) {
        match self {
            Self::Geometry => (true, &["EXT_geometry_shader", "OES_geometry_shader"]),
            Self::Tessellation => (true, &["EXT_tessellation_shader", "OES_tessellation_shader"]),
            Self::GeometryPointSize => (false, &["EXT_geometry_point_size", "OES_geometry_point_size"]),
            Self::TessellationPointSize => (false, &["EXT_tessellation_point_size", "OES_tessellation_point_size"]),
            Self::GpuShader5 => (true, &["EXT_gpu_shader5", "OES_gpu_shader5"]),
            Self::CubeArray => (true, &["EXT_texture_cube_map_array", "OES_texture_cube_map_array"]),
            Self::TextureBuffer => (true, &["EXT_texture_buffer", "OES_texture_buffer"]),
            Self::MultisampleArray => (true, &["OES_texture_storage_multisample_2d_array"]),
            Self::SampleVariables => (true, &["OES_sample_variables"]),
            Self::SampleInterpolation => (true, &["OES_shader_multisample_interpolation"]),
            Self::ImageAtomics => (true, &["OES_shader_image_atomic"]),
            Self::ImageFormats => (false, &["NV_image_formats"]),
            Self::FormatlessLoad => (false, &["EXT_shader_image_load_formatted"]),
            Self::ClipDistance => (false, &["EXT_clip_cull_distance"]),
            Self::NoPerspective => (false, &["NV_shader_noperspective_interpolation"]),
            Self::DualSource => (false, &["EXT_blend_func_extended"]),
            Self::ViewportArray => (false, &["OES_viewport_array"]),
            Self::QueryLod => (false, &["EXT_texture_query_lod"]),
            Self::FramebufferFetch => (false, &["EXT_shader_framebuffer_fetch"]),
            Self::ShadowLod => (false, &["EXT_texture_shadow_lod"]),
        }
    }
}

impl Writer<'_> {
    pub(crate) fn require(&mut self, feature: Feature) {
        self.features.insert(feature);
    }

    pub(crate) fn header(&mut self) -> String {
        match self.module.stage {
            Stage::Geometry => self.require(Feature::Geometry),
            Stage::TessControl | Stage::TessEvaluation => self.require(Feature::Tessellation),
            _ => {}
        }
        if self.has_gpu_shader5 {
            self.require(Feature::GpuShader5);
        }
        let mut header = format!("#version {} es\n", self.version as u32);
        for (is_in_320, extensions) in self.features.iter().map(|feature| feature.sources()) {
            header += &match extensions {
                _ if is_in_320 && self.version == Version::Es320 => continue,
                [first, second] => {
                    format!(
                        "#ifdef GL_{first}\n#extension GL_{first} : require\n#else\n#extension GL_{second} : require\n#endif\n"
                    )
                }
                _ => format!("#extension GL_{} : require\n", extensions[0]),
            };
        }
        if matches!(self.module.stage, Stage::TessControl | Stage::TessEvaluation) {
            // These add members to `gl_PerVertex`, which must be the same block in both tessellation stages.
            let unused = [Feature::TessellationPointSize, Feature::ClipDistance].into_iter();
            for extension in
                unused.filter(|feature| !self.features.contains(feature)).flat_map(|feature| feature.sources().1)
            {
                header += &format!("#ifdef GL_{extension}\n#extension GL_{extension} : enable\n#endif\n");
            }
        }
        header + "precision highp float;\nprecision highp int;\n"
    }
}
