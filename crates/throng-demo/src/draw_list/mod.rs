//! Turns a scene into lists of instances that are ready for the GPU.

mod dots;
pub mod instance;
mod overlay;
mod previous_poses;
mod triangles;

use bytemuck::Zeroable;
use glam::{Quat, Vec3};
use throng::Error;
use throng_scenes::{Appearance, ColliderView, ParticleView, ShapeView, Simulation, palette::ASLEEP};

pub use self::{dots::KeptDots, overlay::Lines};
use self::{
    instance::{Dot, Pose, Rgba, ShapeInstance, rgba},
    previous_poses::PreviousPoses,
    triangles::Triangles,
};
use crate::Overlays;

/// The opacity of the inside of a trigger or an obstacle.
const TRIGGER_OPACITY: u8 = 96;

/// The lists of [`ShapeInstance`]s. Each list is drawn with one instanced call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batch {
    /// Balls and capsules. A capsule's axis is its local x axis.
    Rounds,
    Cuboids,
    /// The triangles of polygons, each from the centre to one edge.
    Wedges,
    /// 3D cuboids of which only the backdrop faces are opaque.
    Walls,
    TranslucentRounds,
    TranslucentCuboids,
}

/// Everything that one frame draws.
#[derive(Debug, Default)]
pub struct DrawList {
    pub(crate) dots: Vec<Dot>,
    /// Indexed by [`Batch`].
    pub(crate) shapes: [Vec<ShapeInstance>; 6],
    pub(crate) triangles: Triangles,
    pub(crate) lines: Lines,
    pub(crate) kept_dots: KeptDots,
    previous_poses: PreviousPoses,
}

impl DrawList {
    /// Rebuilds the lists from the scene, which has taken `steps` steps since the last call.
    ///
    /// # Errors
    /// If the scene has a stale handle, which is a bug.
    pub fn update(
        &mut self,
        simulation: &dyn Simulation,
        steps: usize,
        overlays: Overlays,
    ) -> Result<(), Error> {
        self.shapes.iter_mut().for_each(Vec::clear);
        self.triangles.clear();
        self.dots.clear();
        // Only a collider's own view tells whether it sleeps.
        if overlays.sleep {
            self.kept_dots = KeptDots::default();
            simulation.for_each_collider_view(&mut |collider| {
                self.add_collider(collider, instance_colour(collider, true))
            })?;
        } else {
            self.kept_dots.update(simulation)?;
            simulation.for_each_view_but_dots(&mut |collider| {
                self.add_collider(collider, instance_colour(collider, false))
            })?;
        }
        self.triangles.finish(simulation)?;
        let seconds = steps as f32 * simulation.time_step();
        simulation.for_each_particle_batch(&mut |particles| self.add_particles(particles, seconds));
        self.lines.update(simulation, seconds, overlays)
    }

    /// The bytes that are uploaded for particles, and for balls whose rotation is not drawn.
    pub fn dot_bytes(&self) -> [&[u8]; 2] {
        [bytemuck::cast_slice(&self.dots), bytemuck::cast_slice(&self.kept_dots.spots)]
    }

    /// Adds particles, with their previous positions extrapolated `seconds` back along their velocities. The
    /// particles change order in each step, and looking up where they really were is twice as slow.
    fn add_particles(&mut self, particles: &[ParticleView], seconds: f32) {
        let start = self.dots.len();
        self.dots.resize(start + particles.len(), Dot::zeroed());
        // The fields are written in place, because building a `Dot` and then moving it stalls the processor.
        for (dot, particle) in self.dots[start..].iter_mut().zip(particles) {
            dot.position = particle.position;
            dot.previous = particle.position - particle.velocity * seconds;
            dot.radius = particle.drawn_radius();
            dot.colour = rgba(particle.colour(), u8::MAX);
        }
    }

    fn add_collider(&mut self, collider: &ColliderView<'_>, colour: Rgba) {
        let pose = pose_of(collider);
        let previous = self.previous_poses.replace(collider.id, pose);
        let ShapeView::Parts(parts) = collider.shape else {
            return self.add_shape(collider, [pose, previous], colour);
        };
        if parts.is_triangles() {
            return self.triangles.add(collider, ShapeInstance { pose, previous, size: [0.0; 4], colour });
        }
        let before = ColliderView {
            position: previous.position,
            rotation: Quat::from_array(previous.rotation),
            ..*collider
        };
        parts.for_each_part(&mut |part| {
            if let [Ok(now), Ok(before)] = [collider, &before].map(|view| view.of_part(part)) {
                self.add_shape(&now, [&now, &before].map(pose_of), colour);
            }
        });
    }

    /// Adds a shape that is drawn whole.
    #[inline]
    fn add_shape(&mut self, collider: &ColliderView<'_>, [pose, previous]: [Pose; 2], colour: Rgba) {
        let mut push = |batch: Batch, size: [f32; 4]| {
            self.shapes[batch as usize].push(ShapeInstance { pose, previous, size, colour });
        };
        let (rounds, cuboids) = match collider {
            ColliderView { is_translucent: true, .. } => {
                (Batch::TranslucentRounds, Batch::TranslucentCuboids)
            }
            ColliderView { is_wall: true, .. } => (Batch::Rounds, Batch::Walls),
            _ => (Batch::Rounds, Batch::Cuboids),
        };
        match collider.shape {
            ShapeView::Ball { radius }
                if collider.is_translucent
                    || matches!(collider.appearance, Appearance::Solid | Appearance::Collided(_)) =>
            {
                push(rounds, [0.0, 0.0, 0.0, radius]);
            }
            ShapeView::Ball { radius } => {
                let dot = self.dots.push_mut(Dot::zeroed());
                dot.position = pose.position;
                dot.previous = previous.position;
                dot.radius = radius;
                dot.colour = colour;
            }
            ShapeView::Capsule { a, b, radius } => push(rounds, [a.distance(b) / 2.0, 0.0, 0.0, radius]),
            ShapeView::Cuboid { half_extents } => push(cuboids, half_extents.extend(0.0).into()),
            ShapeView::Polygon(vertices) => {
                let Vec3 { x, y, .. } = vertex_mean(vertices);
                for (from, to) in vertices.iter().zip(vertices.iter().cycle().skip(1)) {
                    push(Batch::Wedges, [from[0] - x, from[1] - y, to[0] - x, to[1] - y]);
                }
            }
            ShapeView::Parts(_) => unreachable!("it is drawn part by part"),
        }
    }
}

/// The pose of a collider's instance.
#[inline]
fn pose_of(collider: &ColliderView<'_>) -> Pose {
    let (position, rotation) = match collider.shape {
        ShapeView::Capsule { a, b, .. } => {
            let axis = (b - a).normalize_or(Vec3::X);
            // A capsule is symmetric, so the axis may point either way. Choosing +x never rotates a 2D shape
            // out of its plane.
            let to_axis = Quat::from_rotation_arc(Vec3::X, axis * axis.x.signum());
            (collider.to_world(a.midpoint(b)), collider.rotation * to_axis)
        }
        ShapeView::Polygon(vertices) => (collider.to_world(vertex_mean(vertices)), collider.rotation),
        _ => (collider.position, collider.rotation),
    };
    Pose { position, rotation: rotation.into() }
}

fn vertex_mean(vertices: &[[f32; 2]]) -> Vec3 {
    vertices.iter().map(|&[x, y]| Vec3::new(x, y, 0.0)).sum::<Vec3>() / vertices.len() as f32
}

fn instance_colour(collider: &ColliderView<'_>, shows_sleep: bool) -> Rgba {
    let colour = if shows_sleep && collider.is_asleep { ASLEEP } else { collider.colour() };
    let opacity = match collider.appearance {
        Appearance::Trigger { .. } if collider.is_translucent => 50,
        Appearance::Trigger { .. } | Appearance::Obstacle => TRIGGER_OPACITY,
        Appearance::Solid | Appearance::Collided(_) | Appearance::Character | Appearance::Sun => u8::MAX,
    };
    rgba(colour, opacity)
}

#[cfg(test)]
mod tests {
    use throng_scenes::{AnyScene, BuiltIn, Ray, Settings, SpawnKind};

    use super::*;

    #[test]
    fn joints_are_drawn_if_they_are_few_or_if_asked() {
        let is_drawn = |count: usize, joints: Option<bool>| {
            let scene = BuiltIn::named("joint-grid").unwrap().make(count, 1);
            let mut draw_list = DrawList::default();
            let overlays = Overlays { joints, ..Overlays::default() };
            draw_list.update(&*scene.start(&Settings::default()).unwrap(), 1, overlays).unwrap();
            !draw_list.lines.marks.is_empty()
        };
        assert!(is_drawn(100, None) && is_drawn(900, Some(true)));
        assert!(!is_drawn(900, None) && !is_drawn(100, Some(false)));
    }

    #[test]
    fn kept_dots_are_the_same_as_those_that_are_listed_anew() {
        let mut simulation =
            BuiltIn::named("triggers").unwrap().make(700, 1).start(&Settings::default()).unwrap();
        let [mut kept, mut listed]: [DrawList; 2] = Default::default();
        for step in 0..8 {
            simulation.step().unwrap();
            if step == 4 {
                let origin = kept.kept_dots.spots[300].position;
                simulation.remove(Ray { origin, direction: Vec3::NEG_Z, tolerance: 0.1 }).unwrap();
            }
            kept.update(&*simulation, 1, Overlays { sleep: false, ..Overlays::default() }).unwrap();
            listed.update(&*simulation, 1, Overlays { sleep: true, ..Overlays::default() }).unwrap();
            let KeptDots { spots, radii, .. } = &kept.kept_dots;
            let dots = spots.iter().zip(radii).map(|(spot, &radius)| (spot.position, spot.colour, radius));
            assert!(
                dots.eq(listed.dots.iter().map(|dot| (dot.position, dot.colour, dot.radius))),
                "step {step}"
            );
        }
        assert_eq!(kept.kept_dots.spots.len(), 699);
    }

    /// Halfway between its previous and current positions, a free body is about where it was one step ago.
    #[test]
    fn instances_carry_their_previous_positions() {
        let text = r#"{"version": 1, "dimensions": 2, "gravity": [0, -1],
            "particles": [{"radius": 0.1, "velocity": [3, 0]}],
            "bodies": [{"kind": "dynamic", "position": [0, 5], "velocity": [-6, 0],
                        "colliders": [{"shape": {"ball": {"radius": 1}}}]}]}"#;
        let mut simulation = AnyScene::from_json(text).unwrap().start(&Settings::default()).unwrap();
        let mut draw_list = DrawList::default();
        draw_list.update(&*simulation, 1, Overlays::default()).unwrap();
        (0..2).try_for_each(|_| simulation.step()).unwrap();
        draw_list.update(&*simulation, 2, Overlays::default()).unwrap();
        let dot = draw_list.dots[0];
        let shape = draw_list.shapes[Batch::Rounds as usize][0];
        assert!(dot.position.midpoint(dot.previous).distance(Vec3::new(0.05, 0.0, 0.0)) < 1e-3);
        assert!(
            shape.pose.position.midpoint(shape.previous.position).distance(Vec3::new(-0.1, 5.0, 0.0)) < 1e-3
        );

        // A new body in a removed body's slot must not be interpolated from the removed body's position.
        let at =
            |x: f32, y: f32| Ray { origin: Vec3::new(x, y, 0.0), direction: Vec3::NEG_Z, tolerance: 0.0 };
        simulation.remove(at(0.0, 5.0)).unwrap();
        (0..2).try_for_each(|_| simulation.step()).unwrap();
        simulation.add(SpawnKind::Ball, at(9.0, 9.0)).unwrap();
        draw_list.update(&*simulation, 2, Overlays::default()).unwrap();
        assert_eq!(draw_list.shapes[Batch::Rounds as usize][0].previous.position, Vec3::new(9.0, 9.0, 0.0));
    }
}
