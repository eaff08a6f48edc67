//! Pairs the elements of two lists that may be in any order, in time that grows only with their length.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use prost_reflect::Value;

/// The comparisons that any pairing may take, and those for each element. Short lists never use them up.
const BUDGET: (usize, usize) = (20_000, 4);
/// How many pairs may be rearranged to make room for one more.
const LONGEST_CHAIN: usize = 64;

/// Hashes of the leaves of a value. Elements that mean the same are likely to share one.
pub type Hints = Vec<u64>;

pub fn hints(value: &Value) -> Hints {
    let mut hints = Vec::new();
    add_hints(value, 0, &mut hints);
    hints.sort_unstable();
    // Each leaf may be common, and only all of them together rare.
    hints.push(hash(0, &hints));
    hints
}

fn hash(place: u64, part: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    (place, part).hash(&mut hasher);
    hasher.finish()
}

fn add_hints(value: &Value, place: u64, hints: &mut Hints) {
    match value {
        Value::Message(message) => {
            message.fields().for_each(|(field, value)| add_hints(value, hash(place, field.number()), hints));
        }
        Value::List(items) => items.iter().for_each(|item| add_hints(item, place, hints)),
        Value::Map(entries) => entries.iter().for_each(|(key, item)| add_hints(item, hash(place, key), hints)),
        // However the service spells a name, it ends the same.
        Value::String(text) => hints.extend([hash(place, text), hash(place, text.rsplit('/').next())]),
        scalar => hints.push(hash(place, format!("{scalar:?}"))),
    }
}

/// For each wanted element, an actual one of its own that it `fits`. In a long list, one that shares no hint with its
/// partner may go without.
pub fn pair(wanted: &[Hints], actual: &[Hints], fits: impl Fn(usize, usize) -> bool) -> Vec<Option<usize>> {
    let mut by_hint: HashMap<u64, VecDeque<usize>> = HashMap::new();
    for (column, hints) in actual.iter().enumerate() {
        for hint in hints {
            by_hint.entry(*hint).or_default().push_back(column);
        }
    }
    let mut pairing = Pairing {
        fits,
        partners: vec![None; wanted.len()],
        owners: vec![None; actual.len()],
        free: (0..actual.len()).collect(),
        budget: BUDGET.0 + BUDGET.1 * (wanted.len() + actual.len()),
    };
    for (row, hints) in wanted.iter().enumerate() {
        let rarest = hints.iter().filter_map(|hint| Some((by_hint.get(hint)?.len(), hint))).min();
        if let Some(columns) = rarest.and_then(|(_, hint)| by_hint.get_mut(hint)) {
            pairing.take_first(row, columns);
        }
    }
    for row in 0..wanted.len() {
        if pairing.partners[row].is_none() && !pairing.free.is_empty() {
            pairing.make_room(row, &mut BTreeSet::new(), LONGEST_CHAIN);
        }
    }
    pairing.partners
}

struct Pairing<F> {
    fits: F,
    partners: Vec<Option<usize>>,
    owners: Vec<Option<usize>>,
    free: BTreeSet<usize>,
    budget: usize,
}

impl<F: Fn(usize, usize) -> bool> Pairing<F> {
    /// The first of `columns` that the row fits, for as long as the budget lasts.
    fn find(fits: &F, budget: &mut usize, row: usize, mut columns: impl Iterator<Item = usize>) -> Option<usize> {
        while *budget > 0 {
            *budget -= 1;
            let column = columns.next()?;
            if fits(row, column) {
                return Some(column);
            }
        }
        None
    }

    fn join(&mut self, row: usize, column: usize) {
        self.partners[row] = Some(column);
        self.owners[column] = Some(row);
        self.free.remove(&column);
    }

    fn take_first(&mut self, row: usize, columns: &mut VecDeque<usize>) {
        while columns.front().is_some_and(|column| self.owners[*column].is_some()) {
            columns.pop_front();
        }
        let is_free_and_fits = |row, column: usize| self.owners[column].is_none() && (self.fits)(row, column);
        let found = Pairing::find(&is_free_and_fits, &mut self.budget, row, columns.iter().copied());
        if let Some(column) = found {
            self.join(row, column);
        }
    }

    /// A wanted element with few opinions fits several actual ones, and may have taken the only one that fits another.
    fn make_room(&mut self, row: usize, tried: &mut BTreeSet<usize>, chain: usize) -> bool {
        let mut found = Self::find(&self.fits, &mut self.budget, row, self.free.iter().copied());
        let mut columns = 0..self.owners.len();
        while found.is_none() && chain > 0 {
            let Some(column) = Self::find(&self.fits, &mut self.budget, row, &mut columns) else { break };
            let owner = self.owners[column].filter(|_| tried.insert(column));
            found = owner.is_some_and(|owner| self.make_room(owner, tried, chain - 1)).then_some(column);
        }
        found.inspect(|column| self.join(row, *column)).is_some()
    }
}

/// The positions of the values that equal none before them.
pub fn distinct<T: PartialEq>(values: &[T], hints: &[Hints]) -> Vec<usize> {
    let mut firsts: HashMap<&Hints, usize> = HashMap::new();
    let is_new = |index: &usize| {
        let first = *firsts.entry(&hints[*index]).or_insert(*index);
        first == *index || values[first] != values[*index]
    };
    (0..values.len()).filter(is_new).collect()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    fn comparisons(wanted: impl Fn(usize) -> String, actual: impl Fn(usize) -> String, paired: usize) -> usize {
        let (wanted, actual): (Vec<_>, Vec<_>) = (0..20_000).map(|at| (wanted(at), actual(19_999 - at))).unzip();
        let of = |texts: &[String]| texts.iter().map(|text| hints(&Value::String(text.clone()))).collect::<Vec<_>>();
        let count = Cell::new(0);
        let fits = |row: usize, column: usize| {
            count.set(count.get() + 1);
            wanted[row].replace("acme", "123") == actual[column]
        };
        assert_eq!(pair(&of(&wanted), &of(&actual), fits).into_iter().flatten().count(), paired);
        count.get()
    }

    #[test]
    fn a_long_list_takes_a_comparison_for_each_element_however_it_is_ordered_repeated_or_spelt() {
        assert_eq!(comparisons(|at| format!("r{at}"), |at| format!("r{at}"), 20_000), 20_000);
        assert_eq!(comparisons(|_| "same".into(), |_| "same".into(), 20_000), 20_000);
        assert_eq!(comparisons(|at| format!("{at}/same"), |at| format!("{at}/same"), 20_000), 20_000);
        assert_eq!(comparisons(|at| format!("acme/{at}"), |at| format!("123/{at}"), 20_000), 20_000);
    }

    #[test]
    fn elements_that_differ_only_in_how_they_combine_common_values_are_all_paired() {
        let element =
            |at: usize| Value::List([at % 20, 20 + at / 20 % 20, 40 + at / 400].map(|it| Value::U64(it as u64)).into());
        let wanted: Vec<_> = (0..8000).map(|at| hints(&element(at))).collect();
        let actual: Vec<_> = wanted.iter().rev().cloned().collect();
        assert!(pair(&wanted, &actual, |row, column| row + column == 7999).iter().all(Option::is_some));
    }

    #[test]
    fn long_lists_with_nothing_in_common_are_given_up_on() {
        assert!(comparisons(|at| format!("a{at}"), |at| format!("b{at}"), 0) <= 180_000);
    }

    #[test]
    fn an_element_that_fits_several_makes_room_for_one_that_fits_only_the_first() {
        let same = [vec![1], vec![1]];
        assert_eq!(pair(&same, &same, |row, column| row == 0 || column == 0), [Some(1), Some(0)]);
    }
}
