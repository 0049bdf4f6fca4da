//! The public entry to every search. It holds the settings, checks the input and owns the list of pairs.

use std::{
    any::Any,
    fmt,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use throng_exec::{List, Simd, Threads, Workers, ieee, vectorized, zone};

use crate::{
    Aabb, Cell, Error, Method, Pair, SpatialIndex, Tuning, brute,
    custom::Custom,
    error::OverLimit,
    incremental::Incremental,
    kernel::{BOXES_PER_THREAD, Context, wide_aabb::all_valid},
    ring::RingSearch,
};

#[cfg(feature = "classic-indexes")]
type ClassicIndex<const N: usize> = Box<crate::classic::Classic<N>>;

/// Without the feature there is no classic index, so this type has no values.
#[cfg(not(feature = "classic-indexes"))]
type ClassicIndex<const N: usize> = std::convert::Infallible;

/// The most boxes in one set: 2²⁶, about 67 million.
pub const MAX_BOXES: usize = 1 << 26;

/// The default pair limit. A finder takes 10 bytes a pair, or 20 with threads.
pub const DEFAULT_PAIR_LIMIT: usize = 30_000_000;

/// Up to this many boxes, brute force finishes before SIMD or threads could be set up.
const MAX_BRUTE_FORCE: usize = 12;

/// Finds the overlapping pairs among boxes in `N` dimensions, 2 or 3.
///
/// Keep one finder and call it every frame. The boxes may change in any way between calls.
///
/// The finder reuses its memory. It allocates only when a search is a quarter larger than any before, or when
/// it first notices that most of a set of 4,096 or more boxes are at rest, and starts to update its pairs
/// incrementally.
pub struct PairFinder<const N: usize> {
    method: Method,
    tuning: Tuning,
    simd: Simd,
    threads: Threads,
    pair_limit: usize,
    ring: RingSearch<N>,
    incremental: Incremental<N>,
    /// The classic index, which is made by the first search that needs it.
    classic: Option<ClassicIndex<N>>,
    custom: Option<Custom<N>>,
    pairs: List<Pair>,
}

impl<const N: usize> PairFinder<N> {
    /// A finder that uses [`Method::Auto`] on the calling thread.
    pub fn new() -> Self {
        const { assert!(N == 2 || N == 3, "a PairFinder has 2 or 3 dimensions") };
        Self {
            method: Method::Auto,
            tuning: Tuning::new(),
            simd: Simd::Auto,
            threads: Threads::single(),
            pair_limit: DEFAULT_PAIR_LIMIT,
            ring: RingSearch::default(),
            incremental: Incremental::default(),
            classic: None,
            custom: None,
            pairs: List::default(),
        }
    }

    /// Chooses a built-in method. A change of method frees the memory of the previous one.
    pub fn set_method(&mut self, method: Method) {
        if std::mem::replace(&mut self.method, method) != method || self.custom.is_some() {
            self.custom = None;
            self.shrink_to_fit();
        }
    }

    /// Sets the parameters of the classic methods.
    ///
    /// # Errors
    /// If a parameter is out of range.
    pub fn set_tuning(&mut self, tuning: Tuning) -> Result<(), Error> {
        tuning.validate::<N>()?;
        if std::mem::replace(&mut self.tuning, tuning) != tuning {
            self.classic = None;
        }
        Ok(())
    }

    /// Searches with an index of your own, until the next [`set_method`](Self::set_method).
    pub fn set_index(&mut self, index: impl SpatialIndex<N> + 'static) {
        self.shrink_to_fit();
        self.custom = Some(Custom::new(Box::new(index)));
    }

    /// Chooses the SIMD instructions.
    pub fn set_simd(&mut self, simd: Simd) {
        self.simd = simd;
    }

    /// Chooses the threads.
    pub fn set_threads(&mut self, threads: Threads) {
        self.threads = threads;
    }

    /// Sets how many pairs a call may find before it gives up with an error, so that a heap of
    /// coincident boxes cannot exhaust the machine.
    pub fn set_pair_limit(&mut self, limit: usize) {
        self.pair_limit = limit;
    }

    /// Frees the working memory, which otherwise stays as large as the largest job needed.
    pub fn shrink_to_fit(&mut self) {
        (self.ring, self.incremental, self.classic, self.pairs) = Default::default();
        self.custom.iter_mut().for_each(Custom::shrink_to_fit);
    }

    /// Finds the pairs of boxes that overlap or touch. Each pair is listed once, with the lower index first.
    ///
    /// The order of the pairs is unspecified, but repeatable: the same sequence of calls gives the same
    /// order on any threads and at any SIMD level. Where few boxes have changed, it depends on earlier calls.
    ///
    /// # Errors
    /// If a box is not valid, or there are too many boxes or pairs.
    pub fn find(&mut self, boxes: &[Aabb<N>]) -> Result<&[[u32; 2]], Error> {
        ieee(|| Self::precompiled()(self, boxes, None))?;
        Ok(&self.pairs)
    }

    /// Finds each `[i, j]` for which `first[i]` overlaps or touches `second[j]`. Each pair is listed once, in
    /// a repeatable order as for [`find`](Self::find). Overlaps within either set are not looked for.
    ///
    /// ```
    /// use throng_pairs::{Aabb, PairFinder};
    ///
    /// let bullets = [Aabb::around([0.0, 0.0], [0.1; 2]), Aabb::around([4.0, 0.0], [0.1; 2])];
    /// let enemies = [Aabb::around([4.5, 0.0], [0.5; 2])];
    /// assert_eq!(PairFinder::new().find_between(&bullets, &enemies)?, [[1, 0]]);
    /// # Ok::<(), throng_pairs::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a box is not valid, or there are too many boxes or pairs.
    pub fn find_between(&mut self, first: &[Aabb<N>], second: &[Aabb<N>]) -> Result<&[[u32; 2]], Error> {
        ieee(|| Self::precompiled()(self, first, Some(second)))?;
        Ok(&self.pairs)
    }

    /// Calls `visit` with each cell or node that the last search used, for drawing. [`Method`] says what
    /// they are for each method.
    pub fn for_each_cell(&self, mut visit: impl FnMut(Cell<N>)) {
        self.custom.iter().for_each(|custom| custom.for_each_cell(&mut visit));
        #[cfg(feature = "classic-indexes")]
        self.classic.iter().for_each(|classic| classic.for_each_cell(&mut visit));
    }

    /// Returns the instance of [`Self::search`] that was compiled in this crate. A direct call of generic
    /// code would be compiled in the caller's crate, at the caller's optimisation level. This way, a debug
    /// build with optimised dependencies runs at full speed.
    fn precompiled() -> Search<N> {
        let search: &dyn Any = SEARCHES[N - 2];
        *search.downcast_ref().expect("there is a search for each dimension")
    }

    fn search(&mut self, first: &[Aabb<N>], second: Option<&[Aabb<N>]>) -> Result<(), Error> {
        zone!("find pairs");
        let Self { method, simd, pair_limit: limit, .. } = *self;
        let Self { threads, ring, incremental, custom, pairs, .. } = self;
        let may_be_incremental = method == Method::Auto && custom.is_none() && second.is_none();
        if may_be_incremental && first.len() <= MAX_BRUTE_FORCE {
            incremental.forget();
            pairs.clear();
            pairs.reserve_for(MAX_BRUTE_FORCE * MAX_BRUTE_FORCE / 2);
            check_each_box(first, false)?;
            return brute::search(first, None, limit, pairs)
                .map_err(|OverLimit| Error::TooManyPairs { limit });
        }
        // An incremental search is too quick to be worth waking threads for.
        if may_be_incremental
            && incremental
                .update(ring, &Context { simd, workers: Workers::SINGLE, limit }, first, pairs)
                .is_some()
        {
            pairs.fit_capacity();
            return Ok(());
        }
        incremental.forget();
        pairs.clear();
        let count = first.len() + second.map_or(0, <[_]>::len);
        let outcome = Workers::enter(threads, count, BOXES_PER_THREAD, |workers| {
            let context = Context { simd, workers, limit };
            validate(&context, first, false)?;
            validate(&context, second.unwrap_or_default(), true)?;
            if let Some(custom) = custom {
                return Workers::without_helpers(|| custom.search(first, second, limit, pairs));
            }
            match method {
                Method::Auto => ring.search(&context, first, second, pairs),
                Method::Brute => brute::search(first, second, limit, pairs),
                #[cfg(feature = "classic-indexes")]
                _ => self
                    .classic
                    .get_or_insert_with(|| crate::classic::Classic::new(method, self.tuning))
                    .search(&context, first, second, pairs),
            }
            .map_err(|OverLimit| Error::TooManyPairs { limit })
        });
        pairs.fit_capacity();
        if may_be_incremental && outcome.is_ok() {
            incremental.remember(first, pairs.len());
        }
        outcome
    }
}

type Search<const N: usize> = fn(&mut PairFinder<N>, &[Aabb<N>], Option<&[Aabb<N>]>) -> Result<(), Error>;

static SEARCHES: [&(dyn Any + Sync); 2] =
    [&(PairFinder::<2>::search as Search<2>), &(PairFinder::<3>::search as Search<3>)];

fn validate<const N: usize>(context: &Context, boxes: &[Aabb<N>], in_second_set: bool) -> Result<(), Error> {
    if boxes.len() > MAX_BOXES {
        return Err(Error::TooManyBoxes);
    }
    let is_valid = AtomicBool::new(true);
    context.workers.each(boxes.chunks(BOXES_PER_THREAD / 2), |boxes| {
        if !vectorized!(context.simd, simd => all_valid(simd, boxes)) {
            is_valid.store(false, Relaxed);
        }
    });
    if is_valid.into_inner() { Ok(()) } else { check_each_box(boxes, in_second_set) }
}

/// Returns the error for the first invalid box, if there is one.
fn check_each_box<const N: usize>(boxes: &[Aabb<N>], in_second_set: bool) -> Result<(), Error> {
    boxes.iter().enumerate().try_for_each(|(index, aabb)| {
        aabb.validate().map_err(|fault| Error::InvalidBox { index, in_second_set, fault })
    })
}

impl<const N: usize> Default for PairFinder<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize> fmt::Debug for PairFinder<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PairFinder")
            .field("method", &self.method)
            .field("tuning", &self.tuning)
            .field("has_custom_index", &self.custom.is_some())
            .field("simd", &self.simd)
            .field("threads", &self.threads)
            .field("pair_limit", &self.pair_limit)
            .finish_non_exhaustive()
    }
}
