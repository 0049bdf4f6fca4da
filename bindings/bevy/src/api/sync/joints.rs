//! Making joints, and keeping their settings as the entities have them.

use bevy_ecs::{entity::Entities, prelude::*};
use throng::{BodyId, Error, JointId};

use super::{
    super::{
        BodyHandle, Joint, JointAnchors, JointHandle, JointKind, PhysicsWorld, Refusal,
        engine::{self, World},
        space::{self, Vector},
    },
    Pending,
    hierarchy::{Hierarchy, Placement},
    links::Link,
};
use crate::report::Report;

pub fn link(
    mut physics: ResMut<PhysicsWorld>,
    pending: ResMut<Pending>,
    mut joints: Query<(&Joint, &mut JointHandle)>,
    bodies: Query<&BodyHandle>,
    (hierarchy, entities, report): (Hierarchy, &Entities, Report),
) {
    let (world, pending) = (&mut **physics, pending.into_inner());
    if !pending.new_bodies.is_empty() {
        pending.joints.extend(pending.waiting_joints.drain(..));
    }
    for entity in pending.joints.drain(..) {
        let Ok((joint, mut handle)) = joints.get_mut(entity) else { continue };
        if handle.is_broken {
            continue;
        }
        let ends = [joint.body1, joint.body2];
        let ids = ends.map(|end| bodies.get(end).ok().and_then(|body| body.linked(world, end)));
        let applied = handle.applied.replace(joint.clone());

        if let Some(id) = handle.linked(world, entity) {
            let applied = applied.as_ref().unwrap_or(joint);
            if world.joint_bodies(id).is_ok_and(|held| held.map(Some) == ids) && joint.is_placed_like(applied)
            {
                report.check::<Joint, _>(entity, joint.update(world, id, applied));
                continue;
            }
            world.remove_joint(id).expect("the joint is there");
        }
        let result = match ids {
            [Some(a), Some(b)] => joint.add(world, &hierarchy, [a, b], entity),
            _ => {
                pending
                    .waiting_joints
                    .extend(ends.iter().all(|&end| entities.contains_spawned(end)).then_some(entity));
                // It is no fault for a joint to outlive one of its bodies.
                if applied.is_some_and(|applied| [applied.body1, applied.body2] == ends) {
                    continue;
                }
                Err(format!("entity {} has no body", ends[usize::from(ids[0].is_some())]).into())
            }
        };
        handle.id = report.check::<Joint, _>(entity, result).unwrap_or(JointHandle::default().id);
    }
}

impl Joint {
    /// Whether the engine's setters can make this of a joint that was made as `other`.
    fn is_placed_like(&self, other: &Self) -> bool {
        let placing = |joint: &Self| (joint.kind, joint.anchors, joint.axis, joint.axle, joint.is_rod());
        let keeps_freedoms = other.freedoms.iter().all(|old| self.freedoms.iter().any(|new| new.0 == old.0));
        placing(self) == placing(other) && keeps_freedoms
    }

    /// A distance joint with nothing set takes its length from where its bodies are.
    fn is_rod(&self) -> bool {
        let is_plain = self.limits.is_none() && self.spring.is_none() && self.motor.is_none();
        self.kind == JointKind::Distance && is_plain && self.friction == 0.0
    }

    fn add(
        &self,
        world: &mut World,
        hierarchy: &Hierarchy,
        [a, b]: [BodyId; 2],
        entity: Entity,
    ) -> Result<JointId, Refusal> {
        let stretches = [self.body1, self.body2].map(|end| Placement::from(hierarchy.frame(end)).stretch);
        let mut joint = match self.kind {
            JointKind::Fixed => engine::Joint::fixed(a, b),
            JointKind::Revolute => engine::Joint::revolute(a, b),
            JointKind::Prismatic => engine::Joint::prismatic(a, b),
            JointKind::Distance => engine::Joint::distance(a, b),
            JointKind::Wheel => engine::Joint::wheel(a, b),
            JointKind::Spherical => engine::Joint::spherical(a, b),
            JointKind::Target => engine::Joint::target(b, 0.0),
            JointKind::General => engine::Joint::general(a, b),
            JointKind::Ignore => engine::Joint::ignore(a, b),
        };
        joint = match self.anchors {
            JointAnchors::Origin => joint,
            JointAnchors::World([first, second]) => joint.anchors(first, second),
            JointAnchors::Local([first, second]) => {
                joint.local_anchors(stretches[0].apply(first), stretches[1].apply(second))
            }
        };
        let mirror = |direction: Vector| stretches[0].mirror(direction);
        joint = self.axis.map(mirror).into_iter().fold(joint, engine::Joint::local_axis);
        joint = space::with_axle_and_swing(joint, self.axle.map(mirror), self.swing)?;
        joint = self.limits.into_iter().fold(joint, |joint, [min, max]| joint.limits(min, max));
        joint = self.spring.map(Into::into).into_iter().fold(joint, engine::Joint::spring);
        joint = self.motor.map(Into::into).into_iter().fold(joint, engine::Joint::motor);
        joint = if self.friction == 0.0 { joint } else { joint.friction(self.friction) };
        joint = self
            .freedoms
            .iter()
            .fold(joint, |joint, &(axis, freedom)| joint.freedom(axis.into(), freedom.into()));
        joint = joint.collide(self.collides).break_force(self.break_force).break_torque(self.break_torque);

        let id = world.add_joint(&joint.user_data(entity.to_bits()))?;
        if self.kind == JointKind::Target
            && let Err(error) = world.set_joint_target(id, self.target)
        {
            world.remove_joint(id)?;
            return Err(error.into());
        }
        Ok(id)
    }

    /// Sets what differs from the `old`, whether or not another setting is refused. Setting the rest could
    /// undo what the engine has filled in, such as the length of a rod.
    fn update(&self, world: &mut World, id: JointId, old: &Self) -> Result<(), Refusal> {
        let mut errors: Vec<Error> = Vec::new();
        let mut set = |differs: bool, setter: &dyn Fn(&mut World) -> Result<(), Error>| {
            errors.extend(differs.then(|| setter(world)).and_then(Result::err));
        };
        set(self.limits != old.limits, &|world| world.set_joint_limits(id, self.limits));
        set(self.friction != old.friction, &|world| world.set_joint_friction(id, self.friction));
        set(self.spring != old.spring, &|world| world.set_joint_spring(id, self.spring.map(Into::into)));
        set(self.motor != old.motor, &|world| world.set_joint_motor(id, self.motor.map(Into::into)));
        set(self.target != old.target, &|world| world.set_joint_target(id, self.target));
        set(true, &|world| world.set_joint_collides(id, self.collides));
        set(true, &|world| world.set_joint_strength(id, self.break_force, self.break_torque));
        for &(axis, freedom) in &self.freedoms {
            set(true, &|world| world.set_joint_freedom(id, axis.into(), freedom.into()));
        }
        if self.swing != old.swing {
            space::set_swing(world, id, self.swing)?;
        }
        errors.pop().map_or(Ok(()), |error| Err(error.into()))
    }
}
