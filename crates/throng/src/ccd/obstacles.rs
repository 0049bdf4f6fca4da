//! Finding the solids along a suspect's path.
//!
//! The resting solids are always in a tree. Of the moving ones, only the kinematic solids, the strays and the
//! dynamic solids near a stray are indexed, so a large crowd with a few strays pays for one pass over its
//! boxes.

use std::{
    iter,
    ops::ControlFlow::{Break, Continue},
};

use throng_exec::{List, Scratch, Simd, Workers, vectorized};
use throng_pairs::{Aabb, BoxTree};

use super::{
    COLLIDERS_PER_SPARE,
    box_filter::BoxFilter,
    suspects::{Suspect, Suspects, turns_fast},
    sweep::Sweeper,
    time_of_impact::Corridor,
};
use crate::{
    base::StepContext,
    broad::PredictedMotion,
    geometry::Geometry,
    state::{ColliderProxy, Filter, Purpose, State},
};

/// Unless both the boxes and the searches are more than this, scanning is quicker than building a tree.
const MAX_SCANNED: usize = 64;

/// With more paths than this, indexing all the colliders is quicker than picking out those near a path.
const MAX_FILTERED_PATHS: usize = 512;

/// A stray whose path crosses those of more strays than this is part of a dense burst, and is not swept
/// against them. That would take time in proportion to the square of their number.
const MAX_CROSSINGS: usize = 32;

/// The corridors of the bystanders are noted only if there are at most this many for each stray. Beyond that,
/// most would never be read.
const MAX_BYSTANDERS_PER_STRAY: usize = 16;

const ROWS_PER_JOB: usize = 256;
const FILTERED_PER_JOB: usize = 512;
const ROWS_PER_WORD: usize = u64::BITS as usize;

/// The rows of some colliders, each with a box that holds its whole path.
#[derive(Default)]
struct BoxSet<const N: usize> {
    boxes: List<(u32, Aabb<N>)>,
    tree: BoxTree<N>,
    uses_tree: bool,
}

impl<const N: usize> BoxSet<N> {
    /// Replaces the boxes, for this many `searches` in a world of `moving` colliders.
    fn fill(
        &mut self,
        simd: Simd,
        moving: usize,
        searches: usize,
        boxes: impl Iterator<Item = (u32, Aabb<N>)>,
    ) {
        self.boxes.clear();
        self.boxes.reserve_for(MAX_SCANNED + moving / COLLIDERS_PER_SPARE);
        self.boxes.extend(boxes);
        self.boxes.fit_capacity();
        self.uses_tree = self.boxes.len().min(searches) > MAX_SCANNED;
        if self.uses_tree {
            self.tree.set_simd(simd);
            self.tree.refill(&self.boxes).expect("a world's boxes are valid").for_each(drop);
        }
    }

    /// Visits the rows along a corridor, for as long as `visit` returns `true`.
    fn search(&self, corridor: &Corridor<N>, mut visit: impl FnMut(usize) -> bool) {
        if self.uses_tree {
            return cast(&self.tree, corridor, |row| visit(row as usize));
        }
        let bounds = corridor.bounds();
        self.boxes.iter().filter(|(_, other)| other.overlaps(&bounds)).all(|&(row, _)| visit(row as usize));
    }
}

fn cast<const N: usize>(tree: &BoxTree<N>, corridor: &Corridor<N>, mut visit: impl FnMut(u32) -> bool) {
    let Corridor { start, translation } = corridor;
    // The box round a short path is quicker to search, and not much larger.
    let search = if (0..N).all(|axis| translation[axis].abs() <= start.max[axis] - start.min[axis]) {
        tree.overlapping(&corridor.bounds(), |id| if visit(id) { Continue(()) } else { Break(()) })
    } else {
        tree.cast_box(start, *translation, 1.0, |id, _| if visit(id) { 1.0 } else { -1.0 })
    };
    search.expect("a world's boxes are valid");
}

/// Visits the rows of the static and sleeping colliders along a corridor.
pub(super) fn for_each_resting<const N: usize, D: Geometry<N>>(
    state: &State<N, D>,
    corridor: &Corridor<N>,
    mut visit: impl FnMut(usize),
) {
    cast(&state.colliders.tree, corridor, |slot| {
        visit(state.colliders.pool.row(slot));
        true
    });
}

fn is_dynamic_solid<const N: usize, D: Geometry<N>>(
    state: &State<N, D>,
    motions: &[PredictedMotion<N>],
    row: usize,
) -> bool {
    motions[row].body_ref().is_dynamic() && state.colliders.proxies[row].has(ColliderProxy::<N>::SOLID)
}

#[derive(Default)]
pub(super) struct Obstacles<const N: usize> {
    kinematics: BoxSet<N>,
    /// The strays that can collide with some other stray.
    strays: BoxSet<N>,
    /// The other dynamic solids that are near a stray's path.
    bystanders: BoxSet<N>,
    /// Yet others, that are near the bodies which are being pushed along.
    ahead: BoxSet<N>,
    /// The boxes of the paths near which colliders are being looked for.
    paths: List<Aabb<N>>,
    /// The rows of the moving colliders that are near those paths, in order.
    near: List<u32>,
    /// The same as a bit for each row, while they are being looked for.
    near_marks: Scratch<u64>,
    /// By moving row, the corridors of the strays and the bystanders, if it `has_corridors`. In a crowd that
    /// moves fast, most of what lies along a path moves along with it, and these tell so quickly.
    corridors: Scratch<Corridor<N>>,
    has_corridors: bool,
    slop: f32,
}

impl<const N: usize> Obstacles<N> {
    /// Adds the colliders within reach of a fast-turning kinematic solid to the `suspects`, and indexes the
    /// moving solids that any suspect may have met.
    pub fn gather<D: Geometry<N>>(
        &mut self,
        context @ StepContext { workers, simd, dt }: StepContext,
        sweeper: &Sweeper<'_, N, D>,
        motions: &[PredictedMotion<N>],
        suspects: &mut Suspects<N>,
    ) {
        let state = sweeper.state;
        let colliders = &state.colliders;
        let boxes = &colliders.boxes[..motions.len()];
        let path_bounds = |row: u32| sweeper.shape(row as usize).corridor().bounds();
        let is_dynamic_solid = |row: &u32| is_dynamic_solid(state, motions, *row as usize);

        let is_blade = |row: &u32| turns_fast(state, &motions[*row as usize], dt);
        self.paths.clear();
        self.paths.reserve_for(boxes.len() / COLLIDERS_PER_SPARE);
        self.paths.extend(suspects.kinematics.iter().copied().filter(is_blade).map(path_bounds));
        self.find_near(context, boxes);
        let in_reach = self.near.iter().copied().filter(is_dynamic_solid);
        suspects.all.extend(in_reach.map(|row| Suspect { row, is_stray: false }));
        suspects.sort();

        // Any other kinematic solid has kept to its box.
        let kinematics = suspects.kinematics.iter().filter(|_| !suspects.all.is_empty());
        let bounds_of = |row: &u32| if is_blade(row) { path_bounds(*row) } else { boxes[*row as usize] };
        self.kinematics.fill(
            simd,
            boxes.len(),
            suspects.all.len(),
            kinematics.map(|row| (*row, bounds_of(row))),
        );

        let strays = || suspects.all.iter().filter(|suspect| suspect.is_stray).map(|suspect| suspect.row);
        let filter_of = |row: u32| colliders.pair_filters[row as usize].filter;
        let any_stray = strays().map(filter_of).fold(Filter::default(), Filter::union);
        let meets_strays = |row: u32| filter_of(row).can_pair(any_stray, Purpose::Contacts);
        self.near.clear();
        self.near.extend(strays());
        self.note_corridors(workers, sweeper, boxes.len());
        self.paths.clear();
        self.paths.extend(strays().map(|row| self.corridors[row as usize].bounds()));
        self.strays.fill(
            simd,
            boxes.len(),
            self.paths.len(),
            strays().zip(self.paths.iter().copied()).filter(|&(row, _)| meets_strays(row)),
        );
        self.find_near(context, boxes);
        let mut strays = strays().peekable();
        self.near.retain(|row| {
            while strays.next_if(|stray| stray < row).is_some() {}
            strays.peek() != Some(row) && is_dynamic_solid(row) && meets_strays(*row)
        });
        let bystanders = self.near.iter().map(|&row| (row, boxes[row as usize]));
        self.bystanders.fill(simd, boxes.len(), self.paths.len(), bystanders);
        self.ahead.fill(simd, boxes.len(), 0, iter::empty());
        self.slop = state.tolerances.slop;
        self.has_corridors = self.near.len() <= MAX_BYSTANDERS_PER_STRAY * self.paths.len();
        if self.has_corridors {
            self.note_corridors(workers, sweeper, boxes.len());
        }
    }

    /// Indexes the dynamic solids along the paths of the `pushed` colliders, which may lead beyond those of
    /// all strays.
    pub fn look_ahead<D: Geometry<N>>(
        &mut self,
        context @ StepContext { workers, simd, .. }: StepContext,
        sweeper: &Sweeper<'_, N, D>,
        motions: &[PredictedMotion<N>],
        suspects: &Suspects<N>,
        pushed: impl Iterator<Item = usize>,
    ) {
        let boxes = &sweeper.state.colliders.boxes[..motions.len()];
        self.paths.clear();
        self.paths.extend(pushed.map(|row| sweeper.shape(row).corridor().bounds()));
        if self.paths.is_empty() {
            return;
        }
        self.find_near(context, boxes);
        self.near.retain(|&row| {
            self.bystanders.boxes.binary_search_by_key(&row, |known| known.0).is_err()
                && !suspects.is_stray(row as usize)
                && is_dynamic_solid(sweeper.state, motions, row as usize)
        });
        let ahead = self.near.iter().map(|&row| (row, boxes[row as usize]));
        self.ahead.fill(simd, boxes.len(), self.paths.len(), ahead);
        if self.has_corridors {
            self.note_corridors(workers, sweeper, boxes.len());
        }
    }

    /// Notes the corridors of the rows in `near`.
    fn note_corridors<D: Geometry<N>>(
        &mut self,
        workers: Workers,
        sweeper: &Sweeper<'_, N, D>,
        moving: usize,
    ) {
        let (corridors, mut rest) = (self.corridors.room(moving), &self.near[..]);
        let workers = workers.for_items(rest.len(), ROWS_PER_JOB / 4);
        let jobs = corridors.chunks_mut(ROWS_PER_JOB).zip(1..).map_while(|(corridors, number)| {
            rest.first()?;
            let count = rest.partition_point(|&row| (row as usize) < number * ROWS_PER_JOB);
            Some((corridors, rest.split_off(..count)?))
        });
        workers.each(jobs, |(corridors, rows)| {
            for row in rows.iter().map(|&row| row as usize) {
                corridors[row % ROWS_PER_JOB] = sweeper.shape(row).corridor();
            }
        });
    }

    /// Call when the collider in a moving row has been given another path.
    pub fn note_detour<D: Geometry<N>>(&mut self, sweeper: &Sweeper<'_, N, D>, row: usize) {
        if self.has_corridors {
            self.corridors[row] = sweeper.shape(row).corridor();
        }
    }

    /// Lists at least those of the `boxes` that overlap one of the paths.
    fn find_near(&mut self, StepContext { workers, simd, .. }: StepContext, boxes: &[Aabb<N>]) {
        self.paths.fit_capacity();
        self.near.clear();
        self.near.reserve_for(boxes.len());
        if self.paths.len() > MAX_FILTERED_PATHS {
            return self.near.extend(0..boxes.len() as u32);
        }
        let marks = self.near_marks.room(boxes.len().div_ceil(ROWS_PER_WORD));
        if self.paths.is_empty() {
            return;
        }
        marks.fill(0);
        for paths in self.paths.chunks(BoxFilter::<N>::CAPACITY) {
            let filter = vectorized!(simd, simd => BoxFilter::new(simd, paths));
            let jobs = marks.chunks_mut(FILTERED_PER_JOB / ROWS_PER_WORD).zip(boxes.chunks(FILTERED_PER_JOB));
            workers.for_items(jobs.len(), 2).each(jobs, |(marks, boxes)| {
                vectorized!(simd, simd => for (marks, boxes) in marks.iter_mut().zip(boxes.chunks(ROWS_PER_WORD)) {
                    let mut found = 0;
                    for bounds in boxes.iter().rev() {
                        found = found << 1 | u64::from(filter.may_overlap(simd, bounds));
                    }
                    *marks |= found;
                });
            });
        }
        for (first, mut marks) in (0..).step_by(ROWS_PER_WORD).zip(marks.iter().copied()) {
            while marks != 0 {
                self.near.push(first + marks.trailing_zeros());
                marks &= marks - 1;
            }
        }
    }

    /// Visits the rows of the static, sleeping and kinematic colliders along a corridor.
    pub fn for_each_ground<D: Geometry<N>>(
        &self,
        state: &State<N, D>,
        corridor: &Corridor<N>,
        mut visit: impl FnMut(usize),
    ) {
        for_each_resting(state, corridor, &mut visit);
        self.kinematics.search(corridor, |row| {
            visit(row);
            true
        });
    }

    /// Visits the rows of the moving dynamic solids along a stray's corridor, and says which are strays.
    pub fn for_each_dynamic(&self, corridor: &Corridor<N>, mut visit: impl FnMut(usize, bool)) {
        let mut visit = |row: usize, is_stray: bool| {
            if !self.has_corridors || corridor.may_meet(&self.corridors[row], self.slop) {
                visit(row, is_stray);
            }
        };
        for set in [&self.bystanders, &self.ahead] {
            set.search(corridor, |row| {
                visit(row, false);
                true
            });
        }
        let mut crossings = [0_u32; MAX_CROSSINGS];
        let mut count = 0;
        self.strays.search(corridor, |row| {
            count += 1;
            crossings.get_mut(count - 1).map(|crossing| *crossing = row as u32).is_some()
        });
        crossings.get(..count).unwrap_or_default().iter().for_each(|&row| visit(row as usize, true));
    }
}
