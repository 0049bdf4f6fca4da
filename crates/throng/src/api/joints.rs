//! Adding, removing, reading and changing joints.

use throng_exec::ieee;

use super::{
    Dim, Joint, N, World,
    joint_axes::{Setting, axis_index, check_strength, check_swing, complete},
};
use crate::{
    base::{BodyId, BrokenJoint, Error, JointFault, JointId, check},
    joint::Reading,
    math::{self, spatial::freedoms},
    state::{Freedom, JointAxis, JointKind, JointRecord, JointSetup, Motor, NONE, Spring},
};

/// # Joints
///
/// A joint goes with either of its bodies when that is removed. It does nothing while either is disabled, or
/// while neither is dynamic. Adding, removing or changing a joint wakes its bodies, but setting what is set
/// already does not.
impl World {
    /// Adds a joint.
    pub fn add_joint(&mut self, joint: &Joint) -> Result<JointId, Error> {
        ieee(|| {
            let joint = joint.resolve(&self.state)?;
            self.state.joints.reserve(1)?;
            let slot = self.state.add_joint(&joint);
            Ok(self.joint_id(slot))
        })
    }

    /// Adds the joints, and returns their handles in order. An error names the one at fault, and none is
    /// added.
    pub fn add_joints(&mut self, joints: &[Joint]) -> Result<Vec<JointId>, Error> {
        ieee(|| {
            let resolve = |(index, joint): (usize, &Joint)| {
                joint.resolve(&self.state).map_err(Error::in_item("joint", index))
            };
            let joints = joints.iter().enumerate().map(resolve).collect::<Result<Vec<_>, Error>>()?;
            self.state.joints.reserve(joints.len())?;
            let slots: Vec<u32> = joints.iter().map(|joint| self.state.add_joint(joint)).collect();
            Ok(slots.into_iter().map(|slot| self.joint_id(slot)).collect())
        })
    }

    /// Removes a joint.
    pub fn remove_joint(&mut self, joint: JointId) -> Result<(), Error> {
        self.state.remove_joint(self.state.joints.pool.slot(joint.0)?);
        Ok(())
    }

    /// Whether the joint is in this world.
    pub fn contains_joint(&self, joint: JointId) -> bool {
        self.state.joints.pool.resolve(joint.0).is_ok()
    }

    /// The number of joints.
    pub fn joint_count(&self) -> usize {
        self.state.joints.setups.len() - self.state.joints.translation_locks
    }

    /// Every joint, in order of [`JointId::index`].
    pub fn joints(&self) -> impl Iterator<Item = JointId> {
        self.users_joints(self.state.joints.pool.live_slots())
    }

    /// The joints of a body, from the newest.
    pub fn joints_of(&self, body: BodyId) -> Result<impl Iterator<Item = JointId>, Error> {
        Ok(self.users_joints(self.state.joints.of(self.state.bodies.pool.slot(body.0)?)))
    }

    /// The joints that broke in the last step.
    pub fn broken_joints(&self) -> &[BrokenJoint] {
        &self.state.joints.broken
    }

    /// The joint's kind.
    pub fn joint_kind(&self, joint: JointId) -> Result<JointKind, Error> {
        self.joint_record(joint).map(|record| record.kind)
    }

    /// The joint's bodies A and B. A target joint has only one, which is given twice.
    pub fn joint_bodies(&self, joint: JointId) -> Result<[BodyId; 2], Error> {
        Ok(self.state.joint_bodies(self.state.joints.pool.slot(joint.0)?))
    }

    /// Where A's anchor and B's are in the world. A target joint's first is its target.
    pub fn joint_anchors(&self, joint: JointId) -> Result<[[f32; N]; 2], Error> {
        ieee(|| self.joint_setup(joint).map(|setup| self.anchors_in_world(setup)))
    }

    /// See [`Joint::user_data`].
    pub fn joint_data(&self, joint: JointId) -> Result<u64, Error> {
        self.joint_record(joint).map(|record| record.user_data)
    }

    /// Sets the joint's user data.
    pub fn set_joint_data(&mut self, joint: JointId, user_data: u64) -> Result<(), Error> {
        let slot = self.state.joints.pool.slot(joint.0)?;
        self.state.joints.pool[slot].user_data = user_data;
        Ok(())
    }

    /// The joint's angle, or in 3D its twist about its axis, in radians. It counts whole turns, except on a
    /// spherical joint in 3D that has nothing set.
    ///
    /// A teleport has no path along which to count. So the angle after one is within its limits if those span
    /// under a turn, and otherwise the nearest to the angle before.
    pub fn joint_angle(&self, joint: JointId) -> Result<f32, Error> {
        self.joint_axis_position(joint, JointAxis::Angle)
    }

    /// How far a slider or a wheel has travelled along its axis. For a distance or a target joint, this is
    /// the distance between its anchors.
    pub fn joint_travel(&self, joint: JointId) -> Result<f32, Error> {
        let axis = if self.joint_kind(joint)? == JointKind::Wheel { JointAxis::Y } else { JointAxis::X };
        self.joint_axis_position(joint, axis)
    }

    /// The speed of the axis that the joint's motor drives: that of its travel if it is a prismatic, a
    /// distance or a target joint, and otherwise that of its angle.
    pub fn joint_speed(&self, joint: JointId) -> Result<f32, Error> {
        let travels = Setting::Motor.axes(self.joint_kind(joint)?).is_ok_and(|axes| axes.start < N);
        self.joint_axis_speed(joint, if travels { JointAxis::X } else { JointAxis::Angle })
    }

    /// The position along any axis.
    pub fn joint_axis_position(&self, joint: JointId, axis: JointAxis) -> Result<f32, Error> {
        ieee(|| Ok(finite(self.joint_reading(joint)?.positions[axis.index(N)?])))
    }

    /// The speed along any axis.
    pub fn joint_axis_speed(&self, joint: JointId, axis: JointAxis) -> Result<f32, Error> {
        ieee(|| Ok(finite(self.joint_reading(joint)?.speeds[axis.index(N)?])))
    }

    /// The mean force that the joint put on B in the last step, in the world's frame. A got the opposite. It
    /// includes that of the limits, the spring, the motor and the friction.
    pub fn joint_force(&self, joint: JointId) -> Result<[f32; N], Error> {
        Ok(self.state.joints.loads[self.state.joints.pool.resolve(joint.0)?].force)
    }

    /// As [`joint_force`](Self::joint_force), for the torque about B's anchor.
    pub fn joint_torque(&self, joint: JointId) -> Result<output!(Angular), Error> {
        Ok(self.state.joints.loads[self.state.joints.pool.resolve(joint.0)?].torque)
    }

    /// Sets or removes the [limits](Joint::limits). Two equal ones lock the axis, and set the length of a
    /// rod.
    pub fn set_joint_limits(
        &mut self,
        joint: JointId,
        limits: impl Into<Option<[f32; 2]>>,
    ) -> Result<(), Error> {
        let limits = limits.into();
        self.change_setting(joint, Setting::Limits, &|freedom| freedom.limits = limits)
    }

    /// Sets or removes the [spring](Joint::spring).
    pub fn set_joint_spring(
        &mut self,
        joint: JointId,
        spring: impl Into<Option<Spring>>,
    ) -> Result<(), Error> {
        let spring = spring.into();
        self.change_setting(joint, Setting::Spring, &|freedom| {
            let rest = freedom.spring.and_then(|old| old.rest);
            freedom.spring = spring.map(|new| Spring { rest: new.rest.or(rest), ..new });
        })
    }

    /// Sets or removes the [motor](Joint::motor). A target joint takes its greatest force and speed from it.
    pub fn set_joint_motor(&mut self, joint: JointId, motor: impl Into<Option<Motor>>) -> Result<(), Error> {
        let motor = motor.into();
        self.change_setting(joint, Setting::Motor, &|freedom| freedom.motor = motor)
    }

    /// Sets the [friction](Joint::friction).
    pub fn set_joint_friction(&mut self, joint: JointId, force: f32) -> Result<(), Error> {
        self.change_setting(joint, Setting::Friction, &|freedom| freedom.friction = force)
    }

    /// All that the joint does along one axis. An infinite value reads back as the greatest finite one.
    pub fn joint_freedom(&self, joint: JointId, axis: JointAxis) -> Result<Freedom, Error> {
        Ok(self.state.joints.freedoms(self.state.joints.pool.slot(joint.0)?)[axis.index(N)?])
    }

    /// Sets all that the joint does along one axis.
    pub fn set_joint_freedom(
        &mut self,
        joint: JointId,
        axis: JointAxis,
        freedom: Freedom,
    ) -> Result<(), Error> {
        let index = axis_index(self.joint_kind(joint)?, axis)?;
        self.change_joint(joint, self.joint_setup(joint)?.max_swing, &|axes| axes[index] = freedom)
    }

    /// Moves the point to which a [target joint](Joint::target) drags its body.
    pub fn set_joint_target(&mut self, joint: JointId, point: impl Into<[f32; N]>) -> Result<(), Error> {
        ieee(|| {
            if self.joint_kind(joint)? != JointKind::Target {
                return Err(JointFault::Lacks("target").into());
            }
            let (point, row) =
                (check::offset("target", point.into())?, self.state.joints.pool.row(joint.0.slot));
            if self.state.joints.setups[row].anchors[0] != point {
                self.state.joints.setups[row].anchors[0] = point;
                self.state.wake_joint(joint.0.slot);
            }
            Ok(())
        })
    }

    /// The force and the torque above which the joint breaks. Each is `f32::MAX` unless it has been set.
    pub fn joint_strength(&self, joint: JointId) -> Result<[f32; 2], Error> {
        self.joint_setup(joint).map(|setup| setup.strength)
    }

    /// Sets the force and the torque above which the joint breaks. Either may be infinite.
    pub fn set_joint_strength(&mut self, joint: JointId, force: f32, torque: f32) -> Result<(), Error> {
        ieee(|| {
            let (row, strength) =
                (self.state.joints.pool.resolve(joint.0)?, check_strength([force, torque])?);
            if self.state.joints.setups[row].strength != strength {
                self.state.joints.setups[row].strength = strength;
                self.state.joints.revision += 1;
                self.state.wake_joint(joint.0.slot);
            }
            Ok(())
        })
    }

    /// See [`Joint::collide`].
    pub fn joint_collides(&self, joint: JointId) -> Result<bool, Error> {
        self.joint_record(joint).map(|record| record.collides)
    }

    /// Sets whether the joint lets its bodies' solids collide.
    pub fn set_joint_collides(&mut self, joint: JointId, collides: bool) -> Result<(), Error> {
        if self.joint_collides(joint)? != collides {
            self.state.joints.set_collides(joint.0.slot, collides);
            self.state.wake_joint(joint.0.slot);
        }
        Ok(())
    }

    fn change_setting(
        &mut self,
        joint: JointId,
        setting: Setting,
        change: &dyn Fn(&mut Freedom),
    ) -> Result<(), Error> {
        let range = setting.axes(self.joint_kind(joint)?)?;
        self.change_joint(joint, self.joint_setup(joint)?.max_swing, &|axes| {
            axes[range.clone()].iter_mut().for_each(change)
        })
    }

    pub(crate) fn change_joint(
        &mut self,
        joint: JointId,
        max_swing: Option<f32>,
        change: &dyn Fn(&mut [Freedom]),
    ) -> Result<(), Error> {
        ieee(|| {
            let kind = self.joint_kind(joint)?;
            let mut axes = [Freedom::FREE; freedoms(N)];
            axes.copy_from_slice(self.state.joints.freedoms(joint.0.slot));
            change(&mut axes);
            complete(kind, &mut axes, || self.joint_travel(joint).expect("the joint is live"))?;
            self.state.set_joint_freedoms(joint.0.slot, &axes, check_swing(max_swing, kind)?);
            Ok(())
        })
    }

    pub(super) fn anchors_in_world(
        &self,
        &JointSetup { bodies, anchors, .. }: &JointSetup<N, Dim>,
    ) -> [[f32; N]; 2] {
        [0, 1].map(|side| {
            if bodies[side] == NONE {
                anchors[side]
            } else {
                self.state.bodies.pose(bodies[side]).point(anchors[side])
            }
        })
    }

    /// The handles of the joints in these `slots`, without the locks on translation.
    fn users_joints(&self, slots: impl Iterator<Item = u32>) -> impl Iterator<Item = JointId> {
        slots
            .filter(|&slot| !self.state.joints.pool[slot].is_translation_lock())
            .map(|slot| self.joint_id(slot))
    }

    pub(super) fn joint_id(&self, slot: u32) -> JointId {
        JointId(self.state.joints.pool.handle(slot))
    }

    fn joint_record(&self, joint: JointId) -> Result<&JointRecord, Error> {
        Ok(&self.state.joints.pool[self.state.joints.pool.slot(joint.0)?])
    }

    pub(crate) fn joint_setup(&self, joint: JointId) -> Result<&JointSetup<N, Dim>, Error> {
        Ok(&self.state.joints.setups[self.state.joints.pool.resolve(joint.0)?])
    }

    fn joint_reading(&self, joint: JointId) -> Result<Reading, Error> {
        Ok(Reading::of(&self.state, self.state.joints.pool.resolve(joint.0)?))
    }
}

/// Bodies at opposite ends of the range of floats have no finite offset, and so no reading.
fn finite(value: f64) -> f32 {
    if value.is_nan() { 0.0 } else { math::saturate(value) }
}
