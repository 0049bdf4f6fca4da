"""The exceptions. A call that raises one has changed nothing, except as `TooManyPairsError` says."""


class ThrongError(Exception):
    """The base of all of Throng's exceptions."""


class InvalidValueError(ThrongError, ValueError):
    """A number that is not finite or is out of range, an array of the wrong shape, or the like."""


class HandleError(ThrongError, LookupError):
    """An object or an id that has been removed, or that is another world's.

    An id has 16 bits for its world, so two unrelated worlds accept each other's once in 65,536.
    """


class FormatError(ThrongError, ValueError):
    """A scene file or snapshot bytes that cannot be read."""


class TooManyPairsError(ThrongError):
    """More bounding boxes overlap than the pair limit allows. Spread them out, or raise the limit.

    If `stepped`, bodies have moved and collided as usual, and only the triggers have reported nothing. In a
    batch it is always true, as the other worlds have taken the step.
    """

    def __init__(self, message: str, stepped: bool) -> None:
        super().__init__(message, stepped)
        self.stepped = stepped

    def __str__(self) -> str:
        return str(self.args[0])
