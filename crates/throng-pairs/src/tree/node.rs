//! A node of the tree, which stores the bounds of up to eight children as a structure of arrays.

use std::array;

use throng_exec::LANES;

use crate::Aabb;

pub(super) const NO_NODE: u32 = u32::MAX;

#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Node<const N: usize> {
    /// Unused lanes hold an inverted box, which nothing overlaps.
    pub min: [[f32; LANES]; N],
    pub max: [[f32; LANES]; N],
    /// The children are leaf slots if `height` is 0, and otherwise nodes.
    pub children: [u32; LANES],
    pub len: usize,
    pub height: u32,
    pub parent: u32,
}

/// A leaf or a node, with its bounds.
#[derive(Clone, Copy, Default)]
pub(super) struct Child<const N: usize> {
    pub index: u32,
    pub bounds: Aabb<N>,
}

impl<const N: usize> Node<N> {
    pub fn new(height: u32, parent: u32) -> Self {
        let min = [[f32::INFINITY; LANES]; N];
        let max = [[f32::NEG_INFINITY; LANES]; N];
        Self { min, max, children: [0; LANES], len: 0, height, parent }
    }

    pub fn child(&self, lane: usize) -> Child<N> {
        let min = array::from_fn(|axis| self.min[axis][lane]);
        let max = array::from_fn(|axis| self.max[axis][lane]);
        Child { index: self.children[lane], bounds: Aabb { min, max } }
    }

    pub fn set_bounds(&mut self, lane: usize, bounds: Aabb<N>) {
        for axis in 0..N {
            (self.min[axis][lane], self.max[axis][lane]) = (bounds.min[axis], bounds.max[axis]);
        }
    }

    pub fn lane_of(&self, child: u32) -> usize {
        self.children[..self.len]
            .iter()
            .position(|&index| index == child)
            .expect("a parent lists its children")
    }

    pub fn push(&mut self, child: Child<N>) {
        self.children[self.len] = child.index;
        self.set_bounds(self.len, child.bounds);
        self.len += 1;
    }

    pub fn remove(&mut self, child: u32) {
        let lane = self.lane_of(child);
        let last = self.child(self.len - 1);
        self.children[lane] = last.index;
        self.set_bounds(lane, last.bounds);
        self.len -= 1;
        self.set_bounds(self.len, Aabb::EMPTY);
    }

    pub fn bounds(&self) -> Aabb<N> {
        (0..LANES).fold(Aabb::EMPTY, |all, lane| all.union(&self.child(lane).bounds))
    }
}
