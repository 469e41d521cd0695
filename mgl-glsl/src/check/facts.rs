//! What the rules ask about types, remembered for each structure.
//!
//! Walking a large structure at each of its uses would make the time quadratic in a shader's length.

use std::cell::RefCell;
use std::sync::Arc;

use mgl_ir::{Name, ScalarKind, StructType, Type};
use rustc_hash::FxHashMap;

/// What holds of a type or of any element or member within it.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub opaque: bool,
    pub has_array: bool,
    pub lacks_size: bool,
    /// A bit for each scalar kind.
    kinds: u8,
    /// Levels of arrays and structures.
    pub depth: u32,
    pub members: u32,
    /// An array without a size counts as one element.
    pub scalars: u32,
}

impl Facts {
    pub fn has(self, kind: ScalarKind) -> bool {
        self.kinds & 1 << kind as u8 != 0
    }

    pub fn has_integer(self) -> bool {
        self.has(ScalarKind::Int) || self.has(ScalarKind::Uint)
    }
}

struct Entry {
    /// Held so that no other structure gets its address.
    _structure: Arc<StructType>,
    facts: Facts,
    members: FxHashMap<Name, u32>,
}

#[derive(Default)]
pub struct FactTable(RefCell<FxHashMap<*const StructType, Entry>>);

impl FactTable {
    pub fn of(&self, ty: &Type) -> Facts {
        match ty {
            Type::Array(array) => {
                let element = self.of(&array.element);
                Facts {
                    has_array: true,
                    lacks_size: element.lacks_size || array.length.is_none(),
                    depth: element.depth + 1,
                    scalars: element.scalars.saturating_mul(array.length.unwrap_or(1)),
                    ..element
                }
            }
            Type::Struct(structure) => self.with_entry(structure, |entry| entry.facts),
            _ => Facts {
                opaque: ty.is_opaque(),
                kinds: ty.kind().map_or(0, |kind| 1 << kind as u8),
                scalars: ty.scalar_count(),
                ..Facts::default()
            },
        }
    }

    /// The index of a structure's member.
    pub fn member(&self, ty: &Type, name: &str) -> Option<u32> {
        let Type::Struct(structure) = ty else { return None };
        self.with_entry(structure, |entry| entry.members.get(name).copied())
    }

    fn with_entry<T>(&self, structure: &Arc<StructType>, read: impl Fn(&Entry) -> T) -> T {
        if let Some(entry) = self.0.borrow().get(&Arc::as_ptr(structure)) {
            return read(entry);
        }
        let facts =
            structure.members.iter().map(|member| self.of(&member.ty)).fold(Facts::default(), |sum, member| Facts {
                opaque: sum.opaque || member.opaque,
                has_array: sum.has_array || member.has_array,
                lacks_size: sum.lacks_size || member.lacks_size,
                kinds: sum.kinds | member.kinds,
                depth: sum.depth.max(member.depth + 1),
                members: sum.members.saturating_add(member.members).saturating_add(1),
                scalars: sum.scalars.saturating_add(member.scalars),
            });
        let members = structure.members.iter().map(|member| member.name.clone()).zip(0..).collect();
        let entry = Entry { _structure: structure.clone(), facts, members };
        read(self.0.borrow_mut().entry(Arc::as_ptr(structure)).or_insert(entry))
    }
}
