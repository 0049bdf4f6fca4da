//! A scene as lists of instances, ready for the GPU.

pub mod instance;
mod overlay;
mod trail;

use bytemuck::Zeroable;
use glam::{Quat, Vec3};
use throng::Error;
use throng_scenes::{
    Appearance, ColliderView, ParticleView, ShapeView, Simulation,
    palette::{ASLEEP, Colour},
};

pub use self::overlay::Lines;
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
    /// Cuboids that are partly glass.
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
    trail: Trail,
}

impl Sketch {
    /// Replaces the lists with the scene as it is now, `steps` after the last call.
    ///
    /// # Errors
    /// If the scene has a stale handle, which is a bug.
    pub fn update(
        &mut self,
        simulation: &dyn Simulation,
        steps: usize,
        overlays: Overlays,
    ) -> Result<(), Error> {
        self.dots.clear();
        self.solids.iter_mut().for_each(Vec::clear);
        simulation.for_each_collider_view(&mut |model| self.add(model, paint(model, overlays.sleep)))?;
        simulation.for_each_particle_batch(&mut |grains| {
            self.add_grains(grains, steps as f32 * simulation.time_step())
        });
        self.lines.update(simulation, overlays)
    }

    /// The memory that goes to the GPU for balls without a pattern, particles among them.
    pub fn dot_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.dots)
    }

    /// Particles change their order in each step, so they go back along their velocities: looking up where
    /// they were took twice as long.
    fn add_grains(&mut self, grains: &[ParticleView], seconds: f32) {
        let start: usize = self.dots.len();
        self.dots.resize(start + grains.len(), Dot::zeroed());
        // A `Dot` that is built first and then moved stalls the processor.
        for (dot, grain) in self.dots[start..].iter_mut().zip(grains) {
            dot.position = grain.position;
            dot.previous = grain.position - grain.velocity * seconds;
            dot.radius = grain.radius;
            dot.colour = rgba(grain.colour(), u8::MAX);
        }
    }

    fn add(&mut self, model: &ColliderView<'_>, colour: Rgba) {
        let (position, rotation): (Vec3, Quat) = match model.shape {
            ShapeView::Capsule { a, b, .. } => {
                let along: Vec3 = (b - a).normalize_or(Vec3::X);
                // Either way along it will do, and this one never turns a 2D shape out of its plane.
                let turn = Quat::from_rotation_arc(Vec3::X, along * along.x.signum());
                (model.to_world(a.midpoint(b)), model.rotation * turn)
            }
            ShapeView::Polygon(vertices) => (model.to_world(middle(vertices)), model.rotation),
            ShapeView::Ball { .. } | ShapeView::Cuboid { .. } => (model.position, model.rotation),
        };
        let pose = Pose { position, rotation: rotation.into() };
        let previous: Pose = self.trail.advance(model.id, pose);
        let mut push = |batch: Batch, size: [f32; 4]| {
            self.solids[batch as usize].push(Solid { pose, previous, size, colour });
        };
        let [rounds, cuboids]: [Batch; 2] = match model {
            ColliderView { is_translucent: true, .. } => [Batch::RoundZones, Batch::CuboidZones],
            ColliderView { is_wall: true, .. } => [Batch::Rounds, Batch::Walls],
            _ => [Batch::Rounds, Batch::Cuboids],
        };
        match model.shape {
            ShapeView::Ball { radius }
                if model.is_translucent
                    || matches!(model.appearance, Appearance::Solid | Appearance::Collided(_)) =>
            {
                push(rounds, [0.0, 0.0, 0.0, radius]);
            }
            ShapeView::Ball { radius } => {
                let dot: &mut Dot = self.dots.push_mut(Dot::zeroed());
                (dot.position, dot.previous, dot.radius, dot.colour) =
                    (position, previous.position, radius, colour);
            }
            ShapeView::Capsule { a, b, radius } => push(rounds, [a.distance(b) / 2.0, 0.0, 0.0, radius]),
            ShapeView::Cuboid { half_extents } => push(cuboids, half_extents.extend(0.0).into()),
            ShapeView::Polygon(vertices) => {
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

fn paint(model: &ColliderView<'_>, shows_sleep: bool) -> Rgba {
    let colour: Colour = if shows_sleep && model.is_asleep { ASLEEP } else { model.colour() };
    let opacity: u8 = match model.appearance {
        Appearance::Trigger { .. } if model.is_translucent => 50,
        Appearance::Trigger { .. } | Appearance::Obstacle => 96,
        Appearance::Solid | Appearance::Collided(_) | Appearance::Sun => u8::MAX,
    };
    rgba(colour, opacity)
}

#[cfg(test)]
mod tests {
    use throng_scenes::{AnyScene, Ray, Settings, SpawnKind};

    use super::*;

    /// Halfway back, what falls freely is about where it was a step ago.
    #[test]
    fn things_come_from_where_they_were() {
        let text: &str = r#"{"version": 1, "dimensions": 2, "gravity": [0, -1], "particles": [{"radius": 0.1, "velocity": [3, 0]}],
            "bodies": [{"kind": "dynamic", "position": [0, 5], "velocity": [-6, 0], "colliders": [{"shape": {"ball": {"radius": 1}}}]}]}"#;
        let mut simulation = AnyScene::from_json(text).unwrap().start(&Settings::default()).unwrap();
        let mut sketch = Sketch::default();
        sketch.update(&*simulation, 1, Overlays::default()).unwrap();
        (0..2).try_for_each(|_| simulation.step()).unwrap();
        sketch.update(&*simulation, 2, Overlays::default()).unwrap();
        let (dot, solid): (Dot, Solid) = (sketch.dots[0], sketch.solids[Batch::Rounds as usize][0]);
        assert!(dot.position.midpoint(dot.previous).distance(Vec3::new(0.05, 0.0, 0.0)) < 1e-3);
        assert!(
            solid.pose.position.midpoint(solid.previous.position).distance(Vec3::new(-0.1, 5.0, 0.0)) < 1e-3
        );

        // A new body in the slot of an old one does not fly in from there.
        let at =
            |x: f32, y: f32| Ray { origin: Vec3::new(x, y, 0.0), direction: Vec3::NEG_Z, tolerance: 0.0 };
        simulation.remove(at(0.0, 5.0)).unwrap();
        (0..2).try_for_each(|_| simulation.step()).unwrap();
        simulation.add(SpawnKind::Ball, at(9.0, 9.0)).unwrap();
        sketch.update(&*simulation, 2, Overlays::default()).unwrap();
        assert_eq!(sketch.solids[Batch::Rounds as usize][0].previous.position, Vec3::new(9.0, 9.0, 0.0));
    }
}
