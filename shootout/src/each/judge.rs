//! How well an engine did, judged from its bodies' poses alone, by parry's geometry for every engine.

use throng_pairs::{Aabb, PairFinder};
use throng_scenes::Kind;

use super::{
    N, geometry,
    motion::Motion,
    rapier::{
        math::{Pose, Vector},
        parry::{mass_properties::MassProperties, query, shape::SharedShape},
    },
    scenes::SceneDef,
};

struct Piece {
    body: usize,
    shape: SharedShape,
    offset: Pose,
}

pub struct Judge {
    pieces: Vec<Piece>,
    is_dynamic: Vec<bool>,
    finder: PairFinder<N>,
}

impl Judge {
    pub fn new(scene: &SceneDef) -> Self {
        let mut pieces: Vec<Piece> = Vec::new();
        for (body, keys) in scene.description.bodies.iter().enumerate() {
            pieces.extend(keys.colliders.iter().map(|collider| Piece {
                body,
                shape: geometry::shape(&collider.shape),
                offset: geometry::pose(collider.offset, collider.rotation),
            }));
        }
        Self {
            pieces,
            is_dynamic: scene.description.bodies.iter().map(|body| body.kind == Kind::Dynamic).collect(),
            finder: PairFinder::new(),
        }
    }

    /// In metres.
    pub fn deepest_overlap(&mut self, motions: &[Motion]) -> f32 {
        let pose = |piece: &Piece| -> Pose {
            geometry::pose(motions[piece.body].position, motions[piece.body].rotation) * piece.offset
        };
        let bounds = |piece: &Piece| -> Aabb<N> {
            let bounds = piece.shape.compute_aabb(&pose(piece));
            Aabb { min: bounds.mins.into(), max: bounds.maxs.into() }
        };
        let boxes: Vec<Aabb<N>> = self.pieces.iter().map(bounds).collect();
        let depth = |pair: &[u32; 2]| -> Option<f32> {
            let [a, b]: [&Piece; 2] = pair.map(|index| &self.pieces[index as usize]);
            let contact = query::contact(&pose(a), &*a.shape, &pose(b), &*b.shape, 0.0)
                .expect("parry knows these shapes");
            contact.filter(|_| a.body != b.body).map(|contact| -contact.dist)
        };
        self.finder
            .find(&boxes)
            .expect("no body is lost")
            .iter()
            .filter_map(depth)
            .max_by(f32::total_cmp)
            .unwrap_or(0.0)
    }

    /// The mean distance that the dynamic bodies have moved, in metres.
    pub fn drift(&self, before: &[Motion], after: &[Motion]) -> f32 {
        let distance = |body: usize| -> f32 {
            Vector::from(before[body].position).distance(after[body].position.into())
        };
        let dynamic = (0..before.len()).filter(|&body| self.is_dynamic[body]);
        dynamic.clone().map(distance).sum::<f32>() / dynamic.count() as f32
    }

    /// Kinetic, at a density of 1.
    pub fn energy(&self, motions: &[Motion]) -> f64 {
        let of_piece = |piece: &Piece| -> f64 {
            let (mass, motion): (MassProperties, Motion) =
                (piece.shape.mass_properties(1.0), motions[piece.body]);
            let linear: f32 = mass.mass() * Vector::from(motion.velocity).length_squared() / 2.0;
            f64::from(linear + geometry::spin_energy(&mass, motion.rotation, motion.spin))
        };
        self.pieces.iter().filter(|piece| self.is_dynamic[piece.body]).map(of_piece).sum()
    }
}
