//! Finds the least effort at which each rival holds up a tower, and makes contenders that spend it.

use std::{iter, path::Path};

use anyhow::Result;

use super::{
    motion::Motion,
    replay::Replay,
    rivals::{Rival, Tuning, scripted_contender},
    scenes::SceneDef,
    towers::{self, BLOCK, LEVELS},
    trials::{History, distance},
};
use crate::finders::Rivals;

/// A tower must stand for this many steps, which is 10 s.
const STEPS: usize = 600;

/// It is checked once in this many steps.
const INTERVAL: usize = 30;

/// No block may move further than this share of the tower's height.
const TOLERANCE: f32 = 0.01;

const DEFAULT_SUBSTEPS: u32 = 4;
const MAX_SUBSTEPS: u32 = 256;

/// A rival may have the tower at its real size, or enlarged to the size that its tolerances are made for.
const SCALES: [f32; 2] = [1.0, 50.0];

/// What a rival is given to hold up a tower.
#[derive(Clone, Copy)]
struct Effort {
    substeps: u32,
    /// The frequency of its contacts, as a multiple of the default.
    stiffness: f32,
    scale: f32,
}

impl Effort {
    fn scene(self, towers: usize) -> SceneDef {
        let mut scene = towers::scene(towers, self.scale);
        scene.description.substeps = self.substeps;
        scene
    }

    fn tuning(self) -> Tuning {
        Tuning { stiffness: self.stiffness, ..Tuning::default() }
    }

    fn holds_up_a_tower(self, rival: Rival) -> bool {
        let scene = self.scene(1);
        let mut engine = rival.start(&scene, 1, self.tuning());
        (0..STEPS / INTERVAL).all(|_| {
            (0..INTERVAL).for_each(|_| _ = engine.step());
            stands(&scene, self.scale, &engine.motions(scene.description.bodies.len()))
        })
    }
}

fn stands(scene: &SceneDef, scale: f32, motions: &[Motion]) -> bool {
    let limit = TOLERANCE * LEVELS as f32 * BLOCK[1] * scale;
    iter::zip(&scene.description.bodies, motions)
        .all(|(body, motion)| distance(body.position, motion.position) <= limit)
}

/// Tries every count of sub-steps up to 32, and then counts a sixteenth apart. More sub-steps can topple a
/// tower that fewer held, so the search cannot bisect.
fn least_effort(rival: Rival) -> Option<Effort> {
    // Box2D and Box3D cap the frequency at an eighth of the rate of sub-steps, which is their default at
    // four. Rapier has no cap, so it may also go beyond that.
    let factors: &[f32] = if rival == Rival::Rapier { &[1.0, 2.0, 4.0, 8.0, 16.0, 32.0] } else { &[1.0] };
    let counts = iter::successors(Some(1), |count: &u32| Some(count + (count / 16).max(1)));
    let mut efforts = counts.take_while(|&count| count <= MAX_SUBSTEPS).flat_map(|substeps| {
        factors.iter().flat_map(move |factor| {
            let stiffness = factor * substeps as f32 / DEFAULT_SUBSTEPS as f32;
            SCALES.map(|scale| Effort { substeps, stiffness, scale })
        })
    });
    efforts.find(|effort| effort.holds_up_a_tower(rival))
}

/// Returns a contender with `count` towers for each rival that can hold one up, and what each rival needs.
pub fn rivals(count: usize) -> (Rivals, Vec<String>) {
    let mut contenders = Rivals::new();
    let mut needs = Vec::new();
    for rival in Rival::ALL {
        let name = rival.name();
        let Some(effort) = least_effort(rival) else {
            needs.push(format!("{name} falls at up to {MAX_SUBSTEPS}"));
            continue;
        };
        let Effort { substeps, stiffness, scale } = effort;
        let enlarged = if scale > 1.0 { ", enlarged" } else { "" };
        needs.push(format!("{name} {substeps} ({stiffness}x as stiff{enlarged})"));
        let scene = effort.scene(count);
        contenders.push((name, scripted_contender(rival.start(&scene, 1, effort.tuning()), &scene)));
    }
    (contenders, needs)
}

/// Whether Throng, at its defaults, passes the test that the rivals must pass.
pub fn stands_in_throng(worker: &Path) -> Result<bool> {
    let scene = towers::scene(1, 1.0);
    let replay = Replay { description: scene.description.clone(), steps: STEPS, pushes: Vec::new() };
    let history = History::of_throng(&replay, worker)?;
    Ok(history.steps.iter().skip(INTERVAL - 1).step_by(INTERVAL).all(|motions| stands(&scene, 1.0, motions)))
}
