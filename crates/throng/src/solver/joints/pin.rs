//! Joints that only hold two points together: a hinge in 2D and a ball joint in 3D, with nothing on their
//! rotation. Nets are made of these, so they have a kernel of their own.
//!
//! With the gap `C`, the curvature `c` and the compliance `γ`, the impulse `λ` is a vector in the world:
//!
//! ```text
//! with bias:   λ = (λ_old - K⁻¹ (J v + c + β C / h)) / (1 + γ)
//! relax:       λ =  λ_old - K⁻¹ (J v + c)
//! ```

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::LANES;

use super::{BAUMGARTE, JointBatch, JointResult, Moment, TileJoint, pair::BodyPair};
use crate::{
    base::Floats,
    joint::{Mobilities, Rows, TRIANGLE_LEN, relative_velocity, sagitta},
    math::{
        self, Lanes,
        spatial::{self, moment},
        wide,
    },
    solver::{SolverBodies, SolverKernels, Substep},
    state::{JointLoad, Layout, State},
};

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct PinBatch<const N: usize, D: SolverKernels<N>> {
    anchors: [Lanes<[f32; N]>; 2],
    /// The lower triangle of `-K⁻¹`, row by row.
    masses: Lanes<D::Triangle>,
    curvature: Lanes<[f32; N]>,
    /// `β C / h`, or at the end of the step `C`.
    push: Lanes<[f32; N]>,
    impulse: Lanes<[f32; N]>,
    total_impulse: Lanes<[f32; N]>,
    pair: BodyPair<N, D>,
    angle: Lanes<f32>,
}

impl<const N: usize, D: SolverKernels<N>> JointBatch<N, D> for PinBatch<N, D> {
    const READS_FREEDOMS: bool = false;

    #[inline(always)]
    fn load<S: Simd>(
        &mut self,
        simd: S,
        joints: [Option<&TileJoint>; LANES],
        state: &State<N, D>,
        bodies: &SolverBodies<'_, N, D>,
        h: f32,
    ) {
        let placement = self.pair.load(simd, &joints, state, bodies);
        [self.impulse, self.total_impulse] = [Lanes::ZERO; 2];
        for (lane, joint) in joints.iter().enumerate() {
            let Some(joint) = joint else { break };
            let load = &state.joints.loads[joint.row as usize];
            self.impulse.set(lane, <[f32; N]>::first_of(&load.forces).scaled(h));
            self.angle.set(lane, load.angle);
        }
        // A free ball joint has no turns to count.
        let counted = Rows::new(&placement, Layout::Pin, self.angle.register(simd)).positions[N];
        self.angle = if N == 2 { Lanes::of(counted) } else { Lanes::ZERO };
    }

    #[inline(always)]
    fn linearise<S: Simd>(
        &mut self,
        simd: S,
        bodies: &mut SolverBodies<'_, N, D>,
        substep: &Substep,
        moment_of_step: Moment,
    ) {
        let (zero, pair) = (f32x8::splat(simd, 0.0), &self.pair);
        let displacements = pair.gather(simd, bodies.displacements);
        let placement = pair.placement(simd, [[zero; 4]; 2], &displacements);
        if moment_of_step == Moment::End {
            self.push.store(placement.gap);
            if N == 2 {
                self.angle =
                    Lanes::of(self.angle.register(simd) + (displacements[1][N] - displacements[0][N]));
            }
            return;
        }

        // A warm start adds v - v_free, so what it should add besides is taken from v_free.
        let (anchors, impulse) = (placement.arms, self.impulse.load::<S, N>(simd));
        let mut shifts = anchors;
        let mut linear = impulse;
        if moment_of_step == Moment::Between {
            shifts = [
                math::sub(anchors[0], self.anchors[0].load(simd)),
                math::sub(anchors[1], self.anchors[1].load(simd)),
            ];
            linear = [zero; N];
        }
        let opposite = math::scale(impulse, -1.0);
        let mut free_velocities = pair.gather(simd, bodies.free_velocities);
        pair.apply(
            &mut free_velocities,
            math::scale(linear, -1.0),
            [moment(shifts[0], opposite), moment(shifts[1], opposite)],
        );
        pair.scatter(bodies.free_velocities, free_velocities);

        let (masses, trace) = self.invert(simd, anchors);
        let mut push = math::scale(placement.gap, BAUMGARTE * substep.inverse_h);
        // An error is closed slowly, unless it is only the joint giving way under its load.
        let load = math::sum(wide::abs(impulse)) * trace * self.pair.compliance.register(simd);
        for axis in 0..N {
            push[axis] = wide::clamp_abs(push[axis], load + load + substep.max_push_speed);
        }
        let velocities = self.pair.gather(simd, bodies.velocities);
        self.curvature.store(sagitta(anchors, &velocities, f32x8::splat(simd, substep.h)));
        self.push.store(push);
        self.masses = Lanes::first_of(&masses.0);
        self.anchors[0].store(anchors[0]);
        self.anchors[1].store(anchors[1]);
    }

    #[inline(always)]
    fn solve<S: Simd>(&mut self, simd: S, body_velocities: &mut [D::Motion], _: &Substep, has_bias: bool) {
        let mut velocities = self.pair.gather(simd, body_velocities);
        let anchors = [self.anchors[0].load::<S, N>(simd), self.anchors[1].load(simd)];
        let mut error = math::add(relative_velocity(anchors, &velocities), self.curvature.load(simd));
        if has_bias {
            error = math::add(error, self.push.load(simd));
        }
        let masses = Mobilities(self.masses.load_padded(simd));
        let old = self.impulse.load::<S, N>(simd);
        let mut impulse = old;
        for i in 0..N {
            for j in 0..N {
                impulse[i] += masses.get(i, j) * error[j];
            }
        }
        if has_bias {
            impulse = math::scale(impulse, (self.pair.compliance.register(simd) + 1.0).recip());
        } else {
            self.total_impulse.store(math::add(self.total_impulse.load(simd), impulse));
        }
        self.impulse.store(impulse);
        let change = math::sub(impulse, old);
        self.pair.apply(&mut velocities, change, [moment(anchors[0], change), moment(anchors[1], change)]);
        self.pair.scatter(body_velocities, velocities);
    }

    #[inline(always)]
    fn result(&self, lane: usize, inverse_h: f32, inverse_dt: f32) -> JointResult<N, D> {
        let mut load = JointLoad::at(self.angle.get(lane));
        load.forces[..N].copy_from_slice(&self.impulse.get(lane).scaled(inverse_h));
        load.force = self.total_impulse.get(lane).scaled(inverse_dt);
        JointResult { load, errors: [self.push.get(lane).length(), 0.0] }
    }
}

impl<const N: usize, D: SolverKernels<N>> PinBatch<N, D> {
    /// `-K⁻¹` for these anchors, and the trace of `K`.
    #[inline(always)]
    fn invert<S: Simd>(&self, simd: S, anchors: [[f32x8<S>; N]; 2]) -> (Mobilities<f32x8<S>>, f32x8<S>) {
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let mut matrix = Mobilities([zero; TRIANGLE_LEN]);
        let mut trace = zero;
        for i in 0..N {
            let mut unit = [zero; N];
            unit[i] = one;
            let mut column = math::scale(unit, self.pair.linear_mobility(simd));
            for side in 0..2 {
                let spin = self.pair.spin_from(side, moment(anchors[side], unit));
                column = math::add(column, spatial::angular_cross(spin, anchors[side]));
            }
            for j in 0..=i {
                matrix.set(i, j, column[j]);
            }
            trace += column[i];
        }
        for pivot in 0..N {
            matrix.sweep(N, pivot, one);
        }
        (matrix, trace)
    }
}
