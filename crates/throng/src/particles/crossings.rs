//! Neighbours in different levels. The smaller looks for the larger, which would have to search a great
//! many small cells; then both are told.

use std::ops::Range;

use fearless_simd::Simd;
use throng_exec::{Buckets, LANES, List, Scratch, at_least, vectorized};

use super::{
    jobs::Cut,
    scan::{Crowd, ROOM, Room, Scan},
};
use crate::{base::StepContext, state::particles::Level};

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
    pub fn find<const N: usize>(
        &mut self,
        StepContext { workers, simd, .. }: StepContext,
        crowd: &Crowd<'_, N>,
    ) {
        self.is_empty = crowd.grid.levels.len() == 1 || !crowd.collides();
        if self.is_empty {
            return;
        }
        let cut = Cut::new(crowd.particles.len());
        let found: &mut [List<[u32; 2]>] = at_least(&mut self.found, cut.jobs().len());
        workers.each(cut.jobs().zip(found.iter_mut()), |(job, pairs)| {
            pairs.clear();
            let (mut room, mut start, levels): (Room, usize, &[Level<N>]) =
                ([0; ROOM], 0, &crowd.grid.levels);
            for (index, own) in levels.iter().enumerate() {
                let rows: Range<usize> = start.max(job.first)..job.end.min(start + own.count);
                start += own.count;
                for larger in levels[..index].iter().filter(|larger| !rows.is_empty() && larger.meets(own)) {
                    vectorized!(simd, simd => {
                        look_up(Scan::new(simd, crowd, larger), rows.clone(), &mut room, pairs);
                    });
                }
            }
        });
        let total: usize = found.iter().map(|pairs| pairs.len()).sum();
        // Pairs pass from job to job, so even one that has few is given room for its share.
        let share: usize = total / found.len();
        found.iter_mut().for_each(|pairs| pairs.plan_for(share.max(pairs.len())));
        let both_ways = found.iter().flat_map(|pairs| pairs.iter()).flat_map(|&[a, b]| [[a, b], [b, a]]);
        let grouped: &mut [[u32; 2]] = self.grouped.room(2 * total);
        self.rows.group(cut.len.next_power_of_two(), both_ways, |[row, _]| row as usize, grouped);
    }

    /// Whether any of some rows has a pair.
    #[inline(always)]
    pub fn involve(&self, rows: Range<usize>) -> bool {
        !self.is_empty && !self.rows.span(rows.start, rows.end - 1).is_empty()
    }

    /// The pairs whose first is `row`.
    #[inline(always)]
    pub fn of(&self, row: usize) -> &[[u32; 2]] {
        if self.is_empty { &[] } else { &self.grouped[self.rows.range(row)] }
    }
}

/// Adds the neighbours that some rows have in a level that is not their own.
#[inline(always)]
fn look_up<S: Simd, const N: usize>(
    scan: Scan<'_, S, N, false>,
    rows: Range<usize>,
    room: &mut Room,
    pairs: &mut Vec<[u32; 2]>,
) {
    for first in rows.clone().step_by(LANES) {
        for (row, key) in (first..rows.end).zip(scan.keys(first)) {
            let count: usize = scan.around(row, key, room).count;
            pairs.extend(room[..count].iter().map(|&other| [row as u32, other]));
        }
    }
}
