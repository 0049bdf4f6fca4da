//! The bodies in contact, as the solver keeps them: a record a quantity, which loads in one or two pieces.

use std::ops::Range;

use fearless_simd::Simd;
use throng_exec::Scratch;

use super::{
    SolverKernels,
    forces::{ForceField, damping_factor, integrate_velocity},
};
use crate::{
    base::Floats,
    broad::BodyRef,
    math::{self, wide},
    state::State,
};

#[derive(Default)]
pub(super) struct Store<const N: usize, D: SolverKernels<N>>([Scratch<D::Motion>; 7]);

impl<const N: usize, D: SolverKernels<N>> Store<N, D> {
    pub fn bodies(&mut self, len: usize) -> Bodies<'_, N, D> {
        Bodies::of(self.0.each_mut().map(|column| column.room(len)))
    }

    /// The velocities, travels and unpushed velocities.
    pub fn outcome(&self) -> [&[D::Motion]; 3] {
        [&self.0[0], &self.0[1], &self.0[2]]
    }
}

pub(crate) struct Bodies<'a, const N: usize, D: SolverKernels<N>> {
    pub velocities: &'a mut [D::Motion],
    /// Since the start of the step.
    pub travels: &'a mut [D::Motion],
    /// What the velocity would be had no resting contact pushed in this sub-step.
    pub unpushed: &'a mut [D::Motion],
    /// What gravity and forces add to it in a sub-step.
    pub kicks: &'a mut [D::Motion],
    /// The share of it that a sub-step's damping leaves.
    keeps: &'a mut [D::Motion],
    /// As [`SolverKernels::inverse_mass_matrix`] gives them.
    pub inverses: &'a mut [D::Motion],
    /// The turn of each since it came to rest.
    pub leans: &'a mut [D::Motion],
}

impl<'a, const N: usize, D: SolverKernels<N>> Bodies<'a, N, D> {
    fn of([velocities, travels, unpushed, kicks, keeps, inverses, leans]: [&'a mut [D::Motion]; 7]) -> Self {
        Self { velocities, travels, unpushed, kicks, keeps, inverses, leans }
    }

    pub fn reborrow(&mut self) -> Bodies<'_, N, D> {
        Bodies::of([
            self.velocities,
            self.travels,
            self.unpushed,
            self.kicks,
            self.keeps,
            self.inverses,
            self.leans,
        ])
    }

    /// Cuts off the bodies of the next tile.
    pub fn take(&mut self, tile: Range<usize>) -> Self {
        let Self { velocities, travels, unpushed, kicks, keeps, inverses, leans } = self;
        let columns = [velocities, travels, unpushed, kicks, keeps, inverses, leans];
        Self::of(
            columns.map(|column| column.split_off_mut(..tile.len()).expect("the tiles add up to the whole")),
        )
    }

    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        simd: S,
        state: &State<N, D>,
        field: &ForceField<N>,
        sides: &[BodyRef],
        h: f32,
    ) {
        self.travels.fill(Floats::ZERO);
        for (index, &side) in sides.iter().enumerate() {
            let [mut velocity, mut kick, mut inverse, mut lean]: [D::Motion; 4] = [Floats::ZERO; 4];
            let mut damping: [f32; 2] = [0.0; 2];
            if side != BodyRef::RESTING {
                let ((hot, lane), (cold, _)) = (state.bodies.hot(side.row()), state.bodies.cold(side.row()));
                velocity = motion::<N, D>(hot.velocity.get(lane), cold.angular_velocity.get(lane));
                if side.is_dynamic() {
                    let (rotation, mass) = (cold.rotation.get(lane), cold.inverse_mass.get(lane));
                    let mut acceleration =
                        field.constant_acceleration(cold.gravity_scale.get(lane), cold.force.get(lane), mass);
                    if !field.attractors.is_empty() {
                        // Attraction is taken where the sub-steps are on average, so that touching bodies keep their orbit.
                        let anchor = D::rotate(rotation, cold.center.get(lane));
                        let ahead =
                            math::scale(hot.velocity.get(lane), 0.5 * h * (state.substeps - 1) as f32);
                        let center = math::add(hot.position.get(lane), math::add(anchor, ahead));
                        let attracted = field.add_attraction(
                            simd,
                            wide::splat(simd, acceleration),
                            wide::splat(simd, center),
                        );
                        acceleration = wide::lane(attracted, 0);
                    }
                    let (inertia, mut twist) = (cold.inverse_inertia.get(lane), cold.torque.get(lane));
                    if twist != Floats::ZERO {
                        twist = D::apply_inverse_inertia(rotation, inertia, twist);
                    }
                    lean = motion::<N, D>([0.0; N], cold.lean.get(lane));
                    kick = motion::<N, D>(acceleration, twist).scaled(h);
                    (damping, inverse) =
                        (cold.damping.get(lane), D::inverse_mass_matrix(rotation, mass, inertia));
                }
            }
            let [linear, angular]: [f32; 2] = damping.map(|rate| damping_factor(rate, h));
            for (part, keep) in self.keeps[index].floats_mut().iter_mut().enumerate() {
                *keep = if part < N { linear } else { angular };
            }
            (self.velocities[index], self.unpushed[index]) = (velocity, velocity);
            (self.kicks[index], self.inverses[index], self.leans[index]) = (kick, inverse, lean);
        }
    }

    /// Starts a sub-step: forces, damping, and the last sub-step's impulses again. A contact's normal and
    /// arms stay fixed through a step, so those are what the body gained then, and no contact is read.
    #[inline(always)]
    pub fn accelerate(&mut self) {
        let forces = Floats::flat(self.kicks).iter().zip(Floats::flat(self.keeps));
        let velocities = Floats::flat_mut(self.velocities).iter_mut().zip(Floats::flat_mut(self.unpushed));
        for ((velocity, unpushed), (kick, keep)) in velocities.zip(forces) {
            let pushed: f32 = *velocity - *unpushed;
            *unpushed = integrate_velocity(*velocity, *kick, *keep);
            *velocity = *unpushed + pushed;
        }
    }

    #[inline(always)]
    pub fn travel(&mut self, h: f32) {
        for (travel, velocity) in Floats::flat_mut(self.travels).iter_mut().zip(Floats::flat(self.velocities))
        {
            *travel += velocity * h;
        }
    }
}

#[inline(always)]
fn motion<const N: usize, D: SolverKernels<N>>(linear: [f32; N], angular: D::Angular) -> D::Motion {
    let mut motion: D::Motion = Floats::ZERO;
    motion.floats_mut()[..N].copy_from_slice(&linear);
    motion.floats_mut()[N..][..angular.floats().len()].copy_from_slice(angular.floats());
    motion
}

/// The linear and the angular.
#[inline(always)]
pub(super) fn parts<const N: usize, D: SolverKernels<N>>(motion: D::Motion) -> ([f32; N], D::Angular) {
    (Floats::first_of(motion.floats()), Floats::first_of(&motion.floats()[N..]))
}
