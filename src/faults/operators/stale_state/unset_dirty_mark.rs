use super::words::{CACHES, FRESH, VERSIONS, says_dirty};
use crate::faults::clues::{called, has_word, subject};
use crate::faults::operator::{Operator, Propose};
use crate::faults::site::Site;
use syn::{BinOp, Expr};

pub const OPERATOR: Operator = Operator {
    name: "unset-dirty-mark",
    about: "Skips a statement that marks something as out of date: a dirty flag or set, a version that \
            goes up, a cache that is emptied. If this survives, no test reads, writes and reads again.",
    before: "self.value = value; self.dirty = true;",
    after: "self.value = value;",
    propose: Propose::Skip(marks),
};

fn marks(site: &Site, expr: &Expr) -> bool {
    let is = |place: &Expr, list| has_word(&subject(place), list);
    let stores_mark = |place: &Expr, value: &Expr| match site.text(value) {
        "false" => is(place, FRESH),
        "None" => is(place, CACHES),
        _ => says_dirty(&subject(place)),
    };
    match expr {
        Expr::Assign(store) => stores_mark(&store.left, &store.right),
        Expr::Binary(step) => match step.op {
            BinOp::BitOrAssign(_) => {
                says_dirty(&subject(&step.left)) || says_dirty(&subject(&step.right))
            }
            BinOp::AddAssign(_) => is(&step.left, VERSIONS),
            _ => false,
        },
        Expr::MethodCall(call) => match (&*called(expr), call.args.first()) {
            ("set" | "store" | "replace", Some(value)) => stores_mark(&call.receiver, value),
            ("insert" | "push" | "push_back" | "extend", _) => says_dirty(&subject(&call.receiver)),
            ("take" | "remove", _) => is(&call.receiver, CACHES),
            ("fetch_add", _) => is(&call.receiver, VERSIONS),
            (name, _) => names_marking(name),
        },
        _ => names_marking(&called(expr)),
    }
}

fn names_marking(function: &str) -> bool {
    says_dirty(function) && has_word(function, "mark set make flag")
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::faults::harness::check;

    #[test]
    fn marks_are_known_by_their_names() {
        check(&OPERATOR, "self.valid = false; g()", &["g()"]);
        check(&OPERATOR, "*self.cached.borrow_mut() = None; g()", &["g()"]);
        check(&OPERATOR, "self.version += 1; g()", &["g()"]);
        check(&OPERATOR, "dirty.insert(k); g()", &["g()"]);
        check(&OPERATOR, "self.mark_stale(k); g()", &["g()"]);
    }

    #[test]
    fn taking_a_mark_away_is_not_setting_it() {
        check(&OPERATOR, "self.dirty = false;", &[]);
        check(&OPERATOR, "self.valid = true;", &[]);
        check(&OPERATOR, "self.next = None;", &[]);
    }
}
