//! A spatial hash of the fading attractors, so that a body pays only for those that may reach it.
//!
//! Each attractor is listed in the bucket of every cell that its range overlaps. Cells that share a bucket do
//! no harm, since an attractor gives nothing to a point that is out of its range.
//!
//! Before that, eight points at a time are looked up in a hash of finer cells that only says whether any
//! attractor may reach one.

use std::array;

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{LANES, Scratch, baseline_token, counts_to_starts, greater};
use throng_pairs::Aabb;

use crate::{
    base::Floats,
    math::{
        bounds::{expanded, union},
        wide,
    },
    state::{AttractorRecord, Falloff},
};

/// Fewer fading attractors than this are quicker to try one by one.
const MIN_ATTRACTORS: usize = 8;

/// An attractor whose range spans more cells than this, along any axis, is left out of the grid.
const MAX_SPAN: i64 = 4;

/// There are this many buckets for each cell that an attractor may overlap, so that most are empty.
const BUCKETS_PER_ENTRY: usize = 4;

/// A range is grown by this factor, so that rounding loses no point that is in it.
const RANGE_MARGIN: f32 = 1.001;

/// A cell is this many fine cells wide, in 2D and in 3D.
const FINE_CELLS: [f32; 2] = [4.0, 2.0];

/// The table of fine cells has this many entries for each bucket.
const FINE_BITS: u32 = 4;

/// Adding this to a smaller float leaves the nearest whole number in its lowest bits.
const ROUNDER: f32 = 12_582_912.0;
const MAX_FINE_CELL: f32 = ROUNDER / 4.0;

const HASH_FACTORS: [u32; 3] = [0x9E37_79B1, 0x85EB_CA77, 0xC2B2_AE3D];

#[derive(Default)]
pub(super) struct AttractorGrid<const N: usize> {
    /// The attractors that are not in the grid, in their order.
    pub everywhere: Vec<AttractorRecord<N>>,
    /// The box of the ranges of all the others, if there are any.
    pub bounds: Option<Aabb<N>>,
    cells_per_length: f32,
    bucket_bits: u32,
    /// Where each bucket starts in `entries`, and then their number.
    starts: Scratch<u32>,
    /// A bucket and the index of an attractor, sorted.
    entries: Vec<[u32; 2]>,
    radii: Vec<f32>,
    /// By the hash of a fine cell, whether any range overlaps it.
    is_reached: Vec<bool>,
}

impl<const N: usize> AttractorGrid<N> {
    pub fn rebuild(&mut self, attractors: &[AttractorRecord<N>]) {
        let is_fading = |attractor: &AttractorRecord<N>| attractor.falloff == Falloff::Fading;
        self.everywhere.clear();
        self.entries.clear();
        self.bounds = None;
        self.radii.clear();
        self.radii.extend(attractors.iter().filter(|it| is_fading(it)).map(|it| it.radius));
        if self.radii.len() < MIN_ATTRACTORS {
            return self.everywhere.extend(attractors);
        }
        // A cell is as wide as nine in ten of the ranges.
        let count = self.radii.len();
        self.cells_per_length = 0.5 / *self.radii.select_nth_unstable_by(count * 9 / 10, f32::total_cmp).1;
        self.bucket_bits = ((count * BUCKETS_PER_ENTRY) << N).next_power_of_two().ilog2();
        self.is_reached.clear();
        self.is_reached.resize(1 << (self.bucket_bits + FINE_BITS).min(24), false);

        for (index, attractor) in (0..).zip(attractors) {
            let center = Aabb { min: attractor.position, max: attractor.position };
            let range = expanded(center, attractor.radius * RANGE_MARGIN);
            let [first, last] = [range.min, range.max].map(|corner| self.cell_of(corner));
            let spans: [i64; N] = array::from_fn(|axis| i64::from(last[axis]) - i64::from(first[axis]) + 1);
            if !is_fading(attractor) || spans.iter().any(|&span| span > MAX_SPAN) {
                self.everywhere.push(*attractor);
                continue;
            }
            self.bounds = Some(self.bounds.map_or(range, |bounds| union(bounds, range)));
            self.mark_fine_cells(attractor, range);
            for mut number in 0..spans.iter().product() {
                let mut cell = first;
                for axis in 0..N {
                    cell[axis] += (number % spans[axis]) as i32;
                    number /= spans[axis];
                }
                self.entries.push([self.bucket_of(cell), index]);
            }
        }
        self.entries.sort_unstable();
        self.entries.dedup();
        let starts = self.starts.room((1 << self.bucket_bits) + LANES);
        starts.fill(0);
        self.entries.iter().for_each(|&[bucket, _]| starts[bucket as usize] += 1);
        counts_to_starts(baseline_token(), starts);
    }

    fn mark_fine_cells(&mut self, attractor: &AttractorRecord<N>, range: Aabb<N>) {
        let simd = baseline_token();
        let [first, last] =
            [range.min, range.max].map(|corner| self.fine_cells(wide::splat(simd, corner)).map(|it| it[0]));
        let (mut cell, scale) = (first, self.cells_per_length * FINE_CELLS[N - 2]);
        loop {
            let hash = self.fine_hashes(cell.map(|coordinate| u32x8::splat(simd, coordinate)))[0];
            let gaps: [f32; N] = array::from_fn(|axis| {
                let (middle, center) =
                    (f32::from_bits(cell[axis]) - ROUNDER, attractor.position[axis] * scale);
                // The outermost cells reach on for ever.
                let half = if middle.abs() < MAX_FINE_CELL {
                    0.5 + 2.0 * f32::EPSILON * center.abs()
                } else {
                    f32::MAX
                };
                greater((middle - center).abs() - half, 0.0)
            });
            self.is_reached[hash as usize] |= gaps.length() <= attractor.radius * scale * RANGE_MARGIN;
            let Some(axis) = (0..N).find(|&axis| cell[axis] < last[axis]) else { return };
            cell[axis] += 1;
            cell[..axis].copy_from_slice(&first[..axis]);
        }
    }

    /// A bit for each of the `points` that an attractor of the grid may reach.
    #[inline(always)]
    pub fn may_reach<S: Simd>(&self, points: [f32x8<S>; N]) -> u64 {
        let hashes = self.fine_hashes(self.fine_cells(points)).to_array();
        let mut lanes = 0;
        for lane in 0..LANES {
            lanes |= u64::from(self.is_reached[hashes[lane] as usize]) << lane;
        }
        lanes
    }

    #[inline(always)]
    fn fine_cells<S: Simd>(&self, points: [f32x8<S>; N]) -> [u32x8<S>; N] {
        let limit = f32x8::splat(points[0].simd, MAX_FINE_CELL);
        let mut cells = [limit.to_bits(); N];
        for axis in 0..N {
            let scaled = points[axis] * (self.cells_per_length * FINE_CELLS[N - 2]);
            cells[axis] = (wide::clamp_abs(scaled, limit) + ROUNDER).to_bits();
        }
        cells
    }

    #[inline(always)]
    fn fine_hashes<S: Simd>(&self, cells: [u32x8<S>; N]) -> u32x8<S> {
        let mut hash = cells[0] * HASH_FACTORS[0];
        for axis in 1..N {
            hash = (hash ^ cells[axis]) * HASH_FACTORS[axis];
        }
        hash >> (u32::BITS - self.is_reached.len().trailing_zeros())
    }

    /// The indices of some attractors, in order, which include all in the grid that reach a `point`.
    #[inline(always)]
    pub fn near(&self, point: [f32; N]) -> impl Iterator<Item = usize> {
        let bucket = self.bucket_of(self.cell_of(point)) as usize;
        self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
            .iter()
            .map(|entry| entry[1] as usize)
    }

    /// Any function that never falls would do, so the coordinates are rounded towards zero, which is
    /// quickest.
    #[inline(always)]
    fn cell_of(&self, point: [f32; N]) -> [i32; N] {
        let mut cell = [0; N];
        for axis in 0..N {
            cell[axis] = (point[axis] * self.cells_per_length) as i32;
        }
        cell
    }

    /// Fibonacci hashing.
    #[inline(always)]
    fn bucket_of(&self, cell: [i32; N]) -> u32 {
        let mut hash = 0_u64;
        for coordinate in cell {
            hash = (hash.rotate_left(32) ^ u64::from(coordinate as u32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        }
        (hash >> (u64::BITS - self.bucket_bits)) as u32
    }
}
