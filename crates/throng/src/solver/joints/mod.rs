//! The wide solver's joints: eight at a time, with one iteration in each pass.
//!
//! Unlike a contact, a joint follows its bodies' rotations through the step. After each relax pass it is
//! *linearised* anew, from the displacements so far.
//!
//! | File | Job |
//! |---|---|
//! | `mod.rs` | a tile's joints, and the loops over their batches |
//! | `pair.rs` | the two bodies of each joint of a batch |
//! | `pin.rs` | joints that only hold two points together |
//! | `general.rs`, `free_axis.rs` | all other joints, and their limits, friction, springs and motors |

mod free_axis;
mod general;
mod pair;
mod pin;

use fearless_simd::Simd;
use throng_exec::{LANES, List, Scratch, vectorized};

use self::{general::GeneralBatch, pin::PinBatch};
use super::{Colouring, SolverBodies, SolverKernels, Substep, bins::Binned, colouring::Colourable};
use crate::{
    joint::Class,
    state::{JointLoad, Layout, State},
};

/// The solve with bias closes this fraction of a joint's error in a sub-step.
const BAUMGARTE: f32 = 0.35;

/// Joints are prefetched this many batches ahead of the one that is being filled.
const PREFETCH_DISTANCE: usize = 2;

/// A joint, with its bodies given as indices among the solver's bodies.
#[derive(Clone, Copy)]
pub(crate) struct TileJoint {
    pub row: u32,
    pub bodies: [u32; 2],
    pub layout: Layout,
    pub class: Class,
    /// Its node of the tiles' tree.
    pub node: u8,
}

impl Default for TileJoint {
    fn default() -> Self {
        Self { row: 0, bodies: [0; 2], layout: Layout::Pin, class: Class::Single, node: 0 }
    }
}

impl Binned for TileJoint {
    #[inline(always)]
    fn node(&self) -> usize {
        self.node.into()
    }

    #[inline(always)]
    fn bodies_mut(&mut self) -> &mut [u32; 2] {
        &mut self.bodies
    }
}

impl TileJoint {
    /// `γ`: the solve with bias lets a joint give way by this fraction of the velocity that its impulse
    /// makes.
    ///
    /// Where one iteration does not converge, the relax pass leaves some of the bias in the impulse, which
    /// the warm start then sums. Below a fifth of [`BAUMGARTE`], that sum makes a net shake for ever.
    fn compliance(&self) -> f32 {
        if self.class == Class::Single { 0.001 } else { 0.1 }
    }
}

impl Colourable for TileJoint {
    #[inline(always)]
    fn bodies(&self) -> [u32; 2] {
        self.bodies
    }

    #[inline(always)]
    fn kind(&self) -> usize {
        self.layout as usize
    }
}

/// What the solver reports of one joint.
#[derive(Clone, Copy, Default)]
pub(crate) struct JointResult<const N: usize, D: SolverKernels<N>> {
    pub load: JointLoad<N, D>,
    /// The greatest length and the greatest angle by which it ends beyond a lock or a limit.
    pub errors: [f32; 2],
}

/// When a batch is linearised.
#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Start,
    /// Between two sub-steps.
    Between,
    End,
}

/// Eight joints of one layout that share no body.
trait JointBatch<const N: usize, D: SolverKernels<N>>: Copy + Default {
    /// Whether [`JointBatch::load`] reads what is set on the axes.
    const READS_FREEDOMS: bool;

    /// Fills the batch from the state. A lane without a joint is `None`.
    fn load<S: Simd>(
        &mut self,
        simd: S,
        joints: [Option<&TileJoint>; LANES],
        state: &State<N, D>,
        bodies: &SolverBodies<'_, N, D>,
        h: f32,
    );
    /// Measures the joints where the bodies now are. Unless the step is at its end, this also prepares the
    /// next sub-step, and corrects its warm start for the new Jacobians.
    fn linearise<S: Simd>(
        &mut self,
        simd: S,
        bodies: &mut SolverBodies<'_, N, D>,
        substep: &Substep,
        moment: Moment,
    );
    /// Takes one iteration, with the bias that closes errors or without.
    fn solve<S: Simd>(&mut self, simd: S, velocities: &mut [D::Motion], substep: &Substep, has_bias: bool);
    /// The result of a step of `dt` seconds, in sub-steps of `h`.
    fn result(&self, lane: usize, inverse_h: f32, inverse_dt: f32) -> JointResult<N, D>;
}

/// The joints of one tile, or those between tiles.
#[derive(Default)]
pub(super) struct JointSet<const N: usize, D: SolverKernels<N>> {
    colouring: Colouring,
    pins: BatchList<PinBatch<N, D>>,
    others: BatchList<GeneralBatch<N, D>>,
    /// The result of each joint, which the last sub-step's relax pass writes.
    pub results: Scratch<JointResult<N, D>>,
}

#[derive(Default)]
struct BatchList<B> {
    batches: Scratch<B>,
    len: usize,
}

impl<const N: usize, D: SolverKernels<N>> JointSet<N, D> {
    /// Colours the joints and fills their batches. See
    /// [`ConstraintSet::prepare`](super::ConstraintSet::prepare).
    pub fn prepare(
        &mut self,
        simd: throng_exec::Simd,
        joints: &List<TileJoint>,
        body_capacity: usize,
        state: &State<N, D>,
        substep: Substep,
        bodies: &mut SolverBodies<'_, N, D>,
    ) {
        [self.pins.len, self.others.len] = [0; 2];
        if joints.expected() == 0 {
            return;
        }
        self.colouring.reserve(joints.expected(), body_capacity);
        self.results.room(joints.expected());
        self.colouring.build(joints, bodies.velocities.len());
        let (pins, others) =
            self.colouring.batches().split_at(self.colouring.range(Layout::Pin as usize).end);
        self.pins.load(simd, pins, joints, state, bodies, substep.h);
        self.others.load(simd, others, joints, state, bodies, substep.h);
        self.linearise(simd, bodies, substep, Moment::Start);
    }

    fn is_empty(&self) -> bool {
        self.pins.len + self.others.len == 0
    }

    pub fn solve_with_bias(
        &mut self,
        simd: throng_exec::Simd,
        bodies: &mut SolverBodies<'_, N, D>,
        substep: Substep,
    ) {
        if self.is_empty() {
            return;
        }
        self.pins.solve::<N, D>(simd, bodies.velocities, substep, true);
        self.others.solve::<N, D>(simd, bodies.velocities, substep, true);
    }

    pub fn relax(&mut self, simd: throng_exec::Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep) {
        if self.is_empty() {
            return;
        }
        self.pins.solve::<N, D>(simd, bodies.velocities, substep, false);
        self.others.solve::<N, D>(simd, bodies.velocities, substep, false);
        self.linearise(simd, bodies, substep, if substep.is_last { Moment::End } else { Moment::Between });
        if substep.is_last {
            let (pins, others) = self.colouring.batches().split_at(self.pins.len);
            self.pins.write_results(pins, &mut self.results, substep);
            self.others.write_results(others, &mut self.results, substep);
        }
    }

    fn linearise(
        &mut self,
        simd: throng_exec::Simd,
        bodies: &mut SolverBodies<'_, N, D>,
        substep: Substep,
        moment: Moment,
    ) {
        self.pins.linearise(simd, bodies, substep, moment);
        self.others.linearise(simd, bodies, substep, moment);
    }
}

/// Each loop is compiled once for each instruction set, however many passes call it.
impl<B: Copy + Default> BatchList<B> {
    #[inline(never)]
    fn load<const N: usize, D: SolverKernels<N>>(
        &mut self,
        simd: throng_exec::Simd,
        indices: &[[u32; LANES]],
        joints: &List<TileJoint>,
        state: &State<N, D>,
        bodies: &SolverBodies<'_, N, D>,
        h: f32,
    ) where
        B: JointBatch<N, D>,
    {
        self.len = indices.len();
        if self.len > 0 {
            self.batches.room(self.len + (joints.expected() - joints.len()) / LANES);
        }
        let rows_of = |batch: usize| {
            let indices = indices.get(batch).into_iter().flatten();
            indices.filter_map(|&index| joints.get(index as usize)).map(|joint| joint.row as usize)
        };
        vectorized!(simd, simd => for (number, (batch, indices)) in self.batches.iter_mut().zip(indices).enumerate() {
            rows_of(number + PREFETCH_DISTANCE).for_each(|row| state.joints.prefetch(row));
            if B::READS_FREEDOMS {
                rows_of(number + 1).for_each(|row| state.joints.prefetch_freedoms(row));
            }
            batch.load(simd, indices.map(|index| joints.get(index as usize)), state, bodies, h);
        });
    }

    #[inline(never)]
    fn linearise<const N: usize, D: SolverKernels<N>>(
        &mut self,
        simd: throng_exec::Simd,
        bodies: &mut SolverBodies<'_, N, D>,
        substep: Substep,
        moment: Moment,
    ) where
        B: JointBatch<N, D>,
    {
        vectorized!(simd, simd => for batch in &mut self.batches[..self.len] {
            batch.linearise(simd, bodies, &substep, moment);
        });
    }

    #[inline(never)]
    fn solve<const N: usize, D: SolverKernels<N>>(
        &mut self,
        simd: throng_exec::Simd,
        velocities: &mut [D::Motion],
        substep: Substep,
        has_bias: bool,
    ) where
        B: JointBatch<N, D>,
    {
        vectorized!(simd, simd => for batch in &mut self.batches[..self.len] {
            batch.solve(simd, velocities, &substep, has_bias);
        });
    }

    fn write_results<const N: usize, D: SolverKernels<N>>(
        &self,
        indices: &[[u32; LANES]],
        results: &mut [JointResult<N, D>],
        substep: Substep,
    ) where
        B: JointBatch<N, D>,
    {
        let inverse_dt = 1.0 / (substep.elapsed[0] + substep.h);
        for (batch, indices) in self.batches.iter().zip(indices) {
            for (lane, &index) in indices.iter().enumerate() {
                if let Some(result) = results.get_mut(index as usize) {
                    *result = batch.result(lane, substep.inverse_h, inverse_dt);
                }
            }
        }
    }
}
