//! Finding the islands of a step, apart from the heaps that the state remembers.

use throng_exec::{List, Scratch};

use super::island::Island;
use crate::{
    joint::JointConstraint,
    math::union_find::{find_root, unite},
    narrow::Constraint,
    state::NONE,
};

#[derive(Default)]
pub(super) struct Search {
    pub islands: List<Island>,
    /// The constraints of those islands, in order, each as its island and its own index.
    pub members: List<[u32; 2]>,
    /// A union-find forest over the moving rows. The remembered heaps are all one tree.
    parents: Scratch<u32>,
    /// For each root of the forest, the number of its bodies, and the index of its island.
    roots: Scratch<[u32; 2]>,
    /// The root of the heaps, or `NONE`.
    heap: u32,
}

impl Search {
    pub fn clear(&mut self) {
        self.islands.clear();
        self.members.clear();
    }

    /// `in_heap` has an entry for each moving row, and a last one, which is true, for all bodies that are not
    /// dynamic.
    pub fn run(&mut self, constraints: &[Constraint], joints: &[JointConstraint], in_heap: &[bool]) {
        let Self { islands, members, parents, roots, .. } = self;
        let moving_count = in_heap.len() - 1;
        let (parents, roots) = (parents.room(moving_count), roots.room(moving_count));
        let heap = in_heap.iter().position(|&is_member| is_member).expect("the last entry is true");
        for (row, (parent, &is_member)) in parents.iter_mut().zip(in_heap).enumerate() {
            *parent = if is_member { heap } else { row } as u32;
        }

        members.reserve_for(constraints.len());
        for (index, constraint) in (0..).zip(constraints) {
            let [a, b] = constraint.body_refs.map(|body| body.dynamic_row_or(moving_count));
            if !(in_heap[a] & in_heap[b]) {
                members.push([a.min(b) as u32, index]);
                if a.max(b) < moving_count {
                    unite(parents, a, b);
                }
            }
        }

        for joint in joints.iter().filter(|joint| joint.body_refs.iter().all(|body| body.is_dynamic())) {
            unite(parents, joint.body_refs[0].row(), joint.body_refs[1].row());
        }

        // A parent is never after its child, so one pass in order takes every row to its root.
        roots.fill([0, NONE]);
        for row in 0..moving_count {
            parents[row] = parents[parents[row] as usize];
            roots[parents[row] as usize][0] += 1;
        }
        let heap = if heap < moving_count { find_root(parents, heap) as u32 } else { NONE };
        members.retain_mut(|[row_then_island, constraint]| {
            let root = parents[*row_then_island as usize];
            if root == heap {
                return false;
            }
            let [bodies, island] = &mut roots[root as usize];
            if *island == NONE {
                *island = islands.len() as u32;
                islands.push(Island::new(*bodies));
            }
            islands[*island as usize].add(&constraints[*constraint as usize]);
            *row_then_island = *island;
            true
        });
        islands.fit_capacity();
        self.heap = heap;
    }

    /// The index of a joint's island, if the search found one. An island without contacts is not searched
    /// for.
    pub fn index_of(&self, joint: &JointConstraint) -> Option<usize> {
        let index = self.roots[self.root_of(joint) as usize][1];
        (index != NONE).then_some(index as usize)
    }

    /// Whether a joint is part of a remembered heap, or touches one.
    pub fn is_in_heap(&self, joint: &JointConstraint) -> bool {
        self.root_of(joint) == self.heap
    }

    fn root_of(&self, joint: &JointConstraint) -> u32 {
        let [a, b] = joint.body_refs;
        self.parents[a.0.min(b.0) as usize]
    }

    /// The island of the body in a moving row, if the search found one.
    pub fn island_of(&self, row: usize) -> Option<&Island> {
        self.islands.get(self.roots[self.parents[row] as usize][1] as usize)
    }
}
