//! Lets a function that returns `impl Iterator` return one of two.

#[derive(Clone, Debug)]
pub enum Either<F, R> {
    Faulty(F),
    Rest(R),
}

macro_rules! both {
    ($either:expr, $inner:ident => $call:expr) => {
        match $either {
            Either::Faulty($inner) => $call,
            Either::Rest($inner) => $call,
        }
    };
}

impl<F: Iterator<Item = R::Item>, R: Iterator> Iterator for Either<F, R> {
    type Item = R::Item;

    fn next(&mut self) -> Option<R::Item> {
        both!(self, inner => inner.next())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        both!(self, inner => inner.size_hint())
    }

    fn count(self) -> usize {
        both!(self, inner => inner.count())
    }

    fn last(self) -> Option<R::Item> {
        both!(self, inner => inner.last())
    }

    fn nth(&mut self, n: usize) -> Option<R::Item> {
        both!(self, inner => inner.nth(n))
    }

    fn fold<B, G: FnMut(B, R::Item) -> B>(self, start: B, step: G) -> B {
        both!(self, inner => inner.fold(start, step))
    }
}

impl<F: DoubleEndedIterator<Item = R::Item>, R: DoubleEndedIterator> DoubleEndedIterator
    for Either<F, R>
{
    fn next_back(&mut self) -> Option<R::Item> {
        both!(self, inner => inner.next_back())
    }
}

impl<F: ExactSizeIterator<Item = R::Item>, R: ExactSizeIterator> ExactSizeIterator
    for Either<F, R>
{
}

impl<F: core::iter::FusedIterator<Item = R::Item>, R: core::iter::FusedIterator>
    core::iter::FusedIterator for Either<F, R>
{
}
