//! An island's copies of the colliders that it may touch, laid out as the narrow phase reads them.

use throng_pairs::Aabb;

use super::bodies::IslandBodies;
use crate::{
    broad::{PlacementJob, PredictedMotion},
    narrow::Solids,
    solver::SolverKernels,
    state::{ColliderProxy, LocalShape, PairFilter, SolverSet, State},
};

/// A moving body brings all its solids along, so that a blow finds them, unless it has more than this many.
const MAX_SIBLINGS: u32 = 64;

#[derive(Default)]
pub(super) struct IslandColliders<const N: usize, D: SolverKernels<N>> {
    /// Each collider's row in the world and its index here, sorted.
    indices: Vec<[u32; 2]>,
    shapes: Vec<LocalShape<N, D>>,
    pub proxies: Vec<ColliderProxy<N>>,
    oriented_shapes: Vec<D::OrientedShape>,
    pub pair_filters: Vec<PairFilter>,
    /// The index of each collider's body in the island.
    pub owners: Vec<u32>,
    /// Each collider's tight box, measured from the island's origin.
    pub boxes: Vec<Aabb<N>>,
    /// A static collider's motion is that of all resting ones.
    pub motions: Vec<PredictedMotion<N>>,
}

impl<const N: usize, D: SolverKernels<N>> IslandColliders<N, D> {
    pub fn clear(&mut self) {
        let Self { indices, shapes, proxies, oriented_shapes, pair_filters, owners, boxes, motions } = self;
        indices.clear();
        shapes.clear();
        proxies.clear();
        oriented_shapes.clear();
        pair_filters.clear();
        owners.clear();
        boxes.clear();
        motions.clear();
    }

    pub fn len(&self) -> usize {
        self.proxies.len()
    }

    pub fn is_static(&self, index: usize) -> bool {
        self.pair_filters[index].exclusion_group == PairFilter::RESTING
    }

    /// The index of the collider in a slot. It is added if need be, with its body and its siblings.
    pub fn index_of(&mut self, state: &State<N, D>, bodies: &mut IslandBodies<N, D>, slot: u32) -> u32 {
        let world = &state.colliders;
        let count = self.len();
        let index = self.find_or_add(state, bodies, world.pool.row(slot));
        let owner = &state.bodies.pool[world.pool[slot].body];
        if self.len() > count && (2..=MAX_SIBLINGS).contains(&owner.collider_count) {
            for row in world.of(owner).filter(|&slot| world.is_solid(slot)).map(|slot| world.pool.row(slot)) {
                if world.sets.of(row) == SolverSet::Moving {
                    self.find_or_add(state, bodies, row);
                }
            }
        }
        index
    }

    fn find_or_add(&mut self, state: &State<N, D>, bodies: &mut IslandBodies<N, D>, row: usize) -> u32 {
        let place = match self.indices.binary_search_by_key(&(row as u32), |entry| entry[0]) {
            Ok(place) => return self.indices[place][1],
            Err(place) => place,
        };
        let world = &state.colliders;
        let index = self.len();
        let owner = bodies.index_of(&state.bodies, state.bodies.pool.row(world.owners[row]));
        self.indices.insert(place, [row as u32, index as u32]);
        self.shapes.push(world.shapes[row].clone());
        self.proxies.push(world.proxies[row]);
        self.oriented_shapes.push(D::OrientedShape::default());
        self.pair_filters.push(world.pair_filters[row]);
        self.owners.push(owner as u32);
        self.motions.push(PredictedMotion::default());
        let oriented = self.oriented_shapes.last_mut();
        self.boxes.push(self.shapes[index].place(bodies.view(owner), &mut self.proxies[index], oriented));
        index as u32
    }

    /// Places the moving colliders, and predicts their motion over the next `horizon` seconds.
    pub fn place(&mut self, bodies: &IslandBodies<N, D>, horizon: f32) {
        let Self { shapes, proxies, oriented_shapes, pair_filters, owners, boxes, motions, .. } = self;
        let mut job = PlacementJob { shapes, owners, pair_filters, proxies, boxes, oriented_shapes };
        for (index, motion) in motions.iter_mut().enumerate() {
            if job.pair_filters[index].exclusion_group != PairFilter::RESTING {
                (job.boxes[index], *motion) =
                    job.place_and_predict(index, bodies.view(job.owners[index] as usize), horizon);
            }
        }
    }

    pub fn solids<'a>(&'a self, state: &'a State<N, D>) -> Solids<'a, N, D> {
        let Self { shapes, proxies, oriented_shapes, pair_filters, owners, .. } = self;
        Solids {
            shapes,
            proxies,
            oriented_shapes,
            pair_filters,
            owners,
            materials: &state.colliders.materials,
            surfaces: &state.colliders.surfaces,
            treads: &state.colliders.treads,
        }
    }
}
