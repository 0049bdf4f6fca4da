//! Our baseline for particles, written in the usual way for a ball pit. It uses position Verlet, a
//! counting-sort grid that is rebuilt in each sub-step with the balls moved into cell order, and a scalar
//! scan that visits each pair once.
//!
//! It is tuned as far as that method allows. All balls have one radius and one mass, the walls are a clamp,
//! the grid is no higher than the highest ball, three adjacent cells are scanned as one run, and a pair that
//! is apart costs no square root.

use std::{array, mem};

#[derive(Clone, Copy)]
struct Ball<const N: usize> {
    position: [f32; N],
    previous: [f32; N],
}

/// An attractor whose acceleration at a distance `d` is `strength (1 - d / radius)`, and zero beyond
/// `radius`.
#[derive(Clone, Copy)]
pub struct Attractor<const N: usize> {
    pub position: [f32; N],
    pub strength: f32,
    pub radius: f32,
}

pub struct Textbook<const N: usize> {
    radius: f32,
    /// The half extents of the box, which is centred on the origin.
    half_extents: [f32; N],
    gravity: [f32; N],
    /// The stride of each axis in the grid, which has a border of empty cells. The y axis has the largest, so
    /// the grid can end at the highest ball.
    strides: [usize; N],
    /// The balls after integration, before they are sorted.
    balls: Vec<Ball<N>>,
    /// The balls in cell order. Their positions are in an array of their own, for the scan.
    positions: Vec<[f32; N]>,
    previous: Vec<[f32; N]>,
    /// The cell of each of `balls`.
    cells: Vec<u32>,
    /// The cell of each of `positions`.
    sorted_cells: Vec<u32>,
    /// The index in `positions` of each cell's first ball.
    starts: Vec<u32>,
}

impl<const N: usize> Textbook<N> {
    pub fn new(positions: Vec<[f32; N]>, radius: f32, half_extents: [f32; N], gravity: [f32; N]) -> Self {
        let width = (half_extents[0] / radius) as usize + 3;
        Self {
            radius,
            half_extents,
            gravity,
            strides: array::from_fn(|axis| [1, width.pow(N as u32 - 1), width][axis]),
            balls: positions.iter().map(|&position| Ball { position, previous: position }).collect(),
            previous: positions.clone(),
            cells: vec![0; positions.len()],
            sorted_cells: vec![0; positions.len()],
            starts: Vec::new(),
            positions,
        }
    }

    pub fn positions(&self) -> &[[f32; N]] {
        &self.positions
    }

    /// Returns the velocities `(x - x_previous) / h`, where `h` is the length of a sub-step in seconds.
    pub fn velocities(&self, h: f32) -> impl Iterator<Item = [f32; N]> {
        (self.positions.iter().zip(&self.previous))
            .map(move |(now, before)| array::from_fn(|axis| (now[axis] - before[axis]) / h))
    }

    pub fn step(&mut self, dt: f32, substeps: u32, attractor: Option<Attractor<N>>) {
        for _ in 0..substeps {
            let last_cell = self.integrate(dt / substeps as f32, attractor);
            self.sort(last_cell as usize);
            self.collide();
        }
    }

    /// Moves each ball to `x + (x - x_previous) + a h²`, clamps it into the box and finds its cell. Returns
    /// the highest cell that holds a ball.
    fn integrate(&mut self, h: f32, attractor: Option<Attractor<N>>) -> u32 {
        let limits = self.half_extents.map(|half| half - self.radius);
        let inverse_cell_size = 0.5 / self.radius;
        let mut last_cell: u32 = 0;
        let sorted = self.positions.iter().zip(&self.previous);
        for ((ball, cell), (&now, before)) in self.balls.iter_mut().zip(&mut self.cells).zip(sorted) {
            let mut acceleration = self.gravity;
            if let Some(Attractor { position, strength, radius }) = attractor {
                let to_attractor: [f32; N] = array::from_fn(|axis| position[axis] - now[axis]);
                let distance_squared: f32 = to_attractor.iter().map(|component| component * component).sum();
                if distance_squared < radius * radius && distance_squared > 0.0 {
                    let per_length = strength / distance_squared.sqrt() - strength / radius;
                    acceleration =
                        array::from_fn(|axis| acceleration[axis] + to_attractor[axis] * per_length);
                }
            }
            *cell = 0;
            for axis in 0..N {
                let next = now[axis] + ((now[axis] - before[axis]) + acceleration[axis] * (h * h));
                let next = if next > -limits[axis] { next } else { -limits[axis] };
                let next = if next < limits[axis] { next } else { limits[axis] };
                // SAFETY: `next` has just been clamped into the box, so the product is finite and small.
                let coordinate: i32 =
                    unsafe { ((next + self.half_extents[axis]) * inverse_cell_size).to_int_unchecked() };
                ball.position[axis] = next;
                *cell += (coordinate as u32 + 1) * self.strides[axis] as u32;
            }
            ball.previous = now;
            last_cell = last_cell.max(*cell);
        }
        last_cell
    }

    /// Counting-sorts the balls by cell.
    fn sort(&mut self, last_cell: usize) {
        self.starts.clear();
        self.starts.resize(last_cell + self.strides.iter().sum::<usize>() + 3, 0);
        let cursors = &mut self.starts[1..];
        self.cells.iter().for_each(|&cell| cursors[cell as usize] += 1);
        cursors.iter_mut().fold(0, |total: u32, cursor| total + mem::replace(cursor, total));
        for (ball, &cell) in self.balls.iter().zip(&self.cells) {
            let row = cursors[cell as usize] as usize;
            cursors[cell as usize] += 1;
            self.positions[row] = ball.position;
            self.previous[row] = ball.previous;
            self.sorted_cells[row] = cell;
        }
    }

    fn collide(&mut self) {
        let up = self.strides[1];
        let back = self.strides[N - 1];
        // The offsets to the middle cells of the neighbouring runs that come after a cell's own run.
        let later: &[usize] = if N == 2 { &[up] } else { &[back, up - back, up, up + back] };
        let diameter = 2.0 * self.radius;
        let positions = &mut self.positions[..];
        let starts = &self.starts[..];
        for (row, cell) in self.sorted_cells.iter().map(|&cell| cell as usize).enumerate() {
            let mut own = positions[row];
            separate(&mut own, &mut positions[row + 1..starts[cell + 2] as usize], diameter);
            for middle in later.iter().map(|step| cell + step) {
                separate(
                    &mut own,
                    &mut positions[starts[middle - 1] as usize..starts[middle + 2] as usize],
                    diameter,
                );
            }
            positions[row] = own;
        }
    }
}

/// Pushes `own` and each of `others` that it overlaps apart, each by half of the overlap.
#[inline(always)]
fn separate<const N: usize>(own: &mut [f32; N], others: &mut [[f32; N]], diameter: f32) {
    for other in others {
        let offset: [f32; N] = array::from_fn(|axis| own[axis] - other[axis]);
        let distance_squared =
            offset[1..].iter().fold(offset[0] * offset[0], |sum, component| sum + component * component);
        if distance_squared < diameter * diameter && distance_squared > 0.0 {
            let correction = 0.5 * diameter / distance_squared.sqrt() - 0.5;
            for axis in 0..N {
                own[axis] += offset[axis] * correction;
                other[axis] -= offset[axis] * correction;
            }
        }
    }
}
