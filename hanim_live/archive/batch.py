"""Converts many inputs into a folder."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

from formats.take import is_take_file
from formats.take.edits import people_count
from hanim_live.archive import cluster, summary
from hanim_live.archive.inputs import FoundInput, absolute, find
from hanim_live.archive.job import Job, Outcome, this_program
from hanim_live.archive.outputs import SUMMARY_NAME, Outputs, stamp
from hanim_live.archive.request import check_request
from hanim_live.archive.summary import Status, SummaryRow, show_summary, write_summary
from hanim_live.archive.workers import on_this_machine
from hanim_live.conversion import Conversion
from hanim_live.overwriting import Guard
from hanim_live.progress import progress_bar
from hanim_live.terminal import explained, say
from humanoid.errors import HanimLiveError


def convert_archive(typed: list[str], template: Conversion, suffix: str, at_once: int, address: str | None) -> None:
    """Convert each input as `template` says, into its `out`. Raises HanimLiveError, at the end, if any failed."""
    check_request(typed, template, suffix)
    settings = replace(template, source="", out=Path(), overwrite=True)  # The folder is checked here, by its ledger.
    guard, table = Guard(tuple(map(Path, typed)), template.overwrite), template.out / SUMMARY_NAME
    guard.check(table, summary.MARK)
    with ExitStack() as stack:
        client = None if address is None else stack.enter_context(cluster.connect(address))
        template.out.mkdir(parents=True, exist_ok=True)
        outputs = stack.enter_context(
            closing(
                Outputs(template.out, suffix, ascii((this_program(), _recipe(settings))), overwrite=template.overwrite)
            )
        )
        found = find(typed, outputs.is_ours, has_legend=template.reading.legend is not None)
        given = {absolute(path) for path in (template.avatar, *template.reading.files) if path}
        inputs = [each for each in found if not each.is_stray and not (given and absolute(each.path) in given)]
        if not inputs:
            raise HanimLiveError(
                f"There is no recording in {', '.join(typed[:3])}, among {len(found)} files. "
                "Name one of them alone to hear why it is not read."
            )
        batch = _Batch(found, inputs, outputs, settings)
        jobs = batch.jobs()
        ended = on_this_machine(jobs, at_once) if client is None else cluster.on_cluster(jobs, client, say)
        try:
            with closing(ended), progress_bar() as report:
                report("Converting", 0.0, f"0 of {len(inputs)}")
                for job, outcome in ended:
                    batch.end(job, outcome)
                    failures = f", {batch.failed} failed" if batch.failed else ""
                    report("Converting", batch.settled / len(inputs), f"{batch.settled} of {len(inputs)}{failures}")
        finally:
            show_summary(list(batch.rows.values()))
            with guard.writing(table, summary.MARK):
                write_summary(list(batch.rows.values()), table)
    if batch.failed:
        raise HanimLiveError(
            f"{batch.failed} of {len(inputs)} inputs failed: see {table}. "
            "Mend them and run this again; the rest is kept."
        )
    say(f"Wrote {table}")


def _recipe(setting: object) -> object:
    """Every option's value, with the state of a file in place of its path."""
    if is_dataclass(setting):
        values = {field.name: getattr(setting, field.name) for field in fields(setting) if field.name != "out"}
        return {name: _recipe(value) for name, value in values.items()}
    return stamp(setting) if isinstance(setting, Path) else setting


class _Batch:
    """Keeps a row for each file, and the ledger, in step with the work."""

    def __init__(
        self, found: list[FoundInput], inputs: list[FoundInput], outputs: Outputs, settings: Conversion
    ) -> None:
        self.rows = {each.path: SummaryRow(each.path, "skipped", message="Not a recording.") for each in found}
        self.rows |= {each.path: SummaryRow(each.path, "not reached") for each in inputs}
        self.settled = self.failed = 0
        self._inputs, self._outputs, self._settings = inputs, outputs, settings
        self._in_hand: dict[str, tuple[Path, Path, str]] = {}

    def jobs(self) -> Iterator[Job]:
        """For the inputs that need work. The others are settled on the way."""
        for found, name in zip(self._inputs, self._outputs.names_for(self._inputs), strict=True):
            try:
                if job := self._job(found, name):
                    yield job
            except (HanimLiveError, OSError) as error:
                self._settle(SummaryRow(found.path, "failed", message=explained(error)))

    def end(self, job: Job, outcome: Outcome) -> None:
        source, name, fingerprint = self._in_hand.pop(str(job.conversion.source))
        if not all(path.is_file() for path in outcome.written):
            outcome = Outcome([], f"A worker wrote {job.conversion.out} elsewhere. Share that folder with it.")
        message = (outcome.message + self._outputs.end(name, fingerprint, outcome.written, outcome.message)).strip()
        status: Status = "converted" if outcome.written else "failed"
        self._settle(SummaryRow(source, status, tuple(outcome.written), message, outcome.duration_s))

    def _job(self, found: FoundInput, name: Path) -> Job | None:
        if found.problem:
            raise HanimLiveError(found.problem)
        outputs, fingerprint = self._outputs, self._outputs.fingerprint(found.path)
        out = outputs.folder / name
        if entry := outputs.finished(name, found.path, fingerprint):
            self._settle(SummaryRow(found.path, "up to date", tuple(map(out.with_name, entry.sizes)), entry.notes))
            return None
        people = self._settings.reading.people or (people_count(found.path) if is_take_file(found.path) else 1)
        outputs.begin(name, found.path, people)
        # A file named 12 is not a camera.
        source = os.path.join(os.curdir, found.path) if str(found.path).isdecimal() else str(found.path)
        self._in_hand[source] = found.path, name, fingerprint
        return Job(replace(self._settings, source=source, out=out), Path.cwd(), this_program())

    def _settle(self, row: SummaryRow) -> None:
        self.rows[row.source] = row
        self.settled += 1
        self.failed += row.status == "failed"
