//! The convex pieces that are near a moving shape, and casting the shape against them.

use std::array;

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use super::{Mover, MoverBuffers, Request, Scenery, Stance};
use crate::{
    geometry::{Convex, Frame, Geometry, PartId, Piece, PlacedLevel, Stop, Tiles, facet_normal},
    math::{
        self, Pose, dot,
        vector64::{Point, across, add_scaled, between, length, negate, normalize, to_f32, to_f64},
    },
    narrow::one_way_stops,
    state::{Bodies, Colliders},
};

/// A normal is straight up if it is within the angle of this cosine.
const UPRIGHT_COSINE: f64 = 0.9999;

/// Which of two obstacles has its way with a shape that is caught between them, from the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Firmness {
    Dynamic,
    Character,
    Kinematic,
    /// Static or asleep.
    Resting,
}

/// A collider that may stop one of the shape's solids.
#[derive(Clone, Copy)]
pub(crate) struct Nearby<const N: usize, D: Geometry<N>> {
    pub slot: u32,
    row: u32,
    /// The index of that solid.
    solid: u32,
    /// The collider's pose at the end of the step.
    pub frame: Frame<N>,
    rotation: D::Rotation,
    /// How far the step has moved the collider, where the shape is.
    pub travel: Point<N>,
    pub firmness: Firmness,
    /// The side from which it stops things, in the world.
    pub(super) one_way: Option<[f32; N]>,
}

impl<const N: usize, D: Geometry<N>> Nearby<N, D> {
    /// The collider in a row as it now is, for a shape that began at `origin`.
    pub fn new(
        (bodies, colliders): (&Bodies<N, D>, &Colliders<N, D>),
        row: usize,
        origin: Point<N>,
        firmness: Firmness,
    ) -> Self {
        let (body, slot) = (bodies.view(colliders.owners[row]), colliders.proxies[row].slot());
        let offset = Pose::<N, D> { position: [0.0; N], ..body.pose() }.then(colliders.shapes[row].offset);
        let origin =
            math::add(between(origin, body.hot.precise_position(body.lane())), to_f64(offset.position));
        Self {
            slot,
            row: row as u32,
            solid: 0,
            frame: Frame { origin, axes: D::axes(offset.rotation) },
            rotation: offset.rotation,
            travel: [0.0; N],
            firmness,
            one_way: colliders.surfaces.get(slot).one_way.map(|up| D::rotate(offset.rotation, up)),
        }
    }

    /// The collider, which must be convex.
    pub fn hull<'a>(&self, colliders: &'a Colliders<N, D>) -> D::Hull<'a> {
        let pose = Pose { position: [0.0; N], rotation: self.rotation };
        D::Hull::new(&colliders.shapes[self.row as usize].shape, pose).moved(self.frame.origin, 1.0)
    }

    pub(super) fn tiles<'a>(&self, colliders: &'a Colliders<N, D>) -> Option<&'a Tiles<N>> {
        D::level(&colliders.shapes[self.row as usize].shape)?.as_tiles()
    }
}

/// A convex collider or a level's piece, with two cheap bounds on its gap to the shape.
#[derive(Clone, Copy)]
pub(super) struct Obstacle<const N: usize> {
    /// Its index among the [`Nearby`] colliders.
    pub nearby: u32,
    pub piece: Option<Piece<N>>,
    /// The corners of the box of positions at which the bounding boxes of the two cores overlap.
    bounds: [Point<N>; 2],
    /// How far apart the cores are when the gap is zero.
    padding: f64,
    /// At the position `x`, the gap is at least `normal·x + clearance`.
    normal: Point<N>,
    clearance: f64,
}

impl<const N: usize> Obstacle<N> {
    /// Whether the gap is sure to be at least `gap` all the way between two positions.
    #[inline]
    pub fn keeps(&self, gap: f64, from: Point<N>, to: Point<N>) -> bool {
        if lesser(dot(self.normal, from), dot(self.normal, to)) + self.clearance >= gap {
            return true;
        }
        let [min, max] = self.bounds;
        let gaps: Point<N> = array::from_fn(|axis| {
            greater(min[axis] - greater(from[axis], to[axis]), lesser(from[axis], to[axis]) - max[axis])
        });
        let (distance, outside) = (self.padding + gap, gaps.map(|gap| greater(gap, 0.0)));
        if distance > 0.0 {
            dot(outside, outside) >= distance * distance
        } else {
            gaps.into_iter().any(|gap| gap >= distance)
        }
    }
}

/// Where the shape met an obstacle.
#[derive(Clone, Copy)]
pub(crate) struct Hit<const N: usize> {
    /// The index of the shape's solid, and the obstacle's slot and piece.
    pub solid: u32,
    pub slot: u32,
    pub part: PartId,
    pub firmness: Firmness,
    /// The point on the obstacle, and the unit normal out of it.
    pub point: Point<N>,
    pub normal: Point<N>,
    /// The unit normal along which the obstacle checked the shape's motion, or zero if it only turned that.
    pub barrier: Point<N>,
    /// The shape's position then, and its gap there.
    pub position: Point<N>,
    pub(super) gap: f64,
}

/// The obstacles that a cast sees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seen {
    All,
    /// Those that have not moved, other than characters.
    Still,
    /// Those that stop things from all sides.
    TwoWay,
}

impl<'a, const N: usize, D: Geometry<N>, S: Scenery<'a, N, D>> Mover<'a, '_, N, D, S> {
    /// Gathers once for all that a move is likely to need.
    pub(super) fn cover_request(&mut self, request: &Request<N>) {
        let up = self.limits.up;
        let end = math::add(request.carry, request.translation);
        let stride = length(across(request.translation, up));
        let [below, above] = match request.stance {
            Stance::Standing(_) | Stance::Unknown => [self.limits.snap_distance(stride) + stride, stride],
            Stance::Airborne | Stance::Weightless => [8.0 * self.limits.skin.tolerance; 2],
        };
        self.gather(&[[0.0; N], request.carry, add_scaled(end, up, -below), add_scaled(end, up, above)]);
    }

    /// Sees that the obstacles hold all that the shape can touch between two positions.
    #[inline]
    pub(super) fn cover(&mut self, from: Point<N>, to: Point<N>) {
        let [min, max] = self.covered;
        let is_inside = |at: Point<N>| (0..N).all(|axis| min[axis] <= at[axis] && at[axis] <= max[axis]);
        if !(is_inside(from) && is_inside(to)) {
            let far = add_scaled(to, between(from, to), 0.25);
            self.gather(&[min, max, from, far]);
        }
    }

    fn gather(&mut self, positions: &[Point<N>]) {
        let (skin, colliders) = (self.limits.skin, self.colliders);
        let slack = 0.0625 * skin.size;
        let low = array::from_fn(|axis| positions.iter().map(|at| at[axis]).fold(0.0, lesser) - slack);
        let high = array::from_fn(|axis| positions.iter().map(|at| at[axis]).fold(0.0, greater) + slack);
        self.covered = [low, high];
        self.buffers.nearby.clear();
        self.buffers.obstacles.clear();
        for solid in 0..self.scenery.solid_count() as u32 {
            let hull = self.solid(solid);
            let middle = hull.middle();
            let (core, padding) = (core_bounds::<N, D>(&hull), hull.radius() + skin.width);
            let region =
                [math::add(core[0], low).map(|x| x - padding), math::add(core[1], high).map(|x| x + padding)];
            let MoverBuffers { nearby, obstacles, .. } = &mut *self.buffers;
            let first = nearby.len();
            self.scenery.find(solid as usize, &world_bounds(self.origin, region), nearby);
            // A tree's order depends on its history, on which no result may.
            nearby[first..].sort_unstable_by_key(|collider| collider.slot);
            for (index, collider) in nearby.iter_mut().enumerate().skip(first) {
                collider.solid = solid;
                let mut add = |piece, [min, max]: [Point<N>; 2], radius: f64, (normal, clearance)| {
                    let bounds = [math::sub(min, core[1]), math::sub(max, core[0])];
                    let padding = padding + radius;
                    obstacles.push(Obstacle {
                        nearby: index as u32,
                        piece,
                        bounds,
                        padding,
                        normal,
                        clearance,
                    });
                };
                let no_plane = ([0.0; N], f64::MIN);
                let Some(level) = D::level(&colliders.shapes[collider.row as usize].shape) else {
                    let other = collider.hull(colliders);
                    add(None, core_bounds::<N, D>(&other), other.radius(), no_plane);
                    continue;
                };
                let (frame, level) = (collider.frame, PlacedLevel::<N, D>::new(level, collider.frame));
                let corners = local_bounds(&frame, region, collider.travel);
                level.sweep_box(corners, padding, None, [0.0; N], 0.0, &mut |piece| {
                    match piece {
                        Piece::Facet { corners, .. } => {
                            let corners = corners.map(|corner| frame.point(to_f64(corner)));
                            let front = normalize(facet_normal(&corners)).unwrap_or([0.0; N]);
                            let is_behind = dot(between(corners[0], middle), front) < 0.0;
                            let normal = if is_behind { negate(front) } else { front };
                            let clearance =
                                -hull.core_support(negate(normal)) - padding - dot(corners[0], normal);
                            add(Some(piece), bounds_of(&corners), 0.0, (normal, clearance));
                        }
                        Piece::Cell { cell, .. } if is_under_top(collider, colliders, cell) => {}
                        Piece::Cell { cell, size } => {
                            let center = frame.point(Piece::point_of_cell(cell, size, [0.5; N]));
                            let half = turned_half(&frame.axes, math::scale(to_f64(size), 0.5));
                            add(
                                Some(piece),
                                [math::sub(center, half), math::add(center, half)],
                                0.0,
                                no_plane,
                            );
                        }
                    }
                    0.0
                });
            }
        }
    }

    /// The shape's solid at a `position`, and the obstacle.
    #[inline]
    pub(super) fn hulls(&self, obstacle: &Obstacle<N>, position: Point<N>) -> [D::Hull<'a>; 2] {
        let collider = &self.buffers.nearby[obstacle.nearby as usize];
        let other = match &obstacle.piece {
            Some(piece) => piece.hull::<D>(&collider.frame),
            None => collider.hull(self.colliders),
        };
        [self.solid(collider.solid).moved(position, 1.0), other]
    }

    /// Where the shape stops on its way between two positions.
    pub(super) fn cast(&mut self, from: Point<N>, to: Point<N>, seen: Seen) -> Option<Hit<N>> {
        self.cover(from, to);
        let tolerance = self.limits.skin.tolerance;
        let mut first: Option<(f64, Hit<N>)> = None;
        for index in 0..self.buffers.obstacles.len() {
            let obstacle = &self.buffers.obstacles[index];
            let is_clear = match first {
                Some((_, hit)) => obstacle.keeps(-1e-3 * tolerance, from, hit.position),
                None => false,
            };
            if is_clear || obstacle.keeps(-tolerance, from, to) {
                continue;
            }
            let collider = &self.buffers.nearby[obstacle.nearby as usize];
            let is_seen = match seen {
                Seen::All => true,
                Seen::Still => collider.travel == [0.0; N] && collider.firmness != Firmness::Character,
                Seen::TwoWay => collider.one_way.is_none(),
            };
            if is_seen
                && let Some((time, hit)) = self.cast_at(index, from, to)
                && first.is_none_or(|(least, _)| time < least)
            {
                first = Some((time, hit));
            }
        }
        first.map(|(_, hit)| hit)
    }

    /// The same for one obstacle, with the fraction of the way.
    pub(super) fn cast_at(&mut self, index: usize, from: Point<N>, to: Point<N>) -> Option<(f64, Hit<N>)> {
        let (obstacle, skin, translation) =
            (&self.buffers.obstacles[index], self.limits.skin, between(from, to));
        let [own, other] = self.hulls(obstacle, from);
        let Nearby { one_way, travel, .. } = self.buffers.nearby[obstacle.nearby as usize];
        // A one-way solid that has moved on from round the shape lets that go on through it.
        if one_way.is_some() && travel != [0.0; N] {
            let [own, other] = self.hulls(obstacle, travel);
            if self.is_overlap(skin.measure::<N, D>(&own, &other, None).gap) {
                return None;
            }
        }
        let start =
            skin.measure::<N, D>(&own, &other, Some(obstacle.normal).filter(|&normal| normal != [0.0; N]));
        self.buffers.tests += 1;
        if self.is_overlap(start.gap) {
            if one_way.is_some() {
                return None;
            }
            self.has_overlap = true;
        }
        let stop = skin.cast::<N, D>(&own, (translation, 1.0), &other, start)?;
        one_way
            .is_none_or(|up| {
                one_way_stops(up, stop.normal, translation, false) && !self.is_passing_seam(&stop, from, up)
            })
            .then(|| (stop.time, self.hit(index, add_scaled(from, translation, stop.time), stop)))
    }

    /// Whether the side of the shape's foot has met a one-way piece where that joins one which the shape is
    /// already in. It must pass through both.
    fn is_passing_seam(&self, stop: &Stop<N>, position: Point<N>, up: [f32; N]) -> bool {
        let skin = self.limits.skin;
        dot(stop.normal, to_f64(up)) < UPRIGHT_COSINE * length(to_f64(up))
            && self.buffers.obstacles.iter().any(|obstacle| {
                self.buffers.nearby[obstacle.nearby as usize].one_way.is_some()
                    && !obstacle.keeps(-2.0 * skin.tolerance, position, position)
                    && {
                        let [own, other] = self.hulls(obstacle, position);
                        other.closest_point(stop.point).1 <= 2.0 * skin.tolerance
                            && self.is_overlap(skin.measure::<N, D>(&own, &other, None).gap)
                    }
            })
    }

    pub(super) fn hit(&self, index: usize, position: Point<N>, stop: Stop<N>) -> Hit<N> {
        let obstacle = &self.buffers.obstacles[index];
        let Nearby { solid, slot, firmness, .. } = self.buffers.nearby[obstacle.nearby as usize];
        let Stop { gap, point, normal, .. } = stop;
        let part = obstacle.piece.map_or(PartId::NONE, |piece| piece.id());
        Hit { solid, slot, part, firmness, point, normal, barrier: normal, position, gap }
    }

    /// Whether a `gap` is deeper than any cast leaves the shape.
    pub(super) fn is_overlap(&self, gap: f64) -> bool {
        gap < -2.0 * self.limits.skin.tolerance
    }

    /// The distance and the normal of the first surface that is within `range` straight below a `point`,
    /// among the obstacles that have been gathered.
    pub(super) fn surface_below(&self, point: Point<N>, range: f64) -> Option<(f64, Point<N>)> {
        let mut first: Option<(f64, Point<N>)> = None;
        for obstacle in &self.buffers.obstacles {
            let range = first.map_or(range, |(distance, _)| distance);
            let [_, other] = self.hulls(obstacle, [0.0; N]);
            let hit = D::Hull::point(point).cast(negate(self.limits.up), range, &other);
            first = hit.map(|hit| (hit.time, hit.normal)).or(first);
        }
        first
    }
}

/// Whether a cell of a one-way map has another on its top side. It then has no surface to hold anything.
fn is_under_top<const N: usize, D: Geometry<N>>(
    collider: &Nearby<N, D>,
    colliders: &Colliders<N, D>,
    cell: [i32; N],
) -> bool {
    collider.one_way.zip(collider.one_way.and_then(|_| collider.tiles(colliders))).is_some_and(
        |(up, tiles)| {
            let up = collider.frame.local_vector(to_f64(up));
            let axis = (1..N).fold(0, |best, axis| if up[axis].abs() > up[best].abs() { axis } else { best });
            tiles.is_covered(cell, axis, if up[axis] < 0.0 { -1 } else { 1 })
        },
    )
}

#[inline]
fn core_bounds<const N: usize, D: Geometry<N>>(hull: &D::Hull<'_>) -> [Point<N>; 2] {
    [-1.0, 1.0].map(|sign: f64| {
        array::from_fn(|axis| {
            sign * hull.core_support(array::from_fn(|other| sign * f64::from(other == axis)))
        })
    })
}

#[inline]
fn bounds_of<const N: usize>(points: &[Point<N>; N]) -> [Point<N>; 2] {
    [
        array::from_fn(|axis| points.iter().map(|at| at[axis]).fold(f64::MAX, lesser)),
        array::from_fn(|axis| points.iter().map(|at| at[axis]).fold(f64::MIN, greater)),
    ]
}

/// The half extents of the box round a box that lies along these `axes`.
#[inline]
fn turned_half<const N: usize>(axes: &[Point<N>; N], half: Point<N>) -> Point<N> {
    array::from_fn(|axis| (0..N).map(|own| axes[own][axis].abs() * half[own]).sum())
}

/// The box in a `frame` round a `region`, as that moves by `travel`.
fn local_bounds<const N: usize>(
    frame: &Frame<N>,
    [min, max]: [Point<N>; 2],
    travel: Point<N>,
) -> [Point<N>; 2] {
    let center = frame.local_point(math::scale(math::add(math::add(min, max), travel), 0.5));
    let half = math::scale(math::add(between(min, max), travel.map(f64::abs)), 0.5);
    let half = frame.axes.map(|axis| dot(axis.map(f64::abs), half));
    [math::sub(center, half), math::add(center, half)]
}

/// A valid box in the world that holds a `region`, in spite of rounding.
fn world_bounds<const N: usize>(origin: Point<N>, [min, max]: [Point<N>; 2]) -> Aabb<N> {
    let grown = |corner: Point<N>, sign: f64| {
        let at = math::add(origin, corner).map(|x| x + sign * 2.0 * f64::from(f32::EPSILON) * x.abs());
        to_f32(at.map(|x| if x.is_nan() { sign * f64::MAX } else { x }))
    };
    Aabb { min: grown(min, -1.0), max: grown(max, 1.0) }
}
