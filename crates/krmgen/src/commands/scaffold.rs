//! `krmgen scaffold`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use krmgen_codegen::Files;
use krmgen_codegen::wrapper::{self, TypePath};
use krmgen_model::{Place, naming};

use super::{Outcome, scaffold_hooks};
use crate::changes::Changes;
use crate::error::in_arguments;

#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  krmgen scaffold hooks ShopOrder
  krmgen scaffold wrapper --type k8s_openapi::api::apps::v1::StatefulSet --category workload")]
pub enum Arguments {
    /// Write a hooks.rs for a kind that has none, then generate
    Hooks(scaffold_hooks::Arguments),
    /// Wrap a kind for krmgen-component. Running it again keeps your handlers.rs
    Wrapper(WrapperArguments),
}

#[derive(clap::Args)]
pub struct WrapperArguments {
    /// The Rust type, such as `k8s_openapi::api::apps::v1::StatefulSet` or `krmgen_component::Untyped`
    #[arg(long = "type", value_name = "PATH")]
    wrapped: String,
    /// What sort of life its objects have
    #[arg(long, ignore_case = true)]
    category: Category,
    /// The module's folder. By default src/<the type's name in snake case>
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Category {
    /// Ready once it exists
    Static,
    /// Runs for as long as it exists
    Workload,
    /// Runs to an end
    Task,
    /// Waits on something outside
    Integration,
}

impl From<Category> for wrapper::Category {
    fn from(category: Category) -> Self {
        match category {
            Category::Static => Self::Static,
            Category::Workload => Self::Workload,
            Category::Task => Self::Task,
            Category::Integration => Self::Integration,
        }
    }
}

pub fn run(project: &Path, arguments: &Arguments) -> Outcome {
    match arguments {
        Arguments::Hooks(arguments) => scaffold_hooks::run(project, arguments),
        Arguments::Wrapper(arguments) => wrap(project, arguments),
    }
}

fn wrap(project: &Path, arguments: &WrapperArguments) -> Outcome {
    let wrapped = TypePath::parse(&arguments.wrapped).ok_or_else(|| {
        let cause = format!("`{}` is not the full path of a type", arguments.wrapped);
        in_arguments().says(cause, "give --type as crate::api::Cache or other_crate::Cache; alias a generic type first")
    })?;
    let folder = arguments.output.clone().unwrap_or_else(|| Path::new("src").join(wrapped.module()));
    let name = folder.file_name().and_then(|name| name.to_str()).filter(|name| naming::is_module_name(name));
    let name = name.ok_or_else(|| {
        let cause = format!("`{}` cannot be a Rust module", folder.display());
        in_arguments().says(cause, "give --output a folder in snake case, such as src/wrappers/cache")
    })?;

    let root = project.join(&folder);
    let old = fs::read_to_string(root.join("mod.rs")).unwrap_or_default();
    let is_foreign = root.join("mod.rs").exists() && !old.starts_with(wrapper::MARK);
    if is_foreign || root.with_extension("rs").exists() {
        let file = if is_foreign { folder.join("mod.rs") } else { folder.with_extension("rs") };
        let place = Place::file(file.display().to_string());
        return Err(place.says("another module has this name", "choose a folder with --output").into());
    }

    let mut writes = Files::new();
    let module = wrapper::module(&wrapped, arguments.category.into());
    if module != old {
        writes.insert("mod.rs".to_owned(), module.into());
    }
    let has_handlers = root.join("handlers.rs").exists();
    if !has_handlers {
        writes.insert("handlers.rs".to_owned(), wrapper::handlers(&wrapped, arguments.category.into()).into());
    }
    let written = writes.len();
    if written > 0 {
        Changes { root, writes, removals: Vec::new() }.apply()?;
    }
    let handlers = folder.join("handlers.rs");
    eprintln!("files written: {written}");
    if has_handlers {
        eprintln!("kept {}; if the type or the category is another now, edit it to match", handlers.display());
    } else {
        eprintln!("next: declare `mod {name};`, and write the handlers in {}", handlers.display());
    }
    Ok(ExitCode::SUCCESS)
}
