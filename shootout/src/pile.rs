//! Judging a pit of equal balls, whatever stepped it.

use std::{array, collections::HashMap, time::Duration};

use throng_lab::{Contender, Frame};

/// A pit is timed over this many steps, and judged after them.
pub const STEPS: usize = 480;

/// The position and the velocity of each ball, in radii.
pub type Balls<const N: usize> = Vec<[[f32; N]; 2]>;

/// The last frame's result is the bits of the deepest overlap and of the root mean square of the speeds, in radii.
pub fn judged<T: 'static, const N: usize>(
    mut pit: T,
    mut step: impl FnMut(&mut T, usize) -> Duration + 'static,
    balls: impl Fn(&T) -> Balls<N> + 'static,
) -> Box<dyn Contender> {
    let mut steps: usize = 0;
    Box::new(move || {
        let time: Duration = step(&mut pit, steps);
        steps += 1;
        Frame { time, result: if steps == STEPS { judge(&balls(&pit)).map(f64::to_bits) } else { [0; 2] } }
    })
}

fn judge<const N: usize>(balls: &Balls<N>) -> [f64; 2] {
    if !balls.as_flattened().as_flattened().iter().all(|part| part.is_finite()) {
        return [f64::NAN; 2];
    }
    let squared = |vector: [f32; N]| -> f64 { vector.iter().map(|&part| f64::from(part * part)).sum() };
    let (mut cells, mut deepest): (HashMap<[i64; N], Vec<[f32; N]>>, f64) = (HashMap::new(), 0.0);
    for &[at, _] in balls {
        let cell: [i64; N] = at.map(|part| (part / 2.0).floor() as i64);
        for neighbour in 0..3_i64.pow(N as u32) {
            let near: [i64; N] =
                array::from_fn(|axis| cell[axis] + neighbour / 3_i64.pow(axis as u32) % 3 - 1);
            for other in cells.get(&near).into_iter().flatten() {
                let overlap: f64 = 2.0 - squared(array::from_fn(|axis| at[axis] - other[axis])).sqrt();
                deepest = if overlap > deepest { overlap } else { deepest };
            }
        }
        cells.entry(cell).or_default().push(at);
    }
    [deepest, (balls.iter().map(|&[_, velocity]| squared(velocity)).sum::<f64>() / balls.len() as f64).sqrt()]
}
