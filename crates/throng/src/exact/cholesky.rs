//! The sparse Cholesky factorisation `H = L Lᵀ` of a matrix that has a block for each body, and one for each
//! two bodies that a constraint joins.
//!
//! The bodies are eliminated in the order of minimum degree, so a tower or any other tree takes linear time.
//! A block that nothing has been added to is skipped, so a contact that is apart costs nothing.

use throng_exec::{Scratch, greater};

use super::{
    MAX_BODIES,
    twist::{self, Twist, freedoms},
};

/// A square matrix, column by column.
type Block = [Twist; 6];

/// A bit for each body.
type BodySet = [u64; MAX_BODIES / 64];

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
    /// The bodies, in the order of their elimination.
    order: Vec<usize>,
    /// Each body's place in that order.
    ranks: Scratch<usize>,
    /// The entries of the column with rank `k` are from `starts[k]` up to `starts[k + 1]`.
    starts: Vec<usize>,
    entries: Scratch<Entry>,
    /// Each body's block on the diagonal. After factorising, the pivots are stored as their reciprocals.
    diagonal: Scratch<Block>,
    /// The index of the entry for two bodies, in a table by the earlier and then by the later.
    lookup: Scratch<u16>,
    neighbours: Scratch<BodySet>,
    degrees: Scratch<u32>,
}

impl<const N: usize> Cholesky<N> {
    /// Orders `count` bodies, and lays out the blocks for the `links` between them and for their fill-in.
    pub fn analyse(&mut self, count: usize, links: impl Iterator<Item = [usize; 2]>) {
        let neighbours = self.neighbours.room(count);
        neighbours.fill(BodySet::default());
        for [a, b] in links {
            neighbours[a][b / 64] |= 1 << (b % 64);
            neighbours[b][a / 64] |= 1 << (a % 64);
        }
        let degrees = self.degrees.room(count);
        degrees.iter_mut().zip(&*neighbours).for_each(|(degree, set)| *degree = size_of_set(set));
        let ranks = self.ranks.room(count);
        let lookup = self.lookup.room(count * count);
        self.diagonal.room(count);
        self.order.clear();
        self.starts.clear();
        self.starts.push(0);

        let mut entry_count = 0;
        for rank in 0..count {
            let body = (0..count).min_by_key(|&body| degrees[body]).expect("a body is left");
            degrees[body] = u32::MAX;
            ranks[body] = rank;
            self.order.push(body);

            // Eliminating a body joins all its remaining neighbours to each other.
            let clique = neighbours[body];
            for other in members(clique) {
                self.entries.room(entry_count + 1)[entry_count].body = other;
                lookup[body * count + other] = entry_count as u16;
                entry_count += 1;
                neighbours[other].iter_mut().zip(clique).for_each(|(word, added)| *word |= added);
                neighbours[other][body / 64] &= !(1 << (body % 64));
                neighbours[other][other / 64] &= !(1 << (other % 64));
                degrees[other] = size_of_set(&neighbours[other]);
            }
            self.starts.push(entry_count);
        }
    }

    /// Starts a matrix as the identity.
    pub fn reset(&mut self) {
        let count = self.order.len();
        let identity: Block =
            std::array::from_fn(|column| std::array::from_fn(|row| f64::from(row == column)));
        self.diagonal[..count].fill(identity);
        self.entries[..self.starts[count]].iter_mut().for_each(|entry| entry.is_used = false);
    }

    /// Adds `weight JᵀJ` for each of the `rows`, whose `J` has a part for each of two bodies. A body beyond
    /// the last is fixed.
    #[inline(always)]
    pub fn add(&mut self, bodies: [usize; 2], rows: impl Iterator<Item = ([Twist; 2], f64)>) {
        // The rows are packed into blocks, so that their outer products are one product of blocks.
        let mut parts = [Block::default(); 2];
        let mut filled = 0;
        for ([a, b], weight) in rows {
            let root = weight.sqrt();
            parts[0][filled] = a.map(|entry| entry * root);
            parts[1][filled] = b.map(|entry| entry * root);
            filled += 1;
            if filled == parts[0].len() {
                self.add_products(bodies, &parts, std::mem::take(&mut filled));
            }
        }
        if filled > 0 {
            self.add_products(bodies, &parts, filled);
        }
    }

    #[inline(always)]
    fn add_products(&mut self, bodies: [usize; 2], parts: &[Block; 2], filled: usize) {
        let count = self.order.len();
        for (body, part) in bodies.into_iter().zip(parts).filter(|&(body, _)| body < count) {
            add_product::<N>(&mut self.diagonal[body], &part[..filled], &part[..filled], 1.0);
        }
        if bodies[0].max(bodies[1]) < count {
            let first = usize::from(self.ranks[bodies[1]] < self.ranks[bodies[0]]);
            let index = self.lookup[bodies[first] * count + bodies[1 - first]];
            let block = self.entries[usize::from(index)].block_in_use();
            add_product::<N>(block, &parts[1 - first][..filled], &parts[first][..filled], 1.0);
        }
    }

    /// Replaces the matrix by its factor.
    pub fn factorise(&mut self) {
        let count = self.order.len();

        for (rank, &body) in self.order.iter().enumerate() {
            let (done, later) = self.entries.split_at_mut(self.starts[rank + 1]);
            let column = &mut done[self.starts[rank]..];
            factorise_block::<N>(&mut self.diagonal[body]);
            for entry in column.iter_mut().filter(|entry| entry.is_used) {
                divide_by_transpose::<N>(&mut entry.block, &self.diagonal[body]);
            }
            for (index, a) in column.iter().enumerate().filter(|(_, entry)| entry.is_used) {
                subtract_product::<N>(&mut self.diagonal[a.body], &a.block, &a.block);

                for b in column[..index].iter().filter(|entry| entry.is_used) {
                    let (first, second) =
                        if self.ranks[a.body] < self.ranks[b.body] { (a, b) } else { (b, a) };
                    let target =
                        usize::from(self.lookup[first.body * count + second.body]) - self.starts[rank + 1];
                    subtract_product::<N>(later[target].block_in_use(), &second.block, &first.block);
                }
            }
        }
    }

    /// Replaces `b`, which has a twist for each body, by the solution of `L Lᵀ x = b`.
    pub fn solve(&self, b: &mut [Twist]) {
        let column = |rank: usize| {
            self.entries[self.starts[rank]..self.starts[rank + 1]].iter().filter(|entry| entry.is_used)
        };
        for (rank, &body) in self.order.iter().enumerate() {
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
        for (rank, &body) in self.order.iter().enumerate().rev() {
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
    fn block_in_use(&mut self) -> &mut Block {
        if !std::mem::replace(&mut self.is_used, true) {
            self.block = Block::default();
        }
        &mut self.block
    }
}

fn size_of_set(set: &BodySet) -> u32 {
    set.iter().filter(|&&word| word != 0).map(|word| word.count_ones()).sum()
}

fn members(set: BodySet) -> impl Iterator<Item = usize> {
    set.into_iter().enumerate().flat_map(|(index, word)| {
        std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)))
            .take_while(|&word| word != 0)
            .map(move |word| 64 * index + word.trailing_zeros() as usize)
    })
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
        block[column] = sum.map(|entry| entry * reciprocal);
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
        block[column] = sum.map(|entry| entry * factor[column][column]);
    }
}
