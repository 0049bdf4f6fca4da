//! Terrain as a grid of heights.

use std::{fmt, sync::Arc};

use throng_exec::{ieee, lesser};
use throng_pairs::Aabb;

use super::{Level, Part, Piece, Probe, Visit, hierarchy::Hierarchy, probe::Boxes};
use crate::base::{Error, ShapeFault, StateHasher, check};

/// The most heights of a field. A grid of 8,193 × 8,193 fits.
const MAX_HEIGHTS: usize = 1 << 27;

/// Terrain: a grid of heights along y, which is solid from both sides. Clones share its memory.
///
/// The height in column `i` of row `j` is at `x = i * spacing[0]` and `z = j * spacing[1]`. The cell `[i, j]`
/// reaches from there to the next column and row. Its two triangles are the [facets](Part::Facet) from
/// `2 * (j * (columns - 1) + i)`, and meet on the diagonal from `[i + 1, j]` to `[i, j + 1]`.
#[derive(Clone)]
pub struct HeightField(Arc<(Grid, Hierarchy<3>)>);

#[derive(Clone, PartialEq)]
struct Grid {
    checksum: u64,
    columns: u32,
    spacing: [f32; 2],
    /// Row by row.
    heights: Box<[f32]>,
    /// In order, and without repeats.
    holes: Box<[[u32; 2]]>,
}

impl HeightField {
    /// Creates a field from its `heights`, row by row, with this many `columns` in each row.
    ///
    /// # Errors
    /// If the heights do not fill at least two rows of at least two columns, or are over 2²⁷. If a number is
    /// not finite or is beyond ±1e9, or the spacing is not above zero.
    pub fn new(
        columns: usize,
        heights: impl IntoIterator<Item = f32>,
        spacing: impl Into<[f32; 2]>,
    ) -> Result<Self, Error> {
        Self::with_holes(columns, heights, spacing, [[0; 2]; 0])
    }

    /// As [`HeightField::new`], but the cells in `holes` are left open.
    ///
    /// # Errors
    /// Also if a hole is outside the grid, or if every cell is one.
    pub fn with_holes(
        columns: usize,
        heights: impl IntoIterator<Item = f32>,
        spacing: impl Into<[f32; 2]>,
        holes: impl IntoIterator<Item = impl Into<[u32; 2]>>,
    ) -> Result<Self, Error> {
        let heights = heights.into_iter().take(MAX_HEIGHTS + 1).collect();
        ieee(|| Self::build(columns, heights, spacing.into(), holes.into_iter().map(Into::into).collect()))
    }

    /// The number of heights in each row.
    pub fn columns(&self) -> usize {
        self.0.0.columns as usize
    }

    /// The heights, row by row.
    pub fn heights(&self) -> &[f32] {
        &self.0.0.heights
    }

    /// The distance between two columns, and between two rows.
    pub fn spacing(&self) -> [f32; 2] {
        self.0.0.spacing
    }

    /// The open cells, each as its column and its row.
    pub fn holes(&self) -> &[[u32; 2]] {
        &self.0.0.holes
    }

    /// The corners of every triangle, with its number. Each is anticlockwise as seen from above.
    pub fn triangles(&self) -> impl Iterator<Item = (u32, [[f32; 3]; 3])> {
        let grid = &self.0.0;
        (0..grid.block_count())
            .flat_map(|block| grid.facets_of(block))
            .map(|index| (index, grid.corners(index)))
    }

    fn build(
        columns: usize,
        heights: Vec<f32>,
        spacing: [f32; 2],
        mut holes: Vec<[u32; 2]>,
    ) -> Result<Self, Error> {
        check::count("heights", heights.len(), MAX_HEIGHTS)?;
        if columns < 2 || heights.len() / columns < 2 || !heights.len().is_multiple_of(columns) {
            return Err(ShapeFault::RaggedGrid { heights: heights.len(), columns }.into());
        }
        let cells = [columns - 1, heights.len() / columns - 1];
        let mut hash = StateHasher::new(columns as u64);
        hash.floats(check::size("spacing", spacing)?);
        check::offset("field's size", [0, 1].map(|axis| cells[axis] as f32 * spacing[axis]))?;
        for (index, &height) in heights.iter().enumerate() {
            hash.floats(check::offset("height", height).map_err(Error::in_item("height", index))?);
        }
        if let Some(&hole) = holes.iter().find(|hole| (0..2).any(|axis| hole[axis] as usize >= cells[axis])) {
            return Err(ShapeFault::HoleOutOfRange(hole).into());
        }
        holes.sort_unstable();
        holes.dedup();
        hash.list(holes.as_flattened());
        let grid = Grid {
            checksum: hash.finish(),
            columns: columns as u32,
            spacing,
            heights: heights.into(),
            holes: holes.into(),
        };
        let blocks = (0..grid.block_count()).filter(|&block| grid.facets_of(block).next().is_some());
        let hierarchy = Hierarchy::new(blocks, |block| grid.boxes_of(block).0.union())
            .ok_or(ShapeFault::Empty("cell that is not a hole"))?;
        Ok(Self(Arc::new((grid, hierarchy))))
    }
}

/// The hierarchy's items are *blocks* of two by two cells.
impl Grid {
    fn cell_counts(&self) -> [u32; 2] {
        [self.columns - 1, self.heights.len() as u32 / self.columns - 1]
    }

    fn block_count(&self) -> u32 {
        self.cell_counts().iter().map(|count| count.div_ceil(2)).product()
    }

    fn facets_of(&self, block: u32) -> impl Iterator<Item = u32> {
        let [columns, rows] = self.cell_counts();
        let [i, j] = [block % columns.div_ceil(2), block / columns.div_ceil(2)].map(|index| 2 * index);
        let cells = [[i, j], [i + 1, j], [i, j + 1], [i + 1, j + 1]].into_iter();
        (cells.filter(move |cell| {
            cell[0] < columns && cell[1] < rows && self.holes.binary_search(cell).is_err()
        }))
        .flat_map(move |[i, j]| [0, 1].map(|half| 2 * (j * columns + i) + half))
    }

    #[inline]
    fn corners(&self, index: u32) -> [[f32; 3]; 3] {
        let [i, j] = [index / 2 % (self.columns - 1), index / 2 / (self.columns - 1)];
        let steps = [[[0, 0], [0, 1], [1, 0]], [[1, 0], [0, 1], [1, 1]]][index as usize % 2];
        steps.map(|[right, down]| {
            let [i, j] = [i + right, j + down];
            [
                i as f32 * self.spacing[0],
                self.heights[(j * self.columns + i) as usize],
                j as f32 * self.spacing[1],
            ]
        })
    }

    fn facet(&self, index: u32) -> Piece<3> {
        Piece::Facet { index, corners: self.corners(index) }
    }

    /// The boxes of a block's triangles, and their numbers.
    fn boxes_of(&self, block: u32) -> (Boxes<3>, [u32; 8]) {
        let (mut boxes, mut indices) = (Boxes::EMPTY, [0; 8]);
        self.facets_of(block).enumerate().for_each(|(lane, index)| {
            boxes.set(lane, self.facet(index).bounds());
            indices[lane] = index;
        });
        (boxes, indices)
    }
}

impl Level<3> for HeightField {
    fn bounds(&self) -> Aabb<3> {
        self.0.1.bounds
    }

    fn search(&self, probe: &Probe<3>, mut range: f32, visit: Visit<'_, 3>) {
        let (grid, hierarchy) = &*self.0;
        hierarchy.search(
            probe,
            range,
            |_| (),
            |place| {
                let (boxes, indices) = grid.boxes_of(hierarchy.items[place]);
                probe.visit(
                    &boxes,
                    &mut range,
                    |_| (),
                    |lane, range| *range = lesser(visit(grid.facet(indices[lane])), *range),
                );
                range
            },
        );
    }

    fn piece(&self, part: Part<3>) -> Piece<3> {
        let Part::Facet(index) = part else { unreachable!("a height field's pieces are facets") };
        self.0.0.facet(index)
    }

    fn checksum(&self) -> u64 {
        self.0.0.checksum
    }
}

impl PartialEq for HeightField {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.0 == other.0.0
    }
}

impl fmt::Debug for HeightField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HeightField of {} × {} heights", self.columns(), self.heights().len() / self.columns())
    }
}
