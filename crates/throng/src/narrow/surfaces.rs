//! What the colliders' [surfaces](crate::state::Surface) make of a contact: its friction and its restitution,
//! a conveyor's velocity, and resistance to rolling.

use fearless_simd::{Simd, f32x8};
use throng_exec::{LANES, greater, lesser};

use super::{Constraint, ManifoldKernels, NarrowInput, WidePair};
use crate::{base::Floats, math};

/// A character grips what it stands on this well, whatever the materials, and slides along all else.
const TREAD_FRICTION: f32 = 1.5;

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
        let soles = rows.map(|row| input.solids.tread(row).map_or([0.0; N], |tread| tread.velocity));
        if [a.velocity, b.velocity, soles[0], soles[1]] == [[0.0; N]; 4] && resistance == 0.0 {
            return None;
        }
        let velocity = math::sub(
            math::add(D::rotate(input.pose(rows[1]).rotation, b.velocity), soles[1]),
            math::add(D::rotate(input.pose(rows[0]).rotation, a.velocity), soles[0]),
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
            for [own, other] in [rows, [rows[1], rows[0]]] {
                if let Some(tread) = input.solids.tread(own) {
                    let is_ground = tread.ground == input.solids.proxies[other as usize].slot();
                    friction[lane] = if is_ground { TREAD_FRICTION } else { 0.0 };
                    restitution[lane] = if is_ground { 0.0 } else { restitution[lane] };
                }
            }
        }
        [friction, restitution]
    }
}
