//! A convex shape against the facets of a level, without ghost contacts.
//!
//! A shape that slides over a level is sunk into it a little, and looks ahead. So it meets the inner edges of
//! the facets that it comes to, and they would stand in its way. But every contact is a plane that has the
//! shape on one side, so whatever lies behind that plane cannot be touched. That needs no knowledge of which
//! facets are neighbours, and so serves any soup of them:
//!
//! 1. A facet that has the shape's deepest point over it gets a contact along its own normal.
//! 2. A facet that lies wholly behind the plane of such a contact is *hidden*. So is one that bends gently
//!    from it, and that the shape is clear of. Any other is measured in general.
//! 3. A contact is a *suspect* if its part of its facet lies behind the plane of another.
//! 4. A suspect whose whole facet lies behind a trusted plane is hidden too. Otherwise it is at the foot of a
//!    slope, and is measured again with the shape lifted clear of that plane.
//! 5. Contacts of like normals make one manifold. Hidden facets add their points to it, if it is their own.

use throng_exec::{greater, lesser};

use super::{
    tiles,
    touch::{Motion, SurfacePoint, Touch, Toucher},
};
use crate::{
    geometry::{Convex, Geometry, PartId, Piece, PlacedLevel, Search, facet_normal, ray_cast_facet},
    math::{
        self, dot,
        vector64::{Point, add_scaled, between, length, negate, to_f64},
    },
    narrow::{ghost_contacts::MAX_PROTRUSION, one_way::MIN_RISE},
};

/// Normals that are within 2° make one manifold. A round shape feels each of them, so its limit is 0.5°.
const SAME_COSINES: [f64; 2] = [0.9994, 0.999_96];

/// A facet that is bent by less than this from a contact's plane, which is 10°, and that the shape is clear
/// of, needs no manifold of its own.
const GENTLE_COSINE: f64 = 0.985;

/// A pair keeps its nearest manifolds and planes, up to these numbers.
pub(super) const MAX_MANIFOLDS: usize = 16;
const MAX_PLANES: usize = 32;

/// A triangle that is narrower than this fraction of the slop has a normal that is mostly rounding. Nothing
/// can fall through it, so it is left to its neighbours. Those are grown by as much, which closes cracks too.
const MIN_WIDTH: f64 = 0.02;

/// A shape that is this fraction of its size through the facet under its centre leaves along that one's
/// normal. The shortest way off one facet may then be sideways, which only leads onto the next.
const DEEP: f64 = 0.25;

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Unmeasured,
    Hidden,
    Suspect,
    Trusted,
}

/// A facet that the shape may reach.
struct Candidate<const N: usize> {
    part: PartId,
    corners: [Point<N>; N],
    /// The shape's separation from the facet's plane.
    gap: f64,
    status: Status,
    /// Unless it is a suspect or is trusted, this has the facet's own normal, and the points over the facet.
    touch: Touch<N>,
}

/// The plane of a contact. A point `p` is behind it if `p·normal ≥ offset`.
#[derive(Clone, Copy)]
struct Plane<const N: usize> {
    normal: Point<N>,
    offset: f64,
    separation: f64,
}

#[derive(Default)]
pub(super) struct FacetCollider<const N: usize> {
    candidates: Vec<Candidate<N>>,
    planes: Vec<Plane<N>>,
    /// Indices of candidates.
    order: Vec<usize>,
    points: Vec<SurfacePoint<N>>,
}

impl<const N: usize> Candidate<N> {
    fn plane(&self, slop: f64) -> Plane<N> {
        let Touch { normal, separation, .. } = self.touch;
        let offset = self.corners.iter().map(|&corner| dot(corner, normal)).fold(f64::INFINITY, lesser);
        Plane { normal, offset: offset - MAX_PROTRUSION * slop, separation }
    }

    fn is_behind(&self, plane: &Plane<N>) -> bool {
        self.corners.iter().all(|&corner| dot(corner, plane.normal) >= plane.offset)
    }

    /// Whether the part of the facet that the shape touches is behind a `plane` of another normal.
    fn is_touched_behind(&self, plane: &Plane<N>, same_cosine: f64, slop: f64) -> bool {
        let own = self.plane(-slop);
        let is_clear = |&corner: &Point<N>| {
            dot(corner, own.normal) > own.offset || dot(corner, plane.normal) >= plane.offset
        };
        dot(own.normal, plane.normal) < same_cosine && self.corners.iter().all(is_clear)
    }
}

impl<const N: usize> Motion<N> {
    /// Whether the level is one-way, and the shape is so deep in a facet that it is passing through.
    fn lets_through(&self, touch: &Touch<N>) -> bool {
        self.up.is_some() && touch.separation < -greater(DEEP * self.size, self.slop)
    }
}

impl<const N: usize> FacetCollider<N> {
    /// Finds the contacts between a `level` and the shape `a`, which has this `center`.
    pub fn gather<'a, D: Geometry<N>>(
        &mut self,
        toucher: &mut Toucher<N>,
        level: &PlacedLevel<'a, N, D>,
        a: &D::Hull<'a>,
        center: Point<N>,
        motion: &Motion<N>,
    ) {
        self.candidates.clear();
        // Something else may stop either of the two, so each one's own travel is searched too.
        let margin = motion.slack + lesser(length(motion.travels[0]), length(motion.travels[1]));
        let mut range = 1.0;
        let bounds = level.local_bounds(a, margin);
        let wide = length(between(bounds[0], bounds[1])) + length(motion.travel());
        let ball = (a.radius() == 0.0).then(|| (center, a.core_max_distance(center) + margin));
        level.sweep_box(bounds, a.radius() + margin, ball, negate(motion.travel()), range, &mut |piece| {
            let mut add = |corners: [Point<N>; N]| {
                let corners = corners.map(|corner| level.frame.point(corner));
                if let Some(candidate) = Candidate::new::<D>(toucher, piece.id(), corners, a, center, motion)
                {
                    range = lesser(candidate.blocks_from(motion), range);
                    self.candidates.push(candidate);
                }
            };
            match piece {
                Piece::Facet { corners, .. } => add(corners.map(to_f64)),
                Piece::Cell { cell, .. } => {
                    tiles::for_each_facet(level, cell, center, motion.up.is_some(), add)
                }
            }
            range as f32
        });
        self.candidates
            .retain(|candidate| candidate.status != Status::Trusted || candidate.touch.time <= range);
        self.measure::<D>(toucher, a, motion, [range, wide]);
        self.try_suspects::<D>(toucher, a, motion);
    }

    /// Hides the facets that have not been measured, or measures them. Beyond the `range`, nothing is
    /// reached.
    fn measure<'a, D: Geometry<N>>(
        &mut self,
        toucher: &mut Toucher<N>,
        a: &D::Hull<'a>,
        motion: &Motion<N>,
        [range, wide]: [f64; 2],
    ) {
        self.list_planes(motion.slop);
        let Self { candidates, planes, .. } = self;
        // A shape that lies on a ridge is over no facet. The nearest one then gives it a plane.
        let separation = |index: usize| candidates[index].touch.separation;
        let nearest = (0..candidates.len())
            .reduce(|best, next| if separation(next) < separation(best) { next } else { best });
        if let Some(index) = nearest.filter(|_| planes.is_empty()) {
            let (own, candidate) = (candidates[index].touch.normal, &mut candidates[index]);
            if !candidate.measure::<D>(toucher, a, motion, range) {
                candidates.remove(index);
            } else if dot(candidate.touch.normal, own) > GENTLE_COSINE
                && candidate.touch.separation > -motion.slop
            {
                planes.push(candidate.plane(motion.slop));
            }
        }
        candidates.retain_mut(|candidate| {
            if candidate.status != Status::Unmeasured {
                return true;
            }
            if planes
                .iter()
                .any(|plane| candidate.is_aside(plane, wide, motion) || candidate.is_behind(plane))
            {
                candidate.status = Status::Hidden;
                return !candidate.touch.points.is_empty();
            }
            candidate.measure::<D>(toucher, a, motion, range)
        });
    }

    /// Lists the distinct planes of the trusted contacts.
    fn list_planes(&mut self, slop: f64) {
        self.planes.clear();
        for candidate in self.candidates.iter().filter(|candidate| candidate.status == Status::Trusted) {
            add_plane(&mut self.planes, candidate.plane(slop), slop);
        }
    }

    fn try_suspects<'a, D: Geometry<N>>(
        &mut self,
        toucher: &mut Toucher<N>,
        a: &D::Hull<'a>,
        motion: &Motion<N>,
    ) {
        let (same_cosine, slop) = (SAME_COSINES[usize::from(a.radius() > 0.0)], motion.slop);
        self.list_planes(slop);
        self.order.clear();
        for (index, candidate) in self.candidates.iter_mut().enumerate() {
            if candidate.status == Status::Trusted
                && self.planes.iter().any(|plane| candidate.is_touched_behind(plane, same_cosine, slop))
            {
                candidate.status = Status::Suspect;
                self.order.push(index);
            }
        }
        if self.order.is_empty() {
            return;
        }
        // Of two contacts that hide each other, as at a corner, the one that is nearer to just touching is
        // real.
        self.list_planes(slop);
        let Self { candidates, planes, order, .. } = self;
        order.sort_unstable_by_key(|&index| (candidates[index].touch.separation.abs().to_bits(), index));
        for &index in order.iter() {
            let candidate = &mut candidates[index];
            let mut hiding =
                planes.iter().filter(|plane| candidate.is_touched_behind(plane, same_cosine, slop));
            let is_real = match hiding.next().copied() {
                None => true,
                Some(plane)
                    if candidate.is_behind(&plane) || hiding.any(|plane| candidate.is_behind(plane)) =>
                {
                    false
                }
                Some(plane) => {
                    candidate.measure_lifted::<D>(toucher, a, motion, &plane)
                        && !planes.iter().any(|plane| candidate.is_touched_behind(plane, same_cosine, slop))
                }
            };
            candidate.status = if is_real { Status::Trusted } else { Status::Hidden };
            if is_real {
                add_plane(planes, candidate.plane(slop), slop);
            } else if !candidate.has_own_normal() {
                candidate.touch.points = 0..0;
            }
        }
    }

    /// Visits the normal, the points and the nearest piece of each manifold.
    pub fn for_each_manifold<'a, D: Geometry<N>>(
        &mut self,
        toucher: &Toucher<N>,
        a: &D::Hull<'a>,
        motion: &Motion<N>,
        mut visit: impl FnMut(Point<N>, &[SurfacePoint<N>], PartId),
    ) {
        let same_cosine = SAME_COSINES[usize::from(a.radius() > 0.0)];
        for _ in 0..MAX_MANIFOLDS {
            let trusted = self.candidates.iter().filter(|candidate| candidate.status == Status::Trusted);
            let nearest = trusted
                .reduce(|best, next| if next.touch.separation < best.touch.separation { next } else { best });
            let Some(&Candidate { part, touch: Touch { normal, .. }, .. }) = nearest else { break };
            self.points.clear();
            self.candidates.retain(|candidate @ Candidate { touch, .. }| {
                let cosine = dot(touch.normal, normal);
                let is_alike =
                    cosine >= same_cosine || cosine > GENTLE_COSINE && !candidate.may_touch(motion);
                self.points
                    .extend_from_slice(&toucher.points[if is_alike { touch.points.clone() } else { 0..0 }]);
                !is_alike
            });
            visit(normal, &self.points, part);
        }
    }
}

/// Whether a triangle is narrower than `min_width`, and than a hundredth of its length. Its area is half
/// `size`.
#[inline]
fn is_sliver<const N: usize>(corners: &[Point<N>; N], size: f64, min_width: f64) -> bool {
    let edges = (0..N).map(|corner| between(corners[corner], corners[(corner + 1) % N]));
    let longest_squared = edges.map(|edge| dot(edge, edge)).fold(0.0, greater);
    N == 3 && size * size < longest_squared * lesser(min_width * min_width, 1e-4 * longest_squared)
}

/// Adds a plane unless the list has it already. A full list gives up its farthest.
fn add_plane<const N: usize>(planes: &mut Vec<Plane<N>>, plane: Plane<N>, slop: f64) {
    let is_same = |other: &Plane<N>| {
        dot(other.normal, plane.normal) > 1.0 - 1e-9 && (other.offset - plane.offset).abs() < 1e-2 * slop
    };
    if planes.iter().any(is_same) {
        return;
    }
    planes.push(plane);
    if planes.len() > MAX_PLANES {
        let farthest = (1..planes.len()).fold(0, |worst, next| {
            if planes[next].separation > planes[worst].separation { next } else { worst }
        });
        planes.swap_remove(farthest);
    }
}

impl<const N: usize> Candidate<N> {
    /// Clips the shape to a facet, when it reaches that one's plane. Returns `None` if it cannot.
    #[inline]
    fn new<'a, D: Geometry<N>>(
        toucher: &mut Toucher<N>,
        part: PartId,
        corners: [Point<N>; N],
        a: &D::Hull<'a>,
        center: Point<N>,
        motion: &Motion<N>,
    ) -> Option<Self> {
        let front = facet_normal(&corners);
        let size = length(front);
        let front = math::scale(front, 1.0 / size);
        let normal =
            math::scale(front, if dot(between(center, corners[0]), front) < 0.0 { -1.0 } else { 1.0 });
        // A segment has no side to be on, so it is given a radius.
        let corners = if motion.is_thin {
            corners.map(|corner| add_scaled(corner, normal, -motion.slop))
        } else {
            corners
        };
        let (offset, margin, min_width) =
            (dot(corners[0], normal), motion.margin(normal), MIN_WIDTH * motion.slop);
        // What a one-way level lets through must not hide what it holds.
        if size == 0.0 || motion.up.is_some_and(|up| dot(normal, up) > -MIN_RISE) {
            return None;
        }
        let face = toucher.face_towards::<D>(a, normal);
        let gap = offset - face.support(normal) - a.radius();
        if gap >= margin || is_sliver(&corners, size, min_width) {
            return None;
        }
        let approach = -dot(motion.travel(), normal);
        let time = if gap > motion.slop && approach > 0.0 { lesser(gap / approach, 1.0) } else { 0.0 };
        face.clip_to_facet(
            &corners.map(|corner| add_scaled(corner, motion.travel(), time)),
            front,
            min_width,
        );
        let touch = Touch { time, ..toucher.over_facet(a.radius(), normal, offset, margin) };
        if motion.lets_through(&touch) {
            return None;
        }
        let is_over = gap > -motion.slop && touch.separation <= gap + MAX_PROTRUSION * motion.slop
            || touch.separation < -DEEP * motion.size && ray_cast_facet(center, normal, corners).is_some();
        Some(Self {
            part,
            corners,
            gap,
            status: if is_over { Status::Trusted } else { Status::Unmeasured },
            touch,
        })
    }

    /// Whether the facet only carries on the surface of a contact's `plane`, with a slight bend, and the
    /// shape will not touch it in this step. The shape is about this `wide`.
    fn is_aside(&self, plane: &Plane<N>, wide: f64, motion: &Motion<N>) -> bool {
        let cosine = dot(self.touch.normal, plane.normal);
        let sunk = greater(lesser(plane.separation, 0.0) - self.gap - motion.slop, 0.0);
        cosine > GENTLE_COSINE && sunk * sunk <= 2.0 * (1.0 - cosine) * wide * wide && !self.may_touch(motion)
    }

    fn may_touch(&self, motion: &Motion<N>) -> bool {
        self.touch.separation < greater(-dot(motion.travel(), self.touch.normal), 0.0) + 0.5 * motion.slop
    }

    /// Measures the facet in general. Returns whether the shape reaches it within the `range`.
    fn measure<'a, D: Geometry<N>>(
        &mut self,
        toucher: &mut Toucher<N>,
        a: &D::Hull<'a>,
        motion: &Motion<N>,
        range: f64,
    ) -> bool {
        let search = Search { hint: Some(self.touch.normal), limit: 0.0, shallow: motion.slop };
        let touch = toucher.approach::<D>(a, &Convex::facet(self.corners), motion, search, motion.slop);
        self.status = Status::Trusted;
        touch.map(|touch| self.touch = touch).is_ok()
            && self.touch.time <= range
            && !motion.lets_through(&self.touch)
    }

    /// The fraction of the step after which the shape, having run into this facet, can reach nothing more.
    fn blocks_from(&self, motion: &Motion<N>) -> f64 {
        let Touch { normal, separation, .. } = self.touch;
        let approach = -dot(motion.travel(), normal);
        if self.status == Status::Trusted && approach > 0.0 {
            (greater(separation, 0.0) + motion.size) / approach
        } else {
            1.0
        }
    }

    fn has_own_normal(&self) -> bool {
        let front = facet_normal(&self.corners);
        dot(front, self.touch.normal).abs() > SAME_COSINES[0] * length(front)
    }

    /// Measures the facet as the shape slides along a `plane`, just clear of it. Returns whether they meet.
    fn measure_lifted<'a, D: Geometry<N>>(
        &mut self,
        toucher: &mut Toucher<N>,
        a: &D::Hull<'a>,
        motion: &Motion<N>,
        plane: &Plane<N>,
    ) -> bool {
        if self.touch.time == 0.0
            && self.touch.separation > greater(-dot(motion.travel(), self.touch.normal), 0.0) + motion.slop
        {
            return false;
        }
        let lift = greater(-plane.separation, 0.0) + 3.0 * MAX_PROTRUSION * motion.slop;
        let stopped = greater(-dot(motion.travel(), plane.normal) - greater(plane.separation, 0.0), 0.0);
        let sliding = Motion {
            travels: [add_scaled(motion.travels[0], plane.normal, -stopped), motion.travels[1]],
            ..*motion
        };
        let facet = Convex::facet(self.corners.map(|corner| add_scaled(corner, plane.normal, lift)));
        let Ok(touch) = toucher.approach::<D>(a, &facet, &sliding, Search::THOROUGH, 0.0) else {
            return false;
        };
        let (time, distance) = (touch.time, -lift * dot(plane.normal, touch.normal));
        self.touch = toucher.advanced(touch, time, distance);
        true
    }
}
