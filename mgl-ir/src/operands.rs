//! The operands of each kind of expression and statement.
//!
//! Every pass goes over them several times, so reading them must not copy the node. One list, in a macro, serves both
//! the visitor that reads and the one that changes, and so the two cannot disagree about the order.

use crate::{AtomicTarget, Callee, ExprId, ExprKind, Lod, Operands, StatementKind, Texel, Texture};

macro_rules! visitors {
    ($each:ident $($mutable:tt)?) => {
        impl ExprKind {
            /// Visits each operand in order.
            #[inline]
            pub fn $each(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? ExprId)) {
                match self {
                    Self::Constant(_) | Self::Variable(_) => {}
                    Self::Member(a, _)
                    | Self::Swizzle(a, _)
                    | Self::Unary(_, a)
                    | Self::ArrayLength(a)
                    | Self::ImageSize(a)
                    | Self::ImageSamples(a) => visit(a),
                    Self::Index(a, b) | Self::Binary(_, a, b) => {
                        visit(a);
                        visit(b);
                    }
                    Self::Conditional(a, b, c) => [a, b, c].into_iter().for_each(visit),
                    Self::Construct(operands) | Self::Intrinsic(_, operands) => operands.into_iter().for_each(visit),
                    Self::Texture(texture) => texture.$each(&mut visit),
                    Self::ImageLoad(texel) => texel.$each(&mut visit),
                }
            }
        }

        impl StatementKind {
            /// Visits the statement's own expressions, places included, but not those of nested blocks.
            #[inline]
            pub fn $each(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? ExprId)) {
                match self {
                    Self::Store { place, value } => {
                        visit(place);
                        visit(value);
                    }
                    Self::Call { callee, arguments, .. } => {
                        if let Callee::Subroutine(uniform) = callee {
                            visit(uniform);
                        }
                        arguments.into_iter().for_each(visit);
                    }
                    Self::Atomic { target, value, compare, .. } => {
                        match target {
                            AtomicTarget::Place(place) => visit(place),
                            AtomicTarget::Texel(texel) => texel.$each(&mut visit),
                        }
                        compare.into_iter().chain([value]).for_each(visit);
                    }
                    Self::ImageStore { texel, value } => {
                        texel.$each(&mut visit);
                        visit(value);
                    }
                    Self::If { condition: value, .. }
                    | Self::Switch { selector: value, .. }
                    | Self::Return(Some(value)) => visit(value),
                    _ => {}
                }
            }
        }

        impl Texture {
            fn $each(&$($mutable)? self, visit: &mut dyn FnMut(&$($mutable)? ExprId)) {
                let Self { sampler, coordinate, projector, compare, lod, offset, sample, .. } = self;
                visit(sampler);
                [coordinate, projector, compare].into_iter().flatten().for_each(&mut *visit);
                match lod {
                    Lod::Implicit => {}
                    Lod::Bias(value) | Lod::Level(value) => visit(value),
                    Lod::Gradient(x, y) => [x, y].into_iter().for_each(&mut *visit),
                }
                [offset, sample].into_iter().flatten().for_each(visit);
            }
        }

        impl Texel {
            fn $each(&$($mutable)? self, visit: &mut dyn FnMut(&$($mutable)? ExprId)) {
                let Self { image, coordinate, sample } = self;
                [image, coordinate].into_iter().chain(sample).for_each(visit);
            }
        }
    };
}

visitors!(for_each_operand);
visitors!(for_each_operand_mut mut);

impl ExprKind {
    /// The operands, in order.
    #[inline]
    pub fn operands(&self) -> Operands {
        // Every rewrite asks this of every node, and these are most of them.
        match *self {
            Self::Swizzle(base, _) => Operands::from_buf_and_len([base; 4], 1),
            Self::Binary(_, left, right) => Operands::from_buf_and_len([left, right, left, right], 2),
            _ => self.gather_operands(),
        }
    }

    fn gather_operands(&self) -> Operands {
        let mut operands = Operands::new();
        self.for_each_operand(|&operand| operands.push(operand));
        operands
    }
}

impl StatementKind {
    /// The statement's own expressions, places included, but not those of nested blocks.
    pub fn operands(&self) -> Operands {
        let mut operands = Operands::new();
        self.for_each_operand(|&operand| operands.push(operand));
        operands
    }
}
