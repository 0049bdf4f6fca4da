//! Measures overlap, drift and energy from the poses and velocities of a scene's bodies. It uses parry's
//! geometry for every engine, so that all are measured alike.

use throng_pairs::{Aabb, PairFinder};
use throng_scenes::Kind;

use super::{
    N, geometry,
    motion::Motion,
    rapier::{
        math::{Pose, Vector},
        parry::{query, shape::SharedShape},
    },
    scenes::SceneDef,
};

/// A collider as parry sees it.
struct BodyShape {
    body: usize,
    shape: SharedShape,
    offset: Pose,
}

pub struct QualityMeter {
    colliders: Vec<BodyShape>,
    is_dynamic: Vec<bool>,
    finder: PairFinder<N>,
}

impl QualityMeter {
    pub fn new(scene: &SceneDef) -> Self {
        let mut colliders: Vec<BodyShape> = Vec::new();
        for (body, description) in scene.description.bodies.iter().enumerate() {
            colliders.extend(description.colliders.iter().map(|collider| BodyShape {
                body,
                shape: geometry::shape(&collider.shape),
                offset: geometry::pose(collider.offset, collider.rotation),
            }));
        }
        Self {
            colliders,
            is_dynamic: scene.description.bodies.iter().map(|body| body.kind == Kind::Dynamic).collect(),
            finder: PairFinder::new(),
        }
    }

    /// Returns the deepest penetration between colliders of different bodies, in metres.
    pub fn deepest_overlap(&mut self, motions: &[Motion]) -> f32 {
        let pose = |collider: &BodyShape| {
            geometry::pose(motions[collider.body].position, motions[collider.body].rotation) * collider.offset
        };
        let bounds = |collider: &BodyShape| {
            let bounds = collider.shape.compute_aabb(&pose(collider));
            Aabb { min: bounds.mins.into(), max: bounds.maxs.into() }
        };
        let boxes: Vec<Aabb<N>> = self.colliders.iter().map(bounds).collect();
        let depth = |pair: &[u32; 2]| {
            let [a, b] = pair.map(|index| &self.colliders[index as usize]);
            let separation = match (a.shape.as_cuboid(), b.shape.as_cuboid()) {
                // The general query can be out by most of the size of small cuboids that barely touch.
                (Some(first), Some(second)) => {
                    geometry::cuboid_separation(first, second, &pose(a).inv_mul(&pose(b)))
                }
                _ => {
                    query::contact(&pose(a), &*a.shape, &pose(b), &*b.shape, 0.0)
                        .expect("parry knows these shapes")?
                        .dist
                }
            };
            // Against a vast floor the general query can give far more than parts even the two boxes.
            let [first, second] = pair.map(|index| boxes[index as usize]);
            let pushes = (0..N)
                .flat_map(|axis| [first.max[axis] - second.min[axis], second.max[axis] - first.min[axis]]);
            let depth = pushes.fold(-separation, |least, push| if push < least { push } else { least });
            (a.body != b.body && separation < 0.0).then_some(depth)
        };
        self.finder
            .find(&boxes)
            .expect("no body is lost")
            .iter()
            .filter_map(depth)
            .max_by(f32::total_cmp)
            .unwrap_or(0.0)
    }

    /// Returns the mean distance that the dynamic bodies have moved, in metres.
    pub fn drift(&self, before: &[Motion], after: &[Motion]) -> f32 {
        let distance =
            |body: usize| Vector::from(before[body].position).distance(after[body].position.into());
        let dynamic = (0..before.len()).filter(|&body| self.is_dynamic[body]);
        dynamic.clone().map(distance).sum::<f32>() / dynamic.count() as f32
    }

    /// Returns the kinetic energy of the dynamic bodies, `Σ (m v² + ω · I ω) / 2`, at a density of 1.
    pub fn energy(&self, motions: &[Motion]) -> f64 {
        let collider_energy = |collider: &BodyShape| {
            let mass = collider.shape.mass_properties(1.0);
            let motion = motions[collider.body];
            let linear = mass.mass() * Vector::from(motion.velocity).length_squared() / 2.0;
            f64::from(linear + geometry::rotational_energy(&mass, motion.rotation, motion.spin))
        };
        self.colliders.iter().filter(|collider| self.is_dynamic[collider.body]).map(collider_energy).sum()
    }
}
