//! The links and source files that the repository's Markdown pages name exist, and every page of the guide is
//! tested.

use std::{
    fs,
    path::{Path, PathBuf},
};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use throng_checks::TESTED_PAGES;

fn repository_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// Lists the files with an extension in and below a folder, except those in hidden folders and build output.
fn files_below(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type().unwrap().is_dir() {
            if !name.starts_with('.') && name != "target" {
                files.extend(files_below(&entry.path(), extension));
            }
        } else if name.ends_with(extension) {
            files.push(entry.path());
        }
    }
    files
}

/// Lists the destinations of a page's links and images, except those that are full URLs.
fn relative_links(markdown: &str) -> Vec<String> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES)
        .filter_map(|event| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url),
            _ => None,
        })
        .filter(|destination| !destination.contains(':'))
        .map(String::from)
        .collect()
}

/// Lists the anchors of a page's headings, as GitHub makes them: in lower case, without punctuation, and
/// with hyphens for spaces.
fn anchors(markdown: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut text = String::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::End(TagEnd::Heading(_)) => {
                let mut anchor = text.to_lowercase().replace(' ', "-");
                anchor.retain(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_'));
                anchors.push(anchor);
            }
            _ => {}
        }
    }
    anchors
}

fn resolves(page: &Path, link: &str) -> bool {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if path.is_empty() { page.into() } else { page.with_file_name(path) };
    if anchor.is_empty() {
        return target.exists();
    }
    fs::read_to_string(target).is_ok_and(|markdown| anchors(&markdown).iter().any(|known| known == anchor))
}

#[test]
fn every_relative_link_and_anchor_resolves() {
    let mut link_count = 0;
    let mut broken = Vec::new();
    for page in files_below(&repository_root(), ".md") {
        for link in relative_links(&fs::read_to_string(&page).unwrap()) {
            link_count += 1;
            if !resolves(&page, &link) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(link_count > 0, "the search found no links at all");
    assert!(broken.is_empty(), "these links are broken:\n{}", broken.join("\n"));
}

#[test]
fn every_source_file_that_a_page_names_exists() {
    let sources = files_below(&repository_root(), ".rs");
    let mut name_count = 0;
    let mut missing = Vec::new();
    for page in files_below(&repository_root(), ".md") {
        for event in Parser::new_ext(&fs::read_to_string(&page).unwrap(), Options::ENABLE_TABLES) {
            if let Event::Code(name) = event
                && name.ends_with(".rs")
            {
                name_count += 1;
                if !sources.iter().any(|source| source.ends_with(&*name)) {
                    missing.push(format!("{}: {name}", page.display()));
                }
            }
        }
    }
    assert!(name_count > 0, "the search found no names at all");
    assert!(missing.is_empty(), "these files do not exist:\n{}", missing.join("\n"));
}

#[test]
fn a_missing_file_or_heading_does_not_resolve() {
    let readme = repository_root().join("README.md");
    assert!(resolves(&readme, "#throng"));
    for link in ["missing.md", "missing.md#throng", "#missing", "CHANGELOG.md#missing"] {
        assert!(!resolves(&readme, link), "{link}");
    }
}

#[test]
fn every_guide_page_is_doc_tested_and_in_the_contents() {
    let root = repository_root();
    let contents = root.join("docs/guide/README.md");
    let listed = relative_links(&fs::read_to_string(&contents).unwrap());
    for page in files_below(&root.join("docs/guide"), ".md") {
        assert!(TESTED_PAGES.iter().any(|path| root.join(path) == page), "add {page:?} to src/lib.rs");
        let is_listed = listed.iter().any(|link| contents.with_file_name(link) == page);
        assert!(is_listed || page == contents, "add {page:?} to {contents:?}");
    }
}
