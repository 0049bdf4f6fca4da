//! A random walk over a world. `d2` and `d3` each compile this folder.
//!
//! A twin world, with a different index, SIMD level, thread count and floating-point mode, receives only the
//! calls that succeed, and must give the same answers. This proves that a refused call changes nothing, and
//! that none of those settings affects the results.

mod builders;
mod calls;
mod handles;
mod joints;
mod observation;
mod queries;
mod tracker;

use std::fmt::{self, Debug};

use throng::{DEFAULT_PAIR_LIMIT, Error};
use throng_exec::FloatMode;

use self::{handles::Handles, observation::Observation, tracker::EventTracker};
use super::{
    AngularVelocity, N, Rotation, angular_velocity,
    engine::{self, Scene, Snapshot, World},
    locks, rotation, rotation_parts, set_locks, set_swing, special_collider, special_shape,
    with_axle_or_swing, with_locks,
};
use crate::{boxes::AllPairs, progress, random::Random};

/// Running the twin in this mode exposes any call that computes in its caller's floating-point mode.
const TWIN_MODE: FloatMode = FloatMode::FLUSH_AND_TRUNCATE;

struct Walk {
    random: Random,
    world: World,
    twin: World,
    handles: Handles,
    tracker: EventTracker,
    /// What the world's getters returned after the last call.
    observation: Observation,
    saves: [Save; 2],
}

struct Save {
    snapshot: Snapshot,
    handles: Handles,
    tracker: EventTracker,
    observation: Observation,
}

pub fn walk(random: Random, calls: usize) {
    let mut walk = Walk::new(random);
    let has_joints = !walk.random.one_in(4);
    for _ in 0..calls {
        match walk.random.below(118) {
            0..25 => walk.step(),
            25..37 => walk.add_or_remove(),
            37..55 => walk.change_body(),
            55..67 => walk.change_collider(),
            67..74 => walk.change_particle(),
            74..79 => walk.change_many(),
            79..83 => walk.change_setting(),
            83..97 => walk.query(),
            97 => walk.change_performance_setting(),
            98 => walk.save_or_restore(),
            99 => walk.round_trip_through_json(),
            100..106 => walk.change_character(),
            106 | 107 => walk.copy_to_twin(),
            // Linkages soon tie up most bodies, so some walks have none.
            _ if has_joints => walk.change_joint(),
            _ => {}
        }
    }
    walk.remove_all();
}

impl Walk {
    fn new(random: Random) -> Self {
        let world = World::new();
        let handles = Handles::new();
        let save = || {
            let mut snapshot = Snapshot::new();
            world.save(&mut snapshot);
            Save {
                snapshot,
                handles: handles.clone(),
                tracker: EventTracker::default(),
                observation: Observation::of(&world),
            }
        };
        let saves = [save(), save()];
        let observation = Observation::of(&world);
        let mut twin = World::new();
        twin.restore(&saves[0].snapshot).unwrap();
        Self { random, world, twin, handles, tracker: EventTracker::default(), observation, saves }
    }

    /// Makes one call. If it succeeds, the twin must give the same result. If it fails, the world must be
    /// unchanged.
    fn apply<T: Debug + PartialEq>(
        &mut self,
        name: fmt::Arguments<'_>,
        call: impl Fn(&mut World) -> Result<T, Error>,
    ) -> Option<T> {
        progress::record_call(name);
        let outcome = call(&mut self.world);
        let before = self.read();
        match &outcome {
            Ok(_) => assert_eq!(outcome, TWIN_MODE.run(|| call(&mut self.twin))),
            Err(error) => self.observation.assert_same(&before, &error.to_string()),
        }
        outcome.ok()
    }

    /// Observes the world again, and returns the previous observation.
    fn read(&mut self) -> Observation {
        std::mem::replace(&mut self.observation, Observation::of(&self.world))
    }

    fn step(&mut self) {
        let dt: f32 = if self.random.one_in(4) { self.random.number(0.0..0.2) } else { 1.0 / 60.0 };
        if !(0.0..=f32::MAX).contains(&dt) {
            return assert_eq!(self.apply(format_args!("step({dt:?})"), |world| world.step(dt)), None);
        }
        progress::record_call(format_args!("step({dt:?})"));
        let joint_count = self.world.joint_count();
        match [self.world.step(dt), TWIN_MODE.run(|| self.twin.step(dt))] {
            [Ok(()), Ok(())] => {}
            [Err(own @ Error::TooManyPairs { .. }), Err(other)] => assert_eq!(own, other),
            other => panic!("{other:?}"),
        }
        if self.world.state_hash() != self.twin.state_hash() {
            panic!(
                "the twin differs: {:#?}",
                Snapshot::of(&self.world).compare(&Snapshot::of(&self.twin), 3)
            );
        }
        self.read();
        self.tracker.check_step(&self.world);
        assert_eq!(self.world.joint_count() + self.world.broken_joints().len(), joint_count);
        self.observation.assert_same(&TWIN_MODE.run(|| Observation::of(&self.twin)), "the twin");
        // Staying at such a high number of sub-steps would take most of the walk's time.
        if self.world.substeps().max(self.world.particle_substeps()) > 100 {
            self.apply(format_args!("few sub-steps"), |world| {
                world.set_substeps(4).and(world.set_particle_substeps(15))
            });
        }
    }

    fn change_performance_setting(&mut self) {
        let random = &mut self.random;
        let world = if random.flag() { &mut self.world } else { &mut self.twin };
        match random.below(7) {
            0 => drop(world.set_tuning(random.tuning())),
            1 => world.set_simd(random.simd()),
            2 => world.set_threads(random.threads()),
            3 => world.set_index(|| AllPairs),
            4 => world.shrink_to_fit(),
            _ => world.set_method(random.method()),
        }
        progress::record_call(format_args!(
            "{:?}",
            (world.method(), world.tuning(), world.simd(), world.threads().count())
        ));
        self.read().assert_same(&self.observation, "a performance setting");
    }

    fn save_or_restore(&mut self) {
        let index = self.random.below(2);
        let is_save = !self.random.one_in(3);
        progress::record_call(format_args!("{} {index}", if is_save { "save" } else { "restore" }));
        let save = &mut self.saves[index];
        if is_save {
            self.world.save(&mut save.snapshot);
            (save.handles, save.tracker) = (self.handles.clone(), self.tracker.clone());
            save.observation = self.observation.clone();
        } else {
            self.world.restore(&save.snapshot).unwrap();
            self.twin.restore(&save.snapshot.clone()).unwrap();
            (self.handles, self.tracker) = (save.handles.clone(), save.tracker.clone());
            self.observation = Observation::of(&self.world);
            self.observation.assert_same(&save.observation, "the restored world");
        }
    }

    /// Replaces the twin by a clone, or by a world from bytes. Later steps show whether that is a true copy.
    fn copy_to_twin(&mut self) {
        let way = self.random.below(4);
        progress::record_call(format_args!("copy {way}"));
        let Self { world, twin, saves, .. } = self;
        TWIN_MODE.run(|| {
            let copy = match way {
                0 => return *twin = world.clone(),
                1 => Snapshot::from_bytes(&world.to_bytes()),
                _ => {
                    let base = &saves[way - 2].snapshot;
                    let far_base = Snapshot::from_bytes(&base.to_bytes().unwrap()).unwrap();
                    Snapshot::from_difference(&Snapshot::of(world).to_difference(base).unwrap(), &far_base)
                }
            };
            let copy = copy.unwrap();
            assert_eq!(
                (copy.state_hash(), copy.compare(&Snapshot::of(world), 3)),
                (world.state_hash(), Vec::new())
            );
            twin.restore(&copy).unwrap();
        });
        self.observation.assert_same(&TWIN_MODE.run(|| Observation::of(&self.twin)), "the copy");
    }

    fn round_trip_through_json(&mut self) {
        progress::record_call(format_args!("through a file"));
        let load = |text: &str| Scene::from_json(text)?.to_world();
        let text = Scene::of(&self.world).to_json().unwrap();
        let loaded = load(&text).unwrap_or_else(|error| panic!("{error}, in {text}"));
        TWIN_MODE.run(|| {
            assert_eq!(Scene::of(&self.world).to_json().unwrap(), text);
            assert_eq!(load(&text).unwrap().state_hash(), loaded.state_hash());
        });
        self.observation.assert_same_settings(&Observation::of(&loaded));
        let performance_settings =
            |world: &World| (world.method().unwrap_or_default(), world.tuning(), world.simd());
        assert_eq!(performance_settings(&loaded), performance_settings(&self.world));
        assert_eq!(loaded.pair_limit(), self.world.pair_limit().min(DEFAULT_PAIR_LIMIT));
    }

    /// Removes every body, after which every enter event must have had its exit.
    fn remove_all(mut self) {
        progress::record_call(format_args!("emptying"));
        let world = &mut self.world;
        world.despawn_many(&world.bodies().collect::<Vec<_>>()).unwrap();
        world.step(0.0).unwrap();
        world.validate().unwrap();
        assert_eq!(world.joint_count(), 0);
        self.tracker.check_step(world);
        assert_eq!(self.tracker, EventTracker::default());
    }
}
