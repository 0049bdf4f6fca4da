//! A platformer in pixels, with y pointing down. A script stands in for the keys: the player runs over a
//! step, jumps through a ledge for a coin, drops back, rides a platform over a pit and pushes a crate.

use throng::{
    BodyId, Error,
    d2::{Body, Collider, Tiles, World},
};

const DT: f32 = 1.0 / 60.0;

/// The side of a tile, which is about a metre, in pixels.
const TILE: f32 = 16.0;

const GRAVITY: f32 = 900.0;
const RUN_SPEED: f32 = 90.0;
const JUMP_HEIGHT: f32 = 3.5 * TILE;

/// `#` is a tile, `-` a ledge, `o` a coin, `=` a moving platform, `x` a crate and `@` the player.
const LEVEL: &str = "\
.........o................#
..........................#
........---...............#
..........................#
.@....................x...#
#############=......#######";

/// What the keys ask for in one step.
#[derive(Default)]
struct Input {
    run: f32,
    jumps: bool,
    drops: bool,
}

struct Game {
    world: World,
    player: BodyId,
    /// The moving platform, and its leftmost position.
    platform: (BodyId, [f32; 2]),
    coins: u32,
    time: f32,
}

impl Game {
    fn new() -> Result<Self, Error> {
        let mut world = World::new();
        world.set_gravity([0.0, GRAVITY])?;
        world.set_length_unit(TILE)?;
        let cells = |wanted: char| {
            let rows = (0..).zip(LEVEL.lines());
            rows.flat_map(move |(row, line)| {
                (0..).zip(line.chars()).filter(move |cell| cell.1 == wanted).map(move |cell| [cell.0, row])
            })
        };
        let middles =
            |wanted: char| cells(wanted).map(|cell: [i32; 2]| cell.map(|index| (index as f32 + 0.5) * TILE));

        let ground = Collider::tiles(Tiles::new([TILE; 2], cells('#'))?);
        let ledges = Collider::tiles(Tiles::new([TILE; 2], cells('-'))?).one_way([0.0, -1.0]);
        // A step of a quarter of a tile is low enough to walk up.
        let step = Collider::cuboid([TILE, TILE / 8.0]).offset([5.0 * TILE, 4.875 * TILE]);
        world.spawn(&Body::fixed(), &[ground, ledges, step])?;
        for place in middles('o') {
            world.spawn(&Body::fixed().position(place), &[Collider::ball(4.0).trigger(true)])?;
        }
        for place in middles('x') {
            world.spawn(&Body::dynamic().position(place).mass(30.0), &[Collider::cuboid([8.0, 8.0])])?;
        }
        let [x, y] = middles('=').next().expect("the level has a platform");
        let dock = [x + TILE / 2.0, y];
        let platform =
            world.spawn(&Body::kinematic().position(dock), &[Collider::cuboid([TILE, TILE / 2.0])])?;
        let start = middles('@').next().expect("the level has a player");
        let player =
            world.spawn(&Body::character().position(start).mass(70.0), &[Collider::cuboid([6.0, 8.0])])?;
        Ok(Self { world, player, platform: (platform, dock), coins: 0, time: 0.0 })
    }

    fn step(&mut self, input: Input) -> Result<(), Error> {
        let Self { world, player, platform: (platform, [x, y]), coins, time } = self;
        world.set_walk(*player, [input.run * RUN_SPEED, 0.0])?;
        if input.jumps && world.ground(*player)?.is_some() {
            world.jump(*player, (2.0 * GRAVITY * JUMP_HEIGHT).sqrt())?;
        }
        if input.drops {
            world.drop_through(*player)?;
        }
        // The platform waits at each side for a second, and takes two to cross.
        *time += DT;
        let across = ((3.0 - (*time % 6.0 - 3.0).abs()) / 2.0 - 0.25).clamp(0.0, 1.0);
        world.set_target_pose(*platform, [*x + 5.0 * TILE * across, *y], 0.0)?;

        world.step(DT)?;
        let taken: Vec<BodyId> = world
            .trigger_enters()
            .filter_map(|event| event.seen_from(*player))
            .map(|[_, coin]| coin.body)
            .collect();
        *coins += taken.len() as u32;
        world.despawn_many(&taken)
    }

    /// Holds the keys until something is so, and prints where the player then is.
    fn hold(
        &mut self,
        what: &str,
        input: impl Fn() -> Input,
        is_done: impl Fn(&Self) -> bool,
    ) -> Result<(), Error> {
        let start = self.time;
        while !is_done(self) {
            assert!(self.time < start + 10.0, "the player could not {what}");
            self.step(input())?;
        }
        let [x, y] = self.world.position(self.player)?.map(|part| part / TILE);
        println!("{:5.2} s  {what:<24} at tile ({x:4.1}, {y:3.1}), with {} coin(s)", self.time, self.coins);
        Ok(())
    }

    fn column_of(&self, body: BodyId) -> f32 {
        self.world.position(body).map_or(0.0, |[x, _]| x / TILE)
    }

    /// Whether the player stands on the top of a row of tiles.
    fn stands_on_row(&self, row: f32) -> bool {
        self.world
            .ground(self.player)
            .ok()
            .flatten()
            .is_some_and(|ground| (ground.point[1] - row * TILE).abs() < 1.0)
    }
}

fn main() -> Result<(), Error> {
    let mut game = Game::new()?;
    let (player, platform) = (game.player, game.platform.0);
    let run = || Input { run: 1.0, ..Input::default() };
    let jump = || Input { jumps: true, ..Input::default() };
    game.hold("run over the step", run, |game| game.column_of(player) > 9.4)?;
    game.hold("jump through the ledge", jump, |game| game.stands_on_row(2.0))?;
    game.hold("jump for the coin", jump, |game| game.coins == 1)?;
    game.hold(
        "drop to the ground",
        || Input { drops: true, ..Input::default() },
        |game| game.stands_on_row(5.0),
    )?;
    game.hold("run to the pit", run, |game| game.column_of(player) > 12.4)?;
    game.hold("wait for the platform", Input::default, |game| game.column_of(platform) < 14.01)?;
    game.hold("board it", run, |game| game.column_of(player) > game.column_of(platform))?;
    game.hold("ride it", Input::default, |game| game.column_of(platform) > 18.99)?;
    game.hold("push the crate home", run, |game| game.column_of(player) > 24.6)
}
