"""One logical call, across its retries and fallbacks. The sync and async guards both drive it."""

import contextlib
import sys
import time
import uuid
from collections.abc import Hashable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, get_args

from . import _errors as errors
from ._client import Client, default_client
from ._describe import causes, describe, is_one_of_several
from ._fit import encode, fit_arguments, fit_result
from ._link import is_refusal, log
from ._outbox import Letter
from ._session import current_session
from ._streams import holds_stream
from ._tool import Outcome, SideEffects, Tool
from ._verdict import Loop, Verdict

# The server's cap, kept here too so that no reply can make a call go on for ever.
_MAX_RETRIES = 3
# Without a deadline, this many seconds is the longest wait that a tool may ask for.
_DEFAULT_PATIENCE = 60.0


@dataclass(frozen=True)
class Attempt:
    """The try that a guarded function is making."""

    operation_id: str
    """The same for every try of one call, so it can serve as the tool's own idempotency key."""
    number: int
    timeout: float | None
    """Seconds to allow: the guard's `timeout`, or the longer one advised, within the deadline."""


_attempt: ContextVar[Attempt] = ContextVar("recourse_attempt")


def current_attempt() -> Attempt:
    """Describes the try under way. Raises LookupError outside a guarded function."""
    try:
        return _attempt.get()
    except LookupError:
        raise LookupError("current_attempt() works only inside a guarded function") from None


@dataclass(frozen=True)
class Canned:
    """A fallback's static response, which ends the operation."""

    value: object


class Operation:
    def __init__(
        self, tool: Tool, client: Client | None, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> None:
        self.tool = tool
        self._session = session = current_session()
        client = client or (session._client if session else default_client())
        self.service = client._service
        self._tenant = client._tenant
        self._id = str(uuid.uuid4())
        self._untried = {name: other for name, other in tool.fallbacks.items() if name != tool.name}
        self._visited = {tool.name}
        self._timeout = tool.timeout
        self._deadline = time.monotonic() + tool.deadline if tool.deadline else None
        self._outside = sys.exc_info()[1]
        # Taken before the call, which may change them.
        self._arguments = fit_arguments(tool.name_arguments(args, kwargs)) if session else None
        self._reads_stream = holds_stream((*args, *kwargs.values()))
        self._failures = 0
        self._probe_id: str | None = None
        self._latency = 0.0
        self._error: Exception | None = None
        self._verdict: Verdict | None = None

    def admit(self) -> Canned | None:
        """Settles which tool runs next. Blocks; raises Stopped if none may."""
        while True:
            tool = self.tool
            body = {
                **self._call(),
                "side_effects": tool.side_effects,
                "timeout_ms": _ms(self._timeout),
            }
            admission = self.service.admit(encode(body), (*self._session_topics(), ("probe", tool.name)))
            self._probe_id = admission.probe_id
            self._note_loop(admission.loop)
            if admission.allowed:
                return None
            if admission.loop:
                raise self._stop(errors.LoopDetected, "was not called.", loop=admission.loop)
            fallback = admission.fallback_tool
            if not fallback or fallback in self._visited or tool.side_effects == "irreversible":
                wait = admission.retry_after
                advice = f" Try again in {wait:.0f} s." if wait else ""
                raise self._stop(
                    errors.CircuitOpen, f"is failing and was not called.{advice}", retry_after=wait
                )
            if canned := self._switch(fallback, admission.static_response):
                return canned

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Surrounds the tool's own code."""
        token = _attempt.set(Attempt(self._id, self._failures + 1, self._time_allowed()))
        began = time.monotonic()
        try:
            yield
        finally:
            self._latency = time.monotonic() - began
            _attempt.reset(token)

    def succeeded(self, result: object) -> None:
        body = {**self._ended_call(), "outcome": self._judge(result)}
        if self._session:
            body["result"] = fit_result(result)
        on_loop = self._session._saw if self._session else None
        self.service.send_later(Letter(encode(body), self._topics(), on_loop=on_loop))

    def interrupted(self, interrupt: BaseException) -> None:
        """A cancelled write may have gone through, and a cancelled probe holds a lease."""
        if self.tool.writes or self._probe_id:
            error = {"exception": "CancelledError", "message": f"cancelled by {type(interrupt).__name__}"}
            report = self._report(error, self.tool.side_effects)
            self.service.send_later(Letter(report, self._topics(), self._idempotency_key()))

    def failed(self, error: Exception) -> float | Canned | None:
        """Blocks for the verdict. Returns seconds to wait, or None if `error` is to be raised as it is."""
        chain = causes(error, writes=self.tool.writes, outside=self._outside)
        # An inner guard has spent its own retries, and the outer one must not multiply them.
        if isinstance(error, self.tool.passthrough) or any(isinstance(e, errors.Stopped) for e in chain):
            return None
        # One of several writes being refused is no proof that the others were.
        unrepeatable = self.tool.writes and is_one_of_several(chain)
        report = self._report(describe(chain), "irreversible" if unrepeatable else self.tool.side_effects)
        try:
            verdict = self.service.report(report, self._idempotency_key(), self._session_topics())
        except errors.ServiceError as problem:
            if is_refusal(problem) and sys.version_info >= (3, 11):
                error.add_note(f"This failure got no verdict. {problem}")
            return None
        self._error, self._verdict = error, verdict
        self._note_loop(verdict.loop)
        return self._follow(verdict)

    def _follow(self, verdict: Verdict) -> float | Canned:
        failed = f"failed: {verdict.summary}"
        if verdict.action == "IGNORE":
            raise self._stop(errors.Ignored, f"gave no result, which is no failure: {verdict.summary}")
        looping = verdict.loop and verdict.loop.blocking and not verdict.human_review_required
        if looping and verdict.action != "FALLBACK":
            raise self._stop(errors.LoopDetected, failed)
        if verdict.action == "ESCALATE":
            incident = f" Incident {verdict.incident_id} is open." if verdict.incident_id else ""
            raise self._stop(
                errors.Escalated, f"{failed} {verdict.rationale} Do not repeat the call.{incident}"
            )
        if verdict.requires_change:
            advice = f"Change the call before you try again. {verdict.modifications or ''}".strip()
            raise self._stop(errors.ChangeRequired, f"{failed} {advice}")
        if obstacle := self._obstacle(verdict):
            wait = verdict.retry_delay or None
            raise self._stop(
                errors.Abandoned, f"{failed} It was not tried again: {obstacle}.", retry_after=wait
            )
        if verdict.action == "FALLBACK":
            return self._switch(verdict.fallback_tool or "", verdict.raw.get("static_response")) or 0.0
        self._timeout = verdict.retry_timeout or self._timeout
        return verdict.retry_delay

    def _obstacle(self, verdict: Verdict) -> str | None:
        """Says why the call cannot be made again, whatever the verdict."""
        if self.tool.side_effects == "irreversible":
            return "it cannot be undone"
        if self._failures > _MAX_RETRIES:
            return "its retries are spent"
        if verdict.action == "FALLBACK" and verdict.fallback_tool not in self._untried:
            return None  # Nothing more will run.
        if self._reads_stream:
            return "an argument is a stream that may be used up"
        if self._deadline is not None and verdict.retry_delay >= self._time_left():
            return "its deadline is too near"
        return None

    def _switch(self, name: str, static_response: object) -> Canned | None:
        if fallback := self._untried.pop(name, None):
            self.tool, self._timeout = fallback, fallback.timeout
            self._visited.add(name)
            return None
        if static_response is not None:
            return Canned(static_response)
        raise self._stop(errors.FallbackRequired, f"cannot serve this call. Use {name}.", fallback_tool=name)

    def _stop(
        self, kind: type[errors.Stopped], what: str, *, loop: Loop | None = None, **details: Any
    ) -> errors.Stopped:
        loop = loop or (self._verdict.loop if self._verdict else None)
        message = f"{self.tool.name} {what}" + (f"\n{loop}" if loop else "")
        stop = kind(message, tool=self.tool.name, verdict=self._verdict, loop=loop, **details)
        stop.__cause__ = self._error
        return stop

    def _judge(self, result: object) -> Outcome:
        try:
            outcome = self.tool.outcome(result) if self.tool.outcome else "success"
            if outcome not in get_args(Outcome):
                raise ValueError(f"outcome returned {outcome!r}; use one of {get_args(Outcome)}")
        except Exception:  # The call has happened, so its result must reach the caller.
            log.exception("The outcome function of %s failed.", self.tool.name)
            return "success"
        return outcome

    def _report(self, error: object, side_effects: SideEffects) -> bytes:
        self._failures += 1
        return encode(
            {
                **self._ended_call(),
                "error": error,
                "attempt": self._failures,
                "side_effects": side_effects,
                "can_modify": self.tool.can_modify,
                "provider": self.tool.provider,
                "timeout_ms": _ms(self._timeout),
                "deadline_ms": _ms(self._time_left()),
                "user_request": self._session._user_request if self._session else None,
            }
        )

    def _call(self) -> dict[str, object]:
        return {
            "tool": self.tool.name,
            "tenant": self._tenant,
            "feature": self.tool.feature,
            "session_id": self._session.id if self._session else None,
            "arguments": self._arguments,
        }

    def _ended_call(self) -> dict[str, object]:
        return {
            **self._call(),
            "operation_id": self._id,
            "probe_id": self._probe_id,
            "latency_ms": _ms(self._latency),
            "turn_id": self._session._turn_id if self._session else None,
        }

    def _idempotency_key(self) -> str:
        return f"{self._id}/{self._failures}"

    def _session_topics(self) -> tuple[Hashable, ...]:
        return self._session._topics if self._session else ()

    def _topics(self) -> tuple[Hashable, ...]:
        return (*self._session_topics(), *([("probe", self.tool.name)] if self._probe_id else []))

    def _note_loop(self, loop: Loop | None) -> None:
        if self._session:
            self._session._saw(loop)

    def _time_left(self) -> float:
        return _DEFAULT_PATIENCE if self._deadline is None else max(self._deadline - time.monotonic(), 0)

    def _time_allowed(self) -> float | None:
        if self._deadline is None:
            return self._timeout
        left = max(self._time_left(), 0.001)  # Sockets take 0 for "do not block".
        return min(self._timeout or left, left)


def _ms(seconds: float | None) -> int | None:
    return None if seconds is None else int(seconds * 1000)
