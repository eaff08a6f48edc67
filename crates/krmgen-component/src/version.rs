//! Versions as applications spell them, and the ranges that gate mutations.

use semver::{Comparator, Prerelease, Version, VersionReq};

/// Also takes a leading `v`, and one or two numbers for three.
pub fn parse(text: &str) -> Result<Version, semver::Error> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let zeros = ".0".repeat(2_usize.saturating_sub(numbers.matches('.').count()));
    Version::parse(&format!("{numbers}{zeros}{suffix}"))
}

/// A pre-release counts as its release, except against a bound that is a pre-release of that same release. By Cargo's
/// rule `2.1.0-rc.1` would be neither `<2` nor `>=2`, and would get the mutations of neither.
pub fn is_within(version: &Version, range: &VersionReq) -> bool {
    let release = Version { pre: Prerelease::EMPTY, ..version.clone() };
    let is_finer = |bound: &Comparator| {
        !bound.pre.is_empty()
            && (bound.major, bound.minor, bound.patch) == (version.major, Some(version.minor), Some(version.patch))
    };
    range.comparators.iter().all(|bound| bound.matches(if is_finer(bound) { version } else { &release }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_versions_and_pre_releases_fall_where_people_expect() {
        let within = |version, range| is_within(&parse(version).unwrap(), &VersionReq::parse(range).unwrap());
        assert!(within("v2", ">=2.0.0") && within("1.9", ">=1.2, <2") && !within("2.0", ">=1.2, <2"));
        assert!(within("2.1-rc.1", ">=2") && !within("2.0.0-rc.1", "<2"));
        assert!(within("2.0.0-rc.2", ">=2.0.0-rc.2") && !within("2.0.0-rc.1", ">=2.0.0-rc.2"));
        assert!(parse("latest").is_err() && parse("").is_err());
    }
}
