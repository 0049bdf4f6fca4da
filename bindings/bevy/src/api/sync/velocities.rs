//! The velocities, which both the game and the engine write.

use bevy_ecs::prelude::*;
use throng::BodyId;

use super::{
    super::{AngularVelocity, BodyHandle, LinearVelocity, PhysicsWorld, engine::World, space::Vector},
    Edits, Pending, Tracked,
    carrying::Carried,
    links::Link,
};
use crate::report::Report;

pub type Velocities = (&'static mut LinearVelocity, &'static mut AngularVelocity, &'static mut Tracked);

/// Takes the coordinates that the game has changed. So one that sets x does not undo what a blast has just
/// done to y.
pub fn take_edits(
    mut physics: ResMut<PhysicsWorld>,
    pending: Res<Pending>,
    values: Query<(Entity, Ref<LinearVelocity>), Without<Carried>>,
    mut bodies: Query<(&BodyHandle, &mut Tracked)>,
    (mut edits, report): (Edits, Report),
) {
    let index_of = |entity, _: &_| {
        Some(bodies.get(entity).ok().filter(|_| !pending.new_bodies.contains(&entity))?.0.index())
    };
    let changed = edits.in_order(edits.ticks(), &values, index_of).map(|(_, entity)| (entity, false));
    for (entity, is_new) in pending.new_bodies.iter().map(|&entity| (entity, true)).chain(changed) {
        if let (Ok((_, value)), Ok((body, mut tracked))) = (values.get(entity), bodies.get_mut(entity))
            && let Ok(now) = physics.velocity(body.id()).map(Vector::from)
        {
            let seen = std::mem::replace(&mut tracked.bypass_change_detection().velocity, value.0);
            let wanted = if is_new { value.0 } else { Vector::select(value.cmpeq(seen), now, value.0) };
            if wanted != now {
                report.check::<LinearVelocity, _>(entity, physics.set_velocity(body.id(), wanted));
            }
        }
    }
}

/// Shows an impulse, a jump or a restore in the components at once.
pub fn read_stale(
    physics: Res<PhysicsWorld>,
    mut pending: ResMut<Pending>,
    mut bodies: Query<(&BodyHandle, Velocities), Without<Carried>>,
) {
    for entity in pending.stale_velocities.drain(..) {
        if let Ok((body, (mut linear, mut angular, mut tracked))) = bodies.get_mut(entity)
            && physics.contains_body(body.id())
        {
            let now = of_body(&physics, body.id());
            tracked.velocity = now.0.0;
            linear.set_if_neq(now.0);
            angular.set_if_neq(now.1);
        }
    }
}

#[inline(always)]
pub fn of_body(world: &World, body: BodyId) -> (LinearVelocity, AngularVelocity) {
    let (linear, angular) =
        (world.velocity(body).unwrap_or_default(), world.angular_velocity(body).unwrap_or_default());
    (LinearVelocity(linear.into()), AngularVelocity(angular.into()))
}
