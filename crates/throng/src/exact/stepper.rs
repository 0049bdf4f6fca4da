//! Taking one island through a step.
//!
//! The sub-steps are leapfrog steps: a *kick* applies the forces, a solve adds the contacts' impulses, and a
//! *drift* moves the bodies. A world's velocities are those of a drift of its own sub-step `h₀`. So the forces
//! have been applied up to `t + (h + h₀) / 2` when a drift of `h` starts at `t`, and a free body takes the same
//! path here as in the integrator. A last kick and solve end the step.
//!
//! A sub-step is as long as its manifolds can be trusted. An island at rest takes one.

use throng_exec::{greater, lesser};

use super::{
    Input, Output,
    bodies::{IslandBodies, angular},
    colliders::IslandColliders,
    contacts::{self, ActiveContact},
    pairs::IslandPairs,
    system::System,
    twist::{self, Twist},
};
use crate::{
    base::Floats,
    math::{
        self,
        vector64::{length, to_f32},
    },
    solver::{Load, SolverKernels, StrainGauge},
    state::{ColliderProxy, Contact, ContactStatus, Strain, pair_key},
};

const MAX_SUBSTEPS: usize = 16;

/// Once an island's Newton steps times its pairs have come to this, the rest of the step is one sub-step.
const WORK_BUDGET: usize = 8192;

/// In one sub-step, a shape that has a contact turns by at most this many radians, and a blow carries it at
/// most this fraction of its size beyond where the blow lands.
const MAX_ANGLE: f64 = 0.25;
const MAX_OVERRUN: f64 = 0.5;

/// The manifolds are kept if no body has moved by this fraction of the slop, or turned by this many radians.
const STALE_DISTANCE: f64 = 1e-4;
const STALE_ANGLE: f64 = 1e-6;

/// A speed of less than this many length units a second is not worth a solve, or a bounce.
const MIN_SPEED: f64 = 1e-7;
const MIN_BOUNCE_SPEED: f64 = 1e-3;

/// A blow passes along a chain until it has fallen to this fraction of its speed.
const FAINTEST_ECHO: f64 = 1e-3;

#[derive(Default)]
pub(super) struct Stepper<const N: usize, D: SolverKernels<N>> {
    bodies: IslandBodies<N, D>,
    colliders: IslandColliders<N, D>,
    pairs: IslandPairs<N, D>,
    contacts: Vec<ActiveContact>,
    system: System<N>,
    /// A twist for each body: its acceleration, or the speed at which it is pushed out of an overlap.
    twists: Vec<Twist>,
    /// The times up to which the forces have been applied: now, and at the last solve.
    kicked: f64,
    solved: f64,
}

impl<const N: usize, D: SolverKernels<N>> Stepper<N, D> {
    /// Steps the island that has these constraints, and adds its results to the `output`.
    pub fn step(
        &mut self,
        input: &Input<'_, N, D>,
        island: impl Iterator<Item = usize> + Clone,
        output: &mut Output<N, D>,
    ) {
        self.load(input, island);
        self.run_substeps(input);
        self.write_results(input, output);
        // The copies must not keep a removed polygon alive.
        self.colliders.clear();
    }

    fn load(&mut self, input: &Input<'_, N, D>, island: impl Iterator<Item = usize> + Clone) {
        let state = input.state;
        let body_refs = island.clone().flat_map(|index| input.constraints[index].body_refs);
        let rows = body_refs.filter(|body| body.is_dynamic()).map(|body| body.row());
        self.bodies.load(&state.bodies, rows, state.tolerances.unit);
        self.pairs.clear();
        for contact in island.map(|index| state.contacts.now()[index]) {
            let slots = pair_key::slots(contact.key);
            self.pairs.add(contact, slots.map(|slot| self.colliders.index_of(state, &mut self.bodies, slot)));
        }
        self.system.iterations = 0;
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
                substeps_left = 1;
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
        self.push_apart(input);
    }

    fn has_budget(&self) -> bool {
        self.system.iterations * self.pairs.records.len() < WORK_BUDGET
    }

    fn collide(&mut self, input: &Input<'_, N, D>, horizon: f64) {
        let Self { bodies, colliders, pairs, system, contacts, .. } = self;
        pairs.collide(input, bodies, colliders, horizon as f32);
        contacts::build(input, bodies, colliders, pairs, system, contacts);
        let origin = to_f32(bodies.origin());
        for (record, contact) in pairs.records.iter_mut().zip(&mut pairs.contacts) {
            record.status = ContactStatus::Separated;
            if contact.status == ContactStatus::Separated {
                contact.impulses = Floats::ZERO;
            } else if record.total_impulse == 0.0 {
                record.has_been_near = true;
                record.contact.normal = contact.normal;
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

    fn measure_accelerations(&mut self, input: &Input<'_, N, D>) {
        self.twists.clear();
        self.twists.extend(
            (0..self.bodies.velocities.len()).map(|body| self.bodies.acceleration(input.field, body)),
        );
    }

    /// The length of the next sub-step. It ends at the next bounce, but not before `soon`, and otherwise is no
    /// shorter than `shortest`.
    fn choose_substep(&mut self, input: &Input<'_, N, D>, remaining: f64, shortest: f64, soon: f64) -> f64 {
        self.measure_approach_speeds();
        self.measure_accelerations(input);
        let mut longest = remaining;
        let mut next_bounce = remaining;
        for contact in &self.contacts {
            for index in pair_key::slots(self.pairs.contacts[contact.pair].key).map(|index| index as usize) {
                if !self.colliders.proxies[index].has(ColliderProxy::<N>::CENTERED_BALL) {
                    let spin =
                        angular::<N, D>(&self.bodies.velocities[self.colliders.owners[index] as usize])
                            .length();
                    longest = lesser(MAX_ANGLE / f64::from(spin), longest);
                }
            }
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
                if bounces(input, contact, speed + acceleration * remaining, acceleration) && speed > 0.0 {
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

    /// Bounces the contacts that will close within `window` seconds, and returns whether there were any.
    ///
    /// Each round reflects all the contacts that approach, together, and holds those that rest. The next round
    /// takes those that then approach, so a blow runs along a chain. At a restitution of 1 each round keeps
    /// the energy (Smith and others, "Reflections on simultaneous impact", 2012).
    fn bounce(&mut self, input: &Input<'_, N, D>, window: f64) -> bool {
        self.measure_accelerations(input);
        let mut first_speed = None;
        loop {
            let mut fastest = 0.0;
            for contact in &mut self.contacts {
                let mut approach_speed = 0.0;
                contact.set_points(&mut self.system.problem.rows, |point| {
                    let row = &self.system.problem.jacobians[contact.rows.start + point];
                    let gap = greater(contact.separations[point], 0.0);
                    let speed = contact.approach::<N>(row, &self.bodies.velocities);
                    let acceleration = contact.max_acceleration::<N>(row, &self.twists);
                    approach_speed = greater(speed, approach_speed);
                    if !bounces(input, contact, speed, acceleration) {
                        return (!contact.constraint.bounces()).then_some(gap / window);
                    }
                    // After the first round, a pair that is still apart needs its manifold found again.
                    let is_due = match first_speed {
                        None => gap <= (speed + 0.5 * acceleration * window) * window,
                        Some(first_speed) => gap == 0.0 && speed > FAINTEST_ECHO * first_speed,
                    };
                    fastest = greater(if is_due { speed } else { 0.0 }, fastest);
                    is_due.then_some(-contact.restitution * speed)
                });
                contact.approach_speed = approach_speed;
            }
            if fastest == 0.0 {
                break;
            }
            first_speed.get_or_insert(fastest);
            self.system.solve(&mut self.bodies.velocities, input.min_speed());
            self.record_impulses();
            for (contact, constraint) in self.contacts.iter().zip(&mut self.system.problem.constraints) {
                constraint.extra_load +=
                    self.system.problem.rows[contact.points()].iter().map(|row| row.impulse).sum::<f64>();
            }
            if !self.has_budget() {
                break;
            }
        }

        // Friction comes afterwards, as together with restitution it could add energy.
        if first_speed.is_some() && self.contacts.iter().any(|contact| contact.has_friction) {
            for contact in &self.contacts {
                let rests = !contact.constraint.bounces();
                contact.set_points(&mut self.system.problem.rows, |point| {
                    rests.then_some(greater(contact.separations[point], 0.0) / window)
                });
                contact.set_friction::<N>(&mut self.system.problem.rows, &self.bodies.velocities, 0.0);
            }
            self.system.solve(&mut self.bodies.velocities, input.min_speed());
            self.record_impulses();
        }
        first_speed.is_some()
    }

    /// Solves all contacts, so that none closes by more than its separation in the next `h` seconds.
    ///
    /// The last solve leaves a point that is apart and unloaded, or that is about to bounce, to the next step.
    fn solve(&mut self, input: &Input<'_, N, D>, h: f64, is_last: bool) {
        // The stored impulses are those of the forces of one of the world's sub-steps.
        let span = (self.kicked - self.solved) / input.substep();
        self.solved = self.kicked;
        for contact in &self.contacts {
            let impulses = &self.pairs.contacts[contact.pair].impulses;
            let is_bouncing = is_last
                && bounces(input, contact, contact.approach_speed, 0.0)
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
        if span > 0.0 {
            self.bodies.free_velocities.clone_from(&self.bodies.velocities);
        }
        self.system.solve(&mut self.bodies.velocities, input.min_speed());
        self.record_impulses();
        for contact in self.contacts.iter().filter(|_| span > 0.0) {
            self.pairs.contacts[contact.pair].impulses =
                contact.impulses::<N, _>(&self.system.problem.rows, 1.0 / greater(span, 0.25));
        }
    }

    /// Adds the impulses of a solve to the pairs' records.
    fn record_impulses(&mut self) {
        let origin = to_f32(self.bodies.origin());
        for contact in &self.contacts {
            let impulse: f64 = self.system.problem.rows[contact.points()].iter().map(|row| row.impulse).sum();
            let record = &mut self.pairs.records[contact.pair];
            let touches = impulse > 0.0 || contact.separation() <= 0.0;
            record.status =
                record.status.max(if touches { ContactStatus::Touching } else { ContactStatus::Speculative });
            if impulse > record.greatest_impulse {
                let Contact { normal, point, .. } = self.pairs.contacts[contact.pair];
                record.greatest_impulse = impulse;
                record.contact.normal = normal;
                record.contact.point = math::add(point, origin);
            }
            if record.total_impulse == 0.0 || impulse > 0.0 {
                let earlier = if record.total_impulse > 0.0 { record.contact.approach_speed } else { 0.0 };
                record.contact.approach_speed = greater(contact.approach_speed as f32, earlier);
            }
            record.total_impulse += impulse;
        }
    }

    /// Moves the bodies out of their overlaps by the shortest way, weighted by mass. No velocity changes, so
    /// nothing is thrown.
    fn push_apart(&mut self, input: &Input<'_, N, D>) {
        if self.contacts.iter().all(|contact| contact.separation() >= 0.0) {
            return;
        }
        let max_push = f64::from(input.state.tolerances.max_push_speed * input.dt);
        for contact in &self.contacts {
            contact.set_points(&mut self.system.problem.rows, |point| {
                Some(greater(contact.separations[point], -max_push))
            });
        }
        self.twists.clear();
        self.twists.resize(self.bodies.velocities.len(), Twist::default());
        self.system.solve(&mut self.twists, 0.0);

        let mut scale = 1.0;
        for shift in &self.twists {
            scale = lesser(max_push / length::<N>(twist::linear(shift)), scale);
            scale = lesser(MAX_ANGLE / f64::from(angular::<N, D>(shift).length()), scale);
        }
        for (body, shift) in self.twists[..self.bodies.dynamic_count()].iter().enumerate() {
            self.bodies.displace(body, &shift.map(|entry| entry * scale));
        }
    }

    /// An island whose motion has overflowed gives no results, and so is left to the integrator.
    fn write_results(&mut self, input: &Input<'_, N, D>, output: &mut Output<N, D>) {
        output.iterations += self.system.iterations;
        let first = output.bodies.len();
        output.bodies.extend((0..self.bodies.dynamic_count()).map(|body| self.bodies.moved(body)));
        if !output.bodies[first..].iter().all(|body| body.is_finite()) {
            return output.bodies.truncate(first);
        }

        let gauge = StrainGauge::new(input.state);
        let mut active = self.contacts.iter().peekable();
        for (pair, record) in self.pairs.records.iter().enumerate() {
            let mut contact = Contact { impulses: self.pairs.contacts[pair].impulses, ..record.contact };
            if !record.has_been_near && contact.status <= ContactStatus::Separated {
                continue;
            }
            if contact.status != ContactStatus::Interpenetrating {
                contact.status = ContactStatus::Speculative;
            }
            let impulse = record.total_impulse as f32;
            let Some(active) = active.next_if(|active| active.pair == pair) else {
                contact.finish_step(impulse, f32::INFINITY, &input.state.tolerances);
                contact.history.set_strain(Strain::None);
                output.contacts.push(contact);
                continue;
            };
            let separation = active.separation() as f32;
            contact.finish_step(
                impulse,
                separation,
                &input.state.tolerances.for_size(active.constraint.size()),
            );

            let masses = active.bodies.map(|body| {
                self.system
                    .problem
                    .mobilities
                    .get(body)
                    .map_or(0.0, |mobility| mobility.inverse_mass() as f32)
            });

            let rows = self.system.problem.rows[active.points()].iter().enumerate();
            let speed = rows
                .map(|(point, row)| active.stored_impulse(&contact.impulses, point) / row.mass)
                .fold(0.0, greater);
            let sag = gauge.sag((speed / input.substep()) as f32, masses.contains(&0.0));
            // A blow that has been solved exactly leaves nothing for the next step to deal with.
            let load =
                Load { overlap: greater(sag, -separation), added_impulse: 0.0, inverse_masses: masses };
            let strain = gauge.strain(&active.constraint, contact.history, load);
            contact.history.set_strain(if contact.touches() { strain } else { Strain::None });
            output.contacts.push(contact);
        }
    }
}

impl<const N: usize, D: SolverKernels<N>> Input<'_, N, D> {
    /// `h₀`: the length of the world's sub-steps.
    fn substep(&self) -> f64 {
        f64::from(self.dt) / f64::from(self.state.substeps)
    }

    fn min_speed(&self) -> f64 {
        MIN_SPEED * f64::from(self.state.tolerances.unit)
    }
}

/// Whether a point that approaches at this `speed` and `acceleration` bounces. It does not if the forces would
/// bring it back within a step, or if it has been resting and the blow is a soft one.
fn bounces<const N: usize, D: SolverKernels<N>>(
    input: &Input<'_, N, D>,
    contact: &ActiveContact,
    speed: f64,
    acceleration: f64,
) -> bool {
    let tolerances = &input.state.tolerances;
    let slowest = if contact.constraint.bounces() {
        MIN_BOUNCE_SPEED * f64::from(tolerances.unit) + 0.5 * acceleration * f64::from(input.dt)
    } else {
        tolerances.restitution_threshold.into()
    };
    contact.restitution > 0.0 && speed > slowest
}
