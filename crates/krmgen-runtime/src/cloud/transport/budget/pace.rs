//! How many calls a second one account gets: at most the ceiling, and less once its service has refused some.
//!
//! A refusal sets the rate a little under what the service has just accepted. It then follows a cube of the time, as in
//! TCP's CUBIC: it lingers near that quota, and rises fast once the quota seems to have gone.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::limit::{Limit, Urgency};
use crate::backoff::doubled;

const SECOND: Duration = Duration::from_secs(1);
/// How many calls may go at once, as the time that it takes to earn them: under the ceiling, and under a quota.
const BURST: (Duration, Duration) = (SECOND, Duration::from_millis(100));
/// How far under the quota the rate starts, as a share of that.
const MARGIN: f64 = 0.1;
/// So long after it has passed the quota, the rate has doubled, or risen by `LEAST_RISE` calls a second.
const DOUBLED_AFTER: Duration = Duration::from_secs(14);
const LEAST_RISE: f64 = 10.0;
const FORGOTTEN_AFTER: Duration = Duration::from_mins(1);
/// The first and the longest pause after refusals in a row. A quota for each minute is found again by such probes.
const PROBES: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(4));
/// The longest that one retry hint holds up a whole account. The object that got it waits for all of it.
pub const LONGEST_HINT: Duration = Duration::from_mins(1);

pub struct Pace {
    ceiling: f64,
    /// When the calls so far will have been earned.
    earned_at: Instant,
    paused_until: Instant,
    /// First calls that were charged when their pass was let in, so that many cannot get in on one balance.
    prepaid: u32,
    /// When each recent call was sent, less those that were refused.
    sent: VecDeque<Instant>,
    quota: Option<Quota>,
}

/// What refusals have shown.
struct Quota {
    rate: f64,
    refused_at: Instant,
    /// Calls that were under way together count as one.
    refusals_in_a_row: u32,
}

impl Pace {
    pub fn new(ceiling: u32, now: Instant) -> Self {
        let (ceiling, sent) = (ceiling.max(1).into(), VecDeque::new());
        Self { ceiling, earned_at: now, paused_until: now, prepaid: 0, sent, quota: None }
    }

    /// Whether it knows nothing that a new one would not.
    pub fn is_idle(&self, now: Instant) -> bool {
        self.earned_at <= now && self.quota(now).is_none()
    }

    fn quota(&self, now: Instant) -> Option<&Quota> {
        self.quota.as_ref().filter(|quota| now < quota.refused_at + FORGOTTEN_AFTER)
    }

    fn per_call(&self, now: Instant) -> Duration {
        let Some(quota) = self.quota(now) else { return SECOND.div_f64(self.ceiling) };
        let (scale, time) = (quota.rate.max(LEAST_RISE), (now - quota.refused_at).div_duration_f64(DOUBLED_AFTER));
        let rise = scale * (time - (MARGIN * quota.rate / scale).cbrt()).powi(3);
        let per_call = SECOND.div_f64(self.ceiling.min(quota.rate + rise));
        match quota.refusals_in_a_row {
            0 => per_call,
            // Until a call is accepted again, the quota may be used up for long.
            1 => per_call.max((per_call * 4).min(PROBES.0 / 2)),
            refusals => per_call.max(doubled(PROBES.0, refusals, PROBES.1)),
        }
    }

    /// What sets the rate.
    pub fn limit(&self, now: Instant) -> Limit {
        if self.quota(now).is_some() { Limit::Quota } else { Limit::Rate }
    }

    /// Fails with the time of the next call, and what keeps that from being now.
    pub fn room(&self, urgency: Urgency, now: Instant) -> Result<(), (Instant, Limit)> {
        let limit = self.limit(now);
        let burst = if limit == Limit::Rate { BURST.0 } else { BURST.1 };
        let burst = if urgency == Urgency::Routine { burst / 2 } else { burst };
        let due = self.earned_at.checked_sub(burst).unwrap_or(now).max(self.paused_until);
        if due <= now { Ok(()) } else { Err((due, limit)) }
    }

    pub fn prepay(&mut self, now: Instant) {
        self.charge(now);
        self.prepaid += 1;
    }

    fn charge(&mut self, now: Instant) {
        if self.earned_at < now {
            (self.earned_at, self.prepaid) = (now, 0);
        }
        self.earned_at += self.per_call(now);
    }

    /// Counts a call that goes now, or says when one may.
    pub fn send(&mut self, now: Instant) -> Result<(), Instant> {
        if self.prepaid > 0 && now <= self.earned_at {
            self.prepaid -= 1;
        } else {
            self.room(Urgency::Change, now).map_err(|(due, _)| due)?;
            self.charge(now);
        }
        // A refusal may take a while to come back, and is then held against the second before its call.
        while self.sent.pop_front_if(|sent| now - *sent > SECOND * 5).is_some() {}
        self.sent.push_back(now);
        Ok(())
    }

    pub fn accepted(&mut self, sent: Instant, now: Instant) {
        let Some(quota) = self.quota.as_mut().filter(|quota| sent > quota.refused_at) else { return };
        if std::mem::take(&mut quota.refusals_in_a_row) > 1 {
            quota.refused_at = now;
            self.earned_at = self.earned_at.min(now);
        }
    }

    pub fn refused(&mut self, sent: Instant, hint: Option<Duration>, now: Instant) {
        let place = self.sent.partition_point(|other| *other <= sent).saturating_sub(1);
        if self.sent.get(place) == Some(&sent) {
            self.sent.remove(place);
        }
        let accepted = self.sent.iter().take(place).filter(|other| sent.saturating_duration_since(**other) < SECOND);
        let rate = f64::from(u32::try_from(accepted.count().max(1)).unwrap_or(u32::MAX));
        let quota = match self.quota(now) {
            Some(quota) if sent <= quota.refused_at => Quota { ..*quota },
            Some(quota) if quota.refusals_in_a_row > 0 => {
                Quota { refused_at: now, refusals_in_a_row: quota.refusals_in_a_row + 1, ..*quota }
            }
            _ => Quota { rate, refused_at: now, refusals_in_a_row: 1 },
        };
        let probe_at = quota.refused_at + doubled(PROBES.0, quota.refusals_in_a_row, PROBES.1);
        self.paused_until = self.paused_until.max(probe_at).max(now + hint.unwrap_or_default().min(LONGEST_HINT));
        (self.earned_at, self.prepaid, self.quota) = (self.paused_until, 0, Some(quota));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TICK: Duration = Duration::from_millis(1);

    /// Says whether the service accepts a call at this many milliseconds.
    type Service = Box<dyn FnMut(u32) -> bool>;

    fn fixed_window(calls: u32, millis: u32) -> Service {
        let (mut window, mut used) = (0, 0);
        Box::new(move |now| {
            used = if std::mem::replace(&mut window, now / millis) == now / millis { used + 1 } else { 1 };
            used <= calls
        })
    }

    fn token_bucket(rate: u32) -> Service {
        let mut earned_at = 0;
        Box::new(move |now| {
            let fits = earned_at < now + 1000;
            earned_at = if fits { earned_at.max(now) + 1000 / rate } else { earned_at };
            fits
        })
    }

    /// How many calls are accepted and refused in three minutes, from 32 callers who never rest.
    fn simulate(ceiling: u32, mut service: Service, latency: u32, hint: Option<Duration>) -> (u32, u32) {
        let start = Instant::now();
        let (mut pace, mut under_way, mut counts) = (Pace::new(ceiling, start), VecDeque::new(), (0, 0));
        for tick in 0..180_000 {
            let now = start + TICK * tick;
            while let Some((sent, fits)) = under_way.pop_front_if(|(sent, _)| *sent + TICK * latency <= now) {
                if fits {
                    counts.0 += 1;
                    pace.accepted(sent, now);
                } else {
                    counts.1 += 1;
                    pace.refused(sent, hint, now);
                }
            }
            if under_way.len() < 32 && pace.send(now).is_ok() {
                under_way.push_back((now, service(tick)));
            }
        }
        counts
    }

    #[test]
    fn a_quota_of_any_make_is_nearly_used_up_with_few_refusals() {
        for (latency, hint) in [(2, None), (100, None), (600, None), (100, Some(SECOND))] {
            for (name, rate, service) in [
                ("each second", 20, fixed_window(20, 1000)),
                ("each minute", 20, fixed_window(1200, 60_000)),
                ("a bucket", 20, token_bucket(20)),
                ("a large bucket", 50, token_bucket(50)),
            ] {
                let (accepted, refused) = simulate(2000, service, latency, hint);
                // A minute's quota is used in a burst, and all that is under way when it runs out is refused.
                let percent = if name == "each minute" { 8 } else { 5 };
                let is_good = accepted * 100 >= rate * 180 * 85 && refused * 100 <= (accepted + refused) * percent;
                assert!(is_good, "{name}, {latency} ms, {hint:?}: {accepted} accepted and {refused} refused");
            }
        }
    }

    #[test]
    fn the_ceiling_holds_but_for_one_burst() {
        let (accepted, refused) = simulate(100, Box::new(|_| true), 2, None);
        assert!((18_000..=18_101).contains(&accepted) && refused == 0, "{accepted}");
    }

    #[test]
    fn a_quota_that_is_lifted_is_forgotten() {
        let mut quota = fixed_window(5, 1000);
        let (accepted, _) = simulate(100, Box::new(move |now| now > 60_000 || quota(now)), 2, None);
        assert!(accepted > 9_000, "{accepted}");
    }

    #[test]
    fn a_change_goes_ahead_of_resyncs_that_wait() {
        let now = Instant::now();
        let (mut pace, mut admitted) = (Pace::new(100, now), 0);
        while pace.room(Urgency::Routine, now).is_ok() {
            pace.prepay(now);
            admitted += 1;
        }
        assert_eq!((admitted, pace.room(Urgency::Change, now)), (51, Ok(())));
    }

    #[test]
    fn a_hint_pauses_all_calls_for_up_to_a_minute() {
        for (hint, pause) in [(7, 7), (3600, 60)] {
            let now = Instant::now();
            let mut pace = Pace::new(100, now);
            pace.prepay(now);
            pace.refused(now, Some(SECOND * hint), now);
            assert_eq!(pace.send(now), Err(now + SECOND * pause));
            assert_eq!(pace.send(now + SECOND * pause), Ok(()));
        }
    }
}
