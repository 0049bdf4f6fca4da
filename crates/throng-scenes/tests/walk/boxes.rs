//! A walk over the pair finder and the tree, against brute force.

use std::{array, ops::ControlFlow};

use throng_pairs::{Aabb, BoxTree, Candidates, Error, Leaf, PairFinder, SpatialIndex};

use crate::{dice::Dice, trail};

const MOST_BOXES: usize = 80;

/// Names every pair.
pub struct Everything;

impl<const N: usize> SpatialIndex<N> for Everything {
    fn find(&mut self, boxes: &[Aabb<N>], pairs: &mut Candidates<'_, N>) -> ControlFlow<()> {
        (0..boxes.len() as u32).try_for_each(|a| (0..a).try_for_each(|b| pairs.add(a, b)))
    }
}

struct Walk<const N: usize> {
    dice: Dice,
    finder: PairFinder<N>,
    pair_limit: usize,
    tree: BoxTree<N>,
    /// What the tree holds, and the finder is given. A box's id is its place here when it was last refilled or added.
    held: Vec<(Leaf, u32, Aabb<N>)>,
}

pub fn walk<const N: usize>(dice: Dice, calls: usize) {
    let mut walk: Walk<N> = Walk {
        dice,
        finder: PairFinder::new(),
        pair_limit: usize::MAX,
        tree: BoxTree::new(),
        held: Vec::new(),
    };
    for _ in 0..calls {
        match walk.dice.below(10) {
            0 => walk.set_up(),
            1..6 => walk.edit(),
            6..8 => walk.find(),
            _ => walk.query(),
        }
        assert_eq!((walk.tree.len(), walk.tree.is_empty()), (walk.held.len(), walk.held.is_empty()));
    }
}

impl<const N: usize> Walk<N> {
    fn any_box(&mut self) -> Aabb<N> {
        let corners: [[f32; N]; 2] = [self.dice.vector(3.0), self.dice.vector(3.0)];
        if self.dice.flag() {
            return Aabb::around(corners[0], self.dice.numbers(0.0..1.0));
        }
        let side =
            |side: bool| array::from_fn(|i| corners[usize::from((corners[0][i] < corners[1][i]) == side)][i]);
        Aabb { min: side(false), max: side(true) }
    }

    fn set_up(&mut self) {
        let (dice, finder) = (&mut self.dice, &mut self.finder);
        match dice.below(9) {
            0 => drop(finder.set_tuning(dice.tuning())),
            1 => finder.set_index(Everything),
            2 => finder.set_simd(dice.simd()),
            3 => self.tree.set_simd(dice.simd()),
            4 => finder.set_threads(dice.threads()),
            5 => finder.shrink_to_fit(),
            6 => {
                self.pair_limit = dice.pair_limit();
                finder.set_pair_limit(self.pair_limit);
            }
            _ => finder.set_method(dice.method()),
        }
    }

    fn edit(&mut self) {
        let (bounds, place): (Aabb<N>, usize) = (self.any_box(), self.dice.below(MOST_BOXES));
        trail::note(format_args!("box {place}: {bounds:?}"));
        let outcome: Result<(), Error> = match self.held.get(place) {
            None => (self.tree.insert(place as u32, bounds))
                .map(|leaf| self.held.push((leaf, place as u32, bounds))),
            Some(&(leaf, ..)) if self.dice.one_in(4) => {
                self.held.swap_remove(place);
                return assert_eq!(
                    [self.tree.remove(leaf), self.tree.remove(leaf)],
                    [Ok(()), Err(Error::UnknownLeaf)]
                );
            }
            Some(_) if self.dice.one_in(20) => {
                let mut boxes: Vec<(u32, Aabb<N>)> = self.held.iter().map(|held| (held.1, held.2)).collect();
                boxes[place].1 = bounds;
                let relist = |(leaf, &(id, bounds)): (Leaf, &(u32, Aabb<N>))| (leaf, id, bounds);
                self.tree.refill(&boxes).map(|leaves| self.held = leaves.zip(&boxes).map(relist).collect())
            }
            Some(&(leaf, ..)) => self.tree.move_to(leaf, bounds).map(|()| self.held[place].2 = bounds),
        };
        assert_eq!(outcome.is_ok(), bounds.validate().is_ok());
    }

    fn find(&mut self) {
        let mut boxes: Vec<Aabb<N>> = self.held.iter().map(|held| held.2).collect();
        boxes.push(self.any_box());
        let split: Option<usize> = self.dice.one_in(3).then(|| self.dice.below(boxes.len()));
        trail::note(format_args!("{:?}, split at {split:?}: {boxes:?}", self.finder));
        let (first, second) = split.map_or((&boxes[..], &boxes[..]), |split| boxes.split_at(split));
        let every_pair = (0..first.len()).flat_map(|a| (0..second.len()).map(move |b| [a, b]));
        let expected: Vec<[u32; 2]> = every_pair
            .filter(|&[a, b]| (split.is_some() || a < b) && touch(&first[a], &second[b]))
            .map(|pair| pair.map(|place| place as u32))
            .collect();
        let found =
            if split.is_some() { self.finder.find_between(first, second) } else { self.finder.find(first) };
        match found.map(<[[u32; 2]]>::to_vec) {
            Ok(mut pairs) => {
                pairs.sort_unstable();
                assert!(pairs == expected && pairs.len() <= self.pair_limit);
            }
            Err(Error::TooManyPairs { .. }) => assert!(expected.len() > self.pair_limit),
            Err(error) => assert!(boxes.iter().any(|bounds| bounds.validate().is_err()), "{error}"),
        }
        self.finder.for_each_cell(|cell| assert_eq!(cell.bounds.validate(), Ok(())));
    }

    fn query(&mut self) {
        let (bounds, way, range): (Aabb<N>, [f32; N], f32) =
            (self.any_box(), self.dice.vector(1.0), self.dice.number(0.0..9.0));
        trail::note(format_args!("queries of {bounds:?}, along {way:?}, within {range}"));
        let mut found: Vec<u32> = Vec::new();
        let outcome: Result<(), Error> = self.tree.overlapping(&bounds, |id| {
            found.push(id);
            ControlFlow::Continue(())
        });
        let mut expected: Vec<u32> =
            self.held.iter().filter(|held| touch(&held.2, &bounds)).map(|held| held.1).collect();
        [&mut found, &mut expected].into_iter().for_each(|ids| ids.sort_unstable());
        assert!(if bounds.validate().is_ok() { found == expected } else { outcome.is_err() });

        let visit = |_: u32, distance: f32| -> f32 {
            assert!((0.0..=range).contains(&distance), "{distance}");
            f32::INFINITY
        };
        let [has_origin, has_way]: [bool; 2] = [bounds.min, way].map(|all| all.iter().all(|x| x.is_finite()));
        let is_near_fine: bool = has_origin && range >= 0.0;
        assert_eq!(self.tree.near(bounds.min, range, visit).is_ok(), is_near_fine);
        assert_eq!(self.tree.cast_ray(bounds.min, way, range, visit).is_ok(), is_near_fine && has_way);
        assert_eq!(
            self.tree.cast_box(&bounds, way, range, visit).is_ok(),
            is_near_fine && has_way && outcome.is_ok()
        );
    }
}

fn touch<const N: usize>(a: &Aabb<N>, b: &Aabb<N>) -> bool {
    (0..N).all(|axis| a.min[axis] <= b.max[axis] && b.min[axis] <= a.max[axis])
}
