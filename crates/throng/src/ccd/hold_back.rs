//! Holding a body back: keeping its detour clear of other ground, and giving it its final pose and velocity.

use std::array;

use fearless_simd::prelude::*;
use throng_exec::{LANES, baseline_token, greater, lane_numbers, lesser};

use super::{
    obstacles::{self, Obstacles},
    path::{Path, Placement, Starts},
    sweep::{Impact, Sweeper},
    time_of_impact::{Moment, MovingShape, ShapePair},
};
use crate::{
    base::Floats,
    geometry::{Convex, Geometry},
    math::{
        self, dot,
        vector64::{Point, add_scaled, between, length, negate, normalize, to_f32, to_f64},
        wide,
    },
    solver::ForceField,
    state::{SolverSet, State},
};

/// How many times a detour may be deflected by ground. A body in a corner takes one for each wall, and one in
/// a narrow wedge several more.
const MAX_DEFLECTIONS: usize = 8;

/// A collider's inner shape reaching a piece of ground.
#[derive(Clone, Copy)]
struct Breach<'a, const N: usize, D: Geometry<N>> {
    /// The rows of the collider and of the ground.
    rows: [usize; 2],
    ground: MovingShape<'a, N, D>,
    moment: Moment<N>,
    /// How far the collider should be moved out along the normal, to keep its centre clear.
    lift: f64,
}

impl<'a, const N: usize, D: Geometry<N>> Sweeper<'a, N, D> {
    /// Where the body of an impact ends the step.
    ///
    /// A body that is held back stays behind while kinematic walls move on, and one that rides on a solid may
    /// be carried into a wall. So its detour is swept in turn. If the first ground that it breaches is
    /// kinematic, the body rides on that instead, which keeps it clear of all the walls of a cup however that
    /// turns. Otherwise the end of the detour is pushed out of the ground, so that it slides along it.
    pub fn clear_of_ground(&self, obstacles: &Obstacles<N>, impact: &Impact<N, D>) -> Placement<N, D> {
        let colliders = &self.state.colliders;
        let Impact { body, mut detour, mut carrier, .. } = *impact;
        for deflection in 0..MAX_DEFLECTIONS {
            let Some(Breach { rows, ground, moment, lift }) =
                self.first_breach(body, detour, carrier.take(), Some(obstacles), deflection == 0)
            else {
                return detour.end;
            };
            let own = MovingShape::new(colliders, rows[0], detour);
            let end = if deflection == 0 && colliders.sets.of(rows[1]) == SolverSet::Moving {
                let at = detour.at(moment.time).shifted(math::scale(moment.normal, lift));
                let (end, is_rigid) = self.ride(body, at, &ground.path, moment.time);
                carrier = is_rigid.then_some(colliders.owners[rows[1]]);
                end
            } else {
                detour.end.shifted(push_out(&own, &ground, moment))
            };
            detour = detour.leg(detour.from, detour.start, end);
        }
        // The body is being crushed, and has to pass through something. That is never a resting solid.
        if self.first_breach(body, detour, None, None, false).is_some() { detour.start } else { detour.end }
    }

    /// The first breach of ground other than the `carrier` by the body in a row, on a `detour`. Without
    /// `obstacles`, only resting solids count. A ride must start on the body's true path, so it
    /// `follows_arc`. A push only has to get each collider's end to the right side.
    fn first_breach(
        &self,
        body: usize,
        detour: Path<N, D>,
        carrier: Option<u32>,
        obstacles: Option<&Obstacles<N>>,
        follows_arc: bool,
    ) -> Option<Breach<'a, N, D>> {
        let State { bodies, colliders, .. } = self.state;
        let order = |Breach { rows, moment, .. }: Breach<'a, N, D>| {
            (moment.time, rows.map(|row| colliders.proxies[row].slot()))
        };
        let mut first = None;
        for row in self.solids_of(bodies.slots[body]) {
            let own = MovingShape::new(colliders, row, detour);
            let sweep = |other: usize| {
                if !self.may_collide(row, other) || carrier == Some(colliders.owners[other]) {
                    return;
                }
                self.shape(other).for_each_piece(&own.corridor(), |ground| {
                    if let Some((moment, lift)) = self.breach(&own, ground, true, follows_arc) {
                        let breach =
                            Breach { rows: [row, other], ground: *ground, moment, lift: length(lift) };
                        let starts_in_touch = || ShapePair(&own, ground).start().separation <= 0.0;
                        if first.is_none_or(|first| order(breach) < order(first))
                            && !self.is_pushed_out(body, &own, ground)
                            && !self.passes(
                                [&own, ground],
                                moment,
                                colliders.surfaces.uniform().is_none() && starts_in_touch(),
                            )
                        {
                            first = Some(breach);
                        }
                    }
                });
            };
            match obstacles {
                Some(obstacles) => obstacles.for_each_ground(self.state, &own.corridor(), sweep),
                None => obstacles::for_each_resting(self.state, &own.corridor(), sweep),
            }
        }
        first
    }
}

/// The translation that puts the end of a collider's path on the side of the `ground` from which it came.
fn push_out<'a, const N: usize, D: Geometry<N>>(
    own: &MovingShape<'a, N, D>,
    ground: &MovingShape<'a, N, D>,
    Moment { time, normal, .. }: Moment<N>,
) -> Point<N> {
    let normal = to_f64(D::rotate(ground.path.rotation_after(time), to_f32(normal)));
    let support = |shape: &MovingShape<'a, N, D>, direction| {
        let hull = shape.hull_at(1.0);
        hull.core_support(direction) + hull.radius()
    };
    let depth = support(ground, normal) + support(own, negate(normal));
    math::scale(normal, greater(depth, 0.0) / dot(normal, normal))
}

/// Moves the body of an impact to the end of its detour, and takes back the velocity that it gained on the
/// part of its path that it loses. Otherwise each bounce would gain energy.
pub(super) fn move_back<const N: usize, D: Geometry<N>>(
    state: &mut State<N, D>,
    starts: &mut Starts<N, D>,
    field: &ForceField<N>,
    &Impact { body: row, detour, pusher, wall, .. }: &Impact<N, D>,
    flew_freely: bool,
    dt: f32,
) {
    let (end, half_substep) = (detour.end, 0.5 * f64::from(dt) / f64::from(state.substeps));
    let bodies = &mut state.bodies;
    let reached = Placement::of(bodies, row);
    let ((hot, lane), (cold, _), (first, _)) = (bodies.hot(row), bodies.cold(row), starts.of(row));
    let constant = field.constant_acceleration(
        cold.gravity_scale.get(lane),
        first.force.get(lane),
        cold.inverse_mass.get(lane),
    );
    let lost_from = if flew_freely { detour.start.center } else { end.center };
    let acceleration = to_f64(math::add(constant, mean_attraction(field, lost_from, reached.center)));

    // A body in free flight gives up the acceleration of the rest of the step. Another one's contacts may
    // have cancelled that, as a floor does under a rolling ball, so it keeps its direction. Either gives up
    // the work that was done on it: u'² = u² - 2 a·Δx. In free flight, semi-implicit Euler conserves the
    // energy of u = v + a h / 2.
    let (lead, lost_time) =
        if flew_freely { (half_substep, (1.0 - detour.from) * f64::from(dt)) } else { (0.0, 0.0) };
    let last = add_scaled(to_f64(hot.velocity.get(lane)), acceleration, lead);
    let earlier = add_scaled(last, acceleration, -lost_time);
    let work = dot(acceleration, between(lost_from, reached.center));
    let change = greater(dot(last, last) - 2.0 * work, 0.0).sqrt() - length(earlier);
    let limit = length(acceleration) * f64::from(dt);
    let direction = normalize(earlier).unwrap_or([0.0; N]);
    let corrected = add_scaled(earlier, direction, lesser(greater(change, -limit), limit));
    let velocity = add_scaled(corrected, acceleration, -lead);

    // The angular velocity turns back with the body, which keeps the energy of an asymmetric one. It has `N`
    // components only in 3D.
    let mut spin = cold.angular_velocity.get(lane);
    let is_locked = bodies.pool[bodies.slots[row]].locks.any();
    if end.rotation != reached.rotation {
        if let (Ok(vector), false) = (<[f32; N]>::try_from(spin.floats()), is_locked) {
            let turn = D::rotation_by(D::turn_between(reached.rotation, end.rotation));
            spin = Floats::first_of(&D::rotate(turn, vector));
        }
        if spin.floats().iter().all(|part| part.is_finite()) {
            bodies.cold_mut(row).0.angular_velocity.set(lane, spin);
        }
    }
    end.give_to(bodies, row);
    if velocity.iter().all(|part| part.is_finite()) {
        bodies.hot_mut(row).0.velocity.set(lane, to_f32(velocity));
    }
    starts.mark_held(row, pusher, to_f32(wall));
}

/// The mean of the attractors' acceleration along a line, from eight samples.
fn mean_attraction<const N: usize>(field: &ForceField<N>, from: Point<N>, to: Point<N>) -> [f32; N] {
    let simd = baseline_token();
    let fractions = (lane_numbers(simd).to_float::<fearless_simd::f32x8<_>>() + 0.5) / LANES as f32;
    let (start, line) = (to_f32(from), to_f32(between(from, to)));
    let points = array::from_fn(|axis| fractions * line[axis] + start[axis]);
    let samples = field.add_attraction(simd, wide::splat(simd, [0.0; N]), points);
    samples.map(|samples| math::sum(samples.to_array()) / LANES as f32)
}
