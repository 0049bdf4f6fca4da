//! What moves a shape before it moves itself: the ground that carries it, the obstacles that run into it, and
//! the overlaps that it was put in.

use throng_exec::{greater, lesser};

use super::{Firmness, Hit, Mover, Request, Scenery, obstacles::Seen, planes::Plane, slide::Mode};
use crate::{
    geometry::{Convex, Geometry},
    math::{
        dot,
        vector64::{self, Point, add_scaled, length, negate},
    },
};

const MAX_RECOVERIES: usize = 6;

impl<'a, const N: usize, D: Geometry<N>, S: Scenery<'a, N, D>> Mover<'a, '_, N, D, S> {
    /// Rides the ground, and gives way to the obstacles that have moved. Each of those is met in its own
    /// frame, so that none passes through the shape however fast or thin it is.
    pub(super) fn give_way(&mut self, request: &Request<N>) -> Point<N> {
        self.buffers.planes.len = 0;
        if self.buffers.nearby.iter().any(|collider| collider.travel != [0.0; N]) {
            for index in 0..self.buffers.obstacles.len() {
                let obstacle = &self.buffers.obstacles[index];
                let travel = self.buffers.nearby[obstacle.nearby as usize].travel;
                if travel != [0.0; N]
                    && !obstacle.keeps(-self.limits.skin.tolerance, travel, request.carry)
                    && let Some((_, hit)) = self.cast_at(index, travel, request.carry)
                {
                    self.push(hit, request.yielded);
                }
            }
        }
        if self.buffers.planes.len == 0 && request.carry == [0.0; N] {
            return [0.0; N];
        }
        self.slide_until([[0.0; N], request.carry], Mode::Free, Seen::Still, |_, _| None).0
    }

    /// Leaves the overlaps at a position. The deepest goes first, as leaving that mostly ends the others,
    /// whose normals may be those of a level's inner edges.
    pub(super) fn recover(&mut self, start: Point<N>, yielded: Point<N>) -> Point<N> {
        let start = self.part(start);
        let (mut position, was_squeezed) = (start, self.is_squeezed);
        for _ in 0..MAX_RECOVERIES {
            let Some((index, hit)) = self.deepest(position, yielded) else { break };
            if let Some(free) = self.way_out_of_tiles(index, position) {
                (position, self.buffers.planes.len) = (free, 0);
                continue;
            }
            self.push(hit, yielded);
            let next = self.slide_until([position, start], Mode::Free, Seen::Still, |_, _| None).0;
            if dot(hit.normal, next) - dot(hit.normal, position) > self.limits.skin.tolerance {
                position = next;
            } else if hit.firmness == Firmness::Resting && !was_squeezed && self.is_buried(index, position) {
                (position, self.buffers.planes.len) = (self.above(index, position), 0);
                self.is_squeezed = false;
            } else {
                return next;
            }
        }
        position
    }

    /// Leaves the characters that the shape is in. In a crowd those are on all sides, so none of them blocks
    /// the way: their pushes add up, to at most the strongest.
    fn part(&mut self, start: Point<N>) -> Point<N> {
        let skin = self.limits.skin;
        let (mut sum, mut strongest) = ([0.0; N], 0.0);
        for obstacle in &self.buffers.obstacles {
            if self.buffers.nearby[obstacle.nearby as usize].firmness == Firmness::Character {
                let [own, other] = self.hulls(obstacle, start);
                let near = skin.measure::<N, D>(&own, &other, None);
                if near.gap < -skin.tolerance {
                    (sum, strongest) =
                        (add_scaled(sum, near.normal, -near.gap), greater(strongest, -near.gap));
                }
            }
        }
        if sum == [0.0; N] {
            return start;
        }
        let end = add_scaled(start, sum, lesser(strongest / length(sum), 1.0));
        self.slide_until([start, end], Mode::Free, Seen::Still, |_, _| None).0
    }

    fn push(&mut self, hit: Hit<N>, yielded: Point<N>) {
        let offset = Self::offset_to_clear(&hit, yielded);
        self.buffers.planes.add(Plane { normal: hit.normal, offset, firmness: hit.firmness });
        self.buffers.hits.push(hit);
    }

    /// How far along its normal an obstacle pushes the shape.
    fn offset_to_clear(hit: &Hit<N>, yielded: Point<N>) -> f64 {
        let clear = dot(hit.normal, hit.position) - hit.gap;
        if hit.firmness == Firmness::Dynamic { lesser(clear, dot(hit.normal, yielded)) } else { clear }
    }

    /// The overlap that has the farthest to push the shape, and the index of its obstacle.
    fn deepest(&mut self, position: Point<N>, yielded: Point<N>) -> Option<(usize, Hit<N>)> {
        self.cover(position, position);
        let skin = self.limits.skin;
        let (mut deepest, mut greatest) = (None, 2.0 * skin.tolerance);
        for (index, obstacle) in self.buffers.obstacles.iter().enumerate() {
            let collider = &self.buffers.nearby[obstacle.nearby as usize];
            if collider.one_way.is_some()
                || collider.firmness == Firmness::Character
                || obstacle.keeps(-greatest, position, position)
            {
                continue;
            }
            let [own, other] = self.hulls(obstacle, position);
            let hit = self.hit(index, position, skin.measure::<N, D>(&own, &other, None));
            let depth = Self::offset_to_clear(&hit, yielded) - dot(hit.normal, position);
            if depth > greatest {
                (deepest, greatest) = (Some((index, hit)), depth);
            }
        }
        deepest
    }

    /// Where a shape whose middle is in a tile map is out of it, by the nearest free side.
    fn way_out_of_tiles(&self, index: usize, position: Point<N>) -> Option<Point<N>> {
        let collider = &self.buffers.nearby[self.buffers.obstacles[index].nearby as usize];
        let (tiles, frame) = (collider.tiles(self.colliders)?, collider.frame);
        let middle = self.first.middle();
        let reach = |axis: usize, step: i32| {
            let direction = frame.axis(axis, step.into());
            self.reach_against(direction) + dot(middle, direction) + self.limits.skin.width
        };
        let way = tiles.way_out(frame.local_point(add_scaled(position, middle, 1.0)), reach)?;
        Some(add_scaled(position, frame.axis(way.axis, way.step.into()), way.depth))
    }

    /// Whether the shape's middle is in an obstacle.
    fn is_buried(&self, index: usize, position: Point<N>) -> bool {
        let [own, other] = self.hulls(&self.buffers.obstacles[index], position);
        other.closest_point(own.middle()).1 <= self.limits.skin.tolerance
    }

    /// Where a shape that is buried between solids is clear above one of them.
    fn above(&self, index: usize, position: Point<N>) -> Point<N> {
        let up = if self.limits.up == [0.0; N] { vector64::up() } else { self.limits.up };
        let [own, other] = self.hulls(&self.buffers.obstacles[index], position);
        let depth = other.core_support(up) + other.radius() + own.core_support(negate(up)) + own.radius();
        add_scaled(position, up, depth + self.limits.skin.width)
    }
}
