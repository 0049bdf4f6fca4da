//! Lists of neighbours (Verlet, 1967), which hold every contact until some two have closed by the skin.
//!
//! A pack's list is rows of eight: the first neighbour of each of its particles, then the second. One
//! that has run out names itself.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, Scratch, at_least, lane_numbers, transpose, vectorized};

use super::{
    crossings::Crossings,
    jobs::{Cut, Job},
    scan::{Crowd, MOST_FOUND, Seeker},
};
use crate::{state::particles::Level, step::Pace};

/// The rows that a pack needs in a dense pile of equal balls, in 2D and in 3D.
const USUAL_ROWS: [usize; 2] = [8, 13];

/// The lists of one job's packs.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Lists {
    rows: Vec<[u32; LANES]>,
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
    desks: Vec<Scratch<u32>>,
}

impl Neighbours {
    pub fn find<const N: usize>(&mut self, pace: Pace, crowd: &Crowd<'_, N>) {
        self.crossings.find(pace, crowd);
        let (cut, crossings): (Cut, &Crossings) = (Cut::new(crowd.particles.len()), &self.crossings);
        let lists: &mut [Lists] = at_least(&mut self.lists, cut.jobs().len());
        let desks: &mut [Scratch<u32>] = at_least(&mut self.desks, pace.crew.size());
        desks.iter_mut().for_each(|desk| _ = desk.room(MOST_FOUND + 1024));
        pace.crew.each_with(desks, cut.jobs().zip(lists), |desk, (job, lists)| {
            lists.rows.clear();
            lists.starts.clear();
            lists.starts.reserve_exact(cut.packs_per_job + 1);
            lists.starts.push(0);
            if !crowd.collides() {
                lists.has_twins = false;
                return lists.starts.resize(cut.packs_per_job + 1, 0);
            }
            lists.rows.reserve_exact(cut.packs_per_job * USUAL_ROWS[N - 2]);
            if crowd.is_alike() {
                vectorized!(pace.simd, simd => lists.fill::<_, N, true>(simd, job, crowd, crossings, desk));
            } else {
                vectorized!(pace.simd, simd => lists.fill::<_, N, false>(simd, job, crowd, crossings, desk));
            }
        });
    }
}

impl Lists {
    /// The list of one of the job's packs.
    #[inline(always)]
    pub fn of(&self, pack: usize) -> &[[u32; LANES]] {
        &self.rows[self.starts[pack] as usize..self.starts[pack + 1] as usize]
    }

    #[inline(always)]
    fn fill<S: Simd, const N: usize, const ALIKE: bool>(
        &mut self,
        simd: S,
        job: Job,
        crowd: &Crowd<'_, N>,
        crossings: &Crossings,
        desk: &mut Scratch<u32>,
    ) {
        let (crowd, mut levels) = (&{ *crowd }, crowd.grid.levels.iter());
        let mut level: Level<N> = *levels.next().expect("there are particles");
        let (mut steps, mut level_end): ([u32; 9], usize) = (level.steps(), level.count);
        let mut twins: mask32x8<S> = mask32x8::splat(simd, false);
        for first in (job.first..job.end).step_by(LANES) {
            let sizes: f32x8<S> = f32x8::load_array(simd, crowd.particles.sizes.eight(first));
            let keys: [u32; LANES] = crowd.grid.keys(crowd.positions(simd, first), sizes).to_array();
            let (mut starts, mut counts, mut total): ([usize; LANES], [u32; LANES], usize) =
                ([0; LANES], [0; LANES], 0);
            for (lane, row) in (first..job.end.min(first + LANES)).enumerate() {
                while !ALIKE && row >= level_end {
                    level = *levels.next().expect("every row is in a level");
                    (steps, level_end) = (level.steps(), level_end + level.count);
                }
                starts[lane] = total;
                if !ALIKE {
                    let pairs: &[[u32; 2]] = crossings.of(row);
                    let found: &mut [u32] = &mut desk.room(total + pairs.len())[total..];
                    found.iter_mut().zip(pairs).for_each(|(found, pair)| *found = pair[1]);
                    total += pairs.len();
                }
                let found = desk.room(total + MOST_FOUND).last_chunk_mut().expect("there is room");
                let mut seeker: Seeker<'_, S, N, ALIKE> = Seeker::new(simd, crowd, row);
                total += seeker.scan(&level, &steps, keys[lane] - level.first_cell, found);
                (counts[lane], twins) = ((total - starts[lane]) as u32, twins | seeker.twins);
            }
            self.append(simd, first, starts, counts, desk.room(2 * total + LANES));
        }
        self.has_twins = twins.any_true();
    }

    /// Turns the neighbours of a pack's particles, which lie in `found` one after another, into rows.
    #[inline(always)]
    fn append<S: Simd>(
        &mut self,
        simd: S,
        first: usize,
        starts: [usize; LANES],
        counts: [u32; LANES],
        found: &[u32],
    ) {
        let longest = counts.into_iter().fold(0, u32::max) as usize;
        let (own, counts): (u32x8<S>, u32x8<S>) =
            (lane_numbers(simd) + first as u32, u32x8::load_array(simd, counts));
        let end: usize = self.rows.len() + longest;
        if end + 4 > self.rows.capacity() {
            self.rows.reserve_exact(longest + end / 4 + 4);
        }
        for place in (0..longest).step_by(4) {
            let mut fours: [[f32; 4]; LANES] = [[0.0; 4]; LANES];
            for lane in 0..LANES {
                let four: &[u32; 4] = found[starts[lane] + place..].first_chunk().expect("there is room");
                fours[lane] = four.map(f32::from_bits);
            }
            let (mut each, mut rows): ([&[f32]; LANES], [[u32; LANES]; 4]) = ([&[]; LANES], [[0; LANES]; 4]);
            for lane in 0..LANES {
                each[lane] = &fours[lane];
            }
            for (row, others) in transpose(simd, each, 0).into_iter().enumerate() {
                rows[row] = counts
                    .cast_signed()
                    .simd_gt((place + row) as i32)
                    .select(others.to_bits(), own)
                    .to_array();
            }
            self.rows.extend_from_slice(&rows);
        }
        self.rows.truncate(end);
        self.starts.push(end as u32);
    }
}
