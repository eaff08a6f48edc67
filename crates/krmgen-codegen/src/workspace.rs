//! The Cargo workspace of a project, and its manager.

use krmgen_model::Model;
use krmgen_model::config::RuntimeSource;
use proc_macro2::TokenStream;
use quote::quote;
use serde_json::Value;

use crate::rust::{self, ident};
use crate::{Error, Files, MARK};

pub fn emit(model: &Model, files: &mut Files) -> Result<(), Error> {
    let mut add = |path: &str, text: String| files.insert(path.to_owned(), text.into());
    add("Cargo.toml", root_manifest(model));
    add("manager/Cargo.toml", manager_manifest(model));
    for service in model.services().keys() {
        add(&format!("services/{service}/Cargo.toml"), service_manifest(model, service));
    }
    let name = &model.config.manager_name;
    let library = ident(&name.replace('-', "_"));
    let kinds = listed(model, |_, kind| quote!(&#kind));
    let subjects = listed(model, |folder, kind| quote!(Subject { kind: &#kind, folder: #folder }));
    let binary = format!("CARGO_BIN_EXE_{name}");
    let lib = quote! {
        /// The kinds of the services whose features are on.
        pub static KINDS: &[&dyn krmgen_kind::Kind] = &[#(#kinds),*];
    };
    let main = quote! {
        fn main() -> std::process::ExitCode {
            krmgen_runtime::main(#name, #library::KINDS)
        }
    };
    let tests = quote! {
        //! Runs every fuzzer, fixture and API check.
        use krmgen_testkit::suite::{self, Project, Subject};

        fn main() -> std::process::ExitCode {
            let kinds: Vec<Subject> = Vec::from([#(#subjects),*]);
            let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
            suite::main(&Project { root, manager: env!(#binary).into(), kinds })
        }
    };
    for (path, tokens) in
        [("manager/src/lib.rs", lib), ("manager/src/main.rs", main), ("manager/tests/kinds.rs", tests)]
    {
        add(path, rust::render(path, &tokens)?);
    }
    Ok(())
}

/// An element for each kind, given its folder and its path in Rust, behind the feature of its service.
fn listed(model: &Model, element: impl Fn(String, TokenStream) -> TokenStream) -> Vec<TokenStream> {
    let elements = model.kinds.iter().map(|kind| {
        let (feature, module) = (&kind.config.service, ident(&kind.config.module));
        let library = ident(&format!("{feature}_service").replace('-', "_"));
        let element = element(kind.config.folder(), quote!(#library::#module::KIND));
        quote!(#[cfg(feature = #feature)] #element)
    });
    elements.collect()
}

/// A JSON string is a TOML string too.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

fn lines(items: impl Iterator<Item = String>) -> String {
    items.map(|item| item + "\n").collect()
}

fn root_manifest(model: &Model) -> String {
    let project = &model.config.project;
    let members = std::iter::once("manager").chain(project.members.iter().map(String::as_str));
    let members = members.map(quoted).collect::<Vec<_>>().join(", ");
    let libraries = ["krmgen-component", "krmgen-kind", "krmgen-mock", "krmgen-runtime", "krmgen-testkit"];
    let libraries = lines(libraries.into_iter().map(|name| {
        let source = match &project.runtime {
            Some(RuntimeSource::Git(url)) => format!("git = {}", quoted(url)),
            Some(RuntimeSource::Path(path)) => format!("path = {}", quoted(&format!("{path}/crates/{name}"))),
            None => format!("path = \"vendor/krmgen/crates/{name}\""),
        };
        format!("{name} = {{ {source} }}")
    }));
    let services =
        lines(model.services().keys().map(|name| format!("{name}-service = {{ path = \"services/{name}\" }}")));
    format!(
        r#"# {MARK}
[workspace]
resolver = "3"
members = [{members}]
exclude = ["vendor"]

[workspace.dependencies]
{libraries}prost = "0.14"
prost-types = "0.14"
{services}
# Debug info doubles the build time of generated code. For a debugger, set CARGO_PROFILE_DEV_DEBUG=2.
[profile.dev]
debug = 0

# A slower build, for a manager that takes less CPU and memory.
[profile.release]
lto = "thin"
codegen-units = 1
"#
    )
}

/// Cargo tells crates apart by name, version and relative path, so the version names the project. Otherwise two
/// projects that share a build folder would take each other's services for their own.
fn package(model: &Model, name: &str) -> String {
    let project = model.config.manager_name.replace('_', "-");
    format!(
        "# {MARK}\n[package]\nname = \"{name}\"\nversion = \"0.1.0+{project}\"\nedition = \"2024\"\npublish = false\n"
    )
}

fn manager_manifest(model: &Model) -> String {
    let (name, services) = (&model.config.manager_name, model.services());
    let package = package(model, name);
    let all = lines(services.keys().map(|service| format!("    \"{service}\",")));
    let features = lines(services.keys().map(|service| format!("{service} = [\"dep:{service}-service\"]")));
    let dependencies =
        lines(services.keys().map(|service| format!("{service}-service = {{ workspace = true, optional = true }}")));
    format!(
        r#"{package}
[lib]
test = false
doctest = false
bench = false

[[bin]]
name = "{name}"
path = "src/main.rs"
test = false
bench = false

[[test]]
name = "kinds"
harness = false

[features]
default = [
{all}]
{features}
[dependencies]
krmgen-kind.workspace = true
krmgen-runtime.workspace = true
{dependencies}
[dev-dependencies]
krmgen-testkit.workspace = true
"#
    )
}

fn service_manifest(model: &Model, service: &str) -> String {
    let package = package(model, &format!("{service}-service"));
    let own = model.config.services.get(service).into_iter().flat_map(|config| &config.dependencies);
    let own = lines(own.map(|(name, version)| format!("{} = {}", quoted(name), quoted(version))));
    // Only hand-written files can hold tests, and a test binary for every service would be slow to link.
    // Without `bench = false`, `--all-targets` would compile each service twice.
    let has_tests =
        model.kinds.iter().map(|kind| &kind.config).any(|c| c.service == service && (c.has_hooks || c.has_mapper));
    format!(
        r"{package}
[lib]
test = {has_tests}
doctest = false
bench = false

[dependencies]
krmgen-kind.workspace = true
prost.workspace = true
prost-types.workspace = true
{own}"
    )
}
