//! A tree of padded boxes, in which a leaf moves only when its box has escaped it.

use std::array;

use throng_exec::{List, greater, lesser};

use super::tree::Tree;
use crate::{Aabb, Tuning};

/// In box sizes. A box that moves further in one call has jumped, and is not stretched at all.
const MAX_STRETCH: f32 = 2.0;

#[derive(Clone, Copy)]
pub(super) struct Padding {
    /// Of a box's size, on each side.
    pub share: f32,
    /// In calls.
    pub lookahead: f32,
}

impl Padding {
    fn around<const N: usize>(self, now: &Aabb<N>, before: &Aabb<N>) -> Aabb<N> {
        let sides: [f32; N] = array::from_fn(|axis| lesser(now.max[axis] - now.min[axis], f32::MAX));
        let moves: [f32; N] = array::from_fn(|axis| now.middle()[axis] - before.middle()[axis]);
        let most = lesser(MAX_STRETCH * sides.into_iter().fold(0.0, greater), f32::MAX);
        let has_jumped = moves.iter().any(|step| step.abs() > most);
        let mut padded = *now;
        for axis in 0..N {
            let stretch = if has_jumped { 0.0 } else { (self.lookahead * moves[axis]).clamp(-most, most) };
            let margin = self.share * sides[axis];
            padded.min[axis] = greater(now.min[axis] - margin + lesser(stretch, 0.0), f32::MIN);
            padded.max[axis] = lesser(now.max[axis] + margin + greater(stretch, 0.0), f32::MAX);
        }
        padded
    }

    /// A box that has shrunk to a speck in its leaf has escaped it too.
    #[inline]
    fn still_fits<const N: usize>(self, padded: &Aabb<N>, now: &Aabb<N>) -> bool {
        let most_growth = 1.0 + 2.0 * self.share + MAX_STRETCH * N as f32;
        padded.contains(now) & (padded.scaled_perimeter() <= 2.0 * most_growth * now.scaled_perimeter())
    }
}

pub(super) struct PaddedTree<const N: usize> {
    padding: Padding,
    pub tree: Tree<N>,
    pub padded: List<Aabb<N>>,
    previous: List<Aabb<N>>,
    /// The boxes whose leaves the last update moved or added, unless it rebuilt the tree.
    pub escaped: List<u32>,
}

impl<const N: usize> PaddedTree<N> {
    pub fn new(tuning: Tuning, default: Padding) -> Self {
        let padding = Padding {
            share: tuning.padding.unwrap_or(default.share),
            lookahead: tuning.lookahead.unwrap_or(default.lookahead),
        };
        Self {
            padding,
            tree: Tree::default(),
            padded: List::default(),
            previous: List::default(),
            escaped: List::default(),
        }
    }

    /// Returns whether it rebuilt the tree, as it does when most boxes are new, gone or far from their leaves.
    pub fn update(&mut self, boxes: &[Aabb<N>]) -> bool {
        let Self { padding, tree, padded, previous, escaped } = self;
        let known = padded.len();
        let mut strangers = padded.len().abs_diff(boxes.len());
        let kept = known.min(boxes.len());
        escaped.clear();
        escaped.plan_for(boxes.len());
        escaped.resize(kept, 0);
        let mut count = 0;
        for (index, (leaf, now)) in (0..).zip(padded.iter().zip(boxes)) {
            escaped[count] = index;
            count += usize::from(!padding.still_fits(leaf, now));
        }
        escaped.truncate(count);
        for index in escaped.iter().map(|&index| index as usize) {
            strangers += usize::from(!padded[index].overlaps(&boxes[index]));
            padded[index] = padding.around(&boxes[index], &previous[index]);
        }
        padded.truncate(kept);
        padded.extend(boxes[kept..].iter().map(|new| padding.around(new, new)));
        padded.settle();
        previous.clear();
        previous.extend_from_slice(boxes);
        previous.settle();

        if 2 * strangers > boxes.len() {
            tree.rebuild(padded);
            return true;
        }
        (kept..known).for_each(|_| tree.pop());
        escaped.iter().for_each(|&index| tree.move_to(index, padded[index as usize]));
        padded[kept..].iter().for_each(|&new| tree.push(new));
        escaped.extend(kept as u32..boxes.len() as u32);
        false
    }
}
