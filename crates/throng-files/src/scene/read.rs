//! From text to a description.

use std::borrow::Cow;

use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{
    AnyDescription, MAX_ITEMS, VERSION, case, d2, d3,
    values::{some_whole, whole},
};

/// An error quotes what is wrong, which could be most of the file.
const MAX_MESSAGE: usize = 600;

/// Why a text is no scene that this release can read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// The message names the key and the line.
    Malformed(String),
    /// It is of this version.
    Version(u64),
    /// It has more than [`MAX_ITEMS`] of these.
    TooMany(&'static str),
}

/// Read first, so that a newer file is refused for its version and not for its new keys.
#[derive(Deserialize)]
#[serde(expecting = "a scene: an object with a version, dimensions and bodies")]
struct Header {
    #[serde(deserialize_with = "whole")]
    version: u64,
    #[serde(default, deserialize_with = "some_whole")]
    dimensions: Option<u64>,
}

/// The lengths of the lists, which take no memory.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Census {
    bodies: Vec<IgnoredAny>,
    particles: Vec<IgnoredAny>,
    attractors: Vec<IgnoredAny>,
}

/// Reads a scene of either dimension and any version, as one of the newest version.
pub fn read(text: &str) -> Result<AnyDescription, Unreadable> {
    let written = text.trim_start_matches('\u{FEFF}');
    let source = Source { written, folded: case::folded(written) };
    let Header { version, dimensions } = source.parse()?;
    if !(1..=VERSION).contains(&version) {
        return Err(Unreadable::Version(version));
    }
    if text.len() > MAX_ITEMS {
        let Census { bodies, particles, attractors } = source.parse()?;
        let colliders = source.folded.matches("\"shape\"").count();
        check_counts([bodies.len(), colliders, particles.len(), attractors.len()])?;
    }
    match dimensions {
        Some(2) => source.parse().map(d2::migrated).map(AnyDescription::D2),
        Some(3) => source.parse().map(d3::migrated).map(AnyDescription::D3),
        _ => Err(Unreadable::Malformed("`dimensions` must be 2 or 3".into())),
    }
}

/// Whether a file may have so many bodies, colliders, particles and attractors.
pub fn check_counts(counts: [usize; 4]) -> Result<(), Unreadable> {
    let mut lists = counts.into_iter().zip(["bodies", "colliders", "particles", "attractors"]);
    lists.find(|list| list.0 > MAX_ITEMS).map_or(Ok(()), |(_, what)| Err(Unreadable::TooMany(what)))
}

struct Source<'a> {
    written: &'a str,
    folded: Cow<'a, str>,
}

impl Source<'_> {
    fn parse<T: DeserializeOwned>(&self) -> Result<T, Unreadable> {
        serde_json::from_str(&self.folded).map_err(|error| {
            // Keeping track of the path slows reading, so it is done only to tell of an error.
            let again =
                serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&self.folded));
            let message = match again.map(drop::<T>) {
                Err(placed) if placed.path().iter().len() > 0 => placed.to_string(),
                _ => error.to_string(),
            };
            let line = self.written.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
            let hint = if error.is_syntax() { syntax_hint(line) } else { "" };
            Unreadable::Malformed(shortened(case::respelled(&message, line) + hint))
        })
    }
}

/// What people write that JSON does not have, and for which serde says only that it expected a value. No key or
/// name of a scene holds any of these.
fn syntax_hint(line: &str) -> &'static str {
    let causes: [(&[&str], &str); 4] = [
        (&["//", "/*", "#"], "; JSON has no comments"),
        (&["```"], "; remove the Markdown fence"),
        (&["NaN", "nan", "Infinity", "inf"], "; every number must be finite"),
        (&["'", "“", "”"], "; JSON takes only straight double quotes"),
    ];
    causes
        .into_iter()
        .find(|(signs, _)| signs.iter().any(|sign| line.contains(sign)))
        .map_or("", |(_, hint)| hint)
}

/// Without its middle, if it is too long. The end has the line.
fn shortened(message: String) -> String {
    if message.len() <= MAX_MESSAGE {
        return message;
    }
    let [head, tail] =
        [MAX_MESSAGE / 2, message.len() - MAX_MESSAGE / 2].map(|place| message.floor_char_boundary(place));
    format!("{}…{}", &message[..head], &message[tail..])
}
