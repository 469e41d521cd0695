//! The rules for a stage's inputs and outputs (GLSL 4.60 §4.3.4, §4.3.6, §4.4.1, §4.4.2, §4.5).

use mgl_ir::ScalarKind::{Bool, Double};
use mgl_ir::{BuiltIn, Flags, Interpolation, Qualifiers, Stage, Storage, Type, Variable};

use super::Checker;
use super::layout::Ids;
use super::qualifiers::{Declared, Words};
use crate::dialect::{DESKTOP, GLSL_150, GPU_SHADER_4, Gate, INTEGERS, NEVER};
use crate::keyword::Qualifier;
use crate::log::Result;
use crate::token::Position;

pub const VARYING_LOCATIONS: Gate = gate!(410, 310, ARB_separate_shader_objects);

impl Checker<'_> {
    /// Whether these are the inputs of a vertex shader or the outputs of a fragment shader.
    pub(super) fn faces_the_api(&self, storage: Storage) -> bool {
        matches!((self.stage(), storage), (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output))
    }

    /// The layout qualifiers of an input or output, or of a member of one.
    pub(super) fn interface_ids(&self, storage: Storage) -> Ids {
        let own = match (self.stage(), storage) {
            (Stage::Fragment, Storage::Output) => Ids::INDEX,
            (Stage::Geometry, Storage::Output) => Ids::XFB | Ids::STREAM,
            (_, Storage::Output) => Ids::XFB,
            _ => Ids::empty(),
        };
        own | Ids::LOCATION | Ids::COMPONENT
    }

    pub(super) fn check_interface_variable(
        &mut self,
        declared: &Declared,
        variable: &mut Variable,
        at: Position,
    ) -> Result<()> {
        let (storage, stage) = (variable.storage, self.stage().name());
        let what = format!("a {stage} shader's {}", if storage == Storage::Input { "input" } else { "output" });
        self.allow(declared, Words::INTERFACE, self.interface_ids(storage), &what)?;
        if (declared.has(Qualifier::Attribute) || declared.has(Qualifier::Varying)) && !declared.items.is_empty() {
            tolerate!(self, at, "`attribute` and `varying` take no layout; use `in` or `out`");
        }
        if self.faces_the_api(storage) {
            self.check_api_variable(variable, &what, at)?;
        } else {
            if declared.has(Qualifier::Varying)
                && variable.qualifiers.interpolation.is_some()
                && !self.dialect.has(GPU_SHADER_4)
            {
                tolerate!(self, at, "`varying` takes no interpolation qualifier");
            }
            self.check_varying(&variable.ty, &variable.qualifiers, storage, at)?;
            if variable.qualifiers.location.is_some() {
                self.dialect.require(VARYING_LOCATIONS, at, format_args!("a location for {what}"));
            }
        }
        self.check_patch_and_invariant(variable.qualifiers.flags, storage, at)?;
        ensure!(
            self,
            declared.ir.location.is_some() || declared.ir.component.is_none(),
            at,
            "`component` needs `location`"
        );
        self.check_component(&variable.ty, &variable.qualifiers, at)?;
        self.complete_output(variable, at)?;
        self.size_per_vertex(variable, at)
    }

    /// A vertex shader's input or a fragment shader's output.
    fn check_api_variable(&self, variable: &Variable, what: &str, at: Position) -> Result<()> {
        let Variable { ty, qualifiers, .. } = variable;
        if qualifiers.interpolation.is_some() || qualifiers.flags.intersects(Flags::CENTROID | Flags::SAMPLE) {
            tolerate!(self, at, "{what} is not interpolated, and takes no such qualifier");
        }
        let is_input = variable.storage == Storage::Input;
        let kind = ty.innermost().kind().filter(|&kind| kind != Bool);
        let fits = kind.is_some() && (is_input || (kind != Some(Double) && !ty.innermost().is_matrix()));
        ensure!(self, fits, at, "{what} cannot be `{ty}`");
        let needs = [
            (self.facts.of(ty).has_integer(), INTEGERS),
            (kind == Some(Double), gate!(410, NEVER, ARB_vertex_attrib_64bit)),
            (is_input && ty.is_array(), GLSL_150),
            (self.facts.of(ty).depth > 1, DESKTOP),
        ];
        for (_, gate) in needs.into_iter().filter(|(applies, _)| *applies) {
            self.dialect.require(gate, at, format_args!("`{ty}` as {what}"));
        }
        if qualifiers.location.is_some() {
            self.dialect.require(
                gate!(330, 300, ARB_explicit_attrib_location),
                at,
                format_args!("a location for {what}"),
            );
        }
        if let Some(index) = qualifiers.index {
            ensure!(
                self,
                index <= 1 && qualifiers.location.is_some(),
                at,
                "`index` must be 0 or 1, and needs `location`"
            );
        }
        Ok(())
    }

    /// The type of what passes between two stages, as a variable or as a member of a block.
    pub(super) fn check_varying(
        &self,
        ty: &Type,
        qualifiers: &Qualifiers,
        storage: Storage,
        at: Position,
    ) -> Result<()> {
        let facts = self.facts.of(ty);
        ensure!(self, !facts.opaque && !facts.has(Bool), at, "`{ty}` cannot pass between stages");
        let needs = [
            (facts.has_integer(), INTEGERS),
            (ty.innermost().as_struct().is_some(), gate!(150, 300)),
            (facts.depth > 1, DESKTOP),
        ];
        for (_, gate) in needs.into_iter().filter(|(applies, _)| *applies) {
            self.dialect.require(gate, at, format_args!("passing `{ty}` between stages"));
        }
        let is_interpolated = self.stage() == Stage::Fragment || (self.dialect.es && storage == Storage::Output);
        let must_be_flat = is_interpolated && (facts.has_integer() || facts.has(Double));
        let is_flat = qualifiers.interpolation == Some(Interpolation::Flat);
        ensure!(self, is_flat || !must_be_flat, at, "`{ty}` cannot be interpolated, and must be `flat`");
        Ok(())
    }

    pub(super) fn check_patch_and_invariant(&self, flags: Flags, storage: Storage, at: Position) -> Result<()> {
        let has_patches = matches!(
            (self.stage(), storage),
            (Stage::TessControl, Storage::Output) | (Stage::TessEvaluation, Storage::Input)
        );
        ensure!(
            self,
            has_patches || !flags.contains(Flags::PATCH),
            at,
            "only what passes from a tessellation control shader can be `patch`"
        );
        if flags.contains(Flags::INVARIANT) {
            let is_allowed = match storage {
                Storage::Output => self.stage() != Stage::Fragment || self.dialect.is_at_least(130, 100),
                Storage::Input => self.stage() != Stage::Vertex && !self.dialect.is_at_least(430, 300),
                _ => false,
            };
            if !is_allowed {
                tolerate!(self, at, "only a shader's outputs can be `invariant`");
            }
        }
        Ok(())
    }

    pub(super) fn check_component(&self, ty: &Type, qualifiers: &Qualifiers, at: Position) -> Result<()> {
        let Some(component) = qualifiers.component else { return Ok(()) };
        let Some((kind, 1, rows)) = ty.innermost().shape() else { fail!(self, at, "`{ty}` cannot have a `component`") };
        let words = kind.size() / 4;
        let fits = component % words == 0 && component + u32::from(rows) * words <= 4;
        ensure!(self, fits, at, "`{ty}` does not fit at component {component} of a location");
        Ok(())
    }

    /// A fragment shader writes its colours in only one way.
    pub(super) fn check_fragment_outputs(&self) -> Result<()> {
        let written = self.module.globals_in(Storage::Output).filter(|(_, output)| output.statically_written);
        let mut colors = written
            .map(|(_, output)| output)
            .filter(|output| matches!(output.qualifiers.builtin, None | Some(BuiltIn::FragColor | BuiltIn::FragData)));
        if self.stage() == Stage::Fragment
            && let Some(first) = colors.next()
            && let Some(other) = colors.find(|other| other.qualifiers.builtin != first.qualifiers.builtin)
        {
            fail!(self, other.span.into(), "a shader cannot write both `{}` and `{}`", first.name, other.name);
        }
        Ok(())
    }
}
