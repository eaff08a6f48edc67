//! What becomes of a resource while its component is suspended.

/// How to suspend an object.
///
/// The mutations here get the object as the API server holds it, and only what they change is applied. Running one
/// twice must come to the same as running it once. Resuming takes the changes back.
pub struct Suspension<K>(pub(crate) Option<Steps<K>>);

pub(crate) struct Steps<K> {
    pub mutation: Box<dyn Fn(&mut K) + Send + Sync>,
    pub check: Box<dyn Fn(&K) -> bool + Send + Sync>,
    pub deletes: bool,
}

impl<K> Suspension<K> {
    /// Leaves it as it is.
    pub fn keep() -> Self {
        Self(None)
    }

    /// Changes it, as by scaling to zero, and waits until it `has_stopped`.
    pub fn mutate(
        stop: impl Fn(&mut K) + Send + Sync + 'static,
        has_stopped: impl Fn(&K) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self(Some(Steps { mutation: Box::new(stop), check: Box::new(has_stopped), deletes: false }))
    }

    /// **Deletes the object**, once `make_safe` is applied and `was_seen` says that the object's controller knows of it.
    ///
    /// ```
    /// # use krmgen_component::{Suspension, Untyped};
    /// let _ = Suspension::<Untyped>::delete_after(
    ///     |store| store.data["spec"]["volumePolicy"] = "Retain".into(),
    ///     |store| store.data["status"]["observedGeneration"].as_i64() >= store.metadata.generation,
    /// );
    /// ```
    ///
    /// There is no way to deletion without both:
    ///
    /// ```compile_fail,E0061
    /// # use krmgen_component::{Suspension, Untyped};
    /// let _ = Suspension::<Untyped>::delete_after(
    ///     |store| store.data["spec"]["volumePolicy"] = "Retain".into(),
    /// );
    /// ```
    pub fn delete_after(
        make_safe: impl Fn(&mut K) + Send + Sync + 'static,
        was_seen: impl Fn(&K) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self(Some(Steps { mutation: Box::new(make_safe), check: Box::new(was_seen), deletes: true }))
    }
}
