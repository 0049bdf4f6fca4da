//! Choosing the broad phase's spatial index.

use std::sync::Arc;

use throng_pairs::{Cell, Method, SpatialIndex, Tuning};

use super::{N, World};
use crate::{
    base::Error,
    broad::{Choice, Installer},
};

/// # The broad phase
impl World {
    /// The method by which pairs are found, or `None` if that is an [index of your own](Self::set_index). The
    /// default is [`Method::Auto`].
    pub fn method(&self) -> Option<Method> {
        self.pipeline.broad_phases[0].finders.method()
    }

    /// Chooses how pairs are found, which changes only the speed.
    pub fn set_method(&mut self, method: Method) {
        self.pipeline.finders().for_each(|finders| finders.choose(Choice::BuiltIn(method)));
    }

    /// The parameters of the classic methods.
    pub fn tuning(&self) -> Tuning {
        self.pipeline.broad_phases[0].finders.tuning()
    }

    /// Sets the parameters of the classic methods, which change only the speed.
    pub fn set_tuning(&mut self, tuning: Tuning) -> Result<(), Error> {
        self.pipeline.finders().try_for_each(|finders| finders.set_tuning(tuning)).map_err(Error::of_tuning)
    }

    /// Finds pairs with a spatial index of your own, until the next [`set_method`](Self::set_method). As long
    /// as the index misses no pair, it changes only the speed.
    ///
    /// A step searches once for solids and once for triggers, and more often where layers keep large groups
    /// apart. Each search gets its own index from `make`, as in `world.set_index(MyIndex::default)`. An index
    /// sees only boxes: the world still applies the layers and orders the events.
    pub fn set_index<I: SpatialIndex<N> + 'static>(&mut self, make: impl Fn() -> I + Send + Sync + 'static) {
        let install: Installer<N> = Arc::new(move |finder| finder.set_index(make()));
        self.pipeline.finders().for_each(|finders| finders.choose(Choice::Custom(install.clone())));
    }

    /// Calls `visit` with each cell or node of the indexes that the last step searched, for drawing.
    pub fn for_each_cell(&self, mut visit: impl FnMut(Cell<N>)) {
        self.pipeline
            .broad_phases
            .iter()
            .for_each(|broad_phase| broad_phase.finders.for_each_cell(&mut visit));
    }
}
