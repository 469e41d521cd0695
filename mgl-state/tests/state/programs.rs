use crate::code;
use mgl_state::ErrorCode::{InvalidOperation, InvalidValue};
use mgl_state::gl;
use mgl_state::program::{ResourceProperty as P, ScalarType::*, *};

/// `vec4 color` at 0, `bool flags[3]` at 1, `mat2x3 turn` at 4, `sampler2D image` at 5, and an inactive uniform at 6.
fn program() -> UniformValues {
    let words = |offset| UniformStorage::Words { offset, array_stride: 4, column_stride: 4 };
    let sampler = DataType::Sampler { dimension: Dimension::D2, scalar: Float, shadow: false };
    let mut reflection = Reflection { initial_words: vec![0; 24], initial_units: vec![0], ..Reflection::default() };
    for (name, data_type, array_size, storage) in [
        ("color", DataType::vector(Float, 4), None, words(0)),
        ("flags[0]", DataType::vector(Bool, 1), Some(3), words(4)),
        ("turn", DataType::matrix(Float, 2, 3), None, words(16)),
        ("image", sampler, None, UniformStorage::Units { first: 0 }),
    ] {
        let (uniform, location) = (reflection.uniforms.len() as u32, Some(reflection.locations.len() as u32));
        reflection
            .locations
            .extend((0..array_size.unwrap_or(1)).map(|element| Some(UniformLocation::Element { uniform, element })));
        let stages = ShaderStages::FRAGMENT;
        reflection.uniforms.push(Uniform {
            name: name.into(),
            data_type,
            array_size,
            location,
            storage,
            stages,
            builtin: false,
        });
    }
    reflection.locations.push(Some(UniformLocation::Inactive));
    UniformValues::new(reflection.into(), BindingLimits { texture_units: 8, ..BindingLimits::default() })
}

#[test]
fn a_write_reports_what_it_changed() {
    let program = program();
    assert_eq!(program.set(0, 4, &[1.0f32; 4]), Ok(UniformChange::Words(0..4)));
    assert_eq!(program.set(0, 4, &[1.0f32; 4]), Ok(UniformChange::Nothing));
    assert_eq!(program.set(2, 1, &[0.5f32, -0.0, 1.0]), Ok(UniformChange::Words(8..13)));
    assert_eq!(program.set(5, 1, &[7]), Ok(UniformChange::TextureUnits));
    assert_eq!(program.set(6, 1, &[7]), Ok(UniformChange::Nothing));
    assert_eq!(program.set(-1, 1, &[7]), Ok(UniformChange::Nothing));
    assert_eq!([2, 3, 5].map(|location| program.get::<i32>(location).unwrap()[0]), [1, 0, 7]);
}

#[test]
fn a_transposed_matrix_reads_back_by_columns() {
    let program = program();
    program.set_matrices(4, 2, 3, true, &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
    assert_eq!(program.get::<f64>(4).unwrap()[..], [1.0, 3.0, 5.0, 2.0, 4.0, 6.0]);
}

#[test]
fn a_wrong_write_is_an_error() {
    let program = program();
    assert_eq!(code(program.set(0, 4, &[1; 4])), Some(InvalidOperation));
    assert_eq!(code(program.set(0, 4, &[1.0f32; 8])), Some(InvalidOperation));
    assert_eq!(code(program.set(5, 1, &[8])), Some(InvalidValue));
    assert_eq!(code(program.set(7, 1, &[0])), Some(InvalidOperation));
}

#[test]
fn only_real_elements_have_a_location() {
    let program = program();
    for (name, expected) in [("flags", Some(1)), ("flags[0]", Some(1)), ("flags[2]", Some(3)), ("color", Some(0))] {
        assert_eq!(program.location(name), expected, "{name}");
    }
    for name in ["flags[3]", "flags[]", "flags[01]", "flags[+1]", "color[0]", "col", ""] {
        assert_eq!(program.location(name), None, "{name}");
    }
}

#[test]
fn a_default_block_uniform_shows_no_layout() {
    let properties =
        [P::Type, P::ArraySize, P::NameLength, P::BlockIndex, P::Offset, P::ArrayStride, P::ReferencedByFragmentShader];
    let values = program().resource_properties(ProgramInterface::Uniform, 1, &properties);
    assert_eq!(values, Ok(vec![gl::BOOL as i32, 3, 9, -1, -1, -1, 1]));
    assert_eq!(
        code(program().resource_properties(ProgramInterface::Uniform, 1, &[P::BufferBinding])),
        Some(InvalidOperation)
    );
}
