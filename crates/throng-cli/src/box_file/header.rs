//! Works out from a box file's header which columns hold the coordinates.

use anyhow::{Result, bail, ensure};

use super::column_name::{Bound, ColumnName};

/// Short names for the first two of a set of sizes. A header with these, such as `x,y,w,h`, gives a corner
/// and a size rather than two corners.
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

/// How certain it is that a header's columns were matched to the right coordinates, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// The names are not recognised, so the columns may be in another order.
    Unknown,
    /// The names fit a minimum corner followed by a maximum corner, or are only placeholders such as
    /// `a,b,c,d`.
    ByPosition,
    /// Each coordinate is identified by its name.
    ByName,
}

/// The layout of a box file's columns.
#[derive(Clone)]
pub struct Header {
    /// The column of each coordinate: those of the minimum corner, and then those of the maximum.
    pub columns: Vec<usize>,
    /// The number of columns, including those that hold no coordinate.
    pub width: usize,
    pub certainty: Certainty,
    /// The axes on which either column may be the minimum, as with `top` and `bottom`.
    pub reversible_axes: Vec<usize>,
    /// The columns that have no name.
    pub unnamed_columns: Vec<usize>,
    /// Whether the header's words could equally be a sentence, such as a title.
    pub may_be_prose: bool,
}

impl Header {
    /// Recognises a header that names each coordinate, such as `id,x_min,x_max,y_min,y_max` or
    /// `west,east,south,north`.
    pub fn by_name(cells: &[&str]) -> Option<Self> {
        let names: Vec<ColumnName> = cells.iter().map(|cell| ColumnName::new(cell)).collect();
        let mut sets: Vec<&[String]> =
            names.iter().filter(|name| name.bound.is_some()).map(|name| &name.rest[..]).collect();
        sets.sort_unstable();
        sets.dedup();
        let axes_among = |is_member: &dyn Fn(&ColumnName) -> bool| axis_columns(&names, is_member);
        // A row may hold several boxes. Prefer the one with plain names such as `min_x`, then one whose names
        // have no other words, and last the only one whose names share a prefix or a unit.
        let mut axes = axes_among(&ColumnName::is_plain)
            .or_else(|| axes_among(&|name| name.rest.is_empty()))
            .or_else(|| {
                let mut found = sets.iter().filter_map(|&set| axes_among(&|name| name.rest == set));
                found.next().filter(|_| found.next().is_none())
            })?;
        axes.extend(third_axis(&names, &axes));
        let is_reversible = |&axis: &usize| matches!(names[axes[axis][0]].bound, Some(Bound::Either(_)));
        Some(Self {
            reversible_axes: (0..axes.len()).filter(is_reversible).collect(),
            ..Self::new(
                cells,
                [0, 1].iter().flat_map(|&corner| axes.iter().map(move |axis| axis[corner])).collect(),
                Certainty::ByName,
            )
        })
    }

    /// Recognises a header that has four or six columns besides any labels, and takes them as the minimum
    /// corner followed by the maximum.
    ///
    /// Columns in another order would often still make valid boxes, but wrong ones, so names that show
    /// another order are an error. If the line `may_be_prose` and has a word that cannot name a coordinate,
    /// it is at best a header of unknown certainty.
    pub fn by_position(cells: &[&str], may_be_prose: bool) -> Result<Option<Self>> {
        let all: Vec<ColumnName> = cells.iter().map(|cell| ColumnName::new(cell)).collect();
        let columns: Vec<usize> = (0..all.len()).filter(|&column| !all[column].is_label()).collect();
        let names: Vec<&ColumnName> = columns.iter().map(|&column| &all[column]).collect();
        if !matches!(names.len(), 4 | 6) {
            // An id and three coordinates, such as `id,x,y,r`, would pass for a box.
            let has_axes = names.iter().filter(|name| name.axis.is_some()).count() >= 2;
            ensure!(!(has_axes && matches!(all.len(), 4 | 6) && !may_be_prose), WRONG_ORDER);
            return Ok(None);
        }
        let is_coordinate = |name: &&ColumnName| {
            name.axis.is_some() || name.bound.is_some() || name.is_size() || name.words.concat().len() <= 2
        };
        if may_be_prose && !names.iter().all(is_coordinate) {
            // A header capitalises all of its names or none, whereas a sentence capitalises the first word.
            let is_sentence = cells[0].starts_with(char::is_uppercase)
                && cells.iter().any(|cell| cell.starts_with(char::is_lowercase));
            return Ok((!is_sentence)
                .then(|| Self { may_be_prose, ..Self::new(cells, columns, Certainty::Unknown) }));
        }
        if are_placeholders(&names) {
            return Ok(Some(Self::new(cells, columns, Certainty::ByPosition)));
        }
        check_order(&names)?;
        let is_certain = names.iter().all(|name| name.guessed_axis().is_some())
            || names.iter().all(|name| matches!(name.bound, Some(Bound::Min | Bound::Max)));
        Ok(Some(Self::new(
            cells,
            columns,
            if is_certain { Certainty::ByPosition } else { Certainty::Unknown },
        )))
    }

    fn new(cells: &[&str], columns: Vec<usize>, certainty: Certainty) -> Self {
        let unnamed_columns = (0..cells.len()).filter(|&column| cells[column].is_empty()).collect();
        Self {
            columns,
            width: cells.len(),
            certainty,
            reversible_axes: Vec::new(),
            unnamed_columns,
            may_be_prose: false,
        }
    }

    /// Returns this header with only the columns for which `keeps` is true. They must include the
    /// coordinates.
    fn with_columns(&self, keeps: impl Fn(&usize) -> bool) -> Self {
        let kept_before = |column: usize| (0..column).filter(&keeps).count();
        Self {
            columns: self.columns.iter().map(|&column| kept_before(column)).collect(),
            width: kept_before(self.width),
            unnamed_columns: Vec::new(),
            ..self.clone()
        }
    }

    /// Returns this header with only its coordinates. A header in a comment may have other words that are not
    /// columns.
    pub fn without_other_columns(&self) -> Self {
        self.with_columns(|column| self.columns.contains(column))
    }

    /// Reduces a row's `fields` to its coordinates, minimum corner first. `tabs` is the number of tabs in the
    /// row, if it was split at tabs.
    pub fn select_coordinates(&self, fields: &mut Vec<&str>, tabs: Option<usize>) -> Result<()> {
        let is_filled = |field: &&str| !field.is_empty();
        let fits_without_empty_fields = || {
            !self.columns.iter().all(|&column| fields.get(column).is_some_and(is_filled))
                && fields.iter().copied().filter(is_filled).count() == self.width - self.unnamed_columns.len()
        };
        // If the row fits the header only without its empty fields, the extra tabs are there for alignment.
        if tabs.is_some_and(|tabs| {
            fields.len() > self.width || (tabs + 1 != self.width && fits_without_empty_fields())
        }) {
            fields.retain(is_filled);
            return self
                .with_columns(|column| !self.unnamed_columns.contains(column))
                .select_coordinates(fields, None);
        }
        let count = fields.len();
        if count > self.width || self.columns.iter().any(|&column| column >= count) {
            let has_names = count > self.width && self.width > self.columns.len();
            let hint = if has_names {
                "; a name with a separator in it needs quotes, with no blank before them"
            } else {
                ""
            };
            bail!("the header has {} columns, but this line has {count}{hint}", self.width);
        }
        self.columns.iter().for_each(|&column| fields.push(fields[column]));
        fields.drain(..count);
        Ok(())
    }
}

/// Returns the minimum's and the maximum's column for each axis, using only the names for which `is_member`
/// is true. Returns `None` unless those names make exactly two or three complete axes.
fn axis_columns(names: &[ColumnName], is_member: &dyn Fn(&ColumnName) -> bool) -> Option<Vec<[usize; 2]>> {
    let members = names.iter().enumerate().filter(|(_, name)| is_member(name));
    let mut bound_columns: Vec<(usize, Bound, usize)> =
        members.filter_map(|(column, name)| Some((name.axis?, name.bound?, column))).collect();
    bound_columns.sort_unstable();
    let bounds = |bound_columns: &[(usize, Bound, usize)]| match *bound_columns {
        [(_, low, min), (_, high, max)] => low.pairs_with(high).then_some([min, max]),
        _ => None,
    };
    let axes: Vec<[usize; 2]> =
        bound_columns.chunk_by(|a, b| a.0 == b.0).map(bounds).collect::<Option<_>>()?;
    matches!(axes.len(), 2 | 3).then_some(axes)
}

/// Finds the columns of a third axis that is named in another style than the two in `found`, such as
/// `min_depth` beside `min_lon`.
///
/// Either its name must be that of a vertical axis, or its minimum's column must lie among the columns of the
/// other two. This keeps a trailing `min_price` from being taken for a coordinate.
fn third_axis(names: &[ColumnName], found: &[[usize; 2]]) -> Option<[usize; 2]> {
    let taken = found.as_flattened();
    let others =
        || names.iter().enumerate().filter(|(column, name)| name.bound.is_some() && !taken.contains(column));
    // A further horizontal axis would belong to a second box in the row, so no third axis can be matched
    // safely.
    if found.len() != 2 || others().any(|(_, name)| name.axis.is_some() && !name.is_vertical()) {
        return None;
    }
    let span = *taken.iter().min()?..*taken.iter().max()?;
    let mut thirds =
        others().flat_map(|low| others().map(move |high| (low, high))).filter(|((min, low), (_, high))| {
            (low.axis, &low.rest) == (high.axis, &high.rest)
                && low.bound.zip(high.bound).is_some_and(|(low, high)| low.pairs_with(high))
                && (low.is_vertical() || (low.bound == Some(Bound::Min) && span.contains(min)))
        });
    thirds.next().filter(|_| thirds.next().is_none()).map(|((min, _), (max, _))| [min, max])
}

const WRONG_ORDER: &str = "the columns must be the minimum corner, then the maximum, or have names that tell, \
                           as in min_x,min_y,max_x,max_y";

/// Fails if the names show anything other than a minimum corner followed by a maximum corner.
fn check_order(names: &[&ColumnName]) -> Result<()> {
    let (lowest, highest) = names.split_at(names.len() / 2);
    let has = |names: &[&ColumnName], bound: Bound| names.iter().any(|name| name.bound == Some(bound));
    let is_swapped = has(lowest, Bound::Max) || has(highest, Bound::Min);
    let has_other_axes =
        lowest.iter().zip(highest).any(|(low, high)| low.guessed_axis() != high.guessed_axis());
    let sizes = names.iter().filter(|name| name.is_size()).count();
    // A first word that all names share, as in `extent_a`, is a prefix and does not mean a size.
    let has_sizes = (sizes > 0 && !names.iter().all(|name| name.words[0] == names[0].words[0]))
        || SHORT_SIZES.iter().any(|pair| highest[..2].iter().map(|name| name.words.concat()).eq(*pair));
    ensure!(!is_swapped && !has_other_axes && !has_sizes, WRONG_ORDER);
    Ok(())
}

/// Whether the names merely number the columns, as `a,b,c,d` and `V1,V2,V3,V4` do.
fn are_placeholders(names: &[&ColumnName]) -> bool {
    let texts: Vec<Vec<u8>> = names.iter().map(|name| name.words.concat().into_bytes()).collect();
    texts.windows(2).all(|pair| {
        let [a, b] = [&pair[0], &pair[1]].map(|text| text.split_last());
        a.zip(b).is_some_and(|(a, b)| a.1 == b.1 && a.0.checked_add(1) == Some(*b.0))
    })
}
