//! The scale of a scene as it begins, so that a camera and a user's hands can suit any scene.

use glam::Vec3;
use throng::Error;
use throng_exec::{greater, lesser};

use super::{Body, Collider, N, SceneDef, Shape, Spin};
use crate::{Appearance, Bounds, ColliderView, Drawable, Falloff, Kind, Script, ShapeView, sight::widen};

/// How far beyond what moves the stage may reach to take in walls, as a share of its longest side.
const MARGINS: Vec3 = if N == 2 { Vec3::new(0.15, 0.6, 0.0) } else { Vec3::splat(0.05) };

/// Round a few bodies it may reach this many of their radii.
const ELBOW_ROOM: f32 = 20.0;

#[derive(Clone, Debug)]
pub struct Survey {
    pub stage: Bounds,
    /// The radius of a body that a user adds.
    pub toy_radius: f32,
    /// What it is made of.
    pub stuff: Collider,
    /// The mean speed of the bodies that move.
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

impl Survey {
    /// All but the sizes, which [`measure`](Self::measure) adds.
    pub fn new(scene: &SceneDef) -> Self {
        let movers = scene.description.bodies.iter().filter(|body| body.kind != Kind::Static);
        let speeds: f32 = movers.clone().map(|body| widen(body.velocity).length()).sum();
        // Light enough to float on particles.
        let cork = Collider { density: Some(0.3), ..Collider::new(Shape::Ball { radius: 1.0 }) };
        let mut suns =
            scene.description.attractors.iter().filter(|keys| keys.falloff == Falloff::InverseSquare);
        Self {
            stage: Bounds::point(Vec3::ZERO).grown(1.0),
            toy_radius: 0.05,
            stuff: (movers
                .clone()
                .find_map(|body| body.colliders.iter().min_by_key(|collider| collider.trigger)))
            .map_or(cork, Collider::clone),
            speed: speeds / movers.count().max(1) as f32,
            sun: suns.find(|keys| keys.strength > 0.0).map(|keys| Sun {
                position: widen(keys.position),
                strength: keys.strength,
                radius: keys.radius,
            }),
        }
    }

    pub fn measure(mut self, sight: &dyn Drawable, scene: &SceneDef) -> Result<Self, Error> {
        let (mut all, mut action): (Bounds, Bounds) = (Bounds::EMPTY, Bounds::EMPTY);
        let [mut bodies, mut grains]: [Mean; 2] = Default::default();
        sight.for_each_collider_view(&mut |model| {
            let bounds: Bounds = model.bounds();
            all = all.union(bounds);
            if model.appearance != Appearance::Obstacle || matches!(model.shape, ShapeView::Ball { .. }) {
                action = action.union(bounds);
                bodies.add(bounds.size().max_element() / 2.0);
            }
        })?;
        sight.for_each_particle_view(&mut |grain| {
            action = action.union(Bounds::point(grain.position).grown(grain.radius));
            grains.add(grain.radius);
        });
        if let Script::Stir { stream: Some(stream), .. } = scene.script {
            action = action.union(Bounds::point(widen(stream.nozzle)));
        }
        if scene.description.gravity[1] < 0.0 {
            // They will fall to the floor.
            action.min.y = all.union(action).min.y;
        }
        let (radius, span): (f32, f32) =
            (bodies.get().or(grains.get()).unwrap_or(0.0), action.size().max_element());
        let margins: Vec3 = (MARGINS * span).max(Vec3::splat(ELBOW_ROOM * radius - span));
        let about = Bounds { min: action.min - margins, max: action.max + margins };
        let mut stage: Bounds = action.non_empty().map_or(all, |_| all.union(action).intersection(about));
        if stage == action {
            // No wall is near to frame them.
            stage = stage.grown(greater(ELBOW_ROOM * radius - span, 0.0));
        }
        let is_drum = |body: &Body| {
            body.kind == Kind::Kinematic
                && body.angular_velocity != Spin::default()
                && body.colliders.len() > 1
        };
        if matches!(scene.script, Script::Swirl { .. }) || scene.description.bodies.iter().any(is_drum) {
            // Its corners will come round.
            stage = Bounds::point(stage.center()).grown(0.48 * stage.size().length());
        }
        self.stage = stage.intersection(Bounds::LIMIT).non_empty().unwrap_or(self.stage);
        if N == 2 {
            (self.stage.min.z, self.stage.max.z) = (0.0, 0.0);
        }
        let fitting: Option<f32> = grains.get().map(|radius| 6.0 * radius).or(bodies.get());
        self.toy_radius = greater(fitting.unwrap_or(0.0), greater(self.stage.size().y / 60.0, 1e-9));
        Ok(self)
    }

    /// Whether a box is thin, and either as broad as the stage, or half that and far enough out to hide much of it.
    pub fn is_wall(&self, model: &ColliderView<'_>, half_extents: Vec3) -> bool {
        let (thinnest, reach): (usize, Vec3) = (half_extents.min_position(), self.stage.size() / 2.0);
        let breadth: f32 = lesser(half_extents[(thinnest + 1) % 3], half_extents[(thinnest + 2) % 3]);
        let normal: Vec3 = model.rotation * Vec3::AXES[thinnest];
        let distance: f32 = normal.dot(model.position - self.stage.center()).abs() + half_extents[thinnest];
        breadth > greater(1.5 * half_extents[thinnest], 0.5 * reach.min_element())
            && (breadth > reach.min_element() || distance > 0.7 * normal.abs().dot(reach))
    }
}

#[derive(Default)]
struct Mean {
    sum: f64,
    count: u32,
}

impl Mean {
    fn add(&mut self, value: f32) {
        (self.sum, self.count) = (self.sum + f64::from(value), self.count + 1);
    }

    fn get(&self) -> Option<f32> {
        (self.count > 0).then(|| (self.sum / f64::from(self.count)) as f32)
    }
}
