//! The stage's layout and its globals.

use mgl_ir::{
    BuiltIn, Flags, ImageFormat, Interpolation, MatrixOrder, Packing, Primitive, Qualifiers, ScalarKind, Spacing,
    Stage, Storage, Type, VarId, Variable, Winding,
};

use crate::extensions::Feature;
use crate::names::{decorate, is_verbatim};
use crate::types::member_name;
use crate::{Version, Writer};

/// `layout(a, b) `, or nothing.
fn layout(items: impl IntoIterator<Item = Option<String>>) -> String {
    let items: Vec<_> = items.into_iter().flatten().collect();
    if items.is_empty() { String::new() } else { format!("layout({}) ", items.join(", ")) }
}

fn assign(name: &str, value: Option<u32>) -> Option<String> {
    value.map(|value| format!("{name} = {value}"))
}

fn matrix_order(qualifiers: &Qualifiers) -> Option<String> {
    qualifiers
        .matrix_order
        .map(|order| if order == MatrixOrder::RowMajor { "row_major" } else { "column_major" }.into())
}

fn memory(flags: Flags) -> String {
    (flags & Flags::MEMORY).iter_names().map(|(name, _)| name.to_lowercase() + " ").collect()
}

impl Writer<'_> {
    pub(crate) fn stage_layout(&mut self) {
        let said = &self.module.layout;
        let word = |word: &str| Some(word.to_owned());
        let primitive = |primitive: Option<Primitive>| word(primitive?.name());
        let (input, output) = match self.module.stage {
            Stage::Vertex => (vec![], vec![]),
            Stage::TessControl => (vec![], vec![assign("vertices", said.patch_vertices)]),
            Stage::TessEvaluation => {
                let spacing = match said.spacing {
                    None | Some(Spacing::Equal) => "equal_spacing",
                    Some(Spacing::FractionalEven) => "fractional_even_spacing",
                    Some(Spacing::FractionalOdd) => "fractional_odd_spacing",
                };
                let winding = if said.winding == Some(Winding::Clockwise) { "cw" } else { "ccw" };
                let points = word("point_mode").filter(|_| said.point_mode);
                (vec![primitive(said.input_primitive), word(spacing), word(winding), points], vec![])
            }
            Stage::Geometry => (
                vec![primitive(said.input_primitive), assign("invocations", said.invocations)],
                vec![primitive(said.output_primitive), assign("max_vertices", said.max_vertices)],
            ),
            Stage::Fragment => {
                let is_early = said.early_fragment_tests && self.version > Version::Es300;
                (vec![word("early_fragment_tests").filter(|_| is_early)], vec![])
            }
            Stage::Compute => {
                let axes = ["local_size_x", "local_size_y", "local_size_z"].into_iter();
                (
                    axes.zip(said.local_size.unwrap_or([1; 3])).map(|(axis, size)| assign(axis, Some(size))).collect(),
                    vec![],
                )
            }
        };
        for (layout, direction) in [(layout(input), "in"), (layout(output), "out")] {
            if !layout.is_empty() {
                self.declarations += &format!("{layout}{direction};\n");
            }
        }
    }

    pub(crate) fn global(&mut self, id: VarId) {
        let variable = &self.module[id];
        let name = self.variable_name(id);
        let declaration = match variable.storage {
            Storage::Input | Storage::Output if variable.ty.is_block() => {
                if variable.ty.innermost().members().iter().any(|member| member.qualifiers.builtin.is_none()) {
                    self.refuse(format_args!("the interface block `{}`", variable.ty));
                }
                return;
            }
            Storage::Input | Storage::Output if variable.qualifiers.builtin.is_some() => {
                return self.redeclare(variable, &name);
            }
            Storage::Input | Storage::Output => self.varying(variable, &name),
            Storage::Uniform | Storage::Buffer if variable.ty.is_block() => self.block_declaration(id, &name),
            Storage::Uniform | Storage::Buffer => self.uniform(variable, &name),
            Storage::Shared => format!("shared {}", self.declarator(&variable.ty, &name)),
            _ => {
                let is_constant = variable.qualifiers.flags.contains(Flags::CONST) && variable.initializer.is_some();
                self.put(if is_constant { "const " } else { "" });
                return self.define(variable, &name);
            }
        };
        self.put(&(declaration + ";\n"));
    }

    /// Prints a private or local variable's declaration.
    pub(crate) fn define(&mut self, variable: &Variable, name: &str) {
        self.put_declarator(&variable.ty, name);
        if variable.starts_at_zero() {
            self.put(" = ");
            self.zero(&variable.ty);
        } else if let Some(value) = variable.first_value() {
            self.put(" = ");
            self.literal(&value);
        }
        self.put(";\n");
    }

    fn is_invariant(&self, variable: &Variable) -> bool {
        let is_asked = variable.qualifiers.flags.contains(Flags::INVARIANT) || self.module.layout.invariant_all;
        is_asked && variable.storage == Storage::Output && self.module.stage != Stage::Fragment
    }

    fn redeclare(&mut self, variable: &Variable, name: &str) {
        match variable.qualifiers.builtin {
            Some(BuiltIn::ClipDistance | BuiltIn::CullDistance) => {
                let direction = if variable.storage == Storage::Input { "in" } else { "out" };
                let declarator = self.declarator(&variable.ty, name);
                self.put(&format!("{direction} highp {declarator};\n"));
            }
            Some(BuiltIn::Position | BuiltIn::PointSize) if self.is_invariant(variable) => {
                self.put(&format!("invariant {name};\n"));
            }
            _ => {}
        }
    }

    fn varying(&mut self, variable: &Variable, name: &str) -> String {
        let (said, stage, is_input) = (&variable.qualifiers, self.module.stage, variable.storage == Storage::Input);
        if said.component.is_some_and(|component| component != 0) || said.stream.is_some_and(|stream| stream != 0) {
            self.refuse(format_args!("the component or stream of `{}`", variable.name));
        }
        let is_between_stages = stage != if is_input { Stage::Vertex } else { Stage::Fragment };
        let location = said.location.filter(|_| !is_between_stages || self.version > Version::Es300);
        let index = said.index.filter(|&index| index != 0);
        let is_integer = variable.ty.contains(&|ty| ty.kind().is_some_and(ScalarKind::is_integer));
        let is_patch = said.flags.contains(Flags::PATCH);
        let is_flat = is_integer || said.interpolation == Some(Interpolation::Flat);
        let is_sample = said.flags.contains(Flags::SAMPLE);
        let words = [
            (is_flat, "flat ", None),
            (
                !is_flat && said.interpolation == Some(Interpolation::NoPerspective),
                "noperspective ",
                Some(Feature::NoPerspective),
            ),
            (!is_sample && said.flags.contains(Flags::CENTROID), "centroid ", None),
            (is_sample, "sample ", Some(Feature::SampleInterpolation)),
        ];
        let mut text = layout([assign("location", location), assign("index", index)]);
        text += if self.is_invariant(variable) { "invariant " } else { "" };
        for (_, word, feature) in words.into_iter().filter(|(present, ..)| *present && is_between_stages && !is_patch) {
            text += word;
            self.features.extend(feature);
        }
        self.features.extend(index.map(|_| Feature::DualSource));
        let fetches = !is_input && !is_between_stages && said.flags.contains(Flags::COHERENT);
        self.features.extend(fetches.then_some(Feature::FramebufferFetch));
        text += if fetches { "in" } else { "" };
        // The driver sizes the dimension that counts vertices.
        let is_per_vertex = !is_patch
            && (stage == Stage::TessControl || is_input && matches!(stage, Stage::TessEvaluation | Stage::Geometry));
        let ty = variable
            .ty
            .element()
            .filter(|_| is_per_vertex)
            .map_or(variable.ty.clone(), |vertex| Type::array(vertex, None));
        [
            text.as_str(),
            if is_patch { "patch " } else { "" },
            if is_input { "in " } else { "out " },
            &self.declarator(&ty, name),
        ]
        .concat()
    }

    fn binding(&self, variable: &Variable) -> Option<String> {
        assign("binding", variable.qualifiers.binding.filter(|_| self.version > Version::Es300))
    }

    fn uniform(&mut self, variable: &Variable, name: &str) -> String {
        use ImageFormat::*;
        let said = &variable.qualifiers;
        let mut flags = Flags::empty();
        if let Type::Image(_) = variable.ty.innermost() {
            flags = said.flags;
            match said.format {
                Some(format) if format.is_basic() => {}
                Some(_) => self.require(Feature::ImageFormats),
                None if flags.contains(Flags::WRITEONLY) => {
                    self.refuse(format_args!("the missing format of `{}`", variable.name))
                }
                None => self.require(Feature::FormatlessLoad),
            }
            if !matches!(said.format, None | Some(R32f | R32i | R32ui))
                && !flags.intersects(Flags::READONLY | Flags::WRITEONLY)
            {
                self.refuse(format_args!("reading and writing `{}`", variable.name));
            }
        }
        let binding = self.binding(variable).filter(|_| variable.ty.contains_opaque());
        let layout = layout([binding, said.format.map(|format| format.name().into())]);
        format!("{layout}{}uniform {}", memory(flags), self.declarator(&variable.ty, name))
    }

    fn block_declaration(&mut self, id: VarId, instance: &str) -> String {
        let variable = &self.module[id];
        let (said, block) = (&variable.qualifiers, variable.ty.innermost());
        let packing = if said.packing == Some(Packing::Std430) { "std430" } else { "std140" };
        let mut text = layout([Some(packing.into()), matrix_order(said), self.binding(variable)]);
        text += &if variable.storage == Storage::Buffer { memory(said.flags) + "buffer " } else { "uniform ".into() };
        let name = block.to_string();
        text += &if is_verbatim(&name) { name } else { decorate(&name, "b", said.binding.unwrap_or(0).into()) };
        text += " {\n";
        for (index, member) in block.members().iter().enumerate() {
            let said = &member.qualifiers;
            if said.offset.or(said.align).or(variable.qualifiers.align).is_some() {
                self.refuse(format_args!("the explicit offset of `{}`", member.name));
            }
            let declarator = self.declarator(&member.ty, &member_name(member, index));
            text += &format!("  {}{}{declarator};\n", layout([matrix_order(said)]), memory(said.flags));
        }
        let length = variable.ty.as_array().map_or(String::new(), |_| format!("[{}]", variable.ty.flat_length()));
        format!("{text}}} {instance}{length}")
    }
}
