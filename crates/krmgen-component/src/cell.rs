//! Typed data, handed from one resource to a later one.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::Cause;

/// The name and type of a value that one resource fills in and later ones read. The value itself lives in the pass,
/// so each pass starts with every cell empty.
///
/// As an [`Input`] it is required: whatever reads it blocks while it is empty.
#[derive(Debug)]
pub struct Cell<T> {
    name: &'static str,
    value: PhantomData<fn() -> T>,
}

/// A cell that is read as an `Option`.
#[derive(Debug)]
pub struct Optional<T>(Cell<T>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellId {
    pub name: &'static str,
    value: TypeId,
}

impl<T: Clone + Send + Sync + 'static> Cell<T> {
    /// Cells with the same name and type are the same cell. Messages show the name.
    pub const fn new(name: &'static str) -> Self {
        Self { name, value: PhantomData }
    }

    /// The same cell, for a reader that can do without its value.
    pub const fn optional(self) -> Optional<T> {
        Optional(self)
    }

    pub(crate) fn id(self) -> CellId {
        CellId { name: self.name, value: TypeId::of::<T>() }
    }
}

// A derive would ask these of `T`.
impl<T> Copy for Cell<T> {}
impl<T> Clone for Cell<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Optional<T> {}
impl<T> Clone for Optional<T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// The values of cells: those of a pass, or those that a preview is to assume.
#[derive(Clone, Debug, Default)]
pub struct Cells(HashMap<CellId, Arc<dyn Any + Send + Sync>>);

impl Cells {
    /// With every cell empty.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fills `cell`, unless it has a value already.
    pub fn with<T: Clone + Send + Sync + 'static>(mut self, cell: Cell<T>, value: T) -> Self {
        self.fill(cell, value);
        self
    }

    /// The value of `cell`. None while it is empty.
    pub fn get<T: Clone + Send + Sync + 'static>(&self, cell: Cell<T>) -> Option<&T> {
        self.0.get(&cell.id())?.downcast_ref()
    }

    /// The first value stays, so that what a preview is given comes before what it finds.
    pub(crate) fn fill<T: Clone + Send + Sync + 'static>(&mut self, cell: Cell<T>, value: T) {
        self.0.entry(cell.id()).or_insert_with(|| Arc::new(value));
    }
}

/// What a mutation or a guard reads: a [`Cell`], an [`Optional`] one, or a tuple of up to four inputs. There is no
/// other way to a cell's value, so a component knows all readers when it is built.
pub trait Input: Copy + Send + Sync + 'static {
    /// What the reader is handed.
    type Value;

    #[doc(hidden)]
    fn cells(self) -> Vec<CellId>;
    #[doc(hidden)]
    fn read(self, cells: &Cells) -> Result<Self::Value, Cause>;
}

impl<T: Clone + Send + Sync + 'static> Input for Cell<T> {
    type Value = T;

    fn cells(self) -> Vec<CellId> {
        vec![self.id()]
    }

    fn read(self, cells: &Cells) -> Result<T, Cause> {
        cells.get(self).cloned().ok_or(Cause::EmptyCell { cell: self.name })
    }
}

impl<T: Clone + Send + Sync + 'static> Input for Optional<T> {
    type Value = Option<T>;

    fn cells(self) -> Vec<CellId> {
        self.0.cells()
    }

    fn read(self, cells: &Cells) -> Result<Option<T>, Cause> {
        Ok(cells.get(self.0).cloned())
    }
}

impl Input for () {
    type Value = ();

    fn cells(self) -> Vec<CellId> {
        Vec::new()
    }

    fn read(self, _: &Cells) -> Result<(), Cause> {
        Ok(())
    }
}

macro_rules! tuple_input {
    ($($input:ident $index:tt),*) => {
        impl<$($input: Input),*> Input for ($($input,)*) {
            type Value = ($($input::Value,)*);

            fn cells(self) -> Vec<CellId> {
                [$(self.$index.cells()),*].concat()
            }

            fn read(self, cells: &Cells) -> Result<Self::Value, Cause> {
                Ok(($(self.$index.read(cells)?,)*))
            }
        }
    };
}

tuple_input!(A 0, B 1);
tuple_input!(A 0, B 1, C 2);
tuple_input!(A 0, B 1, C 2, D 3);
