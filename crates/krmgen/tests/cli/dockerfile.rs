//! `manager/Dockerfile`. With no engine at hand, these lay files out as it says, and let cargo resolve the build.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::project::{Project, Run, checkout};

fn copy(source: &Path, target: &Path) {
    fs::create_dir_all(target.parent().unwrap()).unwrap();
    Run::of(Command::new("cp").arg("-R").arg(source).arg(target)).exits(0);
}

fn resolves_in_the_image(project: &Project) {
    project.ok(&["add", "--all"]);
    let (dockerfile, image) = (project.read("manager/Dockerfile"), Project::empty());
    let after = |start: &'static str| dockerfile.lines().filter_map(move |line| line.strip_prefix(start));
    let folder = image.root.join(after("WORKDIR /").next().unwrap());
    copy(&project.root, &folder);
    let ignored = project.read("manager/Dockerfile.dockerignore");
    let patterns: Vec<_> = ignored.lines().filter(|line| !line.starts_with('#')).collect();
    assert!(patterns.iter().all(|pattern| !pattern.starts_with('/') && !pattern.contains("..")), "{ignored}");
    Run::of(Command::new("sh").args(["-c", &format!("rm -rf {}", patterns.join(" "))]).current_dir(&folder)).exits(0);
    for paths in after("COPY --from=krmgen ") {
        let [source, target]: [String; 2] = serde_json::from_str(paths).unwrap();
        let context = dockerfile.split_once("--build-context \"krmgen=").unwrap().1.split_once('"').unwrap().0;
        let steps_up = target.matches("../").count();
        assert!(folder.ancestors().nth(steps_up).unwrap().starts_with(&image.root), "{target}");
        copy(&project.root.join(context).join(source), &folder.join(target));
    }

    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["tree", "--offline", "--package", "shop-manager", "--no-default-features", "--features", "library"]);
    let tree = Run::of(cargo.current_dir(&folder)).exits(0).stdout;
    let runtime = tree.lines().find(|line| line.contains("krmgen-runtime")).unwrap();
    assert!(runtime.contains(image.root.to_str().unwrap()), "{runtime}");
}

#[test]
fn a_vendored_project_needs_only_its_own_folder() {
    let project = Project::started();
    assert!(!project.read("manager/Dockerfile").contains("--build-context"));
    resolves_in_the_image(&project);
}

#[test]
fn a_checkout_outside_the_project_is_a_second_context() {
    let project = Project::started();
    std::os::unix::fs::symlink(checkout(), project.root.with_file_name("krmgen")).unwrap();
    project.append("krmgen.yaml", "runtime: {path: ../krmgen}\n");
    resolves_in_the_image(&project);
}
