//! Invalid boxes, the pair limit and small stacks.

use std::{ops::ControlFlow, thread};

use throng_pairs::{Aabb, BoxFault, BoxTree, Error, Method, PairFinder, Simd, Threads};

use crate::layouts::{Layout, rng};

#[test]
fn the_first_invalid_box_is_named() {
    let faults = [
        (Aabb { min: [0.0, f32::NAN, 0.0], max: [1.0; 3] }, BoxFault::NotFinite { axis: 1 }),
        (Aabb { min: [f32::NEG_INFINITY, 0.0, 0.0], max: [1.0; 3] }, BoxFault::NotFinite { axis: 0 }),
        (Aabb { min: [0.0; 3], max: [1.0, 1.0, f32::INFINITY] }, BoxFault::NotFinite { axis: 2 }),
        (Aabb { min: [0.0; 3], max: [1.0, 1.0, -1e-30] }, BoxFault::Inverted { axis: 2 }),
    ];
    let mut finder = PairFinder::<3>::new();
    finder.set_threads(Threads::all());
    for (method, simd) in
        [(Method::Auto, Simd::Auto), (Method::Auto, Simd::Baseline), (Method::Brute, Simd::Auto)]
    {
        finder.set_method(method);
        finder.set_simd(simd);
        for (count, at) in [(1, 0), (20, 19), (20, 3), (3000, 0), (3001, 3000), (30_000, 12_345)] {
            for (bad, expected) in faults {
                let good = Layout::Gas.boxes(count, &mut rng(1));
                let mut boxes = good.clone();
                boxes[at] = bad;
                boxes[count - 1] = bad;
                let mut check = |first: &[Aabb<3>], second: Option<&[Aabb<3>]>, in_second: bool| {
                    let error = match second {
                        Some(second) => finder.find_between(first, second).unwrap_err(),
                        None => finder.find(first).unwrap_err(),
                    };
                    let Error::InvalidBox { index, in_second_set, fault, .. } = error else {
                        panic!("{error}")
                    };
                    assert_eq!((index, in_second_set, fault), (at, in_second, expected));
                    assert!(error.to_string().starts_with(&format!("box {at}")));
                };
                check(&boxes, None, false);
                check(&boxes, Some(&[]), false);
                check(&good, Some(&boxes), true);
            }
        }
    }
}

#[test]
fn errors_among_still_boxes_are_caught_and_leave_no_trace() {
    let mut boxes = Layout::Gas.boxes(5000, &mut rng(3));
    let mut finder = PairFinder::<2>::new();
    let pairs = finder.find(&boxes).unwrap().to_vec();
    finder.set_pair_limit(pairs.len());
    for (bad, message) in [([f32::NAN; 2], "box 77"), ([-1e9; 2], "inverted"), ([1e9; 2], "pair limit")] {
        (0..3).for_each(|_| assert_eq!(finder.find(&boxes).unwrap(), pairs));
        let good = std::mem::replace(&mut boxes[77].max, bad);
        (0..2).for_each(|_| assert!(finder.find(&boxes).unwrap_err().to_string().contains(message)));
        boxes[77].max = good;
    }
}

#[test]
fn the_limit_is_exact() {
    for layout in [Layout::Gas, Layout::Touching, Layout::Giants, Layout::Mixture] {
        for (count, method) in [(100, Method::Auto), (100, Method::Brute), (20_000, Method::Auto)] {
            let boxes = layout.boxes(count, &mut rng(2));
            let mut finder = PairFinder::<2>::new();
            finder.set_method(method);
            finder.set_threads(Threads::all());
            let pairs = finder.find(&boxes).unwrap().to_vec();
            finder.set_pair_limit(pairs.len() - 1);
            let outcome = finder.find(&boxes);
            assert!(matches!(outcome, Err(Error::TooManyPairs { limit, .. }) if limit == pairs.len() - 1));
            finder.set_pair_limit(pairs.len());
            assert_eq!(finder.find(&boxes).unwrap(), pairs);
        }
    }
}

/// 200,000 boxes have 2e10 pairs: a search that went on past the limit would not finish.
#[test]
fn coincident_boxes_stop_at_the_default_limit() {
    let mut finder = PairFinder::<3>::new();
    for center in [0.0, 2.0] {
        let boxes = vec![Aabb::around([center; 3], [0.5; 3]); 200_000];
        assert!(finder.find(&boxes).unwrap_err().to_string().contains("pair limit of 30000000"));
        assert!(matches!(finder.find_between(&boxes, &boxes), Err(Error::TooManyPairs { .. })));
        assert_eq!(finder.find(&boxes[..3]).unwrap().len(), 3);
    }
}

#[test]
fn a_spot_a_line_or_every_scale_fits_a_small_stack() {
    let work = || {
        let mut finder = PairFinder::<3>::new();
        finder.set_pair_limit(1_000_000);
        type Placing = fn(u32) -> Aabb<3>;
        let layouts: [(Placing, Option<usize>); 3] = [
            (|_| Aabb::around([1.0; 3], [0.5; 3]), None),
            (|i| Aabb::around([0.0, i as f32, 0.0], [0.5; 3]), Some(49_999)),
            (
                |i| {
                    Aabb::around(
                        [libm::exp2f(i as f32 / 200.0 - 125.0); 3],
                        [libm::exp2f(i as f32 / 200.0 - 136.0); 3],
                    )
                },
                Some(0),
            ),
        ];
        for (layout, expected) in layouts {
            let boxes: Vec<Aabb<3>> = (0..50_000).map(layout).collect();
            assert_eq!(finder.find(&boxes).ok().map(<[_]>::len), expected);

            let mut tree = BoxTree::<3>::new();
            for (id, &aabb) in (0..).zip(&boxes) {
                tree.insert(id, aabb).unwrap();
            }
            let mut found = 0;
            let count = |_| {
                found += 1;
                ControlFlow::Continue(())
            };
            tree.overlapping(&Aabb { min: [f32::MIN; 3], max: [f32::MAX; 3] }, count).unwrap();
            assert_eq!(found, 50_000);
        }
    };
    thread::Builder::new().stack_size(256 * 1024).spawn(work).unwrap().join().unwrap();
}
