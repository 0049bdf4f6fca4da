//! A scene's world, driven as a game would drive it.

use throng::{
    AttractorId, BodyId, BodyKind, Error, Participant, ParticleEvent, ParticleId, StepStats, TriggerEvent,
};

use super::{
    Attractor, N, Rotation, Scene,
    emitter::Emitter,
    engine::{Shape, World},
    figures, upright,
};
use crate::{EventCounts, Figure, Mood, SceneError, Script, Settings, Simulation};

/// A collider that is to be drawn, and its pose in the world.
pub struct Model<'a> {
    pub shape: &'a Shape,
    pub position: [f32; N],
    pub rotation: Rotation,
    pub mood: Mood,
}

pub(crate) struct Running {
    world: World,
    time_step: f32,
    script: Script<N>,
    bodies: Vec<BodyId>,
    positions: Vec<[f32; N]>,
    velocities: Vec<[f32; N]>,
    /// For each collider, how many others it overlaps, kept from the events alone.
    overlaps: Vec<u32>,
    /// For each collider, the number of its last collision, if the script recolours.
    colours: Vec<u32>,
    counts: EventCounts,
    /// In the scene's order, and then as they were poured.
    particles: Vec<ParticleId>,
    /// The attractor that a script may move.
    stirrer: Option<(AttractorId, Attractor)>,
    emitter: Option<Emitter>,
    steps: u32,
}

impl Running {
    pub fn new(scene: &Scene, settings: &Settings) -> Result<Self, SceneError> {
        let (mut world, attractors): (World, Vec<AttractorId>) = scene.build_with_attractors()?;
        world.set_threads(settings.threads.clone());
        world.set_simd(settings.simd);
        world.set_method(settings.method);
        world.set_tuning(settings.tuning).map_err(SceneError::at("tuning"))?;
        world.set_pair_limit(settings.pair_limit);
        Ok(Self {
            time_step: scene.time_step,
            script: scene.script,
            bodies: world.bodies().collect(),
            positions: vec![[0.0; N]; scene.bodies.len()],
            velocities: vec![[0.0; N]; scene.bodies.len()],
            overlaps: vec![0; world.collider_count()],
            colours: vec![0; if scene.script == Script::Recolour { world.collider_count() } else { 0 }],
            counts: EventCounts::default(),
            particles: world.particles().collect(),
            stirrer: attractors.into_iter().zip(scene.attractors.iter().cloned()).next(),
            emitter: if let Script::Stir { pouring, .. } = scene.script {
                pouring.map(Emitter::new)
            } else {
                None
            },
            steps: 0,
            world,
        })
    }
}

impl Simulation for Running {
    fn steer(&mut self) -> Result<(), Error> {
        if let (Script::Stir { orbit, .. }, Some((id, attractor))) = (self.script, &mut self.stirrer) {
            attractor.position = orbit.at(self.steps as f32 * self.time_step);
            self.world.set_attractor(*id, &attractor.build())?;
        }
        if let Some(emitter) = &mut self.emitter {
            emitter.pour(&mut self.world, &mut self.particles, self.time_step)?;
        }
        if matches!(self.script, Script::None | Script::Recolour | Script::Stir { .. }) {
            return Ok(());
        }
        self.world.read_positions(&self.bodies, &mut self.positions)?;
        self.world.read_velocities(&self.bodies, &mut self.velocities)?;
        self.script.steer(&self.positions, &mut self.velocities, self.time_step);
        self.world.write_velocities(&self.bodies, &self.velocities)
    }

    fn step(&mut self) -> Result<(), Error> {
        self.world.step(self.time_step)?;
        let mut tally = |event: TriggerEvent, change: i32| {
            for side in [event.trigger, event.other] {
                let overlaps: &mut u32 = &mut self.overlaps[side.collider.index()];
                *overlaps = overlaps.wrapping_add_signed(change);
            }
        };
        self.world.trigger_enters().for_each(|event| tally(event, 1));
        self.world.trigger_exits().for_each(|event| tally(event, -1));
        self.counts.trigger_enter += self.world.trigger_enters().len() as u64;
        self.counts.trigger_exit += self.world.trigger_exits().len() as u64;
        for collision in self.world.collision_enters() {
            self.counts.collision_enter += 1;
            for side in [collision.first, collision.second] {
                if let Some(colour) = self.colours.get_mut(side.collider.index()) {
                    *colour = self.counts.collision_enter as u32;
                }
            }
        }
        self.world.particle_enters().for_each(|event| self.overlaps[event.trigger.collider.index()] += 1);
        self.world.particle_exits().for_each(|event| self.overlaps[event.trigger.collider.index()] -= 1);
        self.counts.particle_enter += self.world.particle_enters().len() as u64;
        self.counts.particle_exit += self.world.particle_exits().len() as u64;
        self.steps += 1;
        self.counts.collision_exit += self.world.collision_exits().count() as u64;
        Ok(())
    }

    fn for_each_event(&self, visit: &mut dyn FnMut(&'static str, [Participant; 2])) {
        self.world.trigger_exits().for_each(|event| visit("trigger_exit", [event.trigger, event.other]));
        self.world.collision_exits().for_each(|event| visit("collision_exit", [event.first, event.second]));
        self.world.trigger_enters().for_each(|event| visit("trigger_enter", [event.trigger, event.other]));
        self.world.collision_enters().for_each(|event| visit("collision_enter", [event.first, event.second]));
    }

    fn for_each_particle_event(&self, visit: &mut dyn FnMut(&'static str, Participant, usize)) {
        let place = |event: ParticleEvent| {
            if self.emitter.is_some() { event.particle_data as usize } else { event.particle.index() }
        };
        self.world.particle_exits().for_each(|event| visit("particle_exit", event.trigger, place(event)));
        self.world.particle_enters().for_each(|event| visit("particle_enter", event.trigger, place(event)));
    }

    fn for_each_body(&self, visit: &mut dyn FnMut(&[f32], &[f32])) {
        for &body in &self.bodies {
            let read = |value: Result<[f32; N], Error>| value.expect("a scene never removes a body");
            visit(&read(self.world.position(body)), &read(self.world.velocity(body)));
        }
    }

    fn for_each_particle(&self, visit: &mut dyn FnMut(&[f32], &[f32])) {
        for &particle in &self.particles {
            let read = |value: Result<[f32; N], Error>| value.expect("a scene replaces what it removes");
            visit(
                &read(self.world.particle_position(particle)),
                &read(self.world.particle_velocity(particle)),
            );
        }
    }

    fn event_counts(&self) -> EventCounts {
        self.counts
    }

    fn stats(&self) -> &StepStats {
        self.world.stats()
    }

    fn halted_bodies(&self) -> &[BodyId] {
        self.world.halted_bodies()
    }

    fn state_hash(&self) -> u64 {
        self.world.state_hash()
    }

    fn dimensions(&self) -> usize {
        N
    }

    fn body_count(&self) -> usize {
        self.bodies.len()
    }

    fn particle_count(&self) -> usize {
        self.particles.len()
    }

    fn figures(&self) -> Result<Vec<Figure>, Error> {
        let mut models: Vec<Model<'_>> = Vec::new();
        for &body in &self.bodies {
            for collider in self.world.colliders_of(body)? {
                if !(self.world.is_body_enabled(body)? && self.world.is_collider_enabled(collider)?) {
                    continue;
                }
                let mood: Mood = match self.overlaps[collider.index()] {
                    _ if !self.world.is_trigger(collider)? => match self.colours.get(collider.index()) {
                        _ if self.world.body_kind(body)? != BodyKind::Dynamic => Mood::Unyielding,
                        _ if self.world.is_sleeping(body)? => Mood::Asleep,
                        Some(&number @ 1..) => Mood::Struck(number),
                        _ => Mood::Solid,
                    },
                    0 => Mood::Idle,
                    _ => Mood::Triggered,
                };
                let (position, rotation) = self.world.collider_pose(collider)?;
                models.push(Model { shape: self.world.shape(collider)?, position, rotation, mood });
            }
        }
        let balls: Vec<Shape> = self.world.particle_radii().map(|radius| Shape::Ball { radius }).collect();
        for (shape, &position) in balls.iter().zip(self.world.particle_positions()) {
            models.push(Model { shape, position, rotation: upright(), mood: Mood::Particle });
        }
        Ok(figures(&models))
    }
}
