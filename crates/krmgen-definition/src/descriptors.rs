//! Lookups in proto descriptors.

use prost_reflect::{DescriptorPool, FieldDescriptor, Kind, MethodDescriptor};

/// The method with this full name.
pub fn find_method(pool: &DescriptorPool, name: &str) -> Option<MethodDescriptor> {
    let (service, method) = name.rsplit_once('.')?;
    pool.get_service_by_name(service)?.methods().find(|candidate| candidate.name() == method)
}

/// The type of a field's value, or of each of its elements or map values.
pub fn element_kind(field: &FieldDescriptor) -> Kind {
    match field.kind() {
        Kind::Message(entry) if field.is_map() => entry.map_entry_value_field().kind(),
        kind => kind,
    }
}
