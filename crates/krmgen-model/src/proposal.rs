//! What `add` proposes for a resource: its kind, and the folders that it goes in.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};
use prost_reflect::{DescriptorPool, MessageDescriptor};

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Place};
use crate::naming;
use crate::protos::annotations;
use crate::resource::Resource;

pub fn find_message(pool: &DescriptorPool, name: &str, place: Place) -> Result<MessageDescriptor, Diagnostic> {
    pool.get_message_by_name(name.trim_start_matches('.')).ok_or_else(|| {
        let messages: Vec<_> = pool.all_messages().filter(|message| !message.is_map_entry()).collect();
        let last = name.rsplit('.').next().unwrap_or_default();
        let near = krmgen_yaml::closest(name, messages.iter().map(MessageDescriptor::full_name)).or_else(|| {
            messages.iter().find(|message| message.name().eq_ignore_ascii_case(last)).map(MessageDescriptor::full_name)
        });
        let hint = near.map(|near| format!("did you mean `{near}`? ")).unwrap_or_default();
        let remedy = format!("{hint}`krmgen list` shows the resources in the `protos` of krmgen.yaml");
        place.says(format!("the protos have no message `{name}`"), remedy)
    })
}

/// Where a kind goes, and what it is called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposal {
    pub kind: String,
    pub message: String,
    pub service: String,
    pub module: String,
}

impl Proposal {
    pub fn folder(&self) -> String {
        format!("services/{}/src/{}", self.service, self.module)
    }
}

/// Proposes names that clash neither with the project's kinds nor with each other.
pub struct Proposer {
    taken: Vec<Proposal>,
}

impl Proposer {
    pub fn new(config: &Config) -> Self {
        let existing = config.kinds.iter().map(|kind| Proposal {
            kind: kind.kind.clone(),
            message: kind.message.clone(),
            service: kind.service.clone(),
            module: kind.module.clone(),
        });
        Self { taken: existing.collect() }
    }

    /// The kind that the project has under the name `kind`, or for this message if no name is given.
    pub fn existing(&self, message: &str, kind: Option<&str>) -> Option<&Proposal> {
        self.taken.iter().find(|taken| kind.map_or(taken.message == message, |kind| taken.kind == kind))
    }

    pub fn propose(&mut self, resource: &Resource, kind: Option<&str>) -> Proposal {
        let message = &resource.message;
        let words = api_words(resource);
        let sibling = self
            .taken
            .iter()
            .find(|taken| taken.message.rsplit_once('.').is_some_and(|(p, _)| p == message.package_name()));
        let service =
            sibling.map_or_else(|| self.free_service(message.package_name(), &words), |taken| taken.service.clone());

        let mut kinds: HashSet<_> = self.taken.iter().map(|taken| naming::plural(&taken.kind.to_lowercase())).collect();
        let prefixes = (1..=words.len()).map(|count| words[..count].concat());
        let mut candidates = prefixes.map(|prefix| kind_name(&prefix, resource.noun()));
        let free = candidates.find(|kind| !kinds.contains(&naming::plural(&kind.to_lowercase())));
        let kind = kind.map(str::to_owned).or(free).unwrap_or_else(|| {
            kinds.extend(self.taken.iter().map(|taken| taken.kind.clone()));
            naming::claim(&mut kinds, &kind_name(&words.concat(), resource.noun()))
        });

        let mut modules =
            self.taken.iter().filter(|taken| taken.service == service).map(|taken| taken.module.clone()).collect();
        let module = Some(resource.noun().to_snake_case()).filter(|name| naming::is_module_name(name));
        let module =
            naming::claim(&mut modules, &module.unwrap_or_else(|| format!("kind_{}", resource.noun().to_snake_case())));
        let proposal = Proposal { kind, message: message.full_name().to_owned(), service, module };
        self.taken.push(proposal.clone());
        proposal
    }

    fn free_service(&self, package: &str, words: &[String]) -> String {
        let mut taken: HashSet<_> = self.taken.iter().map(|taken| taken.service.clone()).collect();
        let name = words.join("-").to_lowercase();
        let version = package.split('.').find(|segment| naming::is_version(segment)).filter(|_| taken.contains(&name));
        naming::claim(&mut taken, &version.map_or_else(|| name.clone(), |version| format!("{name}-{version}")))
    }
}

/// Words for the API in upper camel case: its package, from the first segment that its host is named after.
fn api_words(resource: &Resource) -> Vec<String> {
    let file = resource.message.parent_file();
    let options = file.file_descriptor_proto().options.clone().unwrap_or_default();
    // Only the namespaces for other languages know that `secretmanager` is two words.
    let spellings: Vec<_> =
        [options.csharp_namespace(), options.php_namespace()].iter().flat_map(|n| n.split(['.', '\\'])).collect();
    let spell = |word: &str| {
        let known = spellings.iter().find(|known| known.eq_ignore_ascii_case(&word.replace('_', "")));
        known.map_or_else(|| word.to_upper_camel_case(), |known| (*known).to_owned())
    };
    let segments: Vec<_> = file.package_name().split('.').filter(|s| !s.is_empty() && !naming::is_version(s)).collect();
    let host =
        resource.get.as_ref().and_then(|get| annotations::default_host(get.parent_service())).unwrap_or_default();
    let label = host.split('.').next().unwrap_or_default();
    let is_telling = |word: &str| !matches!(word, "" | "google" | "cloud" | "api" | "service" | "admin");
    let main = segments.iter().position(|segment| is_telling(segment) && label.contains(segment));
    // Of `acme.billing.api` and `acme.api.adminservice`, only the first words name a product.
    let is_product = |word: &&&str| {
        is_telling(word) && !word.ends_with("service") && !matches!(**word, "apis" | "rpc" | "grpc" | "proto" | "pb")
    };
    let product = segments.iter().rfind(is_product).filter(|_| !crate::resource::is_google(file.package_name()));
    let words = match (main, product.or(segments.last())) {
        (Some(main), _) => {
            segments[main..].iter().filter(|word| **word != "api" || product.is_none()).copied().collect()
        }
        (None, Some(last)) if is_telling(last) || !is_telling(label) => vec![*last],
        (None, _) => vec![label],
    };
    let words: Vec<_> = words.into_iter().map(spell).filter(|word| naming::is_kind(word)).collect();
    if words.is_empty() { vec!["Api".to_owned()] } else { words }
}

fn kind_name(prefix: &str, message: &str) -> String {
    const LONGEST: usize = 57;
    let message = if message.contains('_') || message.starts_with(char::is_lowercase) {
        message.to_upper_camel_case()
    } else {
        message.to_owned()
    };
    let whole = if message.to_lowercase().starts_with(&prefix.to_lowercase()) {
        message.clone()
    } else {
        format!("{prefix}{message}")
    };
    if whole.len() <= LONGEST { whole } else { message.chars().take(LONGEST).collect() }
}
