//! Taking one island through a step.
//!
//! The sub-steps are leapfrog steps: a *kick* applies the forces, a solve adds the contacts' impulses, and a
//! *drift* moves the bodies. A world's velocities are those of a drift of its own sub-step `h₀`. So the
//! forces have been applied up to `t + (h + h₀) / 2` when a drift of `h` starts at `t`, and a free body takes
//! the same path here as in the integrator. A last kick and solve end the step.
//!
//! A sub-step is as long as its manifolds can be trusted. An island at rest takes one, unless it has
//! joints, with which no sub-step is longer than the world's.

use throng_exec::{greater, lesser};

use super::{
    Input, Members, Output,
    bodies::{IslandBodies, angular},
    colliders::IslandColliders,
    contacts::{self, ActiveContact},
    joints::{Aim, IslandJoints},
    pairs::IslandPairs,
    row::Row,
    system::System,
    twist::Twist,
};
use crate::{
    base::Floats,
    joint::MAX_SUBSTEP_ANGLE,
    math::{self, vector64::to_f32},
    solver::SolverKernels,
    state::{ColliderProxy, ContactStatus},
};

const MAX_SUBSTEPS: usize = 16;

/// Once an island's Newton steps times its pairs have come to this, a blow gets no sub-step of its own.
const WORK_BUDGET: usize = 8192;

/// A shape that spins fast gets its sub-steps for longer. Without them it turns deep into its neighbours,
/// whose contacts then contradict each other and shoot it out.
const WORK_BUDGET_FOR_SPINS: usize = 8 * WORK_BUDGET;

/// In one sub-step, a shape that has a contact turns by at most this many radians, and a blow carries it at
/// most this fraction of its size beyond where the blow lands.
pub(super) const MAX_ANGLE: f64 = 0.25;
const MAX_OVERRUN: f64 = 0.5;

/// The manifolds are kept if no body has moved by this fraction of the slop, or turned by this many radians.
const STALE_DISTANCE: f64 = 1e-4;
const STALE_ANGLE: f64 = 1e-6;

/// An approach of less than this fraction of the sleep speed is no blow.
const FAINT_BLOW: f32 = 0.2;

#[derive(Default)]
pub(super) struct Stepper<const N: usize, D: SolverKernels<N>> {
    pub bodies: IslandBodies<N, D>,
    pub colliders: IslandColliders<N, D>,
    pub pairs: IslandPairs<N, D>,
    pub contacts: Vec<ActiveContact>,
    pub joints: IslandJoints<N, D>,
    pub system: System<N>,
    /// A twist for each body: its acceleration, or the speed at which it is pushed out of an overlap.
    pub twists: Vec<Twist>,
    /// The velocities before a round of bounces.
    pub before_round: Vec<Twist>,
    /// The times up to which the forces have been applied: now, and at the last solve.
    kicked: f64,
    solved: f64,
    /// Whether the impulses that the pairs have stored include a blow.
    stores_blow: bool,
    /// Whether a joint could not be closed, and whether the joints are worth mending.
    pub is_blocked: bool,
    pub may_be_torn: bool,
}

impl<const N: usize, D: SolverKernels<N>> Stepper<N, D> {
    /// Steps the island that has these constraints and these rows of joints, and adds its results to the
    /// `output`.
    pub fn step(&mut self, input: &Input<'_, N, D>, island: Members<'_>, output: &mut Output<N, D>) {
        self.load(input, island);
        self.run_substeps(input);
        self.write_results(input, output);
        // The copies must not keep a removed polygon alive.
        self.colliders.clear();
    }

    fn load(&mut self, input: &Input<'_, N, D>, members: Members<'_>) {
        let state = input.state;
        let [island, joints] = members.map(|list| list.iter().map(|&[_, index]| index as usize));
        let body_refs = (island.clone().flat_map(|index| input.constraints[index].body_refs))
            .chain(joints.clone().flat_map(|row| input.joints[row].body_refs));
        let rows = body_refs.filter(|body| body.is_dynamic()).map(|body| body.row());
        self.bodies.load(&state.bodies, rows, state.tolerances.unit);
        self.joints.load(state, &mut self.bodies, joints);
        self.pairs.clear();
        for mut contact in island.map(|index| state.contacts.now()[index]) {
            // A step that is taken again must not count its push twice.
            contact.push_count -= u8::from(contact.impulse > 0.0);
            let slots = contact.key.slots();
            self.pairs.add(contact, slots.map(|slot| self.colliders.index_of(state, &mut self.bodies, slot)));
        }
        self.system.iterations = 0;
        [self.is_blocked, self.may_be_torn] = [false; 2];
        self.kicked = 0.0;
        self.solved = 0.0;
    }

    fn run_substeps(&mut self, input: &Input<'_, N, D>) {
        let dt = f64::from(input.dt);
        let world_substep = input.substep();
        let stale_distance = STALE_DISTANCE * f64::from(input.state.tolerances.slop);
        self.collide(input, dt);
        let mut remaining = dt;
        let mut substeps_left = MAX_SUBSTEPS;
        while remaining > 0.0 {
            if !self.has_budget() {
                let mut longest = self.longest_for_joints();
                if self.work() < WORK_BUDGET_FOR_SPINS {
                    longest = lesser(self.longest_for_spins(), longest);
                }
                substeps_left = (libm::ceil(remaining / longest) as usize).clamp(1, substeps_left);
            }
            let time = dt - remaining;
            let shortest = remaining / substeps_left as f64;
            // A bounce is worth a shorter sub-step than anything else, while there are many to spare.
            let soon = shortest / substeps_left as f64;
            if self.contacts.iter().any(|contact| contact.restitution > 0.0) {
                self.kick(input, time + 0.5 * world_substep);
                while self.bounce(input, soon) {
                    self.collide(input, remaining);
                    if !self.has_budget() {
                        break;
                    }
                }
            }
            let h = self.choose_substep(input, remaining, shortest, soon);
            self.kick(input, time + 0.5 * (h + world_substep));
            self.solve(input, h, false);
            remaining -= h;
            substeps_left -= 1;
            if self.bodies.drift(h, stale_distance, STALE_ANGLE) {
                self.collide(input, remaining);
            } else if h == dt
                && self.joints.is_empty()
                && self.contacts.iter().all(|contact| contact.approach_speed * dt < stale_distance)
            {
                // The island is at rest, so the last solve would only repeat this one.
                self.pairs.records.iter_mut().for_each(|record| record.total_impulse *= dt / self.kicked);
                return self.push_apart(input);
            }
        }
        self.measure_approach_speeds();
        self.kick(input, dt);
        self.solve(input, world_substep, true);
        if self.stores_blow {
            self.measure_loads(input);
        }
        self.push_apart(input);
    }

    /// Stores the impulses that the forces alone call for, and leaves the velocities as they are. The next
    /// step warm starts from those, and would repeat a blow in each of its sub-steps.
    fn measure_loads(&mut self, input: &Input<'_, N, D>) {
        self.twists.clone_from(&self.bodies.velocities);
        self.bodies.kick(input.field, input.substep());
        let h = input.substep();
        self.set_laws(input, h, 0.0, true);
        self.solve_rows(input, Aim::Settle { h, time: h });
        self.store_impulses(1.0);
        self.joints.store_forces(h);
        self.bodies.velocities.clone_from(&self.twists);
    }

    /// Solves the system, whose contacts have their laws, with those that `aim` calls for in its joints.
    pub fn solve_rows(&mut self, input: &Input<'_, N, D>, aim: Aim) {
        self.joints.set_laws(input.state, &mut self.system, &self.bodies.velocities, aim);
        self.joints.solve(&mut self.system, &mut self.bodies.velocities, input.min_speed(), aim);
    }

    pub fn has_budget(&self) -> bool {
        self.work() < WORK_BUDGET
    }

    fn work(&self) -> usize {
        self.system.iterations * self.pairs.records.len()
    }

    fn collide(&mut self, input: &Input<'_, N, D>, horizon: f64) {
        let Self { bodies, colliders, pairs, system, contacts, joints, .. } = self;
        pairs.collide(input, bodies, colliders, horizon as f32);
        contacts::build(input, bodies, colliders, pairs, system, contacts);
        joints.build(input.state, bodies, system, input.substep());
        let origin = to_f32(bodies.origin());
        for (record, contact) in pairs.records.iter_mut().zip(&mut pairs.contacts) {
            record.status = ContactStatus::Separated;
            if contact.status == ContactStatus::Separated {
                contact.impulses = Floats::ZERO;
            } else if record.total_impulse == 0.0 {
                record.has_been_near = true;
                (record.contact.normal, record.contact.part) = (contact.normal, contact.part);
                record.contact.point = math::add(contact.point, origin);
            }
        }
    }

    /// Applies the forces up to `time`, or to the end of the step.
    fn kick(&mut self, input: &Input<'_, N, D>, time: f64) {
        let time = lesser(time, input.dt.into());
        self.bodies.kick(input.field, time - self.kicked);
        self.kicked = time;
    }

    fn measure_approach_speeds(&mut self) {
        for contact in &mut self.contacts {
            let speeds = self.system.problem.jacobians[contact.points()]
                .iter()
                .map(|row| contact.approach::<N>(row, &self.bodies.velocities));
            contact.approach_speed = speeds.fold(0.0, greater);
        }
    }

    pub fn measure_accelerations(&mut self, input: &Input<'_, N, D>) {
        self.twists.clear();
        self.twists.extend(
            (0..self.bodies.velocities.len()).map(|body| self.bodies.acceleration(input.field, body)),
        );
    }

    /// The longest sub-step in which no body turns too far for its joints.
    fn longest_for_joints(&self) -> f64 {
        let spins = self.joints.bodies().map(|body| angular::<N, D>(&self.bodies.velocities[body]).length());
        (MAX_SUBSTEP_ANGLE / spins.fold(0.0, greater)).into()
    }

    /// The longest sub-step in which no shape turns too far for its contacts.
    fn longest_for_spins(&self) -> f64 {
        let colliders =
            self.contacts.iter().flat_map(|contact| self.pairs.contacts[contact.pair].key.slots());
        let spins = colliders
            .map(|index| index as usize)
            .filter(|&index| !self.colliders.proxies[index].has(ColliderProxy::<N>::CENTERED_BALL))
            .map(|index| {
                angular::<N, D>(&self.bodies.velocities[self.colliders.owners[index] as usize]).length()
            });
        MAX_ANGLE / f64::from(spins.fold(0.0, greater))
    }

    /// The length of the next sub-step. It ends at the next bounce, but not before `soon`, and otherwise is
    /// no shorter than `shortest`.
    fn choose_substep(&mut self, input: &Input<'_, N, D>, remaining: f64, shortest: f64, soon: f64) -> f64 {
        self.measure_approach_speeds();
        self.measure_accelerations(input);
        // The margin keeps rounding from adding a sub-step.
        let for_joints = || lesser(self.longest_for_joints(), 1.001 * input.substep());
        let mut longest =
            lesser(self.longest_for_spins(), if self.joints.is_empty() { remaining } else { for_joints() });
        let mut next_bounce = remaining;
        for contact in &self.contacts {
            let size = greater(contact.constraint.size(), input.state.tolerances.slop);
            let overrun = MAX_OVERRUN * f64::from(size);
            if contact.restitution == 0.0 && contact.approach_speed * remaining < overrun {
                continue;
            }
            for (row, separation) in
                self.system.problem.jacobians[contact.points()].iter().zip(contact.separations)
            {
                let speed = contact.approach::<N>(row, &self.bodies.velocities);
                let acceleration = contact.max_acceleration::<N>(row, &self.twists);
                let gap = greater(separation, 0.0);
                if contact.bounces(input, speed + acceleration * remaining, acceleration) && speed > 0.0 {
                    // This solves gap = speed t + acceleration t² / 2.
                    let time = 2.0 * gap / (speed + (speed * speed + 2.0 * acceleration * gap).sqrt());
                    next_bounce = lesser(time, next_bounce);
                } else if speed > 0.0 {
                    longest = lesser((gap + overrun) / speed, longest);
                }
            }
        }
        // Equal sub-steps leave no sliver at the end.
        let even = remaining / libm::ceil(remaining / greater(longest, shortest));
        lesser(greater(next_bounce, soon), even)
    }

    /// Solves all contacts, so that none closes by more than its separation in the next `h` seconds.
    ///
    /// The last solve leaves a point that is apart and unloaded, or that is about to bounce, to the next
    /// step.
    fn solve(&mut self, input: &Input<'_, N, D>, h: f64, is_last: bool) {
        // The stored impulses are those of the forces of one of the world's sub-steps.
        let time = self.kicked - self.solved;
        let span = time / input.substep();
        self.solved = self.kicked;
        self.set_laws(input, h, span, is_last);
        // Rounding can leave the last solve a sliver of time, whose impulses say nothing of the loads.
        let span = if is_last && span < 1e-6 { 0.0 } else { span };
        if span > 0.0 {
            self.bodies.free_velocities.clone_from(&self.bodies.velocities);
        }
        self.solve_rows(input, if is_last { Aim::Settle { h, time } } else { Aim::Advance { h, time } });
        self.record_impulses();
        if span > 0.0 {
            self.joints.store_forces(greater(span, 0.25) * input.substep());
            self.store_impulses(1.0 / greater(span, 0.25));
            let (rows, faint) = (&self.system.problem.rows, FAINT_BLOW * input.state.tolerances.sleep_speed);
            self.stores_blow = self.contacts.iter().any(|contact| {
                let is_struck =
                    |row: &Row| row.impulse > 0.0 && contact.approach_speed - row.bias > faint.into();
                rows[contact.points()].iter().any(is_struck)
            });
        }
    }

    /// Prepares the rows for [`Stepper::solve`]. Their guesses are the stored impulses times `span`.
    fn set_laws(&mut self, input: &Input<'_, N, D>, h: f64, span: f64, is_last: bool) {
        let is_out_of_work = !self.has_budget();
        for contact in &self.contacts {
            let impulses = &self.pairs.contacts[contact.pair].impulses;
            let is_bouncing = (is_last || is_out_of_work && contact.constraint.bounces())
                && contact.bounces(input, contact.approach_speed, 0.0)
                && contact.approach_speed > f64::from(input.state.tolerances.sleep_speed);
            contact.set_points(&mut self.system.problem.rows, |point| {
                let gap = greater(contact.separations[point], 0.0);
                let waits =
                    is_bouncing || is_last && gap > 0.0 && contact.stored_impulse(impulses, point) == 0.0;
                (!waits).then_some(gap / h)
            });
            contact.set_friction::<N>(&mut self.system.problem.rows, &self.bodies.velocities, h);
            contact.guess::<N>(&mut self.system.problem.rows, impulses, span);
            for row in &mut self.system.problem.rows[contact.points()] {
                row.is_closing = contact.approach_speed > row.bias;
            }
        }
    }

    fn store_impulses(&mut self, factor: f64) {
        for contact in &self.contacts {
            self.pairs.contacts[contact.pair].impulses =
                contact.impulses::<N, _>(&self.system.problem.rows, factor);
        }
    }
}
