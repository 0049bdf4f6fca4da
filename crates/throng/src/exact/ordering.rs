//! The order in which a sparse factorisation eliminates the bodies, and the blocks that fill in.
//!
//! It is the order of minimum degree: the next body is always one with the fewest neighbours left.
//! Eliminating a body joins those neighbours to each other. A tree gains no such links, and each loop only a
//! few.

use std::{cmp::Reverse, collections::BinaryHeap, iter, ops::Range};

use crate::state::NONE;

/// One body's link to another, in a list of its own.
#[derive(Clone, Copy)]
struct Edge {
    to: u32,
    next: u32,
}

#[derive(Clone, Copy)]
struct Node {
    first_edge: u32,
    /// The number of its edges, and of those that lead to a body that is left.
    edges: u32,
    degree: u32,
    /// The last body whose neighbours were marked, if this is one of them.
    marked_by: u32,
}

#[derive(Default)]
pub(super) struct Ordering {
    /// The bodies, in the order of their elimination.
    pub order: Vec<u32>,
    /// Each body's place in that order, or `NONE` while it is left.
    pub ranks: Vec<u32>,
    /// The neighbours that each body has when it is eliminated, by rank. Each body's are in order of rank.
    pub neighbours: Vec<u32>,
    starts: Vec<usize>,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// Bodies by degree. An entry is stale if its body's degree has changed since.
    queue: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Ordering {
    /// Orders `count` bodies that have these `links`, which may repeat.
    pub fn find(&mut self, count: usize, links: impl Iterator<Item = [usize; 2]>) {
        self.nodes.clear();
        self.nodes.resize(count, Node { first_edge: NONE, edges: 0, degree: 0, marked_by: NONE });
        self.ranks.clear();
        self.ranks.resize(count, NONE);
        self.edges.clear();
        self.neighbours.clear();
        for link in links {
            self.neighbours.extend(link.map(|body| body as u32));
            self.join_neighbours(0);
            self.neighbours.clear();
        }

        self.order.clear();
        self.starts.clear();
        self.starts.push(0);
        self.queue.extend((0..).zip(&self.nodes).map(|(body, node)| Reverse((node.degree, body))));
        while let Some(Reverse((degree, body))) = self.queue.pop() {
            if self.ranks[body as usize] == NONE && self.nodes[body as usize].degree == degree {
                self.eliminate(body);
            }
        }
        for rank in 0..count {
            let column = self.column(rank);
            self.neighbours[column].sort_unstable_by_key(|&body| self.ranks[body as usize]);
        }
    }

    /// The range of [`Ordering::neighbours`] that belongs to the body of this rank.
    #[inline(always)]
    pub fn column(&self, rank: usize) -> Range<usize> {
        self.starts[rank]..self.starts[rank + 1]
    }

    fn eliminate(&mut self, body: u32) {
        self.ranks[body as usize] = self.order.len() as u32;
        self.order.push(body);
        let first = self.neighbours.len();
        let is_left = |other: &u32| self.ranks[*other as usize] == NONE;
        self.neighbours.extend(linked(&self.edges, self.nodes[body as usize]).filter(is_left));
        self.starts.push(self.neighbours.len());
        self.join_neighbours(first);
        for &other in &self.neighbours[first..] {
            self.nodes[other as usize].degree -= 1;
            self.queue.push(Reverse((self.nodes[other as usize].degree, other)));
        }
    }

    /// Links the `neighbours` from `first` on to each other, where they are not linked yet. Of each two, only
    /// the shorter list is read, so a hub with thousands of joints costs no more than its spokes.
    fn join_neighbours(&mut self, first: usize) {
        let Self { nodes, edges, neighbours, .. } = self;
        let clique = &mut neighbours[first..];
        clique.sort_unstable_by_key(|&body| (nodes[body as usize].edges, body));
        for (index, &a) in clique.iter().enumerate().take(clique.len().saturating_sub(1)) {
            linked(edges, nodes[a as usize]).for_each(|other| nodes[other as usize].marked_by = a);
            for &b in &clique[index + 1..] {
                if nodes[b as usize].marked_by != a {
                    for (from, to) in [(a, b), (b, a)] {
                        let node = &mut nodes[from as usize];
                        edges.push(Edge { to, next: node.first_edge });
                        node.first_edge = edges.len() as u32 - 1;
                        node.edges += 1;
                        node.degree += 1;
                    }
                }
            }
        }
    }
}

/// The bodies that a node has ever been linked to.
fn linked(edges: &[Edge], node: Node) -> impl Iterator<Item = u32> {
    iter::successors(edges.get(node.first_edge as usize), |edge| edges.get(edge.next as usize))
        .map(|edge| edge.to)
}
