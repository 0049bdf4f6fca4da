//! What the race's two programs share. Each contender is a *worker*: a process with one headless app.
//!
//! The first line of a worker's input is its [`Scene`], as JSON. Each later line is a number of frames to
//! run, which it answers with a [`Reply`].

use std::{
    io,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use bevy::{prelude::*, time::TimeUpdateStrategy};
use serde::{Deserialize, Serialize};

pub const HERTZ: f64 = 60.0;

/// A scene of either dimension. In 2D, every z is zero.
#[derive(Serialize, Deserialize, Resource, Clone)]
pub struct Scene {
    pub is_3d: bool,
    pub gravity: [f32; 3],
    pub sleep: bool,
    /// Whether the game reads collision events. Throng sends them in any case.
    pub reads_events: bool,
    /// The half extents of the box at whose sides the game turns its bodies back, if it does.
    pub pen: Option<[f32; 3]>,
    pub bodies: Vec<Body>,
}

#[derive(Serialize, Deserialize, Clone)]
pub struct Body {
    pub is_static: bool,
    pub position: [f32; 3],
    pub rotation: [f32; 4],
    pub velocity: [f32; 3],
    pub parts: Vec<Part>,
}

/// A collider.
#[derive(Serialize, Deserialize, Clone, Copy)]
pub struct Part {
    pub shape: Shape,
    pub offset: [f32; 3],
    pub friction: f32,
    pub restitution: f32,
    pub is_sensor: bool,
}

#[derive(Serialize, Deserialize, Clone, Copy)]
pub enum Shape {
    Ball { radius: f32 },
    Cuboid { half_extents: [f32; 3] },
}

#[derive(Serialize, Deserialize, Resource, Clone, Copy, Default)]
pub struct Reply {
    /// The time of `App::update`, over the frames that were asked for, but for the first.
    pub frames: Duration,
    /// The part of that which Throng's own step took.
    pub steps: Duration,
    /// The collisions that the game has seen start, so far.
    pub starts: usize,
    /// The mean height of the bodies that move.
    pub height: f32,
}

#[derive(Component)]
struct Moves;

impl Scene {
    pub fn read() -> Result<Self> {
        Ok(serde_json::from_str(&io::stdin().lines().next().context("there is no scene")??)?)
    }

    /// Sensors in straight flight need only one sub-step. Throng keeps its default of four.
    pub fn substeps(&self) -> u32 {
        if self.pen.is_some() { 1 } else { 4 }
    }

    /// Spawns each body with the components that `body` gives, and each collider with those that `part`
    /// gives. A single collider is on the entity of its body.
    pub fn spawn(
        &self,
        app: &mut App,
        body: impl Fn(&Body, &mut EntityWorldMut),
        part: impl Fn(&Part, &mut EntityWorldMut),
    ) {
        for described in &self.bodies {
            let place = Transform::from_translation(described.position.into());
            let place = place.with_rotation(Quat::from_array(described.rotation));
            let mut entity = app.world_mut().spawn((place, GlobalTransform::from(place)));
            body(described, &mut entity);
            if !described.is_static {
                entity.insert(Moves);
            }
            match &described.parts[..] {
                [only] if only.offset == [0.0; 3] => part(only, &mut entity),
                parts => drop(entity.with_children(|children| {
                    parts.iter().for_each(|own| {
                        part(own, &mut children.spawn(Transform::from_translation(own.offset.into())))
                    });
                })),
            }
        }
    }
}

pub fn new_app(scene: &Scene) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin))
        .insert_resource(Time::<Fixed>::from_hz(HERTZ))
        .insert_resource(Scene { bodies: Vec::new(), ..scene.clone() })
        .init_resource::<Reply>();
    app
}

/// The velocity of a body that is leaving the `pen`, once it has been turned back.
pub fn turned_back(pen: [f32; 3], position: Vec3, velocity: Vec3) -> Option<Vec3> {
    let is_leaving = position.abs().cmpgt(pen.into()) & (position * velocity).cmpgt(Vec3::ZERO);
    is_leaving.any().then(|| Vec3::select(is_leaving, -velocity, velocity))
}

/// Runs frames as the input asks. Each has one step, and ends half way to the next, so that there is
/// something to interpolate.
pub fn serve(mut app: App) -> Result<()> {
    app.finish();
    app.cleanup();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(0.5 / HERTZ)));
    app.update();
    app.update();
    let step = app.world().resource::<Time<Fixed>>().timestep();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(step));
    for line in io::stdin().lines() {
        // The first frame of a turn fills the caches again.
        app.update();
        app.world_mut().resource_mut::<Reply>().steps = Duration::ZERO;
        let start = Instant::now();
        (1..line?.parse()?).for_each(|_: usize| app.update());
        let frames = start.elapsed();

        let mut moving = app.world_mut().query_filtered::<&GlobalTransform, With<Moves>>();
        let heights: Vec<f32> = moving.iter(app.world()).map(|place| place.translation().y).collect();
        let height = heights.iter().sum::<f32>() / heights.len() as f32;
        println!("{}", serde_json::to_string(&Reply { frames, height, ..*app.world().resource() })?);
    }
    Ok(())
}

/// Converts vectors between a scene's three dimensions and an engine's two or three.
pub trait Flat: Copy {
    fn flat(vector: [f32; 3]) -> Self;
    fn deep(self) -> Vec3;
}

impl Flat for Vec2 {
    fn flat([x, y, _]: [f32; 3]) -> Self {
        Self::new(x, y)
    }

    fn deep(self) -> Vec3 {
        self.extend(0.0)
    }
}

impl Flat for Vec3 {
    fn flat(vector: [f32; 3]) -> Self {
        vector.into()
    }

    fn deep(self) -> Vec3 {
        self
    }
}
