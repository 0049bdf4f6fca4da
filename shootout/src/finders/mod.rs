//! The rival pair finders. Each is timed from the same boxes to the same list of exact pairs.

mod box2d;
#[cfg(feature = "chipmunk")]
mod chipmunk;
mod parry;
mod rebuilt;

use throng_lab::{Contender, pair_contender};
use throng_scenes::AnyWorkload::{self, D2, D3};

pub type Rivals = Vec<(&'static str, Box<dyn Contender>)>;

const NAMES: &[&str] = &[
    "parry",
    "parry, pairs kept",
    "broccoli",
    "rstar",
    "Box2D's tree",
    #[cfg(feature = "chipmunk")]
    "Chipmunk's tree",
    #[cfg(feature = "chipmunk")]
    "Chipmunk's hash",
];

/// Returns the rivals that support the workload's dimension, and whose names start with `prefix`.
pub fn rivals(workload: &AnyWorkload, prefix: &str) -> Rivals {
    let wanted = NAMES.iter().filter(|name| name.starts_with(prefix));
    wanted.filter_map(|&name| Some((name, rival(name, workload.clone())?))).collect()
}

/// Makes the named rival, unless it lacks the workload's dimension. The rivals allocate as they run, and must
/// not pay for counting that, so their memory is not measured.
fn rival(name: &str, workload: AnyWorkload) -> Option<Box<dyn Contender>> {
    Some(match (name, workload) {
        ("parry", D2(workload)) => pair_contender(workload, parry::d2::Full::default(), None),
        ("parry", D3(workload)) => pair_contender(workload, parry::d3::Full::default(), None),
        ("parry, pairs kept", D2(workload)) => {
            pair_contender(workload, parry::d2::Incremental::default(), None)
        }
        ("parry, pairs kept", D3(workload)) => {
            pair_contender(workload, parry::d3::Incremental::default(), None)
        }
        ("broccoli", D2(workload)) => pair_contender(workload, rebuilt::Broccoli::default(), None),
        ("rstar", D2(workload)) => pair_contender(workload, rebuilt::RStar::default(), None),
        ("rstar", D3(workload)) => pair_contender(workload, rebuilt::RStar::default(), None),
        ("Box2D's tree", D2(workload)) => pair_contender(workload, box2d::Tree::new(), None),
        #[cfg(feature = "chipmunk")]
        ("Chipmunk's tree", D2(workload)) => {
            pair_contender(workload.clone(), chipmunk::Index::tree(workload.boxes()), None)
        }
        #[cfg(feature = "chipmunk")]
        ("Chipmunk's hash", D2(workload)) => {
            pair_contender(workload.clone(), chipmunk::Index::hash(workload.boxes()), None)
        }
        _ => return None,
    })
}

/// The pairs of padded boxes that an engine keeps between steps. Box2D and Rapier keep them in a hash table.
/// A list, from which the pairs of moved boxes are dropped, is quicker.
#[derive(Default)]
struct KeptPairs {
    padded: Vec<[u32; 2]>,
    moved: Vec<bool>,
    exact: Vec<[u32; 2]>,
}

impl KeptPairs {
    fn forget_moved(&mut self) {
        self.padded.retain(|&[a, b]| !(self.moved[a as usize] | self.moved[b as usize]));
    }

    /// Returns the kept pairs whose true boxes overlap.
    fn exact<const N: usize>(&mut self, boxes: &[throng_pairs::Aabb<N>]) -> &[[u32; 2]] {
        self.exact.clear();
        self.exact
            .extend(self.padded.iter().filter(|&&[a, b]| boxes[a as usize].overlaps(&boxes[b as usize])));
        &self.exact
    }
}
