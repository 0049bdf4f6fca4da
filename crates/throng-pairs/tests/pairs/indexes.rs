//! The classic indexes and a user's own find what brute force finds, however they are tuned.

use std::{array, ops::ControlFlow, thread};

use rand::RngExt;
use throng_pairs::{Aabb, Candidates, Cell, Error, Method, PairFinder, Simd, SpatialIndex, Threads, Tuning};

use crate::layouts::{Layout, rng};

type Pairs = Vec<[u32; 2]>;

/// An index that reports far too many candidates: each box with itself, and twice with each box that overlaps
/// it on x.
struct Sloppy;

impl<const N: usize> SpatialIndex<N> for Sloppy {
    fn find(&mut self, boxes: &[Aabb<N>], pairs: &mut Candidates<'_, N>) -> ControlFlow<()> {
        let mut order: Vec<(u32, &Aabb<N>)> = (0..).zip(boxes).collect();
        order.sort_by(|a, b| a.1.min[0].total_cmp(&b.1.min[0]));
        for (place, &(a, own)) in order.iter().enumerate() {
            for &(b, _) in order[place..].iter().take_while(|other| other.1.min[0] <= own.max[0]) {
                pairs.add(a, b)?;
                pairs.add(b, a)?;
            }
        }
        ControlFlow::Continue(())
    }

    fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        visit(Cell::new(Aabb::default(), 7));
    }
}

fn classics() -> impl Iterator<Item = Method> {
    Method::ALL.iter().copied().filter(|method| !matches!(method, Method::Auto | Method::Brute))
}

fn finder<const N: usize>(method: Method, tuning: Tuning) -> PairFinder<N> {
    let mut finder = PairFinder::<N>::new();
    finder.set_method(method);
    finder.set_tuning(tuning).unwrap();
    finder
}

fn sloppy<const N: usize>() -> PairFinder<N> {
    let mut finder = PairFinder::<N>::new();
    finder.set_index(Sloppy);
    finder
}

fn find<const N: usize>(
    finder: &mut PairFinder<N>,
    first: &[Aabb<N>],
    second: Option<&[Aabb<N>]>,
) -> Result<Pairs, Error> {
    match second {
        Some(second) => finder.find_between(first, second),
        None => finder.find(first),
    }
    .map(<[_]>::to_vec)
}

/// Finders that are kept between checks. Each has a twin that uses other threads and another SIMD level.
struct Finders<const N: usize>(Vec<[PairFinder<N>; 2]>);

impl<const N: usize> Finders<N> {
    fn of(makers: impl Iterator<Item = impl Fn() -> PairFinder<N>>) -> Self {
        Self(Vec::from_iter(makers.map(|make| {
            let mut twin = make();
            twin.set_simd(Simd::Baseline);
            twin.set_threads(Threads::all());
            [make(), twin]
        })))
    }

    fn tuned(tuning: Tuning) -> Self {
        Self::of(classics().map(|method| move || finder(method, tuning)))
    }

    fn new() -> Self {
        let mut finders = Self::tuned(Tuning::new());
        finders.0.extend(Self::of([sloppy, PairFinder::new].into_iter()).0);
        finders
    }

    fn check(&mut self, first: &[Aabb<N>], second: Option<&[Aabb<N>]>, label: &str) -> usize {
        let expected = find(&mut finder(Method::Brute, Tuning::new()), first, second).unwrap();
        for [finder, twin] in &mut self.0 {
            let mut found = find(finder, first, second).unwrap();
            assert!(find(twin, first, second).unwrap() == found, "{label}: {twin:?} differs from its twin");
            found.sort_unstable();
            assert!(
                found == expected,
                "{label}: {finder:?} found {} pairs, not {}",
                found.len(),
                expected.len()
            );
            finder.for_each_cell(|cell| assert_eq!(cell.bounds.validate(), Ok(()), "{label}: {finder:?}"));
        }
        expected.len()
    }
}

fn every_layout<const N: usize>(mut finders: Finders<N>, counts: &[usize]) {
    let mut pairs = 0;
    for layout in Layout::ALL {
        for &count in counts {
            pairs += finders.check(
                &layout.boxes(count, &mut rng(count as u64)),
                None,
                &format!("{layout:?} of {count}"),
            );
        }
    }
    assert!(pairs > 1000);
}

#[test]
fn every_layout_at_many_counts() {
    const COUNTS: &[usize] = &[0, 1, 2, 7, 8, 9, 17, 64, 65, 129, 513, 2500];
    every_layout::<2>(Finders::new(), COUNTS);
    every_layout::<3>(Finders::new(), COUNTS);
}

#[test]
fn every_parameter_at_both_ends_of_its_range() {
    let least = Tuning::new()
        .capacity(1)
        .looseness(1.0)
        .axis(0)
        .cell_size(1e-45)
        .padding(0.0)
        .lookahead(0.0)
        .max_growth(1.0);
    let most = Tuning::new()
        .capacity(u32::MAX)
        .looseness(4.0)
        .axis(1)
        .cell_size(f32::MAX)
        .padding(4.0)
        .lookahead(1e3)
        .max_growth(100.0);
    for tuning in
        [least.max_depth(32), least.max_depth(0).cell_size(0.4), most, most.capacity(2).cell_size(7.0)]
    {
        every_layout::<2>(Finders::tuned(tuning), &[3, 300, 300]);
        every_layout::<3>(Finders::tuned(tuning), &[3, 300, 300]);
        motion::<2>(Finders::tuned(tuning), Layout::Gas);
    }
}

fn between<const N: usize>() {
    let mut finders = Finders::<N>::new();
    let rng = &mut rng(N as u64);
    let mut pairs = 0;
    for first in Layout::ALL {
        for second in Layout::ALL {
            let counts = [0; 2].map(|_| [0, 1, 9, 33, 300, 1200][rng.random_range(0..6)]);
            let sets = [first.boxes(counts[0], rng), second.boxes(counts[1], rng)];
            pairs +=
                finders.check(&sets[0], Some(&sets[1]), &format!("{first:?} with {second:?}, {counts:?}"));
        }
    }
    assert!(pairs > 10_000);
}

#[test]
fn pairs_between_two_sets() {
    between::<2>();
    between::<3>();
}

fn shifted<const N: usize>(aabb: Aabb<N>, by: [f32; N]) -> Aabb<N> {
    Aabb {
        min: array::from_fn(|axis| aabb.min[axis] + by[axis]),
        max: array::from_fn(|axis| aabb.max[axis] + by[axis]),
    }
}

/// Tests what an index keeps between calls against drift, rest, teleports, spawns, removals and searches
/// between two sets.
fn motion<const N: usize>(mut finders: Finders<N>, layout: Layout) {
    let rng = &mut rng(9);
    let mut boxes = layout.boxes(400, rng);
    let velocities: Vec<[f32; N]> =
        (0..2000).map(|_| array::from_fn(|_| rng.random_range(-0.08..0.08))).collect();
    for round in 0..120 {
        let stride = [1, 1, 40, usize::MAX][round / 10 % 4];
        for (aabb, &velocity) in boxes.iter_mut().zip(&velocities).step_by(stride) {
            *aabb = shifted(*aabb, velocity);
        }
        let action = rng.random_range(0_u32..12);
        let times = rng.random_range(1_u32..8);
        for _ in 0..times {
            let index = rng.random_range(0..boxes.len());
            match action {
                0 => drop(boxes.swap_remove(index)),
                1 => boxes.push(layout.one(400, rng)),
                2 => boxes[index] = layout.one(400, rng),
                3 if round > 60 => boxes[index] = Layout::Mixture.one(400, rng),
                4 if round % 4 == 0 => drop(boxes.remove(index)),
                5 => drop(finders.check(&boxes, Some(&boxes[..index]), "between")),
                _ => {}
            }
        }
        finders.check(&boxes, None, &format!("{layout:?}, round {round}"));
    }
}

#[test]
fn boxes_that_move_come_and_go() {
    for layout in [Layout::Gas, Layout::Touching, Layout::MixedSizes, Layout::Points, Layout::FarOff] {
        motion::<2>(Finders::new(), layout);
        motion::<3>(Finders::new(), layout);
    }
}

/// Two rows of touching tiles slide through every edge of every cell.
#[test]
fn no_pair_is_lost_at_the_edge_of_a_cell() {
    let mut finders = Finders::<2>::new();
    let lattice: Vec<Aabb<2>> =
        (0..400).map(|i| Aabb::around([(i % 20) as f32, (i / 20) as f32], [0.5; 2])).collect();
    for step in 0..160 {
        let mut boxes = lattice.clone();
        boxes
            .extend(lattice[..40].iter().map(|&tile| shifted(tile, [step as f32 / 64.0, step as f32 / 8.0])));
        assert!(finders.check(&boxes, None, &format!("step {step}")) > 1500);
    }
}

#[test]
fn the_rtree_on_threads() {
    fn check<const N: usize>(layout: Layout) {
        let mut finders = Finders::of([|| finder(Method::Rtree, Tuning::new())].into_iter());
        let mut boxes = layout.boxes(16_500, &mut rng(5));
        for stride in [1, 100] {
            boxes.iter_mut().step_by(stride).for_each(|aabb| *aabb = shifted(*aabb, [0.1; N]));
            assert!(finders.check(&boxes, None, "within") > 1000);
        }
        assert!(finders.check(&boxes[..900], Some(&boxes), "between") >= 900);
    }
    check::<2>(Layout::Gas);
    check::<3>(Layout::Giants);
}

fn all_finders<const N: usize>() -> impl Iterator<Item = PairFinder<N>> {
    classics().map(|method| finder(method, Tuning::new())).chain([sloppy()])
}

#[test]
fn the_limit_is_exact_and_an_error_leaves_no_trace() {
    for mut finder in all_finders::<2>() {
        for layout in [Layout::Gas, Layout::Touching, Layout::Mixture] {
            let boxes = layout.boxes(1500, &mut rng(2));
            for second in [None, Some(&boxes[..300])] {
                finder.set_pair_limit(usize::MAX);
                let count = find(&mut finder, &boxes, second).unwrap().len();
                finder.set_pair_limit(count - 1);
                assert!(
                    matches!(find(&mut finder, &boxes, second), Err(Error::TooManyPairs { .. })),
                    "{finder:?}"
                );
                let bad = [boxes[0], Aabb { min: [1.0; 2], max: [f32::NAN; 2] }];
                assert!(matches!(find(&mut finder, &bad, second), Err(Error::InvalidBox { index: 1, .. })));
                finder.set_pair_limit(count);
                (0..2).for_each(|_| {
                    assert_eq!(find(&mut finder, &boxes, second).unwrap().len(), count, "{finder:?}")
                });
            }
        }
    }
}

#[test]
fn a_box_that_falls_for_ever_and_others_far_off_change_no_pair() {
    let near = Layout::Gas.boxes(1000, &mut rng(6));
    let mut finders = Finders::new();
    let expected = PairFinder::new().find(&near).unwrap().len();
    for power in 3..38 {
        let far = [[0.0, -libm::exp10f(power as f32), 0.0], [1e10; 3], [-1e30; 3]]
            .map(|at| Aabb::around(at, [0.5; 3]));
        assert_eq!(finders.check(&[&near[..], &far].concat(), None, "falling"), expected);
    }
}

/// The line grows from two boxes, so that the indexes that are kept insert boxes one by one.
#[test]
fn a_spot_or_a_line_fits_a_small_stack() {
    let work = || {
        let spot = vec![Aabb::around([1.0; 3], [0.5; 3]); 50_000];
        let line: Vec<Aabb<3>> = (0..50_000).map(|i| Aabb::around([i as f32, 0.0, 0.0], [0.5; 3])).collect();
        for mut finder in all_finders::<3>() {
            finder.set_pair_limit(100_000);
            for count in std::iter::successors(Some(2), |count| Some(count * 3 / 2))
                .take_while(|&count| count < 50_000)
                .chain([50_000])
            {
                assert_eq!(finder.find(&line[..count]).unwrap().len(), count - 1, "{finder:?}");
            }
            for count in [30_000, 50_000] {
                assert!(matches!(finder.find(&spot[..count]), Err(Error::TooManyPairs { .. })), "{finder:?}");
            }
        }
        // The heap's own pairs are neither looked for nor counted.
        for mut finder in classics().map(|method| finder::<3>(method, Tuning::new())) {
            finder.set_pair_limit(0);
            assert_eq!(finder.find_between(&spot, &line[5..900]).unwrap().len(), 0);
        }
    };
    thread::Builder::new().stack_size(256 * 1024).spawn(work).unwrap().join().unwrap();
}

fn cells(method: Method, tuning: Tuning, boxes: &[Aabb<2>]) -> Vec<Cell<2>> {
    let mut finder = finder(method, tuning);
    let mut cells = Vec::new();
    finder.find(boxes).unwrap();
    finder.for_each_cell(|cell| cells.push(cell));
    cells
}

#[test]
fn cells_follow_the_boxes_and_the_parameters() {
    let lattice: Vec<Aabb<2>> =
        (0..256).map(|i| Aabb::around([(i % 16) as f32, (i / 16) as f32], [0.125; 2])).collect();
    let any = Tuning::new();
    for (method, tuning, count, depth) in [
        (Method::Quadtree, any.capacity(4), 1 + 4 + 16 + 64, 3),
        (Method::Octree, any.capacity(4).max_depth(1), 1 + 4, 1),
        (Method::Loose, any.capacity(16), 16, 2),
        (Method::Sweep, any, 256, 0),
        (Method::Grid, any.cell_size(1.0), 256, 0),
        (Method::Hash, any.cell_size(4.0), 25, 0),
        (Method::Bvh, any, 511, 8),
        (Method::CachedBvh, any, 511, 8),
        (Method::Rtree, any, 1 + 4 + 32, 2),
    ] {
        let cells = cells(method, tuning, &lattice);
        assert_eq!(
            (cells.len(), cells.iter().map(|cell| cell.depth).max()),
            (count, Some(depth)),
            "{method:?}"
        );
        let deepest = || cells.iter().filter(|cell| cell.depth == depth);
        assert!(
            method == Method::Sweep
                || lattice.iter().all(|aabb| deepest().any(|cell| cell.bounds.overlaps(aabb))),
            "{method:?}"
        );
    }
    assert!(
        cells(Method::Bvh, any.padding(2.0), &lattice)
            .contains(&Cell::new(Aabb::around([0.0; 2], [0.625; 2]), 8))
    );
    let column: Vec<Aabb<2>> = (0..99).map(|i| Aabb::around([0.0, i as f32], [0.5; 2])).collect();
    for (tuning, end) in [(any, [-0.5, 0.5]), (any.axis(0), [0.5, -0.5])] {
        assert_eq!(cells(Method::Sweep, tuning, &column)[0].bounds.max, end);
    }
    assert!(Method::ALL.iter().all(|&method| cells(method, any, &[]).is_empty()));
}

#[test]
fn a_parameter_out_of_range_is_named() {
    let any = Tuning::new();
    for (tuning, name) in [
        (any.capacity(0), "capacity"),
        (any.max_depth(33), "depth limit"),
        (any.looseness(0.9), "looseness"),
        (any.axis(2), "axis must be 0 or 1"),
        (any.cell_size(0.0), "cell size"),
        (any.cell_size(f32::INFINITY), "cell size"),
        (any.padding(f32::NAN), "padding"),
        (any.lookahead(-1.0), "lookahead"),
        (any.max_growth(0.5), "growth limit"),
    ] {
        assert!(PairFinder::<2>::new().set_tuning(tuning).unwrap_err().to_string().contains(name));
    }
}

#[test]
fn a_custom_index_is_checked_drawn_and_replaced() {
    struct OffByOne;
    impl SpatialIndex<2> for OffByOne {
        fn find(&mut self, boxes: &[Aabb<2>], pairs: &mut Candidates<'_, 2>) -> ControlFlow<()> {
            pairs.add(0, boxes.len() as u32)
        }
    }
    struct Quitter;
    impl SpatialIndex<2> for Quitter {
        fn find(&mut self, _: &[Aabb<2>], _: &mut Candidates<'_, 2>) -> ControlFlow<()> {
            ControlFlow::Break(())
        }
    }
    let mut finder = sloppy();
    let mut depths = Vec::new();
    finder.for_each_cell(|cell| depths.push(cell.depth));
    assert_eq!(depths, [7]);
    let boxes = [Aabb::default(); 2];
    finder.set_index(Quitter);
    assert_eq!(finder.find(&boxes), Err(Error::IndexGaveUp));
    finder.set_index(OffByOne);
    assert!(matches!(finder.find(&boxes), Err(Error::UnknownBox { index: 2, count: 2, .. })));
    finder.set_method(Method::Auto);
    assert_eq!(finder.find(&boxes).unwrap(), [[0, 1]]);
}
