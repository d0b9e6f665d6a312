//! Dependency order for a graph that may have cycles.

use std::collections::BTreeMap;

/// The nodes that `root` leads to, in strongly connected components, each after all that it needs.
///
/// This is the path-based algorithm. It keeps a stack of its own, so a chain may be any length.
///
/// implements: K12
pub(super) fn components<N: Clone + Ord>(
    root: N,
    mut needs: impl FnMut(&N) -> Vec<N>,
) -> Vec<Vec<N>> {
    let mut components = Vec::new();
    // The nodes that are in no component yet, and the positions among them where one may start.
    let mut open: Vec<N> = Vec::new();
    let mut starts = Vec::new();
    let mut states = BTreeMap::new();
    let mut tasks = vec![Task::Enter(root)];
    while let Some(task) = tasks.pop() {
        match task {
            Task::Enter(node) => match states.get(&node) {
                None => {
                    let position = open.len();
                    tasks.push(Task::Leave(position));
                    tasks.extend(needs(&node).into_iter().map(Task::Enter));
                    states.insert(node.clone(), State::Open(position));
                    starts.push(position);
                    open.push(node);
                }
                // A way back: everything opened since that node is in a cycle with it.
                Some(&State::Open(position)) => {
                    starts.truncate(starts.partition_point(|&start| start <= position));
                }
                Some(State::Done) => {}
            },
            Task::Leave(position) => {
                if starts.pop_if(|start| *start == position).is_some() {
                    let component = open.split_off(position);
                    states.extend(component.iter().map(|node| (node.clone(), State::Done)));
                    components.push(component);
                }
            }
        }
    }
    components
}

enum Task<N> {
    Enter(N),
    /// All that the node at this position needs has been entered.
    Leave(usize),
}

enum State {
    Open(usize),
    Done,
}

#[cfg(test)]
mod tests {
    use super::components;

    /// Node `n` needs the nodes `graph[n]`.
    fn sorted_components(graph: &[&[usize]]) -> Vec<Vec<usize>> {
        let mut found = components(0, |&node| graph[node].to_vec());
        found.iter_mut().for_each(|component| component.sort());
        found
    }

    /// A node that is reached along two paths comes once, and is not mistaken for a cycle.
    ///
    /// covers: K12
    #[test]
    fn a_diamond_is_no_cycle() {
        let found = sorted_components(&[&[2, 1], &[3], &[3], &[]]);
        assert_eq!(found, [[3], [1], [2], [0]]);
    }

    /// Loops that share a node are one component; a loop that another only reads is its own.
    ///
    /// covers: K11
    #[test]
    fn cycles_merge_only_where_they_overlap() {
        let found = sorted_components(&[&[1], &[2], &[1, 3], &[2, 4], &[5], &[4]]);
        assert_eq!(found, [vec![4, 5], vec![1, 2, 3], vec![0]]);
    }

    /// Meeting a member of a finished cycle again is no way back, however deep the path is by then.
    #[test]
    fn a_finished_cycle_draws_in_no_later_reader() {
        let found = sorted_components(&[&[3, 1], &[2], &[1], &[4], &[5], &[2]]);
        assert_eq!(found, [vec![1, 2], vec![5], vec![4], vec![3], vec![0]]);
    }
}
