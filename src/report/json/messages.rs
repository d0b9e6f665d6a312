//! The lines of `mutate --message-format json`.

use super::gate::GateRecord;
use super::records::{FaultRecord, Records};
use crate::evidence::FaultEntry;
use crate::model::{Fault, Verdict};
use crate::project::Project;
use crate::report::gated::explanation;
use crate::report::phrases::uncaught;
use crate::report::{Gated, terminal};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

/// One line of `mutate --message-format json`. Later releases may add reasons.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "reason", rename_all = "kebab-case")]
pub enum Message<'a> {
    /// A fault has its verdict.
    FaultJudged {
        id: &'a str,
        verdict: Verdict,
        name: &'a str,
    },
    /// No test caught this fault.
    Survivor {
        fault: Box<FaultRecord<'a>>,
        /// How it is accepted, if it is.
        accepted: Option<String>,
    },
    /// A survivor that is not accepted, as cargo tells of a warning from rustc.
    #[serde(rename = "compiler-message")]
    Diagnostic {
        package_id: &'a str,
        manifest_path: String,
        target: &'a Value,
        message: Value,
    },
    GateApplied {
        gate: GateRecord<'a>,
    },
    /// The last line. `success` means that the exit code is 0.
    BuildFinished {
        success: bool,
        exit_code: u8,
    },
}

impl<'a> Message<'a> {
    pub fn judged(fault: &'a Fault, verdict: Verdict) -> Message<'a> {
        let (id, name) = (&fault.id, &fault.name);
        Message::FaultJudged { id, verdict, name }
    }

    /// All that follows from the evidence.
    pub fn concluding(
        run: &Gated<'a>,
        project: &'a Project,
        is_styled: bool,
    ) -> impl Iterator<Item = Message<'a>> {
        let records = Records::of(run.evidence);
        let of_fault = move |fault: &'a FaultEntry| {
            let accepted = run.acceptance(fault);
            let warning = accepted
                .is_none()
                .then(|| warning(fault, project, is_styled));
            let fault = Box::new(records.fault(fault));
            [
                Some(Message::Survivor { fault, accepted }),
                warning.flatten(),
            ]
        };
        let gate = GateRecord::of(run);
        let survivors = uncaught(run.evidence).into_iter().flat_map(of_fault);
        survivors.flatten().chain([Message::GateApplied { gate }])
    }
}

/// Cargo names the package and the target of every diagnostic, and editors file it under those.
fn warning<'a>(fault: &FaultEntry, project: &'a Project, is_styled: bool) -> Option<Message<'a>> {
    let file = project.file(fault.file.as_str().into())?;
    let (mount, packages) = (file.mounts.first(), || project.packages.iter());
    let name = mount.map(|it| &it.package).or(file.package.as_ref());
    let package = packages().find(|it| Some(&it.name) == name);
    let package = package.or(packages().find(|it| it.selected))?;
    let mut targets = package.targets.iter();
    let target = targets.find(|it| mount.is_none_or(|mount| mount.target == it.name))?;

    let (text, bytes) = (&file.text, fault.span_in(&file.text)?);
    let source_line = |number: u32| {
        let line = text[text.visible_line(number)].trim_end_matches(['\r', '\n']);
        let start = if number == fault.line {
            fault.column
        } else {
            1
        };
        let end = match number == fault.end_line {
            true => fault.end_column,
            false => line.chars().count() as u32 + 1,
        };
        json!({ "text": line, "highlight_start": start, "highlight_end": end })
    };
    let span = json!({
        "file_name": fault.file,
        "byte_start": bytes.start,
        "byte_end": bytes.end,
        "line_start": fault.line,
        "line_end": fault.end_line,
        "column_start": fault.column,
        "column_end": fault.end_column,
        "is_primary": true,
        "text": Value::from_iter((fault.line..=fault.end_line).map(source_line)),
        "label": explanation(fault),
        "suggested_replacement": null,
        "suggestion_applicability": null,
        "expansion": null,
    });
    Some(Message::Diagnostic {
        package_id: &package.id,
        manifest_path: project.root.join(&package.dir).join("Cargo.toml").into(),
        target: &target.described,
        message: json!({
            "$message_type": "diagnostic",
            "message": format!("{}: {}", fault.verdict.as_str(), fault.name),
            "code": { "code": fault.id, "explanation": null },
            "level": "warning",
            "spans": [span],
            "children": [],
            "rendered": terminal::as_warning(fault, is_styled),
        }),
    })
}
