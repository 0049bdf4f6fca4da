//! Forces and impulses.

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::prelude::*;
use throng::{BodyId, Error};

use super::{
    BodyHandle, PhysicsWorld,
    engine::World,
    space::{self, Angular, Vector},
    sync::{AwaitsMesh, Edits, Pending, Property},
    time::Clocks,
};
use crate::report::Report;

/// Pushes a body. Every [`RigidBody`](super::RigidBody) has this, so query for `&mut Forces`.
///
/// A *force* acts throughout the next step, so apply it in `FixedUpdate`, before each. An *impulse* changes
/// the velocity once. All vectors and points are in the world. Only dynamic bodies and characters are pushed.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Forces(Vec<Push>);

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
enum Push {
    Force(Vector),
    ForceAt(Vector, Vector),
    Torque(Angular),
    Impulse(Vector),
    ImpulseAt(Vector, Vector),
    AngularImpulse(Angular),
}

impl Forces {
    /// An impulse to spawn a body with.
    pub fn impulse(impulse: Vector) -> Self {
        Self(vec![Push::Impulse(impulse)])
    }

    /// Applies a force at the centre of mass.
    pub fn apply_force(&mut self, force: Vector) {
        self.0.push(Push::Force(force));
    }

    /// Applies a force at a point, which also turns the body.
    pub fn apply_force_at_point(&mut self, force: Vector, point: Vector) {
        self.0.push(Push::ForceAt(force, point));
    }

    /// Applies a torque.
    pub fn apply_torque(&mut self, torque: Angular) {
        self.0.push(Push::Torque(torque));
    }

    /// Applies an impulse at the centre of mass.
    pub fn apply_linear_impulse(&mut self, impulse: Vector) {
        self.0.push(Push::Impulse(impulse));
    }

    /// Applies an impulse at a point, which also turns the body.
    pub fn apply_linear_impulse_at_point(&mut self, impulse: Vector, point: Vector) {
        self.0.push(Push::ImpulseAt(impulse, point));
    }

    /// Applies an angular impulse.
    pub fn apply_angular_impulse(&mut self, impulse: Angular) {
        self.0.push(Push::AngularImpulse(impulse));
    }
}

impl Push {
    fn is_impulse(&self) -> bool {
        matches!(self, Self::Impulse(_) | Self::ImpulseAt(..) | Self::AngularImpulse(_))
    }

    fn apply(self, world: &mut World, body: BodyId) -> Result<(), Error> {
        match self {
            Self::Force(force) => world.apply_force(body, force),
            Self::ForceAt(force, point) => world.apply_force_at(body, force, point),
            Self::Torque(torque) => world.apply_torque(body, torque),
            Self::Impulse(impulse) => world.apply_impulse(body, impulse),
            Self::ImpulseAt(impulse, point) => world.apply_impulse_at(body, impulse, point),
            Self::AngularImpulse(impulse) => world.apply_angular_impulse(body, impulse),
        }
    }
}

/// Hands the pushes to the engine. Forces are dropped during a pause, or they would add up to a blow.
pub(super) fn apply_pushes(
    mut physics: ResMut<PhysicsWorld>,
    mut pending: ResMut<Pending>,
    mut queries: ParamSet<(Query<(Entity, Ref<Forces>)>, Query<(&mut Forces, &BodyHandle, Has<AwaitsMesh>)>)>,
    clocks: Clocks,
    handles: Query<&BodyHandle>,
    mut edits: Edits,
    report: Report,
) {
    let pushed = edits.in_order(edits.ticks(), &queries.p0(), |entity, forces| {
        (!forces.0.is_empty()).then(|| handles.get(entity).ok()).flatten().map(|body| body.id().index())
    });
    let is_paused = clocks.are_stopped();
    let mut bodies = queries.p1();
    for (_, entity) in pushed {
        let Ok((mut forces, body, awaits_mesh)) = bodies.get_mut(entity) else { continue };
        if awaits_mesh {
            // An impulse that it was spawned with waits until it has a mass.
            forces.0.retain(Push::is_impulse);
            continue;
        }
        if forces.0.iter().any(Push::is_impulse) {
            pending.stale_velocities.push(entity);
        }
        for push in forces.0.drain(..).filter(|push| push.is_impulse() || !is_paused) {
            if physics.contains_body(body.id()) {
                report.check::<Forces, _>(entity, push.apply(&mut physics, body.id()));
            }
        }
    }
}

/// A force that acts on a body in every step, in the world's frame. The body may fall asleep under it.
#[derive(Component, Clone, Copy, Debug, Default, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct ConstantForce(pub Vector);

/// As [`ConstantForce`], for a torque.
#[derive(Component, Clone, Copy, Debug, Default, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct ConstantTorque(pub Angular);

/// As [`ConstantForce`], for a force that turns with the body, such as a rocket's.
#[derive(Component, Clone, Copy, Debug, Default, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct ConstantLocalForce(pub Vector);

/// As [`ConstantForce`], for a torque that turns with the body.
#[derive(Component, Clone, Copy, Debug, Default, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct ConstantLocalTorque(pub Angular);

/// A push that is repeated in every step.
pub(super) trait Constant: Component + Copy {
    fn push(self, world: &mut World, body: BodyId) -> Result<(), Error>;
}

impl Constant for ConstantForce {
    fn push(self, world: &mut World, body: BodyId) -> Result<(), Error> {
        world.apply_force(body, self.0)
    }
}

impl Constant for ConstantTorque {
    fn push(self, world: &mut World, body: BodyId) -> Result<(), Error> {
        world.apply_torque(body, self.0)
    }
}

impl Constant for ConstantLocalForce {
    fn push(self, world: &mut World, body: BodyId) -> Result<(), Error> {
        let force =
            space::from_rotation(world.rotation(body)?) * space::moved_to(Vec3::ZERO, self.0).as_dvec3();
        world.apply_force(body, space::to_vector(force.as_vec3()))
    }
}

impl Constant for ConstantLocalTorque {
    fn push(self, world: &mut World, body: BodyId) -> Result<(), Error> {
        world.apply_torque(body, space::turned_angular(space::from_rotation(world.rotation(body)?), self.0))
    }
}

/// A change of a constant push wakes the body, whose rest depended on it.
impl<T: Constant> Property for T {
    type Handle = BodyHandle;

    fn apply(_: Option<Self>, world: &mut World, body: &BodyHandle) -> Result<(), Error> {
        if world.is_sleeping(body.id())? { world.wake(body.id()) } else { Ok(()) }
    }
}

/// Applies one kind of constant push for the coming step. A bad one is logged only when it is new.
pub(super) fn apply_constant<T: Constant>(
    mut physics: ResMut<PhysicsWorld>,
    bodies: Query<(Entity, Ref<T>, &BodyHandle)>,
    report: Report,
) {
    for (entity, constant, body) in &bodies {
        if physics.is_sleeping(body.id()) == Ok(false) {
            let result = constant.push(&mut physics, body.id());
            if constant.is_changed() {
                report.check::<T, _>(entity, result);
            }
        }
    }
}
