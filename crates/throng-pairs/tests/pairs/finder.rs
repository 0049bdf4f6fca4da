//! Every SIMD level and thread count finds what brute force finds, in one order.

use rand::RngExt;
use throng_pairs::{Aabb, Method, PairFinder, Simd, Threads};

use crate::layouts::{Layout, rng};

/// A finder for each SIMD level and thread count. They are kept between checks, so that stale state from one
/// call would show in the next.
struct Finders<const N: usize> {
    oracle: PairFinder<N>,
    finders: Vec<PairFinder<N>>,
}

impl<const N: usize> Finders<N> {
    fn new() -> Self {
        let mut oracle = PairFinder::<N>::new();
        oracle.set_method(Method::Brute);
        let pools = vec![
            Threads::single(),
            Threads::all(),
            #[cfg(feature = "parallel")]
            Threads::new(3).unwrap(),
            #[cfg(feature = "parallel")]
            Threads::new(8).unwrap(),
        ];
        let mut finders = Vec::new();
        for threads in pools {
            for simd in [Simd::Auto, Simd::Baseline] {
                let mut finder = PairFinder::<N>::new();
                finder.set_simd(simd);
                finder.set_threads(threads.clone());
                finders.push(finder);
            }
        }
        Self { oracle, finders }
    }

    fn check(&mut self, first: &[Aabb<N>], second: Option<&[Aabb<N>]>, label: &str) -> usize {
        let find = |finder: &mut PairFinder<N>| {
            match second {
                Some(second) => finder.find_between(first, second),
                None => finder.find(first),
            }
            .unwrap()
            .to_vec()
        };
        let mut found = find(&mut self.finders[0]);
        for finder in &mut self.finders[1..] {
            assert!(find(finder) == found, "{label}: {finder:?} gives other pairs or another order");
        }
        found.sort_unstable();
        let expected = find(&mut self.oracle);
        assert!(found == expected, "{label}: found {} pairs, brute force {}", found.len(), expected.len());
        expected.len()
    }
}

fn within<const N: usize>(counts: impl Iterator<Item = usize> + Clone) {
    let mut finders = Finders::<N>::new();
    for layout in Layout::ALL {
        let check = |count: usize| -> usize {
            let boxes = layout.boxes(count, &mut rng(count as u64));
            finders.check(&boxes, None, &format!("{layout:?} of {count} in {N}D"))
        };
        let pairs: usize = counts.clone().map(check).sum();
        assert!(pairs > 0 || matches!(layout, Layout::AnyBits), "{layout:?} tests nothing");
    }
}

#[test]
fn counts_around_the_lane_width_and_the_switch_to_sorting() {
    within::<2>((0..35).chain(120..150));
    within::<3>((0..35).chain(120..150).chain(180..190));
}

#[test]
fn counts_that_fill_one_band_or_several() {
    within::<2>([300, 409, 511, 1000, 1700, 4097].into_iter());
    within::<3>([300, 409, 511, 1000, 1700, 4097].into_iter());
}

#[test]
#[ignore = "slow"]
fn counts_that_use_threads_in_2d() {
    within::<2>([16_403].into_iter());
}

#[test]
#[ignore = "slow"]
fn counts_that_use_threads_in_3d() {
    within::<3>([16_501].into_iter());
}

fn between<const N: usize>() {
    let mut finders = Finders::<N>::new();
    let rng = &mut rng(N as u64);
    let mut pairs = 0;
    for first in Layout::ALL {
        for second in Layout::ALL {
            let counts = [0; 2].map(|_| [0, 1, 9, 32, 33, 96, 97, 300, 2500][rng.random_range(0..9)]);
            let sets = [first.boxes(counts[0], rng), second.boxes(counts[1], rng)];
            pairs +=
                finders.check(&sets[0], Some(&sets[1]), &format!("{first:?} with {second:?}, {counts:?}"));
        }
        for counts in [[20_000, 5], [700, 18_000], [40_000, 60], [40_000, 110]] {
            let sets = counts.map(|count| first.boxes(count, rng));
            pairs += finders.check(&sets[0], Some(&sets[1]), &format!("{first:?}, {counts:?}"));
        }
    }
    assert!(pairs > 10_000);
}

#[test]
#[ignore = "slow"]
fn pairs_between_two_sets() {
    between::<2>();
    between::<3>();
}

#[test]
fn heaps_that_lie_close_or_just_touch() {
    let rng = &mut rng(4);
    let mut heap = |y: f32| -> Vec<Aabb<2>> {
        (0..3000).map(|_| Aabb::around([rng.random(), y + rng.random_range(0.0..0.2)], [0.5; 2])).collect()
    };
    let [low, near, touching] = [0.0, 1.3, 1.19].map(&mut heap);
    assert_eq!(Finders::new().check(&low, Some(&near), "near"), 0);
    assert!(Finders::new().check(&low, Some(&touching), "touching") > 1000);
}

fn edits<const N: usize>() {
    let mut finders = Finders::<N>::new();
    let rng = &mut rng(7);
    let mut boxes = Vec::new();
    for round in 0..150 {
        let layout = Layout::ALL[rng.random_range(0..Layout::ALL.len())];
        let action = rng.random_range(0_u32..5);
        for _ in 0..rng.random_range(0..200) {
            let index = rng.random_range(0..boxes.len().max(1));
            match action {
                0 if !boxes.is_empty() => drop(boxes.remove(index)),
                1 | 2 if !boxes.is_empty() => boxes[index] = layout.one(1000, rng),
                _ => boxes.insert(index, layout.one(1000, rng)),
            }
        }
        finders.check(&boxes, None, &format!("round {round}"));
    }
}

#[test]
fn adding_moving_and_removing_in_any_order() {
    edits::<2>();
    edits::<3>();
}

/// When few boxes change, a finder updates its last pairs incrementally.
fn mostly_still<const N: usize>(layout: Layout, count: usize) {
    let mut finders = Finders::<N>::new();
    let rng = &mut rng(8);
    let mut boxes = layout.boxes(count, rng);
    for (round, changes) in [0, 0, 0, 1, 40, 150, 3, 900, 5, 5, 60].into_iter().enumerate() {
        for change in 0..(changes * count).div_ceil(4100) {
            let index = rng.random_range(0..boxes.len());
            let twin = boxes[boxes.len() - 1];
            boxes[if change == 0 { count - 1 } else { index }] = match change % 20 {
                1 | 2 => twin,
                3 if round % 2 == 0 => Layout::Mixture.one(count, rng),
                _ => layout.one(count, rng),
            };
        }
        finders.check(&boxes, None, &format!("{layout:?}, round {round}"));
        if round == 5 {
            finders.check(&boxes[..50], Some(&boxes), "between");
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_few_changes_among_many_still_boxes() {
    for layout in [Layout::Gas, Layout::Touching, Layout::MixedSizes, Layout::FarOff, Layout::Tiny] {
        for count in [61, 700, 4100] {
            mostly_still::<2>(layout, count);
            mostly_still::<3>(layout, count);
        }
    }
}

#[test]
fn brute_force_agrees_with_a_lattice_counted_by_formula() {
    let tiles: Vec<Aabb<2>> =
        (0..400).map(|i| Aabb::around([(i % 20) as f32, (i / 20) as f32], [0.5; 2])).collect();
    let sides = 2 * 20 * 19;
    let corners = 2 * 19 * 19;
    assert_eq!(Finders::new().check(&tiles, None, "lattice"), sides + corners);
}
