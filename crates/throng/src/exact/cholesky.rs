//! The sparse Cholesky factorisation `H = L Lᵀ` of a matrix that has a block for each body, and one for each
//! two bodies that a constraint joins.
//!
//! The bodies are eliminated in the order of `ordering.rs`, so a tower or any other tree takes linear time.
//! A block that nothing has been added to is skipped, so a contact that is apart costs nothing.

use throng_exec::{Scratch, greater};

use super::{
    ordering::Ordering,
    twist::{self, Twist, freedoms},
};

/// A square matrix, column by column.
type Block = [Twist; 6];

#[derive(Clone, Copy, Default)]
struct Entry {
    block: Block,
    /// The body of the block's rows. That of its columns is eliminated earlier.
    body: usize,
    /// Whether the block is other than zero. If not, its numbers are stale.
    is_used: bool,
}

#[derive(Default)]
pub(super) struct Cholesky<const N: usize> {
    ordering: Ordering,
    /// One for each of the ordering's neighbours.
    entries: Scratch<Entry>,
    /// Each body's block on the diagonal. After factorising, the pivots are stored as their reciprocals.
    diagonal: Scratch<Block>,
    /// The rows that are being added, for each of their two bodies.
    parts: [Block; 2],
}

impl<const N: usize> Cholesky<N> {
    /// Orders `count` bodies, and lays out the blocks for the `links` between them and for their fill-in.
    pub fn analyse(&mut self, count: usize, links: impl Iterator<Item = [usize; 2]>) {
        self.ordering.find(count, links);
        self.diagonal.room(count);
        let neighbours = &self.ordering.neighbours;
        for (entry, &body) in self.entries.room(neighbours.len()).iter_mut().zip(neighbours) {
            entry.body = body as usize;
        }
    }

    /// Starts a matrix as the identity.
    pub fn reset(&mut self) {
        let count = self.ordering.order.len();
        for block in &mut self.diagonal[..count] {
            set_diagonal::<N>(block, 1.0);
        }
        self.entries[..self.ordering.neighbours.len()].iter_mut().for_each(|entry| entry.is_used = false);
    }

    /// Adds `weight JᵀJ` for each of the `rows`, whose `J` has a part for each of two bodies. A body beyond
    /// the last is fixed.
    #[inline(always)]
    pub fn add(&mut self, bodies: [usize; 2], rows: impl Iterator<Item = ([Twist; 2], f64)>) {
        // The rows are packed into blocks, so that their outer products are one product of blocks.
        let mut filled = 0;
        for ([a, b], weight) in rows {
            let root = weight.sqrt();
            self.parts[0][filled] = twist::scaled::<N>(&a, root);
            self.parts[1][filled] = twist::scaled::<N>(&b, root);
            filled += 1;
            if filled == self.parts[0].len() {
                self.add_products(bodies, std::mem::take(&mut filled));
            }
        }
        if filled > 0 {
            self.add_products(bodies, filled);
        }
    }

    #[inline(always)]
    fn add_products(&mut self, bodies: [usize; 2], filled: usize) {
        let (count, parts) = (self.ordering.order.len(), &self.parts);
        for (body, part) in bodies.into_iter().zip(parts).filter(|&(body, _)| body < count) {
            add_product::<N>(&mut self.diagonal[body], &part[..filled], &part[..filled], 1.0);
        }
        if bodies[0].max(bodies[1]) < count {
            let ranks = bodies.map(|body| self.ordering.ranks[body] as usize);
            let first = usize::from(ranks[1] < ranks[0]);
            let mut column = self.entries[self.ordering.column(ranks[first])].iter_mut();
            let block = column
                .find(|entry| entry.body == bodies[1 - first])
                .expect("it is linked")
                .block_in_use::<N>();
            add_product::<N>(block, &parts[1 - first][..filled], &parts[first][..filled], 1.0);
        }
    }

    /// Replaces the matrix by its factor.
    pub fn factorise(&mut self) {
        let Self { ordering, entries, diagonal, .. } = self;
        for (rank, body) in ordering.order.iter().map(|&body| body as usize).enumerate() {
            let range = ordering.column(rank);
            let (done, later) = entries.split_at_mut(range.end);
            let column = &mut done[range.start..];
            factorise_block::<N>(&mut diagonal[body]);
            for entry in column.iter_mut().filter(|entry| entry.is_used) {
                divide_by_transpose::<N>(&mut entry.block, &diagonal[body]);
            }
            for (index, first) in column.iter().enumerate().filter(|(_, entry)| entry.is_used) {
                subtract_product::<N>(&mut diagonal[first.body], &first.block, &first.block);

                // Both columns are in order of rank, so one walk finds every target.
                let mut targets = later
                    [ordering.column(ordering.ranks[first.body] as usize).start - range.end..]
                    .iter_mut();
                for second in column[index + 1..].iter().filter(|entry| entry.is_used) {
                    let target = targets.find(|target| target.body == second.body).expect("it has filled in");
                    subtract_product::<N>(target.block_in_use::<N>(), &second.block, &first.block);
                }
            }
        }
    }

    /// Replaces `b`, which has a twist for each body, by the solution of `L Lᵀ x = b`.
    pub fn solve(&self, b: &mut [Twist]) {
        let column =
            |rank: usize| self.entries[self.ordering.column(rank)].iter().filter(|entry| entry.is_used);
        let order = self.ordering.order.iter().map(|&body| body as usize).enumerate();
        for (rank, body) in order.clone() {
            let factor = &self.diagonal[body];
            let mut x = b[body];
            for i in 0..freedoms(N) {
                x[i] *= factor[i][i];
                (i + 1..freedoms(N)).for_each(|j| x[j] -= factor[i][j] * x[i]);
            }
            b[body] = x;
            for entry in column(rank) {
                (0..freedoms(N))
                    .for_each(|i| twist::accumulate::<N>(&mut b[entry.body], &entry.block[i], -x[i]));
            }
        }
        for (rank, body) in order.rev() {
            let factor = &self.diagonal[body];
            let mut x = b[body];
            for entry in column(rank) {
                (0..freedoms(N)).for_each(|i| x[i] -= twist::dot::<N>(&entry.block[i], &b[entry.body]));
            }
            for i in (0..freedoms(N)).rev() {
                (i + 1..freedoms(N)).for_each(|j| x[i] -= factor[i][j] * x[j]);
                x[i] *= factor[i][i];
            }
            b[body] = x;
        }
    }
}

impl Entry {
    #[inline(always)]
    fn block_in_use<const N: usize>(&mut self) -> &mut Block {
        if !std::mem::replace(&mut self.is_used, true) {
            set_diagonal::<N>(&mut self.block, 0.0);
        }
        &mut self.block
    }
}

/// Makes a block the identity times `value`.
#[inline(always)]
fn set_diagonal<const N: usize>(block: &mut Block, value: f64) {
    for column in 0..freedoms(N) {
        for row in 0..freedoms(N) {
            block[column][row] = if row == column { value } else { 0.0 };
        }
    }
}

/// `block += sign A Bᵀ`, for two matrices with these columns.
#[inline(always)]
fn add_product<const N: usize>(block: &mut Block, a: &[Twist], b: &[Twist], sign: f64) {
    for column in 0..freedoms(N) {
        let mut sum = block[column];
        for (a, b) in a.iter().zip(b) {
            twist::accumulate::<N>(&mut sum, a, sign * b[column]);
        }
        block[column] = sum;
    }
}

/// `block -= A Bᵀ`.
#[inline(always)]
fn subtract_product<const N: usize>(block: &mut Block, a: &Block, b: &Block) {
    add_product::<N>(block, &a[..freedoms(N)], &b[..freedoms(N)], -1.0);
}

/// Replaces a block's lower triangle by its Cholesky factor, with the reciprocals of the pivots.
#[inline(always)]
fn factorise_block<const N: usize>(block: &mut Block) {
    for column in 0..freedoms(N) {
        let mut sum = block[column];
        for earlier in 0..column {
            twist::accumulate::<N>(&mut sum, &block[earlier], -block[earlier][column]);
        }
        // The matrix is the identity plus squares, so only rounding could take a pivot below one.
        let reciprocal = 1.0 / greater(sum[column], 1.0).sqrt();
        block[column] = twist::scaled::<N>(&sum, reciprocal);
        block[column][column] = reciprocal;
    }
}

/// `block = block L⁻ᵀ`, for a `factor` from [`factorise_block`].
#[inline(always)]
fn divide_by_transpose<const N: usize>(block: &mut Block, factor: &Block) {
    for column in 0..freedoms(N) {
        let mut sum = block[column];
        for earlier in 0..column {
            twist::accumulate::<N>(&mut sum, &block[earlier], -factor[earlier][column]);
        }
        block[column] = twist::scaled::<N>(&sum, factor[column][column]);
    }
}
