//! Every link between the repository's Markdown files, and every page that the source names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use walkdir::WalkDir;

use crate::project::checkout;

fn files(extension: &str) -> Vec<PathBuf> {
    let is_ours = |entry: &walkdir::DirEntry| !["target", ".git"].iter().any(|name| entry.file_name() == *name);
    let paths = WalkDir::new(checkout()).into_iter().filter_entry(is_ours).map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

/// The anchors of a page, as GitHub makes them from its headings.
fn anchors(page: &Path) -> BTreeSet<String> {
    let (text, mut heading, mut seen) = (fs::read_to_string(page).unwrap(), String::new(), BTreeMap::new());
    let mut anchors = BTreeSet::new();
    for event in Parser::new(&text) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(words) | Event::Code(words) => heading.push_str(&words),
            Event::End(TagEnd::Heading(_)) => {
                let mut slug = heading.to_lowercase().replace(' ', "-");
                slug.retain(|c| c.is_alphanumeric() || "-_".contains(c));
                let earlier = seen.entry(slug.clone()).and_modify(|count| *count += 1).or_insert(0);
                anchors.insert(if *earlier == 0 { slug } else { format!("{slug}-{earlier}") });
            }
            _ => {}
        }
    }
    anchors
}

fn resolves(target: &Path, anchor: Option<&str>) -> bool {
    target.exists() && anchor.is_none_or(|anchor| anchors(target).contains(anchor))
}

#[test]
fn every_link_in_the_docs_resolves() {
    let (mut links, mut broken) = (0, Vec::new());
    for page in files("md") {
        for event in Parser::new_ext(&fs::read_to_string(&page).unwrap(), Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url: link, .. } | Tag::Image { dest_url: link, .. }) = event else {
                continue;
            };
            let (path, anchor) = link.split_once('#').map_or((&*link, None), |(path, anchor)| (path, Some(anchor)));
            let target = if path.is_empty() { page.clone() } else { page.parent().unwrap().join(path) };
            links += 1;
            if !link.contains("://") && !resolves(&target, anchor) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(links > 100, "{links}");
    assert_eq!(broken, [""; 0]);
}

#[test]
fn every_page_that_the_source_names_exists() {
    let (mention, mut broken) = (Regex::new(r"\b(docs/[a-z-]+\.md)(?:#([a-z0-9_-]+))?").unwrap(), Vec::new());
    for source in files("rs").into_iter().filter(|path| path.iter().any(|part| part == "src")) {
        for found in mention.captures_iter(&fs::read_to_string(&source).unwrap()) {
            if !resolves(&checkout().join(&found[1]), found.get(2).map(|anchor| anchor.as_str())) {
                broken.push(format!("{}: {}", source.display(), &found[0]));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
