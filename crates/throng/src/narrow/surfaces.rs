//! What the colliders' [surfaces](crate::state::Surface) make of a contact: its friction and its restitution,
//! a conveyor's velocity, and resistance to rolling.

use fearless_simd::{Simd, f32x8};
use throng_exec::{LANES, greater, lesser};

use super::{Constraint, ManifoldKernels, NarrowInput, WidePair};
use crate::{base::Floats, math};

#[derive(Clone, Copy)]
pub(crate) struct ContactSurface<const N: usize> {
    /// How fast B's surface moves over its own body, less A's, along the contact's plane.
    pub velocity: [f32; N],
    /// The greatest torque against rolling, for each unit of the normal force.
    pub rolling_lever: f32,
}

impl<const N: usize> ContactSurface<N> {
    /// That of the contact between the colliders in `rows`, if it has either.
    pub fn of<D: ManifoldKernels<N>>(
        input: &NarrowInput<'_, N, D>,
        mut rows: [u32; 2],
        normal: [f32; N],
        constraint: &Constraint,
    ) -> Option<Self> {
        if input.motion(rows[0]).body_ref() != constraint.body_refs[0] {
            rows.reverse();
        }
        let [a, b] = rows.map(|row| input.solids.surface(row));
        let resistance = greater(a.rolling_resistance, b.rolling_resistance);
        if [a.velocity, b.velocity] == [[0.0; N]; 2] && resistance == 0.0 {
            return None;
        }
        let velocity = math::sub(
            D::rotate(input.pose(rows[1]).rotation, b.velocity),
            D::rotate(input.pose(rows[0]).rotation, a.velocity),
        );
        let dynamic = rows.into_iter().filter(|&row| input.motion(row).body_ref().is_dynamic());
        let radii = dynamic.filter_map(|row| D::rolling_radius(&input.solids.shapes[row as usize].shape));
        Some(Self {
            velocity: velocity.plus_scaled(normal, -math::dot(velocity, normal)),
            rolling_lever: resistance * radii.reduce(lesser).unwrap_or(0.0),
        })
    }
}

impl<S: Simd, const N: usize> WidePair<'_, S, N> {
    /// The friction and the restitution of each pair, by its colliders' own rules.
    #[cold]
    #[inline(never)]
    pub(super) fn combine_by_rules<D: ManifoldKernels<N>>(
        &self,
        input: &NarrowInput<'_, N, D>,
        [mut friction, mut restitution]: [f32x8<S>; 2],
    ) -> [f32x8<S>; 2] {
        for lane in 0..LANES {
            let rows = [self.a.rows[lane], self.b.rows[lane]];
            let [a, b] = rows.map(|row| input.solids.surface(row));
            let materials =
                rows.map(|row| input.solids.materials.get(input.solids.proxies[row as usize].slot()));
            friction[lane] = a.friction(&b, materials.map(|material| material.friction));
            restitution[lane] = a.restitution(&b, materials.map(|material| material.restitution));
        }
        [friction, restitution]
    }
}
