//! The engine's layers import one way only: each from those that `lib.rs` declares before it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The modules that compile `api/`. They are the top layer, and may use each other's names.
const PUBLIC: [&str; 3] = ["api", "d2", "d3"];

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates/throng/src")
}

fn tokens(text: &str) -> Vec<TokenTree> {
    text.parse::<TokenStream>().unwrap().into_iter().collect()
}

fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == word)
}

fn is_separator(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Punct(a), TokenTree::Punct(b), ..] if a.as_char() == ':' && b.as_char() == ':')
}

/// The modules of `lib.rs`, lowest layer first.
fn layers() -> Vec<String> {
    let tokens = tokens(&fs::read_to_string(source().join("lib.rs")).unwrap());
    tokens.windows(2).filter(|two| is_word(two.first(), "mod")).map(|two| two[1].to_string()).collect()
}

/// Follows a path that has got to a module `depth` levels below the crate's root, and adds the names that it
/// takes from that root.
fn follow(path: &[TokenTree], depth: usize, names: &mut Vec<String>) {
    match path.first() {
        Some(TokenTree::Group(list)) if list.delimiter() == Delimiter::Brace => {
            let items: Vec<TokenTree> = list.stream().into_iter().collect();
            for item in items.split(|token| token.to_string() == ",") {
                follow(item, depth, names);
            }
        }
        first if is_word(first, "super") => follow(path.get(3..).unwrap_or_default(), depth - 1, names),
        Some(name) if depth == 0 => names.push(name.to_string()),
        _ => {}
    }
}

/// The names that the code of a module takes from the crate's root, in imports and in paths, but for its unit
/// tests.
fn root_names(code: &[TokenTree], depth: usize, names: &mut Vec<String>) {
    for (index, token) in code.iter().enumerate() {
        let (before, after) = (&code[..index], &code[index + 1..]);
        let starts_path = is_separator(after) && !is_separator(&before[index.saturating_sub(2)..]);
        match token {
            TokenTree::Ident(word) if starts_path && word == "crate" => follow(&after[2..], 0, names),
            TokenTree::Ident(word) if starts_path && word == "super" => follow(&code[index..], depth, names),
            TokenTree::Group(_) if is_word(before.last(), "tests") => {}
            TokenTree::Group(group) => {
                let is_module = index >= 2 && is_word(before.get(index - 2), "mod");
                let inside: Vec<TokenTree> = group.stream().into_iter().collect();
                root_names(&inside, depth + usize::from(is_module), names);
            }
            _ => {}
        }
    }
}

/// What a file, given by its path within `src`, takes from a higher layer, or from no layer at all.
fn forbidden_imports(layers: &[String], file: &Path, text: &str) -> Vec<String> {
    let module = file.with_extension("");
    let parts: Vec<&str> =
        module.iter().map(|part| part.to_str().unwrap()).filter(|&part| part != "mod").collect();
    let rank = |name: &str| {
        if PUBLIC.contains(&name) {
            Some(layers.len())
        } else {
            layers.iter().position(|layer| layer == name)
        }
    };
    let own_rank = rank(parts[0]).unwrap_or_else(|| panic!("{} is in no layer", file.display()));
    // `api/` is compiled as a child of `d2` and of `d3`.
    let depth = parts.len() + usize::from(parts[0] == "api");
    let mut names = Vec::new();
    root_names(&tokens(text), depth, &mut names);
    names.retain(|name| rank(name).is_none_or(|rank| rank > own_rank));
    names
}

#[test]
fn no_layer_imports_from_a_higher_one() {
    let layers = layers();
    let mut faults = Vec::new();
    let mut file_count = 0;
    let mut paths = vec![source()];
    while let Some(path) = paths.pop() {
        let file = path.strip_prefix(source()).unwrap();
        if path.is_dir() {
            paths.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if file != Path::new("lib.rs") && file.extension().is_some_and(|extension| extension == "rs") {
            file_count += 1;
            for name in forbidden_imports(&layers, file, &fs::read_to_string(&path).unwrap()) {
                faults.push(format!("{} uses `crate::{name}`", file.display()));
            }
        }
    }
    assert!(file_count > layers.len(), "the source was not found");
    assert!(faults.is_empty(), "these are not from a lower layer:\n{}", faults.join("\n"));
}

#[test]
fn every_way_to_name_a_higher_layer_is_seen() {
    let layers = layers();
    for (file, text, expected) in [
        ("state/pool.rs", "use crate::{base::Error, math::{self, solver}, state::State};", &[][..]),
        ("state/pool.rs", "use crate::{base::Error, solver::{self, Solver}};", &["solver"]),
        ("state/pool.rs", "fn f() { g(crate::narrow::ABSENT); }", &["narrow"]),
        ("state/pool.rs", "use super::sleep::Sleepers;", &[]),
        ("state/pool.rs", "use super::{super::sleep::Islands, State};", &["sleep"]),
        ("state/mod.rs", "use super::broad;", &["broad"]),
        ("state/mod.rs", "mod inner { use super::sleep; use super::super::ccd; }", &["ccd"]),
        ("base/error.rs", "use crate::BodyKind;", &["BodyKind"]),
        ("base/error.rs", "use crate::*;", &["*"]),
        ("step.rs", "use crate::d2::World;", &["d2"]),
    ] {
        assert_eq!(forbidden_imports(&layers, Path::new(file), text), expected, "{text}");
    }
}

#[test]
fn the_architecture_page_lists_the_layers_in_order() {
    let page = fs::read_to_string(source().join("../../../docs/architecture.md")).unwrap();
    let mut rest = page.as_str();
    for layer in layers().iter().filter(|layer| !PUBLIC.contains(&layer.as_str())) {
        let name = if source().join(layer).is_dir() { format!("{layer}/") } else { format!("{layer}.rs") };
        (_, rest) = rest
            .split_once(&format!("\n| `{name}` |"))
            .unwrap_or_else(|| panic!("`{name}` is missing, or out of order"));
    }
}
