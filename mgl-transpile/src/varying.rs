//! Stage inputs and outputs, taken apart into scalars and vectors.
//!
//! Location checks, limits, transform feedback and packing all work on these leaves, so structs, arrays, matrices
//! and blocks are understood in this one place.

use mgl_ir::{BuiltIn, Flags, Interpolation, Name, Qualifiers, ScalarKind, Stage, Storage, Type, Variable};
use smallvec::SmallVec;

/// A scalar, a vector or a matrix's column within an input or output.
#[derive(Clone, Debug)]
pub struct Leaf {
    /// The way to it from the variable, or from one vertex's element of an arrayed variable.
    pub path: SmallVec<[u32; 4]>,
    /// Such as `Block.member[2][0]`. Blocks go by their block name, and built-ins by their own.
    pub name: Name,
    pub ty: Type,
    /// The variable's and the members' qualifiers together, with the leaf's own location.
    pub qualifiers: Qualifiers,
    /// Whether an `interpolateAt` function takes it. Only the wiring sets this.
    pub is_resampled: bool,
}

impl Leaf {
    /// How many 32-bit components it takes.
    pub fn words(&self) -> u32 {
        words(&self.ty)
    }

    /// Whether a fragment stage gets it without interpolation.
    pub fn is_flat(&self) -> bool {
        self.qualifiers.interpolation == Some(Interpolation::Flat) || self.ty.kind() != Some(ScalarKind::Float)
    }

    /// The position of its first word among all locations' components, if it has a location.
    pub fn first_word(&self) -> Option<u32> {
        let location = self.qualifiers.location?;
        Some(location.saturating_mul(4).saturating_add(self.qualifiers.component.unwrap_or(0)))
    }
}

/// How many 32-bit words a scalar, vector or matrix holds.
pub fn words(ty: &Type) -> u32 {
    ty.scalar_count() * ty.kind().map_or(1, |kind| kind.size() / 4)
}

/// Whether a variable's outermost dimension counts vertices.
pub fn is_per_vertex(stage: Stage, variable: &Variable) -> bool {
    let arrayed = match variable.storage {
        Storage::Input => matches!(stage, Stage::TessControl | Stage::TessEvaluation | Stage::Geometry),
        Storage::Output => stage == Stage::TessControl,
        _ => false,
    };
    arrayed && variable.ty.is_array() && variable.qualifiers.builtin.is_none() && !is_patch(variable)
}

fn is_patch(variable: &Variable) -> bool {
    let members = variable.ty.innermost().members().iter().map(|member| &member.qualifiers);
    members.chain([&variable.qualifiers]).any(|qualifiers| qualifiers.flags.contains(Flags::PATCH))
}

/// The type that one vertex has of a variable.
pub fn vertex_type(stage: Stage, variable: &Variable) -> Type {
    variable.ty.element().filter(|_| is_per_vertex(stage, variable)).unwrap_or_else(|| variable.ty.clone())
}

/// The block's name for a block, else the variable's.
pub fn interface_name(variable: &Variable) -> &str {
    variable.ty.innermost().as_struct().filter(|block| block.is_block).map_or(&variable.name, |block| &block.name)
}

/// Whether it is a built-in, or a block of them.
pub fn is_builtin(variable: &Variable) -> bool {
    let first_member = variable.ty.innermost().members().first();
    variable.qualifiers.builtin.is_some() || first_member.is_some_and(|member| member.qualifiers.builtin.is_some())
}

/// A member's qualifiers, with what it takes from the declaration around it.
pub fn inherit(outer: &Qualifiers, member: &Qualifiers) -> Qualifiers {
    Qualifiers {
        flags: outer.flags | member.flags,
        interpolation: member.interpolation.or(outer.interpolation),
        matrix_order: member.matrix_order.or(outer.matrix_order),
        stream: member.stream.or(outer.stream),
        xfb_buffer: member.xfb_buffer.or(outer.xfb_buffer),
        ..member.clone()
    }
}

/// The location that a compatibility attribute aliases.
pub fn builtin_attribute_location(builtin: BuiltIn) -> Option<u32> {
    match builtin {
        BuiltIn::Vertex => Some(0),
        BuiltIn::Normal => Some(2),
        BuiltIn::Color => Some(3),
        BuiltIn::SecondaryColor => Some(4),
        BuiltIn::FogCoord => Some(5),
        BuiltIn::MultiTexCoord(unit) => Some(8 + u32::from(unit)),
        _ => None,
    }
}

/// The leaves of a vertex stage's input, each with its attribute as its location. A system value has none.
pub fn attribute_leaves(input: &Variable) -> Vec<Leaf> {
    let location = input.qualifiers.builtin.map_or(input.qualifiers.location, builtin_attribute_location);
    let located = || input.clone().with(Qualifiers { location, ..input.qualifiers.clone() });
    if location.is_some() { leaves(Stage::Vertex, &located()) } else { Vec::new() }
}

/// Takes an input or output apart, in order.
pub fn leaves(stage: Stage, variable: &Variable) -> Vec<Leaf> {
    let mut walk = Walk {
        leaves: Vec::new(),
        location: variable.qualifiers.location,
        // GLSL 4.60 §4.4.1: as a vertex input, every vector takes one location.
        wide_doubles: stage != Stage::Vertex || variable.storage != Storage::Input,
    };
    let (name, ty) = (interface_name(variable).into(), vertex_type(stage, variable));
    walk.visit(Leaf { path: SmallVec::new(), name, ty, qualifiers: variable.qualifiers.clone(), is_resampled: false });
    walk.leaves
}

struct Walk {
    leaves: Vec<Leaf>,
    location: Option<u32>,
    wide_doubles: bool,
}

impl Walk {
    fn visit(&mut self, mut node: Leaf) {
        if node.ty.is_scalar() || node.ty.is_vector() {
            node.qualifiers.location = self.location;
            let taken = if self.wide_doubles { node.words().div_ceil(4) } else { 1 };
            self.location = self.location.map(|location| location.saturating_add(taken));
            return self.leaves.push(node);
        }
        // In an array of blocks, the members' locations are those of the first element.
        let in_later_element = node.path.iter().any(|&index| index > 0);
        for index in 0..node.ty.part_count().unwrap_or(0) {
            let (name, qualifiers) = match node.ty.members().get(index as usize) {
                Some(member) => {
                    if member.qualifiers.location.is_some() && !in_later_element {
                        self.location = member.qualifiers.location;
                    }
                    let name = match member.qualifiers.builtin {
                        Some(_) => member.name.clone(),
                        None => format!("{}.{}", node.name, member.name).into(),
                    };
                    (name, inherit(&node.qualifiers, &member.qualifiers))
                }
                None => (format!("{}[{index}]", node.name).into(), node.qualifiers.clone()),
            };
            let path = node.path.iter().copied().chain([index]).collect();
            self.visit(Leaf {
                path,
                name,
                ty: node.ty.part(index).unwrap_or(Type::Void),
                qualifiers,
                is_resampled: false,
            });
        }
    }
}

/// How many array dimensions a type has.
pub fn dimensions(ty: &Type) -> usize {
    std::iter::successors(ty.as_array(), |array| array.element.as_array()).count()
}
