//! Jenga at its true size. A ray cast picks a block, the block is pulled out, and a shape cast finds where to
//! lay it on top. The tower must survive the loss of middle blocks, and fall when a level has only one side
//! block left.

use std::f32::consts::FRAC_1_SQRT_2;

use throng::{
    BodyId, Error,
    d3::{Body, Collider, Hit, QueryFilter, Shape, World},
};

const DT: f32 = 1.0 / 60.0;
const LEVELS: usize = 18;
/// Half a block's length, height and width, in metres.
const HALF_EXTENTS: [f32; 3] = [0.0375, 0.0075, 0.0125];
/// The distance between the centres of neighbouring blocks, in metres. It leaves a gap of 0.5 mm.
const SPACING: f32 = 0.0255;
const PULL_SPEED: f32 = 0.1; // m/s
/// How many steps to wait for the tower to settle or fall.
const MAX_STEPS: usize = 1200;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Settled,
    Fallen,
    StillMoving,
}

/// The pose of a block in slot -1, 0 or 1. Even levels lie along x, and odd ones along z.
fn pose(level: usize, slot: f32) -> ([f32; 3], [f32; 4]) {
    let y = (2 * level + 1) as f32 * HALF_EXTENTS[1];
    match level % 2 {
        0 => ([0.0, y, slot * SPACING], [0.0, 0.0, 0.0, 1.0]),
        _ => ([slot * SPACING, y, 0.0], [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2]),
    }
}

struct Game {
    world: World,
    table: BodyId,
    /// Each block's user data is its level.
    blocks: Vec<BodyId>,
}

impl Game {
    fn new() -> Result<Self, Error> {
        let mut world = World::new();
        world.set_gravity([0.0, -9.81, 0.0])?;

        let top = Collider::cuboid([1.0, 0.05, 1.0]).offset([0.0, -0.05, 0.0]);
        let table = world.spawn(&Body::fixed(), &[top])?;
        let wood = [Collider::cuboid(HALF_EXTENTS).density(600.0).friction(0.3)];
        let mut blocks: Vec<BodyId> = Vec::new();
        for level in 0..LEVELS {
            for slot in [-1.0, 0.0, 1.0] {
                let (position, rotation) = pose(level, slot);
                let block = Body::dynamic().position(position).rotation(rotation).user_data(level as u64);
                blocks.push(world.spawn(&block, &wood)?);
            }
        }
        Ok(Self { world, table, blocks })
    }

    /// Steps until every block sleeps, or until a block from above the first level hits the table.
    fn wait(&mut self, after: &str) -> Result<Outcome, Error> {
        let mut outcome = Outcome::StillMoving;
        let mut steps = 0;
        while outcome == Outcome::StillMoving && steps < MAX_STEPS {
            self.world.step(DT)?;
            steps += 1;
            let touching = self.world.collision_enters().chain(self.world.collision_stays());
            if touching
                .filter_map(|touch| touch.seen_from(self.table))
                .any(|touch| touch.second.body_data > 0)
            {
                outcome = Outcome::Fallen;
            } else if self.world.sleeping_body_count() == self.blocks.len() {
                outcome = Outcome::Settled;
            }
        }
        let top = self.world.position(self.blocks[3 * LEVELS - 1])?[1];
        println!("{after}: {outcome:?} in {:.2} s, level {LEVELS} at {:.1} mm", steps as f32 * DT, top * 1e3);
        Ok(outcome)
    }

    /// Casts a ray at the end of a block from half a metre away, as picking with a mouse would.
    fn pick(&self, level: usize, slot: f32) -> Result<Hit, Error> {
        let mut eye = pose(level, slot).0;
        let mut direction: [f32; 3] = [0.0; 3];
        let axis = 2 * (level % 2);
        (eye[axis], direction[axis]) = (0.5, -1.0);
        let hit = self.world.cast_ray(eye, direction, 1.0, QueryFilter::new())?.expect("a block is there");
        assert_eq!(hit.target.body_data, level as u64, "the tower has sunk");
        Ok(hit)
    }

    /// Pulls a block out along the normal of the picked face, and disables it until it is placed.
    fn pull(&mut self, hit: Hit) -> Result<BodyId, Error> {
        let block = hit.target.body;
        // The block stays dynamic, so that the tower can push back. A kinematic block would force its
        // neighbours aside.
        for _ in 0..(2.4 * HALF_EXTENTS[0] / PULL_SPEED / DT) as usize {
            self.world.set_velocity(block, hit.normal.map(|n| n * PULL_SPEED))?;
            self.world.set_angular_velocity(block, [0.0; 3])?;
            self.world.step(DT)?;
        }
        self.world.set_body_enabled(block, false)?;
        Ok(block)
    }

    /// Casts the block's shape down onto the tower, moves the block to where it would touch, and enables it.
    fn place(&mut self, block: BodyId, level: usize, slot: f32) -> Result<(), Error> {
        let ([x, y, z], rotation) = pose(level + 4, slot);
        let shape = Shape::Cuboid { half_extents: HALF_EXTENTS };
        let below =
            self.world.cast_shape(&shape, [x, y, z], rotation, [0.0, -1.0, 0.0], y, QueryFilter::new())?;
        self.world.set_position(block, [x, y - below.expect("the tower is below").distance, z])?;
        self.world.set_rotation(block, rotation)?;
        self.world.set_velocity(block, [0.0; 3])?;
        self.world.set_angular_velocity(block, [0.0; 3])?;
        self.world.set_body_data(block, level as u64)?;
        self.world.set_body_enabled(block, true)
    }
}

fn main() -> Result<(), Error> {
    let mut game = Game::new()?;
    assert_eq!(game.wait("built")?, Outcome::Settled);

    for (level, slot) in [(12, -1.0), (7, 0.0), (4, 1.0)] {
        let block = game.pull(game.pick(level, 0.0)?)?;
        game.place(block, LEVELS, slot)?;
        assert_eq!(game.wait(&format!("middle of level {} moved to the top", level + 1))?, Outcome::Settled);
    }

    game.pull(game.pick(4, 1.0)?)?;
    assert_eq!(game.wait("side of level 5 pulled")?, Outcome::Fallen);
    Ok(())
}
