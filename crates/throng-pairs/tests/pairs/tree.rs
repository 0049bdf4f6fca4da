//! The tree against a plain list, under random edits.

use std::{array, ops::ControlFlow};

use rand::RngExt;
use throng_pairs::{Aabb, BoxCast, BoxTree, Candidate, Error, Leaf, Simd};

use crate::layouts::{Layout, rng};

/// Where a ray enters a box, by clipping it against each pair of faces.
fn entry<const N: usize>(aabb: &Aabb<N>, origin: [f32; N], direction: [f32; N], range: f32) -> Option<f32> {
    let mut from = 0.0;
    let mut to = range;
    for axis in 0..N {
        if direction[axis] == 0.0 {
            (aabb.min[axis]..=aabb.max[axis]).contains(&origin[axis]).then_some(())?;
            continue;
        }
        let mut times = [aabb.min, aabb.max].map(|face| (face[axis] - origin[axis]) / direction[axis]);
        times.sort_by(f32::total_cmp);
        from = if times[0] > from { times[0] } else { from };
        to = if times[1] < to { times[1] } else { to };
    }
    (from <= to).then_some(from)
}

fn random_edits<const N: usize>(layout: Layout, simd: Simd) -> usize {
    let rng = &mut rng(layout as u64);
    let mut tree = BoxTree::<N>::new();
    tree.set_simd(simd);
    let mut list: Vec<(u32, Leaf, Aabb<N>)> = Vec::new();
    let mut hits = 0;
    for id in 0..3000 {
        let aabb = layout.one(500, rng);
        let index = rng.random_range(0..list.len().max(1));
        // The tree grows for the first half of the edits, and then shrinks to nothing.
        match (rng.random_range(0..5), id < 1500) {
            (0, _) if !list.is_empty() => {
                tree.move_to(list[index].1, aabb).unwrap();
                list[index].2 = aabb;
            }
            (1, true) | (2.., false) if !list.is_empty() => tree.remove(list.remove(index).1).unwrap(),
            _ => list.push((id, tree.insert(id, aabb).unwrap(), aabb)),
        }
        if id % 211 == 0 {
            let boxes: Vec<(u32, Aabb<N>)> = list.iter().map(|item| (item.0, item.2)).collect();
            let outdated = list.first().map(|item| item.1);
            tree.refill(&boxes).unwrap().zip(&mut list).for_each(|(leaf, item)| item.1 = leaf);
            assert!(outdated.is_none_or(|leaf| tree.remove(leaf) == Err(Error::UnknownLeaf)));
        }
        assert_eq!(tree.len(), list.len());

        let query = layout.one(500, rng);
        let mut found = Vec::new();
        let collect = |id: u32| {
            found.push(id);
            ControlFlow::Continue(())
        };
        tree.overlapping(&query, collect).unwrap();
        found.sort_unstable();
        assert!(
            found.iter().eq(list.iter().filter(|item| item.2.overlaps(&query)).map(|item| &item.0)),
            "{layout:?}"
        );

        let origin = query.min;
        let range = rng.random_range(0.0..20.0);
        let direction: [f32; N] =
            array::from_fn(|_| [0.0, 1.0, rng.random_range(-1.0..1.0)][rng.random_range(0..3)]);
        let expected: Vec<(u32, f32)> = list
            .iter()
            .filter_map(|item| Some((item.0, entry(&item.2, origin, direction, range)?)))
            .collect();
        let mut crossed = Vec::new();
        let all = |id: u32, t: f32| {
            crossed.push((id, t));
            f32::INFINITY
        };
        tree.cast_ray(origin, direction, range, all).unwrap();
        crossed.sort_by_key(|hit| hit.0);
        assert_eq!(crossed, expected, "{layout:?}");

        let mut nearest = None;
        tree.cast_ray(origin, direction, range, |_, t| *nearest.insert(t)).unwrap();
        assert_eq!(nearest, expected.iter().map(|hit| hit.1).min_by(f32::total_cmp), "{layout:?}");

        if id % 16 == 0 {
            // The first cast takes all that it crosses, and the second looks only for the nearest.
            let mut casts = [BoxCast { start: Aabb { min: origin, max: origin }, direction, range }; 2];
            crossed.clear();
            let visit = |casts: &mut [BoxCast<N>], candidates: &[Candidate]| {
                for &Candidate { cast, id, distance } in candidates {
                    match cast {
                        0 => crossed.push((id, distance)),
                        _ if distance < casts[1].range => casts[1].range = distance,
                        _ => {}
                    }
                }
            };
            tree.cast_many(&mut casts, visit).unwrap();
            crossed.sort_by_key(|hit| hit.0);
            assert_eq!((&crossed, casts[1].range), (&expected, nearest.unwrap_or(range)), "{layout:?}");
        }
        hits += found.len() + crossed.len();
    }
    hits
}

#[test]
fn queries_match_a_list_after_every_edit() {
    for simd in [Simd::Auto, Simd::Baseline] {
        let hits: usize = Layout::ALL
            .map(|layout| random_edits::<2>(layout, simd) + random_edits::<3>(layout, simd))
            .iter()
            .sum();
        assert!(hits > 100_000);
    }
}

#[test]
fn box_casts_and_near_searches_match_a_list() {
    let rng = &mut rng(7);
    // Whole coordinates keep the sums exact, both in the tree and in this test.
    let mut point = |reach: i16| -> [f32; 3] { array::from_fn(|_| rng.random_range(-reach..=reach).into()) };
    let boxes: Vec<(u32, Aabb<3>)> =
        (0..2000).map(|id| (id, Aabb::around(point(40), point(2).map(f32::abs)))).collect();
    let mut tree = BoxTree::<3>::new();
    assert_eq!(tree.refill(&boxes).unwrap().len(), 2000);
    for _ in 0..100 {
        let center = point(30);
        let direction = point(4);
        let [mut cast, mut near]: [Vec<(u32, f32)>; 2] = Default::default();
        tree.cast_box(&Aabb::around(center, [3.0; 3]), direction, 9.0, |id, t| {
            (cast.push((id, t)), f32::INFINITY).1
        })
        .unwrap();
        tree.near(center, 12.0, |id, distance| (near.push((id, distance)), f32::INFINITY).1).unwrap();
        [&mut cast, &mut near].into_iter().for_each(|found| found.sort_by_key(|item| item.0));
        let grown = |aabb: &Aabb<3>| Aabb { min: aabb.min.map(|x| x - 3.0), max: aabb.max.map(|x| x + 3.0) };
        let crossed =
            boxes.iter().filter_map(|(id, aabb)| Some((*id, entry(&grown(aabb), center, direction, 9.0)?)));
        assert_eq!(cast, crossed.collect::<Vec<_>>());
        let distance = |aabb: &Aabb<3>| {
            (0..3)
                .map(|axis| center[axis] - center[axis].clamp(aabb.min[axis], aabb.max[axis]))
                .map(|gap| gap * gap)
                .sum::<f32>()
                .sqrt()
        };
        let within = boxes.iter().map(|(id, aabb)| (*id, distance(aabb))).filter(|item| item.1 <= 12.0);
        assert_eq!(near, within.collect::<Vec<_>>());
        assert!(!near.is_empty());
    }
}

#[test]
fn a_query_stops_when_told() {
    let mut tree = BoxTree::<2>::new();
    let unit = Aabb::around([0.0; 2], [1.0; 2]);
    for id in 0..100 {
        tree.insert(id, unit).unwrap();
    }
    let mut calls = 0;
    let stop = |_| {
        calls += 1;
        ControlFlow::Break(())
    };
    tree.overlapping(&unit, stop).unwrap();
    let stop = |_, _| {
        calls += 1;
        -1.0
    };
    tree.cast_ray([0.0; 2], [1.0, 0.0], f32::INFINITY, stop).unwrap();
    assert_eq!(calls, 2);
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let mut tree = BoxTree::<2>::new();
    let good = Aabb::around([0.0; 2], [1.0; 2]);
    let bad = Aabb { min: [1.0; 2], max: [0.0; 2] };
    let stale = tree.insert(1, good).unwrap();
    tree.remove(stale).unwrap();
    let leaf = tree.insert(2, good).unwrap();

    assert_eq!(tree.remove(stale), Err(Error::UnknownLeaf));
    assert_eq!(tree.move_to(stale, good), Err(Error::UnknownLeaf));
    assert!(matches!(tree.insert(9, bad), Err(Error::InvalidBox { index: 9, .. })));
    assert!(matches!(tree.move_to(leaf, bad), Err(Error::InvalidBox { index: 2, .. })));
    assert!(matches!(tree.overlapping(&bad, |_| ControlFlow::Break(())), Err(Error::InvalidQuery(_))));
    assert!(matches!(tree.cast_box(&bad, [1.0, 0.0], 1.0, |_, t| t), Err(Error::InvalidQuery(_))));
    assert_eq!(tree.cast_ray([f32::NAN, 0.0], [1.0, 0.0], 1.0, |_, t| t), Err(Error::InvalidRay));
    assert_eq!(tree.cast_ray([0.0; 2], [1.0, 0.0], f32::NAN, |_, t| t), Err(Error::InvalidRay));

    let mut hits = Vec::new();
    let record = |id: u32, t: f32| {
        hits.push((id, t));
        t
    };
    tree.cast_ray([-3.0, 0.0], [2.0, 0.0], 9.0, record).unwrap();
    assert_eq!(hits, [(2, 1.0)]);
}
