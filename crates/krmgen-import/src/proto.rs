//! A proto file as data, and its text.

use std::collections::BTreeSet;

use heck::ToSnakeCase;
use krmgen_definition::Template;

use crate::{MARK, names};

/// The name of each enum, inside the message that is its scope.
pub const ENUM: &str = "Enum";
pub const OPERATION: &str = ".google.longrunning.Operation";
const WELL_KNOWN: &str = ".google.protobuf.";

pub fn well_known(name: &str) -> String {
    format!("{WELL_KNOWN}{name}")
}

pub struct File {
    pub header: String,
    pub package: String,
    pub services: Vec<Service>,
    pub messages: Vec<Message>,
}

pub struct Service {
    pub name: String,
    pub host: String,
    pub rpcs: Vec<Rpc>,
}

pub struct Rpc {
    pub name: String,
    pub description: String,
    pub input: String,
    pub output: String,
    /// In lower case.
    pub verb: String,
    pub paths: Vec<Template>,
    pub body: Option<String>,
}

#[derive(Default)]
pub struct Message {
    pub name: String,
    pub description: String,
    /// Its resource type, and the forms of its name.
    pub resource: Option<(String, Vec<String>)>,
    pub fields: Vec<Field>,
    pub nested: Vec<Message>,
    /// The values of the enum that it is the scope of.
    pub values: Vec<EnumValue>,
}

pub struct Field {
    pub name: String,
    pub json_name: String,
    pub description: String,
    pub label: Label,
    pub type_name: String,
    pub number: i32,
    pub behaviors: Vec<&'static str>,
}

#[derive(Clone, Copy)]
pub enum Label {
    Plain,
    Optional,
    Repeated,
    /// From strings.
    Map,
}

pub struct EnumValue {
    pub name: String,
    pub number: i32,
    pub description: String,
}

impl Message {
    /// An empty message at a dotted path.
    pub fn named(path: &str, description: &str) -> Self {
        let name = path.rsplit('.').next().unwrap_or(path).to_owned();
        Self { name, description: description.to_owned(), ..Self::default() }
    }

    /// The name of the field that has this JSON name.
    pub fn field_name(&self, json_name: &str) -> String {
        self.fields.iter().find(|field| field.json_name == json_name).map_or(json_name, |field| &field.name).to_owned()
    }

    /// Renames a field, unless the name is taken. Its JSON name stays.
    pub fn rename(&mut self, from: &str, to: &str) {
        if self.fields.iter().all(|field| field.name != to) {
            self.fields.iter_mut().filter(|field| field.name == from).for_each(|field| to.clone_into(&mut field.name));
        }
    }
}

impl File {
    pub fn print(&self, with_descriptions: bool) -> String {
        let mut body = Printer { with_descriptions, ..Printer::default() };
        self.services.iter().for_each(|service| body.service(service));
        self.messages.iter().for_each(|message| body.message(message));

        let mut head = Printer::default();
        head.line(MARK);
        head.comment(&self.header);
        head.line("syntax = \"proto3\";\n");
        head.line(&format!("package {};\n", self.package));
        body.imports.iter().for_each(|import| head.line(&format!("import \"{import}.proto\";")));
        format!("{}\n{}", head.text, body.text)
    }
}

#[derive(Default)]
struct Printer {
    text: String,
    depth: usize,
    with_descriptions: bool,
    imports: BTreeSet<String>,
}

impl Printer {
    fn line(&mut self, line: &str) {
        self.text.extend([&"  ".repeat(self.depth), line, "\n"]);
    }

    fn comment(&mut self, text: &str) {
        for line in text.trim().lines() {
            self.line(format!("// {}", line.replace(char::is_control, " ")).trim_end());
        }
    }

    fn describe(&mut self, description: &str) {
        if self.with_descriptions {
            self.comment(description);
        }
    }

    /// A declaration, set apart from what is before it.
    fn block(&mut self, description: &str, opening: &str, inside: impl FnOnce(&mut Self)) {
        if !self.text.is_empty() && !self.text.ends_with("{\n") {
            self.text.push('\n');
        }
        self.describe(description);
        self.line(&format!("{opening} {{"));
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        self.line("}");
    }

    fn import(&mut self, file: &str) {
        self.imports.insert(file.to_owned());
    }

    fn import_type(&mut self, type_name: &str) {
        match type_name.strip_prefix(WELL_KNOWN) {
            Some("Value") => self.import("google/protobuf/struct"),
            Some(name) => self.import(&format!("google/protobuf/{}", name.to_snake_case())),
            None if type_name == OPERATION => self.import("google/longrunning/operations"),
            None => {}
        }
    }

    fn service(&mut self, service: &Service) {
        for file in ["google/api/annotations", "google/api/client", "krmgen/rest"] {
            self.import(file);
        }
        self.block("", &format!("service {}", service.name), |out| {
            out.line(&format!("option (google.api.default_host) = {};", quoted(&service.host)));
            out.line("option (krmgen.rest_only) = true;");
            service.rpcs.iter().for_each(|rpc| out.rpc(rpc));
        });
    }

    fn rpc(&mut self, rpc: &Rpc) {
        self.import_type(&rpc.output);
        let body = rpc.body.as_ref().map(|body| format!(" body: {}", quoted(body))).unwrap_or_default();
        self.block(&rpc.description, &format!("rpc {}({}) returns ({})", rpc.name, rpc.input, rpc.output), |out| {
            out.line("option (google.api.http) = {");
            for (index, path) in rpc.paths.iter().enumerate() {
                let rule = format!("{}: {}{body}", rpc.verb, quoted(&path.to_string()));
                out.line(&if index == 0 { format!("  {rule}") } else { format!("  additional_bindings {{{rule}}}") });
            }
            out.line("};");
        });
    }

    fn message(&mut self, message: &Message) {
        self.block(&message.description, &format!("message {}", message.name), |out| {
            if let Some((resource_type, patterns)) = &message.resource {
                out.import("google/api/resource");
                out.line("option (google.api.resource) = {");
                out.line(&format!("  type: {}", quoted(resource_type)));
                for pattern in patterns {
                    out.line(&format!("  pattern: {}", quoted(pattern)));
                }
                out.line("};");
            }
            message.fields.iter().for_each(|field| out.field(field));
            message.nested.iter().for_each(|nested| out.message(nested));
            if !message.values.is_empty() {
                out.block("", &format!("enum {ENUM}"), |out| {
                    for EnumValue { name, number, description } in &message.values {
                        out.describe(description);
                        out.line(&format!("{name} = {number};"));
                    }
                });
            }
        });
    }

    fn field(&mut self, field: &Field) {
        let Field { name, type_name, number, .. } = field;
        self.import_type(type_name);
        let mut options = Vec::new();
        if field.json_name != names::default_json_name(name) {
            options.push(format!("json_name = {}", quoted(&field.json_name)));
        }
        for behavior in &field.behaviors {
            self.import("google/api/field_behavior");
            options.push(format!("(google.api.field_behavior) = {behavior}"));
        }
        let options = if options.is_empty() { String::new() } else { format!(" [{}]", options.join(", ")) };
        let declared = match field.label {
            Label::Plain => type_name.clone(),
            Label::Optional => format!("optional {type_name}"),
            Label::Repeated => format!("repeated {type_name}"),
            Label::Map => format!("map<string, {type_name}>"),
        };
        self.describe(&field.description);
        self.line(&format!("{declared} {name} = {number}{options};"));
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.as_bytes().escape_ascii())
}
