//! Flags that hold for every service, or for one.

use std::collections::BTreeMap;

use super::Error;

/// A value for some services, and perhaps one for the others.
#[derive(Clone)]
pub(super) struct PerService<T>(BTreeMap<Option<String>, T>);

impl<T> Default for PerService<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> PerService<T> {
    pub(super) fn all(value: T) -> Self {
        Self([(None, value)].into())
    }

    /// Reads values of the form `[SERVICE=]VALUE`.
    pub(super) fn parse(flag: &str, texts: &[String], parse: impl Fn(&str) -> Result<T, Error>) -> Result<Self, Error> {
        let mut values = Self::default();
        for (service, text) in texts.iter().map(|text| split_service(text, '=')) {
            values.insert(flag, service, parse(text)?)?;
        }
        Ok(values)
    }

    pub(super) fn insert(&mut self, flag: &str, service: Option<&str>, value: T) -> Result<(), Error> {
        match self.0.insert(service.map(str::to_owned), value) {
            Some(_) => Err(Error::Repeated { flag: flag.into(), service: service.unwrap_or("all services").into() }),
            None => Ok(()),
        }
    }

    pub(super) fn get(&self, service: Option<&str>) -> Option<&T> {
        self.0.iter().rfind(|(key, _)| key.is_none() || key.as_deref() == service).map(|(_, value)| value)
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &T> {
        self.0.values()
    }

    pub(super) fn map<U>(&self, change: impl Fn(&T) -> U) -> PerService<U> {
        PerService(self.0.iter().map(|(service, value)| (service.clone(), change(value))).collect())
    }
}

/// The service that a flag's value starts with, and the rest. A URL or a path may hold the separator too.
pub(super) fn split_service(text: &str, separator: char) -> (Option<&str>, &str) {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    text.split_once(separator).filter(|(name, _)| is_name(name)).map_or((None, text), |(name, rest)| (Some(name), rest))
}
