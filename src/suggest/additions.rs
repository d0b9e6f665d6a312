//! Test code on its way into a build, and rustc's complaints on their way back.

use super::api::Api;
use crate::model::{Edit, Span};
use crate::schedule::{Built, Complaint, Program, Workbench};
use anyhow::Result;
use itertools::Itertools;
use std::sync::Arc;

/// Each piece has an owner, which is an index of the caller's.
pub struct Additions<'a> {
    api: &'a Api<'a>,
    pub edits: Vec<Edit>,
    owners: Vec<Option<usize>>,
    homes: Vec<usize>,
}

impl<'a> Additions<'a> {
    pub fn new(api: &'a Api<'a>) -> Additions<'a> {
        Additions {
            api,
            edits: Vec::new(),
            owners: Vec::new(),
            homes: Vec::new(),
        }
    }

    /// For a search or a proof, where the layout does not matter. The pieces are (home, owner, text).
    pub fn of_tests(
        api: &'a Api<'a>,
        pieces: impl Iterator<Item = (usize, usize, String)>,
    ) -> Additions<'a> {
        let mut all = Additions::new(api);
        for (home, pieces) in &pieces.sorted_by_key(|it| it.0).chunk_by(|it| it.0) {
            let module = &api.modules[home];
            let name = module.path.last().filter(|_| module.is_new);
            if let Some(name) = name {
                let head = format!("\n#[cfg(test)] mod {name} {{ use super::*;");
                all.append(home, None, head);
            }
            pieces.for_each(|(_, owner, text)| all.append(home, Some(owner), text));
            if name.is_some() {
                all.append(home, None, "}".into());
            }
        }
        all
    }

    pub fn append(&mut self, home: usize, owner: Option<usize>, text: String) {
        self.replace(home, owner, Span::at(self.api.modules[home].end), text);
    }

    pub fn replace(&mut self, home: usize, owner: Option<usize>, span: Span, replacement: String) {
        let file = self.api.modules[home].file.path.clone();
        self.edits.push(Edit {
            file,
            span,
            replacement,
        });
        self.owners.push(owner);
        self.homes.push(home);
    }

    /// The root of each crate that gets anything.
    pub fn roots(&self) -> Vec<usize> {
        let roots = self
            .homes
            .iter()
            .unique()
            .map(|&it| self.api.modules.root(it));
        roots.unique().collect()
    }

    pub async fn build<'w>(
        &self,
        bench: &mut Workbench<'w>,
        is_guarded: bool,
    ) -> Result<Result<Built<'w>, Vec<Complaint>>> {
        let program = |root: usize| {
            let module = &self.api.modules[root];
            Arc::new(Program {
                package: module.package.into(),
                target: module.target.name.clone(),
                target_kind: module.target.kind.clone(),
                ..Program::default()
            })
        };
        let programs = self.roots().into_iter().map(program).collect();
        bench.build(self.edits.clone(), programs, is_guarded).await
    }

    /// The home and the owner of the piece that rustc objects to.
    pub fn owner_of(&self, complaint: &Complaint) -> (usize, Option<usize>) {
        let Complaint {
            addition,
            span,
            error,
        } = complaint;
        let text = &self.edits[*addition].replacement;
        let code = text.get(span.range()).unwrap_or_default();
        tracing::debug!(
            "rustc objects to the added `{code:.200}`: {}",
            error.summary()
        );
        (self.homes[*addition], self.owners[*addition])
    }
}
