//! A wide bounding volume hierarchy, for boxes that seldom move.
//!
//! It is an R-tree (Guttman, 1984) with eight children a node. All leaves lie at one depth, so no
//! order of insertion can unbalance it.

mod curve;
mod edit;
mod many_casts;
mod node;
mod query;
mod refill;

use std::{fmt, num::NonZeroU32};

use throng_exec::{Paged, Simd, clone_by_field};

pub use self::many_casts::{BoxCast, Candidate};
use self::{
    node::{Child, NO_NODE, Node},
    refill::Sorter,
};
use crate::{Aabb, Error, MAX_BOXES};

/// Boxes in `N` dimensions that seldom move, for box, ray and distance queries.
///
/// Each edit takes logarithmic time and is seen by the next query.
///
/// ```
/// use std::ops::ControlFlow;
/// use throng_pairs::{Aabb, BoxTree};
///
/// let mut walls = BoxTree::<2>::new();
/// let door = walls.insert(7, Aabb { min: [4.0, 0.0], max: [5.0, 2.0] })?;
/// walls.insert(8, Aabb { min: [9.0, 0.0], max: [10.0, 2.0] })?;
/// walls.remove(door)?;
///
/// let mut near = Vec::new();
/// walls.overlapping(&Aabb::around([7.0, 1.0], [3.0, 3.0]), |id| {
///     near.push(id);
///     ControlFlow::Continue(())
/// })?;
/// assert_eq!(near, [8]);
///
/// let mut first = None;
/// walls.cast_ray([0.0, 1.0], [1.0, 0.0], 100.0, |id, distance| {
///     first = Some((id, distance));
///     distance // look no further than this
/// })?;
/// assert_eq!(first, Some((8, 9.0)));
/// # Ok::<(), throng_pairs::Error>(())
/// ```
pub struct BoxTree<const N: usize> {
    nodes: Paged<Node<N>>,
    free_nodes: Vec<u32>,
    root: u32,
    leaves: Paged<LeafSlot>,
    free_leaves: Vec<u32>,
    len: usize,
    simd: Simd,
    sorter: Sorter,
}

clone_by_field!([const N: usize] BoxTree<N> {
    nodes, free_nodes, root, leaves, free_leaves, len, simd;
    keep sorter
});

/// A handle to a box in a [`BoxTree`]. Do not use it with another tree, which may mistake it for one of its
/// own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Leaf {
    index: u32,
    generation: NonZeroU32,
}

#[derive(Clone, Copy)]
struct LeafSlot {
    id: u32,
    node: u32,
    generation: NonZeroU32,
}

impl<const N: usize> BoxTree<N> {
    /// An empty tree.
    pub fn new() -> Self {
        const { assert!(N == 2 || N == 3, "a BoxTree has 2 or 3 dimensions") };
        Self {
            nodes: vec![Node::new(0, NO_NODE)].into(),
            free_nodes: Vec::new(),
            root: 0,
            leaves: Paged::default(),
            free_leaves: Vec::new(),
            len: 0,
            simd: Simd::Auto,
            sorter: Sorter::default(),
        }
    }

    /// Chooses the SIMD instructions for queries.
    pub fn set_simd(&mut self, simd: Simd) {
        self.simd = simd;
    }

    /// The number of boxes.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no boxes.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds a box, which queries will report as `id`. Ids need not be distinct.
    ///
    /// # Errors
    /// If the box is not valid, or the tree is full.
    pub fn insert(&mut self, id: u32, bounds: Aabb<N>) -> Result<Leaf, Error> {
        validate(id, &bounds)?;
        if self.len == MAX_BOXES {
            return Err(Error::TooManyBoxes);
        }
        let index = self.free_leaves.pop().unwrap_or_else(|| {
            self.leaves.make_room(1);
            self.leaves.push(LeafSlot { id, node: NO_NODE, generation: NonZeroU32::MIN });
            self.leaves.len() as u32 - 1
        });
        self.leaves[index as usize].id = id;
        self.len += 1;
        self.attach(Child { index, bounds }, 0);
        Ok(Leaf { index, generation: self.leaves[index as usize].generation })
    }

    /// Removes a box.
    ///
    /// # Errors
    /// If the box has already been removed.
    pub fn remove(&mut self, leaf: Leaf) -> Result<(), Error> {
        self.slot(leaf)?;
        self.detach(leaf.index);
        self.len -= 1;
        let slot = &mut self.leaves[leaf.index as usize];
        slot.node = NO_NODE;
        // A slot that has run out of generations is never used again.
        if let Some(next) = slot.generation.checked_add(1) {
            slot.generation = next;
            self.free_leaves.push(leaf.index);
        }
        Ok(())
    }

    /// Moves or resizes a box.
    ///
    /// # Errors
    /// If the box has been removed, or the new bounds are not valid.
    pub fn move_to(&mut self, leaf: Leaf, bounds: Aabb<N>) -> Result<(), Error> {
        let slot = self.slot(leaf)?;
        validate(slot.id, &bounds)?;
        let node = &mut self.nodes[slot.node as usize];
        let node_bounds = node.bounds();
        if node_bounds.union(&bounds) == node_bounds {
            node.set_bounds(node.lane_of(leaf.index), bounds);
            self.refit(slot.node);
        } else {
            self.detach(leaf.index);
            self.attach(Child { index: leaf.index, bounds }, 0);
        }
        Ok(())
    }

    fn slot(&self, leaf: Leaf) -> Result<LeafSlot, Error> {
        let slot = self.leaves.get(leaf.index as usize);
        slot.filter(|slot| slot.generation == leaf.generation && slot.node != NO_NODE)
            .copied()
            .ok_or(Error::UnknownLeaf)
    }
}

fn validate<const N: usize>(id: u32, bounds: &Aabb<N>) -> Result<(), Error> {
    bounds.validate().map_err(|fault| Error::InvalidBox { index: id as usize, in_second_set: false, fault })
}

impl<const N: usize> Default for BoxTree<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize> fmt::Debug for BoxTree<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoxTree").field("len", &self.len).finish_non_exhaustive()
    }
}
