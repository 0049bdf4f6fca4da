//! Making joints, and keeping their settings as the entities have them.

use bevy_ecs::{entity::Entities, entity_disabling::Disabled, prelude::*};
use throng::{BodyId, Error, JointId};

use super::{
    super::{
        BodyHandle, Joint, JointAnchors, JointDisabled, JointHandle, JointKind, PhysicsWorld, Refusal,
        Stretch,
        engine::{self, World},
        space::{self, Vector},
    },
    Pending,
    hierarchy::{Hierarchy, Move, Placement, move_body},
    links::Link,
};
use crate::{frame::Frame, report::Report};

pub fn link(
    mut physics: ResMut<PhysicsWorld>,
    pending: ResMut<Pending>,
    mut joints: Query<(&mut Joint, &mut JointHandle, Has<JointDisabled>, Has<Disabled>)>,
    bodies: Query<&BodyHandle>,
    (hierarchy, entities, report): (Hierarchy, &Entities, Report),
) {
    let (world, pending) = (&mut **physics, pending.into_inner());
    if !pending.new_bodies.is_empty() {
        pending.joints.extend(pending.waiting_joints.drain(..));
    }
    for entity in pending.joints.drain(..) {
        let Ok((mut joint, mut handle, is_off, is_disabled)) = joints.get_mut(entity) else { continue };
        if handle.is_broken {
            continue;
        }
        let ends = [joint.body1, joint.body2];
        let ids = ends.map(|end| bodies.get(end).ok().and_then(|body| body.linked(world, end)));
        let old = handle.linked(world, entity);
        let ([Some(a), Some(b)], false) = (ids, is_off || is_disabled) else {
            old.into_iter().for_each(|id| world.remove_joint(id).expect("the joint is there"));
            pending
                .waiting_joints
                .extend(ends.iter().all(|&end| entities.contains_spawned(end)).then_some(entity));
            // It is no fault for a joint to outlive one of its bodies.
            let is_known = handle
                .applied
                .replace(joint.clone())
                .is_some_and(|applied| [applied.body1, applied.body2] == ends);
            if let (Some(side), false) = (ids.iter().position(Option::is_none), is_known) {
                report.refused::<Joint>(entity, format!("entity {} has no body", ends[side]));
            }
            continue;
        };

        let frames = ends.map(|end| hierarchy.frame(end));
        let stretches = frames.map(|frame| Placement::from(frame).stretch);
        let is_in_place = handle.applied.as_ref().is_none_or(|applied| {
            joint.is_placed_like(applied)
                && stretches.iter().zip(&handle.stretches).all(|(new, old)| new.is_close_to(old))
        });
        if let Some(id) = old.filter(|&id| is_in_place && world.joint_bodies(id) == Ok([a, b])) {
            report.check::<Joint, _>(
                entity,
                joint.update(world, id, handle.applied.as_ref().unwrap_or(&joint)),
            );
        } else {
            // The old joint holds if the new one is refused.
            let Some(id) = report.check::<Joint, _>(entity, joint.add(world, [a, b], stretches, entity))
            else {
                continue;
            };
            old.into_iter().for_each(|id| world.remove_joint(id).expect("the joint is there"));
            joint.fill_in(world, id, frames).expect("the joint is there");
            handle.id = id;
        }
        (handle.applied, handle.stretches) = (Some(joint.clone()), stretches);
    }
}

impl Joint {
    /// Whether the engine's setters can make this of a joint that was made as `other`.
    fn is_placed_like(&self, other: &Self) -> bool {
        let placing = |joint: &Self| {
            (joint.kind, joint.anchors, joint.rest_rotation, joint.axis, joint.axle, joint.is_rod())
        };
        let keeps_freedoms = other.freedoms.iter().all(|old| self.freedoms.iter().any(|new| new.0 == old.0));
        placing(self) == placing(other) && keeps_freedoms
    }

    /// A distance joint with nothing set takes its length from where its bodies are.
    fn is_rod(&self) -> bool {
        let is_plain = self.limits.is_none() && self.spring.is_none() && self.motor.is_none();
        self.kind == JointKind::Distance && is_plain && self.friction == 0.0
    }

    /// Replaces what depends on where the bodies were by what does not.
    fn fill_in(&mut self, world: &World, id: JointId, frames: [Frame; 2]) -> Result<(), Error> {
        if !matches!(self.anchors, JointAnchors::Local(_)) {
            let points = world.joint_anchors(id)?;
            let local = |side: usize| {
                frames[side]
                    .local_translation(space::moved_precisely(frames[side].translation, points[side].into()))
            };
            let anchors = [0, 1].map(|side| space::to_vector(local(side)));
            if anchors.iter().all(|anchor| anchor.is_finite()) {
                self.anchors = JointAnchors::Local(anchors);
            }
        }
        let [a, b] = world.joint_bodies(id)?.map(|body| world.rotation(body).map(space::from_rotation));
        self.rest_rotation.get_or_insert((a?.inverse() * b?).as_quat());
        if let (JointKind::Distance, Some(spring)) = (self.kind, &mut self.spring) {
            spring.rest =
                world.joint_freedom(id, throng::JointAxis::X)?.spring.and_then(|spring| spring.rest);
        }
        Ok(())
    }

    /// The engine takes the bodies' rotations for the joint's zero, so the second is turned to its rest
    /// meanwhile.
    fn add(
        &self,
        world: &mut World,
        [a, b]: [BodyId; 2],
        stretches: [Stretch; 2],
        entity: Entity,
    ) -> Result<JointId, Refusal> {
        let (now, first) = (world.rotation(b)?, space::from_rotation(world.rotation(a)?));
        let at_rest = self.rest_rotation.map(|rest| space::simulated_part(first * rest.as_dquat()));
        move_body(world, b, Move { position: None, rotation: at_rest.filter(|_| a != b), travels: false })?;
        let result = self.add_as_turned(world, [a, b], stretches, entity);
        world.set_rotation(b, now)?;
        result
    }

    fn add_as_turned(
        &self,
        world: &mut World,
        [a, b]: [BodyId; 2],
        stretches: [Stretch; 2],
        entity: Entity,
    ) -> Result<JointId, Refusal> {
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
