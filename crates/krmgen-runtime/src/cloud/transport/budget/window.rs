//! How many calls one account may have under way: more while they succeed, and fewer once the service seems overloaded.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use super::limit::Urgency;

/// The sizes that it takes, unless it is fixed. It starts at the least.
const SIZES: RangeInclusive<u32> = 16..=320;
/// What each answer adds until the first cut, so that the size is four times as large after each round of calls.
const FIRST_STEP: u32 = 3;
/// Over how many calls the recent and the usual latency are averaged.
const SPANS: (u32, u32) = (8, 512);
/// A rise of less than this may be our own process being busy.
const NOISE: Duration = Duration::from_millis(100);

pub struct Window {
    sizes: RangeInclusive<u32>,
    size: u32,
    step: u32,
    under_way: u32,
    shrunk_at: Instant,
    samples: u32,
    recent: Duration,
    usual: Duration,
}

impl Window {
    pub fn new(fixed: Option<u32>, now: Instant) -> Self {
        let (sizes, zero) = (fixed.map_or(SIZES, |size| size..=size), Duration::ZERO);
        Self {
            size: *sizes.start(),
            sizes,
            step: FIRST_STEP,
            under_way: 0,
            shrunk_at: now,
            samples: 0,
            recent: zero,
            usual: zero,
        }
    }

    pub fn has_room(&self, urgency: Urgency) -> bool {
        self.under_way < if urgency == Urgency::Routine { self.size.div_ceil(2) } else { self.size }
    }

    pub fn began(&mut self) {
        self.under_way += 1;
    }

    pub fn ended(&mut self) {
        self.under_way -= 1;
    }

    /// Takes in a call that is about to end. One that was turned away says nothing of the latency.
    pub fn answered(&mut self, sent: Instant, is_turned_away: bool, now: Instant) {
        if !is_turned_away {
            self.samples = self.samples.saturating_add(1);
            let mean = |mean: Duration, span: u32| {
                let span = span.min(self.samples);
                (mean * (span - 1) + (now - sent)) / span
            };
            (self.recent, self.usual) = (mean(self.recent, SPANS.0), mean(self.usual, SPANS.1));
        }
        if is_turned_away || self.recent > self.usual * 2 + NOISE {
            // The calls that were under way at the last cut cannot show its effect.
            if sent >= self.shrunk_at {
                (self.size, self.step, self.shrunk_at) = ((self.size * 3 / 4).max(*self.sizes.start()), 1, now);
            }
        } else if !self.has_room(Urgency::Routine) {
            self.size = self.size.saturating_add(self.step).min(*self.sizes.end());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Keeps the window full for so many calls, each of which takes `millis`.
    fn run(window: &mut Window, now: &mut Instant, calls: u32, millis: u64, is_turned_away: bool) -> u32 {
        for _ in 0..calls {
            while window.has_room(Urgency::Change) {
                window.began();
            }
            let sent = std::mem::replace(now, *now + Duration::from_millis(millis));
            window.answered(sent, is_turned_away, *now);
            window.ended();
        }
        window.size
    }

    #[test]
    fn it_grows_while_calls_succeed_however_slow_and_shrinks_when_they_slow_down_or_fail() {
        let now = &mut Instant::now();
        let window = &mut Window::new(None, *now);
        assert_eq!(run(window, now, 16, 500, false), 64);
        assert_eq!(run(window, now, 1000, 500, false), 320);
        assert_eq!(run(window, now, 20, 3000, false), 16);
        assert_eq!(run(window, now, 1000, 500, false), 320);
        assert_eq!(run(window, now, 2, 5, true), 180);
    }

    #[test]
    fn a_fixed_one_stays_and_one_that_is_not_used_does_not_grow() {
        let now = &mut Instant::now();
        assert_eq!(run(&mut Window::new(Some(3), *now), now, 100, 5, false), 3);
        let mut quiet = Window::new(None, *now);
        quiet.began();
        quiet.answered(*now, false, *now);
        assert_eq!(quiet.size, 16);
    }
}
