//! Walking and falling: strides, steps, keeping to the ground, and what counts as ground.

use throng_exec::{greater, lesser};

use super::{Firmness, Foothold, Hit, Limits, Mover, Request, Scenery, Stance, obstacles::Seen, slide::Mode};
use crate::{
    geometry::{Convex, Geometry},
    math::{
        self, dot,
        vector64::{Point, across, add_scaled, between, length, normalize},
    },
};

/// A walk is taken in strides of this fraction of the shape's size, so that none spans two steps of a stair.
const STRIDE_PER_SIZE: f64 = 0.5;
const MAX_STRIDES: f64 = 16.0;

/// A shape that has been put somewhere stands on ground that is within this fraction of its size.
const PLACING_PER_SIZE: f64 = 0.0625;

/// The surface behind an edge is looked for this fraction of the size beyond the edge, and from this many
/// times as high. A slope of up to 85° is then met from outside.
const INSET_PER_SIZE: f64 = 1.0 / 64.0;
const HEIGHT_PER_INSET: f64 = 12.0;

/// No edge holds a shape with a normal that rises by less than this.
const MIN_EDGE_RISE: f64 = 0.02;

/// What decides whether an edge is ground.
#[derive(Clone, Copy)]
struct Approach<const N: usize> {
    /// The level motion that brought the shape there.
    heading: Point<N>,
    from: Option<Foothold<N>>,
}

impl<'a, const N: usize, D: Geometry<N>, S: Scenery<'a, N, D>> Mover<'a, '_, N, D, S> {
    /// Makes the shape's own move, from where it has been pushed to. Returns where it ends, and its ground.
    pub(super) fn travel(&mut self, mut start: Point<N>, request: &Request<N>) -> (Point<N>, Option<Hit<N>>) {
        let Limits { up, skin, .. } = self.limits;
        let approach = Approach { heading: across(request.translation, up), from: None };
        let mut end = math::add(request.carry, request.translation);
        let stance = match request.stance {
            Stance::Weightless => Stance::Weightless,
            _ if request.drops => Stance::Airborne,
            Stance::Unknown => {
                let at_rest = Approach { heading: [0.0; N], from: None };
                let ground = self.snap(start, PLACING_PER_SIZE * skin.size, at_rest);
                ground.map_or(Stance::Airborne, |ground| Stance::Standing(foothold(&ground)))
            }
            stance => stance,
        };
        if request.drops {
            // Whatever starts inside a one-way solid passes through it.
            let sunk =
                self.slide(start, add_scaled(start, up, -8.0 * skin.tolerance), Mode::Free, Seen::TwoWay);
            (start, end) = (sunk, math::add(end, between(start, sunk)));
        }
        match stance {
            Stance::Standing(ground) => self.walk(
                start,
                approach.heading,
                Foothold { point: math::add(ground.point, request.carry), ..ground },
            ),
            Stance::Weightless => {
                let position = self.slide(start, end, Mode::Free, Seen::All);
                let ground = (up != [0.0; N]).then(|| self.snap(position, 4.0 * skin.tolerance, approach));
                (position, ground.flatten())
            }
            Stance::Airborne | Stance::Unknown => {
                let beside = math::add(start, across(between(start, end), up));
                let position = self.slide(start, beside, Mode::Level, Seen::All);
                match dot(between(position, end), up) {
                    rise if rise > 0.0 => {
                        (self.slide(position, add_scaled(position, up, rise), Mode::Free, Seen::All), None)
                    }
                    rise => self.descend(position, -rise, approach),
                }
            }
        }
    }

    fn walk(
        &mut self,
        mut position: Point<N>,
        heading: Point<N>,
        mut from: Foothold<N>,
    ) -> (Point<N>, Option<Hit<N>>) {
        let strides = length(heading) / (STRIDE_PER_SIZE * self.limits.skin.size);
        let count = lesser(strides, MAX_STRIDES - 1.0) as u32 + 1;
        let heading = math::scale(heading, 1.0 / f64::from(count));
        let mut ground = None;
        for left in (0..count).rev() {
            (position, ground) = self.stride(position, heading, from);
            match &ground {
                Some(ground) => from = foothold(ground),
                None if left == 0 => {}
                None => {
                    let end = add_scaled(position, heading, left.into());
                    return (self.slide(position, end, Mode::Level, Seen::All), None);
                }
            }
        }
        (position, ground)
    }

    /// Goes on along the ground's plane and then down to the ground. If something low is in the way, it also
    /// tries a step, and takes whichever gets it farther.
    fn stride(
        &mut self,
        start: Point<N>,
        heading: Point<N>,
        from: Foothold<N>,
    ) -> (Point<N>, Option<Hit<N>>) {
        let Limits { up, min_rise, skin, .. } = self.limits;
        let (approach, first_hit) = (Approach { heading, from: Some(from) }, self.buffers.hits.len());
        let snap_distance = self.limits.snap_distance(length(heading));
        let mut position = start;
        if heading != [0.0; N] {
            let along =
                add_scaled(heading, up, -dot(heading, from.normal) / greater(dot(up, from.normal), min_rise));
            position = self.slide(start, math::add(start, along), Mode::Level, Seen::All);
        }
        let is_low = |hit: &Hit<N>| {
            (-MIN_EDGE_RISE..min_rise).contains(&dot(hit.normal, up))
                && self.is_within_a_step(hit, Some(from))
        };
        let is_blocked = self.limits.step_height > 0.0 && self.buffers.hits[first_hit..].iter().any(is_low);
        let ground = self.snap(position, snap_distance, approach);
        position = ground.map_or(position, |ground| ground.position);
        if !is_blocked {
            return (position, ground);
        }

        let first_of_step = self.buffers.hits.len();
        if let Some(top) = self.step(start, snap_distance, approach) {
            let gain = between(position, top.position);
            let progress = dot(gain, heading) / length(heading);
            if progress > 4.0 * skin.tolerance || progress > 0.0 && dot(gain, up) > skin.tolerance {
                self.buffers.hits.drain(first_hit..first_of_step);
                return (top.position, Some(top));
            }
        }
        self.buffers.hits.truncate(first_of_step);
        (position, ground)
    }

    /// Goes up by the step height, ahead, and down again. Returns the ground there, unless it is too high.
    fn step(&mut self, start: Point<N>, snap_distance: f64, approach: Approach<N>) -> Option<Hit<N>> {
        let Limits { up, step_height, skin, .. } = self.limits;
        let top = add_scaled(start, up, step_height + skin.tolerance);
        let raised = self.cast(start, top, Seen::All).map_or(top, |ceiling| ceiling.position);
        let ahead = self.slide(raised, math::add(raised, approach.heading), Mode::Level, Seen::All);
        let ground = self.snap(ahead, dot(between(start, ahead), up) + snap_distance, approach)?;
        let from = approach.from.expect("a step begins on the ground");
        (self.height_above(from, ground.point) <= step_height + 2.0 * skin.tolerance).then_some(ground)
    }

    /// The ground that is within a `distance` below the shape, and not far to its side.
    fn snap(&mut self, start: Point<N>, distance: f64, approach: Approach<N>) -> Option<Hit<N>> {
        let first_hit = self.buffers.hits.len();
        let (position, ground) = self.descend(start, distance, approach);
        self.buffers.hits.truncate(first_hit);
        let aside = length(across(between(start, position), self.limits.up));
        ground.filter(|_| aside <= length(approach.heading) + 4.0 * self.limits.skin.tolerance)
    }

    /// Goes down by up to a `distance`, sliding off what is steep. Returns where it ends, and the ground if
    /// that stopped it.
    fn descend(
        &mut self,
        start: Point<N>,
        distance: f64,
        approach: Approach<N>,
    ) -> (Point<N>, Option<Hit<N>>) {
        let Limits { up, skin, .. } = self.limits;
        let target = add_scaled(start, up, -distance);
        self.buffers.planes.len = 0;
        let (position, ground) = self
            .slide_until([start, target], Mode::Free, Seen::All, |mover, hit| mover.as_ground(hit, approach));
        if let Some(ground) = ground {
            return (ground.position, Some(ground));
        }
        // Steep sides that hold the shape between them are ground too, or it could never jump out.
        let is_wedged = self.buffers.planes.len > 1 && {
            let farther = self.goal([position, add_scaled(target, up, -skin.size)], Mode::Free);
            length(between(position, farther)) < 2.0 * skin.tolerance
        };
        let side = self.buffers.hits.iter().rfind(|hit| dot(hit.normal, up) > 0.0).filter(|_| is_wedged);
        (position, side.map(|&side| Hit { normal: up, position, ..side }))
    }

    /// The hit with its surface's normal, if that is ground.
    fn as_ground(&mut self, mut hit: Hit<N>, approach: Approach<N>) -> Option<Hit<N>> {
        let Limits { up, min_rise, skin, .. } = self.limits;
        let rise = dot(hit.normal, up);
        if rise >= min_rise {
            hit.position = add_scaled(hit.position, up, lesser(-hit.gap, 2.0 * skin.tolerance) / rise);
            return Some(hit);
        }
        // A round foot meets the edge of a step at a steep angle, however flat the step is.
        if rise < MIN_EDGE_RISE || !self.is_within_a_step(&hit, approach.from) {
            return None;
        }
        let (inset, outward) = (INSET_PER_SIZE * skin.size, normalize(across(hit.normal, up))?);
        let height = HEIGHT_PER_INSET * inset;
        let above = add_scaled(add_scaled(hit.point, outward, -inset), up, height);
        let (_, normal) = self
            .surface_below(above, height + 2.0 * inset)
            .filter(|&(distance, normal)| distance > 0.0 && dot(normal, up) >= min_rise)?;
        // Going down a stair, the foot rolls over the edge. Going over a cliff, it flies.
        let is_leaving = dot(approach.heading, outward) > 0.1 * length(approach.heading);
        (!is_leaving || self.has_floor_below(hit.position)).then_some(Hit { normal, ..hit })
    }

    fn has_floor_below(&mut self, position: Point<N>) -> bool {
        let (up, range) = (self.limits.up, self.limits.snap_distance(0.0));
        self.cover(position, add_scaled(position, up, -range));
        let sole =
            add_scaled(math::add(position, across(self.first.middle(), up)), up, -self.reach_against(up));
        self.surface_below(sole, range + self.limits.skin.width).is_some()
    }

    /// Whether a hit is no more than a step above the shape's sole, or above the ground that it comes `from`.
    fn is_within_a_step(&self, hit: &Hit<N>, from: Option<Foothold<N>>) -> bool {
        let Limits { up, step_height, skin, .. } = self.limits;
        let above_sole = dot(between(hit.position, hit.point), up) + self.reach_against(up) + skin.width;
        let height = from.map_or(above_sole, |from| lesser(above_sole, self.height_above(from, hit.point)));
        hit.firmness != Firmness::Character && height <= step_height + 2.0 * skin.tolerance
    }

    /// How high a point is above a foothold or, if that is less, above its plane.
    fn height_above(&self, ground: Foothold<N>, point: Point<N>) -> f64 {
        let (up, offset) = (self.limits.up, between(ground.point, point));
        lesser(
            dot(offset, up),
            dot(offset, ground.normal) / greater(dot(up, ground.normal), self.limits.min_rise),
        )
    }
}

fn foothold<const N: usize>(ground: &Hit<N>) -> Foothold<N> {
    Foothold { point: ground.point, normal: ground.normal }
}
