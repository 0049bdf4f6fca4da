//! A dynamic binary tree of boxes, which is changed one leaf at a time.
//!
//! Rotations keep it balanced in height and, where that leaves a choice, make nodes smaller (Kopta and
//! others, 2012).

use throng_exec::{List, Scratch};

use crate::{
    Aabb, Cell,
    classic::split::{self, Point},
};

const NONE: u32 = u32::MAX;

/// Siblings differ in height by at most this. A limit of 1 would leave rotations too little choice.
const MAX_IMBALANCE: u32 = 3;

/// The size of a traversal stack. With that limit on imbalance, a tree of `MAX_BOXES` leaves has a height
/// below 60, and a query's stack holds up to twice the height.
const STACK: usize = 128;

#[derive(Clone, Copy)]
struct Node<const N: usize> {
    bounds: Aabb<N>,
    /// In a leaf, both items are the index of its box.
    children: [u32; 2],
    parent: u32,
    /// The height of the subtree, which is 0 for a leaf.
    height: u32,
}

#[derive(Default)]
pub(super) struct Tree<const N: usize> {
    nodes: List<Node<N>>,
    free: Vec<u32>,
    root: u32,
    /// The leaf node of each box.
    leaves: List<u32>,
    points: Scratch<Point<N>>,
}

/// The nodes that a query has yet to visit.
pub(super) struct Stack([u32; STACK]);

impl Stack {
    pub fn new() -> Self {
        Self([0; STACK])
    }
}

impl<const N: usize> Tree<N> {
    /// Builds the tree anew by median splits. `boxes` must not be empty.
    pub fn rebuild(&mut self, boxes: &[Aabb<N>]) {
        self.nodes.clear();
        self.nodes.reserve_for(2 * boxes.len());
        self.free.clear();
        self.leaves.resize(boxes.len(), NONE);
        self.leaves.fit_capacity();
        let mut points = std::mem::take(&mut self.points);
        self.root = self.build(boxes, split::points(boxes, &mut points), NONE);
        self.points = points;
    }

    fn build(&mut self, boxes: &[Aabb<N>], points: &mut [Point<N>], parent: u32) -> u32 {
        let index = points[0].index;
        let at =
            self.allocate(Node { bounds: boxes[index as usize], children: [index; 2], parent, height: 0 });
        if points.len() == 1 {
            self.leaves[index as usize] = at;
        } else {
            let (low, high) = split::partition(points, points.len() / 2);
            self.nodes[at as usize].children = [self.build(boxes, low, at), self.build(boxes, high, at)];
            self.refit(at);
        }
        at
    }

    /// Adds a leaf for the next box.
    pub fn push(&mut self, bounds: Aabb<N>) {
        let leaf =
            self.allocate(Node { bounds, children: [self.leaves.len() as u32; 2], parent: NONE, height: 0 });
        self.leaves.push(leaf);
        self.attach(leaf, self.root);
    }

    /// Removes the last box. At least one box must remain.
    pub fn pop(&mut self) {
        let leaf = self.leaves.pop().expect("there are several");
        self.detach(leaf);
        self.free.push(leaf);
    }

    pub fn move_to(&mut self, index: u32, bounds: Aabb<N>) {
        let leaf = self.leaves[index as usize];
        self.nodes[leaf as usize].bounds = bounds;
        if leaf == self.root {
            return;
        }
        // A box seldom moves far, so the descent starts at the nearest ancestor that contains its new bounds,
        // and not at the root.
        let mut near = self.detach(leaf);
        while near != self.root && !self.node(near).bounds.contains(&bounds) {
            near = self.node(near).parent;
        }
        self.attach(leaf, near);
    }

    /// Inserts a leaf as the sibling of a node at or below `at`, descending greedily to where the tree's
    /// bounds grow least.
    fn attach(&mut self, leaf: u32, mut at: u32) {
        let bounds = self.node(leaf).bounds;
        while let Node { children, height: height @ 1.., bounds: own, .. } = *self.node(at) {
            let cost = |child: u32| {
                let below = self.node(child);
                below.bounds.union(&bounds).scaled_perimeter()
                    - if below.height > 0 { below.bounds.scaled_perimeter() } else { 0.0 }
            };
            let costs = children.map(cost);
            let side = usize::from(costs[1] < costs[0]);
            if height <= MAX_IMBALANCE && own.scaled_perimeter() < costs[side] {
                break;
            }
            at = children[side];
        }
        let parent = self.node(at).parent;
        let new_parent = self.allocate(Node { bounds, children: [at, leaf], parent, height: 0 });
        self.replace(parent, at, new_parent);
        (self.nodes[at as usize].parent, self.nodes[leaf as usize].parent) = (new_parent, new_parent);
        self.repair_upwards(new_parent);
    }

    /// Unlinks a leaf, and returns its sibling, which takes their parent's place.
    fn detach(&mut self, leaf: u32) -> u32 {
        let parent = self.node(leaf).parent;
        let sibling = self.sibling(leaf);
        let grandparent = self.node(parent).parent;
        self.replace(grandparent, parent, sibling);
        self.free.push(parent);
        self.repair_upwards(grandparent);
        sibling
    }

    /// Rotates and refits the node `at` and then its ancestors, until one does not change.
    fn repair_upwards(&mut self, mut at: u32) {
        while at != NONE {
            let before = *self.node(at);
            self.rotate(at);
            self.refit(at);
            if (self.node(at).bounds, self.node(at).height) == (before.bounds, before.height) {
                return;
            }
            at = before.parent;
        }
    }

    /// Swaps one child of `at` with a grandchild under the other child, if that restores the balance or
    /// shrinks the other child's bounds.
    fn rotate(&mut self, at: u32) {
        let [left, right] = self.node(at).children;
        let is_unbalanced = self.node(left).height.abs_diff(self.node(right).height) > MAX_IMBALANCE;
        let mut best = (if is_unbalanced { f32::INFINITY } else { 0.0 }, None);
        for (child, other) in [(left, right), (right, left)] {
            let (demoted, Node { bounds, children: [a, b], height: 1.., .. }) =
                (self.node(child), *self.node(other))
            else {
                continue;
            };
            for (promoted, staying) in [(a, self.node(b)), (b, self.node(a))] {
                let is_balanced = demoted.height.abs_diff(staying.height) <= MAX_IMBALANCE
                    && self.node(promoted).height.abs_diff(1 + demoted.height.max(staying.height))
                        <= MAX_IMBALANCE;
                let growth =
                    demoted.bounds.union(&staying.bounds).scaled_perimeter() - bounds.scaled_perimeter();
                if is_balanced & (growth < best.0) {
                    best = (growth, Some([child, other, promoted]));
                }
            }
        }
        if let Some([child, other, promoted]) = best.1 {
            self.replace(at, child, promoted);
            self.replace(other, promoted, child);
            self.refit(other);
        }
    }

    fn refit(&mut self, at: u32) {
        let [a, b] = self.node(at).children.map(|child| *self.node(child));
        let node = &mut self.nodes[at as usize];
        (node.bounds, node.height) = (a.bounds.union(&b.bounds), 1 + a.height.max(b.height));
    }

    fn replace(&mut self, parent: u32, old: u32, new: u32) {
        self.nodes[new as usize].parent = parent;
        match self.nodes.get_mut(parent as usize) {
            Some(Node { children, .. }) => children[usize::from(children[1] == old)] = new,
            None => self.root = new,
        }
    }

    fn allocate(&mut self, node: Node<N>) -> u32 {
        if let Some(at) = self.free.pop() {
            self.nodes[at as usize] = node;
            return at;
        }
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    fn node(&self, at: u32) -> &Node<N> {
        &self.nodes[at as usize]
    }

    fn sibling(&self, at: u32) -> u32 {
        let [a, b] = self.node(self.node(at).parent).children;
        a ^ b ^ at
    }

    /// The root, as a list of subtrees for [`Tree::query`].
    pub fn root(&self) -> [u32; 1] {
        [self.root]
    }

    /// The subtrees that together hold every box except the one at `index`.
    pub fn all_but(&self, index: u32) -> impl Iterator<Item = u32> {
        let ancestors =
            std::iter::successors(Some(self.leaves[index as usize]), |&at| Some(self.node(at).parent));
        ancestors.take_while(|&at| at != self.root).map(|at| self.sibling(at))
    }

    /// Calls `visit` with each box in depth-first order, and with the subtrees that hold the boxes after it.
    pub fn for_each_box<E>(&self, mut visit: impl FnMut(u32, &[u32]) -> Result<(), E>) -> Result<(), E> {
        let Stack(mut later) = Stack::new();
        let mut count = 0;
        let mut at = self.root;
        loop {
            while self.node(at).height > 0 {
                [at, later[count]] = self.node(at).children;
                count += 1;
            }
            visit(self.node(at).children[0], &later[..count])?;
            let Some(last) = count.checked_sub(1) else { return Ok(()) };
            (at, count) = (later[last], last);
        }
    }

    /// Calls `visit` with each box in `subtrees` whose leaf overlaps `bounds`.
    #[inline(always)]
    pub fn query(
        &self,
        Stack(stack): &mut Stack,
        subtrees: impl IntoIterator<Item = u32>,
        bounds: &Aabb<N>,
        mut visit: impl FnMut(u32),
    ) {
        let mut count = 0;
        for at in subtrees {
            stack[count] = at;
            count += usize::from(self.node(at).bounds.overlaps(bounds));
        }
        while count > 0 {
            count -= 1;
            let node = self.node(stack[count]);
            if node.height == 0 {
                visit(node.children[0]);
                continue;
            }
            for child in node.children {
                stack[count] = child;
                count += usize::from(self.node(child).bounds.overlaps(bounds));
            }
        }
    }

    pub fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        self.visit_below(self.root, 0, visit);
    }

    fn visit_below(&self, at: u32, depth: u32, visit: &mut dyn FnMut(Cell<N>)) {
        visit(Cell::new(self.node(at).bounds, depth));
        if self.node(at).height > 0 {
            self.node(at).children.iter().for_each(|&child| self.visit_below(child, depth + 1, visit));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks the invariants below a node, and returns its number of leaves.
    fn validate(tree: &Tree<2>, at: u32) -> usize {
        let node = tree.node(at);
        if node.height == 0 {
            assert_eq!(tree.leaves[node.children[0] as usize], at);
            return 1;
        }
        let [a, b] = node.children.map(|child| tree.node(child));
        assert!(a.height.abs_diff(b.height) <= MAX_IMBALANCE);
        assert_eq!((a.parent, b.parent), (at, at));
        assert_eq!((node.bounds, node.height), (a.bounds.union(&b.bounds), 1 + a.height.max(b.height)));
        node.children.iter().map(|&child| validate(tree, child)).sum()
    }

    #[test]
    fn stays_tight_and_balanced_whatever_the_order() {
        let layouts: [fn(u32) -> Aabb<2>; 4] = [
            |_| Aabb::around([0.0; 2], [0.5; 2]),
            |i| Aabb::around([i as f32, 0.0], [0.5; 2]),
            |i| Aabb::around([0.0; 2], [i as f32; 2]),
            |i| Aabb::around([(i * 7919 % 251) as f32, (i * 104_729 % 241) as f32], [(i % 7) as f32; 2]),
        ];
        for layout in layouts {
            let mut tree = Tree::<2>::default();
            tree.rebuild(&[layout(0)]);
            (1..3000).for_each(|i| tree.push(layout(i)));
            assert_eq!(validate(&tree, tree.root), 3000);
            (0..3000).for_each(|i| tree.move_to(i, layout(i * 13 % 3001)));
            (0..2900).for_each(|_| tree.pop());
            assert_eq!(validate(&tree, tree.root), 100);
        }
    }

    #[test]
    fn the_stack_covers_the_thinnest_full_tree() {
        let mut fewest_leaves: Vec<usize> = (1..=MAX_IMBALANCE as usize + 1).collect();
        while let [.., shortest, _, _, tallest] = fewest_leaves[..]
            && tallest <= crate::MAX_BOXES
        {
            fewest_leaves.push(shortest + tallest);
        }
        assert!(2 * fewest_leaves.len() <= STACK);
    }
}
