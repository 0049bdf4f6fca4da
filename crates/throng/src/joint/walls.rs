//! The ground that jointed bodies touch, into which closing their joints must not move them.

use std::array;

use throng_exec::List;

use super::{Class, JointPlan, Linkage};
use crate::{
    narrow::{GroundContact, Manifold, ManifoldKernels, Manifolds},
    state::State,
};

/// A contact between a jointed body and ground, as it was at the start of the step.
#[derive(Clone, Copy)]
pub(crate) struct Wall {
    /// The body's row.
    pub body: u32,
    /// It points out of the ground. In 2D its last entry is zero.
    pub normal: [f32; 3],
    pub separation: f32,
}

/// In order of body.
#[derive(Default)]
pub(crate) struct Walls(List<Wall>);

impl Walls {
    pub fn of(&self, body: usize) -> &[Wall] {
        let [first, end] =
            [body, body + 1].map(|row| self.0.partition_point(|wall| (wall.body as usize) < row));
        &self.0[first..end]
    }
}

impl JointPlan {
    /// Nets are never closed, and a ragdoll has nothing to pull against. So those need no walls.
    pub fn note_walls<const N: usize, D: ManifoldKernels<N>>(
        &mut self,
        State { bodies, colliders, joints, .. }: &State<N, D>,
        contacts: &[GroundContact<N>],
        Manifolds { constraints, manifolds }: Manifolds<'_, N, D>,
    ) {
        self.walls.0.clear();
        let needs_walls = |linkage: &Linkage| linkage.class != Class::Net && !linkage.is_ragdoll();
        if !self.linkages().iter().any(needs_walls) {
            return;
        }
        self.walls.0.reserve_for(contacts.len());
        for &GroundContact { dynamic_row, index, normal, .. } in contacts {
            let (body, index) = (colliders.owners[dynamic_row as usize], index as usize);
            let mut rows = joints.of(body).map(|slot| joints.pool.row(slot));
            let first = rows.find(|&row| row < joints.moving_count());
            if constraints[index].is_active() && first.is_some_and(|row| needs_walls(self.linkage_of(row))) {
                self.walls.0.push(Wall {
                    body: bodies.pool.row(body) as u32,
                    normal: array::from_fn(|axis| normal.get(axis).copied().unwrap_or(0.0)),
                    separation: manifolds[index].separation(),
                });
            }
        }
        let order = |wall: &Wall| {
            (wall.body, wall.normal.map(|x| (x + 0.0).to_bits()), (wall.separation + 0.0).to_bits())
        };
        self.walls.0.sort_unstable_by_key(order);
    }
}
