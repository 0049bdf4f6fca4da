//! A scene's world, stepped and steered as a game would do it.

use rand_pcg::Pcg32;
use throng::{
    AttractorId, BodyId, BodyKind, BrokenJoint, ColliderId, Error, InvalidState, JointId, Participant,
    ParticleEvent, ParticleId, StepStats, TriggerEvent,
};
use throng_files::scene::Unreadable;

use super::{
    Attractor, Description, N, SceneDef,
    driver::Driver,
    emitter::Emitter,
    engine::{self, World},
    grab::Grab,
    linkage::swing_bounds,
    player::Player,
    progress::Progress,
    roster::Roster,
    scene_info::SceneInfo,
};
use crate::{EventCounts, Kind, SceneError, Script, Settings, Simulation, sampling};

pub(crate) struct RunningScene {
    pub(super) world: World,
    time_step: f32,
    pub(super) script: Script<N>,
    pub(super) info: SceneInfo,
    pub(super) bodies: Vec<BodyId>,
    /// The number of enabled bodies that are dynamic or characters.
    pub(super) dynamic_count: usize,
    /// Scratch for the script: the position of each of `bodies`.
    positions: Vec<[f32; N]>,
    /// Scratch for the script: the velocity of each of `bodies`.
    velocities: Vec<[f32; N]>,
    /// For each collider, the number of colliders and particles that it overlaps, counted from events alone.
    pub(super) overlaps: Vec<u32>,
    /// For each collider, the serial number of its last collision, or 0. The list is empty unless the script
    /// is [`Script::Recolour`].
    pub(super) last_collisions: Vec<u32>,
    counts: EventCounts,
    /// The scene's own particles in their order, followed by those that the emitter has added.
    pub(super) particles: Vec<ParticleId>,
    /// The attractor that a script may move.
    stirrer: Option<(AttractorId, Attractor)>,
    pub(super) emitter: Option<Emitter>,
    pub(super) driver: Option<Driver>,
    pub(super) player: Option<Player>,
    pub(super) roster: Roster,
    pub(super) grab: Option<Grab>,
    /// Gives random velocities to the things that a user adds or tosses.
    pub(super) rng: Pcg32,
    steps: u32,
    /// What another program has put into the snapshot that the scene goes on from.
    user_data: Vec<u8>,
}

impl RunningScene {
    pub fn new(scene: &SceneDef, settings: &Settings) -> Result<Self, SceneError> {
        let mut world = scene.build()?;
        world.set_threads(settings.threads.clone());
        world.set_simd(settings.simd);
        world.set_method(settings.method);
        world.set_tuning(settings.tuning).map_err(invalid_key("tuning"))?;
        world.set_pair_limit(settings.pair_limit);
        let Description { bodies, attractors, time_step, .. } = &scene.description;
        let stirrer = world.attractors().zip(attractors.iter().cloned()).next();
        let mut running = Self {
            time_step: *time_step,
            script: scene.script,
            info: SceneInfo::new(scene),
            bodies: world.bodies().collect(),
            dynamic_count: bodies
                .iter()
                .filter(|body| matches!(body.kind, Kind::Dynamic | Kind::Character) && body.enabled)
                .count(),
            positions: vec![[0.0; N]; bodies.len()],
            velocities: vec![[0.0; N]; bodies.len()],
            overlaps: vec![0; world.collider_count()],
            last_collisions: vec![
                0;
                if scene.script == Script::Recolour { world.collider_count() } else { 0 }
            ],
            counts: EventCounts::default(),
            particles: world.particles().collect(),
            stirrer,
            emitter: None,
            driver: Driver::for_scene(scene.script, &world),
            player: Player::for_scene(scene.script, &world),
            roster: Roster::of(&world).map_err(invalid_key("bodies"))?,
            grab: None,
            rng: sampling::rng(0),
            steps: 0,
            user_data: Vec::new(),
            world,
        };
        let swing = swing_bounds(&running.world).map_err(invalid_key("joints"))?;
        running.info = running.info.clone().measure(&running, scene, swing).map_err(invalid_key("bodies"))?;
        running.emitter = Emitter::for_scene(scene, running.info.view_bounds);
        if let Some(snapshot) = &scene.snapshot {
            running.resume(snapshot);
        }
        Ok(running)
    }

    /// Takes up the overlaps of a world that has been restored, and its script where that was.
    fn resume(&mut self, snapshot: &engine::Snapshot) {
        let world = &self.world;
        let colliders = || world.bodies().flat_map(|body| world.colliders_of(body).into_iter().flatten());
        for collider in colliders() {
            let held = world.particles_in_trigger(collider).map_or(0, Iterator::count);
            count_overlaps(&mut self.overlaps, collider, held as i32);
        }
        for event in world.trigger_enters().chain(world.trigger_stays()) {
            [event.trigger, event.other]
                .into_iter()
                .for_each(|side| count_overlaps(&mut self.overlaps, side.collider, 1));
        }
        let Some(Progress { script, steps, course, stroll, pouring }) = Progress::of(snapshot) else {
            return snapshot.user_data().clone_into(&mut self.user_data);
        };
        self.steps = steps;
        self.driver.iter_mut().zip(course).for_each(|(driver, course)| driver.course = course);
        self.player.iter_mut().zip(stroll).for_each(|(player, stroll)| player.stroll = stroll);
        self.emitter.iter_mut().zip(pouring).for_each(|(emitter, pouring)| emitter.pouring = pouring);
        if script.stream().is_some() {
            self.particles.sort_by_key(|&particle| world.particle_data(particle).ok());
        }
    }

    /// The joint by which a user holds a body, if there is one.
    pub(super) fn hand_joint(&self) -> Option<JointId> {
        self.grab.as_ref()?.joint(&self.world)
    }

    /// At the end of each leg, reverses the platforms or the characters that the script moves.
    fn turn_back(&mut self) -> Result<(), Error> {
        let (Script::Play { leg_steps } | Script::Pace { leg_steps }) = self.script else { return Ok(()) };
        if self.steps == 0 || !self.steps.is_multiple_of(leg_steps) {
            return Ok(());
        }
        let (world, played) =
            (&mut self.world, self.player.as_ref().filter(|it| it.is_active()).map(Player::body));
        self.bodies.iter().filter(|&&body| Some(body) != played).try_for_each(|&body| {
            match world.body_kind(body)? {
                BodyKind::Kinematic => world.set_velocity(body, world.velocity(body)?.map(|part| -part)),
                BodyKind::Character => world.set_walk(body, world.walk(body)?.map(|part| -part)),
                _ => Ok(()),
            }
        })
    }

    /// A copy of the world as it would be if the user let go.
    fn released_world(&self, grab: &Grab) -> Result<World, Error> {
        let mut world = self.world.clone();
        grab.release(&mut world)?;
        Ok(world)
    }
}

/// The list grows if need be, as a world that has been restored may have gaps among its colliders.
#[inline]
fn count_overlaps(overlaps: &mut Vec<u32>, collider: ColliderId, change: i32) {
    if collider.index() >= overlaps.len() {
        overlaps.resize(collider.index() + 1, 0);
    }
    overlaps[collider.index()] = overlaps[collider.index()].wrapping_add_signed(change);
}

/// Returns a function for `map_err` that reports an engine error as a fault in the scene's `key`.
fn invalid_key(key: &str) -> impl FnOnce(Error) -> SceneError {
    move |cause| Unreadable::Malformed(format!("{key}: {cause}")).into()
}

impl Simulation for RunningScene {
    fn steer(&mut self) -> Result<(), Error> {
        if let (Script::Stir { orbit, .. }, Some((id, attractor))) = (self.script, &self.stirrer) {
            let position = orbit.at(self.steps as f32 * self.time_step);
            let attractor = engine::Attractor::fading(position, attractor.strength, attractor.radius);
            self.world.set_attractor(*id, &attractor)?;
        }
        if let Some(emitter) = self.emitter.as_mut().filter(|emitter| emitter.controls.is_on) {
            emitter.pour(&mut self.world, &mut self.particles, self.time_step)?;
        }
        if matches!(self.script, Script::Reflect { .. } | Script::Swirl { .. }) {
            self.positions.resize(self.bodies.len(), [0.0; N]);
            self.velocities.resize(self.bodies.len(), [0.0; N]);
            self.world.read_positions(&self.bodies, &mut self.positions)?;
            self.world.read_velocities(&self.bodies, &mut self.velocities)?;
            self.script.steer(&self.positions, &mut self.velocities, self.time_step);
            self.world.write_velocities(&self.bodies, &self.velocities)?;
        }
        if let Some(driver) = &mut self.driver {
            driver.steer(&mut self.world, self.time_step)?;
        }
        self.turn_back()?;
        if let Some(player) = &mut self.player {
            player.steer(&mut self.world, self.time_step)?;
        }
        self.grab.as_ref().map_or(Ok(()), |grab| grab.steer(&mut self.world, self.time_step))
    }

    fn step(&mut self) -> Result<(), Error> {
        self.world.step(self.time_step)?;
        let mut count_overlap = |event: TriggerEvent, change: i32| {
            for side in [event.trigger, event.other] {
                count_overlaps(&mut self.overlaps, side.collider, change);
            }
        };
        self.world.trigger_enters().for_each(|event| count_overlap(event, 1));
        self.world.trigger_exits().for_each(|event| count_overlap(event, -1));
        self.counts.trigger_enter += self.world.trigger_enters().len() as u64;
        self.counts.trigger_exit += self.world.trigger_exits().len() as u64;
        for collision in self.world.collision_enters() {
            self.counts.collision_enter += 1;
            for side in [collision.first, collision.second] {
                if let Some(last_collision) = self.last_collisions.get_mut(side.collider.index()) {
                    *last_collision = self.counts.collision_enter as u32;
                }
            }
        }
        self.world
            .particle_enters()
            .for_each(|event| count_overlaps(&mut self.overlaps, event.trigger.collider, 1));
        self.world
            .particle_exits()
            .for_each(|event| count_overlaps(&mut self.overlaps, event.trigger.collider, -1));
        self.counts.particle_enter += self.world.particle_enters().len() as u64;
        self.counts.particle_exit += self.world.particle_exits().len() as u64;
        self.counts.joint_break += self.world.broken_joints().len() as u64;
        self.steps = self.steps.wrapping_add(1);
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
        let is_poured = self.script.stream().is_some();
        let index = |event: ParticleEvent| {
            if is_poured { event.particle_data as usize } else { event.particle.index() }
        };
        self.world.particle_exits().for_each(|event| visit("particle_exit", event.trigger, index(event)));
        self.world.particle_enters().for_each(|event| visit("particle_enter", event.trigger, index(event)));
    }

    fn for_each_body(&self, visit: &mut dyn FnMut(&[f32], &[f32])) {
        for &body in &self.bodies {
            let read = |value: Result<[f32; N], Error>| value.expect("removed bodies leave the list");
            visit(&read(self.world.position(body)), &read(self.world.velocity(body)));
        }
    }

    fn for_each_particle(&self, visit: &mut dyn FnMut(&[f32], &[f32])) {
        for &particle in &self.particles {
            let read = |value: Result<[f32; N], Error>| value.expect("removed particles leave the list");
            visit(
                &read(self.world.particle_position(particle)),
                &read(self.world.particle_velocity(particle)),
            );
        }
    }

    fn to_json(&self) -> Result<String, SceneError> {
        let released = self.grab.as_ref().map(|grab| self.released_world(grab));
        let released = released.transpose().map_err(invalid_key("bodies"))?;
        let mut scene = engine::Scene::of(released.as_ref().unwrap_or(&self.world));
        scene.set_time_step(self.time_step).map_err(invalid_key("time_step"))?;
        scene.to_json()
    }

    fn to_snapshot(&self) -> Result<Vec<u8>, Error> {
        let released = self.grab.as_ref().map(|grab| self.released_world(grab)).transpose()?;
        let mut snapshot = engine::Snapshot::of(released.as_ref().unwrap_or(&self.world));
        snapshot.set_time_step(self.time_step)?;
        let progress = Progress {
            script: self.script,
            steps: self.steps,
            course: self.driver.as_ref().map(|driver| driver.course),
            stroll: self.player.as_ref().map(|player| player.stroll),
            pouring: self.emitter.as_ref().map(|emitter| emitter.pouring.clone()),
        };
        snapshot.set_user_data(&if self.script == Script::None {
            self.user_data.clone()
        } else {
            progress.to_bytes()
        });
        snapshot.to_bytes()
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

    fn broken_joints(&self) -> &[BrokenJoint] {
        self.world.broken_joints()
    }

    fn state_hash(&self) -> u64 {
        self.world.state_hash()
    }

    fn validate(&self) -> Result<(), InvalidState> {
        self.world.validate()
    }

    fn dimensions(&self) -> usize {
        N
    }

    fn body_count(&self) -> usize {
        self.bodies.len()
    }

    fn collider_count(&self) -> usize {
        self.world.collider_count()
    }

    fn joint_count(&self) -> usize {
        self.world.joint_count() - usize::from(self.hand_joint().is_some())
    }

    fn particle_count(&self) -> usize {
        self.particles.len()
    }

    fn time_step(&self) -> f32 {
        self.time_step
    }
}
