//! Named changes to a resource.

use crate::cell::CellId;
use crate::{Cause, Cells, Editor, Input, Object};

pub(crate) type Change<K> = Box<dyn Fn(&mut K, &Cells) -> Result<(), Cause> + Send + Sync>;

/// A named change to an object. It fires unless one of its gates is shut.
pub struct Mutation<K> {
    pub(crate) declaration: Declaration,
    pub(crate) change: Change<K>,
}

/// What a component checks of a mutation when it is built.
pub(crate) struct Declaration {
    pub name: String,
    pub enabled: bool,
    pub ranges: Vec<String>,
    pub reads: Vec<CellId>,
}

impl<K: Object> Mutation<K> {
    /// The name must be its own among the resource's mutations.
    pub fn new(name: &str, change: impl Fn(&mut Editor<'_, K>) + Send + Sync + 'static) -> Self {
        Self::reading(name, (), move |editor, ()| change(editor))
    }

    /// One that reads cells. While a required one is empty, it blocks its resource and those after it.
    pub fn reading<I: Input>(
        name: &str,
        input: I,
        change: impl Fn(&mut Editor<'_, K>, I::Value) + Send + Sync + 'static,
    ) -> Self {
        let declaration =
            Declaration { name: name.to_owned(), enabled: true, ranges: Vec::new(), reads: input.cells() };
        let name = name.to_owned();
        let change = move |object: &mut K, cells: &Cells| {
            let value = input.read(cells)?;
            Editor::run(object, |editor| change(editor, value))
                .map_err(|cause| Cause::Mutation { mutation: name.clone(), cause: cause.to_string() })
        };
        Self { declaration, change: Box::new(change) }
    }

    /// Fires only if `enabled`.
    pub fn when(mut self, enabled: bool) -> Self {
        self.declaration.enabled &= enabled;
        self
    }

    /// Fires only if the component's version is within `range`, such as `>=1.2, <2`.
    pub fn for_versions(mut self, range: &str) -> Self {
        self.declaration.ranges.push(range.to_owned());
        self
    }
}
