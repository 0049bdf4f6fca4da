//! A two-player game with rollback networking, run under the `ggrs` crate's sync test. In every frame, the
//! test rolls back several frames, simulates them again, and fails if any checksum differs.

use std::error::Error;

use ggrs::{Config, GameStateCell, GgrsRequest, PredictRepeatLast, SessionBuilder};
use throng::{
    BodyId,
    d2::{Body, Collider, Particle, Snapshot, World},
};

const PLAYERS: usize = 2;
const FRAMES: i32 = 300;
const ROLLBACK_FRAMES: usize = 7;

/// The bits of a player's input.
const LEFT: u8 = 1;
const RIGHT: u8 = 2;
const FIRE: u8 = 4;

/// The user data of a crate. A shot's user data is the number of the player who fired it.
const CRATE: u64 = u64::MAX;

struct Game {
    world: World,
    players: [BodyId; PLAYERS],
    scores: [u32; PLAYERS],
}

/// Everything that a rollback must restore: the world, and the game's own state.
#[derive(Clone, Default)]
struct SavedState {
    world: Snapshot,
    scores: [u32; PLAYERS],
}

impl Config for Game {
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    type State = SavedState;
    type Address = ();
}

impl Game {
    fn new() -> Result<Self, throng::Error> {
        let mut world = World::new();
        world.set_gravity([0.0, -10.0])?;
        let corners: [[f32; 2]; 5] = [[-20.0, 0.0], [20.0, 0.0], [20.0, 30.0], [-20.0, 30.0], [-20.0, 0.0]];
        let walls: Vec<Collider> =
            corners.windows(2).map(|ends| Collider::segment(ends[0], ends[1])).collect();
        world.spawn(&Body::fixed(), &walls)?;
        for index in 0..400_u16 {
            let [x, y] = [f32::from(index % 20) * 0.6 - 5.7, f32::from(index / 20) * 0.5 + 0.25];
            world.spawn(
                &Body::dynamic().position([x, y]).user_data(CRATE),
                &[Collider::cuboid([0.25, 0.25])],
            )?;
        }
        let mut player = |x: f32| world.spawn(&Body::dynamic().position([x, 1.0]), &[Collider::ball(1.0)]);
        Ok(Self { players: [player(-15.0)?, player(15.0)?], world, scores: [0; PLAYERS] })
    }

    fn advance(&mut self, inputs: impl Iterator<Item = u8>) -> Result<(), throng::Error> {
        for ((number, player), input) in (0..).zip(self.players).zip(inputs) {
            let direction = f32::from(input & RIGHT != 0) - f32::from(input & LEFT != 0);
            self.world.apply_force(player, [40.0 * direction, 0.0])?;
            if input & FIRE != 0 {
                let [x, y] = self.world.position(player)?;
                let shot = Body::kinematic().position([x, y]).velocity([-60.0 * x.signum(), 8.0]);
                self.world
                    .spawn(&shot.user_data(number), &[Collider::ball(0.1).trigger(true).swept(true)])?;
            }
        }
        self.world.step(1.0 / 60.0)?;

        // A shot is removed at its first hit, and turns a crate into particles. The hits of each shot come in
        // order of time, and later ones are skipped once either body is gone.
        let hits: Vec<_> =
            self.world.trigger_hits().filter(|hit| !self.players.contains(&hit.other.body)).collect();
        for hit in hits {
            if self.world.contains_body(hit.trigger.body) && self.world.contains_body(hit.other.body) {
                self.world.despawn(hit.trigger.body)?;
                if hit.other.body_data == CRATE {
                    self.world.despawn(hit.other.body)?;
                    self.world.spawn_particles(&vec![Particle::new(0.08).position(hit.point); 6])?;
                    self.scores[hit.trigger.body_data as usize] += 1;
                }
            }
        }
        Ok(())
    }

    fn save(&self, cell: &GameStateCell<SavedState>, frame: i32) {
        // Reuse the cell's old snapshot. Saving over it is faster, because its memory is already allocated
        // and most of its contents are still valid.
        let mut saved = match cell.data() {
            Some(mut old) => std::mem::take(old.as_mut_dangerous()),
            None => SavedState::default(),
        };
        self.world.save(&mut saved.world);
        saved.scores = self.scores;
        let checksum = self
            .scores
            .iter()
            .fold(u128::from(self.world.state_hash()), |sum, &score| sum << 32 | u128::from(score));
        cell.save(frame, Some(saved), Some(checksum));
    }

    fn load(&mut self, saved: &SavedState) -> Result<(), throng::Error> {
        self.scores = saved.scores;
        self.world.restore(&saved.world)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let builder =
        SessionBuilder::<Game>::new().with_num_players(PLAYERS)?.with_check_distance(ROLLBACK_FRAMES);
    let mut session = builder.start_synctest_session()?;
    let mut game = Game::new()?;
    let mut rollbacks: u32 = 0;
    for frame in 0..FRAMES {
        for (player, period) in [50, 70].into_iter().enumerate() {
            let fire = if frame % (period / 10) == 0 { FIRE } else { 0 };
            session.add_local_input(player, fire | if frame / period % 2 == 0 { LEFT } else { RIGHT })?;
        }
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => game.save(&cell, frame),
                GgrsRequest::LoadGameState { cell, .. } => {
                    game.load(&*cell.data().ok_or("the frame was never saved")?)?;
                    rollbacks += 1;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    game.advance(inputs.into_iter().map(|input| input.0))?
                }
            }
        }
    }
    println!(
        "{FRAMES} frames and {rollbacks} rollbacks, all in sync; the players broke {:?} crates",
        game.scores
    );
    Ok(())
}
