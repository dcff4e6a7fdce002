"""The ways in which a guarded call can end without a reply."""


class CallFailed(Exception):
    """One call has failed and will not be retried. Other calls may still succeed."""


class Stopped(Exception):
    """The guard will make no further call.

    The message gives the reason, such as a spent budget, a wrong key, an account without credit,
    or a server that cannot be reached.
    """


class ModelUnavailable(Stopped):
    """No further call to one model is likely to succeed, as with a wrong key or an unknown name.

    Attributes:
        call_error: The error of the call that showed this.
    """

    def __init__(self, reason: str, call_error: str) -> None:
        super().__init__(reason)
        self.call_error = call_error
