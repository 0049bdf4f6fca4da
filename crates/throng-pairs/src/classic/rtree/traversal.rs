//! Traversing the tree, against itself or with a probe.

use fearless_simd::{Simd, prelude::*, u32x8};
use throng_exec::{LANES, lane_numbers};

use super::levels::{Level, MAX_LEVELS};
use crate::{
    Aabb,
    error::OverLimit,
    kernel::{
        hits::{Output, Recorder},
        wide_aabb::WideAabb,
    },
};

/// Two overlapping nodes of one level, or a node paired with itself.
pub(super) type NodePair = [u32; 2];

#[derive(Clone, Copy)]
pub(super) struct Traversal<'a, const N: usize> {
    pub levels: &'a [Level<N>],
    pub order: &'a [u32],
    /// Whether to leave out the pairs of two boxes that have not changed.
    pub only_changed: bool,
}

impl<const N: usize> Traversal<'_, N> {
    /// Finds the pairs of boxes below `node_pairs`, which are on level `top`.
    #[inline(always)]
    pub fn find_pairs<S: Simd>(
        &self,
        simd: S,
        top: usize,
        node_pairs: &[NodePair],
        pending: &mut [Vec<NodePair>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        let mut recorder = Recorder::new(output, self.order);
        let mut level = top;
        pending.iter_mut().for_each(Vec::clear);
        pending[top].extend_from_slice(node_pairs);
        while level <= top {
            if level == 0 {
                for &[a, b] in &pending[0] {
                    let tags = u32x8::from_slice(simd, &self.order[b as usize * LANES..][..LANES]);
                    recorder.record_lanes(
                        tags,
                        u32x8::splat(simd, a * LANES as u32),
                        self.overlaps(simd, 0, [a, b]),
                    )?;
                }
                pending[0].clear();
            }
            match pending[level].pop() {
                Some(node_pair) => {
                    self.descend(simd, level, node_pair, &mut pending[level - 1]);
                    level -= 1;
                }
                None => level += 1,
            }
        }
        recorder.flush(simd)
    }

    /// Appends to `below` the overlapping pairs of the two nodes' children.
    #[inline(always)]
    pub fn descend<S: Simd>(&self, simd: S, level: usize, [a, b]: NodePair, below: &mut Vec<NodePair>) {
        let mut bits =
            u64::from_le_bytes(self.overlaps(simd, level, [a, b]).to_array().map(|bits| bits as u8));
        while bits != 0 {
            let bit = bits.trailing_zeros();
            let lanes = LANES as u32;
            below.push([a * lanes + bit % lanes, b * lanes + bit / lanes]);
            bits &= bits - 1;
        }
    }

    /// Returns, in the lane of each child of `b`, a bit for each child of `a` that it overlaps and must be
    /// paired with.
    #[inline(always)]
    fn overlaps<S: Simd>(&self, simd: S, level: usize, [a, b]: NodePair) -> u32x8<S> {
        let Level { nodes, changes, .. } = &self.levels[level];
        let first = &nodes[a as usize];
        let second = nodes[b as usize].lanes(simd);
        let mut bits = u32x8::splat(simd, 0);
        for lane in 0..LANES {
            bits |=
                WideAabb::splat(simd, &first.child(lane)).overlaps(&second).to_vector().bitcast::<u32x8<S>>()
                    & (1 << lane);
        }
        // Within one node, each two children are paired once. A child is also paired with itself, unless it
        // is a box.
        let earlier = (u32x8::splat(simd, 1 + u32::from(level > 0)) << lane_numbers(simd)) - 1;
        bits &= earlier | (u32::from(a != b) * 0xFF);
        if self.only_changed {
            let [in_a, in_b]: [u32; 2] = [a, b].map(|node| changes[node as usize].into());
            bits &= (((u32x8::splat(simd, in_b) >> lane_numbers(simd)) & 1) * 0xFF) | in_a;
        }
        bits
    }

    /// Records the boxes that overlap a probe.
    #[inline(always)]
    pub fn query<S: Simd>(
        &self,
        simd: S,
        tag: u32,
        bounds: &Aabb<N>,
        recorder: &mut Recorder<'_, '_>,
    ) -> Result<(), OverLimit> {
        let probe = WideAabb::splat(simd, bounds);
        // For each level, the current node and a bit for each of its children that is still to be visited.
        let mut stack: [(usize, u32); MAX_LEVELS + 1] = [(0, 0); _];
        let mut level = self.levels.len();
        stack[level].1 = 1;
        while level <= self.levels.len() {
            let (node, lanes) = stack[level];
            if lanes == 0 {
                level += 1;
                continue;
            }
            stack[level].1 &= lanes - 1;
            let child = node * LANES + lanes.trailing_zeros() as usize;
            let hits = probe.overlaps(&self.levels[level - 1].nodes[child].lanes(simd)).to_bitmask() as u32;
            if level == 1 {
                recorder.record(simd, tag, child * LANES, hits)?;
            } else {
                level -= 1;
                stack[level] = (child, hits);
            }
        }
        Ok(())
    }
}
