//! A small game in pixels: a cannon knocks crates off a ledge, and a sentry shoots at what falls.
//!
//! It shows a fixed-step loop, collision events, a bullet body, a swept trigger, queries, sleep and debug
//! drawing.

use throng::{
    BodyId, Error,
    d2::{Body, Collider, Figure, Hit, QueryFilter, Subject, World},
};

const PIXELS_PER_METRE: f32 = 32.0;
/// The time step, in seconds.
const STEP: f32 = 1.0 / 60.0;

// The collision layers, one bit each.
const LEVEL: u32 = 1 << 0;
const CRATES: u32 = 1 << 1;
const SHOTS: u32 = 1 << 2;

const CANNON: [f32; 2] = [16.0, 130.0];
const SENTRY: [f32; 2] = [620.0, 16.0];

struct Game {
    world: World,
    steps: u32,
    nearby: Vec<Hit>,
    hard_knocks: usize,
    shot_down: usize,
}

impl Game {
    fn new() -> Result<Self, Error> {
        let mut world = World::new();
        // The engine's tolerances are in metres. The length unit scales them to pixels.
        world.set_length_unit(PIXELS_PER_METRE)?;
        world.set_gravity([0.0, -10.0 * PIXELS_PER_METRE])?;
        let ground = Collider::segment([0.0, 0.0], [640.0, 0.0]).layers(LEVEL);
        let ledge = Collider::cuboid([96.0, 8.0]).offset([336.0, 88.0]).layers(LEVEL);
        world.spawn(&Body::fixed(), &[ground, ledge])?;
        for (row, column) in (0..4_u8).flat_map(|row| (0..4 - row).map(move |column| (row, column))) {
            let position = [280.0 + 20.0 * f32::from(2 * column + row), 112.0 + 32.0 * f32::from(row)];
            world.spawn(
                &Body::dynamic().position(position).mass(5.0),
                &[Collider::cuboid([16.0; 2]).layers(CRATES)],
            )?;
        }
        Ok(Self { world, steps: 0, nearby: Vec::new(), hard_knocks: 0, shot_down: 0 })
    }

    fn update(&mut self) -> Result<(), Error> {
        self.steps += 1;
        if self.steps % 120 == 60 {
            // `bullet` makes the ball strike in the step in which it arrives, however fast it flies.
            let ball = Body::dynamic().position(CANNON).velocity([900.0, 60.0]).mass(4.0).bullet(true);
            self.world.spawn(&ball, &[Collider::ball(6.0).restitution(0.3).layers(SHOTS)])?;
        }
        if self.steps.is_multiple_of(20) {
            self.aim_sentry()?;
        }
        self.world.step(STEP)?;

        let is_hard = |speed: f32| speed > 5.0 * PIXELS_PER_METRE;
        self.hard_knocks +=
            self.world.collision_enters().filter(|collision| is_hard(collision.approach_speed)).count();
        // A sentry's shot removes both itself and the crate. Bodies that leave the level are removed too.
        let mut to_remove: Vec<BodyId> =
            self.world.trigger_hits().flat_map(|hit| [hit.trigger.body, hit.other.body]).collect();
        self.shot_down += to_remove.len() / 2;
        let has_left =
            |&body: &BodyId| self.world.position(body).is_ok_and(|[x, y]| x.abs() > 700.0 || y.abs() > 700.0);
        to_remove.extend(self.world.bodies().filter(has_left));
        self.world.despawn_many(&to_remove)
    }

    /// Fires at the nearest crate, if it is in range and no part of the level is in the way.
    fn aim_sentry(&mut self) -> Result<(), Error> {
        self.world.nearest(SENTRY, 1, 180.0, QueryFilter::new().mask(CRATES), &mut self.nearby)?;
        let Some(&Hit { distance, normal: [x, y], .. }) = self.nearby.first() else { return Ok(()) };
        // The normal points from the crate to the sentry, so its opposite is the line of fire.
        if self.world.cast_ray(SENTRY, [-x, -y], distance, QueryFilter::new().mask(LEVEL))?.is_none() {
            // The shot moves 150 pixels a step. A swept trigger reports everything along that path.
            let shot = Collider::ball(1.0).trigger(true).swept(true).layers(SHOTS).mask(CRATES);
            self.world
                .spawn(&Body::kinematic().position(SENTRY).velocity([-9000.0 * x, -9000.0 * y]), &[shot])?;
        }
        Ok(())
    }

    /// Prints the world as text. A character covers 8 by 16 pixels, and sleeping crates are drawn with `z`.
    fn draw(&self) {
        let mut screen: [[char; 80]; 16] = [[' '; 80]; 16];
        self.world.draw_colliders(|stroke| {
            let (from, to, symbol) = match stroke.figure {
                Figure::Circle { center, .. } => (center, center, 'o'),
                Figure::Line { from, to } => {
                    (from, to, if stroke.subject == Subject::Sleeping { 'z' } else { '#' })
                }
            };
            for fraction in (0..=100_u8).map(|step| f32::from(step) / 100.0) {
                let [x, y] = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * fraction);
                if let Some(cell) = screen
                    .get_mut((y / 16.0).round() as usize)
                    .and_then(|row| row.get_mut((x / 8.0).round() as usize))
                {
                    *cell = symbol;
                }
            }
        });
        screen.iter().rev().for_each(|row| println!("{}", String::from_iter(row).trim_end()));
        let seconds = self.steps as f32 * STEP;
        let Self { hard_knocks, shot_down, .. } = self;
        println!("{seconds:.1} s: {hard_knocks} hard knocks, {shot_down} crates shot down");
    }
}

fn main() -> Result<(), Error> {
    let mut game = Game::new()?;
    let mut accumulator: f32 = 0.0;
    for frame in 1..=400 {
        // A real game would measure the frame's time. Here each frame takes 22 ms, and the world takes as
        // many fixed steps as fit.
        accumulator += 0.022;
        while accumulator >= STEP {
            game.update()?;
            accumulator -= STEP;
        }
        if [42, 75, 400].contains(&frame) {
            game.draw();
        }
    }
    Ok(())
}
