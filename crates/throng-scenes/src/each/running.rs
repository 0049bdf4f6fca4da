//! A scene's world, driven as a game would drive it.

use throng::{BodyId, BodyKind, Error, Participant, StepStats, TriggerEvent};

use super::{
    N, Rotation, Scene,
    engine::{Shape, World},
    figures,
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
}

impl Running {
    pub fn new(scene: &Scene, settings: &Settings) -> Result<Self, SceneError> {
        let mut world: World = scene.build()?;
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
            world,
        })
    }
}

impl Simulation for Running {
    fn steer(&mut self) -> Result<(), Error> {
        if matches!(self.script, Script::None | Script::Recolour) {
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
        self.counts.collision_exit += self.world.collision_exits().count() as u64;
        Ok(())
    }

    fn for_each_event(&self, visit: &mut dyn FnMut(&'static str, [Participant; 2])) {
        self.world.trigger_exits().for_each(|event| visit("trigger_exit", [event.trigger, event.other]));
        self.world.collision_exits().for_each(|event| visit("collision_exit", [event.first, event.second]));
        self.world.trigger_enters().for_each(|event| visit("trigger_enter", [event.trigger, event.other]));
        self.world.collision_enters().for_each(|event| visit("collision_enter", [event.first, event.second]));
    }

    fn for_each_body(&self, visit: &mut dyn FnMut(&[f32], &[f32])) {
        for &body in &self.bodies {
            let read = |value: Result<[f32; N], Error>| value.expect("a scene never removes a body");
            visit(&read(self.world.position(body)), &read(self.world.velocity(body)));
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
        Ok(figures(&models))
    }
}
