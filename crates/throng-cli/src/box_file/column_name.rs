//! Parses the name of a column into the axis and the bound that it stands for.

/// Which end of a box, along one axis, a column holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bound {
    Min,
    Max,
    /// A numbered end, as in `x0` and `x1`, or `x1` and `x2`. The lower number is the minimum.
    Numbered(u8),
    /// An end that may be either: `top` is the minimum on a screen and the maximum on a map, so only the
    /// boxes can tell. The number is the word's index within its pair in [`SIDES`].
    Either(u8),
}

impl Bound {
    /// Whether this can be the minimum of an axis whose maximum is `high`.
    pub fn pairs_with(self, high: Self) -> bool {
        match (self, high) {
            (Self::Min, Self::Max) => true,
            (Self::Numbered(a), Self::Numbered(b)) | (Self::Either(a), Self::Either(b)) => a < b,
            _ => false,
        }
    }
}

/// The words for each axis. The first three are x, y and z.
const AXES: [&[&str]; 6] = [
    &["x"],
    &["y"],
    &["z"],
    &["lon", "long", "lng", "longitude", "easting"],
    &["lat", "latitude", "northing"],
    &["alt", "altitude", "elev", "elevation"],
];

const MINIMA: [&str; 10] = ["min", "mins", "minimum", "lo", "low", "lower", "start", "begin", "from", "ll"];
const MAXIMA: [&str; 10] = ["max", "maxs", "maximum", "hi", "high", "upper", "end", "stop", "to", "ur"];

/// Pairs of words that each name both an axis and a bound, and whether the first word is always the minimum.
const SIDES: [([&str; 2], bool); 6] = [
    (["left", "right"], true),
    (["west", "east"], true),
    (["south", "north"], true),
    (["bottom", "top"], false),
    (["near", "far"], false),
    (["back", "front"], false),
];

const SIZES: [&str; 13] = [
    "width", "height", "depth", "length", "size", "half", "extent", "radius", "center", "centre", "mid",
    "delta", "scale",
];

/// Words for columns that only identify the rows.
const LABELS: [&str; 6] = ["unnamed", "index", "id", "name", "label", "class"];

pub struct ColumnName {
    /// All words of the name, in lower case.
    pub words: Vec<String>,
    /// The index of the axis in [`AXES`], or `AXES.len()` plus its index in [`SIDES`].
    pub axis: Option<usize>,
    pub bound: Option<Bound>,
    /// The words that name neither an axis nor a bound, such as a prefix or a unit.
    pub rest: Vec<String>,
}

impl ColumnName {
    pub fn new(text: &str) -> Self {
        let words = split_words(text);
        let mut axes = Vec::new();
        let mut bounds = Vec::new();
        let mut sides = Vec::new();
        let mut rest = Vec::new();
        for word in &words {
            if let Some((axis, bound)) = parse_joined(word) {
                axes.push(axis);
                bounds.push(bound);
            } else if let Some(axis) = parse_axis(word) {
                axes.push(axis);
            } else if let Some(bound) = parse_bound(word) {
                bounds.push(bound);
            } else {
                sides.extend(parse_side(word));
                rest.push(word.clone());
            }
        }
        // In `top_left_x`, the sides name a corner, and the axis picks one of them.
        if let [axis @ (0 | 1)] = axes[..] {
            sides.retain(|side| matches!((axis, side.0 - AXES.len()), (0, 0 | 1) | (1, 2 | 3)));
        }
        if let ([(axis, bound)], []) = (&sides[..], &bounds[..]) {
            rest.retain(|word| parse_side(word).is_none());
            return Self { axis: axes.first().copied().or(Some(*axis)), bound: Some(*bound), words, rest };
        }
        // A number beside a word such as `min` is part of the name, and not a second bound.
        if bounds.len() > 1 {
            bounds.retain(|bound| !matches!(bound, Bound::Numbered(_)));
            rest.extend(words.iter().filter(|word| word.starts_with(char::is_numeric)).cloned());
        }
        Self { axis: single(&axes), bound: single(&bounds), words, rest }
    }

    /// Whether the name is only x, y or z with a minimum or a maximum, as `min_x` is.
    pub fn is_plain(&self) -> bool {
        self.axis.is_some_and(|axis| axis < 3)
            && matches!(self.bound, Some(Bound::Min | Bound::Max))
            && self.rest.is_empty()
    }

    /// Whether the name can be that of a third axis, such as `z`, `top` or `depth`. Its only other words may
    /// be short ones, such as the unit `m`.
    pub fn is_vertical(&self) -> bool {
        let is_direction = |word: &String| ["depth", "height"].contains(&word.as_str());
        let is_third =
            |axis: usize| axis.checked_sub(AXES.len()).map_or(axis % 3 == 2, |side| !SIDES[side].1);
        self.axis.map_or(self.rest.iter().any(is_direction), is_third)
            && self.rest.iter().all(|word| is_direction(word) || word.len() <= 2)
    }

    pub fn is_label(&self) -> bool {
        self.words.is_empty() || self.words.iter().any(|word| LABELS.contains(&word.as_str()))
    }

    pub fn is_size(&self) -> bool {
        self.words.iter().any(|word| SIZES.iter().any(|size| word.contains(size)))
    }

    /// Returns the name's axis, or else guesses it from a word of two letters such as `ax` or `xb`.
    pub fn guessed_axis(&self) -> Option<usize> {
        let short = self.words.iter().filter(|word| word.len() == 2);
        let letters: Vec<usize> =
            short.flat_map(|word| word.chars()).filter_map(|letter| "xyz".find(letter)).collect();
        self.axis.or(single(&letters))
    }
}

fn single<T: Copy>(items: &[T]) -> Option<T> {
    items.first().copied().filter(|_| items.len() == 1)
}

/// Splits a name into lower-case words: at punctuation, at a capital after a small letter, and around digits.
fn split_words(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let is_one_word = |a: &char, b: &char| {
        a.is_alphanumeric()
            && b.is_alphanumeric()
            && a.is_numeric() == b.is_numeric()
            && !(a.is_lowercase() && b.is_uppercase())
    };
    let words = letters.chunk_by(is_one_word).filter(|word| word[0].is_alphanumeric());
    words.map(|word| String::from_iter(word).to_lowercase()).collect()
}

fn parse_axis(word: &str) -> Option<usize> {
    AXES.iter().position(|names| names.contains(&word))
}

fn parse_bound(word: &str) -> Option<Bound> {
    (MINIMA.contains(&word).then_some(Bound::Min))
        .or(MAXIMA.contains(&word).then_some(Bound::Max))
        .or(word.parse().ok().map(Bound::Numbered))
}

/// Parses a word that joins an axis and a bound, such as `xmin` or `maxlat`.
fn parse_joined(word: &str) -> Option<(usize, Bound)> {
    let halves = (1..word.len().min(16)).filter_map(|index| word.split_at_checked(index));
    halves.flat_map(|(a, b)| [(a, b), (b, a)]).find_map(|(a, b)| parse_axis(a).zip(parse_bound(b)))
}

fn parse_side(word: &str) -> Option<(usize, Bound)> {
    SIDES.iter().enumerate().find_map(|(index, (names, is_ordered))| {
        let side = names.iter().position(|name| *name == word)?;
        let bound = if *is_ordered { [Bound::Min, Bound::Max][side] } else { Bound::Either(side as u8) };
        Some((AXES.len() + index, bound))
    })
}
