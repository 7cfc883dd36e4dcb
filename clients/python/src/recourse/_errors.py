"""The exceptions that the package raises."""

from ._verdict import Loop, Verdict


class Stopped(Exception):
    """A guarded call ended without a result.

    `str(stop)` is written for the agent and holds sanitized text only. The tool's own
    exception, if it ran, is `__cause__`.
    """

    def __init__(
        self,
        message: str,
        *,
        tool: str = "",
        verdict: Verdict | None = None,
        loop: Loop | None = None,
        fallback_tool: str | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.tool = tool
        self.verdict = verdict
        """The last verdict. None if the call was refused before it ever ran."""
        self.loop = loop
        self.fallback_tool = fallback_tool
        self.retry_after = retry_after
        """Seconds until the tool is worth calling again, where that is known."""

    @property
    def incident_id(self) -> str | None:
        return self.verdict.incident_id if self.verdict else None


class Escalated(Stopped):
    """A person has to look at it. Do not repeat the call."""


class ChangeRequired(Stopped):
    """The same call will fail again; `verdict.modifications` says what to change."""


class FallbackRequired(Stopped):
    """Recourse named `fallback_tool`, which is not among the guard's fallbacks."""


class LoopDetected(Stopped):
    """The session is going in circles; `loop` says how, and what to do instead."""


class CircuitOpen(Stopped):
    """The tool is failing for everyone, so it was not called, and no fallback is left."""


class Ignored(Stopped):
    """The tool raised, but it was no real failure, as when grep finds nothing."""


class Abandoned(Stopped):
    """Recourse advised another try, but there was no time for it or no safe way to make it."""


class ServiceError(Exception):
    """Recourse itself refused a request, or gave no answer (`status` is None)."""

    def __init__(self, message: str, *, status: int | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
