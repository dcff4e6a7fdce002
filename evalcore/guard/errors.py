"""How a guarded call can end without a reply."""


class CallFailed(Exception):
    """This call failed for good. Others may succeed."""


class Stopped(Exception):
    """No further call will be made: the budget, a wrong key, no credit or no server."""
