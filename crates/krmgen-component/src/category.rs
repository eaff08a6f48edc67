//! The traits that wrap a kind, one for each category.
//!
//! Implement one on a type of your own, so that the kind may be another crate's.

use krmgen_kind::health::Category;

use crate::resource::Behaviour;
use crate::{
    Assessment, IntegrationHealth, Object, Overdue, Resource, StaticHealth, Suspension, TaskHealth, WorkloadHealth,
};

/// A kind that is ready once it exists. It alone needs no health handler.
///
/// ```
/// # use k8s_openapi::api::core::v1::Namespace;
/// struct Wrapper;
/// impl krmgen_component::Static for Wrapper {
///     type Object = Namespace;
/// }
/// ```
pub trait Static {
    /// The Kubernetes type that this describes.
    type Object: Object;

    /// Gets the object as the API server returned it. By default it is healthy once it exists.
    fn health(_object: &Self::Object) -> Assessment<StaticHealth> {
        StaticHealth::Healthy.into()
    }

    /// What suspending its component does to it. By default it is kept as it is.
    fn suspension() -> Suspension<Self::Object> {
        Suspension::keep()
    }

    /// Makes a resource of the object as it should be.
    fn wrap(object: Self::Object) -> Resource<Self::Object> {
        let behaviour = Behaviour { health: |object| Self::health(object).widen(), overdue: |_| None };
        Resource::new(object, Category::Static, behaviour, Self::suspension())
    }
}

/// A kind that runs for as long as it exists. It must have a health handler:
///
/// ```compile_fail,E0046
/// # use k8s_openapi::api::core::v1::Namespace;
/// struct Wrapper;
/// impl krmgen_component::Workload for Wrapper {
///     type Object = Namespace;
/// }
/// ```
pub trait Workload {
    /// The Kubernetes type that this describes.
    type Object: Object;

    /// Gets the object as the API server returned it.
    fn health(object: &Self::Object) -> Assessment<WorkloadHealth>;

    /// Asked once the grace period is over. With none, its health decides.
    fn overdue(_object: &Self::Object) -> Option<Overdue> {
        None
    }

    /// What suspending its component does to it. By default it is kept as it is.
    fn suspension() -> Suspension<Self::Object> {
        Suspension::keep()
    }

    /// Makes a resource of the object as it should be.
    fn wrap(object: Self::Object) -> Resource<Self::Object> {
        let behaviour = Behaviour { health: |object| Self::health(object).widen(), overdue: Self::overdue };
        Resource::new(object, Category::Workload, behaviour, Self::suspension())
    }
}

/// A kind that runs to an end, which is `Completed` or `TaskFailing`. One that has ended and gone is not made again
/// until its manifest changes.
///
/// ```
/// # use k8s_openapi::api::core::v1::Pod;
/// # use krmgen_component::*;
/// struct Wrapper;
/// impl Task for Wrapper {
///     type Object = Pod;
///     fn health(_: &Pod) -> Assessment<TaskHealth> {
///         TaskHealth::TaskRunning.into()
///     }
/// }
/// ```
///
/// Its handler cannot answer for another category,
///
/// ```compile_fail,E0277
/// # use k8s_openapi::api::core::v1::Pod;
/// # use krmgen_component::*;
/// struct Wrapper;
/// impl Task for Wrapper {
///     type Object = Pod;
///     fn health(_: &Pod) -> Assessment<TaskHealth> {
///         WorkloadHealth::Scaling.into()
///     }
/// }
/// ```
///
/// or be left out.
///
/// ```compile_fail,E0046
/// # use k8s_openapi::api::core::v1::Pod;
/// # use krmgen_component::*;
/// struct Wrapper;
/// impl Task for Wrapper {
///     type Object = Pod;
/// }
/// ```
pub trait Task {
    /// The Kubernetes type that this describes.
    type Object: Object;

    /// Gets the object as the API server returned it.
    fn health(object: &Self::Object) -> Assessment<TaskHealth>;

    /// What suspending its component does to it. By default it is kept as it is.
    fn suspension() -> Suspension<Self::Object> {
        Suspension::keep()
    }

    /// Makes a resource of the object as it should be.
    fn wrap(object: Self::Object) -> Resource<Self::Object> {
        let behaviour = Behaviour { health: |object| Self::health(object).widen(), overdue: |_| None };
        Resource::new(object, Category::Task, behaviour, Self::suspension())
    }
}

/// A kind that waits on something outside. It must have a health handler:
///
/// ```compile_fail,E0046
/// # use k8s_openapi::api::core::v1::Namespace;
/// struct Wrapper;
/// impl krmgen_component::Integration for Wrapper {
///     type Object = Namespace;
/// }
/// ```
pub trait Integration {
    /// The Kubernetes type that this describes.
    type Object: Object;

    /// Gets the object as the API server returned it.
    fn health(object: &Self::Object) -> Assessment<IntegrationHealth>;

    /// Asked once the grace period is over. With none, it is down.
    fn overdue(_object: &Self::Object) -> Option<Overdue> {
        None
    }

    /// What suspending its component does to it. By default it is kept as it is.
    fn suspension() -> Suspension<Self::Object> {
        Suspension::keep()
    }

    /// Makes a resource of the object as it should be.
    fn wrap(object: Self::Object) -> Resource<Self::Object> {
        let behaviour = Behaviour { health: |object| Self::health(object).widen(), overdue: Self::overdue };
        Resource::new(object, Category::Integration, behaviour, Self::suspension())
    }
}
