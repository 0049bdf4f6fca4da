//! An island's contacts as rows of its system, and the rows' laws in each kind of solve.
//!
//! A contact has a row for each point of its manifold, then the rows of friction in the order of the
//! contact's impulses, and then those against rolling and those of `rocking.rs`, if any. Friction is modelled
//! as in the wide solver.

use std::{array, ops::Range};

use throng_exec::{greater, lesser};

use super::{
    Input,
    bodies::IslandBodies,
    colliders::IslandColliders,
    pairs::IslandPairs,
    rocking,
    row::{Jacobian, Law, Row},
    system::System,
    twist::{self, Twist},
};
use crate::{
    base::{Floats, Tolerances},
    broad::BodyRef,
    geometry::Convex,
    math::{
        self,
        vector64::{add_scaled, between, length, to_f64},
    },
    narrow::{Constraint, Manifold, ManifoldPoint},
    solver::SolverKernels,
};

/// Two rectangles overlap in a polygon of at most this many corners.
const MAX_POINTS: usize = 8;

/// The surface of a turntable is taken to turn under its rider by at most this many radians.
const MAX_TURNTABLE_ANGLE: f64 = 0.25;

/// A pair that has a constraint. The system has one constraint for each, in the same order.
pub(super) struct ActiveContact {
    /// The index among the island's pairs.
    pub pair: usize,
    pub constraint: Constraint,
    pub bodies: [usize; 2],
    pub rows: Range<usize>,
    pub point_count: usize,
    /// How many of the points are the manifold's own. The others are its extra points.
    stored_count: usize,
    /// The index of each point's impulse among the contact's. An extra point's is added to its neighbour's.
    slots: [usize; MAX_POINTS],
    /// Each point's separation. One that is within rounding of zero is exactly zero.
    pub separations: [f64; MAX_POINTS],
    pub restitution: f64,
    pub has_friction: bool,
    /// The lever of the row of twist friction, which 2D lacks.
    twist_radius: f64,
    /// The normal, and the two tangents.
    basis: [[f64; 3]; 3],
    /// The side whose surface the contact slides over: that with the longer anchor across the normal.
    table: usize,
    /// The radius of the curve on which the other shape rocks, if it has rows for that.
    rocker_radius: f64,
    /// The conveyor's velocity along the two tangents.
    surface_velocity: [f64; 2],
    /// The number of rows against rolling.
    rolling_count: usize,
    /// The speed of the fastest approaching point, before the forces of this sub-step.
    pub approach_speed: f64,
}

/// Starts the system anew, with the island's bodies and contacts as they now are.
pub(super) fn build<const N: usize, D: SolverKernels<N>>(
    input: &Input<'_, N, D>,
    bodies: &IslandBodies<N, D>,
    colliders: &IslandColliders<N, D>,
    pairs: &IslandPairs<N, D>,
    system: &mut System<N>,
    contacts: &mut Vec<ActiveContact>,
) {
    system.start((0..bodies.dynamic_count()).map(|index| bodies.mobility(index)));
    contacts.clear();
    for (pair, &constraint) in pairs.constraints[..pairs.contacts.len()].iter().enumerate() {
        if constraint.is_active() {
            let sides = constraint
                .body_refs
                .map(|body| if body == BodyRef::RESTING { bodies.ground() } else { body.row() });
            let mut contact = ActiveContact::new(input, pairs, pair, sides, system);
            if constraint.may_rock() {
                contact.add_rocking(input, colliders, pairs, system);
            }
            contacts.push(contact);
        }
    }
}

/// The Jacobian of B's velocity relative to A's, along a direction and at these anchors.
#[inline(always)]
fn relative<const N: usize>(direction: [f64; 3], [a, b]: [[f64; 3]; 2]) -> Jacobian {
    Jacobian([twist::along::<N>(math::scale(direction, -1.0), a), twist::along::<N>(direction, b)])
}

impl ActiveContact {
    fn new<const N: usize, D: SolverKernels<N>>(
        input: &Input<'_, N, D>,
        pairs: &IslandPairs<N, D>,
        pair: usize,
        bodies: [usize; 2],
        system: &mut System<N>,
    ) -> Self {
        let (constraint, manifold) = (pairs.constraints[pair], &pairs.manifolds[pair]);
        let in_space = |vector: [f32; N]| twist::in_space(to_f64(vector));
        let axes = manifold.basis();
        let basis: [[f64; 3]; 3] = array::from_fn(|axis| axes.get(axis).copied().map_or([0.0; 3], in_space));
        let [normal, tangents @ ..] = basis;
        let center = manifold.friction_anchors().map(in_space);
        let across = center.map(|anchor| length(math::cross(anchor, normal)));
        let Tolerances { rounding, speculative_distance, .. } =
            input.state.tolerances.for_size(constraint.size());
        let first = system.problem.rows.len();
        system.add_constraint(bodies);

        // Both bodies get the same offset from the centre, or rounding would make four points in a plane
        // contradict each other.
        let mut separations = [f64::INFINITY; MAX_POINTS];
        let mut add_point = |point: usize, offset: [f64; 3], separation: f32| {
            separations[point] = if separation.abs() > rounding { separation.into() } else { 0.0 };
            let lever = greater(length(offset), input.state.tolerances.slop.into());
            system.add_row(relative::<N>(normal, center.map(|anchor| math::add(anchor, offset))), lever);
        };
        let mut slots = [0; MAX_POINTS];
        let mut offsets = [[0.0; 3]; MAX_POINTS];
        let mut stored_count = 0;
        manifold.for_each_point(
            constraint.has_many_points(),
            |ManifoldPoint { index, anchors, separation }| {
                let offset = between(center[0], in_space(anchors[0]));
                offsets[stored_count] = add_scaled(offset, normal, -math::dot(offset, normal));
                slots[stored_count] = index + constraint.single_point();
                add_point(stored_count, offsets[stored_count], separation);
                stored_count += 1;
            },
        );
        let mut point_count = stored_count;
        let max_separation = manifold.separation() + speculative_distance;
        for &[u, v, separation] in
            pairs.extra_points[pair].points().iter().filter(|point| point[2] < max_separation)
        {
            let [u, v] = between(tangents.map(|tangent| math::dot(center[0], tangent)), to_f64([u, v]));
            let offset = add_scaled(math::scale(tangents[0], u), tangents[1], v);
            let distance = |point: usize| length(between(offsets[point], offset));
            let nearest = (1..stored_count)
                .fold(0, |best, point| if distance(point) < distance(best) { point } else { best });
            slots[point_count] = slots[nearest];
            add_point(point_count, offset, separation);
            point_count += 1;
        }

        let friction = f64::from(manifold.friction());
        let points = &mut system.problem.rows[first..];
        let twist_radius = points.iter().map(|row| row.coefficient).fold(0.0, greater);
        points.iter_mut().for_each(|row| row.coefficient /= twist_radius);
        if friction > 0.0 {
            if N == 3 {
                let moments = [-twist_radius, twist_radius].map(|arm| math::scale(normal, arm));
                system
                    .add_row(Jacobian(moments.map(|moment| twist::wrench::<N>([0.0; 3], moment))), friction);
            }
            tangents[..N - 1]
                .iter()
                .for_each(|&tangent| system.add_row(relative::<N>(tangent, center), friction));
        }
        let surface = pairs.surfaces.get(pair).copied().flatten();
        let rolling_lever = surface.map_or(0.0, |surface| f64::from(surface.rolling_lever));
        let rolling_count = if rolling_lever > 0.0 { N - 1 } else { 0 };
        for tangent in &tangents[..rolling_count] {
            let axis = math::cross(normal, *tangent);
            let arm = f64::from(constraint.size());
            system.add_row(
                Jacobian([-arm, arm].map(|arm| twist::wrench::<N>([0.0; 3], math::scale(axis, arm)))),
                rolling_lever / arm,
            );
        }
        Self {
            surface_velocity: tangents
                .map(|tangent| surface.map_or(0.0, |surface| math::dot(in_space(surface.velocity), tangent))),
            rolling_count,
            pair,
            constraint,
            bodies,
            rows: first..system.problem.rows.len(),
            point_count,
            stored_count,
            slots,
            separations,
            restitution: manifold.restitution().into(),
            has_friction: friction > 0.0,
            twist_radius,
            basis,
            table: usize::from(across[1] > across[0]),
            rocker_radius: 0.0,
            approach_speed: 0.0,
        }
    }

    /// Adds the rows of `rocking.rs`, if either shape is round. They leave out a round shape that is dynamic
    /// and the smaller of the two, which they would keep from rolling.
    fn add_rocking<const N: usize, D: SolverKernels<N>>(
        &mut self,
        input: &Input<'_, N, D>,
        colliders: &IslandColliders<N, D>,
        pairs: &IslandPairs<N, D>,
        system: &mut System<N>,
    ) {
        let mut sides = pairs.contacts[self.pair].key.slots().map(|index| index as usize);
        if colliders.motions[sides[0]].body_ref() != self.constraint.body_refs[0] {
            sides.reverse();
        }
        let hulls = sides.map(|index| colliders.solids(input.state).hull(index));
        let round = usize::from(hulls[1].radius() > hulls[0].radius());
        let flat = hulls[1 - round];
        let radius = hulls[round].radius();
        if radius == 0.0 {
            return;
        }
        let rolls = self.constraint.body_refs[round].is_dynamic()
            && radius < flat.core_max_distance(flat.origin()) + flat.radius();
        let basis = self.basis.map(|axis| array::from_fn(|index| axis[index]));
        let center = add_scaled(to_f64(pairs.contacts[self.pair].point), basis[0], [-radius, radius][round]);
        for mut jacobian in
            rocking::jacobians::<N, D>(flat, center, radius, self.constraint.size().into(), basis)
        {
            if rolls {
                jacobian.0[round] = Twist::default();
            }
            system.add_row(jacobian, 0.0);
        }
        self.rows.end = system.problem.rows.len();
        self.rocker_radius = radius;
    }

    pub fn points(&self) -> Range<usize> {
        self.rows.start..self.rows.start + self.point_count
    }

    fn friction_rows<const N: usize>(&self) -> Range<usize> {
        self.points().end..self.points().end + if self.has_friction { 2 * N - 3 } else { 0 }
    }

    pub fn separation(&self) -> f64 {
        self.separations.into_iter().fold(f64::INFINITY, lesser)
    }

    /// How fast a point closes, at the bodies' `velocities`.
    #[inline]
    pub fn approach<const N: usize>(&self, jacobian: &Jacobian, velocities: &[Twist]) -> f64 {
        -jacobian.times::<N>(self.bodies.map(|body| &velocities[body]))
    }

    /// A bound on how fast a point's approach gains speed, for the bodies' `accelerations`. Either body may
    /// be held up by another contact, so an acceleration away from the other does not count.
    #[inline]
    pub fn max_acceleration<const N: usize>(&self, jacobian: &Jacobian, accelerations: &[Twist]) -> f64 {
        (0..2)
            .map(|side| greater(-twist::dot::<N>(&jacobian.0[side], &accelerations[self.bodies[side]]), 0.0))
            .sum()
    }

    /// Gives each point the bias that `law` returns for its index, or turns it off. Turns all other rows off.
    #[inline]
    pub fn set_points(&self, rows: &mut [Row], mut law: impl FnMut(usize) -> Option<f64>) {
        for (point, row) in rows[self.rows.clone()].iter_mut().enumerate() {
            let bias = if point < self.point_count { law(point) } else { None };
            row.law = if bias.is_some() { Law::Push } else { Law::Off };
            row.bias = bias.unwrap_or(0.0);
            row.impulse = 0.0;
            row.is_closing = false;
        }
    }

    /// Turns on friction, rolling and rocking, for a sub-step of `h` seconds.
    ///
    /// The contact slides over the table by `(vB - vA) h / 2` until the middle of the sub-step. If the table
    /// twists at `ω`, its surface there has another velocity, without which a rider would creep outward.
    pub fn set_friction<const N: usize>(&self, rows: &mut [Row], velocities: &[Twist], h: f64) {
        let friction = self.friction_rows::<N>();
        let rolling = friction.end..friction.end + self.rolling_count;
        match &mut rows[rolling.clone()] {
            [only] => only.law = Law::Friction,
            [u, v] => [u.law, v.law] = [Law::PlanarFriction, Law::Partner],
            _ => {}
        }
        for row in &mut rows[rolling.end..self.rows.end] {
            row.law = Law::Damper;
            row.coefficient = h / self.rocker_radius;
        }
        match &mut rows[friction] {
            [sliding] => (sliding.law, sliding.bias) = (Law::Friction, self.surface_velocity[0]),
            [twisting, u, v] => {
                [twisting.law, u.law, v.law] = [Law::TwistFriction, Law::PlanarFriction, Law::Partner];
                let [a, b] = self.bodies.map(|body| velocities[body]);
                let [_, _, _, spin @ ..] = [a, b][self.table];
                let angle = (math::dot(spin, self.basis[0]) * 0.5 * h)
                    .clamp(-MAX_TURNTABLE_ANGLE, MAX_TURNTABLE_ANGLE);
                let [_, along_u, along_v] =
                    math::to_basis(&self.basis, between(twist::linear(&a), twist::linear(&b)));
                [u.bias, v.bias] = math::add([angle * along_v, -angle * along_u], self.surface_velocity);
            }
            _ => {}
        }
    }

    /// Each row that has a place among the contact's stored impulses, with that place, and with the factor
    /// from the row's impulse to the stored one. Friction comes after the two points of 2D, or the four of
    /// 3D, and twist friction is stored as an angular impulse.
    fn stored_rows<const N: usize>(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let rows = self.points().zip(self.slots).chain(self.friction_rows::<N>().zip(2 * (N - 1)..));
        rows.map(|(row, slot)| (row, slot, if N == 3 && slot == 4 { self.twist_radius } else { 1.0 }))
    }

    /// Takes the stored `impulses`, times `factor`, as the rows' guesses.
    pub fn guess<const N: usize>(&self, rows: &mut [Row], impulses: &impl Floats, factor: f64) {
        for (row, slot, lever) in self.stored_rows::<N>() {
            rows[row].impulse = f64::from(impulses.floats()[slot]) * factor / lever;
        }
        rows[self.points()][self.stored_count..].iter_mut().for_each(|row| row.impulse = 0.0);
    }

    /// The rows' impulses, times `factor`, as a contact stores them.
    pub fn impulses<const N: usize, I: Floats>(&self, rows: &[Row], factor: f64) -> I {
        let mut impulses = I::ZERO;
        for (row, slot, lever) in self.stored_rows::<N>() {
            impulses.floats_mut()[slot] += (rows[row].impulse * factor * lever) as f32;
        }
        impulses
    }

    /// The stored impulse of a point.
    pub fn stored_impulse(&self, impulses: &impl Floats, point: usize) -> f64 {
        impulses.floats()[self.slots[point]].into()
    }
}
