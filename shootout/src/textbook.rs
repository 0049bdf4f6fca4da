//! The usual way to write a ball pit: position Verlet, a counting-sort grid rebuilt in each sub-step with the
//! balls moved into cell order, and a scalar scan that visits each pair once.
//!
//! It is tuned as far as that goes: one radius and one mass, walls that are a clamp, a grid no higher than the
//! highest ball, three cells scanned as one run, and no root for a pair that is apart.

use std::{array, mem};

#[derive(Clone, Copy)]
struct Ball<const N: usize> {
    position: [f32; N],
    previous: [f32; N],
}

/// A fading attractor.
#[derive(Clone, Copy)]
pub struct Magnet<const N: usize> {
    pub position: [f32; N],
    pub strength: f32,
    pub radius: f32,
}

pub struct Textbook<const N: usize> {
    radius: f32,
    /// Half the size of the box, which is about the origin.
    reach: [f32; N],
    gravity: [f32; N],
    /// Of each axis in the table of cells, which has a border of empty ones. Up is the slowest.
    strides: [usize; N],
    balls: Vec<Ball<N>>,
    /// The same in cell order, with the positions apart for the scan.
    positions: Vec<[f32; N]>,
    previous: Vec<[f32; N]>,
    cells: Vec<u32>,
    sorted_cells: Vec<u32>,
    starts: Vec<u32>,
}

impl<const N: usize> Textbook<N> {
    pub fn new(positions: Vec<[f32; N]>, radius: f32, reach: [f32; N], gravity: [f32; N]) -> Self {
        let width: usize = (reach[0] / radius) as usize + 3;
        Self {
            radius,
            reach,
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

    /// The velocities after sub-steps of `h` seconds.
    pub fn velocities(&self, h: f32) -> impl Iterator<Item = [f32; N]> {
        (self.positions.iter().zip(&self.previous))
            .map(move |(now, before)| array::from_fn(|axis| (now[axis] - before[axis]) / h))
    }

    pub fn step(&mut self, dt: f32, substeps: u32, magnet: Option<Magnet<N>>) {
        for _ in 0..substeps {
            let last_cell: u32 = self.integrate(dt / substeps as f32, magnet);
            self.sort(last_cell as usize);
            self.collide();
        }
    }

    /// Returns the last cell that holds a ball.
    fn integrate(&mut self, h: f32, magnet: Option<Magnet<N>>) -> u32 {
        let (limits, per_cell): ([f32; N], f32) =
            (self.reach.map(|reach| reach - self.radius), 0.5 / self.radius);
        let mut last_cell: u32 = 0;
        let sorted = self.positions.iter().zip(&self.previous);
        for ((ball, cell), (&now, before)) in self.balls.iter_mut().zip(&mut self.cells).zip(sorted) {
            let mut pull: [f32; N] = self.gravity;
            if let Some(Magnet { position, strength, radius }) = magnet {
                let way: [f32; N] = array::from_fn(|axis| position[axis] - now[axis]);
                let squared: f32 = way.iter().map(|part| part * part).sum();
                if squared < radius * radius && squared > 0.0 {
                    let per_length: f32 = strength / squared.sqrt() - strength / radius;
                    pull = array::from_fn(|axis| pull[axis] + way[axis] * per_length);
                }
            }
            *cell = 0;
            for axis in 0..N {
                let next: f32 = now[axis] + ((now[axis] - before[axis]) + pull[axis] * (h * h));
                let next: f32 = if next > -limits[axis] { next } else { -limits[axis] };
                let next: f32 = if next < limits[axis] { next } else { limits[axis] };
                // SAFETY: it has just been clamped into the box.
                let along: i32 = unsafe { ((next + self.reach[axis]) * per_cell).to_int_unchecked() };
                (ball.position[axis], *cell) = (next, *cell + (along as u32 + 1) * self.strides[axis] as u32);
            }
            (ball.previous, last_cell) = (now, last_cell.max(*cell));
        }
        last_cell
    }

    fn sort(&mut self, last_cell: usize) {
        self.starts.clear();
        self.starts.resize(last_cell + self.strides.iter().sum::<usize>() + 3, 0);
        let cursors: &mut [u32] = &mut self.starts[1..];
        self.cells.iter().for_each(|&cell| cursors[cell as usize] += 1);
        cursors.iter_mut().fold(0, |total: u32, cursor| total + mem::replace(cursor, total));
        for (ball, &cell) in self.balls.iter().zip(&self.cells) {
            let row = cursors[cell as usize] as usize;
            cursors[cell as usize] += 1;
            (self.positions[row], self.previous[row], self.sorted_cells[row]) =
                (ball.position, ball.previous, cell);
        }
    }

    fn collide(&mut self) {
        let (up, back): (usize, usize) = (self.strides[1], self.strides[N - 1]);
        // The middles of the runs that come after a cell's own.
        let later: &[usize] = if N == 2 { &[up] } else { &[back, up - back, up, up + back] };
        let (diameter, positions, starts) = (2.0 * self.radius, &mut self.positions[..], &self.starts[..]);
        for (row, cell) in self.sorted_cells.iter().map(|&cell| cell as usize).enumerate() {
            let mut own: [f32; N] = positions[row];
            part(&mut own, &mut positions[row + 1..starts[cell + 2] as usize], diameter);
            for middle in later.iter().map(|step| cell + step) {
                part(
                    &mut own,
                    &mut positions[starts[middle - 1] as usize..starts[middle + 2] as usize],
                    diameter,
                );
            }
            positions[row] = own;
        }
    }
}

#[inline(always)]
fn part<const N: usize>(own: &mut [f32; N], others: &mut [[f32; N]], diameter: f32) {
    for other in others {
        let apart: [f32; N] = array::from_fn(|axis| own[axis] - other[axis]);
        let squared: f32 = apart[1..].iter().fold(apart[0] * apart[0], |sum, part| sum + part * part);
        if squared < diameter * diameter && squared > 0.0 {
            let share: f32 = 0.5 * diameter / squared.sqrt() - 0.5;
            for axis in 0..N {
                own[axis] += apart[axis] * share;
                other[axis] -= apart[axis] * share;
            }
        }
    }
}
