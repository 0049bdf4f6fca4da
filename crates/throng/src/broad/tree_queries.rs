//! Asking the tree what each moving collider is near, for worlds that are mostly at rest.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use throng_exec::{List, Workers, at_least};

use super::Pair;
use crate::{
    base::StepStats,
    geometry::Geometry,
    state::{Colliders, Filter, Purpose, SolverSet},
};

const QUERIES_PER_JOB: usize = 512;

#[derive(Default)]
pub(super) struct TreeQueries {
    outputs: Vec<List<Pair>>,
}

impl TreeQueries {
    /// Returns `None` if `pairs` would grow past `limit`.
    pub fn append<const N: usize, D: Geometry<N>>(
        &mut self,
        workers: Workers,
        colliders: &Colliders<N, D>,
        (purpose, limit): (Purpose, usize),
        pairs: &mut Vec<Pair>,
        stats: &mut StepStats,
    ) -> Option<()> {
        let moving: usize = colliders.sets.rows(SolverSet::Moving).len();
        let outputs: &mut [List<Pair>] = at_least(&mut self.outputs, moving.div_ceil(QUERIES_PER_JOB));
        let (total, queries) = (AtomicUsize::new(pairs.len()), AtomicUsize::new(0));
        let statics: Filter = colliders.resting_filters.union();
        workers.each(outputs.iter_mut().enumerate(), |(job, output)| {
            output.clear();
            let (mut counted, mut asked): (usize, usize) = (0, 0);
            let movers = (job * QUERIES_PER_JOB..moving).take(QUERIES_PER_JOB);
            for mover in movers.filter(|&mover| colliders.pair_filters[mover].filter.meets(statics, purpose))
            {
                asked += 1;
                let found = colliders.tree.overlapping(&colliders.boxes[mover], |slot| {
                    let row: usize = colliders.pool.row(slot);
                    if colliders.pair_filters[mover].may_pair_with(&colliders.pair_filters[row], purpose) {
                        output.push([mover as u32, row as u32]);
                    }
                    ControlFlow::Continue(())
                });
                found.expect("a world's boxes are valid");
                // Counting in batches keeps threads off each other's cache line.
                if output.len() - counted > 4096 {
                    total.fetch_add(output.len() - std::mem::replace(&mut counted, output.len()), Relaxed);
                    if total.load(Relaxed) > limit {
                        break;
                    }
                }
            }
            total.fetch_add(output.len() - counted, Relaxed);
            queries.fetch_add(asked, Relaxed);
            output.settle();
        });
        stats.tree_queries += queries.into_inner();
        (total.into_inner() <= limit)
            .then(|| outputs.iter().for_each(|output| pairs.extend_from_slice(output)))
    }
}
