//! A position and a rotation.

use super::Dimension;
use crate::math;

#[derive(Clone, Copy)]
pub(crate) struct Pose<const N: usize, D: Dimension<N>> {
    pub position: [f32; N],
    pub rotation: D::Rotation,
}

impl<const N: usize, D: Dimension<N>> Pose<N, D> {
    /// Composes two poses: the world pose of something that sits at `offset` in this pose's frame.
    #[inline]
    pub fn then(self, offset: Self) -> Self {
        Self { position: self.point(offset.position), rotation: D::compose(self.rotation, offset.rotation) }
    }

    #[inline]
    pub fn point(self, local: [f32; N]) -> [f32; N] {
        math::add(self.position, D::rotate(self.rotation, local))
    }
}
