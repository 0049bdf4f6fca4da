//! One linkage's joints as a system of their own, without contacts.

use throng_exec::lesser;

use super::{
    MIN_SPEED,
    bodies::{IslandBodies, MovedBody},
    joints::{Aim, IslandJoints},
    overlaps::displace,
    system::System,
    twist::{self, Twist},
};
use crate::{
    joint::JointPlan,
    math::{self, vector64::Point},
    solver::SolverKernels,
    state::{Bodies, State},
};

/// The most solves of displacements that close a linkage in one step.
const MAX_CLOSING_SOLVES: usize = 6;

#[derive(Default)]
pub(super) struct LinkageSystem<const N: usize, D: SolverKernels<N>> {
    pub bodies: IslandBodies<N, D>,
    pub joints: IslandJoints<N, D>,
    pub system: System<N>,
    /// The length of a sub-step, in seconds.
    pub h: f64,
    shifts: Vec<Twist>,
    /// The dynamic bodies' centres before the linkage was closed.
    starts: Vec<Point<N>>,
}

impl<const N: usize, D: SolverKernels<N>> LinkageSystem<N, D> {
    /// Copies the joints in these `rows` out of the state, with their bodies, and builds their rows.
    pub fn load(&mut self, state: &State<N, D>, plan: &JointPlan, rows: &[u32], h: f32) {
        let rows = rows.iter().map(|&row| row as usize);
        let body_refs = rows.clone().flat_map(|row| plan.constraints[row].body_refs);
        self.bodies.load(
            &state.bodies,
            body_refs.filter(|body| body.is_dynamic()).map(|body| body.row()),
            state.tolerances.unit,
        );
        self.joints.load(state, &mut self.bodies, rows);
        self.h = h.into();
        self.rebuild(state);
    }

    /// Builds the rows for the bodies as they now are.
    pub fn rebuild(&mut self, state: &State<N, D>) {
        self.bodies.publish();
        self.system.start((0..self.bodies.dynamic_count()).map(|body| self.bodies.mobility(body)));
        self.joints.build(state, &self.bodies, &mut self.system, self.h);
    }

    pub fn solve(&mut self, state: &State<N, D>, aim: Aim) {
        self.joints.set_laws(state, &mut self.system, &self.bodies.velocities, aim);
        let min_speed = MIN_SPEED * f64::from(state.tolerances.unit);
        self.joints.solve(&mut self.system, &mut self.bodies.velocities, min_speed, aim);
    }

    /// Moves the bodies so that the joints close, and adds no energy. In a step of `dt` seconds no body moves
    /// farther than the fastest one can have been torn away, plus what an overlap is pushed. A gap of the
    /// length `tolerance` may be left.
    pub fn close(&mut self, state: &State<N, D>, dt: f32, tolerance: f32) {
        let mut reach =
            (self.bodies.greatest_speed() + f64::from(state.tolerances.max_push_speed)) * f64::from(dt);
        self.starts.clear();
        self.starts.extend((0..self.bodies.dynamic_count()).map(|body| self.bodies.center(body)));
        for solve in 0..MAX_CLOSING_SOLVES {
            if reach <= 0.0 || self.joints.are_closed(state) {
                break;
            }
            self.shifts.clear();
            self.shifts.resize(self.bodies.velocities.len(), Twist::default());
            let aim = Aim::Close { h: self.h };
            self.joints.set_laws(state, &mut self.system, &self.shifts, aim);
            self.joints.solve(&mut self.system, &mut self.shifts, 0.0, aim);
            if solve == 0 {
                self.joints.record_blocked(state, &self.system, dt.into());
            }
            let distance = displace(&mut self.bodies, &self.shifts, reach);
            if distance <= reach && self.joints.are_closed_by(&self.shifts, tolerance.into()) {
                break;
            }
            reach -= lesser(distance, reach);
            self.rebuild(state);
        }
        self.yield_to_closing(dt.into());
    }

    /// Takes from the velocities `v` what the closing, by the displacements `d`, has undone. Joints that
    /// contradict each other pull their bodies into line in every step, and gravity would otherwise speed
    /// those up for ever. Each gains `α d`, with the `α` between 0 and `1 / dt` that leaves the least energy.
    fn yield_to_closing(&mut self, dt: f64) {
        let Self { bodies, starts, .. } = self;
        let (mut opposed, mut moved) = (0.0, 0.0);
        for (body, &start) in starts.iter().enumerate() {
            let shift = math::sub(bodies.center(body), start);
            opposed -= bodies.mass(body) * math::dot(shift, twist::linear(&bodies.velocities[body]));
            moved += bodies.mass(body) * math::dot(shift, shift);
        }
        if opposed > 0.0 {
            let rate = lesser(opposed / moved, 1.0 / dt);
            for (body, &start) in starts.iter().enumerate() {
                let shift = math::sub(bodies.center(body), start);
                bodies.velocities[body]
                    .iter_mut()
                    .zip(shift)
                    .for_each(|(speed, shift)| *speed += rate * shift);
            }
        }
    }

    /// Gives the dynamic bodies their poses and velocities in the world.
    pub fn place(&self, bodies: &mut Bodies<N, D>) {
        self.moved_bodies().for_each(|body| body.place_with_velocity(bodies));
    }

    /// The dynamic bodies as they now are, unless the motion of any has overflowed.
    pub fn moved_bodies(&self) -> impl Iterator<Item = MovedBody<N, D>> {
        let moved = (0..self.bodies.dynamic_count()).map(|body| self.bodies.moved(body));
        let are_finite = moved.clone().all(|body| body.is_finite());
        moved.filter(move |_| are_finite)
    }
}
