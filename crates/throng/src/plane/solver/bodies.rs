//! The bodies in contact, as the solver keeps them: four floats a quantity, which one load fetches.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::Scratch;

use crate::{
    attractor::Pull,
    math,
    plane::{Plane, times},
    state::State,
    step::solids::Side,
};

/// Along x, along y, about the centre of mass, and a spare.
pub(super) type Motion = [f32; 4];

#[derive(Default)]
pub(super) struct Store([Scratch<Motion>; 6]);

impl Store {
    pub fn bodies(&mut self, len: usize) -> Bodies<'_> {
        Bodies::of(self.0.each_mut().map(|column| column.room(len)))
    }

    /// A body's velocity, travel and unpushed velocity.
    #[inline(always)]
    pub fn outcome(&self, index: usize) -> [Motion; 3] {
        [self.0[0][index], self.0[1][index], self.0[2][index]]
    }
}

pub(super) struct Bodies<'a> {
    pub velocities: &'a mut [Motion],
    /// Since the start of the step.
    pub travels: &'a mut [Motion],
    /// What the velocity would be had no resting contact pushed in this sub-step.
    pub unpushed: &'a mut [Motion],
    /// What gravity and forces add to it in a sub-step.
    pub kicks: &'a mut [Motion],
    /// The share of it that a sub-step's damping leaves.
    keeps: &'a mut [Motion],
    /// Of the mass, twice, and of the inertia.
    pub inverses: &'a mut [Motion],
}

impl<'a> Bodies<'a> {
    fn of([velocities, travels, unpushed, kicks, keeps, inverses]: [&'a mut [Motion]; 6]) -> Self {
        Self { velocities, travels, unpushed, kicks, keeps, inverses }
    }

    pub fn reborrow(&mut self) -> Bodies<'_> {
        Bodies::of([self.velocities, self.travels, self.unpushed, self.kicks, self.keeps, self.inverses])
    }

    /// Cuts off the bodies of the next tile.
    pub fn take(&mut self, tile: Range<usize>) -> Self {
        let Self { velocities, travels, unpushed, kicks, keeps, inverses } = self;
        let columns = [velocities, travels, unpushed, kicks, keeps, inverses];
        Self::of(
            columns.map(|column| column.split_off_mut(..tile.len()).expect("the tiles add up to the whole")),
        )
    }

    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        simd: S,
        state: &State<2, Plane>,
        pulls: &[Pull<2>],
        sides: &[Side],
        h: f32,
    ) {
        self.travels.fill([0.0; 4]);
        for (index, &side) in sides.iter().enumerate() {
            let (mut velocity, mut kick, mut keep, mut inverse) = ([0.0; 4], [0.0; 4], [1.0; 4], [0.0; 4]);
            if side != Side::RESTING {
                let ((course, lane), (pack, _)) =
                    (state.bodies.course(side.row()), state.bodies.pack(side.row()));
                let [x, y]: [f32; 2] = course.velocity.get(lane);
                velocity = [x, y, pack.spin.get(lane), 0.0];
                if side.is_dynamic() {
                    let (mass, inertia): (f32, f32) =
                        (pack.inverse_mass.get(lane), pack.inverse_inertia.get(lane));
                    let gravity: [f32; 2] = math::scale(state.gravity, pack.gravity_scale.get(lane));
                    let mut acceleration: [f32; 2] =
                        math::add(gravity, math::scale(pack.force.get(lane), mass));
                    for pull in pulls {
                        // Taken where the sub-steps are on average, so that touching bodies keep their orbit.
                        let arm: [f32; 2] = times(pack.rotation.get(lane), pack.center.get(lane));
                        let ahead: [f32; 2] = math::scale([x, y], 0.5 * h * (state.substeps - 1) as f32);
                        let [x, y]: [f32; 2] = math::add(course.position.get(lane), math::add(arm, ahead));
                        let [x, y] = pull.at(simd, [f32x8::splat(simd, x), f32x8::splat(simd, y)]);
                        acceleration = math::add(acceleration, [x[0], y[0]]);
                    }
                    let [linear, angular]: [f32; 2] = pack.damping.get(lane);
                    kick = math::scale(
                        [acceleration[0], acceleration[1], pack.torque.get(lane) * inertia, 0.0],
                        h,
                    );
                    keep = [linear, linear, angular, 0.0].map(|rate| 1.0 / (1.0 + rate * h));
                    inverse = [mass, mass, inertia, 0.0];
                }
            }
            (self.velocities[index], self.unpushed[index]) = (velocity, velocity);
            (self.kicks[index], self.keeps[index], self.inverses[index]) = (kick, keep, inverse);
        }
    }

    /// Starts a sub-step: forces, damping, and the last sub-step's impulses again. A contact's normal and
    /// arms stay fixed through a step, so those are what the body gained then, and no contact is read.
    #[inline(always)]
    pub fn accelerate(&mut self) {
        let forces = self.kicks.as_flattened().iter().zip(self.keeps.as_flattened());
        let velocities = self.velocities.as_flattened_mut().iter_mut().zip(self.unpushed.as_flattened_mut());
        for ((velocity, unpushed), (kick, keep)) in velocities.zip(forces) {
            let pushed: f32 = *velocity - *unpushed;
            *unpushed = (*velocity + kick) * keep;
            *velocity = *unpushed + pushed;
        }
    }

    #[inline(always)]
    pub fn travel(&mut self, h: f32) {
        for (travel, velocity) in
            self.travels.as_flattened_mut().iter_mut().zip(self.velocities.as_flattened())
        {
            *travel += velocity * h;
        }
    }
}
