//! Stretches of a file that may nest or overlap, looked up by offset in logarithmic time.

use crate::model::Span;

/// Where stretches overlap, the one that starts first wins.
pub struct Layers<T>(Vec<(Span, T)>);

impl<T> FromIterator<(Span, T)> for Layers<T> {
    fn from_iter<I: IntoIterator<Item = (Span, T)>>(stretches: I) -> Self {
        let mut stretches = Vec::from_iter(stretches);
        stretches.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
        let mut covered = 0;
        stretches.retain_mut(|(span, _)| {
            span.start = span.start.max(covered);
            covered = covered.max(span.end);
            span.start < span.end
        });
        Layers(stretches)
    }
}

impl<T> Layers<T> {
    pub fn at(&self, offset: usize) -> Option<&T> {
        let index = self.0.partition_point(|(span, _)| span.end <= offset);
        let (span, value) = self.0.get(index)?;
        span.holds(offset).then_some(value)
    }
}
