//! The implementation of [`Drawable`].

use glam::{Quat, Vec3};
use throng::{BodyId, BodyKind, ColliderId, Error};

use super::{N, RunningScene, engine::Figure, quaternion, roster::Roster, shape_view};
use crate::{
    Appearance, Bounds, ColliderView, DotBatch, Drawable, JointLine, ParticleView, ShapeView, vector::to_vec3,
};

/// The number of particles or dots that are converted for drawing at a time.
const BATCH_SIZE: usize = 256;

impl Drawable for RunningScene {
    fn for_each_collider_view(&self, visit: &mut dyn FnMut(&ColliderView<'_>)) -> Result<(), Error> {
        self.bodies.iter().try_for_each(|&body| self.visit_body(body, visit))
    }

    fn for_each_view_but_dots(&self, visit: &mut dyn FnMut(&ColliderView<'_>)) -> Result<(), Error> {
        self.roster.others.iter().try_for_each(|&body| self.visit_body(body, visit))
    }

    fn for_each_dot_batch(&self, visit: &mut dyn FnMut(DotBatch<'_>)) -> Result<(), Error> {
        let Roster { dots, radii, indexes, .. } = &self.roster;
        let (mut read, mut positions, mut are_overlapping) =
            ([[0.0; N]; BATCH_SIZE], [Vec3::ZERO; BATCH_SIZE], [false; BATCH_SIZE]);
        let mut moved = self.world.moved_bodies();
        for ((dots, radii), indexes) in
            dots.chunks(BATCH_SIZE).zip(radii.chunks(BATCH_SIZE)).zip(indexes.chunks(BATCH_SIZE))
        {
            // Where the bodies that moved are just the dots in their order, no handle has to be looked up.
            let mut matches = 0;
            moved.by_ref().take(dots.len()).enumerate().for_each(|(place, pose)| {
                read[place] = pose.position;
                matches += usize::from(pose.body.index() == indexes[place][0] as usize);
            });
            if matches < dots.len() {
                self.world.read_positions(dots, &mut read[..dots.len()])?;
            }
            positions.iter_mut().zip(read).for_each(|(position, read)| *position = to_vec3(read));
            are_overlapping
                .iter_mut()
                .zip(indexes)
                .for_each(|(flag, index)| *flag = self.overlaps[index[1] as usize] > 0);
            visit(DotBatch {
                positions: &positions[..dots.len()],
                radii,
                are_overlapping: &are_overlapping[..dots.len()],
            });
        }
        Ok(())
    }

    fn dot_revision(&self) -> u64 {
        self.roster.revision
    }

    fn for_each_particle_batch(&self, visit: &mut dyn FnMut(&[ParticleView])) {
        let world = &self.world;
        let mut buffer = [ParticleView::default(); BATCH_SIZE];
        let mut radii = world.particle_radii();
        let mut velocities = world.particle_velocities();
        let mut are_water = world.particles_are_water();
        for positions in world.particle_positions().chunks(BATCH_SIZE) {
            let particles = &mut buffer[..positions.len()];
            for (particle, &position) in particles.iter_mut().zip(positions) {
                particle.position = to_vec3(position);
            }
            for (particle, radius) in particles.iter_mut().zip(&mut radii) {
                particle.radius = radius;
            }
            for (particle, velocity) in particles.iter_mut().zip(&mut velocities) {
                particle.velocity = to_vec3(velocity);
            }
            for (particle, is_water) in particles.iter_mut().zip(&mut are_water) {
                particle.is_water = is_water;
            }
            visit(particles);
        }
    }

    fn for_each_contact(&self, visit: &mut dyn FnMut([Vec3; 2])) {
        self.world.draw_contacts(|stroke| {
            if let Figure::Line { from, to } = stroke.figure {
                visit([from, to].map(to_vec3));
            }
        });
    }

    fn for_each_joint_line(&self, visit: &mut dyn FnMut(JointLine)) {
        let (world, hand) = (&self.world, self.hand_joint());
        world.draw_joints(|stroke| {
            if let (Figure::Line { from, to }, Some(joint)) = (stroke.figure, stroke.joint)
                && stroke.joint != hand
                && let Ok(velocity) = world.joint_bodies(joint).and_then(|[_, b]| world.velocity(b))
            {
                visit(JointLine { ends: [from, to].map(to_vec3), velocity: to_vec3(velocity) });
            }
        });
    }

    fn for_each_cell(&self, visit: &mut dyn FnMut(Bounds, u32)) {
        self.world.for_each_cell(|cell| {
            visit(Bounds { min: to_vec3(cell.bounds.min), max: to_vec3(cell.bounds.max) }, cell.depth);
        });
    }

    fn view_bounds(&self) -> Bounds {
        self.info.view_bounds
    }

    fn bounds_in_play(&self) -> Result<Bounds, Error> {
        let world = &self.world;
        let mut all = Bounds::EMPTY;
        for &body in &self.bodies {
            if !can_fall(world.body_kind(body)?) {
                all = all.union(self.bounds_of(body)?);
            }
        }
        let ground = all.union(self.view_bounds());
        // A thing is lost once it is falling and has passed everything that could stop it.
        let is_lost = |bounds: Bounds, velocity: Vec3, gravity: Vec3| {
            velocity.dot(gravity) > 0.0 && bounds.is_beyond(ground, gravity)
        };
        let gravity = to_vec3(world.gravity());
        for &body in &self.bodies {
            if can_fall(world.body_kind(body)?) {
                let bounds = self.bounds_of(body)?;
                if !is_lost(bounds, to_vec3(world.velocity(body)?), gravity * world.gravity_scale(body)?) {
                    all = all.union(bounds);
                }
            }
        }
        self.for_each_particle_view(&mut |particle| {
            let bounds = Bounds::point(particle.position).grown(particle.radius);
            if !is_lost(bounds, particle.velocity, gravity) {
                all = all.union(bounds);
            }
        });
        Ok(all.framed(self.view_bounds()))
    }
}

impl RunningScene {
    fn bounds_of(&self, body: BodyId) -> Result<Bounds, Error> {
        let mut bounds = Bounds::EMPTY;
        self.visit_body(body, &mut |view| bounds = bounds.union(view.bounds()))?;
        Ok(bounds)
    }

    #[inline]
    fn visit_body(&self, body: BodyId, visit: &mut dyn FnMut(&ColliderView<'_>)) -> Result<(), Error> {
        if self.world.is_body_enabled(body)? {
            let colliders = self.world.colliders_of(body)?;
            let is_only_collider = colliders.len() == 1;
            for collider in colliders {
                if self.world.is_collider_enabled(collider)? {
                    self.visit_collider(body, collider, is_only_collider, visit)?;
                }
            }
        }
        Ok(())
    }

    /// Calls `visit` with the view of one collider. `is_only_collider` says that its body has no other.
    #[inline]
    pub(super) fn visit_collider(
        &self,
        body: BodyId,
        id: ColliderId,
        is_only_collider: bool,
        visit: &mut dyn FnMut(&ColliderView<'_>),
    ) -> Result<(), Error> {
        let world = &self.world;
        let is_trigger = world.is_trigger(id)?;
        let kind = world.body_kind(body)?;
        let mut view = ColliderView {
            id,
            shape: shape_view(world.shape(id)?),
            position: to_vec3(world.position(body)?),
            rotation: Quat::IDENTITY,
            appearance: Appearance::Obstacle,
            is_asleep: world.is_sleeping(body)?,
            is_wall: false,
            is_translucent: is_trigger && (kind == BodyKind::Static || !is_only_collider),
        };
        let is_ball = matches!(view.shape, ShapeView::Ball { .. });
        // A trigger ball at its body's origin is the commonest collider of large scenes, and the body's
        // position is enough to draw it.
        if !(is_trigger && is_ball && world.local_pose(id)?.0 == [0.0; N]) {
            let (position, rotation) = world.collider_pose(id)?;
            view.position = to_vec3(position);
            view.rotation = quaternion(rotation);
        }
        if is_trigger {
            view.appearance = Appearance::Trigger { is_overlapping: self.overlaps[id.index()] > 0 };
        } else if kind == BodyKind::Character {
            view.appearance = Appearance::Character;
        } else if kind == BodyKind::Dynamic {
            let last_collision = self.last_collisions.get(id.index()).filter(|&&number| number > 0);
            view.appearance =
                last_collision.map_or(Appearance::Solid, |&number| Appearance::Collided(number));
        } else if is_ball && self.info.sun.is_some_and(|sun| sun.position == view.position) {
            view.appearance = Appearance::Sun;
        } else if let ShapeView::Cuboid { half_extents } = view.shape {
            view.is_wall = N == 3 && self.info.is_wall(&view, half_extents);
        }
        visit(&view);
        Ok(())
    }
}

fn can_fall(kind: BodyKind) -> bool {
    matches!(kind, BodyKind::Dynamic | BodyKind::Character)
}
