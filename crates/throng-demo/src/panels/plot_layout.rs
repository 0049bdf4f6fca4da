//! Choosing the plot's scale, and the places of its labels.

use eframe::egui::{Rect, Vec2, pos2};
use throng::Method;
use throng_exec::{greater, lesser};

use crate::history::{History, Sample};

/// A step that takes more times as long as a typical one runs off the top, as it would flatten the rest.
const TALLEST: f32 = 8.0;

/// A browser's clock ticks in this many milliseconds, so quicker steps often read as zero.
const TICK_MS: f32 = 0.1;

/// Labels may take so many rows at the top of the plot.
const ROWS: usize = 3;

/// Steps in a row that one index took.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub method: Method,
    pub first_step: usize,
    pub mean_ms: f64,
}

/// The oldest first.
pub fn stretches(history: &History) -> Vec<Stretch> {
    let samples: Vec<&Sample> = history.samples.iter().collect();
    let mut next_step = history.steps - samples.len();
    let stretch = |samples: &[&Sample]| {
        let first_step = next_step;
        next_step += samples.len();
        let mean_ms = samples.iter().map(|sample| sample.total_ms()).sum::<f64>() / samples.len() as f64;
        Stretch { method: samples[0].method, first_step, mean_ms }
    };
    samples.chunk_by(|a, b| a.method == b.method).map(stretch).collect()
}

/// The time at the top of the plot, in milliseconds. Most of the steps stay readable, and so do those of
/// the present index if it is the quicker.
pub fn top(history: &History) -> f64 {
    let Some(last) = history.samples.back() else { return 1.25 };
    let all = slowest_first(history.samples.iter());
    let present =
        slowest_first(history.samples.iter().rev().take_while(|sample| sample.method == last.method));
    let typical = lesser(all[all.len() / 2], present[present.len() / 2]);
    let shown = &all[all.partition_point(|&ms| ms > TALLEST * greater(typical, TICK_MS))..];
    // A few slow steps, such as a scene's first, may run off the top as well.
    1.25 * f64::from(greater(shown[shown.len() / 60], 0.01))
}

fn slowest_first<'a>(samples: impl Iterator<Item = &'a Sample>) -> Vec<f32> {
    let mut times: Vec<f32> = samples.map(|sample| sample.total_ms() as f32).collect();
    times.sort_by(|a, b| b.total_cmp(a));
    times
}

/// The rows at the top of a frame, which hold labels that do not overlap.
pub struct Shelf {
    frame: Rect,
    taken: Vec<Rect>,
}

impl Shelf {
    pub fn new(frame: Rect) -> Self {
        Self { frame, taken: Vec::new() }
    }

    /// Takes a place in the highest row that is free, starting as near to `left` as the frame allows.
    pub fn place(&mut self, left: f32, size: Vec2) -> Option<Rect> {
        let left = greater(lesser(left, self.frame.right() - size.x), self.frame.left());
        let place = (0..ROWS)
            .map(|row| Rect::from_min_size(pos2(left, self.frame.top() + row as f32 * (size.y + 1.0)), size))
            .find(|place| self.taken.iter().all(|taken| !taken.intersects(*place)))?;
        self.taken.push(place);
        Some(place)
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::vec2;
    use throng::Method::{Auto, Brute, Quadtree};

    use super::*;

    #[test]
    fn a_slow_index_does_not_flatten_the_others() {
        let top = |runs| top(&History::of(runs));
        assert_eq!(top(&[(Auto, 200, 4.0), (Brute, 20, 3000.0)]), 5.0);
        assert_eq!(top(&[(Brute, 290, 3000.0), (Auto, 1, 4.0)]), 5.0);
        assert_eq!(top(&[(Brute, 20, 3000.0), (Quadtree, 100, 16.0), (Auto, 100, 4.0)]), 20.0);
        assert_eq!(top(&[(Brute, 20, 3000.0)]), 3750.0);
        assert_eq!(top(&[(Auto, 200, 0.0), (Auto, 50, 0.125)]), 1.25 * 0.125);
    }

    #[test]
    fn stretches_begin_where_the_index_changed() {
        let history = History::of(&[(Auto, 400, 125.0), (Brute, 2, 3000.0)]);
        let auto = Stretch { method: Auto, first_step: 102, mean_ms: 125.0 };
        assert_eq!(stretches(&history), [auto, Stretch { method: Brute, first_step: 400, mean_ms: 3000.0 }]);
    }

    #[test]
    fn labels_neither_overprint_nor_leave_the_frame() {
        let frame = Rect::from_min_size(pos2(50.0, 10.0), vec2(250.0, 100.0));
        let mut shelf = Shelf::new(frame);
        let lefts = [299.0, 298.0, 297.0, 296.0, 40.0];
        let places: Vec<Rect> =
            lefts.into_iter().filter_map(|left| shelf.place(left, vec2(80.0, 15.0))).collect();
        assert_eq!(places.len(), 4);
        for (index, place) in places.iter().enumerate() {
            assert!(frame.contains_rect(*place));
            assert!(places[..index].iter().all(|other| !other.intersects(*place)));
        }
    }
}
