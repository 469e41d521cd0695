//! Parameters that GL sets by name, such as those of `glLight`.
//!
//! One line gives a parameter's type, its GL name and its place in the state. The typed enum, the reading of C's
//! numbers, the store and the query all follow from that.

use mgl_core::Value;
use mgl_state::{Result, gl_error, require};

/// What numbers a parameter takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Numbers {
    /// How many.
    pub count: usize,
    /// Whether they are a colour, so that integers span -1 to 1.
    pub is_color: bool,
}

/// A parameter with its value, as C gives it.
pub trait Parameter: Sized {
    /// What numbers the parameter of this name takes, if there is one.
    fn numbers(name: u32) -> Option<Numbers>;

    /// The parameter of this name, with these numbers.
    fn parse(name: u32, numbers: &[f32]) -> Result<Self>;
}

/// The type of a parameter's value.
pub(super) trait Argument: Copy {
    const COUNT: usize = 1;

    /// There are at least `COUNT` numbers.
    fn from_numbers(numbers: &[f32]) -> Result<Self>;

    fn report(self) -> Value;
}

impl<const N: usize> Argument for [f32; N] {
    const COUNT: usize = N;

    fn from_numbers(numbers: &[f32]) -> Result<Self> {
        Ok(std::array::from_fn(|at| numbers[at]))
    }

    fn report(self) -> Value {
        Value::floats(self)
    }
}

macro_rules! scalar_arguments {
    ($($type:ty: |$number:ident| $parse:expr, $report:expr;)+) => {$(
        impl super::parameters::Argument for $type {
            fn from_numbers(numbers: &[f32]) -> mgl_state::Result<Self> {
                let $number = numbers[0];
                $parse
            }

            fn report(self) -> mgl_core::Value {
                $report(self).into()
            }
        }
    )+};
}
pub(super) use scalar_arguments;

scalar_arguments! {
    f32: |number| Ok(number), f64::from;
    bool: |number| Ok(number != 0.0), u32::from;
    u8: |number| whole(number), u32::from;
}

fn whole(number: f32) -> Result<u8> {
    require!(f32::from(number as u8) == number, InvalidValue, "{number} is not a small whole number");
    Ok(number as u8)
}

/// Declares enums of GL enumerants that are the values of parameters.
macro_rules! enumerant_arguments {
    ($($(#[$meta:meta])* pub enum $name:ident $variants:tt)+) => {$(
        mgl_state::gl_enum! { $(#[$meta])* pub enum $name $variants }
        super::parameters::scalar_arguments! { $name: |number| Self::try_from(number as i32 as u32), u32::from; }
    )+};
}
pub(super) use enumerant_arguments;

pub(super) fn argument<T: Argument>(name: &str, numbers: &[f32]) -> Result<T> {
    require!(numbers.len() >= T::COUNT, InvalidEnum, "GL_{name} takes {} numbers", T::COUNT);
    T::from_numbers(numbers)
}

pub(crate) fn unknown(name: u32) -> mgl_state::Error {
    gl_error!(InvalidEnum, "{name:#06x} is not a parameter of this command")
}

/// Declares the parameters of a command, and of which state they are. One with no place is the caller's to store.
macro_rules! parameters {
    ($(#[$meta:meta])* pub enum $name:ident in $state:ty {$(
        $(#[$doc:meta])* $variant:ident($type:ty) = $value:ident $(as $color:ident)? $(=> [$($place:tt)+])?,
    )+}) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`GL_", stringify!($value), "`.")] $(#[$doc])* $variant($type),)+
        }

        impl super::Parameter for $name {
            fn numbers(name: u32) -> Option<super::Numbers> {
                let (count, is_color) = match name {
                    $(mgl_state::gl::$value => {
                        (<$type as super::parameters::Argument>::COUNT, matches!(stringify!($($color)?), "color"))
                    })+
                    _ => return None,
                };
                Some(super::Numbers { count, is_color })
            }

            fn parse(name: u32, numbers: &[f32]) -> mgl_state::Result<Self> {
                match name {
                    $(mgl_state::gl::$value => super::parameters::argument(stringify!($value), numbers).map(Self::$variant),)+
                    _ => Err(super::unknown(name)),
                }
            }
        }

        impl $name {
            fn store(self, state: &mut $state) {
                match self {
                    $(Self::$variant(_value) => { $(state.$($place)+ = _value;)? })+
                }
            }

            /// The value that the parameter of this name has, if it has a place.
            pub(crate) fn query(state: &$state, name: u32) -> Option<mgl_core::Value> {
                let value = match name {
                    $($(mgl_state::gl::$value => super::parameters::Argument::report(state.$($place)+),)?)+
                    _ => return None,
                };
                let is_color = <Self as super::Parameter>::numbers(name)?.is_color;
                Some(if is_color { mgl_core::Value::normalized(value.to_f64s()) } else { value })
            }
        }
    };
}
pub(super) use parameters;
