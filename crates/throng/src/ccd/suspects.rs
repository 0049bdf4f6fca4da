//! Choosing the colliders that need a sweep. In most scenes they are few, and the test that clears the others
//! is most of what continuous collision costs.
//!
//! A collider that kept to its predicted motion and to its box has had a speculative contact with all that it
//! could meet. One that did not is a *stray*, and is swept against every solid. A collider that is no stray
//! is still swept against ground if its contacts with that may have failed it: if it moved fast over the
//! ground, started deep in it, or was within reach of a kinematic solid that turns fast.

use std::array;

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, List, Scratch, greater, grow_to, vectorized};

use super::path::Starts;
use crate::{
    base::{Floats, StepContext},
    broad::{BodyRef, PredictedMotion, WIDTHS_AHEAD},
    geometry::Geometry,
    math::{self, wide},
    narrow::{GroundContact, Manifold, ManifoldKernels, Manifolds, NarrowPhase},
    state::{ColliderProxy, SolverSet, State},
};

const COLLIDERS_PER_JOB: usize = 512;
const BLOCKS_PER_JOB: usize = 128;

/// A collider that ends within this fraction of its [`stray_distance`] of where it was predicted to be has
/// kept to its box, or nearly so.
const ON_COURSE: f32 = 0.25;

/// A collider that starts this fraction of its inner radius deep in ground can be pressed through it at any
/// speed, so its path is checked however short it is.
const PRESSED_DEPTH: f32 = 0.25;

/// Below this many radians a step, an arc is as good as its tangent for a body of any size.
const SLOW_TURN: f32 = 0.05;

/// An arc that leaves its tangent by less than this fraction of the slop is as good as the tangent too.
const MAX_ARC_ERROR: f32 = 0.2;

/// A dynamic solid that needs a sweep.
#[derive(Clone, Copy)]
pub(super) struct Suspect {
    pub row: u32,
    pub is_stray: bool,
}

/// A contact between a dynamic collider and ground.
struct Support<const N: usize> {
    row: u32,
    is_pressed: bool,
    /// Whether the collider's inner shape lies off its origin, and so is also moved by turning.
    is_off_center: bool,
    /// How far the ground at the collider's origin travels in the step.
    ground_travel: [f32; N],
}

/// The way out for a body that was put deep inside a piece of ground.
pub(super) struct Exit<const N: usize> {
    /// The body's row, and the row of the ground's collider.
    pub rows: [usize; 2],
    pub normal: [f32; N],
}

/// How far a body was from moving as the narrow phase foresaw.
#[derive(Clone, Copy, Default)]
struct Surprise {
    /// A collider on the body's origin has not strayed by translation if its [`stray_distance`] is more.
    length: f32,
    /// How far a point has strayed by rotation, for each unit of its distance from the centre of mass.
    angle: f32,
}

/// What one job found among its colliders.
#[derive(Default)]
struct Findings {
    strays: List<u32>,
    kinematics: List<u32>,
}

#[derive(Default)]
pub(super) struct Suspects<const N: usize> {
    /// After [`Suspects::sort`], each suspect once, in order of row.
    pub all: List<Suspect>,
    /// The rows of the moving kinematic solids.
    pub kinematics: List<u32>,
    /// In order of `rows`.
    pub exits: List<Exit<N>>,
    supports: List<Support<N>>,
    surprises: Scratch<[Surprise; LANES]>,
    findings: Vec<Findings>,
}

impl<const N: usize> Suspects<N> {
    pub fn note_ground_contacts<D: ManifoldKernels<N>>(
        &mut self,
        state: &State<N, D>,
        narrow_phase: &NarrowPhase<N, D>,
        dt: f32,
    ) {
        let State { bodies, colliders, .. } = state;
        self.supports.clear();
        self.exits.clear();
        let Manifolds { constraints, manifolds } = narrow_phase.manifolds(state);
        for contact in narrow_phase.ground_contacts() {
            let GroundContact { dynamic_row, index, ground_row, ground_body: ground, normal } = *contact;
            let [row, index, ground_row] = [dynamic_row, index, ground_row].map(|index| index as usize);
            let mut ground_travel = [0.0; N];
            if ground != BodyRef::RESTING {
                let ((hot, lane), (cold, _)) = (bodies.hot(ground.row()), bodies.cold(ground.row()));
                let arm = math::sub(colliders.proxies[row].center, hot.position.get(lane));
                let swing = D::angular_cross(cold.angular_velocity.get(lane), arm);
                ground_travel = math::scale(math::add(hot.velocity.get(lane), swing), dt);
            }
            let (center, inner_radius) = D::inner_ball(&colliders.shapes[row].shape);
            let is_pressed = manifolds[index].separation() < -PRESSED_DEPTH * inner_radius;
            let is_off_center = center != [0.0; N];
            self.supports.push(Support { row: dynamic_row, is_pressed, is_off_center, ground_travel });
            if constraints[index].is_deep() && constraints[index].is_interpenetrating() {
                self.exits.push(Exit { rows: [bodies.pool.row(colliders.owners[row]), ground_row], normal });
            }
        }
        self.supports.fit_capacity();
        self.exits.fit_capacity();
        self.exits.sort_unstable_by_key(|exit| exit.rows);
    }

    /// Lists the kinematic solids, the strays, and the colliders whose contacts with ground may have failed.
    pub fn find<D: Geometry<N>>(
        &mut self,
        StepContext { workers, simd, dt }: StepContext,
        state: &State<N, D>,
        starts: &Starts<N, D>,
        motions: &[PredictedMotion<N>],
    ) {
        let surprises = self.surprises.room(state.bodies.sets.rows(SolverSet::Moving).len().div_ceil(LANES));
        workers.each(surprises.chunks_mut(BLOCKS_PER_JOB).enumerate(), |(job, surprises)| {
            vectorized!(simd, simd => for (block, surprises) in (job * BLOCKS_PER_JOB..).zip(surprises.iter_mut()) {
                *surprises = Surprise::of_block(simd, state, starts, block * LANES, dt);
            });
        });

        let surprises = surprises.as_flattened();
        let jobs = motions.chunks(COLLIDERS_PER_JOB);
        let findings = grow_to(&mut self.findings, jobs.len());
        workers.each(findings.iter_mut().zip(jobs).enumerate(), |(job, (findings, motions))| {
            findings.scan(state, surprises, job * COLLIDERS_PER_JOB, motions);
        });

        self.all.clear();
        self.all.reserve_for(motions.len());
        self.kinematics.clear();
        for Findings { strays, kinematics } in findings.iter() {
            self.all.extend(strays.iter().map(|&row| Suspect { row, is_stray: true }));
            self.kinematics.extend_from_slice(kinematics);
        }
        self.kinematics.fit_capacity();
        for &Support { row, is_pressed, is_off_center, ground_travel } in self.supports.iter() {
            let motion = &motions[row as usize];
            let displacement =
                displacement(state, row as usize, &state.colliders.proxies[row as usize], motion);
            let arc = if is_off_center { motion.max_arc() } else { 0.0 };
            let is_safe = math::sub(displacement, ground_travel).length() + arc < motion.safe_distance;
            if is_pressed || !is_safe {
                self.all.push(Suspect { row, is_stray: false });
            }
        }
    }

    pub fn sort(&mut self) {
        self.all.sort_unstable_by_key(|suspect| (suspect.row, !suspect.is_stray));
        self.all.dedup_by_key(|suspect| suspect.row);
    }

    pub fn is_stray(&self, row: usize) -> bool {
        let found = self.all.binary_search_by_key(&row, |suspect| suspect.row as usize);
        found.is_ok_and(|index| self.all[index].is_stray)
    }
}

impl Findings {
    /// Sorts out the colliders from the row `first` on, which have these `motions`.
    #[inline(never)]
    fn scan<const N: usize, D: Geometry<N>>(
        &mut self,
        state: &State<N, D>,
        surprises: &[Surprise],
        first: usize,
        motions: &[PredictedMotion<N>],
    ) {
        self.strays.clear();
        self.kinematics.clear();
        self.strays.reserve_for(motions.len());
        let margin = state.tolerances.speculative_distance;
        let proxies = &state.colliders.proxies[first..][..motions.len()];
        for index in 0..motions.len() {
            let (motion, proxy) = (&motions[index], &proxies[index]);
            if !proxy.has(ColliderProxy::<N>::SOLID) {
                continue;
            }
            // The reference to a body that is not dynamic is beyond every row.
            let Some(&Surprise { length, angle }) = surprises.get(motion.body_ref().0 as usize) else {
                self.kinematics.push((first + index) as u32);
                continue;
            };
            let distance = stray_distance(motion, margin);
            let is_cleared = length <= distance && proxy.has(ColliderProxy::<N>::CENTERED);
            if angle * motion.swing_radius > distance
                || !is_cleared && has_strayed(state, first + index, motion, distance)
            {
                self.strays.push((first + index) as u32);
            }
        }
        self.kinematics.fit_capacity();
    }
}

/// How far a moving collider's origin has come since the start of the step.
#[inline(always)]
fn displacement<const N: usize, D: Geometry<N>>(
    state: &State<N, D>,
    row: usize,
    proxy: &ColliderProxy<N>,
    motion: &PredictedMotion<N>,
) -> [f32; N] {
    let (hot, lane) = state.bodies.hot(motion.body_ref().row());
    let mut origin = hot.position.get(lane);
    if !proxy.has(ColliderProxy::<N>::CENTERED) {
        let rotation = state.bodies.cold(motion.body_ref().row()).0.rotation.get(lane);
        origin = math::add(origin, D::rotate(rotation, state.colliders.shapes[row].offset.position));
    }
    math::sub(origin, proxy.center)
}

/// How far a collider may go where the narrow phase did not foresee it, before it needs a sweep: half its
/// inner radius. A large one may go until its centre is within `margin` of what it meets, which spares a
/// lively crowd nearly all its sweeps.
#[inline(always)]
fn stray_distance<const N: usize>(motion: &PredictedMotion<N>, margin: f32) -> f32 {
    motion.safe_distance + greater(motion.safe_distance - margin, 0.0)
}

impl Surprise {
    /// Measures the block of bodies that starts at `row`.
    #[inline(always)]
    fn of_block<S: Simd, const N: usize, D: Geometry<N>>(
        simd: S,
        state: &State<N, D>,
        starts: &Starts<N, D>,
        row: usize,
        dt: f32,
    ) -> [Self; LANES] {
        let ((hot, _), (cold, _), (first, _)) =
            (state.bodies.hot(row), state.bodies.cold(row), starts.of(row));
        let displacement: [f32x8<_>; N] = math::sub(hot.position.load(simd), first.hot.position.load(simd));
        let error = math::sub(displacement, math::scale(first.hot.velocity.load(simd), dt));
        let (travel, error) = (math::dot(displacement, displacement).sqrt(), math::dot(error, error).sqrt());
        // Either the body hardly moved, or it kept its course and its box reached all the way. A collider is
        // at least two stray distances wide.
        let if_slow = wide::max(travel, error);
        let if_on_course = wide::max(travel * (0.5 / WIDTHS_AHEAD), error * (1.0 / ON_COURSE));

        // A contact takes a point at the radius R along its tangent, which is R θ² / 2 off its arc. A change
        // of spin, halfway through the step, takes the point R Δθ / 2 from where it was expected.
        let mut change = cold.angular_velocity;
        change.add_scaled(simd, &first.angular_velocity, -1.0);
        let angles =
            wide::max(first.angular_velocity.squared(simd) * dt, change.squared(simd).sqrt()) * (0.5 * dt);
        let (lengths, angles) = (wide::min(if_slow, if_on_course).to_array(), angles.to_array());
        array::from_fn(|lane| Self { length: lengths[lane], angle: angles[lane] })
    }
}

/// Whether a collider has been taken more than `distance` off its predicted course, or has moved that far and
/// left its box. A bullet need not leave its box.
#[cold]
#[inline(never)]
fn has_strayed<const N: usize, D: Geometry<N>>(
    state: &State<N, D>,
    row: usize,
    motion: &PredictedMotion<N>,
    distance: f32,
) -> bool {
    let displacement = displacement(state, row, &state.colliders.proxies[row], motion);
    let is_far = |vector: [f32; N]| math::dot(vector, vector).sqrt() > distance;
    let has_left_box = || {
        let (searched, reached) = (state.colliders.boxes[row], state.placed_bounds(row));
        (0..N).any(|axis| reached.min[axis] < searched.min[axis] || reached.max[axis] > searched.max[axis])
    };
    is_far(math::sub(displacement, motion.travel()))
        || is_far(displacement) && (has_left_box() || state.bodies.pool[state.colliders.owners[row]].bullet)
}

/// Whether a kinematic collider turns too fast for its box and its contacts, which follow its tangent.
pub(super) fn turns_fast<const N: usize, D: Geometry<N>>(
    state: &State<N, D>,
    motion: &PredictedMotion<N>,
    dt: f32,
) -> bool {
    let (cold, lane) = state.bodies.cold(motion.body_ref().row());
    let angle = cold.angular_velocity.get(lane).scaled(dt);
    let limit = 2.0 * MAX_ARC_ERROR * state.tolerances.slop / motion.swing_radius;
    angle.dot(angle) > greater(limit, SLOW_TURN * SLOW_TURN)
}
