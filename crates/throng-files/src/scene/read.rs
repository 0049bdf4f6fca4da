//! Parsing a scene file into a description.

use std::borrow::Cow;

use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{
    AnyDescription, MAX_ITEMS, VERSION, case, d2, d3,
    values::{some_whole, whole},
};

/// The longest error message, in bytes. A message quotes the bad value, which could be most of the file.
const MAX_MESSAGE: usize = 600;

/// Why a text cannot be read as a scene by this release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// The text is not a valid scene. The message names the key and the line.
    Malformed(String),
    /// The file has this version, which this release does not know.
    Version(u64),
    /// The file has more than [`MAX_ITEMS`] of the named kind of item.
    TooMany(&'static str),
}

/// The keys that are read first, so that a newer file is refused for its version and not for its unknown
/// keys.
#[derive(Deserialize)]
#[serde(expecting = "a scene: an object with a version, dimensions and bodies")]
struct Header {
    #[serde(deserialize_with = "whole")]
    version: u64,
    #[serde(default, deserialize_with = "some_whole")]
    dimensions: Option<u64>,
}

/// The scene's lists with zero-sized items, so that they can be counted without allocating.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Census {
    bodies: Vec<IgnoredAny>,
    joints: Vec<IgnoredAny>,
    particles: Vec<IgnoredAny>,
    attractors: Vec<IgnoredAny>,
}

/// Reads a scene of either dimension and any version, and migrates it to the newest version.
pub fn read(text: &str) -> Result<AnyDescription, Unreadable> {
    let original = text.trim_start_matches('\u{FEFF}');
    if original.trim().is_empty() {
        return Err(Unreadable::Malformed("the file is empty".into()));
    }
    let source = Source { original, snake_case: case::to_snake_case(original) };
    let Header { version, dimensions } = source.parse()?;
    if !(1..=VERSION).contains(&version) {
        return Err(Unreadable::Version(version));
    }
    if text.len() > MAX_ITEMS {
        let Census { bodies, joints, particles, attractors } = source.parse()?;
        let colliders = source.snake_case.matches("\"shape\"").count();
        check_counts([bodies.len(), colliders, joints.len(), particles.len(), attractors.len()])?;
    }
    match dimensions {
        Some(2) => source.parse().map(d2::migrated).map(AnyDescription::D2),
        Some(3) => source.parse().map(d3::migrated).map(AnyDescription::D3),
        _ => Err(Unreadable::Malformed("`dimensions` must be 2 or 3".into())),
    }
}

/// Checks the numbers of bodies, colliders, joints, particles and attractors, in that order, against
/// [`MAX_ITEMS`].
pub fn check_counts(counts: [usize; 5]) -> Result<(), Unreadable> {
    let mut lists = counts.into_iter().zip(["bodies", "colliders", "joints", "particles", "attractors"]);
    lists.find(|list| list.0 > MAX_ITEMS).map_or(Ok(()), |(_, what)| Err(Unreadable::TooMany(what)))
}

/// A scene's text as it was written, and converted to snake case.
struct Source<'a> {
    original: &'a str,
    snake_case: Cow<'a, str>,
}

impl Source<'_> {
    fn parse<T: DeserializeOwned>(&self) -> Result<T, Unreadable> {
        serde_json::from_str(&self.snake_case).map_err(|error| {
            // Tracking the path to each key slows parsing, so the text is parsed again with tracking only
            // after an error.
            let tracked =
                serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&self.snake_case));
            let message = match tracked.map(drop::<T>) {
                Err(with_path) if with_path.path().iter().len() > 0 => with_path.to_string(),
                _ => error.to_string(),
            };
            let line = self.original.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
            let hint = if error.is_syntax() { syntax_hint(line) } else { "" };
            Unreadable::Malformed(shortened(case::restore_spelling(&message, line) + hint))
        })
    }
}

/// A hint for common mistakes in JSON, for which serde says only that it expected a value. No key or name in
/// a valid scene contains any of these patterns.
fn syntax_hint(line: &str) -> &'static str {
    let causes: [(&[&str], &str); 4] = [
        (&["//", "/*", "#"], "; JSON has no comments"),
        (&["```"], "; remove the Markdown fence"),
        (&["NaN", "nan", "Infinity", "inf"], "; every number must be finite"),
        (&["'", "“", "”"], "; JSON takes only straight double quotes"),
    ];
    causes
        .into_iter()
        .find(|(patterns, _)| patterns.iter().any(|pattern| line.contains(pattern)))
        .map_or("", |(_, hint)| hint)
}

/// Cuts the middle out of a message that is too long. The end is kept because it gives the line number.
fn shortened(message: String) -> String {
    if message.len() <= MAX_MESSAGE {
        return message;
    }
    let head = message.floor_char_boundary(MAX_MESSAGE / 2);
    let tail = message.floor_char_boundary(message.len() - MAX_MESSAGE / 2);
    format!("{}…{}", &message[..head], &message[tail..])
}
