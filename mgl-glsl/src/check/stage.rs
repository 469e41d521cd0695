//! Declarations that have only qualifiers: the layout of the whole stage, and defaults for what follows.

use mgl_ir::Primitive::*;
use mgl_ir::{MatrixOrder, Packing, Stage, Storage, Type};
use rustc_hash::FxHashMap;

use super::Checker;
use super::layout::Ids;
use super::qualifiers::{Declared, Words};
use crate::ast::Qualifiers;
use crate::dialect::{ATOMIC_COUNTERS, UNIFORM_BLOCKS};
use crate::keyword::Qualifier;
use crate::log::Result;
use crate::token::Position;

/// What holds for declarations that do not say otherwise.
#[derive(Default)]
pub struct Defaults {
    /// For uniform blocks, and for storage blocks.
    blocks: [(Option<Packing>, Option<MatrixOrder>); 2],
    pub stream: Option<u32>,
    pub xfb_buffer: u32,
    /// The binding of an atomic counter that has none, which only `GL_ARB_shader_atomic_counters` allows.
    pub counter_binding: Option<u32>,
    /// The offset of the next atomic counter, by binding.
    pub counter_offsets: FxHashMap<u32, u32>,
}

/// Takes a value that all declarations must agree on. It is an error, naming `$name`, if they do not.
macro_rules! agree {
    ($checker:expr, $at:expr, $field:ident, $value:expr, $name:literal) => {
        if let Some(value) = $value {
            let earlier = $checker.module.layout.$field.replace(value);
            ensure!(
                $checker,
                earlier.is_none_or(|earlier| earlier == value),
                $at,
                "{} differs from an earlier one",
                $name
            );
        }
    };
}

impl Checker<'_> {
    pub(super) fn stage_defaults(&mut self, qualifiers: &Qualifiers, at: Position) -> Result<()> {
        let declared = self.qualifiers(qualifiers)?;
        ensure!(self, self.scopes.is_global() && !declared.items.is_empty(), at, "this declares nothing");
        let is_for_counters = declared.ir.offset.is_some() && self.dialect.has(ATOMIC_COUNTERS);
        let ids = match (declared.storage, self.stage()) {
            // ARB_shader_atomic_counters sets the next counter's place so, without naming the type.
            (Some(Qualifier::Uniform), _) if is_for_counters => Ids::BINDING | Ids::OFFSET,
            (Some(Qualifier::Uniform | Qualifier::Buffer), _) => Ids::PACKING | Ids::MATRIX_ORDER,
            (Some(Qualifier::In), Stage::TessEvaluation) => {
                Ids::PRIMITIVE | Ids::SPACING | Ids::WINDING | Ids::POINT_MODE
            }
            (Some(Qualifier::In), Stage::Geometry) => Ids::PRIMITIVE | Ids::INVOCATIONS,
            (Some(Qualifier::In), Stage::Fragment) => Ids::EARLY_TESTS,
            (Some(Qualifier::In), Stage::Compute) => Ids::LOCAL_SIZE,
            (Some(Qualifier::Out), Stage::Vertex | Stage::TessEvaluation) => Ids::XFB - Ids::XFB_OFFSET,
            (Some(Qualifier::Out), Stage::TessControl) => (Ids::XFB - Ids::XFB_OFFSET) | Ids::VERTICES,
            (Some(Qualifier::Out), Stage::Geometry) => {
                (Ids::XFB - Ids::XFB_OFFSET) | Ids::PRIMITIVE | Ids::MAX_VERTICES | Ids::STREAM
            }
            _ => Ids::empty(),
        };
        self.allow(&declared, Words::STORAGE, ids, "this declaration of defaults")?;
        match declared.storage {
            _ if is_for_counters => {
                self.defaults.counter_binding = declared.ir.binding;
                self.default_counter_offset(&declared, at)
            }
            Some(Qualifier::In) => self.input_layout(&declared, at),
            Some(Qualifier::Out) => self.output_layout(&declared, at),
            Some(Qualifier::Buffer) => self.block_defaults(&declared, Storage::Buffer, at),
            _ => {
                self.dialect.require(UNIFORM_BLOCKS, at, "a default for uniform blocks");
                self.block_defaults(&declared, Storage::Uniform, at)
            }
        }
    }

    fn block_defaults(&mut self, declared: &Declared, storage: Storage, at: Position) -> Result<()> {
        self.defaults.blocks[usize::from(storage == Storage::Buffer)] = self.block_layout(declared, storage, at)?;
        Ok(())
    }

    /// The packing and the matrix order of a block with these qualifiers.
    pub(super) fn block_layout(
        &self,
        declared: &Declared,
        storage: Storage,
        at: Position,
    ) -> Result<(Option<Packing>, Option<MatrixOrder>)> {
        let is_buffer = storage == Storage::Buffer;
        ensure!(
            self,
            is_buffer || declared.ir.packing != Some(Packing::Std430),
            at,
            "only storage blocks can be `std430`"
        );
        let (packing, order) = self.defaults.blocks[usize::from(is_buffer)];
        Ok((declared.ir.packing.or(packing), declared.ir.matrix_order.or(order)))
    }

    fn check_range(
        &self,
        value: Option<u32>,
        range: std::ops::RangeInclusive<u32>,
        name: &str,
        at: Position,
    ) -> Result<()> {
        let (least, most) = (range.start(), range.end());
        ensure!(self, value.is_none_or(|value| range.contains(&value)), at, "`{name}` must be from {least} to {most}");
        Ok(())
    }

    fn input_layout(&mut self, declared: &Declared, at: Position) -> Result<()> {
        let (given, is_geometry) = (&declared.stage, self.stage() == Stage::Geometry);
        if let Some(primitive) = given.input_primitive {
            let fits = match primitive {
                Triangles => true,
                Quads | Isolines => !is_geometry,
                Points | Lines | LinesAdjacency | TrianglesAdjacency => is_geometry,
                LineStrip | TriangleStrip => false,
            };
            ensure!(self, fits, at, "a {} shader cannot take `{}`", self.stage().name(), primitive.name());
        }
        self.check_range(given.invocations, 1..=self.limits.max_geometry_shader_invocations, "invocations", at)?;
        let had_primitive = self.module.layout.input_primitive.is_some();
        agree!(self, at, input_primitive, given.input_primitive, "the input primitive");
        agree!(self, at, invocations, given.invocations, "`invocations`");
        agree!(self, at, spacing, given.spacing, "the spacing");
        agree!(self, at, winding, given.winding, "the vertex order");
        self.module.layout.point_mode |= given.point_mode;
        self.module.layout.early_fragment_tests |= given.early_fragment_tests;
        match self.stage() {
            Stage::Geometry if !had_primitive => self.apply_vertex_count(Storage::Input, at),
            Stage::Compute => self.local_size(declared.local_size, at),
            _ => Ok(()),
        }
    }

    fn local_size(&mut self, given: [Option<u32>; 3], at: Position) -> Result<()> {
        let names = ["local_size_x", "local_size_y", "local_size_z"];
        for ((size, most), name) in given.into_iter().zip(self.limits.max_compute_work_group_size).zip(names) {
            self.check_range(size, 1..=most, name, at)?;
        }
        let (size, most) = (given.map(|size| size.unwrap_or(1)), self.limits.max_compute_work_group_invocations);
        let invocations = size.into_iter().fold(1, u32::saturating_mul);
        ensure!(self, invocations <= most, at, "a work group cannot have more than {most} invocations");
        agree!(self, at, local_size, Some(size), "the local size");
        Ok(())
    }

    fn output_layout(&mut self, declared: &Declared, at: Position) -> Result<()> {
        let given = &declared.stage;
        if let Some(primitive) = given.input_primitive {
            let fits = matches!(primitive, Points | LineStrip | TriangleStrip);
            ensure!(self, fits, at, "a geometry shader cannot make `{}`", primitive.name());
        }
        self.check_range(given.max_vertices, 0..=self.limits.max_geometry_output_vertices, "max_vertices", at)?;
        self.check_range(given.patch_vertices, 1..=self.limits.max_patch_vertices, "vertices", at)?;
        let had_vertices = self.module.layout.patch_vertices.is_some();
        agree!(self, at, output_primitive, given.input_primitive, "the output primitive");
        agree!(self, at, max_vertices, given.max_vertices, "`max_vertices`");
        agree!(self, at, patch_vertices, given.patch_vertices, "`vertices`");
        let buffer = declared.ir.xfb_buffer.unwrap_or(self.defaults.xfb_buffer);
        self.check_capture(&Type::Void, &declared.ir, buffer, at)?;
        self.defaults.xfb_buffer = buffer;
        self.defaults.stream = declared.ir.stream.or(self.defaults.stream);
        if had_vertices { Ok(()) } else { self.apply_vertex_count(Storage::Output, at) }
    }
}
