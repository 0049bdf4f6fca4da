//! Looking up the rigid-body contacts of a dynamic body.

use std::mem;

use throng_exec::{Buckets, Scratch};

use crate::narrow::Constraint;

/// The adjacency lists of the contact graph. They are built when a step first needs them, so a step in which
/// particles push no body pays nothing.
#[derive(Default)]
pub(super) struct ContactGraph {
    is_built: bool,
    /// A body's row and the index of one of its contacts, grouped by row.
    edges: Scratch<[u32; 2]>,
    /// The range of `edges` for each row.
    ranges: Buckets,
}

impl ContactGraph {
    pub fn invalidate(&mut self) {
        self.is_built = false;
    }

    /// Returns `[row, contact]` for each solved contact of the body in `row`. The rows of all dynamic bodies
    /// that have contacts must be less than `body_count`.
    pub fn contacts_of(&mut self, constraints: &[Constraint], body_count: usize, row: usize) -> &[[u32; 2]] {
        if !mem::replace(&mut self.is_built, true) {
            let solved = constraints.iter().enumerate().filter(|(_, constraint)| constraint.is_active());
            let edges = solved.flat_map(|(index, constraint)| {
                let dynamic_sides = constraint.body_refs.into_iter().filter(|side| side.is_dynamic());
                dynamic_sides.map(move |side| [side.row() as u32, index as u32])
            });
            let grouped = self.edges.room(2 * constraints.len());
            self.ranges.group(body_count.next_power_of_two(), edges, |[row, _]| row as usize, grouped);
        }
        &self.edges[self.ranges.range(row)]
    }
}
