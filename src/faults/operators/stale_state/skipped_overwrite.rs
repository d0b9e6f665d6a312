use crate::faults::clues::{called, in_function_with, is_discarded, is_one_of};
use crate::faults::operator::{Operator, Proposal, Propose};
use crate::faults::site::{Node, Site};
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "skipped-overwrite",
    about: "Keeps the old value where a function that inserts, puts or sets would store its argument \
            over it. If this survives, no test reads a value after replacing it.",
    before: "fn put(slot: &mut V, value: V) -> V { mem::replace(slot, value) }",
    after: "fn put(slot: &mut V, value: V) -> V { value }",
    propose: Propose::Any(propose),
};

const WRITERS: &str = "insert put set replace update upsert store write push";

fn propose(site: &Site, node: Node) -> Vec<Proposal> {
    let proposal = match node {
        Node::Stmt(stmt) => site.skip(stmt, overwrites),
        Node::Expr(expr @ Expr::Call(call))
            if call.args.len() == 2
                && called(expr) == "replace"
                && is_from_mem(site, call)
                && stores_argument(site, &call.args[1])
                && !is_discarded(site, expr) =>
        {
            let what = format!("keep the old value of {}", site.brief(&call.args[0]));
            Some(site.rewrite(expr, &what, site.text(&call.args[1])))
        }
        _ => None,
    };
    proposal.into_iter().collect()
}

fn overwrites(site: &Site, expr: &Expr) -> bool {
    match expr {
        Expr::Assign(store) => {
            !matches!(*store.left, Expr::Path(_)) && stores_argument(site, &store.right)
        }
        Expr::Call(call) => {
            is_one_of(&called(expr), "swap replace")
                && is_from_mem(site, call)
                && call.args.iter().any(|it| stores_argument(site, it))
        }
        _ => false,
    }
}

fn is_from_mem(site: &Site, call: &syn::ExprCall) -> bool {
    let path = site.text(&call.func);
    !path.contains("::") || path.contains("mem::")
}

/// Whether a value is one that the caller gave to a function that writes.
fn stores_argument(site: &Site, value: &Expr) -> bool {
    match value {
        Expr::Reference(inner) => stores_argument(site, &inner.expr),
        Expr::Call(call) if called(value) == "Some" => {
            call.args.iter().any(|it| stores_argument(site, it))
        }
        Expr::Path(path) => {
            let mut parameters = site.function().into_iter().flat_map(|it| it.parameters());
            parameters.any(|(_, name)| path.path.is_ident(name)) && in_function_with(site, WRITERS)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn only_a_writers_own_argument_counts() {
        check(
            &OPERATOR,
            "fn set(v: V) { *slot = v; g() }",
            &["fn set(v: V) { g() }"],
        );
        check(
            &OPERATOR,
            "fn put(mut v: V) { mem::swap(&mut v, old); g() }",
            &["fn put(mut v: V) { g() }"],
        );
        check(&OPERATOR, "fn set(v: V) { *slot = other; }", &[]);
        check(&OPERATOR, "fn walk(v: V) { *slot = v; }", &[]);
    }
}
