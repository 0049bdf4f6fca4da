//! Locks on a body's translation.
//!
//! A lock is a joint between the world and the body's centre of mass, so every solver keeps it, and no
//! contact needs a mass for each axis. Users never see that joint.

use throng_exec::ieee;

use super::{
    BodyKind, Freedom, JointKind, JointRecord, JointSetup, JointShape, Joints, NONE, NewJoint, State,
};
use crate::{
    base::Error,
    geometry::Geometry,
    math::{self, spatial::freedoms},
};

impl JointRecord {
    pub fn is_translation_lock(&self) -> bool {
        self.kind == JointKind::General && self.bodies[0] == NONE
    }
}

impl<const N: usize, D: Geometry<N>> Joints<N, D> {
    /// Makes room for joints, of which there may be none. A world without any takes no memory for them.
    pub fn reserve_locks(&mut self, count: usize) -> Result<(), Error> {
        if count == 0 { Ok(()) } else { self.reserve(count) }
    }
}

impl<const N: usize, D: Geometry<N>> State<N, D> {
    fn translation_lock(&self, body: u32) -> Option<u32> {
        if !self.bodies.pool[body].has_translation_lock {
            return None;
        }
        self.joints.of(body).find(|&slot| self.joints.pool[slot].is_translation_lock())
    }

    pub fn translation_locks(&self, body: u32) -> [bool; N] {
        let lock = self.translation_lock(body);
        std::array::from_fn(|axis| lock.is_some_and(|slot| self.joints.freedoms(slot)[axis].is_locked()))
    }

    /// There must be room for a joint.
    pub fn set_translation_locks(&mut self, body: u32, locks: [bool; N]) {
        if let Some(slot) = self.translation_lock(body) {
            self.remove_joint(slot);
        }
        self.bodies.pool[body].has_translation_lock = locks.contains(&true);
        if !locks.contains(&true) {
            return;
        }
        let axes: [Freedom; 6] =
            std::array::from_fn(|axis| if axis < N && locks[axis] { Freedom::LOCKED } else { Freedom::FREE });
        let kind = JointKind::General;
        let setup = JointSetup {
            slot: NONE,
            bodies: [NONE, body],
            anchors: [[0.0; N]; 2],
            frames: [D::IDENTITY; 2],
            shape: JointShape::of::<N>(kind, &axes[..freedoms(N)], None),
            max_swing: None,
            strength: [f32::MAX; 2],
        };
        self.add_joint(&NewJoint { kind, collides: true, user_data: 0, setup, freedoms: axes, angle: 0.0 });
        self.anchor_translation_lock(body);
    }

    /// Takes away a dynamic body's velocity along the axes that are locked.
    pub fn stop_along_locks(&mut self, body: u32) {
        if self.bodies.pool[body].kind == BodyKind::Dynamic {
            let freedom = self.translation_locks(body).map(|is_locked| f32::from(!is_locked));
            let (hot, lane) = self.bodies.hot_mut(self.bodies.pool.row(body));
            hot.velocity.set(lane, math::mul(hot.velocity.get(lane), freedom));
        }
    }

    /// Holds a body where it is now. Call after it has been teleported, or its centre of mass has moved.
    #[inline]
    pub(super) fn anchor_translation_lock(&mut self, body: u32) {
        if self.joints.translation_locks == 0 {
            return;
        }
        if let Some(slot) = self.translation_lock(body) {
            let view = self.bodies.view(body);
            let center = view.cold.center.get(view.lane());
            let row = self.joints.pool.row(slot);
            self.joints.setups[row].anchors = [ieee(|| view.pose().point(center)), center];
            self.joints.revision += 1;
        }
    }
}
