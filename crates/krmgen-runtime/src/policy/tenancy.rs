//! What each namespace is confined to, from a file that only the manager's operator can edit.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use krmgen_definition::Container;
use krmgen_kind::{NamePattern, ResourceName};
use krmgen_yaml::Document;
use serde::Deserialize;

use crate::k8s::ObjectKey;
use crate::plan::{Blocked, Reason, object_name};

/// The entry for the namespaces that have none of their own.
const OTHERS: &str = "*";

/// The rules of one namespace. What is left out is not restricted, but for the Secrets of other namespaces.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Tenant {
    /// The top-level resources, such as `projects/acme`, that its resources may lie in.
    within: Option<Vec<String>>,
    /// The other namespaces whose objects and Secrets it may refer to.
    may_reference: Option<Vec<String>>,
    pub service_account: Option<String>,
    pub token_file: Option<PathBuf>,
    /// Headers, each with the file that holds its value.
    #[serde(default)]
    pub header_files: BTreeMap<String, PathBuf>,
    pub client_cert: Option<PathBuf>,
    pub client_key: Option<PathBuf>,
}

/// The first collection and id of a name.
fn root(name: &str) -> &str {
    name.match_indices('/').nth(1).map_or(name, |(end, _)| &name[..end])
}

fn check_account(account: &str) -> Result<(), String> {
    let is_email = account.contains('@') && account.chars().all(|c| c.is_ascii_alphanumeric() || "@.-_".contains(c));
    is_email.then_some(()).ok_or_else(|| format!("{account:?} is not a service account's email"))
}

impl Tenant {
    /// One that may do nothing.
    pub fn closed() -> Self {
        Self { within: Some(Vec::new()), may_reference: Some(Vec::new()), ..Self::default() }
    }

    /// The same rules, with this service account.
    pub fn acting_as(&self, account: &str) -> Result<Self, String> {
        check_account(account).map(|()| Self { service_account: Some(account.to_owned()), ..self.clone() })
    }

    /// If so, its calls carry none of the manager's credentials.
    pub fn has_identity(&self) -> bool {
        self.service_account.is_some()
            || self.token_file.is_some()
            || !self.header_files.is_empty()
            || self.client_cert.is_some()
    }

    /// Fails unless calls may be made about this resource or parent. None is the top of the service.
    pub fn admit(&self, scope: Option<&ResourceName>) -> Result<(), Blocked> {
        self.admit_name(scope.map_or("a resource with no parent", ResourceName::as_str))
    }

    /// An operation's name comes from the sync record, and need not say where the operation lies.
    pub fn admit_operation(&self, operation: &str) -> Result<(), Blocked> {
        let operation = ResourceName::relative(operation);
        let operation = operation.strip_prefix("operations/").unwrap_or(operation);
        let is_container = |word: &str| Container::ALL.iter().any(|container| container.collection() == word);
        if operation.split('/').any(is_container) { self.admit_name(operation) } else { Ok(()) }
    }

    fn admit_name(&self, name: &str) -> Result<(), Blocked> {
        let Some(within) = &self.within else { return Ok(()) };
        if within.iter().any(|allowed| allowed == root(name)) && !name.split('/').any(|segment| segment == "..") {
            return Ok(());
        }
        let allowed = if within.is_empty() { "nothing".to_owned() } else { within.join(", ") };
        Err(Blocked::new(format!(
            "{name} is outside what this namespace may manage ({allowed}); the manager's --tenants file sets that"
        )))
    }

    /// Fails unless an object in `namespace` may read all of these.
    pub fn admit_references<'a>(
        &self,
        namespace: Option<&str>,
        keys: impl IntoIterator<Item = &'a ObjectKey>,
    ) -> Result<(), Blocked> {
        let is_allowed = |key: &ObjectKey, other: &String| match &self.may_reference {
            _ if Some(other.as_str()) == namespace => true,
            Some(allowed) => allowed.contains(other),
            // A spec can send a Secret to any host, so another namespace's must be allowed by name.
            None => namespace.is_none() || !(key.api.group.is_empty() && key.api.kind == "Secret"),
        };
        let denied = keys.into_iter().filter(|key| key.namespace.as_ref().is_some_and(|other| !is_allowed(key, other)));
        denied.map(ToString::to_string).min().map_or(Ok(()), |key| {
            let message = format!(
                "{key} is in a namespace that this one may not refer to; `mayReference` in the manager's --tenants file \
                 allows that"
            );
            Err(Blocked::because(Reason::DependencyInvalid, message))
        })
    }

    fn parse(namespace: &str, entry: &serde_json::Value) -> Result<Self, String> {
        // A key with no value would read as no restriction.
        if let Some((key, _)) = entry.as_object().into_iter().flatten().find(|(_, value)| value.is_null()) {
            return Err(format!("`{key}` has no value; give it one, or remove it"));
        }
        let tenant = Self::deserialize(entry).map_err(|error| error.to_string())?;
        let own = Some(namespace).filter(|name| *name != OTHERS);
        for name in tenant.may_reference.iter().flatten().map(String::as_str).chain(own) {
            object_name(Some(name), "").map_err(|mistake| mistake.message)?;
        }
        let pattern = "{collection}/{id}".parse::<NamePattern>().map_err(|error| error.to_string())?;
        let is_root = |text: &str| pattern.parse(text).is_ok_and(|name| name.as_str() == text);
        if let Some(bad) = tenant.within.iter().flatten().find(|text| !is_root(text)) {
            return Err(format!("{bad:?} in `within` must be a collection and an id, such as projects/acme"));
        }
        if tenant.client_cert.is_some() != tenant.client_key.is_some() {
            return Err("give both `clientCert` and `clientKey`, or neither".into());
        }
        match (&tenant.service_account, &tenant.token_file) {
            (Some(_), Some(_)) => Err("give `serviceAccount` or `tokenFile`, not both".into()),
            (Some(account), _) => check_account(account).map(|()| tenant),
            _ => Ok(tenant),
        }
    }
}

/// A value for each namespace, and one for cluster-scoped objects.
#[derive(Clone, Default)]
pub struct PerNamespace<T> {
    named: HashMap<String, T>,
    others: T,
    cluster_scoped: T,
}

impl<T> PerNamespace<T> {
    pub fn of(&self, namespace: Option<&str>) -> &T {
        namespace.map_or(&self.cluster_scoped, |namespace| self.named.get(namespace).unwrap_or(&self.others))
    }

    pub fn has_entry(&self, namespace: &str) -> bool {
        self.named.contains_key(namespace)
    }

    /// An error comes with the name of its entry.
    pub fn try_map<U, E>(&self, map: impl Fn(&T) -> Result<U, E>) -> Result<PerNamespace<U>, (String, E)> {
        let map = |name: &str, value| map(value).map_err(|error| (name.to_owned(), error));
        let named = self.named.iter().map(|(name, value)| Ok((name.clone(), map(name, value)?)));
        let named = named.collect::<Result<_, (String, E)>>()?;
        Ok(PerNamespace { named, others: map(OTHERS, &self.others)?, cluster_scoped: map("", &self.cluster_scoped)? })
    }
}

/// By default, no namespace is restricted.
pub type Tenants = PerNamespace<Arc<Tenant>>;

impl Tenants {
    /// A namespace with no entry may do nothing. Reports all mistakes at once, each with its line.
    pub fn parse(documents: &[Document]) -> Result<Self, Vec<(usize, String)>> {
        let shape = || vec![(1, "must be one document that maps each namespace to its rules".to_owned())];
        let [document] = documents else { return Err(shape()) };
        let (mut named, mut mistakes) = (HashMap::new(), Vec::new());
        for (namespace, entry) in document.value.as_object().ok_or_else(shape)? {
            match Tenant::parse(namespace, entry) {
                Ok(tenant) => drop(named.insert(namespace.clone(), Arc::new(tenant))),
                Err(mistake) => mistakes.push((document.line(namespace), format!("{namespace}: {mistake}"))),
            }
        }
        let others = named.remove(OTHERS).unwrap_or_else(|| Arc::new(Tenant::closed()));
        if mistakes.is_empty() { Ok(Self { named, others, cluster_scoped: Arc::default() }) } else { Err(mistakes) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Tenants, Vec<(usize, String)>> {
        Tenants::parse(&krmgen_yaml::parse(text).unwrap())
    }

    #[test]
    fn a_name_is_admitted_by_its_whole_first_two_segments() {
        let tenants = parse("a: {within: [projects/acme]}").unwrap();
        let admits = |namespace, name| tenants.of(namespace).admit_operation(name).is_ok();
        assert!(admits(Some("a"), "projects/acme/operations/1") && admits(Some("a"), "operations/1"));
        assert!(admits(Some("a"), "operations/projects/acme/shelves/a..b/operations/1"));
        assert!(!admits(Some("a"), "operations/projects/other/operations/1"));
        for name in ["projects/acme2/operations/1", "folders/acme/operations/1", "projects/acme/../b/operations/1"] {
            assert!(!admits(Some("a"), name), "{name}");
        }
        assert!(tenants.of(Some("a")).admit(None).is_err());
        assert!(!admits(Some("unlisted"), "projects/acme/operations/1"));
        assert!(admits(None, "projects/any/operations/1"));
    }

    #[test]
    fn every_mistake_that_would_loosen_a_rule_is_refused_with_its_line() {
        let text = "a: {withn: []}\nb: {within: }\nc: {within: [acme]}\nd: {serviceAccount: x/../y@z}\nE!: {}\n";
        let mut lines: Vec<_> = parse(text).err().unwrap().into_iter().map(|(line, _)| line).collect();
        lines.sort_unstable();
        assert_eq!(lines, [1, 2, 3, 4, 5]);
    }
}
