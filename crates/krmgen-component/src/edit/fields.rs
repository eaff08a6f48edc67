//! Edits of the lists and maps in Kubernetes' own types. Each can be repeated, to the same effect.

use k8s_openapi::api::core::v1::{Container, EnvVar, PodSpec, Volume, VolumeMount};
use kube::core::ObjectMeta;

/// Edits labels and annotations.
pub trait MetadataEditor {
    /// Adds the label, or replaces its value.
    fn set_label(&mut self, key: &str, value: &str);
    /// Removes the label, if it is there.
    fn remove_label(&mut self, key: &str);
    /// Adds the annotation, or replaces its value.
    fn set_annotation(&mut self, key: &str, value: &str);
    /// Removes the annotation, if it is there.
    fn remove_annotation(&mut self, key: &str);
}

impl MetadataEditor for ObjectMeta {
    fn set_label(&mut self, key: &str, value: &str) {
        self.labels.get_or_insert_default().insert(key.to_owned(), value.to_owned());
    }

    fn remove_label(&mut self, key: &str) {
        self.labels.as_mut().map(|labels| labels.remove(key));
    }

    fn set_annotation(&mut self, key: &str, value: &str) {
        self.annotations.get_or_insert_default().insert(key.to_owned(), value.to_owned());
    }

    fn remove_annotation(&mut self, key: &str) {
        self.annotations.as_mut().map(|annotations| annotations.remove(key));
    }
}

/// Edits a pod spec. A `set` replaces the element of that name where it stands, or adds it at the end.
pub trait PodSpecEditor {
    /// Sets one of `containers`.
    fn set_container(&mut self, container: Container);
    /// Sets one of `initContainers`.
    fn set_init_container(&mut self, container: Container);
    /// Whether it is an init container or an ordinary one.
    fn remove_container(&mut self, name: &str);
    /// Sets one of `volumes`.
    fn set_volume(&mut self, volume: Volume);
    /// Removes the volume, and leaves any mounts of it.
    fn remove_volume(&mut self, name: &str);
}

impl PodSpecEditor for PodSpec {
    fn set_container(&mut self, container: Container) {
        set(&mut self.containers, container, |container| &container.name);
    }

    fn set_init_container(&mut self, container: Container) {
        set(self.init_containers.get_or_insert_default(), container, |container| &container.name);
    }

    fn remove_container(&mut self, name: &str) {
        self.containers.retain(|container| container.name != name);
        remove(&mut self.init_containers, |container| container.name == name);
    }

    fn set_volume(&mut self, volume: Volume) {
        set(self.volumes.get_or_insert_default(), volume, |volume| &volume.name);
    }

    fn remove_volume(&mut self, name: &str) {
        remove(&mut self.volumes, |volume| volume.name == name);
    }
}

/// Edits a container. Variables are known by their name, and mounts by their path.
pub trait ContainerEditor {
    /// Sets a variable to a plain value, in place of any `valueFrom`.
    fn set_env(&mut self, name: &str, value: &str);
    /// For a variable with `valueFrom`.
    fn set_env_var(&mut self, variable: EnvVar);
    /// Removes the variable, if it is there.
    fn remove_env(&mut self, name: &str);
    /// Adds it unless it is there, so give a flag with its value, as in `--port=80`.
    fn set_arg(&mut self, arg: &str);
    /// Removes each argument that is exactly `arg`.
    fn remove_arg(&mut self, arg: &str);
    /// Adds the mount, or replaces the one at its path.
    fn set_volume_mount(&mut self, mount: VolumeMount);
    /// Removes the mount at `path`, if there is one.
    fn remove_volume_mount(&mut self, path: &str);
}

impl ContainerEditor for Container {
    fn set_env(&mut self, name: &str, value: &str) {
        self.set_env_var(EnvVar { name: name.to_owned(), value: Some(value.to_owned()), value_from: None });
    }

    fn set_env_var(&mut self, variable: EnvVar) {
        set(self.env.get_or_insert_default(), variable, |variable| &variable.name);
    }

    fn remove_env(&mut self, name: &str) {
        remove(&mut self.env, |variable| variable.name == name);
    }

    fn set_arg(&mut self, arg: &str) {
        set(self.args.get_or_insert_default(), arg.to_owned(), |arg| arg);
    }

    fn remove_arg(&mut self, arg: &str) {
        remove(&mut self.args, |other| other == arg);
    }

    fn set_volume_mount(&mut self, mount: VolumeMount) {
        set(self.volume_mounts.get_or_insert_default(), mount, |mount| &mount.mount_path);
    }

    fn remove_volume_mount(&mut self, path: &str) {
        remove(&mut self.volume_mounts, |mount| mount.mount_path == path);
    }
}

fn set<T>(list: &mut Vec<T>, element: T, key: fn(&T) -> &String) {
    match list.iter_mut().find(|other| key(other) == key(&element)) {
        Some(other) => *other = element,
        None => list.push(element),
    }
}

fn remove<T>(list: &mut Option<Vec<T>>, is_it: impl Fn(&T) -> bool) {
    if let Some(elements) = list {
        elements.retain(|element| !is_it(element));
    }
    list.take_if(|elements| elements.is_empty());
}
