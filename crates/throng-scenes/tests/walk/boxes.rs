//! A random walk over the pair finder and the box tree, checked against brute force.

use std::{array, ops::ControlFlow};

use throng_pairs::{Aabb, BoxTree, Candidates, Error, Leaf, PairFinder, SpatialIndex};

use crate::{progress, random::Random};

const MAX_BOXES: usize = 80;

/// A custom index that reports every pair as a candidate.
pub struct AllPairs;

impl<const N: usize> SpatialIndex<N> for AllPairs {
    fn find(&mut self, boxes: &[Aabb<N>], pairs: &mut Candidates<'_, N>) -> ControlFlow<()> {
        (0..boxes.len() as u32).try_for_each(|a| (0..a).try_for_each(|b| pairs.add(a, b)))
    }
}

struct Walk<const N: usize> {
    random: Random,
    finder: PairFinder<N>,
    pair_limit: usize,
    tree: BoxTree<N>,
    /// The boxes in the tree, which are also the finder's input. A box's id is the index that it had here
    /// when it was added.
    entries: Vec<(Leaf, u32, Aabb<N>)>,
}

pub fn walk<const N: usize>(random: Random, calls: usize) {
    let mut walk: Walk<N> = Walk {
        random,
        finder: PairFinder::new(),
        pair_limit: usize::MAX,
        tree: BoxTree::new(),
        entries: Vec::new(),
    };
    for _ in 0..calls {
        match walk.random.below(10) {
            0 => walk.change_setting(),
            1..6 => walk.edit(),
            6..8 => walk.find(),
            _ => walk.query(),
        }
        assert_eq!((walk.tree.len(), walk.tree.is_empty()), (walk.entries.len(), walk.entries.is_empty()));
    }
}

impl<const N: usize> Walk<N> {
    fn random_box(&mut self) -> Aabb<N> {
        let corners: [[f32; N]; 2] = [self.random.vector(3.0), self.random.vector(3.0)];
        if self.random.flag() {
            return Aabb::around(corners[0], self.random.numbers(0.0..1.0));
        }
        let side =
            |side: bool| array::from_fn(|i| corners[usize::from((corners[0][i] < corners[1][i]) == side)][i]);
        Aabb { min: side(false), max: side(true) }
    }

    fn change_setting(&mut self) {
        let random = &mut self.random;
        let finder = &mut self.finder;
        match random.below(9) {
            0 => drop(finder.set_tuning(random.tuning())),
            1 => finder.set_index(AllPairs),
            2 => finder.set_simd(random.simd()),
            3 => self.tree.set_simd(random.simd()),
            4 => finder.set_threads(random.threads()),
            5 => finder.shrink_to_fit(),
            6 => {
                self.pair_limit = random.pair_limit();
                finder.set_pair_limit(self.pair_limit);
            }
            _ => finder.set_method(random.method()),
        }
    }

    fn edit(&mut self) {
        let bounds = self.random_box();
        let index = self.random.below(MAX_BOXES);
        progress::record_call(format_args!("box {index}: {bounds:?}"));
        let outcome: Result<(), Error> = match self.entries.get(index) {
            None => (self.tree.insert(index as u32, bounds))
                .map(|leaf| self.entries.push((leaf, index as u32, bounds))),
            Some(&(leaf, ..)) if self.random.one_in(4) => {
                self.entries.swap_remove(index);
                return assert_eq!(
                    [self.tree.remove(leaf), self.tree.remove(leaf)],
                    [Ok(()), Err(Error::UnknownLeaf)]
                );
            }
            Some(_) if self.random.one_in(20) => {
                let mut boxes: Vec<(u32, Aabb<N>)> =
                    self.entries.iter().map(|entry| (entry.1, entry.2)).collect();
                boxes[index].1 = bounds;
                let relist = |(leaf, &(id, bounds)): (Leaf, &(u32, Aabb<N>))| (leaf, id, bounds);
                self.tree.refill(&boxes).map(|leaves| self.entries = leaves.zip(&boxes).map(relist).collect())
            }
            Some(&(leaf, ..)) => self.tree.move_to(leaf, bounds).map(|()| self.entries[index].2 = bounds),
        };
        assert_eq!(outcome.is_ok(), bounds.validate().is_ok());
    }

    fn find(&mut self) {
        let mut boxes: Vec<Aabb<N>> = self.entries.iter().map(|entry| entry.2).collect();
        boxes.push(self.random_box());
        let split = self.random.one_in(3).then(|| self.random.below(boxes.len()));
        progress::record_call(format_args!("{:?}, split at {split:?}: {boxes:?}", self.finder));
        let (first, second) = split.map_or((&boxes[..], &boxes[..]), |split| boxes.split_at(split));
        let every_pair = (0..first.len()).flat_map(|a| (0..second.len()).map(move |b| [a, b]));
        let expected: Vec<[u32; 2]> = every_pair
            .filter(|&[a, b]| (split.is_some() || a < b) && overlap(&first[a], &second[b]))
            .map(|pair| pair.map(|index| index as u32))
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
        let bounds = self.random_box();
        let direction = self.random.vector(1.0);
        let range = self.random.number(0.0..9.0);
        progress::record_call(format_args!("queries of {bounds:?}, along {direction:?}, within {range}"));
        let mut found = Vec::new();
        let outcome = self.tree.overlapping(&bounds, |id| {
            found.push(id);
            ControlFlow::Continue(())
        });
        let mut expected: Vec<u32> =
            self.entries.iter().filter(|entry| overlap(&entry.2, &bounds)).map(|entry| entry.1).collect();
        [&mut found, &mut expected].into_iter().for_each(|ids| ids.sort_unstable());
        assert!(if bounds.validate().is_ok() { found == expected } else { outcome.is_err() });

        let visit = |_: u32, distance: f32| {
            assert!((0.0..=range).contains(&distance), "{distance}");
            f32::INFINITY
        };
        let [has_origin, has_direction] =
            [bounds.min, direction].map(|all| all.iter().all(|x| x.is_finite()));
        let is_valid_origin_and_range = has_origin && range >= 0.0;
        assert_eq!(self.tree.near(bounds.min, range, visit).is_ok(), is_valid_origin_and_range);
        assert_eq!(
            self.tree.cast_ray(bounds.min, direction, range, visit).is_ok(),
            is_valid_origin_and_range && has_direction
        );
        assert_eq!(
            self.tree.cast_box(&bounds, direction, range, visit).is_ok(),
            is_valid_origin_and_range && has_direction && outcome.is_ok()
        );
    }
}

fn overlap<const N: usize>(a: &Aabb<N>, b: &Aabb<N>) -> bool {
    (0..N).all(|axis| a.min[axis] <= b.max[axis] && b.min[axis] <= a.max[axis])
}
