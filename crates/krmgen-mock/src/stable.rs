//! Values that look random, and are the same in every run whatever the order of calls.

use sha2::{Digest, Sha256};

pub(crate) fn hash(parts: &[&str]) -> u128 {
    let digest = Sha256::digest(parts.join("\0"));
    digest.iter().take(16).fold(0, |hash, byte| hash << 8 | u128::from(*byte))
}

/// Twelve digits.
pub(crate) fn number(parts: &[&str]) -> String {
    (100_000_000_000 + hash(parts) % 900_000_000_000).to_string()
}

pub(crate) fn uuid(parts: &[&str]) -> String {
    let hex = format!("{:032x}", hash(parts));
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
}

/// The number that [`Switches::project_numbers`](crate::Switches::project_numbers) gives a project.
pub fn project_number(id: &str) -> String {
    if id.bytes().all(|byte| byte.is_ascii_digit()) { id.to_owned() } else { number(&["project", id]) }
}
