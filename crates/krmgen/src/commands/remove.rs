//! `krmgen remove`.

use std::fs;
use std::path::Path;

use krmgen_codegen::Files;
use krmgen_definition::Definition;
use krmgen_model::config::{Config, IamKind, KindConfig, UserFiles};
use krmgen_model::{Diagnostics, Model, Place};

use super::{Outcome, generate};
use crate::changes::list_files;
use crate::error::{Error, in_arguments, while_doing};
use crate::{progress, report};

/// Where the user's files go, from the project's root.
const KEPT: &str = "removed";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen remove ShopOrder
  krmgen remove ShopOrder ShopItem --delete-own-files")]
pub struct Arguments {
    /// The kinds to remove
    #[arg(value_name = "KIND", required = true)]
    kinds: Vec<String>,
    /// Delete their resource.yaml, hooks, mappers and fixtures. By default those move to removed/
    #[arg(long)]
    delete_own_files: bool,
    /// Go ahead even if other kinds' objects that were valid under a schema.lock may no longer be
    #[arg(long)]
    accept_breaking: bool,
}

pub fn run(project: &Path, arguments: &Arguments) -> Outcome {
    let mut files = UserFiles::read(project)?;
    // Only the config is read, so that a kind whose message has left the protos can still go.
    let config = Config::parse(&files)?;
    let removed = chosen(&config, &arguments.kinds)?;
    let folders = folders(&config, &removed);
    files.files.retain(|path, _| !folders.iter().any(|folder| Path::new(path).starts_with(folder)));
    let model = progress::during("Reading the protos", || Model::load(&files));
    let model = model.map_err(|errors| as_refusals(errors, &removed))?;
    let old: Vec<_> = config.kinds.iter().filter_map(|kind| last_generated(project, kind)).collect();

    let outcome = generate::write(&model, Files::new(), arguments.accept_breaking)?;
    for folder in &folders {
        put_away(project, folder, arguments.delete_own_files)?;
    }
    for kind in removed {
        let crd = old.iter().find(|it| it.kind == kind.kind).map(|it| format!("{}.{}", it.plural, it.group));
        eprintln!("removed {}", kind.kind);
        warn_of_referrers(&old, &model, &kind.kind);
        warn_of_fixtures(&model, &kind.kind);
        let remedy = format!(
            "while a manager that has the kind still runs, delete its objects, with `deletion-policy: abandon` to keep \
             their resources; then run `kubectl delete crd {}`",
            crd.as_deref().unwrap_or("NAME")
        );
        report::warning(
            &Place::file(&kind.kind).says("its CRD and its objects stay in any cluster that has them", remedy),
        );
    }
    Ok(outcome)
}

fn chosen<'a>(config: &'a Config, names: &[String]) -> Result<Vec<&'a KindConfig>, Diagnostics> {
    let (mut errors, all) = (Diagnostics::default(), config.kinds.iter().chain(&config.standalone));
    let is_called = |kind: &KindConfig, name: &String| kind.kind.eq_ignore_ascii_case(name);
    for name in names {
        let (cause, remedy) = match all.clone().find(|kind| is_called(kind, name)) {
            None => {
                let near = krmgen_yaml::closest(name, all.clone().map(|kind| kind.kind.as_str()));
                let remedy =
                    near.map_or_else(|| "name one that it has".into(), |near| format!("did you mean `{near}`?"));
                (format!("the project has no kind `{name}`"), remedy)
            }
            Some(kind) if kind.is_standalone() => (
                format!("{name} is a standalone kind"),
                "take it out of `standalone` in krmgen.yaml, and run `krmgen generate`".to_owned(),
            ),
            Some(kind) if IamKind::role_of(&kind.message).is_some() => (
                format!("{name} comes with its service's other IAM kinds"),
                format!("take `iam` out of services/{}/service.yaml, and run `krmgen generate`", kind.service),
            ),
            Some(_) => continue,
        };
        errors.push(in_arguments().says(cause, remedy));
    }
    errors.or(config.kinds.iter().filter(|kind| names.iter().any(|name| is_called(kind, name))).collect())
}

/// The kinds' folders, or that of their service if it has no other kind.
fn folders(config: &Config, removed: &[&KindConfig]) -> Vec<String> {
    let stays = |kind: &KindConfig| !removed.iter().any(|gone| gone.kind == kind.kind);
    let folder = |gone: &&KindConfig| {
        let has_others = config.kinds.iter().any(|kind| kind.service == gone.service && stays(kind));
        if has_others { gone.folder() } else { format!("services/{}", gone.service) }
    };
    let mut folders: Vec<_> = removed.iter().map(folder).collect();
    folders.dedup();
    folders
}

/// Without the kinds, each setting that names one is a mistake. The usual remedy, to add the kind, would mislead.
fn as_refusals(mut errors: Diagnostics, removed: &[&KindConfig]) -> Diagnostics {
    for error in &mut errors.0 {
        if let Some(kind) = removed.iter().find(|kind| error.cause.contains(&format!("`{}`", kind.kind))) {
            error.cause = format!("{} cannot be removed while this names it", kind.kind);
            error.remedy = "remove this setting or its kind too, or declare the kind in `externalKinds`".into();
        }
    }
    errors
}

fn last_generated(project: &Path, kind: &KindConfig) -> Option<Definition> {
    serde_json::from_slice(&fs::read(project.join(kind.folder()).join("definition.generated.json")).ok()?).ok()
}

/// What `generate` has left in `folder` is the user's.
fn put_away(project: &Path, folder: &str, delete: bool) -> Result<(), Error> {
    let source = project.join(folder);
    let mut own = Vec::new();
    list_files(project, folder, &mut own);
    own.sort();
    let fate = if delete {
        fs::remove_dir_all(&source).map_err(while_doing("remove", &source))?;
        "deleted your files".to_owned()
    } else {
        let mut target = format!("{KEPT}/{folder}");
        // An earlier removal may have left its files there.
        for number in 2..usize::MAX {
            if !project.join(&target).exists() {
                break;
            }
            target = format!("{KEPT}/{folder}-{number}");
        }
        let path = project.join(&target);
        let moved = fs::create_dir_all(path.parent().unwrap_or(project)).and_then(|()| fs::rename(&source, &path));
        moved.map_err(while_doing("move", &source))?;
        format!("moved your files to {target}")
    };
    eprintln!("{fate}:");
    for file in own {
        eprintln!("  {file}");
    }
    Ok(())
}

/// A reference that was only inferred keeps its schema, so no `schema.lock` shows this loss.
fn warn_of_referrers(old: &[Definition], model: &Model, removed: &str) {
    let refers = |definition: &Definition| {
        definition.references().iter().flat_map(|reference| &reference.targets).any(|target| target.kind == removed)
    };
    for kind in model.kinds.iter().filter(|kind| !refers(&kind.definition)) {
        if old.iter().any(|old| old.kind == kind.definition.kind && refers(old)) {
            let cause = format!("a {} can no longer refer to a {removed} by `name`", kind.definition.kind);
            let remedy = format!("give such references as `external`, or declare {removed} in `externalKinds`");
            report::warning(&Place::file(format!("{}/resource.yaml", kind.config.folder())).says(cause, remedy));
        }
    }
}

fn warn_of_fixtures(model: &Model, removed: &str) {
    let (root, mut files) = (&model.config.root, Vec::new());
    for kind in &model.kinds {
        list_files(root, &format!("{}/fixtures", kind.config.folder()), &mut files);
    }
    files.sort();
    for file in files.into_iter().filter(|file| Path::new(file).extension().is_some_and(|it| it == "yaml")) {
        let documents = fs::File::open(root.join(&file)).into_iter().flat_map(krmgen_yaml::read);
        if let Some(document) = documents.flatten().find(|document| document.value["kind"] == removed) {
            let remedy = "edit it, or write that kind's fixtures afresh with `krmgen fixtures KIND --force`";
            let place = Place::line(file, document.line("kind"));
            report::warning(&place.says(format!("this fixture still has a {removed}"), remedy));
        }
    }
}
