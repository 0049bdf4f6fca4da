//! Timing contenders in turns. A machine's speed drifts, so only times from one race compare.

use std::time::Duration;

use crate::Summary;

/// One frame of one contender.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// How long the timed part took.
    pub time: Duration,
    /// What it found, to compare with the other contenders' same frame.
    pub result: [u64; 2],
}

/// Something to time. All contenders in a race go through the same frames.
pub trait Contender {
    /// Runs the next `frames` frames.
    fn run(&mut self, frames: usize) -> Vec<Frame>;

    /// The most bytes that it has held, if they are counted.
    fn peak_bytes(&self) -> Option<usize> {
        None
    }
}

impl<F: FnMut() -> Frame> Contender for F {
    fn run(&mut self, frames: usize) -> Vec<Frame> {
        (0..frames).map(|_| self()).collect()
    }
}

/// How long a race is.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// Frames before the first round, which do not count.
    pub warm_up: usize,
    /// The number of turns that each contender gets.
    pub rounds: usize,
    /// Frames that count in a turn. One more comes first, to refill the caches.
    pub frames: usize,
}

impl Schedule {
    /// Sums up the frames that count, out of all that [`race`] returned for a contender.
    pub fn summarise(&self, frames: &[Frame]) -> Summary {
        Summary::of(self.turns(frames).flatten().map(|frame| frame.time))
    }

    /// The same frames, round by round.
    pub fn turns<'a>(&self, frames: &'a [Frame]) -> impl Iterator<Item = &'a [Frame]> + use<'a> {
        frames[self.warm_up..].chunks(self.frames + 1).map(|turn| &turn[1..])
    }
}

/// Returns every frame of each contender. After each round, `goes_on` sees a contender's index and
/// everyone's frames so far, and may retire it.
pub fn race(
    contenders: &mut [&mut dyn Contender],
    schedule: Schedule,
    mut goes_on: impl FnMut(usize, &[Vec<Frame>]) -> bool,
) -> Vec<Vec<Frame>> {
    let mut frames: Vec<Vec<Frame>> =
        contenders.iter_mut().map(|contender| contender.run(schedule.warm_up)).collect();
    let mut running: Vec<usize> = (0..contenders.len()).collect();
    for _ in 0..schedule.rounds {
        for &index in &running {
            frames[index].extend(contenders[index].run(schedule.frames + 1));
        }
        running.retain(|&index| goes_on(index, &frames));
    }
    frames
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    #[test]
    fn contenders_take_turns_and_only_warm_frames_count() {
        let log: RefCell<String> = RefCell::default();
        let contender = |name: char| {
            let (log, mut number): (&RefCell<String>, u64) = (&log, 0);
            move || {
                log.borrow_mut().push(name);
                number += 1;
                Frame { time: Duration::from_millis(number), result: [0; 2] }
            }
        };
        let schedule = Schedule { warm_up: 1, rounds: 3, frames: 1 };
        let frames = race(&mut [&mut contender('a'), &mut contender('b')], schedule, |index, frames| {
            index == 0 || frames[1].len() < 5
        });
        assert_eq!(*log.borrow(), "ab aabb aabb aa".replace(' ', ""));
        assert_eq!([0, 1].map(|index| schedule.summarise(&frames[index]).mean), [5.0, 4.0]);
    }
}
