//! The integrator, which moves every moving body, a block of eight at a time.
//!
//! A body without contacts takes all its sub-steps here at once, by semi-implicit Euler. A body with contacts
//! takes the displacement and the velocity that the solver found.
//!
//! | File | Job |
//! |---|---|
//! | `mod.rs` | the loop over blocks |
//! | `block.rs` | integrating one block |
//! | `solution.rs` | the solver's results |
//! | `sleep_timer.rs` | how long each body has been still |

mod block;
mod sleep_timer;
mod solution;

use std::sync::{Mutex, PoisonError};

use fearless_simd::prelude::*;
use throng_exec::{LANES, lane_numbers, vectorized};

use self::{
    block::{Parameters, integrate_block},
    sleep_timer::SleepTimer,
    solution::WideSolution,
};
pub(crate) use self::{
    sleep_timer::MAX_RADII_PER_SECOND,
    solution::{BodyResult, Solution},
};
use super::{ForceField, SolverKernels};
use crate::{
    base::{BodyId, StepContext},
    state::{Bodies, SolverSet, State},
};

const BLOCKS_PER_JOB: usize = 32;

#[derive(Default)]
pub(crate) struct Integrator {
    /// The bodies that were stopped in the last step because their motion overflowed.
    pub halted: Vec<BodyId>,
}

impl Integrator {
    pub fn integrate<const N: usize, D: SolverKernels<N>>(
        &mut self,
        StepContext { workers, simd, dt }: StepContext,
        state: &mut State<N, D>,
        field: &ForceField<N>,
        solution: Option<Solution<'_, N, D>>,
    ) {
        if dt == 0.0 {
            return;
        }
        let substeps = state.substeps;
        let sleep_timer = SleepTimer::new(state, dt);
        let parameters = Parameters { field, substeps, h: dt / substeps as f32, sleep_timer };

        let Bodies { pool, sets, slots, hot_blocks, cold_blocks, needs_cold, .. } = &mut state.bodies;
        let moving_count = sets.rows(SolverSet::Moving).len();
        let block_count = moving_count.div_ceil(LANES);
        let halted = Mutex::new(&mut self.halted);
        let jobs = (hot_blocks.front_mut(block_count).chunks_mut(BLOCKS_PER_JOB))
            .zip(cold_blocks.front_mut(block_count).chunks_mut(BLOCKS_PER_JOB))
            .zip(needs_cold.chunks_mut(BLOCKS_PER_JOB));
        workers.each(jobs.enumerate(), |(job, ((hot_blocks, cold_blocks), needs_cold))| {
            let mut solved = WideSolution::<N, D>::EMPTY;
            vectorized!(simd, simd => for (index, hot) in hot_blocks.iter_mut().enumerate() {
                let first_row = (job * BLOCKS_PER_JOB + index) * LANES;
                if let Some(solution) = &solution {
                    solved.gather(simd, solution, first_row, dt);
                }
                let moving = lane_numbers(simd).simd_lt((moving_count - first_row) as u32);
                let cold = &mut cold_blocks[index];
                let mut halted_lanes =
                    integrate_block(simd, hot, cold, &mut needs_cold[index], moving, &solved, &parameters);
                while halted_lanes != 0 {
                    let row = first_row + halted_lanes.trailing_zeros() as usize;
                    let body = BodyId(pool.handle(slots[row]));
                    halted.lock().unwrap_or_else(PoisonError::into_inner).push(body);
                    halted_lanes &= halted_lanes - 1;
                }
            });
        });
        // Threads add to the list in any order.
        self.halted.sort_unstable();
    }
}
