//! The contact manifold, and what each dimension must provide to compute it.

use throng_exec::{LANES, Simd};

use super::{Constraint, ContactSurface, PairBlock, Patch, Solids};
use crate::{
    base::Tolerances,
    broad::PredictedMotion,
    geometry::Geometry,
    math::{
        self, Pose,
        vector64::{Point, to_f64},
    },
    state::{BodyView, Contact},
};

/// The separation of a manifold point that does not exist.
pub(crate) const ABSENT: f32 = f32::INFINITY;

/// The collision kernels of one dimension.
pub(crate) trait ManifoldKernels<const N: usize>: Geometry<N> {
    type Manifold: Manifold<N>;

    /// The [kind of shape](Geometry::shape_kind) of a cuboid.
    const CUBOID_KIND: usize;

    /// Returns the index of the kernel for two [kinds of shape](Geometry::shape_kind), and whether that
    /// kernel takes the shapes in the opposite order.
    fn kernel_for(kind_a: usize, kind_b: usize) -> (usize, bool);

    /// Runs one kernel on blocks of pairs, and writes the results of those that may touch during the step.
    fn run_kernel(
        simd: Simd,
        kernel: usize,
        input: &NarrowInput<'_, N, Self>,
        blocks: &[PairBlock],
        output: &mut NarrowOutput<'_, N, Self>,
    );

    /// Writes the results of a block of general pairs, from the patch of each lane.
    fn write_patches(
        input: &NarrowInput<'_, N, Self>,
        block: &PairBlock,
        patches: [&Patch<N>; LANES],
        output: &mut NarrowOutput<'_, N, Self>,
    );

    /// The [`Manifold::basis`] of a normal.
    fn contact_basis(normal: [f32; N]) -> [[f32; N]; N];
}

/// What code that serves both dimensions can read of a manifold.
pub(crate) trait Manifold<const N: usize>: Copy + Default + Send + Sync {
    /// The normal, from the first of the constraint's bodies to the second.
    fn normal(&self) -> [f32; N];
    /// The separation at the deepest point, at the start of the step.
    fn separation(&self) -> f32;
    fn friction(&self) -> f32;
    fn restitution(&self) -> f32;
    /// The normal, and then the tangents along which the friction impulses are measured.
    fn basis(&self) -> [[f32; N]; N];
    /// The anchors of the point at which friction acts.
    fn friction_anchors(&self) -> [[f32; N]; 2];
    /// For a manifold of several points that span a face and all overlap, the mean of their anchors on each
    /// body, in the [`Manifold::basis`].
    fn mean_anchors_if_flat(&self) -> Option<[[f32; N]; 2]>;
    /// Moves each body's anchors along the tangents, by a shift that is given in the [`Manifold::basis`].
    fn shift_anchors(&mut self, shifts: [[f32; N]; 2]);
    /// Visits each point. `has_many` is the constraint's [`Constraint::has_many_points`].
    fn for_each_point(&self, has_many: bool, visit: impl FnMut(ManifoldPoint<N>));
}

/// One point of a manifold.
pub(crate) struct ManifoldPoint<const N: usize> {
    /// The index of the point's impulse among its contact's, if the manifold has several points.
    pub index: usize,
    /// The point, measured from each body's centre of mass along the world's axes.
    pub anchors: [[f32; N]; 2],
    pub separation: f32,
}

/// The corners in which two faces overlap, beyond the four of their manifold. A spring gives way until the
/// right four have been found, but a rigid contact that lacks a corner tips over within the step.
#[derive(Clone, Copy, Default)]
pub(crate) struct ExtraPoints {
    points: [[f32; 3]; 4],
    len: usize,
}

impl ExtraPoints {
    /// Each is `[rA·u, rA·v, s]`: A's anchor along the two tangents, and the separation.
    pub fn points(&self) -> &[[f32; 3]] {
        &self.points[..self.len]
    }

    /// Adds a point, unless it is within `merge_distance` of another.
    #[cfg(feature = "d3")]
    pub fn add(&mut self, point: [f32; 3], merge_distance: f32) {
        let is_near =
            |other: &[f32; 3]| (other[0] - point[0]).abs() + (other[1] - point[1]).abs() < merge_distance;
        if self.len < self.points.len() && !self.points().iter().any(is_near) {
            self.points[self.len] = point;
            self.len += 1;
        }
    }
}

/// Everything that the kernels read.
pub(crate) struct NarrowInput<'a, const N: usize, D: ManifoldKernels<N>> {
    pub solids: Solids<'a, N, D>,
    /// Looks a body up by its entry in [`Solids::owners`]. Only rare cases need that.
    pub body: &'a (dyn Fn(u32) -> BodyView<'a, N, D> + Sync),
    /// A motion for each moving row, and then one that stands for all resting colliders.
    pub motions: &'a [PredictedMotion<N>],
    /// No dynamic collider is of a smaller size than this.
    pub min_size: f32,
    pub tolerances: Tolerances,
    pub dt: f32,
    /// Whether the exact solver is asking.
    pub is_exact: bool,
}

impl<const N: usize, D: ManifoldKernels<N>> NarrowInput<'_, N, D> {
    #[inline]
    pub fn motion(&self, row: u32) -> &PredictedMotion<N> {
        &self.motions[(row as usize).min(self.motions.len() - 1)]
    }

    /// The pose of the collider in a row.
    pub fn pose(&self, row: u32) -> Pose<N, D> {
        (self.body)(self.solids.owners[row as usize]).pose().then(self.solids.shapes[row as usize].offset)
    }

    /// The origin of the collider in a row. Unlike its proxy's centre, this is not rounded to an `f32`.
    pub fn precise_origin(&self, row: u32) -> Point<N> {
        let body = (self.body)(self.solids.owners[row as usize]);
        let offset = D::rotate(body.pose().rotation, self.solids.shapes[row as usize].offset.position);
        math::add(body.hot.precise_position(body.lane()), to_f64(offset))
    }
}

/// The contacts of one job, with a manifold and a constraint to be written for each.
pub(crate) struct NarrowOutput<'a, const N: usize, D: ManifoldKernels<N>> {
    pub contacts: &'a mut [Contact<N, D>],
    pub manifolds: &'a mut [D::Manifold],
    pub constraints: &'a mut [Constraint],
    /// One for each contact, and at first without points. This is empty unless the exact solver asks.
    #[cfg_attr(not(feature = "d3"), expect(dead_code, reason = "two edges meet in only two points"))]
    pub extra_points: &'a mut [ExtraPoints],
}

impl<const N: usize, D: ManifoldKernels<N>> NarrowOutput<'_, N, D> {
    /// Splits off the first `count` contacts, which are those of the next job.
    pub fn take_front(&mut self, count: usize) -> Self {
        const FITS: &str = "the jobs add up to the whole";
        Self {
            contacts: self.contacts.split_off_mut(..count).expect(FITS),
            manifolds: self.manifolds.split_off_mut(..count).expect(FITS),
            constraints: self.constraints.split_off_mut(..count).expect(FITS),
            extra_points: &mut [],
        }
    }
}

/// What the wide solver reads of the contacts.
#[derive(Clone, Copy)]
pub(crate) struct ContactData<'a, const N: usize, D: ManifoldKernels<N>> {
    /// One for each contact.
    pub manifolds: &'a [D::Manifold],
    /// Only for the few contacts that have one, each after its contact's index, in order.
    pub surfaces: &'a [(u32, ContactSurface<N>)],
    /// See [`NarrowInput::min_size`].
    pub min_size: f32,
}

/// The narrow phase's result: a constraint and a manifold for each contact of the step, in the contacts'
/// order. A manifold means nothing unless its constraint [is active](Constraint::is_active).
#[derive(Clone, Copy)]
pub(crate) struct Manifolds<'a, const N: usize, D: ManifoldKernels<N>> {
    pub constraints: &'a [Constraint],
    pub manifolds: &'a [D::Manifold],
}
