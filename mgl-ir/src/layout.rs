//! Where values lie in a block: std140 and std430 (GL 4.6 §7.6.2.2), with `offset`, `align` and explicit strides.
//!
//! Sizes saturate at `u32::MAX`, so one comparison with a limit catches any overflow.

use crate::{MatrixOrder, Packing, Qualifiers, Type, Variable};

/// The two standard layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rules {
    Std140,
    Std430,
}

/// The size and inner arrangement of a value, in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// An unsized array counts as one element. A struct includes its padding at the end.
    pub size: u32,
    pub align: u32,
    pub shape: Shape,
}

/// What is inside a [`Layout`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A scalar or a vector. An opaque value lies like one `uint`.
    Plain,
    /// `stride` parts the columns, or the rows if `row_major`.
    Matrix {
        stride: u32,
        row_major: bool,
    },
    Array {
        stride: u32,
        element: Box<Layout>,
    },
    /// Each member's offset from the struct's start, and its layout.
    Struct(Vec<(u32, Layout)>),
}

impl Layout {
    /// Lays out a type whose matrices have the given order unless a member says otherwise.
    pub fn of(ty: &Type, rules: Rules, row_major: bool) -> Self {
        Context { rules, row_major, member_align: None, matrix_stride: None, array_strides: &[] }.lay_out(ty)
    }

    /// Lays out a uniform or storage block, or one element of an array of them, as its qualifiers say.
    pub fn of_block(block: &Variable) -> Self {
        let Qualifiers { packing, matrix_order, align, .. } = block.qualifiers;
        let rules = if packing == Some(Packing::Std430) { Rules::Std430 } else { Rules::Std140 };
        let row_major = matrix_order == Some(MatrixOrder::RowMajor);
        Context { rules, row_major, member_align: align, matrix_stride: None, array_strides: &[] }
            .lay_out(block.ty.innermost())
    }

    /// A struct's members; none for anything else.
    pub fn members(&self) -> &[(u32, Layout)] {
        if let Shape::Struct(members) = &self.shape { members } else { &[] }
    }

    /// The layout inside all array dimensions.
    pub fn innermost(&self) -> &Layout {
        if let Shape::Array { element, .. } = &self.shape { element.innermost() } else { self }
    }
}

/// Rounds up to a multiple, saturating.
pub fn round_up(value: u32, multiple: u32) -> u32 {
    value.checked_next_multiple_of(multiple.max(1)).unwrap_or(u32::MAX)
}

/// What a value inherits from the declarations around it.
#[derive(Clone, Copy)]
struct Context<'a> {
    rules: Rules,
    row_major: bool,
    member_align: Option<u32>,
    matrix_stride: Option<u32>,
    array_strides: &'a [u32],
}

impl Context<'_> {
    fn lay_out(self, ty: &Type) -> Layout {
        match ty {
            &Type::Matrix { kind, columns, rows } => {
                let (count, length) = if self.row_major { (rows, columns) } else { (columns, rows) };
                let align = self.padded(self.lay_out(&Type::Vector(kind, length)).align);
                let stride = self.matrix_stride.unwrap_or(align);
                let shape = Shape::Matrix { stride, row_major: self.row_major };
                Layout { size: stride.saturating_mul(count.into()), align, shape }
            }
            Type::Array(array) => {
                let inner = self.array_strides.get(1..).unwrap_or(&[]);
                let element = Box::new(Context { array_strides: inner, ..self }.lay_out(&array.element));
                let align = self.padded(element.align);
                let stride = self.array_strides.first().copied().unwrap_or(round_up(element.size, align));
                let size = stride.saturating_mul(array.length.unwrap_or(1));
                Layout { size, align, shape: Shape::Array { stride, element } }
            }
            Type::Struct(_) => self.lay_out_struct(ty),
            _ => {
                let (scalar, rows) = (ty.kind().map_or(4, |kind| kind.size()), u32::from(ty.rows()));
                Layout { size: scalar * rows, align: scalar * rows.next_power_of_two(), shape: Shape::Plain }
            }
        }
    }

    fn lay_out_struct(self, ty: &Type) -> Layout {
        let (mut next, mut end, mut align, mut members) = (0, 0, self.padded(4), Vec::new());
        for member in ty.members() {
            let qualifiers = &member.qualifiers;
            let context = Context {
                rules: self.rules,
                row_major: qualifiers.matrix_order.map_or(self.row_major, |order| order == MatrixOrder::RowMajor),
                member_align: None,
                matrix_stride: qualifiers.matrix_stride,
                array_strides: &qualifiers.array_strides,
            };
            let layout = context.lay_out(&member.ty);
            let start = qualifiers.offset.unwrap_or(round_up(next, layout.align));
            let offset = round_up(start, qualifiers.align.or(self.member_align).unwrap_or(1));
            next = offset.saturating_add(layout.size);
            (end, align) = (end.max(next), align.max(layout.align));
            members.push((offset, layout));
        }
        Layout { size: round_up(end, align), align, shape: Shape::Struct(members) }
    }

    fn padded(self, align: u32) -> u32 {
        if self.rules == Rules::Std140 { align.max(16) } else { align }
    }
}
