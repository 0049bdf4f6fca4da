//! Making colliders, and keeping their bodies, shapes and places as the entities have them.

use std::collections::VecDeque;

use bevy_ecs::{entity_disabling::Disabled, prelude::*};
use bevy_transform::components::Transform;
use throng::{BodyId, BodyKind, ColliderId, Error};

use super::{
    super::{
        BodyHandle, Collider, ColliderDensity, ColliderDisabled, ColliderHandle, PhysicsWorld, Refusal,
        Sensor, Stretch,
        engine::{self, Body, Shape, World},
    },
    Pending, Property,
    hierarchy::{Hierarchy, Placement},
    links::{Link, remove_collider},
};
use crate::report::Report;

/// This many of the last shapes with data of their own are kept during a pull.
const KEPT_SHAPES: usize = 32;

type Switches = (Has<Sensor>, Has<ColliderDisabled>, Has<Disabled>, Has<ColliderDensity>);

/// What an entity's components ask for, besides the shape.
struct Wanted {
    entity: Entity,
    /// Without one, the collider has a body of its own, at its place in the world.
    body: Option<BodyId>,
    placement: Placement,
    is_sensor: bool,
    is_enabled: bool,
}

pub fn link(
    mut physics: ResMut<PhysicsWorld>,
    pending: ResMut<Pending>,
    hierarchy: Hierarchy,
    bodies: Query<&BodyHandle>,
    shapes: Query<&Collider>,
    mut colliders: Query<(&mut ColliderHandle, Switches)>,
    report: Report,
) {
    let (world, pending) = (&mut **physics, pending.into_inner());
    let mut made = RecentShapes::default();
    for (&entity, change) in &pending.changes {
        let Ok((mut handle, (is_sensor, is_off, is_disabled, has_density))) = colliders.get_mut(entity)
        else {
            continue;
        };
        let owner = hierarchy.body_of(entity);
        let body = owner.and_then(|owner| bodies.get(owner).ok()?.linked(world, owner));
        let placement = Placement::from(hierarchy.frame_on(owner.unwrap_or(entity), entity));
        let stretch = placement.stretch;
        let is_wanted = owner.is_some() == body.is_some() && !stretch.is_zero();
        let collider = shapes.get(entity).ok().filter(|_| is_wanted);
        let wanted = Wanted { entity, body, placement, is_sensor, is_enabled: !is_off && !is_disabled };

        let mut id = handle.linked(world, entity);
        if let Some(old) = id.take_if(|&mut old| collider.is_none() || !wanted.is_on_its_body(world, old)) {
            remove_collider(world, old);
        }
        let Some((id, collider)) = id.zip(collider) else {
            let result =
                collider.map(|collider| wanted.add(world, &hierarchy, made.shape(collider, stretch)?));
            *handle = match result {
                Some(Ok(id)) => {
                    pending.new_colliders.insert(entity);
                    ColliderHandle { stretch, ..id.into() }
                }
                Some(Err(cause)) => {
                    // It is tried again whenever it moves.
                    if change.reshaped || !handle.is_refused {
                        report.refused::<Collider>(entity, cause);
                    }
                    ColliderHandle { is_refused: true, ..ColliderHandle::default() }
                }
                None => ColliderHandle::default(),
            };
            continue;
        };

        let is_restretched = !stretch.is_close_to(&handle.stretch);
        if change.reshaped || is_restretched {
            let result = made.shape(collider, stretch).and_then(|shape| Ok(world.set_shape(id, shape)?));
            let is_known = std::mem::replace(&mut handle.is_refused, result.is_err()) && !change.reshaped;
            if !is_known {
                report.check::<Collider, _>(entity, result);
            }
            handle.stretch = stretch;
            // A mirror turns the directions of a surface round.
            pending.new_colliders.extend(is_restretched.then_some(entity));
        }
        if change.moved {
            report.check::<Transform, _>(entity, wanted.place(world, &hierarchy, id));
        }
        let was_sensor = world.is_trigger(id) == Ok(true);
        report.check::<Collider, _>(entity, wanted.switch(world, id));
        if was_sensor != is_sensor && !has_density {
            report.check::<Collider, _>(entity, ColliderDensity::apply(None, world, &handle));
        }
    }
}

impl Wanted {
    fn is_on_its_body(&self, world: &World, collider: ColliderId) -> bool {
        let body = world.body_of(collider).expect("the collider is there");
        self.body.map_or(BodyHandle::entity(world, body).is_none(), |wanted| wanted == body)
    }

    /// The kind of a collider's own body. A static sensor would not see the level.
    fn own_kind(&self) -> BodyKind {
        if self.is_sensor { BodyKind::Kinematic } else { BodyKind::Static }
    }

    fn add(&self, world: &mut World, hierarchy: &Hierarchy, shape: Shape) -> Result<ColliderId, Refusal> {
        let collider = engine::Collider::new(shape).trigger(self.is_sensor).enabled(self.is_enabled);
        let collider = collider.user_data(self.entity.to_bits());
        if let Some(body) = self.body {
            let collider = collider.offset(self.placement.position).rotation(self.placement.rotation);
            return Ok(world.add_collider(body, &collider)?);
        }
        let Placement { position, rotation, .. } = hierarchy.frame(self.entity).into();
        let body = Body::new(self.own_kind()).position(position).rotation(rotation);
        match world.spawn_with_handles(&body, &[collider]) {
            Ok((_, [id])) => Ok(id),
            Err(Error::InItem { cause, .. }) => Err(cause),
            Err(error) => Err(error.into()),
        }
    }

    fn place(&self, world: &mut World, hierarchy: &Hierarchy, collider: ColliderId) -> Result<(), Error> {
        match self.body {
            Some(_) => world.set_local_pose(collider, self.placement.position, self.placement.rotation),
            None => hierarchy.place(self.entity, world, world.body_of(collider)?, false),
        }
    }

    fn switch(&self, world: &mut World, collider: ColliderId) -> Result<(), Error> {
        if self.body.is_none() {
            world.set_body_kind(world.body_of(collider)?, self.own_kind())?;
        }
        world.set_trigger(collider, self.is_sensor)?;
        world.set_collider_enabled(collider, self.is_enabled)
    }
}

/// A thousand rocks that are spawned together build their hull once, and share its memory.
#[derive(Default)]
struct RecentShapes<'a>(VecDeque<(Stretch, &'a Collider, Shape)>);

impl<'a> RecentShapes<'a> {
    fn shape(&mut self, collider: &'a Collider, stretch: Stretch) -> Result<Shape, Refusal> {
        if let Some((.., shape)) = self.0.iter().find(|known| known.0 == stretch && known.1 == collider) {
            return Ok(shape.clone());
        }
        let shape = collider.shape(&stretch)?;
        if !matches!(shape, Shape::Ball { .. } | Shape::Cuboid { .. } | Shape::Capsule { .. }) {
            self.0.truncate(KEPT_SHAPES - 1);
            self.0.push_front((stretch, collider, shape.clone()));
        }
        Ok(shape)
    }
}
