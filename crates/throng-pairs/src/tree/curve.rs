//! The Hilbert curve, along which boxes are packed into nodes. It never jumps, and so gives tighter nodes
//! than the Z-order (Morton) curve does.

use crate::{
    Aabb,
    kernel::extent::{central_bounds, longest_side},
};

/// The curve has 16 million cells.
pub(super) const POSITION_BITS: u32 = 24;

/// A Hilbert curve through a grid that covers some boxes.
pub(super) struct Curve<const N: usize> {
    origin: [f32; N],
    cells_per_length: f32,
}

impl<const N: usize> Curve<N> {
    const CELLS: u32 = 1 << (POSITION_BITS / N as u32);

    /// A curve that spans twice the [`central_bounds`] of the boxes, so that a few distant boxes do not make
    /// its cells coarser.
    pub fn covering(boxes: &[(u32, Aabb<N>)]) -> Self {
        let bounds = central_bounds(boxes.len(), |index| &boxes[index].1);
        let span = longest_side(&bounds) as f32;
        Self {
            origin: bounds.min.map(|low| low - span / 2.0),
            cells_per_length: Self::CELLS as f32 / (2.0 * span),
        }
    }

    pub fn position(&self, bounds: &Aabb<N>) -> u32 {
        let z_order = (0..N).fold(0, |position: u32, axis| {
            let cell = ((bounds.center()[axis] - self.origin[axis]) * self.cells_per_length) as u32;
            position | spread_bits::<N>(cell.min(Self::CELLS - 1)) << axis
        });
        hilbert::<N>(z_order)
    }
}

/// Inserts `N - 1` zeros between the bits of a cell's coordinate, for a Morton code.
fn spread_bits<const N: usize>(cell: u32) -> u32 {
    let steps: &[(u32, u32)] = match N {
        2 => &[(8, 0x00FF_00FF), (4, 0x0F0F_0F0F), (2, 0x3333_3333), (1, 0x5555_5555)],
        _ => &[(8, 0x0000_F00F), (4, 0x000C_30C3), (2, 0x0024_9249)],
    };
    steps.iter().fold(cell, |bits, (shift, mask)| (bits | bits << shift) & mask)
}

/// Converts a position on the Z-order curve to one on the Hilbert curve.
fn hilbert<const N: usize>(z_order: u32) -> u32 {
    let (table, bits) = (&TABLES[N - 2], bits_per_look_up(N as u32));
    let (mut position, mut orientation) = (0, 0);
    for index in (0..POSITION_BITS / bits).rev() {
        let (digits, next) = table[orientation][(z_order >> (index * bits)) as usize % (1 << bits)];
        (position, orientation) = (position << bits | u32::from(digits), next.into());
    }
    position
}

/// As many whole levels of the curve as fit in a byte.
const fn bits_per_look_up(dimensions: u32) -> u32 {
    u8::BITS - u8::BITS % dimensions
}

/// Maps an orientation and some levels of a Morton code to the Hilbert digits and the next orientation.
type Table = [[(u8, u8); 256]; 24];

static TABLES: [Table; 2] = [table(2), table(3)];

/// The method is Hamilton's, from "Compact Hilbert Indices" (2006). An orientation is the corner at which the
/// curve enters a cell, and the axis along which it crosses that. The children follow a Gray code.
const fn table(dimensions: u32) -> Table {
    const fn rotated_left(corner: u32, places: u32, dimensions: u32) -> u32 {
        (corner << places | corner >> (dimensions - places)) % (1 << dimensions)
    }

    let (corners, bits) = (1 << dimensions, bits_per_look_up(dimensions));
    let mut table = [[(0, 0); 256]; 24];
    let mut entry = 0;
    while entry < (corners * dimensions) << bits {
        let (orientation, code) = (entry >> bits, entry % (1 << bits));
        let (mut entrance, mut axis) = (orientation % corners, orientation / corners);
        let (mut digits, mut shift) = (0, bits);
        while shift > 0 {
            shift -= dimensions;
            let corner = (code >> shift) % corners;
            let gray = rotated_left(corner ^ entrance, dimensions - axis - 1, dimensions);
            let child = gray ^ gray >> 1 ^ gray >> 2;
            let (even, turn) =
                if child == 0 { (0, 0) } else { ((child - 1) & !1, ((child - 1) | 1).trailing_ones()) };
            entrance ^= rotated_left(even ^ even >> 1, axis + 1, dimensions);
            axis = (axis + turn + 1) % dimensions;
            digits = digits << dimensions | child;
        }
        table[orientation as usize][code as usize] = (digits as u8, (axis * corners + entrance) as u8);
        entry += 1;
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    fn each_cell_is_beside_the_last<const N: usize>(side: u32) -> bool {
        let cell = |index: u32| std::array::from_fn(|axis| index / side.pow(axis as u32) % side);
        let mut cells: Vec<[u32; N]> = (0..side.pow(N as u32)).map(cell).collect();
        cells.sort_by_key(|cell| hilbert::<N>((0..N).map(|axis| spread_bits::<N>(cell[axis]) << axis).sum()));
        cells.windows(2).all(|two| (0..N).map(|axis| two[0][axis].abs_diff(two[1][axis])).sum::<u32>() == 1)
    }

    #[test]
    fn the_curve_never_jumps() {
        assert!(each_cell_is_beside_the_last::<2>(64));
        assert!(each_cell_is_beside_the_last::<3>(32));
    }
}
