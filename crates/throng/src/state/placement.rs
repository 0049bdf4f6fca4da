//! Placing a collider in the world, from the pose of its body.

use throng_pairs::Aabb;

use super::{BodyView, ColliderProxy};
use crate::{
    geometry::{Convex, Geometry, Placed},
    math::{self, Pose, vector64::to_f64},
};

/// A collider's shape, and its pose in its body's frame.
#[derive(Clone)]
pub(crate) struct LocalShape<const N: usize, D: Geometry<N>> {
    pub shape: D::Shape,
    pub offset: Pose<N, D>,
}

impl<const N: usize, D: Geometry<N>> LocalShape<N, D> {
    /// Moves the collider's proxy to where its body is, rotates its `oriented` shape to match, and returns
    /// its bounding box. A ball needs no oriented shape.
    ///
    /// Sizes and offsets cannot make a finite position overflow: near the largest `f32` they are rounded
    /// away.
    #[inline(always)]
    pub fn place(
        &self,
        body: BodyView<'_, N, D>,
        proxy: &mut ColliderProxy<N>,
        oriented: Option<&mut D::OrientedShape>,
    ) -> Aabb<N> {
        // Most colliders of a crowd are of this kind, which reads neither this record nor the body's cold
        // block.
        if proxy.has(ColliderProxy::<N>::CENTERED_BALL) {
            let center = body.position();
            proxy.center = center;
            return Aabb::around(center, [proxy.radius; N]);
        }
        let pose = body.pose().then(self.offset);
        proxy.center = pose.position;
        let Some(oriented) = oriented.filter(|_| !proxy.is_ball()) else {
            return Aabb::around(pose.position, [proxy.radius; N]);
        };
        let extent;
        (*oriented, extent) = D::orient(&self.shape, pose.rotation);
        Aabb { min: math::add(pose.position, extent.min), max: math::add(pose.position, extent.max) }
    }

    /// The collider where [`LocalShape::place`] last put it.
    #[inline]
    pub fn placed(&self, proxy: &ColliderProxy<N>, oriented: Option<&D::OrientedShape>) -> Placed<'_, N, D> {
        match oriented.filter(|_| proxy.is_general()) {
            Some(oriented) => {
                Placed::new(&self.shape, Pose { position: proxy.center, rotation: D::rotation_of(oriented) })
            }
            None => Placed::Convex(self.hull(proxy, oriented)),
        }
    }

    /// The same, but a level gives the box that holds it.
    #[inline]
    pub fn hull(&self, proxy: &ColliderProxy<N>, oriented: Option<&D::OrientedShape>) -> D::Hull<'_> {
        match oriented.filter(|_| !proxy.is_ball()) {
            Some(oriented) => Convex::oriented(&self.shape, proxy.center, proxy.radius.abs(), oriented),
            None => Convex::ball(to_f64(proxy.center), proxy.radius.abs().into()),
        }
    }
}
