//! Holds deletions for approval once there have been too many, as after a mistake that prunes a whole folder.

use std::collections::VecDeque;
use std::str::FromStr;
use std::sync::Mutex;
use std::time::Duration;

use crate::lock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeletionLimit {
    count: usize,
    period: Duration,
}

impl FromStr for DeletionLimit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(count, period): (&str, &str)| {
            let period = crate::duration::parse(period)?;
            Some(Self { count: count.parse().ok()?, period }).filter(|it| !it.period.is_zero())
        };
        text.split_once('/').and_then(parse).ok_or("expected a count and a period, as in 10/1h")
    }
}

pub struct Brake {
    limit: DeletionLimit,
    /// When each deletion within the period began, on the steady clock, and the UID of its object.
    recent: Mutex<VecDeque<(Duration, String)>>,
}

impl Brake {
    pub fn new(limit: DeletionLimit) -> Self {
        Self { limit, recent: Mutex::default() }
    }

    /// Whether the object's resource may go unapproved. A retry does not count again.
    pub fn admits(&self, uid: &str, now: Duration) -> bool {
        let mut recent = lock(&self.recent);
        recent.retain(|(began, _)| now.saturating_sub(*began) < self.limit.period);
        let is_known = recent.iter().any(|(_, known)| known == uid);
        let has_room = recent.len() < self.limit.count;
        recent.extend((has_room && !is_known).then(|| (now, uid.to_owned())));
        is_known || has_room
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn so_many_objects_pass_in_any_period_and_a_retry_is_free() {
        let brake = Brake::new("2/1m".parse().unwrap());
        let admits = |(uid, second)| brake.admits(uid, Duration::from_secs(second));
        let attempts = [("a", 0), ("a", 1), ("b", 30), ("c", 59), ("b", 59), ("c", 60), ("d", 89)];
        assert_eq!(attempts.map(admits), [true, true, true, false, true, true, false]);
        assert!(["10", "10/0s", "-1/1h", "1/day"].iter().all(|text| text.parse::<DeletionLimit>().is_err()));
    }
}
