//! Pairing each moving collider with the resting ones by a query of their tree, for worlds that are mostly at
//! rest.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use throng_exec::{List, Workers, grow_to};

use super::Pair;
use crate::{
    base::StepStats,
    geometry::Geometry,
    state::{Colliders, Purpose, SolverSet},
};

const QUERIES_PER_JOB: usize = 512;

/// A job compares the total with the limit each time that it has found this many more pairs.
const PAIRS_PER_CHECK: usize = 4096;

#[derive(Default)]
pub(super) struct TreeQueries {
    outputs: Vec<List<Pair>>,
}

impl TreeQueries {
    /// Appends the pairs of a moving and a resting collider. Returns `None` if `pairs` would grow past
    /// `limit`.
    pub fn append<const N: usize, D: Geometry<N>>(
        &mut self,
        workers: Workers,
        colliders: &Colliders<N, D>,
        purpose: Purpose,
        limit: usize,
        pairs: &mut Vec<Pair>,
        stats: &mut StepStats,
    ) -> Option<()> {
        let moving = colliders.sets.rows(SolverSet::Moving).len();
        let outputs = grow_to(&mut self.outputs, moving.div_ceil(QUERIES_PER_JOB));
        let total = AtomicUsize::new(pairs.len());
        let queries = AtomicUsize::new(0);
        let resting = colliders.resting_filters.union();
        workers.each(outputs.iter_mut().enumerate(), |(job, output)| {
            output.clear();
            let mut counted = 0;
            let mut query_count = 0;
            let moving_rows = (job * QUERIES_PER_JOB..moving).take(QUERIES_PER_JOB);
            for moving_row in moving_rows
                .filter(|&moving_row| colliders.pair_filters[moving_row].filter.can_pair(resting, purpose))
            {
                query_count += 1;
                let found = colliders.tree.overlapping(&colliders.boxes[moving_row], |slot| {
                    let row = colliders.pool.row(slot);
                    if colliders.pair_filters[moving_row].may_pair_with(&colliders.pair_filters[row], purpose)
                    {
                        output.push([moving_row as u32, row as u32]);
                    }
                    ControlFlow::Continue(())
                });
                found.expect("a world's boxes are valid");
                // The shared total is updated in batches, so that the threads do not contend for its cache
                // line.
                if output.len() - counted > PAIRS_PER_CHECK {
                    total.fetch_add(output.len() - std::mem::replace(&mut counted, output.len()), Relaxed);
                    if total.load(Relaxed) > limit {
                        break;
                    }
                }
            }
            total.fetch_add(output.len() - counted, Relaxed);
            queries.fetch_add(query_count, Relaxed);
            output.fit_capacity();
        });
        stats.tree_queries += queries.into_inner();
        (total.into_inner() <= limit)
            .then(|| outputs.iter().for_each(|output| pairs.extend_from_slice(output)))
    }
}
