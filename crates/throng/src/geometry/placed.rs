//! Any shape in the world, whether it is convex or a level.

use super::{CastHit, Convex, Frame, Geometry, PartId, PlacedLevel, Sight};
use crate::math::{
    Pose,
    vector64::{Point, add_scaled, negate},
};

#[derive(Clone, Copy)]
pub(crate) enum Placed<'a, const N: usize, D: Geometry<N>> {
    Convex(D::Hull<'a>),
    Level(PlacedLevel<'a, N, D>),
}

impl<'a, const N: usize, D: Geometry<N>> Placed<'a, N, D> {
    #[inline]
    pub fn new(shape: &'a D::Shape, pose: Pose<N, D>) -> Self {
        match D::level(shape) {
            Some(level) => Self::Level(PlacedLevel::new(level, Frame::new(pose))),
            None => Self::Convex(Convex::new(shape, pose)),
        }
    }

    /// The shape, moved by `fraction * translation`.
    #[inline]
    pub fn moved(self, translation: Point<N>, fraction: f64) -> Self {
        match self {
            Self::Convex(hull) => Self::Convex(hull.moved(translation, fraction)),
            Self::Level(mut level) => {
                level.frame.origin = add_scaled(level.frame.origin, translation, fraction);
                Self::Level(level)
            }
        }
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Convex(a), Self::Convex(b)) => a.overlaps(b),
            (Self::Level(level), Self::Convex(hull)) | (Self::Convex(hull), Self::Level(level)) => {
                level.overlaps(hull)
            }
            (Self::Level(a), Self::Level(b)) => a
                .any_near(&Convex::of_box(b.world_bounds(b.level.bounds())), |piece| {
                    b.overlaps(&a.hull(&piece))
                }),
        }
    }

    /// [`Convex::cast`], with the piece of the `target` that is hit.
    #[inline]
    pub fn cast(
        &self,
        translation: Point<N>,
        max_time: f64,
        target: &Self,
        sight: Sight,
    ) -> Option<(CastHit<N>, PartId)> {
        match (self, target) {
            (Self::Convex(hull), Self::Convex(target)) => (sight.from_inside || !hull.overlaps(target))
                .then(|| Some((hull.cast(translation, max_time, target)?, PartId::NONE)))?,
            (Self::Convex(hull), Self::Level(target)) => target.cast(hull, translation, max_time, sight),
            (Self::Level(level), _) => Self::cast_level(level, translation, max_time, target, sight),
        }
    }

    /// Visits the shape or, if it is a level, at least its pieces that come within `margin` of a `hull`.
    pub fn for_each_near(
        &self,
        hull: &D::Hull<'a>,
        margin: f64,
        mut visit: impl FnMut(&D::Hull<'a>, PartId),
    ) {
        match self {
            Self::Convex(own) => visit(own, PartId::NONE),
            Self::Level(level) => level.sweep(hull, margin, [0.0; N], 0.0, &mut |piece| {
                visit(&level.hull(&piece), piece.id());
                0.0
            }),
        }
    }

    /// Casts each piece of a `level` that the target can reach.
    #[cold]
    fn cast_level(
        level: &PlacedLevel<'a, N, D>,
        translation: Point<N>,
        max_time: f64,
        target: &Self,
        sight: Sight,
    ) -> Option<(CastHit<N>, PartId)> {
        let outline = match target {
            Self::Convex(hull) => *hull,
            Self::Level(other) => Convex::of_box(other.world_bounds(other.level.bounds())),
        };
        let mut first: Option<(CastHit<N>, PartId)> = None;
        level.sweep(&outline, 0.0, negate(translation), max_time, &mut |piece| {
            let hit = Self::Convex(level.hull(&piece)).cast(translation, max_time, target, sight);
            first = hit.filter(|(hit, _)| first.is_none_or(|(best, _)| hit.time < best.time)).or(first);
            f32::INFINITY
        });
        first
    }

    /// The closest point to `point`, its distance and its piece. Beyond `range`, there may be none.
    #[inline]
    pub fn closest_point(&self, point: Point<N>, range: f64) -> Option<(Point<N>, f64, PartId)> {
        match self {
            Self::Convex(hull) => {
                let (closest, distance) = hull.closest_point(point);
                Some((closest, distance, PartId::NONE))
            }
            Self::Level(level) => level.closest_point(point, range),
        }
    }
}
