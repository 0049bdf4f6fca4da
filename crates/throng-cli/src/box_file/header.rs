//! Which columns a box file's header gives to the coordinates.

use anyhow::{Result, bail, ensure};

use super::names::{End, Name};

/// The first two of a set of sizes, by their short names.
const SHORT_SIZES: [[&str; 2]; 8] = [
    ["w", "h"],
    ["h", "w"],
    ["l", "w"],
    ["hx", "hy"],
    ["dx", "dy"],
    ["rx", "ry"],
    ["sx", "sy"],
    ["vx", "vy"],
];

/// How sure a header is of its coordinates, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Its words are unknown, so they may mean another order.
    Unknown,
    /// It fits a corner and then a corner, or has only placeholders such as `a,b,c,d`.
    ByPlace,
    /// It names each coordinate.
    ByName,
}

#[derive(Clone)]
pub struct Header {
    /// The column of each coordinate, in a box's order.
    pub places: Vec<usize>,
    pub width: usize,
    pub certainty: Certainty,
    /// The axes on which either column may be the minimum.
    pub reversible: Vec<usize>,
    /// The columns that have no name.
    pub blanks: Vec<usize>,
    /// Whether its words could as well be a sentence.
    pub may_be_prose: bool,
}

impl Header {
    /// One such as `id,x_min,x_max,y_min,y_max` or `west,east,south,north`.
    pub fn by_name(cells: &[&str]) -> Option<Self> {
        let names: Vec<Name> = cells.iter().map(|cell| Name::new(cell)).collect();
        let mut sets: Vec<&[String]> =
            names.iter().filter(|name| name.end.is_some()).map(|name| &name.rest[..]).collect();
        sets.sort_unstable();
        sets.dedup();
        let among = |is_member: &dyn Fn(&Name) -> bool| axes(&names, is_member);
        // Names that share a prefix or a unit belong together. Of several boxes in a row, only a bare one is plain.
        let mut axes =
            among(&Name::is_plain).or_else(|| among(&|name| name.rest.is_empty())).or_else(|| {
                let mut found = sets.iter().filter_map(|&set| among(&|name| name.rest == set));
                found.next().filter(|_| found.next().is_none())
            })?;
        axes.extend(third_axis(&names, &axes));
        let is_reversible = |&axis: &usize| matches!(names[axes[axis][0]].end, Some(End::Either(_)));
        Some(Self {
            reversible: (0..axes.len()).filter(is_reversible).collect(),
            ..Self::new(
                cells,
                [0, 1].iter().flat_map(|&end| axes.iter().map(move |axis| axis[end])).collect(),
                Certainty::ByName,
            )
        })
    }

    /// One with four or six columns, beside those of labels. Columns in another order would often still make
    /// valid boxes, and wrong ones, so names that show one are an error. If it `may_be_prose`, it is a header
    /// only if each word may name a coordinate.
    pub fn by_place(cells: &[&str], may_be_prose: bool) -> Result<Option<Self>> {
        let all: Vec<Name> = cells.iter().map(|cell| Name::new(cell)).collect();
        let places: Vec<usize> = (0..all.len()).filter(|&place| !all[place].is_label()).collect();
        let names: Vec<&Name> = places.iter().map(|&place| &all[place]).collect();
        if !matches!(names.len(), 4 | 6) {
            // An id and three coordinates, such as `id,x,y,r`, would pass for a box.
            let has_axes = names.iter().filter(|name| name.axis.is_some()).count() >= 2;
            ensure!(!(has_axes && matches!(all.len(), 4 | 6) && !may_be_prose), WRONG_ORDER);
            return Ok(None);
        }
        let is_coordinate = |name: &&Name| {
            name.axis.is_some() || name.end.is_some() || name.is_size() || name.words.concat().len() <= 2
        };
        if may_be_prose && !names.iter().all(is_coordinate) {
            // A header capitalises all of its names or none.
            let is_sentence = cells[0].starts_with(char::is_uppercase)
                && cells.iter().any(|cell| cell.starts_with(char::is_lowercase));
            return Ok(
                (!is_sentence).then(|| Self { may_be_prose, ..Self::new(cells, places, Certainty::Unknown) })
            );
        }
        if are_placeholders(&names) {
            return Ok(Some(Self::new(cells, places, Certainty::ByPlace)));
        }
        check_order(&names)?;
        let is_sure = names.iter().all(|name| name.loose_axis().is_some())
            || names.iter().all(|name| matches!(name.end, Some(End::Min | End::Max)));
        Ok(Some(Self::new(cells, places, if is_sure { Certainty::ByPlace } else { Certainty::Unknown })))
    }

    fn new(cells: &[&str], places: Vec<usize>, certainty: Certainty) -> Self {
        let blanks = (0..cells.len()).filter(|&place| cells[place].is_empty()).collect();
        Self { places, width: cells.len(), certainty, reversible: Vec::new(), blanks, may_be_prose: false }
    }

    /// The same with only the columns that `keeps` holds for, which include the coordinates.
    fn narrowed(&self, keeps: impl Fn(&usize) -> bool) -> Self {
        let kept_before = |place: usize| (0..place).filter(&keeps).count();
        Self {
            places: self.places.iter().map(|&place| kept_before(place)).collect(),
            width: kept_before(self.width),
            blanks: Vec::new(),
            ..self.clone()
        }
    }

    /// For a comment, whose other words need not be columns.
    pub fn without_other_columns(&self) -> Self {
        self.narrowed(|place| self.places.contains(place))
    }

    /// Leaves a row's coordinates, in a box's order. `tabs` is how many the row was split at, if it was.
    pub fn pick(&self, fields: &mut Vec<&str>, tabs: Option<usize>) -> Result<()> {
        let is_filled = |field: &&str| !field.is_empty();
        let fits_only_packed = || -> bool {
            !self.places.iter().all(|&place| fields.get(place).is_some_and(is_filled))
                && fields.iter().copied().filter(is_filled).count() == self.width - self.blanks.len()
        };
        // Such tabs only line the columns up.
        if tabs
            .is_some_and(|tabs| fields.len() > self.width || (tabs + 1 != self.width && fits_only_packed()))
        {
            fields.retain(is_filled);
            return self.narrowed(|place| !self.blanks.contains(place)).pick(fields, None);
        }
        let count = fields.len();
        if count > self.width || self.places.iter().any(|&place| place >= count) {
            let has_names = count > self.width && self.width > self.places.len();
            let hint = if has_names {
                "; a name with a separator in it needs quotes, with no blank before them"
            } else {
                ""
            };
            bail!("the header has {} columns, but this line has {count}{hint}", self.width);
        }
        self.places.iter().for_each(|&place| fields.push(fields[place]));
        fields.drain(..count);
        Ok(())
    }
}

/// The columns of each axis's minimum and maximum, if the members are just those of two or three axes.
fn axes(names: &[Name], is_member: &dyn Fn(&Name) -> bool) -> Option<Vec<[usize; 2]>> {
    let members = names.iter().enumerate().filter(|(_, name)| is_member(name));
    let mut columns: Vec<(usize, End, usize)> =
        members.filter_map(|(place, name)| Some((name.axis?, name.end?, place))).collect();
    columns.sort_unstable();
    let ends = |columns: &[(usize, End, usize)]| match *columns {
        [(_, low, min), (_, high, max)] => low.pairs_with(high).then_some([min, max]),
        _ => None,
    };
    let axes: Vec<[usize; 2]> = columns.chunk_by(|a, b| a.0 == b.0).map(ends).collect::<Option<_>>()?;
    matches!(axes.len(), 2 | 3).then_some(axes)
}

/// The columns of an axis that is named otherwise than the two `found`, as `min_depth` is beside `min_lon`. Its
/// words must say that it is one, or else its minimum must stand among theirs: `min_price` is no coordinate.
fn third_axis(names: &[Name], found: &[[usize; 2]]) -> Option<[usize; 2]> {
    let taken = found.as_flattened();
    let others =
        || names.iter().enumerate().filter(|(place, name)| name.end.is_some() && !taken.contains(place));
    // Another horizontal axis belongs to another box.
    if found.len() != 2 || others().any(|(_, name)| name.axis.is_some() && !name.is_vertical()) {
        return None;
    }
    let span = *taken.iter().min()?..*taken.iter().max()?;
    let mut thirds =
        others().flat_map(|low| others().map(move |high| (low, high))).filter(|((min, low), (_, high))| {
            (low.axis, &low.rest) == (high.axis, &high.rest)
                && low.end.zip(high.end).is_some_and(|(low, high)| low.pairs_with(high))
                && (low.is_vertical() || (low.end == Some(End::Min) && span.contains(min)))
        });
    thirds.next().filter(|_| thirds.next().is_none()).map(|((min, _), (max, _))| [min, max])
}

const WRONG_ORDER: &str = "the columns must be the minimum corner, then the maximum, or have names that tell, \
                           as in min_x,min_y,max_x,max_y";

fn check_order(names: &[&Name]) -> Result<()> {
    let (lowest, highest) = names.split_at(names.len() / 2);
    let has = |names: &[&Name], end: End| names.iter().any(|name| name.end == Some(end));
    let is_swapped = has(lowest, End::Max) || has(highest, End::Min);
    let has_other_axes = lowest.iter().zip(highest).any(|(low, high)| low.loose_axis() != high.loose_axis());
    let sizes = names.iter().filter(|name| name.is_size()).count();
    // A word that all share, as in `extent_a`, is a prefix.
    let is_sized = (sizes > 0 && !names.iter().all(|name| name.words[0] == names[0].words[0]))
        || SHORT_SIZES.iter().any(|pair| highest[..2].iter().map(|name| name.words.concat()).eq(*pair));
    ensure!(!is_swapped && !has_other_axes && !is_sized, WRONG_ORDER);
    Ok(())
}

/// Whether they only count, as `a,b,c,d` and `V1,V2,V3,V4` do.
fn are_placeholders(names: &[&Name]) -> bool {
    let texts: Vec<Vec<u8>> = names.iter().map(|name| name.words.concat().into_bytes()).collect();
    texts.windows(2).all(|pair| {
        let [a, b] = [&pair[0], &pair[1]].map(|text| text.split_last());
        a.zip(b).is_some_and(|(a, b)| a.1 == b.1 && a.0.checked_add(1) == Some(*b.0))
    })
}
