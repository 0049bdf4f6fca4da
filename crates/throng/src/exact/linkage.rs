//! One linkage's joints as a system of their own, without contacts.

use throng_exec::{greater, lesser};

use super::{
    MIN_SPEED,
    bodies::{IslandBodies, MovedBody},
    joints::{Aim, IslandJoints},
    overlaps::displace,
    row::{Jacobian, Law},
    system::System,
    twist::{self, Twist},
};
use crate::{
    base::Floats,
    joint::{JointPlan, Walls},
    math::{
        self,
        vector64::{Point, to_f64},
    },
    solver::SolverKernels,
    state::{Bodies, State},
};

/// The most solves of displacements that close a linkage in one step.
const MAX_CLOSING_SOLVES: usize = 6;

/// Closing lifts a body out of a wall by at most this many slops.
const MAX_LIFT: f32 = 4.0;

/// A linkage is not closed while a body is pressed into a wall by this fraction of its radius.
const BLOCKING_DEPTH: f64 = 0.1;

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
    /// The walls that the closing respects: a body, a normal, and the room that the body has. Their rows come
    /// first.
    walls: Vec<(usize, [f32; N], f64)>,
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
        self.walls.clear();
        self.rebuild(state);
    }

    /// Builds the rows for the bodies as they now are.
    pub fn rebuild(&mut self, state: &State<N, D>) {
        self.bodies.publish();
        self.system.start((0..self.bodies.dynamic_count()).map(|body| self.bodies.mobility(body)));
        for &(body, normal, _) in &self.walls {
            self.system.add_constraint([self.bodies.ground(), body]);
            self.system.add_row(Jacobian([Twist::default(), twist::join(normal, &[])]), 0.0);
        }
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
    pub fn close(&mut self, state: &State<N, D>, walls: &Walls, dt: f32, tolerance: f32) {
        let mut reach =
            (self.bodies.greatest_speed() + f64::from(state.tolerances.max_push_speed)) * f64::from(dt);
        self.starts.clear();
        self.starts.extend((0..self.bodies.dynamic_count()).map(|body| self.bodies.center(body)));
        for solve in 0..MAX_CLOSING_SOLVES {
            if reach <= 0.0 || self.joints.are_closed(state) {
                break;
            }
            if solve == 0 && !self.add_walls(state, walls) {
                break;
            }
            for (&(body, normal, room), row) in self.walls.iter().zip(&mut self.system.problem.rows) {
                let moved = math::dot(to_f64(normal), math::sub(self.bodies.center(body), self.starts[body]));
                (row.law, row.bias) = (Law::Push, room + moved);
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
        self.system.problem.rows[..self.walls.len()].iter_mut().for_each(|row| row.law = Law::Off);
        self.yield_to_closing(dt.into());
    }

    /// Takes the walls that a body has been pulled into, or all if the joints are wide open. The slight
    /// errors of a chain that lies on the floor are not worth their rows. Returns whether the linkage may be
    /// closed at all.
    fn add_walls(&mut self, state: &State<N, D>, walls: &Walls) -> bool {
        let slop = state.tolerances.slop;
        let is_open = self.joints.errors(state)[0] > slop;
        for (body, &row) in self.bodies.dynamic_rows().iter().enumerate() {
            if walls
                .of(row)
                .iter()
                .any(|wall| f64::from(-wall.separation) > BLOCKING_DEPTH * self.bodies.radius(body))
            {
                self.walls.clear();
                return false;
            }
            let sag = state.tolerances.for_size(self.bodies.radius(body) as f32).slop;
            let walls = walls.of(row).iter().filter(|wall| is_open || wall.separation < -sag);
            // A body that is pressed in is moved a little way out, or the solve's tolerance would let it
            // creep on.
            let room = |separation: f32| {
                greater(separation, lesser(greater(separation + sag, -MAX_LIFT * slop), 0.0))
            };
            self.walls.extend(
                walls.map(|wall| (body, Floats::first_of(&wall.normal), room(wall.separation).into())),
            );
        }
        if !self.walls.is_empty() {
            self.rebuild(state);
        }
        true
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
