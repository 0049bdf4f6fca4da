//! A character's obstacles: its moving neighbours, and whatever rests round it.

use std::{array, ops::ControlFlow};

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use super::{
    intent::{Intent, bounded, solid_rows},
    neighbours::Neighbour,
};
use crate::{
    base::mix,
    geometry::{Convex, Frame, Geometry},
    math::{
        self, Pose, dot,
        vector64::{Point, across, add_scaled, between, length, normalize},
    },
    mover::{Firmness, Nearby, Scenery},
    state::{Purpose, Roles, State},
};

pub(super) struct Surroundings<'a, const N: usize, D: Geometry<N>> {
    state: &'a State<N, D>,
    intents: &'a [Intent<N>],
    intent: &'a Intent<N>,
    neighbours: &'a [Neighbour<N, D>],
    first_row: usize,
    solid_count: usize,
}

impl<'a, const N: usize, D: Geometry<N>> Surroundings<'a, N, D> {
    pub fn new(
        state: &'a State<N, D>,
        intents: &'a [Intent<N>],
        row: usize,
        neighbours: &'a [Neighbour<N, D>],
    ) -> Self {
        let mut rows = solid_rows(state, intents[row].body);
        let (first_row, solid_count) = rows.next().map_or((0, 0), |first| (first, 1 + rows.count()));
        Self { state, intents, intent: &intents[row], neighbours, first_row, solid_count }
    }

    /// The row of one of the character's solids.
    pub fn row_of(&self, solid: usize) -> usize {
        if solid == 0 {
            return self.first_row;
        }
        solid_rows(self.state, self.intent.body).nth(solid).expect("the solids were counted")
    }

    /// How far the step has moved the body of the solid in a row, at a `point` that is measured from the
    /// character's start.
    pub fn travel_of(&self, row: usize, point: Point<N>) -> Point<N> {
        let neighbour = self.neighbours.iter().find(|near| near.rows[1] as usize == row);
        neighbour.map_or([0.0; N], |near| self.travel_at(near, point))
    }

    fn travel_at(&self, near: &Neighbour<N, D>, point: Point<N>) -> Point<N> {
        let body = self.state.bodies.view(self.state.colliders.owners[near.rows[1] as usize]);
        let mut travel = between(near.position, body.hot.precise_position(body.lane()));
        if body.pose().rotation != near.rotation {
            let start =
                Frame { origin: between(self.intent.start, near.position), axes: D::axes(near.rotation) };
            let turned = Frame { axes: D::axes(body.pose().rotation), ..start };
            travel = math::add(travel, between(point, turned.point(start.local_point(point))));
        }
        bounded(travel)
    }

    /// Another character, which has yet to move too.
    ///
    /// It is put where it began, and then brought nearer by as much of the gap as it may use: up to half. So
    /// the two never overlap, whatever each does. Of an overlap, each leaves its own share by mass.
    fn other_character(
        &self,
        solid: usize,
        near: &Neighbour<N, D>,
        mut nearby: Nearby<N, D>,
    ) -> Nearby<N, D> {
        let State { bodies, colliders, characters, .. } = self.state;
        let body = colliders.owners[near.rows[1] as usize];
        let (own, other) = (self.intent, &self.intents[characters.row(body).expect("it is a character")]);
        let proxy_travel = between(other.start, bodies.precise_position(bodies.pool.row(body)));
        nearby.frame.origin = math::sub(nearby.frame.origin, proxy_travel);
        // Two that are on one spot must leave it in opposite directions.
        if length(across(between(own.start, other.start), own.limits.up)) < 0.125 * own.limits.skin.tolerance
        {
            nearby.frame.origin = math::add(nearby.frame.origin, parting(own, [own.body, body]));
        }
        let closest = own.limits.skin.measure::<N, D>(&self.solid(solid), &nearby.hull(colliders), None);
        let normal = closest.normal;
        // Whatever carries both of them along, such as a lift, uses none of the gap.
        let [mine, theirs] = [own, other].map(|intent| dot(intent.course.passive, normal));
        let common = greater(lesser(mine, theirs), 0.0) + lesser(greater(mine, theirs), 0.0);
        let shift = if closest.gap > 0.0 {
            lesser(greater(dot(other.course.travel, normal) - common, 0.0), 0.5 * closest.gap)
        } else {
            closest.gap * own.mass / (own.mass + other.mass)
        };
        nearby.frame.origin = add_scaled(nearby.frame.origin, normal, common + shift);
        nearby.travel = math::scale(normal, common);
        nearby
    }
}

impl<'a, const N: usize, D: Geometry<N>> Scenery<'a, N, D> for Surroundings<'a, N, D> {
    fn solid_count(&self) -> usize {
        self.solid_count
    }

    fn solid(&self, index: usize) -> D::Hull<'a> {
        let local = &self.state.colliders.shapes[self.row_of(index)];
        let pose = Pose { position: [0.0; N], ..self.state.bodies.pose(self.intent.body) };
        Convex::new(&local.shape, pose.then(local.offset))
    }

    fn find(&self, solid: usize, bounds: &Aabb<N>, found: &mut Vec<Nearby<N, D>>) {
        let State { bodies, colliders, joints, .. } = self.state;
        let own = self.row_of(solid);
        let nearby = |row: usize, firmness: Firmness| {
            Nearby::new((bodies, colliders), row, self.intent.start, firmness)
        };
        let search = colliders.tree.overlapping(bounds, |slot| {
            let row = colliders.pool.row(slot);
            if colliders.pair_filters[own].may_pair_with(&colliders.pair_filters[row], Purpose::Contacts)
                && joints.allow_contact(self.intent.body, colliders.owners[row])
            {
                found.push(nearby(row, Firmness::Resting));
            }
            ControlFlow::Continue(())
        });
        search.expect("the box is valid");
        for near in self.neighbours.iter().filter(|near| near.rows[0] as usize == own) {
            let row = near.rows[1] as usize;
            let roles = colliders.pair_filters[row].filter.roles;
            found.push(if roles.has(Roles::CHARACTER) {
                self.other_character(solid, near, nearby(row, Firmness::Character))
            } else {
                let mut moving = nearby(
                    row,
                    if roles.has(Roles::DYNAMIC) { Firmness::Dynamic } else { Firmness::Kinematic },
                );
                moving.travel = self.travel_at(near, [0.0; N]);
                moving
            });
        }
    }
}

/// A level step, too short to see, from the first of two `bodies` to the second. Its direction is that
/// between two points which depend only on their slots, so three on one spot never chase each other in a
/// circle.
fn parting<const N: usize>(intent: &Intent<N>, bodies: [u32; 2]) -> Point<N> {
    let [own, other] = bodies.map(|body| -> Point<N> {
        array::from_fn(|axis| f64::from(mix(u64::from(body) << 2 | axis as u64) as i32))
    });
    let level = normalize(across(between(own, other), intent.limits.up)).unwrap_or([0.0; N]);
    math::scale(level, 0.25 * intent.limits.skin.tolerance)
}
