//! A tree of padded ("fat") boxes. A leaf is moved only when its box has left the padding.

use std::array;

use throng_exec::{List, greater, lesser};

use super::tree::Tree;
use crate::{Aabb, Tuning};

/// The most that a padded box is extended along its motion, in box sizes. A box that moves further than this
/// in one call has teleported, and is not extended at all.
const MAX_STRETCH: f32 = 2.0;

#[derive(Clone, Copy)]
pub(super) struct Padding {
    /// The margin on each side, as a fraction of the box's size.
    pub fraction: f32,
    /// How many calls of motion to predict.
    pub lookahead: f32,
}

impl Padding {
    /// The padded box for a box that has moved from `before` to `now`.
    fn around<const N: usize>(self, now: &Aabb<N>, before: &Aabb<N>) -> Aabb<N> {
        let sides: [f32; N] = array::from_fn(|axis| lesser(now.max[axis] - now.min[axis], f32::MAX));
        let moves: [f32; N] = array::from_fn(|axis| now.center()[axis] - before.center()[axis]);
        let max_stretch = lesser(MAX_STRETCH * sides.into_iter().fold(0.0, greater), f32::MAX);
        let has_jumped = moves.iter().any(|step| step.abs() > max_stretch);
        let mut padded = *now;
        for axis in 0..N {
            let stretch = if has_jumped {
                0.0
            } else {
                (self.lookahead * moves[axis]).clamp(-max_stretch, max_stretch)
            };
            let margin = self.fraction * sides[axis];
            padded.min[axis] = greater(now.min[axis] - margin + lesser(stretch, 0.0), f32::MIN);
            padded.max[axis] = lesser(now.max[axis] + margin + greater(stretch, 0.0), f32::MAX);
        }
        padded
    }

    /// Whether a box may keep its padded box. It may not if it has left it, or has shrunk to be far smaller
    /// than it.
    #[inline]
    fn still_fits<const N: usize>(self, padded: &Aabb<N>, now: &Aabb<N>) -> bool {
        let max_growth = 1.0 + 2.0 * self.fraction + MAX_STRETCH * N as f32;
        padded.contains(now) & (padded.scaled_perimeter() <= 2.0 * max_growth * now.scaled_perimeter())
    }
}

pub(super) struct PaddedTree<const N: usize> {
    padding: Padding,
    pub tree: Tree<N>,
    pub padded: List<Aabb<N>>,
    /// The exact boxes of the last update, from which motion is predicted.
    previous: List<Aabb<N>>,
    /// The boxes whose leaves the last update moved or added, unless it rebuilt the tree.
    pub escaped: List<u32>,
}

impl<const N: usize> PaddedTree<N> {
    pub fn new(tuning: Tuning, default: Padding) -> Self {
        let padding = Padding {
            fraction: tuning.padding.unwrap_or(default.fraction),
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

    /// Brings the tree up to date with `boxes`, and returns whether it was rebuilt. That happens when most
    /// boxes are new, removed or wholly outside their leaves.
    pub fn update(&mut self, boxes: &[Aabb<N>]) -> bool {
        let Self { padding, tree, padded, previous, escaped } = self;
        let old_count = padded.len();
        let mut misplaced = padded.len().abs_diff(boxes.len());
        let kept = old_count.min(boxes.len());
        escaped.clear();
        escaped.reserve_for(boxes.len());
        escaped.resize(kept, 0);
        let mut count = 0;
        for (index, (leaf, now)) in (0..).zip(padded.iter().zip(boxes)) {
            escaped[count] = index;
            count += usize::from(!padding.still_fits(leaf, now));
        }
        escaped.truncate(count);
        for index in escaped.iter().map(|&index| index as usize) {
            misplaced += usize::from(!padded[index].overlaps(&boxes[index]));
            padded[index] = padding.around(&boxes[index], &previous[index]);
        }
        padded.truncate(kept);
        padded.extend(boxes[kept..].iter().map(|new| padding.around(new, new)));
        padded.fit_capacity();
        previous.clear();
        previous.extend_from_slice(boxes);
        previous.fit_capacity();

        if 2 * misplaced > boxes.len() {
            tree.rebuild(padded);
            return true;
        }
        (kept..old_count).for_each(|_| tree.pop());
        escaped.iter().for_each(|&index| tree.move_to(index, padded[index as usize]));
        padded[kept..].iter().for_each(|&new| tree.push(new));
        escaped.extend(kept as u32..boxes.len() as u32);
        false
    }
}
