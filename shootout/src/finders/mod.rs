//! The rival pair finders. Each is timed from the same boxes to the same list of exact pairs.

mod box2d;
#[cfg(feature = "chipmunk")]
mod chipmunk;
mod parry;
mod rebuilt;

use throng_lab::Contender;

use crate::job::{AnyWorkload, Job, finding};

pub type Rivals = Vec<(&'static str, Box<dyn Contender>)>;

pub fn rivals(job: &Job) -> Rivals {
    match job.workload() {
        AnyWorkload::D2(workload) => vec![
            ("parry", finding(workload.clone(), parry::d2::Full::default())),
            ("parry, pairs kept", finding(workload.clone(), parry::d2::Incremental::default())),
            ("broccoli", finding(workload.clone(), rebuilt::Broccoli::default())),
            ("rstar", finding(workload.clone(), rebuilt::RStar::default())),
            ("Box2D's tree", finding(workload.clone(), box2d::Tree::new())),
            #[cfg(feature = "chipmunk")]
            ("Chipmunk's tree", finding(workload.clone(), chipmunk::Index::tree(workload.boxes()))),
            #[cfg(feature = "chipmunk")]
            ("Chipmunk's hash", finding(workload.clone(), chipmunk::Index::hash(workload.boxes()))),
        ],
        AnyWorkload::D3(workload) => vec![
            ("parry", finding(workload.clone(), parry::d3::Full::default())),
            ("parry, pairs kept", finding(workload.clone(), parry::d3::Incremental::default())),
            ("rstar", finding(workload.clone(), rebuilt::RStar::default())),
        ],
    }
}

/// The pairs of padded boxes that an engine keeps between steps. Both engines keep them in a hash
/// table; a list that drops those of moved boxes is quicker.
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

    fn exact<const N: usize>(&mut self, boxes: &[throng_pairs::Aabb<N>]) -> &[[u32; 2]] {
        self.exact.clear();
        self.exact
            .extend(self.padded.iter().filter(|&&[a, b]| boxes[a as usize].overlaps(&boxes[b as usize])));
        &self.exact
    }
}
