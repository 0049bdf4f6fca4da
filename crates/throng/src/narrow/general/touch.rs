//! The normal and the points of any two convex shapes.
//!
//! The normal is that of their closest points. Each shape then gives its face that looks along the normal.
//! The one that looks more nearly along it is the *reference face*, and the other is clipped to it.

use std::ops::Range;

use throng_exec::{greater, lesser};

use crate::{
    geometry::{Closest, Convex, Face, Geometry, Search, cross},
    math::{
        self, dot,
        vector64::{Point, add_scaled, between, length, negate, up},
    },
    narrow::advancement::{MAX_ITERATIONS, TARGET_DEPTH},
};

/// A face whose normal is within this of the contact's, which is 2°, is tried as the contact's own.
const FLUSH_COSINE: f64 = 0.9994;

/// It is taken if it is this fraction of the slop from having the shapes' deepest point over it.
const FLUSH_TOLERANCE: f64 = 0.05;

/// Two edges are tried as a contact's own if their normal is within this of its last, which is 20°. They are
/// taken if nothing else is deeper by the second fraction of the slop.
const MIN_RESUMED_COSINE: f64 = 0.94;
const EDGE_TOLERANCE: f64 = 1e-3;

/// A face that is turned further from the normal than this is no reference.
const MIN_REFERENCE_COSINE: f64 = 0.5;

/// Two lines lie along each other as far as they are within this many slops, as seen along the normal.
const RIDGE_HALF_WIDTH: f64 = 4.0;

/// Shapes that touched go on from their last normal while they overlap by less than this fraction of their
/// size.
const SHALLOW: f64 = 0.1;

/// How a pair is predicted to move, and its tolerances.
#[derive(Clone, Copy)]
pub(super) struct Motion<const N: usize> {
    pub travels: [Point<N>; 2],
    /// What rotation may close, plus the speculative distance.
    pub slack: f64,
    pub slop: f64,
    pub size: f64,
    /// If B is one-way, the unit vector towards the side that it holds.
    pub up: Option<Point<N>>,
    /// Whether A is a ball.
    pub is_ball: bool,
    /// Whether A has no thickness, as a segment has not.
    pub is_thin: bool,
    /// Whether the pair is the exact solver's, which takes more points.
    pub has_extra_points: bool,
}

impl<const N: usize> Motion<N> {
    /// B's travel relative to A.
    #[inline]
    pub fn travel(&self) -> Point<N> {
        between(self.travels[0], self.travels[1])
    }

    /// The separation along a `normal` below which a point may touch. See
    /// [`speculative_contacts`](crate::narrow::WidePair::speculative_contacts).
    #[inline]
    pub fn margin(&self, normal: Point<N>) -> f64 {
        greater(dot(self.travels[0], normal), 0.0) + greater(-dot(self.travels[1], normal), 0.0) + self.slack
    }
}

/// A point on A's surface, and the separation there at the start of the step.
#[derive(Clone, Copy)]
pub(super) struct SurfacePoint<const N: usize> {
    pub position: Point<N>,
    pub separation: f64,
}

/// Two shapes that may touch during the step.
#[derive(Clone)]
pub(super) struct Touch<const N: usize> {
    pub normal: Point<N>,
    /// That of the deepest point.
    pub separation: f64,
    /// The fraction of the step to which they were advanced.
    pub time: f64,
    /// Its range of [`Toucher::points`].
    pub points: Range<usize>,
}

#[derive(Default)]
pub(super) struct Toucher<const N: usize> {
    pub points: Vec<SurfacePoint<N>>,
    /// A's face, and B's.
    faces: [Face<N>; 2],
}

impl<const N: usize> Toucher<N> {
    /// Collides two shapes, of which the `hint` is the last normal. If they cannot touch, the error is a
    /// normal that separates them.
    pub fn collide<'a, D: Geometry<N>>(
        &mut self,
        a: &D::Hull<'a>,
        b: &D::Hull<'a>,
        motion: &Motion<N>,
        hint: Option<Point<N>>,
        touched: bool,
    ) -> Result<Touch<N>, Point<N>> {
        let shallow = SHALLOW * motion.size;
        if let Some(normal) = hint {
            if !touched {
                let gap = -b.core_support(negate(normal)) - a.core_support(normal) - a.radius() - b.radius();
                if gap >= motion.margin(normal) {
                    return Err(normal);
                }
            }
            let is_settled = |touch: &Touch<N>| {
                touch.separation > -shallow
                    && (touched || touch.separation + dot(motion.travel(), touch.normal) > motion.slop)
            };
            if let Some(touch) = self.resume::<D>([a, b], normal, motion.slop).filter(is_settled) {
                return Ok(touch);
            }
        }
        self.approach::<D>(
            a,
            b,
            motion,
            Search { hint, limit: 0.0, shallow },
            if touched { f64::INFINITY } else { 0.0 },
        )
    }

    /// Finds the closest points. Shapes that are more than `touching` apart are first advanced to where they
    /// meet, as in `advancement.rs`.
    pub fn approach<'a, D: Geometry<N>>(
        &mut self,
        a: &D::Hull<'a>,
        b: &D::Hull<'a>,
        motion: &Motion<N>,
        mut search: Search<N>,
        touching: f64,
    ) -> Result<Touch<N>, Point<N>> {
        let (travel, depth) = (motion.travel(), f64::from(TARGET_DEPTH) * motion.slop);
        search.limit =
            motion.travels.iter().map(|&travel| dot(travel, travel).sqrt()).sum::<f64>() + motion.slack;
        let (mut time, mut moved) = (0.0, *b);
        for iteration in 0..=MAX_ITERATIONS {
            let closest @ Closest { gap, normal, .. } = moved.closest(a, search);
            let approach = -dot(travel, normal);
            let is_in_reach = gap + approach * time < motion.margin(normal);
            if !is_in_reach || time > 0.0 && approach < 0.0 {
                return Err(normal);
            }
            let (remaining, sideways) = (approach * (1.0 - time), add_scaled(travel, normal, approach));
            let advances = (gap > touching || time > 0.0 && gap > -0.5 * depth)
                && remaining > 0.0
                && gap - remaining < depth
                && dot(sideways, sideways) > depth * depth;
            if !advances || iteration == MAX_ITERATIONS {
                let touch = self.at_closest::<D>([a, &moved], closest, motion.slop);
                return Ok(self.advanced(touch, time, approach * time));
            }
            time = lesser(time + (gap + depth) / approach, 1.0);
            (moved, search.hint, search.shallow) = (b.moved(travel, time), Some(normal), 2.0 * depth);
        }
        Err(up())
    }

    /// A `touch` that was found at a later `time`, by when the shapes had closed by `distance`.
    pub fn advanced(&mut self, touch: Touch<N>, time: f64, distance: f64) -> Touch<N> {
        self.points[touch.points.clone()].iter_mut().for_each(|point| point.separation += distance);
        Touch { separation: touch.separation + distance, time, ..touch }
    }

    /// Finds the face of A that looks along a `normal`, for [`Toucher::over_facet`].
    #[inline]
    pub fn face_towards<'a, D: Geometry<N>>(&mut self, a: &D::Hull<'a>, normal: Point<N>) -> &mut Face<N> {
        a.support_face(normal, &mut self.faces[0]);
        &mut self.faces[0]
    }

    /// The points of what is left of that face, grown by a `radius`, that are within a `margin` of the plane
    /// at an `offset` along the `normal`.
    #[inline]
    pub fn over_facet(&mut self, radius: f64, normal: Point<N>, offset: f64, margin: f64) -> Touch<N> {
        let (first, mut least) = (self.points.len(), f64::INFINITY);
        for &corner in &self.faces[0].corners {
            let separation = offset - dot(corner, normal) - radius;
            if separation < margin {
                self.points.push(SurfacePoint { position: add_scaled(corner, normal, radius), separation });
                least = lesser(separation, least);
            }
        }
        Touch { normal, separation: least, time: 0.0, points: first..self.points.len() }
    }

    /// The touch of two shapes that still meet with the features that look along their last `normal`: a face
    /// and anything, or two edges. That spares most pairs the search.
    fn resume<'a, D: Geometry<N>>(
        &mut self,
        hulls: [&D::Hull<'a>; 2],
        normal: Point<N>,
        slop: f64,
    ) -> Option<Touch<N>> {
        if hulls.iter().any(|hull| hull.ball_center().is_some()) {
            return None;
        }
        let reference = self.find_faces::<D>(hulls, normal);
        if dot(self.faces[reference].normal, normal).abs() >= FLUSH_COSINE || N == 2 {
            return self.flush::<D>(hulls, reference, normal, slop);
        }
        let [[a, a_end], [b, b_end]] =
            [self.faces[0].leading_edge(normal), self.faces[1].leading_edge(negate(normal))];
        let (along_a, along_b, offset) = (between(a, a_end), between(b, b_end), between(a, b));
        let across = cross(along_a, along_b);
        let squared = dot(across, across);
        // The lines are closest at these fractions of the edges.
        let [s, t] = [along_b, along_a].map(|along| dot(cross(offset, along), across) / squared);
        let cosine = dot(across, normal) / squared.sqrt();
        if !((0.0..=1.0).contains(&s) && (0.0..=1.0).contains(&t) && cosine.abs() > MIN_RESUMED_COSINE) {
            return None;
        }
        let normal = math::scale(across, cosine.signum() / squared.sqrt());
        let reference = self.find_faces::<D>(hulls, normal);
        let gap = -self.faces[1].support(negate(normal)) - self.faces[0].support(normal);
        (gap > dot(offset, normal) - EDGE_TOLERANCE * slop).then(|| {
            let radii = hulls.map(|hull| hull.radius());
            let (touch, gap) = (self.clip(reference, normal, radii, slop), gap - math::sum(radii));
            self.with_deepest(touch, add_scaled(add_scaled(a, along_a, s), normal, radii[0]), gap, slop)
        })
    }

    /// Adds the deepest point of all, which has this `position` and `gap`, unless the `touch` has its like.
    fn with_deepest(&mut self, touch: Touch<N>, position: Point<N>, gap: f64, slop: f64) -> Touch<N> {
        if touch.separation > gap + FLUSH_TOLERANCE * slop {
            self.points.push(SurfacePoint { position, separation: gap });
        }
        Touch { separation: gap, points: touch.points.start..self.points.len(), ..touch }
    }

    /// Finds both faces for a `normal`, and returns the side of the reference.
    fn find_faces<'a, D: Geometry<N>>(&mut self, [a, b]: [&D::Hull<'a>; 2], normal: Point<N>) -> usize {
        a.support_face(normal, &mut self.faces[0]);
        b.support_face(negate(normal), &mut self.faces[1]);
        let cosines = [dot(self.faces[0].normal, normal), -dot(self.faces[1].normal, normal)];
        // Of two faces that lie on each other, the larger shape's has the steadier normal.
        usize::from(cosines[1] >= cosines[0] - 1e-8 && self.faces[1].corners.len() > 1)
    }

    /// The touch along the `reference` face's own normal, if that is near to `normal` and is right.
    fn flush<'a, D: Geometry<N>>(
        &mut self,
        hulls: [&D::Hull<'a>; 2],
        reference: usize,
        normal: Point<N>,
        slop: f64,
    ) -> Option<Touch<N>> {
        let outward = self.faces[reference].normal;
        let own = if reference == 0 { outward } else { negate(outward) };
        if dot(own, normal) < FLUSH_COSINE {
            return None;
        }
        let [plane, incident] = self.faces.get_disjoint_mut([reference, 1 - reference]).expect("they differ");
        hulls[1 - reference].support_face(negate(outward), incident);
        let radii = hulls.map(|hull| hull.radius());
        let heights = incident.corners.iter().map(|&corner| dot(between(plane.corners[0], corner), outward));
        let gap = heights.fold(f64::INFINITY, lesser) - math::sum(radii);
        let touch = self.clip(reference, own, radii, slop);
        if touch.separation <= gap + FLUSH_TOLERANCE * slop {
            return Some(touch);
        }
        self.points.truncate(touch.points.start);
        None
    }

    /// The points of two shapes that have these `closest` points.
    fn at_closest<'a, D: Geometry<N>>(
        &mut self,
        hulls: [&D::Hull<'a>; 2],
        Closest { gap, normal, point }: Closest<N>,
        slop: f64,
    ) -> Touch<N> {
        let radii = hulls.map(|hull| hull.radius());
        let mut touch = Touch {
            normal,
            separation: f64::INFINITY,
            time: 0.0,
            points: self.points.len()..self.points.len(),
        };
        if hulls.iter().all(|hull| hull.ball_center().is_none()) {
            let reference = self.find_faces::<D>(hulls, normal);
            let is_flush = dot(self.faces[reference].normal, normal).abs() > 1.0 - 1e-6;
            if is_flush {
                if let Some(flush) = self.flush::<D>(hulls, reference, normal, slop) {
                    return flush;
                }
                self.find_faces::<D>(hulls, normal);
            }
            touch = self.clip(reference, normal, radii, slop);
        } else if let [None, Some(center)] = hulls.map(|hull| hull.ball_center()) {
            // The ball may be a planet, on which one point would not hold a face still.
            hulls[0].support_face(normal, &mut self.faces[0]);
            self.points.extend(self.faces[0].corners.iter().map(|&corner| SurfacePoint {
                position: add_scaled(corner, normal, radii[0]),
                separation: length(between(corner, center)) - math::sum(radii),
            }));
        }
        self.with_deepest(touch, add_scaled(point, normal, -(radii[1] + gap)), gap, slop)
    }

    /// Clips the other face to the `reference`, and adds what is left to the points.
    fn clip(&mut self, reference: usize, normal: Point<N>, radii: [f64; 2], slop: f64) -> Touch<N> {
        let [plane, incident] = self.faces.get_disjoint_mut([reference, 1 - reference]).expect("they differ");
        let outward = if reference == 0 { normal } else { negate(normal) };
        let (first, cosine) = (self.points.len(), dot(plane.normal, outward));
        let is_line = plane.corners.len() < N;
        if cosine < MIN_REFERENCE_COSINE && !is_line {
            incident.corners.clear();
        }
        incident.clip_to(plane, outward);
        let mut separation = f64::INFINITY;
        for &corner in &incident.corners {
            let offset = between(plane.corners[0], corner);
            let height = if is_line {
                let line = between(plane.corners[0], plane.corners[1]);
                let across = add_scaled(line, outward, -dot(line, outward));
                let from_line = add_scaled(offset, line, -dot(offset, across) / dot(across, across));
                let aside = add_scaled(from_line, outward, -dot(from_line, outward));
                if dot(aside, aside).sqrt() <= RIDGE_HALF_WIDTH * slop {
                    dot(from_line, outward)
                } else {
                    f64::INFINITY
                }
            } else {
                dot(offset, plane.normal) / cosine
            };
            if height.is_finite() {
                let position =
                    add_scaled(corner, normal, if reference == 0 { radii[0] - height } else { radii[0] });
                self.points.push(SurfacePoint { position, separation: height - math::sum(radii) });
                separation = lesser(height - math::sum(radii), separation);
            }
        }
        Touch { normal, separation, time: 0.0, points: first..self.points.len() }
    }
}
