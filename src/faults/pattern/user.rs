//! The `[[pattern]]` tables of `mutants.toml`.

use super::find::Find;
use super::replace::Replace;
use super::skeleton::Skeleton;
use super::splice::splice;
use super::syntax::Mistake;
use crate::faults::catalogue;
use crate::faults::operator::{Proposal, Proposer};
use crate::faults::print::brief;
use crate::faults::site::{Node, Site};
use crate::faults::walk::walk;
use crate::model::config::{ConfigFile, PatternConfig};
use crate::model::{NAMED, Problem, Problems, Role, Span};
use crate::project::Project;
use std::sync::atomic::{AtomicBool, Ordering};
use toml::Spanned;

pub struct UserPattern<'a> {
    written: &'a PatternConfig,
    find: Find,
    replace: Replace,
    has_matched: AtomicBool,
}

impl<'a> UserPattern<'a> {
    /// Every pattern of a config, or every mistake in them.
    pub fn all(config: &'a ConfigFile) -> Result<Vec<Self>, Problems> {
        let mut patterns = Vec::new();
        let mut problems = Vec::new();
        for written in &config.config.pattern {
            problems.extend(check_family(config, &written.family));
            match UserPattern::parse(config, written) {
                Ok(pattern) => patterns.push(pattern),
                Err(problem) => problems.push(problem),
            }
        }
        Problems(problems).or(patterns)
    }

    fn parse(config: &ConfigFile, written: &'a PatternConfig) -> Result<Self, Problem> {
        let find = Find::parse(written.find.get_ref())
            .map_err(|mistake| locate(config, "find", &written.find, mistake))?;
        let replace = Replace::parse(written.replace.get_ref(), &find)
            .map_err(|mistake| locate(config, "replace", &written.replace, mistake))?;
        Ok(UserPattern {
            written,
            find,
            replace,
            has_matched: AtomicBool::new(false),
        })
    }

    /// To be asked after the walk: a pattern that matches nothing has stopped testing anything.
    pub fn unmatched(&self, project: &Project, config: &ConfigFile) -> Option<Problem> {
        let has_matched = || self.has_matched.load(Ordering::Relaxed);
        // The walk passes over packages that are not selected, but a pattern for one of them is sound.
        for file in project
            .files
            .iter()
            .filter(|it| it.role == Role::Code && !it.selected)
        {
            if !has_matched()
                && let Ok(tree) = crate::syntax::parse(&file.text, file.edition)
            {
                walk(file, &tree, &config.config.generate, &[(self.name(), self)]);
            }
        }
        (!has_matched()).then(|| {
            let family = self.name();
            Problem::new(format!("a pattern of `{family}` matches nothing"))
                .at(
                    &config.path,
                    &config.text,
                    self.written.find.span().into(),
                    "not in the code",
                )
                .help("mend or remove it; test code is not searched")
        })
    }

    /// Long code is cut short in a name, and what is left may not show the change.
    fn describe(&self, old: &str, new: &str) -> String {
        let (mut old, mut new) = (brief(old), brief(new));
        if old.ends_with('…') || new.ends_with('…') {
            old = brief(self.written.find.get_ref());
            new = brief(self.written.replace.get_ref());
        }
        if new.is_empty() {
            format!("delete {old}")
        } else {
            format!("replace {old} with {new}")
        }
    }
}

impl Proposer for UserPattern<'_> {
    /// A pattern goes by its family.
    fn name(&self) -> &str {
        self.written.family.get_ref()
    }

    fn propose(&self, site: &Site, node: Node) -> Vec<Proposal> {
        let found = match node {
            Node::Expr(expr) => self.find.in_expression(expr),
            Node::Stmt(stmt) => self.find.in_statement(stmt),
            _ => None,
        };
        let Some(found) = found else {
            return Vec::new();
        };
        let (span, mut new) = self.replace.apply(&found, &site.file.text);
        let old = &site.file.text[span];
        // `$a - $b` to `$b - $a` is no fault of `x - x`.
        if site.file.is_test_at(span.start)
            || Skeleton::of_text(old).reads_as(&Skeleton::of_text(&new))
        {
            return Vec::new();
        }
        self.has_matched.store(true, Ordering::Relaxed);
        let what = self.describe(old, &new);
        vec![match node {
            Node::Expr(expr) => site.rewrite_span(expr, span, &what, &new),
            Node::Stmt(stmt) => {
                // A `cfg` on the statement must not pass to the next one, nor cover only a part of the new code.
                let has_attributes = site.span(stmt).start < span.start;
                let is_one_statement = matches!(
                    syn::parse_str(&new),
                    Ok(syn::Stmt::Local(_) | syn::Stmt::Macro(_))
                );
                if has_attributes && !is_one_statement {
                    new = format!("{{ {new} }}");
                }
                splice(site, span, &what, &new)
            }
            _ => return Vec::new(),
        }]
    }
}

fn check_family(config: &ConfigFile, family: &Spanned<String>) -> Option<Problem> {
    let name = family.get_ref();
    let is_allowed = |it: char| it.is_alphanumeric() || it == '-' || it == '_';
    let (message, help) = if name == NAMED || catalogue().iter().any(|it| it.name == name) {
        (
            format!("the family `{name}` is built in"),
            "give the pattern a family of its own",
        )
    } else if name.is_empty() || !name.chars().all(is_allowed) {
        (
            format!("{name:?} cannot be a family's name"),
            "use letters, digits, `-` and `_`, so that `--families` can select it",
        )
    } else {
        return None;
    };
    let problem = Problem::new(message).at(
        &config.path,
        &config.text,
        family.span().into(),
        "this name",
    );
    Some(problem.help(help))
}

/// Points at the mistake itself, or at the whole string if escapes have moved its bytes.
fn locate(config: &ConfigFile, key: &str, value: &Spanned<String>, mistake: Mistake) -> Problem {
    let quoted = Span::from(value.span());
    let span = match config.text[quoted].find(value.get_ref()) {
        Some(start) if !mistake.span.is_empty() => mistake.span.moved(quoted.start + start),
        _ => quoted,
    };
    Problem::new(format!("a pattern's `{key}` {}", mistake.message))
        .at(&config.path, &config.text, span, "here")
        .help(mistake.help)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::faults::{discover, harness, sample};

    fn config(family: &str, find: &str, replace: &str) -> ConfigFile {
        harness::config(&format!(
            "[[pattern]]\nfamily = '{family}'\nfind = '{find}'\nreplace = '{replace}'\n"
        ))
    }

    #[track_caller]
    fn check(find: &str, replace: &str, code: &str, expected: &[&str]) {
        let config = config("mine", find, replace);
        harness::check(&UserPattern::all(&config).unwrap()[0], code, expected);
    }

    #[test]
    fn a_pattern_that_matches_nowhere_in_the_workspace_is_an_error() {
        let mut project = sample::project(&[("src/lib.rs", "fn f() { g(1) }")]);
        let error = discover(&project, &config("mine", "h($a)", "$a"), None)
            .err()
            .unwrap();
        assert!(
            error
                .to_string()
                .starts_with("mutants.toml:3: a pattern of `mine` matches nothing"),
            "{error}"
        );
        let others = ["classic".to_owned()];
        assert!(discover(&project, &config("mine", "h($a)", "$a"), Some(&others)).is_ok());
        project.files[0].selected = false;
        assert!(discover(&project, &config("mine", "g($a)", "$a"), None).is_ok());
    }

    #[test]
    fn one_patch_is_one_fault_of_the_first_family() {
        let source = "\u{feff}fn f() { self.total -= x; if x.is_nan() { g(a + b) } }";
        let project = sample::project(&[("src/lib.rs", source)]);
        let faults = discover(&project, &config("mine", "$a + $b", "$a - $b"), None)
            .unwrap()
            .faults;
        let shared = faults.iter().filter(|fault| !fault.also_in.is_empty());
        let shared =
            Vec::from_iter(shared.map(|it| format!("{} {}", it.family, it.also_in.join(" "))));
        let expected = [
            "dropped-retraction statement",
            "dropped-retraction classic",
            "nan-zero condition",
            "nan-zero condition",
            "mine classic",
        ];
        assert_eq!(shared, expected);
    }

    #[test]
    fn the_result_gets_brackets_only_where_it_needs_them() {
        for (replace, code, expected) in [
            ("$a + 1", "g(x) * 2", "(x + 1) * 2"),
            ("$a + 1", "g(x) - 2", "x + 1 - 2"),
            ("$a + 1", "h(g(x))", "h(x + 1)"),
            ("$a as u8", "g(x) < 2", "(x as u8) < 2"),
            ("S { $a }", "if g(x) == y {}", "if (S { x }) == y {}"),
            ("{ $a }", "g(x) - 1", "({ x }) - 1"),
            (
                "{ $a }",
                "let Some(y) = g(x) else { return };",
                "let Some(y) = ({ x }) else { return };",
            ),
            (
                "$a || b",
                "match m { A if c && g(x) => 1, _ => 2 }",
                "match m { A if c && (x || b) => 1, _ => 2 }",
            ),
        ] {
            check("g($a)", replace, code, &[expected]);
        }
        check(
            "if $c { $a }",
            "h($c)",
            "if c { d() } e()",
            &["{ h(c) } e()"],
        );
        check(
            "if $c { $a }",
            "h($c)",
            "if b {} else if c { d() }",
            &["if b {} else { h(c) }"],
        );
        check("x", "0", "S { x }", &["S { x: 0 }"]);
    }

    #[test]
    fn what_does_not_change_keeps_its_comments() {
        check(
            "$a.min($b)",
            "$a.max($b)",
            "x /* a */ .min(y /* b */)",
            &["x /* a */ .max(y /* b */)"],
        );
    }

    #[test]
    fn a_statement_keeps_its_attributes_to_itself() {
        check("g($a);", "", "g(1); h();", &["h();"]);
        check(
            "g($a);",
            "",
            "#[cfg(a)] g(1); h();",
            &["#[cfg(a)] { } h();"],
        );
        check("g!($a)", "h($a)", "g!(1); k();", &["h(1); k();"]);
    }

    #[test]
    fn tests_and_unchanged_code_are_no_matches() {
        check("g($a)", "$a", "#[test] fn t() { g(1); }", &[]);
        check("$a - $b", "$b - $a", "x - x", &[]);
    }

    #[test]
    fn a_mistake_is_marked_in_the_config() {
        for (family, find, replace, marked, message) in [
            ("classic", "f($a)", "$a", "'classic'", "is built in"),
            ("a,b", "f($a)", "$a", "'a,b'", "cannot be a family's name"),
            ("mine", "f($a", "$a", "f($a", "not made of Rust tokens"),
            ("mine", "$a + * ;", "$a", ";", "`find` does not parse"),
            ("mine", "f($($a),*)", "0", "$", "has a `$` with no name"),
            ("mine", "$a", "0", "$a", "bare hole"),
            ("mine", "", "0", "''", "not one expression or one statement"),
            (
                "mine",
                "f(); g();",
                "",
                "f(); g();",
                "not one expression or one statement",
            ),
            (
                "mine",
                "f($a)",
                "g($b)",
                "$b",
                "uses `$b`, which is not in `find`",
            ),
            (
                "mine",
                "f($a)",
                "f( $a )",
                "f( $a )",
                "is the same as `find`",
            ),
            ("mine", "f($a)", "", "''", "is not an expression"),
            (
                "mine",
                &"(".repeat(999),
                "0",
                &*"(".repeat(999),
                "is too long",
            ),
        ] {
            let config = config(family, find, replace);
            let problems = UserPattern::all(&config).err().unwrap().0;
            let [problem] = &problems[..] else {
                panic!("{problems:?}")
            };
            let excerpt = &problem.excerpts[0];
            assert_eq!(&excerpt.lines[excerpt.marked.range()], marked);
            assert!(problem.message.contains(message), "{problem}");
        }
    }
}
