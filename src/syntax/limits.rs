//! What keeps a recursive parser, and every walk of its trees, within the stack.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};

pub const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_BRACKET_DEPTH: usize = 1_000;
/// Each operator, `.` or `else if` of a chain is one more level of the tree, with no bracket to show it.
const MAX_CHAIN_TOKENS: usize = 50_000;
/// Address space only: a page costs memory once it is touched.
pub(super) const WORKER_STACK_BYTES: usize = if usize::BITS < 64 { 128 << 20 } else { 1 << 30 };

/// Gives rayon's threads stacks that hold any tree within the limits. Call it before rayon is first used.
///
/// A parallel iterator over one element stays on the calling thread; `rayon::scope` never does.
pub fn start_workers() {
    // The command holds one of them while it waits for a run, whose threads may need another.
    let threads = std::thread::available_parallelism().map_or(2, |it| it.get().max(2));
    // This fails if the pool exists already, or if the system refuses such stacks; rayon's own pool then serves.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .spawn_handler(spawn_with_a_deep_stack);
    if let Err(error) = pool.build_global() {
        tracing::debug!("no new pool of threads is started: {error}");
    }
}

/// A stack is only reserved, but it counts against `ulimit -d`. A smaller one still holds any real code.
fn spawn_with_a_deep_stack(worker: rayon::ThreadBuilder) -> std::io::Result<()> {
    let waiting = std::sync::Arc::new(std::sync::Mutex::new(Some(worker)));
    let spawn = |bytes: usize| {
        let waiting = waiting.clone();
        let run = move || {
            let worker = waiting.lock().ok().and_then(|mut waiting| waiting.take());
            worker.into_iter().for_each(rayon::ThreadBuilder::run);
        };
        std::thread::Builder::new()
            .stack_size(bytes)
            .spawn(run)
            .map(drop)
    };
    spawn(WORKER_STACK_BYTES).or_else(|error| {
        tracing::debug!("a thread gets a smaller stack: {error}");
        spawn(WORKER_STACK_BYTES / 32)
    })
}

/// Finds the first token past a limit, without recursion.
pub(super) fn check(tokens: &TokenStream) -> Result<(), (Span, String)> {
    let mut pending = vec![(tokens.clone(), 0, 0)];
    while let Some((stream, depth, outer_length)) = pending.pop() {
        let mut chain = Chain::default();
        for token in stream {
            chain.add(&token);
            let length = outer_length + chain.length;
            if length > MAX_CHAIN_TOKENS {
                let cause =
                    format!("one expression is longer than the limit of {MAX_CHAIN_TOKENS} tokens");
                return Err((token.span(), cause));
            }
            if let TokenTree::Group(group) = token {
                if depth == MAX_BRACKET_DEPTH {
                    let cause =
                        format!("brackets nest deeper than the limit of {MAX_BRACKET_DEPTH}");
                    return Err((group.span_open(), cause));
                }
                pending.push((group.stream(), depth + 1, length));
            }
        }
    }
    Ok(())
}

/// The tokens since the last place where the tree must have been flat.
#[derive(Default)]
struct Chain {
    length: usize,
    bars: usize,
    open_angles: usize,
    after_block: bool,
    after_name: bool,
}

impl Chain {
    fn add(&mut self, token: &TokenTree) {
        match token {
            TokenTree::Punct(punct) => match punct.as_char() {
                ';' | '#' => *self = Chain::default(),
                // A comma between the bars of a closure, or inside `<..>`, leaves those open.
                ',' => {
                    self.bars *= self.bars % 2;
                    self.length = self.bars + 2 * self.open_angles;
                }
                '|' => self.bars += 1,
                '<' if self.after_name => {
                    self.open_angles += usize::from(punct.spacing() == Spacing::Alone)
                }
                '>' => self.open_angles = self.open_angles.saturating_sub(1),
                _ => {}
            },
            TokenTree::Ident(word) if word == "else" || word == "as" => {}
            TokenTree::Ident(_) | TokenTree::Literal(_) if self.after_block => {
                *self = Chain::default()
            }
            _ => {}
        }
        self.length += 1;
        self.after_block =
            matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
        self.after_name = matches!(token, TokenTree::Ident(_))
            || matches!(token, TokenTree::Punct(punct) if punct.as_char() == ':');
    }
}
