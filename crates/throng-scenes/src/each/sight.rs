//! Looking at a running scene.

use glam::{Quat, Vec3};
use throng::{BodyId, BodyKind, ColliderId, Error};

use super::{N, Running, engine::Figure, form, quaternion};
use crate::{Appearance, Bounds, ColliderView, Drawable, ParticleView, ShapeView, sight::widen};

const HANDFUL: usize = 256;

impl Drawable for Running {
    fn for_each_collider_view(&self, visit: &mut dyn FnMut(&ColliderView<'_>)) -> Result<(), Error> {
        self.bodies.iter().try_for_each(|&body| self.visit_body(body, visit))
    }

    fn for_each_particle_batch(&self, visit: &mut dyn FnMut(&[ParticleView])) {
        let world = &self.world;
        let mut grains: [ParticleView; HANDFUL] = [ParticleView::default(); _];
        let (mut radii, mut velocities) = (world.particle_radii(), world.particle_velocities());
        for positions in world.particle_positions().chunks(HANDFUL) {
            let grains: &mut [ParticleView] = &mut grains[..positions.len()];
            grains.iter_mut().zip(positions).for_each(|(grain, &position)| grain.position = widen(position));
            grains.iter_mut().zip(&mut radii).for_each(|(grain, radius)| grain.radius = radius);
            grains
                .iter_mut()
                .zip(&mut velocities)
                .for_each(|(grain, velocity)| grain.velocity = widen(velocity));
            visit(grains);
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

    fn view_bounds(&self) -> Bounds {
        self.survey.stage
    }

    fn bounds_in_play(&self) -> Result<Bounds, Error> {
        let world = &self.world;
        let mut all = Bounds::EMPTY;
        for &body in &self.bodies {
            if world.body_kind(body)? != BodyKind::Dynamic {
                all = all.union(self.bounds_of(body)?);
            }
        }
        let ground = all.union(self.view_bounds());
        let is_lost = |bounds: Bounds, velocity: Vec3, gravity: Vec3| {
            velocity.dot(gravity) > 0.0 && bounds.is_beyond(ground, gravity)
        };
        let gravity = widen(world.gravity());
        for &body in &self.bodies {
            if world.body_kind(body)? == BodyKind::Dynamic {
                let bounds = self.bounds_of(body)?;
                if !is_lost(bounds, widen(world.velocity(body)?), gravity * world.gravity_scale(body)?) {
                    all = all.union(bounds);
                }
            }
        }
        self.for_each_particle_view(&mut |grain| {
            let bounds = Bounds::point(grain.position).grown(grain.radius);
            if !is_lost(bounds, grain.velocity, gravity) {
                all = all.union(bounds);
            }
        });
        Ok(all.framed(self.view_bounds()))
    }
}

impl Running {
    fn bounds_of(&self, body: BodyId) -> Result<Bounds, Error> {
        let mut bounds = Bounds::EMPTY;
        self.visit_body(body, &mut |model| bounds = bounds.union(model.bounds()))?;
        Ok(bounds)
    }

    #[inline]
    fn visit_body(&self, body: BodyId, visit: &mut dyn FnMut(&ColliderView<'_>)) -> Result<(), Error> {
        if self.world.is_body_enabled(body)? {
            let colliders = self.world.colliders_of(body)?;
            let is_alone: bool = colliders.len() == 1;
            for collider in colliders {
                if self.world.is_collider_enabled(collider)? {
                    self.visit_model(body, collider, is_alone, visit)?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn visit_model(
        &self,
        body: BodyId,
        id: ColliderId,
        is_alone: bool,
        visit: &mut dyn FnMut(&ColliderView<'_>),
    ) -> Result<(), Error> {
        let world = &self.world;
        let (is_trigger, kind): (bool, BodyKind) = (world.is_trigger(id)?, world.body_kind(body)?);
        let mut model = ColliderView {
            id,
            shape: form(world.shape(id)?),
            position: widen(world.position(body)?),
            rotation: Quat::IDENTITY,
            appearance: Appearance::Obstacle,
            is_asleep: world.is_sleeping(body)?,
            is_wall: false,
            is_translucent: is_trigger && (kind == BodyKind::Static || !is_alone),
        };
        let is_ball: bool = matches!(model.shape, ShapeView::Ball { .. });
        // The commonest collider of a large scene needs no more.
        if !(is_trigger && is_ball && world.local_pose(id)?.0 == [0.0; N]) {
            let (position, rotation) = world.collider_pose(id)?;
            (model.position, model.rotation) = (widen(position), quaternion(rotation));
        }
        if is_trigger {
            model.appearance = Appearance::Trigger { is_overlapping: self.overlaps[id.index()] > 0 };
        } else if kind == BodyKind::Dynamic {
            let struck = self.colours.get(id.index()).filter(|&&number| number > 0);
            model.appearance = struck.map_or(Appearance::Solid, |&number| Appearance::Collided(number));
        } else if is_ball && self.survey.sun.is_some_and(|sun| sun.position == model.position) {
            model.appearance = Appearance::Sun;
        } else if let ShapeView::Cuboid { half_extents } = model.shape {
            model.is_wall = N == 3 && self.survey.is_wall(&model, half_extents);
        }
        visit(&model);
        Ok(())
    }
}
