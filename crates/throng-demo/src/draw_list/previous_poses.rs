//! The poses that colliders had in the previous draw list.

use throng::ColliderId;

use super::instance::Pose;

/// The handle and the pose of each collider, at the index of its handle.
#[derive(Debug, Default)]
pub struct PreviousPoses(Vec<(ColliderId, Pose)>);

impl PreviousPoses {
    /// Records a collider's pose and returns its previous one. For a new collider, that is `pose` itself.
    #[inline]
    pub fn replace(&mut self, id: ColliderId, pose: Pose) -> Pose {
        if id.index() >= self.0.len() {
            // The padding can never match by mistake, since `id` is only looked up at its own index.
            self.0.resize(id.index() + 1, (id, pose));
        }
        let (old_id, old_pose) = std::mem::replace(&mut self.0[id.index()], (id, pose));
        if old_id == id { old_pose } else { pose }
    }
}
