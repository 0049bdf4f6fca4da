//! A level in the world: finding its pieces there, and its overlaps, casts and distances.

use std::{array, marker::PhantomData};

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use super::{Level, PartId, Piece, Probe, Visit, facet_normal};
use crate::{
    geometry::{CastHit, Convex, Frame, Geometry, face::cross},
    math::{
        self, dot,
        vector64::{Point, add_scaled, between, length, negate, normalize, to_f32, to_f64},
    },
};

#[derive(Clone, Copy)]
pub(crate) struct PlacedLevel<'a, const N: usize, D: Geometry<N>> {
    pub level: &'a dyn Level<N>,
    pub frame: Frame<N>,
    dimension: PhantomData<D>,
}

impl<'a, const N: usize, D: Geometry<N>> PlacedLevel<'a, N, D> {
    pub fn new(level: &'a dyn Level<N>, frame: Frame<N>) -> Self {
        Self { level, frame, dimension: PhantomData }
    }

    pub fn hull(&self, piece: &Piece<N>) -> D::Hull<'a> {
        piece.hull::<D>(&self.frame)
    }

    /// A box in the world round one in the level's frame.
    pub fn world_bounds(&self, Aabb { min, max }: Aabb<N>) -> Aabb<N> {
        let half = math::scale(between(to_f64(min), to_f64(max)), 0.5);
        let origin = self.frame.point(math::add(to_f64(min), half));
        D::Hull::cuboid(Frame { origin, ..self.frame }, to_f32(half)).bounds()
    }

    pub fn for_each_piece(&self, mut visit: impl FnMut(Piece<N>)) {
        self.level.search(&Probe::near([0.0; N], self.level.bounds()), f32::INFINITY, &mut |piece| {
            visit(piece);
            f32::INFINITY
        });
    }

    /// Visits at least the pieces that come within `margin` of a `hull`, as that moves by up to `range` times
    /// its `translation`.
    pub fn sweep(
        &self,
        hull: &D::Hull<'_>,
        margin: f64,
        translation: Point<N>,
        range: f64,
        visit: Visit<'_, N>,
    ) {
        let radius = hull.radius() + margin;
        self.sweep_box(self.local_bounds(hull, margin), radius, None, translation, range, visit);
    }

    /// The corners of the box round a `hull` and a `margin`, in the level's frame.
    #[inline]
    pub fn local_bounds(&self, hull: &D::Hull<'_>, margin: f64) -> [Point<N>; 2] {
        let Frame { origin, axes } = self.frame;
        if let Some(center) = hull.ball_center() {
            return [-1.0, 1.0]
                .map(|sign| self.frame.local_point(center).map(|x| x + sign * (hull.radius() + margin)));
        }
        [-1.0, 1.0].map(|sign: f64| {
            array::from_fn(|axis| {
                sign * (hull.core_support(self.frame.axis(axis, sign)) + hull.radius() + margin)
                    - dot(origin, axes[axis])
            })
        })
    }

    /// [`PlacedLevel::sweep`] for such a box, whose corners are rounded to a `radius`. If a `ball` in the
    /// world is given, only what is in that too need be visited.
    pub fn sweep_box(
        &self,
        corners: [Point<N>; 2],
        radius: f64,
        ball: Option<(Point<N>, f64)>,
        translation: Point<N>,
        range: f64,
        visit: Visit<'_, N>,
    ) {
        let (mut translation, [mut min, mut max]) = (self.frame.local_vector(translation), corners);
        let half_path = math::scale(translation, 0.5 * range);
        // The box round a short path is quicker to search, and hardly larger.
        if (0..N).all(|axis| translation[axis].abs() * range < 0.25 * (max[axis] - min[axis])) {
            min = array::from_fn(|axis| min[axis] + lesser(translation[axis] * range, 0.0));
            max = array::from_fn(|axis| max[axis] + greater(translation[axis] * range, 0.0));
            translation = [0.0; N];
        }
        let mut probe = Probe::sweep([min, max], translation, self.level.bounds());
        probe.corner_radius = lesser(radius, f32::MAX.into()) as f32;
        if let Some((center, radius)) = ball {
            probe.keep_within(
                math::add(self.frame.local_point(center), half_path),
                radius + length(half_path),
            );
        }
        self.level.search(&probe, padded(range), visit);
    }

    /// Whether any piece that comes near a `hull` passes a `test`.
    pub fn any_near(&self, hull: &D::Hull<'_>, mut test: impl FnMut(Piece<N>) -> bool) -> bool {
        let mut is_found = false;
        self.sweep(hull, 0.0, [0.0; N], 0.0, &mut |piece| {
            is_found = test(piece);
            if is_found { -1.0 } else { 0.0 }
        });
        is_found
    }

    pub fn overlaps(&self, hull: &D::Hull<'a>) -> bool {
        self.any_near(hull, |piece| self.hull(&piece).overlaps(hull))
    }

    /// The first piece that a moving `hull` meets, as [`Convex::cast`] finds it. Of two at one time, it is
    /// that of the lower name.
    pub fn cast(
        &self,
        hull: &D::Hull<'a>,
        translation: Point<N>,
        max_time: f64,
        sight: Sight,
    ) -> Option<(CastHit<N>, PartId)> {
        let ray = hull.ball_center().filter(|_| hull.radius() == 0.0);
        let local_ray = ray.map(|start| self.frame.local_point(start));
        let local_translation = self.frame.local_vector(translation);
        let mut first: Option<(CastHit<N>, PartId)> = None;
        self.sweep(hull, 0.0, translation, max_time, &mut |piece| {
            let limit = first.map_or(max_time, |(hit, _)| hit.time);
            let hit = match (piece, local_ray.zip(ray)) {
                (Piece::Facet { corners, .. }, _)
                    if !sight.back_faces
                        && dot(facet_normal(&corners.map(to_f64)), local_translation) > 0.0 =>
                {
                    None
                }
                (Piece::Facet { corners, .. }, Some((local_start, start))) if translation != [0.0; N] => {
                    ray_cast_facet(local_start, local_translation, corners.map(to_f64)).map(
                        |(time, normal)| CastHit {
                            time,
                            point: add_scaled(start, translation, time),
                            normal: self.frame.vector(normal),
                        },
                    )
                }
                _ => hull.cast(translation, limit, &self.hull(&piece)),
            };
            if let Some(hit) = hit.filter(|hit| hit.time <= limit && (sight.from_inside || hit.time > 0.0))
                && first.is_none_or(|(best, part)| (hit.time, piece.id()) < (best.time, part))
            {
                first = Some((hit, piece.id()));
            }
            padded(first.map_or(max_time, |(hit, _)| hit.time))
        });
        first
    }

    /// The closest point to `point` within `range`, its distance and its piece.
    pub fn closest_point(&self, point: Point<N>, range: f64) -> Option<(Point<N>, f64, PartId)> {
        let mut best: Option<(Point<N>, f64, PartId)> = None;
        self.level.search(
            &Probe::near(self.frame.local_point(point), self.level.bounds()),
            padded(range),
            &mut |piece| {
                let (closest, distance) = self.hull(&piece).closest_point(point);
                if best.is_none_or(|(_, least, part)| (distance, piece.id()) < (least, part)) {
                    best = Some((closest, distance, piece.id()));
                }
                padded(distance)
            },
        );
        best
    }
}

/// Which pieces a cast sees, besides the usual ones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sight {
    /// Those that it starts on or inside.
    pub from_inside: bool,
    /// The facets that it meets from behind.
    pub back_faces: bool,
}

impl Sight {
    pub const ALL: Self = Self { from_inside: true, back_faces: true };
}

/// A search rounds its ranges differently from the shapes, and must not prune a tie.
fn padded(range: f64) -> f32 {
    (range * (1.0 + 16.0 * f64::from(f32::EPSILON))) as f32
}

/// The time at which a ray meets a facet, and the normal against the ray.
///
/// The ray's side of each edge is computed from that edge's ends alone. So two facets agree about the edge
/// that they share, and no ray slips between them.
#[inline]
pub(crate) fn ray_cast_facet<const N: usize>(
    start: Point<N>,
    direction: Point<N>,
    corners: [Point<N>; N],
) -> Option<(f64, Point<N>)> {
    let relative = corners.map(|corner| between(start, corner));
    let sides: [f64; N] = array::from_fn(|corner| match N {
        2 => (relative[corner][0] * direction[1] - relative[corner][1] * direction[0]) * [1.0, -1.0][corner],
        _ => dot(cross(relative[corner], relative[(corner + 1) % N]), direction),
    });
    if sides.into_iter().fold(0.0, lesser) < 0.0 && sides.into_iter().fold(0.0, greater) > 0.0 {
        return None;
    }
    let normal = facet_normal(&corners);
    let approach = dot(normal, direction);
    let time = dot(normal, relative[0]) / approach + 0.0;
    let against = normalize(if approach > 0.0 { negate(normal) } else { normal })?;
    (time >= 0.0 && approach != 0.0).then_some((time, against))
}
