//! Reaching into a running scene.

use glam::Vec3;
use rand::RngExt;
use throng::{BodyId, BodyKind, Error, ParticleId};
use throng_exec::greater;

use super::{
    N, Running,
    engine::{Attractor, Body, Collider, Hit, QueryFilter},
    grip::Grip,
    survey::Sun,
};
use crate::{
    Drawable, EmitterControls, Interactive, LiveSettings, Ray, Script, Simulation, SpawnKind, is_backdrop,
    scatter::uniform,
    sight::{narrow, widen},
};

/// The reach of a pull, and the height of a toss, as shares of the stage's height.
const PULL_REACH: f32 = 1.0;
const TOSS_HEIGHT: f32 = 0.6;

/// The strength of a pull, as a multiple of gravity.
const PULL_STRENGTH: f32 = 3.5;

/// The radius within which particles are removed, as a multiple of that of the one that was picked.
const ERASER: f32 = 8.0;

impl Interactive for Running {
    fn grab(&mut self, ray: Ray) -> Result<bool, Error> {
        self.release()?;
        if let Some(hit) = self.pick(ray)? {
            self.grip = Some(Grip::hold(&self.world, hit.target.body, widen(hit.point), ray)?);
        }
        Ok(self.grip.is_some())
    }

    fn pull(&mut self, ray: Ray) -> Result<(), Error> {
        let reach: f32 = PULL_REACH * self.height();
        let point: [f32; N] = narrow(ray.closest_point(self.view_bounds().center()));
        let magnet = Attractor::fading(point, PULL_STRENGTH * self.heaviness(), reach);
        match &mut self.grip {
            Some(grip) => grip.follow(&mut self.world, ray, &magnet)?,
            None => self.grip = Some(Grip::Pulling(self.world.add_attractor(&magnet)?)),
        }
        Ok(())
    }

    fn release(&mut self) -> Result<(), Error> {
        self.grip.take().map_or(Ok(()), |grip| grip.release(&mut self.world))
    }

    fn held_point(&self) -> Option<Vec3> {
        self.grip.as_ref()?.held_point(&self.world)
    }

    fn add(&mut self, toy: SpawnKind, ray: Ray) -> Result<(), Error> {
        let radius: f32 = self.survey.toy_radius;
        let super::Collider { density, friction, restitution, trigger, layers, mask, .. } = self.survey.stuff;
        let collider: Collider =
            if toy == SpawnKind::Box { Collider::cuboid([radius; N]) } else { Collider::ball(radius) }
                .friction(friction)
                .restitution(restitution)
                .trigger(trigger)
                .layers(layers)
                .mask(mask);
        let collider = density.into_iter().fold(collider, Collider::density);

        // Rays do not see particles, so among those a surface may be buried.
        let surface: Option<Hit> =
            self.visible_hits(ray)?.next().filter(|_| N == 3 && self.emitter.is_none());
        let position: Vec3 = match surface {
            Some(hit) => widen(hit.point) + widen(hit.normal) * 2.0 * radius,
            None => ray.closest_point(self.view_bounds().center()),
        };
        let velocity: [f32; N] = match self.survey.sun.filter(|_| toy == SpawnKind::Planet) {
            Some(sun) => narrow(orbital_velocity(sun, position)),
            None if self.survey.sun.is_some() => [0.0; N],
            None => uniform(&mut self.rng, [self.survey.speed; N]),
        };
        let body: Body = Body::dynamic().position(narrow::<N>(position)).velocity(velocity);
        let body: BodyId = self.world.spawn(&body, &[collider])?;
        self.bodies.push(body);
        self.dynamic_count += 1;
        for index in self.world.colliders_of(body)?.map(|collider| collider.index()) {
            self.overlaps.resize(self.overlaps.len().max(index + 1), 0);
            if self.script == Script::Recolour {
                self.colours.resize(self.overlaps.len(), 0);
                self.colours[index] = 0;
            }
        }
        Ok(())
    }

    fn has_sun(&self) -> bool {
        self.survey.sun.is_some()
    }

    fn remove(&mut self, ray: Ray) -> Result<(), Error> {
        if let Some(hit) = self.pick(ray)? {
            self.bodies.retain(|&body| body != hit.target.body);
            self.dynamic_count -= usize::from(self.is_of_kind(&hit, BodyKind::Dynamic));
            return self.world.despawn(hit.target.body);
        }
        let mut first: Option<(Vec3, f32)> = None;
        self.for_each_particle_view(&mut |grain| {
            let is_hit: bool =
                ray.closest_point(grain.position).distance(grain.position) <= grain.radius + ray.tolerance;
            if is_hit && first.is_none_or(|(other, _)| ray.project(grain.position) < ray.project(other)) {
                first = Some((grain.position, grain.radius));
            }
        });
        let Some((center, radius)) = first else { return Ok(()) };
        let mut near: Vec<ParticleId> = Vec::new();
        self.world.particles_in_radius(narrow::<N>(center), ERASER * radius, u32::MAX, &mut near)?;
        self.world.despawn_particles(&near)?;
        self.particles.retain(|&particle| self.world.contains_particle(particle));
        Ok(())
    }

    fn toss(&mut self) -> Result<(), Error> {
        let up: Vec3 = (-widen(self.world.gravity())).normalize_or(Vec3::Y);
        let speed: f32 = (2.0 * self.heaviness() * TOSS_HEIGHT * self.height()).sqrt();
        let mut thrown = |velocity: [f32; N]| -> [f32; N] {
            let scatter: Vec3 = widen(uniform(&mut self.rng, [0.05; N]));
            narrow(widen(velocity) + (up + scatter) * speed * self.rng.random_range(0.7..1.0))
        };
        for &body in &self.bodies {
            if self.world.body_kind(body)? == BodyKind::Dynamic {
                self.world.set_velocity(body, thrown(self.world.velocity(body)?))?;
            }
        }
        let velocities: Vec<[f32; N]> = self.world.particle_velocities().map(thrown).collect();
        self.world.write_particle_velocities(&velocities)
    }

    fn can_toss(&self) -> bool {
        // A swirl sets every body's velocity before each step.
        let has_free_bodies = self.dynamic_count > 0 && !matches!(self.script, Script::Swirl { .. });
        self.time_step() > 0.0 && (has_free_bodies || !self.particles.is_empty())
    }

    fn emitter(&mut self) -> Option<&mut EmitterControls> {
        self.emitter.as_mut().map(|emitter| &mut emitter.tap)
    }

    fn apply_settings(&mut self, dials: &LiveSettings) -> Result<(), Error> {
        self.world.set_substeps(dials.substeps)?;
        self.world.set_particle_substeps(dials.particle_substeps)?;
        self.world.set_sleep_allowed(dials.sleep_allowed);
        self.world.set_method(dials.method);
        self.world.set_threads(dials.threads.clone());
        Ok(())
    }
}

impl Running {
    /// The stage's, or that of a few toys if it is flat.
    fn height(&self) -> f32 {
        greater(self.view_bounds().size().y, 10.0 * self.survey.toy_radius)
    }

    /// The strength of gravity, or where there is none, of one that would suit the stage.
    fn heaviness(&self) -> f32 {
        Some(widen(self.world.gravity()).length()).filter(|&g| g > 0.0).unwrap_or(self.height() / 8.0)
    }

    /// The first collider along a ray, unless it is static.
    fn pick(&self, ray: Ray) -> Result<Option<Hit>, Error> {
        // In the plane nothing is in front of anything else.
        let mut hits = self.visible_hits(ray)?.take(if N == 2 { usize::MAX } else { 1 });
        Ok(hits.find(|hit| !self.is_of_kind(hit, BodyKind::Static)))
    }

    /// What a ray meets, the nearest first, but for what is drawn as glass.
    fn visible_hits(&self, ray: Ray) -> Result<impl Iterator<Item = Hit>, Error> {
        let (origin, direction): ([f32; N], [f32; N]) = (narrow(ray.origin), narrow(ray.direction));
        let (filter, mut hits): (QueryFilter, Vec<Hit>) = (QueryFilter::new().triggers(true), Vec::new());
        match N {
            2 => self.world.nearest(origin, 16, ray.tolerance, filter, &mut hits)?,
            _ => self.world.cast_ray_all(origin, direction, f32::INFINITY, filter, &mut hits)?,
        }
        Ok(hits.into_iter().filter(|hit| N == 2 || !self.is_glass(hit)))
    }

    fn is_glass(&self, hit: &Hit) -> bool {
        if self.world.is_trigger(hit.target.collider) == Ok(true) {
            return self.is_of_kind(hit, BodyKind::Static);
        }
        let mut is_wall: bool = false;
        let seen = self
            .visit_model(hit.target.body, hit.target.collider, true, &mut |model| is_wall = model.is_wall);
        seen.is_ok()
            && is_wall
            && !is_backdrop(widen(hit.point), widen(hit.normal), self.view_bounds().center())
    }

    fn is_of_kind(&self, hit: &Hit, kind: BodyKind) -> bool {
        self.world.body_kind(hit.target.body) == Ok(kind)
    }
}

/// That of a circular orbit, anticlockwise in 2D and as level as can be in 3D.
fn orbital_velocity(sun: Sun, position: Vec3) -> Vec3 {
    let outward: Vec3 = position - sun.position;
    let tangent: Vec3 = (if N == 2 { Vec3::Z } else { Vec3::Y }).cross(outward).normalize_or(Vec3::X);
    let reach: f32 = greater(outward.length(), sun.radius);
    tangent * outward.length() / reach * (sun.strength / reach).sqrt()
}
