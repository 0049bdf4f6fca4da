//! Making bodies, and keeping their kinds and poses as the entities have them.

use bevy_ecs::{entity_disabling::Disabled, prelude::*};
use bevy_transform::components::Transform;
use throng::{BodyId, BodyKind, Error};

use super::{
    super::{
        AngularVelocity, BodyHandle, ColliderHandle, JointHandle, LinearVelocity, NoTransformEasing,
        PhysicsWorld, RigidBody, RigidBodyDisabled,
        engine::{Body, World},
        space,
        time::Clocks,
    },
    AwaitsMesh, Pending,
    carrying::Carried,
    hierarchy::{Hierarchy, Placement},
    links::Link,
};
use crate::report::Report;

type Switches = (Has<RigidBodyDisabled>, Has<Disabled>, Has<AwaitsMesh>);

pub fn link(
    mut commands: Commands,
    mut physics: ResMut<PhysicsWorld>,
    pending: ResMut<Pending>,
    mut hierarchy: Hierarchy,
    mut bodies: Query<(&mut BodyHandle, Switches, Has<NoTransformEasing>)>,
    mut velocities: Query<(&mut LinearVelocity, &mut AngularVelocity)>,
    (clocks, report): (Clocks, Report),
) {
    let (world, pending) = (&mut **physics, pending.into_inner());
    for (&entity, change) in &pending.changes {
        let Ok((mut handle, switches, snaps)) = bodies.get_mut(entity) else { continue };
        let rigid_body = hierarchy.kinds.get(entity).ok().copied();
        let is_direct = rigid_body.is_some() && is_direct(&hierarchy, entity);
        let is_animated = rigid_body == Some(RigidBody::Animated);
        let moves = |above: &RigidBody| *above != RigidBody::Static;
        let is_carried =
            matches!(rigid_body, Some(RigidBody::Static | RigidBody::Kinematic | RigidBody::Animated))
                && hierarchy.kinds.iter_many(hierarchy.ancestors(entity)).any(moves);
        let Ok(mut tracked) = hierarchy.nodes.get_mut(entity) else { continue };
        match (std::mem::replace(&mut tracked.is_carried, is_carried), is_carried) {
            (false, true) => drop(commands.entity(entity).insert(Carried)),
            (true, false) => {
                commands.entity(entity).remove::<Carried>();
                // It gets its own velocities back.
                pending.new_bodies.insert(entity);
            }
            _ => {}
        }
        let was_animated = tracked.is_animated;
        (tracked.is_direct, tracked.is_animated, tracked.snaps) = (is_direct, is_animated, snaps);

        let Some(kind) = rigid_body.map(RigidBody::kind) else {
            pending.suspect_bodies.push(std::mem::take(&mut *handle).id());
            continue;
        };
        let kind = if is_carried { BodyKind::Kinematic } else { kind };
        let is_enabled = switches == (false, false, false);
        let Some(body) = handle.linked(world, entity) else {
            let Placement { position, rotation, .. } = hierarchy.frame(entity).into();
            let body = Body::new(kind).position(position).rotation(rotation).enabled(is_enabled);
            let body =
                report.check::<Transform, _>(entity, world.spawn(&body.user_data(entity.to_bits()), &[]));
            *handle = body.map(Into::into).unwrap_or_default();
            pending.new_bodies.extend(body.map(|_| entity));
            continue;
        };

        if world.body_kind(body) != Ok(kind) || is_animated != was_animated {
            report.check::<RigidBody, _>(entity, change_kind(world, body, kind));
            pending.new_bodies.insert(entity);
            if (kind == BodyKind::Static || is_animated)
                && let Ok((mut linear, mut angular)) = velocities.get_mut(entity)
            {
                (*linear, *angular) = Default::default();
            }
        }
        world.set_body_enabled(body, is_enabled).expect("the body is there");
        // An animated body may have been on its way when it was disabled, or became another kind.
        if change.moved || change.travels || was_animated {
            let travels = is_animated && !change.moved && !clocks.are_stopped();
            report.check::<Transform, _>(entity, hierarchy.place(entity, world, body, travels));
        }
        if change.moved {
            // Its scale may have changed, and with that its anchors.
            let joints = world.joints_of(body).into_iter().flatten();
            pending.joints.extend(joints.filter_map(|joint| JointHandle::entity(world, joint)));
        }
    }
}

/// Whether a body's local pose is its pose in the world, and no other body depends on it. A parent that only
/// groups things, such as the root of a level, does not count.
fn is_direct(hierarchy: &Hierarchy, entity: Entity) -> bool {
    let only_groups =
        |above| hierarchy.local(above) == Transform::IDENTITY && !hierarchy.kinds.contains(above);
    let is_plain = |own: &super::Tracked| !own.is_above_bodies && space::is_simulated(own.current.rotation);
    hierarchy.nodes.get(entity).is_ok_and(is_plain) && hierarchy.ancestors(entity).all(only_groups)
}

/// A body with a level's shape cannot become dynamic. It then loses its colliders, and gets back those that
/// fit, so that it ends as it would have been spawned.
fn change_kind(world: &mut World, body: BodyId, kind: BodyKind) -> Result<(), Error> {
    world.set_body_kind(body, kind).or_else(|_| {
        let colliders = world.colliders_of(body)?.filter(|&own| ColliderHandle::entity(world, own).is_some());
        colliders.collect::<Vec<_>>().into_iter().try_for_each(|collider| world.remove_collider(collider))?;
        world.set_body_kind(body, kind)
    })
}
