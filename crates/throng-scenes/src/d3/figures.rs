//! 3D colliders as figures, seen without perspective from in front, above and to the right.

use std::array;

use glam::{Quat, Vec3};

use super::{each::Model, engine::Shape};
use crate::{Figure, Fill, Mood, Outline, figure::stadium};

/// How far the eye is raised, and turned about y, in radians.
const PITCH: f32 = 0.4;
const YAW: f32 = 0.45;

/// Towards the light, as the eye sees it: z points at the eye.
const LIGHT: Vec3 = Vec3::new(-0.36, 0.8, 0.48);

/// The brightness of round shapes, which are drawn flat.
const ROUND: f32 = 0.62;

pub(super) fn figures(models: &[Model<'_>]) -> Vec<Figure> {
    let view: Quat = Quat::from_rotation_x(PITCH) * Quat::from_rotation_y(-YAW);
    let others: Vec<Vec3> = (models.iter().filter(|model| model.mood != Mood::Unyielding))
        .map(|model| view * Vec3::from(model.position))
        .collect();
    let focus: Option<Vec3> = (!others.is_empty()).then(|| others.iter().sum::<Vec3>() / others.len() as f32);
    models.iter().flat_map(|model| parts(model, view, focus)).collect()
}

/// `focus` is the middle of what is not unyielding. So that no pen hides that, unyielding solids are drawn
/// first, and of their faces only those that look towards it are filled.
fn parts(model: &Model<'_>, view: Quat, focus: Option<Vec3>) -> Vec<Figure> {
    let (center, turn): (Vec3, Quat) =
        (view * Vec3::from(model.position), view * Quat::from_array(model.rotation));
    let flat = |local: Vec3| -> [f32; 2] { (center + turn * local).truncate().into() };
    let figure = |outline: Outline, depth: f32, brightness: f32, is_backdrop: bool| -> Figure {
        let (depth, fill): (f32, Fill) = match model.mood {
            Mood::Idle | Mood::Triggered => (depth, Fill::Tinted),
            Mood::Unyielding => (f32::MIN, if is_backdrop { Fill::Tinted } else { Fill::Empty }),
            Mood::Solid | Mood::Asleep | Mood::Struck(_) | Mood::Particle => (depth, Fill::Lit(brightness)),
        };
        Figure { outline, depth, mood: model.mood, fill }
    };
    match *model.shape {
        Shape::Ball { radius } => {
            vec![figure(Outline::Circle(flat(Vec3::ZERO), radius), center.z, ROUND, true)]
        }
        Shape::Capsule { a, b, radius } => {
            let (a, b): (Vec3, Vec3) = (a.into(), b.into());
            let depth: f32 = (center + turn * a.midpoint(b)).z;
            vec![figure(Outline::Polygon(stadium(flat(a), flat(b), radius)), depth, ROUND, true)]
        }
        Shape::Cuboid { half_extents } => {
            let face = |(axis, side): (usize, f32)| -> Option<Figure> {
                let local = |[u, v]: [f32; 2]| -> Vec3 {
                    array::from_fn(|index| [side, u, v][(index + 3 - axis) % 3] * half_extents[index]).into()
                };
                let (normal, middle): (Vec3, Vec3) =
                    (turn * Vec3::AXES[axis] * side, center + turn * local([0.0; 2]));
                let corners: [[f32; 2]; 4] =
                    [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(local).map(flat);
                let is_backdrop: bool = focus.is_none_or(|focus| normal.dot(focus - middle) > 0.0);
                // A body's faces share its depth, so that no neighbour comes between them.
                (normal.z > 0.0).then(|| {
                    figure(
                        Outline::Polygon(corners.into()),
                        center.z,
                        0.5 + 0.35 * normal.dot(LIGHT),
                        is_backdrop,
                    )
                })
            };
            (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]).filter_map(face).collect()
        }
        _ => unreachable!("a scene holds no other shape"),
    }
}
