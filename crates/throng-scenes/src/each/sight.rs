//! Looking at a running scene.

use glam::{Quat, Vec3};
use throng::{BodyId, BodyKind, ColliderId, Error};

use super::{Running, engine::Figure, form, quaternion};
use crate::{Bounds, Form, Grain, Model, Mood, Sight, sight::widen};

impl Sight for Running {
    fn for_each_model(&self, visit: &mut dyn FnMut(&Model<'_>)) -> Result<(), Error> {
        for &body in &self.bodies {
            if self.world.is_body_enabled(body)? {
                let colliders = self.world.colliders_of(body)?;
                let is_alone: bool = colliders.len() == 1;
                for collider in colliders {
                    if self.world.is_collider_enabled(collider)? {
                        visit(&self.model(body, collider, is_alone)?);
                    }
                }
            }
        }
        Ok(())
    }

    fn for_each_grain(&self, visit: &mut dyn FnMut(&Grain)) {
        let world = &self.world;
        let motions = world.particle_positions().iter().zip(world.particle_velocities());
        for ((id, radius), (&position, velocity)) in
            world.particles().zip(world.particle_radii()).zip(motions)
        {
            visit(&Grain { id, position: widen(position), radius, speed: widen(velocity).length() });
        }
    }

    fn for_each_contact(&self, visit: &mut dyn FnMut([Vec3; 2])) {
        self.world.draw_contacts(|stroke| {
            if let Figure::Line { from, to } = stroke.figure {
                visit([from, to].map(widen));
            }
        });
    }

    fn for_each_cell(&self, visit: &mut dyn FnMut(Bounds, u32)) {
        self.world.for_each_cell(|cell| {
            visit(Bounds { min: widen(cell.bounds.min), max: widen(cell.bounds.max) }, cell.depth);
        });
    }

    fn stage(&self) -> Bounds {
        self.survey.stage
    }
}

impl Running {
    #[inline]
    fn model(&self, body: BodyId, id: ColliderId, is_alone: bool) -> Result<Model<'_>, Error> {
        let world = &self.world;
        let (form, kind): (Form<'_>, BodyKind) = (form(world.shape(id)?), world.body_kind(body)?);
        let (is_trigger, (position, rotation)) = (world.is_trigger(id)?, world.collider_pose(id)?);
        let position: Vec3 = widen(position);
        let is_sun = || self.survey.sun.is_some_and(|sun| sun.position == position);
        let mood: Mood = match (is_trigger, kind) {
            (true, _) if self.overlaps[id.index()] == 0 => Mood::Idle,
            (true, _) => Mood::Triggered,
            (false, BodyKind::Dynamic) => match self.colours.get(id.index()) {
                Some(&number @ 1..) => Mood::Struck(number),
                _ => Mood::Solid,
            },
            _ if matches!(form, Form::Ball { .. }) && is_sun() => Mood::Sun,
            _ => Mood::Unyielding,
        };
        let is_featureless: bool = is_trigger && matches!(form, Form::Ball { .. });
        Ok(Model {
            id,
            form,
            position,
            rotation: if is_featureless { Quat::IDENTITY } else { quaternion(rotation) },
            mood,
            is_asleep: world.is_sleeping(body)?,
            is_zone: is_trigger && (kind == BodyKind::Static || !is_alone),
        })
    }
}
