//! Stand-in numbers for enum values that are newer than the protos.
//!
//! JSON gives such a value only by its name, and a message holds only numbers. A stand-in carries it through the
//! planner and the hooks, and turns back into the name when it is sent or shown.

use std::sync::{PoisonError, RwLock};

/// Far from any number that a proto declares.
const FIRST: i32 = i32::MIN;
/// Bounds the memory that a service can make us keep.
const MOST: usize = 4096;
const LONGEST: usize = 256;

static NAMES: RwLock<Vec<String>> = RwLock::new(Vec::new());

/// The stand-in for `name`, the same for as long as the process runs. None if it is too long, or one too many.
pub fn number_for(name: &str) -> Option<i32> {
    let mut names = NAMES.write().unwrap_or_else(PoisonError::into_inner);
    let index = names.iter().position(|known| known == name).unwrap_or(names.len());
    if index == names.len() {
        if index == MOST || name.len() > LONGEST {
            return None;
        }
        names.push(name.to_owned());
    }
    FIRST.checked_add_unsigned(index.try_into().ok()?)
}

/// The name that `number` stands in for, if any.
pub fn name_of(number: i32) -> Option<String> {
    let index = usize::try_from(number.abs_diff(FIRST)).ok()?;
    NAMES.read().unwrap_or_else(PoisonError::into_inner).get(index).cloned()
}
