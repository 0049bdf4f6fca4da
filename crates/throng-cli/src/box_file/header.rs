//! What a box file's header says of its columns.

use anyhow::{Result, ensure};

const SIZES: [&str; 7] = ["width", "height", "depth", "length", "size", "half", "extent"];

/// The first two of a set of sizes, by their short names.
const SHORT_SIZES: [[&str; 2]; 6] =
    [["w", "h"], ["l", "w"], ["hx", "hy"], ["dx", "dy"], ["rx", "ry"], ["sx", "sy"]];

const SIDES: [&str; 8] = ["min", "max", "left", "right", "bottom", "top", "near", "far"];

/// Where a header such as `id,x_min,x_max,y_min,y_max` has each coordinate.
pub struct Columns {
    cells: Layout,
    /// The same without the header's empty cells, for tabs that only line the columns up.
    packed: Layout,
}

impl Columns {
    pub fn named(header: &[&str]) -> Option<Self> {
        let names: Vec<&str> = header.iter().copied().filter(|name| !name.is_empty()).collect();
        Some(Self { cells: Layout::named(header)?, packed: Layout::named(&names)? })
    }

    /// Leaves a row's coordinates, in a box's order. `tabs` is how many the row was split at, if it was.
    pub fn pick(&self, fields: &mut Vec<&str>, tabs: Option<usize>) -> Result<()> {
        let Self { cells, packed } = self;
        let is_filled = |field: &&str| !field.is_empty();
        let fits_only_packed = || -> bool {
            !cells.places.iter().all(|&place| fields.get(place).is_some_and(is_filled))
                && fields.iter().copied().filter(is_filled).count() == packed.width
        };
        if tabs
            .is_some_and(|tabs| fields.len() > cells.width || (tabs + 1 != cells.width && fits_only_packed()))
        {
            fields.retain(is_filled);
            return packed.pick(fields);
        }
        cells.pick(fields)
    }
}

struct Layout {
    /// In a box's order.
    places: Vec<usize>,
    width: usize,
}

impl Layout {
    fn named(header: &[&str]) -> Option<Self> {
        let letters = |name: &&str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
        let names: Vec<String> = header.iter().map(letters).collect();
        let place = |end: &str, axis: &str| -> Option<usize> {
            let spellings: [String; 2] = [format!("{end}{axis}"), format!("{axis}{end}")];
            let mut places = (0..names.len()).filter(|&place| spellings.contains(&names[place]));
            places.next().filter(|_| places.next().is_none())
        };
        let has_z: bool = place("min", "z").or(place("max", "z")).is_some();
        let axes: &[&str] = &["x", "y", "z"][..2 + usize::from(has_z)];
        let places = ["min", "max"].into_iter().flat_map(|end| axes.iter().map(move |axis| place(end, axis)));
        Some(Self { places: places.collect::<Option<Vec<usize>>>()?, width: header.len() })
    }

    fn pick(&self, fields: &mut Vec<&str>) -> Result<()> {
        let (count, width): (usize, usize) = (fields.len(), self.width);
        let is_whole: bool = count <= width && self.places.iter().all(|&place| place < count);
        ensure!(is_whole, "the header has {width} columns, but this line has {count}");
        self.places.iter().for_each(|&place| fields.push(fields[place]));
        fields.drain(..count);
        Ok(())
    }
}

/// For a header whose names do not tell each coordinate. Columns in another order would often still make
/// valid boxes, and wrong ones. Words with only spaces between them may be a title instead.
pub fn check_order(names: &[&str], is_spaced: bool) -> Result<()> {
    let names: Vec<String> = names.iter().map(|name| name.to_lowercase()).collect();
    if !matches!(names.len(), 4 | 6) || (is_spaced && !names.iter().all(|name| may_name_a_coordinate(name))) {
        return Ok(());
    }
    let (lowest, highest): (&[String], &[String]) = names.split_at(names.len() / 2);
    let has = |names: &[String], word: &str| names.iter().any(|name| name.contains(word));
    let is_x = |name: &String| ["max", "box", "extent"].iter().fold(name.clone(), without).contains('x');
    let is_swapped: bool = (has(lowest, "max") && has(highest, "min"))
        || (is_x(&names[0]) && is_x(&names[1]))
        || has(lowest, "right");
    let is_sized: bool = SIZES.iter().any(|word| has(highest, word) != has(lowest, word))
        || SHORT_SIZES.iter().any(|pair| highest[..2] == *pair);
    ensure!(
        !is_swapped && !is_sized,
        "the columns must be the minimum corner, then the maximum, as in min_x,min_y,max_x,max_y"
    );
    Ok(())
}

fn without(name: String, word: &&str) -> String {
    name.replace(word, "")
}

fn may_name_a_coordinate(name: &str) -> bool {
    let letters: &str = name.trim_matches(|letter: char| !letter.is_alphabetic());
    let axes: [char; 3] = ['x', 'y', 'z'];
    (1..=2).contains(&letters.len())
        || letters.starts_with(axes)
        || letters.ends_with(axes)
        || SIZES.iter().chain(&SIDES).any(|word| letters.contains(word))
}
