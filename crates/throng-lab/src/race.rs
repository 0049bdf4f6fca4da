//! A race is an interleaved benchmark: in each round, every contender runs a few frames, which are its turn.
//! A machine's speed drifts, so only times from the same race are comparable.

use std::time::Duration;

use crate::Summary;

/// One frame of one contender.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// How long the timed part took.
    pub time: Duration,
    /// A digest of the frame's output, to compare with the same frame of the other contenders.
    pub result: [u64; 2],
}

/// Something to time. All contenders in a race go through the same frames.
pub trait Contender {
    /// Runs the next `frames` frames.
    fn run(&mut self, frames: usize) -> Vec<Frame>;

    /// The peak of the contender's memory in bytes, if it is counted.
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
    /// The number of frames before the first round. They are not measured.
    pub warm_up: usize,
    /// The number of turns that each contender gets.
    pub rounds: usize,
    /// The number of measured frames in a turn. One unmeasured frame runs before them, to refill the caches.
    pub frames: usize,
}

impl Schedule {
    /// Summarises the measured frames among all the `frames` that [`race`] returned for a contender.
    pub fn summarise(&self, frames: &[Frame]) -> Summary {
        Summary::of(self.turns(frames).flatten().map(|frame| frame.time))
    }

    /// Returns the measured frames among a contender's `frames`, turn by turn.
    pub fn turns<'a>(&self, frames: &'a [Frame]) -> impl Iterator<Item = &'a [Frame]> + use<'a> {
        frames[self.warm_up..].chunks(self.frames + 1).map(|turn| &turn[1..])
    }
}

/// Runs a race, and returns every frame of each contender, including the unmeasured ones.
///
/// After each round, `keep_running` is called for each running contender, with its index and the frames of
/// all contenders so far. If it returns false, that contender is dropped.
pub fn race(
    contenders: &mut [&mut dyn Contender],
    schedule: Schedule,
    mut keep_running: impl FnMut(usize, &[Vec<Frame>]) -> bool,
) -> Vec<Vec<Frame>> {
    let mut frames: Vec<Vec<Frame>> =
        contenders.iter_mut().map(|contender| contender.run(schedule.warm_up)).collect();
    let mut running: Vec<usize> = (0..contenders.len()).collect();
    for _ in 0..schedule.rounds {
        for &index in &running {
            frames[index].extend(contenders[index].run(schedule.frames + 1));
        }
        running.retain(|&index| keep_running(index, &frames));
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
            let log = &log;
            let mut number: u64 = 0;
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
