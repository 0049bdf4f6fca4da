//! A scene as lists of instances, ready for the GPU.

pub mod instance;
mod overlay;
mod trail;

use glam::{Quat, Vec3};
use throng::{ColliderId, Error, ParticleId};
use throng_scenes::{
    Form, Model, Mood, Simulation,
    palette::{ASLEEP, Colour},
};

pub use self::overlay::{Lines, MAX_LINES};
use self::{
    instance::{Dot, Pose, Rgba, Solid, rgba},
    trail::Trail,
};
use crate::Overlays;

/// The lists of [`Solid`]s. Each is one draw call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batch {
    /// Balls and capsules, which lie along x.
    Rounds,
    Cuboids,
    /// The triangles of polygons, each from the middle to one edge.
    Wedges,
    /// Cuboids that nothing can push.
    Walls,
    RoundZones,
    CuboidZones,
}

/// All that one frame draws.
#[derive(Debug, Default)]
pub struct Sketch {
    pub(crate) dots: Vec<Dot>,
    /// By [`Batch`].
    pub(crate) solids: [Vec<Solid>; 6],
    pub(crate) lines: Lines,
    collider_trail: Trail<ColliderId, Pose>,
    particle_trail: Trail<ParticleId, Vec3>,
}

impl Sketch {
    /// Replaces the lists with the scene as it is now. Each thing's previous place is that in the last call.
    ///
    /// # Errors
    /// If the scene has a stale handle, which is a bug.
    pub fn update(&mut self, simulation: &dyn Simulation, overlays: Overlays) -> Result<(), Error> {
        self.dots.clear();
        self.solids.iter_mut().for_each(Vec::clear);
        simulation.for_each_model(&mut |model| self.add(model, paint(model, overlays.sleep)))?;
        simulation.for_each_grain(&mut |grain| {
            let previous: Vec3 = self.particle_trail.advance(grain.id.index(), grain.id, grain.position);
            let colour: Rgba = rgba(grain.colour(), u8::MAX);
            self.dots.push(Dot { position: grain.position, previous, radius: grain.radius, colour });
        });
        self.lines.update(simulation, overlays)
    }

    /// The memory that goes to the GPU for balls without a pattern, particles among them.
    pub fn dot_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.dots)
    }

    fn add(&mut self, model: &Model<'_>, colour: Rgba) {
        let (position, rotation): (Vec3, Quat) = match model.form {
            Form::Capsule { a, b, .. } => {
                let along: Vec3 = (b - a).normalize_or(Vec3::X);
                // Either way along it will do, and this one never turns a 2D shape out of its plane.
                let turn = Quat::from_rotation_arc(Vec3::X, along * along.x.signum());
                (model.place(a.midpoint(b)), model.rotation * turn)
            }
            Form::Polygon(vertices) => (model.place(middle(vertices)), model.rotation),
            Form::Ball { .. } | Form::Cuboid { .. } => (model.position, model.rotation),
        };
        let pose = Pose { position, rotation: rotation.into() };
        let previous: Pose = self.collider_trail.advance(model.id.index(), model.id, pose);
        let mut push = |batch: Batch, size: [f32; 4]| {
            self.solids[batch as usize].push(Solid { pose, previous, size, colour });
        };
        let [rounds, cuboids]: [Batch; 2] = match model.mood {
            _ if model.is_zone => [Batch::RoundZones, Batch::CuboidZones],
            Mood::Unyielding => [Batch::Rounds, Batch::Walls],
            _ => [Batch::Rounds, Batch::Cuboids],
        };
        match model.form {
            Form::Ball { radius } if model.is_zone || matches!(model.mood, Mood::Solid | Mood::Struck(_)) => {
                push(rounds, [0.0, 0.0, 0.0, radius]);
            }
            Form::Ball { radius } => {
                self.dots.push(Dot { position, previous: previous.position, radius, colour })
            }
            Form::Capsule { a, b, radius } => push(rounds, [a.distance(b) / 2.0, 0.0, 0.0, radius]),
            Form::Cuboid { half_extents } => push(cuboids, half_extents.extend(0.0).into()),
            Form::Polygon(vertices) => {
                let Vec3 { x, y, .. } = middle(vertices);
                for (from, to) in vertices.iter().zip(vertices.iter().cycle().skip(1)) {
                    push(Batch::Wedges, [from[0] - x, from[1] - y, to[0] - x, to[1] - y]);
                }
            }
        }
    }
}

fn middle(vertices: &[[f32; 2]]) -> Vec3 {
    vertices.iter().map(|&[x, y]| Vec3::new(x, y, 0.0)).sum::<Vec3>() / vertices.len() as f32
}

fn paint(model: &Model<'_>, shows_sleep: bool) -> Rgba {
    let colour: Colour = if shows_sleep && model.is_asleep { ASLEEP } else { model.colour() };
    let opacity: u8 = match model.mood {
        Mood::Idle | Mood::Triggered if model.is_zone => 50,
        Mood::Idle | Mood::Triggered | Mood::Unyielding => 96,
        Mood::Solid | Mood::Struck(_) | Mood::Sun => u8::MAX,
    };
    rgba(colour, opacity)
}

#[cfg(test)]
mod tests {
    use throng_scenes::{BuiltIn, Settings};

    use super::*;

    /// Steps reorder particles, and the fountain gives the slots of old ones to new ones.
    #[test]
    fn each_particle_comes_from_where_it_was() {
        let mut simulation =
            BuiltIn::named("fountain").unwrap().make(60, 1).start(&Settings::default()).unwrap();
        let (mut sketch, mut before): (Sketch, Vec<(ParticleId, Vec3)>) = Default::default();
        for _ in 0..150 {
            simulation.steer().and_then(|()| simulation.step()).unwrap();
            sketch.update(&*simulation, Overlays::default()).unwrap();
            let mut now: Vec<(ParticleId, Vec3)> = Vec::new();
            simulation.for_each_grain(&mut |grain| now.push((grain.id, grain.position)));
            for (dot, new) in sketch.dots.iter().rev().zip(now.iter().rev()) {
                let old = before.iter().find(|old| old.0 == new.0).unwrap_or(new);
                assert_eq!([dot.previous, dot.position], [old.1, new.1]);
            }
            before = now;
        }
        assert_eq!(before.len(), 60);
    }
}
