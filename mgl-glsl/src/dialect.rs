//! Which language a shader is written in: version, profile, extensions and strictness.
//!
//! Every feature that not all versions have is a [`Gate`]. A strict compilation refuses a feature behind a closed gate.
//! A forgiving one warns and goes on, provided that the implementation has the feature at all.

use std::cell::{Cell, RefCell};
use std::fmt;

use mgl_ir::Stage;
use rustc_hash::FxHashSet;

use crate::log::{Reporter, Result};
use crate::token::Position;
use crate::{Extensions, Options, bounds};

/// A version that never comes.
pub const NEVER: u16 = u16::MAX;

/// The first desktop and ES versions that have a feature, and the extensions that each bring it earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate {
    pub desktop: u16,
    pub es: u16,
    pub extensions: Extensions,
}

/// `gate!(400, 310, ARB_gpu_shader5)`: from GLSL 4.00, from GLSL ES 3.10, or with any extension named.
macro_rules! gate {
    ($desktop:expr, $es:expr $(, $extension:ident)*) => {
        $crate::dialect::Gate {
            desktop: $desktop,
            es: $es,
            extensions: $crate::Extensions::empty()$(.union($crate::Extensions::$extension))*,
        }
    };
}

pub const ALWAYS: Gate = gate!(110, 100);
pub const DESKTOP: Gate = gate!(110, NEVER);
pub const GLSL_120: Gate = gate!(120, 300);
pub const GLSL_130: Gate = gate!(130, 300);
/// What came with GLSL 1.30 and also with `GL_EXT_gpu_shader4`: above all, real integers.
pub const INTEGERS: Gate = gate!(130, 300, EXT_gpu_shader4);
/// What only that extension has.
pub const GPU_SHADER_4: Gate = gate!(NEVER, NEVER, EXT_gpu_shader4);
pub const GLSL_150: Gate = gate!(150, NEVER);
pub const PACK_420: Gate = gate!(420, NEVER, ARB_shading_language_420pack);
pub const GPU_SHADER_5: Gate = gate!(400, NEVER, ARB_gpu_shader5);
pub const DOUBLES: Gate = gate!(400, NEVER, ARB_gpu_shader_fp64);
pub const TESSELLATION: Gate = gate!(400, NEVER, ARB_tessellation_shader);
pub const SUBROUTINES: Gate = gate!(400, NEVER, ARB_shader_subroutine);
pub const COMPUTE: Gate = gate!(430, 310, ARB_compute_shader);
pub const IMAGES: Gate = gate!(420, 310, ARB_shader_image_load_store);
pub const ATOMIC_COUNTERS: Gate = gate!(420, 310, ARB_shader_atomic_counters);
pub const UNIFORM_BLOCKS: Gate = gate!(140, 300, ARB_uniform_buffer_object);
pub const STORAGE_BLOCKS: Gate = gate!(430, 310, ARB_shader_storage_buffer_object);
pub const ENHANCED_LAYOUTS: Gate = gate!(440, NEVER, ARB_enhanced_layouts);
pub const ARRAYS_OF_ARRAYS: Gate = gate!(430, 310, ARB_arrays_of_arrays);
pub const CULL_DISTANCE: Gate = gate!(450, NEVER, ARB_cull_distance);

pub struct Dialect<'a> {
    pub options: &'a Options,
    pub reporter: Reporter,
    pub stage: Stage,
    pub version: u16,
    pub es: bool,
    /// The shader has the compatibility profile's features.
    pub compatibility: bool,
    pub enabled: Extensions,
    /// The enabled extensions whose use is to be warned of.
    pub warned: Extensions,
    /// `#pragma STDGL invariant(all)`
    pub all_invariant: bool,
    /// The features that have been warned of.
    forgiven: RefCell<FxHashSet<String>>,
    /// How deeply the source may nest.
    pub nesting: u32,
    /// It nests more deeply than that, but perhaps within the full bound.
    pub wants_more_stack: Cell<bool>,
}

impl<'a> Dialect<'a> {
    /// The dialect of a shader that has no `#version`.
    pub fn new(stage: Stage, options: &'a Options) -> Self {
        Self {
            options,
            reporter: Reporter::default(),
            stage,
            version: 110,
            es: false,
            compatibility: true,
            // Its specification has this one on until a directive says otherwise.
            enabled: options.extensions & Extensions::ARB_texture_rectangle,
            warned: Extensions::empty(),
            all_invariant: false,
            forgiven: RefCell::default(),
            nesting: bounds::SHALLOW_NESTING,
            wants_more_stack: Cell::new(false),
        }
    }

    /// The extensions that this shader may enable.
    pub fn offered(&self) -> Extensions {
        let possible = match (self.es, self.options.compatibility) {
            (true, _) => Extensions::EXT_shader_integer_mix | Extensions::EXT_draw_instanced,
            (false, true) => Extensions::all(),
            (false, false) => Extensions::all() - Extensions::ARB_compatibility,
        };
        // Shader packs use this one without asking whether the context has it.
        let assumed = if self.options.strict { Extensions::empty() } else { Extensions::EXT_gpu_shader4 };
        (self.options.extensions | assumed) & possible
    }

    /// Whether the version is at least the given one of its family.
    pub fn is_at_least(&self, desktop: u16, es: u16) -> bool {
        self.version >= if self.es { es } else { desktop }
    }

    /// Whether the shader's version or one of its `#extension` directives opens a gate.
    pub fn has(&self, gate: Gate) -> bool {
        self.is_at_least(gate.desktop, gate.es) || self.enabled.intersects(gate.extensions)
    }

    /// Whether a gate is open, or would be passed with a warning.
    pub fn admits(&self, gate: Gate) -> bool {
        let implemented = gate.desktop <= self.options.max_version || self.offered().intersects(gate.extensions);
        self.has(gate) || (!self.options.strict && implemented)
    }

    /// Notes the use of a feature, and reports it if its gate is closed.
    #[inline]
    pub fn require(&self, gate: Gate, at: Position, feature: impl fmt::Display) {
        if !self.is_at_least(gate.desktop, gate.es) && !(self.enabled - self.warned).intersects(gate.extensions) {
            self.report_closed(gate, at, &feature, self.admits(gate));
        }
    }

    /// The same for a feature that all desktop compilers allow in any version, and that shaders so rely on.
    pub fn advise(&self, gate: Gate, at: Position, feature: impl fmt::Display) {
        if !self.has(gate) {
            self.report_closed(gate, at, &feature, !self.es || self.admits(gate));
        }
    }

    #[cold]
    fn report_closed(&self, gate: Gate, at: Position, feature: &dyn fmt::Display, is_allowed: bool) {
        // A feature may be used thousands of times, and one warning is enough.
        if is_allowed && !(self.reporter.takes_warning() && self.forgiven.borrow_mut().insert(feature.to_string())) {
            return;
        }
        let first = if self.es { gate.es } else { gate.desktop };
        let version = (first != NEVER).then(|| Version(first, self.es).to_string());
        let extensions = (gate.extensions & self.offered()).iter_names().map(|(name, _)| format!("GL_{name}"));
        let remedies: Vec<_> = version.into_iter().chain(extensions).collect();
        let message = match remedies.is_empty() {
            true => format!("{feature}: not in {}", self.name()),
            false => format!("{feature}: not in {}; needs {}", self.name(), remedies.join(" or ")),
        };
        if is_allowed {
            self.reporter.warning(at, format_args!("{message}"));
        } else {
            self.reporter.error(at, format_args!("{message}"));
        }
    }

    #[cold]
    pub fn tolerate(&self, at: Position, message: fmt::Arguments<'_>) {
        if self.options.strict {
            self.reporter.error(at, message);
        } else {
            self.reporter.warning(at, message);
        }
    }

    #[inline]
    pub fn check_depth(&self, depth: u32, at: Position) -> Result<()> {
        if depth <= self.nesting {
            return Ok(());
        }
        self.wants_more_stack.set(self.nesting < bounds::NESTING);
        Err(self.reporter.give_up(at, format_args!("nesting exceeds the limit of {} levels", self.nesting)))
    }

    pub fn name(&self) -> Version {
        Version(self.version, self.es)
    }
}

/// A version, and whether it is of GLSL ES. It prints as `GLSL ES 3.00`.
pub struct Version(pub u16, pub bool);

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GLSL {}{}.{:02}", if self.1 { "ES " } else { "" }, self.0 / 100, self.0 % 100)
    }
}
