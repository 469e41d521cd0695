//! The layout declarations of a whole stage: its shader objects must agree, and between them say all that is needed.

use mgl_ir::{BuiltIn, Module, Profile, Stage, StageLayout, Storage};

use super::{Result, require};

pub fn merge(objects: &[&Module]) -> Result<StageLayout> {
    let stage = objects[0].stage;
    let mut merged = StageLayout::default();
    for layout in objects.iter().map(|object| &object.layout) {
        agree(&mut merged.input_primitive, layout.input_primitive, stage, "input primitives")?;
        agree(&mut merged.output_primitive, layout.output_primitive, stage, "output primitives")?;
        agree(&mut merged.max_vertices, layout.max_vertices, stage, "values of `max_vertices`")?;
        agree(&mut merged.invocations, layout.invocations, stage, "values of `invocations`")?;
        agree(&mut merged.patch_vertices, layout.patch_vertices, stage, "values of `vertices`")?;
        agree(&mut merged.spacing, layout.spacing, stage, "spacings")?;
        agree(&mut merged.winding, layout.winding, stage, "vertex orders")?;
        agree(&mut merged.local_size, layout.local_size, stage, "local sizes")?;
        agree(&mut merged.depth, layout.depth, stage, "layouts of gl_FragDepth")?;
        merged.point_mode |= layout.point_mode;
        merged.early_fragment_tests |= layout.early_fragment_tests;
        merged.origin_upper_left |= layout.origin_upper_left;
        merged.pixel_center_integer |= layout.pixel_center_integer;
        merged.uses_xfb |= layout.uses_xfb;
        merged.invariant_all |= layout.invariant_all;
        merged.xfb_strides.extend(&layout.xfb_strides);
    }
    check_fragment_redeclarations(objects, &merged)?;

    // SPIR-V may put the tessellation modes in either stage, but OpenGL takes them from where GLSL has them.
    let missing = match stage {
        Stage::TessControl if merged.patch_vertices.is_none() => "`vertices`",
        Stage::TessEvaluation | Stage::Geometry if merged.input_primitive.is_none() => "an input primitive",
        Stage::Geometry if merged.output_primitive.is_none() => "an output primitive",
        Stage::Geometry if merged.max_vertices.is_none() => "`max_vertices`",
        Stage::Compute if merged.local_size.is_none() => "a local size",
        _ => "",
    };
    require!(missing.is_empty(), "the {} shader does not declare {missing}", stage.name());
    Ok(merged)
}

fn agree<T: Copy + PartialEq>(merged: &mut Option<T>, declared: Option<T>, stage: Stage, what: &str) -> Result {
    require!(merged.zip(declared).is_none_or(|(a, b)| a == b), "the {} shaders declare different {what}", stage.name());
    *merged = merged.or(declared);
    Ok(())
}

/// GLSL 4.60 §4.4.1.3 and §4.4.2.3: what one shader object redeclares, all that use it must redeclare alike.
fn check_fragment_redeclarations(objects: &[&Module], merged: &StageLayout) -> Result {
    let frag_coord = |object: &Module| {
        let variable = &object[object.find_builtin(Storage::Input, BuiltIn::FragCoord)?];
        (variable.statically_read || variable.redeclared).then_some(variable.redeclared)
    };
    let anywhere = objects.iter().any(|object| frag_coord(object) == Some(true));
    for object in objects.iter().filter(|object| object.version.profile != Profile::Spirv) {
        if let Some(redeclared) = frag_coord(object) {
            let conventions = |layout: &StageLayout| (layout.origin_upper_left, layout.pixel_center_integer);
            require!(
                redeclared == anywhere && conventions(&object.layout) == conventions(merged),
                "the fragment shaders redeclare gl_FragCoord differently"
            );
        }
        let depth = object.find_builtin(Storage::Output, BuiltIn::FragDepth);
        require!(
            !depth.is_some_and(|depth| object[depth].statically_written) || object.layout.depth == merged.depth,
            "gl_FragDepth has a layout, but not in every fragment shader that writes it"
        );
    }
    Ok(())
}
