//! The programs that cargo compiles with, and the flags that it gives them.

use super::Settings;
use camino::{Utf8Path, Utf8PathBuf};

#[derive(Clone, Debug, Default)]
pub struct Compiler {
    pub rustc: String,
    pub rustdoc: String,
    /// A `rustc-wrapper` that only caches. Its server would compile faults beyond the reach of any limit.
    pub cache: Option<String>,
    /// Any other `rustc-wrapper`.
    pub wrapper: Option<String>,
    pub workspace_wrapper: Option<String>,
    /// `--target`, if cargo passes that, and the user's `rustflags`.
    pub flags: Vec<String>,
}

impl Compiler {
    /// It has no flags yet.
    pub(super) fn named_by(settings: &Settings) -> Compiler {
        let mut wrapper = settings.program("rustc-wrapper");
        Compiler {
            rustc: settings.program("rustc").unwrap_or("rustc".into()),
            rustdoc: settings.program("rustdoc").unwrap_or("rustdoc".into()),
            cache: wrapper.take_if(|it| Utf8Path::new(it).file_stem() == Some("sccache")),
            wrapper,
            workspace_wrapper: settings.program("rustc-workspace-wrapper"),
            flags: Vec::new(),
        }
    }

    /// What stands before rustc for a member of the workspace, outermost first.
    pub fn wrappers(&self) -> impl Iterator<Item = &String> {
        self.wrapper.iter().chain(&self.workspace_wrapper)
    }

    /// The paths that `--remap-path-prefix` could have turned into this one, and then the path itself.
    pub fn unmapped(&self, printed: &Utf8Path) -> Vec<Utf8PathBuf> {
        const FLAG: &str = "--remap-path-prefix";
        let undo = |(at, flag): (usize, &String)| {
            let mapping = match flag.strip_prefix(FLAG)? {
                "" => self.flags.get(at + 1)?.as_str(),
                joined => joined.strip_prefix('=')?,
            };
            let (from, to) = mapping.rsplit_once('=')?;
            Some(Utf8Path::new(from).join(printed.strip_prefix(to).ok()?))
        };
        let undone = self.flags.iter().enumerate().rev().filter_map(undo);
        undone.chain([printed.to_owned()]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remapped_path_is_traced_back() {
        let flags = "--remap-path-prefix src=/x --remap-path-prefix==/x/y --cfg z";
        let compiler = Compiler {
            flags: flags.split(' ').map(String::from).collect(),
            ..Compiler::default()
        };
        let paths = compiler.unmapped("/x/y/a.rs".into());
        assert_eq!(paths, ["a.rs", "src/y/a.rs", "/x/y/a.rs"]);
        assert_eq!(compiler.unmapped("b.rs".into()), ["b.rs"]);
    }
}
