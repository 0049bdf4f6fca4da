//! Finding the neighbours of one particle in one level of the grid, eight candidates at a time.
//!
//! The candidates are in the 3 × 3 (× 3) cells around the particle. Three cells along x are one *run* of
//! consecutive rows, so there are three runs to test in 2D and nine in 3D.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, set_lanes};

use crate::{
    math,
    state::particles::{Grid, Level, MAX_RUNS, Particles},
};

/// A particle's *rank* is its index among the particles of its cell. Two particles can be neighbours only if
/// their ranks differ by at most this. No cell holds so many unless its particles overlap deeply, and the
/// limit then keeps the work from growing with the square of their number.
const MAX_RANK_DIFFERENCE: usize = 37;

/// The same for water, whose cells are wider.
const MAX_WATER_RANK_DIFFERENCE: usize = 150;

/// The greatest [`buffer_len`].
pub(super) const MAX_BUFFER_LEN: usize = len_for_ranks(MAX_WATER_RANK_DIFFERENCE);

/// For each length that a run can have, a bit for each of the first eight lanes that the run fills.
const LANE_MASKS: [u8; (3 * MAX_WATER_RANK_DIFFERENCE).next_power_of_two()] = {
    let mut masks = [u8::MAX; _];
    let mut len = 0;
    while len < LANES {
        masks[len] = (1 << len) - 1;
        len += 1;
    }
    masks
};

/// The particles, sorted by cell, and the grid that indexes them.
#[derive(Clone, Copy)]
pub(super) struct SortedParticles<'a, const N: usize> {
    pub particles: &'a Particles<N>,
    pub grid: &'a Grid<N>,
    /// The positions, as one array for each axis.
    pub coordinates: [&'a [f32]; N],
    /// Two particles are neighbours if their separation is less than this.
    pub skin: f32,
}

/// A search of one level. If `UNIFORM` is set, all particles have the same contact radius and their filters
/// let them collide, so the search reads neither.
pub(super) struct LevelSearch<'a, S: Simd, const N: usize, const UNIFORM: bool> {
    pub simd: S,
    pub sorted: SortedParticles<'a, N>,
    pub level: Level<N>,
    /// What to add to a cell's key for the first cell of each run around it. The cell's own run comes first.
    pub run_offsets: [u32; MAX_RUNS],
    /// The first row of each of the level's cells. This is empty if some cell is so full that the limit on
    /// ranks applies, which makes every fast path fail its bounds check.
    pub cell_starts: &'a [u32],
}

/// The particle whose neighbours are wanted, copied to all lanes.
struct NeighbourQuery<S: Simd, const N: usize> {
    row: usize,
    position: [f32x8<S>; N],
    /// `r + skin`, or the whole squared cutoff distance, `(2 r + skin)²`, if the search is uniform.
    cutoff: f32x8<S>,
}

#[derive(Clone, Copy)]
pub(super) struct SearchResult {
    /// The number of neighbours in the buffer.
    pub count: usize,
    /// Whether a neighbour is at exactly the particle's position.
    pub has_coincident: bool,
}

/// The most particles that a cell of a level holds, unless they overlap deeply.
#[inline(always)]
pub(super) fn max_rank_difference<const N: usize>(level: &Level<N>) -> usize {
    if level.is_water() { MAX_WATER_RANK_DIFFERENCE } else { MAX_RANK_DIFFERENCE }
}

/// The length of a buffer for the neighbours that one particle has in a level.
#[inline(always)]
pub(super) fn buffer_len<const N: usize>(level: &Level<N>) -> usize {
    len_for_ranks(max_rank_difference(level))
}

/// Enough for every neighbour in 27 cells, and for the last store of eight lanes.
const fn len_for_ranks(max_difference: usize) -> usize {
    27 * (2 * max_difference + 1) + LANES
}

impl SearchResult {
    pub const EMPTY: Self = Self { count: 0, has_coincident: false };
}

impl<const N: usize> SortedParticles<'_, N> {
    /// Whether all particles are of the same kind, and have the same contact radius, layers and mask.
    pub fn is_uniform(&self) -> bool {
        let Particles { contact_radii, layers, masks, kinds, .. } = self.particles;
        contact_radii.uniform().is_some() && [layers, masks, kinds].iter().all(|it| it.uniform().is_some())
    }

    /// Whether the filters may let any two particles collide.
    pub fn may_collide(&self) -> bool {
        self.grid.levels.iter().any(|level| self.grid.levels.iter().any(|other| level.may_collide(other)))
    }

    /// The positions of the eight rows from `first`.
    #[inline(always)]
    pub fn positions<S: Simd>(&self, simd: S, first: usize) -> [f32x8<S>; N] {
        let mut positions = [f32x8::splat(simd, 0.0); N];
        for axis in 0..N {
            positions[axis] = f32x8::from_slice(simd, &self.coordinates[axis][first..first + LANES]);
        }
        positions
    }
}

impl<'a, S: Simd, const N: usize, const UNIFORM: bool> LevelSearch<'a, S, N, UNIFORM> {
    #[inline(always)]
    pub fn new(simd: S, sorted: &SortedParticles<'a, N>, level: &Level<N>) -> Self {
        let mut run_offsets = level.run_offsets().map(|middle| middle.wrapping_sub(1));
        run_offsets.swap(0, Level::<N>::RUNS / 2);
        // When the compiler can see that the arrays are equally long, one bounds check serves them all.
        let mut sorted = *sorted;
        for axis in 1..N {
            sorted.coordinates[axis] = &sorted.coordinates[axis][..sorted.coordinates[0].len()];
        }
        let is_sparse = level.max_occupancy as usize <= max_rank_difference(level);
        let len = if is_sparse { level.key_mask as usize + 2 } else { 0 };
        let cell_starts = &sorted.grid.cell_starts[level.first_cell as usize..][..len];
        Self { simd, sorted, level: *level, run_offsets, cell_starts }
    }

    /// Writes the rows of a particle's neighbours in this level to `buffer`. `key` is the level's cell that
    /// contains the particle, which may itself belong to another level.
    #[inline(always)]
    pub fn find_neighbours(&self, row: usize, key: u32, buffer: &mut [u32]) -> SearchResult {
        let query = self.query(row);
        let mut runs = [[0_u32; 2]; MAX_RUNS];
        for run in 0..Level::<N>::RUNS {
            let first = (key.wrapping_add(self.run_offsets[run]) & self.level.key_mask) as usize;
            let Some(&[start, _, _, end]) = self.cell_starts.get(first..first + 4) else {
                return self.find_cell_by_cell(query, key, buffer);
            };
            runs[run] = [start, end];
        }

        // Test the first eight rows of every run, even an empty one, before using any result. That way no
        // test waits for another, and nothing branches.
        let mut hits = [0_u8; MAX_RUNS];
        let mut has_coincident = false;
        let mut long_runs = 0_u32;
        for run in 0..Level::<N>::RUNS {
            let [start, end] = runs[run];
            hits[run] =
                self.test_eight(&query, start, end - start, (run == 0).then_some(&mut has_coincident));
            long_runs |= u32::from(end - start > LANES as u32) << run;
        }
        let mut count = 0;
        for run in 0..Level::<N>::RUNS {
            count = self.append_hits(runs[run][0], hits[run], count, buffer);
        }

        // Finish the runs that have more than eight rows.
        let mut result = SearchResult { count, has_coincident };
        while long_runs != 0 {
            let [start, end] = runs[long_runs.trailing_zeros() as usize];
            self.search_rows(&query, start + LANES as u32..end, &mut result, buffer);
            long_runs &= long_runs - 1;
        }
        result
    }

    #[inline(always)]
    fn query(&self, row: usize) -> NeighbourQuery<S, N> {
        let SortedParticles { particles, coordinates, skin, .. } = self.sorted;
        let radius = if UNIFORM { self.level.max_radius } else { particles.contact_radii.get(row) };
        let cutoff = if UNIFORM { (2.0 * radius + skin) * (2.0 * radius + skin) } else { radius + skin };
        let cutoff = f32x8::splat(self.simd, cutoff);
        let mut query = NeighbourQuery { row, position: [cutoff; N], cutoff };
        for axis in 0..N {
            query.position[axis] = f32x8::splat(self.simd, coordinates[axis][row]);
        }
        query
    }

    /// The slow path of [`Self::find_neighbours`], for when a run wraps round the end of the table or the
    /// limit on ranks applies.
    #[inline(always)]
    fn find_cell_by_cell(&self, query: NeighbourQuery<S, N>, key: u32, buffer: &mut [u32]) -> SearchResult {
        let grid = self.sorted.grid;
        let level = &self.level;
        let own_cell = grid.rows_of_cells(level, key..key + 1);
        let rank = if own_cell.contains(&query.row) {
            query.row - own_cell.start
        } else {
            query.row % own_cell.len().max(1)
        };
        let limit = max_rank_difference(level);
        let mut result = SearchResult::EMPTY;
        for index in 0..3 * Level::<N>::RUNS {
            let Range { start, end } = self.rows_of_adjacent_cell(key, index);
            let window_start = end.min(start + rank.saturating_sub(limit));
            let window_end = end.min(start + rank + limit + 1);
            self.search_rows(&query, window_start as u32..window_end as u32, &mut result, buffer);
        }
        result
    }

    /// Visits every neighbour in this level of a particle of another, however full the cells are.
    #[inline(always)]
    pub fn for_each_neighbour(&self, row: usize, key: u32, mut visit: impl FnMut(u32)) {
        let query = self.query(row);
        for index in 0..3 * Level::<N>::RUNS {
            let rows = self.rows_of_adjacent_cell(key, index);
            for first in rows.clone().step_by(LANES) {
                let hits = self.test_eight(&query, first as u32, (rows.end - first).min(LANES) as u32, None);
                (0..LANES).filter(|lane| hits >> lane & 1 != 0).for_each(|lane| visit((first + lane) as u32));
            }
        }
    }

    /// The rows in one of the 9 or 27 cells around the cell `key`.
    #[inline(always)]
    fn rows_of_adjacent_cell(&self, key: u32, index: usize) -> Range<usize> {
        let cell = key.wrapping_add(self.run_offsets[index / 3]).wrapping_add(index as u32 % 3)
            & self.level.key_mask;
        self.sorted.grid.rows_of_cells(&self.level, cell..cell + 1)
    }

    /// Appends the neighbours in a range of rows to `buffer`.
    #[inline(always)]
    fn search_rows(
        &self,
        query: &NeighbourQuery<S, N>,
        Range { start: mut first, end }: Range<u32>,
        result: &mut SearchResult,
        buffer: &mut [u32],
    ) {
        while first < end {
            let hits = self.test_eight(query, first, end - first, Some(&mut result.has_coincident));
            result.count = self.append_hits(first, hits, result.count, buffer);
            first += LANES as u32;
        }
    }

    /// Tests up to eight of the `len` rows from `first`, and returns a bit for each neighbour.
    ///
    /// `has_coincident` must be given if the rows may include the query's own. The test then leaves that row
    /// out, and sets the flag if another has the same position.
    #[inline(always)]
    fn test_eight(
        &self,
        query: &NeighbourQuery<S, N>,
        first: u32,
        len: u32,
        has_coincident: Option<&mut bool>,
    ) -> u8 {
        let first = first as usize;
        let simd = self.simd;
        let particles = self.sorted.particles;
        let offset = math::sub(query.position, self.sorted.positions(simd, first));
        let distance_squared = math::dot(offset, offset);
        let is_neighbour = if UNIFORM {
            distance_squared.simd_lt(query.cutoff)
        } else {
            let cutoff = query.cutoff + particles.contact_radii.load(simd, first);
            let layers = particles.layers.load(simd, first) & particles.masks.get(query.row);
            let masks = particles.masks.load(simd, first) & particles.layers.get(query.row);
            distance_squared.simd_lt(cutoff * cutoff) & !(layers.simd_eq(0) | masks.simd_eq(0))
        };
        let mut hits =
            is_neighbour.to_bitmask() as u32 & u32::from(LANE_MASKS[len as usize % LANE_MASKS.len()]);
        if let Some(has_coincident) = has_coincident {
            hits &= !(1 << query.row.wrapping_sub(first).min(LANES));
            *has_coincident |= hits & distance_squared.simd_eq(0.0).to_bitmask() as u32 != 0;
        }
        hits as u8
    }

    /// Writes the rows that a test hit after the first `count` in `buffer`, and returns the new count.
    #[inline(always)]
    fn append_hits(&self, first: u32, hits: u8, count: usize, buffer: &mut [u32]) -> usize {
        (set_lanes(self.simd, hits) + first).store_slice(&mut buffer[count..count + LANES]);
        count + hits.count_ones() as usize
    }
}
