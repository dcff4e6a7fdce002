"""What a user can choose about a benchmark."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, InstanceOf

from evalcore.records.base import ONE_OR_MANY
from evalcore.records.files import Upload
from evalcore.records.options import Function, ProviderOptions
from evalcore.safety.detectors.results import MatchOn

Files = Annotated[tuple[InstanceOf[Upload] | Path, ...], ONE_OR_MANY]


class BenchmarkOptions(ProviderOptions):
    """The analyzers, the second pass and the matching."""

    findings: Files = ()
    """The files that hold the results of other scanners."""
    yara: Files = ()
    model: str | Function | None = None
    with_rules: bool | None = None
    """Whether our injection rules run. By default they do when nothing else is chosen."""
    second_pass: str | Function | None = None
    match: MatchOn = "severity"
    aliases: dict[str, str] = Field(default_factory=dict)
    """Categories that count as another, on top of the workspace's own aliases."""
    input: str | None = None
    label: str | None = None
    encoding: str | None = None

    @property
    def uses_rules(self) -> bool:
        """Whether our injection rules are among the analyzers."""
        if self.with_rules is None:
            return not (self.findings or self.yara or self.model)
        return self.with_rules
