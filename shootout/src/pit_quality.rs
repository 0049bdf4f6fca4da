//! Measures the final state of a pit of equal balls, whichever solver stepped it.

use std::{array, collections::HashMap, time::Duration};

use throng_lab::{Contender, Frame};

/// A pit is timed over this many steps, and its state is measured after the last.
pub const STEPS: usize = 480;

/// The position of each ball in radii, and its velocity in radii a second.
pub type Balls<const N: usize> = Vec<[[f32; N]; 2]>;

/// Makes a contender that calls `step` with the number of steps so far, and reports the time that it returns.
/// The result of frame [`STEPS`] holds the bits of [`overlap_and_speed`]. All other results are zero.
pub fn pit_contender<T: 'static, const N: usize>(
    mut pit: T,
    mut step: impl FnMut(&mut T, usize) -> Duration + 'static,
    balls: impl Fn(&T) -> Balls<N> + 'static,
) -> Box<dyn Contender> {
    let mut steps: usize = 0;
    Box::new(move || {
        let time = step(&mut pit, steps);
        steps += 1;
        Frame {
            time,
            result: if steps == STEPS { overlap_and_speed(&balls(&pit)).map(f64::to_bits) } else { [0; 2] },
        }
    })
}

/// Returns the deepest overlap of two balls, and the root mean square speed `√(Σ v² / n)`. Both are NaN if
/// any ball's state is not finite. Neighbours are found in a grid whose cells are one diameter wide.
fn overlap_and_speed<const N: usize>(balls: &Balls<N>) -> [f64; 2] {
    if !balls.as_flattened().as_flattened().iter().all(|component| component.is_finite()) {
        return [f64::NAN; 2];
    }
    let length_squared =
        |vector: [f32; N]| -> f64 { vector.iter().map(|&component| f64::from(component * component)).sum() };
    let mut cells: HashMap<[i64; N], Vec<[f32; N]>> = HashMap::new();
    let mut deepest: f64 = 0.0;
    for &[position, _] in balls {
        let cell = position.map(|component| (component / 2.0).floor() as i64);
        for neighbour in 0..3_i64.pow(N as u32) {
            let near: [i64; N] =
                array::from_fn(|axis| cell[axis] + neighbour / 3_i64.pow(axis as u32) % 3 - 1);
            for other in cells.get(&near).into_iter().flatten() {
                let overlap =
                    2.0 - length_squared(array::from_fn(|axis| position[axis] - other[axis])).sqrt();
                deepest = if overlap > deepest { overlap } else { deepest };
            }
        }
        cells.entry(cell).or_default().push(position);
    }
    [
        deepest,
        (balls.iter().map(|&[_, velocity]| length_squared(velocity)).sum::<f64>() / balls.len() as f64)
            .sqrt(),
    ]
}
