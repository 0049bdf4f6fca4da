//! Partitioning the bodies that have contacts into *tiles* of space, each of which one job solves in its own
//! cache.
//!
//! The tiles are the leaves of a k-d tree. A constraint between dynamic bodies of two tiles is a *boundary
//! constraint*, and those are solved on one thread, in turns with the tiles. The partition depends only on
//! the scene, so any number of threads solve the constraints in the same order.

use std::{array, cmp::Ordering};

use throng_exec::{LANES, List, Scratch, grow_to, sample};

use super::SolverKernels;
use crate::{
    broad::BodyRef,
    narrow::{Constraint, ConstraintKind, Effort},
    state::{Bodies, NONE, SolverSet},
};

/// The number of tiles is a power of two, so a tile holds from this many contacts to twice as many.
const CONTACTS_PER_TILE: usize = 2048;
const MAX_TILES: usize = 32;

/// From this much work, counted in moving colliders, a second thread repays two tiles even if they are small.
const MIN_WORK_FOR_TWO_TILES: usize = 8192;

/// The number of constraints that are sampled for each splitting plane of the k-d tree.
const SAMPLES_PER_SPLIT: usize = 64;

/// Memory is reserved for at least one constraint in this many to be a boundary constraint.
const CONSTRAINTS_PER_BOUNDARY_CONSTRAINT: usize = 16;

/// While tiles are being filled, a body's *address* is `tile << TILE_SHIFT | index in that tile`.
const TILE_SHIFT: u32 = 27;

/// A constraint, with its bodies given as indices among the solver's bodies.
#[derive(Clone, Copy)]
pub(crate) struct TileConstraint {
    /// The index of the contact, and of its manifold.
    pub contact: u32,
    /// The indices of A and B among the tile's bodies or, for a boundary constraint, among all tiles' bodies.
    pub bodies: [u32; 2],
    pub kind: ConstraintKind,
    pub is_interpenetrating: bool,
}

#[derive(Default)]
pub(crate) struct Tile {
    /// The constraints, sorted by contact.
    pub constraints: List<TileConstraint>,
    /// The first body is a dummy, for empty SIMD lanes. A body that is not dynamic is listed again for each
    /// of its contacts, so that those contacts share no body and can have the same colour.
    pub bodies: List<BodyRef>,
}

impl Tile {
    /// Returns the body's index in the tile.
    #[inline]
    fn add_body(&mut self, body: BodyRef) -> u32 {
        self.bodies.push(body);
        self.bodies.len() as u32 - 1
    }
}

#[derive(Default)]
pub(crate) struct Tiling<const N: usize> {
    /// Only the first `tile_count` tiles are in use. The others keep their memory.
    tiles: Vec<Tile>,
    tile_count: usize,
    /// The boundary constraints, sorted by contact.
    pub boundary: List<TileConstraint>,
    /// See [`Tiling::body_indices`]. It holds addresses until the tiles are complete.
    body_indices: Scratch<u32>,
    /// The k-d tree's splitting planes, as an axis and a coordinate. The root is at 1, and the children of
    /// node `i` are at `2 i` and `2 i + 1`.
    splits: Vec<(usize, f32)>,
    samples: List<[f32; N]>,
    /// The indices of the constraints that are being partitioned, and the rows of their dynamic bodies.
    contacts: Scratch<u32>,
    rows: Scratch<u32>,
}

impl<const N: usize> Tiling<N> {
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles[..self.tile_count]
    }

    pub fn body_count(&self) -> usize {
        self.tiles().iter().map(|tile| tile.bodies.len()).sum()
    }

    /// For each moving row, its index among the bodies of all tiles, or `NONE` if it is not a dynamic body
    /// with a contact. The list is padded with `NONE` to a whole number of body blocks.
    pub fn body_indices(&self) -> &[u32] {
        &self.body_indices
    }

    pub fn set_body_index(&mut self, row: usize, index: u32) {
        self.body_indices[row] = index;
    }

    /// Distributes the constraints that have this `effort`, and their bodies, among tiles.
    pub fn partition<D: SolverKernels<N>>(
        &mut self,
        bodies: &Bodies<N, D>,
        constraints: &[Constraint],
        effort: Effort,
    ) {
        let has_effort = constraints.iter().map(|constraint| constraint.has_effort(effort));
        let active_count = indices_where(self.contacts.room(constraints.len()), has_effort).len();
        let min_tiles = if active_count * D::CONTACT_COST >= MIN_WORK_FOR_TWO_TILES { 2 } else { 1 };
        self.tile_count = 1 << (active_count / CONTACTS_PER_TILE).clamp(min_tiles, MAX_TILES).ilog2();
        let moving_count = bodies.sets.rows(SolverSet::Moving).len();

        self.build_tree(bodies, constraints, effort);
        self.assign_bodies(bodies, constraints, active_count, moving_count);
        self.assign_constraints(constraints, active_count, moving_count);
        self.resolve_addresses(moving_count);
        self.reserve(active_count);
    }

    /// Chooses the splitting planes, from the positions of a sample of the constraints' dynamic bodies.
    fn build_tree<D: SolverKernels<N>>(
        &mut self,
        bodies: &Bodies<N, D>,
        constraints: &[Constraint],
        effort: Effort,
    ) {
        let sampled = sample(constraints.len(), (self.tile_count - 1) * SAMPLES_PER_SPLIT)
            .filter(|&index| constraints[index].has_effort(effort))
            .filter_map(|index| constraints[index].body_refs.into_iter().find(|body| body.is_dynamic()));
        self.samples.clear();
        self.samples.extend(sampled.map(|body| position(bodies, body)));
        self.samples.reserve_for(self.tile_count * SAMPLES_PER_SPLIT);
        self.splits.resize(self.tile_count, (0, 0.0));
        split(&mut self.splits, 1, &mut self.samples);
    }

    /// Empties the tiles, adds each dynamic body that has a constraint to its tile, and notes its address.
    fn assign_bodies<D: SolverKernels<N>>(
        &mut self,
        bodies: &Bodies<N, D>,
        constraints: &[Constraint],
        active_count: usize,
        moving_count: usize,
    ) {
        let tiles = grow_to(&mut self.tiles, self.tile_count);
        for tile in tiles.iter_mut() {
            tile.constraints.clear();
            tile.bodies.clear();
            tile.add_body(BodyRef::RESTING);
        }

        // One extra entry, at `moving_count`, stands for all bodies that are not dynamic. It saves a branch.
        let addresses = self.body_indices.room((moving_count + 1).next_multiple_of(LANES));
        addresses.fill(NONE);
        let addresses = &mut addresses[..=moving_count];
        for &contact in &self.contacts[..active_count] {
            for body in constraints[contact as usize].body_refs {
                addresses[body.dynamic_row_or(moving_count)] = 0;
            }
        }
        addresses[moving_count] = NONE;

        let splits = self.splits.as_slice();
        let has_contact = addresses.iter().map(|&address| address != NONE);
        for &row in indices_where(self.rows.room(addresses.len()), has_contact) {
            let body = BodyRef::moving(row as usize, true);
            let tile = tile_at(splits, position(bodies, body));
            addresses[row as usize] = (tile as u32) << TILE_SHIFT | tiles[tile].add_body(body);
        }
    }

    /// Adds each constraint to the tile of its dynamic bodies, or to the boundary if they are in two tiles.
    fn assign_constraints(&mut self, constraints: &[Constraint], active_count: usize, moving_count: usize) {
        let tiles = &mut self.tiles[..self.tile_count];
        let addresses = &self.body_indices[..=moving_count];
        self.boundary.clear();
        for &contact in &self.contacts[..active_count] {
            let constraint = &constraints[contact as usize];
            let [body_a, body_b] = constraint.body_refs;
            let kind = constraint.kind();
            let is_interpenetrating = constraint.is_interpenetrating();
            let a = addresses[body_a.dynamic_row_or(moving_count)];
            let b = addresses[body_b.dynamic_row_or(moving_count)];
            // `NONE` is above every address, so the lesser of the two belongs to a dynamic body.
            let tile = &mut tiles[tile_of(a.min(b))];
            let bodies = match (a, b) {
                (NONE, _) => [tile.add_body(body_a), index_in_tile(b)],
                (_, NONE) => [index_in_tile(a), tile.add_body(body_b)],
                _ if tile_of(a ^ b) == 0 => [index_in_tile(a), index_in_tile(b)],
                _ => {
                    self.boundary.push(TileConstraint { contact, bodies: [a, b], kind, is_interpenetrating });
                    continue;
                }
            };
            tile.constraints.push(TileConstraint { contact, bodies, kind, is_interpenetrating });
        }
    }

    /// Replaces each address by an index among the bodies of all tiles. With one tile, the two are equal.
    fn resolve_addresses(&mut self, moving_count: usize) {
        if self.tile_count == 1 {
            return;
        }
        let mut first_bodies = [0_u32; MAX_TILES];
        for tile in 1..self.tile_count {
            first_bodies[tile] = first_bodies[tile - 1] + self.tiles[tile - 1].bodies.len() as u32;
        }
        let resolve = |address| {
            if address == NONE { NONE } else { first_bodies[tile_of(address)] + index_in_tile(address) }
        };
        for constraint in self.boundary.iter_mut() {
            constraint.bodies = constraint.bodies.map(resolve);
        }
        for address in &mut self.body_indices[..=moving_count] {
            *address = resolve(*address);
        }
    }

    /// Reserves memory for later steps. The splitting planes move from step to step, so each of several
    /// tiles reserves one and a half times the mean size of a tile.
    fn reserve(&mut self, active_count: usize) {
        let count = self.tile_count;
        let body_count = self.body_count();
        let per_tile = |total: usize| total / count + if count > 1 { total / count / 2 } else { 0 };
        for tile in &mut self.tiles[..count] {
            tile.constraints.reserve_for(tile.constraints.len().max(per_tile(active_count)));
            tile.bodies.reserve_for(tile.bodies.len().max(per_tile(body_count)));
        }
        let expected = if count > 1 { active_count / CONSTRAINTS_PER_BOUNDARY_CONSTRAINT } else { 0 };
        let capacity = self.boundary.len().max(expected);
        self.boundary.reserve_for(capacity);
    }
}

/// Lists the indices of the `flags` that are true, in `room` for all of them. In a crowd the flags are as
/// good as random, so this has no branch.
#[inline(always)]
fn indices_where(room: &mut [u32], flags: impl Iterator<Item = bool>) -> &[u32] {
    let mut len = 0;
    for (index, flag) in (0..).zip(flags) {
        room[len] = index;
        len += usize::from(flag);
    }
    &room[..len]
}

#[inline(always)]
fn position<const N: usize, D: SolverKernels<N>>(bodies: &Bodies<N, D>, body: BodyRef) -> [f32; N] {
    let (hot, lane) = bodies.hot(body.row());
    hot.position.get(lane)
}

#[inline(always)]
fn tile_of(address: u32) -> usize {
    (address >> TILE_SHIFT) as usize
}

#[inline(always)]
fn index_in_tile(address: u32) -> u32 {
    address & ((1 << TILE_SHIFT) - 1)
}

/// Builds the subtree at `node`. Each node splits its `points` at their median, along the axis on which
/// their interquartile range is widest.
fn split<const N: usize>(splits: &mut [(usize, f32)], node: usize, points: &mut [[f32; N]]) {
    if node >= splits.len() {
        return;
    }
    let len = points.len();
    let mut nth = |axis: usize, rank: usize| {
        if len == 0 { 0.0 } else { points.select_nth_unstable_by(rank, |a, b| compare(a, b, axis)).1[axis] }
    };
    let spreads: [f32; N] = array::from_fn(|axis| nth(axis, len * 3 / 4) - nth(axis, len / 4));
    let axis = (0..N).fold(0, |best, axis| if spreads[axis] > spreads[best] { axis } else { best });
    splits[node] = (axis, nth(axis, len / 2));
    let (low, high) = points.split_at_mut(len / 2);
    split(splits, 2 * node, low);
    split(splits, 2 * node + 1, high);
}

/// Orders points along an axis. Only equal points tie, so the two halves of a split do not depend on the
/// standard library's selection algorithm.
fn compare<const N: usize>(a: &[f32; N], b: &[f32; N], axis: usize) -> Ordering {
    // Adding zero clears the sign of a zero, on which no result may depend.
    let [a, b] = [a, b].map(|point| point.map(|x| x + 0.0));
    a[axis].total_cmp(&b[axis]).then_with(|| a.map(f32::to_bits).cmp(&b.map(f32::to_bits)))
}

/// Descends the k-d tree to the tile that contains `point`.
#[inline]
fn tile_at<const N: usize>(splits: &[(usize, f32)], point: [f32; N]) -> usize {
    let mut node = 1;
    while let Some(&(axis, coordinate)) = splits.get(node) {
        node = 2 * node + usize::from(point[axis] >= coordinate);
    }
    node - splits.len()
}
