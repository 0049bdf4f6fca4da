//! Partitioning the bodies that have contacts into *tiles* of space, each of which one job solves in its own
//! cache.
//!
//! The tiles are the leaves of a k-d tree. A constraint between dynamic bodies of two tiles is a *boundary
//! constraint*, and those are solved on one thread, in turns with the tiles. So are the constraints of a
//! [burdened](Burdens) linkage. The partition depends only on
//! the scene, so any number of threads solve the constraints in the same order.

use throng_exec::{LANES, List, Scratch, grow_to, sample};

use super::{
    SolverKernels, TileJoint,
    colouring::Colourable,
    kd_tree::{split, tile_at},
};
use crate::{
    broad::BodyRef,
    joint::{Burdens, Class, JointConstraint, JointPlan},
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

impl Colourable for TileConstraint {
    #[inline(always)]
    fn bodies(&self) -> [u32; 2] {
        self.bodies
    }

    #[inline(always)]
    fn kind(&self) -> usize {
        self.kind as usize
    }
}

#[derive(Default)]
pub(crate) struct Tile {
    /// The constraints, sorted by contact.
    pub constraints: List<TileConstraint>,
    pub joints: List<TileJoint>,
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
    pub boundary_joints: List<TileJoint>,
    /// See [`Tiling::body_indices`]. It holds addresses until the tiles are complete.
    body_indices: Scratch<u32>,
    /// The k-d tree.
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
    /// with a contact or a joint. The list is padded with `NONE` to a whole number of body blocks.
    pub fn body_indices(&self) -> &[u32] {
        &self.body_indices
    }

    pub fn set_body_index(&mut self, row: usize, index: u32) {
        self.body_indices[row] = index;
    }

    /// Distributes the constraints and the joints that have this `effort`, and their bodies, among tiles. Of
    /// a joint that is solved directly, only the bodies are taken.
    pub fn partition<D: SolverKernels<N>>(
        &mut self,
        bodies: &Bodies<N, D>,
        constraints: &[Constraint],
        JointPlan { constraints: joints, burdens, .. }: &JointPlan,
        effort: Effort,
    ) {
        let has_effort = constraints.iter().map(|constraint| constraint.has_effort(effort));
        let active_count = indices_where(self.contacts.room(constraints.len()), has_effort).len();
        let joint_count =
            joints.iter().filter(|joint| joint.effort == effort && joint.class != Class::Direct).count();
        let work = active_count + joint_count;
        let min_tiles = if work * D::CONTACT_COST >= MIN_WORK_FOR_TWO_TILES { 2 } else { 1 };
        self.tile_count = 1 << (work / CONTACTS_PER_TILE).clamp(min_tiles, MAX_TILES).ilog2();
        let moving_count = bodies.sets.rows(SolverSet::Moving).len();

        self.build_tree(bodies, constraints, joints, effort);
        let joint_bodies = joints.iter().filter(|joint| joint.effort == effort).map(|joint| joint.body_refs);
        self.assign_bodies(bodies, constraints, joint_bodies, active_count, moving_count);
        self.assign_constraints(constraints, active_count, moving_count);
        self.assign_joints(joints, effort, moving_count);
        if !burdens.is_empty() {
            self.gather_burdened(burdens, constraints, joints);
        }
        self.resolve_addresses(moving_count);
        self.reserve(active_count, joint_count);
    }

    /// Chooses the splitting planes, from the positions of a sample of the constraints' dynamic bodies.
    fn build_tree<D: SolverKernels<N>>(
        &mut self,
        bodies: &Bodies<N, D>,
        constraints: &[Constraint],
        joints: &[JointConstraint],
        effort: Effort,
    ) {
        let body_refs = |index: usize| match index.checked_sub(constraints.len()) {
            None => constraints[index].has_effort(effort).then_some(constraints[index].body_refs),
            Some(row) => (joints[row].effort == effort).then_some(joints[row].body_refs),
        };
        let sampled = sample(constraints.len() + joints.len(), (self.tile_count - 1) * SAMPLES_PER_SPLIT)
            .filter_map(|index| body_refs(index)?.into_iter().find(|body| body.is_dynamic()));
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
        joint_bodies: impl Iterator<Item = [BodyRef; 2]>,
        active_count: usize,
        moving_count: usize,
    ) {
        let tiles = grow_to(&mut self.tiles, self.tile_count);
        for tile in tiles.iter_mut() {
            tile.constraints.clear();
            tile.joints.clear();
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
        joint_bodies.flatten().for_each(|body| addresses[body.dynamic_row_or(moving_count)] = 0);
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
            let (kind, is_interpenetrating) = (constraint.kind(), constraint.is_interpenetrating());
            let (tile, bodies) = locate(tiles, addresses, constraint.body_refs);
            let list = tile.map_or(&mut self.boundary, |tile| &mut tile.constraints);
            list.push(TileConstraint { contact, bodies, kind, is_interpenetrating });
        }
    }

    fn assign_joints(&mut self, joints: &[JointConstraint], effort: Effort, moving_count: usize) {
        let tiles = &mut self.tiles[..self.tile_count];
        let addresses = &self.body_indices[..=moving_count];
        self.boundary_joints.clear();
        for (row, &JointConstraint { body_refs, layout, class, effort: own }) in (0..).zip(joints) {
            if own == effort && class != Class::Direct {
                let (tile, bodies) = locate(tiles, addresses, body_refs);
                let list = tile.map_or(&mut self.boundary_joints, |tile| &mut tile.joints);
                list.push(TileJoint { row, bodies, layout, class });
            }
        }
    }

    /// Moves the joints and the contacts of the burdened linkages to the boundary, where they can take turns.
    fn gather_burdened(&mut self, burdens: &Burdens, constraints: &[Constraint], joints: &[JointConstraint]) {
        for (number, tile) in (0_u32..).zip(&mut self.tiles[..self.tile_count]) {
            let addresses = |indices: [u32; 2]| indices.map(|index| number << TILE_SHIFT | index);
            let moved = tile
                .constraints
                .extract_if(.., |it| burdens.include(constraints[it.contact as usize].body_refs));
            self.boundary.extend(moved.map(|it| TileConstraint { bodies: addresses(it.bodies), ..it }));
            let moved = tile.joints.extract_if(.., |it| burdens.include(joints[it.row as usize].body_refs));
            self.boundary_joints.extend(moved.map(|it| TileJoint { bodies: addresses(it.bodies), ..it }));
        }
        self.boundary.sort_unstable_by_key(|constraint| constraint.contact);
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
        self.boundary_joints.iter_mut().for_each(|joint| joint.bodies = joint.bodies.map(resolve));
        for constraint in self.boundary.iter_mut() {
            constraint.bodies = constraint.bodies.map(resolve);
        }
        for address in &mut self.body_indices[..=moving_count] {
            *address = resolve(*address);
        }
    }

    /// Reserves memory for later steps. The splitting planes move from step to step, so each of several
    /// tiles reserves one and a half times the mean size of a tile.
    fn reserve(&mut self, active_count: usize, joint_count: usize) {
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
        if joint_count > 0 {
            for Tile { joints, .. } in &mut self.tiles[..count] {
                joints.reserve_for(joints.len().max(per_tile(joint_count)));
            }
            let expected = if count > 1 { joint_count / CONSTRAINTS_PER_BOUNDARY_CONSTRAINT } else { 0 };
            let capacity = self.boundary_joints.len().max(expected);
            self.boundary_joints.reserve_for(capacity);
        }
    }
}

/// The tile of a constraint between these bodies, and their indices in it. If they are dynamic bodies of two
/// tiles, there is no tile, and their addresses are returned.
#[inline(always)]
fn locate<'a>(
    tiles: &'a mut [Tile],
    addresses: &[u32],
    [body_a, body_b]: [BodyRef; 2],
) -> (Option<&'a mut Tile>, [u32; 2]) {
    let a = addresses[body_a.dynamic_row_or(addresses.len() - 1)];
    let b = addresses[body_b.dynamic_row_or(addresses.len() - 1)];
    // `NONE` is above every address, so the lesser of the two belongs to a dynamic body.
    let tile = &mut tiles[tile_of(a.min(b))];
    let bodies = match (a, b) {
        (NONE, _) => [tile.add_body(body_a), index_in_tile(b)],
        (_, NONE) => [index_in_tile(a), tile.add_body(body_b)],
        _ if tile_of(a ^ b) == 0 => [index_in_tile(a), index_in_tile(b)],
        _ => return (None, [a, b]),
    };
    (Some(tile), bodies)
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
