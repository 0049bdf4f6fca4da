//! Checks that each published package is complete without the rest of the repository.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

struct Package {
    name: String,
    folder: PathBuf,
    metadata: Value,
}

fn published_packages() -> Vec<Package> {
    let output =
        Command::new(env!("CARGO")).args(["metadata", "--format-version=1", "--no-deps"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let workspace: Value = serde_json::from_slice(&output.stdout).unwrap();
    let package = |metadata: &Value| Package {
        name: metadata["name"].as_str().unwrap().into(),
        folder: Path::new(metadata["manifest_path"].as_str().unwrap())
            .parent()
            .unwrap()
            .canonicalize()
            .unwrap(),
        metadata: metadata.clone(),
    };
    let all = workspace["packages"].as_array().unwrap().iter();
    let published: Vec<Package> = all.filter(|metadata| metadata["publish"].is_null()).map(package).collect();
    assert!(published.iter().any(|package| package.name == "throng"));
    published
}

/// `cargo package` warns if any of these keys is missing.
#[test]
fn no_metadata_is_missing() {
    for Package { name, metadata, .. } in published_packages() {
        for key in ["description", "license", "documentation"] {
            assert!(metadata[key].as_str().is_some_and(|value| !value.is_empty()), "{name} has no {key}");
        }
    }
}

/// A registry shows the README without the files around it, so a relative link would be dead.
#[test]
fn each_package_has_a_readme_of_its_own_without_relative_links() {
    for Package { name, folder, metadata } in published_packages() {
        assert_eq!(metadata["readme"], "README.md", "{name}");
        let readme = fs::read_to_string(folder.join("README.md")).unwrap();
        assert_eq!(readme.lines().next(), Some(&*format!("# {name}")));
        let prose: String = readme.split("```").step_by(2).collect();
        for link in ["](", "]: "].iter().flat_map(|opening| prose.split(opening).skip(1)) {
            let link = link.split([')', '\n']).next().unwrap();
            assert!(link.starts_with("https://") || link.starts_with('#'), "{name} links to {link}");
        }
    }
}

#[test]
fn no_file_includes_a_path_outside_its_package() {
    let mut includes = 0;
    for Package { folder, .. } in published_packages() {
        for file in rust_files(&folder) {
            for path in included_paths(&fs::read_to_string(&file).unwrap()) {
                let target = file.with_file_name(path).canonicalize();
                assert!(target.is_ok_and(|target| target.starts_with(&folder)), "{file:?} includes {path}");
                includes += 1;
            }
        }
    }
    assert!(includes > 0, "the search found no include at all, so it is broken");
}

fn rust_files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        fs::read_dir(path).unwrap().flat_map(|entry| rust_files(&entry.unwrap().path())).collect()
    } else {
        Vec::from_iter(path.extension().is_some_and(|extension| extension == "rs").then(|| path.into()))
    }
}

/// The path in each `include!`, `include_str!`, `include_bytes!` and `#[path]` of the source.
fn included_paths(source: &str) -> impl Iterator<Item = &str> {
    ["include!(", "include_str!(", "include_bytes!(", "#[path"]
        .into_iter()
        .flat_map(|opening| source.split(opening).skip(1))
        .filter_map(|rest| rest.split('"').nth(1))
}
