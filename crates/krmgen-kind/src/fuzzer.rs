//! What each proto field of a kind is for. The testkit holds the mappers to it.

/// Why a field is in neither spec nor status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Category {
    /// It comes from `metadata.labels`.
    Labels,
    /// The runtime copies it from the last read.
    Etag,
    /// It is left out on purpose, or the runtime fills it in.
    Internal,
    /// Nobody has decided yet whether to map it.
    NotYetTriaged,
}

/// What a field is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// It is mapped to and from the spec.
    Spec,
    /// It is shown in status.
    Status,
    /// It holds the resource's name, or a part of it.
    Identity,
    /// No mapper handles it, for this reason.
    Unimplemented(Category),
}

/// The values that a field's KRM form can hold, where that is fewer than its proto type can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// A list shown as a single value.
    AtMostOne,
    /// A string or a float shown as an integer.
    Integer,
    /// A string shown as a number.
    Number,
    /// A string shown as a boolean.
    Boolean,
    /// A message shown as a boolean: only whether it is set.
    Presence,
    /// Bytes shown as text.
    Text,
    /// A message shown as its proto JSON.
    ProtoJson,
    /// An enum shown by other values: only those that it declares, less the default.
    Declared,
}

/// The declarations of one kind.
///
/// A field is named by its path from the resource (`cover.url`; lists and maps add no step), or by its full name
/// (`example.library.v1.Cover.url`) wherever its message is used. If a path is declared, the full name is not
/// consulted there. A field with neither has the roles of its parent, so each top-level field needs a declaration.
#[derive(Clone, Debug, Default)]
pub struct Fuzzer {
    roles: Vec<(&'static str, Role)>,
    limits: Vec<(&'static str, Limit)>,
}

impl Fuzzer {
    /// One that declares nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares that `field` must survive a round trip through the spec.
    pub fn spec(&mut self, field: &'static str) -> &mut Self {
        self.declare(field, Role::Spec)
    }

    /// Declares that `field` must survive a round trip through status.
    pub fn status(&mut self, field: &'static str) -> &mut Self {
        self.declare(field, Role::Status)
    }

    /// Declares that `field` holds the resource's name, or a part of it.
    pub fn identity(&mut self, field: &'static str) -> &mut Self {
        self.declare(field, Role::Identity)
    }

    /// Declares that no mapper handles `field`, and why.
    pub fn unimplemented(&mut self, field: &'static str, category: Category) -> &mut Self {
        self.declare(field, Role::Unimplemented(category))
    }

    /// Keeps the random values of `field` to those that its KRM form can hold.
    pub fn limit(&mut self, field: &'static str, limit: Limit) -> &mut Self {
        self.limits.push((field, limit));
        self
    }

    /// A field may have several roles.
    pub fn roles(&self) -> &[(&'static str, Role)] {
        &self.roles
    }

    /// Each field that has a limit, with that limit.
    pub fn limits(&self) -> &[(&'static str, Limit)] {
        &self.limits
    }

    fn declare(&mut self, field: &'static str, role: Role) -> &mut Self {
        self.roles.push((field, role));
        self
    }
}
