use crate::code;
use mgl_state::ErrorCode::{InvalidEnum, InvalidOperation, InvalidValue};
use mgl_state::gl;
use mgl_state::texture::{ParameterInput, TextureParameter, TextureParameters, TextureTarget as T};

#[test]
fn each_wrong_parameter_has_its_error() {
    for (target, name, value, expected) in [
        (T::D2, gl::TEXTURE_WRAP_S, gl::CLAMP_TO_EDGE as i32, None),
        (T::D2, gl::TEXTURE_WRAP_S, gl::CLAMP as i32, Some(InvalidEnum)),
        (T::D2, gl::TEXTURE_BORDER_COLOR, 0, Some(InvalidEnum)),
        (T::D2, gl::TEXTURE_MAX_LEVEL, -1, Some(InvalidValue)),
        (T::D2, gl::TEXTURE_MAX_ANISOTROPY, 0, Some(InvalidValue)),
        (T::Rectangle, gl::TEXTURE_WRAP_T, gl::REPEAT as i32, Some(InvalidEnum)),
        (T::Rectangle, gl::TEXTURE_BASE_LEVEL, 1, Some(InvalidOperation)),
        (T::D2Multisample, gl::TEXTURE_MIN_LOD, 1, Some(InvalidEnum)),
    ] {
        let parameter = TextureParameter::from_gl(name, ParameterInput::Int(&[value]));
        let result = parameter.and_then(|parameter| TextureParameters::new(target, false).set_bound(parameter));
        assert_eq!(code(result), expected, "{target} {name:#x}");
    }
}

#[test]
fn border_colours_are_normalised_unless_pure() {
    let border = |input| {
        let mut parameters = TextureParameters::new(T::D2, false);
        assert!(parameters.set(TextureParameter::from_gl(gl::TEXTURE_BORDER_COLOR, input).unwrap()).unwrap());
        parameters.get(gl::TEXTURE_BORDER_COLOR).unwrap()
    };
    assert_eq!(border(ParameterInput::Int(&[i32::MAX, 0, i32::MIN, 0])).floats()[..], [1.0, 0.0, -1.0, 0.0]);
    assert_eq!(border(ParameterInput::PureInt(&[7, -8, 9, 0])).pure_ints()[..], [7, -8, 9, 0]);
}
