//! Measurements of a scene as it starts, by which the camera and the user's tools adapt to any scene.

use glam::Vec3;
use throng::Error;
use throng_exec::{greater, lesser};

use super::{Body, Collider, N, SceneDef, Shape, Spin};
use crate::{Appearance, Bounds, ColliderView, Drawable, Falloff, Kind, Script, ShapeView, vector::to_vec3};

/// How far the view bounds may extend beyond the moving things to include walls, as a fraction of the longest
/// side of those things' box.
const MARGINS: Vec3 = if N == 2 { Vec3::new(0.15, 0.6, 0.0) } else { Vec3::splat(0.05) };

/// Where there are only a few bodies, the view bounds may extend this many of their radii beyond them.
const MARGIN_IN_RADII: f32 = 20.0;

/// A level is part of the view bounds if it is at most this many times as large as the moving things' box.
const MAX_LEVEL_RATIO: f32 = 4.0;

/// How far the view bounds reach above the middle of a car's course, in metres.
const HEADROOM: f32 = 12.0;

#[derive(Clone, Debug)]
pub struct SceneInfo {
    pub view_bounds: Bounds,
    /// The radius of a body that a user adds.
    pub spawn_radius: f32,
    /// A body that a user adds takes its material, layers and trigger flag from this collider.
    pub spawn_template: Collider,
    /// The mean speed of the bodies that are not static.
    pub speed: f32,
    pub sun: Option<Sun>,
}

/// An inverse-square attractor.
#[derive(Clone, Copy, Debug)]
pub struct Sun {
    pub position: Vec3,
    pub strength: f32,
    pub radius: f32,
}

impl SceneInfo {
    /// Reads what the description alone gives. The sizes are placeholders until [`measure`](Self::measure)
    /// sets them.
    pub fn new(scene: &SceneDef) -> Self {
        let moving_bodies = scene.description.bodies.iter().filter(|body| body.kind != Kind::Static);
        let speed_sum: f32 = moving_bodies.clone().map(|body| to_vec3(body.velocity).length()).sum();
        // Where no body moves, added bodies are light enough to float on particles.
        let light_ball = Collider { density: Some(0.3), ..Collider::new(Shape::Ball { radius: 1.0 }) };
        // A solid collider is preferred to a trigger on the same body.
        let first_collider = moving_bodies
            .clone()
            .filter(|body| body.kind != Kind::Character)
            .find_map(|body| body.colliders.iter().min_by_key(|collider| collider.trigger));
        let mut suns = scene
            .description
            .attractors
            .iter()
            .filter(|attractor| attractor.falloff == Falloff::InverseSquare);
        Self {
            view_bounds: Bounds::point(Vec3::ZERO).grown(1.0),
            spawn_radius: 0.05,
            spawn_template: first_collider.map_or(light_ball, Collider::clone),
            speed: speed_sum / moving_bodies.count().max(1) as f32,
            sun: suns.find(|attractor| attractor.strength > 0.0).map(|attractor| Sun {
                position: to_vec3(attractor.position),
                strength: attractor.strength,
                radius: attractor.radius,
            }),
        }
    }

    /// Sets the view bounds and the radius of added bodies, from the scene as it is drawn before its first
    /// step. `swing` is the box through which what hangs from joints may swing.
    pub fn measure(
        mut self,
        drawable: &dyn Drawable,
        scene: &SceneDef,
        swing: Bounds,
    ) -> Result<Self, Error> {
        let mut all = Bounds::EMPTY;
        // The box round what the viewer should see: everything but obstacles, of which only balls count.
        let mut subject = Bounds::EMPTY;
        let mut levels = Bounds::EMPTY;
        let mut body_radius = Mean::default();
        let mut particle_radius = Mean::default();
        drawable.for_each_collider_view(&mut |collider| {
            let bounds = collider.bounds();
            all = all.union(bounds);
            if matches!(collider.shape, ShapeView::Parts(parts) if parts.is_level()) {
                levels = levels.union(bounds);
            }
            if collider.appearance != Appearance::Obstacle || matches!(collider.shape, ShapeView::Ball { .. })
            {
                subject = subject.union(bounds);
                body_radius.add(bounds.size().max_element() / 2.0);
            }
        })?;
        drawable.for_each_particle_view(&mut |particle| {
            subject = subject.union(Bounds::point(particle.position).grown(particle.radius));
            particle_radius.add(particle.radius);
        });
        // A level is shown whole, unless that would leave the bodies too small to see.
        if levels.size().max_element() < MAX_LEVEL_RATIO * subject.size().max_element() {
            subject = subject.union(levels);
        }
        if let Some(stream) = scene.script.stream() {
            subject = subject.union(Bounds::point(to_vec3(stream.nozzle)));
        }
        if matches!(scene.script, Script::Drive { .. }) {
            // The car may go anywhere on its course.
            subject = all.union(Bounds::point(all.center() + Vec3::Y * HEADROOM));
        }
        if matches!(scene.script, Script::Play { .. }) {
            subject = all;
        }
        if scene.description.gravity[1] < 0.0 {
            subject = subject.union(swing);
            // The bodies will fall, so the view must reach down to the floor.
            subject.min.y = all.union(subject).min.y;
        }
        let radius = body_radius.get().or(particle_radius.get()).unwrap_or(0.0);
        let span = subject.size().max_element();
        let margins = (MARGINS * span).max(Vec3::splat(MARGIN_IN_RADII * radius - span));
        let limit = Bounds { min: subject.min - margins, max: subject.max + margins };
        let mut view_bounds = subject.non_empty().map_or(all, |_| all.union(subject).intersection(limit));
        if view_bounds == subject {
            // No wall is near enough to frame the bodies, so leave some room round them.
            view_bounds = view_bounds.grown(greater(MARGIN_IN_RADII * radius - span, 0.0));
        }
        let is_drum = |body: &Body| {
            body.kind == Kind::Kinematic
                && body.angular_velocity != Spin::default()
                && body.colliders.len() > 1
        };
        if matches!(scene.script, Script::Swirl { .. }) || scene.description.bodies.iter().any(is_drum) {
            // The scene turns, so the view must hold nearly all of the circle that its corners sweep.
            view_bounds = Bounds::point(view_bounds.center()).grown(0.48 * view_bounds.size().length());
        }
        self.view_bounds = view_bounds.intersection(Bounds::LIMIT).non_empty().unwrap_or(self.view_bounds);
        if N == 2 {
            self.view_bounds.min.z = 0.0;
            self.view_bounds.max.z = 0.0;
        }
        let typical_radius = particle_radius.get().map(|radius| 6.0 * radius).or(body_radius.get());
        self.spawn_radius =
            greater(typical_radius.unwrap_or(0.0), greater(self.view_bounds.size().y / 60.0, 1e-9));
        Ok(self)
    }

    /// Whether a cuboid is a wall. A wall is thin, and is either as broad as the view bounds, or half as
    /// broad and far enough from their centre to hide much of the scene.
    pub fn is_wall(&self, collider: &ColliderView<'_>, half_extents: Vec3) -> bool {
        let thinnest = half_extents.min_position();
        let view_half_extents = self.view_bounds.size() / 2.0;
        let breadth = lesser(half_extents[(thinnest + 1) % 3], half_extents[(thinnest + 2) % 3]);
        let normal = collider.rotation * Vec3::AXES[thinnest];
        let distance =
            normal.dot(collider.position - self.view_bounds.center()).abs() + half_extents[thinnest];
        breadth > greater(1.5 * half_extents[thinnest], 0.5 * view_half_extents.min_element())
            && (breadth > view_half_extents.min_element()
                || distance > 0.7 * normal.abs().dot(view_half_extents))
    }
}

#[derive(Default)]
struct Mean {
    sum: f64,
    count: u32,
}

impl Mean {
    fn add(&mut self, value: f32) {
        self.sum += f64::from(value);
        self.count += 1;
    }

    fn get(&self) -> Option<f32> {
        (self.count > 0).then(|| (self.sum / f64::from(self.count)) as f32)
    }
}
