//! The implementation of [`Interactive`]: picking, dragging, adding and removing.

use std::array;

use glam::Vec3;
use rand::RngExt;
use throng::{BodyKind, Error};
use throng_exec::greater;

use super::{
    N, RunningScene,
    engine::{Attractor, Body, Collider, Hit, Part, QueryFilter},
    grab::Grab,
    scene_info::Sun,
};
use crate::{
    CarControls, Drawable, EmitterControls, Interactive, LiveSettings, PlayerControls, PlayerView, Ray,
    Script, Simulation, SpawnKind, is_backdrop,
    sampling::uniform,
    vector::{to_array, to_vec3},
};

/// The radius of the pointer's attractor, as a fraction of the scene's height.
const PULL_RADIUS: f32 = 1.0;

/// How high a toss throws things, as a fraction of the scene's height.
const TOSS_HEIGHT: f32 = 0.6;

/// The strength of the pointer's attractor, as a multiple of gravity.
const PULL_STRENGTH: f32 = 3.5;

/// The hand can accelerate what it holds by this multiple of gravity, or by this many of the scene's heights
/// per second squared if that is more.
const HAND_STRENGTH: f32 = 100.0;
const HAND_AGILITY: f32 = 20.0;

/// The radius within which particles are removed, as a multiple of the picked particle's radius.
const REMOVAL_RADIUS: f32 = 8.0;

impl Interactive for RunningScene {
    fn grab(&mut self, ray: Ray) -> Result<bool, Error> {
        self.release()?;
        if let Some(hit) = self.pick(ray)? {
            let acceleration = greater(HAND_STRENGTH * self.typical_gravity(), HAND_AGILITY * self.height());
            let point = to_vec3(hit.point);
            self.grab = Some(Grab::hold_body(&mut self.world, hit.target.body, point, ray, acceleration)?);
        }
        Ok(self.grab.is_some())
    }

    fn pull(&mut self, ray: Ray) -> Result<(), Error> {
        let radius = PULL_RADIUS * self.height();
        let point = to_array::<N>(ray.closest_point(self.view_bounds().center()));
        let attractor = Attractor::fading(point, PULL_STRENGTH * self.typical_gravity(), radius);
        match &mut self.grab {
            Some(grab) => grab.follow(&mut self.world, ray, &attractor)?,
            None => self.grab = Some(Grab::Pulling(self.world.add_attractor(&attractor)?)),
        }
        Ok(())
    }

    fn release(&mut self) -> Result<(), Error> {
        self.grab.take().map_or(Ok(()), |grab| grab.release(&mut self.world))
    }

    fn held_point(&self) -> Option<Vec3> {
        self.grab.as_ref()?.held_point(&self.world)
    }

    fn add(&mut self, kind: SpawnKind, ray: Ray) -> Result<(), Error> {
        let radius = self.info.spawn_radius;
        let super::Collider { density, friction, restitution, trigger, layers, mask, .. } =
            self.info.spawn_template;
        let shape =
            if kind == SpawnKind::Box { Collider::cuboid([radius; N]) } else { Collider::ball(radius) };
        let mut collider =
            shape.friction(friction).restitution(restitution).trigger(trigger).layers(layers).mask(mask);
        if let Some(density) = density {
            collider = collider.density(density);
        }

        // In 3D the body is placed on the surface that the ray hits. That is not done in a scene with
        // particles, because rays pass through them, and the surface may be buried.
        let surface = self.visible_hits(ray)?.next().filter(|_| N == 3 && self.emitter.is_none());
        let position = match surface {
            Some(hit) => to_vec3(hit.point) + to_vec3(hit.normal) * 2.0 * radius,
            None => ray.closest_point(self.view_bounds().center()),
        };
        let velocity = match self.info.sun.filter(|_| kind == SpawnKind::Planet) {
            Some(sun) => to_array(orbital_velocity(sun, position)),
            None if self.info.sun.is_some() => [0.0; N],
            None => uniform(&mut self.rng, [self.info.speed; N]),
        };
        let body = Body::dynamic().position(to_array::<N>(position)).velocity(velocity);
        let body = self.world.spawn(&body, &[collider])?;
        self.bodies.push(body);
        self.roster.add(&self.world, body)?;
        self.dynamic_count += 1;
        for index in self.world.colliders_of(body)?.map(|collider| collider.index()) {
            self.overlaps.resize(self.overlaps.len().max(index + 1), 0);
            if self.script == Script::Recolour {
                self.last_collisions.resize(self.overlaps.len(), 0);
                self.last_collisions[index] = 0;
            }
        }
        Ok(())
    }

    fn has_sun(&self) -> bool {
        self.info.sun.is_some()
    }

    fn remove(&mut self, ray: Ray) -> Result<(), Error> {
        if let Some(hit) = self.pick(ray)? {
            self.bodies.retain(|&body| body != hit.target.body);
            self.roster.remove(hit.target.body);
            self.dynamic_count -= usize::from(
                [BodyKind::Dynamic, BodyKind::Character].into_iter().any(|kind| self.is_of_kind(&hit, kind)),
            );
            return self.world.despawn(hit.target.body);
        }
        let nearest = self.visible_hits(ray)?.next();
        if let Some(Hit { target, part: Some(Part::Cell(cell)), .. }) = nearest {
            // The hole is three cells wide.
            let around = |index: i32| -> [i32; N] {
                array::from_fn(|axis| cell[axis] + index / 3_i32.pow(axis as u32) % 3 - 1)
            };
            for cell in (0..3_i32.pow(N as u32)).map(around) {
                if self.world.tiles(target.collider)?.contains(cell) {
                    self.world.set_tile(target.collider, cell, false)?;
                }
            }
            return Ok(());
        }
        let mut picked: Option<(Vec3, f32)> = None;
        self.for_each_particle_view(&mut |particle| {
            let is_hit = ray.closest_point(particle.position).distance(particle.position)
                <= particle.radius + ray.tolerance;
            if is_hit && picked.is_none_or(|(other, _)| ray.project(particle.position) < ray.project(other)) {
                picked = Some((particle.position, particle.radius));
            }
        });
        let Some((center, radius)) = picked else { return Ok(()) };
        let mut neighbours = Vec::new();
        self.world.particles_in_radius(
            to_array::<N>(center),
            REMOVAL_RADIUS * radius,
            u32::MAX,
            &mut neighbours,
        )?;
        self.world.despawn_particles(&neighbours)?;
        self.particles.retain(|&particle| self.world.contains_particle(particle));
        Ok(())
    }

    fn toss(&mut self) -> Result<(), Error> {
        let up = (-to_vec3(self.world.gravity())).normalize_or(Vec3::Y);
        let speed = (2.0 * self.typical_gravity() * TOSS_HEIGHT * self.height()).sqrt();
        let mut thrown = |velocity: [f32; N]| -> [f32; N] {
            let spread = to_vec3(uniform(&mut self.rng, [0.05; N]));
            to_array(to_vec3(velocity) + (up + spread) * speed * self.rng.random_range(0.7..1.0))
        };
        for &body in &self.bodies {
            if matches!(self.world.body_kind(body)?, BodyKind::Dynamic | BodyKind::Character) {
                self.world.set_velocity(body, thrown(self.world.velocity(body)?))?;
            }
        }
        let velocities: Vec<[f32; N]> = self.world.particle_velocities().map(thrown).collect();
        self.world.write_particle_velocities(&velocities)
    }

    fn can_toss(&self) -> bool {
        // A swirl overwrites every body's velocity before each step, so a toss would have no effect.
        let has_free_bodies = self.dynamic_count > 0 && !matches!(self.script, Script::Swirl { .. });
        self.time_step() > 0.0 && (has_free_bodies || !self.particles.is_empty())
    }

    fn emitter(&mut self) -> Option<&mut EmitterControls> {
        self.emitter.as_mut().map(|emitter| &mut emitter.controls)
    }

    fn car_position(&self) -> Option<Vec3> {
        self.driver.as_ref()?.position(&self.world)
    }

    fn drive(&mut self, controls: CarControls) {
        if let Some(driver) = &mut self.driver {
            driver.set_controls(controls);
        }
    }

    fn player(&self) -> Option<PlayerView> {
        let player = self.player.as_ref()?;
        let (position, height) = player.place(&self.world)?;
        Some(PlayerView { position, height, is_active: player.is_active() })
    }

    fn play(&mut self, controls: PlayerControls) {
        if let Some(player) = &mut self.player {
            player.set_controls(controls);
        }
    }

    fn apply_settings(&mut self, settings: &LiveSettings) -> Result<(), Error> {
        self.world.set_substeps(settings.substeps)?;
        match settings.particle_substeps {
            Some(count) => self.world.set_particle_substeps(count)?,
            None => self.world.unset_particle_substeps(),
        }
        self.world.set_sleep_allowed(settings.sleep_allowed);
        self.world.set_method(settings.method);
        self.world.set_threads(settings.threads.clone());
        Ok(())
    }
}

impl RunningScene {
    /// The height of the view bounds, but at least that of five added bodies.
    fn height(&self) -> f32 {
        greater(self.view_bounds().size().y, 10.0 * self.info.spawn_radius)
    }

    /// The magnitude of gravity. In a scene without gravity, a magnitude that suits the scene's size.
    fn typical_gravity(&self) -> f32 {
        let gravity = to_vec3(self.world.gravity()).length();
        if gravity > 0.0 { gravity } else { self.height() / 8.0 }
    }

    /// The collider that a click along `ray` selects. Colliders of static bodies are never selected.
    fn pick(&self, ray: Ray) -> Result<Option<Hit>, Error> {
        // In 3D a static collider hides whatever is behind it. In 2D nothing is behind anything else.
        let mut hits = self.visible_hits(ray)?.take(if N == 2 { usize::MAX } else { 1 });
        Ok(hits.find(|hit| !self.is_of_kind(hit, BodyKind::Static)))
    }

    /// The colliders that `ray` hits, nearest first, except those that are drawn transparent.
    fn visible_hits(&self, ray: Ray) -> Result<impl Iterator<Item = Hit>, Error> {
        let origin = to_array::<N>(ray.origin);
        let direction = to_array::<N>(ray.direction);
        let filter = QueryFilter::new().triggers(true);
        let mut hits = Vec::new();
        match N {
            2 => self.world.nearest(origin, 16, ray.tolerance, filter, &mut hits)?,
            _ => self.world.cast_ray_all(origin, direction, f32::INFINITY, filter, &mut hits)?,
        }
        Ok(hits.into_iter().filter(|hit| N == 2 || !self.is_transparent(hit)))
    }

    /// Whether the hit is on a static trigger, or on a face of a wall that is not a backdrop.
    fn is_transparent(&self, hit: &Hit) -> bool {
        if self.world.is_trigger(hit.target.collider) == Ok(true) {
            return self.is_of_kind(hit, BodyKind::Static);
        }
        let mut is_wall = false;
        let visited = self.visit_collider(hit.target.body, hit.target.collider, true, &mut |collider| {
            is_wall = collider.is_wall
        });
        visited.is_ok()
            && is_wall
            && !is_backdrop(to_vec3(hit.point), to_vec3(hit.normal), self.view_bounds().center())
    }

    fn is_of_kind(&self, hit: &Hit, kind: BodyKind) -> bool {
        self.world.body_kind(hit.target.body) == Ok(kind)
    }
}

/// The velocity of a circular orbit round `sun` through `position`. The orbit is anticlockwise in 2D, and as
/// nearly horizontal as possible in 3D.
fn orbital_velocity(sun: Sun, position: Vec3) -> Vec3 {
    let outward = position - sun.position;
    let tangent = (if N == 2 { Vec3::Z } else { Vec3::Y }).cross(outward).normalize_or(Vec3::X);
    let distance = greater(outward.length(), sun.radius);
    tangent * outward.length() / distance * (sun.strength / distance).sqrt()
}
