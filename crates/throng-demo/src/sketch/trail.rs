//! Where colliders were in the last sketch.

use throng::ColliderId;

use super::instance::Pose;

/// A table by the index of a handle.
#[derive(Debug, Default)]
pub struct Trail(Vec<(ColliderId, Pose)>);

impl Trail {
    /// Notes where a collider is, and tells where it was. One that is new has always been there.
    #[inline]
    pub fn advance(&mut self, id: ColliderId, pose: Pose) -> Pose {
        if id.index() >= self.0.len() {
            // The handle matches at its own index alone.
            self.0.resize(id.index() + 1, (id, pose));
        }
        let (old_id, old_pose): (ColliderId, Pose) = std::mem::replace(&mut self.0[id.index()], (id, pose));
        if old_id == id { old_pose } else { pose }
    }
}
