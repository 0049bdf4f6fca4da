//! Neighbours in different levels. The smaller looks for the larger, which would have to search a great
//! many small cells; then both are told.

use fearless_simd::prelude::*;
use throng_exec::{Buckets, LANES, List, Scratch, at_least, vectorized};

use super::{
    jobs::Cut,
    scan::{Crowd, ROOM, Room, Scan},
};
use crate::step::Pace;

#[derive(Default)]
pub(super) struct Crossings {
    /// For each job, the smaller's row and then the larger's.
    found: Vec<List<[u32; 2]>>,
    /// Each pair both ways round, in order of the first.
    grouped: Scratch<[u32; 2]>,
    rows: Buckets,
    is_empty: bool,
}

impl Crossings {
    pub fn find<const N: usize>(&mut self, Pace { crew, simd, .. }: Pace, crowd: &Crowd<'_, N>) {
        self.is_empty = crowd.grid.levels.len() == 1 || !crowd.collides();
        if self.is_empty {
            return;
        }
        let cut = Cut::new(crowd.particles.len());
        let found: &mut [List<[u32; 2]>] = at_least(&mut self.found, cut.jobs().len());
        crew.each(cut.jobs().zip(found.iter_mut()), |(job, pairs)| {
            pairs.clear();
            let (mut larger, mut first_smaller): (Room, usize) = ([0; ROOM], 0);
            vectorized!(simd, simd => for level in &crowd.grid.levels {
                first_smaller += level.count;
                let scan: Scan<'_, _, N, false> = Scan::new(simd, crowd, level);
                for first in (first_smaller.max(job.first)..job.end).step_by(LANES) {
                    let keys: [u32; LANES] = level.keys(crowd.positions(simd, first)).to_array();
                    for (row, key) in (first..job.end).zip(keys) {
                        let count: usize = scan.around(row, key, &mut larger).count;
                        pairs.extend(larger[..count].iter().map(|&other| [row as u32, other]));
                    }
                }
            });
        });
        let total: usize = found.iter().map(|pairs| pairs.len()).sum();
        // Pairs pass from job to job, so even one that has few is given room for its share.
        let share: usize = total / found.len();
        found.iter_mut().for_each(|pairs| pairs.plan_for(share.max(pairs.len())));
        let both_ways = found.iter().flat_map(|pairs| pairs.iter()).flat_map(|&[a, b]| [[a, b], [b, a]]);
        let grouped: &mut [[u32; 2]] = self.grouped.room(2 * total);
        self.rows.group(cut.len.next_power_of_two(), both_ways, |[row, _]| row as usize, grouped);
    }

    /// The pairs whose first is `row`.
    #[inline(always)]
    pub fn of(&self, row: usize) -> &[[u32; 2]] {
        if self.is_empty { &[] } else { &self.grouped[self.rows.range(row)] }
    }
}
