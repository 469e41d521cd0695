//! Typed enums that know their GL values.

/// Declares an enum whose variants stand for GL enumerants.
///
/// It converts to `u32` with `to_gl` or `From`, and back with `from_gl` or `TryFrom`, whose error is
/// `GL_INVALID_ENUM`. `index` and `ALL` number the variants densely, for use in arrays.
#[macro_export]
macro_rules! gl_enum {
    ($(#[$meta:meta])* $vis:vis enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $value:ident),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        $vis enum $name {
            $(
                #[doc = concat!("`GL_", stringify!($value), "`.")]
                $(#[$variant_meta])*
                $variant
            ),+
        }

        #[allow(dead_code)]
        impl $name {
            /// Every variant. A later release may add some, anywhere.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The variant that stands for a GL enumerant.
            #[inline]
            pub const fn from_gl(value: u32) -> Option<Self> {
                match value {
                    $($crate::gl::$value => Some(Self::$variant),)+
                    _ => None,
                }
            }

            /// The GL enumerant.
            #[inline]
            pub const fn to_gl(self) -> u32 {
                match self {
                    $(Self::$variant => $crate::gl::$value),+
                }
            }

            /// The name of the GL enumerant.
            pub const fn gl_name(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!("GL_", stringify!($value))),+
                }
            }

            /// The position in [`ALL`](Self::ALL).
            #[doc(hidden)]
            #[inline]
            pub const fn index(self) -> usize {
                self as usize
            }
        }

        impl From<$name> for u32 {
            fn from(value: $name) -> u32 {
                value.to_gl()
            }
        }

        impl TryFrom<u32> for $name {
            type Error = $crate::Error;

            #[inline]
            fn try_from(value: u32) -> $crate::Result<Self> {
                Self::from_gl(value).ok_or_else(|| $crate::Error::invalid_enum(value, stringify!($name)))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.gl_name())
            }
        }
    };
}
