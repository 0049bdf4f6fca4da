//! Where things were in the last sketch.

/// A table by the index of a handle.
#[derive(Debug)]
pub struct Trail<Id, Place>(Vec<Option<(Id, Place)>>);

impl<Id: Copy + PartialEq, Place: Copy> Trail<Id, Place> {
    /// Notes where something is, and tells where it was. What is new has always been there.
    #[inline]
    pub fn advance(&mut self, index: usize, id: Id, place: Place) -> Place {
        if index >= self.0.len() {
            self.0.resize(index + 1, None);
        }
        self.0[index].replace((id, place)).filter(|old| old.0 == id).map_or(place, |old| old.1)
    }
}

impl<Id, Place> Default for Trail<Id, Place> {
    fn default() -> Self {
        Self(Vec::new())
    }
}
