//! Reads the items of `layout(…)` (GLSL 4.60 §4.4).

use mgl_ir::{DepthLayout, ImageFormat, MatrixOrder, Packing, Primitive, Spacing, Winding};

use super::Checker;
use super::qualifiers::Declared;
use crate::ast::LayoutItem;
use crate::dialect::*;
use crate::log::Result;

bitflags::bitflags! {
    /// Layout qualifiers. Those that exclude each other share a flag.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Ids: u32 {
        const LOCATION = 1;
        const COMPONENT = 1 << 1;
        const INDEX = 1 << 2;
        const BINDING = 1 << 3;
        const OFFSET = 1 << 4;
        const ALIGN = 1 << 5;
        const STREAM = 1 << 6;
        const XFB_BUFFER = 1 << 7;
        const XFB_OFFSET = 1 << 8;
        const XFB_STRIDE = 1 << 9;
        const PACKING = 1 << 10;
        const MATRIX_ORDER = 1 << 11;
        const FORMAT = 1 << 12;
        const PRIMITIVE = 1 << 13;
        const MAX_VERTICES = 1 << 14;
        const INVOCATIONS = 1 << 15;
        const VERTICES = 1 << 16;
        const SPACING = 1 << 17;
        const WINDING = 1 << 18;
        const POINT_MODE = 1 << 19;
        const LOCAL_SIZE = 1 << 20;
        const EARLY_TESTS = 1 << 21;
        const FRAG_COORD = 1 << 22;
        const DEPTH = 1 << 23;
        const XFB = Self::XFB_BUFFER.bits() | Self::XFB_OFFSET.bits() | Self::XFB_STRIDE.bits();
    }
}

pub const FRAG_COORD_CONVENTIONS: Gate = gate!(150, NEVER, ARB_fragment_coord_conventions);
pub const CONSERVATIVE_DEPTH: Gate = gate!(420, NEVER, ARB_conservative_depth);
const BINDINGS: Gate =
    gate!(420, 310, ARB_shading_language_420pack, ARB_shader_atomic_counters, ARB_shader_storage_buffer_object);

/// Where a qualifier that takes a number keeps it. What `location` and `offset` need depends on where they stand.
fn numbered<'d>(name: &str, declared: &'d mut Declared) -> Option<(&'d mut Option<u32>, Ids, Gate)> {
    let Declared { ir, stage, local_size: [x, y, z], .. } = declared;
    Some(match name {
        "location" => (&mut ir.location, Ids::LOCATION, ALWAYS),
        "component" => (&mut ir.component, Ids::COMPONENT, ENHANCED_LAYOUTS),
        "index" => {
            (&mut ir.index, Ids::INDEX, gate!(330, NEVER, ARB_explicit_attrib_location, ARB_explicit_uniform_location))
        }
        "binding" => (&mut ir.binding, Ids::BINDING, BINDINGS),
        "offset" => (&mut ir.offset, Ids::OFFSET, ALWAYS),
        "align" => (&mut ir.align, Ids::ALIGN, ENHANCED_LAYOUTS),
        "stream" => (&mut ir.stream, Ids::STREAM, GPU_SHADER_5),
        "xfb_buffer" => (&mut ir.xfb_buffer, Ids::XFB_BUFFER, ENHANCED_LAYOUTS),
        "xfb_offset" => (&mut ir.xfb_offset, Ids::XFB_OFFSET, ENHANCED_LAYOUTS),
        "xfb_stride" => (&mut ir.xfb_stride, Ids::XFB_STRIDE, ENHANCED_LAYOUTS),
        "max_vertices" => (&mut stage.max_vertices, Ids::MAX_VERTICES, ALWAYS),
        "invocations" => (&mut stage.invocations, Ids::INVOCATIONS, GPU_SHADER_5),
        "vertices" => (&mut stage.patch_vertices, Ids::VERTICES, ALWAYS),
        "local_size_x" => (x, Ids::LOCAL_SIZE, ALWAYS),
        "local_size_y" => (y, Ids::LOCAL_SIZE, ALWAYS),
        "local_size_z" => (z, Ids::LOCAL_SIZE, ALWAYS),
        _ => return None,
    })
}

fn set<T>(slot: &mut T, value: T, id: Ids, gate: Gate) -> (Ids, Gate) {
    *slot = value;
    (id, gate)
}

/// Applies a qualifier that takes no number. A primitive is kept as the input's, whichever it will be.
fn apply(name: &str, declared: &mut Declared) -> Option<(Ids, Gate)> {
    use Primitive::*;
    let Declared { ir, stage, .. } = declared;
    Some(match name {
        "shared" => set(&mut ir.packing, Some(Packing::Shared), Ids::PACKING, UNIFORM_BLOCKS),
        "packed" => set(&mut ir.packing, Some(Packing::Packed), Ids::PACKING, UNIFORM_BLOCKS),
        "std140" => set(&mut ir.packing, Some(Packing::Std140), Ids::PACKING, ALWAYS),
        "std430" => set(&mut ir.packing, Some(Packing::Std430), Ids::PACKING, STORAGE_BLOCKS),
        "row_major" => set(&mut ir.matrix_order, Some(MatrixOrder::RowMajor), Ids::MATRIX_ORDER, ALWAYS),
        "column_major" => set(&mut ir.matrix_order, Some(MatrixOrder::ColumnMajor), Ids::MATRIX_ORDER, ALWAYS),
        "equal_spacing" => set(&mut stage.spacing, Some(Spacing::Equal), Ids::SPACING, ALWAYS),
        "fractional_even_spacing" => set(&mut stage.spacing, Some(Spacing::FractionalEven), Ids::SPACING, ALWAYS),
        "fractional_odd_spacing" => set(&mut stage.spacing, Some(Spacing::FractionalOdd), Ids::SPACING, ALWAYS),
        "cw" => set(&mut stage.winding, Some(Winding::Clockwise), Ids::WINDING, ALWAYS),
        "ccw" => set(&mut stage.winding, Some(Winding::CounterClockwise), Ids::WINDING, ALWAYS),
        "point_mode" => set(&mut stage.point_mode, true, Ids::POINT_MODE, ALWAYS),
        "early_fragment_tests" => set(&mut stage.early_fragment_tests, true, Ids::EARLY_TESTS, IMAGES),
        "origin_upper_left" => set(&mut stage.origin_upper_left, true, Ids::FRAG_COORD, FRAG_COORD_CONVENTIONS),
        "pixel_center_integer" => set(&mut stage.pixel_center_integer, true, Ids::FRAG_COORD, FRAG_COORD_CONVENTIONS),
        "depth_any" => set(&mut stage.depth, Some(DepthLayout::Any), Ids::DEPTH, CONSERVATIVE_DEPTH),
        "depth_greater" => set(&mut stage.depth, Some(DepthLayout::Greater), Ids::DEPTH, CONSERVATIVE_DEPTH),
        "depth_less" => set(&mut stage.depth, Some(DepthLayout::Less), Ids::DEPTH, CONSERVATIVE_DEPTH),
        "depth_unchanged" => set(&mut stage.depth, Some(DepthLayout::Unchanged), Ids::DEPTH, CONSERVATIVE_DEPTH),
        _ => {
            let inputs = [Points, Lines, LinesAdjacency, Triangles, TrianglesAdjacency, Quads, Isolines];
            if let Some(primitive) =
                inputs.into_iter().chain([LineStrip, TriangleStrip]).find(|primitive| primitive.name() == name)
            {
                return Some(set(&mut stage.input_primitive, Some(primitive), Ids::PRIMITIVE, ALWAYS));
            }
            let format = ImageFormat::from_name(name)?;
            let in_es =
                name.starts_with("r32") || (name.starts_with("rgba") && !matches!(name, "rgba16" | "rgba16_snorm"));
            set(&mut ir.format, Some(format), Ids::FORMAT, if in_es { IMAGES } else { Gate { es: NEVER, ..IMAGES } })
        }
    })
}

impl Checker<'_> {
    pub(super) fn layout_item(&mut self, item: &LayoutItem, declared: &mut Declared) -> Result<()> {
        let (written, at) = (self.text(item.name.symbol), item.name.at);
        let name = if self.dialect.es { written.to_owned() } else { written.to_ascii_lowercase() };
        let value = item.value.map(|value| self.constant_integer(value, "a layout qualifier's value")).transpose()?;
        let (id, gate) = match (numbered(&name, declared), value) {
            (Some((slot, id, gate)), Some(value)) => {
                ensure!(self, (0..=i32::MAX.into()).contains(&value), at, "`{name}` cannot be {value}");
                set(slot, Some(value as u32), id, gate)
            }
            (Some(_), None) => fail!(self, at, "the layout qualifier `{name}` needs a value"),
            (None, _) => {
                let Some(found) = apply(&name, declared) else {
                    fail!(self, at, "`{written}` is not a layout qualifier")
                };
                ensure!(self, value.is_none(), at, "the layout qualifier `{name}` takes no value");
                found
            }
        };
        self.dialect.require(gate, at, format_args!("the layout qualifier `{name}`"));
        let has_several = Ids::LOCAL_SIZE | Ids::FRAG_COORD;
        let repeats = |&(earlier, name): &(Ids, crate::ast::Name)| {
            earlier == id && (!has_several.contains(id) || self.text(name.symbol).eq_ignore_ascii_case(written))
        };
        if !declared.items.iter().any(repeats) {
            declared.items.push((id, item.name));
        } else if !(Ids::PACKING | Ids::MATRIX_ORDER | Ids::BINDING | Ids::OFFSET).contains(id) {
            let gate = gate!(420, 310, ARB_shading_language_420pack, ARB_enhanced_layouts);
            self.dialect.require(gate, at, format_args!("`{name}` overriding an earlier layout qualifier"));
        }
        Ok(())
    }
}
