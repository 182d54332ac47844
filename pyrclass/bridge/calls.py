"""One call into R: under the lock, on a given random stream, and open to Ctrl-C."""

from __future__ import annotations

import contextlib
import signal
import threading
import traceback
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pyrclass.bridge.from_r import from_r
from pyrclass.bridge.handle import Handle, take_released
from pyrclass.bridge.neutral_names import with_own_names
from pyrclass.bridge.startup import EmbeddedR, embedded_r
from pyrclass.bridge.to_r import named_list, strings, to_r
from pyrclass.core.design import Design
from pyrclass.core.errors import RError, RWarning, warn
from pyrclass.core.frame import ModelFrame
from pyrclass.core.r_value import RValue
from pyrclass.core.rng import Rng


def design_of(arguments: Sequence[Any]) -> Design | None:
    carriers = (item for item in arguments if isinstance(item, ModelFrame | Handle))
    return next((carrier.design for carrier in carriers), None)


def call_r(
    script: str,
    function: str,
    rng: Rng | None,
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    keep: Handle | None = None,
    describe: str = "",
) -> RValue:
    """The function's value. With `keep`, that stays in R, and `describe` of it comes back."""
    r = embedded_r()
    names, values = [""] * len(args) + list(kwargs), [*args, *kwargs.values()]
    seed = None if rng is None else rng.random_seed
    with r.rinterface.openrlib.rlock, _interruptible(r):
        try:
            reply = from_r(
                r.functions["run"](
                    strings(r, [script]),
                    strings(r, [function]),
                    named_list(r, names, [to_r(r, value) for value in values]),
                    to_r(r, seed),
                    strings(r, [keep.key if keep else ""]),
                    strings(r, [describe]),
                    strings(r, take_released()),
                )
            )
        except BaseException as failure:
            # The frames hold R objects, which must not be freed later, outside the lock.
            traceback.clear_frames(failure.__traceback__)
            raise
    value, state, warnings, error = reply.data
    if error.data == [None]:
        # While R waits, it catches the signal itself.
        raise KeyboardInterrupt
    design = design_of(values)
    for message in warnings.data:
        warn(with_own_names(message, design), RWarning)
    if len(error):
        raise RError(f"R stopped in {function}: {with_own_names(error.scalar(), design)}")
    if rng is not None:
        rng.random_seed = state.data
    return value


@contextlib.contextmanager
def _interruptible(r: EmbeddedR) -> Iterator[None]:
    """Pass Ctrl-C on to R, which would run on otherwise, and to the user's handler afterwards."""
    before = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(before):
        yield
        return
    library, pressed = r.rinterface.openrlib.rlib, []

    def note(*details: Any) -> None:
        pressed.append(details)
        library.R_interrupts_pending = 1

    signal.signal(signal.SIGINT, note)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        if pressed:
            library.R_interrupts_pending = 0
            before(*pressed[0])
