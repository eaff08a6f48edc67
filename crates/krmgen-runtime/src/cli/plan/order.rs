//! Puts what an object depends on before it.

/// The indices in order, each with the length of its longest chain of dependencies. Otherwise the order stays as it
/// is, and a cycle is cut where it closes.
pub fn by_dependency(dependencies: &[Vec<usize>]) -> Vec<(usize, usize)> {
    let (mut order, mut depths, mut seen) =
        (Vec::new(), vec![None; dependencies.len()], vec![false; dependencies.len()]);
    for first in 0..dependencies.len() {
        let mut open = Vec::from_iter((!std::mem::replace(&mut seen[first], true)).then_some(first));
        while let Some(&index) = open.last() {
            if let Some(&next) = dependencies[index].iter().find(|next| !seen[**next]) {
                seen[next] = true;
                open.push(next);
                continue;
            }
            let below = dependencies[index].iter().filter_map(|other| depths[*other]);
            let depth = below.max().map_or(0, |depth: usize| depth + 1);
            depths[index] = Some(depth);
            order.push((index, depth));
            open.pop();
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dependency_comes_first_and_a_cycle_ends() {
        assert_eq!(by_dependency(&[vec![2], vec![], vec![3], vec![]]), [(3, 0), (2, 1), (0, 2), (1, 0)]);
        assert_eq!(by_dependency(&[vec![1], vec![0], vec![2]]), [(1, 0), (0, 1), (2, 0)]);
    }
}
