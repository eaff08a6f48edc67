//! What a file is about, found without compiling it, so that a broken one can be told from those that are needed.

use std::sync::LazyLock;

use prost_types::FileDescriptorProto;
use regex::Regex;

static PART: LazyLock<Regex> = LazyLock::new(|| {
    let parts = [
        r#"//.*|(?s:/\*.*?\*/)|"(?:[^"\\\n]|\\.)*""#,
        r"(?-u:\bpackage\s+(?<package>[\w.]+))",
        r"(?-u:\b(?:message|service)\s+(?<declared>\w+))",
        r"(?-u:\b)rpc\s(?<method>[^;{]*)",
    ];
    Regex::new(&parts.join("|")).expect("a valid pattern")
});

#[derive(Debug, Default)]
pub struct Outline {
    package: String,
    /// The short names of its messages and services.
    declared: Vec<String>,
    /// The name, request and reply of each method.
    methods: Vec<String>,
}

impl Outline {
    pub fn of_text(text: &str) -> Self {
        let mut outline = Self::default();
        for found in PART.captures_iter(text) {
            let part = |name| found.name(name).map(|part| part.as_str().to_owned());
            if outline.package.is_empty() {
                outline.package = part("package").unwrap_or_default();
            }
            outline.declared.extend(part("declared"));
            outline.methods.extend(part("method"));
        }
        outline
    }

    pub fn of_descriptor(file: &FileDescriptorProto) -> Self {
        let messages = file.message_type.iter().map(prost_types::DescriptorProto::name);
        let services = file.service.iter().map(prost_types::ServiceDescriptorProto::name);
        let methods = file.service.iter().flat_map(|service| &service.method);
        Self {
            package: file.package().to_owned(),
            declared: messages.chain(services).map(str::to_owned).collect(),
            methods: methods.map(|it| format!("{} {} {}", it.name(), it.input_type(), it.output_type())).collect(),
        }
    }

    pub fn has_methods(&self) -> bool {
        !self.methods.is_empty()
    }

    /// Whether the file declares what has this full name, or what holds that.
    pub fn declares(&self, name: &str) -> bool {
        // The package may be the very line that is broken.
        let inner = if self.package.is_empty() { name.rsplit('.').next() } else { self.within(name) };
        inner.and_then(|inner| inner.split('.').next()).is_some_and(|top| self.declared.iter().any(|it| it == top))
    }

    /// Whether the file seems to have a method for the message of this full name. Without it, a kind could lose its
    /// Update or its Delete in silence.
    pub fn serves(&self, name: &str) -> bool {
        let (package, short) = name.rsplit_once('.').unwrap_or(("", name));
        let written = if self.package == package { short } else { name };
        self.methods.iter().any(|method| method.contains(written))
    }

    fn within<'a>(&self, name: &'a str) -> Option<&'a str> {
        name.strip_prefix(&self.package)?.strip_prefix('.')
    }
}

#[cfg(test)]
mod tests {
    use super::Outline;

    #[test]
    fn a_broken_file_still_tells_what_it_is_about() {
        let outline = Outline::of_text(
            "package farm.v1 // message Cow\nmessage Barn { oops\nservice Sheds { rpc DeleteSilo(A) returns (zoo.v1.Cage)",
        );
        assert!(outline.declares("farm.v1.Barn") && outline.declares("farm.v1.Sheds.DeleteSilo"));
        assert!(!outline.declares("farm.v1.Cow") && !outline.declares("farm.v2.Barn"));
        assert!(outline.serves("farm.v1.Silo") && outline.serves("zoo.v1.Cage"));
        assert!(!outline.serves("farm.v2.Silo") && !outline.serves("farm.v1.Barn"));
    }
}
