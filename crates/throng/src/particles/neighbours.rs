//! Lists of neighbours (Verlet, 1967), which hold every contact until some two have closed by the skin.
//!
//! A pack's list is rows of eight: the first neighbour of each of its particles, then the second. One
//! that has run out names [`records::nobody`].

use std::ops::Range;

use fearless_simd::{Simd, f32x8, i32x8, prelude::*, u32x8};
use throng_exec::{GatherList, LANES, Scratch, at_least, vectorized};

use super::{
    crossings::Crossings,
    jobs::{Cut, Job},
    records::{self, Record},
    scan::{Crowd, Found, ROOM, Room, Scan},
    sweep::Sweep,
};
use crate::{base::StepContext, state::particles::padded};

/// The rows that a pack needs in a dense pile of equal balls, in 2D and in 3D.
const USUAL_ROWS: [usize; 2] = [10, 13];

/// The same among mixed sizes, where the largest of a pack has more neighbours.
const MIXED_ROWS: [usize; 2] = [13, 17];

/// The lists of one job's packs.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Lists {
    rows: GatherList,
    /// Where each pack's rows begin, and where the last's end.
    starts: Vec<u32>,
    /// Whether a particle lies exactly on another of its level.
    pub has_twins: bool,
}

#[derive(Default)]
pub(super) struct Neighbours {
    pub lists: Vec<Lists>,
    crossings: Crossings,
    /// For each thread, the neighbours of one pack, particle by particle.
    scratches: Vec<Scratch<u32>>,
}

impl Neighbours {
    pub fn find<const N: usize>(&mut self, context: StepContext, crowd: &Crowd<'_, N>) {
        self.crossings.find(context, crowd);
        let (cut, crossings): (Cut, &Crossings) = (Cut::new(crowd.particles.len()), &self.crossings);
        let collides: bool = crowd.collides();
        let usual_rows: [usize; 2] =
            if crowd.particles.sizes.common().is_some() { USUAL_ROWS } else { MIXED_ROWS };
        let lists: &mut [Lists] = at_least(&mut self.lists, cut.jobs().len());
        let scratches: &mut [Scratch<u32>] = at_least(&mut self.scratches, context.workers.size());
        scratches.iter_mut().for_each(|scratch| _ = scratch.room(ROOM + 256));
        context.workers.each_with(scratches, cut.jobs().zip(lists), |scratch, (job, lists)| {
            lists.starts.clear();
            lists.starts.reserve_exact(cut.packs_per_job + 1);
            lists.starts.push(0);
            let rows: usize = if collides { job.blocks().len() * usual_rows[N - 2] } else { 0 };
            lists.rows.reset(padded(cut.len) as u32 - 1, rows);
            if !collides {
                lists.has_twins = false;
                return lists.starts.resize(cut.packs_per_job + 1, 0);
            }
            if crowd.is_alike() {
                vectorized!(context.simd, simd => lists.fill::<_, N, true>(simd, job, crowd, crossings, scratch));
            } else {
                vectorized!(context.simd, simd => lists.fill::<_, N, false>(simd, job, crowd, crossings, scratch));
            }
        });
    }
}

impl Lists {
    /// The records of the neighbours of one of the job's packs, a row at a time.
    #[inline(always)]
    pub fn follow<'a>(
        &'a self,
        block: usize,
        records: &'a [Record],
    ) -> impl Iterator<Item = [&'a Record; LANES]> {
        self.rows.follow(self.range(block), records)
    }

    /// The rows of the neighbours of one of the job's particles, and then the padding.
    pub fn of(&self, particle: usize) -> impl Iterator<Item = usize> {
        self.rows.lane(self.range(particle / LANES), particle % LANES)
    }

    #[inline(always)]
    fn range(&self, block: usize) -> Range<usize> {
        self.starts[block] as usize..self.starts[block + 1] as usize
    }

    #[inline(always)]
    fn fill<S: Simd, const N: usize, const ALIKE: bool>(
        &mut self,
        simd: S,
        job: Job,
        crowd: &Crowd<'_, N>,
        crossings: &Crossings,
        scratch: &mut Scratch<u32>,
    ) {
        let mut levels = crowd.grid.levels.iter();
        let mut scan: Scan<'_, S, N, ALIKE> =
            Scan::new(simd, crowd, levels.next().expect("there are particles"));
        let mut level_end: usize = scan.level.count;
        let is_unlayered: bool =
            crowd.particles.layers.common().zip(crowd.particles.masks.common()).is_some();
        self.has_twins = false;
        for first in (job.first..job.end).step_by(LANES) {
            let points: [f32x8<S>; N] = crowd.positions(simd, first);
            let keys: [u32; LANES] =
                crowd.grid.keys(crowd.particles, &crowd.particles.sizes, first, points).to_array();
            let is_plain: bool = first + LANES <= job.end.min(level_end)
                && (ALIKE
                    || is_unlayered && !scan.level.is_aloof && !crossings.involve(first..first + LANES));
            if is_plain && let Some(sweep) = Sweep::of(&scan, first, keys) {
                self.has_twins |= sweep.has_twins;
                sweep.write::<N>(&mut self.rows);
                self.starts.push(self.rows.count() as u32);
                continue;
            }
            let (mut starts, mut counts, mut total): ([u32; LANES], [u32; LANES], usize) =
                ([0; LANES], [0; LANES], 0);
            for lane in 0..LANES.min(job.end - first) {
                let (row, start): (usize, usize) = (first + lane, total);
                if !ALIKE {
                    while row >= level_end {
                        scan = Scan::new(simd, crowd, levels.next().expect("every row is in a level"));
                        level_end += scan.level.count;
                    }
                    let pairs: &[[u32; 2]] = crossings.of(row);
                    let found: &mut [u32] = &mut scratch.room(total + pairs.len())[total..];
                    found.iter_mut().zip(pairs).for_each(|(found, pair)| *found = pair[1]);
                    total += pairs.len();
                }
                let room: &mut Room = scratch.room(total + ROOM).last_chunk_mut().expect("there is room");
                let Found { count, has_twin } = if ALIKE || scan.level.meets(&scan.level) {
                    scan.around(row, keys[lane] - scan.level.first_cell, room)
                } else {
                    Found { count: 0, has_twin: false }
                };
                (total, self.has_twins) = (total + count, self.has_twins | has_twin);
                (starts[lane], counts[lane]) = (start as u32, (total - start) as u32);
            }
            self.append(simd, starts, counts, scratch.room(2 * total + LANES));
        }
    }

    /// Turns the neighbours of a pack's particles, which lie in `found` one after another, into rows.
    #[inline(always)]
    fn append<S: Simd>(&mut self, simd: S, starts: [u32; LANES], counts: [u32; LANES], found: &[u32]) {
        let longest = counts.into_iter().fold(0, u32::max) as usize;
        let counts: i32x8<S> = u32x8::load_array(simd, counts).cast_signed();
        for place in (0..longest).step_by(4) {
            let (mut fours, found): ([[f32; 4]; LANES], &[u32]) = ([[0.0; 4]; LANES], &found[place..]);
            for lane in 0..LANES {
                let start = starts[lane] as usize;
                fours[lane] = found[start..start + 4].as_array().expect("there are four").map(f32::from_bits);
            }
            let (others, mut rows) = (records::lanes(simd, fours.each_ref()), [u32x8::splat(simd, 0); 4]);
            for row in 0..4 {
                rows[row] = others[row].to_bits()
                    | counts.simd_lt((place + row + 1) as i32).to_vector().cast_unsigned();
            }
            self.rows.push(rows, (longest - place).min(4));
        }
        self.starts.push(self.rows.count() as u32);
    }
}
