//! What the name of a column says of its coordinate.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    Min,
    Max,
    /// As in `x0` and `x1`, or `x1` and `x2`: the lower number is the minimum.
    Numbered(u8),
    /// `top` is the minimum on a screen and the maximum on a map, so the boxes must tell. It holds which of the
    /// two sides this is.
    Either(u8),
}

impl End {
    /// Whether it is the minimum of an axis whose maximum is `high`.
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

/// Words that name an axis and an end at once, and whether the first of each pair is always the minimum.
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

/// Columns that only tell the rows apart.
const LABELS: [&str; 6] = ["unnamed", "index", "id", "name", "label", "class"];

pub struct Name {
    /// In lower case.
    pub words: Vec<String>,
    /// Its place in [`AXES`], or after those in [`SIDES`].
    pub axis: Option<usize>,
    pub end: Option<End>,
    /// The words that tell neither, such as a prefix or a unit.
    pub rest: Vec<String>,
}

impl Name {
    pub fn new(text: &str) -> Self {
        let words = words(text);
        let mut axes = Vec::new();
        let mut ends = Vec::new();
        let mut sides = Vec::new();
        let mut rest = Vec::new();
        for word in &words {
            if let Some((axis, end)) = joined(word) {
                axes.push(axis);
                ends.push(end);
            } else if let Some(axis) = axis(word) {
                axes.push(axis);
            } else if let Some(end) = end(word) {
                ends.push(end);
            } else {
                sides.extend(side(word));
                rest.push(word.clone());
            }
        }
        // In `top_left_x`, the sides name a corner, and the axis picks one of them.
        if let [axis @ (0 | 1)] = axes[..] {
            sides.retain(|side| matches!((axis, side.0 - AXES.len()), (0, 0 | 1) | (1, 2 | 3)));
        }
        if let ([(axis, end)], []) = (&sides[..], &ends[..]) {
            rest.retain(|word| side(word).is_none());
            return Self { axis: axes.first().copied().or(Some(*axis)), end: Some(*end), words, rest };
        }
        // A number beside `min` is no second end.
        if ends.len() > 1 {
            ends.retain(|end| !matches!(end, End::Numbered(_)));
            rest.extend(words.iter().filter(|word| word.starts_with(char::is_numeric)).cloned());
        }
        Self { axis: only(&axes), end: only(&ends), words, rest }
    }

    /// Whether it is `min_x` or the like, and nothing more.
    pub fn is_plain(&self) -> bool {
        self.axis.is_some_and(|axis| axis < 3)
            && matches!(self.end, Some(End::Min | End::Max))
            && self.rest.is_empty()
    }

    /// Whether it names an axis that can be a third beside two others, with at most a unit such as `m` beside that.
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

    /// Its axis, also from two letters such as `ax` or `xb`.
    pub fn loose_axis(&self) -> Option<usize> {
        let short = self.words.iter().filter(|word| word.len() == 2);
        let letters: Vec<usize> =
            short.flat_map(|word| word.chars()).filter_map(|letter| "xyz".find(letter)).collect();
        self.axis.or(only(&letters))
    }
}

fn only<T: Copy>(items: &[T]) -> Option<T> {
    items.first().copied().filter(|_| items.len() == 1)
}

/// Parts a name at marks, at capitals and round digits.
fn words(text: &str) -> Vec<String> {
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

fn axis(word: &str) -> Option<usize> {
    AXES.iter().position(|names| names.contains(&word))
}

fn end(word: &str) -> Option<End> {
    (MINIMA.contains(&word).then_some(End::Min))
        .or(MAXIMA.contains(&word).then_some(End::Max))
        .or(word.parse().ok().map(End::Numbered))
}

/// Of a word such as `xmin` or `maxlat`.
fn joined(word: &str) -> Option<(usize, End)> {
    let halves = (1..word.len().min(16)).filter_map(|place| word.split_at_checked(place));
    halves.flat_map(|(a, b)| [(a, b), (b, a)]).find_map(|(a, b)| axis(a).zip(end(b)))
}

fn side(word: &str) -> Option<(usize, End)> {
    SIDES.iter().enumerate().find_map(|(place, (names, is_ordered))| {
        let side = names.iter().position(|name| *name == word)?;
        let end = if *is_ordered { [End::Min, End::Max][side] } else { End::Either(side as u8) };
        Some((AXES.len() + place, end))
    })
}
