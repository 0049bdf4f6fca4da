//! Inserting and removing: choosing a node for a child, splitting full nodes and dissolving nodes that are
//! too empty.

use throng_exec::LANES;

use super::{
    BoxTree,
    node::{Child, NO_NODE, Node},
};
use crate::Aabb;

/// Every node but the root has at least this many children.
const MIN_CHILDREN: usize = 3;

/// The most levels that `MAX_BOXES` leaves can need, at `MIN_CHILDREN` a node.
pub(super) const MAX_LEVELS: usize = 18;

impl<const N: usize> BoxTree<N> {
    /// Puts `child` in the node at `height` that it enlarges least.
    pub(super) fn attach(&mut self, child: Child<N>, height: u32) {
        let mut at = self.root;
        while self.node(at).height > height {
            let node = self.node(at);
            let cost = |lane: usize| {
                let bounds = node.child(lane).bounds;
                (size(&bounds.union(&child.bounds)) - size(&bounds), size(&bounds))
            };
            at = node.children[cheapest((0..node.len).map(|lane| (cost(lane), lane)))];
        }
        let mut pending = child;
        while self.node(at).len == LANES {
            pending = self.split(at, pending);
            at = self.refit_parent_of_split(at);
        }
        self.add_child(at, pending);
        self.refit(at);
    }

    /// Removes a leaf. A node that is left with too few children is freed, and its children are inserted
    /// again.
    pub(super) fn detach(&mut self, leaf: u32) {
        let mut orphans = [(Child::default(), 0); MAX_LEVELS * (MIN_CHILDREN - 1)];
        let mut orphan_count = 0;
        let mut at = self.leaves[leaf as usize].node;
        let mut removed = leaf;
        loop {
            let node = &mut self.nodes[at as usize];
            node.remove(removed);
            if at == self.root || node.len >= MIN_CHILDREN {
                break;
            }
            for lane in 0..node.len {
                orphans[orphan_count] = (node.child(lane), node.height);
                orphan_count += 1;
            }
            self.free_nodes.push(at);
            (at, removed) = (node.parent, at);
        }
        self.refit(at);
        for &(orphan, height) in &orphans[..orphan_count] {
            self.attach(orphan, height);
        }
        while self.node(self.root).height > 0 && self.node(self.root).len == 1 {
            self.free_nodes.push(self.root);
            self.root = self.node(self.root).children[0];
            self.nodes[self.root as usize].parent = NO_NODE;
        }
    }

    /// Updates the ancestors of a node whose bounds have changed.
    pub(super) fn refit(&mut self, mut at: u32) {
        while at != self.root {
            let bounds = self.node(at).bounds();
            let parent = self.node(at).parent;
            let above = &mut self.nodes[parent as usize];
            let lane = above.lane_of(at);
            if above.child(lane).bounds == bounds {
                return;
            }
            above.set_bounds(lane, bounds);
            at = parent;
        }
    }

    /// Splits a full node: its children and `extra` are divided between it and a new sibling, which is
    /// returned. The cut is the one with the least total size, over all axes.
    fn split(&mut self, at: u32, extra: Child<N>) -> Child<N> {
        let Node { height, parent, .. } = *self.node(at);
        let mut children = [extra; LANES + 1];
        for lane in 0..LANES {
            children[lane] = self.node(at).child(lane);
        }
        let along = |axis: usize| {
            let center =
                |child: &Child<N>| f64::from(child.bounds.min[axis]) + f64::from(child.bounds.max[axis]);
            let mut sorted = children;
            sorted.sort_unstable_by(|a, b| center(a).total_cmp(&center(b)).then(a.index.cmp(&b.index)));
            sorted
        };
        let orders: [[Child<N>; LANES + 1]; N] = std::array::from_fn(along);
        let cuts = orders
            .iter()
            .flat_map(|order| (MIN_CHILDREN..=LANES + 1 - MIN_CHILDREN).map(|cut| order.split_at(cut)));
        let (kept, moved) = cheapest(
            cuts.map(|(a, b)| ((size_of_all(a) + size_of_all(b), a.len().abs_diff(b.len())), (a, b))),
        );

        self.nodes[at as usize] = Node::new(height, parent);
        let sibling = self.new_node(height);
        kept.iter().for_each(|&child| self.add_child(at, child));
        moved.iter().for_each(|&child| self.add_child(sibling, child));
        Child { index: sibling, bounds: self.node(sibling).bounds() }
    }

    /// Returns the parent of a node that has just split, making a new root if it had none.
    fn refit_parent_of_split(&mut self, at: u32) -> u32 {
        let bounds = self.node(at).bounds();
        if at == self.root {
            self.root = self.new_node(self.node(at).height + 1);
            self.add_child(self.root, Child { index: at, bounds });
        }
        let parent = self.node(at).parent;
        let above = &mut self.nodes[parent as usize];
        above.set_bounds(above.lane_of(at), bounds);
        parent
    }

    /// Adds `child` to the node `at`, and sets the child's link to its parent.
    pub(super) fn add_child(&mut self, at: u32, child: Child<N>) {
        self.nodes[at as usize].push(child);
        match self.node(at).height {
            0 => self.leaves[child.index as usize].node = at,
            _ => self.nodes[child.index as usize].parent = at,
        }
    }

    fn new_node(&mut self, height: u32) -> u32 {
        let node = Node::new(height, NO_NODE);
        if let Some(index) = self.free_nodes.pop() {
            self.nodes[index as usize] = node;
            return index;
        }
        self.nodes.make_room(1);
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    pub(super) fn node(&self, index: u32) -> &Node<N> {
        &self.nodes[index as usize]
    }
}

/// The sum of a box's extents. Unlike area it tells flat boxes apart, and in `f64` it cannot overflow.
fn size<const N: usize>(bounds: &Aabb<N>) -> f64 {
    (0..N).map(|axis| f64::from(bounds.max[axis]) - f64::from(bounds.min[axis])).sum()
}

fn size_of_all<const N: usize>(children: &[Child<N>]) -> f64 {
    size(&children.iter().fold(children[0].bounds, |all, child| all.union(&child.bounds)))
}

/// The item with the least cost, or the first such item on a tie.
fn cheapest<C: PartialOrd, T>(choices: impl Iterator<Item = (C, T)>) -> T {
    choices.reduce(|best, next| if next.0 < best.0 { next } else { best }).expect("there is a choice").1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Leaf;

    /// Checks the invariants below a node, and returns its number of leaves.
    fn validate(tree: &BoxTree<2>, at: u32) -> usize {
        let node = tree.node(at);
        assert!(at == tree.root || node.len >= MIN_CHILDREN);
        let count = |Child { index, bounds }: Child<2>| {
            if node.height == 0 {
                assert_eq!(tree.leaves[index as usize].node, at);
                return 1;
            }
            let below = tree.node(index);
            assert_eq!((below.parent, below.height + 1, below.bounds()), (at, node.height, bounds));
            validate(tree, index)
        };
        (0..node.len).map(|lane| count(node.child(lane))).sum()
    }

    #[test]
    fn stays_tight_and_shallow_whatever_the_order() {
        let layouts: [fn(u32) -> [f32; 2]; 3] =
            [|_| [0.0; 2], |i| [i as f32, 0.0], |i| [(i * 7919 % 251) as f32, (i * 104_729 % 241) as f32]];
        for layout in layouts {
            let mut tree = BoxTree::<2>::new();
            let at = |i: u32| Aabb::around(layout(i), [0.5; 2]);
            let leaves: Vec<Leaf> = (0..5000).map(|i| tree.insert(i, at(i)).unwrap()).collect();
            assert_eq!(validate(&tree, tree.root), 5000);
            assert!(tree.node(tree.root).height <= 7);
            for (i, &leaf) in (0..).zip(&leaves) {
                if i % 100 == 0 { tree.move_to(leaf, at(i / 3)) } else { tree.remove(leaf) }.unwrap();
            }
            assert_eq!(validate(&tree, tree.root), 50);
            assert!(tree.node(tree.root).height <= 2);
        }
    }

    #[test]
    fn the_level_limit_covers_a_full_tree() {
        assert!(2 * MIN_CHILDREN.pow(MAX_LEVELS as u32 - 1) > crate::MAX_BOXES);
    }
}
