//! An island's copies of its bodies, and of the static and kinematic ones that it may touch.

use fearless_simd::{f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, baseline_token, greater};

use super::twist::{self, Mobility, Twist};
use crate::{
    base::Floats,
    math::{
        self,
        vector64::{Point, add_scaled, length, to_f32, to_f64},
    },
    solver::{BodyResult, ForceField, SolverKernels},
    state::{Bodies, BodyView, ColdBlock, HotBlock},
};

/// An island's origin is a multiple of this many length units. So it seldom moves, and an island near the
/// world's origin keeps the world's coordinates.
const ORIGIN_SPACING: f64 = 16.0;

/// A rotation by less than this many radians is lost to rounding.
const MIN_ANGLE: f32 = 3e-8;

/// The dynamic bodies come first, in the order of their rows. Then comes a blank, which stands for all static
/// ground in constraints, and then the others.
#[derive(Default)]
pub(super) struct IslandBodies<const N: usize, D: SolverKernels<N>> {
    /// The point of the world from which positions are measured.
    origin: Twist,
    /// Each body's row in the world.
    rows: Vec<usize>,
    dynamic_count: usize,
    /// Each body's centre of mass.
    centers: Vec<Point<N>>,
    pub velocities: Vec<Twist>,
    /// The velocities before the last solve.
    pub free_velocities: Vec<Twist>,
    /// The bodies as the narrow phase reads them. The rotations are kept only here.
    hot: Vec<HotBlock<N>>,
    cold: Vec<ColdBlock<N, D>>,
    /// The sum of each body's motion so far.
    displacements: Vec<Twist>,
    /// Whether the bodies have been moved far without a velocity, which must keep them awake.
    pub are_restless: bool,
}

/// A dynamic body at the end of the step.
pub(super) struct MovedBody<const N: usize, D: SolverKernels<N>> {
    pub row: usize,
    pub result: BodyResult<D::Motion>,
    position: Point<N>,
    rotation: D::Rotation,
    is_restless: bool,
}

impl<const N: usize, D: SolverKernels<N>> MovedBody<N, D> {
    pub fn is_finite(&self) -> bool {
        let floats =
            [self.result.velocity.floats(), self.result.displacement.floats(), self.rotation.floats()];
        floats.into_iter().flatten().all(|x| x.is_finite())
            && self.position.iter().all(|x| x.is_finite())
            && self.rotation != Floats::ZERO
    }

    pub fn place(&self, bodies: &mut Bodies<N, D>) {
        bodies.set_precise_position(self.row, self.position);
        if self.is_restless {
            let (hot, lane) = bodies.hot_mut(self.row);
            hot.sleep_time.set(lane, 0.0);
        }
        let (cold, lane) = bodies.cold_mut(self.row);
        cold.rotation.set(lane, self.rotation);
        cold.angular_velocity.set(lane, Floats::first_of(&self.result.velocity.floats()[N..]));
    }

    /// As [`MovedBody::place`], for a body whose linear velocity the integrator will not set.
    pub fn place_with_velocity(&self, bodies: &mut Bodies<N, D>) {
        self.place(bodies);
        let (hot, lane) = bodies.hot_mut(self.row);
        hot.velocity.set(lane, Floats::first_of(self.result.velocity.floats()));
    }
}

impl<const N: usize, D: SolverKernels<N>> IslandBodies<N, D> {
    /// Starts an island with the dynamic bodies in these `rows`, which may repeat.
    pub fn load(&mut self, world: &Bodies<N, D>, rows: impl Iterator<Item = usize>, unit: f32) {
        self.rows.clear();
        self.rows.extend(rows);
        self.rows.sort_unstable();
        self.rows.dedup();
        self.dynamic_count = self.rows.len();
        let spacing = ORIGIN_SPACING * f64::from(unit);
        self.origin[..N].copy_from_slice(
            &world.precise_position(self.rows[0]).map(|x| libm::round(x / spacing) * spacing),
        );
        self.rows.push(usize::MAX);

        self.are_restless = false;
        self.centers.clear();
        self.velocities.clear();
        self.displacements.clear();
        self.hot.clear();
        self.cold.clear();
        (0..self.rows.len()).for_each(|index| self.copy(world, index));
        self.free_velocities.clone_from(&self.velocities);
    }

    /// The index of the body in a row of the world. One that is not dynamic is added if need be.
    pub fn index_of(&mut self, world: &Bodies<N, D>, row: usize) -> usize {
        let (dynamic, others) = self.rows.split_at(self.dynamic_count);
        let among_others =
            || others.iter().position(|&other| other == row).map(|index| dynamic.len() + index);
        dynamic.binary_search(&row).ok().or_else(among_others).unwrap_or_else(|| self.add(world, row))
    }

    /// As [`IslandBodies::index_of`], but a body that is not dynamic gets a new copy, which spares a search.
    pub fn index_or_copy(&mut self, world: &Bodies<N, D>, row: usize) -> usize {
        self.dynamic_rows().binary_search(&row).unwrap_or_else(|_| self.add(world, row))
    }

    fn add(&mut self, world: &Bodies<N, D>, row: usize) -> usize {
        self.rows.push(row);
        self.copy(world, self.rows.len() - 1);
        self.rows.len() - 1
    }

    pub fn dynamic_rows(&self) -> &[usize] {
        &self.rows[..self.dynamic_count]
    }

    pub fn center(&self, index: usize) -> Point<N> {
        self.centers[index]
    }

    pub fn mass(&self, index: usize) -> f64 {
        1.0 / f64::from(self.cold[index / LANES].inverse_mass.get(index % LANES))
    }

    pub fn greatest_speed(&self) -> f64 {
        self.velocities.iter().map(|velocity| length::<N>(twist::linear(velocity))).fold(0.0, greater)
    }

    pub fn gravity_scale(&self, index: usize) -> f32 {
        self.cold[index / LANES].gravity_scale.get(index % LANES)
    }

    /// See [`ColdBlock::radius`].
    pub fn radius(&self, index: usize) -> f64 {
        self.cold[index / LANES].radius.get(index % LANES).into()
    }

    /// The sum of a body's motion so far.
    pub fn displacement(&self, index: usize) -> &Twist {
        &self.displacements[index]
    }

    /// Replaces `changes` by what `h` seconds of free rotation would add to each body's velocity, as of the
    /// last [`IslandBodies::publish`].
    pub fn predict_tumbling(&self, h: f64, changes: &mut Vec<Twist>) {
        changes.clear();
        changes.resize(self.rows.len(), Twist::default());
        let simd = baseline_token();
        for (cold, changes) in self.cold.iter().zip(changes.chunks_mut(LANES)) {
            if (0..changes.len()).any(|lane| D::can_tumble(cold.inverse_inertia.get(lane))) {
                let free = rotated_freely(cold, h);
                let mut change = free.angular_velocity;
                change.add_scaled(simd, &cold.angular_velocity, -1.0);
                for (lane, twist) in changes.iter_mut().enumerate() {
                    *twist = twist::join([0.0; N], change.get(lane).floats());
                }
            }
        }
    }

    /// Copies the body at `index`, which is the next.
    fn copy(&mut self, world: &Bodies<N, D>, index: usize) {
        let lane = index % LANES;
        if lane == 0 {
            self.hot.push(HotBlock::ZERO);
            self.cold.push(ColdBlock::ZERO);
        }
        let mut center = [0.0; N];
        let mut velocity = Twist::default();
        if index != self.ground() {
            let row = self.rows[index];
            let (hot, source_lane) = world.hot(row);
            let position = math::sub(world.precise_position(row), self.origin());
            let cold = &mut self.cold[index / LANES];
            cold.copy_lane(lane, world.cold(row).0, source_lane);

            self.hot[index / LANES].set_precise_position(lane, position);
            center = math::add(position, to_f64(D::rotate(cold.rotation.get(lane), cold.center.get(lane))));
            velocity = twist::join(hot.velocity.get(source_lane), cold.angular_velocity.get(lane).floats());
        }
        self.centers.push(center);
        self.velocities.push(velocity);
        self.displacements.push(Twist::default());
    }

    pub fn origin(&self) -> Point<N> {
        twist::linear(&self.origin)
    }

    pub fn dynamic_count(&self) -> usize {
        self.dynamic_count
    }

    /// The index of the blank body.
    pub fn ground(&self) -> usize {
        self.dynamic_count
    }

    /// The body as of the last [`IslandBodies::publish`].
    pub fn view(&self, index: usize) -> BodyView<'_, N, D> {
        BodyView { hot: &self.hot[index / LANES], cold: &self.cold[index / LANES], row: index }
    }

    /// Brings the views up to date.
    pub fn publish(&mut self) {
        for index in 0..self.rows.len() {
            let position = self.position(index);
            let (hot, cold, lane) =
                (&mut self.hot[index / LANES], &mut self.cold[index / LANES], index % LANES);
            hot.set_precise_position(lane, position);
            hot.velocity.set(lane, to_f32(twist::linear(&self.velocities[index])));
            cold.angular_velocity.set(lane, angular::<N, D>(&self.velocities[index]));
        }
    }

    /// The position of a body's origin.
    fn position(&self, index: usize) -> Point<N> {
        let (cold, lane) = (&self.cold[index / LANES], index % LANES);
        math::sub(self.centers[index], to_f64(D::rotate(cold.rotation.get(lane), cold.center.get(lane))))
    }

    /// The inverse inertia in the world's frame.
    pub fn inverse_inertia(&self, index: usize) -> [[f32; 3]; 3] {
        let (cold, lane) = (&self.cold[index / LANES], index % LANES);
        D::inverse_inertia_tensor(cold.rotation.get(lane), cold.inverse_inertia.get(lane))
    }

    pub fn mobility(&self, index: usize) -> Mobility {
        Mobility::new::<N>(
            self.cold[index / LANES].inverse_mass.get(index % LANES),
            self.inverse_inertia(index),
        )
    }

    /// What gravity, forces and attractors add to a body's velocity in a second.
    pub fn acceleration(&self, field: &ForceField<N>, index: usize) -> Twist {
        if index >= self.dynamic_count {
            return Twist::default();
        }
        let (cold, lane) = (&self.cold[index / LANES], index % LANES);
        let mut linear = field.constant_acceleration(
            cold.gravity_scale.get(lane),
            cold.force.get(lane),
            cold.inverse_mass.get(lane),
        );
        if !field.attractors.is_empty() {
            linear = field.add_attraction_at(linear, to_f32(math::add(self.origin(), self.centers[index])));
        }
        let mut angular = cold.torque.get(lane);
        if angular != Floats::ZERO {
            angular =
                D::apply_inverse_inertia(cold.rotation.get(lane), cold.inverse_inertia.get(lane), angular);
        }
        twist::join(linear, angular.floats())
    }

    /// Applies forces and damping for `time` seconds, by the equations of `solver/forces.rs`.
    pub fn kick(&mut self, field: &ForceField<N>, time: f64) {
        for index in 0..self.dynamic_count {
            let acceleration = self.acceleration(field, index);
            let rates = to_f64(self.cold[index / LANES].damping.get(index % LANES));
            for (entry, velocity) in self.velocities[index].iter_mut().enumerate() {
                *velocity =
                    (*velocity + acceleration[entry] * time) / (1.0 + rates[usize::from(entry >= N)] * time);
            }
        }
    }

    /// Moves the bodies for `h` seconds. Returns whether any moved by more than `distance` or turned by more
    /// than `angle`.
    pub fn drift(&mut self, h: f64, distance: f64, angle: f64) -> bool {
        let simd = baseline_token();
        let mut has_moved = false;
        for (block, cold) in self.cold.iter_mut().enumerate() {
            let mut turning_lanes = 0_u64;
            for (lane, index) in (block * LANES..self.rows.len()).take(LANES).enumerate() {
                let velocity = self.velocities[index];
                self.centers[index] = add_scaled(self.centers[index], twist::linear(&velocity), h);
                twist::accumulate::<N>(&mut self.displacements[index], &velocity, h);
                let angular_velocity = angular::<N, D>(&velocity);
                let turn = angular_velocity.length() * h as f32;
                cold.angular_velocity.set(lane, angular_velocity);
                turning_lanes |= u64::from(turn > MIN_ANGLE) << lane;
                has_moved |= length::<N>(twist::linear(&velocity)) * h > distance || f64::from(turn) > angle;
            }
            if turning_lanes == 0 {
                continue;
            }

            // The kick has applied the torque and the damping.
            let free = rotated_freely(cold, h);
            cold.rotation.blend(simd, mask32x8::from_bitmask(simd, turning_lanes), &free.rotation);
            for lane in (0..LANES).filter(|lane| turning_lanes >> lane & 1 != 0) {
                let change =
                    free.angular_velocity.get(lane).plus_scaled(cold.angular_velocity.get(lane), -1.0);
                twist::accumulate::<N>(
                    &mut self.velocities[block * LANES + lane],
                    &twist::join([0.0; N], change.floats()),
                    1.0,
                );
            }
        }
        has_moved
    }

    /// Moves a body by a small `shift`, and leaves its velocity alone.
    pub fn displace(&mut self, index: usize, shift: &Twist) {
        self.centers[index] = math::add(self.centers[index], twist::linear(shift));
        twist::accumulate::<N>(&mut self.displacements[index], shift, 1.0);
        let (rotations, lane) = (&mut self.cold[index / LANES].rotation, index % LANES);
        rotations.set(lane, D::integrate_rotation(rotations.get(lane), angular::<N, D>(shift)));
    }

    pub fn moved(&self, index: usize) -> MovedBody<N, D> {
        let motion = to_motion::<N, D>;
        MovedBody {
            row: self.rows[index],
            result: BodyResult {
                velocity: motion(&self.velocities[index]),
                displacement: motion(&self.displacements[index]),
                free_velocity: motion(&self.free_velocities[index]),
            },
            position: math::add(self.origin(), self.position(index)),
            rotation: self.cold[index / LANES].rotation.get(index % LANES),
            is_restless: self.are_restless,
        }
    }
}

/// A block after `h` seconds of rotation without torque or damping.
#[inline(never)]
fn rotated_freely<const N: usize, D: SolverKernels<N>>(cold: &ColdBlock<N, D>, h: f64) -> ColdBlock<N, D> {
    let simd = baseline_token();
    let mut free = ColdBlock { torque: Default::default(), ..*cold };
    D::integrate_angular(simd, &mut free, h as f32, f32x8::splat(simd, 1.0));
    free
}

/// A twist as the wide solver holds it.
pub(super) fn to_motion<const N: usize, D: SolverKernels<N>>(twist: &Twist) -> D::Motion {
    let mut motion = D::Motion::ZERO;
    motion.floats_mut().iter_mut().zip(twist).for_each(|(entry, &value)| *entry = value as f32);
    motion
}

/// The angular part of a twist.
pub(super) fn angular<const N: usize, D: SolverKernels<N>>(twist: &Twist) -> D::Angular {
    Floats::first_of(&twist.map(|entry| entry as f32)[N..])
}
