//! A run of a scene that is fixed in advance, so that every engine can be given the same one.

use std::io;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use throng::BodyId;

use super::{
    N,
    motion::Motion,
    scenes::{Description, SceneDef},
    throng_world,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Replay {
    pub description: Description,
    pub steps: usize,
    pub pushes: Vec<Push>,
}

/// Sets the velocity of a body before a step, as a game's controls would.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Push {
    pub step: usize,
    pub body: usize,
    pub velocity: [f32; N],
}

impl Replay {
    pub fn scene(&self) -> SceneDef {
        SceneDef::from(self.description.clone())
    }

    pub fn pushes_before(&self, step: usize) -> impl Iterator<Item = &Push> {
        self.pushes.iter().filter(move |push| push.step == step)
    }
}

/// Runs in Throng the replay that the standard input holds, and prints every body's motion after each step.
/// Both are in JSON.
pub fn serve() -> Result<()> {
    let replay: Replay = serde_json::from_reader(io::stdin().lock())?;
    let mut world = replay.scene().build()?;
    let bodies: Vec<BodyId> = world.bodies().collect();
    let mut history: Vec<Vec<Motion>> = Vec::new();
    for step in 0..replay.steps {
        replay
            .pushes_before(step)
            .try_for_each(|push| world.set_velocity(bodies[push.body], push.velocity))?;
        world.step(replay.description.time_step)?;
        history.push(throng_world::motions(&world)?);
    }
    println!("{}", serde_json::to_string(&history)?);
    Ok(())
}
