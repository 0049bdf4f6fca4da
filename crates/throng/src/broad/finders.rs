//! The pair finders that a broad phase searches with. All of them have the same settings.

use std::sync::Arc;

use throng_exec::Workers;
use throng_pairs::{Cell, Error, Method, PairFinder, Simd, Threads, Tuning};

/// Installs the user's own spatial index in a finder.
pub(crate) type Installer<const N: usize> = Arc<dyn Fn(&mut PairFinder<N>) + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Choice<const N: usize> {
    BuiltIn(Method),
    Custom(Installer<N>),
}

impl<const N: usize> Choice<N> {
    fn apply(&self, finder: &mut PairFinder<N>) {
        match self {
            Self::BuiltIn(method) => finder.set_method(*method),
            Self::Custom(install) => Workers::without_helpers(|| install(finder)),
        }
    }
}

/// An index may keep what it learns about its boxes, so each search of a step gets a finder of its own, and
/// the same one again in the next step. `Auto` and `Brute` keep nothing that matters here, so all their
/// searches share one finder's memory.
pub(crate) struct Finders<const N: usize> {
    choice: Choice<N>,
    tuning: Tuning,
    simd: Simd,
    threads: Threads,
    /// There is always at least one.
    pool: Vec<PairFinder<N>>,
    /// How many finders have been used since the last `rewind`.
    used: usize,
}

impl<const N: usize> Finders<N> {
    pub fn new() -> Self {
        let choice = Choice::BuiltIn(Method::Auto);
        let pool = vec![PairFinder::new()];
        Self { choice, tuning: Tuning::new(), simd: Simd::Auto, threads: Threads::single(), pool, used: 0 }
    }

    pub fn method(&self) -> Option<Method> {
        if let Choice::BuiltIn(method) = self.choice { Some(method) } else { None }
    }

    pub fn tuning(&self) -> Tuning {
        self.tuning
    }

    pub fn choose(&mut self, choice: Choice<N>) {
        if !matches!((&self.choice, &choice), (Choice::BuiltIn(old), Choice::BuiltIn(new)) if old == new) {
            self.keep_one();
            choice.apply(&mut self.pool[0]);
            self.choice = choice;
        }
    }

    pub fn set_tuning(&mut self, tuning: Tuning) -> Result<(), Error> {
        self.pool.iter_mut().try_for_each(|finder| finder.set_tuning(tuning))?;
        self.tuning = tuning;
        Ok(())
    }

    /// Takes the index and the tuning of `other`.
    pub fn imitate(&mut self, other: &Self) {
        self.choose(other.choice.clone());
        self.set_tuning(other.tuning).expect("the other finders took it");
    }

    pub fn set_simd(&mut self, simd: Simd) {
        self.pool.iter_mut().for_each(|finder| finder.set_simd(simd));
        self.simd = simd;
    }

    pub fn set_threads(&mut self, threads: Threads) {
        self.pool.iter_mut().for_each(|finder| finder.set_threads(threads.clone()));
        self.threads = threads;
    }

    pub fn keep_one(&mut self) {
        self.pool.truncate(1);
        self.pool[0].shrink_to_fit();
        self.rewind();
    }

    pub fn rewind(&mut self) {
        self.used = 0;
    }

    /// The finder for the next search.
    pub fn next(&mut self, pair_limit: usize) -> &mut PairFinder<N> {
        self.used = if matches!(self.choice, Choice::BuiltIn(Method::Auto | Method::Brute)) {
            1
        } else {
            self.used + 1
        };
        if self.pool.len() < self.used {
            let mut finder = PairFinder::new();
            self.choice.apply(&mut finder);
            finder.set_tuning(self.tuning).expect("the first finder took it");
            finder.set_simd(self.simd);
            finder.set_threads(self.threads.clone());
            self.pool.push(finder);
        }
        let finder = &mut self.pool[self.used - 1];
        finder.set_pair_limit(pair_limit);
        finder
    }

    pub fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        self.pool[..self.used].iter().for_each(|finder| finder.for_each_cell(&mut *visit));
    }
}
