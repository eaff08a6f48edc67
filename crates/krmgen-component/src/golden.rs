//! Golden files of a component's preview, over a list of versions.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use similar::TextDiff;

use crate::{BuildError, Cells, Component, Error, RegisteredMutation};

const SUFFIX: &str = ".golden.yaml";

/// A folder with one file for each distinct set of firing mutations. A file is named after the first version that has
/// its set, and holds that version's preview.
#[derive(Debug)]
pub struct Goldens {
    folder: PathBuf,
    cells: Cells,
    rewrite: bool,
}

/// What the files cover.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// The versions of each file.
    pub groups: Vec<Vec<String>>,
    /// The mutations that fire for none of the versions, and so are in no file.
    pub unfired: Vec<RegisteredMutation>,
}

/// Why the files could not be checked, or how they differ.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "a variant's fields are the blanks of its message")]
pub enum GoldenError {
    /// The component of one version has mistakes.
    #[error("the component of version {version} cannot be built: {cause}")]
    Build { version: String, cause: BuildError },
    /// The component of one version cannot be previewed.
    #[error("the component of version {version} has no preview: {cause}")]
    Preview { version: String, cause: Error },
    /// A file or its folder cannot be read or written.
    #[error("{}: {cause}", .path.display())]
    File { path: PathBuf, cause: io::Error },
    /// Files differ from the previews, are missing, or are left over.
    #[error("{}\nif that is right, run the test with WRITE_GOLDEN_OUTPUT=1", .differences.join("\n"))]
    Stale { differences: Vec<String> },
}

/// Versions with the same firing mutations, and the component of the first.
struct Group {
    versions: Vec<String>,
    firing: Vec<RegisteredMutation>,
    component: Component,
}

impl Goldens {
    /// Every `*.golden.yaml` in `folder` is taken for one of these. `WRITE_GOLDEN_OUTPUT=1` turns on [`Self::rewrite`].
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let rewrite = env::var_os("WRITE_GOLDEN_OUTPUT").is_some_and(|value| value == "1");
        Self { folder: folder.into(), cells: Cells::new(), rewrite }
    }

    /// The values that the previews assume.
    pub fn cells(self, cells: Cells) -> Self {
        Self { cells, ..self }
    }

    /// Whether to write the files, and remove those of no group, in place of comparing.
    pub fn rewrite(self, rewrite: bool) -> Self {
        Self { rewrite, ..self }
    }

    /// Builds the component of each version, and holds the files against the previews.
    pub fn check(
        &self,
        versions: &[&str],
        build: impl Fn(&str) -> Result<Component, BuildError>,
    ) -> Result<Coverage, GoldenError> {
        let (mut groups, mut unfired) = (Vec::<Group>::new(), Vec::new());
        for &version in versions {
            let component = build(version).map_err(|cause| GoldenError::Build { version: version.into(), cause })?;
            let (firing, idle): (Vec<_>, Vec<_>) = component.mutations().into_iter().partition(|it| it.fires);
            for mutation in idle {
                if !unfired.contains(&mutation) {
                    unfired.push(mutation);
                }
            }
            match groups.iter_mut().find(|group| group.firing == firing) {
                Some(group) => group.versions.push(version.to_owned()),
                None => groups.push(Group { versions: vec![version.to_owned()], firing, component }),
            }
        }
        let fired = || groups.iter().flat_map(|group| &group.firing);
        unfired.retain(|idle| !fired().any(|it| it.resource == idle.resource && it.name == idle.name));

        let files = groups.iter().map(|group| self.file(group)).collect::<Result<Vec<_>, _>>()?;
        if self.rewrite {
            self.write(&files)?;
        } else {
            self.compare(&files)?;
        }
        Ok(Coverage { groups: groups.into_iter().map(|group| group.versions).collect(), unfired })
    }

    fn file(&self, group: &Group) -> Result<(PathBuf, String), GoldenError> {
        let version = &group.versions[0];
        let stem = version.replace(|letter: char| !letter.is_ascii_alphanumeric() && !".-+".contains(letter), "_");
        let path = self.folder.join(stem + SUFFIX);
        let mut lines = vec![format!("# versions: {}\n", group.versions.join(", "))];
        lines.extend(group.firing.iter().map(|it| format!("# fires: {:?} on {}\n", it.name, it.resource)));
        let preview = group.component.preview(&self.cells);
        for manifest in preview.map_err(|cause| GoldenError::Preview { version: version.clone(), cause })? {
            let yaml = krmgen_yaml::to_string(&manifest).map_err(io::Error::other).map_err(in_file(&path))?;
            lines.push(format!("---\n{yaml}"));
        }
        Ok((path, lines.concat()))
    }

    fn strays(&self, files: &[(PathBuf, String)]) -> Vec<PathBuf> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let goldens = paths.filter(|path| path.to_string_lossy().ends_with(SUFFIX));
        goldens.filter(|path| files.iter().all(|(wanted, _)| wanted != path)).collect()
    }

    fn write(&self, files: &[(PathBuf, String)]) -> Result<(), GoldenError> {
        fs::create_dir_all(&self.folder).map_err(in_file(&self.folder))?;
        files.iter().try_for_each(|(path, text)| fs::write(path, text).map_err(in_file(path)))?;
        self.strays(files).iter().try_for_each(|path| fs::remove_file(path).map_err(in_file(path)))
    }

    fn compare(&self, files: &[(PathBuf, String)]) -> Result<(), GoldenError> {
        let mut differences = Vec::new();
        for (path, text) in files {
            let difference = match fs::read_to_string(path) {
                Ok(golden) => diff(&golden, text),
                Err(error) if error.kind() == io::ErrorKind::NotFound => Some("it is missing".to_owned()),
                Err(error) => return Err(in_file(path)(error)),
            };
            differences.extend(difference.map(|difference| format!("{}: {difference}", path.display())));
        }
        differences.extend(self.strays(files).iter().map(|path| format!("{}: it is left over", path.display())));
        if differences.is_empty() { Ok(()) } else { Err(GoldenError::Stale { differences }) }
    }
}

fn diff(golden: &str, preview: &str) -> Option<String> {
    if golden.lines().eq(preview.lines()) {
        return None;
    }
    let golden = golden.replace("\r\n", "\n");
    let lines = TextDiff::from_lines(golden.as_str(), preview);
    Some(format!("the preview differs\n{}", lines.unified_diff().header("golden", "preview")))
}

fn in_file(path: &Path) -> impl FnOnce(io::Error) -> GoldenError {
    move |cause| GoldenError::File { path: path.to_owned(), cause }
}
