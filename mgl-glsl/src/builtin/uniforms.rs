//! The built-in uniforms and their structures (GLSL 4.60 §7.4).

use mgl_ir::{Member, ScalarKind, Type};

use crate::Limits;

/// A built-in structure. All but `gl_DepthRangeParameters` belong to the compatibility profile.
pub fn structure(name: &str) -> Option<Type> {
    // Runs of members: their number of components, and their names.
    let runs: &[(u8, &str)] = match name {
        "gl_DepthRangeParameters" => &[(1, "near far diff")],
        "gl_PointParameters" => &[
            (1, "size sizeMin sizeMax fadeThresholdSize"),
            (1, "distanceConstantAttenuation distanceLinearAttenuation distanceQuadraticAttenuation"),
        ],
        "gl_MaterialParameters" => &[(4, "emission ambient diffuse specular"), (1, "shininess")],
        "gl_LightSourceParameters" => &[
            (4, "ambient diffuse specular position halfVector"),
            (3, "spotDirection"),
            (1, "spotExponent spotCutoff spotCosCutoff constantAttenuation linearAttenuation quadraticAttenuation"),
        ],
        "gl_LightModelParameters" => &[(4, "ambient")],
        "gl_LightModelProducts" => &[(4, "sceneColor")],
        "gl_LightProducts" => &[(4, "ambient diffuse specular")],
        "gl_FogParameters" => &[(4, "color"), (1, "density start end scale")],
        _ => return None,
    };
    let members = runs.iter().flat_map(|&(components, names)| {
        names.split(' ').map(move |name| Member::new(name, Type::vector(ScalarKind::Float, components)))
    });
    Some(Type::structure(name, members.collect()))
}

/// The type of one of the compatibility profile's uniforms.
pub fn fixed_function(name: &str, limits: &Limits) -> Option<Type> {
    let name = name.strip_prefix("gl_")?;
    let matrix = name.strip_suffix("Transpose").unwrap_or(name);
    let mat4 = Type::matrix(ScalarKind::Float, 4, 4);
    match matrix.strip_suffix("Inverse").unwrap_or(matrix) {
        "ModelViewMatrix" | "ProjectionMatrix" | "ModelViewProjectionMatrix" => return Some(mat4),
        "TextureMatrix" => return Some(Type::array(mat4, limits.max_texture_coords)),
        _ => {}
    }
    Some(match name {
        "NormalMatrix" => Type::matrix(ScalarKind::Float, 3, 3),
        "NormalScale" => Type::FLOAT,
        "ClipPlane" => Type::array(Type::VEC4, limits.max_clip_planes),
        "Point" => structure("gl_PointParameters")?,
        "FrontMaterial" | "BackMaterial" => structure("gl_MaterialParameters")?,
        "LightSource" => Type::array(structure("gl_LightSourceParameters")?, limits.max_lights),
        "LightModel" => structure("gl_LightModelParameters")?,
        "FrontLightModelProduct" | "BackLightModelProduct" => structure("gl_LightModelProducts")?,
        "FrontLightProduct" | "BackLightProduct" => Type::array(structure("gl_LightProducts")?, limits.max_lights),
        "TextureEnvColor" => Type::array(Type::VEC4, limits.max_texture_units),
        "EyePlaneS" | "EyePlaneT" | "EyePlaneR" | "EyePlaneQ" | "ObjectPlaneS" | "ObjectPlaneT" | "ObjectPlaneR"
        | "ObjectPlaneQ" => Type::array(Type::VEC4, limits.max_texture_coords),
        "Fog" => structure("gl_FogParameters")?,
        _ => return None,
    })
}
