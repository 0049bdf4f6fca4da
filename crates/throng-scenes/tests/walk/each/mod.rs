//! A walk over a world. `d2` and `d3` each compile this folder.
//!
//! A twin with another index, SIMD path, thread count and floating-point mode gets only the calls that succeed,
//! and must give the same answers. So a call that is refused can leave no trace, and no setting can change a bit.

mod calls;
mod handles;
mod ledger;
mod makers;
mod queries;
mod reading;

use std::fmt::{self, Debug};

use throng::{DEFAULT_PAIR_LIMIT, Error, SceneError};
use throng_exec::FloatMode;

use self::{handles::Handles, ledger::Ledger, reading::Reading};
use super::{
    N, Rotation, Spin,
    engine::{self, Scene, Snapshot, World},
    locks, own_collider, own_shape, rotation, rotation_parts, set_locks, spin, with_locks,
};
use crate::{boxes::Everything, dice::Dice, trail};

/// It shows any call that computes in its caller's mode.
const TWIN_MODE: FloatMode = FloatMode::FLUSH_AND_TRUNCATE;

struct Walk {
    dice: Dice,
    world: World,
    twin: World,
    handles: Handles,
    ledger: Ledger,
    /// The world after the last call.
    reading: Reading,
    saves: [Save; 2],
}

struct Save {
    snapshot: Snapshot,
    handles: Handles,
    ledger: Ledger,
    reading: Reading,
}

pub fn walk(dice: Dice, calls: usize) {
    let mut walk = Walk::new(dice);
    for _ in 0..calls {
        match walk.dice.below(100) {
            0..25 => walk.step(),
            25..37 => walk.add_or_remove(),
            37..55 => walk.change_body(),
            55..67 => walk.change_collider(),
            67..74 => walk.change_particle(),
            74..79 => walk.change_many(),
            79..83 => walk.change_setting(),
            83..97 => walk.query(),
            97 => walk.change_machine(),
            98 => walk.save_or_restore(),
            _ => walk.through_a_file(),
        }
    }
    walk.empty();
}

impl Walk {
    fn new(dice: Dice) -> Self {
        let (world, handles): (World, Handles) = (World::new(), Handles::new());
        let save = || -> Save {
            let mut snapshot = Snapshot::new();
            world.save(&mut snapshot);
            Save {
                snapshot,
                handles: handles.clone(),
                ledger: Ledger::default(),
                reading: Reading::of(&world),
            }
        };
        let (saves, reading, mut twin): ([Save; 2], Reading, World) =
            ([save(), save()], Reading::of(&world), World::new());
        twin.restore(&saves[0].snapshot).unwrap();
        Self { dice, world, twin, handles, ledger: Ledger::default(), reading, saves }
    }

    /// Makes one call, and checks all that should hold after it.
    fn apply<T: Debug + PartialEq>(
        &mut self,
        name: fmt::Arguments<'_>,
        call: impl Fn(&mut World) -> Result<T, Error>,
    ) -> Option<T> {
        trail::note(name);
        let outcome: Result<T, Error> = call(&mut self.world);
        let before: Reading = self.read();
        match &outcome {
            Ok(_) => assert_eq!(outcome, TWIN_MODE.run(|| call(&mut self.twin))),
            Err(error) => self.reading.assert_same(&before, &error.to_string()),
        }
        outcome.ok()
    }

    /// Reads the world anew, and returns the last reading.
    fn read(&mut self) -> Reading {
        std::mem::replace(&mut self.reading, Reading::of(&self.world))
    }

    fn step(&mut self) {
        let dt: f32 = if self.dice.one_in(4) { self.dice.number(0.0..0.2) } else { 1.0 / 60.0 };
        if !(0.0..=f32::MAX).contains(&dt) {
            return assert_eq!(self.apply(format_args!("step({dt:?})"), |world| world.step(dt)), None);
        }
        trail::note(format_args!("step({dt:?})"));
        match [self.world.step(dt), TWIN_MODE.run(|| self.twin.step(dt))] {
            [Ok(()), Ok(())] => {}
            [Err(own @ Error::TooManyPairs { .. }), Err(other)] => assert_eq!(own, other),
            other => panic!("{other:?}"),
        }
        self.read();
        self.ledger.enter_step(&self.world);
        self.reading.assert_same(&TWIN_MODE.run(|| Reading::of(&self.twin)), "the twin");
        // Staying at the most sub-steps would take most of the walk's time.
        if self.world.substeps().max(self.world.particle_substeps()) > 100 {
            self.apply(format_args!("few sub-steps"), |world| {
                world.set_substeps(4).and(world.set_particle_substeps(15))
            });
        }
    }

    fn change_machine(&mut self) {
        let dice: &mut Dice = &mut self.dice;
        let world: &mut World = if dice.flag() { &mut self.world } else { &mut self.twin };
        match dice.below(7) {
            0 => drop(world.set_tuning(dice.tuning())),
            1 => world.set_simd(dice.simd()),
            2 => world.set_threads(dice.threads()),
            3 => world.set_index(|| Everything),
            4 => world.shrink_to_fit(),
            _ => world.set_method(dice.method()),
        }
        trail::note(format_args!(
            "{:?}",
            (world.method(), world.tuning(), world.simd(), world.threads().count())
        ));
        self.read().assert_same(&self.reading, "a change of speed");
    }

    fn save_or_restore(&mut self) {
        let (place, is_save): (usize, bool) = (self.dice.below(2), !self.dice.one_in(3));
        trail::note(format_args!("{} {place}", if is_save { "save" } else { "restore" }));
        let save: &mut Save = &mut self.saves[place];
        if is_save {
            self.world.save(&mut save.snapshot);
            (save.handles, save.ledger) = (self.handles.clone(), self.ledger.clone());
            save.reading = self.reading.clone();
        } else {
            self.world.restore(&save.snapshot).unwrap();
            self.twin.restore(&save.snapshot.clone()).unwrap();
            (self.handles, self.ledger) = (save.handles.clone(), save.ledger.clone());
            self.reading = Reading::of(&self.world);
            self.reading.assert_same(&save.reading, "the restored world");
        }
    }

    fn through_a_file(&mut self) {
        trail::note(format_args!("through a file"));
        let load = |text: &str| -> Result<World, SceneError> { Scene::from_json(text)?.to_world() };
        let text: String = Scene::of(&self.world).to_json().unwrap();
        let loaded: World = load(&text).unwrap_or_else(|error| panic!("{error}, in {text}"));
        TWIN_MODE.run(|| {
            assert_eq!(Scene::of(&self.world).to_json().unwrap(), text);
            assert_eq!(load(&text).unwrap().state_hash(), loaded.state_hash());
        });
        self.reading.assert_same_settings(&Reading::of(&loaded));
        let machine = |world: &World| (world.method().unwrap_or_default(), world.tuning(), world.simd());
        assert_eq!(machine(&loaded), machine(&self.world));
        assert_eq!(loaded.pair_limit(), self.world.pair_limit().min(DEFAULT_PAIR_LIMIT));
    }

    /// Every enter has had its exit once all is gone.
    fn empty(mut self) {
        trail::note(format_args!("emptying"));
        let world: &mut World = &mut self.world;
        world.despawn_many(&world.bodies().collect::<Vec<_>>()).unwrap();
        world.step(0.0).unwrap();
        world.validate().unwrap();
        self.ledger.enter_step(world);
        assert_eq!(self.ledger, Ledger::default());
    }
}
