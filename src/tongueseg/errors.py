"""The errors that a user can mend. The command line prints them without a traceback."""


class TonguesegError(Exception):
    """Something is wrong with the input, the settings or the surroundings."""


def require_format(what: object, found: int, supported: int) -> None:
    """Refuse a stored file that a later release wrote."""
    if found > supported:
        raise TonguesegError(
            f"{what} has format version {found}, and this tongueseg reads up to {supported}. "
            "Upgrade tongueseg."
        )
