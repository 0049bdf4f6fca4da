//! Finding the particles near one particle, eight candidates at a time.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, set_lanes};

use crate::{
    math,
    state::particles::{Grid, Level, Particles},
};

/// Two particles meet only if their ranks in their cells are this close. Unless they lie inside each
/// other, no cell holds so many; where they do, this keeps the work from growing as the square of their number.
const RANKS: usize = 37;

/// More than one particle can find.
pub(super) const ROOM: usize = 27 * (2 * RANKS + 1) + LANES;

pub(super) type Room = [u32; ROOM];

/// The bits of the first so many lanes, for any run's length.
const FIRST_LANES: [u8; (3 * RANKS).next_power_of_two()] = {
    let (mut bits, mut len) = ([u8::MAX; _], 0);
    while len < LANES {
        (bits[len], len) = ((1 << len) - 1, len + 1);
    }
    bits
};

/// The sorted particles.
#[derive(Clone, Copy)]
pub(super) struct Crowd<'a, const N: usize> {
    pub particles: &'a Particles<N>,
    pub grid: &'a Grid<N>,
    pub columns: [&'a [f32]; N],
    /// The widest gap across which two are neighbours.
    pub skin: f32,
}

/// A search of one level. If `ALIKE`, all particles are of one size, and layers part none.
pub(super) struct Scan<'a, S: Simd, const N: usize, const ALIKE: bool> {
    pub simd: S,
    pub crowd: Crowd<'a, N>,
    pub level: Level<N>,
    /// From a cell to the first of each run of three around it, its own run first.
    pub steps: [u32; 9],
    /// Those of the level's cells. Empty if one is so full that ranks matter.
    pub starts: &'a [u32],
}

/// The particle that is looking.
struct Seeker<S: Simd, const N: usize> {
    row: usize,
    position: [f32x8<S>; N],
    /// Its size and the skin; if `ALIKE`, the square of that and another's size.
    reach: f32x8<S>,
}

#[derive(Clone, Copy)]
pub(super) struct Found {
    pub count: usize,
    /// Whether one is at its very position.
    pub has_twin: bool,
}

impl<const N: usize> Crowd<'_, N> {
    pub fn is_alike(&self) -> bool {
        let Particles { sizes, layers, masks, .. } = self.particles;
        sizes.common().is_some() && layers.common().is_some() && masks.common().is_some()
    }

    /// Whether there may be two whose layers let them collide.
    pub fn collides(&self) -> bool {
        self.grid.levels.iter().any(|level| self.grid.levels.iter().any(|other| level.meets(other)))
    }

    #[inline(always)]
    pub fn positions<S: Simd>(&self, simd: S, first: usize) -> [f32x8<S>; N] {
        let mut positions: [f32x8<S>; N] = [f32x8::splat(simd, 0.0); N];
        for axis in 0..N {
            positions[axis] = f32x8::from_slice(simd, &self.columns[axis][first..first + LANES]);
        }
        positions
    }
}

impl<'a, S: Simd, const N: usize, const ALIKE: bool> Scan<'a, S, N, ALIKE> {
    #[inline(always)]
    pub fn new(simd: S, crowd: &Crowd<'a, N>, level: &Level<N>) -> Self {
        let (mut crowd, mut steps): (Crowd<'a, N>, [u32; 9]) =
            (*crowd, level.steps().map(|step| step.wrapping_sub(1)));
        steps.swap(0, Level::<N>::RUNS / 2);
        // Columns that are seen to be equally long need one check of an index between them.
        for axis in 1..N {
            crowd.columns[axis] = &crowd.columns[axis][..crowd.columns[0].len()];
        }
        let cells: usize = if level.fullest as usize <= RANKS { level.mask as usize + 2 } else { 0 };
        Self {
            simd,
            crowd,
            level: *level,
            steps,
            starts: &crowd.grid.starts[level.first_cell as usize..][..cells],
        }
    }

    /// The level's cells in which the eight rows from `first` lie.
    #[inline(always)]
    pub fn keys(&self, first: usize) -> [u32; LANES] {
        self.level.keys(self.crowd.positions(self.simd, first)).to_array()
    }

    /// Writes the rows of a particle's neighbours in and around one of the level's cells to `room`.
    #[inline(always)]
    pub fn around(&self, row: usize, key: u32, room: &mut Room) -> Found {
        let Crowd { particles, columns, skin, .. } = self.crowd;
        let size: f32 = if ALIKE { self.level.largest } else { particles.sizes.get(row) };
        let reach: f32 = if ALIKE { (2.0 * size + skin) * (2.0 * size + skin) } else { size + skin };
        let reach: f32x8<S> = f32x8::splat(self.simd, reach);
        let mut seeker: Seeker<S, N> = Seeker { row, position: [reach; N], reach };
        for axis in 0..N {
            seeker.position[axis] = f32x8::splat(self.simd, columns[axis][row]);
        }
        let mut runs: [[u32; 2]; 9] = [[0; 2]; 9];
        for run in 0..Level::<N>::RUNS {
            let first = (key.wrapping_add(self.steps[run]) & self.level.mask) as usize;
            let Some(&[start, _, _, end]) = self.starts.get(first..first + 4) else {
                return self.cell_by_cell(seeker, key, room);
            };
            runs[run] = [start, end];
        }
        // All tests come before any is acted on, and every run gets one, so that nothing waits or branches.
        let (mut near, mut has_twin, mut long): ([u8; 9], bool, u32) = ([0; 9], false, 0);
        for run in 0..Level::<N>::RUNS {
            let [start, end]: [u32; 2] = runs[run];
            near[run] = self.test(&seeker, start, end - start, (run == 0).then_some(&mut has_twin));
            long |= u32::from(end - start > LANES as u32) << run;
        }
        let mut count: usize = 0;
        for run in 0..Level::<N>::RUNS {
            count = self.note(runs[run][0], near[run], count, room);
        }
        let mut found = Found { count, has_twin };
        while long != 0 {
            let [start, end]: [u32; 2] = runs[long.trailing_zeros() as usize];
            self.sift(&seeker, start + LANES as u32..end, &mut found, room);
            long &= long - 1;
        }
        found
    }

    /// The same where a run wraps round the table, or ranks matter.
    #[inline(always)]
    fn cell_by_cell(&self, seeker: Seeker<S, N>, key: u32, room: &mut Room) -> Found {
        let (grid, level, mut found) = (self.crowd.grid, &self.level, Found { count: 0, has_twin: false });
        let home: Range<usize> = grid.span(level, key..key + 1);
        let rank: usize = if home.contains(&seeker.row) { seeker.row - home.start } else { 0 };
        for index in 0..3 * Level::<N>::RUNS {
            let cell: u32 =
                key.wrapping_add(self.steps[index / 3]).wrapping_add(index as u32 % 3) & level.mask;
            let Range { start, end } = grid.span(level, cell..cell + 1);
            let peers: Range<usize> =
                end.min(start + rank.saturating_sub(RANKS))..end.min(start + rank + RANKS + 1);
            self.sift(&seeker, peers.start as u32..peers.end as u32, &mut found, room);
        }
        found
    }

    #[inline(always)]
    fn sift(
        &self,
        seeker: &Seeker<S, N>,
        Range { start: mut first, end }: Range<u32>,
        found: &mut Found,
        room: &mut Room,
    ) {
        while first < end {
            let near: u8 = self.test(seeker, first, end - first, Some(&mut found.has_twin));
            found.count = self.note(first, near, found.count, room);
            first += LANES as u32;
        }
    }

    /// A bit for each neighbour among the first eight of `len` rows. Rows that may hold the seeker need `has_twin`.
    #[inline(always)]
    fn test(&self, seeker: &Seeker<S, N>, first: u32, len: u32, has_twin: Option<&mut bool>) -> u8 {
        let first = first as usize;
        let (simd, particles): (S, &Particles<N>) = (self.simd, self.crowd.particles);
        let apart: [f32x8<S>; N] = math::sub(seeker.position, self.crowd.positions(simd, first));
        let squared: f32x8<S> = math::dot(apart, apart);
        let is_near: mask32x8<S> = if ALIKE {
            squared.simd_lt(seeker.reach)
        } else {
            let reach: f32x8<S> = seeker.reach + particles.sizes.load(simd, first);
            let layers: u32x8<S> = particles.layers.load(simd, first) & particles.masks.get(seeker.row);
            let masks: u32x8<S> = particles.masks.load(simd, first) & particles.layers.get(seeker.row);
            squared.simd_lt(reach * reach) & !(layers.simd_eq(0) | masks.simd_eq(0))
        };
        let mut near: u32 =
            is_near.to_bitmask() as u32 & u32::from(FIRST_LANES[len as usize % FIRST_LANES.len()]);
        if let Some(has_twin) = has_twin {
            near &= !(1 << seeker.row.wrapping_sub(first).min(LANES));
            *has_twin |= near & squared.simd_eq(0.0).to_bitmask() as u32 != 0;
        }
        near as u8
    }

    /// Writes the rows of a test after the `count` that have been found, and returns the new count.
    #[inline(always)]
    fn note(&self, first: u32, near: u8, count: usize, room: &mut Room) -> usize {
        (set_lanes(self.simd, near) + first).store_slice(&mut room[count..count + LANES]);
        count + near.count_ones() as usize
    }
}
