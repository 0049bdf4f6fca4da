//! The two bodies of each joint of a batch: their masses, where they started, and applying impulses to them.

use fearless_simd::{Simd, f32x8};
use throng_exec::{LANES, gather, scatter};

use super::TileJoint;
use crate::{
    joint::{Ends, Placement},
    math::{
        self, Lanes,
        spatial::{Angular, freedoms},
    },
    solver::{SolverBodies, SolverKernels, WideMotions},
    state::State,
};

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct BodyPair<const N: usize, D: SolverKernels<N>> {
    /// The indices of A and of B among the solver's bodies. An empty lane has 0, which is a dummy body.
    bodies: [[u32; LANES]; 2],
    inverse_masses: [Lanes<f32>; 2],
    /// In 3D, the entries xx, yy, zz, yz, zx and xy.
    inverse_inertias: [Lanes<D::SymmetricTensor>; 2],
    /// The placement at the start of the step.
    gap: Lanes<[f32; N]>,
    arms: [Lanes<[f32; N]>; 2],
    /// See [`TileJoint::compliance`].
    pub compliance: Lanes<f32>,
}

impl<const N: usize, D: SolverKernels<N>> BodyPair<N, D> {
    /// Returns the joints' placement, of which the pair keeps all but the frames.
    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        simd: S,
        joints: &[Option<&TileJoint>; LANES],
        state: &State<N, D>,
        bodies: &SolverBodies<'_, N, D>,
    ) -> Placement<f32x8<S>, N> {
        let mut ends = Ends::zero(simd);
        self.bodies = [[0; LANES]; 2];
        for (lane, joint) in joints.iter().enumerate() {
            let Some(joint) = joint else { break };
            [self.bodies[0][lane], self.bodies[1][lane]] = joint.bodies;
            self.compliance.set(lane, joint.compliance());
            ends.set_lane(lane, &Ends::of(&state.joints.setups[joint.row as usize], &state.bodies));
        }
        let placement = ends.place();
        let inverse_masses = self.gather(simd, bodies.inverse_masses);
        self.gap.store(placement.gap);
        for side in 0..2 {
            self.inverse_masses[side] = Lanes::of(inverse_masses[side][0]);
            self.inverse_inertias[side] =
                Lanes::first_of(&inverse_masses[side][if N == 2 { 2 } else { 1 }..]);
            self.arms[side].store(placement.arms[side]);
        }
        placement
    }

    /// The placement after the bodies' `displacements`, given the `frames` at the start of the step.
    #[inline(always)]
    pub fn placement<S: Simd>(
        &self,
        simd: S,
        frames: [[f32x8<S>; 4]; 2],
        displacements: &WideMotions<S>,
    ) -> Placement<f32x8<S>, N> {
        let arms = [self.arms[0].load(simd), self.arms[1].load(simd)];
        Placement { gap: self.gap.load(simd), arms, frames }.moved(displacements)
    }

    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, column: &[D::Motion]) -> WideMotions<S> {
        [gather(simd, column, &self.bodies[0]), gather(simd, column, &self.bodies[1])]
    }

    #[inline(always)]
    pub fn scatter<S: Simd>(&self, column: &mut [D::Motion], [a, b]: WideMotions<S>) {
        scatter(column, &self.bodies[0], a);
        scatter(column, &self.bodies[1], b);
    }

    /// `1 / mA + 1 / mB`.
    #[inline(always)]
    pub fn linear_mobility<S: Simd>(&self, simd: S) -> f32x8<S> {
        self.inverse_masses[0].register(simd) + self.inverse_masses[1].register(simd)
    }

    /// `I⁻¹ L`, for one side.
    #[inline(always)]
    pub fn spin_from<S: Simd>(&self, side: usize, impulse: Angular<f32x8<S>>) -> Angular<f32x8<S>> {
        let [xx, yy, zz, yz, zx, xy] = self.inverse_inertias[side].load_padded(impulse[0].simd);
        if N == 2 {
            [xx * impulse[0]; 3]
        } else {
            math::to_basis(&[[xx, xy, zx], [xy, yy, yz], [zx, yz, zz]], impulse)
        }
    }

    /// Adds a `linear` impulse and an `angular` one about its centre to B, and takes them from A. Each side
    /// has its own angular impulse.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        velocities: &mut WideMotions<S>,
        linear: [f32x8<S>; N],
        angular: [Angular<f32x8<S>>; 2],
    ) {
        for side in 0..2 {
            let inverse_mass = self.inverse_masses[side].register(linear[0].simd);
            let spin = self.spin_from(side, angular[side]);
            for axis in 0..freedoms(N) {
                let change = if axis < N { linear[axis] * inverse_mass } else { spin[axis - N] };
                let velocity = &mut velocities[side][axis];
                *velocity = if side == 0 { *velocity - change } else { *velocity + change };
            }
        }
    }
}
