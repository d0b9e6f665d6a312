//! `merge`: makes one body of evidence from shards or from several runs, and applies the gate.

use super::Exit;
use super::arguments::Merge;
use super::output::Output;
use super::session::Session;
use super::stored::read_evidence;
use crate::analysis;
use crate::evidence::{EVIDENCE_FILE, Part, merge_shards, merge_union};
use anyhow::{Context, Result, ensure};
use camino::Utf8PathBuf;

pub fn merge(arguments: &Merge) -> Result<Exit> {
    let read = |folder: &Utf8PathBuf| {
        let file = folder.join(EVIDENCE_FILE);
        ensure!(
            file.exists(),
            "there is no evidence in `{folder}`\nhelp: its run may have failed, or not have been fetched"
        );
        Ok(Part {
            name: folder.to_string(),
            evidence: read_evidence(&file)?,
        })
    };
    let parts = arguments.folders.iter().map(read).collect::<Result<_>>()?;
    let mut evidence = match arguments.union {
        true => merge_union(parts)?,
        false => merge_shards(parts)?,
    };
    analysis::relink(&mut evidence);
    analysis::analyse(&mut evidence);

    let out = arguments.out.canonicalize_utf8().ok();
    let mut inputs = arguments.folders.iter();
    ensure!(
        inputs.all(|folder| folder.canonicalize_utf8().ok() != out),
        "`{}` is one of the folders to merge, and its evidence would be lost\nhelp: give --out a folder of its own",
        arguments.out
    );
    let session = Session::load(&arguments.project)
        .context("a merge takes its gate from a checkout of the project")?;
    let output = Output::prepare(&session, arguments.out.clone())?;
    ensure!(
        output.staleness(&evidence)?.is_none(),
        "these runs were made from other sources than those in `{}`, so its gate cannot speak for them\nhelp: merge in a checkout of the same commit, or name it with the --manifest-path and --config that the runs had",
        session.project.root
    );
    output.conclude(&evidence, None, &session.accepted()?, &arguments.formats)
}
