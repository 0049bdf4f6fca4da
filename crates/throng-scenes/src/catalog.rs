//! The list of built-in scenes, and the type that holds a scene of either dimension.

use std::sync::LazyLock;

use throng::SnapshotError;
use throng_files::scene::{self, AnyDescription, Unreadable};

use crate::{SceneError, Settings, Simulation, d2, d3};

/// A scene of either dimension.
#[derive(Clone, Debug)]
pub enum AnyScene {
    /// A 2D scene.
    D2(d2::SceneDef),
    /// A 3D scene.
    D3(d3::SceneDef),
}

impl AnyScene {
    /// Parses the text of a scene file.
    pub fn from_json(text: &str) -> Result<Self, SceneError> {
        Ok(match scene::read(text)? {
            AnyDescription::D2(description) => Self::D2(description.into()),
            AnyDescription::D3(description) => Self::D3(description.into()),
        })
    }

    /// Reads the bytes of a snapshot, to go on from there.
    pub fn from_snapshot(bytes: &[u8]) -> Result<Self, SceneError> {
        let scene = match throng::d2::Snapshot::from_bytes(bytes) {
            Err(SnapshotError::Dimensions(_)) => {
                throng::d3::Snapshot::from_bytes(bytes).map(d3::SceneDef::resuming).map(Self::D3)
            }
            snapshot => snapshot.map(d2::SceneDef::resuming).map(Self::D2),
        };
        scene.map_err(|cause| Unreadable::Malformed(cause.to_string()).into())
    }

    /// The settings that the scene itself asks for, with one thread.
    pub fn own_settings(&self) -> Result<Settings, SceneError> {
        match self {
            Self::D2(scene) => scene.own_settings(),
            Self::D3(scene) => scene.own_settings(),
        }
    }

    /// Builds the scene's world, with `settings` in place of the scene's own.
    ///
    /// # Errors
    /// If the engine refuses a value.
    pub fn start(&self, settings: &Settings) -> Result<Box<dyn Simulation>, SceneError> {
        Ok(match self {
            Self::D2(scene) => Box::new(d2::RunningScene::new(scene, settings)?),
            Self::D3(scene) => Box::new(d3::RunningScene::new(scene, settings)?),
        })
    }
}

/// A scene that is made from a count and a seed.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// The name by which the command and the playground know the scene.
    pub name: &'static str,
    /// A one-line description, which must be true at any count.
    pub about: &'static str,
    /// The default number of moving bodies or particles. A car, a player, a chain or a bridge is not part of
    /// it.
    pub count: usize,
    make: fn(usize, u64) -> AnyScene,
}

impl PartialEq for BuiltIn {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl BuiltIn {
    /// Looks up a built-in scene by its name.
    pub fn named(name: &str) -> Option<&'static Self> {
        BUILT_IN.iter().find(|scene| scene.name == name)
    }

    /// Whether the scene is in 3D.
    pub fn is_3d(&self) -> bool {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
            let scenes = BUILT_IN.iter().filter(|scene| matches!(scene.make(1, 1), AnyScene::D3(_)));
            scenes.map(|scene| scene.name).collect()
        });
        NAMES.contains(&self.name)
    }

    /// Makes the scene with `count` moving bodies or particles.
    pub fn make(&self, count: usize, seed: u64) -> AnyScene {
        (self.make)(count, seed)
    }
}

/// Every built-in scene.
pub const BUILT_IN: &[BuiltIn] = &[
    BuiltIn {
        name: "triggers",
        about: "a crowd of trigger circles, green while they overlap",
        count: 1000,
        make: |count, seed| AnyScene::D2(d2::triggers(count, seed)),
    },
    BuiltIn {
        name: "trigger-shapes",
        about: "triggers of mixed shapes: circles, spinning rectangles and triangles",
        count: 1000,
        make: |count, seed| AnyScene::D2(d2::trigger_shapes(count, seed)),
    },
    BuiltIn {
        name: "triggers-sparse",
        about: "kinematic trigger circles, one per square metre",
        count: 1000,
        make: |count, seed| AnyScene::D2(d2::sparse_triggers(count, seed)),
    },
    BuiltIn {
        name: "triggers-3d",
        about: "a crowd of trigger spheres",
        count: 1000,
        make: |count, seed| AnyScene::D3(d3::triggers(count, seed)),
    },
    BuiltIn {
        name: "triggers-sparse-3d",
        about: "kinematic trigger spheres, one per cubic metre",
        count: 1000,
        make: |count, seed| AnyScene::D3(d3::sparse_triggers(count, seed)),
    },
    BuiltIn {
        name: "swirl",
        about: "evenly packed trigger circles, all turning about the centre",
        count: 40_000,
        make: |count, seed| AnyScene::D2(d2::swirl(count, seed)),
    },
    BuiltIn {
        name: "planets",
        about: "planets in circular orbits round a sun",
        count: 800,
        make: |count, seed| AnyScene::D2(d2::planets(count, seed)),
    },
    BuiltIn {
        name: "collisions",
        about: "elastic circles in a pen; two that collide take the same new colour",
        count: 200,
        make: |count, seed| AnyScene::D2(d2::collisions(count, seed)),
    },
    BuiltIn {
        name: "collisions-sparse",
        about: "fast elastic circles, one per square metre",
        count: 200,
        make: |count, seed| AnyScene::D2(d2::sparse_collisions(count, seed)),
    },
    BuiltIn {
        name: "mixed",
        about: "elastic circles and rectangles in a pen",
        count: 200,
        make: |count, seed| AnyScene::D2(d2::mixed(count, seed)),
    },
    BuiltIn {
        name: "bouncing",
        about: "circles and boxes fall on a slab, the bounciest on the right",
        count: 100,
        make: |count, seed| AnyScene::D2(d2::bouncing(count, seed)),
    },
    BuiltIn {
        name: "heap",
        about: "balls dropped in a pen",
        count: 7000,
        make: |count, seed| AnyScene::D2(d2::heap(count, seed)),
    },
    BuiltIn {
        name: "heap-mixed",
        about: "balls and boxes dropped in a pen",
        count: 7000,
        make: |count, seed| AnyScene::D2(d2::mixed_heap(count, seed)),
    },
    BuiltIn {
        name: "pyramid",
        about: "a pyramid of unit boxes",
        count: 5050,
        make: |count, _| AnyScene::D2(d2::pyramid(count)),
    },
    BuiltIn {
        name: "tumbler",
        about: "small boxes in a turning drum",
        count: 2025,
        make: |count, seed| AnyScene::D2(d2::tumbler(count, seed)),
    },
    BuiltIn {
        name: "many-pyramids",
        about: "separate pyramids of boxes on shelves",
        count: 22_000,
        make: |count, _| AnyScene::D2(d2::many_pyramids(count)),
    },
    BuiltIn {
        name: "junkyard",
        about: "a block ploughs through pentagons in a pen of tiles",
        count: 8000,
        make: |count, seed| AnyScene::D2(d2::junkyard(count, seed)),
    },
    BuiltIn {
        name: "compounds",
        about: "bodies of two triangles fall in a pen",
        count: 3000,
        make: |count, seed| AnyScene::D2(d2::compounds(count, seed)),
    },
    BuiltIn {
        name: "spinner",
        about: "a blade spins among capsules, balls and boxes in a ring",
        count: 6076,
        make: |count, seed| AnyScene::D2(d2::spinner(count, seed)),
    },
    BuiltIn {
        name: "washer",
        about: "small boxes in a round drum with paddles",
        count: 8100,
        make: |count, seed| AnyScene::D2(d2::washer(count, seed)),
    },
    BuiltIn {
        name: "tabletop",
        about: "dice, a block tower, dominoes and pool balls at their real sizes, from the side",
        count: 59,
        make: |count, seed| AnyScene::D2(d2::tabletop(count, seed)),
    },
    BuiltIn {
        name: "collisions-3d",
        about: "elastic spheres in a pen; two that collide take the same new colour",
        count: 200,
        make: |count, seed| AnyScene::D3(d3::collisions(count, seed)),
    },
    BuiltIn {
        name: "collisions-sparse-3d",
        about: "fast elastic spheres, one per cubic metre",
        count: 200,
        make: |count, seed| AnyScene::D3(d3::sparse_collisions(count, seed)),
    },
    BuiltIn {
        name: "heap-3d",
        about: "spheres and cubes dropped in a pen",
        count: 800,
        make: |count, seed| AnyScene::D3(d3::mixed_heap(count, seed)),
    },
    BuiltIn {
        name: "pyramid-3d",
        about: "a pyramid of unit cubes, one cube deep",
        count: 1275,
        make: |count, _| AnyScene::D3(d3::pyramid(count)),
    },
    BuiltIn {
        name: "tabletop-3d",
        about: "dice, a block tower, dominoes, pool balls and coins at their real sizes",
        count: 121,
        make: |count, seed| AnyScene::D3(d3::tabletop(count, seed)),
    },
    BuiltIn {
        name: "cave",
        about: "balls and boxes fall on a conveyor, and into a cave of tiles that can be dug",
        count: 600,
        make: |count, seed| AnyScene::D2(d2::cave(count, seed)),
    },
    BuiltIn {
        name: "cave-3d",
        about: "balls and boxes fall on a conveyor, and into a cave of voxels that can be dug",
        count: 600,
        make: |count, seed| AnyScene::D3(d3::cave(count, seed)),
    },
    BuiltIn {
        name: "rocks",
        about: "rocks, barrels and cones tumble over a height field",
        count: 400,
        make: |count, seed| AnyScene::D3(d3::rocks(count, seed)),
    },
    BuiltIn {
        name: "convex-pile",
        about: "columns of rocks, which are convex hulls, fall on a floor",
        count: 2560,
        make: |count, seed| AnyScene::D3(d3::convex_pile(count, seed)),
    },
    BuiltIn {
        name: "terrain",
        about: "balls, boxes, capsules and rocks fall on a wavy mesh",
        count: 4800,
        make: |count, seed| AnyScene::D3(d3::terrain(count, seed)),
    },
    BuiltIn {
        name: "platformer",
        about: "a level to play: slopes, stairs, ledges, crates, a conveyor, lifts, ladders and a rope bridge",
        count: 6,
        make: |count, seed| AnyScene::D2(d2::platformer(count, seed)),
    },
    BuiltIn {
        name: "platformer-3d",
        about: "a level to play: slopes, stairs, ledges, crates, a conveyor, lifts, ladders and a rope bridge",
        count: 18,
        make: |count, seed| AnyScene::D3(d3::platformer(count, seed)),
    },
    BuiltIn {
        name: "walkers",
        about: "characters pace up and down the steps of a tile map",
        count: 100,
        make: |count, seed| AnyScene::D2(d2::walkers(count, seed)),
    },
    BuiltIn {
        name: "walkers-3d",
        about: "characters pace in all directions on a wavy mesh",
        count: 400,
        make: |count, seed| AnyScene::D3(d3::walkers(count, seed)),
    },
    BuiltIn {
        name: "wrecking-ball",
        about: "a ball of a tonne, on a light chain, knocks a wall down",
        count: 70,
        make: |count, _| AnyScene::D2(d2::wrecking_ball(count)),
    },
    BuiltIn {
        name: "rope-bridge",
        about: "heavy balls and boxes fall on a bridge of light planks",
        count: 24,
        make: |count, seed| AnyScene::D2(d2::rope_bridge(count, seed)),
    },
    BuiltIn {
        name: "car",
        about: "a car on sprung wheels, with bumps, a ramp and crates to hit",
        count: 30,
        make: |count, seed| AnyScene::D2(d2::car(count, seed)),
    },
    BuiltIn {
        name: "joint-grid",
        about: "a net of pinned balls, hung from the middle of its top row",
        count: 10_000,
        make: |count, _| AnyScene::D2(d2::joint_grid(count)),
    },
    BuiltIn {
        name: "ragdolls",
        about: "figures of capsules with limited joints fall on a floor",
        count: 6600,
        make: |count, seed| AnyScene::D2(d2::ragdolls(count, seed)),
    },
    BuiltIn {
        name: "wrecking-ball-3d",
        about: "a ball of a tonne, on a light chain, knocks a wall down",
        count: 196,
        make: |count, _| AnyScene::D3(d3::wrecking_ball(count)),
    },
    BuiltIn {
        name: "rope-bridge-3d",
        about: "heavy balls and boxes fall on a bridge of light planks",
        count: 36,
        make: |count, seed| AnyScene::D3(d3::rope_bridge(count, seed)),
    },
    BuiltIn {
        name: "car-3d",
        about: "a car on sprung wheels, with bumps, a ramp and crates to hit",
        count: 45,
        make: |count, seed| AnyScene::D3(d3::car(count, seed)),
    },
    BuiltIn {
        name: "joint-grid-3d",
        about: "a net of pinned balls swings down from one edge",
        count: 10_000,
        make: |count, _| AnyScene::D3(d3::joint_grid(count)),
    },
    BuiltIn {
        name: "ragdolls-3d",
        about: "figures of capsules with cone and twist limits fall on a floor",
        count: 4400,
        make: |count, seed| AnyScene::D3(d3::ragdolls(count, seed)),
    },
    BuiltIn {
        name: "ball-pit",
        about: "particles fall in a box",
        count: 7000,
        make: |count, seed| AnyScene::D2(d2::ball_pit(count, seed)),
    },
    BuiltIn {
        name: "ball-pit-stirred",
        about: "particles in a box, under a moving attractor",
        count: 7000,
        make: |count, seed| AnyScene::D2(d2::stirred_pit(count, seed)),
    },
    BuiltIn {
        name: "fountain",
        about: "particles poured at a target and stirred, with a crate and a buoy",
        count: 7000,
        make: |count, seed| AnyScene::D2(d2::fountain(count, seed)),
    },
    BuiltIn {
        name: "ball-pit-3d",
        about: "particles fall in a shaft",
        count: 7000,
        make: |count, seed| AnyScene::D3(d3::ball_pit(count, seed)),
    },
    BuiltIn {
        name: "ball-pit-stirred-3d",
        about: "particles in a shaft, under a moving attractor",
        count: 7000,
        make: |count, seed| AnyScene::D3(d3::stirred_pit(count, seed)),
    },
    BuiltIn {
        name: "fountain-3d",
        about: "particles poured at a target and stirred, with a crate and a buoy",
        count: 7000,
        make: |count, seed| AnyScene::D3(d3::fountain(count, seed)),
    },
    BuiltIn {
        name: "dam-break",
        about: "a column of water collapses and sweeps things afloat",
        count: 6000,
        make: |count, seed| AnyScene::D2(d2::dam_break(count, seed)),
    },
    BuiltIn {
        name: "water-wheel",
        about: "a jet of water turns a wheel on a joint",
        count: 5000,
        make: |count, seed| AnyScene::D2(d2::water_wheel(count, seed)),
    },
    BuiltIn {
        name: "dam-break-3d",
        about: "a column of water collapses and sweeps things afloat",
        count: 8000,
        make: |count, seed| AnyScene::D3(d3::dam_break(count, seed)),
    },
    BuiltIn {
        name: "water-wheel-3d",
        about: "a jet of water turns a wheel on a joint",
        count: 8000,
        make: |count, seed| AnyScene::D3(d3::water_wheel(count, seed)),
    },
];
