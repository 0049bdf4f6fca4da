//! Partitioning the bodies that have contacts into *tiles* of space, each of which one job solves in its own
//! cache.
//!
//! The tiles are the leaves of a k-d tree. A constraint between dynamic bodies of two tiles is a *boundary
//! constraint*, and belongs to a node above both. The bodies are numbered tile by tile, so each node has a
//! range of them, and the nodes of one depth are solved in parallel. The partition depends only on the scene,
//! so any number of threads solve the constraints in the same order.
//!
//! The constraints of a node are its *part*. Two more parts are solved on one thread, and over all bodies:
//! that of the [burdened](crate::joint::Burdens) linkages, and that of the [hubs](super::hubs).

use std::{hint::select_unpredictable, mem, ops::Range};

use fearless_simd::prelude::*;
use throng_exec::{LANES, List, Scratch, Workers, grow_to, sample, vectorized};

use super::{
    SolverKernels, TileJoint,
    bins::{Binned, Bins},
    colouring::Colourable,
    hubs::Hubs,
    kd_tree::{KdTree, common_ancestor, leaves_at},
};
use crate::{
    base::StepContext,
    broad::BodyRef,
    joint::{Class, JointConstraint, JointPlan},
    narrow::{Constraint, ConstraintKind, Effort},
    state::{Bodies, NONE, SolverSet},
};

/// The number of tiles is a power of two, so a tile holds from this many contacts to twice as many.
const CONTACTS_PER_TILE: usize = 2048;
const MAX_TILES: usize = 32;

/// Until there are this many tiles, they are half of that size. Each halving costs one thread a twentieth of
/// the solve.
const DESKTOP_CORES: usize = 8;

/// From this much work, counted in moving colliders, a second thread repays two tiles even if they are small.
const MIN_WORK_FOR_TWO_TILES: usize = 8192;

/// In a world of that many bodies the threads are awake anyway. They share a few tiles as small as this.
const MIN_CONTACTS_PER_TILE: usize = 256;
const MAX_SMALL_TILES: usize = 4;

/// The number of constraints that are sampled for each splitting plane of the k-d tree.
const SAMPLES_PER_SPLIT: usize = 40;

const BLOCKS_PER_JOB: usize = 128;

/// At each depth, memory is reserved for at least one constraint in this many to be a boundary constraint.
const CONSTRAINTS_PER_BOUNDARY_CONSTRAINT: usize = 16;

/// The part of the burdened linkages. It has the number that the tree leaves free, and so does whatever else
/// belongs to no node while it is being binned.
pub(super) const BURDENED: usize = 0;
const ROOT: usize = 1;

/// A constraint, with its bodies given as indices among the solver's bodies.
#[derive(Clone, Copy, Default)]
pub(crate) struct TileConstraint {
    /// The index of the contact, and of its manifold.
    pub contact: u32,
    /// The indices of A and B among the bodies of the constraint's part.
    pub bodies: [u32; 2],
    pub kind: ConstraintKind,
    pub is_interpenetrating: bool,
    node: u8,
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

impl Binned for TileConstraint {
    #[inline(always)]
    fn node(&self) -> usize {
        self.node.into()
    }

    #[inline(always)]
    fn bodies_mut(&mut self) -> &mut [u32; 2] {
        &mut self.bodies
    }
}

#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Part {
    /// The constraints, sorted by contact, and the joints, sorted by row.
    pub constraints: List<TileConstraint>,
    pub joints: List<TileJoint>,
    /// Only a tile has bodies of its own. The first is a dummy, for empty SIMD lanes. A body that is not
    /// dynamic is listed again for each of its contacts, so that those share no body and can have one colour.
    pub bodies: List<BodyRef>,
}

impl Part {
    pub fn len(&self) -> usize {
        self.constraints.len() + self.joints.len()
    }
}

/// What a worker needs to number the bodies of a tile.
#[derive(Default)]
struct Numbering {
    /// By moving row, the body's index in the tile. Between tiles, all are zero.
    indices: Scratch<u32>,
    bodies: Scratch<u32>,
}

#[derive(Default)]
pub(crate) struct Tiling<const N: usize> {
    /// [`BURDENED`], the nodes of the tree, and then the part of the hubs. Any others only keep their memory.
    parts: Vec<Part>,
    tile_count: usize,
    /// The index of each tile's first body, and then the number of bodies.
    first_bodies: Vec<usize>,
    pub(super) hubs: Hubs,
    /// See [`Tiling::body_indices`].
    body_indices: Scratch<u32>,
    /// The k-d tree, and the leaf of each moving row. One more entry, of zero, stands for all bodies that are
    /// not dynamic.
    tree: KdTree<N>,
    leaves: Scratch<u8>,
    constraint_bins: Bins<TileConstraint>,
    joint_bins: Bins<TileJoint>,
    numberings: Vec<Numbering>,
}

impl<const N: usize> Tiling<N> {
    pub fn parts(&self) -> &[Part] {
        &self.parts[..=self.hub_part()]
    }

    /// The numbers of the parts that are tiles.
    pub fn tiles(&self) -> Range<usize> {
        self.tile_count..2 * self.tile_count
    }

    /// The nodes that may have boundary constraints, a depth at a time from the root. In 2D those are few,
    /// and the root takes them all.
    pub fn boundaries(&self) -> impl DoubleEndedIterator<Item = Range<usize>> + use<N> {
        (0..self.tile_count.ilog2().min(if N == 2 { 1 } else { u32::MAX }))
            .map(|depth| 1 << depth..2 << depth)
    }

    pub fn hub_part(&self) -> usize {
        2 * self.tile_count
    }

    pub fn body_count(&self) -> usize {
        self.first_bodies[self.tile_count]
    }

    /// The range of the bodies that a part's indices count from.
    pub fn bodies_of(&self, part: usize) -> Range<usize> {
        let node = if part == BURDENED || part == self.hub_part() { ROOT } else { part };
        let height = self.tile_count.ilog2() - node.ilog2();
        let first_body = |node: usize| self.first_bodies[(node << height) - self.tile_count];
        first_body(node)..first_body(node + 1)
    }

    /// For each moving row, its index among the bodies of all tiles, or `NONE` if it is not a dynamic body
    /// with a contact or a joint. The list is padded with `NONE` to a whole number of body blocks.
    pub fn body_indices(&self) -> &[u32] {
        &self.body_indices
    }

    pub fn set_body_index(&mut self, row: usize, index: u32) {
        self.body_indices[row] = index;
    }

    /// Distributes the constraints and the joints that have this `effort`, and their bodies. Of a joint that
    /// is solved directly, only the bodies are taken. No dynamic collider is smaller than `min_size`.
    pub fn partition<D: SolverKernels<N>>(
        &mut self,
        context @ StepContext { workers, .. }: StepContext,
        bodies: &Bodies<N, D>,
        (constraints, min_size): (&[Constraint], f32),
        plan: &JointPlan,
        effort: Effort,
    ) {
        let is_active = |constraint: &&Constraint| constraint.has_effort(effort);
        let active_count = workers.sum(constraints, |piece| piece.iter().filter(is_active).count());
        let is_wide = |joint: &&JointConstraint| joint.effort == effort && joint.class != Class::Direct;
        let joint_count = workers.sum(&plan.constraints, |piece| piece.iter().filter(is_wide).count());
        let work = active_count + joint_count;
        let moving_count = bodies.sets.rows(SolverSet::Moving).len();
        let min_tiles = if moving_count >= MIN_WORK_FOR_TWO_TILES {
            (work / MIN_CONTACTS_PER_TILE).clamp(1, MAX_SMALL_TILES)
        } else if work * D::CONTACT_COST >= MIN_WORK_FOR_TWO_TILES {
            2
        } else {
            1
        };
        let wanted = (work / CONTACTS_PER_TILE).max((2 * work / CONTACTS_PER_TILE).min(DESKTOP_CORES));
        let tile_count = 1 << wanted.clamp(min_tiles, MAX_TILES).ilog2();
        follow_tiles(&mut self.parts, &mut self.tile_count, tile_count);

        self.hubs.find(bodies, constraints.iter().filter(is_active), active_count, min_size);
        self.build_tree(bodies, constraints, &plan.constraints, effort);
        self.find_leaves(context, bodies, moving_count);
        self.bin(workers, bodies, constraints, plan, effort);
        self.fill_tiles(workers, moving_count);
        self.index_bodies(moving_count);
        self.fill_other_parts(bodies, plan);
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
        let count = (self.tile_count - 1) * SAMPLES_PER_SPLIT;
        let sampled = sample(constraints.len() + joints.len(), count)
            .filter_map(|index| body_refs(index)?.into_iter().find(|body| body.is_dynamic()));
        self.tree.build(self.tile_count, count, sampled.map(|body| position(bodies, body.row())));
    }

    fn find_leaves<D: SolverKernels<N>>(
        &mut self,
        StepContext { workers, simd, .. }: StepContext,
        bodies: &Bodies<N, D>,
        moving_count: usize,
    ) {
        let leaves = self.leaves.room((moving_count + 1).next_multiple_of(LANES));
        if self.tile_count == 1 {
            leaves.fill(ROOT as u8);
        } else {
            let (splits, blocks) =
                (self.tree.splits.as_slice(), &bodies.hot_blocks[..moving_count.div_ceil(LANES)]);
            let jobs = leaves
                .as_chunks_mut::<LANES>()
                .0
                .chunks_mut(BLOCKS_PER_JOB)
                .zip(blocks.chunks(BLOCKS_PER_JOB));
            workers.each(jobs, |(leaves, blocks)| {
                vectorized!(simd, simd => for (leaves, block) in leaves.iter_mut().zip(blocks) {
                    *leaves = leaves_at::<_, N>(splits, block.position.load(simd)).to_array().map(|leaf| leaf as u8);
                });
            });
        }
        leaves[moving_count] = 0;
    }

    fn bin<D: SolverKernels<N>>(
        &mut self,
        workers: Workers,
        bodies: &Bodies<N, D>,
        constraints: &[Constraint],
        JointPlan { constraints: joints, burdens, .. }: &JointPlan,
        effort: Effort,
    ) {
        let moving_count = bodies.sets.rows(SolverSet::Moving).len();
        let (leaves, hubs, node_count) = (&self.leaves[..=moving_count], &self.hubs, 2 * self.tile_count);
        let node_of = |body_refs: [BodyRef; 2]| {
            let [a, b] = body_refs.map(|body| leaves[body.dynamic_row_or(moving_count)]);
            let is_inside = (a == b) | (a.min(b) == 0);
            select_unpredictable(is_inside, a | b, if N == 2 { ROOT as u8 } else { common_ancestor(a, b) })
        };
        let is_plain = burdens.is_empty() && hubs.is_empty();
        let needs_sort = !is_plain || self.tile_count > 1;
        self.constraint_bins.fill(
            workers,
            constraints,
            needs_sort.then_some(node_count),
            |contact, constraint| {
                let body_refs = constraint.body_refs;
                let has_node =
                    is_plain || !burdens.include(body_refs) && hubs.split_side(bodies, body_refs).is_none();
                let item = TileConstraint {
                    contact,
                    bodies: body_refs.map(|body| body.0),
                    kind: constraint.kind(),
                    is_interpenetrating: constraint.is_interpenetrating(),
                    node: if has_node { node_of(body_refs) } else { BURDENED as u8 },
                };
                (item, constraint.has_effort(effort))
            },
        );
        self.joint_bins.fill(workers, joints, Some(node_count), |row, joint| {
            let JointConstraint { body_refs, layout, class, .. } = *joint;
            let has_node = class != Class::Direct && !burdens.include(body_refs);
            let node = if has_node { node_of(body_refs) } else { BURDENED as u8 };
            (
                TileJoint { row, bodies: body_refs.map(|body| body.0), layout, class, node },
                joint.effort == effort,
            )
        });
    }

    /// Gives each tile its constraints, and the bodies of those.
    fn fill_tiles(&mut self, workers: Workers, moving_count: usize) {
        let tiles = self.tiles();
        let Self { parts, constraint_bins, joint_bins, numberings, .. } = self;
        let size = |tile: usize| {
            constraint_bins.of(tile).map(<[_]>::len).chain(joint_bins.of(tile).map(<[_]>::len)).sum::<usize>()
        };
        let largest = tiles.clone().map(size).max().unwrap_or(0);
        let workers = workers.for_items(tiles.len(), 1);
        let numberings = grow_to(numberings, workers.size());
        for Numbering { indices, bodies } in numberings.iter_mut() {
            indices.room(moving_count + 1);
            bodies.room(2 * largest + 1);
        }
        let jobs = tiles.clone().zip(&mut parts[tiles]);
        workers.each_with(numberings, jobs, |Numbering { indices, bodies }, (node, tile)| {
            let (indices, bodies) = (&mut indices[..=moving_count], &mut bodies[..]);
            bodies[0] = BodyRef::RESTING.0;
            let count = number(constraint_bins.of(node), &mut tile.constraints, indices, bodies, 1);
            let count = number(joint_bins.of(node), &mut tile.joints, indices, bodies, count);
            tile.bodies.clear();
            tile.bodies.extend(bodies[..count].iter().map(|&bits| BodyRef(bits)));
            tile.bodies.iter().for_each(|body| indices[body.dynamic_row_or(moving_count)] = 0);
        });
    }

    /// Adds the dynamic bodies that have no constraint inside their tile, and fills `body_indices`.
    fn index_bodies(&mut self, moving_count: usize) {
        let tiles = self.tiles();
        let Self { parts, first_bodies, leaves, constraint_bins, joint_bins, .. } = self;
        let indices = self.body_indices.room((moving_count + 1).next_multiple_of(LANES));
        indices.fill(NONE);
        let mut index_all = |parts: &[Part], indices: &mut [u32]| {
            first_bodies.clear();
            first_bodies.push(0);
            for tile in &parts[tiles.clone()] {
                let first = first_bodies[first_bodies.len() - 1];
                for (index, body) in (first as u32..).zip(tile.bodies.iter()) {
                    indices[body.dynamic_row_or(moving_count)] = index;
                }
                first_bodies.push(first + tile.bodies.len());
            }
        };
        index_all(parts, indices);
        let mut has_added = false;
        for node in 0..tiles.start {
            let of_contacts = constraint_bins.of(node).flatten().map(|constraint| constraint.bodies);
            let of_joints = joint_bins.of(node).flatten().map(|joint| joint.bodies);
            of_contacts.chain(of_joints).flatten().map(BodyRef).for_each(|body| {
                if indices[body.dynamic_row_or(moving_count)] == NONE {
                    (indices[body.row()], has_added) = (0, true);
                    parts[usize::from(leaves[body.row()])].bodies.push(body);
                }
            });
        }
        if has_added {
            index_all(parts, indices);
        }
        indices[moving_count] = NONE;
    }

    /// Fills the parts that are not tiles. The last tile takes whatever other bodies those need.
    fn fill_other_parts<D: SolverKernels<N>>(&mut self, bodies: &Bodies<N, D>, plan: &JointPlan) {
        for node in ROOT..self.tile_count {
            let first = self.bodies_of(node).start as u32;
            let index = |bits: u32| self.body_indices[bits as usize] - first;
            let Part { constraints, joints, .. } = &mut self.parts[node];
            gather(self.constraint_bins.of(node), constraints, index);
            gather(self.joint_bins.of(node), joints, index);
        }

        let Self { tile_count, body_indices, hubs, .. } = self;
        let parts = self.parts.get_disjoint_mut([BURDENED, 2 * *tile_count - 1, 2 * *tile_count]);
        let [burdened, last_tile, of_hubs] = parts.expect("they differ");
        let count = &mut self.first_bodies[*tile_count];
        let mut add_body = |body: BodyRef| {
            last_tile.bodies.push(body);
            *count += 1;
            *count as u32 - 1
        };
        hubs.add_replicas(body_indices, &mut add_body);
        let mut index =
            |body: BodyRef| if body.is_dynamic() { body_indices[body.row()] } else { add_body(body) };
        burdened.constraints.clear();
        of_hubs.constraints.clear();
        of_hubs.joints.clear();
        for &constraint in self.constraint_bins.of(BURDENED).flatten() {
            let body_refs = constraint.bodies.map(BodyRef);
            let mut constraint = TileConstraint { bodies: body_refs.map(&mut index), ..constraint };
            match hubs.split_side(bodies, body_refs).filter(|_| !plan.burdens.include(body_refs)) {
                Some(side) => {
                    constraint.bodies[side] = hubs.deal(body_refs[side], constraint.kind);
                    of_hubs.constraints.push(constraint);
                }
                None => burdened.constraints.push(constraint),
            }
        }
        let joints = self.joint_bins.of(BURDENED).flatten().filter(|joint| joint.class != Class::Direct);
        burdened.joints.clear();
        burdened
            .joints
            .extend(joints.map(|&it| TileJoint { bodies: it.bodies.map(BodyRef).map(&mut index), ..it }));
    }

    /// Reserves memory for later steps. The splitting planes move from step to step, so each of several nodes
    /// at one depth reserves one and a half times their mean size. Up to two, or four in 3D, are less even,
    /// and reserve twice that.
    fn reserve(&mut self, active_count: usize, joint_count: usize) {
        let least = [active_count, joint_count].map(|count| count / CONSTRAINTS_PER_BOUNDARY_CONSTRAINT);
        let alone = [BURDENED, self.hub_part()].map(|part| (part..part + 1, [0; 2]));
        let depths = self.boundaries().chain([self.tiles()]).map(|nodes| (nodes, least));
        for (nodes, [constraints, joints]) in depths.chain(alone) {
            let parts = &mut self.parts[nodes];
            reserve_evenly::<N, _>(parts, constraints, |part| &mut part.constraints);
            reserve_evenly::<N, _>(parts, joints, |part| &mut part.joints);
            reserve_evenly::<N, _>(parts, 0, |part| &mut part.bodies);
        }
    }
}

/// Fits a list of `buffers`, one for each part, to a `new` number of tiles. The tiles' large buffers move to
/// their new numbers, or each depth of the tree that once had the tiles would keep a set of them.
pub(super) fn follow_tiles<T: Default>(buffers: &mut Vec<T>, tile_count: &mut usize, new: usize) {
    let old = mem::replace(tile_count, new);
    if old != new {
        grow_to(buffers, 2 * new + 1);
        (0..old.min(new)).for_each(|tile| buffers.swap(old + tile, new + tile));
    }
}

fn reserve_evenly<const N: usize, T>(
    parts: &mut [Part],
    least: usize,
    list: impl Fn(&mut Part) -> &mut List<T>,
) {
    let total = parts.iter_mut().map(|part| list(part).len()).sum::<usize>().max(least);
    let each = if parts.len() > 1 << (N - 1) {
        (3 * total).div_ceil(2 * parts.len())
    } else {
        total.min(2 * total / parts.len())
    };
    for list in parts.iter_mut().map(list).filter(|_| total > 0) {
        list.reserve_for(each.max(list.len()));
    }
}

/// Replaces a `list` with the constraints of some `pieces`, and each of their bodies with its `index`.
#[inline(always)]
fn gather<'a, T: Binned + 'a>(
    pieces: impl Iterator<Item = &'a [T]>,
    list: &mut List<T>,
    mut index: impl FnMut(u32) -> u32,
) {
    list.clear();
    pieces.filter(|piece| !piece.is_empty()).for_each(|piece| list.extend_from_slice(piece));
    for [a, b] in list.iter_mut().map(T::bodies_mut) {
        *a = index(*a);
        *b = index(*b);
    }
}

/// The same for a tile, whose `count` of `bodies` grows by each that is new. Returns the new count.
#[inline(never)]
fn number<'a, T: Binned + Colourable + 'a>(
    pieces: impl Iterator<Item = &'a [T]> + Clone,
    list: &mut List<T>,
    indices: &mut [u32],
    bodies: &mut [u32],
    mut count: usize,
) -> usize {
    gather(pieces.clone(), list, |bits| {
        let body = BodyRef(bits);
        let known = &mut indices[body.dynamic_row_or(indices.len() - 1)];
        let is_new = *known == 0;
        let index = select_unpredictable(is_new, count as u32, *known);
        *known = select_unpredictable(body.is_dynamic(), index, 0);
        count += usize::from(is_new);
        index
    });
    // In the loop above, each constraint would wait for these stores. See `distribute`.
    let mut numbered = &list[..];
    for piece in pieces {
        for (old, new) in piece.iter().zip(numbered.split_off(..piece.len()).expect("it has them all")) {
            (0..2).for_each(|side| bodies[new.bodies()[side] as usize] = old.bodies()[side]);
        }
    }
    count
}

#[inline(always)]
fn position<const N: usize, D: SolverKernels<N>>(bodies: &Bodies<N, D>, row: usize) -> [f32; N] {
    let (hot, lane) = bodies.hot(row);
    hot.position.get(lane)
}
